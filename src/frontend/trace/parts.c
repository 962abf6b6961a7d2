/* One algorithm, traced in place as a part of another. */
#include "frontend/trace/tracer.h"

#include <string.h>

/* The part's inputs are those that it found among the arguments, and those that it took from the
 * kernel. */
static void refuse_argument(crocket_trace *trace, const trace_part *part, const char *name,
                            uint32_t first_port) {
    text names = text_new(trace->scratch);
    for (uint32_t p = first_port; p < trace->bound_ports.count; p++)
        if (trace->bound_ports.at[p].info.kind != CROCKET_OUTPUT)
            list_name(&names, trace->bound_ports.at[p].info.name);
    for (uint32_t p = 0; p < trace->ports.count; p++)
        if (trace->ports.at[p].part == part)
            list_name(&names, trace->graph->ports.at[p].name);
    refuse_port_name(trace, "crocket_call", part->name, "input", name, &names);
}

static void require_arguments_were_used(crocket_trace *trace, const trace_part *part,
                                        const crocket_argument *arguments, uint32_t first_port) {
    for (const crocket_argument *a = arguments; a && a->name; a++) {
        bool is_used = false;
        for (uint32_t p = first_port; p < trace->bound_ports.count; p++)
            is_used |= trace->bound_ports.at[p].info.kind != CROCKET_OUTPUT &&
                       strcmp(trace->bound_ports.at[p].info.name, a->name) == 0;
        if (!is_used)
            refuse_argument(trace, part, a->name, first_port);
    }
}

crocket_results call_part(crocket_trace *trace, trace_part part, crocket_settings settings,
                          const crocket_argument *arguments) {
    part_call call = {++trace->call_count, trace->graph->open_region, arguments, trace->call};
    if (!expect(trace, trace->depth < MOST_CALL_DEPTH, "crocket_call", "the calls nest too deep"))
        return (crocket_results){0};

    /* The part has settings of its own, and so its own pairs of links and origins. */
    const crocket_trace outside = *trace;
    const trace_part *kept = trace->part = arena_copy(trace->scratch, &part, 1, sizeof part);
    trace->call = &call;
    trace->settings = settings;
    trace->checked_links = NULL;
    trace->placements = NULL;
    trace->depth++;
    part.function(trace, part.context);
    trace->depth--;
    trace->part = outside.part;
    trace->call = outside.call;
    trace->settings = outside.settings;
    trace->checked_links = outside.checked_links;
    trace->placements = outside.placements;

    expect_ended(trace, call.region, part.name);
    require_arguments_were_used(trace, kept, arguments, outside.bound_ports.count);
    return (crocket_results){trace->serial, call.number};
}
