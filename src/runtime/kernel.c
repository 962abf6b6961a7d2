/* From an algorithm and a robot to a scheduled kernel. */
#include "runtime/kernel.h"

#include "frontend/trace/tracer.h"
#include "ir/passes/canonical.h"
#include "runtime/launch_table.h"
#include "runtime/outputs.h"
#include "runtime/settings.h"
#include "util/identifier.h"

#include <string.h>

typedef VECTOR(recorded_way) way_list;

static crocket_kernel *start_kernel(arena *memory, const crocket_robot *robot, const char *name,
                                    const char *function_name, crocket_settings settings) {
    require_argument(robot, "robot");
    const char *alias = setting_value(settings, "as");
    function_name = alias
                        ? arena_string(memory, alias)
                        : arena_printf(memory, "%s%s", function_name, derivative_suffix(settings));
    if (!is_usable_identifier(function_name))
        raise_error(CROCKET_BAD_USAGE, "\"%.200s\" cannot name a function in C++", function_name);
    crocket_kernel *kernel = NEW(memory, crocket_kernel, 1);
    *kernel =
        (crocket_kernel){.memory = memory,
                         .program = {robot, function_name, settings_recipe(memory, name, settings),
                                     .wishes = wishes_of(memory, settings)},
                         .info.name = function_name,
                         .launches = launch_table_new(memory),
                         .bytecodes = ir_bytecode_cache_new(memory)};
    return kernel;
}

crocket_tier_info describe_tier(arena *memory, const tier_plan *plan, const tier_wishes *wishes) {
    const traced_formulation *way = plan->formulation;
    return (crocket_tier_info){
        .formulation = way->name,
        .left_out = header_obstacle(memory, plan, wishes),
        .threads = (int)plan->threads,
        .problems = (int)plan->problems,
        .operations = ir_cost_of(memory, plan->lanes ? way->rolled : way->unrolled).operations,
        .critical_path = (size_t)plan->load.path,
        .barriers = (size_t)plan->load.barriers,
        .shared_memory = plan->cells};
}

static void describe_tiers(crocket_kernel *kernel) {
    const tier_plan *const *plans = kernel->program.plans;
    const tier_wishes *wishes = &kernel->program.wishes;
    bool header_has_a_tier = false;
    for (crocket_tier tier = CROCKET_BLOCK; tier > CROCKET_THREAD; tier--) {
        if (!plans[tier])
            continue;
        kernel->tiers[tier] = describe_tier(kernel->memory, plans[tier], wishes);
        header_has_a_tier |= !kernel->tiers[tier].left_out;
        const char *obstacle =
            block_obstacle(kernel->memory, plans[tier], wishes, MOST_SHARED_BYTES);
        if (obstacle)
            kernel->obstacle = arena_printf(kernel->memory, "the %s tier is left out: %s",
                                            tier_names[tier], obstacle);
        else
            kernel->primary = plans[tier]->formulation;
    }
    bool allows_thread = wishes->tiers >> CROCKET_THREAD & 1;
    if (allows_thread || !header_has_a_tier)
        kernel->tiers[CROCKET_THREAD] =
            describe_tier(kernel->memory, plans[CROCKET_THREAD], wishes);
    if (allows_thread || kernel->primary)
        kernel->obstacle = NULL;
    if (allows_thread || !kernel->primary)
        kernel->primary = plans[CROCKET_THREAD]->formulation;
}

static crocket_kernel *finish_kernel(crocket_kernel *kernel, const recorded_way *ways,
                                     uint32_t count) {
    plan_program(kernel->memory, &kernel->program, ways, count);
    describe_tiers(kernel);
    traced_formulation *primary = arena_copy(kernel->memory, kernel->primary, 1, sizeof *primary);
    if (!primary->order)
        order_formulation(kernel->memory, primary, kernel->program.wishes.budget);
    kernel->primary = primary;
    ir_cost cost = ir_cost_of(kernel->memory, primary->unrolled);
    kernel->info.formulation = primary->name;
    kernel->info.operations = cost.operations;
    kernel->info.sincos = cost.sincos;
    kernel->info.port_count = (int)primary->rolled->graph->ports.count;
    kernel->info.peak_live = primary->order->peak_live;
    kernel->info.stages = primary->order->stage_count ? primary->order->stage_count : 1;
    return kernel;
}

/* A fused formulation is that of its name in each algorithm that has one, and elsewhere the first.
 */
static const ir_outline *record_way(const crocket_kernel *kernel, const algorithm_list *list,
                                    const formulation *named, bool is_forced,
                                    crocket_settings settings) {
    const crocket_robot *robot = kernel->program.robot;
    trace_part parts[MOST_FUSED];
    for (size_t i = 0; i < list->count; i++) {
        const formulation *way = formulation_named(list->at[i], named->name);
        if (!way || (!is_forced && !suits_robot(way, robot)))
            way = usual_formulation(list->at[i], robot, false);
        parts[i] =
            (trace_part){list->at[i]->info.name, way->trace, way->context, way->is_for_lanes};
    }
    const ir_outline *traced = trace_record(kernel->memory, robot, parts, list->count, settings);
    describe_ports(traced->graph->ports.at, traced->graph->ports.count, list, settings);
    return ir_canonical(kernel->memory, traced);
}

static bool is_recorded(way_list ways, const char *name, const ir_outline *rolled) {
    for (uint32_t w = 0; w < ways.count; w++)
        if (strcmp(ways.at[w].name, name) == 0 ||
            (rolled && ir_hash(0, ways.at[w].rolled) == ir_hash(0, rolled)))
            return true;
    return false;
}

/* A derivative has no fields for lanes to share, and a user's function none but its own and its
 * parts'. */
static bool is_worth_recording(const algorithm *entry, const formulation *way, way_list so_far,
                               crocket_settings settings) {
    if (!way->is_for_lanes)
        return true;
    return !*derivative_suffix(settings) &&
           (!entry->info.is_registered || (so_far.count && so_far.at[0].rolled->graph->has_parts));
}

static crocket_kernel *record_and_plan(crocket_kernel *kernel, const char *name,
                                       const algorithm_list *list, crocket_settings settings) {
    const char *wanted = setting_value(settings, "formulation");
    way_list ways = {0};
    text names = text_new(kernel->memory);
    for (size_t i = 0; i < list->count; i++)
        for (const formulation *way = list->at[i]->formulations; way->name; way++) {
            text_printf(&names, "%s%s", names.length ? ", " : "", way->name);
            bool is_candidate = wanted ? strcmp(wanted, way->name) == 0
                                       : suits_robot(way, kernel->program.robot) &&
                                             is_worth_recording(list->at[i], way, ways, settings);
            if (!is_candidate || is_recorded(ways, way->name, NULL))
                continue;
            const ir_outline *rolled = with_chosen_outputs(
                kernel->memory, record_way(kernel, list, way, wanted, settings), settings);
            if (!is_recorded(ways, way->name,
                             list->count > 1 || rolled->graph->has_parts ? rolled : NULL))
                PUSH(kernel->memory, ways, (recorded_way){way->name, rolled, way->is_for_lanes});
        }
    if (!ways.count)
        raise_error(CROCKET_BAD_USAGE, "%s has no formulation \"%.200s\"; it has: %s", name, wanted,
                    names.chars);
    return finish_kernel(kernel, ways.at, ways.count);
}

crocket_kernel *kernel_build(arena *memory, const crocket_robot *robot, const char *algorithm_name,
                             crocket_settings settings) {
    algorithm_list list = existing_algorithms(memory, algorithm_name);
    check_settings(algorithm_name, &list, settings);
    char *function_name = arena_string(memory, algorithm_name);
    for (char *plus; (plus = strchr(function_name, '+'));)
        *plus = '_';
    return record_and_plan(start_kernel(memory, robot, algorithm_name, function_name, settings),
                           algorithm_name, &list, settings);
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
    algorithm own = {.info = {name, .is_registered = true}};
    set_traced_formulations(&own, function, context);
    *kernel = record_and_plan(start_kernel(job_result_arena(), robot, name, name, given), name,
                              &(algorithm_list){{&own}, 1}, given);
    return job_finish();
}

void crocket_kernel_destroy(crocket_kernel *kernel) {
    if (kernel)
        arena_destroy(kernel->memory);
}
