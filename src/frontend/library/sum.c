#include "frontend/library/library.h"

/* One lane adds up to so many partial sums in straight code. */
enum { MOST_PARTS = 1024, FAN_IN = 32 };

struct crocket_sum {
    crocket_trace *trace;
    crocket_array totals, first_values;
    crocket_matrix *partials; /* a column for each total */
    unsigned parts;
    crocket_scalar part;
};

crocket_sum *crocket_sum_begin(crocket_trace *trace, crocket_scalar count, unsigned parts,
                               crocket_array totals, crocket_scalar *index) {
    if (index)
        *index = (crocket_scalar){0};
    if (!require_that(trace, index && (totals.at || !totals.count), __func__,
                      "`index` or `totals` is null") ||
        !require_that(trace, parts && parts <= MOST_PARTS && !(parts & (parts - 1)), __func__,
                      "`parts` must be a power of two up to 1024") ||
        !require_count(trace, count, __func__))
        return NULL;
    crocket_sum *sum = crocket_trace_allocate(trace, 1, sizeof *sum);
    *sum = (crocket_sum){trace, totals, crocket_array_new(trace, totals.count),
                         crocket_trace_allocate(trace, totals.count, sizeof(crocket_matrix)),
                         .parts = parts};
    for (size_t t = 0; t < totals.count; t++) {
        sum->first_values.at[t] = totals.at[t];
        sum->partials[t] = crocket_matrix_new(trace, crocket_type_of(totals.at[t]), parts, 1);
        totals.at[t] = crocket_like(totals.at[t], 0);
    }
    const crocket_scalar stride = crocket_u32(trace, parts);
    sum->part = crocket_each(stride);
    const crocket_scalar terms =
        crocket_div(crocket_sub(plus(count, parts - 1), sum->part), stride);
    *index = crocket_mul_add(crocket_loop(terms, totals), stride, sum->part);
    return sum;
}

/* Of `count` rows that lie `stride` apart, as halving adds them. */
static crocket_scalar tree_sum(crocket_matrix partials, crocket_scalar first, unsigned stride,
                               unsigned count) {
    if (count == 1)
        return entry(partials, first);
    return crocket_add(tree_sum(partials, first, 2 * stride, count / 2),
                       tree_sum(partials, plus(first, stride), 2 * stride, count / 2));
}

void crocket_sum_end(crocket_sum *sum) {
    if (!sum)
        return;
    crocket_trace *trace = sum->trace;
    const crocket_scalar zero = crocket_u32(trace, 0);
    crocket_loop_end(trace, sum->totals);
    for (size_t t = 0; t < sum->totals.count; t++)
        crocket_write(sum->partials[t], sum->part, zero, sum->totals.at[t]);
    crocket_each_end(trace);

    unsigned left = sum->parts;
    if (left > FAN_IN) {
        left /= FAN_IN;
        const crocket_scalar part = crocket_each(crocket_u32(trace, left));
        for (size_t t = 0; t < sum->totals.count; t++)
            crocket_write(sum->partials[t], part, zero,
                          tree_sum(sum->partials[t], part, left, FAN_IN));
        crocket_each_end(trace);
    }
    for (size_t t = 0; t < sum->totals.count; t++)
        sum->totals.at[t] =
            crocket_add(sum->first_values.at[t], tree_sum(sum->partials[t], zero, 1, left));
}
