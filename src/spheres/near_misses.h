/* Where the spheres of two links touch in random poses, although their shapes do not. */
#pragma once

#include "spheres/ball_tree.h"

typedef struct {
    VECTOR(near_miss) misses; /* in the order of the poses */
    uint32_t free_poses;
    uint32_t snug_poses; /* among them, but without their misses, since a gap is under SNUG_GAP */
} pose_sample;

/* Of the pairs of one kind that are not snug. It stops at so many free poses, or when that takes
 * too long. */
pose_sample sample_near_misses(arena *memory, const fitted_robot *f, pair_kind kind,
                               uint32_t poses);
