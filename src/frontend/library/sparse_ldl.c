/* Sparse L D L' and its solves, a level at a time. l(i, j) lies at row i and column j of the
 * matrix, on whichever side of the diagonal that is. */
#include "frontend/library/sparsity.h"

static const crocket_array no_state = {0};

/* Opens a loop over one of the lists, and gives the number of its item. */
static crocket_scalar loop_over(table_spans spans, crocket_scalar list, crocket_array state) {
    const crocket_scalar first = crocket_pick(spans.first, list);
    return crocket_add(first, crocket_loop(crocket_pick(spans.count, list), state));
}

static crocket_scalar loop_over_neighbours(neighbour_lists lists, crocket_scalar unknown,
                                           crocket_array state) {
    return crocket_pick(lists.unknowns, loop_over(lists.spans, unknown, state));
}

static bool require_pattern(crocket_trace *trace, crocket_matrix matrix,
                            const crocket_sparsity *pattern, const char *call, const char *name) {
    return require_that(trace, pattern, call, "`pattern` is null") &&
           require_shape(trace, matrix, pattern->size, pattern->size, call, name);
}

/* ---- Factoring ---- */

/* For each entry of the level: l(i, j) d_j = a(i, j) - sum over earlier k of l(i, k) d_k l(j, k).
 */
static void find_scaled_entries(crocket_trace *trace, crocket_matrix scaled, crocket_matrix a,
                                const crocket_sparsity *plan, crocket_scalar level) {
    const crocket_scalar first = crocket_pick(plan->level_entries.first, level);
    const crocket_scalar own = crocket_each(crocket_pick(plan->level_entries.count, level));
    const crocket_scalar i = crocket_pick(plan->entry_row, crocket_add(first, own)),
                         j = crocket_pick(plan->entry_column, crocket_add(first, own));
    crocket_scalar sum = crocket_read(a, i, j);
    const crocket_scalar k = loop_over_neighbours(plan->earlier, j, CROCKET_ALL(sum));
    sum = crocket_mul_add(crocket_neg(crocket_mul(crocket_read(a, i, k), crocket_read(a, k, k))),
                          crocket_read(a, j, k), sum);
    crocket_loop_end(trace, CROCKET_ALL(sum));
    crocket_write(scaled, own, crocket_u32(trace, 0), sum);
    crocket_each_end(trace);
}

/* A round may write only its own row, so each row gathers its entries. */
static void gather_entries(crocket_trace *trace, crocket_matrix a, crocket_matrix scaled,
                           const crocket_sparsity *plan, crocket_scalar level) {
    const crocket_scalar first = crocket_pick(plan->level_entries.first, level),
                         size = crocket_u32(trace, plan->size);
    const crocket_scalar i = crocket_each(size);
    const crocket_scalar index =
        loop_over(plan->row_entries, crocket_mul_add(level, size, i), no_state);
    const crocket_scalar j = crocket_pick(plan->entry_column, index),
                         w = entry(scaled, crocket_sub(index, first)),
                         d = entry(scaled, crocket_pick(plan->pivot_entry, j));
    crocket_write(a, i, j,
                  crocket_select(crocket_equal(i, j), d, crocket_mul(w, crocket_reciprocal(d))));
    crocket_loop_end(trace, no_state);
    crocket_each_end(trace);
}

crocket_scalar crocket_sparse_ldl(crocket_trace *trace, crocket_matrix matrix,
                                  const crocket_sparsity *pattern) {
    if (!require_pattern(trace, matrix, pattern, __func__, "matrix"))
        return (crocket_scalar){0};
    const crocket_matrix scaled =
        crocket_matrix_new(trace, element_type(trace, matrix), pattern->most_level_entries, 1);
    const crocket_scalar level = crocket_loop(crocket_u32(trace, pattern->levels), no_state);
    find_scaled_entries(trace, scaled, matrix, pattern, level);
    gather_entries(trace, matrix, scaled, pattern, level);
    crocket_loop_end(trace, no_state);
    return has_positive_diagonal(trace, matrix);
}

/* ---- Solving ---- */

/* `y` has a row for each place. Forward, it becomes the solution of L y = b; backward, that of
 * D L' x = y. */
static void substitute_levels(crocket_trace *trace, crocket_matrix y, crocket_matrix factor,
                              crocket_matrix b, const crocket_sparsity *plan, bool is_forward) {
    const crocket_scalar round = crocket_loop(crocket_u32(trace, plan->levels), no_state);
    const crocket_scalar level =
        is_forward ? round : crocket_sub(crocket_u32(trace, plan->levels - 1), round);
    const crocket_scalar first = crocket_pick(plan->level_places.first, level),
                         count = crocket_pick(plan->level_places.count, level);
    const crocket_scalar end = crocket_add(first, count), own = crocket_each(count);
    const crocket_scalar place =
                             is_forward ? crocket_add(first, own) : crocket_sub(end, plus(own, 1)),
                         i = crocket_pick(plan->unknown_at, place);
    const crocket_scalar column = crocket_each(crocket_u32(trace, y.columns));
    crocket_scalar sum = is_forward ? crocket_read(b, i, column)
                                    : crocket_mul(crocket_read(y, place, column),
                                                  crocket_reciprocal(crocket_read(factor, i, i)));

    const crocket_scalar k =
        loop_over_neighbours(is_forward ? plan->earlier : plan->later, i, CROCKET_ALL(sum));
    /* The neighbour is of another level. Saying so, and counting the places away from that
     * level, lets the rounds be proved independent. */
    crocket_scalar other = crocket_pick(plan->place_of, k);
    other = is_forward ? crocket_min(other, crocket_sub(first, crocket_u32(trace, 1)))
                       : crocket_max(other, end);
    const crocket_scalar l = is_forward ? crocket_read(factor, i, k) : crocket_read(factor, k, i);
    sum = crocket_mul_add(crocket_neg(l), crocket_read(y, other, column), sum);
    crocket_loop_end(trace, CROCKET_ALL(sum));

    crocket_write(y, place, column, sum);
    crocket_each_end(trace);
    crocket_each_end(trace);
    crocket_loop_end(trace, no_state);
}

void crocket_sparse_ldl_solve(crocket_trace *trace, crocket_matrix x, crocket_matrix factor,
                              crocket_matrix b, const crocket_sparsity *pattern) {
    if (!require_pattern(trace, factor, pattern, __func__, "factor") ||
        !require_system(trace, x, factor, b, __func__))
        return;
    const crocket_matrix y =
        crocket_matrix_new(trace, element_type(trace, x), x.rows + 1, x.columns);
    substitute_levels(trace, y, factor, b, pattern, true);
    substitute_levels(trace, y, factor, b, pattern, false);

    const crocket_scalar i = crocket_each(crocket_u32(trace, x.rows));
    const crocket_scalar column = crocket_each(crocket_u32(trace, x.columns));
    crocket_write(x, i, column, crocket_read(y, crocket_pick(pattern->place_of, i), column));
    crocket_each_end(trace);
    crocket_each_end(trace);
}
