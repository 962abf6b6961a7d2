#include "ir/diff/rows.h"

#include "ir/diff/derivation.h"

/* So few are written out one by one, which lets an array such as a call's arguments stay in
 * registers. */
enum { FEW_ELEMENTS = 64 };

typedef struct {
    ir_graph *graph;
    ir_binding to, from;
    bool adds;
} transfer;

static ir_value move_element(const transfer *t, ir_value version, ir_value row, ir_value column) {
    ir_graph *g = t->graph;
    ir_value place = apply(g, IR_ADD, t->to.row, row),
             value = t->from.source
                         ? ir_read(g, t->from.source, apply(g, IR_ADD, t->from.row, row), column)
                         : ir_constant(g, ir_get(g, version)->type, 0);
    if (t->adds)
        value = apply(g, IR_ADD, ir_read(g, version, place, column), value);
    return ir_write(g, version, place, column, value);
}

/* These two carry a version through an each, unless it is none. */
static ir_value open_each(ir_graph *graph, size_t count, ir_value *version) {
    ir_value index = ir_open_loop(graph, IR_EACH, number(graph, (uint32_t)count));
    if (version)
        *version = ir_add_carry(graph, *version);
    return index;
}

static ir_value close_each(ir_graph *graph, ir_value next) {
    ir_value carry = next ? graph->regions.at[graph->open_region].carries.at[0] : IR_NONE;
    if (next)
        ir_set_next(graph, carry, next);
    ir_close_region(graph, ir_constant(graph, CROCKET_BOOL, false));
    return next ? ir_result(graph, carry) : IR_NONE;
}

static ir_value move_rows(transfer t, uint32_t count) {
    ir_graph *g = t.graph;
    ir_value version = t.to.source;
    uint32_t columns = ir_array_of(g, version)->columns;
    if ((size_t)count * columns <= FEW_ELEMENTS) {
        for (uint32_t i = 0; i < count * columns; i++)
            version = move_element(&t, version, number(g, i / columns), number(g, i % columns));
        return version;
    }
    ir_value row = count > 1 ? open_each(g, count, &version) : number(g, 0);
    ir_value column = columns > 1 ? open_each(g, columns, &version) : number(g, 0);
    version = move_element(&t, version, row, column);
    version = columns > 1 ? close_each(g, version) : version;
    return count > 1 ? close_each(g, version) : version;
}

ir_value copy_rows(ir_graph *graph, ir_binding to, ir_binding from, uint32_t count) {
    return move_rows((transfer){graph, to, from, .adds = false}, count);
}

ir_value add_rows(ir_graph *graph, ir_binding to, ir_binding from, uint32_t count) {
    return move_rows((transfer){graph, to, from, .adds = true}, count);
}

ir_value rows_as_array(ir_graph *graph, ir_binding from, uint32_t count) {
    const ir_array *old = ir_array_of(graph, from.source);
    bool is_zero = ir_get(graph, from.source)->op == IR_ARRAY;
    ir_value fresh = ir_new_array(
        graph, (ir_array){old->type, count, old->columns, .is_written_first = !is_zero});
    if (is_zero)
        return fresh;
    return copy_rows(graph, (ir_binding){fresh, number(graph, 0)}, from, count);
}

ir_value clone_array(ir_graph *graph, ir_value version) {
    return rows_as_array(graph, (ir_binding){version, number(graph, 0)},
                         ir_array_of(graph, version)->rows);
}

ir_value load_port(ir_graph *graph, uint32_t port, ir_value version) {
    ir_value index = open_each(graph, graph->ports.at[port].width, &version);
    return close_each(
        graph, ir_write(graph, version, index, number(graph, 0), ir_load(graph, port, index, 0)));
}

void store_port(ir_graph *graph, uint32_t port, ir_value version) {
    ir_value index = open_each(graph, graph->ports.at[port].width, NULL);
    ir_store(graph, port, index, ir_read(graph, version, index, number(graph, 0)));
    close_each(graph, IR_NONE);
}
