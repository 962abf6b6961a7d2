/* Copies a group's problems between the caller's buffers and the frame. In the frame a port is
 * [element][lane], and callers mostly have [problem][element], so this is mostly a transposition.
 */
#pragma once

#include <stddef.h>

typedef struct {
    char *data; /* of the group's first problem */
    size_t problem_bytes, element_bytes, size, width;
    size_t problems; /* that there are */
    char *staged;
    size_t lanes, lane_bytes; /* 1 and `size` for a port that is not on lanes */
} jit_transfer;

/* Spare lanes repeat the last problem, so they go where it goes and need no mask. */
void jit_stage_in(const jit_transfer *t);
void jit_stage_out(const jit_transfer *t);
