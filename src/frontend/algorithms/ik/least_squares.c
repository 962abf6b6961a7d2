/* Small damped least-squares problems, in plain scalars, so that zeros fold. */
#include "frontend/algorithms/ik/ik.h"

linear_system empty_system(crocket_trace *trace, size_t most_rows, size_t columns) {
    return (linear_system){{crocket_array_new(trace, most_rows * columns).at, 0},
                           {crocket_array_new(trace, most_rows).at, 0}};
}

void add_row(linear_system *system, crocket_scalar residual, const crocket_motion *columns,
             size_t count, int row) {
    system->residual.at[system->residual.count++] = residual;
    for (size_t i = 0; i < count; i++)
        system->jacobian.at[system->jacobian.count++] =
            row < 3 ? columns[i].linear.at[row] : columns[i].angular.at[row - 3];
}

/* `count` vectors of a matrix: its rows or its columns. */
typedef struct {
    const crocket_scalar *at;
    size_t count, stride, length, step;
} vectors;

static vectors rows_of(linear_system system, size_t columns) {
    return (vectors){system.jacobian.at, system.residual.count, columns, columns, 1};
}

static vectors transposed(vectors v) {
    return (vectors){v.at, v.length, v.step, v.count, v.stride};
}

static crocket_scalar entry(vectors v, size_t which, size_t place) {
    return v.at[which * v.stride + place * v.step];
}

static crocket_array minus_product(crocket_trace *trace, vectors v, crocket_array x,
                                   crocket_scalar zero) {
    crocket_array product = repeated(trace, zero, v.count);
    for (size_t i = 0; i < v.count; i++)
        for (size_t k = 0; k < v.length; k++)
            product.at[i] = crocket_mul_add(crocket_neg(entry(v, i, k)), x.at[k], product.at[i]);
    return product;
}

/* Solves (V G V' + diag(damping)) x = b by L D L'. No pivot is less than its damping, and holding
 * it to that keeps rounding from turning its sign. */
static crocket_array solve_gram(crocket_trace *trace, vectors v, crocket_array gains,
                                crocket_array damping, crocket_array b) {
    size_t n = v.count;
    crocket_array lower = crocket_array_new(trace, n * n), x = copy_of(trace, b);
#define A(i, j) lower.at[(i)*n + (j)]
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j <= i; j++) {
            A(i, j) = i == j ? damping.at[i] : crocket_like(b.at[i], 0);
            for (size_t k = 0; k < v.length; k++)
                A(i, j) = crocket_mul_add(crocket_mul(gains.at[k], entry(v, i, k)), entry(v, j, k),
                                          A(i, j));
        }
    }

    /* Column k becomes that of -L. */
    for (size_t k = 0; k < n; k++) {
        crocket_scalar inverse_pivot = crocket_reciprocal(crocket_max(A(k, k), damping.at[k]));
        for (size_t i = n - 1; i > k; i--) {
            crocket_scalar factor = crocket_neg(crocket_mul(A(i, k), inverse_pivot));
            for (size_t j = k + 1; j <= i; j++)
                A(i, j) = crocket_mul_add(factor, A(j, k), A(i, j));
            x.at[i] = crocket_mul_add(factor, x.at[k], x.at[i]);
            A(i, k) = factor;
        }
        x.at[k] = crocket_mul(x.at[k], inverse_pivot);
    }
    for (size_t k = n; k-- > 0;)
        for (size_t i = n - 1; i > k; i--)
            x.at[k] = crocket_mul_add(A(i, k), x.at[i], x.at[k]);
#undef A
    return x;
}

crocket_array damped_step(crocket_trace *trace, linear_system system, crocket_array row_damping,
                          crocket_array column_gains, crocket_array from) {
    vectors rows = rows_of(system, column_gains.count);
    crocket_array y = solve_gram(trace, rows, column_gains, row_damping, system.residual);
    crocket_array step = minus_product(trace, transposed(rows), y, crocket_like(y.at[0], 0));
    for (size_t i = 0; i < step.count; i++)
        step.at[i] = crocket_mul_add(column_gains.at[i], step.at[i], from.at[i]);
    return step;
}

/* (J' L^-1 J + G^-1) x = -J' L^-1 r */
crocket_array damped_step_by_columns(crocket_trace *trace, linear_system system,
                                     crocket_array row_damping, crocket_array column_gains,
                                     crocket_array from) {
    vectors columns = transposed(rows_of(system, column_gains.count));
    crocket_scalar zero = crocket_like(system.residual.at[0], 0);
    crocket_array weights = copy_of(trace, row_damping), weighted = copy_of(trace, system.residual),
                  damping = copy_of(trace, column_gains);
    for (size_t row = 0; row < weights.count; row++) {
        weights.at[row] = crocket_reciprocal(weights.at[row]);
        weighted.at[row] = crocket_mul(weights.at[row], weighted.at[row]);
    }
    for (size_t i = 0; i < damping.count; i++)
        damping.at[i] = crocket_reciprocal(crocket_max(damping.at[i], crocket_like(zero, 1e-24)));
    crocket_array step =
        solve_gram(trace, columns, weights, damping, minus_product(trace, columns, weighted, zero));
    for (size_t i = 0; i < step.count; i++)
        step.at[i] = crocket_add(
            from.at[i], crocket_select(crocket_less(zero, column_gains.at[i]), step.at[i], zero));
    return step;
}

crocket_array normal_step(crocket_trace *trace, linear_system system,
                          crocket_array column_damping) {
    vectors columns = transposed(rows_of(system, column_damping.count));
    crocket_scalar example = system.residual.at[0];
    return solve_gram(trace, columns, repeated(trace, crocket_like(example, 1), columns.length),
                      column_damping,
                      minus_product(trace, columns, system.residual, crocket_like(example, 0)));
}
