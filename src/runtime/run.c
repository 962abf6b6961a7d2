/* Running a kernel on buffers in host memory. */
#include "runtime/kernel.h"

#include "ir/interpret.h"

#include "util/options.h"

crocket_type chosen_precision(crocket_type option) {
    if (option != CROCKET_REAL && option != CROCKET_F32 && option != CROCKET_F64)
        raise_error(CROCKET_BAD_USAGE, "the precision must be CROCKET_F32 or CROCKET_F64");
    return ir_resolve(option, CROCKET_F32);
}

static void warn_of_stand_in(const crocket_kernel *kernel, warning_sink warnings,
                             const char *obstacle) {
    if (obstacle)
        send_warning(&warnings, "%s runs in the thread tier, since %s", kernel->info.name,
                     obstacle);
}

kernel_variant variant_for(arena *memory, const crocket_kernel *kernel, const gpu *device,
                           launch_shape shape, warning_sink warnings) {
    shape.multiprocessors = (unsigned)device->multiprocessors;
    shape.shared_bytes = (unsigned)device->shared_bytes;
    const char *obstacle;
    kernel_variant variant =
        choose_variant(memory, kernel->plans, &kernel->wishes, &shape, &obstacle);
    warn_of_stand_in(kernel, warnings, obstacle);
    return variant;
}

static size_t element_count(const crocket_port_info *port, const crocket_buffer *buffer) {
    return port->width * (port->kind == CROCKET_TABLE ? *buffer->rows : 1);
}

/* An output's problems must not overlap: each lies within the other's stride, or the reverse. */
static void check_buffer(const crocket_port_info *port, const crocket_buffer *buffer,
                         size_t batch) {
    if (port->kind == CROCKET_TABLE && !buffer->rows)
        raise_error(CROCKET_BAD_USAGE, "the buffer for the table %s has no `rows`", port->name);
    size_t width = element_count(port, buffer);
    if (width && !buffer->data)
        raise_error(CROCKET_BAD_USAGE, "the buffer for %s is null", port->name);
    if (width > 1 && (!buffer->element_stride || buffer->element_stride > UINT32_MAX))
        raise_error(CROCKET_BAD_USAGE, "the element stride of %s must be from 1 to 2^32 - 1",
                    port->name);
    if (port->kind != CROCKET_OUTPUT || batch < 2 || !width)
        return;
    bool as_rows = buffer->problem_stride > (width - 1) * buffer->element_stride;
    bool as_columns =
        buffer->problem_stride && buffer->element_stride > (batch - 1) * buffer->problem_stride;
    if (!as_rows && !as_columns)
        raise_error(CROCKET_BAD_USAGE, "the strides of the output %s make its problems overlap",
                    port->name);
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

/* Each buffer is mirrored with its own strides. Outputs go up too, so that what the kernel does not
 * store comes back unchanged. */
static void run_on_gpu(arena *scratch, const crocket_kernel *kernel, crocket_type precision,
                       const crocket_run_options *run, size_t batch,
                       const crocket_buffer *buffers) {
    const gpu *device = gpu_open(scratch, run->device);
    device_buffer *mirrors = NEW(scratch, device_buffer, kernel->info.port_count);
    size_t *bytes = NEW(scratch, size_t, kernel->info.port_count);
    for (int p = 0; p < kernel->info.port_count; p++) {
        const crocket_port_info *port = crocket_kernel_port(kernel, p);
        const crocket_buffer *host = &buffers[p];
        size_t width = element_count(port, host);
        bool shared = ir_is_shared(port);
        if (!shared && host->problem_stride > MAX_PROBLEM_STRIDE)
            raise_error(CROCKET_BAD_USAGE, "the problem stride of %s is above 2^28", port->name);
        mirrors[p].problem_stride = shared ? 0 : (unsigned)host->problem_stride;
        mirrors[p].element_stride = (unsigned)host->element_stride;
        size_t last = (batch - 1) * mirrors[p].problem_stride + (width - 1) * host->element_stride;
        bytes[p] = width ? (last + 1) * ir_type_size(ir_resolve(port->type, precision)) : 0;
        mirrors[p].data = gpu_upload(device, host->data, bytes[p]);
        if (port->kind == CROCKET_TABLE)
            mirrors[p].rows = gpu_upload(device, host->rows, sizeof *host->rows);
    }

    kernel_variant variant =
        variant_for(scratch, kernel, device,
                    (launch_shape){.precision = precision, .batch = batch, .buffers = mirrors},
                    (warning_sink){run->warn, run->warn_context});
    gpu_kernel compiled = gpu_load(device, &variant, gpu_compile(device, &variant));
    gpu_launch(device, &compiled, batch, mirrors);
    for (int p = 0; p < kernel->info.port_count; p++) {
        const crocket_port_info *port = crocket_kernel_port(kernel, p);
        if (port->kind != CROCKET_OUTPUT)
            continue;
        char *mirror = NEW(scratch, char, bytes[p]);
        gpu_download(device, mirror, mirrors[p].data, bytes[p]);
        scatter_output(mirror, &buffers[p], ir_resolve(port->type, precision), port->width, batch);
    }
}

crocket_status crocket_kernel_run(const crocket_kernel *kernel, const crocket_run_options *options,
                                  size_t batch, const crocket_buffer *buffers) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    crocket_run_options run;
    READ_OPTIONS(run, options);
    require_argument(kernel, "kernel");
    crocket_type precision = chosen_precision(run.precision);
    if ((unsigned)run.backend > CROCKET_CPU_ROLLED)
        raise_error(CROCKET_BAD_USAGE, "unknown backend");
    if (!batch)
        return job_finish();
    require_argument(buffers, "buffers");
    for (int p = 0; p < kernel->info.port_count; p++)
        check_buffer(crocket_kernel_port(kernel, p), &buffers[p], batch);

    if (run.backend == CROCKET_CUDA) {
        run_on_gpu(work.scratch, kernel, precision, &run, batch, buffers);
        return job_finish();
    }
    warn_of_stand_in(kernel, (warning_sink){run.warn, run.warn_context}, kernel->obstacle);
    ir_interpret(work.scratch,
                 run.backend == CROCKET_CPU ? kernel->primary->unrolled : kernel->primary->rolled,
                 precision, batch, buffers);
    return job_finish();
}
