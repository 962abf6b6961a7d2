/* A copy of a graph in which each active value has its tangent beside it. */
#include "ir/diff/derivation.h"

static bool has_tangent(const derivation *d, ir_value value) {
    return d->tangents && d->is_active[ir_number(value)];
}

static ir_value tangent_of(const derivation *d, ir_value value) {
    return has_tangent(d, value)
               ? ir_negate_if(d->to, d->tangents[ir_number(value)], ir_is_negated(value))
               : zero_like(d, value);
}

static ir_value copy_pick(const derivation *d, const ir_node *node,
                          ir_value (*of)(const derivation *, ir_value)) {
    const ir_list *list = &d->from->lists.at[node->detail];
    ir_value *values = NEW(d->scratch, ir_value, list->count);
    for (uint32_t k = 0; k < list->count; k++)
        values[k] = of(d, list->at[k]);
    return ir_pick(d->to, values, list->count, copied(d, node->args[0]));
}

static ir_value copy_node(const derivation *d, const ir_node *node) {
    switch (node->op) {
    case IR_CONSTANT: return ir_intern(d->to, *node);
    case IR_LOAD:
        return ir_load(d->to, d->ports[node->detail], copied(d, node->args[0]), node->args[1]);
    case IR_ROWS: return ir_rows(d->to, d->ports[node->detail]);
    case IR_PICK: return copy_pick(d, node, copied);
    case IR_ITEM: return ir_item(d->to, node->domain);
    case IR_TAKE: return ir_take(d->to, copied(d, node->args[0]), copied(d, node->args[1]));
    case IR_RESULT: return ir_result(d->to, copied(d, node->args[1]));
    case IR_CAST: return ir_cast(d->to, copied(d, node->args[0]), node->type);
    default:
        return ir_apply(d->to, node->op, copied(d, node->args[0]), copied(d, node->args[1]),
                        copied(d, node->args[2]));
    }
}

static ir_value new_tangent(const derivation *d, uint32_t n) {
    const ir_node *node = &d->from->nodes.at[n];
    if (node->op == IR_LOAD)
        return ir_load(d->to, d->partners[node->detail], copied(d, node->args[0]), 0);
    if (node->op == IR_PICK)
        return copy_pick(d, node, tangent_of);
    if (node->op == IR_TAKE)
        return ir_take(d->to, tangent_of(d, node->args[0]), copied(d, node->args[1]));
    if (node->op == IR_RESULT)
        return ir_result(d->to, tangent_of(d, node->args[1]));
    ir_value sum = zero_like(d, ir_value_of(n));
    for (unsigned i = ir_ops[node->op].arity; i-- > 0;)
        if (has_tangent(d, node->args[i]))
            sum = add_partial(d, n, i, tangent_of(d, node->args[i]), sum);
    return sum;
}

static void copy_store(const derivation *d, const ir_node *node) {
    ir_store(d->to, d->ports[node->detail], copied(d, node->args[0]), copied(d, node->args[1]));
    if (d->tangents && d->partners[node->detail])
        ir_store(d->to, d->partners[node->detail], copied(d, node->args[0]),
                 tangent_of(d, node->args[1]));
}

static void copy_loop(derivation *d, const ir_node *end, bool with_stores) {
    const ir_region *loop = &d->from->regions.at[end->detail];
    const ir_value *carries = loop->carries.at, *last = carries + loop->carries.count;
    ir_graph *to = d->to;
    ir_value index = IR_NONE, tally = IR_NONE;
    if (ir_is_scan(loop))
        ir_open_scan(to, loop->kind, loop->domain);
    else
        index = d->copies[ir_number(loop->index)] =
            ir_open_loop(to, loop->kind, copied(d, loop->count));
    for (const ir_value *c = carries; c < last; c++) {
        if (ir_is_live(d->outline, *c))
            d->copies[ir_number(*c)] = ir_add_carry(to, copied(d, ir_get(d->from, *c)->args[0]));
        if (has_tangent(d, *c))
            d->tangents[ir_number(*c)] =
                ir_add_carry(to, tangent_of(d, ir_get(d->from, *c)->args[0]));
    }
    bool is_map = loop->kind != IR_LOOP;
    if (index) {
        tally = ir_add_carry(to, number(to, is_map ? UINT32_MAX : 0));
        ir_set_next(to, tally, apply(to, IR_ADD, index, number(to, !is_map)));
    }

    copy_members(d, end->detail, with_stores);
    for (const ir_value *c = carries; c < last; c++) {
        if (ir_is_live(d->outline, *c))
            ir_set_next(to, copied(d, *c), copied(d, ir_get(d->from, *c)->args[1]));
        if (has_tangent(d, *c))
            ir_set_next(to, tangent_of(d, *c), tangent_of(d, ir_get(d->from, *c)->args[1]));
    }
    to->tag = end->tag;
    ir_close_region(to, copied(d, end->args[1]));
    d->tallies[end->detail] = index ? ir_result(to, tally) : IR_NONE;
}

void copy_members(derivation *d, uint32_t region, bool with_stores) {
    FOR_EACH_MEMBER (member, d->outline, region) {
        const ir_node *node = &d->from->nodes.at[*member];
        d->to->tag = node->tag;
        if (node->op == IR_END) {
            copy_loop(d, node, with_stores);
        } else if (node->op == IR_STORE) {
            if (with_stores)
                copy_store(d, node);
        } else if (node->op != IR_INDEX && node->op != IR_CARRY) {
            d->copies[*member] = copy_node(d, node);
            if (has_tangent(d, ir_value_of(*member)))
                d->tangents[*member] = new_tangent(d, *member);
        }
    }
    d->to->tag = (ir_tag){.joint = -1};
}

const ir_outline *derive_forward(arena *memory, const ir_outline *source,
                                 derivative_request request) {
    derivation d = derivation_new(memory, source, request);
    copy_members(&d, 0, true);
    return derivation_finish(&d);
}
