#include "runtime/host_run.h"

#include "frontend/world/scene_format.h"
#include "runtime/pipeline.h"

void read_buffers(host_run *run, size_t batch, const crocket_buffer *buffers) {
    read_request(&run->asked, run->kernel, run->options.precision, batch, buffers);
    for (uint32_t i = 0; i < run->asked.port_count; i++)
        run->buffers[i] = buffers[run->asked.ports[i]];
}

/* With assets that it was not made for, the kernel would call nothing free, and could not say why.
 */
bool is_usable_table(const host_run *run, uint32_t i) {
    const crocket_buffer *table = &run->buffers[i];
    if (!*table->rows || !table->data)
        return !*table->rows;
    if (port_of(run, i)->role != CROCKET_ROLE_SCENE_TABLE || !run->kernel->switch_without_assets)
        return true;
    const crocket_type type = run->options.precision;
    return ir_cell_to_double(ir_cell_load(table->data, HEAD_FORMAT, type), type) !=
           SCENE_FORMAT_WITH_ASSETS;
}

void check_tables(const host_run *run) {
    for (uint32_t i = 0; i < run->asked.port_count; i++) {
        if (port_of(run, i)->kind != CROCKET_TABLE || is_usable_table(run, i))
            continue;
        require_argument(run->buffers[i].data, port_of(run, i)->name);
        raise_error(CROCKET_BAD_USAGE,
                    "the scenes have room for meshes, clouds or grids, but %s was made with %s",
                    run->kernel->info.name, run->kernel->switch_without_assets);
    }
}

/* Only the interpreter reports probes. On the rolled trace it is the reference for all else. */
cpu_program program_for_cpu(arena *scratch, const host_run *run) {
    const crocket_kernel *kernel = run->kernel;
    if (kernel->fallback_reason)
        send_warning(&(warning_sink){run->options.warn, run->options.warn_context},
                     "%s runs in the thread tier, since %s", kernel->info.name,
                     kernel->fallback_reason);
    cpu_call call = {kernel->primary->unrolled, run->options.precision, .ports = run->asked.ports,
                     run->asked.port_count,     run->asked.shape.batch, run->buffers};
    if (wants_probes(kernel, &run->options))
        call.outline = kernel->stages->selected;
    else if (run->options.backend == CROCKET_CPU_ROLLED)
        call.outline = kernel->primary->rolled;
    else
        call.target = cpu_chosen_target();
    return cpu_program_for(scratch, kernel->cpu_programs, &call);
}

void raise_interrupted(const host_run *run) {
    raise_error(CROCKET_INTERRUPTED, "%s was interrupted", run->kernel->info.name);
}
