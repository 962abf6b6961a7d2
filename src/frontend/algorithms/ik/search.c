/* The search of ik_solve: seeds race to the goal. Nothing in it depends on a problem's place.
 *
 *     for each seed, side by side:
 *         for each step:
 *             measure the misfit at q                                   goal.c
 *             if q reaches the goal and passes inspection, finish       inspection.c
 *             remember q if it is the best so far
 *             step, go back to the best, or start from a new seed       runner.c
 *
 * The first runner to finish wins. If none does, the best q of all is the answer. */
#include "frontend/algorithms/ik/search.h"

/* Below any cost: the merit of a configuration that reaches the goal in collision. */
static const double blocked = -1;

crocket_scalar has_status(ik_answer answer, crocket_ik_status status) {
    return crocket_equal(answer.status, crocket_like(answer.status, status));
}

static void remember_if_best(runner r, misfit at, inspection found) {
    crocket_scalar merit = crocket_select(found.collides, crocket_like(at.cost, blocked), at.cost);
    crocket_scalar is_better =
        crocket_and(crocket_less(merit, r.is->best_merit), crocket_not(found.is_taken));
    is_better = crocket_or(found.has_won, is_better);
    replace_if(is_better, r.best, found.q);
    r.is->best_merit = crocket_select(is_better, merit, r.is->best_merit);
}

/* `finish` is the step at which the winner finished, or else the number of steps. */
static ik_answer answer_of(const ik_problem *problem, runner winner, crocket_scalar finish) {
    crocket_scalar is_solved = crocket_less(finish, problem->iterations);
    crocket_scalar status = crocket_like(finish, CROCKET_IK_NOT_REACHED);
    if (problem->collisions) {
        crocket_scalar merit = winner.is->best_merit;
        status = crocket_select(crocket_less(merit, crocket_like(merit, 0)),
                                crocket_like(status, CROCKET_IK_IN_COLLISION), status);
    }
    status = crocket_select(is_solved, crocket_like(status, CROCKET_IK_SOLVED), status);
    return (ik_answer){winner.best, status,
                       crocket_add(finish, crocket_cast(is_solved, CROCKET_U32))};
}

ik_answer search(const ik_problem *problem, const ik_answer *taken, size_t taken_count) {
    runner r = new_runner(problem, crocket_map(crocket_u32(problem->space.trace, problem->seeds)));
    r.step = crocket_loop(problem->iterations, r.all);

    if (problem->descends)
        descend_if_fresh(problem, r);
    misfit at = misfit_at(&problem->goal, r.q, search_type(problem), problem->refines);
    inspection found = inspect(problem, r, at, taken, taken_count);
    crocket_scalar best_before = r.is->best_merit;
    remember_if_best(r, at, found);
    advance(problem, r, at, found.is_rejected, best_before);

    /* Of those that finish at one step, the lowest rank wins. */
    crocket_scalar rank = r.is->best_merit;
    if (ranks_solutions(problem))
        rank = crocket_select(found.has_won, found.distance, rank);
    return answer_of(problem, r, crocket_race_end(found.has_won, rank, r.all));
}
