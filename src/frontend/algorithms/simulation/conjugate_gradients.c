/* Solves (P + C) x = b by conjugate gradients, with the tree's factors P as the preconditioner. If
 * C has rank k, that takes at most k + 1 rounds, rounding aside. P itself is never needed: since
 * P z = r, the product P p follows the same recurrence as p. */
#include "frontend/algorithms/simulation/articulated.h"

/* Kahan's 3 (4/3 - 1) - 1. Constants fold in each precision on their own. */
crocket_scalar machine_epsilon(crocket_trace *trace) {
    return crocket_abs(plus(times(plus(crocket_real(trace, 4.0 / 3), -1), 3), -1));
}

/* A cost is of second order in an error, which is taken to be 30 roundings. */
crocket_scalar share_lost_in_rounding(crocket_trace *trace) {
    crocket_scalar error = times(machine_epsilon(trace), 30);
    return crocket_mul(error, error);
}

typedef struct {
    crocket_array all;                                  /* the rest, as the loop's state */
    crocket_array x, residual, direction, tree_product; /* the last is P direction */
    crocket_scalar *energy, *error;                     /* x . b, and residual . P^-1 residual */
} search;

static search start_search(const kinematics *at, crocket_array right, linear_solution first) {
    size_t nv = first.x.count;
    crocket_array all = crocket_zeros(at->sim->trace, 4 * nv + 2);
    search s = {all,
                {all.at, nv},
                {all.at + nv, nv},
                {all.at + 2 * nv, nv},
                {all.at + 3 * nv, nv},
                all.at + 4 * nv,
                all.at + 4 * nv + 1};
    assign(s.residual, right);
    assign(s.tree_product, s.residual);
    assign(s.direction, first.x);
    *s.error = first.energy;
    return s;
}

/* Zero unless b is positive. Near an optimum the residual is only rounding, and so is b's sign. */
static crocket_scalar ratio(crocket_scalar a, crocket_scalar b) {
    return crocket_select(crocket_less(crocket_like(b, 1e-30), b),
                          crocket_mul(a, crocket_reciprocal(b)), crocket_like(b, 0));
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
    if (!c.times)
        return solve_tree(at, factors, right);

    /* Near the answer the forces cancel to rounding, so all that follows must see the same sums. */
    if (right.bodies)
        right = (loads){dof_forces(at, right.bodies, right.dofs), NULL};
    linear_solution out = solve_tree(at, factors, right);
    crocket_array answer = joined(trace, CROCKET_ALL(out.energy), out.x),
                  x = {answer.at + 1, out.x.count};
    crocket_if(c.is_present, answer);
    search s = start_search(at, right.dofs, out);
    crocket_loop(crocket_u32(trace, 2 * (uint32_t)x.count + 8), s.all);
    crocket_suggest_rounds(trace, 3);
    take_round(at, factors, c, s);
    crocket_scalar enough = crocket_mul_add(share_lost_in_rounding(trace), *s.energy, tolerance);
    crocket_loop_end_if(crocket_not(crocket_less(enough, *s.error)), s.all);
    assign(x, s.x);
    answer.at[0] = *s.energy;
    crocket_if_end(trace, answer);
    return (linear_solution){x, answer.at[0]};
}
