#include "ir/passes/unroll.h"

typedef struct {
    const ir_outline *outline;
    const ir_graph *from;
    ir_graph *to;
    arena *scratch;
    const size_t *numbers;
    ir_value *copies;          /* by item number */
    uint32_t **spatial_copies; /* by op, then by item */
    uint32_t *spatial_domains;
} unroller;

static ir_value *copy_slot(const unroller *state, ir_value value, uint32_t item) {
    return &state->copies[ir_item_number(state->from, state->numbers, value, item)];
}

static ir_value copy_of(const unroller *state, ir_value value, uint32_t item) {
    if (!ir_is_live(state->outline, value))
        return IR_NONE;
    return ir_negate_if(state->to, *copy_slot(state, value, item), ir_is_negated(value));
}

static ir_tag tag_at(const ir_graph *graph, ir_tag tag, uint32_t domain, uint32_t item) {
    if (domain)
        tag.joint = (int16_t)graph->domains.at[domain].joints[item];
    return tag;
}

/* A spatial op on fields becomes an op per item. */
static uint32_t spatial_copy(unroller *state, const ir_node *node, uint32_t item) {
    if (!node->spatial)
        return 0;
    uint32_t domain = state->spatial_domains[node->spatial];
    uint32_t count = state->from->domains.at[domain].count;
    uint32_t **copies = &state->spatial_copies[node->spatial];
    if (!*copies)
        *copies = NEW(state->scratch, uint32_t, count);
    item = node->domain == domain ? item : 0;
    if (!(*copies)[item]) {
        ir_spatial op = state->from->spatials.at[node->spatial];
        op.tag = tag_at(state->from, op.tag, domain, item);
        (*copies)[item] = PUSH(state->to->memory, state->to->spatials, op);
    }
    return (*copies)[item];
}

static uint32_t copy_list(unroller *state, uint32_t id, uint32_t domain, uint32_t item) {
    const ir_list *list = &state->from->lists.at[id];
    arena *scratch = arena_child(state->scratch);
    ir_value *values = NEW(scratch, ir_value, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        uint32_t own_domain = ir_get(state->from, list->at[i])->domain;
        if (ir_is_constant(state->from, list->at[i]))
            values[i] = ir_intern(state->to, *ir_get(state->from, list->at[i])) |
                        ir_is_negated(list->at[i]);
        else if (!own_domain || own_domain == domain)
            values[i] = copy_of(state, list->at[i], item);
    }
    uint32_t copy = ir_intern_list(state->to, values, list->count);
    arena_destroy(scratch);
    return copy;
}

static void finish_spatial_copies(unroller *state) {
    for (uint32_t s = 1; s < state->from->spatials.count; s++) {
        uint32_t domain = state->spatial_domains[s], *copies = state->spatial_copies[s];
        for (uint32_t k = 0; copies && k < state->from->domains.at[domain].count; k++) {
            if (!copies[k])
                continue;
            ir_spatial *op = &state->to->spatials.at[copies[k]];
            op->operands = copy_list(state, op->operands, domain, k);
            op->results = copy_list(state, op->results, domain, k);
        }
    }
}

/* Picks from a list, and takes from a field: either way a choice among plain scalars. */
static ir_value copy_choice(unroller *state, const ir_node *node, ir_value index) {
    const ir_list *list = node->op == IR_PICK ? &state->from->lists.at[node->detail] : NULL;
    uint32_t count =
        list ? list->count : ir_item_count(state->from, ir_get(state->from, node->args[0]));
    if (ir_is_constant(state->to, index)) { /* looking at every value would be quadratic */
        uint32_t k = ir_clamped_index(state->to, index, count);
        return list ? copy_of(state, list->at[k], 0) : copy_of(state, node->args[0], k);
    }
    ir_value *values = NEW(state->scratch, ir_value, count);
    for (uint32_t k = 0; k < count; k++)
        values[k] = list ? copy_of(state, list->at[k], 0) : copy_of(state, node->args[0], k);
    return ir_pick(state->to, values, count, index);
}

static ir_value copy_item(unroller *state, const ir_node *node, uint32_t item) {
    ir_graph *to = state->to;
    to->tag = tag_at(state->from, node->tag, node->domain, item);
    to->open_spatial = node->op == IR_CONSTANT ? 0 : spatial_copy(state, node, item);
    ir_value args[IR_MAX_ARITY] = {0};
    for (unsigned i = node->op == IR_TAKE; i < ir_ops[node->op].arity; i++)
        args[i] = node->op == IR_RESULT && !i ? IR_NONE : copy_of(state, node->args[i], item);

    switch (node->op) {
    case IR_CONSTANT: return ir_intern(to, *node);
    case IR_LOAD: return ir_load(to, node->detail, args[0], node->args[1]);
    case IR_STORE: ir_store(to, node->detail, args[0], args[1]); return IR_NONE;
    case IR_ROWS: return ir_rows(to, node->detail);
    case IR_ARRAY: return ir_new_array(to, state->from->arrays.at[node->array]);
    case IR_READ: return ir_read(to, args[0], args[1], args[2]);
    case IR_WRITE: return ir_write(to, args[0], args[1], args[2], args[3]);
    case IR_ITEM: return ir_constant(to, CROCKET_U32, item);
    case IR_PICK: return copy_choice(state, node, args[0]);
    case IR_TAKE: return copy_choice(state, node, args[1]);
    case IR_RESULT: return ir_result(to, args[1]);
    case IR_CAST: return ir_cast(to, args[0], node->type);
    default: return ir_apply(to, node->op, args[0], args[1], args[2]);
    }
}

static void copy_scan_item(unroller *state, uint32_t id, uint32_t item) {
    const ir_region *scan = &state->from->regions.at[id];
    int parent = state->from->domains.at[scan->domain].parents[item];
    FOR_EACH_MEMBER (member, state->outline, id) {
        const ir_node *node = &state->from->nodes.at[*member];
        ir_value *slot = copy_slot(state, ir_value_of(*member), item);
        if (node->op != IR_CARRY)
            *slot = copy_item(state, node, item);
        else if (scan->kind == IR_SCAN_DOWN && parent >= 0)
            *slot = copy_of(state, node->args[1], (uint32_t)parent);
        else if (!*slot) /* a root on the way down, or a leaf on the way up */
            *slot = copy_of(state, node->args[0], item);
    }
    if (scan->kind == IR_SCAN_DOWN || parent < 0)
        return;

    state->to->open_spatial = 0;
    for (uint32_t c = 0; c < scan->carries.count; c++) {
        ir_value carry = scan->carries.at[c];
        if (!ir_is_live(state->outline, carry))
            continue;
        const ir_node *node = ir_get(state->from, carry);
        ir_value *sum = copy_slot(state, carry, (uint32_t)parent);
        ir_value passed = copy_of(state, node->args[1], item);
        state->to->tag = tag_at(state->from, node->tag, node->domain, item);
        *sum = *sum ? ir_apply(state->to, IR_ADD, *sum, passed, IR_NONE) : passed;
    }
}

static void copy_region(unroller *state, uint32_t id);

static void copy_loop(unroller *state, const ir_node *end) {
    const ir_region *loop = &state->from->regions.at[end->detail];
    state->to->open_spatial = 0;
    *copy_slot(state, loop->index, 0) =
        ir_open_loop(state->to, loop->kind, copy_of(state, loop->count, 0));
    state->to->regions.at[state->to->open_region].is_race = loop->is_race;
    state->to->regions.at[state->to->open_region].most_blocks = loop->most_blocks;
    FOR_EACH_MEMBER (member, state->outline, end->detail) {
        const ir_node *node = &state->from->nodes.at[*member];
        if (node->op == IR_CARRY)
            *copy_slot(state, ir_value_of(*member), 0) =
                ir_add_carry(state->to, copy_of(state, node->args[0], 0));
    }
    copy_region(state, end->detail);
    FOR_EACH_MEMBER (member, state->outline, end->detail) {
        const ir_node *node = &state->from->nodes.at[*member];
        if (node->op == IR_CARRY)
            ir_set_next(state->to, copy_of(state, ir_value_of(*member), 0),
                        copy_of(state, node->args[1], 0));
    }
    state->to->open_spatial = 0;
    state->to->tag = end->tag;
    ir_close_region(state->to, copy_of(state, end->args[1], 0));
}

/* Items that fold to one node leave it the tag of the first. So they go in the order of their pass,
 * or else a joint would wait for a node that is tagged with a later one. */
static void copy_items(unroller *state, uint32_t number) {
    const ir_node *node = &state->from->nodes.at[number];
    const uint32_t *order = node->tag.pass == CROCKET_BACKWARD
                                ? state->from->domains.at[node->domain].post_order
                                : NULL;
    for (uint32_t k = 0; k < ir_item_count(state->from, node); k++) {
        uint32_t item = order ? order[k] : k;
        *copy_slot(state, ir_value_of(number), item) = copy_item(state, node, item);
    }
}

static void copy_region(unroller *state, uint32_t id) {
    const ir_graph *from = state->from;
    FOR_EACH_MEMBER (member, state->outline, id) {
        const ir_node *node = &from->nodes.at[*member];
        if (node->op == IR_END && ir_is_scan(&from->regions.at[node->detail])) {
            const ir_region *scan = &from->regions.at[node->detail];
            const ir_domain *domain = &from->domains.at[scan->domain];
            for (uint32_t k = 0; k < domain->count; k++)
                copy_scan_item(state, node->detail,
                               scan->kind == IR_SCAN_UP ? domain->post_order[k] : k);
        } else if (node->op == IR_END) {
            copy_loop(state, node);
        } else if (node->op != IR_INDEX && node->op != IR_CARRY) {
            copy_items(state, *member);
        }
    }
}

const ir_outline *ir_unroll(arena *memory, const ir_outline *rolled) {
    const ir_graph *from = rolled->graph;
    unroller state = {.outline = rolled, .from = from, .to = ir_graph_like(memory, from)};
    for (uint32_t p = 0; p < from->ports.count; p++)
        PUSH(memory, state.to->ports, from->ports.at[p]);

    state.scratch = arena_child(memory);
    state.numbers = ir_number_items(state.scratch, rolled);
    state.copies = NEW(state.scratch, ir_value, state.numbers[from->nodes.count]);
    state.spatial_copies = NEW(state.scratch, uint32_t *, from->spatials.count);
    state.spatial_domains = NEW(state.scratch, uint32_t, from->spatials.count);
    for (uint32_t n = 1; n < from->nodes.count; n++)
        if (from->nodes.at[n].domain)
            state.spatial_domains[from->nodes.at[n].spatial] = from->nodes.at[n].domain;

    copy_region(&state, 0);
    finish_spatial_copies(&state);
    arena_destroy(state.scratch);
    return ir_outline_of(memory, state.to);
}
