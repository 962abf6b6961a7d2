#include "ir/passes/call_cost.h"

#include "ir/passes/unroll.h"

ir_cost ir_cost_with_calls(arena *memory, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    arena *scratch = arena_child(memory);
    size_t *calls = NEW(scratch, size_t, graph->functions.count);
    for (uint32_t n = 1; n < graph->nodes.count; n++)
        if (outline->live[n] && graph->nodes.at[n].op == IR_CALL)
            calls[graph->nodes.at[n].function]++;
    ir_cost cost = ir_cost_of(scratch, outline);
    for (uint32_t f = 0; f < graph->functions.count; f++) {
        const ir_outline *body = graph->functions.at[f].body;
        ir_cost once =
            ir_cost_with_calls(scratch, graph->is_unrolled ? ir_unroll(scratch, body) : body);
        cost.operations += calls[f] * once.operations;
        cost.sincos += calls[f] * once.sincos;
    }
    arena_destroy(scratch);
    return cost;
}
