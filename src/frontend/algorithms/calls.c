/* The tracing calls that name an algorithm. They look it up here, and the tracer records it. */
#include "frontend/algorithms/dynamics/dynamics.h"
#include "frontend/algorithms/registry.h"
#include "frontend/trace/tracer.h"
#include "util/setting.h"

#include <string.h>

typedef struct {
    crocket_trace *trace;
    const char *name, *call;
    crocket_settings settings;
    bool is_for_lanes;
    algorithm_list found;
    trace_part part;
} lookup;

static void check_part_settings(const lookup *l) {
    for (size_t i = 0; i < l->settings.count; i++)
        if (!l->settings.items[i].value)
            raise_error(CROCKET_BAD_USAGE,
                        "%s: the setting \"%.200s\" of %s has a null value; was it given?", l->call,
                        l->settings.items[i].key, l->name);
    check_settings(l->name, &l->found, given_settings(&l->settings));
    for (size_t i = 0; i < l->settings.count; i++) {
        const char *key = l->settings.items[i].key;
        if (is_common_setting(key) && strcmp(key, "formulation") != 0)
            raise_error(CROCKET_BAD_USAGE,
                        "%s: \"%s\" is a setting of a whole kernel, not of a part", l->call, key);
    }
}

static void find_part(void *context) {
    lookup *l = context;
    l->found = existing_algorithms(l->trace->scratch, l->name);
    if (l->found.count > 1)
        raise_error(CROCKET_BAD_USAGE,
                    "a call takes one algorithm; two calls share their equal work anyway");
    const algorithm *entry = l->found.at[0];
    const char *wanted = setting_value(l->settings, "formulation");
    const formulation *form = wanted ? formulation_named(entry, wanted)
                                     : usual_formulation(entry, l->trace->robot, l->is_for_lanes);
    if (!form)
        raise_error(CROCKET_BAD_USAGE, "%s has no formulation \"%.200s\"", l->name, wanted);
    l->part = (trace_part){entry->info.name, form->trace, form->context, l->is_for_lanes};
}

static void find_and_check_part(void *context) {
    find_part(context);
    check_part_settings(context);
}

static crocket_settings counted(const crocket_setting *list) {
    crocket_settings settings = {list, 0};
    while (list && list[settings.count].key)
        settings.count++;
    return settings;
}

crocket_results crocket_call(crocket_trace *trace, const char *algorithm_name,
                             const crocket_setting *settings, const crocket_argument *arguments) {
    lookup l = {trace, algorithm_name, __func__, counted(settings),
                .is_for_lanes = trace->part->is_for_lanes};
    trace->graph->has_parts = true;
    return survives(trace, find_and_check_part, &l)
               ? call_part(trace, l.part, l.settings, arguments)
               : (crocket_results){0};
}

void crocket_rollout(crocket_trace *trace, crocket_controller *controller, void *context) {
    lookup l = {trace, "rollout", __func__, .is_for_lanes = trace->part->is_for_lanes};
    trace->graph->has_parts = true;
    if (survives(trace, find_part, &l))
        trace_controlled_rollout(trace, *(const dynamics_method *)l.part.context, controller,
                                 context);
}

crocket_function crocket_function_of(crocket_trace *trace, const char *algorithm_name,
                                     const crocket_setting *settings) {
    lookup l = {trace, algorithm_name, __func__, .settings = counted(settings)};
    return survives(trace, find_and_check_part, &l) ? record_function(trace, l.part, l.settings)
                                                    : (crocket_function){0};
}
