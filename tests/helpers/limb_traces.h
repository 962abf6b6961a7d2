#pragma once

#include "helpers/helpers.h"

/* A seeded nest of loops and branches, most of which the split tier shares among its warps. */
const crocket_kernel *random_limb_kernel(uint64_t seed, const char *settings);

/* So many of those, in blocks of several shapes. */
void add_shared_loop_trials(trial_list *trials, unsigned count);
