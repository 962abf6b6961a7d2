#include "ir/graph.h"

#include <string.h>

/* An equal op may have been expanded inside an `if` that has ended. */
static bool are_visible(const ir_graph *graph, const ir_list *values) {
    for (uint32_t i = 0; i < values->count; i++)
        if (!ir_is_visible(graph, values->at[i]))
            return false;
    return true;
}

const ir_list *ir_begin_spatial(ir_graph *graph, const char *name, const ir_value *operands,
                                uint32_t count) {
    uint32_t list = ir_intern_list(graph, operands, count);
    uint64_t hash = hash_string(list, name);
    for (hash_probe probe = hash_find(&graph->spatial_index, hash); hash_next(&probe);) {
        const ir_spatial *known = &graph->spatials.at[probe.id];
        if (known->operands == list && known->tag.joint == graph->tag.joint &&
            known->tag.pass == graph->tag.pass && strcmp(known->name, name) == 0 &&
            are_visible(graph, &graph->lists.at[known->results]))
            return &graph->lists.at[known->results];
    }
    ir_spatial op = {
        .name = arena_string(graph->memory, name), .operands = list, .tag = graph->tag};
    graph->open_spatial = PUSH(graph->memory, graph->spatials, op);
    hash_insert(graph->memory, &graph->spatial_index, hash, graph->open_spatial);
    return NULL;
}

void ir_end_spatial(ir_graph *graph, const ir_value *results, uint32_t count) {
    graph->spatials.at[graph->open_spatial].results = ir_intern_list(graph, results, count);
    graph->open_spatial = 0;
}
