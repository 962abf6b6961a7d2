/* Compiling, checking and timing candidates until the search or its time is over. */
#pragma once

#include "backend/driver/gpu.h"
#include "backend/driver/nvrtc.h"
#include "tune/record.h"
#include "tune/search.h"

typedef struct {
    const gpu *device; /* or null: the candidates are then only compiled, into the cache */
    int architecture;
    const kernel_program *program;
    launch_shape shape;
    cache *store;
    const crocket_run_options *options; /* for the samples and the callbacks */
    double seconds;
} evaluation_setup;

/* How long to wait for another tuner on the same GPU, whose kernels would spoil our times. */
enum { DEVICE_LOCK_SECONDS = 30 };

typedef struct {
    tried_candidate judged;
    kernel_variant variant;
    digest key;
    cubin binary;
    uint32_t place; /* among the candidates */
} ranked_candidate;

typedef struct {
    ranked_candidate *at; /* the best first */
    uint32_t count;
    size_t batch; /* at which they were timed */
    bool is_cut_short, was_cancelled;
} ranking;

/* Raises unless one without bundles passes. Without NVRTC, only cached candidates take part. */
ranking evaluate_candidates(arena *memory, const evaluation_setup *setup, candidate_list candidates,
                            search_kind kind);
