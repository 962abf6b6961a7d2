/* Counting the operations of a graph together with those of its functions. */
#pragma once

#include "ir/outline.h"

/* As ir_cost_of, and each call adds the cost of its function. If the graph is unrolled, the
 * function counts unrolled too, as a thread runs it. */
ir_cost ir_cost_with_calls(arena *memory, const ir_outline *outline);
