#include "graphs.h"

#include "backend/cpu/interpret.h"
#include "ir/dump.h"
#include "ir/passes/copier.h"
#include "ir/passes/inline.h"
#include "ir/verify.h"

const char *dump_of_graph(const ir_outline *outline) {
    text out = text_new(test_memory);
    ir_dump(&out, outline);
    return out.chars;
}

const ir_outline *verified(const char *stage, const ir_outline *outline) {
    const char *fault = ir_verify(test_memory, outline);
    ck_assert_msg(!fault, "after %s: %s", stage, fault);
    return outline;
}

problems run_graph(const ir_outline *outline, problems set, crocket_type precision) {
    crocket_buffer *buffers = to_buffers(test_memory, &set, precision, CROCKET_ROWS);
    ir_interpret(test_memory, outline, precision, set.batch, buffers);
    return from_buffers(test_memory, &set, precision, buffers);
}

/* ---- Inlining every call ---- */

typedef struct {
    ir_copier copier;
    ir_value **returns; /* by call, and then by port */
} inliner;

/* The row and the column of a port's element. */
static void locate(ir_graph *graph, ir_binding binding, uint32_t element, ir_value place[2]) {
    uint32_t columns = ir_array_of(graph, binding.source)->columns, row = element / columns;
    place[0] = ir_apply(graph, IR_ADD, binding.row, ir_constant(graph, CROCKET_U32, row), IR_NONE);
    place[1] = ir_constant(graph, CROCKET_U32, element % columns);
}

/* Looks through the writes at fixed places, so that constant arguments reach the function. */
static ir_value read_element(ir_graph *graph, ir_binding binding, uint32_t element) {
    ir_value place[2];
    locate(graph, binding, element, place);
    const ir_node *last = ir_get(graph, binding.source);
    for (;
         last->op == IR_WRITE && last->args[1] == place[0] && ir_is_constant(graph, last->args[2]);
         last = ir_get(graph, last->args[0]))
        if (last->args[2] == place[1])
            return last->args[3];
    return ir_read(graph, binding.source, place[0], place[1]);
}

static ir_value *inline_call(ir_copier *c, const ir_node *call) {
    const ir_outline *body = c->from->functions.at[call->function].body;
    const ir_graph *callee = body->graph;
    ir_argument arguments[CROCKET_MAX_PORTS];
    for (uint32_t p = 0; p < callee->ports.count; p++) {
        ir_binding binding = ir_copy_binding(c, call, p);
        arguments[p] = (ir_argument){.port = ir_get(c->to, binding.source)->detail};
        if (binding.row)
            arguments[p].values = NEW(c->scratch, ir_value, callee->ports.at[p].width);
        for (uint32_t e = 0; binding.row && e < callee->ports.at[p].width; e++)
            arguments[p].values[e] = read_element(c->to, binding, e);
    }
    ir_inline(c->to, body, arguments);
    ir_value *versions = NEW(c->scratch, ir_value, callee->ports.count), place[2];
    for (uint32_t p = 0; p < callee->ports.count; p++) {
        ir_binding binding = ir_copy_binding(c, call, p);
        versions[p] = binding.source;
        for (uint32_t e = 0; arguments[p].values && callee->ports.at[p].kind == CROCKET_OUTPUT &&
                             e < callee->ports.at[p].width;
             e++) {
            locate(c->to, binding, e, place);
            versions[p] = ir_write(c->to, versions[p], place[0], place[1], arguments[p].values[e]);
        }
    }
    return versions;
}

static void inline_node(ir_copier *c, uint32_t n) {
    ir_value **returns = ((inliner *)c)->returns;
    const ir_node *node = &c->from->nodes.at[n];
    if (node->op == IR_CALL)
        returns[n] = inline_call(c, node);
    else if (node->op == IR_RETURN)
        ir_set_copy(c, ir_value_of(n), returns[ir_number(node->args[0])][node->detail]);
    else
        ir_copy_node(c, n);
}

const ir_outline *inline_calls(arena *memory, const ir_outline *outline) {
    inliner s = {ir_begin_copy(memory, outline),
                 NEW(memory, ir_value *, outline->graph->nodes.count)};
    s.copier.visit = inline_node;
    ir_copy_members(&s.copier, 0);
    return ir_finish_copy(&s.copier);
}
