/* A GPU's memory, stream, graphs and timers, each released with an arena. */
#include "backend/driver/gpu.h"

#include "util/hash.h"

#define RELEASER(name, call)                                                                       \
    static void name(void *handle) {                                                               \
        open_driver()->call(handle);                                                               \
    }

RELEASER(release_stream, cuStreamDestroy)

RELEASER(release_event, cuEventDestroy)
RELEASER(release_graph, cuGraphDestroy)
RELEASER(release_graph_exec, cuGraphExecDestroy)

static void release_memory(void *pointer) {
    open_driver()->cuMemFree(*(cuda_pointer *)pointer);
}

static void leave(void *visit) {
    leave_context(visit);
}

static void restore_capture_mode(void *mode) {
    open_driver()->cuThreadExchangeStreamCaptureMode(mode);
}

static void describe(gpu *device) {
    int major, minor;
    uint64_t uuid[2];
    DRIVER(cuDeviceGetName, device->name, sizeof device->name, device->handle);
    DRIVER(cuDeviceGetUuid, (cuda_uuid *)uuid, device->handle);
    device->identity = hash_bytes(0, uuid, sizeof uuid);
    DRIVER(cuDeviceGetAttribute, &major, DEVICE_CAPABILITY_MAJOR, device->handle);
    DRIVER(cuDeviceGetAttribute, &minor, DEVICE_CAPABILITY_MINOR, device->handle);
    device->architecture = 10 * major + minor;
    DRIVER(cuDeviceGetAttribute, &device->multiprocessors, DEVICE_MULTIPROCESSORS, device->handle);
    DRIVER(cuDeviceGetAttribute, &device->shared_bytes, DEVICE_SHARED_BYTES, device->handle);
}

gpu *gpu_open(arena *memory, const int *ordinal, cuda_stream callers_stream) {
    context_visit *visit = NEW(memory, context_visit, 1);
    arena_defer(memory, leave, visit);
    enter_context(visit, ordinal, callers_stream);

    /* Otherwise our allocations would spoil a capture that is under way on another stream. */
    unsigned *mode = NEW(memory, unsigned, 1);
    *mode = CAPTURE_RELAXED;
    DRIVER(cuThreadExchangeStreamCaptureMode, mode);
    arena_defer(memory, restore_capture_mode, mode);

    gpu *device = NEW(memory, gpu, 1);
    *device = (gpu){.memory = memory, .handle = visit->device};
    describe(device);
    DRIVER(cuStreamCreate, &device->stream, STREAM_NON_BLOCKING);
    arena_defer(memory, release_stream, device->stream);
    return device;
}

gpu *gpu_scope(const gpu *device) {
    arena *memory = arena_child(device->memory);
    gpu *scope = arena_copy(memory, device, 1, sizeof *device);
    scope->memory = memory;
    return scope;
}

size_t gpu_free_bytes(void) {
    size_t free_bytes, all_bytes;
    DRIVER(cuMemGetInfo, &free_bytes, &all_bytes);
    return free_bytes;
}

bool gpu_can_reach(int device, const void *address) {
    int reads_host_memory;
    cuda_pointer mapped;
    DRIVER(cuDeviceGetAttribute, &reads_host_memory, DEVICE_READS_HOST_MEMORY, device);
    return reads_host_memory || open_driver()->cuPointerGetAttribute(&mapped, POINTER_ON_DEVICE,
                                                                     (uintptr_t)address) == 0;
}

void gpu_poison(const gpu *device, cuda_pointer at, size_t bytes) {
    if (bytes)
        DRIVER(cuMemsetD8Async, at, 0xFF, bytes, device->stream);
}

cuda_pointer gpu_allocate(const gpu *device, size_t bytes) {
    if (!bytes)
        return 0;
    cuda_pointer *pointer = NEW(device->memory, cuda_pointer, 1);
    DRIVER(cuMemAlloc, pointer, bytes);
    arena_defer(device->memory, release_memory, pointer);
    gpu_poison(device, *pointer, bytes);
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

void gpu_begin_capture(const gpu *device) {
    DRIVER(cuStreamBeginCapture, device->stream, CAPTURE_RELAXED);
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
