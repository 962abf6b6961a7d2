/* The thread tier's order for a whole kernel: the better of two orders, cut into stages. */
#pragma once

#include "sched/thread/thread.h"

/* `budget` is the most steps in one stage; 0 chooses it from the kernel's length. */
const thread_schedule *best_thread_order(arena *memory, const ir_outline *unrolled,
                                         unsigned budget);
