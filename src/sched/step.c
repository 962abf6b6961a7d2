#include "sched/step.h"

#include <math.h>

void visit_definitions(const ir_outline *outline, const thread_step *step, value_visitor *visitor,
                       void *context, uint32_t position) {
    const ir_node *node = &outline->graph->nodes.at[step->node];
    if (step->kind == STEP_STATEMENT && node->op != IR_STORE)
        visitor(context, ir_value_of(step->node), position);
    if (step->kind != STEP_OPEN)
        return;
    const ir_region *loop = &outline->graph->regions.at[node->detail];
    visitor(context, loop->index, position);
    for (uint32_t i = 0; i < loop->carries.count; i++)
        if (ir_is_live(outline, loop->carries.at[i]))
            visitor(context, loop->carries.at[i], position);
}

void visit_uses(const ir_outline *outline, const thread_step *step, value_visitor *visitor,
                void *context, uint32_t position) {
    const ir_graph *graph = outline->graph;
    const ir_node *node = &graph->nodes.at[step->node];
    if (step->kind != STEP_OPEN)
        for (uint32_t i = node->op == IR_RESULT; i < ir_operand_count(graph, node); i++)
            visitor(context, ir_operand(graph, node, i), position);
    if (step->kind == STEP_STATEMENT)
        return;
    const ir_region *loop = &graph->regions.at[node->detail];
    visitor(context, loop->index, position);
    for (uint32_t i = 0; i < loop->carries.count; i++) {
        ir_value carry = loop->carries.at[i];
        if (!ir_is_live(outline, carry))
            continue;
        visitor(context, carry, position);
        visitor(context, ir_get(graph, carry)->args[step->kind == STEP_CLOSE], position);
    }
}

uint32_t instruction_count(const ir_node *node) {
    switch (node->op) {
    case IR_CONSTANT:
    case IR_ITEM:
    case IR_RESULT: return 0;
    case IR_LOAD:
    case IR_STORE: return 2;
    case IR_RECIPROCAL: return 6;
    case IR_DIVIDE:
    case IR_ROOT:
    case IR_RECIPROCAL_ROOT:
    case IR_SINE: /* a sine and its cosine share most of their work */
    case IR_COSINE: return 11;
    case IR_ARCTANGENT: return 30;
    default: return 1;
    }
}

/* A map whose count is capped by a constant is expected to reach it. */
static double rounds_of(const ir_graph *graph, const ir_region *loop) {
    enum { USUAL_ROUNDS = 16 };
    ir_value count = loop->count;
    const ir_node *node = ir_get(graph, count);
    if (loop->kind != IR_LOOP && node->op == IR_MINIMUM && !ir_is_negated(count))
        count = node->args[ir_is_constant(graph, node->args[1])];
    return ir_is_constant(graph, count) ? fmax(1, ir_constant_cell(graph, count, CROCKET_F64).u32)
                                        : USUAL_ROUNDS;
}

double expected_rounds(const ir_graph *graph, uint32_t region) {
    double rounds = 1;
    for (; region; region = graph->regions.at[region].parent)
        if (graph->regions.at[region].count)
            rounds *= rounds_of(graph, &graph->regions.at[region]);
    return fmin(rounds, UINT32_MAX);
}

uint32_t outermost_map(const ir_graph *graph, uint32_t region) {
    uint32_t found = 0;
    for (; region; region = graph->regions.at[region].parent)
        if (graph->regions.at[region].kind == IR_FIRST ||
            graph->regions.at[region].kind == IR_LEAST)
            found = region;
    return found;
}
