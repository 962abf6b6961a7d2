/* The kinds of launch that a kernel has ready. Entries are only ever added, so readers take no
 * lock. */
#pragma once

#include "runtime/request.h"
#include "tune/tuner.h"

#include <stdatomic.h>

struct crocket_tuning {
    crocket_tuning *older;
    arena *memory;
    int device;
    launch_shape shape;
    unsigned range;
    atomic_bool is_prepared; /* by name, so that it serves the other ranges too */
    tuned_launch tuned;
};

launch_table *launch_table_new(arena *memory);

/* That of the shape's range, or else the nearest that was prepared, or null. */
crocket_tuning *find_launch(const crocket_kernel *kernel, int device, const launch_shape *shape);

/* That of the request's range, which is made if need be, or if the options ask for it anew. */
crocket_tuning *ready_launch(const crocket_kernel *kernel, const gpu *device, const request *asked,
                             const crocket_run_options *options);

/* `buffers` are those of the request's ports. */
void launch_ready(const crocket_tuning *ready, cuda_stream stream, size_t batch,
                  const device_buffer *buffers);
