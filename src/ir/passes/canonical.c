#include "ir/passes/canonical.h"

#include "ir/dependence.h"
#include "util/compare.h"

#include <stdlib.h>

typedef VECTOR(uint32_t) node_list;

/* ---- The order ---- */

typedef struct {
    uint32_t node, next_need;
} visit;

typedef struct {
    arena *scratch;
    const ir_graph *graph;
    const ir_dependences *dependences;
    node_list *bodies; /* by region: what must come before its end */
    bool *is_reached;  /* by node */
    VECTOR(visit) stack;
    node_list order;
} walk;

/* A store, or the end of a loop that holds one. */
static bool *find_effects(arena *scratch, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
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
static void add_next_values(arena *scratch, node_list *roots, const ir_outline *outline,
                            const ir_region *region) {
    struct {
        uint32_t height, places_left, node;
    } *next = arena_zeroed(scratch, region->carries.count, sizeof *next);
    for (uint32_t c = 0; c < region->carries.count; c++) {
        ir_value carry = region->carries.at[c];
        ir_value value = ir_is_live(outline, carry) ? ir_get(outline->graph, carry)->args[1] : 0;
        next[c].height = ir_is_scan(region) ? ir_get(outline->graph, value)->height : 0;
        next[c].places_left = region->carries.count - c;
        next[c].node = ir_number(value);
    }
    qsort(next, region->carries.count, sizeof *next, tallest_first);
    for (uint32_t c = 0; c < region->carries.count; c++)
        PUSH(scratch, *roots, next[c].node);
}

/* What a region holds in an order of its own, from which the walk finds the rest. */
static node_list roots_of(arena *scratch, const ir_outline *outline, uint32_t id,
                          const bool *is_effect) {
    const ir_region *region = &outline->graph->regions.at[id];
    node_list roots = {0};
    PUSH(scratch, roots, ir_number(region->count));
    PUSH(scratch, roots, ir_number(region->index));
    for (uint32_t c = 0; c < region->carries.count; c++)
        if (ir_is_live(outline, region->carries.at[c]))
            PUSH(scratch, roots, ir_number(region->carries.at[c]));
    FOR_EACH_MEMBER (member, outline, id)
        if (is_effect[*member])
            PUSH(scratch, roots, *member);
    add_next_values(scratch, &roots, outline, region);
    return roots;
}

/* The nodes that must come before one, in turn. False when there are no more. */
static bool need_of(const walk *w, const ir_node *node, uint32_t position, uint32_t *need) {
    ir_node_list earlier = w->dependences->readers[node - w->graph->nodes.at];
    if (position < earlier.count) {
        *need = earlier.at[position];
        return true;
    }
    position -= earlier.count;
    node_list body = node->op == IR_END ? w->bodies[node->detail] : (node_list){0};
    uint32_t operands = node->op == IR_CARRY ? 1 : ir_operand_count(w->graph, node);
    if (position >= body.count + operands)
        return false;
    *need = position < body.count ? body.at[position]
                                  : ir_number(ir_operand(w->graph, node, position - body.count));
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
        if (!need_of(w, &w->graph->nodes.at[top->node], top->next_need, &need)) {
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

static node_list walk_from_stores(arena *scratch, const ir_graph *graph,
                                  const ir_dependences *dependences, node_list *bodies) {
    walk w = {scratch, graph, dependences, bodies,
              .is_reached = NEW(scratch, bool, graph->nodes.count)};
    for (uint32_t i = 0; i < bodies[0].count; i++)
        place_after_needs(&w, bodies[0].at[i]);
    return w.order;
}

/* Only users outside a scan ask for some of its values. The first walk finds their order, and the
 * second puts them before the scan's end. */
static node_list canonical_order(arena *scratch, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    const ir_dependences *dependences = ir_dependences_of(scratch, outline);
    const bool *is_effect = find_effects(scratch, outline);
    node_list *bodies = NEW(scratch, node_list, graph->regions.count);
    for (uint32_t r = 0; r < graph->regions.count; r++)
        bodies[r] = roots_of(scratch, outline, r, is_effect);
    node_list first = walk_from_stores(scratch, graph, dependences, bodies);
    for (uint32_t i = 0; i < first.count; i++) {
        uint32_t region = graph->nodes.at[first.at[i]].region;
        if (ir_is_scan(&graph->regions.at[region]))
            PUSH(scratch, bodies[region], first.at[i]);
    }
    return walk_from_stores(scratch, graph, dependences, bodies);
}

/* ---- The copy: each table is numbered in the order of first use ---- */

typedef struct {
    arena *scratch;
    const ir_graph *from;
    ir_graph *to;
    uint32_t *nodes, *domains, *regions, *spatials; /* the new numbers, or 0 until they are given */
} copier;

static ir_value new_value(const copier *c, ir_value value) {
    uint32_t n = c->nodes[ir_number(value)];
    return n ? ir_value_of(n) | ir_is_negated(value) : IR_NONE;
}

static uint32_t new_domain(copier *c, uint32_t id) {
    if (id > IR_JOINT_DOMAIN && !c->domains[id]) {
        const ir_domain *domain = &c->from->domains.at[id];
        c->domains[id] = ir_add_domain(c->to, domain->count, domain->parents, domain->joints);
    }
    return id > IR_JOINT_DOMAIN ? c->domains[id] : id;
}

static uint32_t new_region(copier *c, uint32_t id) {
    if (id && !c->regions[id]) {
        ir_region region = c->from->regions.at[id];
        region.parent = new_region(c, region.parent);
        region.domain = new_domain(c, region.domain);
        c->regions[id] = PUSH(c->to->memory, c->to->regions, region);
    }
    return c->regions[id];
}

static uint32_t new_spatial(copier *c, uint32_t id) {
    if (id && !c->spatials[id]) {
        ir_spatial op = c->from->spatials.at[id];
        op.name = arena_string(c->to->memory, op.name);
        c->spatials[id] = PUSH(c->to->memory, c->to->spatials, op);
    }
    return c->spatials[id];
}

/* A spatial op may list constants that no live node needs. */
static uint32_t new_list(copier *c, uint32_t id) {
    const ir_list *list = &c->from->lists.at[id];
    ir_value *values = NEW(c->scratch, ir_value, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        uint32_t n = ir_number(list->at[i]);
        if (!c->nodes[n] && ir_is_constant(c->from, list->at[i]))
            c->nodes[n] = PUSH(c->to->memory, c->to->nodes, c->from->nodes.at[n]);
        values[i] = new_value(c, list->at[i]);
    }
    return ir_intern_list(c->to, values, list->count);
}

static void copy_node(copier *c, uint32_t n) {
    ir_node node = c->from->nodes.at[n];
    for (unsigned i = 0; i < ir_ops[node.op].arity; i++)
        node.args[i] = new_value(c, node.args[i]);
    node.domain = (uint16_t)new_domain(c, node.domain);
    node.region = new_region(c, node.region);
    node.spatial = new_spatial(c, node.spatial);
    if (ir_op_is(node.op, IR_HAS_LIST))
        node.detail = new_list(c, node.detail);
    if (node.op == IR_END)
        node.detail = new_region(c, node.detail);
    PUSH(c->to->memory, c->to->nodes, node);
}

/* A carry's place in the list has a meaning, so a dead one keeps it, without its values. */
static void finish_region(copier *c, ir_region *region) {
    const ir_region old = *region;
    region->count = new_value(c, old.count);
    region->index = new_value(c, old.index);
    region->end = new_value(c, old.end);
    region->carries.at = NEW(c->to->memory, ir_value, old.carries.count);
    region->carries.capacity = old.carries.count;
    for (uint32_t i = 0; i < old.carries.count; i++) {
        ir_value carry = new_value(c, old.carries.at[i]);
        ir_node dead = {.op = IR_CARRY,
                        .type = ir_get(c->from, old.carries.at[i])->type,
                        .region = (uint32_t)(region - c->to->regions.at)};
        region->carries.at[i] =
            carry ? carry : ir_value_of(PUSH(c->to->memory, c->to->nodes, dead));
    }
}

const ir_outline *ir_canonical(arena *memory, const ir_outline *outline) {
    const ir_graph *from = outline->graph;
    arena *scratch = arena_child(memory);
    copier c = {scratch,
                from,
                ir_graph_like(memory, from),
                NEW(scratch, uint32_t, from->nodes.count),
                NEW(scratch, uint32_t, from->domains.count),
                NEW(scratch, uint32_t, from->regions.count),
                NEW(scratch, uint32_t, from->spatials.count)};
    ir_graph *to = c.to;
    to->ports = from->ports;
    to->arrays = from->arrays;
    to->functions = from->functions;
    to->labels = from->labels;
    to->has_parts = from->has_parts;

    node_list order = canonical_order(scratch, outline);
    for (uint32_t i = 0; i < order.count; i++)
        c.nodes[order.at[i]] = i + 1;
    for (uint32_t i = 0; i < order.count; i++)
        copy_node(&c, order.at[i]);
    for (uint32_t r = 1; r < to->regions.count; r++)
        finish_region(&c, &to->regions.at[r]);
    for (ir_spatial *op = to->spatials.at + 1; op < to->spatials.at + to->spatials.count; op++) {
        op->operands = new_list(&c, op->operands);
        op->results = new_list(&c, op->results);
    }
    arena_destroy(scratch);
    return ir_outline_of(memory, to);
}
