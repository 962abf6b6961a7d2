/* A runner takes damped steps, and starts from a new seed when it stalls. In the last quarter of
 * the budget it restarts no more, but polishes its best: a step that makes that worse is taken
 * again with more damping. */
#include "frontend/algorithms/ik/search.h"

#include <math.h>

/* A step that leaves more than this part of the cost is weak. */
static const double weak_ratio = 0.9;

/* Of the way to the start, per step. */
static const double start_pull = 0.5;

/* While polishing: the damping's factor after a step that fails, and after one that gains. */
static const double stiffening = 6, loosening = 0.6;

enum {
    WEAK_STEPS = 5, /* before a restart */
    PULLED_STEPS = 8,
    MOST_POLISHING_STEPS = 32,
    DESCENT_SWEEPS = 2,
};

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

runner new_runner(const ik_problem *problem, crocket_scalar index) {
    crocket_trace *trace = problem->space.trace;
    crocket_type type = search_type(problem);
    size_t n = problem->goal.chain.count;
    runner r = {.all = crocket_array_new(trace, 2 * n + sizeof(progress) / sizeof(crocket_scalar)),
                .index = index};
    r.q = (crocket_array){r.all.at, n};
    r.best = (crocket_array){r.all.at + n, n};
    r.is = (progress *)(r.all.at + 2 * n);
    crocket_scalar worst = crocket_constant(trace, type, INFINITY);
    *r.is = (progress){worst, crocket_u32(trace, 0), crocket_like(worst, USUAL_DAMPING), worst};

    crocket_array seed = seed_for(problem, index, crocket_u32(trace, 0));
    for (size_t i = 0; i < n; i++) {
        r.q.at[i] = seed.at[i];
        r.best.at[i] = crocket_cast(r.q.at[i], CROCKET_REAL);
    }
    return r;
}

static void move_to(runner r, crocket_array q) {
    for (size_t i = 0; i < q.count; i++)
        r.q.at[i] = q.at[i];
}

/* The start itself is left as it is. */
void descend_if_fresh(const ik_problem *problem, runner r) {
    crocket_scalar is_fresh = crocket_not(crocket_is_finite(r.is->cost));
    if (problem->space.has_start)
        is_fresh = crocket_and(is_fresh, crocket_cast(crocket_or(r.index, r.step), CROCKET_BOOL));
    crocket_scalar sweeps =
        crocket_select(is_fresh, crocket_like(r.step, DESCENT_SWEEPS), crocket_like(r.step, 0));
    move_to(r, descended(&problem->goal, &problem->space, r.q, sweeps, search_type(problem)));
}

/* The first steps also go toward the start, so they need not lower the cost. */
static crocket_scalar is_pulled(const ik_problem *problem, runner r) {
    return problem->space.has_start ? crocket_less(r.step, crocket_like(r.step, PULLED_STEPS))
                                    : crocket_constant(problem->space.trace, CROCKET_BOOL, false);
}

static crocket_scalar was_weak(const ik_problem *problem, runner r, misfit at) {
    crocket_scalar wanted_cost = crocket_mul(r.is->cost, crocket_like(at.cost, weak_ratio));
    return crocket_and(crocket_less(wanted_cost, at.cost),
                       crocket_not(crocket_or(at.is_reached, is_pulled(problem, r))));
}

/* A runner whose best is in collision goes on searching. */
static crocket_scalar is_polishing(const ik_problem *problem, runner r) {
    crocket_scalar last_steps =
        crocket_min(crocket_div(problem->iterations, crocket_like(r.step, 4)),
                    crocket_like(r.step, MOST_POLISHING_STEPS));
    return crocket_and(crocket_less_equal(crocket_sub(problem->iterations, last_steps), r.step),
                       crocket_less_equal(crocket_like(r.is->best_merit, 0), r.is->best_merit));
}

static crocket_array stepped(const ik_problem *problem, runner r, misfit at) {
    crocket_scalar pull = crocket_select(is_pulled(problem, r), crocket_like(at.cost, start_pull),
                                         crocket_like(at.cost, 0));
    return step_within(&problem->space, at, r.q, crocket_mul(r.is->damping, at.cost), pull,
                       search_type(problem));
}

static crocket_scalar next_damping(crocket_scalar damping, crocket_scalar polishes,
                                   crocket_scalar retreats) {
    crocket_scalar factor = crocket_select(retreats, crocket_like(damping, stiffening),
                                           crocket_like(damping, loosening));
    return crocket_select(polishes, crocket_mul(damping, factor),
                          crocket_like(damping, USUAL_DAMPING));
}

void advance(const ik_problem *problem, runner r, misfit at, crocket_scalar is_rejected,
             crocket_scalar best_before) {
    crocket_scalar weak_steps =
        crocket_add(r.is->weak_steps, crocket_cast(was_weak(problem, r, at), CROCKET_U32));
    crocket_scalar has_stalled =
        crocket_less_equal(crocket_like(weak_steps, WEAK_STEPS), weak_steps);
    crocket_scalar polishes = is_polishing(problem, r);
    crocket_scalar retreats = crocket_and(polishes, crocket_less(best_before, at.cost));
    crocket_scalar restarts =
        crocket_or(is_rejected, crocket_and(crocket_not(polishes), has_stalled));

    move_to(r, stepped(problem, r, at));
    replace_if(retreats, r.q, cast_all(problem->space.trace, r.best, search_type(problem)));
    /* Every lane draws a seed, since that costs less than a branch at which a warp diverges. */
    replace_if(restarts, r.q,
               seed_for(problem, r.index, crocket_add(r.step, crocket_like(r.step, 1))));

    r.is->damping = next_damping(r.is->damping, polishes, retreats);
    r.is->weak_steps = crocket_select(restarts, crocket_like(weak_steps, 0), weak_steps);
    r.is->cost = crocket_select(restarts, crocket_like(at.cost, INFINITY), at.cost);
}
