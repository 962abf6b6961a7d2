/* Probes are for the interpreter. Emitted code has neither them nor the work that only they need.
 */
#pragma once

#include "ir/outline.h"

/* The graph and its functions without probes, in canonical order. If there are none, it gives
 * `outline` itself. */
const ir_outline *ir_strip_probes(arena *memory, const ir_outline *outline);
