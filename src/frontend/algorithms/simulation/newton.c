/* Newton's method on the accelerations. Each iteration solves (M + J' s'' J) x = -gradient, and
 * searches along x.
 *
 * MuJoCo starts from the cheaper of a guess and the unconstrained acceleration. The step from the
 * one to the other is a Newton step without constraints. So it is round 0 of the same loop, and the
 * kernel has only one copy of the code that factors and solves. */
#include "frontend/algorithms/simulation/constraints.h"

typedef struct {
    const kinematics *at;
    constraints *all;
    solver_start start;
    crocket_scalar tolerance; /* on the cost */
    crocket_scalar has_mutual_contacts;
    crocket_array qacc;
    crocket_array excess;            /* the unconstrained forces less M qacc */
    crocket_scalar *greatest_energy; /* of the steps so far */
} solver;

static row_response response_at(const constraint_row *row, crocket_array qacc) {
    return respond_to_row(row->law, row_residual(row, qacc));
}

/* ---- What the tree's factors leave out: rows of several dofs, and mutual contacts ---- */

static bool has_wide_rows(row_list rows) {
    for (int i = 0; i < rows.count; i++)
        if (rows.at[i].jacobian.count > 1)
            return true;
    return false;
}

static crocket_array coupling_times(void *context, crocket_array x) {
    const solver *s = context;
    crocket_trace *trace = s->at->sim->trace;
    crocket_array product = may_have_mutual_contacts(s->all->contacts)
                                ? mutual_contacts_times(s->all->contacts, x)
                                : crocket_zeros(trace, x.count);
    FOR_EACH_ROW (row, s->all->rows)
        if (row->jacobian.count > 1)
            add_along_row(
                product, row->jacobian,
                crocket_mul(response_at(row, s->qacc).weight, row_times(trace, row->jacobian, x)));
    return product;
}

static coupling coupling_of(solver *s) {
    coupling c = {NULL, s, s->has_mutual_contacts};
    if (has_wide_rows(s->all->rows) || may_have_mutual_contacts(s->all->contacts))
        c.times = coupling_times;
    FOR_EACH_ROW (row, s->all->rows)
        if (row->jacobian.count > 1)
            c.is_present = crocket_or(c.is_present, crocket_less(crocket_like(row->reference, 0),
                                                                 response_at(row, s->qacc).weight));
    return c;
}

/* ---- A Newton step ---- */

/* J' force, and the parts of J' s'' J that the tree's factors take. */
typedef struct {
    crocket_array all; /* the rest, as a branch's state */
    loads forces;
    crocket_array diagonal;
    crocket_articulated *stiffness;
} linearisation;

static linearisation no_constraints(const simulator *sim) {
    size_t nv = (size_t)sim->model->nv, bodies = sim->model->bodies.count,
           per_body =
               (sizeof(crocket_force) + sizeof(crocket_articulated)) / sizeof(crocket_scalar);
    crocket_array all = crocket_zeros(sim->trace, 2 * nv + bodies * per_body);
    crocket_force *forces = (crocket_force *)(all.at + 2 * nv);
    return (linearisation){
        all, {{all.at, nv}, forces}, {all.at + nv, nv}, (crocket_articulated *)(forces + bodies)};
}

static linearisation linearise(const solver *s) {
    linearisation out = no_constraints(s->at->sim);
    contact_loads of_contacts = loads_of_contacts(s->all->contacts, true);
    for (uint32_t b = 0; b < s->at->sim->model->bodies.count; b++) {
        out.forces.bodies[b] = of_contacts.forces[b];
        out.stiffness[b] = of_contacts.stiffness[b];
    }
    FOR_EACH_ROW (row, s->all->rows) {
        row_response response = response_at(row, s->qacc);
        add_along_row(out.forces.dofs, row->jacobian, response.force);
        if (row->jacobian.count == 1)
            add_along_row(out.diagonal, row->jacobian,
                          crocket_mul(response.weight, row->jacobian.coefficients[0]));
    }
    return out;
}

static linearisation linearise_if(const solver *s, crocket_scalar condition) {
    crocket_trace *trace = s->at->sim->trace;
    crocket_array state = no_constraints(s->at->sim).all;
    crocket_if(condition, state);
    crocket_suggest_rounds(trace, 0.6);
    linearisation out = linearise(s);
    bool *is_zero = TRACE_NEW(trace, bool, state.count); /* either way, and so it still folds */
    for (size_t i = 0; i < state.count; i++)
        is_zero[i] = crocket_is_zero(state.at[i] = out.all.at[i]);
    crocket_if_end(trace, state);
    for (size_t i = 0; i < state.count; i++)
        if (!is_zero[i])
            out.all.at[i] = state.at[i];
    return out;
}

static linear_solution newton_step(solver *s, crocket_scalar is_constrained) {
    crocket_trace *trace = s->at->sim->trace;
    linearisation here = linearise_if(s, is_constrained);
    here.forces.dofs = scale_add(trace, s->excess, crocket_real(trace, 1), here.forces.dofs);
    coupling c = coupling_of(s);
    c.is_present = crocket_and(c.is_present, is_constrained);
    return solve_coupled(s->at, factor_tree(s->at, here.diagonal, here.stiffness), here.forces, c,
                         times(s->tolerance, 0.01));
}

/* ---- How far to go ---- */

/* In round 0: all the way to the unconstrained acceleration, or not at all. */
static crocket_scalar choose_start(const solver *s, linear_solution to_smooth) {
    crocket_trace *trace = s->at->sim->trace;
    if (!s->at->sim->model->options.has_warm_start)
        return crocket_real(trace, 1);
    crocket_array smooth = scale_add(trace, to_smooth.x, crocket_real(trace, 1), s->qacc);
    limb_sum rise = limb_sum_new(s->at->sim, 1);
    add_change_of_contact_cost(s->all->contacts, rise);
    FOR_EACH_ROW (row, s->all->rows) {
        add_row_cost(row->law, row_residual(row, smooth), 1, part_of_sum(rise, dof_of_row(row)));
        add_row_cost(row->law, row_residual(row, s->qacc), -1, part_of_sum(rise, dof_of_row(row)));
    }
    crocket_scalar guess_is_cheaper =
        crocket_less_equal(times(to_smooth.energy, 0.5), total_of(rise));
    return crocket_cast(crocket_not(guess_is_cheaper), CROCKET_REAL);
}

static crocket_scalar choose_step(const solver *s, linear_solution newton,
                                  crocket_scalar is_constrained) {
    crocket_trace *trace = s->at->sim->trace;
    crocket_scalar step = crocket_real(trace, 0);
    crocket_if(is_constrained, CROCKET_ALL(step));
    crocket_suggest_rounds(trace, 0.6);
    step = search_line(s->at->sim, s->all, s->qacc, newton, s->tolerance);
    crocket_else(trace, CROCKET_ALL(step));
    crocket_suggest_rounds(trace, 0.4);
    step = choose_start(s, newton);
    crocket_if_end(trace, CROCKET_ALL(step));
    return step;
}

/* Whether a step gained less than the tolerance, or than rounding hides. A NaN ends the solver too.
 */
static crocket_scalar has_settled(solver *s, linear_solution newton, crocket_scalar step) {
    *s->greatest_energy = crocket_max(*s->greatest_energy, newton.energy);
    crocket_scalar enough = crocket_mul_add(share_lost_in_rounding(s->at->sim->trace),
                                            *s->greatest_energy, s->tolerance);
    return crocket_not(crocket_less(enough, times(crocket_mul(step, newton.energy), 0.5)));
}

/* ---- The loop ---- */

/* It is worked out afresh, so that the next step makes up for the last one's rounding. */
static void renew_excess(solver *s, crocket_scalar is_needed) {
    crocket_trace *trace = s->at->sim->trace;
    crocket_if(is_needed, s->excess);
    crocket_suggest_rounds(trace, 0.4);
    assign(s->excess,
           step_between(trace, mass_times(s->at, step_between(trace, s->start.qacc, s->qacc)),
                        s->start.excess));
    crocket_if_end(trace, s->excess);
}

static crocket_scalar take_round(solver *s, crocket_scalar round, bool is_only_iteration) {
    crocket_trace *trace = s->at->sim->trace;
    crocket_scalar is_constrained = crocket_less(crocket_like(round, 0), round);
    if (!is_only_iteration)
        renew_excess(s, crocket_less(crocket_like(round, 1), round));
    linear_solution newton = newton_step(s, is_constrained);
    aim_contacts(s->all->contacts, newton.x);
    crocket_scalar step = choose_step(s, newton, is_constrained);
    assign(s->qacc, scale_add(trace, newton.x, step, s->qacc));
    move_contacts(s->all->contacts, step);

    /* This holds after round 0, in which M x is the excess. */
    assign(s->excess, scale_add(trace, s->excess, crocket_neg(step), s->excess));
    return is_only_iteration ? crocket_constant(trace, CROCKET_BOOL, false)
                             : crocket_and(is_constrained, has_settled(s, newton, step));
}

static void iterate(solver *s) {
    const simulator *sim = s->at->sim;
    double count;
    bool is_only_iteration = crocket_is_known(sim->iterations, &count) && count == 1;
    size_t nv = s->start.qacc.count;
    crocket_array contacts = contact_state(s->all->contacts);
    crocket_array state =
        joined(sim->trace, joined(sim->trace, s->start.qacc, s->start.excess), contacts);
    state = joined(sim->trace, state, crocket_zeros(sim->trace, 1));
    s->greatest_energy = &state.at[state.count - 1];
    crocket_array carried_contacts = {state.at + 2 * nv, contacts.count};
    s->qacc = (crocket_array){state.at, nv};
    s->excess = (crocket_array){state.at + nv, nv};

    crocket_scalar round = crocket_loop(plus(sim->iterations, 1), state);
    crocket_suggest_rounds(sim->trace, is_only_iteration ? 2 : 3.5);
    assign(contacts, carried_contacts);
    crocket_scalar is_done = take_round(s, round, is_only_iteration);
    assign(carried_contacts, contacts);
    crocket_loop_end_if(is_done, state);
    assign(contacts, carried_contacts);
}

crocket_array solve_constraints(const kinematics *at, constraints *all, found_contacts found,
                                solver_start start) {
    const simulator *sim = at->sim;
    crocket_array ones = repeated(sim->trace, crocket_real(sim->trace, 1), start.qacc.count);
    all->rows = make_rows(at);
    all->contacts = make_contacts(at, found, start.qacc);

    /* MuJoCo measures the cost in units of the trace of M. */
    solver s = {at, all, start,
                crocket_mul(sim->tolerance, dof_product(sim, sim->weights.dof_inertia, ones)),
                .has_mutual_contacts = has_mutual_contacts(all->contacts)};
    iterate(&s);
    return s.qacc;
}
