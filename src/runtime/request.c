/* Checks the options and buffers of a run or a launch. */
#include "runtime/request.h"

#include "backend/driver/cuda_api.h"
#include "runtime/pipeline.h"
#include "util/options.h"

crocket_run_options read_run_options(const crocket_run_options *given) {
    crocket_run_options options;
    READ_OPTIONS(options, given);
    options.size = sizeof options;
    options.precision = chosen_precision(options.precision);
    if ((unsigned)options.backend > CROCKET_CPU_ROLLED)
        raise_error(CROCKET_BAD_USAGE, "unknown backend");
    return options;
}

bool uses_gpu(const crocket_run_options *options) {
    return options->backend == CROCKET_CUDA || (options->backend == CROCKET_AUTO && may_have_gpu());
}

bool wants_probes(const crocket_kernel *kernel, const crocket_run_options *options) {
    return options->probe && kernel->stages->selected != kernel->primary->rolled;
}

void warn_if_probes_are_lost(const crocket_kernel *kernel, const crocket_run_options *options) {
    if (wants_probes(kernel, options))
        send_warning(&(warning_sink){options->warn, options->warn_context},
                     "the probes of %s report only on the CPU", kernel->info.name);
}

/* An output's problems must not overlap: each lies within the other's stride, or the reverse. */
static void check_buffer(const crocket_port_info *port, const crocket_buffer *buffer,
                         size_t batch) {
    bool is_table = port->kind == CROCKET_TABLE; /* which may be empty */
    if (is_table && !buffer->rows)
        raise_error(CROCKET_BAD_USAGE, "the buffer for the table %s has no `rows`", port->name);
    if (!port->width || (is_table && !buffer->data))
        return;
    if (!buffer->data)
        raise_error(CROCKET_BAD_USAGE, "the buffer for %s is null", port->name);
    if ((port->width > 1 || is_table) && !buffer->element_stride)
        raise_error(CROCKET_BAD_USAGE, "the element stride of %s is 0", port->name);
    if (is_table && buffer->problem_stride &&
        buffer->problem_stride != port->width * buffer->element_stride)
        raise_error(CROCKET_BAD_USAGE, "the rows of the table %s must follow one another",
                    port->name);
    if (port->kind != CROCKET_OUTPUT || batch < 2)
        return;
    bool as_rows = buffer->problem_stride > (port->width - 1) * buffer->element_stride;
    bool as_columns =
        buffer->problem_stride && buffer->element_stride > (batch - 1) * buffer->problem_stride;
    if (!as_rows && !as_columns)
        raise_error(CROCKET_BAD_USAGE, "the strides of the output %s make its problems overlap",
                    port->name);
}

void read_request(request *asked, const crocket_kernel *kernel, crocket_type precision,
                  size_t batch, const crocket_buffer *buffers) {
    require_argument(buffers, "buffers");
    const ir_graph *graph = graph_of_program(&kernel->program);
    asked->shape = (launch_shape){.precision = precision, .batch = batch};
    asked->port_count = 0;
    bool has_output = false;
    for (uint32_t p = 0; p < graph->ports.count; p++) {
        const crocket_port_info *port = &graph->ports.at[p];
        asked->shape.layouts[p] = (uint8_t)layout_of(port, &buffers[p]);
        if (asked->shape.layouts[p] == LAYOUT_ABSENT)
            continue;
        check_buffer(port, &buffers[p], batch);
        asked->ports[asked->port_count++] = p;
        has_output |= port->kind == CROCKET_OUTPUT;
    }
    if (!has_output)
        raise_error(CROCKET_BAD_USAGE, "the buffer of every output of %s is null",
                    kernel->info.name);
}

request uniform_request(const crocket_kernel *kernel, crocket_type precision, size_t batch,
                        crocket_layout layout) {
    if (!batch || batch > UINT32_MAX)
        raise_error(CROCKET_BAD_USAGE, "the batch must be from 1 to 2^32 - 1");
    const ir_graph *graph = graph_of_program(&kernel->program);
    request asked = {.shape = uniform_shape(graph, precision, batch, layout)};
    for (; asked.port_count < graph->ports.count; asked.port_count++)
        asked.ports[asked.port_count] = asked.port_count;
    return asked;
}

const kernel_program *requested_program(arena *memory, const crocket_kernel *kernel,
                                        const request *asked) {
    return narrow_program(memory, &kernel->program, asked->ports, asked->port_count);
}

launch_shape requested_shape(const request *asked) {
    launch_shape narrow = asked->shape;
    for (uint32_t i = 0; i < asked->port_count; i++)
        narrow.layouts[i] = asked->shape.layouts[asked->ports[i]];
    return narrow;
}

device_buffer device_buffer_of(const crocket_port_info *port, const crocket_buffer *buffer) {
    size_t problem_stride = ir_is_shared(port) || !port->width ? 0 : buffer->problem_stride;
    size_t element_stride =
        port->width > 1 || port->kind == CROCKET_TABLE ? buffer->element_stride : 0;
    if (problem_stride > MAX_PROBLEM_STRIDE || element_stride > UINT32_MAX)
        raise_error(
            CROCKET_BAD_USAGE,
            "%s: on a GPU the problem stride is at most 2^28, and the element stride 2^32 - 1",
            port->name);
    return (device_buffer){(uintptr_t)buffer->data, (uintptr_t)buffer->rows,
                           (unsigned)problem_stride, (unsigned)element_stride};
}
