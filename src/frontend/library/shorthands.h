/* Arithmetic with a constant, which takes the other operand's type, and the entries of a column. */
#pragma once

#include <crocket/linalg.h>

static inline crocket_scalar times(crocket_scalar x, double factor) {
    return crocket_mul(x, crocket_like(x, factor));
}

static inline crocket_scalar plus(crocket_scalar x, double term) {
    return crocket_add(x, crocket_like(x, term));
}

static inline crocket_scalar at_least(crocket_scalar x, double least) {
    return crocket_max(x, crocket_like(x, least));
}

static inline crocket_scalar at_most(crocket_scalar x, double most) {
    return crocket_min(x, crocket_like(x, most));
}

/* Of a matrix with one column. */
static inline crocket_scalar entry(crocket_matrix column, crocket_scalar row) {
    return crocket_read(column, row, crocket_like(row, 0));
}

static inline void set_entry(crocket_matrix column, crocket_scalar row, crocket_scalar value) {
    crocket_write(column, row, crocket_like(row, 0), value);
}
