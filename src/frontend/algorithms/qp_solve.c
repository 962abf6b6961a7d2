/* crocket_qp_solve as an algorithm, for Python and the commands. It makes no use of the robot. */
#include "frontend/algorithms/algorithms.h"

#include <crocket/qp.h>
#include <math.h>

enum { SAMPLES = 4, MOST_ITERATIONS = 1000000 };

typedef struct {
    const char *name;
    size_t rows, columns; /* no columns make a vector */
    double diagonal, middle, spread;
} typical_matrix;

/* Random numbers are not convex, so tuning would time a solver that stops at once. */
static crocket_matrix matrix_input(crocket_trace *trace, typical_matrix typical) {
    const size_t columns = typical.columns ? typical.columns : 1, width = typical.rows * columns;
    double *rows = crocket_trace_allocate(trace, SAMPLES * width, sizeof *rows);
    for (size_t i = 0; i < SAMPLES * width; i++)
        rows[i] = (float)(typical.middle + typical.spread * (double)(i * i * 37 % 101) / 101 +
                          typical.diagonal * (i % width / columns == i % columns));
    crocket_port port = crocket_declare(trace, typical.name, CROCKET_INPUT, CROCKET_REAL,
                                        (crocket_shape){.rank = typical.columns ? 2 : 1,
                                                        .extent = {typical.rows, typical.columns}});
    crocket_suggest_samples(port, (crocket_samples){rows, SAMPLES});
    crocket_matrix matrix = crocket_matrix_new(trace, CROCKET_REAL, typical.rows, columns);
    crocket_matrix_load(trace, matrix, port, crocket_u32(trace, 0));
    return matrix;
}

/* Outside any loop, so that it can be a part. */
static void output_column(crocket_trace *trace, const char *name, crocket_matrix column) {
    crocket_array values = crocket_array_new(trace, column.rows);
    for (uint32_t i = 0; i < column.rows; i++)
        values.at[i] = crocket_read(column, crocket_u32(trace, i), crocket_u32(trace, 0));
    crocket_output(trace, name, values);
}

void trace_qp_solve(crocket_trace *trace, void *context) {
    (void)context;
    const int n_v = crocket_robot_describe(crocket_trace_robot(trace))->n_v;
    const unsigned n = crocket_trace_count(trace, "variables", 1, CROCKET_QP_MAX_VARIABLES,
                                           (unsigned)fmin(fmax(n_v, 1), CROCKET_QP_MAX_VARIABLES)),
                   m = crocket_trace_count(trace, "constraints", 1, CROCKET_QP_MAX_CONSTRAINTS, n);
    if (crocket_trace_failed(trace))
        return;
    crocket_qp qp = {.size = sizeof qp};
    qp.h = matrix_input(trace, (typical_matrix){"H", n, n, 1, 0, 0.5 / n});
    qp.g = matrix_input(trace, (typical_matrix){"g", n, 0, 0, -1, 2});
    qp.a = matrix_input(trace, (typical_matrix){"A", m, n, 0, -1, 2});
    qp.lower = matrix_input(trace, (typical_matrix){"lower", m, 0, 0, -0.5, -1});
    qp.upper = matrix_input(trace, (typical_matrix){"upper", m, 0, 0, 0.5, 1});
    if (is_given(trace, "iterations"))
        qp.iterations = read_count(trace, "iterations", "iterations", MOST_ITERATIONS, 100);
    crocket_qp_solution solution = crocket_qp_solve(trace, &qp);
    if (crocket_trace_failed(trace))
        return;
    output_column(trace, "x", solution.x);
    output_column(trace, "multipliers", solution.multipliers);
    output_u32(trace, "status", solution.status);
    if (crocket_trace_switch(trace, "iterations-used"))
        output_u32(trace, "iterations_used", solution.iterations);
}
