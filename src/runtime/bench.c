/* Timing a kernel, by the method in docs/performance.md. */
#include "runtime/launch_table.h"

#include "tune/evaluation.h"
#include "tune/harness.h"

#include <string.h>

enum { RANDOM_POOL = 1021 };

static const timing_effort thorough = {.graph_microseconds = 5000,
                                       .warm_up_microseconds = 30000,
                                       .fewest_launches = 5,
                                       .replays = 9,
                                       .most_microseconds = 20e6};

static void measure(const crocket_kernel *kernel, const gpu *device, const request *asked,
                    const crocket_run_options *options, crocket_bench_result *result) {
    result->tuning = prepare_launch(kernel, device, asked, options);
    const tuned_launch *tuned = &result->tuning->tuned;
    cache store = cache_open(device->memory, (warning_sink){options->warn, options->warn_context});
    store.is_interrupted = options->is_interrupted;
    cache_lock(device->memory, &store, device->identity, DEVICE_LOCK_SECONDS);

    harness *h = harness_new(device, &kernel->program, &asked->shape,
                             (problem_source){options->samples, RANDOM_POOL, SIZE_MAX, NULL});
    bool suits = harness_suits(h, &tuned->winner);
    const gpu_kernel *chosen = suits ? &tuned->winner : &tuned->plain;
    result->candidate = &tuned->record.candidates[suits ? 0 : plain_winner(&tuned->record)].info;
    result->microseconds = harness_time(h, chosen, thorough);
    const char *fault = harness_check(h, chosen, result->candidate->formulation);
    if (fault)
        raise_error(CROCKET_CUDA_FAILED, "%s", fault);
}

crocket_status crocket_kernel_bench(const crocket_kernel *kernel,
                                    const crocket_run_options *options, size_t batch,
                                    crocket_layout layout, crocket_bench_result *result) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(kernel, "kernel");
    require_argument(result, "result");
    crocket_run_options run = read_run_options(options);
    request asked = uniform_request(kernel, run.precision, batch, layout);
    if (run.backend != CROCKET_AUTO && run.backend != CROCKET_CUDA)
        raise_error(CROCKET_BAD_USAGE, "a benchmark runs on a GPU");
    if (result->size < sizeof result->size)
        raise_error(CROCKET_BAD_USAGE, "the `size` of the result must be its sizeof");

    crocket_bench_result measured = {.size = result->size};
    measure(kernel, gpu_open(work.scratch, run.device, run.stream), &asked, &run, &measured);
    memcpy(result, &measured, result->size < sizeof measured ? result->size : sizeof measured);
    return job_finish();
}
