/* A stand-in for the driver, with two devices, for the kernels of nvrtc.c. It keeps CUDA's rules
 * about contexts and stream capture. Work is done at once, and its time is invented: blocks of
 * FAKE_FASTEST_THREADS are the fastest. FAKE_GPU_NAME renames the devices, and
 * FAKE_DRIVER_IS_BROKEN makes cuInit fail. */
#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    INVALID_CONTEXT = 201,
    LAUNCH_FAILED = 719,
    CAPTURE_UNSUPPORTED = 900,
    CAPTURE_INVALIDATED = 901
};
enum { RELAXED = 2, MOST_PARAMETER_BYTES = 4096, MOST_NODES = 128, MOST_ALLOCATIONS = 1024 };

/* A library is also its own traced kernel. Each of the camera's kernels is a copy with a `stage`.
 */
typedef struct library {
    int file;
    void *code, *stage;
    struct library *next_stage;
} library;

/* A launch, or without a kernel a memset. */
typedef struct {
    const library *kernel;
    unsigned batch, blocks, threads, shared_bytes;
    /* After the batch: the ports, and any scratch. Or else a stage's plan. */
    uint64_t arguments[MOST_PARAMETER_BYTES / sizeof(uint64_t[3])][3];
    unsigned blocks_y, value;
    void *start;
    size_t bytes;
} node;

typedef struct {
    node nodes[MOST_NODES];
    size_t count;
    bool has_run;
} graph;

typedef struct {
    int *context;
    graph *capture;
    bool is_strict; /* so that costly calls from any thread spoil the capture */
    bool follows_event;
    double clock;
} stream;

fake_driver_state fake_driver;

static int contexts[FAKE_DEVICES] = {0, 1}; /* each holds its device */
static _Thread_local int *context_stack[16], depth;
static _Thread_local unsigned capture_mode;
static _Thread_local stream null_stream;
static atomic_int strict_captures;
static atomic_bool is_capture_spoilt;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for the shim and the allocations */
static struct {
    char *start;
    size_t bytes;
} allocations[MOST_ALLOCATIONS];

static unsigned admit(const char *call, bool is_costly) {
    const char *failing = fake_driver.failing_call;
    if (failing && strncmp(call, failing, strlen(failing)) == 0)
        return OUT_OF_MEMORY;
    if (!depth)
        return INVALID_CONTEXT;
    fake_driver.costly += is_costly;
    if (!is_costly || !strict_captures || capture_mode == RELAXED)
        return 0;
    is_capture_spoilt = true;
    return CAPTURE_UNSUPPORTED;
}

#define ADMIT(is_costly)                                                                           \
    do {                                                                                           \
        unsigned refusal = admit(__func__, is_costly);                                             \
        if (refusal)                                                                               \
            return refusal;                                                                        \
    } while (0)

/* A call that cannot fail, and what it does. */
#define SIMPLY(name, parameters, ...)                                                              \
    unsigned name parameters {                                                                     \
        __VA_ARGS__;                                                                               \
        return 0;                                                                                  \
    }

static void *make(size_t bytes) {
    fake_driver.live++;
    return calloc(1, bytes);
}

static void unmake(void *object) {
    fake_driver.live--;
    free(object);
}

static stream *resolved(stream *s) {
    return (uintptr_t)s > 2 ? s : &null_stream;
}

/* ---- Devices and contexts ---- */

unsigned cuInit(unsigned flags) {
    return getenv("FAKE_DRIVER_IS_BROKEN") ? INVALID_VALUE : 0;
}
SIMPLY(cuDeviceGetCount, (int *count), *count = FAKE_DEVICES)
SIMPLY(cuDeviceGet, (int *device, int ordinal), *device = ordinal)
SIMPLY(cuDeviceGetUuid_v2, (char *uuid, int device), memset(uuid, device, 16))
SIMPLY(cuDevicePrimaryCtxRetain, (int **context, int device), *context = &contexts[device],
       fake_driver.live++)
SIMPLY(cuDevicePrimaryCtxRelease_v2, (int device), fake_driver.live--)
SIMPLY(cuCtxPushCurrent_v2, (int *context), context_stack[++depth] = context)
SIMPLY(cuCtxPopCurrent_v2, (int **context), *context = context_stack[depth--])
SIMPLY(cuCtxGetCurrent, (int **context), *context = context_stack[depth])
SIMPLY(cuCtxGetDevice, (int *device), *device = *context_stack[depth])
SIMPLY(cuMemGetInfo_v2, (size_t * spare, size_t *all), *spare = *all = 1 << 28)

unsigned cuGetErrorName(unsigned status, const char **name) {
    *name = status == OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_UNKNOWN";
    return 0;
}

unsigned cuDeviceGetName(char *name, int size, int device) {
    const char *given = getenv("FAKE_GPU_NAME");
    snprintf(name, (size_t)size, "%s", given ? given : "Fake GPU");
    return 0;
}

unsigned cuDeviceGetAttribute(int *value, unsigned attribute, int device) {
    static const int values[100] = {
        [16] = FAKE_MULTIPROCESSORS, [75] = 8, [76] = 7, [97] = 99 << 10};
    *value = values[attribute];
    return 0;
}

/* ---- Memory ---- */

static size_t allocation_holding(const char *address) {
    size_t i = 0;
    while (i < MOST_ALLOCATIONS &&
           (address ? (size_t)(address - allocations[i].start) >= allocations[i].bytes
                    : allocations[i].start != NULL))
        i++;
    return i;
}

unsigned cuMemAlloc_v2(char **pointer, size_t bytes) {
    ADMIT(true);
    pthread_mutex_lock(&lock);
    size_t i = allocation_holding(NULL);
    *pointer = allocations[i].start = make(bytes);
    allocations[i].bytes = bytes;
    pthread_mutex_unlock(&lock);
    return 0;
}

unsigned cuMemFree_v2(char *pointer) {
    ADMIT(true);
    pthread_mutex_lock(&lock);
    memset(&allocations[allocation_holding(pointer)], 0, sizeof *allocations);
    pthread_mutex_unlock(&lock);
    unmake(pointer);
    return 0;
}

unsigned cuPointerGetAttribute(void *value, unsigned attribute, char *pointer) {
    pthread_mutex_lock(&lock);
    bool is_known = allocation_holding(pointer) < MOST_ALLOCATIONS;
    pthread_mutex_unlock(&lock);
    return is_known ? 0 : INVALID_VALUE;
}

SIMPLY(cuMemcpyHtoDAsync_v2, (void *to, const void *from, size_t bytes, stream *s),
       memcpy(to, from, bytes))
SIMPLY(cuMemcpyDtoHAsync_v2, (void *to, const void *from, size_t bytes, stream *s),
       memcpy(to, from, bytes))

/* ---- Kernels ---- */

unsigned cuLibraryLoadData(library **loaded, const char *image) {
    ADMIT(true);
    uint64_t length;
    memcpy(&length, image, sizeof length);
    library *own = *loaded = make(sizeof *own);
    own->file = memfd_create("kernel", MFD_CLOEXEC);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", own->file);
    if (write(own->file, image + sizeof length, length) == (ssize_t)length)
        own->code = dlopen(path, RTLD_NOW);
    return own->code ? 0 : INVALID_VALUE;
}

unsigned cuLibraryUnload(library *own) {
    dlclose(own->code);
    close(own->file);
    for (library *next; own; own = next) {
        next = own->next_stage;
        unmake(own);
    }
    return 0;
}

unsigned cuLibraryGetKernel(library **kernel, library *own, const char *name) {
    *kernel = own;
    if (!dlsym(own->code, "plan_bytes"))
        return 0;
    *kernel = memcpy(make(sizeof *own), own, sizeof *own);
    own->next_stage = *kernel;
    (*kernel)->stage = dlsym(own->code, name);
    return (*kernel)->stage ? 0 : INVALID_VALUE;
}

SIMPLY(cuKernelGetFunction, (library * *function, library *kernel), *function = kernel)
SIMPLY(cuKernelSetAttribute, (unsigned attribute, int value, library *kernel, int device), )
SIMPLY(cuFuncGetAttribute, (int *value, unsigned attribute, library *function), *value = 32)
SIMPLY(cuOccupancyMaxActiveBlocksPerMultiprocessor, (int *blocks),
       *blocks = FAKE_RESIDENT_BLOCKS / FAKE_MULTIPROCESSORS)

static unsigned execute(const node *n) {
    if (!n->kernel) {
        memset(n->start, (int)n->value, n->bytes);
        return 0;
    }
    struct {
        unsigned batch, blocks, threads, shared_bytes;
        const void *buffers;
        unsigned blocks_y;
    } launch = {n->batch, n->blocks, n->threads, n->shared_bytes, n->arguments, n->blocks_y};
    fake_driver.last_blocks_y = n->blocks_y;
    if (fake_driver.skips_kernels)
        return 0;
    const char *(*run)(const void *launch, void *stage);
    *(void **)&run = dlsym(n->kernel->code, "run");
    pthread_mutex_lock(&lock);
    const char *fault = run(&launch, n->kernel->stage);
    pthread_mutex_unlock(&lock);
    return fault ? LAUNCH_FAILED : 0;
}

static unsigned queue(stream *s, const node *n) {
    s->follows_event = false;
    if (!s->capture)
        return execute(n);
    s->capture->nodes[s->capture->count++] = *n;
    return 0;
}

unsigned cuMemsetD8Async(void *to, unsigned char value, size_t bytes, stream *s) {
    return queue(resolved(s), &(node){.value = value, .start = to, .bytes = bytes});
}

static void copy_arguments(node *n, void **arguments) {
    unsigned (*ports)(void);
    size_t (*plan_bytes)(void);
    if (n->kernel->stage) {
        *(void **)&plan_bytes = dlsym(n->kernel->code, "plan_bytes");
        memcpy(n->arguments, arguments[0], plan_bytes());
        return;
    }
    *(void **)&ports = dlsym(n->kernel->code, "ports");
    n->batch = *(unsigned *)arguments[0];
    for (unsigned a = 0; a < ports(); a++)
        memcpy(n->arguments[a], arguments[1 + a], sizeof n->arguments[a]);
}

unsigned cuLaunchKernel(library *kernel, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                        unsigned threads, unsigned threads_y, unsigned threads_z,
                        unsigned shared_bytes, stream *s, void **arguments) {
    ADMIT(false);
    s = resolved(s);
    if (s->context && s->context != context_stack[depth])
        return INVALID_CONTEXT;
    fake_driver.launches[*context_stack[depth]]++;
    if (!blocks || !blocks_y || blocks_y > UINT16_MAX)
        return INVALID_VALUE;
    node n = {kernel, 0, blocks, threads, shared_bytes, .blocks_y = blocks_y};
    copy_arguments(&n, arguments);
    return queue(s, &n);
}

/* ---- Streams, graphs and events ---- */

unsigned cuStreamCreate(stream **s, unsigned flags) {
    ADMIT(true);
    *s = make(sizeof **s);
    (*s)->context = context_stack[depth];
    return 0;
}

unsigned cuStreamSynchronize(stream *s) {
    ADMIT(true);
    return resolved(s)->capture ? CAPTURE_UNSUPPORTED : 0;
}

SIMPLY(cuStreamDestroy_v2, (stream * s), unmake(s))
SIMPLY(cuStreamGetCtx, (stream * s, int **context), *context = s->context)
SIMPLY(cuStreamIsCapturing, (stream * s, unsigned *state), *state = resolved(s)->capture != NULL)

unsigned cuThreadExchangeStreamCaptureMode(unsigned *mode) {
    unsigned old = capture_mode;
    capture_mode = *mode;
    *mode = old;
    return 0;
}

unsigned cuStreamBeginCapture_v2(stream *s, unsigned mode) {
    s->capture = make(sizeof(graph));
    strict_captures += s->is_strict = mode != RELAXED;
    return 0;
}

unsigned cuStreamEndCapture(stream *s, graph **captured) {
    *captured = s->capture;
    s->capture = NULL;
    strict_captures -= s->is_strict;
    return is_capture_spoilt ? CAPTURE_INVALIDATED : 0;
}

SIMPLY(cuGraphInstantiateWithFlags, (graph * *ready, graph *g),
       *ready = memcpy(make(sizeof *g), g, sizeof *g))
SIMPLY(cuGraphDestroy, (graph * g), unmake(g))
SIMPLY(cuGraphExecDestroy, (graph * g), unmake(g))

/* The number of nodes after which the graph only repeats itself. */
static size_t period_of(const graph *g) {
    size_t period = 1;
    while (period < g->count &&
           memcmp(g->nodes, g->nodes + period, (g->count - period) * sizeof(node)) != 0)
        period++;
    return period;
}

/* A graph that is being timed runs each of its launches once. More would only change the time. */
unsigned cuGraphLaunch(graph *g, stream *s) {
    size_t executed = !resolved(s)->follows_event ? g->count : g->has_run ? 0 : period_of(g);
    g->has_run = true;
    resolved(s)->follows_event = false;
    unsigned status = 0;
    for (const node *n = g->nodes; n < g->nodes + g->count && !status; n++) {
        if (n < g->nodes + executed)
            status = execute(n);
        fake_driver.replayed += n->kernel != NULL;
        if (n->kernel)
            resolved(s)->clock += 1 + abs((int)n->threads - FAKE_FASTEST_THREADS) / 500.0 +
                                  (double)fake_driver.more_microseconds;
    }
    return status;
}

SIMPLY(cuEventCreate, (double **event, unsigned flags), *event = make(sizeof **event))
SIMPLY(cuEventDestroy_v2, (double *event), unmake(event))
SIMPLY(cuEventRecord, (double *event, stream *s), *event = resolved(s)->clock,
       resolved(s)->follows_event = true)
SIMPLY(cuEventElapsedTime, (float *milliseconds, double *start, double *end),
       *milliseconds = (float)(*end - *start) / 1000)
