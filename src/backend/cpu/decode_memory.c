/* Loads, stores, reads and writes. Within a function, a port may be rows of a caller's array. */
#include "backend/cpu/decoder.h"

#include "ir/bounds.h"
#include "util/error.h"

enum { MOST_SLOTS = 1 << 28 };

/* The arrays of a call lie after its callers', where those of the next call will lie too. */
static uint32_t place_array(decoder *d, const ir_array *array) {
    ir_bytecode *code = d->all->listing.code;
    const crocket_type type = ir_resolve(array->type, code->precision);
    const ir_window whole = {d->free_slots[type], array->rows,         array->columns,
                             array->columns,      code->windows.count, array->is_written_first};
    d->free_slots[type] += array->rows * array->columns;
    if (d->free_slots[type] > MOST_SLOTS)
        raise_error(CROCKET_BAD_INPUT,
                    "the CPU holds at most %d elements of matrices for a problem", MOST_SLOTS);
    if (code->slot_counts[type] < d->free_slots[type])
        code->slot_counts[type] = d->free_slots[type];
    return PUSH(d->all->memory, code->windows, whole);
}

static uint8_t flag_if_below(const decoder *d, ir_value index, size_t limit, uint8_t flag) {
    return ir_is_below(d->graph, index, limit) ? flag : 0;
}

/* A write if there is a value, and otherwise a read. */
static term access_window(decoder *d, ir_instruction access, crocket_type type, term row,
                          term column, term value) {
    const bool is_uniform = variable_of(d, row)->is_uniform && variable_of(d, column)->is_uniform;
    access.in[0] = operand(d, row);
    access.in[1] = operand(d, column);
    if (!value)
        return compute(d, is_uniform ? IR_READ_UNIFORM : IR_READ, type, type, access);
    access.in[2] = operand(d, value);
    emit(d, is_uniform ? IR_WRITE_UNIFORM : IR_WRITE, type, access);
    return IR_NONE;
}

term decode_array_access(decoder *d, const ir_node *node, const term *args) {
    const crocket_type type = ir_resolve(node->type, d->all->listing.code->precision);
    if (node->op != IR_ARRAY) {
        const ir_array *array = ir_array_of(d->graph, node->args[0]);
        ir_instruction access = {.detail = d->windows[ir_get(d->graph, node->args[0])->array]};
        access.in_range = flag_if_below(d, node->args[1], array->rows, IR_ROW_IN_RANGE) |
                          flag_if_below(d, node->args[2], array->columns, IR_COLUMN_IN_RANGE);
        return access_window(d, access, type, args[1], args[2], args[3]);
    }
    d->windows[node->array] = place_array(d, &d->graph->arrays.at[node->array]);
    emit(d, IR_ARRAY, type, (ir_instruction){.detail = d->windows[node->array]});
    return IR_NONE;
}

term decode_port_access(decoder *d, const ir_node *node, const term *args) {
    const port_target target = d->targets[node->detail];
    const crocket_port_info *port = &d->graph->ports.at[node->detail];
    const crocket_type type = ir_resolve(port->type, d->all->listing.code->precision);
    ir_instruction access = {.port = (uint8_t)target.port};
    if (node->op == IR_ROWS)
        return compute(d, IR_ROWS, CROCKET_U32, CROCKET_U32, access);
    if (port->kind != CROCKET_TABLE)
        access.in_range =
            IR_ROW_IN_RANGE | flag_if_below(d, node->args[0], port->width, IR_COLUMN_IN_RANGE);
    if (target.first_row) {
        access.detail = target.window;
        return access_window(d, access, type, target.first_row, args[0], args[1]);
    }

    bool is_fixed = port->kind != CROCKET_TABLE && is_known(d, args[0], &access.detail) &&
                    access.detail < port->width;
    if (!is_fixed) {
        access.in[0] = operand(d, args[0]);
        access.detail = node->op == IR_LOAD ? node->load.column : 0;
    }
    if (node->op == IR_LOAD)
        return compute(d, is_fixed ? IR_LOAD_FIXED : IR_LOAD, type, type, access);
    access.in[1] = operand(d, args[1]);
    emit(d, is_fixed ? IR_STORE_FIXED : IR_STORE, type, access);
    return IR_NONE;
}

const port_target *bind_call(arena *memory, decoder *caller, const ir_node *call) {
    ir_bytecode *code = caller->all->listing.code;
    const ir_graph *callee = ir_callee(caller->graph, call);
    port_target *targets = NEW(memory, port_target, callee->ports.count);
    for (uint32_t p = 0; p < callee->ports.count; p++) {
        const ir_binding binding = ir_binding_of(caller->graph, call, p);
        const ir_node *source = ir_get(caller->graph, binding.source);
        if (!binding.row) {
            targets[p] = caller->targets[source->detail];
            continue;
        }
        ir_window rows = code->windows.at[caller->windows[source->array]];
        rows.reach = (uint32_t)callee->ports.at[p].width;
        targets[p].window = PUSH(caller->all->memory, code->windows, rows);
        targets[p].first_row = term_of(caller, binding.row, 0);
    }
    return targets;
}
