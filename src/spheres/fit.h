/* Few balls that enclose one solid. */
#pragma once

#include "spheres/allowance.h"
#include "util/interrupt.h"

static inline void stop_if_asked(interrupt_poller *poller) {
    if (should_stop(poller))
        raise_error(CROCKET_INTERRUPTED, "fitting spheres was interrupted");
}

/* In metres. Every point of the solid is so far inside a new ball, whatever rounding does. */
#define COVER_SAFETY 1e-6

typedef struct cover cover;

/* It lives in an arena of its own, so covers can work in different threads. It has the solid's own
 * spheres, which stay as they are, and no others yet. */
cover *cover_new(arena *parent, const solid *body, double bulge, interrupt_poller *poller);

/* Moves and adds balls until they enclose the solid. False if it gives up at more than `most` new
 * ones. */
bool cover_complete(cover *c, uint32_t most);

/* Takes away the balls that the others can do without. False as for cover_complete. */
bool cover_thin(cover *c);

/* Shrinks the balls that pass the spot, so that the cover must be completed again. */
void cover_tighten(cover *c, tight_spot spot);

/* Of a complete cover: the new balls, each just large enough, in numbers with few digits. */
ball_list cover_balls(arena *memory, const cover *c);
