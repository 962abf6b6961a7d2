/* Solves (P + C) x = b by conjugate gradients, with the tree's factors P as the preconditioner. If
 * C has rank k, that takes at most k + 1 rounds, rounding aside. P itself is never needed: since
 * P z = r, the product P p follows the same recurrence as p. */
#include "frontend/algorithms/simulation/articulated.h"

/* Kahan's 3 (4/3 - 1) - 1. Constants fold in each precision on their own. */
crocket_scalar machine_epsilon(crocket_trace *trace) {
    return crocket_abs(plus(times(plus(crocket_real(trace, 4.0 / 3), -1), 3), -1));
}

typedef struct {
    crocket_array all;                                  /* the rest, as the loop's state */
    crocket_array x, residual, direction, tree_product; /* the last is P direction */
    crocket_scalar *energy, *error;                     /* x . b, and residual . P^-1 residual */
} search;

static search start_search(const kinematics *at, loads right, linear_solution first) {
    size_t nv = first.x.count;
    crocket_array all = crocket_zeros(at->sim->trace, 4 * nv + 2);
    search s = {all,
                {all.at, nv},
                {all.at + nv, nv},
                {all.at + 2 * nv, nv},
                {all.at + 3 * nv, nv},
                all.at + 4 * nv,
                all.at + 4 * nv + 1};
    assign(s.residual, right.bodies ? dof_forces(at, right.bodies, right.dofs) : right.dofs);
    assign(s.tree_product, s.residual);
    assign(s.direction, first.x);
    *s.error = first.energy;
    return s;
}

static crocket_scalar ratio(crocket_scalar a, crocket_scalar b) {
    return crocket_mul(a, crocket_reciprocal(at_least(b, 1e-30)));
}

static void take_round(const kinematics *at, const dof_factor *factors, coupling c, search s) {
    crocket_trace *trace = at->sim->trace;
    crocket_array product =
        scale_add(trace, c.times(c.context, s.direction), crocket_real(trace, 1), s.tree_product);
    crocket_scalar step = ratio(*s.error, dof_product(at->sim, s.direction, product));
    assign(s.x, scale_add(trace, s.direction, step, s.x));
    assign(s.residual, scale_add(trace, product, crocket_neg(step), s.residual));
    *s.energy = crocket_mul_add(step, *s.error, *s.energy);

    linear_solution z = solve_tree(at, factors, (loads){s.residual, NULL});
    crocket_scalar kept = ratio(z.energy, *s.error);
    assign(s.direction, scale_add(trace, s.direction, kept, z.x));
    assign(s.tree_product, scale_add(trace, s.tree_product, kept, s.residual));
    *s.error = z.energy;
}

linear_solution solve_coupled(const kinematics *at, const dof_factor *factors, loads right,
                              coupling c, crocket_scalar tolerance) {
    crocket_trace *trace = at->sim->trace;
    linear_solution out = solve_tree(at, factors, right);
    if (!c.times)
        return out;

    size_t nv = out.x.count;
    crocket_array answer =
        joined(trace, out.x, (crocket_array){(crocket_scalar[]){out.energy, out.is_exact}, 2});
    crocket_if(c.is_present, answer);
    search s = start_search(at, right, out);
    crocket_scalar epsilon = machine_epsilon(trace),
                   lost = times(crocket_mul(epsilon, epsilon), 1e4);
    crocket_loop(crocket_u32(trace, 2 * (uint32_t)nv + 8), s.all);
    crocket_suggest_rounds(trace, 3);
    take_round(at, factors, c, s);
    crocket_loop_end_if(
        crocket_not(crocket_less(crocket_mul_add(lost, *s.energy, tolerance), *s.error)), s.all);
    assign((crocket_array){answer.at, nv}, s.x);
    answer.at[nv] = *s.energy;
    answer.at[nv + 1] = crocket_less_equal(*s.error, crocket_mul_add(lost, *s.energy, tolerance));
    crocket_if_end(trace, answer);
    return (linear_solution){{answer.at, nv}, answer.at[nv], answer.at[nv + 1]};
}
