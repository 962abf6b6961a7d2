/* Replays what steps do to the storage of arrays. It knows nothing of ir/dependence.h: it only
 * follows which version each array holds. */
#pragma once

#include "sched/step.h"

/* `held` is by array, and starts as zeros. Gives the number of an array that does not hold the
 * version that the step means, or else 0. A loop is replayed once. */
uint32_t replay_versions(const ir_outline *outline, const thread_step *step, uint32_t *held);
