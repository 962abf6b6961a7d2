#include "frontend/library/tile.h"

/* So many terms share one round's work on addresses, and a row's four may take one load. */
enum { TERMS_PER_ROUND = 4 };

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

static void add_terms(tile *t, const crocket_product *p, crocket_scalar first, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const crocket_scalar k = plus(first, i);
        tile_add_term(t, p->weights.trace ? entry(p->weights, k) : crocket_like(*t->values.at, 1),
                      (tile_operand){p->a, p->transpose_a}, (tile_operand){p->b, p->transpose_b},
                      k);
    }
}

static void add_rounds(tile *t, const crocket_product *p, crocket_scalar first,
                       crocket_scalar rounds, uint32_t terms_per_round) {
    if (crocket_is_zero(rounds))
        return;
    const crocket_scalar round = crocket_loop(rounds, t->values);
    add_terms(t, p, crocket_add(first, times(round, terms_per_round)), terms_per_round);
    crocket_loop_end(t->trace, t->values);
}

static void negate_if(bool condition, crocket_array values) {
    for (size_t e = 0; e < values.count && condition; e++)
        values.at[e] = crocket_neg(values.at[e]);
}

void crocket_multiply(crocket_trace *trace, crocket_matrix result, const crocket_product *product) {
    if (!check_product(trace, result, product, __func__) ||
        (product->count.trace && !require_count(trace, product->count, __func__)))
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

    /* c - a b is -(-c + a b), which has the same bits and no sign to change in each round. */
    const crocket_scalar rounds = crocket_div(count, crocket_u32(trace, TERMS_PER_ROUND)),
                         done = times(rounds, TERMS_PER_ROUND);
    negate_if(product->negate, t.values);
    add_rounds(&t, product, crocket_u32(trace, 0), rounds, TERMS_PER_ROUND);
    add_rounds(&t, product, done, crocket_sub(count, done), 1);
    negate_if(product->negate, t.values);
    tile_close(&t);
}
