/* A tile is a few rows and columns of a matrix, which one round of two nested eaches holds in
 * registers. For each term of a product, r x c elements then take r + c reads in place of 2 r c.
 * Its size changes no result. */
#pragma once

#include "frontend/library/library.h"

enum { MOST_TILE_SIDE = 6 };

/* `count` tiles of `side` rows or columns each, from `first`, a multiple of the side, on. The last
 * may hang over the matrix's edge. */
typedef struct {
    crocket_scalar first, count;
    uint32_t side;
} tile_range;

typedef struct {
    uint32_t side;
    crocket_scalar at[MOST_TILE_SIDE];
    crocket_scalar within[MOST_TILE_SIDE]; /* the same, but stopped at the edge */
} tile_axis;

typedef struct {
    crocket_trace *trace;
    crocket_matrix target;
    tile_axis rows, columns;
    crocket_array values; /* row by row */
} tile;

typedef struct {
    crocket_matrix matrix;
    bool is_transposed;
} tile_operand;

crocket_scalar operand_entry(tile_operand x, crocket_scalar i, crocket_scalar j);

/* All of `size` rows or columns. */
tile_range whole_range(crocket_trace *trace, uint32_t size, uint32_t side);

/* The side that cuts `size` into at most 16 tiles, if any does: a block has about 16 x 16 lanes. */
uint32_t tile_side_for(uint32_t size);

/* Opens both eaches. The values are zeros. A range of columns without a count ends with the tile on
 * the diagonal. */
tile tile_open(crocket_trace *trace, crocket_matrix target, tile_range rows, tile_range columns);

void tile_read(tile *t, crocket_matrix source);

/* values(i, j) += scale a(i, k) b(k, j) */
void tile_add_term(tile *t, crocket_scalar scale, tile_operand a, tile_operand b, crocket_scalar k);

/* Writes the values to the target, and ends both eaches. */
void tile_close(const tile *t);
