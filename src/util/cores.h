/* Independent tasks on the CPU's cores. */
#pragma once

#include "util/arena.h"
#include "util/interrupt.h"

/* The cores that this process may use, or fewer if $CROCKET_THREADS says so. */
size_t usable_cores(void);

/* How many threads, with the caller's, repay their waking if one alone would take so long. */
size_t threads_worth(double seconds);

/* Neither function may raise. */
typedef struct {
    size_t count;
    size_t workspace_bytes; /* for each thread; they start as zeros */
    void (*init_workspace)(void *context, void *workspace); /* before the thread's first task */
    void (*run)(void *context, void *workspace, size_t task);
    void *context;
} task_list;

/* Runs tasks 0 to count - 1 on up to so many threads. If that is one, more join once the first task
 * proves slow enough. Gives the mean seconds of the caller's own tasks. */
double share_among_cores(arena *scratch, const task_list *tasks, size_t threads);

/* The same, but no task starts once the poller has stopped. The tasks consult it themselves, and so
 * does the caller while it waits for the last. */
double share_interruptibly(arena *scratch, const task_list *tasks, size_t threads,
                           interrupt_poller *poller);
