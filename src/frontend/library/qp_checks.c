/* What a QP's status rests on. These checks read the problem itself, and none of its factors. */
#include "frontend/library/qp_solver.h"

#include <float.h>
#include <math.h>

/* An x that is smaller than this is judged as if it had this size. */
#define SMALL_X 1e-3

/* A sum, and the sum of its terms' magnitudes. */
typedef struct {
    crocket_scalar value, size;
} sized_sum;

static sized_sum with_term(sized_sum sum, crocket_scalar a, crocket_scalar b) {
    return (sized_sum){crocket_mul_add(a, b, sum.value),
                       crocket_mul_add(crocket_abs(a), crocket_abs(b), sum.size)};
}

static sized_sum empty_sum(crocket_trace *trace) {
    return (sized_sum){crocket_real(trace, 0), crocket_real(trace, 0)};
}

static crocket_scalar largest_of(crocket_trace *trace, crocket_matrix column) {
    crocket_scalar i = crocket_map(crocket_u32(trace, column.rows));
    return crocket_neg(
        crocket_reduce_min(crocket_neg(crocket_abs(entry(column, i))), (crocket_array){0}));
}

/* These end a map. */
static crocket_scalar holds_in_any(crocket_scalar holds) {
    return crocket_reduce_any(holds, (crocket_array){0});
}

static crocket_scalar holds_in_all(crocket_scalar holds) {
    return crocket_not(holds_in_any(crocket_not(holds)));
}

static crocket_scalar is_all_finite(crocket_trace *trace, crocket_matrix matrix) {
    crocket_scalar i = crocket_map(crocket_u32(trace, matrix.rows));
    crocket_scalar j = crocket_map(crocket_u32(trace, matrix.columns));
    return holds_in_all(holds_in_all(crocket_is_finite(crocket_read(matrix, i, j))));
}

crocket_scalar qp_first_status(const qp_solver *s) {
    crocket_trace *trace = s->trace;
    crocket_scalar row = crocket_map(s->m), lower = entry(s->given.lower, row),
                   upper = entry(s->given.upper, row);
    crocket_scalar is_valid =
        holds_in_all(crocket_or(crocket_less_equal(lower, upper), crocket_less(upper, lower)));
    const crocket_matrix finite[] = {s->given.h, s->given.g, s->given.a};
    for (size_t i = 0; i < sizeof finite / sizeof *finite; i++)
        is_valid = crocket_and(is_valid, is_all_finite(trace, finite[i]));

    row = crocket_map(s->m);
    lower = entry(s->given.lower, row);
    crocket_scalar is_empty = holds_in_any(
        crocket_or(crocket_less(entry(s->given.upper, row), lower),
                   crocket_and(is_equality(s, row), crocket_not(crocket_is_finite(lower)))));
    return crocket_select(is_valid,
                          crocket_select(is_empty, crocket_u32(trace, CROCKET_QP_INFEASIBLE),
                                         crocket_u32(trace, CROCKET_QP_NOT_CONVERGED)),
                          crocket_u32(trace, CROCKET_QP_INVALID));
}

static void measure_slopes(const qp_solver *s) {
    crocket_scalar j = crocket_each(s->n), g = entry(s->given.g, j);
    sized_sum sum = {g, crocket_abs(g)};
    crocket_scalar k = crocket_loop(s->n, CROCKET_ALL(sum));
    sum = with_term(sum, crocket_read(s->given.h, k, j), entry(s->x, k));
    crocket_loop_end(s->trace, CROCKET_ALL(sum));
    k = crocket_loop(s->m, CROCKET_ALL(sum));
    sum = with_term(sum, crocket_read(s->given.a, k, j), entry(s->y, k));
    crocket_loop_end(s->trace, CROCKET_ALL(sum));
    set_entry(s->slopes, j, sum.value);
    set_entry(s->slope_errors, j, crocket_mul(s->tolerance, sum.size));
    crocket_each_end(s->trace);
}

static crocket_scalar blur_of_x(const qp_solver *s) {
    return crocket_mul(s->blur, at_least(largest_of(s->trace, s->x), SMALL_X));
}

void qp_measure(const qp_solver *s) {
    measure_slopes(s);
    crocket_scalar blur = crocket_div(blur_of_x(s), s->tolerance), row = crocket_each(s->m);
    sized_sum sum = empty_sum(s->trace);
    crocket_scalar j = crocket_loop(s->n, CROCKET_ALL(sum));
    crocket_scalar a = crocket_read(s->given.a, row, j), x = entry(s->x, j);
    sum.value = crocket_mul_add(a, x, sum.value);
    sum.size = crocket_mul_add(crocket_abs(a), crocket_add(crocket_abs(x), blur), sum.size);
    crocket_loop_end(s->trace, CROCKET_ALL(sum));
    set_entry(s->values, row, sum.value);
    set_entry(s->value_errors, row, crocket_mul(s->tolerance, sum.size));
    crocket_each_end(s->trace);
}

crocket_scalar qp_violation(const qp_solver *s, crocket_scalar row) {
    crocket_scalar value = entry(s->values, row), error = entry(s->value_errors, row);
    crocket_scalar beyond = crocket_max(crocket_sub(value, entry(s->given.upper, row)),
                                        crocket_sub(entry(s->given.lower, row), value)),
                   off = crocket_abs(crocket_sub(value, held_bound(s, &s->given, row)));
    crocket_scalar is_held = crocket_cast(entry(s->sides, row), CROCKET_BOOL);
    return crocket_select(crocket_is_finite(error),
                          crocket_sub(crocket_select(is_held, off, beyond), error),
                          crocket_like(error, INFINITY));
}

/* An unbounded problem's x grows until rounding hides its slope. But g'x goes on falling. */
static crocket_scalar has_settled(const qp_solver *s) {
    struct {
        sized_sum cost;
        crocket_scalar change, reach;
    } sums;
    crocket_set_zero(s->trace, CROCKET_ALL(sums));
    crocket_scalar j = crocket_loop(s->n, CROCKET_ALL(sums));
    crocket_scalar g = entry(s->given.g, j), x = entry(s->x, j);
    sums.cost = with_term(sums.cost, g, x);
    sums.change = crocket_mul_add(g, crocket_sub(x, entry(s->centre, j)), sums.change);
    sums.reach = crocket_add(sums.reach, crocket_abs(g));
    crocket_loop_end(s->trace, CROCKET_ALL(sums));
    crocket_scalar rounding =
        crocket_mul_add(s->tolerance, sums.cost.size, crocket_mul(sums.reach, blur_of_x(s)));
    return crocket_less_equal(crocket_abs(sums.change),
                              crocket_add(times(crocket_abs(sums.cost.value), 1e-3), rounding));
}

/* Without g, the shifts may be all that loads y, which then only shrinks from round to round. */
static crocket_scalar pull_of_rounding(const qp_solver *s) {
    crocket_scalar is_free =
        crocket_equal(largest_of(s->trace, s->given.g), crocket_real(s->trace, 0));
    return crocket_select(is_free, crocket_mul(largest_of(s->trace, s->shifts), blur_of_x(s)),
                          crocket_real(s->trace, 0));
}

/* The multipliers need no check: they keep their signs, and are zero outside the working set. */
crocket_scalar qp_is_optimal(const qp_solver *s) {
    crocket_scalar blur =
        crocket_mul_add(crocket_div(s->blur, s->tolerance), largest_of(s->trace, s->slope_errors),
                        pull_of_rounding(s));
    crocket_scalar j = crocket_map(s->n), error = crocket_add(entry(s->slope_errors, j), blur);
    crocket_scalar is_level = holds_in_all(crocket_and(
        crocket_is_finite(error), crocket_less_equal(crocket_abs(entry(s->slopes, j)), error)));
    crocket_scalar row = crocket_map(s->m);
    crocket_scalar is_feasible =
        holds_in_all(crocket_less_equal(qp_violation(s, row), crocket_real(s->trace, 0)));
    return crocket_and(crocket_and(is_level, is_feasible), has_settled(s));
}

static crocket_scalar rows_cancel(const qp_solver *s, crocket_scalar count, crocket_matrix dy) {
    crocket_trace *trace = s->trace;
    crocket_matrix rest = new_column(trace, s->w.rows), sizes = new_column(trace, s->w.rows);
    crocket_scalar j = crocket_each(s->n);
    sized_sum sum = empty_sum(trace);
    crocket_scalar k = crocket_loop(count, CROCKET_ALL(sum));
    sum = with_term(sum, crocket_read(s->given.a, entry(s->slots, k), j), entry(dy, k));
    crocket_loop_end(trace, CROCKET_ALL(sum));
    set_entry(rest, j, sum.value);
    set_entry(sizes, j, sum.size);
    crocket_each_end(trace);
    crocket_scalar most = crocket_mul(crocket_sqrt(s->epsilon), largest_of(trace, sizes));
    return crocket_less_equal(largest_of(trace, rest), most);
}

/* By Farkas's lemma: A'dy = 0, while the bounds b make b'dy negative. It must be more so than the
 * rounding of A x and of dy can explain. */
crocket_scalar qp_proves_infeasible(const qp_solver *s, crocket_scalar count, qp_combination ray) {
    sized_sum gap = empty_sum(s->trace);
    crocket_scalar k = crocket_loop(count, CROCKET_ALL(gap)), row = entry(s->slots, k);
    crocket_scalar dy = entry(ray.factors, k), bound = held_bound(s, &s->given, row),
                   noise = crocket_div(ray.noise, at_least(entry(s->sizes, row), FLT_MIN));
    gap.value = crocket_mul_add(dy, bound, gap.value);
    gap.size = crocket_mul_add(crocket_abs(dy), entry(s->value_errors, row),
                               crocket_mul_add(noise, crocket_abs(bound), gap.size));
    crocket_loop_end(s->trace, CROCKET_ALL(gap));
    return crocket_and(rows_cancel(s, count, ray.factors),
                       crocket_less(gap.value, times(gap.size, -0.5)));
}
