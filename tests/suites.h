#pragma once

#include "helpers/helpers.h"

#include <math.h>
#include <string.h>

/* The slowest come last. */
/* clang-format off */
#define TEST_FILES(X) \
    X(elementary) X(fold) X(interpreter) X(cores) X(misuse) X(urdf) X(model) X(reference) \
    X(identities) X(dynamics) X(rollout) X(derivatives) X(parts) X(sphere_boxes) X(scenes) \
    X(collision) X(ik_steps) X(ik_solve) X(runtime) X(commands) X(threads) X(launch) \
    X(schedule) X(spheres) X(tuning) X(cache) X(header) X(toolkit) X(tiers)
/* clang-format on */

#define DECLARE_TESTS(name) void add_##name##_tests(TCase *to);
TEST_FILES(DECLARE_TESTS)
