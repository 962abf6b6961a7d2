/* From a program and a kind of launch to loaded kernels: by the cache, or else by timing
 * candidates. */
#pragma once

#include "backend/driver/gpu_kernel.h"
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

/* Whether the options are content with this result, or ask for more effort than went into it. */
bool is_enough(const tuning_record *record, int architecture, const crocket_run_options *options);

/* The size at which the cache has timed the shape's range of batch sizes, or 0. */
size_t tuned_batch(const gpu *device, const kernel_program *program, launch_shape shape);

/* Puts the promising candidates for a GPU of that architecture into the cache, and counts them. */
int compile_ahead(arena *memory, const kernel_program *program, launch_shape shape,
                  const crocket_run_options *options, int architecture);
