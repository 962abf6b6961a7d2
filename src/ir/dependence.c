#include "ir/dependence.h"

uint32_t ir_lifted(const ir_graph *graph, uint32_t node, uint32_t region) {
    while (graph->nodes.at[node].region != region)
        node = ir_number(graph->regions.at[graph->nodes.at[node].region].end);
    return node;
}

/* By version: the write, the call or the loop's end that consumes it. */
static const uint32_t *find_consumers(arena *memory, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    uint32_t *consumers = NEW(memory, uint32_t, graph->nodes.count);
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (!outline->live[n])
            continue;
        if (node->op == IR_CARRY && node->array)
            consumers[ir_number(node->args[0])] = ir_number(graph->regions.at[node->region].end);
        ir_access access;
        FOR_EACH_ACCESS (access, graph, node)
            if (access.is_write && access.version)
                consumers[ir_number(access.version)] = n;
    }
    return consumers;
}

static const ir_node_list *find_readers(arena *memory, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    const uint32_t *consumers = find_consumers(memory, outline);
    ir_node_list *readers = NEW(memory, ir_node_list, graph->nodes.count);
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        ir_access access;
        FOR_EACH_ACCESS (access, graph, &graph->nodes.at[n]) {
            uint32_t consumer = consumers[ir_number(access.version)];
            if (!outline->live[n] || access.is_write || !consumer)
                continue;
            uint32_t reader = ir_lifted(graph, n, graph->nodes.at[consumer].region);
            ir_node_list *list = &readers[consumer];
            if (reader != consumer && (!list->count || list->at[list->count - 1] != reader))
                PUSH(memory, *list, reader);
        }
    }
    return readers;
}

const ir_dependences *ir_dependences_of(arena *memory, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    const bool *port_is_ordered = ir_ordered_ports(memory, graph);
    bool *is_ordered = NEW(memory, bool, graph->nodes.count);
    uint32_t *last_effect = NEW(memory, uint32_t, graph->nodes.count),
             *last_in_region = NEW(memory, uint32_t, graph->regions.count);
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (ir_op_is(node->op, IR_EFFECT))
            is_ordered[n] = !ir_op_is(node->op, IR_NAMES_PORT) || port_is_ordered[node->detail];
        if (!is_ordered[n])
            continue;
        last_effect[n] = last_in_region[node->region];
        last_in_region[node->region] = n;
        if (node->region)
            is_ordered[ir_number(graph->regions.at[node->region].end)] = true;
    }
    ir_dependences found = {find_readers(memory, outline), is_ordered, last_effect};
    return arena_copy(memory, &found, 1, sizeof found);
}
