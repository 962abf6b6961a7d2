/* What the two modes of differentiation share. Each is a copy of the source graph with more nodes:
 * a tangent beside each active value, or a sweep back over them all. */
#pragma once

#include "ir/diff/differentiate.h"
#include "ir/passes/copier.h"

typedef struct {
    ir_selection ports;
    bool is_reverse;
    bool is_last; /* nothing will differentiate the result */
    bool refuses_attached_slopes;
    unsigned order; /* which names the ports; with 0 they take the first prefix that is free */
    /* For the reverse of a call, which has no use for the source's own outputs. Each output in
     * `partly_stored` gets a further one: its seed, with zeros at the elements that were stored. */
    bool is_for_call;
    uint64_t partly_stored;
} derivative_request;

const ir_outline *derive(arena *memory, const ir_outline *source, derivative_request request);
const ir_outline *derive_forward(arena *memory, const ir_outline *source,
                                 derivative_request request);
const ir_outline *derive_reverse(arena *memory, const ir_outline *source,
                                 derivative_request request);

/* By port of the source: its number in the derivative, that of its own derivative, and that of what
 * is left of its seed. */
typedef struct {
    uint32_t own, partner, rest;
} port_places;

enum { NO_PORT = UINT32_MAX };

typedef struct {
    uint32_t source; /* a function of the source graph */
    derivative_request request;
    ir_function function;
    port_places places[CROCKET_MAX_PORTS];
} derived_function;

typedef struct {
    ir_copier copier;
    arena *scratch; /* these four are the copier's */
    const ir_outline *outline;
    const ir_graph *from;
    ir_graph *to;
    derivative_request request;
    port_places places[CROCKET_MAX_PORTS];
    bool *is_active;       /* by node: it depends on a chosen input, and a chosen output on it */
    bool *is_active_array; /* by array: one of its versions is */
    bool *is_guarded;      /* by node, in reverse mode: it may be NaN where it is not chosen */
    VECTOR(const derived_function *) functions;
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

static inline ir_value only_if(ir_graph *graph, ir_value holds, ir_value x) {
    return ir_apply(graph, IR_CHOOSE, x, ir_constant(graph, ir_get(graph, x)->type, 0), holds);
}

static inline ir_value copied(const derivation *d, ir_value value) {
    return ir_copy_of(&d->copier, value);
}

static inline ir_value zero_like(const derivation *d, ir_value value) {
    return ir_constant(d->to, ir_get(d->from, value)->type, 0);
}

static inline bool is_active(const derivation *d, ir_value value) {
    return d->is_active[ir_number(value)];
}

static inline bool is_chosen(const derivation *d, uint32_t port) {
    return d->places[port].partner != NO_PORT;
}

/* `carry` points at each carry of the region in turn, dead ones too. */
#define FOR_EACH_CARRY(carry, region)                                                              \
    for (const ir_value *(carry) = (region)->carries.at;                                           \
         (carry) != (region)->carries.at + (region)->carries.count; (carry)++)

/* ---- derivation.c ---- */

derivation derivation_new(arena *memory, const ir_outline *source, derivative_request request);

/* As ir_copy_node, but the last derivative leaves out a DETACH. */
void copy_primal(derivation *d, uint32_t node);

/* The derivative of a call's function: of its outputs into active arrays, by its active inputs. */
const derived_function *derivative_for(derivation *d, uint32_t call);

/* ---- activity.c ---- */

/* Fills in is_active, is_active_array and is_guarded. */
void find_activity(derivation *d);

/* Whether the op can have a huge or undefined slope at ordinary operands. */
bool is_steep(ir_op op);

/* ---- partials.c ---- */

/* `sum`, plus `factor` times the derivative of an arithmetic node in one of its operands. The same
 * serves both modes. */
ir_value add_partial(const derivation *d, uint32_t node, unsigned operand, ir_value factor,
                     ir_value sum);
