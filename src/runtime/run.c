/* Running a kernel on buffers in host memory. */
#include "runtime/launch_table.h"

#include "runtime/host_run.h"

static void run_on_cpu(arena *scratch, const host_run *run) {
    interrupt_poller poller;
    poller_start(&poller, run->options.is_interrupted, run->options.warn_context);
    cpu_run(scratch, program_for_cpu(scratch, run), run->asked.shape.batch, run->buffers,
            (ir_listener){run->options.probe, run->options.probe_context}, &poller);
    if (poller.has_stopped)
        raise_interrupted(run);
}

/* Copies the output's own elements alone: another output may lie between them. */
static void scatter_output(const void *mirror, const crocket_buffer *host, crocket_type type,
                           size_t width, size_t batch) {
    for (size_t problem = 0; problem < batch; problem++)
        for (size_t element = 0; element < width; element++) {
            size_t place = problem * host->problem_stride + element * host->element_stride;
            ir_cell_store(host->data, place, type, ir_cell_load(mirror, place, type));
        }
}

/* Each buffer is mirrored with its own strides. An output goes up too if the kernel may not store
 * all of it, so that the rest comes back unchanged. */
static void run_on_gpu(void *context) {
    const host_run *run = context;
    const request *asked = &run->asked;
    size_t batch = asked->shape.batch, bytes[CROCKET_MAX_PORTS];
    const gpu *device = gpu_open(job_scratch(), run->options.device, run->options.stream);
    if (run->options.stream) {
        if (is_capturing(run->options.stream))
            raise_error(CROCKET_BAD_USAGE, "crocket_kernel_run waits, so it cannot be captured");
        DRIVER(cuStreamSynchronize, run->options.stream);
    }
    warn_if_probes_are_lost(run->kernel, &run->options);
    const crocket_tuning *ready = ready_launch(run->kernel, device, asked, &run->options);

    const bool *is_ragged =
        ir_ordered_ports(device->memory, graph_of_program(&run->kernel->program));
    device_buffer mirrors[CROCKET_MAX_PORTS];
    for (uint32_t i = 0; i < asked->port_count; i++) {
        const crocket_port_info *port = port_of(run, i);
        const crocket_buffer *host = &run->buffers[i];
        size_t width = port->width * (port->kind == CROCKET_TABLE ? *host->rows : 1);
        mirrors[i] = device_buffer_of(port, host);
        size_t last =
            (batch - 1) * mirrors[i].problem_stride + (width - 1) * mirrors[i].element_stride;
        bytes[i] = width ? (last + 1) * ir_port_size(port, run->options.precision) : 0;
        mirrors[i].data = port->kind == CROCKET_OUTPUT && !is_ragged[asked->ports[i]]
                              ? gpu_allocate(device, bytes[i])
                              : gpu_upload(device, host->data, bytes[i]);
        if (port->kind == CROCKET_TABLE)
            mirrors[i].rows = gpu_upload(device, host->rows, sizeof *host->rows);
    }
    size_t scratch_bytes = scratch_bytes_of(&run->kernel->program, run->options.precision);
    launch_ready(ready, device->stream, batch, mirrors,
                 gpu_allocate_scratch(device, scratch_bytes, batch));

    for (uint32_t i = 0; i < asked->port_count; i++) {
        const crocket_port_info *port = port_of(run, i);
        crocket_type type = ir_resolve(port->type, run->options.precision);
        if (port->kind != CROCKET_OUTPUT)
            continue;
        bool is_dense = bytes[i] == batch * port->width * ir_type_size(type);
        void *copy = is_dense ? run->buffers[i].data : NEW(device->memory, char, bytes[i]);
        gpu_download(device, copy, mirrors[i].data, bytes[i]);
        if (!is_dense)
            scatter_output(copy, &run->buffers[i], type, port->width, batch);
    }
}

/* False if there is a GPU but nothing to compile for it with, and the caller left the choice. */
static bool has_run_on_gpu(host_run *run) {
    bool may_decline =
        run->options.backend == CROCKET_AUTO && !run->options.device && !run->options.stream;
    if (may_decline && is_uncompilable(run->kernel, &run->asked.shape))
        return false;
    crocket_status status = attempt(run_on_gpu, run);
    if (status != CROCKET_NO_CUDA || !may_decline) {
        raise_unless_ok(status);
        return true;
    }
    note_uncompilable(run->kernel, &run->asked.shape);
    send_warning(&(warning_sink){run->options.warn, run->options.warn_context},
                 "%s runs on the CPU: %s", run->kernel->info.name, error_message());
    return false;
}

crocket_status crocket_kernel_run(const crocket_kernel *kernel, const crocket_run_options *options,
                                  size_t batch, const crocket_buffer *buffers) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    host_run run = {kernel, .options = read_run_options(options)};
    require_argument(kernel, "kernel");
    if (!batch)
        return job_finish();
    read_buffers(&run, batch, buffers);
    check_tables(&run);
    if (run.options.backend == CROCKET_AUTO && wants_probes(kernel, &run.options))
        run.options.backend = CROCKET_CPU;
    if (!uses_gpu(&run.options) || !has_run_on_gpu(&run))
        run_on_cpu(work.scratch, &run);
    return job_finish();
}
