/* The ports of a finished trace, as its kernel shows them. */
#include "frontend/trace/tracer.h"

#include "ir/passes/select.h"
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

const ir_outline *arrange_ports(arena *memory, crocket_trace *trace) {
    const ir_graph *graph = trace->graph;
    prefix_clashing_outputs(trace);
    uint32_t order[CROCKET_MAX_PORTS], count = 0;
    for (uint32_t p = 0; p < graph->ports.count; p++)
        if (graph->ports.at[p].kind != CROCKET_OUTPUT)
            order[count++] = p;
    for (uint32_t p = 0; p < graph->ports.count; p++)
        if (graph->ports.at[p].kind == CROCKET_OUTPUT)
            order[count++] = p;
    return ir_select_ports(memory, graph, order, count);
}
