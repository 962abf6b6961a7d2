/* Turning a column-major port of a function into a row-major one, so that its elements land where
 * they belong in the rows of a matrix. */
#pragma once

#include "ir/outline.h"

static inline bool ir_is_column_major(const crocket_port_info *port) {
    return port->rank >= 2 && port->strides[port->rank - 1] != 1;
}

/* A copy in which that port, which is no table, is row-major. Constant indices fold, so they cost
 * nothing. Null if the graph hands the port on to a call, or if an each that stores to it could no
 * longer be proved. */
const ir_outline *ir_row_major(arena *memory, const ir_outline *outline, uint32_t port);
