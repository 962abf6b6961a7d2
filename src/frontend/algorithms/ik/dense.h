/* Small dense matrices of plain reals, for the derivative of an answer. */
#pragma once

#include "frontend/algorithms/algorithms.h"

typedef struct {
    crocket_trace *trace;
    crocket_array entries; /* row by row */
    size_t rows, columns;
} dense_matrix;

static inline crocket_array row_of(dense_matrix a, size_t row) {
    return (crocket_array){a.entries.at + row * a.columns, a.columns};
}

dense_matrix zero_matrix(crocket_trace *trace, size_t rows, size_t columns);
dense_matrix transpose_of(dense_matrix a);
crocket_array times(dense_matrix a, crocket_array x);
crocket_array transpose_times(dense_matrix a, crocket_array x);
crocket_array scaled_by(crocket_trace *trace, crocket_array x, crocket_array factors);

/* x - Q' Q x, for a Q with orthonormal rows. */
crocket_array across_rows(dense_matrix q, crocket_array x);

/* K A = Q, where K is triangular and Q has orthonormal rows. So the pseudoinverse of A is Q' K, and
 * |K| is about the inverse of its least singular value. */
typedef struct {
    dense_matrix q, k;
} row_basis;

/* A row that is not used gives a row of zeros in both. */
row_basis basis_of_rows(dense_matrix a, crocket_array is_used);

/* Inverts a symmetric matrix in place. The result is of use only if this gives true, which says
 * that every pivot was greater than `least_pivot`. */
crocket_scalar invert_definite(dense_matrix a, double least_pivot);
