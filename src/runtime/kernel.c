/* From an algorithm and a robot to a scheduled kernel. */
#include "runtime/kernel.h"

#include "frontend/trace/tracer.h"
#include "ir/unroll.h"
#include "runtime/settings.h"
#include "util/identifier.h"

#include <string.h>

/* One function runs faster while ptxas copes with it; past that, short stages compile sooner. */
enum { LONGEST_WHOLE_BODY = 10000, STAGE_BUDGET = 4000 };

typedef VECTOR(traced_formulation) formulation_list;

static crocket_kernel *start_kernel(arena *memory, const crocket_robot *robot, const char *name,
                                    crocket_settings settings) {
    require_argument(robot, "robot");
    const char *alias = setting_value(settings, "as");
    if (!is_usable_identifier(alias ? alias : name))
        raise_error(CROCKET_BAD_USAGE, "\"%.200s\" cannot name a function in C++",
                    alias ? alias : name);
    crocket_kernel *kernel = NEW(memory, crocket_kernel, 1);
    *kernel = (crocket_kernel){.memory = memory, .robot = robot};
    kernel->info.name = arena_string(memory, alias ? alias : name);
    kernel->recipe = settings_recipe(memory, name, settings);
    kernel->wishes = wishes_of(memory, settings);
    return kernel;
}

static void unroll_and_order(arena *memory, traced_formulation *way, crocket_settings settings) {
    way->unrolled = ir_unroll(memory, way->rolled);
    thread_schedule *order = order_for_thread(memory, way->unrolled);
    unsigned budget = order->steps.count <= LONGEST_WHOLE_BODY ? LONGEST_WHOLE_BODY : STAGE_BUDGET;
    cut_into_stages(memory, order, setting_count(settings, "budget", 16, IR_MAX_NODES, budget));
    way->order = order;
}

static void add_formulation(const crocket_kernel *kernel, formulation_list *ways,
                            const formulation *way, void *context, crocket_settings settings) {
    traced_formulation traced = {
        .name = way->name,
        .rolled = trace_record(kernel->memory, kernel->robot, way->trace, context, settings)};
    if (!way->is_for_lanes || setting_value(settings, "formulation"))
        unroll_and_order(kernel->memory, &traced, settings);
    PUSH(kernel->memory, *ways, traced);
}

static traced_formulation *cheapest(arena *memory, formulation_list ways) {
    traced_formulation *best = ways.at;
    for (traced_formulation *way = ways.at + 1; way < ways.at + ways.count; way++)
        if (way->unrolled && ir_cost_of(memory, way->unrolled).operations <
                                 ir_cost_of(memory, best->unrolled).operations)
            best = way;
    return best;
}

static void describe_tier(crocket_kernel *kernel, const tier_plan *plan) {
    const traced_formulation *way = plan->formulation;
    kernel->tiers[plan->tier] = (crocket_tier_info){
        .formulation = way->name,
        .left_out = header_obstacle(kernel->memory, plan, &kernel->wishes),
        .threads = (int)plan->threads,
        .problems = (int)plan->problems,
        .operations =
            ir_cost_of(kernel->memory, plan->lanes ? way->rolled : way->unrolled).operations,
        .critical_path = (size_t)plan->load.path,
        .barriers = (size_t)plan->load.barriers,
        .shared_memory = plan->cells};
}

static void plan_tiers(crocket_kernel *kernel, formulation_list ways, bool is_reproducible) {
    traced_formulation *simplest = cheapest(kernel->memory, ways);
    if (is_reproducible)
        ways = (formulation_list){simplest, 1, 1};
    for (uint32_t w = 0; w < ways.count && kernel->wishes.tiers >> CROCKET_SPLIT & 1; w++)
        if (ways.at[w].order && is_short_enough_to_split(ways.at[w].order))
            ways.at[w].tasks = coarsen(kernel->memory, ways.at[w].order);

    bool header_has_a_tier = false;
    kernel->plans[CROCKET_THREAD] = plan_tier(kernel->memory, simplest, CROCKET_THREAD, 1, 1);
    for (crocket_tier tier = CROCKET_BLOCK; tier > CROCKET_THREAD; tier--) {
        if (!(kernel->wishes.tiers >> tier & 1))
            continue;
        kernel->plans[tier] =
            usual_plan(kernel->memory, ways.at, ways.count, tier, &kernel->wishes);
        describe_tier(kernel, kernel->plans[tier]);
        header_has_a_tier |= !kernel->tiers[tier].left_out;
        const char *obstacle =
            block_obstacle(kernel->memory, kernel->plans[tier], &kernel->wishes, MOST_SHARED_BYTES);
        if (obstacle)
            kernel->obstacle = arena_printf(kernel->memory, "the %s tier is left out: %s",
                                            tier_names[tier], obstacle);
        else
            kernel->primary = kernel->plans[tier]->formulation;
    }
    bool allows_thread = kernel->wishes.tiers >> CROCKET_THREAD & 1;
    if (allows_thread || !header_has_a_tier)
        describe_tier(kernel, kernel->plans[CROCKET_THREAD]);
    if (allows_thread || kernel->primary)
        kernel->obstacle = NULL;
    if (allows_thread || !kernel->primary)
        kernel->primary = simplest;
}

static crocket_kernel *finish_kernel(crocket_kernel *kernel, formulation_list ways,
                                     crocket_settings settings) {
    plan_tiers(kernel, ways, setting_switch(settings, "reproducible"));
    traced_formulation *primary = &ways.at[kernel->primary - ways.at];
    if (!primary->unrolled)
        unroll_and_order(kernel->memory, primary, settings);
    ir_cost cost = ir_cost_of(kernel->memory, primary->unrolled);
    kernel->info.formulation = primary->name;
    kernel->info.operations = cost.operations;
    kernel->info.sincos = cost.sincos;
    kernel->info.port_count = (int)primary->rolled->graph->ports.count;
    kernel->info.peak_live = primary->order->peak_live;
    kernel->info.stages = primary->order->stage_count ? primary->order->stage_count : 1;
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
    formulation_list ways = {0};
    text names = text_new(memory);
    for (const formulation *way = entry->formulations; way->name; way++) {
        text_printf(&names, "%s%s", names.length ? ", " : "", way->name);
        if (wanted ? strcmp(wanted, way->name) == 0
                   : !way->is_candidate || way->is_candidate(robot))
            add_formulation(kernel, &ways, way, NULL, settings);
    }
    if (!ways.count)
        raise_error(CROCKET_BAD_USAGE, "%s has no formulation \"%.200s\"; it has: %s",
                    algorithm_name, wanted, names.chars);
    return finish_kernel(kernel, ways, settings);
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
    formulation_list ways = {0};
    add_formulation(traced, &ways, &(formulation){"traced", function, NULL, false}, context, given);
    *kernel = finish_kernel(traced, ways, given);
    return job_finish();
}

void crocket_kernel_destroy(crocket_kernel *kernel) {
    if (kernel)
        arena_destroy(kernel->memory);
}
