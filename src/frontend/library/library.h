/* What the library's files share. Like a user's code, they have only the public tracing calls. */
#pragma once

#include "frontend/library/shorthands.h"

/* ---- Checks: each fails the trace if need be, and says whether to go on ---- */

/* `call` is the public function, and `name` its parameter. */
static inline bool require_that(crocket_trace *trace, bool holds, const char *call,
                                const char *problem) {
    if (!holds)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "%s: %s", call, problem);
    return holds && !crocket_trace_failed(trace);
}

static inline bool require_count(crocket_trace *trace, crocket_scalar count, const char *call) {
    return require_that(trace, crocket_type_of(count) == CROCKET_U32, call,
                        "`count` must be a u32");
}

bool require_shape(crocket_trace *trace, crocket_matrix matrix, size_t rows, size_t columns,
                   const char *call, const char *name);
bool require_system(crocket_trace *trace, crocket_matrix x, crocket_matrix factor, crocket_matrix b,
                    const char *call);

static inline bool is_same_matrix(crocket_matrix a, crocket_matrix b) {
    return a.trace == b.trace && a.id == b.id;
}

/* ---- Indices ---- */

static inline uint32_t divide_rounding_up(uint32_t a, uint32_t b) {
    return (a + b - 1) / b;
}

static inline crocket_type element_type(crocket_trace *trace, crocket_matrix matrix) {
    return crocket_type_of(entry(matrix, crocket_u32(trace, 0)));
}

/* ---- ldl.c ---- */

crocket_scalar has_positive_diagonal(crocket_trace *trace, crocket_matrix matrix);
