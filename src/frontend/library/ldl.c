/* Dense L D L' and its solves, a block of columns at a time. A block is straight code, and lanes
 * meet two or three times for each block rather than for each column. */
#include "frontend/library/tile.h"

/* The columns in a block, and the tiles that it updates. A tile's side must divide the block. */
enum { FACTOR_BLOCK = 4, FACTOR_TILE = 2, SOLVE_BLOCK = 6, SOLVE_TILE = 3 };

/* Block number `index` has the columns from `first` on. Only the last is short. */
typedef struct {
    crocket_scalar index, first;
    uint32_t size;
    bool is_last;
} column_block;

static column_block block_at(crocket_scalar index, uint32_t full_size) {
    return (column_block){index, times(index, full_size), .size = full_size};
}

static uint32_t blocks_before_last(uint32_t n, uint32_t full_size) {
    return (n - 1) / full_size;
}

static column_block last_block(crocket_trace *trace, uint32_t n, uint32_t full_size) {
    const uint32_t index = blocks_before_last(n, full_size);
    return (column_block){crocket_u32(trace, index), crocket_u32(trace, index * full_size),
                          n - index * full_size, true};
}

static tile_range rows_after(column_block block, uint32_t n, uint32_t side) {
    const uint32_t tiles = block.size / side;
    const crocket_scalar passed = times(plus(block.index, 1), tiles),
                         count =
                             crocket_sub(crocket_like(passed, divide_rounding_up(n, side)), passed);
    return (tile_range){plus(block.first, block.size), count, side};
}

static tile_range rows_before(column_block block, uint32_t side) {
    const uint32_t tiles = SOLVE_BLOCK / side;
    return (tile_range){crocket_like(block.index, 0), times(block.index, tiles), side};
}

/* ---- Factoring ---- */

/* The factor of a block on the diagonal. */
typedef struct {
    crocket_scalar l[FACTOR_BLOCK][FACTOR_BLOCK], d[FACTOR_BLOCK], inverse_d[FACTOR_BLOCK];
} small_factor;

/* w_j = a(row, j) - sum over k < j of w_k l(j, k), which is l(row, j) d_j. */
static crocket_scalar scaled_entry(crocket_matrix a, column_block block, const small_factor *f,
                                   crocket_scalar row, uint32_t j, const crocket_scalar *w) {
    crocket_scalar sum = crocket_read(a, row, plus(block.first, j));
    for (uint32_t k = 0; k < j; k++)
        sum = crocket_mul_add(crocket_neg(w[k]), f->l[j][k], sum);
    return sum;
}

static small_factor factor_diagonal(crocket_matrix a, column_block block) {
    small_factor f = {0};
    for (uint32_t i = 0; i < block.size; i++) {
        crocket_scalar w[FACTOR_BLOCK] = {0};
        for (uint32_t j = 0; j < i; j++) {
            w[j] = scaled_entry(a, block, &f, plus(block.first, i), j, w);
            f.l[i][j] = crocket_mul(w[j], f.inverse_d[j]);
        }
        f.d[i] = scaled_entry(a, block, &f, plus(block.first, i), i, w);
        f.inverse_d[i] = crocket_reciprocal(f.d[i]);
    }
    return f;
}

static void factor_block(crocket_trace *trace, crocket_matrix a, column_block block) {
    const small_factor f = factor_diagonal(a, block);

    /* The block's columns of L. The rows on the diagonal come out as they did just now. */
    const crocket_scalar down = crocket_each(crocket_sub(crocket_u32(trace, a.rows), block.first)),
                         row = crocket_add(block.first, down);
    crocket_scalar w[FACTOR_BLOCK] = {0};
    for (uint32_t j = 0; j < block.size; j++)
        w[j] = scaled_entry(a, block, &f, row, j, w);
    for (uint32_t j = 0; j < block.size; j++)
        crocket_write(a, row, plus(block.first, j),
                      crocket_select(crocket_equal(down, crocket_u32(trace, j)), w[j],
                                     crocket_mul(w[j], f.inverse_d[j])));
    crocket_each_end(trace);
    if (block.is_last)
        return;

    /* The rest of the triangle loses their part of L D L'. */
    const tile_range rest = rows_after(block, a.rows, FACTOR_TILE);
    tile t = tile_open(trace, a, rest, (tile_range){rest.first, .side = FACTOR_TILE});
    tile_read(&t, a);
    for (uint32_t k = 0; k < block.size; k++)
        tile_add_term(&t, crocket_neg(f.d[k]), (tile_operand){a, false}, (tile_operand){a, true},
                      plus(block.first, k));
    tile_close(&t);
}

crocket_scalar has_positive_diagonal(crocket_trace *trace, crocket_matrix matrix) {
    const crocket_scalar i = crocket_map(crocket_u32(trace, matrix.rows)),
                         d = crocket_read(matrix, i, i);
    const crocket_scalar is_bad = crocket_not(crocket_less(crocket_like(d, 0), d));
    return crocket_not(crocket_reduce_any(is_bad, (crocket_array){0}));
}

crocket_scalar crocket_ldl(crocket_trace *trace, crocket_matrix matrix) {
    if (!require_shape(trace, matrix, matrix.rows, matrix.rows, __func__, "matrix"))
        return (crocket_scalar){0};
    const uint32_t blocks = blocks_before_last(matrix.rows, FACTOR_BLOCK);
    if (blocks) {
        const crocket_scalar index = crocket_loop(crocket_u32(trace, blocks), (crocket_array){0});
        factor_block(trace, matrix, block_at(index, FACTOR_BLOCK));
        crocket_loop_end(trace, (crocket_array){0});
    }
    factor_block(trace, matrix, last_block(trace, matrix.rows, FACTOR_BLOCK));
    return has_positive_diagonal(trace, matrix);
}

/* ---- Solving ---- */

/* Going forward with L, or backward with its transpose: solves for the block's own unknowns, and
 * takes them out of the rows that are still to come. */
static void substitute_block(crocket_trace *trace, crocket_matrix x, tile_operand l,
                             column_block block) {
    const bool is_backward = l.is_transposed;
    crocket_scalar rows[SOLVE_BLOCK], solved[SOLVE_BLOCK];
    for (uint32_t i = 0; i < block.size; i++)
        rows[i] = plus(block.first, is_backward ? block.size - 1 - i : i);

    if (block.size > 1) {
        const crocket_scalar column = crocket_each(crocket_u32(trace, x.columns));
        for (uint32_t i = 0; i < block.size; i++) {
            solved[i] = crocket_read(x, rows[i], column);
            for (uint32_t k = 0; k < i; k++)
                solved[i] = crocket_mul_add(crocket_neg(operand_entry(l, rows[i], rows[k])),
                                            solved[k], solved[i]);
        }
        for (uint32_t i = 1; i < block.size; i++)
            crocket_write(x, rows[i], column, solved[i]);
        crocket_each_end(trace);
    }
    if (x.rows <= SOLVE_BLOCK || (block.is_last && !is_backward))
        return;

    const uint32_t height = x.columns > SOLVE_TILE ? SOLVE_TILE : 1;
    tile t = tile_open(trace, x,
                       is_backward ? rows_before(block, height) : rows_after(block, x.rows, height),
                       whole_range(trace, x.columns, tile_side_for(x.columns)));
    tile_read(&t, x);
    for (uint32_t k = 0; k < block.size; k++)
        tile_add_term(&t, crocket_like(*t.values.at, -1), l, (tile_operand){x, false}, rows[k]);
    tile_close(&t);
}

static void substitute_full_blocks(crocket_trace *trace, crocket_matrix x, tile_operand l) {
    const uint32_t blocks = blocks_before_last(x.rows, SOLVE_BLOCK);
    if (!blocks)
        return;
    const crocket_scalar round = crocket_loop(crocket_u32(trace, blocks), (crocket_array){0});
    const crocket_scalar index =
        l.is_transposed ? crocket_sub(crocket_u32(trace, blocks - 1), round) : round;
    substitute_block(trace, x, l, block_at(index, SOLVE_BLOCK));
    crocket_loop_end(trace, (crocket_array){0});
}

static void divide_by_diagonal(crocket_trace *trace, crocket_matrix x, crocket_matrix factor) {
    const crocket_scalar row = crocket_each(crocket_u32(trace, x.rows));
    const crocket_scalar inverse = crocket_reciprocal(crocket_read(factor, row, row));
    const crocket_scalar column = crocket_each(crocket_u32(trace, x.columns));
    crocket_write(x, row, column, crocket_mul(crocket_read(x, row, column), inverse));
    crocket_each_end(trace);
    crocket_each_end(trace);
}

void crocket_ldl_solve(crocket_trace *trace, crocket_matrix x, crocket_matrix factor,
                       crocket_matrix b) {
    if (!require_system(trace, x, factor, b, __func__))
        return;
    const tile_operand lower = {factor, false}, upper = {factor, true};
    const column_block last = last_block(trace, x.rows, SOLVE_BLOCK);
    crocket_matrix_copy(trace, x, b);
    substitute_full_blocks(trace, x, lower);
    substitute_block(trace, x, lower, last);
    divide_by_diagonal(trace, x, factor);
    substitute_block(trace, x, upper, last);
    substitute_full_blocks(trace, x, upper);
}
