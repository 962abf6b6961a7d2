/* The keys of an input file that are no input of the kernel at hand. */
#pragma once

#include "util/text.h"

/* One file may serve several algorithms, so another's port only draws a warning. Raises for a port
 * that an option would give this algorithm, and for a key that is no algorithm's port. */
void judge_other_key(arena *memory, const char *path, const char *key, const char *algorithm,
                     const crocket_kernel *kernel);
