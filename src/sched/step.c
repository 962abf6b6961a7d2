#include "sched/step.h"

#include "ir/bounds.h"

#include <math.h>

/* ---- What a step defines and uses ---- */

bool has_value(const ir_node *node) {
    return !node->array && !ir_op_is(node->op, IR_EFFECT) && node->op != IR_PORT &&
           node->op != IR_CALL && node->op != IR_END;
}

bool touches_memory(const ir_node *node) {
    char first = ir_ops[node->op].operand_kinds[0];
    return first == IR_READS || first == IR_CONSUMES ||
           (first && ir_op_is(node->op, IR_NAMES_PORT));
}

static bool is_live_value(const ir_outline *outline, ir_value carry) {
    return ir_is_live(outline, carry) && has_value(ir_get(outline->graph, carry));
}

void visit_definitions(const ir_outline *outline, const thread_step *step, value_visitor *visitor,
                       void *context, uint32_t position) {
    const ir_node *node = &outline->graph->nodes.at[step->node];
    if (has_value(node))
        visitor(context, ir_value_of(step->node), position);
    if (step->kind != STEP_OPEN)
        return;
    const ir_region *loop = &outline->graph->regions.at[node->detail];
    visitor(context, loop->index, position);
    for (uint32_t i = 0; i < loop->carries.count; i++)
        if (is_live_value(outline, loop->carries.at[i]))
            visitor(context, loop->carries.at[i], position);
}

void visit_uses(const ir_outline *outline, const thread_step *step, value_visitor *visitor,
                void *context, uint32_t position) {
    const ir_graph *graph = outline->graph;
    const ir_node *node = &graph->nodes.at[step->node];
    for (uint32_t i = 0; step->kind != STEP_OPEN && i < ir_operand_count(graph, node); i++)
        if (has_value(ir_get(graph, ir_operand(graph, node, i))))
            visitor(context, ir_operand(graph, node, i), position);
    if (step->kind == STEP_STATEMENT)
        return;
    const ir_region *loop = &graph->regions.at[node->detail];
    visitor(context, loop->index, position);
    for (uint32_t i = 0; i < loop->carries.count; i++) {
        ir_value carry = loop->carries.at[i];
        if (!is_live_value(outline, carry))
            continue;
        visitor(context, carry, position);
        visitor(context, ir_get(graph, carry)->args[step->kind == STEP_CLOSE], position);
    }
}

void visit_versions(const ir_outline *outline, const thread_step *step, value_visitor *visitor,
                    void *context, uint32_t position) {
    const ir_graph *graph = outline->graph;
    const ir_node *node = &graph->nodes.at[step->node];
    if (node->array)
        visitor(context, ir_value_of(step->node), position);
    for (uint32_t i = 0; i < ir_operand_count(graph, node); i++)
        if (ir_get(graph, ir_operand(graph, node, i))->array)
            visitor(context, ir_operand(graph, node, i), position);
    if (step->kind != STEP_OPEN)
        return;
    const ir_region *loop = &graph->regions.at[node->detail];
    for (uint32_t i = 0; i < loop->carries.count; i++)
        if (ir_is_live(outline, loop->carries.at[i]) && ir_get(graph, loop->carries.at[i])->array)
            visitor(context, loop->carries.at[i], position);
}

/* ---- What a step costs ---- */

uint32_t instruction_count(const ir_node *node) {
    if (ir_op_is(node->op, IR_FREE))
        return 0;
    if (touches_memory(node))
        return 2;
    switch (node->op) {
    case IR_RECIPROCAL: return 6;
    case IR_DIVIDE:
    case IR_ROOT:
    case IR_RECIPROCAL_ROOT:
    case IR_SINE: /* a sine and its cosine share most of their work */
    case IR_COSINE: return 11;
    case IR_ARRAY:
    case IR_CALL:
    case IR_EXP: return 16;
    case IR_LOG:
    case IR_ARCTANGENT: return 30;
    default: return 1;
    }
}

/* A count that is capped is expected to reach its cap if it is a map's, or if the graph has arrays,
 * whose rows it then tends to count. Elsewhere a loop's cap is a limit that it seldom meets. */
double expected_count(const ir_graph *graph, const ir_region *loop) {
    enum { USUAL_ROUNDS = 16 };
    if (loop->usual_rounds)
        return loop->usual_rounds;
    if (loop->kind == IR_IF || loop->kind == IR_EACH || graph->arrays.count > 1) {
        uint32_t most = ir_most_rounds(graph, loop);
        if (most <= IR_MAX_ARRAY_ELEMENTS)
            return fmax(1, most);
    }
    ir_value count = loop->count;
    const ir_node *node = ir_get(graph, count);
    if (loop->kind != IR_LOOP && node->op == IR_MINIMUM && !ir_is_negated(count))
        count = node->args[ir_is_constant(graph, node->args[1])];
    return ir_is_constant(graph, count) ? fmax(1, ir_constant_cell(graph, count, CROCKET_F64).u32)
                                        : USUAL_ROUNDS;
}

double rounds_for_each(double rounds, double groups) {
    return rounds < 1 ? rounds : ceil(rounds / groups);
}

double expected_rounds(const ir_graph *graph, uint32_t region) {
    double rounds = 1;
    for (; region; region = graph->regions.at[region].parent)
        if (graph->regions.at[region].count)
            rounds *= expected_count(graph, &graph->regions.at[region]);
    return fmin(rounds, UINT32_MAX);
}

bool is_seldom(const ir_graph *graph, uint32_t region) {
    const double seldom = 0.01;
    for (; region; region = graph->regions.at[region].parent)
        if (graph->regions.at[region].usual_rounds > 0 &&
            graph->regions.at[region].usual_rounds < seldom)
            return true;
    return false;
}

uint32_t seldom_instructions(const ir_graph *graph, const ir_node *node) {
    return is_seldom(graph, node->region) ? instruction_count(node) : 0;
}

double node_work(const ir_graph *graph, const double *of_functions, const ir_node *node) {
    const ir_array *array = &graph->arrays.at[node->array];
    if (node->op == IR_ARRAY)
        return array->is_written_first ? 0 : (double)array->rows * array->columns;
    return instruction_count(node) + (node->op == IR_CALL ? of_functions[node->function] : 0);
}

/* Counted on the rolled graph, so before each joint's constants fold. */
static double work_of_body(arena *memory, const ir_outline *body) {
    const ir_graph *graph = body->graph;
    const double *of_functions = function_work(memory, graph);
    double work = 0;
    for (uint32_t region = 0; region < graph->regions.count; region++) {
        double rounds = expected_rounds(graph, region);
        FOR_EACH_MEMBER (member, body, region) {
            const ir_node *node = &graph->nodes.at[*member];
            work += rounds * ir_item_count(graph, node) * node_work(graph, of_functions, node);
        }
    }
    return work;
}

const double *function_work(arena *memory, const ir_graph *graph) {
    double *work = NEW(memory, double, graph->functions.count);
    for (uint32_t f = 0; f < graph->functions.count; f++)
        work[f] = work_of_body(memory, graph->functions.at[f].body);
    return work;
}
