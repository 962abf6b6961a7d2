/* Moves into an `if` the work that only it needs, so that a problem that skips the branch skips
 * that work too. Whole loops and scans move as well. Nothing moves into a loop, where it would run
 * every round, and nothing that touches an array or has an effect moves at all. */
#pragma once

#include "ir/outline.h"

/* If nothing moves, it gives `outline` itself. Functions stay as they are. */
const ir_outline *ir_sink(arena *memory, const ir_outline *outline);
