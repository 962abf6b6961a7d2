#include "references.h"

#include <math.h>

const crocket_kernel *kernel_without_robot(crocket_trace_function *function, void *context) {
    return trace_kernel_with(parse_robot(chain_urdf(1, "continuous"), NULL), "test", function,
                             context, NULL);
}

crocket_scalar count_input(crocket_trace *trace) {
    const crocket_shape single = {0};
    return crocket_load(crocket_declare(trace, "count", CROCKET_INPUT, CROCKET_U32, single),
                        crocket_u32(trace, 0));
}

double *row_of(const problems *set, const char *port, size_t problem) {
    return port_values(set, port) + problem * port_width(set, port);
}

dense dense_of(const problems *set, const char *port, size_t problem, size_t rows, size_t columns) {
    return (dense){rows, columns, row_of(set, port, problem)};
}

dense dense_new(size_t rows, size_t columns) {
    return (dense){rows, columns, arena_zeroed(test_memory, rows * columns, sizeof(double))};
}

dense dense_copy(dense a) {
    return dense_add(a, 0, dense_new(a.rows, a.columns));
}

dense dense_transpose(dense a) {
    dense result = dense_new(a.columns, a.rows);
    for (size_t i = 0; i < a.rows * a.columns; i++)
        *entry(result, i % a.columns, i / a.columns) = a.at[i];
    return result;
}

dense dense_add(dense a, double scale, dense b) {
    dense result = dense_new(a.rows, a.columns);
    for (size_t i = 0; i < a.rows * a.columns; i++)
        result.at[i] = a.at[i] + scale * b.at[i];
    return result;
}

static void add_row(dense to, size_t row, double scale, dense from, size_t other) {
    for (size_t j = 0; j < to.columns; j++)
        *entry(to, row, j) += scale * *entry(from, other, j);
}

dense dense_product(dense a, dense b) {
    dense result = dense_new(a.rows, b.columns);
    for (size_t i = 0; i < a.rows; i++)
        for (size_t k = 0; k < a.columns; k++)
            add_row(result, i, *entry(a, i, k), b, k);
    return result;
}

dense dense_solve(dense a, dense b) {
    a = dense_copy(a);
    b = dense_copy(b);
    size_t *pivots = NEW(test_memory, size_t, a.rows);
    bool *is_used = NEW(test_memory, bool, a.rows);
    for (size_t j = 0; j < a.rows; j++) {
        double largest = 0;
        for (size_t i = 0; i < a.rows; i++)
            if (!is_used[i] && fabs(*entry(a, i, j)) > largest) {
                largest = fabs(*entry(a, i, j));
                pivots[j] = i;
            }
        is_used[pivots[j]] = true;
        for (size_t i = 0; i < a.rows; i++) {
            const double scale = i == pivots[j] ? 0 : -*entry(a, i, j) / *entry(a, pivots[j], j);
            add_row(a, i, scale, a, pivots[j]);
            add_row(b, i, scale, b, pivots[j]);
        }
    }
    dense x = dense_new(b.rows, b.columns);
    for (size_t j = 0; j < a.rows; j++)
        add_row(x, j, 1 / *entry(a, pivots[j], j), b, pivots[j]);
    return x;
}

uint32_t threefry_word(uint32_t seed, uint32_t stream, uint32_t index) {
    const uint32_t key[] = {seed, stream, seed ^ stream ^ 0x1BD11BDA};
    const unsigned turns[2][4] = {{13, 15, 26, 6}, {17, 29, 16, 24}};
    uint32_t x = index, y = 0;
    for (uint32_t group = 0; group < 5; group++) {
        x += key[group % 3];
        y += key[(group + 1) % 3] + group;
        for (const unsigned *turn = turns[group % 2]; turn < turns[group % 2] + 4; turn++) {
            x += y;
            y = (y << *turn | y >> (32 - *turn)) ^ x;
        }
    }
    return x + key[2];
}
