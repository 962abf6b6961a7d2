/* A small dense quadratic program, as a step of a trace. docs/legged.md is the guide. */
#ifndef CROCKET_QP_H
#define CROCKET_QP_H

#include "matrix.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum { CROCKET_QP_MAX_VARIABLES = 256, CROCKET_QP_MAX_CONSTRAINTS = 2048 };

/* How a quadratic program ended. */
typedef enum crocket_qp_status {
    CROCKET_QP_SOLVED,        /* the answer meets the KKT conditions, to within rounding */
    CROCKET_QP_NOT_CONVERGED, /* out of iterations, unbounded, or too badly conditioned */
    CROCKET_QP_INFEASIBLE,    /* no x keeps to all the bounds */
    CROCKET_QP_INVALID,       /* a number is NaN, or is infinite and no bound */
    CROCKET_QP_NOT_CONVEX,    /* H has a negative eigenvalue */
} crocket_qp_status;

/* Minimise x'Hx / 2 + g'x, subject to lower <= A x <= upper. All matrices hold CROCKET_REAL. */
typedef struct crocket_qp {
    size_t size;                 /* of this struct */
    crocket_matrix h, g;         /* n x n and positive semidefinite; n x 1 */
    crocket_matrix a;            /* m x n */
    crocket_matrix lower, upper; /* m x 1; equal for an equality, and infinite for no bound */
    crocket_scalar iterations;   /* a u32: the most to take; left zero, it is 4 (n + m) + 32 */
} crocket_qp;

/* Unless the status is CROCKET_QP_SOLVED, both matrices hold NaN. */
typedef struct crocket_qp_solution {
    crocket_matrix x;           /* n x 1 */
    crocket_matrix multipliers; /* m x 1: the y for which H x + g + A'y = 0 */
    crocket_scalar status;      /* a u32: a crocket_qp_status */
    crocket_scalar iterations;  /* a u32: those that it took */
} crocket_qp_solution;

/* Solves `problem`, whose matrices stay as they are, by a dual active-set method. The solution's
 * derivative is that of the KKT conditions. A second derivative of the trace is refused. */
crocket_qp_solution crocket_qp_solve(crocket_trace *trace, const crocket_qp *problem);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
