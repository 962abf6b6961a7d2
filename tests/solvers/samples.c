/* Inputs with sample problems, since random ones would be neither definite nor stable. */
#include "solvers.h"

#include <math.h>
#include <stdlib.h>

static double entry_of(sample_kind kind, bool is_diagonal, size_t columns, double noise) {
    const double small = 0.1 * noise / sqrt((double)columns);
    switch (kind) {
    case SAMPLE_POSITIVE: return 5.5 + 4.5 * noise;
    case SAMPLE_SMALL: return small;
    case SAMPLE_NEAR_IDENTITY: return small + is_diagonal;
    case SAMPLE_DEFINITE: return is_diagonal ? 2 + noise / 2 : noise / (double)columns;
    default: return noise;
    }
}

crocket_port sampled_port(crocket_trace *trace, const char *name, sample_kind kind, size_t count,
                          size_t rows, size_t columns) {
    const size_t total = SAMPLE_PROBLEMS * count * rows * columns;
    double *values = crocket_trace_allocate(trace, total, sizeof *values);
    unsigned short state[3] = {1, 2, (unsigned char)name[0]};
    for (size_t i = 0; i < total; i++) {
        const size_t row = i / columns % rows, column = i % columns;
        if (kind == SAMPLE_DEFINITE && column < row)
            values[i] = values[i - (row - column) * (columns - 1)]; /* its mirror image */
        else
            values[i] = (float)entry_of(kind, row == column, columns, 2 * erand48(state) - 1);
    }
    const crocket_port port = crocket_declare(trace, name, CROCKET_INPUT, CROCKET_REAL,
                                              (crocket_shape){3, .extent = {count, rows, columns}});
    crocket_suggest_samples(port, (crocket_samples){values, SAMPLE_PROBLEMS});
    return port;
}

crocket_matrix sampled_matrix(crocket_trace *trace, const char *name, sample_kind kind, size_t rows,
                              size_t columns) {
    const crocket_matrix matrix = crocket_matrix_new(trace, CROCKET_REAL, rows, columns);
    crocket_matrix_load(trace, matrix, sampled_port(trace, name, kind, 1, rows, columns),
                        crocket_u32(trace, 0));
    return matrix;
}

crocket_scalar sampled_count(crocket_trace *trace, const char *name, unsigned most) {
    const double values[SAMPLE_PROBLEMS] = {round(0.7 * most), most, round(0.25 * most),
                                            round(0.45 * most)};
    const crocket_port port =
        crocket_declare(trace, name, CROCKET_INPUT, CROCKET_U32, (crocket_shape){0});
    crocket_suggest_samples(port, (crocket_samples){values, SAMPLE_PROBLEMS});
    return crocket_load(port, crocket_u32(trace, 0));
}
