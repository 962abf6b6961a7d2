/* The process's helper threads. They start when first needed, and sleep between jobs. */
#pragma once

#include <stddef.h>

enum { MOST_HELPERS = 255 };

typedef void crew_work(void *context);

/* Runs `lead` on the calling thread. Up to `helpers` other threads run `help` meanwhile, on the
 * caller's cores and with its rounding. Only those that arrive before `lead` returns take part, so
 * it must be able to do all the work. Returns when all have, and during a long wait for them runs
 * `lead` again now and then. Neither function may raise. */
void work_with_crew(size_t helpers, crew_work *lead, crew_work *help, void *context);
