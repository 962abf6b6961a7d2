#include "frontend/library/tile.h"

tile_range whole_range(crocket_trace *trace, uint32_t size, uint32_t side) {
    return (tile_range){crocket_u32(trace, 0), crocket_u32(trace, divide_rounding_up(size, side)),
                        side};
}

uint32_t tile_side_for(uint32_t size) {
    const uint32_t side = divide_rounding_up(size, 16);
    return side < MOST_TILE_SIDE ? side : MOST_TILE_SIDE;
}

static tile_axis axis_of(tile_range range, crocket_scalar round, uint32_t size) {
    const crocket_scalar first =
        crocket_mul_add(round, crocket_like(round, range.side), range.first);
    tile_axis axis = {.side = range.side};
    for (uint32_t i = 0; i < range.side; i++) {
        axis.at[i] = plus(first, i);
        axis.within[i] = i > (size - 1) % range.side ? at_most(axis.at[i], size - 1) : axis.at[i];
    }
    return axis;
}

tile tile_open(crocket_trace *trace, crocket_matrix target, tile_range rows, tile_range columns) {
    tile t = {trace, target, .values = crocket_array_new(trace, (size_t)rows.side * columns.side)};
    const crocket_scalar zero = crocket_constant(trace, element_type(trace, target), 0);
    const crocket_scalar down = crocket_each(rows.count);
    t.rows = axis_of(rows, down, target.rows);
    const crocket_scalar across = crocket_each(columns.count.trace ? columns.count : plus(down, 1));
    t.columns = axis_of(columns, across, target.columns);
    for (size_t e = 0; e < t.values.count; e++)
        t.values.at[e] = zero;
    return t;
}

void tile_read(tile *t, crocket_matrix source) {
    for (size_t e = 0; e < t->values.count; e++)
        t->values.at[e] = crocket_read(source, t->rows.at[e / t->columns.side],
                                       t->columns.at[e % t->columns.side]);
}

crocket_scalar operand_entry(tile_operand x, crocket_scalar i, crocket_scalar j) {
    return x.is_transposed ? crocket_read(x.matrix, j, i) : crocket_read(x.matrix, i, j);
}

void tile_add_term(tile *t, crocket_scalar scale, tile_operand a, tile_operand b,
                   crocket_scalar k) {
    crocket_scalar *value = t->values.at;
    for (uint32_t i = 0; i < t->rows.side; i++) {
        const crocket_scalar left = crocket_mul(scale, operand_entry(a, t->rows.within[i], k));
        for (uint32_t j = 0; j < t->columns.side; j++, value++)
            *value = crocket_mul_add(left, operand_entry(b, k, t->columns.within[j]), *value);
    }
}

void tile_close(const tile *t) {
    for (size_t e = 0; e < t->values.count; e++)
        crocket_write(t->target, t->rows.at[e / t->columns.side],
                      t->columns.at[e % t->columns.side], t->values.at[e]);
    crocket_each_end(t->trace);
    crocket_each_end(t->trace);
}
