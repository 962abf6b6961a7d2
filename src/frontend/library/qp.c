/* A dense QP by a dual active-set method (Goldfarb and Idnani 1983; Arnstrom et al. 2022).
 *
 * An iteration steps toward the minimum on the working set. If a multiplier would change sign on
 * the way, its row leaves the set. Otherwise the most violated row joins it. Each step starts from
 * the residuals of the problem itself, so it also mends the rounding of those before.
 *
 * A singular H is shifted, which pulls x toward a centre. When no row is violated, the centre moves
 * to x and a new round begins. That is the proximal point method. */
#include "frontend/library/precision.h"
#include "frontend/library/qp_solver.h"
#include "frontend/trace/orders.h"

#include <math.h>

enum { MOST_ROUNDS = 16 };

typedef struct {
    crocket_scalar status, iterations, rounds;
    crocket_scalar doubts;          /* how often rounding has got in the way */
    crocket_scalar count, factored; /* of the slots */
    crocket_scalar has_newcomer;    /* in the last slot */
    crocket_scalar next_equality;   /* those before it have been tried */
} progress;

typedef struct {
    crocket_matrix dx, dy; /* the second by slot */
    crocket_scalar is_ray; /* the rows are dependent: x stays, and y may go any distance */
    crocket_scalar noise;  /* in dy times a row's size */
} direction;

static crocket_scalar bounded_count(const qp_solver *s, crocket_scalar count) {
    return at_most(count, s->slots.rows);
}

/* ---- The step ---- */

static void aim_at_minimum(const qp_solver *s, crocket_scalar count, direction d) {
    crocket_trace *trace = s->trace;
    crocket_matrix slopes = new_column(trace, s->x.rows), excesses = new_column(trace, d.dy.rows);
    crocket_scalar j = crocket_each(s->n);
    set_entry(slopes, j,
              crocket_mul_add(entry(s->shifts, j), crocket_sub(entry(s->x, j), entry(s->centre, j)),
                              entry(s->slopes, j)));
    crocket_each_end(trace);
    crocket_scalar k = crocket_each(count), row = entry(s->slots, k);
    set_entry(excesses, k, crocket_sub(entry(s->values, row), held_bound(s, &s->given, row)));
    crocket_each_end(trace);
    qp_newton_step(s, count, slopes, excesses, d.dx, d.dy);
}

/* Only the last slot can depend on the others. */
static direction find_direction(const qp_solver *s, progress *p) {
    crocket_trace *trace = s->trace;
    crocket_scalar count = bounded_count(s, p->count), zero = crocket_real(trace, 0);
    direction d = {.dx = new_column(trace, s->x.rows), .dy = new_column(trace, s->slots.rows)};
    crocket_scalar last[] = {crocket_constant(trace, CROCKET_BOOL, 0), zero};
    crocket_scalar k =
        crocket_loop(bounded_count(s, crocket_sub(count, p->factored)), CROCKET_ALL(last));
    crocket_suggest_rounds(trace, 1.5);
    qp_combination nearest = {.factors = d.dy};
    last[0] = qp_factor_slot(s, crocket_add(p->factored, k), &nearest);
    last[1] = nearest.noise;
    crocket_loop_end(trace, CROCKET_ALL(last));
    d.is_ray = last[0];
    d.noise = crocket_select(d.is_ray, last[1], zero);
    p->factored = crocket_sub(count, crocket_cast(d.is_ray, CROCKET_U32));

    crocket_if(d.is_ray, (crocket_array){0});
    crocket_scalar side = entry(s->sides, entry(s->slots, p->factored));
    k = crocket_each(count);
    set_entry(d.dy, k, crocket_mul(side, entry(d.dy, k)));
    crocket_each_end(trace);
    crocket_else(trace, (crocket_array){0});
    aim_at_minimum(s, count, d);
    crocket_if_end(trace, (crocket_array){0});
    return d;
}

/* How far the step can go before a multiplier reaches zero, and whose slot that is. A newcomer's
 * can fall only by rounding, and would then come and go for ever. */
static crocket_scalar room_for(const qp_solver *s, const progress *p, direction d,
                               crocket_scalar *slot) {
    crocket_scalar count = crocket_sub(p->count, crocket_cast(p->has_newcomer, CROCKET_U32));
    *slot = crocket_map(bounded_count(s, count));
    crocket_scalar row = entry(s->slots, *slot),
                   fall = crocket_neg(crocket_mul(entry(s->sides, row), entry(d.dy, *slot)));
    crocket_scalar blocks =
        crocket_and(crocket_less(d.noise, crocket_mul(fall, entry(s->sizes, row))),
                    crocket_not(is_equality(s, row)));
    crocket_scalar room = crocket_div(crocket_abs(entry(s->y, row)), fall);
    return crocket_reduce_min(crocket_select(blocks, room, crocket_like(room, INFINITY)),
                              CROCKET_ALL(*slot));
}

static void move_by(const qp_solver *s, crocket_scalar count, direction d, crocket_scalar length) {
    crocket_scalar j = crocket_each(s->n), zero = crocket_real(s->trace, 0);
    set_entry(s->x, j, crocket_mul_add(length, entry(d.dx, j), entry(s->x, j)));
    crocket_each_end(s->trace);
    crocket_scalar k = crocket_loop(count, (crocket_array){0}), row = entry(s->slots, k);
    crocket_scalar y = crocket_mul_add(length, entry(d.dy, k), entry(s->y, row));
    crocket_scalar is_wrong = crocket_and(crocket_less(crocket_mul(y, entry(s->sides, row)), zero),
                                          crocket_not(is_equality(s, row)));
    set_entry(s->y, row, crocket_select(is_wrong, zero, y));
    crocket_loop_end(s->trace, (crocket_array){0});
}

/* ---- The working set ---- */

static void drop_slot(const qp_solver *s, progress *p, crocket_scalar slot) {
    crocket_scalar row = entry(s->slots, slot), zero = crocket_real(s->trace, 0);
    set_entry(s->y, row, zero);
    set_entry(s->sides, row, zero);
    p->count = crocket_sub(p->count, crocket_u32(s->trace, 1));
    p->factored = crocket_min(p->factored, slot);
    crocket_scalar k =
        crocket_loop(bounded_count(s, crocket_sub(p->count, slot)), (crocket_array){0});
    k = crocket_add(slot, k);
    set_entry(s->slots, k, entry(s->slots, plus(k, 1)));
    crocket_loop_end(s->trace, (crocket_array){0});
}

static void add_row(const qp_solver *s, progress *p, crocket_scalar row) {
    crocket_scalar is_low = crocket_less(entry(s->values, row), entry(s->given.lower, row));
    set_entry(s->sides, row,
              crocket_select(is_low, crocket_real(s->trace, -1), crocket_real(s->trace, 1)));
    set_entry(s->slots, p->count, row);
    p->count = plus(p->count, 1);
    p->has_newcomer = crocket_constant(s->trace, CROCKET_BOOL, 1);
}

/* A violation counts only if it is well above those within the working set, which are rounding. */
static crocket_scalar find_violated_row(const qp_solver *s, crocket_scalar count,
                                        crocket_scalar *row) {
    crocket_scalar held = entry(s->slots, crocket_map(count));
    crocket_scalar slack = crocket_neg(crocket_div(qp_violation(s, held), entry(s->sizes, held)));
    crocket_scalar limit = times(at_most(crocket_reduce_min(slack, (crocket_array){0}), 0), 4);
    *row = crocket_map(s->m);
    slack = crocket_neg(crocket_div(qp_violation(s, *row), entry(s->sizes, *row)));
    slack = crocket_select(crocket_cast(entry(s->sides, *row), CROCKET_BOOL),
                           crocket_like(slack, 0), slack);
    return crocket_less(crocket_reduce_min(slack, CROCKET_ALL(*row)), limit);
}

/* Each equality is tried first, even if it holds already: the derivative needs it. */
static crocket_scalar find_newcomer(const qp_solver *s, progress *p, crocket_scalar *row) {
    crocket_scalar equality = crocket_map(s->m);
    crocket_scalar has_equality = crocket_reduce_any(
        crocket_and(crocket_less_equal(p->next_equality, equality), is_equality(s, equality)),
        CROCKET_ALL(equality));
    p->next_equality = crocket_select(has_equality, plus(equality, 1), s->m);
    crocket_scalar is_violated = find_violated_row(s, bounded_count(s, p->count), row);
    *row = crocket_select(has_equality, equality, *row);
    return crocket_or(has_equality, is_violated);
}

/* ---- The iteration ---- */

static void set_status_if(progress *p, crocket_scalar holds, crocket_qp_status status) {
    p->status = crocket_select(holds, crocket_like(p->status, status), p->status);
}

/* The first round is never the last, so every answer has been refined. */
static void end_round(const qp_solver *s, progress *p) {
    set_status_if(p, crocket_and(crocket_cast(p->rounds, CROCKET_BOOL), qp_is_optimal(s)),
                  CROCKET_QP_SOLVED);
    crocket_matrix_copy(s->trace, s->centre, s->x);
    p->doubts = crocket_add(p->doubts, at_most(p->rounds, 1));
    p->rounds = plus(p->rounds, 1);
}

static void iterate(const qp_solver *s, progress *p) {
    crocket_trace *trace = s->trace;
    direction d = find_direction(s, p);
    crocket_scalar slot, room = room_for(s, p, d, &slot), count = bounded_count(s, p->count);
    crocket_scalar one = crocket_real(trace, 1);
    crocket_scalar is_blocked =
        crocket_less(room, crocket_select(d.is_ray, crocket_real(trace, INFINITY), one));
    p->has_newcomer = crocket_constant(trace, CROCKET_BOOL, 0);

    /* An endless ray proves that there is no answer, or else its last row is redundant. */
    crocket_if(crocket_and(d.is_ray, crocket_not(is_blocked)), CROCKET_ALL(p->status));
    set_status_if(p, qp_proves_infeasible(s, count, (qp_combination){d.dy, d.noise}),
                  CROCKET_QP_INFEASIBLE);
    crocket_else(trace, CROCKET_ALL(p->status));
    move_by(s, count, d, crocket_select(is_blocked, room, one));
    crocket_if_end(trace, CROCKET_ALL(p->status));

    crocket_scalar was_violated = crocket_equal(p->next_equality, s->m),
                   is_doubt =
                       crocket_and(crocket_and(d.is_ray, crocket_not(is_blocked)), was_violated);
    p->doubts = crocket_add(p->doubts, crocket_cast(is_doubt, CROCKET_U32));

    crocket_scalar drops = crocket_or(is_blocked, d.is_ray), row;
    crocket_if(drops, CROCKET_ALL(*p));
    drop_slot(s, p, crocket_select(is_blocked, slot, p->factored));
    crocket_if_end(trace, CROCKET_ALL(*p));
    qp_measure(s);

    crocket_if(crocket_not(drops), CROCKET_ALL(*p));
    crocket_scalar has_row = find_newcomer(s, p, &row);
    crocket_if(has_row, CROCKET_ALL(*p));
    add_row(s, p, row);
    crocket_else(trace, CROCKET_ALL(*p));
    end_round(s, p);
    crocket_if_end(trace, CROCKET_ALL(*p));
    crocket_if_end(trace, CROCKET_ALL(*p));
}

/* The checks begin near the best that rounding allows, and yield a little to each doubt. */
static qp_solver with_tolerances(qp_solver s, crocket_scalar doubts) {
    crocket_scalar slack =
        crocket_cast(crocket_shift_left(crocket_u32(s.trace, 1), at_most(doubts, 4)), CROCKET_REAL);
    s.tolerance = crocket_mul(epsilons(s.trace, 16), slack);
    s.blur =
        crocket_mul(crocket_mul(epsilons(s.trace, 1.0f / 512), slack), crocket_mul(slack, slack));
    return s;
}

static crocket_scalar is_open(const progress *p) {
    return crocket_and(crocket_equal(p->status, crocket_like(p->status, CROCKET_QP_NOT_CONVERGED)),
                       crocket_less(p->rounds, crocket_like(p->rounds, MOST_ROUNDS)));
}

static progress search(const qp_solver *s, crocket_scalar iterations) {
    crocket_trace *trace = s->trace;
    crocket_scalar zero = crocket_u32(trace, 0);
    progress p = {
        qp_first_status(s), zero, zero, zero, zero, zero, crocket_cast(zero, CROCKET_BOOL), zero};
    crocket_scalar is_convex = qp_factor_cost(s);
    set_status_if(&p, crocket_and(is_open(&p), crocket_not(is_convex)), CROCKET_QP_NOT_CONVEX);
    crocket_matrix_copy(trace, s->slopes, s->given.g);
    crocket_loop(crocket_select(is_open(&p), iterations, zero), CROCKET_ALL(p));
    const qp_solver now = with_tolerances(*s, p.doubts);
    iterate(&now, &p);
    p.iterations = plus(p.iterations, 1);
    crocket_loop_end_if(crocket_not(is_open(&p)), CROCKET_ALL(p));
    return p;
}

/* ---- The call ---- */

static bool require_problem(crocket_trace *trace, const crocket_qp *qp, const char *call) {
    if (!require_that(trace, qp && qp->size == sizeof *qp, call,
                      "`problem` is null, or its `size` is not that of a crocket_qp"))
        return false;
    const uint32_t n = qp->h.rows, m = qp->a.rows;
    if (n > CROCKET_QP_MAX_VARIABLES || m > CROCKET_QP_MAX_CONSTRAINTS)
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                           "%s: the limits are %d variables and %d constraints", call,
                           CROCKET_QP_MAX_VARIABLES, CROCKET_QP_MAX_CONSTRAINTS);
    const struct {
        const char *name;
        crocket_matrix matrix;
        uint32_t rows, columns;
    } parts[] = {{"h", qp->h, n, n},
                 {"g", qp->g, n, 1},
                 {"a", qp->a, m, n},
                 {"lower", qp->lower, m, 1},
                 {"upper", qp->upper, m, 1}};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (!require_shape(trace, parts[i].matrix, parts[i].rows, parts[i].columns, call,
                           parts[i].name) ||
            !require_that(trace, element_type(trace, parts[i].matrix) == CROCKET_REAL, call,
                          "the matrices must hold CROCKET_REAL"))
            return false;
    return require_that(trace,
                        !qp->iterations.trace || crocket_type_of(qp->iterations) == CROCKET_U32,
                        call, "`iterations` must be a u32");
}

static crocket_matrix detached(crocket_trace *trace, crocket_matrix from, bool makes_symmetric) {
    if (!makes_symmetric && !derivatives_to_come(trace))
        return from;
    crocket_matrix to = crocket_matrix_new(trace, CROCKET_REAL, from.rows, from.columns);
    crocket_scalar i = crocket_each(crocket_u32(trace, from.rows));
    crocket_scalar j = crocket_each(crocket_u32(trace, from.columns));
    crocket_scalar value = crocket_read(from, i, j);
    if (makes_symmetric)
        value = times(crocket_add(value, crocket_read(from, j, i)), 0.5);
    crocket_write(to, i, j, crocket_detach(value));
    crocket_each_end(trace);
    crocket_each_end(trace);
    return to;
}

static qp_solver new_solver(crocket_trace *trace, const crocket_qp *qp) {
    const uint32_t n = qp->h.rows, m = qp->a.rows, slots = m <= n ? m : n + 1;
    qp_solver s = {trace, *qp, crocket_u32(trace, n), crocket_u32(trace, m),
                   .epsilon = epsilons(trace, 1)};
    s.given.h = detached(trace, qp->h, true);
    s.given.g = detached(trace, qp->g, false);
    s.given.a = detached(trace, qp->a, false);
    s.given.lower = detached(trace, qp->lower, false);
    s.given.upper = detached(trace, qp->upper, false);
    crocket_matrix *by_variable[] = {&s.shifts, &s.x, &s.centre, &s.slopes, &s.slope_errors, NULL},
                   *by_row[] = {&s.sizes, &s.sides, &s.y, &s.values, &s.value_errors, NULL};
    for (crocket_matrix **column = by_variable; *column; column++)
        **column = new_column(trace, n);
    for (crocket_matrix **column = by_row; *column; column++)
        **column = new_column(trace, m);
    s.w = crocket_matrix_new(trace, CROCKET_REAL, n, n);
    s.q = crocket_matrix_new(trace, CROCKET_REAL, slots, n);
    s.t = crocket_matrix_new(trace, CROCKET_REAL, slots, slots);
    s.slots = crocket_matrix_new(trace, CROCKET_U32, slots, 1);
    return s;
}

static crocket_matrix if_solved(crocket_trace *trace, crocket_scalar is_solved,
                                crocket_matrix column) {
    crocket_matrix result = new_column(trace, column.rows);
    crocket_scalar i = crocket_each(crocket_u32(trace, column.rows));
    set_entry(result, i, crocket_select(is_solved, entry(column, i), crocket_real(trace, NAN)));
    crocket_each_end(trace);
    return result;
}

crocket_qp_solution crocket_qp_solve(crocket_trace *trace, const crocket_qp *problem) {
    crocket_qp_solution solution = {0};
    if (!require_problem(trace, problem, __func__))
        return solution;
    limit_derivatives(trace, 1, "the solution of a QP has only a first derivative");
    const qp_solver s = new_solver(trace, problem);
    const progress end =
        search(&s, problem->iterations.trace ? problem->iterations
                                             : crocket_u32(trace, 4 * (s.x.rows + s.y.rows) + 32));
    crocket_scalar is_solved = crocket_equal(end.status, crocket_u32(trace, CROCKET_QP_SOLVED));
    solution.x = if_solved(trace, is_solved, s.x);
    solution.multipliers = if_solved(trace, is_solved, s.y);
    solution.status = end.status;
    solution.iterations = end.iterations;
    if (derivatives_to_come(trace)) {
        crocket_if(is_solved, (crocket_array){0});
        qp_add_slope(&s, bounded_count(&s, end.count), problem, solution);
        crocket_if_end(trace, (crocket_array){0});
    }
    return solution;
}
