/* The state of crocket_qp_solve. qp.c has the method. */
#pragma once

#include "frontend/library/library.h"

#include <crocket/qp.h>

typedef struct {
    crocket_trace *trace;
    crocket_qp given; /* detached, with a symmetric H */
    crocket_scalar n, m, epsilon;
    crocket_scalar tolerance; /* of a sum, relative to the magnitudes of its terms */
    crocket_scalar blur;      /* of an element that should be zero, relative to the largest */

    /* W'W is the inverse of H + diag(shifts). A row's size bounds the length of W a. */
    crocket_matrix w, shifts, sizes;

    /* The working set. Each slot names a row of A; a row's side is 1 or -1 while it is held at its
     * upper or lower bound, and else 0. By slot, Q = T A W' is orthonormal, and T triangular. */
    crocket_matrix slots, sides, q, t;

    crocket_matrix x, y, centre;

    /* H x + g + A'y and A x, and how far rounding may take each. */
    crocket_matrix slopes, slope_errors, values, value_errors;
} qp_solver;

static inline crocket_matrix new_column(crocket_trace *trace, size_t rows) {
    return crocket_matrix_new(trace, CROCKET_REAL, rows, 1);
}

static inline void add_column(crocket_trace *trace, crocket_matrix sum, crocket_matrix more) {
    crocket_scalar i = crocket_each(crocket_u32(trace, sum.rows));
    set_entry(sum, i, crocket_add(entry(sum, i), entry(more, i)));
    crocket_each_end(trace);
}

static inline crocket_scalar is_equality(const qp_solver *s, crocket_scalar row) {
    return crocket_equal(entry(s->given.lower, row), entry(s->given.upper, row));
}

/* Of a row in the working set. An equality's multiplier says which of its bounds bears it. */
static inline crocket_scalar held_bound(const qp_solver *s, const crocket_qp *qp,
                                        crocket_scalar row) {
    crocket_scalar y = entry(s->y, row), zero = crocket_like(y, 0),
                   side = crocket_select(crocket_equal(y, zero), entry(s->sides, row), y);
    return crocket_select(crocket_less(zero, side), entry(qp->upper, row), entry(qp->lower, row));
}

/* ---- qp_factors.c ---- */

/* Fills w, shifts and sizes. Gives whether H is positive semidefinite. */
crocket_scalar qp_factor_cost(const qp_solver *s);

/* Of the rows up to a slot: the factors, by slot, of the sum that comes nearest to zero with 1 for
 * that slot; and how much of its length is rounding. */
typedef struct {
    crocket_matrix factors;
    crocket_scalar noise;
} qp_combination;

/* Makes the slot's rows of Q and T. Gives whether its row depends on those before it. */
crocket_scalar qp_factor_slot(const qp_solver *s, crocket_scalar slot, qp_combination *nearest);

/* The Newton step that cancels `slopes` and, by slot, the `excesses` of the first `count` rows over
 * their bounds. dy is by slot. */
void qp_newton_step(const qp_solver *s, crocket_scalar count, crocket_matrix slopes,
                    crocket_matrix excesses, crocket_matrix dx, crocket_matrix dy);

/* ---- qp_checks.c ---- */

/* NOT_CONVERGED, unless the numbers alone show that the problem is invalid or infeasible. */
crocket_scalar qp_first_status(const qp_solver *s);

/* Brings the slopes, the values and their errors up to x and y. */
void qp_measure(const qp_solver *s);

/* Positive if the row is beyond a bound or, in the working set, off its bound. */
crocket_scalar qp_violation(const qp_solver *s, crocket_scalar row);

crocket_scalar qp_is_optimal(const qp_solver *s);
crocket_scalar qp_proves_infeasible(const qp_solver *s, crocket_scalar count, qp_combination ray);

/* ---- qp_slope.c ---- */

/* Adds zeros to the solution, whose derivative by the `given` matrices is the solution's. */
void qp_add_slope(const qp_solver *s, crocket_scalar count, const crocket_qp *given,
                  crocket_qp_solution solution);
