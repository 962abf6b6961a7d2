/* The options of the commands that run kernels: precision, device, tuning, batch and inputs. */
#include "cli/command.h"

#include "cli/given_scenes.h"
#include "cli/json.h"
#include "util/number.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

const option kernel_run_options[] = {
    {"dtype", "TYPE", "f32 or f64; the default is f64 for eval and plan, and otherwise f32", false},
    {"device", "N", "the CUDA device (default 0)", false},
    {"tune", "WHEN", "once (default), never (for eval and plan), again, or everything", false},
    {"tune-seconds", "S", "the budget of one tuning (default 20)", false},
    {0},
};

const char *const layout_names[] = {"rows", "columns", NULL};
static const char *const precision_names[] = {"f32", "f64", NULL};

const char *precision_name(crocket_type precision) {
    return precision_names[precision == CROCKET_F64];
}

crocket_run_options given_run_options(const arguments *given, crocket_type typical_precision) {
    static const char *const modes[] = {"once", "never", "again", "everything", NULL};
    crocket_run_options options = {.size = sizeof options,
                                   .backend = CROCKET_CUDA,
                                   .precision = typical_precision,
                                   .tune = (crocket_tune_mode)option_choice(given, "tune", modes),
                                   .warn = print_warning,
                                   .progress = isatty(STDERR_FILENO) ? show_progress : NULL};
    if (option_value(given, "dtype"))
        options.precision =
            option_choice(given, "dtype", precision_names) ? CROCKET_F64 : CROCKET_F32;
    int *device = NEW(given->memory, int, 1);
    *device = (int)option_count(given, "device", 0, INT_MAX, 0);
    options.device = device;
    const char *seconds = option_value(given, "tune-seconds");
    if (seconds && (!parse_decimal(seconds, strlen(seconds), &options.tune_seconds) ||
                    !(options.tune_seconds > 0)))
        raise_error(CROCKET_BAD_USAGE, "--tune-seconds takes a number above zero, not \"%s\"",
                    seconds);
    if (seconds && options.tune == CROCKET_TUNE_NEVER)
        print_warning("--tune-seconds has no effect with --tune never", NULL);
    return options;
}

size_t given_batch(const arguments *given, bool is_required) {
    if (is_required && !option_value(given, "batch"))
        raise_error(CROCKET_BAD_USAGE, "--batch N is missing");
    return option_count(given, "batch", 1, UINT32_MAX, 0);
}

crocket_layout given_layout(const arguments *given) {
    return (crocket_layout)option_choice(given, "layout", layout_names);
}

const char *describe_range(arena *memory, const crocket_tuning_info *tuning) {
    if (tuning->most_batch == SIZE_MAX)
        return arena_printf(memory, "batches from %zu", tuning->least_batch);
    return arena_printf(memory, "batches of %zu to %zu", tuning->least_batch, tuning->most_batch);
}

static crocket_samples *given_samples(const arguments *given, const crocket_kernel *kernel) {
    const char *path = option_value(given, "input");
    int port_count = crocket_kernel_describe(kernel)->port_count, p = 0;
    crocket_samples *samples =
        path ? read_inputs(given->memory, path, given->operands[1], kernel).samples
             : NEW(given->memory, crocket_samples, port_count);
    while (p < port_count && !samples[p].count)
        p++;
    if (path && p == port_count)
        raise_error(CROCKET_BAD_INPUT, "%s: it has no rows for any input of %s", path,
                    given->operands[1]);
    return samples;
}

kernel_in_scenes create_kernel_with_samples(const arguments *given,
                                            const crocket_samples **samples) {
    kernel_in_scenes made = create_kernel_in_scenes(given);
    crocket_samples *by_port = given_samples(given, made.kernel);
    int table = crocket_kernel_find_role(made.kernel, CROCKET_ROLE_SCENE_TABLE);
    if (table >= 0 && made.has_file)
        by_port[table] = (crocket_samples){scene_table(given->memory, made.scenes, CROCKET_F64),
                                           crocket_scenes_rows(made.scenes)};
    arena_destroy(made.scene_memory);
    *samples = by_port;
    made.scenes = NULL;
    return made;
}
