/* A prepared call on the CPU. A run begins no job until it has failed: a job's state is
 * thread-local, which the C library may allocate on a thread's first use. */
#include "runtime/host_run.h"

#include <string.h>

struct crocket_runner {
    arena *memory;
    host_run run; /* with the buffers of the last run */
    cpu_program program;
    void *workspace;
    uint32_t port_count; /* of the kernel */
    const crocket_port_info *ports;
};

/* So that no run meets a page that the system has yet to provide. */
static void *resident_zeros(arena *memory, size_t bytes) {
    void *zeros = NEW(memory, char, bytes);
    explicit_bzero(zeros, bytes);
    return zeros;
}

static crocket_runner *new_runner(arena *memory, const crocket_kernel *kernel,
                                  crocket_run_options options, size_t batch,
                                  const crocket_buffer *buffers) {
    if (options.backend == CROCKET_CUDA || options.device || options.stream)
        raise_error(CROCKET_BAD_USAGE,
                    "a runner is for the CPU; for a GPU, use crocket_kernel_prepare");
    if (options.probe)
        raise_error(CROCKET_BAD_USAGE, "a runner reports no probes; use crocket_kernel_run");
    if (!batch)
        raise_error(CROCKET_BAD_USAGE, "the batch of a runner must be at least 1");
    const ir_graph *graph = graph_of_program(&kernel->program);
    crocket_runner *runner = NEW(memory, crocket_runner, 1);
    *runner = (crocket_runner){
        memory, {kernel, .options = options}, .port_count = graph->ports.count, graph->ports.at};
    read_buffers(&runner->run, batch, buffers);
    runner->program = program_for_cpu(job_scratch(), &runner->run);
    runner->workspace = resident_zeros(memory, cpu_workspace_bytes(runner->program, batch));
    return runner;
}

crocket_status crocket_runner_create(const crocket_kernel *kernel,
                                     const crocket_run_options *options, size_t batch,
                                     const crocket_buffer *buffers, crocket_runner **runner) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(runner, "runner");
    *runner = NULL;
    require_argument(kernel, "kernel");
    *runner = new_runner(job_result_arena(), kernel, read_run_options(options), batch, buffers);
    return job_finish();
}

/* Takes the addresses. Gives the first port whose buffer is not like the runner's, or null. */
static const crocket_port_info *take_buffers(crocket_runner *runner,
                                             const crocket_buffer *buffers) {
    host_run *run = &runner->run;
    for (uint32_t p = 0, i = 0; p < runner->port_count; p++) {
        const crocket_port_info *port = &runner->ports[p];
        const crocket_buffer *given = &buffers[p];
        if (i == run->asked.port_count || run->asked.ports[i] != p) {
            if (given->data)
                return port;
            continue;
        }
        crocket_buffer *own = &run->buffers[i];
        const bool is_table = port->kind == CROCKET_TABLE;
        if (given->problem_stride != own->problem_stride ||
            given->element_stride != own->element_stride ||
            (is_table ? !given->rows : !given->data && port->width))
            return port;
        *own = *given;
        if (is_table && (!is_usable_table(run, i) ||
                         (runner->program.machine_code && !jit_can_read(port, own))))
            return port;
        i++;
    }
    return NULL;
}

/* `unlike` is null after an interruption. */
static crocket_status explain_failure(const crocket_runner *runner, const crocket_buffer *buffers,
                                      const crocket_port_info *unlike) {
    job work;
    if (setjmp(*job_begin_without_scratch(&work)))
        return job_fail();
    if (!runner)
        raise_error(CROCKET_BAD_USAGE, "the argument `runner` is null");
    host_run run = {runner->run.kernel, .options = runner->run.options};
    read_buffers(&run, runner->run.asked.shape.batch, buffers);
    check_tables(&run);
    if (!unlike)
        raise_interrupted(&run);
    raise_error(CROCKET_BAD_USAGE,
                "the buffer for %s is not like the one that the runner was made for", unlike->name);
}

crocket_status crocket_runner_run(crocket_runner *runner, const crocket_buffer *buffers) {
    const crocket_port_info *unlike = runner && buffers ? take_buffers(runner, buffers) : NULL;
    if (!runner || !buffers || unlike)
        return explain_failure(runner, buffers, unlike);
    const host_run *run = &runner->run;
    interrupt_poller poller;
    poller_start(&poller, run->options.is_interrupted, run->options.warn_context);
    femode_t callers_mode;
    fegetmode(&callers_mode);
    fesetmode(FE_DFL_MODE);
    cpu_run_in(runner->workspace, runner->program, run->asked.shape.batch, run->buffers, &poller);
    fesetmode(&callers_mode);
    return poller.has_stopped ? explain_failure(runner, buffers, NULL) : CROCKET_OK;
}

const char *crocket_runner_engine(const crocket_runner *runner) {
    if (!runner)
        return NULL;
    return runner->program.machine_code ? runner->program.machine_code->target->name
                                        : "interpreter";
}

void crocket_runner_destroy(crocket_runner *runner) {
    if (runner)
        arena_destroy(runner->memory);
}
