#pragma once

#include "suites.h"

/* Writes a message of up to MAX_MESSAGE bytes if it fails. */
typedef void gpu_check(uint32_t index, char *fault);

/* The process must not have used CUDA yet. */
void expect_all_to_pass(uint32_t count, gpu_check *check, bool on_all_cores);

void add_gpu_tier_cases(Suite *suite);
DECLARE_TESTS(launch)
DECLARE_TESTS(threads)
DECLARE_TESTS(cache)
DECLARE_TESTS(collision)
DECLARE_TESTS(edges)
DECLARE_TESTS(held)
DECLARE_TESTS(large)
DECLARE_TESTS(scratch)
DECLARE_TESTS(camera_launch)
DECLARE_TESTS(worlds)
DECLARE_TESTS(plan_path)
DECLARE_TESTS(timing)
DECLARE_TESTS(plan_motion)
DECLARE_TESTS(follow_line)
DECLARE_TESTS(simulate)
