/* A configuration that reaches the goal is an answer if it is new, its turn has come, it holds in
 * the kernel's precision, and it is free of collisions. The dear tests come last. */
#include "frontend/algorithms/ik/search.h"

/* A solution within this distance of the start need not wait for better ones. */
static const double near_start = 0.5;

/* One beyond this is a jump, and waits JUMP_STEPS for the runners that stayed near. */
static const double far_from_start = 1;

enum { INSPECTION_PERIOD = 8, REFINING_STEPS = 8 };

static crocket_scalar is_within(crocket_scalar squared, double distance) {
    return crocket_less(squared, crocket_like(squared, distance * distance));
}

/* Lanes run in step, so an inspection takes as long for one runner as for all. Those that arrive
 * therefore wait for the end of a period, which also gives a ranking several to choose from. */
static crocket_scalar may_finish(const ik_problem *problem, runner r, crocket_scalar distance) {
    crocket_trace *trace = problem->space.trace;
    if (!ranks_solutions(problem) && !problem->collisions)
        return crocket_constant(trace, CROCKET_BOOL, true);
    crocket_scalar period =
        crocket_u32(trace, ranks_solutions(problem) ? RANKING_PERIOD : INSPECTION_PERIOD);
    crocket_scalar done = crocket_add(r.step, crocket_u32(trace, 1));
    crocket_scalar is_due = crocket_equal(crocket_mul(crocket_div(done, period), period), done);
    crocket_scalar is_last = crocket_equal(done, problem->iterations);
    if (!problem->space.has_start)
        return crocket_or(is_due, is_last);

    crocket_scalar may_jump = crocket_less_equal(crocket_u32(trace, JUMP_STEPS), done);
    is_due = crocket_and(is_due, crocket_or(is_within(distance, far_from_start), may_jump));
    crocket_scalar stayed_at_start =
        crocket_and(crocket_equal(r.index, crocket_u32(trace, 0)), is_within(distance, near_start));
    return crocket_or(crocket_or(is_due, is_last), stayed_at_start);
}

/* Steps in the kernel's precision. Says whether `q` ends within the tolerances. */
static crocket_scalar refine(const ik_problem *problem, crocket_scalar is_wanted, crocket_array q) {
    crocket_trace *trace = problem->space.trace;
    crocket_scalar no = crocket_constant(trace, CROCKET_BOOL, false);
    crocket_array state = joined(trace, q, CROCKET_ALL(no));
    crocket_loop(
        crocket_select(is_wanted, crocket_u32(trace, REFINING_STEPS), crocket_u32(trace, 0)),
        state);
    crocket_array now = {state.at, q.count};
    misfit at = misfit_at(&problem->goal, now, CROCKET_REAL, false);
    replace_if(crocket_not(at.is_reached), now,
               step_within(&problem->space, at, now,
                           crocket_mul(at.cost, crocket_real(trace, USUAL_DAMPING)),
                           crocket_real(trace, 0), CROCKET_REAL));
    state.at[q.count] = at.is_reached;
    crocket_loop_end_if(at.is_reached, state);
    replace_if(state.at[q.count], q, now);
    return state.at[q.count];
}

/* A loop of one round or none, which carries q. With an `if`, collision-free IK takes 6% longer. */
crocket_scalar is_blocked(const ik_problem *problem, crocket_scalar is_wanted, crocket_array q) {
    crocket_trace *trace = problem->space.trace;
    crocket_scalar no = crocket_constant(trace, CROCKET_BOOL, false);
    crocket_array state = joined(trace, q, CROCKET_ALL(no));
    crocket_loop(crocket_cast(is_wanted, CROCKET_U32), state);
    state.at[q.count] =
        collides(problem->collisions, with_chain(&problem->goal.chain, problem->space.start,
                                                 (crocket_array){state.at, q.count}));
    crocket_loop_end(trace, state);
    return state.at[q.count];
}

static crocket_scalar is_taken(const ik_problem *problem, const ik_answer *taken, size_t count,
                               crocket_array q) {
    crocket_type type = search_type(problem);
    crocket_scalar any = crocket_constant(problem->space.trace, CROCKET_BOOL, false);
    crocket_scalar least = crocket_cast(crocket_mul(problem->distinct, problem->distinct), type);
    for (const ik_answer *other = taken; other < taken + count; other++)
        any = crocket_or(any, crocket_and(has_status(*other, CROCKET_IK_SOLVED),
                                          crocket_less(squared_distance(&problem->space, q,
                                                                        other->q, type, true),
                                                       least)));
    return any;
}

inspection inspect(const ik_problem *problem, runner r, misfit at, const ik_answer *taken,
                   size_t taken_count) {
    crocket_trace *trace = problem->space.trace;
    inspection found = {cast_all(trace, r.q, CROCKET_REAL),
                        .collides = crocket_constant(trace, CROCKET_BOOL, false)};
    found.distance = squared_distance(&problem->space, r.q, problem->space.favourite,
                                      search_type(problem), false);
    found.is_taken = is_taken(problem, taken, taken_count, r.q);
    crocket_scalar is_candidate =
        crocket_and(crocket_and(at.is_reached, crocket_not(found.is_taken)),
                    may_finish(problem, r, found.distance));
    found.has_won = is_candidate;
    if (problem->refines) {
        for (size_t i = 0; i < found.q.count; i++) /* a float's limits round outward */
            found.q.at[i] = confined(&problem->space.ranges[i], found.q.at[i], CROCKET_REAL);
        found.has_won = refine(problem, found.has_won, found.q);
    }
    if (problem->collisions) {
        found.collides = is_blocked(problem, found.has_won, found.q);
        found.has_won = crocket_and(found.has_won, crocket_not(found.collides));
    }
    bool may_fail = problem->refines || problem->collisions;
    found.is_rejected = may_fail ? crocket_or(found.is_taken, is_candidate) : found.is_taken;
    return found;
}
