/* The process's helper threads. They start when first needed, and sleep between jobs. */
#pragma once

#include <stddef.h>

enum { MOST_HELPERS = 255 };

typedef void pool_work(void *context);

/* Runs `lead` on the calling thread. Up to `helpers` other threads run `help` meanwhile, on the
 * caller's cores and with its rounding. Only those that arrive before `lead` returns take part, so
 * it must be able to do all the work. Returns when all have, and during a long wait for them runs
 * `lead` again now and then. Neither function may raise. */
void run_with_helpers(size_t helpers, pool_work *lead, pool_work *help, void *context);
