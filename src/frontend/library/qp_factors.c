/* The factors of a QP's cost and of its working set, and the Newton step that they give. */
#include "frontend/library/qp_solver.h"

/* Ends a map. Gives the greatest of its values, or 1 if none is positive. */
static crocket_scalar greatest_or_one(crocket_scalar value) {
    crocket_scalar most = crocket_neg(crocket_reduce_min(crocket_neg(value), (crocket_array){0}));
    return crocket_select(crocket_less(crocket_like(most, 0), most), most, crocket_like(most, 1));
}

/* A variable's shift is relative to its own curvature. If it has none, its column of A says in what
 * units it is. */
static void choose_shifts(const qp_solver *s, crocket_scalar share) {
    crocket_scalar j = crocket_each(s->n), zero = crocket_real(s->trace, 0);
    crocket_scalar row = crocket_map(s->m);
    set_entry(s->shifts, j, greatest_or_one(crocket_abs(crocket_read(s->given.a, row, j))));
    crocket_each_end(s->trace);
    crocket_scalar widest = greatest_or_one(entry(s->shifts, crocket_map(s->n)));
    j = crocket_map(s->n);
    crocket_scalar most = greatest_or_one(crocket_read(s->given.h, j, j));

    j = crocket_each(s->n);
    crocket_scalar own = crocket_read(s->given.h, j, j),
                   unit = crocket_div(entry(s->shifts, j), widest);
    crocket_scalar guess = crocket_mul(most, at_least(crocket_mul(unit, unit), 1e-12));
    set_entry(s->shifts, j,
              crocket_mul(share, crocket_select(crocket_equal(own, zero), guess, own)));
    crocket_each_end(s->trace);
}

/* W = D^-1/2 L^-1, and the squared length of each of its columns. */
static void invert_factor(const qp_solver *s, crocket_matrix factor, crocket_matrix squares) {
    crocket_scalar column = crocket_each(s->n), i = crocket_loop(s->n, (crocket_array){0});
    crocket_scalar sum = crocket_cast(crocket_equal(i, column), CROCKET_REAL);
    crocket_scalar k = crocket_loop(i, CROCKET_ALL(sum));
    sum = crocket_mul_add(crocket_neg(crocket_read(factor, i, k)), crocket_read(s->w, k, column),
                          sum);
    crocket_loop_end(s->trace, CROCKET_ALL(sum));
    crocket_write(s->w, i, column, sum);
    crocket_loop_end(s->trace, (crocket_array){0});

    crocket_scalar square = crocket_real(s->trace, 0);
    i = crocket_loop(s->n, CROCKET_ALL(square));
    crocket_scalar scaled =
        crocket_div(crocket_read(s->w, i, column), crocket_sqrt(crocket_read(factor, i, i)));
    crocket_write(s->w, i, column, scaled);
    square = crocket_mul_add(scaled, scaled, square);
    crocket_loop_end(s->trace, CROCKET_ALL(square));
    set_entry(squares, column, square);
    crocket_each_end(s->trace);
}

static void measure_rows(const qp_solver *s, crocket_matrix squares) {
    crocket_scalar row = crocket_each(s->m), sum = crocket_real(s->trace, 0);
    crocket_scalar j = crocket_loop(s->n, CROCKET_ALL(sum)), a = crocket_read(s->given.a, row, j);
    sum = crocket_mul_add(crocket_mul(a, entry(squares, j)), a, sum);
    crocket_loop_end(s->trace, CROCKET_ALL(sum));
    set_entry(s->sizes, row, crocket_sqrt(sum));
    crocket_each_end(s->trace);
}

/* It tries H itself, and then H with a shift just above rounding. Without pivoting, the pivots can
 * hide that H is singular. The diagonal of the inverse cannot. */
crocket_scalar qp_factor_cost(const qp_solver *s) {
    crocket_trace *trace = s->trace;
    const uint32_t n = s->w.rows;
    crocket_matrix factor = crocket_matrix_new(trace, CROCKET_REAL, n, n),
                   squares = new_column(trace, n);
    crocket_scalar least = times(s->epsilon, 16 + 4 * n),
                   is_definite = crocket_constant(trace, CROCKET_BOOL, 0);
    crocket_scalar attempt = crocket_loop(crocket_u32(trace, 2), CROCKET_ALL(is_definite));
    choose_shifts(s, crocket_mul(least, crocket_cast(attempt, CROCKET_REAL)));
    crocket_matrix_copy(trace, factor, s->given.h);
    crocket_scalar j = crocket_each(s->n);
    crocket_write(factor, j, j, crocket_add(crocket_read(factor, j, j), entry(s->shifts, j)));
    crocket_each_end(trace);
    is_definite = crocket_ldl(trace, factor);
    invert_factor(s, factor, squares);

    j = crocket_map(s->n);
    crocket_scalar condition = crocket_mul(crocket_read(s->given.h, j, j), entry(squares, j));
    crocket_scalar is_near_singular = crocket_reduce_any(
        crocket_not(crocket_less(crocket_mul(condition, least), crocket_real(trace, 1))),
        (crocket_array){0});
    crocket_loop_end_if(crocket_and(is_definite, crocket_not(is_near_singular)),
                        CROCKET_ALL(is_definite));
    measure_rows(s, squares);
    return is_definite;
}

/* Gram-Schmidt, which is as good as Householder's method if it is done twice (Giraud et al. 2005).
 */
static void orthogonalise(const qp_solver *s, crocket_scalar count, crocket_matrix v,
                          crocket_matrix factors) {
    crocket_trace *trace = s->trace;
    crocket_matrix shares = new_column(trace, s->q.rows);
    crocket_loop(crocket_u32(trace, 2), (crocket_array){0});
    crocket_multiply(trace, shares, CROCKET_PRODUCT(s->q, v));
    crocket_multiply(trace, v,
                     CROCKET_PRODUCT(s->q, shares, .transpose_a = true, .negate = true,
                                     .count = count, .plus = v));
    crocket_multiply(trace, factors,
                     CROCKET_PRODUCT(s->t, shares, .transpose_a = true, .negate = true,
                                     .count = count, .plus = factors));
    crocket_loop_end(trace, (crocket_array){0});
}

static crocket_scalar noise_of(const qp_solver *s, crocket_scalar count, crocket_matrix factors) {
    crocket_scalar sum = crocket_real(s->trace, 0), k = crocket_loop(count, CROCKET_ALL(sum));
    sum = crocket_mul_add(crocket_abs(entry(factors, k)), entry(s->sizes, entry(s->slots, k)), sum);
    crocket_loop_end(s->trace, CROCKET_ALL(sum));
    return crocket_mul(times(s->epsilon, 8), sum);
}

static void set_scaled_row(crocket_trace *trace, crocket_matrix matrix, crocket_scalar row,
                           crocket_matrix column, crocket_scalar scale) {
    crocket_scalar j = crocket_each(crocket_u32(trace, matrix.columns));
    crocket_write(matrix, row, j, crocket_mul(entry(column, j), scale));
    crocket_each_end(trace);
}

crocket_scalar qp_factor_slot(const qp_solver *s, crocket_scalar slot, qp_combination *nearest) {
    crocket_trace *trace = s->trace;
    crocket_matrix a = new_column(trace, s->w.rows), v = new_column(trace, s->w.rows);
    crocket_scalar row = entry(s->slots, slot), j = crocket_each(s->n);
    set_entry(a, j, crocket_read(s->given.a, row, j));
    crocket_each_end(trace);
    j = crocket_each(crocket_u32(trace, s->t.rows));
    set_entry(nearest->factors, j, crocket_cast(crocket_equal(j, slot), CROCKET_REAL));
    crocket_each_end(trace);
    crocket_multiply(trace, v, CROCKET_PRODUCT(s->w, a));
    orthogonalise(s, slot, v, nearest->factors);

    crocket_scalar square = crocket_real(trace, 0);
    j = crocket_loop(s->n, CROCKET_ALL(square));
    square = crocket_mul_add(entry(v, j), entry(v, j), square);
    crocket_loop_end(trace, CROCKET_ALL(square));
    nearest->noise = noise_of(s, plus(slot, 1), nearest->factors);
    crocket_scalar length = crocket_sqrt(square), zero = crocket_real(trace, 0);
    crocket_scalar is_new =
        crocket_and(crocket_less(nearest->noise, length), crocket_less(slot, s->n));
    crocket_scalar scale = crocket_select(is_new, crocket_div(crocket_like(zero, 1), length), zero);
    set_scaled_row(trace, s->q, slot, v, scale);
    set_scaled_row(trace, s->t, slot, nearest->factors, scale);
    return crocket_not(is_new);
}

/* With u = -W slopes and z = Q u + T excesses, the step is dx = W'(u - Q'z) and dy = T'z. If H is
 * small, u is huge beside the step. So a second pass takes out what the first one left. */
void qp_newton_step(const qp_solver *s, crocket_scalar count, crocket_matrix slopes,
                    crocket_matrix excesses, crocket_matrix dx, crocket_matrix dy) {
    crocket_trace *trace = s->trace;
    crocket_matrix u = new_column(trace, s->w.rows), z = new_column(trace, s->q.rows),
                   offsets = new_column(trace, s->q.rows), sum = new_column(trace, s->q.rows);
    crocket_multiply(trace, u, CROCKET_PRODUCT(s->w, slopes, .negate = true));
    crocket_multiply(trace, offsets, CROCKET_PRODUCT(s->t, excesses, .count = count));
    crocket_loop(crocket_u32(trace, 2), (crocket_array){0});
    crocket_multiply(trace, z, CROCKET_PRODUCT(s->q, u, .plus = offsets));
    crocket_multiply(
        trace, u,
        CROCKET_PRODUCT(s->q, z, .transpose_a = true, .negate = true, .count = count, .plus = u));
    add_column(trace, sum, z);
    crocket_loop_end(trace, (crocket_array){0});
    crocket_multiply(trace, dx, CROCKET_PRODUCT(s->w, u, .transpose_a = true));
    crocket_multiply(trace, dy, CROCKET_PRODUCT(s->t, sum, .transpose_a = true, .count = count));
}
