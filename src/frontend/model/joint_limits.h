/* The limits that solvers keep to. docs/urdf.md has the rules. */
#pragma once

#include "frontend/model/coordinates.h"

typedef struct {
    double lower, upper, velocity, effort;
} joint_limits;

enum { LIMIT_KINDS = CROCKET_EFFORT_LIMIT + 1 };

/* As the attributes of <limit>, by crocket_limit_kind. */
extern const char *const limit_names[LIMIT_KINDS];

/* Warns of followers whose limits cannot count, which is a defect if they are swapped. */
void check_followers(robot_description *file);

/* One per joint of the file: its own, narrowed by its soft limits, its followers' and the options'.
 * Warns of the joints that a lock puts outside theirs. */
const joint_limits *resolve_limits(const robot_description *file, const drive *drives,
                                   const crocket_robot_options *options);
