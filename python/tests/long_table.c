/* A plugin whose matrix is too large for a thread, so that on a GPU it needs scratch. */
#include <crocket/matrix.h>

enum { ROWS = 5000 };

/* Row k of the table is k x. The outputs are the sum of the rows, and the row `pick`. */
static void trace_long_table(crocket_trace *trace, void *context) {
    (void)context;
    crocket_scalar x = crocket_input(trace, "x", 1).at[0], zero = crocket_u32(trace, 0);
    crocket_port pick =
        crocket_declare(trace, "pick", CROCKET_INPUT, CROCKET_U32, (crocket_shape){0});
    crocket_matrix table = crocket_matrix_new(trace, CROCKET_REAL, ROWS, 1);
    crocket_scalar k = crocket_each(crocket_u32(trace, ROWS));
    crocket_write(table, k, zero, crocket_mul(x, crocket_cast(k, CROCKET_REAL)));
    crocket_each_end(trace);

    crocket_scalar total = crocket_real(trace, 0);
    k = crocket_loop(crocket_u32(trace, ROWS), CROCKET_ALL(total));
    total = crocket_add(total, crocket_read(table, k, zero));
    crocket_loop_end(trace, CROCKET_ALL(total));
    crocket_scalar picked = crocket_read(table, crocket_load(pick, zero), zero);
    crocket_output(trace, "total", CROCKET_ALL(total));
    crocket_output(trace, "picked", CROCKET_ALL(picked));
}

crocket_status crocket_plugin(void) {
    crocket_algorithm_definition definition = {sizeof definition, "long_table", "needs scratch",
                                               .function = trace_long_table};
    return crocket_register(&definition);
}
