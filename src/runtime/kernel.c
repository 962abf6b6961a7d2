/* Making a kernel: its name, the pipeline, and what it says about its tiers. */
#include "runtime/kernel.h"

#include "ir/passes/call_cost.h"
#include "runtime/derivatives.h"
#include "runtime/launch_table.h"
#include "runtime/pipeline.h"
#include "runtime/settings.h"
#include "util/identifier.h"

#include <string.h>

static crocket_kernel *start_kernel(arena *memory, const crocket_robot *robot, const char *name,
                                    const char *function_name, crocket_settings settings) {
    require_argument(robot, "robot");
    const char *alias = setting_value(settings, "as");
    function_name =
        alias ? arena_string(memory, alias)
              : arena_printf(memory, "%s%s", function_name, derivative_suffix(memory, settings));
    if (!is_usable_identifier(function_name))
        raise_error(CROCKET_BAD_USAGE, "\"%.200s\" cannot name a function in C++", function_name);
    crocket_kernel *kernel = NEW(memory, crocket_kernel, 1);
    *kernel =
        (crocket_kernel){.memory = memory,
                         .program = {robot, function_name, settings_recipe(memory, name, settings),
                                     .constraints = constraints_of(memory, settings)},
                         .info.name = function_name,
                         .launches = launch_table_new(memory),
                         .cpu_programs = cpu_cache_new(memory)};
    return kernel;
}

crocket_tier_info describe_tier(arena *memory, const tier_plan *plan,
                                const tier_constraints *constraints) {
    const traced_formulation *form = plan->formulation;
    return (crocket_tier_info){
        .formulation = form->name,
        .left_out = header_refusal(memory, plan, constraints),
        .threads = (int)plan->threads,
        .problems = (int)plan->problems,
        .operations =
            ir_cost_with_calls(memory, plan->lanes ? form->rolled : form->unrolled).operations,
        .critical_path = (size_t)plan->load.path,
        .barriers = (size_t)plan->load.barriers,
        .shared_memory = plan->cells};
}

static void describe_tiers(crocket_kernel *kernel) {
    const tier_plan *const *plans = kernel->program.plans;
    const tier_constraints *constraints = &kernel->program.constraints;
    bool header_has_a_tier = false;
    for (crocket_tier tier = CROCKET_BLOCK; tier > CROCKET_THREAD; tier--) {
        if (!plans[tier])
            continue;
        kernel->tiers[tier] = describe_tier(kernel->memory, plans[tier], constraints);
        header_has_a_tier |= !kernel->tiers[tier].left_out;
        const char *refusal =
            block_refusal(kernel->memory, plans[tier], constraints, MOST_SHARED_BYTES);
        if (refusal)
            kernel->fallback_reason = arena_printf(kernel->memory, "the %s tier is left out: %s",
                                                   tier_names[tier], refusal);
        else
            kernel->primary = plans[tier]->formulation;
    }
    bool allows_thread = constraints->tiers >> CROCKET_THREAD & 1;
    if (allows_thread || !header_has_a_tier)
        kernel->tiers[CROCKET_THREAD] =
            describe_tier(kernel->memory, plans[CROCKET_THREAD], constraints);
    if (allows_thread || kernel->primary)
        kernel->fallback_reason = NULL;
    if (allows_thread || !kernel->primary)
        kernel->primary = plans[CROCKET_THREAD]->formulation;
}

static crocket_kernel *finish_kernel(crocket_kernel *kernel, const algorithm_list *list,
                                     crocket_settings settings) {
    kernel->program.block_threads = list->count == 1 ? list->at[0]->info.block_threads : 0;
    kernel->program.tunes_briefly = list->count == 1 && list->at[0]->tunes_briefly;
    formulation_list all = run_pipeline(kernel->memory, &kernel->program, list, settings);
    describe_tiers(kernel);
    traced_formulation *primary = arena_copy(kernel->memory, kernel->primary, 1, sizeof *primary);
    if (!primary->order)
        unroll_formulation(kernel->memory, primary, kernel->program.constraints.budget);
    kernel->primary = primary;
    for (kernel->stages = all.at; strcmp(kernel->stages->name, primary->name) != 0;)
        kernel->stages++;
    ir_cost cost = ir_cost_with_calls(kernel->memory, primary->unrolled);
    kernel->info.formulation = primary->name;
    kernel->info.operations = cost.operations;
    kernel->info.sincos = cost.sincos;
    kernel->info.port_count = (int)primary->rolled->graph->ports.count;
    kernel->info.peak_live = primary->order->peak_live;
    kernel->info.stages = primary->order->stage_count ? primary->order->stage_count : 1;
    return kernel;
}

crocket_kernel *kernel_build(arena *memory, const crocket_robot *robot, const char *algorithm_name,
                             crocket_settings settings) {
    algorithm_list list = existing_algorithms(memory, algorithm_name);
    check_settings(algorithm_name, &list, settings);
    char *function_name = arena_string(memory, algorithm_name);
    for (char *plus; (plus = strchr(function_name, '+'));)
        *plus = '_';
    crocket_kernel *kernel = start_kernel(memory, robot, algorithm_name, function_name, settings);
    const char *key = switch_without_assets(settings);
    kernel->switch_without_assets = key ? arena_string(memory, key) : NULL;
    return finish_kernel(kernel, &list, settings);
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
    *kernel = finish_kernel(start_kernel(job_result_arena(), robot, name, name, given),
                            &(algorithm_list){{&own}, 1}, given);
    return job_finish();
}

void crocket_kernel_destroy(crocket_kernel *kernel) {
    if (kernel)
        arena_destroy(kernel->memory);
}
