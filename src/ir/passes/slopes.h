/* For a graph that nothing will differentiate. */
#pragma once

#include "ir/outline.h"

/* A graph with a limited number of derivatives gets them from terms x - detach(x). Without its
 * DETACH nodes those fold to zero, and the work that only they need is dropped. This does that in
 * each such graph among the outline's own and its functions', and leaves the others as they are. */
const ir_outline *ir_strip_slopes(arena *memory, const ir_outline *outline);
