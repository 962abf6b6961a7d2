/* Which nodes of a scan must wait for the item's parent or children, and which scans are plain
 * sums. The other nodes of a scan are ordinary fields, which run for all items at once. */
#include "sched/lanes/passes.h"

/* The next value is ±(±carry + term) with the same sign twice, so the add itself sums the terms. */
ir_value term_of(const ir_graph *graph, ir_value carry) {
    ir_value next = ir_get(graph, carry)->args[1], signed_carry = carry ^ (next & 1);
    const ir_node *sum = ir_get(graph, next);
    if (sum->op != IR_ADD || (sum->args[0] != signed_carry && sum->args[1] != signed_carry))
        return IR_NONE;
    return sum->args[sum->args[0] == signed_carry];
}

/* Whether every carry starts at zero, is of one type, and serves only to be added to its term. */
static bool only_adds(const ir_outline *outline, uint32_t id, const uint32_t *use_counts) {
    const ir_graph *graph = outline->graph;
    const ir_region *scan = &graph->regions.at[id];
    for (uint32_t c = 0; c < scan->carries.count; c++) {
        ir_value carry = scan->carries.at[c], term = term_of(graph, carry);
        const ir_node *node = ir_get(graph, carry);
        if (ir_is_live(outline, carry) &&
            (!term || ir_get(graph, term)->region == id || use_counts[ir_number(carry)] != 1 ||
             !ir_equals(graph, node->args[0], 0) ||
             node->type != ir_get(graph, scan->carries.at[0])->type))
            return false;
    }
    return true;
}

static void mark_recurrence(const ir_outline *outline, uint32_t id, bool *in_recurrence) {
    const ir_graph *graph = outline->graph;
    FOR_EACH_MEMBER (member, outline, id) {
        const ir_node *node = &graph->nodes.at[*member];
        in_recurrence[*member] |= node->op == IR_CARRY;
        if (node->op == IR_CARRY && ir_get(graph, node->args[1])->region == id)
            in_recurrence[ir_number(node->args[1])] = true;
    }
    for (uint32_t place = outline->first[id + 1]; place-- > outline->first[id];) {
        uint32_t n = outline->members[place];
        const ir_node *node = &graph->nodes.at[n];
        for (unsigned i = 0; in_recurrence[n] && i < ir_ops[node->op].arity; i++)
            if (ir_get(graph, node->args[i])->region == id)
                in_recurrence[ir_number(node->args[i])] = true;
    }
}

void study_scans(arena *memory, lane_analysis *analysis) {
    const ir_outline *outline = analysis->outline;
    const ir_graph *graph = outline->graph;
    uint32_t *use_counts = NEW(memory, uint32_t, graph->nodes.count);
    for (uint32_t n = 1; n < graph->nodes.count; n++)
        for (unsigned i = 0; outline->live[n] && i < ir_ops[graph->nodes.at[n].op].arity; i++)
            use_counts[ir_number(graph->nodes.at[n].args[i])]++;
    analysis->in_recurrence = NEW(memory, bool, graph->nodes.count);
    analysis->only_adds = NEW(memory, bool, graph->regions.count);
    for (uint32_t id = 1; id < graph->regions.count; id++)
        if (ir_is_scan(&graph->regions.at[id])) {
            mark_recurrence(outline, id, analysis->in_recurrence);
            analysis->only_adds[id] = only_adds(outline, id, use_counts);
        }
}
