/* Shared memory, counted in cells of T. Time there is counted in epochs: the stretches between
 * barriers. */
#pragma once

#include "ir/ops.h"
#include "util/arena.h"

/* No GPU has more shared memory for one block. */
enum { MOST_SHARED_BYTES = 227 << 10 };

/* T may be a float, so a double takes two. */
static inline uint32_t cells_of_type(crocket_type type) {
    return type == CROCKET_F64 ? 2 : 1;
}

typedef struct {
    uint32_t size;
    uint32_t born, dies; /* the epochs of its first write and its last read */
    uint32_t first;      /* the cell that it is given */
} interval;

/* Gives each interval cells that no other has during its epochs, and returns the number of cells.
 * If all sizes are multiples of some number, so are all places. */
uint32_t colour_intervals(arena *memory, interval *intervals, uint32_t count);

/* Four cells are one 16-byte access, so fields that are read together are interleaved by fours. */
enum { QUAD = 4 };

static inline uint32_t rounded_to_quads(uint32_t cells) {
    return (cells + QUAD - 1) / QUAD * QUAD;
}
