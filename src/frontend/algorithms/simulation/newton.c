/* Newton's method on the accelerations. Each iteration solves (M + J' s'' J) x = -gradient, and
 * searches along x. */
#include "frontend/algorithms/simulation/constraints.h"

typedef struct {
    const kinematics *at;
    constraints *all;
    crocket_array smooth;
    crocket_scalar tolerance; /* on the cost */
    crocket_scalar is_coupled;
    crocket_array qacc;
    crocket_array inertial; /* M (qacc - smooth), the first term of the gradient */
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
    coupling c = {NULL, s, s->is_coupled};
    if (has_wide_rows(s->all->rows) || may_have_mutual_contacts(s->all->contacts))
        c.times = coupling_times;
    FOR_EACH_ROW (row, s->all->rows)
        if (row->jacobian.count > 1)
            c.is_present = crocket_or(c.is_present, crocket_less(crocket_like(row->reference, 0),
                                                                 response_at(row, s->qacc).weight));
    return c;
}

/* ---- An iteration ---- */

static linear_solution newton_step(solver *s) {
    crocket_trace *trace = s->at->sim->trace;
    contact_loads of_contacts = loads_of_contacts(s->all->contacts, true);
    crocket_array diagonal = crocket_zeros(trace, s->qacc.count);
    loads downhill = {step_between(trace, s->inertial, diagonal), of_contacts.forces};
    FOR_EACH_ROW (row, s->all->rows) {
        row_response response = response_at(row, s->qacc);
        add_along_row(downhill.dofs, row->jacobian, response.force);
        if (row->jacobian.count == 1)
            add_along_row(diagonal, row->jacobian,
                          crocket_mul(response.weight, row->jacobian.coefficients[0]));
    }
    return solve_coupled(s->at, factor_tree(s->at, diagonal, of_contacts.stiffness), downhill,
                         coupling_of(s), times(s->tolerance, 0.01));
}

/* Gives whether the solver is done. So it is if a value is NaN. */
static crocket_scalar iterate(solver *s) {
    crocket_trace *trace = s->at->sim->trace;
    linear_solution newton = newton_step(s);
    aim_contacts(s->all->contacts, newton.x);
    line_result found = search_line(s->at->sim, s->all, s->qacc, newton, s->tolerance);
    assign(s->qacc, scale_add(trace, newton.x, found.step, s->qacc));
    move_contacts(s->all->contacts, found.step);
    crocket_scalar improvement = times(crocket_mul(found.step, newton.energy), 0.5);
    return crocket_or(crocket_and(found.was_quadratic, newton.is_exact),
                      crocket_not(crocket_less(s->tolerance, improvement)));
}

static void iterate_until_done(solver *s) {
    crocket_trace *trace = s->at->sim->trace;
    double count;
    if (crocket_is_known(s->at->sim->iterations, &count) && count == 1) {
        iterate(s);
        return;
    }
    size_t nv = s->qacc.count;
    crocket_array contacts = contact_state(s->all->contacts);
    crocket_array state = joined(trace, joined(trace, s->qacc, s->inertial), contacts);
    crocket_array carried_contacts = {state.at + 2 * nv, contacts.count};
    s->qacc.at = state.at;
    s->inertial.at = state.at + nv;

    crocket_scalar round = crocket_loop(s->at->sim->iterations, state);
    crocket_suggest_rounds(trace, 2.5);
    crocket_if(crocket_less(crocket_like(round, 0), round), s->inertial);
    assign(s->inertial, mass_times(s->at, step_between(trace, s->smooth, s->qacc)));
    crocket_if_end(trace, s->inertial);
    assign(contacts, carried_contacts);
    crocket_scalar is_done = iterate(s);
    assign(carried_contacts, contacts);
    crocket_loop_end_if(is_done, state);
    assign(contacts, carried_contacts);
}

/* ---- The start ---- */

/* From the guess, if that costs less than the unconstrained acceleration. */
static void choose_start(solver *s, crocket_array guess, crocket_array change) {
    crocket_trace *trace = s->at->sim->trace;
    crocket_array inertial = mass_times(s->at, change);
    limb_sum extra = limb_sum_new(s->at->sim, 1);
    add_change_of_contact_cost(s->all->contacts, extra);
    for (size_t dof = 0; dof < change.count; dof++)
        add_product_at(extra, (int)dof, times(change.at[dof], 0.5), inertial.at[dof]);
    FOR_EACH_ROW (row, s->all->rows) {
        add_row_cost(row->law, row_residual(row, guess), 1, part_of_sum(extra, dof_of_row(row)));
        add_row_cost(row->law, row_residual(row, s->smooth), -1,
                     part_of_sum(extra, dof_of_row(row)));
    }
    crocket_scalar is_cheaper = crocket_less_equal(total_of(extra), crocket_real(trace, 0));
    replace_if(is_cheaper, s->qacc, guess);
    replace_if(is_cheaper, s->inertial, inertial);
    move_contacts(s->all->contacts, crocket_cast(is_cheaper, CROCKET_REAL));
}

crocket_array solve_constraints(const kinematics *at, constraints *all, found_contacts found,
                                crocket_array smooth, crocket_array guess) {
    const simulator *sim = at->sim;
    crocket_trace *trace = sim->trace;
    crocket_array change = step_between(trace, smooth, guess);
    all->rows = make_rows(at);
    all->contacts = make_contacts(at, found, smooth, change);
    if (!all->rows.count && !found.slot_count && !bounds_of_list(sim).capacity)
        return smooth;

    /* MuJoCo measures the cost in units of the trace of M. */
    crocket_scalar scale = dof_product(sim, sim->weights.dof_inertia,
                                       repeated(trace, crocket_real(trace, 1), smooth.count));
    solver s = {at,
                all,
                smooth,
                crocket_mul(sim->tolerance, scale),
                has_mutual_contacts(all->contacts),
                copy_of(trace, smooth),
                crocket_zeros(trace, smooth.count)};
    if (sim->model->options.has_warm_start)
        choose_start(&s, guess, change);
    iterate_until_done(&s);
    return s.qacc;
}
