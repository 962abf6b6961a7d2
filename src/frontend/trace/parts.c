/* One algorithm, traced in place as a part of another. */
#include "frontend/trace/tracer.h"

#include <string.h>

static void require_arguments_were_used(crocket_trace *trace, const char *name,
                                        const crocket_argument *arguments, uint32_t first_port) {
    for (const crocket_argument *a = arguments; a && a->name; a++) {
        bool is_used = false;
        for (uint32_t p = first_port; p < trace->bound_ports.count; p++)
            is_used |= trace->bound_ports.at[p].info.kind != CROCKET_OUTPUT &&
                       strcmp(trace->bound_ports.at[p].info.name, a->name) == 0;
        if (!is_used)
            crocket_trace_fail(trace, CROCKET_BAD_USAGE, "crocket_call: %s has no input \"%.200s\"",
                               name, a->name);
    }
}

crocket_results call_part(crocket_trace *trace, trace_part part, crocket_settings settings,
                          const crocket_argument *arguments) {
    part_call call = {++trace->call_count, trace->graph->open_region, arguments, trace->call};
    if (!expect(trace, trace->depth < MOST_CALL_DEPTH, "crocket_call", "the calls nest too deep"))
        return (crocket_results){0};

    /* The part has settings of its own, and so its own pairs of links. */
    const crocket_trace outside = *trace;
    trace->part = arena_copy(trace->scratch, &part, 1, sizeof part);
    trace->call = &call;
    trace->settings = settings;
    trace->checked_links = NULL;
    trace->depth++;
    part.function(trace, part.context);
    trace->depth--;
    trace->part = outside.part;
    trace->call = outside.call;
    trace->settings = outside.settings;
    trace->checked_links = outside.checked_links;

    expect(trace, trace->graph->open_region == call.region, part.name,
           "a loop, branch, map or scan was never ended");
    require_arguments_were_used(trace, part.name, arguments, outside.bound_ports.count);
    return (crocket_results){trace->serial, call.number};
}
