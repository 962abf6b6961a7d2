/* Loading a compiled kernel, and launching it: its grid, its arguments and its scratch. */
#include "backend/driver/gpu_kernel.h"

static void unload(void *library) {
    open_driver()->cuLibraryUnload(library);
}

gpu_kernel gpu_load(arena *memory, const gpu *device, const kernel_variant *variant, cubin binary) {
    const ir_graph *graph = graph_of(variant->plan);
    gpu_kernel kernel = {.threads = variant->threads,
                         .problems_per_block = problems_per_block(variant),
                         .shared_bytes = (unsigned)shared_bytes(variant),
                         .bundle = variant->bundle,
                         .scratch_bytes =
                             variant->plan->scratch_cells * ir_type_size(variant->precision),
                         .most_blocks = variant->plan->most_blocks,
                         .races_in_turn = variant->plan->team && variant->plan->team->races_in_turn,
                         .port_count = graph->ports.count};
    for (uint32_t p = 0; p < kernel.port_count; p++)
        kernel.element_sizes[p] = (uint8_t)ir_port_size(&graph->ports.at[p], variant->precision);

    cuda_library library;
    DRIVER(cuLibraryLoadData, &library, binary.bytes, NULL, NULL, 0, NULL, NULL, 0);
    arena_defer(memory, unload, library);
    DRIVER(cuLibraryGetKernel, &kernel.handle, library, KERNEL_SYMBOL);
    DRIVER(cuKernelSetAttribute, FUNCTION_SHARED_BYTES, (int)kernel.shared_bytes, kernel.handle,
           device->handle);

    cuda_function loaded = gpu_kernel_settle(&kernel);
    DRIVER(cuFuncGetAttribute, &kernel.registers, FUNCTION_REGISTERS, loaded);
    DRIVER(cuFuncGetAttribute, &kernel.local_bytes, FUNCTION_LOCAL_BYTES, loaded);
    if (kernel.most_blocks > 1) {
        int each;
        DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &each, loaded, (int)kernel.threads,
               kernel.shared_bytes);
        kernel.resident_blocks = (unsigned)(each * device->multiprocessors);
    }
    return kernel;
}

cuda_function gpu_kernel_settle(const gpu_kernel *kernel) {
    cuda_function loaded;
    DRIVER(cuKernelGetFunction, &loaded, kernel->handle);
    return loaded;
}

bool gpu_kernel_suits(const gpu_kernel *kernel, size_t batch, const device_buffer *buffers) {
    size_t counts = batch;
    for (uint32_t p = 0; p < kernel->port_count && kernel->bundle > 1; p++)
        counts |= buffers[p].element_stride | buffers[p].data / kernel->element_sizes[p];
    return counts % kernel->bundle == 0;
}

/* The problems of a warp interleave their cells, so scratch comes in whole warps' worth. */
size_t scratch_for_batch(size_t each, size_t batch) {
    size_t groups = batch / WARP_SIZE + (batch % WARP_SIZE != 0), bytes;
    return __builtin_mul_overflow(groups, WARP_SIZE * each, &bytes) ? SIZE_MAX : bytes;
}

gpu_scratch gpu_allocate_scratch(const gpu *device, size_t each, size_t batch) {
    if (!each)
        return (gpu_scratch){0};
    size_t affordable = gpu_free_bytes() / 4 / each + 1;
    size_t bytes = scratch_for_batch(each, batch < affordable ? batch : affordable);
    return (gpu_scratch){gpu_allocate(device, bytes), bytes};
}

static size_t largest_piece(const gpu_kernel *kernel, gpu_scratch scratch) {
    const size_t countable = 1 << 30; /* a kernel counts its problems in 32 bits */
    if (!kernel->scratch_bytes)
        return countable;
    size_t held = scratch.bytes / (WARP_SIZE * kernel->scratch_bytes) * WARP_SIZE;
    if (!held)
        raise_error(CROCKET_CUDA_FAILED, "a fault in crocket left a kernel without its scratch");
    return held < countable ? held : countable;
}

/* As many as fill the device. But where a block runs a race's rounds in turn, an unlucky first
 * round holds up the whole launch, unless another block can win and stop it. */
static unsigned blocks_per_problem(const gpu_kernel *kernel, unsigned blocks) {
    enum { WAVES_THAT_HIDE_IT = 16 };
    if (kernel->races_in_turn && blocks <= WAVES_THAT_HIDE_IT * kernel->resident_blocks)
        return kernel->most_blocks;
    unsigned filling = kernel->resident_blocks / blocks;
    return filling <= 1 ? 1 : filling < kernel->most_blocks ? filling : kernel->most_blocks;
}

void gpu_launch(const gpu_kernel *kernel, cuda_stream stream, size_t batch,
                const device_buffer *buffers, gpu_scratch scratch) {
    enum { MEETING_BYTES = 8 }; /* for each problem: where its blocks meet, zero at the start */
    unsigned count;
    device_buffer pieces[CROCKET_MAX_PORTS], last = {.data = scratch.data};
    void *arguments[CROCKET_MAX_PORTS + 2];
    arguments[0] = &count;
    arguments[1 + kernel->port_count] = &last; /* which a kernel without scratch does not take */
    size_t largest = largest_piece(kernel, scratch);
    for (size_t first = 0; first < batch; first += count) {
        count = (unsigned)(batch - first < largest ? batch - first : largest);
        for (uint32_t p = 0; p < kernel->port_count; p++) {
            pieces[p] = buffers[p];
            pieces[p].data += first * buffers[p].problem_stride * kernel->element_sizes[p];
            arguments[1 + p] = &pieces[p];
        }
        unsigned blocks = (count - 1) / kernel->problems_per_block + 1,
                 sharing = blocks_per_problem(kernel, blocks);
        if (sharing > 1)
            DRIVER(cuMemsetD8Async, scratch.data, 0, (size_t)MEETING_BYTES * count, stream);
        DRIVER(cuLaunchKernel, (cuda_function)kernel->handle, blocks, sharing, 1, kernel->threads,
               1, 1, kernel->shared_bytes, stream, arguments, NULL);
    }
}
