/* The least cost along a Newton step. The cost is convex, so that is the root of its slope, which
 * Newton's method finds, kept within a bracket.
 *
 * The inertial part of the cost is a parabola. It is found without M: the whole cost starts with
 * the slope -energy and the curvature energy, and the constraints' share of those is known. */
#include "frontend/algorithms/simulation/constraints.h"

typedef struct {
    const simulator *sim;
    const constraints *all;
    crocket_array residuals, rates; /* by row */
} line;

static line_point add_constraints(const line *l, crocket_scalar step, line_point sum) {
    limb_sum parts = limb_sum_new(l->sim, 2);
    for (int i = 0; i < l->all->rows.count; i++) {
        const constraint_row *row = &l->all->rows.at[i];
        add_row_slope(row->law, l->residuals.at[i], l->rates.at[i], step,
                      (line_point *)part_of_sum(parts, dof_of_row(row)));
    }
    add_contact_slopes(l->all->contacts, step, parts);
    add_limb_sum(parts, CROCKET_ALL(sum).at);
    return sum;
}

/* Beyond any step. */
static const double far = 1e30;

typedef struct {
    crocket_scalar step;      /* to try next */
    crocket_scalar low, high; /* the slope is negative at one, and positive at the other */
} search;

static void narrow(search *s, line_point here) {
    crocket_scalar is_short = crocket_less(here.slope, crocket_like(here.slope, 0));
    s->low = crocket_select(is_short, s->step, s->low);
    s->high = crocket_select(is_short, s->high, s->step);
    crocket_scalar newton =
        crocket_mul_add(crocket_neg(here.slope), crocket_reciprocal(here.curvature), s->step);
    s->step = crocket_select(
        crocket_and(crocket_less_equal(s->low, newton), crocket_less(newton, s->high)), newton,
        times(crocket_add(s->low, s->high), 0.5));
}

crocket_scalar search_line(const simulator *sim, const constraints *all, crocket_array qacc,
                           linear_solution newton, crocket_scalar tolerance) {
    crocket_trace *trace = sim->trace;
    crocket_scalar zero = crocket_real(trace, 0), one = crocket_real(trace, 1),
                   epsilon = machine_epsilon(trace);
    line l = {sim, all, crocket_array_new(trace, (size_t)all->rows.count),
              crocket_array_new(trace, (size_t)all->rows.count)};
    for (int i = 0; i < all->rows.count; i++) {
        l.residuals.at[i] = row_residual(&all->rows.at[i], qacc);
        l.rates.at[i] = row_times(trace, all->rows.at[i].jacobian, newton.x);
    }
    line_point start = add_constraints(&l, zero, (line_point){zero, zero});
    line_point inertial = {crocket_neg(crocket_add(newton.energy, start.slope)),
                           crocket_max(crocket_sub(newton.energy, start.curvature),
                                       crocket_mul(epsilon, newton.energy))};
    crocket_scalar rounding =
        crocket_mul(times(epsilon, 32), crocket_add(newton.energy, crocket_abs(start.slope)));
    crocket_scalar flat = crocket_add(times(tolerance, sim->model->options.ls_tolerance), rounding);

    /* As in MuJoCo, the start counts as one of the iterations. The whole step is always tried. */
    search s = {one, zero, crocket_real(trace, far)};
    crocket_loop(crocket_sub(at_least(sim->ls_iterations, 2), crocket_u32(trace, 1)),
                 CROCKET_ALL(s));
    crocket_suggest_rounds(trace, 3);
    crocket_scalar tried = s.step;
    line_point here =
        add_constraints(&l, tried,
                        (line_point){crocket_mul_add(tried, inertial.curvature, inertial.slope),
                                     inertial.curvature});
    crocket_scalar is_flat = crocket_not(crocket_less(flat, crocket_abs(here.slope)));
    narrow(&s, here);
    s.step = crocket_select(is_flat, tried, s.step);
    crocket_loop_end_if(is_flat, CROCKET_ALL(s));

    /* A step that has not been tried is safe only within a bracket. */
    return crocket_select(crocket_less(s.high, crocket_real(trace, far)), s.step, s.low);
}
