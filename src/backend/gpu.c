#include "backend/gpu.h"

#include <limits.h>
#include <string.h>

#define RELEASER(name, call)                                                                       \
    static void name(void *handle) {                                                               \
        open_driver()->call(handle);                                                               \
    }

RELEASER(release_stream, cuStreamDestroy)
RELEASER(release_module, cuModuleUnload)
RELEASER(release_event, cuEventDestroy)
RELEASER(release_graph, cuGraphDestroy)
RELEASER(release_graph_exec, cuGraphExecDestroy)

static void release_memory(void *pointer) {
    open_driver()->cuMemFree(*(cuda_pointer *)pointer);
}

static void leave_context(void *context) {
    open_driver()->cuCtxPopCurrent(&(cuda_context){context});
}

gpu *gpu_open(arena *memory, int ordinal) {
    gpu *device = NEW(memory, gpu, 1);
    device->memory = memory;
    int count, handle, major, minor;
    DRIVER(cuDeviceGetCount, &count);
    if (ordinal < 0 || ordinal >= count)
        raise_error(CROCKET_NO_CUDA, "there is no CUDA device %d; this machine has %d", ordinal,
                    count);
    DRIVER(cuDeviceGet, &handle, ordinal);
    DRIVER(cuDeviceGetName, device->name, sizeof device->name, handle);
    DRIVER(cuDeviceGetAttribute, &major, DEVICE_CAPABILITY_MAJOR, handle);
    DRIVER(cuDeviceGetAttribute, &minor, DEVICE_CAPABILITY_MINOR, handle);
    device->architecture = 10 * major + minor;
    DRIVER(cuDeviceGetAttribute, &device->multiprocessors, DEVICE_MULTIPROCESSORS, handle);
    DRIVER(cuDeviceGetAttribute, &device->shared_bytes, DEVICE_SHARED_BYTES, handle);

    /* The context is never released: building it again would cost the next call far more. */
    cuda_context context;
    DRIVER(cuDevicePrimaryCtxRetain, &context, handle);
    DRIVER(cuCtxPushCurrent, context);
    arena_defer(memory, leave_context, context);
    DRIVER(cuStreamCreate, &device->stream, STREAM_NON_BLOCKING);
    arena_defer(memory, release_stream, device->stream);
    return device;
}

cuda_pointer gpu_allocate(const gpu *device, size_t bytes) {
    if (!bytes)
        return 0;
    cuda_pointer *pointer = NEW(device->memory, cuda_pointer, 1);
    DRIVER(cuMemAlloc, pointer, bytes);
    arena_defer(device->memory, release_memory, pointer);
    DRIVER(cuMemsetD8Async, *pointer, 0xFF, bytes, device->stream);
    return *pointer;
}

cuda_pointer gpu_upload(const gpu *device, const void *data, size_t bytes) {
    cuda_pointer pointer = gpu_allocate(device, bytes);
    if (bytes)
        DRIVER(cuMemcpyHtoDAsync, pointer, data, bytes, device->stream);
    DRIVER(cuStreamSynchronize, device->stream);
    return pointer;
}

void gpu_download(const gpu *device, void *data, cuda_pointer from, size_t bytes) {
    if (bytes)
        DRIVER(cuMemcpyDtoHAsync, data, from, bytes, device->stream);
    DRIVER(cuStreamSynchronize, device->stream);
}

cubin gpu_compile(const gpu *device, const kernel_variant *variant) {
    return compile_cubin(device->memory, kernel_source(device->memory, variant).chars,
                         device->architecture, variant->nvrtc_flags);
}

gpu_kernel gpu_load(const gpu *device, const kernel_variant *variant, cubin binary) {
    cuda_module module;
    DRIVER(cuModuleLoadData, &module, binary.bytes);
    arena_defer(device->memory, release_module, module);

    gpu_kernel kernel = {.threads = variant->threads,
                         .problems_per_block = problems_per_block(variant),
                         .shared_bytes = (unsigned)shared_bytes(variant),
                         .port_count = graph_of(variant->plan)->ports.count};
    kernel.arguments = NEW(device->memory, void *, 1 + kernel.port_count);
    DRIVER(cuModuleGetFunction, &kernel.function, module, KERNEL_SYMBOL);
    DRIVER(cuFuncSetAttribute, kernel.function, FUNCTION_SHARED_BYTES, (int)kernel.shared_bytes);
    return kernel;
}

void gpu_launch(const gpu *device, const gpu_kernel *kernel, size_t batch,
                const device_buffer *buffers) {
    size_t blocks = (batch - 1) / kernel->problems_per_block + 1;
    if (batch > MAX_BATCH || blocks > INT_MAX)
        raise_error(CROCKET_BAD_USAGE, "a batch of %zu is more than one launch can hold", batch);
    unsigned problems = (unsigned)batch;
    kernel->arguments[0] = &problems;
    for (uint32_t p = 0; p < kernel->port_count; p++)
        kernel->arguments[1 + p] = (void *)&buffers[p];
    DRIVER(cuLaunchKernel, kernel->function, (unsigned)blocks, 1, 1, kernel->threads, 1, 1,
           kernel->shared_bytes, device->stream, kernel->arguments, NULL);
    kernel->arguments[0] = NULL;
}

void gpu_begin_capture(const gpu *device) {
    DRIVER(cuStreamBeginCapture, device->stream, CAPTURE_THREAD_LOCAL);
}

cuda_graph_exec gpu_end_capture(const gpu *device) {
    cuda_graph graph;
    cuda_graph_exec ready;
    DRIVER(cuStreamEndCapture, device->stream, &graph);
    arena_defer(device->memory, release_graph, graph);
    DRIVER(cuGraphInstantiateWithFlags, &ready, graph, 0);
    arena_defer(device->memory, release_graph_exec, ready);
    return ready;
}

void gpu_time_replays(const gpu *device, cuda_graph_exec graph, size_t count, double *times) {
    arena *scratch = arena_child(device->memory);
    cuda_event ends[2];
    for (int i = 0; i < 2; i++) {
        DRIVER(cuEventCreate, &ends[i], 0);
        arena_defer(scratch, release_event, ends[i]);
    }
    for (size_t i = 0; i < count; i++) {
        float milliseconds;
        DRIVER(cuEventRecord, ends[0], device->stream);
        DRIVER(cuGraphLaunch, graph, device->stream);
        DRIVER(cuEventRecord, ends[1], device->stream);
        DRIVER(cuStreamSynchronize, device->stream);
        DRIVER(cuEventElapsedTime, &milliseconds, ends[0], ends[1]);
        times[i] = 1000.0 * milliseconds;
    }
    arena_destroy(scratch);
}
