/* The derivative of ik_solve's answer. docs/ik.md says which it is, and implicit.c how. */
#pragma once

#include "frontend/algorithms/ik/dense.h"
#include "frontend/algorithms/ik/solve.h"

/* ---- conditions.c ---- */

/* A row for each axis of each task, but for those that are known to be free or never to move. A
 * row that an input frees is zero. */
typedef struct {
    dense_matrix jacobian;
    crocket_array residual, weights, is_wanted;
    int *axes; /* by row: six times its task, plus its axis */
} conditions;

conditions conditions_at(const ik_goal *goal, crocket_array q);

/* Whether an axis, from 0 to 5, has a weight. */
crocket_scalar is_wanted(const ik_goal *goal, int frame, int row);

/* The Hessian in q of the multipliers times the residual. */
dense_matrix curvature_at(const ik_goal *goal, const conditions *c, crocket_array q,
                          crocket_array multipliers);

/* ---- implicit.c ---- */

typedef struct {
    crocket_array change; /* zeros, with the first two derivatives of the chain's coordinates */
    crocket_scalar is_defined; /* whether they have any */
} answer_slope;

answer_slope slope_of_answer(const ik_problem *problem, ik_answer answer);
