#include "ir/outline.h"

typedef struct {
    bool *live;
    uint32_t *pending, pending_count;
} marker;

static void mark(marker *marks, ir_value value) {
    uint32_t node = ir_number(value);
    if (node && !marks->live[node]) {
        marks->live[node] = true;
        marks->pending[marks->pending_count++] = node;
    }
}

static bool *live_nodes(arena *memory, const ir_graph *graph) {
    marker marks = {.live = NEW(memory, bool, graph->nodes.count)};
    arena *scratch = arena_child(memory);
    marks.pending = NEW(scratch, uint32_t, graph->nodes.count);
    for (uint32_t n = 1; n < graph->nodes.count; n++)
        if (ir_op_is(graph->nodes.at[n].op, IR_EFFECT))
            mark(&marks, ir_value_of(n));
    while (marks.pending_count) {
        const ir_node *node = &graph->nodes.at[marks.pending[--marks.pending_count]];
        for (uint32_t i = 0, count = ir_operand_count(graph, node); i < count; i++)
            mark(&marks, ir_operand(graph, node, i));
        mark(&marks, graph->regions.at[node->region].end);
        mark(&marks, graph->regions.at[node->region].index);
    }
    arena_destroy(scratch);
    return marks.live;
}

const ir_outline *ir_outline_of(arena *memory, const ir_graph *graph) {
    ir_outline *outline = NEW(memory, ir_outline, 1);
    outline->graph = graph;
    outline->live = live_nodes(memory, graph);
    outline->live_spatial = NEW(memory, bool, graph->spatials.count);

    /* A counting sort by region, filled from the back so that `first` ends at the beginnings. */
    uint32_t *first = outline->first = NEW(memory, uint32_t, graph->regions.count + 1);
    for (uint32_t n = 1; n < graph->nodes.count; n++)
        first[graph->nodes.at[n].region] += outline->live[n];
    for (uint32_t r = 0; r < graph->regions.count; r++)
        first[r + 1] += first[r];
    outline->members = NEW(memory, uint32_t, first[graph->regions.count]);
    for (uint32_t n = graph->nodes.count - 1; n > 0; n--) {
        const ir_node *node = &graph->nodes.at[n];
        if (!outline->live[n])
            continue;
        outline->members[--first[node->region]] = n;
        outline->live_spatial[node->spatial] |= node->spatial && node->op != IR_CONSTANT;
    }
    return outline;
}

const ir_outline *ir_select_ports(arena *memory, const ir_graph *graph, const uint32_t *ports,
                                  uint32_t count) {
    ir_graph *copy = arena_copy(memory, graph, 1, sizeof *graph);
    copy->nodes.at = arena_copy(memory, graph->nodes.at, graph->nodes.count, sizeof(ir_node));
    copy->ports.at = NEW(memory, crocket_port_info, count);
    copy->ports.count = count;
    uint32_t *places = NEW(memory, uint32_t, graph->ports.count); /* from 1 */
    for (uint32_t p = 0; p < count; p++) {
        copy->ports.at[p] = graph->ports.at[ports[p]];
        places[ports[p]] = p + 1;
    }
    for (ir_node *node = copy->nodes.at; node < copy->nodes.at + copy->nodes.count; node++) {
        if (!ir_op_is(node->op, IR_NAMES_PORT))
            continue;
        if (places[node->detail])
            node->detail = places[node->detail] - 1;
        else
            *node = (ir_node){0};
    }
    return ir_outline_of(memory, copy);
}

uint64_t ir_hash(uint64_t hash, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (!outline->live[n])
            continue;
        uint32_t head[] = {n,
                           node->op,
                           node->type,
                           node->domain,
                           node->detail,
                           graph->regions.at[node->region].kind};
        hash = hash_words(hash_words(hash, head, COUNT_OF(head)), node->args, COUNT_OF(node->args));
        if (node->op == IR_PICK)
            hash = hash_words(hash, graph->lists.at[node->detail].at,
                              graph->lists.at[node->detail].count);
    }
    for (const ir_domain *d = graph->domains.at; d < graph->domains.at + graph->domains.count; d++)
        hash = hash_bytes(hash, d->parents, d->count * sizeof *d->parents);
    for (const crocket_port_info *p = graph->ports.at; p < graph->ports.at + graph->ports.count;
         p++)
        hash = hash_word(hash_words(hash, (uint32_t[]){p->kind, p->type}, 2), p->width);
    return hash;
}

size_t *ir_number_items(arena *memory, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    size_t *numbers = NEW(memory, size_t, graph->nodes.count + 1);
    numbers[1] = 1; /* IR_NONE has a place too */
    for (uint32_t n = 1; n < graph->nodes.count; n++)
        numbers[n + 1] =
            numbers[n] + (outline->live[n] ? ir_item_count(graph, &graph->nodes.at[n]) : 0);
    return numbers;
}

ir_cost ir_cost_of(arena *memory, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    bool *is_angle = NEW(memory, bool, graph->nodes.count);
    ir_cost cost = {0};
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (!outline->live[n] || !ir_ops[node->op].operand_types)
            continue;
        if (node->op != IR_SINE && node->op != IR_COSINE) {
            cost.operations += ir_item_count(graph, node);
        } else if (!is_angle[ir_number(node->args[0])]) {
            is_angle[ir_number(node->args[0])] = true;
            cost.sincos += ir_item_count(graph, node);
        }
    }
    return cost;
}
