/* Work on one GPU. Its context is current, and what is made here lasts, until the arena ends. */
#pragma once

#include "backend/cuda_api.h"
#include "backend/kernel_source.h"
#include "backend/nvrtc.h"

typedef struct {
    arena *memory;
    cuda_stream stream;
    int architecture, multiprocessors, shared_bytes;
    char name[128];
} gpu;

gpu *gpu_open(arena *memory, int ordinal);

/* Filled with bytes of all ones, which is NaN in either precision. */
cuda_pointer gpu_allocate(const gpu *device, size_t bytes);
cuda_pointer gpu_upload(const gpu *device, const void *data, size_t bytes);
void gpu_download(const gpu *device, void *data, cuda_pointer from, size_t bytes);

typedef struct {
    cuda_function function;
    unsigned threads, problems_per_block, shared_bytes;
    uint32_t port_count;
    void **arguments; /* room for a launch's */
} gpu_kernel;

cubin gpu_compile(const gpu *device, const kernel_variant *variant);
gpu_kernel gpu_load(const gpu *device, const kernel_variant *variant, cubin binary);
void gpu_launch(const gpu *device, const gpu_kernel *kernel, size_t batch,
                const device_buffer *buffers);

/* A graph of whatever is launched between the two calls. */
void gpu_begin_capture(const gpu *device);
cuda_graph_exec gpu_end_capture(const gpu *device);

/* Replays the graph `count` times, and gives each time in microseconds. */
void gpu_time_replays(const gpu *device, cuda_graph_exec graph, size_t count, double *times);
