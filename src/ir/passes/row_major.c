#include "ir/passes/row_major.h"

#include "ir/independence.h"
#include "ir/passes/canonical.h"
#include "ir/passes/copier.h"

typedef struct {
    ir_copier copier;
    uint32_t port;
    bool is_handed_on;
} transposer;

/* Gives the quotient, and leaves the remainder. */
static ir_value divide(ir_graph *graph, ir_value *value, ir_value divisor) {
    ir_value quotient = ir_apply(graph, IR_DIVIDE, *value, divisor, IR_NONE);
    *value = ir_apply(graph, IR_MAD, ir_negate_if(graph, quotient, true), divisor, *value);
    return quotient;
}

/* (block C + column) R + row becomes (block R + row) C + column. An index out of range stays so. */
static ir_value row_major_index(ir_graph *graph, const crocket_port_info *port, ir_value index) {
    ir_value rows = ir_constant(graph, CROCKET_U32, (double)port->shape[port->rank - 2]),
             columns = ir_constant(graph, CROCKET_U32, (double)port->shape[port->rank - 1]),
             width = ir_constant(graph, CROCKET_U32, (double)port->width);
    ir_value row = ir_apply(graph, IR_MINIMUM, index, width, IR_NONE);
    ir_value column = divide(graph, &row, rows), block = divide(graph, &column, columns);
    return ir_apply(graph, IR_MAD, ir_apply(graph, IR_MAD, block, rows, row), columns, column);
}

static void transpose_node(ir_copier *c, uint32_t n) {
    transposer *s = (transposer *)c;
    const ir_node *node = &c->from->nodes.at[n];
    bool names_it = ir_op_is(node->op, IR_NAMES_PORT) && node->detail == s->port;
    s->is_handed_on |= names_it && node->op == IR_PORT;
    if (!names_it || node->op == IR_PORT) {
        ir_copy_node(c, n);
        return;
    }
    ir_copy_marks(c, node);
    ir_value index =
        row_major_index(c->to, &c->from->ports.at[s->port], ir_copy_of(c, node->args[0]));
    if (node->op == IR_STORE)
        ir_store(c->to, s->port, index, ir_copy_of(c, node->args[1]));
    else
        ir_set_copy(c, ir_value_of(n), ir_load(c->to, s->port, index, 0));
}

const ir_outline *ir_row_major(arena *memory, const ir_outline *outline, uint32_t port) {
    transposer s = {ir_begin_copy(memory, outline), .port = port};
    s.copier.visit = transpose_node;
    crocket_port_info *info = &s.copier.to->ports.at[port];
    info->strides[info->rank - 2] = info->shape[info->rank - 1];
    info->strides[info->rank - 1] = 1;
    ir_copy_members(&s.copier, 0);
    outline = ir_canonical(memory, ir_finish_copy(&s.copier));
    for (uint32_t r = 0; r < outline->graph->regions.count; r++)
        if (outline->graph->regions.at[r].kind == IR_EACH &&
            ir_round_conflict(memory, outline->graph, r))
            return NULL;
    return s.is_handed_on ? NULL : outline;
}
