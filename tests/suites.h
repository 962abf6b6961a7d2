#pragma once

#include "helpers/helpers.h"

#include <math.h>
#include <string.h>

#define TEST_FILES(X)                                                                              \
    X(elementary)                                                                                  \
    X(fold)                                                                                        \
    X(interpreter)                                                                                 \
    X(misuse)                                                                                      \
    X(urdf)                                                                                        \
    X(spheres)                                                                                     \
    X(model)                                                                                       \
    X(reference)                                                                                   \
    X(identities)                                                                                  \
    X(dynamics)                                                                                    \
    X(rollout)                                                                                     \
    X(derivatives) X(parts) X(sphere_boxes) X(scenes) X(collision) X(ik_steps) X(ik_solve)         \
        X(runtime) X(header) X(schedule) X(tiers) X(toolkit) X(commands) X(launch) X(threads)      \
            X(tuning) X(cache)

#define DECLARE_TESTS(name) void add_##name##_tests(TCase *to);
TEST_FILES(DECLARE_TESTS)
