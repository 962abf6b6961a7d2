/* The state of decoding. Each item of each node gets a variable, or stands for another's. */
#pragma once

#include "backend/cpu/bytecode.h"

/* A variable's number, doubled, plus 1 if negated: like an ir_value. */
typedef uint32_t term;

/* What a port stands for: a port of the kernel, or some rows of an array. */
typedef struct {
    uint32_t port, window;
    term first_row; /* none for a port of the kernel */
} port_target;

typedef struct {
    const ir_outline *rolled, *unrolled;
} unrolled_function;

/* What the kernel and all its calls add to. */
typedef struct {
    arena *memory, *scratch;
    ir_listing listing;
    VECTOR(unrolled_function) functions;
} assembly;

/* Of the kernel's graph, or of one call of a function. */
typedef struct {
    assembly *all;
    arena *scratch;
    const ir_outline *outline;
    const ir_graph *graph;
    const port_target *targets; /* by port */
    const size_t *numbers;
    term *terms;       /* by item number */
    uint32_t *lists;   /* by node: the list, from 1, that all items of a pick or a take share */
    uint32_t *windows; /* by array */
    uint32_t free_slots[CROCKET_U32 + 1]; /* by type: the first after its arrays and its callers' */
} decoder;

static inline crocket_type type_of(const decoder *d, ir_value value) {
    return ir_resolve(ir_get(d->graph, value)->type, d->all->listing.code->precision);
}

static inline term *term_place(const decoder *d, ir_value value, uint32_t item) {
    return &d->terms[ir_item_number(d->graph, d->numbers, value, item)];
}

static inline term term_of(const decoder *d, ir_value value, uint32_t item) {
    return *term_place(d, value, item) ^ ir_is_negated(value);
}

static inline ir_variable *variable_of(const decoder *d, term t) {
    return &d->all->listing.variables.at[ir_number(t)];
}

static inline term new_variable(decoder *d, ir_variable variable) {
    return ir_value_of(PUSH(d->all->scratch, d->all->listing.variables, variable));
}

static inline term new_constant(decoder *d, crocket_type type, ir_cell cell) {
    return new_variable(d,
                        (ir_variable){type, .is_constant = true, .is_uniform = true, .cell = cell});
}

/* Gives its position. */
static inline uint32_t emit(decoder *d, unsigned op, crocket_type type,
                            ir_instruction instruction) {
    /* A pick applies signs, and a bool's is not a u32's. */
    instruction.code = (uint8_t)IR_TYPED(op, op == IR_PICK ? type : ir_storage_type(type));
    return PUSH(d->all->memory, d->all->listing.code->instructions, instruction);
}

static inline term compute(decoder *d, unsigned op, crocket_type type, crocket_type result_type,
                           ir_instruction instruction) {
    term result = new_variable(d, (ir_variable){.type = result_type});
    instruction.out = ir_number(result);
    emit(d, op, type, instruction);
    return result;
}

static inline term copy(decoder *d, term t) {
    crocket_type type = variable_of(d, t)->type;
    unsigned op = type == CROCKET_BOOL && ir_is_negated(t) ? IR_NOT : IR_COPY;
    term result = compute(d, op, type, type,
                          (ir_instruction){.negates = ir_is_negated(t), .in = {ir_number(t)}});
    variable_of(d, result)->is_uniform = variable_of(d, t)->is_uniform;
    return result;
}

/* The number of a variable that holds the term, sign and all. */
static inline uint32_t operand(decoder *d, term t) {
    ir_variable variable = *variable_of(d, t);
    if (!ir_is_negated(t))
        return ir_number(t);
    if (!variable.is_constant)
        return ir_number(copy(d, t));
    if (!variable.negative) {
        ir_cell negated = ir_negate_cell(variable.type, variable.cell);
        variable.negative = ir_number(new_constant(d, variable.type, negated));
        variable_of(d, t)->negative = variable.negative;
    }
    return variable.negative;
}

static inline bool is_known(decoder *d, term index, uint32_t *number) {
    if (!variable_of(d, index)->is_constant)
        return false;
    uint32_t constant = operand(d, index);
    *number = d->all->listing.variables.at[constant].cell.u32;
    return true;
}

/* ---- decode_memory.c: ports and arrays ---- */

/* `args` are the terms of the node's operands. Each gives its value, if it has one. */
term decode_port_access(decoder *d, const ir_node *node, const term *args);
term decode_array_access(decoder *d, const ir_node *node, const term *args);

/* What the ports of a call's function stand for. */
const port_target *bind_call(arena *memory, decoder *caller, const ir_node *call);
