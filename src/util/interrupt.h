/* Lets the caller of a long computation stop it, on all of its threads. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Calls the caller's is_interrupted now and then, and shows the answer to every thread. */
typedef struct {
    bool (*is_interrupted)(void *context); /* or null */
    void *context;
    pthread_t caller; /* the one thread that may ask that */
    double last_asked;
    atomic_bool has_stopped;
} interrupt_poller;

/* On the caller's thread. */
void poller_start(interrupt_poller *poller, bool (*is_interrupted)(void *context), void *context);

/* For any thread to call often, though it reads the clock. A null poller never stops. */
bool should_stop(interrupt_poller *poller);
