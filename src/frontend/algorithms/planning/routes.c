/* Routes, as the optimiser and the timing read them. */
#include "frontend/algorithms/planning/timing.h"

#include <math.h>

route without_repeats(const motion_limits *limits, const route *way) {
    crocket_trace *trace = limits->trace;
    crocket_scalar zero = crocket_u32(trace, 0), resting[2];
    for (int end = 0; end < 2; end++)
        resting[end] = way->resting[end].trace ? way->resting[end] : zero;
    route clean = {crocket_matrix_new(trace, CROCKET_REAL, way->points.rows, limits->n),
                   .leeway = crocket_matrix_new(trace, CROCKET_REAL, way->points.rows, 1),
                   .is_kept = crocket_matrix_new(trace, CROCKET_U32, way->points.rows, 1)};
    struct {
        crocket_scalar last, leeway, resting_until, resting_from, is_kept;
    } kept = {zero, crocket_real(trace, INFINITY), zero, zero, zero};
    crocket_scalar i = crocket_loop(rows_in_use(way), CROCKET_ALL(kept));
    crocket_suggest_rounds(trace, 8);
    crocket_array q = read_row(trace, way->points, i, limits->n),
                  before = read_row(trace, way->points, preceding(i), limits->n);
    crocket_scalar is_new =
        crocket_less(crocket_real(trace, instant),
                     largest_ratio(trace, step_between(trace, before, q), limits->speed));
    kept.last = crocket_add(kept.last, crocket_cast(is_new, CROCKET_U32));
    kept.leeway = crocket_select(is_new, entry(way->leeway, i),
                                 crocket_min(kept.leeway, entry(way->leeway, i)));
    crocket_scalar both = crocket_add(entry(way->leeway, preceding(i)), entry(way->leeway, i));
    kept.is_kept =
        crocket_select(is_new, crocket_cast(crocket_is_finite(both), CROCKET_U32), kept.is_kept);
    kept.resting_until =
        crocket_select(crocket_less(i, resting[0]), plus(kept.last, 1), kept.resting_until);
    kept.resting_from = crocket_select(crocket_less(crocket_add(i, resting[1]), way->count),
                                       plus(kept.last, 1), kept.resting_from);
    write_row(trace, clean.points, kept.last, q);
    set_entry(clean.leeway, kept.last, kept.leeway);
    set_entry(clean.is_kept, kept.last, kept.is_kept);
    crocket_loop_end(trace, CROCKET_ALL(kept));
    clean.count = plus(kept.last, 1);
    if (way->resting[0].trace)
        clean.resting[0] = kept.resting_until;
    if (way->resting[1].trace)
        clean.resting[1] = crocket_sub(clean.count, kept.resting_from);
    return clean;
}

crocket_scalar may_rest_between(const route *way, crocket_scalar first, crocket_scalar last) {
    crocket_scalar may = crocket_cast(crocket_like(first, 0), CROCKET_BOOL);
    if (way->resting[0].trace)
        may = crocket_less(last, way->resting[0]);
    if (way->resting[1].trace)
        may = crocket_or(may, crocket_less_equal(way->count, crocket_add(first, way->resting[1])));
    return may;
}
