#include "frontend/library/tile.h"

static uint32_t inner_size(const crocket_product *p) {
    return p->transpose_a ? p->a.rows : p->a.columns;
}

static bool check_product(crocket_trace *trace, crocket_matrix result, const crocket_product *p,
                          const char *call) {
    if (!require_that(trace, p && p->size == sizeof *p, call,
                      "the `size` of the product must be its sizeof"))
        return false;
    const uint32_t rows = p->transpose_a ? p->a.columns : p->a.rows, inner = inner_size(p),
                   columns = p->transpose_b ? p->b.rows : p->b.columns;
    const bool overwrites = is_same_matrix(result, p->a) || is_same_matrix(result, p->b) ||
                            is_same_matrix(result, p->weights);
    return require_shape(trace, p->a, p->a.rows, p->a.columns, call, "a") &&
           require_shape(trace, p->b, p->transpose_b ? columns : inner,
                         p->transpose_b ? inner : columns, call, "b") &&
           require_shape(trace, result, rows, columns, call, "result") &&
           (!p->weights.trace || require_shape(trace, p->weights, inner, 1, call, "weights")) &&
           (!p->plus.trace || require_shape(trace, p->plus, rows, columns, call, "plus")) &&
           require_that(trace, !overwrites, call, "the result is one of the factors");
}

void crocket_multiply(crocket_trace *trace, crocket_matrix result, const crocket_product *product) {
    if (!check_product(trace, result, product, __func__))
        return;
    const uint32_t inner = inner_size(product);
    const crocket_scalar count =
        product->count.trace ? at_most(product->count, inner) : crocket_u32(trace, inner);

    /* A narrow result leaves more lanes for its rows. */
    const uint32_t width = tile_side_for(result.columns),
                   across = divide_rounding_up(result.columns, width),
                   height = tile_side_for(divide_rounding_up(result.rows * across, 16));
    tile t = tile_open(trace, result, whole_range(trace, result.rows, height),
                       whole_range(trace, result.columns, width));
    if (product->plus.trace)
        tile_read(&t, product->plus);
    const crocket_scalar k = crocket_loop(count, t.values);
    const crocket_scalar weight =
        product->weights.trace ? column_entry(product->weights, k) : crocket_like(*t.values.at, 1);
    tile_add_term(&t, product->negate ? crocket_neg(weight) : weight,
                  (tile_operand){product->a, product->transpose_a},
                  (tile_operand){product->b, product->transpose_b}, k);
    crocket_loop_end(trace, t.values);
    tile_close(&t);
}
