#include "ir/graph.h"

#include "util/error.h"

#include <math.h>
#include <string.h>

ir_graph *ir_graph_new(arena *memory, uint32_t joint_count, const int *parents,
                       const char *const *joint_names) {
    ir_graph *graph = NEW(memory, ir_graph, 1);
    *graph = (ir_graph){.memory = memory, .joint_names = joint_names, .tag.joint = -1};
    PUSH(memory, graph->nodes, (ir_node){0});
    PUSH(memory, graph->spatials, (ir_spatial){0});
    PUSH(memory, graph->arrays, (ir_array){0});
    PUSH(memory, graph->regions, (ir_region){.kind = IR_TOP});

    int *joints = NEW(memory, int, joint_count);
    for (uint32_t j = 0; j < joint_count; j++)
        joints[j] = (int)j;
    ir_add_domain(graph, 1, NULL, NULL);
    ir_add_domain(graph, joint_count, parents, joints);
    return graph;
}

ir_graph *ir_graph_like(arena *memory, const ir_graph *other) {
    const ir_domain *joints = &other->domains.at[IR_JOINT_DOMAIN];
    ir_graph *graph = ir_graph_new(memory, joints->count, joints->parents, other->joint_names);
    graph->warnings = other->warnings;
    graph->derivative_limit = other->derivative_limit;
    graph->is_unrolled = other->is_unrolled;
    graph->is_copy = true;
    return graph;
}

static const int *copy_or_none(arena *memory, const int *values, uint32_t count) {
    int *copy = NEW(memory, int, count);
    for (uint32_t i = 0; i < count; i++)
        copy[i] = values ? values[i] : -1;
    return copy;
}

static const uint32_t *post_order(arena *memory, const int *parents, uint32_t count) {
    uint32_t *size = NEW(memory, uint32_t, count), *order = NEW(memory, uint32_t, count);
    for (uint32_t i = count; i-- > 0;) {
        size[i]++;
        if (parents[i] >= 0)
            size[parents[i]] += size[i];
    }
    /* A subtree takes the next free stretch of its parent's, and its root comes last in it. */
    uint32_t *next_free = NEW(memory, uint32_t, count), next_root = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *cursor = parents[i] < 0 ? &next_root : &next_free[parents[i]];
        next_free[i] = *cursor;
        *cursor += size[i];
        order[*cursor - 1] = i;
    }
    return order;
}

uint32_t ir_add_domain(ir_graph *graph, uint32_t count, const int *parents, const int *joints) {
    ir_domain domain = {.count = count,
                        .parents = copy_or_none(graph->memory, parents, count),
                        .joints = copy_or_none(graph->memory, joints, count)};
    domain.post_order = post_order(graph->memory, domain.parents, count);
    return PUSH(graph->memory, graph->domains, domain);
}

void ir_link_children(arena *memory, const ir_domain *tree, const uint32_t **first_child,
                      const uint32_t **next_sibling) {
    uint32_t *first = NEW(memory, uint32_t, tree->count),
             *next = NEW(memory, uint32_t, tree->count);
    for (uint32_t k = 0; k < tree->count; k++)
        first[k] = next[k] = tree->count;
    for (uint32_t k = tree->count; k-- > 0;)
        if (tree->parents[k] >= 0) {
            next[k] = first[tree->parents[k]];
            first[tree->parents[k]] = k;
        }
    *first_child = first;
    *next_sibling = next;
}

uint32_t ir_intern_list(ir_graph *graph, const ir_value *values, uint32_t count) {
    uint64_t hash = hash_words(0, values, count);
    for (hash_probe probe = hash_find(&graph->list_index, hash); hash_next(&probe);) {
        const ir_list *known = &graph->lists.at[probe.id];
        if (known->count == count && memcmp(known->at, values, count * sizeof *values) == 0)
            return probe.id;
    }
    ir_list list = {arena_copy(graph->memory, values, count, sizeof *values), count, true};
    for (uint32_t i = 0; i < count; i++)
        list.all_constant &= ir_is_constant(graph, values[i]);
    hash_insert(graph->memory, &graph->list_index, hash, graph->lists.count);
    return PUSH(graph->memory, graph->lists, list);
}

static uint32_t innermost_if(const ir_graph *graph) {
    uint32_t id = graph->open_region;
    while (id && graph->regions.at[id].kind != IR_IF)
        id = graph->regions.at[id].parent;
    return id;
}

static uint32_t innermost_region(const ir_graph *graph, const ir_node *node) {
    uint32_t innermost = node->region;
    if (node->op == IR_END || node->op == IR_RESULT) /* the ways out of a region */
        return innermost;
    if (!innermost && node->op != IR_CONSTANT && node->op != IR_PORT)
        innermost = innermost_if(graph);
    for (uint32_t i = 0, count = ir_operand_count(graph, node); i < count; i++) {
        uint32_t region = ir_region_of(graph, ir_operand(graph, node, i));
        if (graph->regions.at[region].depth > graph->regions.at[innermost].depth)
            innermost = region;
    }
    return innermost;
}

/* What sets a node apart besides its operands. The numbers of nodes, lists, domains, regions,
 * arrays and functions tell when they were made, so none counts. Nor does the place of an array's
 * carry. */
static uint64_t hash_without_operands(const ir_graph *graph, const ir_node *node) {
    const ir_region *region = &graph->regions.at[node->region];
    bool names_a_port = node->op == IR_RETURN || ir_op_is(node->op, IR_NAMES_PORT),
         has_a_place = node->op == IR_CARRY && !node->array;
    uint32_t head[] = {node->op,
                       node->type,
                       node->domain ? ir_item_count(graph, node) : 0,
                       names_a_port ? node->detail : 0,
                       region->depth,
                       has_a_place ? region->carries.count << 3 | region->kind : 0};
    uint64_t hash = hash_words(0, head, COUNT_OF(head));
    if (node->op == IR_CALL)
        return hash_word(hash, graph->functions.at[node->function].hash);
    if (node->op == IR_ARRAY)
        return hash_word(hash_word(hash, graph->arrays.at[node->array].rows),
                         graph->arrays.at[node->array].columns);
    unsigned arity = ir_ops[node->op].arity; /* after the operands: a constant, or a column */
    return hash_words(hash, node->args + arity, arity < 3 ? 3 - arity : 0);
}

static void describe_expression(const ir_graph *graph, ir_node *node) {
    uint64_t hash = hash_without_operands(graph, node);
    node->height = 0;
    for (uint32_t i = 0, count = ir_operand_count(graph, node); i < count; i++) {
        ir_value value = ir_operand(graph, node, i);
        const ir_node *operand = ir_get(graph, value);
        hash = hash_word(hash, (uint64_t)operand->fingerprint << 1 | ir_is_negated(value));
        node->height = operand->height < node->height ? node->height : operand->height + 1;
    }
    if (node->op == IR_RESULT) /* what sets it apart is how its carry advances */
        hash = hash_word(hash, ir_get(graph, ir_get(graph, node->args[1])->args[1])->fingerprint);
    node->fingerprint = (uint32_t)hash;
}

ir_value ir_append(ir_graph *graph, ir_node node) {
    if (graph->nodes.count == IR_MAX_NODES)
        raise_error(CROCKET_UNSUPPORTED, "the trace passes the limit of %d nodes", IR_MAX_NODES);
    node.region = innermost_region(graph, &node);
    describe_expression(graph, &node);
    node.spatial = graph->open_spatial;
    node.tag = graph->tag;
    return ir_value_of(PUSH(graph->memory, graph->nodes, node));
}

static bool same_node(const ir_node *a, const ir_node *b) {
    return a->op == b->op && a->type == b->type && a->domain == b->domain &&
           a->detail == b->detail && memcmp(a->args, b->args, sizeof a->args) == 0;
}

/* Forward passes come first, from the root outward, and backward passes last. */
static int place_of_tag(ir_tag tag) {
    enum { MIDDLE = INT16_MAX + 1 };
    return tag.pass == CROCKET_FORWARD    ? tag.joint
           : tag.pass == CROCKET_BACKWARD ? 4 * MIDDLE - tag.joint
                                          : MIDDLE + 1 + tag.joint;
}

/* A node that a trace asks for twice keeps the earlier tag, whichever request came first. */
ir_value ir_intern(ir_graph *graph, ir_node node) {
    uint64_t head = (uint64_t)node.detail << 32 | (uint32_t)node.domain << 16 |
                    (uint32_t)node.type << 8 | node.op;
    uint64_t hash = hash_words(hash_word(0, head), node.args, 3);
    for (hash_probe probe = hash_find(&graph->node_index, hash); hash_next(&probe);) {
        ir_node *known = &graph->nodes.at[probe.id];
        if (!same_node(known, &node) || !ir_is_visible(graph, ir_value_of(probe.id)))
            continue;
        if (!graph->is_copy && place_of_tag(graph->tag) < place_of_tag(known->tag))
            known->tag = graph->tag;
        return ir_value_of(probe.id);
    }
    ir_value fresh = ir_append(graph, node);
    hash_insert(graph->memory, &graph->node_index, hash, ir_number(fresh));
    return fresh;
}

/* ---- Constants ---- */

static ir_value intern_constant(ir_graph *graph, crocket_type type, double wide, float narrow) {
    bool negative = wide < 0 || (wide == 0 && narrow < 0);
    wide = isnan(wide) ? NAN : fabs(wide);
    narrow = isnan(narrow) ? NAN : narrow == 0 ? 0 : negative ? -narrow : narrow;
    ir_node node = {.op = IR_CONSTANT, .type = (uint8_t)type};
    node.constant.wide = wide;
    node.constant.narrow = narrow;
    return ir_intern(graph, node) | negative;
}

ir_value ir_real_constant(ir_graph *graph, double wide, float narrow) {
    return intern_constant(graph, CROCKET_REAL, wide, narrow);
}

ir_value ir_constant(ir_graph *graph, crocket_type type, double value) {
    if (type == CROCKET_BOOL) /* true is not false */
        return intern_constant(graph, type, 0, 0) | (value != 0);
    if (type != CROCKET_REAL)
        value = ir_cell_to_double(ir_cell_from_double(value, type), type);
    return intern_constant(graph, type, value, (float)value);
}

ir_cell ir_constant_cell(const ir_graph *graph, ir_value value, crocket_type precision) {
    const ir_node *node = ir_get(graph, value);
    crocket_type type = ir_resolve(node->type, precision);
    double number = type == CROCKET_F32 ? node->constant.narrow : node->constant.wide;
    ir_cell cell = ir_cell_from_double(number, type);
    return ir_is_negated(value) ? ir_negate_cell(type, cell) : cell;
}

bool ir_equals(const ir_graph *graph, ir_value value, double number) {
    const ir_node *node = ir_get(graph, value);
    return ir_is_constant(graph, value) && node->constant.wide == number &&
           node->constant.narrow == number;
}

ir_value ir_negate_if(const ir_graph *graph, ir_value value, bool negate) {
    return value ^
           (negate && (!ir_equals(graph, value, 0) || ir_get(graph, value)->type == CROCKET_BOOL));
}
