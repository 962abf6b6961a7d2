/* For AArch64: compiles and runs the job on standard input, and writes it to standard output. With
 * an argument, the run is interrupted. It needs only the back end, and so builds in seconds. */
#include "machine_job.h"

#include "util/error.h"

static bool is_impatient(void *context) {
    (void)context;
    return true;
}

static void run(void *is_interrupted) {
    arena *memory = job_scratch();
    machine_job *own = exchange_job((job_stream){stdin, memory}, NULL);
    const jit_program *program = jit_compile_planned(memory, &own->listing, &jit_neon, &own->plan);
    interrupt_poller poller;
    poller_start(&poller, is_interrupted ? is_impatient : NULL, NULL);
    jit_run(memory, program, own->batch, own->buffers, &poller);
    exchange_job((job_stream){stdout, NULL}, own);
}

int main(int count, char **arguments) {
    return !jit_can_run(&jit_neon) || attempt(run, count > 1 ? arguments[1] : NULL) != CROCKET_OK;
}
