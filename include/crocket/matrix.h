/* Memory that a trace can write and read back, and loops over it that lanes can share.
 * docs/solvers.md is the guide. */
#ifndef CROCKET_MATRIX_H
#define CROCKET_MATRIX_H

#include "trace.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Matrices ---- */

/* A table of values with a fixed capacity, indexed at run time. Copies of the handle mean the same
 * memory. It lasts until the loop, branch or map in which it was made ends. */
typedef struct crocket_matrix {
    uint32_t trace, id;
    uint32_t rows, columns;
} crocket_matrix;

/* Zeros of any type but bool, at most 2^24 of them. In a loop, each round gets new zeros. */
crocket_matrix crocket_matrix_new(crocket_trace *trace, crocket_type type, size_t rows,
                                  size_t columns);

/* By u32 row and column. Out of range, a read gives 0 and a write does nothing; a constant that is
 * out of range fails the trace. A map may write only to matrices that were made in it. */
crocket_scalar crocket_read(crocket_matrix matrix, crocket_scalar row, crocket_scalar column);
void crocket_write(crocket_matrix matrix, crocket_scalar row, crocket_scalar column,
                   crocket_scalar value);

/* ---- Each ---- */

/* Runs the steps up to crocket_each_end `count` times, and returns the u32 index k. The rounds may
 * run at once, so no round may touch what another writes. crocket_each_end proves that, or fails
 * the trace: round k writes rows, or columns, or elements of an output, of the form
 * base + c k + (0 to c - 1), and reads only its own, or those that no round writes. */
crocket_scalar crocket_each(crocket_scalar count);
void crocket_each_end(crocket_trace *trace);

/* ---- Races ---- */

/* As crocket_race_end. `*kept` is a matrix that each round made before its loop, and is replaced by
 * one outside the map that holds the chosen round's. A block runs its rounds one after another. */
crocket_scalar crocket_race_end_keeping(crocket_scalar has_won, crocket_scalar rank,
                                        crocket_array state, crocket_matrix *kept);

/* ---- Whole matrices ---- */

/* `to` becomes `from`, which has its shape and type. */
void crocket_matrix_copy(crocket_trace *trace, crocket_matrix to, crocket_matrix from);

/* An element of a matrix, as the first of a block. The row and the column are u32s. */
typedef struct crocket_corner {
    crocket_matrix matrix;
    crocket_scalar row, column;
} crocket_corner;

/* Copies a block of `rows` by `columns` elements between matrices of one type. Within one matrix,
 * the trace fails unless it can prove that the two blocks do not overlap. Elements out of range
 * behave as in crocket_read and crocket_write. */
void crocket_copy_block(crocket_trace *trace, crocket_corner to, crocket_corner from, size_t rows,
                        size_t columns);

/* Load or store all of a matrix, row by row, from the port's element `first` (a u32) on. Past the
 * port's end, they do as crocket_load and crocket_store do. */
void crocket_matrix_load(crocket_trace *trace, crocket_matrix matrix, crocket_port port,
                         crocket_scalar first);
void crocket_matrix_store(crocket_trace *trace, crocket_port port, crocket_scalar first,
                          crocket_matrix matrix);

/* Declare an input of reals and load it, or an output of the matrix's type and store it. The port
 * has the matrix's shape, and is a vector if there is one column. */
crocket_matrix crocket_matrix_input(crocket_trace *trace, const char *name, size_t rows,
                                    size_t columns);
void crocket_matrix_output(crocket_trace *trace, const char *name, crocket_matrix matrix);

/* ---- Sums, compaction and scattering ---- */

typedef struct crocket_sum crocket_sum;

/* Opens a sum of `count` terms, a u32 below 2^31, and sets `*index` to the term's number k. The
 * steps up to crocket_sum_end add term k to each of `totals`, which afterwards hold their first
 * values plus the sums. Lanes share the work: term k goes to partial sum k mod `parts`, a power of
 * two up to 1024, and then the upper half of the partial sums is added to the lower until one is
 * left. So `parts` decides the rounding, and the tier does not. */
crocket_sum *crocket_sum_begin(crocket_trace *trace, crocket_scalar count, unsigned parts,
                               crocket_array totals, crocket_scalar *index);
void crocket_sum_end(crocket_sum *sum);

/* Lists, in order, those of the first `count` rows of the column `keep` that are not zero. Their
 * numbers go to the first rows of the u32 column `indices`, whose other rows stay as they are.
 * Gives how many there are, even if `indices` has room for fewer. */
crocket_scalar crocket_compact(crocket_trace *trace, crocket_matrix indices, crocket_matrix keep,
                               crocket_scalar count);

/* Adds row k of `values` to row indices[k] of `target`, for each k below `count` in turn. `indices`
 * is a u32 column, and one that is out of range adds nothing. Each row of the target looks through
 * all the indices, so the work is the target's size times `count`. */
void crocket_scatter_add(crocket_trace *trace, crocket_matrix target, crocket_matrix indices,
                         crocket_matrix values, crocket_scalar count);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
