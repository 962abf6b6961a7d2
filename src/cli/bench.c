#include "cli/command.h"
#include "cli/json.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

static const char *const layouts[] = {"rows", "columns", NULL}, *const dtypes[] = {"f32", "f64",
                                                                                   NULL};

static const crocket_samples *given_samples(const arguments *given, const crocket_kernel *kernel) {
    const char *path = option_value(given, "input");
    if (!path)
        return NULL;
    input_file inputs = read_inputs(given->memory, path, kernel);
    for (int p = 0; p < crocket_kernel_describe(kernel)->port_count; p++)
        if (inputs.samples[p].count)
            return inputs.samples;
    raise_error(CROCKET_BAD_INPUT, "%s: it has no rows for any input of %s", path,
                given->operands[1]);
}

static void run_bench(const arguments *given) {
    int dtype = option_choice(given, "dtype", dtypes);
    crocket_bench_options options = {.size = sizeof options,
                                     .batch = option_count(given, "batch", 1, UINT32_MAX, 0),
                                     .layout =
                                         (crocket_layout)option_choice(given, "layout", layouts),
                                     .precision = dtype ? CROCKET_F64 : CROCKET_F32,
                                     .device = (int)option_count(given, "device", 0, INT_MAX, 0),
                                     .warn = print_warning};
    if (!options.batch)
        raise_error(CROCKET_BAD_USAGE, "--batch N is missing");
    const crocket_kernel *kernel =
        create_kernel(given, load_robot(given), given->operands[1], given->settings);
    const crocket_kernel_info *info = crocket_kernel_describe(kernel);
    options.samples = given_samples(given, kernel);
    crocket_bench_result result = {.size = sizeof result};
    raise_unless_ok(crocket_kernel_bench(kernel, &options, &result));

    if (!option_value(given, "json")) {
        printf("%s: %.2f us for %zu problems (%s, %s) on %s\n", info->name, result.microseconds,
               options.batch, dtypes[dtype], layouts[options.layout], result.device);
        printf("%s tier, %s formulation\n", result.tier, result.formulation);
        printf("per block: %d problems, %d threads, %d bytes of shared memory\n", result.problems,
               result.threads, result.shared_bytes);
        printf("per thread: %d registers, %d local bytes\n", result.registers, result.local_bytes);
        return;
    }
    cJSON *report = json_object(given->memory);
    cJSON_AddStringToObject(report, "algorithm", given->operands[1]);
    cJSON_AddNumberToObject(report, "microseconds", round(result.microseconds * 1000) / 1000);
    cJSON_AddNumberToObject(report, "batch", (double)options.batch);
    cJSON_AddStringToObject(report, "layout", layouts[options.layout]);
    cJSON_AddStringToObject(report, "dtype", dtypes[dtype]);
    cJSON_AddStringToObject(report, "device", result.device);
    cJSON_AddStringToObject(report, "tier", result.tier);
    cJSON_AddStringToObject(report, "formulation", result.formulation);
    cJSON_AddNumberToObject(report, "threads", result.threads);
    cJSON_AddNumberToObject(report, "problems", result.problems);
    cJSON_AddNumberToObject(report, "shared_bytes", result.shared_bytes);
    cJSON_AddNumberToObject(report, "registers", result.registers);
    cJSON_AddNumberToObject(report, "local_bytes", result.local_bytes);
    print_json(given->memory, report);
}

const command bench_command = {
    .name = "crocket bench",
    .usage = "ROBOT.urdf ALGORITHM --batch N [options]",
    .summary = "Time an algorithm on a GPU, and check every output against the interpreter.",
    .details =
        "The time is that of one launch in a CUDA graph, with the inputs already on the device:\n\n"
        "  crocket bench robots/panda.urdf rnea --batch 16384 --layout columns\n",
    .operand_names = {"ROBOT.urdf", "ALGORITHM"},
    .options =
        (const option[]){
            {"batch", "N", "problems per launch", false},
            {"layout", "NAME", "rows (default) is x[problem][element]; columns is the reverse",
             false},
            {"dtype", "TYPE", "f32 (default) or f64", false},
            {"input", "FILE", "rows to cycle through, as for eval; other inputs are random", false},
            {"device", "N", "the CUDA device (default 0)", false},
            {"json", NULL, "print JSON", false},
            {0},
        },
    .run = run_bench,
};
