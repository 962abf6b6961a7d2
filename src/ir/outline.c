#include "ir/outline.h"

typedef struct {
    bool *live;
    uint32_t *pending, pending_count;
} marker;

static void mark(marker *marks, ir_value value) {
    uint32_t node = ir_number(value);
    if (node && !marks->live[node]) {
        marks->live[node] = true;
        marks->pending[marks->pending_count++] = node;
    }
}

static bool *live_nodes(arena *memory, const ir_graph *graph, ir_effect_filter *is_kept,
                        const void *context) {
    marker marks = {.live = NEW(memory, bool, graph->nodes.count)};
    arena *scratch = arena_child(memory);
    marks.pending = NEW(scratch, uint32_t, graph->nodes.count);
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (ir_op_is(node->op, IR_EFFECT) && (!is_kept || is_kept(node, context)))
            mark(&marks, ir_value_of(n));
    }
    while (marks.pending_count) {
        const ir_node *node = &graph->nodes.at[marks.pending[--marks.pending_count]];
        for (uint32_t i = 0, count = ir_operand_count(graph, node); i < count; i++)
            mark(&marks, ir_operand(graph, node, i));
        mark(&marks, graph->regions.at[node->region].end);
        mark(&marks, graph->regions.at[node->region].index);
    }
    arena_destroy(scratch);
    return marks.live;
}

/* A counting sort by region, filled from the back so that `first` ends at the beginnings. */
void ir_list_members(arena *memory, ir_outline *outline, const uint32_t *order, uint32_t count,
                     const uint32_t *places) {
    const ir_graph *graph = outline->graph;
    uint32_t *first = outline->first = NEW(memory, uint32_t, graph->regions.count + 1);
    for (uint32_t i = 0; i < count; i++)
        first[places ? places[order[i]] : graph->nodes.at[order[i]].region]++;
    for (uint32_t r = 0; r < graph->regions.count; r++)
        first[r + 1] += first[r];
    outline->members = NEW(memory, uint32_t, count);
    for (uint32_t i = count; i-- > 0;)
        outline->members[--first[places ? places[order[i]] : graph->nodes.at[order[i]].region]] =
            order[i];
}

const ir_outline *ir_outline_for(arena *memory, const ir_graph *graph, ir_effect_filter *is_kept,
                                 const void *context) {
    ir_outline *outline = NEW(memory, ir_outline, 1);
    outline->graph = graph;
    outline->live = live_nodes(memory, graph, is_kept, context);
    outline->live_spatial = NEW(memory, bool, graph->spatials.count);
    arena *scratch = arena_child(memory);
    uint32_t *order = NEW(scratch, uint32_t, graph->nodes.count), count = 0;
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (!outline->live[n])
            continue;
        order[count++] = n;
        outline->live_spatial[node->spatial] |= node->spatial && node->op != IR_CONSTANT;
    }
    ir_list_members(memory, outline, order, count, NULL);
    arena_destroy(scratch);
    return outline;
}

const ir_outline *ir_outline_of(arena *memory, const ir_graph *graph) {
    return ir_outline_for(memory, graph, NULL, NULL);
}

/* What the node keeps in one of the graph's tables. */
static uint64_t hash_entry(uint64_t hash, const ir_graph *graph, const ir_node *node) {
    if (ir_op_is(node->op, IR_HAS_LIST))
        hash =
            hash_words(hash, graph->lists.at[node->detail].at, graph->lists.at[node->detail].count);
    switch (node->op) {
    case IR_ARRAY: {
        const ir_array *shape = &graph->arrays.at[node->array];
        return hash_words(
            hash,
            (uint32_t[]){shape->rows, shape->columns, shape->is_local, shape->is_written_first}, 4);
    }
    case IR_END: {
        const ir_region *region = &graph->regions.at[node->detail];
        if (region->usual_rounds)
            hash = hash_word(hash, (ir_cell){.f32 = region->usual_rounds}.u32);
        return hash_words(hash, (uint32_t[]){region->kind, region->is_race, region->most_blocks},
                          3);
    }
    case IR_CALL: return hash_word(hash, graph->functions.at[node->function].hash);
    case IR_PROBE: return hash_string(hash, graph->labels.at[node->detail]);
    default: return hash;
    }
}

uint64_t ir_hash(uint64_t hash, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (!outline->live[n])
            continue;
        uint32_t head[] = {n, node->op, node->type, node->domain, node->detail, node->region};
        hash = hash_words(hash_words(hash, head, COUNT_OF(head)), node->args, COUNT_OF(node->args));
        hash = hash_entry(hash, graph, node);
    }
    for (const ir_domain *d = graph->domains.at; d < graph->domains.at + graph->domains.count; d++)
        hash = hash_bytes(hash, d->parents, d->count * sizeof *d->parents);
    for (const crocket_port_info *p = graph->ports.at; p < graph->ports.at + graph->ports.count;
         p++)
        hash = hash_word(hash_words(hash, (uint32_t[]){p->kind, p->type}, 2), p->width);
    return hash;
}

size_t *ir_number_items(arena *memory, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    size_t *numbers = NEW(memory, size_t, graph->nodes.count + 1);
    numbers[1] = 1; /* IR_NONE has a place too */
    for (uint32_t n = 1; n < graph->nodes.count; n++)
        numbers[n + 1] =
            numbers[n] + (outline->live[n] ? ir_item_count(graph, &graph->nodes.at[n]) : 0);
    return numbers;
}

ir_cost ir_cost_of(arena *memory, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    bool *is_angle = NEW(memory, bool, graph->nodes.count);
    ir_cost cost = {0};
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (!outline->live[n] || !ir_ops[node->op].operand_types || ir_op_is(node->op, IR_FREE))
            continue;
        if (node->op != IR_SINE && node->op != IR_COSINE) {
            cost.operations += ir_item_count(graph, node);
        } else if (!is_angle[ir_number(node->args[0])]) {
            is_angle[ir_number(node->args[0])] = true;
            cost.sincos += ir_item_count(graph, node);
        }
    }
    return cost;
}
