/* A depth-first walk from the effects puts each node after all that it needs. Most needs have an
 * order of their own: operands, the effects of a region, the carries that a trace listed. Three
 * kinds have none but that of recording, and take theirs from an earlier walk: the readers that a
 * write must wait for, the carries of arrays, and the values that are used outside their scan. */
#include "ir/passes/canonical.h"

#include "ir/dependence.h"
#include "ir/passes/copier.h"
#include "util/compare.h"

#include <stdlib.h>

typedef struct {
    uint32_t node, next_need;
} visit;

typedef struct {
    arena *scratch;
    const ir_outline *outline;
    const ir_graph *graph;
    const bool *is_effect; /* by node: an effect, or the end of a region that holds one */
    ir_node_list *readers; /* by node; null in the walk that only ranks nodes */
    ir_node_list *bodies;  /* by region: what must come before its end */
    bool *is_reached;      /* by node */
    VECTOR(visit) stack;
    ir_node_list order;
} walk;

/* ---- One walk ---- */

/* The nodes that must come before one, in turn. False when there are no more. */
static bool need_of(const walk *w, uint32_t n, uint32_t position, uint32_t *need) {
    const ir_node *node = &w->graph->nodes.at[n];
    const ir_node_list none = {0}, lists[] = {w->readers ? w->readers[n] : none,
                                              node->op == IR_END ? w->bodies[node->detail] : none};
    for (size_t i = 0; i < COUNT_OF(lists); position -= lists[i++].count)
        if (position < lists[i].count) {
            *need = lists[i].at[position];
            return true;
        }
    /* Until arrays' carries are in the bodies, only they lead to their next versions. */
    bool skips_next = node->op == IR_CARRY && (w->readers || !node->array);
    if (position >= ir_operand_count(w->graph, node) - skips_next)
        return false;
    *need = ir_number(ir_operand(w->graph, node, position));
    return true;
}

static void reach(walk *w, uint32_t n) {
    if (n && !w->is_reached[n]) {
        w->is_reached[n] = true;
        PUSH(w->scratch, w->stack, (visit){n, 0});
    }
}

/* No operand names a scan's end, but the scan must have run before its values are read. */
static uint32_t unreached_scan_of(const walk *w, uint32_t n) {
    const ir_region *region = &w->graph->regions.at[w->graph->nodes.at[n].region];
    uint32_t end = ir_number(region->end);
    return ir_is_scan(region) && !w->is_reached[end] ? end : 0;
}

static void place_after_needs(walk *w, uint32_t root) {
    for (reach(w, root); w->stack.count;) {
        visit *top = &w->stack.at[w->stack.count - 1];
        uint32_t need;
        if (!need_of(w, top->node, top->next_need, &need)) {
            PUSH(w->scratch, w->order, top->node);
            w->stack.count--;
        } else if (unreached_scan_of(w, need)) {
            reach(w, unreached_scan_of(w, need));
        } else {
            top->next_need++;
            reach(w, need);
        }
    }
}

static void walk_from_effects(walk *w) {
    w->is_reached = NEW(w->scratch, bool, w->graph->nodes.count);
    w->order.count = 0;
    for (uint32_t i = 0; i < w->bodies[0].count; i++)
        place_after_needs(w, w->bodies[0].at[i]);
}

/* ---- What the walks follow ---- */

static const bool *find_effects(arena *scratch, const ir_graph *graph) {
    bool *is_effect = NEW(scratch, bool, graph->nodes.count);
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        is_effect[n] |= ir_op_is(node->op, IR_EFFECT);
        if (is_effect[n] && node->region)
            is_effect[ir_number(graph->regions.at[node->region].end)] = true;
    }
    return is_effect;
}

static int tallest_first(const void *left, const void *right) {
    return compare_in_turn(right, left, 2);
}

/* The tallest go first: they use up most of what came in, which keeps the fewest values live. */
static void add_next_values(const walk *w, ir_node_list *body, ir_node_list carries, bool is_scan) {
    struct {
        uint32_t height, places_left, node;
    } *next = arena_zeroed(w->scratch, carries.count, sizeof *next);
    for (uint32_t c = 0; c < carries.count; c++) {
        ir_value value = w->graph->nodes.at[carries.at[c]].args[1];
        next[c].height = is_scan ? ir_get(w->graph, value)->height : 0;
        next[c].places_left = carries.count - c;
        next[c].node = ir_number(value);
    }
    qsort(next, carries.count, sizeof *next, tallest_first);
    for (uint32_t c = 0; c < carries.count; c++)
        PUSH(w->scratch, *body, next[c].node);
}

static ir_node_list body_of(const walk *w, uint32_t id, ir_node_list array_carries) {
    const ir_region *region = &w->graph->regions.at[id];
    ir_node_list carries = {0}, body = {0};
    for (const ir_value *c = region->carries.at; c != region->carries.at + region->carries.count;
         c++)
        if (ir_is_live(w->outline, *c) && !ir_get(w->graph, *c)->array)
            PUSH(w->scratch, carries, ir_number(*c));
    for (uint32_t c = 0; c < array_carries.count; c++)
        PUSH(w->scratch, carries, array_carries.at[c]);

    PUSH(w->scratch, body, ir_number(region->count));
    PUSH(w->scratch, body, ir_number(region->index));
    for (uint32_t c = 0; c < carries.count; c++)
        PUSH(w->scratch, body, carries.at[c]);
    FOR_EACH_MEMBER (member, w->outline, id)
        if (w->is_effect[*member])
            PUSH(w->scratch, body, *member);
    add_next_values(w, &body, carries, ir_is_scan(region));
    return body;
}

static int by_rank(const void *left, const void *right, void *ranks) {
    const uint32_t *rank = ranks;
    return compare_in_turn(&rank[*(const uint32_t *)left], &rank[*(const uint32_t *)right], 1);
}

/* Adds the needs that concern arrays, in the order of the last walk. */
static void add_array_needs(walk *w) {
    const ir_graph *graph = w->graph;
    uint32_t *ranks = NEW(w->scratch, uint32_t, graph->nodes.count);
    ir_node_list *carries = NEW(w->scratch, ir_node_list, graph->regions.count);
    for (uint32_t i = 0; i < w->order.count; i++) {
        const ir_node *node = &graph->nodes.at[w->order.at[i]];
        ranks[w->order.at[i]] = i;
        if (node->op == IR_CARRY && node->array)
            PUSH(w->scratch, carries[node->region], w->order.at[i]);
    }
    for (uint32_t r = 0; r < graph->regions.count; r++)
        if (carries[r].count)
            w->bodies[r] = body_of(w, r, carries[r]);
    w->readers = arena_copy(w->scratch, ir_dependences_of(w->scratch, w->outline)->readers,
                            graph->nodes.count, sizeof *w->readers);
    for (ir_node_list *list = w->readers; list < w->readers + graph->nodes.count; list++)
        if (list->count)
            qsort_r(list->at, list->count, sizeof *list->at, by_rank, ranks);
}

/* Puts all values of each scan before its end, in the order of the last walk. */
static void add_scan_needs(walk *w) {
    for (uint32_t i = 0; i < w->order.count; i++) {
        uint32_t region = w->graph->nodes.at[w->order.at[i]].region;
        if (ir_is_scan(&w->graph->regions.at[region]))
            PUSH(w->scratch, w->bodies[region], w->order.at[i]);
    }
}

const ir_outline *ir_canonical(arena *memory, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    arena *scratch = arena_child(memory);
    walk w = {scratch, outline, graph, find_effects(scratch, graph),
              .bodies = NEW(scratch, ir_node_list, graph->regions.count)};
    for (uint32_t r = 0; r < graph->regions.count; r++)
        w.bodies[r] = body_of(&w, r, (ir_node_list){0});
    walk_from_effects(&w);
    add_array_needs(&w);
    add_scan_needs(&w);
    walk_from_effects(&w);
    outline = ir_copy_in_order(memory, outline, w.order.at, w.order.count, NULL);
    arena_destroy(scratch);
    return outline;
}
