/* The limits that solvers keep to. docs/urdf.md has the rules. */
#pragma once

#include "frontend/model/coordinates.h"

typedef struct {
    double lower, upper, velocity, effort;
} joint_limits;

/* Warns of followers whose limits cannot count, which is a doubt if they are swapped. */
void check_followers(urdf_file *file);

/* One per joint of the file: its own, narrowed by its soft limits, its followers' and the options'.
 * Warns of the joints that a lock puts outside theirs. */
const joint_limits *resolve_limits(const urdf_file *file, const drive *drives,
                                   const crocket_robot_options *options);
