/* A small model to simulate: a ball with a leg, and two loose balls above it. */
#pragma once

#include "helpers/helpers.h"

enum { JUGGLER_NQ = 22, JUGGLER_NV = 19 };

/* The worlds of juggling_worlds with a fault. The others are sound, and all differ. */
enum { DIVERGING_WORLD = 2, CROWDED_WORLD = 5, INVALID_INPUT_WORLD = 7 };

const crocket_robot *juggler(void);

/* `simulate` with room for two contacts between bodies. */
const crocket_kernel *juggling_kernel(const char *settings);

problems juggling_worlds(const crocket_kernel *kernel, size_t batch);

/* Three steps of those worlds, with sensors, in one of tier_variants. */
void add_simulation_trial(trial_list *trials, const char *variant, crocket_type precision);
