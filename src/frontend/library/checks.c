#include "frontend/library/library.h"

bool require_shape(crocket_trace *trace, crocket_matrix matrix, size_t rows, size_t columns,
                   const char *call, const char *name) {
    if (!matrix.rows || !matrix.columns)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "%s: `%s` is no matrix", call, name);
    else if (matrix.rows != rows || matrix.columns != columns)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "%s: `%s` is %u x %u, and must be %zu x %zu",
                           call, name, matrix.rows, matrix.columns, rows, columns);
    return !crocket_trace_failed(trace);
}

bool require_system(crocket_trace *trace, crocket_matrix x, crocket_matrix factor, crocket_matrix b,
                    const char *call) {
    return require_shape(trace, factor, factor.rows, factor.rows, call, "factor") &&
           require_shape(trace, b, factor.rows, b.columns, call, "b") &&
           require_shape(trace, x, b.rows, b.columns, call, "x") &&
           require_that(trace, !is_same_matrix(x, factor), call, "`x` is the factor");
}
