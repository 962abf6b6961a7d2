/* The posture: a preference among the solutions. From the search's answer, Levenberg and
 * Marquardt's steps go toward it along the solutions:
 *
 *     pull:     the step d with J d = -r and the least |w (q + d - posture)|^2 + stiffness |d|^2
 *     correct:  plain steps, until one after the goal is reached again
 *     judge:    keep q if it is reached, nearer and free; else go back, and stiffen
 *
 * Only what was judged is kept, so the posture cannot spoil a solution. */
#include "frontend/algorithms/ik/dense.h"
#include "frontend/algorithms/ik/search.h"

#include <math.h>

static const double first_stiffness = 0.5;

/* Of a pull that was kept, the next repeats this part. That hastens the way along a flat valley. */
static const double momentum = 0.7;

static const double stiffening = 4, loosening = 0.5;

/* In usual steps. The way ends after SHORT_PULLS pulls in a row that are shorter than this. A float
 * cannot tell what a shorter one gains. */
static const float short_pull_in_float = 1e-3F;
static const double short_pull_in_double = 1e-5;

/* The gain of a coordinate that a limit holds. It is not zero, so that its step tells its force. */
static const double held_gain = 1e-18;

enum { MOST_CORRECTIONS = 5, SHORT_PULLS = 2 };

/* ---- What is asked for ---- */

/* One number leaves floating joints out. */
static crocket_array read_posture_weights(crocket_trace *trace) {
    size_t n = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->n_v;
    real_setting setting = {"posture-weights", "posture_weights", {.rank = 1, .extent = {n}}, 1};
    if (is_given(trace, setting.key) && !is_one_number(trace, setting.key))
        return read_reals(trace, setting);
    crocket_array weights = repeated(trace, read_real(trace, setting.key, setting.port, 1), n);
    FOR_EACH_QUATERNION_JOINT (joint, trace)
        if (!is_in_ball(joint))
            crocket_set_zero(trace, (crocket_array){weights.at + joint->v_index, 6});
    return weights;
}

/* The slides, and the turns about x, y and z, that lead from one pose to the other. */
static void set_slides_and_turns(crocket_scalar *own, int slides, quaternion_pose from,
                                 quaternion_pose to) {
    crocket_mat3 back = crocket_transpose(crocket_quaternion_rotation(from.rotation)),
                 turn = crocket_mat3_mul(back, crocket_quaternion_rotation(to.rotation));
    crocket_vec3 slide = crocket_mat3_apply(back, vec3_sub(to.position, from.position));
    for (int axis = 0; axis < slides; axis++)
        *own++ = slide.at[axis];
    const crocket_scalar *x = turn.column[0].at, *y = turn.column[1].at, *z = turn.column[2].at;
    own[0] = crocket_atan2(crocket_neg(z[1]), z[2]);
    own[1] =
        crocket_atan2(z[0], crocket_sqrt(crocket_mul_add(z[1], z[1], crocket_mul(z[2], z[2]))));
    own[2] = crocket_atan2(crocket_neg(y[0]), x[0]);
}

/* With a posture the chain has every coordinate, so a place is a coordinate. */
ik_posture read_posture(ik_goal *goal, const ik_space *space) {
    crocket_trace *trace = space->trace;
    if (!space->posture.count) {
        if (is_given(trace, "posture-weights"))
            crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                               "ik_solve: \"posture-weights\" goes with \"posture\"");
        return (ik_posture){0};
    }
    limit_derivatives(trace, 0,
                      "ik_solve has no derivative with a posture; give its answer as q_start to a "
                      "call without one");
    ik_posture posture = {on_chain(&goal->chain, space->posture), read_posture_weights(trace)};
    require_within(goal, posture.weights, 0, LARGEST_SETTING);
    if (crocket_trace_switch(trace, "start"))
        FOR_EACH_QUATERNION_JOINT (joint, trace)
            set_slides_and_turns(posture.q.at + joint->v_index, slide_count(joint),
                                 floating_pose_at(space->start, joint),
                                 floating_pose_at(space->posture, joint));
    return posture;
}

static crocket_array way_to_posture(const ik_problem *problem, crocket_array q) {
    crocket_array way = step_between(problem->space.trace, q, problem->posture.q);
    for (size_t i = 0; i < q.count; i++) {
        const coordinate_range *range = &problem->space.ranges[i];
        if (!range->wraps)
            continue;
        crocket_scalar rest = less_whole_turns(crocket_abs(way.at[i]), range->period, CROCKET_REAL);
        way.at[i] =
            crocket_select(crocket_less(way.at[i], crocket_like(rest, 0)), crocket_neg(rest), rest);
    }
    return way;
}

crocket_scalar posture_error(const ik_problem *problem, crocket_array q) {
    crocket_trace *trace = problem->space.trace;
    return length_of(trace, scaled_by(trace, way_to_posture(problem, q), problem->posture.weights));
}

/* ---- The way there ---- */

typedef struct {
    crocket_scalar error; /* of the best */
    crocket_scalar stiffness, corrections, short_pulls, steps;
    crocket_scalar is_back;  /* q is the best again */
    crocket_scalar is_ready; /* q is to be judged */
} settling;

/* A loop carries one array, so the others are views of `all`. */
typedef struct {
    crocket_array all, q, best;
    crocket_array pull; /* the last; for a held coordinate it is tiny, and shows the force */
    settling *is;
} settler;

/* The first q is corrected and judged like any other. If that fails, the answer is the best. */
static settler new_settler(crocket_trace *trace, crocket_array q) {
    crocket_scalar no = crocket_constant(trace, CROCKET_BOOL, false), none = crocket_u32(trace, 0);
    settling first = {crocket_real(trace, INFINITY),
                      crocket_real(trace, first_stiffness),
                      none,
                      none,
                      none,
                      no,
                      no};
    size_t n = q.count;
    crocket_array all = joined(trace, joined(trace, q, q),
                               joined(trace, crocket_zeros(trace, n), CROCKET_ALL(first)));
    return (settler){
        all, {all.at, n}, {all.at + n, n}, {all.at + 2 * n, n}, (settling *)(all.at + 3 * n)};
}

/* The squares of the weights, of which the greatest is 1. */
static crocket_array springs_of(const ik_problem *problem) {
    crocket_trace *trace = problem->space.trace;
    crocket_array weights = problem->posture.weights;
    crocket_scalar most = crocket_real(trace, 1e-30);
    for (size_t i = 0; i < weights.count; i++)
        most = crocket_max(most, weights.at[i]);
    weights = scaled_by(trace, weights, repeated(trace, crocket_reciprocal(most), weights.count));
    return scaled_by(trace, weights, weights);
}

/* Well below the weakest spring, less stiffness changes no step, and only takes long to regain. */
static crocket_scalar least_stiffness(const ik_problem *problem) {
    crocket_array springs = springs_of(problem);
    crocket_scalar zero = crocket_real(problem->space.trace, 0), weakest = crocket_like(zero, 1);
    for (const crocket_scalar *k = springs.at; k < springs.at + springs.count; k++)
        weakest = crocket_select(crocket_less(zero, *k), crocket_min(weakest, *k), weakest);
    return crocket_max(crocket_mul(weakest, crocket_like(zero, 0.03)), crocket_like(zero, 1e-5));
}

/* A pull leaves out a coordinate that is forced against its limit, and a correction any at one. */
static crocket_scalar is_held(const coordinate_range *range, crocket_scalar x, crocket_scalar force,
                              crocket_scalar pulls) {
    crocket_scalar zero = crocket_like(x, 0), corrects = crocket_not(pulls);
    if (!range->is_limited)
        return crocket_cast(zero, CROCKET_BOOL);
    return crocket_or(crocket_and(crocket_less_equal(x, range->lower),
                                  crocket_or(corrects, crocket_less_equal(force, zero))),
                      crocket_and(crocket_less_equal(range->upper, x),
                                  crocket_or(corrects, crocket_less_equal(zero, force))));
}

/* Takes a pull or a correction. Gives its squared length before any limit cuts it short. */
static crocket_scalar take_step(const ik_problem *problem, settler s, misfit at,
                                crocket_scalar pulls) {
    crocket_trace *trace = problem->space.trace;
    const coordinate_range *ranges = problem->space.ranges;
    crocket_scalar zero = crocket_real(trace, 0), squared = zero;
    crocket_array springs = springs_of(problem),
                  forces = scaled_by(trace, way_to_posture(problem, s.q), springs),
                  gains = crocket_array_new(trace, s.q.count),
                  toward = crocket_array_new(trace, s.q.count),
                  are_held = crocket_array_new(trace, s.q.count);
    for (size_t i = 0; i < s.q.count; i++) {
        crocket_scalar pulled_gain = crocket_reciprocal(
            crocket_mul_add(s.is->stiffness, crocket_reciprocal(ranges[i].gain), springs.at[i]));
        are_held.at[i] = is_held(&ranges[i], s.q.at[i], s.pull.at[i], pulls);
        gains.at[i] = crocket_select(are_held.at[i], crocket_real(trace, held_gain),
                                     crocket_select(pulls, pulled_gain, ranges[i].gain));
        crocket_scalar carried =
            crocket_select(crocket_or(are_held.at[i], s.is->is_back), zero,
                           crocket_mul(crocket_like(zero, momentum), s.pull.at[i]));
        toward.at[i] =
            crocket_select(pulls, crocket_mul_add(gains.at[i], forces.at[i], carried), zero);
    }
    crocket_array step = step_after(
        trace, at, crocket_mul(at.cost, crocket_real(trace, USUAL_DAMPING)), gains, toward, toward);
    replace_if(pulls, s.pull, step);
    for (size_t i = 0; i < s.q.count; i++) {
        crocket_scalar own = crocket_select(are_held.at[i], zero, step.at[i]);
        s.q.at[i] = confined(&ranges[i], crocket_add(s.q.at[i], own), CROCKET_REAL);
        squared =
            crocket_mul_add(crocket_mul(own, crocket_reciprocal(ranges[i].gain)), own, squared);
    }
    return squared;
}

/* Says whether q is the new best. */
static crocket_scalar judge(const ik_problem *problem, settler s, misfit at) {
    crocket_scalar error = posture_error(problem, s.q);
    crocket_scalar is_kept =
        crocket_and(crocket_and(s.is->is_ready, at.is_reached), crocket_less(error, s.is->error));
    if (problem->collisions)
        is_kept = crocket_and(is_kept, crocket_not(is_blocked(problem, is_kept, s.q)));
    replace_if(is_kept, s.best, s.q);
    s.is->error = crocket_select(crocket_or(is_kept, s.is->is_back), error, s.is->error);
    crocket_scalar factor = crocket_select(
        is_kept, crocket_like(error, loosening),
        crocket_select(s.is->is_ready, crocket_like(error, stiffening), crocket_like(error, 1)));
    s.is->stiffness = crocket_max(crocket_mul(s.is->stiffness, factor), least_stiffness(problem));
    return is_kept;
}

ik_answer settled(const ik_problem *problem, ik_answer answer) {
    crocket_trace *trace = problem->space.trace;
    crocket_scalar one = crocket_u32(trace, 1),
                   short_pull =
                       by_precision(trace, CROCKET_REAL, short_pull_in_float, short_pull_in_double);
    settler s = new_settler(trace, answer.q);
    crocket_loop(unless(crocket_not(has_status(answer, CROCKET_IK_SOLVED)), problem->iterations),
                 s.all);

    misfit at = misfit_at(&problem->goal, s.q, CROCKET_REAL, false);
    crocket_scalar is_kept = judge(problem, s, at), pulls = crocket_or(is_kept, s.is->is_back);
    crocket_scalar is_short =
        crocket_less(take_step(problem, s, at, pulls), crocket_mul(short_pull, short_pull));
    s.is->short_pulls =
        crocket_select(pulls, unless(crocket_not(is_short), crocket_add(s.is->short_pulls, one)),
                       s.is->short_pulls);
    s.is->corrections = unless(pulls, crocket_add(s.is->corrections, one));
    s.is->is_back = crocket_and(s.is->is_ready, crocket_not(is_kept));
    replace_if(s.is->is_back, s.q, s.best);
    s.is->is_ready =
        crocket_and(crocket_not(crocket_or(pulls, s.is->is_back)),
                    crocket_or(at.is_reached, crocket_equal(s.is->corrections,
                                                            crocket_u32(trace, MOST_CORRECTIONS))));
    s.is->steps = crocket_add(s.is->steps, one);

    crocket_loop_end_if(crocket_equal(s.is->short_pulls, crocket_u32(trace, SHORT_PULLS)), s.all);
    return (ik_answer){s.best, answer.status, crocket_add(answer.iterations_used, s.is->steps)};
}
