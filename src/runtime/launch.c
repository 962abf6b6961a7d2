/* Launching a kernel on the caller's buffers and stream. */
#include "runtime/launch_table.h"

size_t crocket_kernel_scratch_bytes(const crocket_kernel *kernel, crocket_type precision,
                                    size_t batch) {
    return scratch_for_batch(
        scratch_bytes_of(&kernel->program, precision == CROCKET_F64 ? CROCKET_F64 : CROCKET_F32),
        batch);
}

static gpu_scratch given_scratch(const crocket_kernel *kernel, const crocket_run_options *options,
                                 size_t batch) {
    size_t needed = crocket_kernel_scratch_bytes(kernel, options->precision, batch),
           given = options->scratch ? options->scratch_bytes : 0;
    if (given < needed)
        raise_error(CROCKET_BAD_USAGE,
                    "%s needs %zu bytes of scratch for %zu problems, and the option `scratch` has "
                    "%zu; crocket_kernel_scratch_bytes gives the size",
                    kernel->info.name, needed, batch, given);
    if (needed && (uintptr_t)options->scratch % 16)
        raise_error(CROCKET_BAD_USAGE, "the option `scratch` must start on a multiple of 16 bytes");
    return (gpu_scratch){needed ? (uintptr_t)options->scratch : 0, needed};
}

static void refuse_capture(const crocket_kernel *kernel, const crocket_run_options *options) {
    if (is_capturing(options->stream))
        raise_error(
            CROCKET_BAD_USAGE,
            "%s is not prepared for this launch, and the stream is being captured; call "
            "crocket_kernel_prepare with the same precision and buffers before the capture begins",
            kernel->info.name);
}

/* A kernel that followed a host address would end the caller's context. Asking the driver is too
 * slow for every launch, but a program that gets this wrong does so at its first. */
static void refuse_host_memory(const crocket_kernel *kernel, int device,
                               const crocket_buffer *buffers, const void *scratch) {
    if (kernel->program.scratch_cells && !gpu_can_reach(device, scratch))
        raise_error(CROCKET_BAD_USAGE, "the option `scratch` is not in device memory");
    for (int p = 0; p < kernel->info.port_count; p++) {
        const crocket_port_info *port = crocket_kernel_port(kernel, p);
        if ((buffers[p].data && !gpu_can_reach(device, buffers[p].data)) ||
            (port->kind == CROCKET_TABLE && !gpu_can_reach(device, buffers[p].rows)))
            raise_error(
                CROCKET_BAD_USAGE,
                "the buffer for %s is not in device memory; crocket_kernel_run takes host memory",
                port->name);
    }
}

static void launch_on_gpu(context_visit *visit, const crocket_kernel *kernel,
                          const crocket_run_options *options, size_t batch,
                          const crocket_buffer *buffers) {
    request asked;
    read_request(&asked, kernel, options->precision, batch, buffers);
    const crocket_port_info *ports = graph_of_program(&kernel->program)->ports.at;
    device_buffer arguments[CROCKET_MAX_PORTS];
    for (uint32_t i = 0; i < asked.port_count; i++)
        arguments[i] = device_buffer_of(&ports[asked.ports[i]], &buffers[asked.ports[i]]);
    gpu_scratch scratch = given_scratch(kernel, options, batch);

    enter_context(visit, options->device, options->stream);
    crocket_tuning *ready = find_launch(kernel, visit->device, &asked.shape);
    if (!ready || !ready->has_launched) {
        refuse_host_memory(kernel, visit->device, buffers, options->scratch);
        warn_if_probes_are_lost(kernel, options);
        if (!ready) {
            refuse_capture(kernel, options);
            ready = ready_launch(kernel, gpu_open(job_scratch(), options->device, options->stream),
                                 &asked, options);
        }
        ready->has_launched = true;
    }
    launch_ready(ready, options->stream, batch, arguments, scratch);
}

crocket_status crocket_kernel_launch(const crocket_kernel *kernel,
                                     const crocket_run_options *options, size_t batch,
                                     const crocket_buffer *buffers) {
    job work;
    context_visit visit = {0};
    if (setjmp(*job_begin_without_scratch(&work))) {
        crocket_status status = job_fail();
        leave_context(&visit);
        return status;
    }
    crocket_run_options run = read_run_options(options);
    require_argument(kernel, "kernel");
    if (batch && uses_gpu(&run))
        launch_on_gpu(&visit, kernel, &run, batch, buffers);
    else
        raise_unless_ok(crocket_kernel_run(kernel, &run, batch, buffers));
    job_finish();
    leave_context(&visit);
    return CROCKET_OK;
}

crocket_status crocket_kernel_prepare(const crocket_kernel *kernel,
                                      const crocket_run_options *options, size_t batch,
                                      const crocket_buffer *buffers,
                                      const crocket_tuning **tuning) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    if (tuning)
        *tuning = NULL;
    crocket_run_options run = read_run_options(options);
    require_argument(kernel, "kernel");
    request asked;
    read_request(&asked, kernel, run.precision, batch ? batch : 1, buffers);
    if (!uses_gpu(&run))
        return job_finish();

    crocket_tuning *ready =
        prepare_launch(kernel, gpu_open(work.scratch, run.device, run.stream), &asked, &run);
    gpu_kernel_settle(&ready->tuned.winner);
    gpu_kernel_settle(&ready->tuned.plain);
    ready->is_prepared = true;
    if (tuning)
        *tuning = ready;
    return job_finish();
}
