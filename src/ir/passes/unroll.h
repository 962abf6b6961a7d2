/* Replaces fields and scans by a node per item, folding each with its own item's constants. Loops
 * stay loops, with a carry for each item of a field. Functions stay as they are. */
#pragma once

#include "ir/outline.h"

const ir_outline *ir_unroll(arena *memory, const ir_outline *rolled);
