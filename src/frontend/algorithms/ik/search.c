/* The search of ik_solve: seeds race through damped steps, each starting anew when it stalls, until
 * one reaches the goal and passes inspection. Nothing in it depends on a problem's place. */
#include "frontend/algorithms/ik/solve.h"

#include <math.h>

/* The damping is this factor times the cost (Sugihara 2011). */
static const double usual_damping = 0.03;

/* A step that leaves more than this part of the cost is weak. */
static const double weak_ratio = 0.9;

/* Of the way to the start, per step. */
static const double start_pull = 0.5;

/* A solution within this distance of the start need not wait for better ones. */
static const double near_start = 0.5;

/* One beyond this is a jump, and waits JUMP_STEPS for the runners that stayed near. */
static const double far_from_start = 1;

/* Below any cost: the merit of a configuration that reaches the goal in collision. */
static const double blocked = -1;

enum {
    WEAK_STEPS = 5, /* before a restart */
    PULLED_STEPS = 8,
    INSPECTION_PERIOD = 8,
    RANKING_PERIOD = 12,
    JUMP_STEPS = 3 * RANKING_PERIOD,
    REFINING_STEPS = 8,
    MOST_POLISHING_STEPS = 32,
    DESCENT_SWEEPS = 2,
};

typedef struct {
    crocket_scalar cost, weak_steps, damping, best_merit;
} progress;

/* One seed's state. A loop carries one array, so the three parts are views of `all`. */
typedef struct {
    crocket_array all, q, best;
    progress *is;
} runner;

static crocket_type search_type(const ik_problem *problem) {
    return problem->refines ? CROCKET_F32 : CROCKET_REAL;
}

static bool ranks_solutions(const ik_problem *problem) {
    return problem->space.has_start || problem->solutions > 1;
}

crocket_scalar has_status(ik_answer answer, crocket_ik_status status) {
    return crocket_equal(answer.status, crocket_like(answer.status, status));
}

/* With a start, the first runner begins there, and each later one further away. Restarts come from
 * further and further away, so that the search widens. */
static crocket_array seed_for(const ik_problem *problem, crocket_scalar index,
                              crocket_scalar step) {
    crocket_trace *trace = problem->space.trace;
    crocket_type type = search_type(problem);
    crocket_scalar number = crocket_mul_add(step, crocket_u32(trace, problem->seeds), index),
                   golden_ratio = crocket_u32(trace, 0x9E3779B9);
    crocket_array seed =
        seed_at(&problem->space, crocket_mul_add(problem->random_seed, golden_ratio, number), type);
    if (!problem->space.has_start)
        return seed;
    crocket_scalar one = crocket_constant(trace, type, 1),
                   spread = crocket_mul(crocket_cast(index, type),
                                        crocket_like(one, 1.0 / problem->seeds));
    spread = crocket_min(one, crocket_mul_add(crocket_cast(step, type),
                                              crocket_like(one, 0.5 / JUMP_STEPS), spread));
    for (size_t i = 0; i < seed.count; i++) {
        crocket_scalar start = crocket_cast(problem->space.favourite.at[i], type);
        seed.at[i] = confined(&problem->space.ranges[i],
                              crocket_mul_add(spread, crocket_sub(seed.at[i], start), start), type);
    }
    return seed;
}

static runner line_up(const ik_problem *problem, crocket_scalar index) {
    crocket_trace *trace = problem->space.trace;
    crocket_type type = search_type(problem);
    size_t n = problem->goal.chain.count;
    runner r = {.all = crocket_array_new(trace, 2 * n + sizeof(progress) / sizeof(crocket_scalar))};
    r.q = (crocket_array){r.all.at, n};
    r.best = (crocket_array){r.all.at + n, n};
    r.is = (progress *)(r.all.at + 2 * n);
    crocket_scalar worst = crocket_constant(trace, type, INFINITY);
    *r.is = (progress){worst, crocket_u32(trace, 0), crocket_like(worst, usual_damping), worst};

    crocket_array seed = seed_for(problem, index, crocket_u32(trace, 0));
    for (size_t i = 0; i < n; i++) {
        r.q.at[i] = seed.at[i];
        r.best.at[i] = crocket_cast(r.q.at[i], CROCKET_REAL);
    }
    return r;
}

/* Lanes run in step, so an inspection takes as long for one runner as for all. Those that arrive
 * therefore wait for the end of a period, which also gives a ranking several to choose from. */
static crocket_scalar may_finish(const ik_problem *problem, crocket_scalar index,
                                 crocket_scalar step, crocket_scalar distance) {
    crocket_trace *trace = problem->space.trace;
    if (!ranks_solutions(problem) && !problem->collisions)
        return crocket_constant(trace, CROCKET_BOOL, true);
    crocket_scalar period = crocket_u32(trace, ranks_solutions(problem) ? RANKING_PERIOD
                                                                        : INSPECTION_PERIOD),
                   done = crocket_add(step, crocket_u32(trace, 1));
    crocket_scalar is_due = crocket_equal(crocket_mul(crocket_div(done, period), period), done),
                   is_last = crocket_equal(done, problem->iterations);
    if (!problem->space.has_start)
        return crocket_or(is_due, is_last);
    is_due = crocket_and(
        is_due,
        crocket_or(crocket_less(distance, crocket_like(distance, far_from_start * far_from_start)),
                   crocket_less_equal(crocket_u32(trace, JUMP_STEPS), done)));
    return crocket_or(
        crocket_or(is_due, is_last),
        crocket_and(crocket_equal(index, crocket_u32(trace, 0)),
                    crocket_less(distance, crocket_like(distance, near_start * near_start))));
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
                           crocket_mul(at.cost, crocket_real(trace, usual_damping)),
                           crocket_real(trace, 0), CROCKET_REAL));
    state.at[q.count] = at.is_reached;
    crocket_loop_end_if(at.is_reached, state);
    replace_if(state.at[q.count], q, now);
    return state.at[q.count];
}

/* A loop of one round or none. Carrying q keeps what depends on it inside. */
static crocket_scalar is_blocked(const ik_problem *problem, crocket_scalar is_wanted,
                                 crocket_array q) {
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

/* Moves a runner on from where it was just judged. In the last quarter of the budget it restarts no
 * more, but polishes its best: a step that makes that worse is taken again with more damping. */
static void advance(const ik_problem *problem, runner r, misfit at, crocket_scalar index,
                    crocket_scalar step, crocket_scalar is_rejected, crocket_scalar best_before) {
    crocket_trace *trace = problem->space.trace;
    crocket_type type = search_type(problem);
    crocket_scalar zero = crocket_like(at.cost, 0), none = crocket_u32(trace, 0);
    crocket_scalar is_pulled = problem->space.has_start
                                   ? crocket_less(step, crocket_u32(trace, PULLED_STEPS))
                                   : crocket_cast(none, CROCKET_BOOL);
    crocket_scalar is_weak =
        crocket_and(crocket_less(crocket_mul(r.is->cost, crocket_like(zero, weak_ratio)), at.cost),
                    crocket_not(crocket_or(at.is_reached, is_pulled)));
    crocket_scalar weak_steps = crocket_add(r.is->weak_steps, crocket_cast(is_weak, CROCKET_U32));

    crocket_scalar last_steps = crocket_min(crocket_div(problem->iterations, crocket_u32(trace, 4)),
                                            crocket_u32(trace, MOST_POLISHING_STEPS));
    crocket_scalar polishes =
        crocket_and(crocket_less_equal(crocket_sub(problem->iterations, last_steps), step),
                    crocket_less_equal(zero, r.is->best_merit));
    crocket_scalar retreats = crocket_and(polishes, crocket_less(best_before, at.cost));
    crocket_scalar restarts = crocket_or(
        is_rejected, crocket_and(crocket_not(polishes),
                                 crocket_less_equal(crocket_u32(trace, WEAK_STEPS), weak_steps)));

    crocket_array next =
        step_within(&problem->space, at, r.q, crocket_mul(r.is->damping, at.cost),
                    crocket_select(is_pulled, crocket_like(zero, start_pull), zero), type);
    replace_if(retreats, next, cast_all(trace, r.best, type));
    replace_if(restarts, next, seed_for(problem, index, crocket_add(step, crocket_u32(trace, 1))));
    for (size_t i = 0; i < next.count; i++)
        r.q.at[i] = next.at[i];
    crocket_scalar change =
        crocket_select(retreats, crocket_like(zero, 6), crocket_like(zero, 0.6));
    r.is->damping = crocket_select(polishes, crocket_mul(r.is->damping, change),
                                   crocket_like(zero, usual_damping));
    r.is->weak_steps = crocket_select(restarts, none, weak_steps);
    r.is->cost = crocket_select(restarts, crocket_like(zero, INFINITY), at.cost);
}

ik_answer search(const ik_problem *problem, const ik_answer *taken, size_t taken_count) {
    crocket_trace *trace = problem->space.trace;
    crocket_type type = search_type(problem);
    crocket_scalar seeds = crocket_u32(trace, problem->seeds), none = crocket_u32(trace, 0);
    crocket_scalar index = crocket_map(seeds);
    runner r = line_up(problem, index);
    crocket_scalar step = crocket_loop(problem->iterations, r.all);

    if (problem->descends) {
        crocket_scalar is_fresh = crocket_not(crocket_is_finite(r.is->cost));
        if (problem->space.has_start)
            is_fresh = crocket_and(is_fresh, crocket_cast(crocket_or(index, step), CROCKET_BOOL));
        crocket_array improved =
            descended(&problem->goal, &problem->space, r.q,
                      crocket_select(is_fresh, crocket_u32(trace, DESCENT_SWEEPS), none), type);
        for (size_t i = 0; i < r.q.count; i++)
            r.q.at[i] = improved.at[i];
    }
    misfit at = misfit_at(&problem->goal, r.q, type, problem->refines);
    crocket_scalar distance =
        squared_distance(&problem->space, r.q, problem->space.favourite, type, false);
    crocket_scalar is_old = is_taken(problem, taken, taken_count, r.q);
    crocket_scalar is_candidate = crocket_and(crocket_and(at.is_reached, crocket_not(is_old)),
                                              may_finish(problem, index, step, distance));

    crocket_array answer = cast_all(trace, r.q, CROCKET_REAL);
    for (size_t i = 0; problem->refines && i < answer.count;
         i++) /* a float's limits round outward */
        answer.at[i] = confined(&problem->space.ranges[i], answer.at[i], CROCKET_REAL);
    crocket_scalar is_exact =
        problem->refines ? refine(problem, is_candidate, answer) : is_candidate;
    crocket_scalar is_hit = problem->collisions ? is_blocked(problem, is_exact, answer)
                                                : crocket_cast(none, CROCKET_BOOL);
    crocket_scalar has_won = crocket_and(is_exact, crocket_not(is_hit));

    crocket_scalar merit = crocket_select(is_hit, crocket_like(at.cost, blocked), at.cost),
                   best_before = r.is->best_merit;
    crocket_scalar improves =
        crocket_or(has_won, crocket_and(crocket_less(merit, best_before), crocket_not(is_old)));
    replace_if(improves, r.best, answer);
    r.is->best_merit = crocket_select(improves, merit, best_before);
    crocket_scalar is_rejected =
        problem->refines || problem->collisions ? crocket_or(is_old, is_candidate) : is_old;
    advance(problem, r, at, index, step, is_rejected, best_before);

    crocket_scalar rank = ranks_solutions(problem)
                              ? crocket_select(has_won, distance, r.is->best_merit)
                              : r.is->best_merit;
    crocket_scalar finish = crocket_race_end(has_won, rank, r.all);
    crocket_scalar is_solved = crocket_less(finish, problem->iterations);
    crocket_scalar failure =
        problem->collisions
            ? crocket_select(crocket_less(r.is->best_merit, crocket_like(r.is->best_merit, 0)),
                             crocket_u32(trace, CROCKET_IK_IN_COLLISION),
                             crocket_u32(trace, CROCKET_IK_NOT_REACHED))
            : crocket_u32(trace, CROCKET_IK_NOT_REACHED);
    return (ik_answer){r.best,
                       crocket_select(is_solved, crocket_u32(trace, CROCKET_IK_SOLVED), failure),
                       crocket_add(finish, crocket_cast(is_solved, CROCKET_U32))};
}
