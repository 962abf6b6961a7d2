/* What the stages of the trajectory optimiser share. docs/control.md has the method.
 *
 * It works on small changes z = (x, 1, u) of a step: of the state x along the tangent, and of the
 * controls u, which are the efforts of the actuated coordinates. With the 1 in between, a quadratic
 * is one symmetric matrix, z' M z, and an affine map is one matrix too. */
#pragma once

#include "frontend/algorithms/algorithms.h"
#include "frontend/library/shorthands.h"

#include <crocket/control.h>
#include <crocket/function.h>

enum { MOST_STEPS = 4096 };

/* The value of a cost, and its quadratic model. Both take a knot as their inputs. */
typedef struct {
    crocket_function value, model;
    bool has_constraints;
    uint32_t model_width; /* the model's entries that are not always zero, and one zero */
    const int *places;    /* of each entry of the square matrix among those */
} cost_functions;

typedef struct {
    crocket_trace *trace;
    const crocket_control_problem *problem;
    uint32_t steps, n_q, n_v;
    uint32_t states, controls, size; /* the lengths of x, u and z */
    const int *actuated;             /* the coordinate of each control */
    crocket_array bounds;            /* on |u|; empty if all are infinite */
    cost_functions cost;

    /* Row 0 has the start. Row k + 1 has q and qd after step k, and u during it. */
    crocket_matrix plan;
    /* The answer so far. It is `plan` itself, unless there are constraints for that to break. */
    crocket_matrix best;
    /* These three have the rows of each step in turn. */
    crocket_matrix dynamics;   /* the x after it from the z before it */
    crocket_matrix cost_model; /* of the x after it, and u */
    crocket_matrix policy;     /* u from x and 1 */
    crocket_matrix places;     /* cost.places, as a square of u32 */
} optimizer;

typedef struct {
    crocket_array q, qd, u;
} plan_row;

static inline uint32_t row_width(const optimizer *o) {
    return o->n_q + o->n_v + o->controls;
}

/* ---- steps.c ---- */

crocket_array read_columns(crocket_trace *trace, crocket_matrix matrix, crocket_scalar row,
                           uint32_t first, uint32_t count);
void write_columns(crocket_matrix matrix, crocket_scalar row, uint32_t first, crocket_array values);
plan_row read_plan(const optimizer *o, crocket_matrix plan, crocket_scalar row);
void write_plan(crocket_matrix plan, crocket_scalar row, plan_row values);

/* From u to the n_v efforts, and from those to the nearest u within the bounds. */
crocket_array efforts_of(const optimizer *o, crocket_trace *trace, crocket_array u);
crocket_array controls_of(const optimizer *o, crocket_array tau);
crocket_scalar within_bound(crocket_scalar u, crocket_scalar most);

/* The x that leads from one state to the other. */
crocket_array state_change(const optimizer *o, plan_row from, plan_row to);

/* The row after a step from `before` under `u`. */
plan_row take_step(const optimizer *o, plan_row before, crocket_array u);

/* Fills `dynamics` and `cost_model` at the plan. Only a guess has gaps: states that do not follow
 * from the step before them. */
void linearize(const optimizer *o, crocket_scalar has_gaps, crocket_scalar firmness);

/* ---- costs.c ---- */

cost_functions record_costs(const optimizer *o);

typedef struct {
    crocket_scalar cost, penalty; /* of the other terms, and of the constraints */
    crocket_scalar violations;    /* a real: the knots that break a constraint */
} knot_cost;

knot_cost cost_of_knot(const optimizer *o, crocket_scalar step, plan_row after);

/* The penalty counts times `firmness`, which is 1 unless the search has softened it. */
crocket_array model_of_knot(const optimizer *o, crocket_scalar step, plan_row after,
                            crocket_scalar firmness);

/* ---- pivots.c ---- */

enum { MOST_PIVOTS = 12 };

/* The L D L' of some controls' curvature H, in registers. A control that is held at its bound has
 * an inverse pivot of 0, which takes it out of the system. */
typedef struct {
    crocket_trace *trace;
    uint32_t count;
    crocket_array lower;   /* count x count: L below the diagonal, and 1 / D on it */
    crocket_array optimum; /* with bounds, the u that minimises u'H u + 2 g'u; or else empty */
} pivots;

/* `curvature` is count x count, and only its lower triangle is read. */
pivots factor_freely(crocket_trace *trace, crocket_array curvature, uint32_t count);
pivots factor_within(crocket_trace *trace, crocket_array curvature, crocket_array slope,
                     crocket_array least, crocket_array most);
crocket_array solve_pivots(const pivots *p, crocket_array b);

/* ---- riccati.c ---- */

/* Fills `policy`, and gives how much the model says that the cost can fall. The diagonal of the
 * controls' curvature grows by the share `damping`. */
crocket_scalar find_policy(const optimizer *o, crocket_scalar damping);

/* ---- line_search.c ---- */

/* Of the best plan. Its cost is infinite if none is finite. */
typedef struct {
    crocket_scalar cost, is_violated;
} standing;

typedef struct {
    crocket_scalar length; /* 0 for the plan's own controls */
    crocket_scalar cost;
} step_taken;

/* Rolls the policy out with several lengths of step, or unless `may_move` with none. The trial that
 * is cheapest at this firmness becomes the plan. */
step_taken try_step_lengths(const optimizer *o, crocket_scalar may_move, crocket_scalar firmness,
                            standing *best);
