/* From a program and a kind of launch to loaded kernels: by the cache, or else by a contest. */
#pragma once

#include "backend/gpu_kernel.h"
#include "tune/program.h"
#include "tune/record.h"
#include "tune/shape.h"

typedef struct {
    tuning_record record;
    gpu_kernel winner;
    gpu_kernel plain; /* for buffers that the winner's bundles do not suit */
} tuned_launch;

/* The result lives in `memory`, and the rest of the work in the device's arena. */
tuned_launch tune_launch(arena *memory, const gpu *device, const kernel_program *program,
                         launch_shape shape, const crocket_run_options *options);

/* Whether the cache has timed that range of batch sizes. */
bool is_tuned(const gpu *device, const kernel_program *program, launch_shape shape);

/* Puts the promising candidates for a GPU of that architecture into the cache, and counts them. */
int compile_ahead(arena *memory, const kernel_program *program, launch_shape shape,
                  const crocket_run_options *options, int architecture);
