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
} watch;

/* On the caller's thread. */
void watch_start(watch *w, bool (*is_interrupted)(void *context), void *context);

/* For any thread to call often, though it reads the clock. A null watch never stops. */
bool watch_says_stop(watch *w);
