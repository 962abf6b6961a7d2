/* crocket tune: tunes one kernel and prints its candidates, or compiles them for another GPU. */
#include "cli/command.h"
#include "cli/given_scenes.h"
#include "cli/idle_options.h"
#include "cli/json.h"
#include "util/number.h"

#include <stdio.h>
#include <string.h>

static const char *count_or_dash(arena *memory, int count) {
    return count ? arena_printf(memory, "%d", count) : "-";
}

static void print_table(arena *memory, const char *name, const crocket_tuning *tuning) {
    const crocket_tuning_info *info = crocket_tuning_describe(tuning);
    printf("%s on %s, timed at %zu problems, for %s\n", name, info->device, info->batch,
           describe_range(memory, info));
    printf("%d candidates tried and %d pruned, in %.1f s%s\n\n", info->candidate_count,
           info->pruned_count, info->seconds,
           info->is_from_cache ? "; from the cache (--tune again measures anew)" : "");
    printf("%10s  %-6s %-11s %-7s %7s %8s %6s %13s %9s %6s %6s\n", "us", "tier", "formulation",
           "staging", "threads", "problems", "budget", "max-registers", "registers", "local",
           "shared");
    const crocket_candidate *c;
    for (int i = 0; (c = crocket_tuning_candidate(tuning, i)); i++) {
        if (c->verdict == CROCKET_TIMED)
            printf("%10.2f", c->microseconds);
        else
            printf("%10s", crocket_verdict_name(c->verdict));
        printf("  %-6s %-11s %-7s %7d %8d %6s %13s %9s %6d %6d\n", crocket_tier_name(c->tier),
               c->formulation, c->staging, c->threads, c->problems,
               count_or_dash(memory, c->budget), count_or_dash(memory, c->max_registers),
               count_or_dash(memory, c->registers), c->local_bytes, c->shared_bytes);
    }
}

static void fill_report(cJSON *report, const crocket_tuning *tuning) {
    const crocket_tuning_info *info = crocket_tuning_describe(tuning);
    cJSON_AddStringToObject(report, "device", info->device);
    cJSON_AddNumberToObject(report, "batch", (double)info->batch);
    cJSON_AddNumberToObject(report, "seconds", info->seconds);
    cJSON_AddBoolToObject(report, "from_cache", info->is_from_cache);
    cJSON_AddNumberToObject(report, "pruned", info->pruned_count);
    cJSON *list = cJSON_AddArrayToObject(report, "candidates");
    const crocket_candidate *c;
    for (int i = 0; (c = crocket_tuning_candidate(tuning, i)); i++) {
        cJSON *item = cJSON_CreateObject();
        cJSON_AddItemToArray(list, item);
        cJSON_AddStringToObject(item, "verdict", crocket_verdict_name(c->verdict));
        if (c->verdict == CROCKET_TIMED)
            cJSON_AddNumberToObject(item, "microseconds", c->microseconds);
        add_candidate(item, c);
    }
}

/* `general` may be null. */
static void print_tunings(const arguments *given, const char *name, const crocket_tuning *tuning,
                          const crocket_tuning *general) {
    if (option_value(given, "json")) {
        cJSON *report = json_object(given->memory);
        fill_report(report, tuning);
        if (general)
            fill_report(cJSON_AddObjectToObject(report, "with_assets"), general);
        print_json(given->memory, report);
        return;
    }
    print_table(given->memory, name, tuning);
    if (general)
        print_table(given->memory, arena_printf(given->memory, "\n%s with assets", name), general);
}

static int parse_architecture(const char *value) {
    size_t number;
    if (!parse_count(value + (strncmp(value, "sm_", 3) == 0 ? 3 : 0), 10, 9999, &number))
        raise_error(CROCKET_BAD_USAGE, "--architecture takes a name such as sm_87, not \"%s\"",
                    value);
    return (int)number;
}

/* Preparing reads only whether an address is null. */
static const crocket_buffer *planned_buffers(const arguments *given, const crocket_kernel *kernel,
                                             size_t batch) {
    static const uint32_t anywhere;
    int count = crocket_kernel_describe(kernel)->port_count;
    crocket_buffer *buffers = NEW(given->memory, crocket_buffer, count);
    for (int p = 0; p < count; p++) {
        const crocket_port_info *port = crocket_kernel_port(kernel, p);
        bool in_columns = given_layout(given) == CROCKET_COLUMNS && port->kind <= CROCKET_OUTPUT;
        buffers[p] = in_columns ? crocket_in_columns(&anywhere, batch)
                                : crocket_in_rows(&anywhere, port->width);
        if (port->is_often_shared)
            buffers[p] = crocket_for_all(&anywhere);
        buffers[p].rows = &anywhere;
    }
    for (uint32_t i = 0; i < given->options.count; i++) {
        crocket_setting shared = given->options.at[i];
        if (strcmp(shared.key, "share") != 0)
            continue;
        int p = crocket_kernel_find_port(kernel, shared.value);
        if (p < 0 || crocket_kernel_port(kernel, p)->kind != CROCKET_INPUT)
            raise_error(CROCKET_BAD_USAGE, "--share: %s has no input \"%s\"", given->operands[1],
                        shared.value);
        buffers[p] = crocket_for_all(&anywhere);
    }
    return buffers;
}

static void run_tune(const arguments *given) {
    crocket_run_options options = given_run_options(given, CROCKET_F32);
    options.progress = show_progress;
    size_t batch = given_batch(given, true);
    const char *target = option_value(given, "architecture");
    int architecture = target ? parse_architecture(target) : 0, counts[2] = {0};
    kernel_in_scenes made = create_kernel_with_samples(given, &options.samples);
    const crocket_buffer *buffers = planned_buffers(given, made.kernel, batch);
    /* Python would launch the first, and a C program the second. */
    const crocket_kernel *kernels[2] = {made.kernel};
    if (made.is_narrowed)
        kernels[1] = create_kernel(given, made.robot, given->operands[1], given->settings);
    if (architecture)
        warn_if_given(given, "device,tune-seconds,input", "with --architecture");

    const crocket_tuning *tunings[2] = {0};
    for (size_t k = 0; k < COUNT_OF(kernels) && kernels[k]; k++)
        raise_unless_ok(architecture ? crocket_kernel_compile(kernels[k], &options, batch, buffers,
                                                              architecture, &counts[k])
                                     : crocket_kernel_prepare(kernels[k], &options, batch, buffers,
                                                              &tunings[k]));
    if (architecture)
        printf(option_value(given, "json") ? "{\"compiled\": %d}\n"
                                           : "candidates in the cache: %d\n",
               counts[0] + counts[1]);
    else
        print_tunings(given, crocket_kernel_describe(made.kernel)->name, tunings[0], tunings[1]);
}

const command tune_command = {
    .name = "crocket tune",
    .usage = "ROBOT.urdf ALGORITHM --batch N [options]",
    .summary = "Find an algorithm's fastest kernel for this GPU, and keep it in the cache.",
    .details = "A program that links libcrocket then starts at once, even without NVRTC:\n\n"
               "  crocket tune robots/panda.urdf rnea --batch 4096\n",
    .operand_names = {"ROBOT.urdf", "ALGORITHM"},
    .options =
        (const option[]){
            BATCH_OPTION,
            LAYOUT_OPTION,
            {"share", "INPUT", "an input that all problems share", true},
            SAMPLES_OPTION,
            WITH_ASSETS_OPTION,
            {"architecture", "NAME", "only compile, for another machine's GPU, as in sm_87", false},
            {"json", NULL, "print JSON", false},
            {0},
        },
    .runs_kernels = true,
    .run = run_tune,
};
