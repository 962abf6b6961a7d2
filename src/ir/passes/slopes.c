#include "ir/passes/slopes.h"

#include "ir/passes/canonical.h"
#include "ir/passes/copier.h"

static void copy_through_detach(ir_copier *c, uint32_t n) {
    const ir_node *node = &c->from->nodes.at[n];
    if (node->op == IR_DETACH)
        ir_set_copy(c, ir_value_of(n), ir_copy_of(c, node->args[0]));
    else
        ir_copy_node(c, n);
}

const ir_outline *ir_strip_slopes(arena *memory, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    ir_function *functions = NEW(memory, ir_function, graph->functions.count);
    bool has_slopes = graph->derivative_limit.orders > 0, changes = has_slopes;
    for (uint32_t f = 0; f < graph->functions.count; f++) {
        functions[f] = graph->functions.at[f];
        functions[f].body = ir_strip_slopes(memory, functions[f].body);
        changes |= functions[f].body != graph->functions.at[f].body;
    }
    if (!changes)
        return outline;
    ir_copier c = ir_begin_copy(memory, outline);
    c.functions = functions;
    c.visit = has_slopes ? copy_through_detach : ir_copy_node;
    ir_copy_members(&c, 0);
    return ir_canonical(memory, ir_finish_copy(&c));
}
