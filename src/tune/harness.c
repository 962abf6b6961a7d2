/* Lays a pool of problems out on the device, and checks and times kernels on them. */
#include "tune/harness.h"

#include "tune/problem_pool.h"
#include "util/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LAUNCHES = 50,
    SLICE_ALIGNMENT = 256,
    SLOW_BATCH = 36, /* if the interpreter is slow: a full warp, and one of the widest bundles */
};

static const double answering_seconds = 1;

struct harness {
    const gpu *device;
    const ir_graph *graph;
    launch_shape shape;
    problem_pool pool;
    size_t slices;
    size_t slice_bytes[CROCKET_MAX_PORTS]; /* with some poison after the last element */
    device_buffer *buffers;                /* by slice, then by port */
    gpu_scratch scratch;
};

size_t bytes_per_problem(const kernel_program *program, const launch_shape *shape) {
    const ir_graph *graph = graph_of_program(program);
    size_t bytes = scratch_bytes_of(program, shape->precision);
    for (uint32_t p = 0; p < graph->ports.count; p++) {
        const crocket_port_info *port = &graph->ports.at[p];
        size_t stride = typical_strides(port, shape->layouts[p], 1).problem_stride;
        bytes += (stride == 1 ? port->width : stride) * ir_port_size(port, shape->precision);
    }
    return bytes;
}

/* What a port holds: a row for each problem, or one for all, which for a table is all of it. */
typedef struct {
    size_t rows, width, size;
    device_buffer strides;
} extent;

static extent extent_of(const harness *h, uint32_t p) {
    const crocket_port_info *port = &h->graph->ports.at[p];
    device_buffer strides = typical_strides(port, h->shape.layouts[p], h->shape.batch);
    return (extent){strides.problem_stride ? h->shape.batch : 1,
                    port->width * (port->kind == CROCKET_TABLE ? *h->pool.inputs[p].rows : 1),
                    ir_port_size(port, h->shape.precision), strides};
}

/* All slices share a table, which may be very large. */
static size_t slices_of(const harness *h, uint32_t p) {
    return h->graph->ports.at[p].kind == CROCKET_TABLE ? 1 : h->slices;
}

/* All slices of a port as the device holds them, filled from rows of the pool. */
static char *spread(arena *memory, const harness *h, uint32_t p, const crocket_buffer *from) {
    extent e = extent_of(h, p);
    size_t slices = slices_of(h, p), bytes = slices * h->slice_bytes[p];
    char *image = memset(NEW(memory, char, bytes), 0xFF, bytes);
    bool is_dense = e.strides.element_stride <= 1;
    size_t lines = is_dense ? 1 : e.width, run = (is_dense ? e.width : 1) * e.size;
    for (size_t slice = 0; slice < slices; slice++)
        for (size_t line = 0; line < lines; line++) {
            char *to = image + slice * h->slice_bytes[p] + line * e.strides.element_stride * e.size;
            for (size_t i = 0, row = slice * h->shape.batch % h->pool.size; i < e.rows; i++) {
                memcpy(to + i * e.strides.problem_stride * e.size,
                       (const char *)from->data + (row * from->problem_stride + line) * e.size,
                       run);
                row = row + 1 < h->pool.size ? row + 1 : 0;
            }
        }
    return image;
}

static void place_port(harness *h, uint32_t p) {
    const crocket_port_info *port = &h->graph->ports.at[p];
    extent e = extent_of(h, p);
    device_buffer buffer = e.strides;
    size_t span =
        e.width ? (e.rows - 1) * buffer.problem_stride + (e.width - 1) * buffer.element_stride + 1
                : 0;
    h->slice_bytes[p] = (span * e.size / SLICE_ALIGNMENT + 2) * SLICE_ALIGNMENT;
    size_t bytes = slices_of(h, p) * h->slice_bytes[p],
           step = slices_of(h, p) > 1 ? h->slice_bytes[p] : 0;

    arena *scratch = arena_child(h->device->memory);
    buffer.data = port->kind == CROCKET_OUTPUT
                      ? gpu_allocate(h->device, bytes)
                      : gpu_upload(h->device, spread(scratch, h, p, &h->pool.inputs[p]), bytes);
    arena_destroy(scratch);
    if (port->kind == CROCKET_TABLE)
        buffer.rows = gpu_upload(h->device, h->pool.inputs[p].rows, sizeof(uint32_t));
    for (size_t slice = 0; slice < h->slices; slice++, buffer.data += step)
        h->buffers[slice * h->graph->ports.count + p] = buffer;
}

static size_t count_samples(const ir_graph *graph, const crocket_samples *samples) {
    size_t most = 0;
    for (uint32_t p = 0; samples && graph->ports.at[p].kind != CROCKET_OUTPUT; p++) {
        if (samples[p].count)
            require_argument(samples[p].values, "samples[].values");
        if (graph->ports.at[p].kind == CROCKET_INPUT && samples[p].count > most)
            most = samples[p].count;
    }
    return most;
}

harness *harness_new(const gpu *device, const kernel_program *program, const launch_shape *shape,
                     problem_source source) {
    harness *h = NEW(device->memory, harness, 1);
    h->device = device;
    h->graph = graph_of_program(program);
    h->shape = *shape;
    h->slices = 1;
    size_t given = count_samples(h->graph, source.samples);
    size_t pool_size = given > 1 ? given : source.random_pool;
    if (given > 1)
        h->slices = (given - 1) / shape->batch + 1;
    if (h->slices > source.most_slices)
        h->slices = source.most_slices;
    if (pool_size > h->slices * shape->batch)
        pool_size = h->slices * shape->batch;
    h->pool = pool_new(device->memory, program, shape, source.samples, pool_size);
    if (source.checked_formulation)
        pool_answer_in_time(&h->pool, source.checked_formulation, answering_seconds);
    if (h->pool.size < pool_size && h->shape.batch > SLOW_BATCH)
        h->shape.batch = SLOW_BATCH;
    h->scratch =
        gpu_allocate_scratch(device, scratch_bytes_of(program, shape->precision), h->shape.batch);
    h->buffers = NEW(device->memory, device_buffer, h->slices * h->graph->ports.count);
    for (uint32_t p = 0; p < h->graph->ports.count; p++)
        place_port(h, p);
    return h;
}

bool harness_suits(const harness *h, const gpu_kernel *kernel) {
    return gpu_kernel_suits(kernel, h->shape.batch, h->buffers);
}

static void launch(const harness *h, const gpu_kernel *kernel, size_t count) {
    for (size_t i = 0; i < count; i++)
        gpu_launch(kernel, h->device->stream, h->shape.batch,
                   &h->buffers[i % h->slices * kernel->port_count], h->scratch);
}

static const char *first_difference(const harness *h, uint32_t p, const char *got,
                                    const char *expected, size_t bytes) {
    const crocket_port_info *port = &h->graph->ports.at[p];
    crocket_type type = ir_resolve(port->type, h->shape.precision);
    size_t suspects = memcmp(got, expected, bytes) == 0 ? 0 : bytes / ir_type_size(type);
    for (size_t i = 0; i < suspects; i++) { /* zeros and NaNs may differ in their bits */
        double x = ir_cell_to_double(ir_cell_load(got, i, type), type);
        double y = ir_cell_to_double(ir_cell_load(expected, i, type), type);
        if (x != y && !(isnan(x) && isnan(y)))
            return arena_printf(
                h->device->memory,
                "the GPU's answer is wrong: element %zu of all %s is %.17g, not %.17g", i,
                port->name, x, y);
    }
    return NULL;
}

const char *harness_check(harness *h, const gpu_kernel *kernel, const char *formulation) {
    const crocket_buffer *answers = pool_answers(&h->pool, formulation);
    uint32_t first_output = 0;
    while (h->graph->ports.at[first_output].kind != CROCKET_OUTPUT)
        first_output++;
    for (uint32_t p = first_output; p < kernel->port_count; p++)
        gpu_poison(h->device, h->buffers[p].data, h->slices * h->slice_bytes[p]);
    gpu_poison(h->device, h->scratch.data, h->scratch.bytes);
    launch(h, kernel, h->slices);

    const char *fault = NULL;
    for (uint32_t p = first_output; p < kernel->port_count && !fault; p++) {
        arena *scratch = arena_child(h->device->memory);
        size_t bytes = h->slices * h->slice_bytes[p];
        char *got = NEW(scratch, char, bytes);
        gpu_download(h->device, got, h->buffers[p].data, bytes);
        fault = first_difference(h, p, got, spread(scratch, h, p, &answers[p]), bytes);
        arena_destroy(scratch);
    }
    return fault;
}

static cuda_graph_exec capture(const harness *h, const gpu *scope, const gpu_kernel *kernel,
                               size_t launches) {
    gpu_begin_capture(scope);
    launch(h, kernel, launches);
    return gpu_end_capture(scope);
}

static size_t at_most(size_t count, double limit) {
    return (size_t)fmax(1, fmin((double)count, limit));
}

/* Cuts the effort down to `most_microseconds`, given the time of one launch. */
static double time_graph(const harness *h, const gpu *scope, const gpu_kernel *kernel,
                         timing_effort effort, double one_launch) {
    size_t launches = (size_t)fmax((double)effort.fewest_launches,
                                   fmin(MOST_LAUNCHES, effort.graph_microseconds / one_launch));
    launches = (launches + h->slices - 1) / h->slices * h->slices;
    double affordable = effort.most_microseconds / one_launch; /* launches, with the warm-up's */
    launches = at_most(launches, affordable / 2);
    size_t replays = at_most(effort.replays, affordable / (double)launches - 1);

    cuda_graph_exec graph = capture(h, scope, kernel, launches);
    double *times = NEW(scope->memory, double, replays), warmed = 0;
    do {
        gpu_time_replays(scope, graph, 1, times);
        warmed += fmax(times[0], 1);
    } while (warmed < effort.warm_up_microseconds);
    gpu_time_replays(scope, graph, replays, times);
    qsort(times, replays, sizeof *times, compare_doubles);
    return times[replays / 2] / (double)launches;
}

double harness_time(const harness *h, const gpu_kernel *kernel, timing_effort effort) {
    const gpu *scope = gpu_scope(h->device);
    cuda_graph_exec single = capture(h, scope, kernel, 1);
    double time;
    gpu_time_replays(scope, single, 1, &time);
    if (time <
        effort.most_microseconds / 4) { /* or else it is too long to repeat, or to be noisy */
        gpu_time_replays(scope, single, 1, &time);
        time = time_graph(h, scope, kernel, effort, time);
    }
    arena_destroy(scope->memory);
    return time;
}
