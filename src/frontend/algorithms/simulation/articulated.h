/* The step's linear systems, solved without forming a matrix.
 *
 * Each has the form H = M + diag(d) + sum J_b' K_b J_b + C. A limit or dry friction adds to d. A
 * contact with the fixed world adds a 6 x 6 block K_b, and so acts like more inertia on one body.
 * The articulated-body algorithm factors all that in linear time. C is whatever joins two branches,
 * such as a contact between limbs. It has a low rank, and conjugate gradients deal with it. */
#pragma once

#include "frontend/algorithms/simulation/simulation.h"

/* ---- articulated.c ---- */

/* For a dof with the axis S and the articulated inertia I: D = S' I S + d, and I S / D. */
typedef struct {
    crocket_scalar inverse_pivot;
    crocket_force gain;
} dof_factor;

/* `diagonal` is d, without the armature. `stiffness` is K by body, or null. */
dof_factor *factor_tree(const kinematics *at, crocket_array diagonal,
                        crocket_articulated *stiffness);

/* A right-hand side: dofs + sum J_b' bodies[b]. */
typedef struct {
    crocket_array dofs;
    crocket_force *bodies; /* or null */
} loads;

typedef struct {
    crocket_array x;
    crocket_scalar energy; /* x . the right-hand side */
} linear_solution;

/* For C = 0. */
linear_solution solve_tree(const kinematics *at, const dof_factor *factors, loads right);

/* The upper triangle of sum + u w'. */
crocket_articulated add_outer(crocket_articulated sum, crocket_force u, crocket_force w);

/* ---- conjugate_gradients.c ---- */

typedef struct {
    crocket_array (*times)(void *context, crocket_array x); /* C x; null if C is always 0 */
    void *context;
    crocket_scalar is_present; /* a bool: false if C is 0 in this world */
} coupling;

/* Stops when the error's energy is below `tolerance`, or is lost in rounding. */
linear_solution solve_coupled(const kinematics *at, const dof_factor *factors, loads right,
                              coupling c, crocket_scalar tolerance);

/* The error that rounding leaves in a cost, as a share of the greatest energy that went into it. */
crocket_scalar share_lost_in_rounding(crocket_trace *trace);

/* The distance from 1 to the next number, in the precision that the kernel runs in. */
crocket_scalar machine_epsilon(crocket_trace *trace);
