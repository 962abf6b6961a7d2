/* A compiled kernel, ready to launch in any context of its device. */
#pragma once

#include "backend/cuda/kernel_source.h"
#include "backend/driver/gpu.h"
#include "backend/driver/nvrtc.h"

typedef struct {
    cuda_kernel handle;
    unsigned threads, problems_per_block, shared_bytes, bundle;
    int registers, local_bytes;
    uint32_t port_count;
    uint8_t element_sizes[CROCKET_MAX_PORTS];
} gpu_kernel;

/* It lasts until `memory` ends, which needs no context. */
gpu_kernel gpu_load(arena *memory, const gpu *device, const kernel_variant *variant, cubin binary);

/* Loads it into the current context now, so that its first launch there need not. */
cuda_function gpu_kernel_settle(const gpu_kernel *kernel);

/* Only a kernel with bundles can fail this: it needs them whole and aligned. */
bool gpu_kernel_suits(const gpu_kernel *kernel, size_t batch, const device_buffer *buffers);

/* Allocates nothing. */
void gpu_launch(const gpu_kernel *kernel, cuda_stream stream, size_t batch,
                const device_buffer *buffers);
