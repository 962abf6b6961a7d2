/* Linear algebra on matrices. It is traced as loops that lanes share, so the code stays short at
 * any size. A vector is a matrix of one column. docs/solvers.md is the guide. */
#ifndef CROCKET_LINALG_H
#define CROCKET_LINALG_H

#include "matrix.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Products ---- */

/* plus + A diag(weights) B. Fields that are left zero take no part. */
typedef struct crocket_product {
    size_t size;
    crocket_matrix a, b;
    bool transpose_a, transpose_b;
    bool negate;            /* subtracts the product */
    crocket_matrix weights; /* a column, with a row for each of B's */
    crocket_scalar count;   /* a u32: only so many of A's columns and B's rows are used */
    crocket_matrix plus;    /* of the result's shape; it may be the result itself */
} crocket_product;

/* For C: CROCKET_PRODUCT(a, b), and then any other fields by name. */
#define CROCKET_PRODUCT(first, ...)                                                                \
    (&(crocket_product){.size = sizeof(crocket_product), .a = (first), .b = __VA_ARGS__})

/* Writes the product to `result`, which is none of a, b and weights. An element starts from
 * `plus`, and gains its terms in order, each by one multiply-add. */
void crocket_multiply(crocket_trace *trace, crocket_matrix result, const crocket_product *product);

/* ---- Symmetric systems ---- */

/* Factors a symmetric matrix in place as L D L', without pivoting. It needs only the lower
 * triangle, and leaves D on the diagonal, the rest of L below it, and nothing of use above it.
 * Gives a bool: whether all of D is positive, and so the matrix positive definite. */
crocket_scalar crocket_ldl(crocket_trace *trace, crocket_matrix matrix);

/* Solves L D L' x = b for each column of `b`. `factor` is from crocket_ldl; `x` may be `b`. */
void crocket_ldl_solve(crocket_trace *trace, crocket_matrix x, crocket_matrix factor,
                       crocket_matrix b);

/* Where a symmetric matrix may be other than zero. It ends with the trace. */
typedef struct crocket_sparsity crocket_sparsity;

/* `is_nonzero` has `size` rows of `size` flags, for a size up to 512. One of a mirrored pair is
 * enough, and the diagonal always counts. The unknowns are eliminated by least degree, which keeps
 * all the zeros of a robot's mass matrix. */
const crocket_sparsity *crocket_sparsity_new(crocket_trace *trace, size_t size,
                                             const bool *is_nonzero);

/* As crocket_ldl and crocket_ldl_solve, but they skip the zeros. The matrix must hold both of its
 * triangles, and zeros outside the pattern. Its factor has D on the diagonal, and is otherwise of
 * use only to crocket_sparse_ldl_solve with the same pattern. */
crocket_scalar crocket_sparse_ldl(crocket_trace *trace, crocket_matrix matrix,
                                  const crocket_sparsity *pattern);
void crocket_sparse_ldl_solve(crocket_trace *trace, crocket_matrix x, crocket_matrix factor,
                              crocket_matrix b, const crocket_sparsity *pattern);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
