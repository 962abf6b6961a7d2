/* The stages of an update, compiled for each device and launched. */
#include "camera/mapper.h"

#include "backend/driver/gpu.h"
#include "tune/binaries.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* ---- The source ---- */

static const char scene_format_text[] = {
#include "frontend/world/scene_format.h.bytes"
    0};
static const char asset_format_text[] = {
#include "frontend/world/asset_format.h.bytes"
    0};
static const char plan_text[] = {
#include "camera/plan.h.bytes"
    0};
static const char placing_text[] = {
#include "camera/placing.h.bytes"
    0};
static const char marking_text[] = {
#include "camera/marking.h.bytes"
    0};
static const char measuring_text[] = {
#include "camera/measuring.h.bytes"
    0};
static const char kernels_text[] = {
#include "camera/kernels.cuh.bytes"
    0};

static const struct {
    const char *directive, *chars;
} headers[] = {{"#include \"frontend/world/scene_format.h\"", scene_format_text},
               {"#include \"frontend/world/asset_format.h\"", asset_format_text},
               {"#include \"camera/plan.h\"", plan_text},
               {"#include \"camera/placing.h\"", placing_text},
               {"#include \"camera/marking.h\"", marking_text},
               {"#include \"camera/measuring.h\"", measuring_text}};

static bool starts_with(const char *chars, const char *start) {
    return strncmp(chars, start, strlen(start)) == 0;
}

/* Each of our headers is put in once. NVRTC has none of the system's, and needs none. */
static void add_expanded(text *out, const char *chars, bool *is_included) {
    for (const char *end; (end = strchr(chars, '\n')); chars = end + 1) {
        if (!starts_with(chars, "#include") && !starts_with(chars, "#pragma once"))
            text_append(out, chars, (size_t)(end + 1 - chars));
        for (size_t i = 0; i < COUNT_OF(headers); i++)
            if (!is_included[i] && starts_with(chars, headers[i].directive)) {
                is_included[i] = true;
                add_expanded(out, headers[i].chars, is_included);
            }
    }
}

const char *mapping_source(arena *memory) {
    text source = text_new(memory);
    add_expanded(&source, kernels_text, (bool[COUNT_OF(headers)]){false});
    return source.chars;
}

static cubin cached_binary(const gpu *device, const crocket_run_options *options) {
    text source = text_new(device->memory);
    text_add(&source, mapping_source(device->memory));
    cache store = cache_open(device->memory, (warning_sink){options->warn, options->warn_context});
    cache_choose_compiler(&store, device->architecture);
    digest key = binary_key(source, device->architecture, MAPPING_FLAGS);
    cubin binary = load_binary(&store, key);
    if (!binary.bytes) {
        binary = compile_cubin(device->memory, source.chars, device->architecture, MAPPING_FLAGS);
        save_binary(&store, key, binary);
        cache_trim(&store);
    }
    return binary;
}

/* ---- What each device has ---- */

typedef struct loaded_stages {
    struct loaded_stages *older;
    arena *memory;
    int device;
    cuda_kernel kernels[MAPPING_STAGE_COUNT];
    atomic_bool has_kinematics[2]; /* in float, and in double */
} loaded_stages;

struct mapper_devices {
    pthread_mutex_t writing;
    _Atomic(loaded_stages *) newest;
};

static void release_devices(void *context) {
    mapper_devices *devices = context;
    for (loaded_stages *entry = devices->newest, *older; entry; entry = older) {
        older = entry->older;
        arena_destroy(entry->memory);
    }
    pthread_mutex_destroy(&devices->writing);
}

mapper_devices *mapper_devices_new(arena *memory) {
    mapper_devices *devices = NEW(memory, mapper_devices, 1);
    pthread_mutex_init(&devices->writing, NULL);
    arena_defer(memory, release_devices, devices);
    return devices;
}

static loaded_stages *find_loaded(const crocket_mapper *mapper, int device) {
    loaded_stages *entry = mapper->devices->newest;
    while (entry && entry->device != device)
        entry = entry->older;
    return entry;
}

static void unload(void *library) {
    open_driver()->cuLibraryUnload(library);
}

static void unlock(void *mutex) {
    pthread_mutex_unlock(mutex);
}

#define KERNEL_NAME(stage) "crocket_" #stage,

static loaded_stages *load_stages(const crocket_mapper *mapper, const gpu *device,
                                  const crocket_run_options *options) {
    static const char *const names[] = {MAPPING_STAGES(KERNEL_NAME)};
    cubin binary = cached_binary(device, options);
    arena **unclaimed = arena_create_pending(device->memory), *memory = *unclaimed;
    loaded_stages *entry = NEW(memory, loaded_stages, 1);
    *entry = (loaded_stages){mapper->devices->newest, memory, .device = device->handle};
    cuda_library library;
    DRIVER(cuLibraryLoadData, &library, binary.bytes, NULL, NULL, 0, NULL, NULL, 0);
    arena_defer(memory, unload, library);
    for (int i = 0; i < MAPPING_STAGE_COUNT; i++)
        DRIVER(cuLibraryGetKernel, &entry->kernels[i], library, names[i]);
    *unclaimed = NULL;
    return entry;
}

void prepare_on_gpu(const crocket_mapper *mapper, const crocket_run_options *options) {
    arena *scope = arena_child(job_scratch());
    const gpu *device = gpu_open(scope, options->device, options->stream);
    pthread_mutex_lock(&mapper->devices->writing);
    arena_defer(scope, unlock, &mapper->devices->writing);
    loaded_stages *entry = find_loaded(mapper, device->handle);
    if (!entry)
        mapper->devices->newest = entry = load_stages(mapper, device, options);
    /* Into this context now, so that the first launch need not. */
    for (int i = 0; i < MAPPING_STAGE_COUNT; i++)
        DRIVER(cuKernelGetFunction, &(cuda_function){NULL}, entry->kernels[i]);
    prepare_kinematics(mapper, options);
    entry->has_kinematics[options->precision == CROCKET_F64] = true;
    arena_destroy(scope);
}

/* ---- An update ---- */

static const loaded_stages *ready_stages(const crocket_mapper *mapper,
                                         const crocket_run_options *options, int device) {
    const loaded_stages *entry = find_loaded(mapper, device);
    if (entry && entry->has_kinematics[options->precision == CROCKET_F64])
        return entry;
    if (is_capturing(options->stream))
        raise_error(CROCKET_BAD_USAGE,
                    "the mapper is not prepared, and the stream is being captured; call "
                    "crocket_mapper_prepare with the same precision before the capture begins");
    prepare_on_gpu(mapper, options);
    return find_loaded(mapper, device);
}

static void check_scratch(const crocket_run_options *options, size_t needed) {
    size_t given = options->scratch ? options->scratch_bytes : 0;
    if (given < needed)
        raise_error(CROCKET_BAD_USAGE,
                    "the update needs %zu bytes of scratch, and the option `scratch` has %zu; "
                    "crocket_mapper_scratch_bytes gives the size",
                    needed, given);
    if ((uintptr_t)options->scratch % 16)
        raise_error(CROCKET_BAD_USAGE, "the option `scratch` must start on a multiple of 16 bytes");
}

/* A kernel that followed a host address would end the caller's context. */
static void require_on_device(int device, const void *address, const char *name) {
    if (address && !gpu_can_reach(device, address))
        raise_error(CROCKET_BAD_USAGE,
                    "%s is not in device memory; the backend CROCKET_CPU takes host memory", name);
}

static void refuse_host_memory(int device, const update_plan *plan) {
    require_on_device(device, plan->state, "the option `scratch`");
    require_on_device(device, plan->table, "the table");
    require_on_device(device, plan->q, "q");
    require_on_device(device, plan->held, "`held`");
    for (const view_plan *view = plan->views; view < plan->views + plan->view_count; view++) {
        require_on_device(device, view->height ? view->samples : NULL, "an image or a cloud");
        require_on_device(device, view->pose, "a pose");
    }
}

typedef struct {
    const loaded_stages *stages;
    cuda_stream stream;
} launcher;

static void launch_stage(void *context, mapping_stage stage, const update_plan *plan,
                         unsigned layers) {
    const launcher *l = context;
    void *arguments[] = {(void *)plan};
    DRIVER(cuLaunchKernel, (cuda_function)l->stages->kernels[stage],
           (plan->items - 1) / STAGE_THREADS + 1, layers, 1, STAGE_THREADS, 1, 1, 0, l->stream,
           arguments, NULL);
}

void update_on_gpu(const crocket_mapper *mapper, const crocket_run_options *options, int device,
                   update_plan *plan) {
    check_scratch(options, lay_out_scratch(mapper, plan, GPU_PACK, NULL).all);
    scratch_size size = lay_out_scratch(mapper, plan, GPU_PACK, options->scratch);
    refuse_host_memory(device, plan);
    launcher l = {ready_stages(mapper, options, device), options->stream};
    launch_kinematics(mapper, options, plan);
    DRIVER(cuMemsetD8Async, (uintptr_t)options->scratch, 0, size.zeroed, l.stream);
    run_stages(plan, launch_stage, &l);
}
