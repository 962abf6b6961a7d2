/* A trajectory optimiser for your own costs, as steps of a trace. docs/control.md is the guide. */
#ifndef CROCKET_CONTROL_H
#define CROCKET_CONTROL_H

#include "matrix.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Costs ---- */

/* One step of a trajectory. */
typedef struct crocket_knot {
    crocket_scalar step; /* its number, a u32 from 0 */
    crocket_array q, qd; /* the state after it */
    crocket_array tau;   /* the n_v efforts during it */
} crocket_knot;

/* The terms of one step's cost. It ends with the call of the cost function. */
typedef struct crocket_costs crocket_costs;

/* Adds the terms of `knot` to `costs`. It runs several times, each on a trace of its own as the
 * body of a function does, and must add the same terms each time. An input that it declares, and
 * that the problem's `arguments` lack, becomes an input of the kernel. */
typedef void crocket_cost_function(crocket_trace *trace, crocket_knot knot, crocket_costs *costs,
                                   void *context);

/* Adds `weight` times the sum of the squares of `residuals`. The optimiser takes its curvature from
 * their first derivatives, as Gauss and Newton do, so prefer this form. A weight or a margin that
 * is negative or not finite fails the trace if it is a constant, and else is invalid input. */
void crocket_add_squares(crocket_costs *costs, crocket_scalar weight, crocket_array residuals);

/* Adds any real `cost`. It needs a second derivative. */
void crocket_add_cost(crocket_costs *costs, crocket_scalar cost);

/* Asks that none of `clearances` be negative. Each costs nothing from `margin` up, and
 * weight margin^2 at zero. A negative one gives the status CROCKET_CONTROL_VIOLATED. */
void crocket_add_constraints(crocket_costs *costs, crocket_scalar weight, crocket_scalar margin,
                             crocket_array clearances);

/* Adds the robot's limits of position and speed as such constraints, with `weight`. Each margin is
 * 1% of the coordinate's range. */
void crocket_add_joint_limits(crocket_costs *costs, crocket_scalar weight);

/* ---- Optimising ---- */

/* Matrices with a row for each step: the efforts during it, and the state after it. */
typedef struct crocket_trajectory {
    crocket_matrix tau, q, qd;
} crocket_trajectory;

/* Fields from `arguments` on may be left zero. */
typedef struct crocket_control_problem {
    size_t size;         /* of this struct */
    unsigned steps;      /* from 1 to 4096 */
    crocket_scalar dt;   /* the length of each */
    crocket_array q, qd; /* the state before the first */
    crocket_cost_function *cost;
    void *context;                     /* for the cost function */
    const crocket_argument *arguments; /* values for its inputs; ends with a null name */
    const crocket_setting *dynamics;   /* such as "armature", as for crocket_call of "rnea" */
    /* n_v bounds on |tau|, which may be infinite. A constant 0 leaves its coordinate unactuated.
     * Those of a floating joint are always unactuated. */
    crocket_array max_torque;
    crocket_trajectory guess;  /* to start from; by default the robot holds still */
    crocket_scalar iterations; /* the most, a u32; by default 20 */
    crocket_scalar tolerance; /* the share of the cost that is not worth gaining; by default 1e-5 */
} crocket_control_problem;

/* The values of a solution's `status`. */
typedef enum crocket_control_status {
    CROCKET_CONTROL_CONVERGED,
    CROCKET_CONTROL_OUT_OF_ITERATIONS, /* or no step, however short, lowers the cost */
    CROCKET_CONTROL_VIOLATED,          /* a constraint is, at some knot; converged or not */
    CROCKET_CONTROL_INVALID,           /* an input is not valid, or no cost is finite */
} crocket_control_status;

typedef struct crocket_control_solution {
    crocket_trajectory trajectory;
    /* n_v rows for each step, of 2 n_v columns: how its efforts should change with the q and the qd
     * before it, along the tangent. They are the last iteration's. */
    crocket_matrix gains;
    crocket_scalar cost;               /* of the trajectory */
    crocket_scalar status, iterations; /* u32 */
} crocket_control_solution;

/* Records iLQR over `rollout`'s Euler steps. The cost is never above that of the guess's efforts,
 * and if those keep the constraints, so does the solution. It has no derivative. */
crocket_control_solution crocket_optimize(crocket_trace *trace,
                                          const crocket_control_problem *problem);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
