/* A header's plans, as tuning on this machine's GPU found them. */
#pragma once

#include "runtime/kernel.h"

/* Replaces each plan for which a candidate was timed that a header can hold. Gives lines of comment
 * that name the winners. */
const char *choose_tuned_plans(arena *memory, const crocket_kernel *kernel,
                               const crocket_header_options *options,
                               const tier_plan *plans[TIER_COUNT]);
