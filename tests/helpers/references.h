/* Plain C to compare the library and the solvers with. */
#pragma once

#include "helpers.h"

/* Of a trace function that makes no use of its robot. */
const crocket_kernel *kernel_without_robot(crocket_trace_function *function, void *context);

/* Declares the u32 input `count`, and loads it. */
crocket_scalar count_input(crocket_trace *trace);

/* A matrix, row by row. Each function makes a new one. */
typedef struct {
    size_t rows, columns;
    double *at;
} dense;

static inline double *entry(dense m, size_t row, size_t column) {
    return &m.at[row * m.columns + column];
}

/* One problem's values of a port. */
double *row_of(const problems *set, const char *port, size_t problem);
dense dense_of(const problems *set, const char *port, size_t problem, size_t rows, size_t columns);

dense dense_new(size_t rows, size_t columns);
dense dense_copy(dense a);
dense dense_transpose(dense a);
dense dense_add(dense a, double scale, dense b); /* a + scale b */
dense dense_product(dense a, dense b);
dense dense_solve(dense a, dense b); /* by Gauss and Jordan, with partial pivoting */

/* The first word of Threefry-2x32-20, for the key (seed, stream) and the counter (index, 0). */
uint32_t threefry_word(uint32_t seed, uint32_t stream, uint32_t index);
