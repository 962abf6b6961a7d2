/* The kinds of launch that a kernel has ready. Entries are only ever added, so readers take no
 * lock. */
#pragma once

#include "runtime/request.h"
#include "tune/tuner.h"

#include <stdatomic.h>

struct crocket_tuning {
    crocket_tuning *older;
    arena *memory;
    int device, architecture;
    launch_shape shape;
    unsigned range;
    atomic_bool is_prepared; /* by name, so that it serves the other ranges too */
    atomic_bool has_launched;
    tuned_launch tuned;
};

launch_table *launch_table_new(arena *memory);

/* That of the shape's range, or else the nearest that was prepared, or null. */
crocket_tuning *find_launch(const crocket_kernel *kernel, int device, const launch_shape *shape);

/* What find_launch gives, or else a new one. */
crocket_tuning *ready_launch(const crocket_kernel *kernel, const gpu *device, const request *asked,
                             const crocket_run_options *options);

/* That of the request's own range, made anew unless it has had the effort that the options ask for.
 */
crocket_tuning *prepare_launch(const crocket_kernel *kernel, const gpu *device,
                               const request *asked, const crocket_run_options *options);

/* Finding out that a shape has neither a compiler nor a cached kernel is slow, so it is remembered.
 */
void note_uncompilable(const crocket_kernel *kernel, const launch_shape *shape);
bool is_uncompilable(const crocket_kernel *kernel, const launch_shape *shape);

/* `buffers` are those of the request's ports. */
void launch_ready(const crocket_tuning *ready, cuda_stream stream, size_t batch,
                  const device_buffer *buffers, gpu_scratch scratch);
