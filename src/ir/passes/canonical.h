/* C leaves open the order in which a call's arguments are evaluated, so one trace function makes
 * its nodes in an order that depends on the compiler. Everything after the trace reads node
 * numbers, so a graph is first numbered anew, from its structure alone. */
#pragma once

#include "ir/outline.h"

/* The live part of a graph, in depth-first order from its effects, which keep their own order. */
const ir_outline *ir_canonical(arena *memory, const ir_outline *outline);
