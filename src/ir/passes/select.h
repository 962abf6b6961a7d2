/* Leaving out ports, and the work that only they need. */
#pragma once

#include "ir/outline.h"

/* A copy of a finished graph with these of its ports, in this order, and with narrowed calls. An
 * input may be left out only if nothing that stays reads it. */
const ir_outline *ir_select_ports(arena *memory, const ir_graph *graph, const uint32_t *ports,
                                  uint32_t count);

/* Gives each call a variant of its function without the outputs that this call leaves unread, and
 * without the inputs that the others do not need. If none loses a port, it gives `outline`. */
const ir_outline *ir_narrow_calls(arena *memory, const ir_outline *outline);
