/* Small dense matrices of plain reals, for the derivative of an answer. */
#include "frontend/algorithms/ik/dense.h"

dense_matrix zero_matrix(crocket_trace *trace, size_t rows, size_t columns) {
    return (dense_matrix){trace, crocket_zeros(trace, rows * columns), rows, columns};
}

dense_matrix transpose_of(dense_matrix a) {
    dense_matrix t = zero_matrix(a.trace, a.columns, a.rows);
    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < a.columns; j++)
            row_of(t, j).at[i] = row_of(a, i).at[j];
    return t;
}

crocket_array times(dense_matrix a, crocket_array x) {
    crocket_array y = crocket_zeros(a.trace, a.rows);
    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < a.columns; j++)
            y.at[i] = crocket_mul_add(row_of(a, i).at[j], x.at[j], y.at[i]);
    return y;
}

crocket_array transpose_times(dense_matrix a, crocket_array x) {
    return times(transpose_of(a), x);
}

crocket_array scaled_by(crocket_trace *trace, crocket_array x, crocket_array factors) {
    x = copy_of(trace, x);
    for (size_t i = 0; i < x.count; i++)
        x.at[i] = crocket_mul(x.at[i], factors.at[i]);
    return x;
}

crocket_array across_rows(dense_matrix q, crocket_array x) {
    return step_between(q.trace, transpose_times(q, times(q, x)), x);
}

static void scale(crocket_array x, crocket_scalar factor) {
    for (size_t i = 0; i < x.count; i++)
        x.at[i] = crocket_mul(x.at[i], factor);
}

/* Gram and Schmidt's method. A second pass keeps the rows orthogonal however near a singular pose
 * is. The same steps turn the identity into K. */
row_basis basis_of_rows(dense_matrix a, crocket_array is_used) {
    crocket_trace *trace = a.trace;
    row_basis b = {zero_matrix(trace, a.rows, a.columns), zero_matrix(trace, a.rows, a.rows)};
    for (size_t i = 0; i < a.rows; i++) {
        crocket_array row = copy_of(trace, row_of(a, i)), steps = crocket_zeros(trace, a.rows);
        steps.at[i] = crocket_real(trace, 1);
        for (int pass = 0; pass < 2; pass++) {
            crocket_array parts = times(b.q, row);
            row = step_between(trace, transpose_times(b.q, parts), row);
            steps = step_between(trace, transpose_times(b.k, parts), steps);
        }
        crocket_scalar inverse = crocket_select(
            is_used.at[i], crocket_reciprocal_sqrt(squared_norm(row, crocket_real(trace, 1e-30))),
            crocket_real(trace, 0));
        scale(row, inverse);
        scale(steps, inverse);
        assign(row_of(b.q, i), row);
        assign(row_of(b.k, i), steps);
    }
    return b;
}

/* Gauss and Jordan's method, in place. */
crocket_scalar invert_definite(dense_matrix a, double least_pivot) {
    crocket_scalar is_definite = crocket_constant(a.trace, CROCKET_BOOL, true);
    for (size_t k = 0; k < a.rows; k++) {
        crocket_array row = row_of(a, k);
        crocket_scalar pivot = row.at[k];
        is_definite =
            crocket_and(is_definite, crocket_less(crocket_like(pivot, least_pivot), pivot));
        row.at[k] = crocket_like(pivot, 1);
        scale(row, crocket_reciprocal(pivot));
        for (size_t i = 0; i < a.rows; i++) {
            if (i == k)
                continue;
            crocket_array other = row_of(a, i);
            crocket_scalar factor = crocket_neg(other.at[k]);
            other.at[k] = crocket_like(pivot, 0);
            assign(other, scale_add(a.trace, row, factor, other));
        }
    }
    return is_definite;
}
