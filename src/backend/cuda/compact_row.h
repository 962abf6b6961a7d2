/* An output's row without its repeats. A symmetric matrix holds most values twice, and a sparse one
 * is mostly zeros, so 32 such rows fit in shared memory where whole ones would not. */
#pragma once

#include "ir/outline.h"

typedef struct {
    uint32_t cells;
    uint32_t *places; /* by element: twice its cell, plus 1 if its store is the one that fills it */
} compact_row;

/* For a port of an unrolled graph that is not among its ir_ordered_ports. */
const compact_row *compact_row_of(arena *memory, const ir_outline *unrolled, uint32_t port);
