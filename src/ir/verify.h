/* Checks the invariants of graph.h, on which every pass, schedule and back end relies. The tracer
 * establishes them, and the tests run this on what each pass makes. */
#pragma once

#include "ir/outline.h"

/* The first that a live node of the graph or of its functions breaks; null if none does. */
const char *ir_verify(arena *memory, const ir_outline *outline);
