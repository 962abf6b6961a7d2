/* Compaction and scattering. A round of an each writes only its own row, so in both each row of the
 * result looks for what belongs to it. */
#include "frontend/library/library.h"

/* The flags are counted in chunks, whose length is a power of two. */
typedef struct {
    uint32_t length, count;
    crocket_matrix within; /* by place in a chunk, and by chunk: those kept up to there */
    crocket_matrix before; /* by chunk, and one more: those kept in earlier ones */
} chunk_counts;

static chunk_counts count_kept(crocket_trace *trace, crocket_matrix keep, crocket_scalar count) {
    chunk_counts c = {.length = 1};
    while (c.length * c.length < keep.rows)
        c.length *= 2;
    c.count = divide_rounding_up(keep.rows, c.length);
    c.within = crocket_matrix_new(trace, CROCKET_U32, c.length, c.count);
    c.before = crocket_matrix_new(trace, CROCKET_U32, c.count + 1, 1);
    const crocket_scalar zero = crocket_u32(trace, 0), length = crocket_u32(trace, c.length);

    crocket_scalar chunk = crocket_each(crocket_u32(trace, c.count)), kept = zero;
    const crocket_scalar place = crocket_loop(length, CROCKET_ALL(kept)),
                         row = crocket_mul_add(chunk, length, place);
    const crocket_scalar is_kept =
        crocket_and(crocket_less(row, count), crocket_cast(entry(keep, row), CROCKET_BOOL));
    kept = crocket_add(kept, crocket_cast(is_kept, CROCKET_U32));
    crocket_write(c.within, place, chunk, kept);
    crocket_loop_end(trace, CROCKET_ALL(kept));
    crocket_each_end(trace);

    chunk = crocket_each(crocket_u32(trace, c.count + 1));
    kept = zero;
    const crocket_scalar earlier = crocket_loop(chunk, CROCKET_ALL(kept));
    kept = crocket_add(kept, crocket_read(c.within, crocket_u32(trace, c.length - 1), earlier));
    crocket_loop_end(trace, CROCKET_ALL(kept));
    crocket_write(c.before, chunk, zero, kept);
    crocket_each_end(trace);
    return c;
}

/* The first row of an ascending column that is greater than `rank`, as its last row must be. */
static crocket_scalar first_above(crocket_matrix counts, crocket_scalar column,
                                  crocket_scalar rank) {
    crocket_scalar row = crocket_like(rank, 0);
    uint32_t step = 1;
    while (step < counts.rows)
        step *= 2;
    while (step /= 2) {
        const crocket_scalar passed = at_most(plus(row, step - 1), counts.rows - 1);
        row = crocket_select(crocket_less(rank, crocket_read(counts, passed, column)), row,
                             plus(row, step));
    }
    return row;
}

static bool require_indices(crocket_trace *trace, crocket_matrix indices, const char *call) {
    return require_shape(trace, indices, indices.rows, 1, call, "indices") &&
           require_that(trace, element_type(trace, indices) == CROCKET_U32, call,
                        "`indices` must hold u32s");
}

crocket_scalar crocket_compact(crocket_trace *trace, crocket_matrix indices, crocket_matrix keep,
                               crocket_scalar count) {
    if (!require_indices(trace, indices, __func__) || !require_count(trace, count, __func__) ||
        !require_shape(trace, keep, keep.rows, 1, __func__, "keep"))
        return (crocket_scalar){0};
    const chunk_counts c = count_kept(trace, keep, count);
    const crocket_scalar zero = crocket_u32(trace, 0),
                         total = entry(c.before, crocket_u32(trace, c.count));

    const crocket_scalar rank = crocket_each(at_most(total, indices.rows));
    const crocket_scalar chunk =
        crocket_sub(first_above(c.before, zero, rank), crocket_u32(trace, 1));
    const crocket_scalar place =
        first_above(c.within, chunk, crocket_sub(rank, entry(c.before, chunk)));
    crocket_write(indices, rank, zero, crocket_mul_add(chunk, crocket_u32(trace, c.length), place));
    crocket_each_end(trace);
    return at_most(total,
                   keep.rows); /* which it is; the bound helps to prove the caller's indices */
}

void crocket_scatter_add(crocket_trace *trace, crocket_matrix target, crocket_matrix indices,
                         crocket_matrix values, crocket_scalar count) {
    if (!require_indices(trace, indices, __func__) || !require_count(trace, count, __func__) ||
        !require_shape(trace, values, indices.rows, target.columns, __func__, "values") ||
        !require_that(trace, !is_same_matrix(target, values) && !is_same_matrix(target, indices),
                      __func__, "the target is also the values or the indices"))
        return;
    const crocket_scalar row = crocket_each(crocket_u32(trace, target.rows));
    const crocket_scalar column = crocket_each(crocket_u32(trace, target.columns));
    crocket_scalar sum = crocket_read(target, row, column);
    const crocket_scalar k = crocket_loop(at_most(count, indices.rows), CROCKET_ALL(sum));
    sum = crocket_select(crocket_equal(entry(indices, k), row),
                         crocket_add(sum, crocket_read(values, k, column)), sum);
    crocket_loop_end(trace, CROCKET_ALL(sum));
    crocket_write(target, row, column, sum);
    crocket_each_end(trace);
    crocket_each_end(trace);
}
