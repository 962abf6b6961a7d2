/* The ports of a finished trace, as its kernel shows them. */
#include "frontend/trace/tracer.h"

#include "util/text.h"

#include <string.h>

static void prefix_clashing_outputs(crocket_trace *trace) {
    ir_graph *graph = trace->graph;
    const crocket_port_info *declared =
        arena_copy(trace->scratch, graph->ports.at, graph->ports.count, sizeof *declared);
    for (uint32_t p = 0; p < graph->ports.count; p++)
        for (uint32_t other = 0; other < graph->ports.count; other++)
            if (declared[p].kind == CROCKET_OUTPUT && other != p &&
                strcmp(declared[p].name, declared[other].name) == 0)
                graph->ports.at[p].name = arena_printf(
                    graph->memory, "%s_%s", trace->ports.at[p].part->name, declared[p].name);
}

static uint32_t output_named(const crocket_trace *trace, const char *name) {
    text names = text_new(trace->scratch);
    for (uint32_t p = 0; p < trace->graph->ports.count; p++) {
        const crocket_port_info *port = &trace->graph->ports.at[p];
        if (port->kind != CROCKET_OUTPUT)
            continue;
        if (strcmp(port->name, name) == 0)
            return p;
        text_printf(&names, "%s%s", names.length ? ", " : "", port->name);
    }
    raise_error(CROCKET_BAD_USAGE, "there is no output \"%.200s\"; the outputs are: %s", name,
                names.chars);
}

const ir_outline *arrange_ports(arena *memory, crocket_trace *trace) {
    const ir_graph *graph = trace->graph;
    prefix_clashing_outputs(trace);
    uint64_t asked = 0;
    const char *name;
    for (int i = 0; (name = crocket_trace_setting(trace, "only", i)); i++)
        asked |= 1ULL << output_named(trace, name);

    uint32_t order[CROCKET_MAX_PORTS], count = 0;
    for (uint32_t p = 0; p < graph->ports.count; p++)
        if (graph->ports.at[p].kind != CROCKET_OUTPUT)
            order[count++] = p;
    for (uint32_t p = 0; p < graph->ports.count; p++)
        if (graph->ports.at[p].kind == CROCKET_OUTPUT && (!asked || asked >> p & 1))
            order[count++] = p;
    return ir_select_ports(memory, graph, order, count);
}
