/* Nodes are placed from the last to the first, so that all users of one have their places before it
 * does. A region moves with its end node. */
#include "ir/passes/sink.h"

#include "ir/passes/copier.h"

enum { UNUSED = -1 };

typedef struct {
    const ir_outline *outline;
    const ir_graph *graph;
    bool *is_pinned;    /* by node */
    uint32_t *places;   /* by node: its region after the pass */
    int64_t *needed_in; /* by node: the innermost region around all its users so far */
    uint32_t *depths;   /* by region, after the pass */
} sinker;

static uint32_t parent_of(const sinker *s, uint32_t region) {
    return s->places[ir_number(s->graph->regions.at[region].end)];
}

static uint32_t common_region(const sinker *s, uint32_t a, uint32_t b) {
    while (a != b) {
        uint32_t *deeper = s->depths[a] > s->depths[b] ? &a : &b;
        *deeper = parent_of(s, *deeper);
    }
    return a;
}

/* The values of a scan, and the results of a loop, are where its end is. */
static void note_use(sinker *s, ir_value value, uint32_t region) {
    const ir_node *node = ir_get(s->graph, value);
    const ir_region *home = &s->graph->regions.at[node->region];
    if (node->op == IR_RESULT)
        value = node->args[0];
    else if (ir_is_scan(home) && region != node->region)
        value = home->end;
    int64_t *needed = &s->needed_in[ir_number(value)];
    *needed = *needed == UNUSED ? region : common_region(s, (uint32_t)*needed, region);
}

static void note_uses(sinker *s, uint32_t n) {
    const ir_node *node = &s->graph->nodes.at[n];
    if (node->op == IR_END) {
        const ir_region *inner = &s->graph->regions.at[node->detail];
        s->depths[node->detail] = s->depths[s->places[n]] + 1;
        note_use(s, inner->count, s->places[n]);
        note_use(s, node->args[1], node->detail);
        for (uint32_t c = 0; c < inner->carries.count; c++)
            if (ir_is_live(s->outline, inner->carries.at[c])) {
                const ir_node *carry = ir_get(s->graph, inner->carries.at[c]);
                note_use(s, carry->args[0], s->places[n]);
                note_use(s, carry->args[1], node->detail);
            }
    } else if (node->op != IR_CARRY && node->op != IR_RESULT) {
        for (uint32_t i = 0; i < ir_operand_count(s->graph, node); i++)
            note_use(s, ir_operand(s->graph, node, i), s->places[n]);
    }
}

/* The innermost region around all users to which only `if`s lead from the node's own. */
static uint32_t place_of(const sinker *s, uint32_t n) {
    uint32_t home = s->graph->nodes.at[n].region;
    if (s->is_pinned[n] || s->needed_in[n] == UNUSED)
        return home;
    uint32_t place = (uint32_t)s->needed_in[n];
    for (uint32_t r = place; r != home; r = parent_of(s, r))
        if (s->graph->regions.at[r].kind != IR_IF)
            place = parent_of(s, r);
    return place;
}

static bool *find_pinned(arena *scratch, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    bool *is_pinned = NEW(scratch, bool, graph->nodes.count);
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (!outline->live[n])
            continue;
        ir_access access;
        is_pinned[n] |= node->array || ir_op_is(node->op, IR_EFFECT) ||
                        ir_next_access(graph, node, &(uint32_t){0}, &access) ||
                        (node->op == IR_END && graph->regions.at[node->detail].most_blocks);
        if (is_pinned[n] && node->region) /* and so is the region that holds it */
            is_pinned[ir_number(graph->regions.at[node->region].end)] = true;
        is_pinned[n] |= node->op == IR_CONSTANT || node->op == IR_PORT ||
                        (node->op != IR_END && ir_op_is(node->op, IR_STATEFUL));
    }
    return is_pinned;
}

/* Gives whether any node moves. */
static bool place_nodes(sinker *s) {
    const ir_graph *graph = s->graph;
    bool moves = false;
    for (uint32_t n = 0; n < graph->nodes.count; n++)
        s->needed_in[n] = UNUSED;
    for (uint32_t n = graph->nodes.count - 1; n > 0; n--) {
        if (!s->outline->live[n])
            continue;
        s->places[n] = place_of(s, n);
        moves |= s->places[n] != graph->nodes.at[n].region;
        note_uses(s, n);
    }
    for (uint32_t n = 1; n < graph->nodes.count; n++)
        if (graph->nodes.at[n].op == IR_RESULT)
            s->places[n] = s->places[ir_number(graph->nodes.at[n].args[0])];
    return moves;
}

/* An index opens its region, so the indices go before whatever has moved in. */
static const ir_outline *copy_to_places(arena *memory, arena *scratch, const sinker *s) {
    uint32_t *order = NEW(scratch, uint32_t, s->graph->nodes.count), count = 0;
    for (int round = 0; round < 2; round++)
        for (uint32_t n = 1; n < s->graph->nodes.count; n++)
            if (s->outline->live[n] && (s->graph->nodes.at[n].op == IR_INDEX) == (round == 0))
                order[count++] = n;
    return ir_copy_in_order(memory, s->outline, order, count, s->places);
}

static bool has_branches(const ir_graph *graph) {
    for (uint32_t r = 0; r < graph->regions.count; r++)
        if (graph->regions.at[r].kind == IR_IF)
            return true;
    return false;
}

const ir_outline *ir_sink(arena *memory, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    if (!has_branches(graph))
        return outline;
    arena *scratch = arena_child(memory);
    sinker s = {outline,
                graph,
                find_pinned(scratch, outline),
                NEW(scratch, uint32_t, graph->nodes.count),
                NEW(scratch, int64_t, graph->nodes.count),
                NEW(scratch, uint32_t, graph->regions.count)};
    if (place_nodes(&s))
        outline = copy_to_places(memory, scratch, &s);
    arena_destroy(scratch);
    return outline;
}
