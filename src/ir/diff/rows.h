/* Code that works on whole rows of arrays. Each function gives the next version of what it writes.
 */
#pragma once

#include "ir/graph.h"

/* `count` rows of one array become those of another, or zeros if `from` has no source. */
ir_value copy_rows(ir_graph *graph, ir_binding to, ir_binding from, uint32_t count);
ir_value add_rows(ir_graph *graph, ir_binding to, ir_binding from, uint32_t count);

/* A new array that holds `count` rows of another, or all of them. */
ir_value rows_as_array(ir_graph *graph, ir_binding from, uint32_t count);
ir_value clone_array(ir_graph *graph, ir_value version);

/* Between a port and an array that has a row for each of its elements. */
ir_value load_port(ir_graph *graph, uint32_t port, ir_value version);
void store_port(ir_graph *graph, uint32_t port, ir_value version);
