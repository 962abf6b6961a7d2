/* The numbers that ik_solve gives for its answers, with their derivatives if any may be taken. */
#include "frontend/algorithms/ik/implicit.h"
#include "frontend/algorithms/kinematics/slopes.h"

#include <math.h>

static crocket_scalar length_if(crocket_scalar is_known, crocket_vec3 v) {
    return crocket_select(is_known, crocket_sqrt(crocket_dot(v, v)), crocket_like(v.at[0], NAN));
}

/* Only along the axes that have a weight. */
static crocket_scalar mass_error_of(const ik_goal *goal, crocket_vec3 error) {
    for (int row = 0; row < 3; row++)
        error.at[row] = crocket_select(is_wanted(goal, goal->chain.frames.count, row),
                                       error.at[row], crocket_like(error.at[row], 0));
    return crocket_detach(length_if(goal->is_valid, error));
}

static answer_values values_at(const ik_problem *problem, crocket_array q) {
    const ik_goal *goal = &problem->goal;
    crocket_trace *trace = goal->chain.trace;
    size_t frames = (size_t)goal->chain.frames.count;
    answer_values own = {copy_of(trace, problem->space.given), crocket_array_new(trace, frames),
                         .orientation_errors = crocket_array_new(trace, frames)};
    replace_if(goal->is_valid, own.q, with_chain(&goal->chain, problem->space.start, q));
    const frame_error *errors = task_errors(goal, q, CROCKET_REAL);
    for (size_t f = 0; f < frames; f++) {
        crocket_scalar has_rotation =
            crocket_and(goal->is_valid, is_rotation(trace, goal->targets[f].rotation));
        own.position_errors.at[f] = length_if(goal->is_valid, errors[f].position);
        own.orientation_errors.at[f] =
            length_if(has_rotation, crocket_quaternion_log(errors[f].rotation));
    }
    if (goal->mass.is_wanted)
        own.mass_error = repeated(trace, mass_error_of(goal, errors[frames].position), 1);
    if (problem->space.posture.count)
        own.posture_error = repeated(
            trace,
            crocket_select(goal->is_valid, posture_error(problem, q), crocket_real(trace, NAN)), 1);
    return own;
}

/* ---- Derivatives that do not exist ---- */

/* Zero stays zero, and any other number becomes infinite, in either precision. */
static crocket_scalar overflowed(crocket_scalar x) {
    for (int i = 0; i < 9; i++)
        x = crocket_mul(x, crocket_like(x, 0x1p127));
    return x;
}

/* Every real that can move a best attempt. */
static crocket_array causes_of(const ik_problem *problem) {
    crocket_trace *trace = problem->space.trace;
    const ik_goal *goal = &problem->goal;
    crocket_array all = joined(trace, goal->given_targets, problem->origins);
    all = joined(trace, joined(trace, all, problem->space.given),
                 joined(trace, goal->part_weights, goal->axis_weights));
    crocket_vec3 centre = goal->mass.target;
    if (goal->mass.is_wanted)
        all = joined(trace, all, joined(trace, CROCKET_ALL(centre), goal->mass.weights));
    for (size_t i = 0; i < goal->chain.count; i++) {
        crocket_scalar limits[] = {problem->space.ranges[i].lower, problem->space.ranges[i].upper};
        all = joined(trace, all, CROCKET_ALL(limits));
    }
    return all;
}

/* Zero. Unless `is_defined`, its first and second derivatives in every cause are infinite. */
static crocket_scalar steep_zero(const ik_problem *problem, crocket_scalar is_defined) {
    crocket_array causes = causes_of(problem);
    crocket_scalar zero = crocket_real(problem->space.trace, 0), sum = zero;
    for (const crocket_scalar *x = causes.at; x < causes.at + causes.count; x++) {
        crocket_scalar counts = crocket_and(crocket_not(is_defined), crocket_is_finite(*x)),
                       change = change_of(crocket_select(counts, *x, zero));
        sum = crocket_add(sum, overflowed(crocket_mul_add(change, change, change)));
    }
    return sum;
}

/* Adds zeros whose derivatives are infinity less infinity. So a tangent or a gradient of zero gives
 * zero, and any other gives NaN. Each value has a term of its own, lest their gradients cancel. */
static void spoil_derivatives(crocket_array values, crocket_scalar steep, double *term) {
    for (size_t i = 0; i < values.count; i++) {
        crocket_scalar own = overflowed(crocket_mul(steep, crocket_like(steep, ++*term)));
        values.at[i] = crocket_add(values.at[i], crocket_sub(own, overflowed(steep)));
    }
}

/* ---- Derivatives that do ---- */

/* An error that the goal holds at zero is rounding, and has no direction to differentiate along. */
static void hold_wanted_errors(const ik_goal *goal, crocket_array errors, int first_row) {
    for (int f = 0; f < (int)errors.count; f++) {
        crocket_scalar is_held = is_wanted(goal, f, first_row);
        for (int row = first_row + 1; row < first_row + 3; row++)
            is_held = crocket_and(is_held, is_wanted(goal, f, row));
        errors.at[f] = crocket_select(is_held, crocket_detach(errors.at[f]), errors.at[f]);
    }
}

static answer_values sloped_values(const ik_problem *problem, crocket_array q, answer_slope slope) {
    crocket_trace *trace = problem->space.trace;
    q = copy_of(trace, q);
    detach_all(q);
    answer_values own =
        values_at(problem, scale_add(trace, slope.change, crocket_real(trace, 1), q));
    hold_wanted_errors(&problem->goal, own.position_errors, 0);
    hold_wanted_errors(&problem->goal, own.orientation_errors, 3);

    crocket_scalar steep = steep_zero(problem, slope.is_defined);
    double term = 1;
    spoil_derivatives(own.q, steep, &term);
    spoil_derivatives(own.position_errors, steep, &term);
    spoil_derivatives(own.orientation_errors, steep, &term);
    spoil_derivatives(own.mass_error, steep, &term);
    return own;
}

/* A record is an answer's q and status. A round of the loop replaces them with its slope. */
static const answer_slope *slopes_in_turn(const ik_problem *problem, const ik_answer *answers) {
    crocket_trace *trace = problem->space.trace;
    size_t n = problem->goal.chain.count, count = problem->solutions;
    crocket_array given = {0}, found = {0}, own = crocket_array_new(trace, n + 1);
    crocket_scalar no = crocket_constant(trace, CROCKET_BOOL, false);
    for (size_t k = 0; k < count; k++) {
        crocket_scalar status = answers[k].status;
        given = joined(trace, given, joined(trace, answers[k].q, CROCKET_ALL(status)));
        found = joined(trace, found, joined(trace, crocket_zeros(trace, n), CROCKET_ALL(no)));
    }
    crocket_scalar round = crocket_loop(crocket_u32(trace, (uint32_t)count), found);
    pick_record(trace, given.at, (int)count, round, own);
    answer_slope slope = slope_of_answer(problem, (ik_answer){{own.at, n}, .status = own.at[n]});
    own = joined(trace, slope.change, CROCKET_ALL(slope.is_defined));
    for (uint32_t k = 0; k < count; k++)
        replace_if(crocket_equal(round, crocket_u32(trace, k)),
                   (crocket_array){found.at + k * own.count, own.count}, own);
    crocket_loop_end(trace, found);

    answer_slope *slopes = crocket_trace_allocate(trace, count, sizeof *slopes);
    for (size_t k = 0; k < count; k++)
        slopes[k] = (answer_slope){{found.at + k * own.count, n}, found.at[k * own.count + n]};
    return slopes;
}

const answer_values *values_of_answers(const ik_problem *problem, const ik_answer *answers) {
    crocket_trace *trace = problem->space.trace;
    answer_values *all = crocket_trace_allocate(trace, problem->solutions, sizeof *all);
    if (!derivatives_to_come(trace) || problem->space.posture.count /* which refuses them */) {
        for (size_t k = 0; k < problem->solutions; k++)
            all[k] = values_at(problem, answers[k].q);
    } else if (problem->solutions == 1) {
        all[0] = sloped_values(problem, answers->q, slope_of_answer(problem, *answers));
    } else {
        const answer_slope *slopes = slopes_in_turn(problem, answers);
        for (size_t k = 0; k < problem->solutions; k++)
            all[k] = sloped_values(problem, answers[k].q, slopes[k]);
    }
    return all;
}
