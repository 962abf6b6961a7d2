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

void gpu_launch(const gpu_kernel *kernel, cuda_stream stream, size_t batch,
                const device_buffer *buffers) {
    enum { LARGEST_PIECE = 1 << 30 }; /* a kernel counts its problems in 32 bits */
    unsigned count;
    device_buffer pieces[CROCKET_MAX_PORTS];
    void *arguments[1 + CROCKET_MAX_PORTS];
    arguments[0] = &count;
    for (size_t first = 0; first < batch; first += count) {
        count = batch - first < LARGEST_PIECE ? (unsigned)(batch - first) : LARGEST_PIECE;
        for (uint32_t p = 0; p < kernel->port_count; p++) {
            pieces[p] = buffers[p];
            pieces[p].data += first * buffers[p].problem_stride * kernel->element_sizes[p];
            arguments[1 + p] = &pieces[p];
        }
        DRIVER(cuLaunchKernel, (cuda_function)kernel->handle,
               (count - 1) / kernel->problems_per_block + 1, 1, 1, kernel->threads, 1, 1,
               kernel->shared_bytes, stream, arguments, NULL);
    }
}
