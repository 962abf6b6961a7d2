/* Problems of our own on the device, on which kernels are checked and timed. The batch cycles
 * through a pool of distinct problems, so that the interpreter can vouch for every element of a
 * batch of any size. */
#pragma once

#include "backend/driver/gpu_kernel.h"
#include "tune/program.h"
#include "tune/shape.h"

typedef struct harness harness;

typedef struct {
    const crocket_samples *samples; /* by port, or null */
    /* Problems, without samples. A prime, so that no fault of a power of two goes unseen. */
    size_t random_pool;
    size_t most_slices; /* batches with which to go through the samples */
    /* Or null. If the interpreter is slow at it, the pool and the batch shrink. */
    const char *checked_formulation;
} problem_source;

/* It lasts as long as the device's arena. */
harness *harness_new(const gpu *device, const kernel_program *program, const launch_shape *shape,
                     problem_source source);

/* The device memory that one problem takes. */
size_t bytes_per_problem(const kernel_program *program, const launch_shape *shape);

bool harness_suits(const harness *h, const gpu_kernel *kernel);

/* Null if the kernel writes what the interpreter does for that formulation, and nothing else. */
const char *harness_check(harness *h, const gpu_kernel *kernel, const char *formulation);

typedef struct {
    double graph_microseconds, warm_up_microseconds;
    size_t fewest_launches, replays;
    double most_microseconds; /* for all launches together; a long kernel gets fewer */
} timing_effort;

/* Microseconds per launch, by the method in docs/performance.md. */
double harness_time(const harness *h, const gpu_kernel *kernel, timing_effort effort);
