/* The parts of ik_solve's search. search.c has the algorithm. */
#pragma once

#include "frontend/algorithms/ik/solve.h"

enum {
    RANKING_PERIOD = 12,            /* the steps between two choices among solutions */
    JUMP_STEPS = 3 * RANKING_PERIOD /* after which a solution far from the start may win */
};

static inline crocket_type search_type(const ik_problem *problem) {
    return problem->refines ? CROCKET_F32 : CROCKET_REAL;
}

static inline bool ranks_solutions(const ik_problem *problem) {
    return problem->space.has_start || problem->solutions > 1;
}

/* ---- runner.c: one seed on its way to the goal ---- */

typedef struct {
    crocket_scalar cost; /* at the last step; infinite after a restart */
    crocket_scalar weak_steps, damping;
    crocket_scalar
        best_merit; /* the cost of the best q, or negative if only a collision spoils it */
} progress;

/* A loop carries one array, so `q`, `best` and `is` are views of `all`. */
typedef struct {
    crocket_array all, q, best;
    progress *is;
    crocket_scalar index, step; /* which runner this is, and how many steps it has taken */
} runner;

runner new_runner(const ik_problem *problem, crocket_scalar index);

/* Improves a fresh seed by coordinate descent. */
void descend_if_fresh(const ik_problem *problem, runner r);

/* Moves a runner on from q, where it has the misfit `at`. `best_before` is the best merit before q
 * was counted. */
void advance(const ik_problem *problem, runner r, misfit at, crocket_scalar is_rejected,
             crocket_scalar best_before);

/* ---- inspection.c: whether a runner's q is an answer ---- */

typedef struct {
    crocket_array q;         /* in the kernel's precision, and refined if that is asked for */
    crocket_scalar distance; /* squared, from the favourite */
    crocket_scalar is_taken; /* it is too near an earlier solution */
    crocket_scalar collides; /* it reaches the goal, but in collision */
    crocket_scalar has_won;
    crocket_scalar is_rejected; /* unless it has won, no further step from it will help */
} inspection;

/* Whether `q` collides. It is checked only if that is wanted. */
crocket_scalar is_blocked(const ik_problem *problem, crocket_scalar is_wanted, crocket_array q);

inspection inspect(const ik_problem *problem, runner r, misfit at, const ik_answer *taken,
                   size_t taken_count);
