/* What the two modes of differentiation share. */
#pragma once

#include "ir/diff/differentiate.h"

typedef struct {
    ir_selection ports;
    bool is_reverse, is_last;
} derivative_request;

const ir_outline *derive_forward(arena *memory, const ir_outline *source,
                                 derivative_request request);
const ir_outline *derive_reverse(arena *memory, const ir_outline *source,
                                 derivative_request request);

typedef struct {
    arena *scratch;
    const ir_outline *outline;
    const ir_graph *from;
    ir_graph *to;
    uint32_t ports[CROCKET_MAX_PORTS],
        partners[CROCKET_MAX_PORTS]; /* in `to`; a partner holds the derivative, or is 0 */
    bool *is_active;    /* by node: it depends on a chosen input, and a chosen output on it */
    bool *is_guarded;   /* by node, in reverse mode: it may be NaN in a branch that is not chosen */
    ir_value *copies;   /* by node */
    ir_value *tangents; /* by node; null in reverse mode */
    ir_value
        *tallies; /* by region: the rounds that a loop ran; a map's winning round, or 2^32 - 1 */
} derivation;

static inline ir_value number(ir_graph *graph, uint32_t value) {
    return ir_constant(graph, CROCKET_U32, value);
}

static inline ir_value apply(ir_graph *graph, ir_op op, ir_value a, ir_value b) {
    return ir_apply(graph, op, a, b, IR_NONE);
}

static inline ir_value negative(const ir_graph *graph, ir_value x) {
    return ir_negate_if(graph, x, true);
}

/* ---- derivation.c ---- */

derivation derivation_new(arena *memory, const ir_outline *source, derivative_request request);
const ir_outline *derivation_finish(derivation *d);

/* With its sign. */
ir_value copied(const derivation *d, ir_value value);
ir_value zero_like(const derivation *d, ir_value value);

/* `sum`, plus `factor` times the derivative of an arithmetic node in one of its operands. The same
 * serves both modes. */
ir_value add_partial(const derivation *d, uint32_t node, unsigned operand, ir_value factor,
                     ir_value sum);

/* ---- forward.c ---- */

/* Copies what a region holds, and its tangents if there are any. Its index and carries must have
 * copies. */
void copy_members(derivation *d, uint32_t region, bool with_stores);
