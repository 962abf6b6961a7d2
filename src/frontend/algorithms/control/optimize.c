/* iLQR: linearise along the plan, find the best policy for that model, and roll it out. */
#include "frontend/algorithms/control/control.h"

#include "frontend/library/library.h"
#include "frontend/trace/unset_matrix.h"

#include <math.h>

enum { MOST_COORDINATES = 64, MOST_MATRIX_ELEMENTS = 1 << 24, USUAL_ITERATIONS = 20 };

static const double usual_tolerance = 1e-5;

/* Damping starts at the least when a step fails, and the search gives up at the most. */
static const double least_damping = 1e-3, most_damping = 1e5;

/* ---- Setting up ---- */

static bool is_known_as(crocket_scalar x, double wanted) {
    double value;
    return crocket_is_known(x, &value) && value == wanted;
}

static void choose_controls(optimizer *o) {
    const crocket_array given = o->problem->max_torque;
    int *actuated = crocket_trace_allocate(o->trace, o->n_v, sizeof *actuated);
    crocket_array bounds = crocket_array_new(o->trace, o->n_v);
    bool is_bounded = false;
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(o->trace), c)); c++) {
        crocket_scalar bound = given.count ? given.at[c] : crocket_real(o->trace, INFINITY);
        if ((joint->freedom >= 0 && !is_in_ball(joint)) || crocket_is_zero(bound))
            continue;
        is_bounded |= !is_known_as(bound, INFINITY);
        bounds.at[o->controls] = bound;
        actuated[o->controls++] = c;
    }
    o->actuated = actuated;
    o->bounds = (crocket_array){bounds.at, is_bounded ? o->controls : 0};
    o->size = o->states + 1 + o->controls;
}

static bool check_problem(crocket_trace *trace, const crocket_control_problem *p,
                          const char *call) {
    const crocket_robot_info *robot = crocket_robot_describe(crocket_trace_robot(trace));
    const size_t n_q = (size_t)robot->n_q, n_v = (size_t)robot->n_v;
    if (n_v > MOST_COORDINATES)
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                           "the optimiser takes at most %d coordinates; lock some joints",
                           MOST_COORDINATES);
    return require_that(trace, p && p->size == sizeof *p, call,
                        "the `size` of the problem must be its sizeof") &&
           require_that(trace, p->steps >= 1 && p->steps <= MOST_STEPS, call,
                        "`steps` must be from 1 to 4096") &&
           require_that(trace, p->cost, call, "`cost` is null") &&
           require_that(trace, p->q.count == n_q && p->qd.count == n_v, call,
                        "`q` and `qd` must have n_q and n_v values") &&
           require_that(trace, !p->max_torque.count || p->max_torque.count == n_v, call,
                        "`max_torque` must have n_v values, or none") &&
           (!p->iterations.trace ||
            require_that(trace, crocket_type_of(p->iterations) == CROCKET_U32, call,
                         "`iterations` must be a u32")) &&
           (!(p->guess.tau.trace | p->guess.q.trace | p->guess.qd.trace) ||
            (require_shape(trace, p->guess.tau, p->steps, n_v, call, "guess.tau") &&
             require_shape(trace, p->guess.q, p->steps, n_q, call, "guess.q") &&
             require_shape(trace, p->guess.qd, p->steps, n_v, call, "guess.qd")));
}

/* The linear dynamics are the largest matrix. */
static bool check_horizon(const optimizer *o) {
    const unsigned most = MOST_MATRIX_ELEMENTS / (o->states * o->size);
    if (o->steps > most)
        crocket_trace_fail(o->trace, CROCKET_UNSUPPORTED,
                           "with %u coordinates, the optimiser takes at most %u steps", o->n_v,
                           most);
    return o->steps <= most;
}

/* At rest, under the efforts that hold the joints up. What falls freely needs none. */
static plan_row holding_still(const optimizer *o) {
    crocket_array q = o->problem->q, zeros = crocket_zeros(o->trace, o->n_v);
    crocket_results rnea =
        crocket_call(o->trace, "rnea", o->problem->dynamics,
                     (crocket_argument[]){{"q", q}, {"qd", zeros}, {"qdd", zeros}, {0}});
    crocket_array tau = crocket_result(o->trace, rnea, "tau", o->n_v);
    FOR_EACH_QUATERNION_JOINT (joint, o->trace)
        tau = is_in_ball(joint) ? tau : zeros;
    return (plan_row){q, zeros, controls_of(o, tau)};
}

static crocket_array or_nans(crocket_trace *trace, crocket_scalar is_valid, crocket_array values) {
    crocket_array nans = repeated(trace, crocket_real(trace, NAN), values.count);
    replace_if(is_valid, nans, values);
    return nans;
}

/* Any number that is not finite spoils the controls, and so makes the problem invalid. */
static plan_row guessed(const optimizer *o, crocket_scalar k) {
    crocket_trace *trace = o->trace;
    const crocket_trajectory guess = o->problem->guess;
    crocket_array q = read_columns(trace, guess.q, k, 0, o->n_q),
                  qd = read_columns(trace, guess.qd, k, 0, o->n_v),
                  tau = read_columns(trace, guess.tau, k, 0, o->n_v);
    crocket_scalar size =
        squared_norm(joined(trace, joined(trace, q, qd), tau), crocket_real(trace, 0));
    return (plan_row){q, qd, or_nans(trace, crocket_is_finite(size), controls_of(o, tau))};
}

static void make_matrices(optimizer *o) {
    crocket_trace *trace = o->trace;
    const crocket_control_problem *p = o->problem;
    const size_t steps = o->steps;
    o->plan = unset_matrix(trace, CROCKET_REAL, steps + 1, row_width(o) | 1);
    write_plan(o->plan, crocket_u32(trace, 0),
               (plan_row){p->q, p->qd, crocket_zeros(trace, o->controls)});
    crocket_scalar k = crocket_each(crocket_u32(trace, o->steps));
    write_plan(o->plan, plus(k, 1), p->guess.tau.trace ? guessed(o, k) : holding_still(o));
    crocket_each_end(trace);

    o->best = o->cost.has_constraints
                  ? unset_matrix(trace, CROCKET_REAL, steps + 1, o->plan.columns)
                  : o->plan;
    o->dynamics = unset_matrix(trace, CROCKET_REAL, steps * o->states, o->size);
    o->cost_model = unset_matrix(trace, CROCKET_REAL, steps, o->cost.model_width | 1);
    o->policy = unset_matrix(trace, CROCKET_REAL, steps * o->controls, o->states + 1);
    o->places = unset_matrix(trace, CROCKET_U32, o->size, o->size);
    crocket_scalar i = crocket_each(crocket_u32(trace, o->size)),
                   j = crocket_each(crocket_u32(trace, o->size));
    crocket_write(o->places, i, j,
                  pick_number(trace, o->cost.places, (int)(o->size * o->size),
                              crocket_add(times(i, o->size), j)));
    crocket_each_end(trace);
    crocket_each_end(trace);
}

/* ---- Iterating ---- */

typedef struct {
    standing best;
    crocket_scalar cost; /* of the plan, whose constraints count times `firmness` */
    crocket_scalar damping;
    crocket_scalar firmness, may_soften; /* it falls from 1 in one spell, and then only rises */
    crocket_scalar iterations, has_converged;
} progress;

static crocket_scalar is_below(crocket_scalar x, double limit) {
    return crocket_less(x, crocket_like(x, limit));
}

/* A long step shows that the model is good, and a short one that it is not. */
static crocket_scalar next_damping(crocket_scalar damping, crocket_scalar length) {
    crocket_scalar less = times(damping, 0.1);
    less = crocket_select(is_below(less, least_damping / 2), crocket_like(less, 0), less);
    return crocket_select(is_below(length, 0.05), at_least(times(damping, 10), least_damping),
                          crocket_select(is_below(length, 0.3), damping, less));
}

/* The model does not see a constraint before its margin, so a firm one cuts the step short, and
 * the next model does not see it either. A soft one lets the step through. It is then made firm
 * again from the far side, where the model does see it. */
static void adjust(const optimizer *o, progress *p, crocket_scalar length,
                   crocket_scalar predicted) {
    crocket_scalar is_short = is_below(length, 1),
                   is_far = crocket_less(times(crocket_abs(p->cost), 0.01), predicted),
                   softens = crocket_and(p->may_soften, crocket_and(is_short, is_far));
    p->damping = crocket_select(softens, p->damping, next_damping(p->damping, length));
    if (!o->cost.has_constraints)
        return;
    /* It waits while steps are short, and rises after a whole one, or none. */
    crocket_scalar is_settling = crocket_and(is_short, crocket_cast(length, CROCKET_BOOL)),
                   firmer =
                       crocket_select(is_settling, p->firmness, at_most(times(p->firmness, 12), 1)),
                   turns_back = crocket_and(is_below(p->firmness, 1), crocket_not(softens));
    p->firmness = crocket_select(softens, times(p->firmness, 1.0 / 128), firmer);
    p->may_soften = crocket_and(p->may_soften,
                                crocket_not(crocket_or(turns_back, is_below(p->firmness, 1e-6))));
}

static crocket_scalar is_negligible(crocket_scalar gain, crocket_scalar cost,
                                    crocket_scalar tolerance) {
    return crocket_less_equal(gain,
                              crocket_mul(tolerance, crocket_add(crocket_abs(cost), tolerance)));
}

/* The model and the search must both find little to gain, and neither damping nor softness may be
 * the reason. */
static crocket_scalar has_settled(progress before, crocket_scalar predicted, crocket_scalar cost,
                                  crocket_scalar tolerance) {
    crocket_scalar undamped = crocket_mul(crocket_abs(predicted),
                                          plus(times(before.damping, 1 / least_damping), 1)),
                   gain = crocket_max(undamped, times(crocket_sub(before.cost, cost), 0.25));
    return crocket_and(
        crocket_and(is_negligible(gain, cost, tolerance), crocket_is_finite(predicted)),
        crocket_not(is_below(before.firmness, 1)));
}

static progress iterate(const optimizer *o, crocket_scalar most, crocket_scalar tolerance) {
    crocket_trace *trace = o->trace;
    const crocket_scalar no = crocket_constant(trace, CROCKET_BOOL, false),
                         none = crocket_u32(trace, 0), infinity = crocket_real(trace, INFINITY);
    progress p = {.best = {infinity, no},
                  .cost = infinity,
                  .damping = crocket_real(trace, 0),
                  .firmness = crocket_real(trace, 1),
                  .may_soften = crocket_constant(trace, CROCKET_BOOL, o->cost.has_constraints),
                  .iterations = none,
                  .has_converged = no};
    crocket_scalar round = crocket_loop(at_least(most, 1), CROCKET_ALL(p));
    linearize(o, crocket_equal(round, none), p.firmness);
    crocket_scalar predicted = find_policy(o, p.damping);
    step_taken step = try_step_lengths(o, crocket_less(none, most), p.firmness, &p.best);
    crocket_scalar is_settled = has_settled(p, predicted, step.cost, tolerance);
    p.cost = step.cost;
    p.iterations = crocket_min(plus(round, 1), most);
    adjust(o, &p, step.length, predicted);

    /* The answer is the best plan, and a plan with constraints may settle somewhere else. */
    p.has_converged =
        crocket_and(is_settled, is_negligible(crocket_abs(crocket_sub(p.cost, p.best.cost)), p.cost,
                                              tolerance));
    crocket_scalar can_go_on =
        crocket_and(is_below(p.damping, most_damping), crocket_is_finite(p.best.cost));
    crocket_loop_end_if(crocket_or(is_settled, crocket_not(can_go_on)), CROCKET_ALL(p));
    return p;
}

/* ---- The solution ---- */

static crocket_trajectory trajectory_of(const optimizer *o, crocket_scalar is_valid) {
    crocket_trace *trace = o->trace;
    crocket_trajectory t = {.tau = unset_matrix(trace, CROCKET_REAL, o->steps, o->n_v)};
    t.q = unset_matrix(trace, CROCKET_REAL, o->steps, o->n_q);
    t.qd = unset_matrix(trace, CROCKET_REAL, o->steps, o->n_v);
    crocket_scalar k = crocket_each(crocket_u32(trace, o->steps));
    plan_row row = read_plan(o, o->best, plus(k, 1));
    write_columns(t.tau, k, 0, or_nans(trace, is_valid, efforts_of(o, trace, row.u)));
    write_columns(t.q, k, 0, or_nans(trace, is_valid, row.q));
    write_columns(t.qd, k, 0, or_nans(trace, is_valid, row.qd));
    crocket_each_end(trace);
    return t;
}

/* The policy belongs to the plan before the last step, whose bounds may have held other controls
 * than the answer's do. Where the cost has no finite slope, there is no feedback. */
static crocket_scalar gain_of(const optimizer *o, crocket_scalar k, uint32_t control,
                              crocket_scalar state) {
    crocket_scalar gain = crocket_read(o->policy, plus(times(k, o->controls), control), state),
                   acts = crocket_is_finite(gain);
    if (o->bounds.count) {
        crocket_scalar u = read_plan(o, o->best, plus(k, 1)).u.at[control];
        acts = crocket_and(acts, crocket_less(crocket_abs(u), o->bounds.at[control]));
    }
    return crocket_select(acts, gain, crocket_like(gain, 0));
}

static crocket_matrix gains_of(const optimizer *o, crocket_scalar is_valid) {
    crocket_trace *trace = o->trace;
    crocket_matrix gains = unset_matrix(trace, CROCKET_REAL, (size_t)o->steps * o->n_v, o->states);
    crocket_scalar k = crocket_each(crocket_u32(trace, o->steps)),
                   j = crocket_each(crocket_u32(trace, o->states));
    crocket_array column = crocket_array_new(trace, o->controls);
    for (uint32_t i = 0; i < o->controls; i++)
        column.at[i] = gain_of(o, k, i, j);
    column = or_nans(trace, is_valid, efforts_of(o, trace, column));
    for (uint32_t c = 0; c < o->n_v; c++)
        crocket_write(gains, plus(times(k, o->n_v), c), j, column.at[c]);
    crocket_each_end(trace);
    crocket_each_end(trace);
    return gains;
}

static crocket_scalar has_valid_options(const optimizer *o, crocket_scalar tolerance) {
    crocket_scalar zero = crocket_real(o->trace, 0),
                   is_valid = crocket_and(crocket_less(zero, o->problem->dt),
                                          crocket_less_equal(zero, tolerance));
    for (size_t i = 0; i < o->bounds.count; i++)
        is_valid = crocket_and(is_valid, crocket_less_equal(zero, o->bounds.at[i]));
    return is_valid;
}

static crocket_scalar status_of(progress p, crocket_scalar is_valid) {
    crocket_scalar status =
        crocket_select(p.has_converged, crocket_like(p.iterations, CROCKET_CONTROL_CONVERGED),
                       crocket_like(p.iterations, CROCKET_CONTROL_OUT_OF_ITERATIONS));
    status =
        crocket_select(p.best.is_violated, crocket_like(status, CROCKET_CONTROL_VIOLATED), status);
    return crocket_select(is_valid, status, crocket_like(status, CROCKET_CONTROL_INVALID));
}

crocket_control_solution crocket_optimize(crocket_trace *trace,
                                          const crocket_control_problem *problem) {
    if (!check_problem(trace, problem, __func__))
        return (crocket_control_solution){0};
    limit_derivatives(
        trace, 0,
        "the optimiser's solution has no derivative; its gains are that of tau by the state");
    const uint32_t n_v = (uint32_t)problem->qd.count;
    optimizer o = {trace, problem,          problem->steps, (uint32_t)problem->q.count,
                   n_v,   .states = 2 * n_v};
    choose_controls(&o);
    if (require_that(trace, o.controls > 0, __func__, "no coordinate is actuated") &&
        check_horizon(&o))
        o.cost = record_costs(&o);
    if (crocket_trace_failed(trace))
        return (crocket_control_solution){0};

    make_matrices(&o);
    crocket_scalar most = problem->iterations.trace ? problem->iterations
                                                    : crocket_u32(trace, USUAL_ITERATIONS),
                   tolerance = problem->tolerance.trace ? problem->tolerance
                                                        : crocket_real(trace, usual_tolerance);
    progress p = iterate(&o, most, tolerance);
    crocket_scalar is_valid =
        crocket_and(crocket_is_finite(p.best.cost), has_valid_options(&o, tolerance));
    crocket_control_solution solution = {.trajectory = trajectory_of(&o, is_valid)};
    solution.gains = gains_of(&o, is_valid);
    solution.cost = or_nans(trace, is_valid, CROCKET_ALL(p.best.cost)).at[0];
    solution.status = status_of(p, is_valid);
    solution.iterations = p.iterations;
    return solution;
}
