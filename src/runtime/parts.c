/* Algorithms of the registry, traced as parts of another. */
#include "frontend/algorithms/dynamics/dynamics.h"
#include "frontend/trace/tracer.h"
#include "runtime/settings.h"
#include "util/setting.h"

#include <string.h>

enum { MOST_CALL_DEPTH = 32 };

typedef struct {
    crocket_trace *trace;
    const char *name;
    crocket_settings settings;
    const formulation *way;
} lookup;

static void find_formulation(void *context) {
    lookup *l = context;
    algorithm_list list = existing_algorithms(l->trace->scratch, l->name);
    if (list.count > 1)
        raise_error(CROCKET_BAD_USAGE,
                    "a call takes one algorithm; two calls share their equal work anyway");
    const char *wanted = setting_value(l->settings, "formulation");
    l->way = wanted ? formulation_named(list.at[0], wanted)
                    : usual_formulation(list.at[0], l->trace->robot, l->trace->part->is_for_lanes);
    if (!l->way)
        raise_error(CROCKET_BAD_USAGE, "%s has no formulation \"%.200s\"", l->name, wanted);
}

static void check_call(void *context) {
    lookup *l = context;
    find_formulation(l);
    algorithm_list list = algorithms_named(l->name);
    check_settings(l->name, &list, given_settings(&l->settings));
    for (const crocket_setting *s = l->settings.items; s < l->settings.items + l->settings.count;
         s++)
        if (is_common_setting(s->key) && strcmp(s->key, "formulation") != 0)
            raise_error(CROCKET_BAD_USAGE,
                        "crocket_call: \"%s\" is a setting of a whole kernel, not of a part",
                        s->key);
}

static bool succeeds(lookup *l, void (*step)(void *context)) {
    crocket_status status = l->trace->status ? l->trace->status : attempt(step, l);
    if (status != CROCKET_OK)
        crocket_trace_fail(l->trace, status, "%s", error_message());
    l->trace->graph->has_parts = true;
    return status == CROCKET_OK;
}

static void require_arguments_were_used(crocket_trace *trace, const part_call *call,
                                        uint32_t first_port) {
    for (const crocket_argument *a = call->arguments; a && a->name; a++) {
        bool is_used = false;
        for (uint32_t p = first_port; p < trace->bound_ports.count; p++)
            is_used |= trace->bound_ports.at[p].info.kind != CROCKET_OUTPUT &&
                       strcmp(trace->bound_ports.at[p].info.name, a->name) == 0;
        if (!is_used)
            crocket_trace_fail(trace, CROCKET_BAD_USAGE, "crocket_call: %s has no input \"%.200s\"",
                               call->algorithm, a->name);
    }
}

/* The part has settings of its own, and so its own pairs of links. */
static void run_part(crocket_trace *trace, const lookup *found, const part_call *call) {
    crocket_trace outside = *trace;
    trace_part part = {found->name, found->way->trace, found->way->context,
                       trace->part->is_for_lanes};
    trace->part = arena_copy(trace->scratch, &part, 1, sizeof part);
    trace->call = call;
    trace->settings = found->settings;
    trace->checked_links = NULL;
    part.function(trace, part.context);
    expect(trace, trace->graph->open_region == call->region, found->name,
           "a loop, map or scan was never ended");
    trace->part = outside.part;
    trace->call = outside.call;
    trace->settings = outside.settings;
    trace->checked_links = outside.checked_links;
}

crocket_results crocket_call(crocket_trace *trace, const char *algorithm_name,
                             const crocket_setting *settings, const crocket_argument *arguments) {
    lookup found = {trace, algorithm_name, .settings = {settings, 0}};
    while (settings && settings[found.settings.count].key)
        found.settings.count++;
    part_call call = {++trace->call_count,
                      trace->graph->open_region,
                      trace->call ? trace->call->depth + 1 : 1,
                      algorithm_name,
                      arguments,
                      trace->call};
    if (!expect(trace, call.depth <= MOST_CALL_DEPTH, __func__, "the calls nest too deep") ||
        !succeeds(&found, check_call))
        return (crocket_results){0};
    uint32_t first_port = trace->bound_ports.count;
    run_part(trace, &found, &call);
    require_arguments_were_used(trace, &call, first_port);
    return (crocket_results){trace->serial, call.number};
}

void crocket_rollout(crocket_trace *trace, crocket_controller *controller, void *context) {
    lookup found = {trace, .name = "rollout"};
    if (succeeds(&found, find_formulation))
        trace_controlled_rollout(trace, *(const dynamics_method *)found.way->context, controller,
                                 context);
}
