#pragma once

#include "../helpers/helpers.h"

/* Compiling takes most of the time. The last index goes first, since large robots come last. */
void on_all_cores(uint32_t count, void (*work)(uint32_t index));

void add_gpu_tier_cases(Suite *suite);
