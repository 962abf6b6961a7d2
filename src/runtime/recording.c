/* The first stage: which formulations to trace, and tracing them. */
#include "runtime/pipeline.h"

#include "frontend/trace/chosen_ports.h"
#include "frontend/trace/tracer.h"
#include "ir/passes/canonical.h"
#include "util/setting.h"
#include "util/text.h"

#include <string.h>

typedef struct {
    arena *memory;
    const crocket_robot *robot;
    const algorithm_list *list;
    crocket_settings settings;
    const char *named; /* by the setting `formulation`, or null */
    formulation_list done;
} recorder;

/* Of fused algorithms, each takes its formulation of this name if it has one, and else its first.
 */
static const ir_outline *record(const recorder *r, const char *name) {
    /* A user's function that calls no algorithm would only record the same again. */
    if (r->done.count && r->list->count == 1 && r->list->at[0]->info.is_registered &&
        !r->done.at[0].recorded->graph->has_parts)
        return r->done.at[0].recorded;
    trace_part parts[MOST_FUSED];
    for (size_t i = 0; i < r->list->count; i++) {
        const algorithm *entry = r->list->at[i];
        const formulation *form = formulation_named(entry, name);
        if (!form || (!r->named && !suits_robot(form, r->robot)))
            form = usual_formulation(entry, r->robot, false);
        parts[i] = (trace_part){entry->info.name, form->trace, form->context, form->is_for_lanes};
    }
    const ir_outline *traced =
        trace_record(r->memory, r->robot, parts, r->list->count, r->settings);
    describe_ports(traced->graph->ports.at, traced->graph->ports.count, r->list, r->settings);
    return ir_canonical(r->memory, traced);
}

static bool has_fields(const ir_outline *outline) {
    for (uint32_t n = 1; n < outline->graph->nodes.count; n++)
        if (outline->live[n] && outline->graph->nodes.at[n].domain)
            return true;
    return false;
}

/* A user's function differs for lanes only in the algorithms that it calls, and in its derivative,
 * which then keeps its fields. */
static bool may_serve_lanes(const recorder *r, const algorithm *entry) {
    if (!entry->info.is_registered)
        return true;
    const ir_outline *first = r->done.count ? r->done.at[0].recorded : NULL;
    return first && (first->graph->has_parts ||
                     (chosen_derivative(r->settings) != NO_DERIVATIVE && has_fields(first)));
}

static bool is_worth_recording(const recorder *r, const algorithm *entry, const formulation *form) {
    for (uint32_t i = 0; i < r->done.count; i++)
        if (strcmp(r->done.at[i].name, form->name) == 0)
            return false;
    if (r->named)
        return strcmp(r->named, form->name) == 0;
    return suits_robot(form, r->robot) && (!form->is_for_lanes || may_serve_lanes(r, entry));
}

static void refuse_named(const recorder *r) {
    text algorithms = text_new(r->memory), names = text_new(r->memory);
    for (size_t i = 0; i < r->list->count; i++) {
        text_printf(&algorithms, "%s%s", i ? "+" : "", r->list->at[i]->info.name);
        for (const formulation *form = r->list->at[i]->formulations; form->name; form++)
            text_printf(&names, "%s%s", names.length ? ", " : "", form->name);
    }
    raise_error(CROCKET_BAD_USAGE, "%s has no formulation \"%.200s\"; it has: %s", algorithms.chars,
                r->named, names.chars);
}

formulation_list record_formulations(arena *memory, const crocket_robot *robot,
                                     const algorithm_list *list, crocket_settings settings) {
    recorder r = {memory, robot, list, settings, .named = setting_value(settings, "formulation")};
    for (size_t i = 0; i < list->count; i++)
        for (const formulation *form = list->at[i]->formulations; form->name; form++)
            if (is_worth_recording(&r, list->at[i], form))
                PUSH(memory, r.done,
                     (staged_formulation){form->name, form->is_for_lanes,
                                          .recorded = record(&r, form->name)});
    if (!r.done.count)
        refuse_named(&r);
    return r.done;
}
