/* A compiled kernel, ready to launch in any context of its device. */
#pragma once

#include "backend/cuda/kernel_source.h"
#include "backend/driver/gpu.h"
#include "backend/driver/nvrtc.h"

typedef struct {
    cuda_kernel handle;
    unsigned threads, problems_per_block, shared_bytes, bundle;
    int registers, local_bytes;
    size_t scratch_bytes;     /* for one problem */
    unsigned most_blocks;     /* that may share a problem */
    unsigned resident_blocks; /* that the device holds at once; known only if that is over 1 */
    bool races_in_turn;       /* see team_schedule */
    uint32_t port_count;
    uint8_t element_sizes[CROCKET_MAX_PORTS];
} gpu_kernel;

/* It lasts until `memory` ends, which needs no context. */
gpu_kernel gpu_load(arena *memory, const gpu *device, const kernel_variant *variant, cubin binary);

/* Loads it into the current context now, so that its first launch there need not. */
cuda_function gpu_kernel_settle(const gpu_kernel *kernel);

/* Only a kernel with bundles can fail this: it needs them whole and aligned. */
bool gpu_kernel_suits(const gpu_kernel *kernel, size_t batch, const device_buffer *buffers);

/* Device memory for the arrays that fit nowhere else. Most kernels need none. */
typedef struct {
    cuda_pointer data;
    size_t bytes;
} gpu_scratch;

/* What a batch needs, when one problem needs `each`. It saturates at SIZE_MAX. */
size_t scratch_for_batch(size_t each, size_t batch);

/* For the batch, or for a part of it if that would take much of the free memory. */
gpu_scratch gpu_allocate_scratch(const gpu *device, size_t each, size_t batch);

/* Allocates nothing. The scratch must hold 32 problems or more. A batch that it does not hold is
 * launched in pieces, which use it in turn. */
void gpu_launch(const gpu_kernel *kernel, cuda_stream stream, size_t batch,
                const device_buffer *buffers, gpu_scratch scratch);
