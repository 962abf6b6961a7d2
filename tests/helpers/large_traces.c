#include "large_traces.h"

#include <crocket/matrix.h>

void trace_large_lookup(crocket_trace *trace, void *context) {
    enum { FILLED = 40, GAP = LOOKUP_ROWS / FILLED };
    (void)context;
    crocket_array x = crocket_input(trace, "scratch", 2), y = crocket_array_new(trace, 2);
    crocket_matrix table = crocket_matrix_new(trace, CROCKET_REAL, LOOKUP_ROWS, 2);
    crocket_scalar k = crocket_each(crocket_u32(trace, FILLED)), one = crocket_u32(trace, 1),
                   gap = crocket_u32(trace, GAP);
    crocket_write(table, crocket_mul(k, gap), one,
                  crocket_mul_add(crocket_cast(k, CROCKET_REAL), x.at[0], x.at[1]));
    crocket_each_end(trace);
    crocket_scalar chosen =
        crocket_cast(crocket_mul(crocket_abs(x.at[0]), crocket_real(trace, FILLED)), CROCKET_U32);
    y.at[0] = crocket_read(table, crocket_mul(chosen, gap), one);
    y.at[1] = crocket_read(table, chosen, crocket_u32(trace, 0)); /* which is still zero */
    crocket_output(trace, "y", y);
}

void trace_nearest_point(crocket_trace *trace, void *context) {
    enum { POINTS = 700 };
    (void)context;
    crocket_array x = crocket_input(trace, "x", 2), y = crocket_array_new(trace, 2);
    y.at[1] = crocket_cast(crocket_map(crocket_u32(trace, POINTS)), CROCKET_REAL);
    crocket_suggest_blocks(trace, SEARCH_BLOCKS);
    crocket_scalar point =
        crocket_mul_add(y.at[1], crocket_real(trace, 2.0 / POINTS), crocket_real(trace, -1));
    y.at[0] = crocket_reduce_min(crocket_abs(crocket_sub(point, crocket_mul(x.at[0], x.at[1]))),
                                 CROCKET_ALL(y.at[1]));
    crocket_output(trace, "y", y);
}
