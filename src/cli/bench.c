/* crocket bench: times one kernel on a GPU. */
#include "cli/command.h"
#include "cli/given_scenes.h"
#include "cli/json.h"

#include <math.h>
#include <stdio.h>

static void run_bench(const arguments *given) {
    crocket_run_options options = given_run_options(given, CROCKET_F32);
    size_t batch = given_batch(given, true);
    crocket_layout layout = given_layout(given);
    const crocket_kernel *kernel = create_kernel_with_samples(given, &options.samples).kernel;
    crocket_bench_result result = {.size = sizeof result};
    raise_unless_ok(crocket_kernel_bench(kernel, &options, batch, layout, &result));

    const crocket_candidate *ran = result.candidate;
    const char *device = crocket_tuning_describe(result.tuning)->device;
    if (!option_value(given, "json")) {
        printf("%s: %.2f us for %zu problems (%s, %s) on %s\n",
               crocket_kernel_describe(kernel)->name, result.microseconds, batch,
               precision_name(options.precision), layout_names[layout], device);
        printf("%s tier, %s formulation, staging %s\n", crocket_tier_name(ran->tier),
               ran->formulation, ran->staging);
        printf("per block: %d problems, %d threads, %d bytes of shared memory\n",
               ran->block_problems, ran->threads, ran->shared_bytes);
        printf("per thread: %d registers, %d local bytes\n", ran->registers, ran->local_bytes);
        return;
    }
    cJSON *report = json_object(given->memory);
    cJSON_AddStringToObject(report, "algorithm", given->operands[1]);
    cJSON_AddNumberToObject(report, "microseconds", round(result.microseconds * 1000) / 1000);
    cJSON_AddNumberToObject(report, "batch", (double)batch);
    cJSON_AddStringToObject(report, "layout", layout_names[layout]);
    cJSON_AddStringToObject(report, "dtype", precision_name(options.precision));
    cJSON_AddStringToObject(report, "device", device);
    add_candidate(report, ran);
    print_json(given->memory, report);
}

const command bench_command = {
    .name = "crocket bench",
    .usage = "ROBOT.urdf ALGORITHM --batch N [options]",
    .summary = "Time an algorithm on a GPU, and check every output against the interpreter.",
    .details =
        "The time is that of one tuned launch in a CUDA graph, with the inputs on the device:\n\n"
        "  crocket bench robots/panda.urdf rnea --batch 16384 --layout columns\n",
    .operand_names = {"ROBOT.urdf", "ALGORITHM"},
    .options = (const option[]){BATCH_OPTION,
                                LAYOUT_OPTION,
                                SAMPLES_OPTION,
                                WITH_ASSETS_OPTION,
                                {"json", NULL, "print JSON", false},
                                {0}},
    .runs_kernels = true,
    .run = run_bench,
};
