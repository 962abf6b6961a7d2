/* Timing a kernel, by the method in docs/performance.md. The batch cycles through a pool of
 * distinct problems, so that the interpreter can vouch for every element of a batch of any size. */
#include "runtime/kernel.h"

#include "ir/interpret.h"

#include "util/options.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RANDOM_POOL = 1021, /* a prime, so that no indexing fault of a power of two goes unseen */
    LAUNCHES = 50,
    FEWEST_LAUNCHES = 5,
    REPLAYS = 9,
};
static const double graph_microseconds = 5000, warm_up_microseconds = 30000;

typedef struct {
    arena *memory;
    const crocket_kernel *kernel;
    crocket_bench_options options;
    const gpu *device;
    size_t pool_size;
    size_t slices;          /* batches that it takes to go through the given rows */
    crocket_buffer *pool;   /* by port, as rows */
    device_buffer *buffers; /* by slice, then by port */
} benchmark;

static crocket_samples samples_of(const benchmark *b, int port) {
    return b->options.samples ? b->options.samples[port] : (crocket_samples){0};
}

static crocket_type type_of(const benchmark *b, const crocket_port_info *port) {
    return ir_resolve(port->type, b->options.precision);
}

static double random_element(const benchmark *b, const crocket_port_info *port, size_t element,
                             uint64_t *seed) {
    if (!port->is_configuration)
        return random_between(seed, -1, 1);
    /* Within the limits, but over no more than two turns. */
    const crocket_joint_info *joint = crocket_robot_coordinate(b->kernel->robot, (int)element);
    double middle = fmin(fmax(0, joint->lower), joint->upper);
    return random_between(seed, fmax(joint->lower, middle - 2 * M_PI),
                          fmin(joint->upper, middle + 2 * M_PI));
}

static void fill_pool(benchmark *b, int p) {
    const crocket_port_info *port = crocket_kernel_port(b->kernel, p);
    crocket_samples given = samples_of(b, p);
    size_t rows = port->kind == CROCKET_TABLE ? given.count : ir_is_shared(port) ? 1 : b->pool_size;
    uint32_t *table_rows = NEW(b->memory, uint32_t, 1);
    *table_rows = (uint32_t)rows;
    void *data = arena_zeroed(b->memory, rows * port->width, ir_type_size(type_of(b, port)));
    b->pool[p] = (crocket_buffer){data, port->width, 1, table_rows};
    uint64_t seed = (uint64_t)p;
    for (size_t i = 0; port->kind != CROCKET_OUTPUT && i < rows * port->width; i++) {
        double value = given.count ? given.values[i % (given.count * port->width)]
                                   : random_element(b, port, i % port->width, &seed);
        ir_cell_store(data, i, type_of(b, port), ir_cell_from_double(value, type_of(b, port)));
    }
    if (port->kind == CROCKET_OUTPUT) /* as on the device, for elements that are never stored */
        memset(data, 0xFF, rows * port->width * ir_type_size(type_of(b, port)));
}

static void make_pool(benchmark *b) {
    size_t given_rows = 0;
    for (int p = 0; p < b->kernel->info.port_count; p++) {
        crocket_samples given = samples_of(b, p);
        if (given.count)
            require_argument(given.values, "samples[].values");
        if (crocket_kernel_port(b->kernel, p)->kind == CROCKET_INPUT && given.count > given_rows)
            given_rows = given.count;
    }
    b->pool_size = given_rows > 1 ? given_rows : RANDOM_POOL;
    b->slices = given_rows > 1 ? (given_rows - 1) / b->options.batch + 1 : 1;
    b->pool = NEW(b->memory, crocket_buffer, b->kernel->info.port_count);
    for (int p = 0; p < b->kernel->info.port_count; p++)
        fill_pool(b, p);
}

static size_t port_bytes(const benchmark *b, const crocket_port_info *port) {
    return b->slices * b->options.batch * port->width * ir_type_size(type_of(b, port));
}

/* All slices of a port as the device holds them, filled from the pool. */
static char *spread_pool(arena *memory, const benchmark *b, int p) {
    const crocket_port_info *port = crocket_kernel_port(b->kernel, p);
    size_t size = ir_type_size(type_of(b, port)), batch = b->options.batch;
    bool columns = b->options.layout == CROCKET_COLUMNS;
    size_t lines = columns ? port->width : 1, run = (columns ? 1 : port->width) * size;
    char *spread = NEW(memory, char, port_bytes(b, port)), *next = spread;
    for (size_t slice = 0; slice < b->slices; slice++)
        for (size_t line = 0; line < lines; line++)
            for (size_t i = 0, row = slice * batch % b->pool_size; i < batch; i++, next += run) {
                memcpy(next, (const char *)b->pool[p].data + (row * port->width + line) * size,
                       run);
                row = row + 1 < b->pool_size ? row + 1 : 0;
            }
    return spread;
}

static device_buffer strides_of(const benchmark *b, const crocket_port_info *port) {
    bool columns = b->options.layout == CROCKET_COLUMNS;
    if (ir_is_shared(port))
        return (device_buffer){.element_stride = 1};
    /* Until there is memory, the address stands for the alignment of every slice. */
    return (device_buffer){.data = b->slices > 1 ? port_bytes(b, port) / b->slices : 0,
                           .problem_stride = columns ? 1 : (unsigned)port->width,
                           .element_stride = columns ? (unsigned)b->options.batch : 1};
}

static void upload_port(benchmark *b, int p) {
    const crocket_port_info *port = crocket_kernel_port(b->kernel, p);
    device_buffer buffer = strides_of(b, port);
    if (ir_is_shared(port)) {
        size_t bytes = *b->pool[p].rows * port->width * ir_type_size(type_of(b, port));
        buffer.data = gpu_upload(b->device, b->pool[p].data, bytes);
        buffer.rows = gpu_upload(b->device, b->pool[p].rows, sizeof(uint32_t));
    } else if (port->kind == CROCKET_OUTPUT) {
        buffer.data = gpu_allocate(b->device, port_bytes(b, port));
    } else {
        arena *scratch = arena_child(b->memory);
        buffer.data = gpu_upload(b->device, spread_pool(scratch, b, p), port_bytes(b, port));
        arena_destroy(scratch);
    }
    for (size_t slice = 0; slice < b->slices; slice++) {
        b->buffers[slice * (size_t)b->kernel->info.port_count + (size_t)p] = buffer;
        buffer.data += ir_is_shared(port) ? 0 : port_bytes(b, port) / b->slices;
    }
}

static void check_output(const benchmark *b, int p, const char *got) {
    const crocket_port_info *port = crocket_kernel_port(b->kernel, p);
    crocket_type type = type_of(b, port);
    arena *scratch = arena_child(b->memory);
    size_t bytes = port_bytes(b, port);
    const char *expected = spread_pool(scratch, b, p);
    size_t suspects = memcmp(got, expected, bytes) == 0 ? 0 : bytes / ir_type_size(type);
    for (size_t i = 0; i < suspects; i++) { /* zeros and NaNs may differ in their bits */
        double x = ir_cell_to_double(ir_cell_load(got, i, type), type);
        double y = ir_cell_to_double(ir_cell_load(expected, i, type), type);
        if (x != y && !(isnan(x) && isnan(y)))
            raise_error(CROCKET_CUDA_FAILED,
                        "the GPU's answer is wrong: element %zu of all %s is %.17g, not %.17g", i,
                        port->name, x, y);
    }
    arena_destroy(scratch);
}

static cuda_graph_exec capture(const benchmark *b, const gpu_kernel *compiled, size_t launches) {
    gpu_begin_capture(b->device);
    for (size_t i = 0; i < launches; i++)
        gpu_launch(b->device, compiled, b->options.batch,
                   &b->buffers[i % b->slices * compiled->port_count]);
    return gpu_end_capture(b->device);
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double time_launch(const benchmark *b, const gpu_kernel *compiled) {
    double times[REPLAYS];
    gpu_time_replays(b->device, capture(b, compiled, 1), 2, times);
    size_t launches = (size_t)fmax(FEWEST_LAUNCHES, fmin(LAUNCHES, graph_microseconds / times[1]));
    launches = (launches + b->slices - 1) / b->slices * b->slices;

    cuda_graph_exec graph = capture(b, compiled, launches);
    double warmed = 0;
    while (warmed < warm_up_microseconds) {
        gpu_time_replays(b->device, graph, 1, times);
        warmed += times[0];
    }
    gpu_time_replays(b->device, graph, REPLAYS, times);
    qsort(times, REPLAYS, sizeof *times, compare_times);
    return times[REPLAYS / 2] / (double)launches;
}

static void end_turn(void *lock) {
    pthread_mutex_unlock(lock);
}

/* Everything that touches the device, while no other benchmark does. Gives the outputs by port. */
static char **take_turn(benchmark *b, const kernel_variant *variant, cubin binary,
                        crocket_bench_result *result) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int port_count = b->kernel->info.port_count;
    char **outputs = NEW(b->memory, char *, port_count);
    arena *turn = arena_child(b->memory);
    pthread_mutex_lock(&lock);
    arena_defer(turn, end_turn, &lock);
    b->device = gpu_open(turn, b->options.device);
    for (int p = 0; p < port_count; p++)
        upload_port(b, p);

    gpu_kernel compiled = gpu_load(b->device, variant, binary);
    result->microseconds = time_launch(b, &compiled);
    DRIVER(cuFuncGetAttribute, &result->registers, FUNCTION_REGISTERS, compiled.function);
    DRIVER(cuFuncGetAttribute, &result->local_bytes, FUNCTION_LOCAL_BYTES, compiled.function);
    for (int p = 0; p < port_count; p++) {
        const crocket_port_info *port = crocket_kernel_port(b->kernel, p);
        if (port->kind != CROCKET_OUTPUT)
            continue;
        outputs[p] = NEW(b->memory, char, port_bytes(b, port));
        gpu_download(b->device, outputs[p], b->buffers[p].data, port_bytes(b, port));
    }
    arena_destroy(turn);
    return outputs;
}

static void measure(benchmark *b, crocket_bench_result *result) {
    const crocket_kernel *kernel = b->kernel;
    const gpu *device = gpu_open(b->memory, b->options.device);
    make_pool(b);
    b->buffers = NEW(b->memory, device_buffer, b->slices * (size_t)kernel->info.port_count);
    for (int p = 0; p < kernel->info.port_count; p++)
        b->buffers[p] = strides_of(b, crocket_kernel_port(kernel, p));
    launch_shape shape = {
        .precision = b->options.precision, .batch = b->options.batch, .buffers = b->buffers};
    kernel_variant variant = variant_for(b->memory, kernel, device, shape,
                                         (warning_sink){b->options.warn, b->options.warn_context});
    char **outputs = take_turn(b, &variant, gpu_compile(device, &variant), result);

    const traced_formulation *way = variant.plan->formulation;
    ir_interpret(b->memory, way->unrolled ? way->unrolled : way->rolled, b->options.precision,
                 b->pool_size, b->pool);
    for (int p = 0; p < kernel->info.port_count; p++)
        if (outputs[p])
            check_output(b, p, outputs[p]);

    result->tier = tier_names[variant.plan->tier];
    result->formulation = way->name;
    result->threads = (int)variant.threads;
    result->problems = (int)problems_per_block(&variant);
    result->shared_bytes = (int)shared_bytes(&variant);
    snprintf(result->device, sizeof result->device, "%s", device->name);
}

crocket_status crocket_kernel_bench(const crocket_kernel *kernel,
                                    const crocket_bench_options *options,
                                    crocket_bench_result *result) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(kernel, "kernel");
    require_argument(result, "result");
    benchmark b = {.memory = work.scratch, .kernel = kernel};
    READ_OPTIONS(b.options, options);
    b.options.precision = chosen_precision(b.options.precision);
    if (!b.options.batch || b.options.batch > MAX_BATCH ||
        (unsigned)b.options.layout > CROCKET_COLUMNS)
        raise_error(CROCKET_BAD_USAGE,
                    "a benchmark needs a layout and a batch from 1 to 2^32 - 4096");
    if (result->size < sizeof result->size)
        raise_error(CROCKET_BAD_USAGE, "the `size` of the result must be its sizeof");

    crocket_bench_result measured = {.size = result->size};
    measure(&b, &measured);
    memcpy(result, &measured, result->size < sizeof measured ? result->size : sizeof measured);
    return job_finish();
}
