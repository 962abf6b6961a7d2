/* What the parts of reverse mode share. */
#pragma once

#include "ir/diff/derivation.h"
#include "ir/diff/port_access.h"
#include "ir/diff/tape_plan.h"

/* The parts of an adjoint that wait until all its terms are known. */
typedef struct {
    ir_value *items; /* of a field: what was taken from each item, or null */
    ir_value spread; /* of a plain scalar: a field to be summed over `domain`, unless that is 0 */
    uint32_t domain;
} pending_terms;

/* Values that share a tape have it at one of them, their keeper. */
typedef struct {
    uint32_t keeper; /* a node, or 0 if the value is not saved */
    uint32_t column;
    bool is_packed;
    ir_value tape; /* of a keeper: the latest version */
} saved_value;

/* Adjoints live in cells. There is one for each node, and then one for each array, which holds the
 * latest version of its array of adjoints. Those of the ports come last: see reverse_ports.c. */
typedef struct {
    derivation d;
    ir_value *cells;
    uint32_t first_cells[CROCKET_MAX_PORTS + 1];
    port_access accesses[CROCKET_MAX_PORTS];
    uint32_t *listed_for, listings; /* by cell: the last listing that it was in */

    pending_terms *pending;          /* by node */
    VECTOR(const bool *) zero_items; /* by node of the derivative, then by item */

    bool with_effects; /* whether copies keep their stores and probes, as only the first does */
    bool *has_work;    /* by region: whether the sweep must go back through it */
    /* By region: the rounds that a loop ran; a map's winning round, or NO_ROUND. */
    ir_value *tallies;
    tape_plans *plans;
    saved_value *saved;     /* by node */
    bool *is_kept;          /* by node: a version that the sweep reads after it is overwritten */
    ir_value *snapshots;    /* by node: a copy of such a version */
    uint32_t fetching_loop; /* a region of the derivative: see fetch_ahead.c */
} reversal;

static inline uint32_t cell_of_array(const reversal *r, ir_value version) {
    return r->d.from->nodes.count + ir_get(r->d.from, version)->array;
}

/* A graph without arrays needs no scratch, and nor may its derivative. */
static inline bool needs_no_scratch(const reversal *r) {
    return r->d.from->arrays.count == 1;
}

/* ---- reverse.c ---- */

/* Adds to the adjoint of a value that a node over `domain` used. */
void add_to(reversal *r, ir_value value, uint32_t domain, ir_value term);

/* Passes a node's adjoint on to its operands. */
void reverse_node(reversal *r, uint32_t n);

/* Copies a region's nodes, with all that reverse_members will need of them. Its index and carries
 * must have copies. What has a tape is read from `row` of it. */
void prepare_members(reversal *r, uint32_t region, ir_value row);
void reverse_members(reversal *r, uint32_t region);

/* Copies one node, or for an end the whole region, and prepares nothing. */
void copy_member(reversal *r, uint32_t n);

/* ---- reverse_fields.c ---- */

/* Where the terms of a value's adjoint go, for a user over `domain`. */
ir_value *sum_for(reversal *r, ir_value value, uint32_t domain);

/* The adjoint of a node all of whose users have been reversed. */
ir_value settled_adjoint(reversal *r, uint32_t n);

void reverse_pick(reversal *r, const ir_node *pick, ir_value adjoint);
void reverse_take(reversal *r, const ir_node *take, ir_value adjoint);
void reverse_scan(reversal *r, uint32_t region);

/* ---- reverse_arrays.c ---- */

bool *find_kept_versions(const derivation *d);

/* On the cell of an array of adjoints. The second leaves a zero in place of what it gives. */
void add_to_element(reversal *r, uint32_t cell, ir_value row, ir_value column, ir_value term);
ir_value take_element(reversal *r, uint32_t cell, ir_value row, ir_value column);

void reverse_call(reversal *r, uint32_t n);

/* ---- reverse_ports.c ---- */

/* Fills in `accesses` and `first_cells`. */
void plan_ports(reversal *r);
void start_port_cells(reversal *r);
void reverse_load(reversal *r, const ir_node *load, ir_value adjoint);
ir_value seed_of(reversal *r, const ir_node *store);

/* Those of the inputs that this loop reads row by row, or at 0 all the others. */
void store_gradients(reversal *r, uint32_t loop, ir_value round);

/* ---- reverse_loops.c ---- */

bool *find_regions_with_work(const reversal *r);
void reverse_loop(reversal *r, uint32_t region);

/* ---- fetch_ahead.c ---- */

/* Call it once the loop that goes back through `region` is open. */
void plan_fetches(reversal *r, uint32_t region);

/* A value that equals a load of a seed or a read of a tape. If that helps, the round before has
 * fetched it. */
ir_value fetched_ahead(reversal *r, ir_value access);

/* ---- tape.c ---- */

#define NO_ROUND UINT32_MAX

/* Copies a loop or a map, with its tally and its tapes. */
void record_loop(reversal *r, uint32_t region);

/* Gives a region's carries the copies of their first values. */
void start_carries(reversal *r, const ir_region *region);

/* Within a new loop: makes a carry of each carry's copy; and later sets their next values. */
void carry_copies(reversal *r, const ir_region *region);
void advance_copies(reversal *r, const ir_region *region);

/* Within the loop that goes back over `rounds` rounds, at its index `turn`: sets the copy of the
 * old loop's index, and gives the row of the tapes that holds that round. */
ir_value wind_back(reversal *r, uint32_t region, ir_value rounds, ir_value turn);
ir_value read_tape(reversal *r, uint32_t n, ir_value row);
