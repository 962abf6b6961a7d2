#include "ir/passes/copier.h"

/* ---- Beginning and end ---- */

/* A loop's next version may be the result of an inner loop that did not write either. */
static const bool *find_idle_carries(arena *scratch, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    bool *is_idle = NEW(scratch, bool, graph->nodes.count);
    for (uint32_t n = graph->nodes.count - 1; n > 0; n--) {
        const ir_node *carry = &graph->nodes.at[n];
        if (!outline->live[n] || carry->op != IR_CARRY || !carry->array)
            continue;
        const ir_node *next = ir_get(graph, carry->args[1]);
        while (next->op == IR_RESULT && is_idle[ir_number(next->args[1])])
            next = ir_get(graph, ir_get(graph, next->args[1])->args[0]);
        is_idle[n] = next == carry;
    }
    return is_idle;
}

ir_copier ir_copier_new(arena *scratch, const ir_outline *outline, ir_graph *to) {
    const ir_graph *from = outline->graph;
    ir_copier c = {scratch,
                   outline,
                   from,
                   to,
                   ir_copy_node,
                   .functions = from->functions.at,
                   .copies = NEW(scratch, ir_value, from->nodes.count),
                   .is_idle = find_idle_carries(scratch, outline),
                   .domains = NEW(scratch, uint32_t, from->domains.count),
                   .regions = NEW(scratch, uint32_t, from->regions.count),
                   .spatials = NEW(scratch, uint32_t *, from->spatials.count),
                   .spatial_domains = NEW(scratch, uint32_t, from->spatials.count)};
    for (uint32_t p = 0; p < CROCKET_MAX_PORTS; p++)
        c.ports[p] = p;
    return c;
}

ir_copier ir_begin_copy(arena *memory, const ir_outline *outline) {
    const ir_graph *from = outline->graph;
    ir_copier c = ir_copier_new(arena_child(memory), outline, ir_graph_like(memory, from));
    for (uint32_t p = 0; p < from->ports.count; p++)
        PUSH(memory, c.to->ports, from->ports.at[p]);
    c.to->has_parts = from->has_parts;
    c.keeps_spatials = true;
    return c;
}

const ir_outline *ir_finish_copy(ir_copier *c) {
    ir_copy_spatial_lists(c);
    arena_destroy(c->scratch);
    return ir_outline_of(c->to->memory, c->to);
}

void ir_copy_item_by_item(ir_copier *c) {
    c->item_numbers = ir_number_items(c->scratch, c->outline);
    c->copies = NEW(c->scratch, ir_value, c->item_numbers[c->from->nodes.count]);
    for (uint32_t n = 1; n < c->from->nodes.count; n++)
        if (c->from->nodes.at[n].domain)
            c->spatial_domains[c->from->nodes.at[n].spatial] = c->from->nodes.at[n].domain;
}

/* ---- Old to new ---- */

static ir_value *slot_of(const ir_copier *c, ir_value value) {
    return &c->copies[c->item_numbers ? ir_item_number(c->from, c->item_numbers, value, c->item)
                                      : ir_number(value)];
}

ir_value ir_copy_of(const ir_copier *c, ir_value value) {
    ir_value copy = ir_is_live(c->outline, value) ? *slot_of(c, value) : IR_NONE;
    return copy ? ir_negate_if(c->to, copy, ir_is_negated(value)) : IR_NONE;
}

void ir_set_copy(ir_copier *c, ir_value value, ir_value copy) {
    *slot_of(c, value) = ir_negate_if(c->to, copy, ir_is_negated(value));
}

uint32_t ir_copy_domain(ir_copier *c, uint32_t domain) {
    if (c->item_numbers || domain <= IR_JOINT_DOMAIN)
        return c->item_numbers ? 0 : domain;
    const ir_domain *old = &c->from->domains.at[domain];
    if (!c->domains[domain])
        c->domains[domain] = ir_add_domain(c->to, old->count, old->parents, old->joints);
    return c->domains[domain];
}

/* ---- Tags and spatial ops. Item by item, an op on fields becomes one op for each item. ---- */

static ir_tag tag_at(const ir_copier *c, ir_tag tag, uint32_t domain, uint32_t item) {
    if (domain && c->item_numbers)
        tag.joint = (int16_t)c->from->domains.at[domain].joints[item];
    return tag;
}

static uint32_t copy_spatial(ir_copier *c, const ir_node *node) {
    uint32_t domain = c->spatial_domains[node->spatial], **copies = &c->spatials[node->spatial],
             item = domain && node->domain == domain ? c->item : 0;
    if (!*copies)
        *copies = NEW(c->scratch, uint32_t, c->from->domains.at[domain].count);
    if (!(*copies)[item]) {
        ir_spatial op = c->from->spatials.at[node->spatial];
        op.tag = tag_at(c, op.tag, domain, item);
        (*copies)[item] = PUSH(c->to->memory, c->to->spatials, op);
    }
    return (*copies)[item];
}

void ir_copy_marks(ir_copier *c, const ir_node *node) {
    c->to->tag = tag_at(c, node->tag, node->domain, c->item);
    if (c->keeps_spatials)
        c->to->open_spatial = node->spatial && node->op != IR_CONSTANT ? copy_spatial(c, node) : 0;
}

/* An op may list constants that no live node needs, and fields of another domain than its own. */
static uint32_t copy_spatial_list(ir_copier *c, uint32_t id, uint32_t domain) {
    const ir_list *list = &c->from->lists.at[id];
    arena *scratch = arena_child(c->scratch);
    ir_value *values = NEW(scratch, ir_value, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        const ir_node *node = ir_get(c->from, list->at[i]);
        if (ir_is_constant(c->from, list->at[i]))
            values[i] = ir_intern(c->to, *node) | ir_is_negated(list->at[i]);
        else if (!c->item_numbers || !node->domain || node->domain == domain)
            values[i] = ir_copy_of(c, list->at[i]);
    }
    uint32_t copy = ir_intern_list(c->to, values, list->count);
    arena_destroy(scratch);
    return copy;
}

void ir_copy_spatial_lists(ir_copier *c) {
    if (c->keeps_spatials)
        c->to->open_spatial = 0;
    for (uint32_t s = 1; s < c->from->spatials.count; s++) {
        uint32_t domain = c->spatial_domains[s], *copies = c->spatials[s];
        for (c->item = 0; copies && c->item < c->from->domains.at[domain].count; c->item++) {
            if (!copies[c->item])
                continue;
            ir_spatial *op = &c->to->spatials.at[copies[c->item]];
            op->operands = copy_spatial_list(c, op->operands, domain);
            op->results = copy_spatial_list(c, op->results, domain);
        }
    }
}

/* ---- Nodes ---- */

static ir_value *mapped_list(ir_copier *c, const ir_node *node, ir_value_map *of) {
    const ir_list *list = &c->from->lists.at[node->detail];
    ir_value *values = NEW(c->scratch, ir_value, list->count);
    for (uint32_t k = 0; k < list->count; k++)
        values[k] = of(c, list->at[k]);
    return values;
}

static ir_value rebuild_pick(ir_copier *c, const ir_node *node, ir_value index, ir_value_map *of) {
    const ir_list *list = &c->from->lists.at[node->detail];
    if (ir_is_constant(c->to, index)) /* item by item, mapping the whole list would be quadratic */
        return of(c, list->at[ir_clamped_index(c->to, index, list->count)]);
    return ir_pick(c->to, mapped_list(c, node, of), list->count, index);
}

ir_binding ir_copy_binding(const ir_copier *c, const ir_node *call, uint32_t port) {
    ir_binding old = ir_binding_of(c->from, call, port);
    return (ir_binding){ir_copy_of(c, old.source), ir_copy_of(c, old.row)};
}

static ir_value rebuild_call(ir_copier *c, const ir_node *call, ir_value_map *of) {
    ir_binding bindings[CROCKET_MAX_PORTS];
    for (uint32_t p = 0; p < ir_callee(c->from, call)->ports.count; p++) {
        bindings[p] = ir_copy_binding(c, call, p);
        bindings[p].source = of(c, ir_binding_of(c->from, call, p).source);
    }
    return ir_call(c->to, ir_add_function(c->to, c->functions[call->function]), bindings);
}

/* The same pure node, with the same order of operands. */
static ir_value rebuild_verbatim(ir_copier *c, const ir_node *node, const ir_value *args,
                                 ir_value_map *of) {
    ir_node copy = {node->op, node->type, (uint16_t)ir_copy_domain(c, node->domain),
                    .args = {args[0], args[1], args[2]}};
    if (ir_op_is(node->op, IR_HAS_LIST))
        copy.detail =
            ir_intern_list(c->to, mapped_list(c, node, of), c->from->lists.at[node->detail].count);
    return ir_intern(c->to, copy);
}

ir_value ir_rebuild(ir_copier *c, const ir_node *node, ir_value_map *of) {
    ir_graph *to = c->to;
    const ir_op_info *info = &ir_ops[node->op];
    ir_value args[IR_MAX_ARITY] = {0};
    for (unsigned i = 0; i < info->arity; i++) {
        bool is_inert = info->operand_kinds[i] == IR_INERT || info->operand_kinds[i] == IR_EVENT;
        args[i] = (is_inert ? ir_copy_of : of)(c, node->args[i]);
    }
    if (c->is_verbatim && (info->operand_types || node->op == IR_PICK || node->op == IR_TAKE))
        return rebuild_verbatim(c, node, args, of);

    uint32_t port = ir_op_is(node->op, IR_NAMES_PORT) ? c->ports[node->detail] : 0;
    switch (node->op) {
    case IR_CONSTANT: return ir_intern(to, *node);
    case IR_LOAD: return ir_load(to, port, args[0], node->load.column);
    case IR_STORE: ir_store(to, port, args[0], args[1]); return IR_NONE;
    case IR_ROWS: return ir_rows(to, port);
    case IR_PORT: return ir_port(to, port);
    case IR_PROBE: ir_probe(to, c->from->labels.at[node->detail], args[0]); return IR_NONE;
    case IR_ITEM: return ir_item(to, ir_copy_domain(c, node->domain));
    case IR_PICK: return rebuild_pick(c, node, args[0], of);
    case IR_TAKE: return ir_take(to, args[0], args[1]);
    case IR_RESULT: return ir_is_idle_carry(c, node->args[1]) ? args[1] : ir_result(to, args[1]);
    case IR_ARRAY: return ir_new_array(to, c->from->arrays.at[node->array]);
    case IR_READ: return ir_read(to, args[0], args[1], args[2]);
    case IR_WRITE: return ir_write(to, args[0], args[1], args[2], args[3]);
    case IR_CALL: return rebuild_call(c, node, of);
    case IR_RETURN: return ir_return(to, args[0], node->detail);
    case IR_CAST: return ir_cast(to, args[0], node->type);
    default: return ir_apply(to, node->op, args[0], args[1], args[2]);
    }
}

/* ---- Regions ---- */

static ir_value open_loop(ir_copier *c, const ir_region *old) {
    ir_value index = ir_open_loop(c->to, old->kind, ir_copy_of(c, old->count));
    ir_region *loop = &c->to->regions.at[c->to->open_region];
    loop->is_race = old->is_race;
    loop->usual_rounds = old->usual_rounds;
    loop->most_blocks = loop->depth == 1 ? old->most_blocks : 0;
    return index;
}

static ir_value copy_carry(ir_copier *c, uint32_t n) {
    const ir_node *carry = &c->from->nodes.at[n];
    const ir_region *old = &c->from->regions.at[carry->region];
    ir_value first = ir_copy_of(c, carry->args[0]);
    if (ir_is_scan(old) && !c->regions[carry->region]) {
        ir_open_scan(c->to, old->kind, ir_copy_domain(c, old->domain));
        c->regions[carry->region] = c->to->open_region;
    }
    return c->is_idle[n] ? first
                         : ir_add_field_carry(c->to, first, ir_copy_domain(c, carry->domain));
}

static ir_value close_region(ir_copier *c, const ir_node *end) {
    const ir_region *old = &c->from->regions.at[end->detail];
    for (const ir_value *carry = old->carries.at; carry < old->carries.at + old->carries.count;
         carry++) {
        if (!ir_is_live(c->outline, *carry) || ir_is_idle_carry(c, *carry))
            continue;
        const ir_node *node = ir_get(c->from, *carry);
        for (c->item = 0; c->item < (c->item_numbers ? ir_item_count(c->from, node) : 1); c->item++)
            ir_set_next(c->to, ir_copy_of(c, *carry), ir_copy_of(c, node->args[1]));
    }
    c->item = c->regions[end->detail] = 0;
    uint32_t region = c->to->open_region;
    ir_close_region(c->to, ir_copy_of(c, end->args[1]));
    return c->to->regions.at[region].end;
}

void ir_copy_node(ir_copier *c, uint32_t n) {
    const ir_node *node = &c->from->nodes.at[n];
    ir_copy_marks(c, node);
    ir_value copy = node->op == IR_INDEX   ? open_loop(c, &c->from->regions.at[node->region])
                    : node->op == IR_CARRY ? copy_carry(c, n)
                    : node->op == IR_END   ? close_region(c, node)
                                           : ir_rebuild(c, node, ir_copy_of);
    ir_set_copy(c, ir_value_of(n), copy);
}

void ir_copy_members(ir_copier *c, uint32_t region) {
    FOR_EACH_MEMBER (member, c->outline, region) {
        if (c->from->nodes.at[*member].op == IR_END)
            ir_copy_members(c, c->from->nodes.at[*member].detail);
        c->visit(c, *member);
    }
}

const ir_outline *ir_copy_in_order(arena *memory, const ir_outline *outline, const uint32_t *order,
                                   uint32_t count, const uint32_t *places) {
    ir_outline reordered = *outline;
    ir_copier c = ir_begin_copy(memory, &reordered);
    c.is_verbatim = true;
    ir_list_members(c.scratch, &reordered, order, count, places);
    ir_copy_members(&c, 0);
    return ir_finish_copy(&c);
}
