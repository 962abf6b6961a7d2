/* Newton's method as a contact solver has it. From x = 0, it minimises
 *
 *     x'M x / 2 + f'x + the sum over the rows of D_k min(0, r_k)^2 / 2,    where r = J x + b. */
#include "solvers.h"

newton_size full_newton = {NEWTON_UNKNOWNS, NEWTON_MOST_ROWS, NEWTON_ITERATIONS},
            small_newton = {9, 20, 2};

/* A row weighs in only while its residual is negative. */
static void weigh_rows(crocket_trace *trace, crocket_matrix W, crocket_matrix D, crocket_matrix r,
                       crocket_scalar rows) {
    const crocket_scalar k = crocket_each(rows), first = crocket_u32(trace, 0),
                         zero = crocket_real(trace, 0);
    const crocket_scalar is_active = crocket_less(crocket_read(r, k, first), zero);
    crocket_write(W, k, first, crocket_select(is_active, crocket_read(D, k, first), zero));
    crocket_each_end(trace);
}

static void subtract(crocket_trace *trace, crocket_matrix x, crocket_matrix step) {
    const crocket_scalar i = crocket_each(crocket_u32(trace, x.rows)),
                         first = crocket_u32(trace, 0);
    crocket_write(x, i, first,
                  crocket_sub(crocket_read(x, i, first), crocket_read(step, i, first)));
    crocket_each_end(trace);
}

/* The sum of min(0, r_k)^2. */
static crocket_scalar violation_of(crocket_trace *trace, crocket_matrix r, crocket_scalar rows) {
    crocket_scalar total = crocket_real(trace, 0), k;
    crocket_sum *sum = crocket_sum_begin(trace, rows, 32, CROCKET_ALL(total), &k);
    const crocket_scalar depth =
        crocket_min(crocket_read(r, k, crocket_u32(trace, 0)), crocket_real(trace, 0));
    total = crocket_mul_add(depth, depth, total);
    crocket_sum_end(sum);
    return total;
}

void trace_newton(crocket_trace *trace, void *context) {
    const newton_size *size = context;
    const unsigned n = size->unknowns, most = size->most_rows;
    const crocket_scalar rows =
        crocket_min(sampled_count(trace, "rows", most), crocket_u32(trace, most));
    const crocket_matrix M = sampled_matrix(trace, "M", SAMPLE_DEFINITE, n, n),
                         f = sampled_matrix(trace, "f", SAMPLE_SIGNED, n, 1),
                         J = sampled_matrix(trace, "J", SAMPLE_SIGNED, most, n),
                         D = sampled_matrix(trace, "D", SAMPLE_POSITIVE, most, 1),
                         b = sampled_matrix(trace, "b", SAMPLE_SIGNED, most, 1);
    const crocket_matrix x = crocket_matrix_new(trace, CROCKET_REAL, n, 1),
                         g = crocket_matrix_new(trace, CROCKET_REAL, n, 1),
                         H = crocket_matrix_new(trace, CROCKET_REAL, n, n),
                         r = crocket_matrix_new(trace, CROCKET_REAL, most, 1),
                         W = crocket_matrix_new(trace, CROCKET_REAL, most, 1);

    crocket_loop(crocket_u32(trace, size->iterations), (crocket_array){0});
    crocket_multiply(trace, r, CROCKET_PRODUCT(J, x, .plus = b));
    weigh_rows(trace, W, D, r, rows);
    /* The gradient g = M x + f + J'W r, and the Hessian H = M + J'W J. */
    crocket_multiply(trace, g, CROCKET_PRODUCT(M, x, .plus = f));
    crocket_multiply(
        trace, g,
        CROCKET_PRODUCT(J, r, .transpose_a = true, .weights = W, .count = rows, .plus = g));
    crocket_multiply(
        trace, H,
        CROCKET_PRODUCT(J, J, .transpose_a = true, .weights = W, .count = rows, .plus = M));
    crocket_ldl(trace, H);
    crocket_ldl_solve(trace, g, H, g);
    subtract(trace, x, g);
    crocket_loop_end(trace, (crocket_array){0});

    crocket_matrix_output(trace, "x", x);
    crocket_multiply(trace, r, CROCKET_PRODUCT(J, x, .plus = b));
    crocket_scalar violation = violation_of(trace, r, rows);
    crocket_output(trace, "violation", CROCKET_ALL(violation));
}
