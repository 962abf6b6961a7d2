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

/* By u32 row and column. Out of range, a read gives 0 and a write does nothing. A map may write
 * only to matrices that were made in it. */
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

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
