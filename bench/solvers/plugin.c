/* Registers the three solvers at their full sizes, for `crocket bench --plugin`. */
#include "../../tests/solvers/solvers.h"

static crocket_status add(const char *name, crocket_trace_function *function, void *size) {
    return crocket_register(
        &(crocket_algorithm_definition){.size = sizeof(crocket_algorithm_definition),
                                        .name = name,
                                        .function = function,
                                        .context = size});
}

crocket_status crocket_plugin(void) {
    crocket_status status = add("tree", trace_tree, &full_tree);
    if (status == CROCKET_OK)
        status = add("newton", trace_newton, &full_newton);
    return status == CROCKET_OK ? add("riccati", trace_riccati, &full_riccati) : status;
}
