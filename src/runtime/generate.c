/* Deciding what goes into a header. */
#include "runtime/kernel.h"

#include "backend/cuda/header.h"
#include "frontend/algorithms/cricket.h"
#include "runtime/settings.h"
#include "runtime/tuned_plans.h"
#include "util/identifier.h"
#include "util/options.h"

#include <string.h>

typedef struct {
    arena *memory;
    crocket_header_options options;
    header_plan plan;
} planner;

typedef VECTOR(crocket_setting) setting_list;

static const char *full_namespace(arena *memory, const crocket_robot *robot, const char *given) {
    if (!given)
        return arena_printf(memory, "crocket::robots::%s",
                            make_identifier(memory, robot->info.name));
    bool is_full = strstr(given, "::");
    const char *path = given + (strncmp(given, "::", 2) == 0 ? 2 : 0);
    for (const char *part = path, *end; part; part = end ? end + 2 : NULL) {
        end = strstr(part, "::");
        if (!is_usable_identifier(end ? arena_substring(memory, part, (size_t)(end - part)) : part))
            raise_error(CROCKET_BAD_USAGE, "\"%.200s\" cannot name a namespace in C++", given);
    }
    return is_full ? path : arena_printf(memory, "crocket::robots::%s", path);
}

static void add_function(planner *p, const crocket_kernel *kernel, bool is_plain_float) {
    require_argument(kernel, "kernels[]");
    if (kernel->program.robot != p->plan.robot)
        raise_error(CROCKET_BAD_USAGE, "the kernel %s was made for another robot",
                    kernel->info.name);
    for (uint32_t f = 0; f < p->plan.functions.count; f++) {
        const header_function *other = &p->plan.functions.at[f];
        if (other->is_plain_float == is_plain_float && strcmp(other->name, kernel->info.name) == 0)
            raise_error(CROCKET_BAD_USAGE, "two functions are named %s; rename one with as=NAME",
                        other->name);
    }
    header_function function = {kernel->info.name, kernel->program.recipe, "",
                                .scratch_cells = kernel->program.scratch_cells,
                                .is_plain_float = is_plain_float};
    for (crocket_tier tier = 0; tier <= CROCKET_BLOCK; tier++)
        function.plans[tier] =
            crocket_kernel_tier(kernel, tier) ? kernel->program.plans[tier] : NULL;
    if (p->options.tuned && !is_plain_float)
        function.notes = choose_tuned_plans(p->memory, kernel, &p->options, function.plans);

    crocket_tier_info tiers[TIER_COUNT] = {0};
    for (crocket_tier tier = 0; tier <= CROCKET_BLOCK; tier++) {
        if (function.plans[tier])
            tiers[tier] =
                describe_tier(p->memory, function.plans[tier], &kernel->program.constraints);
        if (!tiers[tier].left_out)
            continue;
        function.plans[tier] = NULL;
        function.reasons[tier] = tiers[tier].left_out;
        send_warning(&(warning_sink){p->options.warn, p->options.warn_context},
                     "%s_%s is left out of the header: %s", function.name, tier_names[tier],
                     tiers[tier].left_out);
    }
    PUSH(p->memory, p->plan.functions, function);
    for (crocket_tier tier = 0; p->options.on_function && tier <= CROCKET_BLOCK; tier++)
        if (tiers[tier].formulation)
            p->options.on_function(kernel, tier, &tiers[tier], p->options.warn_context);
}

static void destroy_kernel(void *kernel) {
    crocket_kernel_destroy(kernel);
}

static void add_default_algorithm(planner *p, const algorithm *entry) {
    const char *name = entry->info.name, *required = entry->info.required_setting;
    crocket_settings shared = p->options.settings;
    if (!entry->in_default_header || (required && !setting_value(shared, required)))
        return;
    setting_list taken = {0};
    for (size_t i = 0; i < shared.count; i++)
        if (crocket_algorithm_takes(name, shared.items[i]))
            PUSH(p->memory, taken, shared.items[i]);

    crocket_kernel *kernel;
    crocket_status status = crocket_kernel_create(
        p->plan.robot, name, &(crocket_settings){taken.at, taken.count}, &kernel);
    if (status == CROCKET_UNSUPPORTED) {
        send_warning(&(warning_sink){p->options.warn, p->options.warn_context},
                     "%s is left out of the header: %s", name, crocket_last_error());
        return;
    }
    if (status != CROCKET_OK)
        raise_error(status, "%s, of the default header: %s", name,
                    arena_string(p->memory, crocket_last_error()));
    arena_defer(p->memory, destroy_kernel, kernel);
    add_function(p, kernel, false);
}

static void add_cricket_interface(planner *p) {
    cricket_interface cricket =
        describe_cricket(p->memory, p->plan.robot, p->options.settings, p->options.end_effector);
    p->plan.frame_names = cricket.frame_names.at;
    p->plan.frame_count = cricket.frame_names.count;
    for (uint32_t f = 0; f < cricket.functions.count; f++) {
        cricket_function wanted = cricket.functions.at[f];
        add_function(p, kernel_build(p->memory, p->plan.robot, wanted.algorithm, wanted.settings),
                     true);
    }
}

static void check_shared_settings(const crocket_header_options *options) {
    for (size_t i = 0; i < options->settings.count; i++) {
        crocket_setting setting = options->settings.items[i];
        bool is_known = false, is_used = options->kernel_count;
        for (int a = 0; algorithm_at(a); a++) {
            const char *required = algorithm_at(a)->info.required_setting;
            bool takes = crocket_algorithm_takes(algorithm_at(a)->info.name, setting);
            is_known |= takes;
            is_used |= takes && algorithm_at(a)->in_default_header &&
                       (!required || setting_value(options->settings, required));
        }
        if (!is_known)
            raise_error(CROCKET_BAD_USAGE, "no algorithm has the option %.200s=%.200s", setting.key,
                        setting.value);
        if (!is_used)
            raise_error(
                CROCKET_BAD_USAGE,
                "none of the default algorithms takes the option %.200s; name those that you want",
                setting.key);
    }
}

crocket_status crocket_generate(const crocket_robot *robot, const crocket_header_options *options,
                                char **header) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(robot, "robot");
    require_argument(header, "header");
    planner p = {.memory = work.scratch, .plan.robot = robot};
    READ_OPTIONS(p.options, options);
    p.options.settings = given_settings(&p.options.settings);
    check_shared_settings(&p.options);
    p.plan.name_space = full_namespace(p.memory, robot, p.options.name_space);

    if (p.options.kernel_count)
        require_argument(p.options.kernels, "kernels");
    for (size_t i = 0; i < p.options.kernel_count; i++)
        add_function(&p, p.options.kernels[i], false);
    for (int i = 0; !p.options.kernel_count && algorithm_at(i); i++)
        add_default_algorithm(&p, algorithm_at(i));
    if (p.options.kinematics || p.options.end_effector)
        add_cricket_interface(&p);

    text out = text_new(p.memory);
    emit_header(&out, &p.plan);
    *header = text_hand_over(&out);
    return job_finish();
}
