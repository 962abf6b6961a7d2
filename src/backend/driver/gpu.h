/* Work on one GPU, on a stream of our own. Its context is current, and what is made here lasts,
 * until the arena ends. */
#pragma once

#include "backend/driver/context.h"

typedef struct {
    arena *memory;
    cuda_stream stream;
    int handle;
    int architecture, multiprocessors, shared_bytes;
    uint64_t identity; /* the same in every process */
    char name[128];
} gpu;

/* The arguments choose the context, as for enter_context. */
gpu *gpu_open(arena *memory, const int *ordinal, cuda_stream callers_stream);

/* The same GPU, for work that is released when its own `memory` is destroyed. */
gpu *gpu_scope(const gpu *device);

size_t gpu_free_bytes(void); /* in the current context */

/* Whether a kernel in the current context, on the device of that handle, may follow the address. */
bool gpu_can_reach(int device, const void *address);

/* Poison is bytes of all ones, which is NaN in either precision. New memory is poisoned. */
cuda_pointer gpu_allocate(const gpu *device, size_t bytes);
void gpu_poison(const gpu *device, cuda_pointer at, size_t bytes);
cuda_pointer gpu_upload(const gpu *device, const void *data, size_t bytes);
void gpu_download(const gpu *device, void *data, cuda_pointer from, size_t bytes);

/* A graph of whatever is launched between the two calls. */
void gpu_begin_capture(const gpu *device);
cuda_graph_exec gpu_end_capture(const gpu *device);

/* Replays the graph `count` times, and gives each time in microseconds. */
void gpu_time_replays(const gpu *device, cuda_graph_exec graph, size_t count, double *times);
