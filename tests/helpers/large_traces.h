/* Small traces that need scratch. Each has an input of two reals and an output of two. */
#pragma once

#include <crocket/trace.h>

/* Fills some rows of a matrix too large for any block, and reads others back. Its input is named
 * `scratch`, as a header's parameter would be. */
crocket_trace_function trace_large_lookup;
enum { LOOKUP_ROWS = 30000 };

/* The nearest of many points on a line, which several blocks may look for. */
crocket_trace_function trace_nearest_point;
enum { SEARCH_BLOCKS = 4 };
