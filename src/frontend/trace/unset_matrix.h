/* A tracing call for built-in algorithms only, since nothing checks its condition. */
#pragma once

#include <crocket/matrix.h>

/* As crocket_matrix_new, but it costs nothing, since it is not zeroed. No result may depend on an
 * element that was not written. */
crocket_matrix unset_matrix(crocket_trace *trace, crocket_type type, size_t rows, size_t columns);
