#include "sched/verify/versions.h"

/* A version goes by the node whose step leaves it in the storage. */
static uint32_t maker_of(const ir_graph *graph, ir_value version) {
    const ir_node *node = ir_get(graph, version);
    return ir_number(ir_ops[node->op].operand_kinds[0] == IR_EVENT ? node->args[0] : version);
}

static uint32_t replay_carries(const ir_outline *outline, const thread_step *step, uint32_t *held) {
    const ir_graph *graph = outline->graph;
    bool closes = step->kind == STEP_CLOSE;
    FOR_EACH_MEMBER (member, outline, graph->nodes.at[step->node].detail) {
        const ir_node *carry = &graph->nodes.at[*member];
        if (carry->op != IR_CARRY || !carry->array)
            continue;
        if (held[carry->array] != maker_of(graph, carry->args[closes]))
            return carry->array;
        held[carry->array] = closes ? step->node : *member;
    }
    return 0;
}

uint32_t replay_versions(const ir_outline *outline, const thread_step *step, uint32_t *held) {
    if (step->kind != STEP_STATEMENT)
        return replay_carries(outline, step, held);
    const ir_graph *graph = outline->graph;
    const ir_node *node = &graph->nodes.at[step->node];
    ir_access access;
    FOR_EACH_ACCESS (access, graph, node) {
        uint32_t array = ir_get(graph, access.version)->array;
        if (array && held[array] != maker_of(graph, access.version))
            return array;
    }
    FOR_EACH_ACCESS (access, graph, node)
        if (access.is_write && access.version)
            held[ir_get(graph, access.version)->array] = step->node;
    if (node->op == IR_ARRAY)
        held[node->array] = step->node;
    return 0;
}
