/* From an algorithm and a robot to a scheduled kernel. */
#include "runtime/kernel.h"

#include "frontend/trace/tracer.h"
#include "ir/dump.h"
#include "ir/unroll.h"
#include "runtime/settings.h"
#include "util/identifier.h"

#include <string.h>

/* One function runs faster while ptxas copes with it; past that, short stages compile sooner. */
enum { LONGEST_WHOLE_BODY = 10000, STAGE_BUDGET = 4000 };

static crocket_kernel *start_kernel(arena *memory, const crocket_robot *robot, const char *name,
                                    crocket_settings settings) {
    require_argument(robot, "robot");
    const char *alias = setting_value(settings, "as"), *tier = setting_value(settings, "tier");
    if (!is_usable_identifier(alias ? alias : name))
        raise_error(CROCKET_BAD_USAGE, "\"%.200s\" cannot name a function in C++",
                    alias ? alias : name);
    if (tier && strcmp(tier, "thread") != 0)
        raise_error(CROCKET_BAD_USAGE, "unknown tier \"%.200s\"; the tiers are: thread", tier);

    crocket_kernel *kernel = NEW(memory, crocket_kernel, 1);
    *kernel = (crocket_kernel){.memory = memory, .robot = robot, .info.tier = "thread"};
    kernel->info.name = arena_string(memory, alias ? alias : name);
    kernel->recipe = settings_recipe(memory, name, settings);
    const char *flags = setting_value(settings, "nvrtc-flags");
    kernel->variant.nvrtc_flags = flags ? arena_string(memory, flags) : NULL;
    kernel->variant.threads = setting_count(settings, "threads", 1, 1024, 0);
    kernel->variant.problems = setting_count(settings, "problems", 1, 4, 0);
    if (kernel->variant.problems == 3)
        raise_error(CROCKET_BAD_USAGE, "\"problems\" is 1, 2 or 4");
    kernel->variant.max_registers = setting_count(settings, "max-registers", 16, 255, 0);
    return kernel;
}

/* Traces one formulation, and keeps it if it is the cheapest so far. */
static void try_formulation(crocket_kernel *kernel, const formulation *way, void *context,
                            crocket_settings settings) {
    arena *memory = arena_child(kernel->memory);
    const ir_outline *rolled = trace_record(memory, kernel->robot, way->trace, context, settings);
    const ir_outline *unrolled = ir_unroll(memory, rolled);
    ir_cost cost = ir_cost_of(memory, unrolled);
    if (kernel->rolled && kernel->info.operations <= cost.operations) {
        arena_destroy(memory);
        return;
    }
    if (kernel->rolled)
        arena_destroy(kernel->rolled->graph->memory);
    kernel->rolled = rolled;
    kernel->unrolled = unrolled;
    kernel->info.formulation = way->name;
    kernel->info.operations = cost.operations;
    kernel->info.sincos = cost.sincos;
}

static crocket_kernel *finish_kernel(crocket_kernel *kernel, crocket_settings settings) {
    thread_schedule *schedule = order_for_thread(kernel->memory, kernel->unrolled);
    unsigned budget =
        schedule->steps.count <= LONGEST_WHOLE_BODY ? LONGEST_WHOLE_BODY : STAGE_BUDGET;
    cut_into_stages(kernel->memory, schedule,
                    setting_count(settings, "budget", 16, IR_MAX_NODES, budget));
    kernel->schedule = schedule;
    kernel->info.port_count = (int)kernel->rolled->graph->ports.count;
    kernel->info.peak_live = schedule->peak_live;
    kernel->info.stages = schedule->stage_count ? schedule->stage_count : 1;
    return kernel;
}

static const algorithm *existing_algorithm(arena *memory, const char *name) {
    require_argument(name, "algorithm");
    const algorithm *entry = algorithm_named(name);
    if (entry)
        return entry;
    text names = text_new(memory);
    for (int i = 0; (entry = algorithm_at(i)); i++)
        text_printf(&names, "%s%s", i ? ", " : "", entry->info.name);
    raise_error(CROCKET_BAD_USAGE, "unknown algorithm \"%.200s\"; the algorithms are: %s", name,
                names.chars);
}

crocket_kernel *kernel_build(arena *memory, const crocket_robot *robot, const char *algorithm_name,
                             crocket_settings settings) {
    const algorithm *entry = existing_algorithm(memory, algorithm_name);
    check_settings(entry, settings);
    crocket_kernel *kernel = start_kernel(memory, robot, algorithm_name, settings);
    const char *wanted = setting_value(settings, "formulation");
    text names = text_new(memory);
    for (const formulation *way = entry->formulations; way->name; way++) {
        text_printf(&names, "%s%s", names.length ? ", " : "", way->name);
        if (wanted ? strcmp(wanted, way->name) == 0
                   : !way->is_candidate || way->is_candidate(robot))
            try_formulation(kernel, way, NULL, settings);
    }
    if (!kernel->rolled)
        raise_error(CROCKET_BAD_USAGE, "%s has no formulation \"%.200s\"; it has: %s",
                    algorithm_name, wanted, names.chars);
    return finish_kernel(kernel, settings);
}

crocket_status crocket_kernel_create(const crocket_robot *robot, const char *algorithm_name,
                                     const crocket_settings *settings, crocket_kernel **kernel) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(kernel, "kernel");
    *kernel = NULL;
    *kernel = kernel_build(job_result_arena(), robot, algorithm_name, given_settings(settings));
    return job_finish();
}

crocket_status crocket_kernel_trace(const crocket_robot *robot, const char *name,
                                    crocket_trace_function *function, void *context,
                                    const crocket_settings *settings, crocket_kernel **kernel) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(kernel, "kernel");
    *kernel = NULL;
    require_argument(name, "name");
    require_argument(function ? "" : NULL, "function");
    crocket_settings given = given_settings(settings);
    crocket_kernel *traced = start_kernel(job_result_arena(), robot, name, given);
    try_formulation(traced, &(formulation){"traced", function, NULL}, context, given);
    *kernel = finish_kernel(traced, given);
    return job_finish();
}

void crocket_kernel_destroy(crocket_kernel *kernel) {
    if (kernel)
        arena_destroy(kernel->memory);
}

const crocket_kernel_info *crocket_kernel_describe(const crocket_kernel *kernel) {
    return &kernel->info;
}

const crocket_port_info *crocket_kernel_port(const crocket_kernel *kernel, int port) {
    return port >= 0 && port < kernel->info.port_count ? &kernel->rolled->graph->ports.at[port]
                                                       : NULL;
}

int crocket_kernel_find_port(const crocket_kernel *kernel, const char *name) {
    for (int port = 0; name && port < kernel->info.port_count; port++)
        if (strcmp(crocket_kernel_port(kernel, port)->name, name) == 0)
            return port;
    return -1;
}

crocket_status crocket_kernel_dump(const crocket_kernel *kernel, bool rolled, char **dumped) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(kernel, "kernel");
    require_argument(dumped, "dumped");
    text out = text_new(work.scratch);
    ir_dump(&out, rolled ? kernel->rolled : kernel->unrolled);
    *dumped = text_hand_over(&out);
    return job_finish();
}
