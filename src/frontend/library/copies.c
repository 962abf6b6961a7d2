/* Whole matrices, from and to ports and each other. */
#include "frontend/library/tile.h"

/* Lanes side by side take neighbouring columns, and each has several loads under way at once. */
static tile open_strips(crocket_trace *trace, crocket_matrix target) {
    const uint32_t height = tile_side_for(divide_rounding_up(target.rows * target.columns, 16));
    return tile_open(trace, target, whole_range(trace, target.rows, height),
                     whole_range(trace, target.columns, 1));
}

static crocket_scalar element_of(crocket_matrix matrix, crocket_scalar first, crocket_scalar row,
                                 crocket_scalar column) {
    return crocket_add(crocket_mul_add(row, crocket_like(row, matrix.columns), first), column);
}

void crocket_matrix_copy(crocket_trace *trace, crocket_matrix to, crocket_matrix from) {
    if (!require_shape(trace, from, from.rows, from.columns, __func__, "from") ||
        !require_shape(trace, to, from.rows, from.columns, __func__, "to") ||
        is_same_matrix(to, from))
        return;
    tile t = open_strips(trace, to);
    tile_read(&t, from);
    tile_close(&t);
}

void crocket_copy_block(crocket_trace *trace, crocket_corner to, crocket_corner from, size_t rows,
                        size_t columns) {
    if (!require_that(trace,
                      rows <= to.matrix.rows && columns <= to.matrix.columns &&
                          rows <= from.matrix.rows && columns <= from.matrix.columns,
                      __func__, "the block is larger than a matrix"))
        return;
    const crocket_scalar i = crocket_each(crocket_u32(trace, (uint32_t)rows));
    const crocket_scalar j = crocket_each(crocket_u32(trace, (uint32_t)columns));
    const crocket_scalar value =
        crocket_read(from.matrix, crocket_add(from.row, i), crocket_add(from.column, j));
    crocket_write(to.matrix, crocket_add(to.row, i), crocket_add(to.column, j), value);
    crocket_each_end(trace);
    crocket_each_end(trace);
}

void crocket_matrix_load(crocket_trace *trace, crocket_matrix matrix, crocket_port port,
                         crocket_scalar first) {
    if (!require_shape(trace, matrix, matrix.rows, matrix.columns, __func__, "matrix"))
        return;
    const tile t = open_strips(trace, matrix);
    for (uint32_t i = 0; i < t.rows.side; i++)
        t.values.at[i] =
            crocket_load(port, element_of(matrix, first, t.rows.within[i], t.columns.at[0]));
    tile_close(&t);
}

void crocket_matrix_store(crocket_trace *trace, crocket_port port, crocket_scalar first,
                          crocket_matrix matrix) {
    const crocket_scalar row = crocket_each(crocket_u32(trace, matrix.rows));
    const crocket_scalar column = crocket_each(crocket_u32(trace, matrix.columns));
    crocket_store(port, element_of(matrix, first, row, column), crocket_read(matrix, row, column));
    crocket_each_end(trace);
    crocket_each_end(trace);
}

static crocket_port declare_like(crocket_trace *trace, const char *name, crocket_port_kind kind,
                                 crocket_matrix matrix) {
    const crocket_shape shape = {matrix.columns == 1 ? 1 : 2,
                                 .extent = {matrix.rows, matrix.columns}};
    return crocket_declare(trace, name, kind, element_type(trace, matrix), shape);
}

crocket_matrix crocket_matrix_input(crocket_trace *trace, const char *name, size_t rows,
                                    size_t columns) {
    const crocket_matrix matrix = crocket_matrix_new(trace, CROCKET_REAL, rows, columns);
    crocket_matrix_load(trace, matrix, declare_like(trace, name, CROCKET_INPUT, matrix),
                        crocket_u32(trace, 0));
    return matrix;
}

void crocket_matrix_output(crocket_trace *trace, const char *name, crocket_matrix matrix) {
    crocket_matrix_store(trace, declare_like(trace, name, CROCKET_OUTPUT, matrix),
                         crocket_u32(trace, 0), matrix);
}
