/* What the parts of reverse mode share. */
#pragma once

#include "ir/diff/derivation.h"
#include "ir/diff/row_access.h"

/* The parts of an adjoint that wait until all its terms are known. */
typedef struct {
    ir_value *items; /* of a field: what was taken from each item, or null */
    ir_value spread; /* of a plain scalar: a field to be summed over `domain`, unless that is 0 */
    uint32_t domain;
} pending_terms;

/* Adjoints have cells: one for each node, and after those one for each element of a chosen input,
 * or of one row if it is read row by row. */
typedef struct {
    derivation d;
    port_access accesses[CROCKET_MAX_PORTS];
    uint32_t first_cells[CROCKET_MAX_PORTS + 1];
    ir_value *cells;
    uint32_t *listed_for, listings;  /* by cell: the last listing that it was in */
    pending_terms *pending;          /* by node */
    VECTOR(const bool *) zero_items; /* by node of the derivative, then by item */
} reversal;

static inline bool is_active(const reversal *r, ir_value value) {
    return r->d.is_active[ir_number(value)];
}

/* ---- reverse.c ---- */

/* Adds to the adjoint of a value that a node over `domain` used. */
void add_to(reversal *r, ir_value value, uint32_t domain, ir_value term);

/* Passes a node's adjoint on to its operands. */
void reverse_node(reversal *r, uint32_t n);

/* ---- reverse_fields.c ---- */

/* Where the terms of a value's adjoint go, for a user over `domain`. */
ir_value *sum_for(reversal *r, ir_value value, uint32_t domain);

/* The adjoint of a node all of whose users have been reversed. */
ir_value settled_adjoint(reversal *r, uint32_t n);

void reverse_pick(reversal *r, const ir_node *pick, ir_value adjoint);
void reverse_take(reversal *r, const ir_node *take, ir_value adjoint);
void reverse_scan(reversal *r, uint32_t region);
