/* The transposes of the ops on fields: a scan down the tree becomes one up it, a plain scalar that
 * all items use gets a sum over them, and a take gets a gather the other way. */
#include "ir/diff/reversal.h"

static ir_value at_item(ir_graph *graph, ir_value field, uint32_t item) {
    return ir_take(graph, field, number(graph, item));
}

static ir_value item_numbers(reversal *r, uint32_t domain) {
    return ir_item(r->d.to, ir_copy_domain(&r->d.copier, domain));
}

static ir_value field_of(reversal *r, uint32_t domain, const ir_value *items) {
    return ir_pick(r->d.to, items, r->d.from->domains.at[domain].count, item_numbers(r, domain));
}

/* Whether an index is known at an item. If so, `place` gets it, clamped as picks and takes do. */
static bool is_known_at(ir_graph *graph, ir_value index, uint32_t item, uint32_t count,
                        uint32_t *place) {
    bool is_item = ir_get(graph, index)->op == IR_ITEM && !ir_is_negated(index);
    index = is_item ? number(graph, item) : at_item(graph, index, item);
    if (ir_is_constant(graph, index))
        *place = ir_clamped_index(graph, index, count);
    return ir_is_constant(graph, index);
}

/* ---- Items at which an adjoint is zero, as unrolling would find. They need no gathering. ---- */

static bool was_found_zero(const reversal *r, ir_value value, uint32_t item) {
    const bool *by_item = r->zero_items.at[ir_number(value)];
    return by_item ? by_item[item] : ir_equals(r->d.to, value, 0);
}

static bool folds_to_zero(const reversal *r, ir_node node, uint32_t item) {
    ir_graph *to = r->d.to;
    const ir_value *args = node.args;
    switch (node.op) {
    case IR_ADD: return was_found_zero(r, args[0], item) && was_found_zero(r, args[1], item);
    case IR_MUL:
    case IR_MAD:
        return (was_found_zero(r, args[0], item) || was_found_zero(r, args[1], item)) &&
               (node.op == IR_MUL || was_found_zero(r, args[2], item));
    case IR_PICK: {
        const ir_list *list = &to->lists.at[node.detail];
        return ir_get(to, args[0])->op == IR_ITEM && !ir_is_negated(args[0]) &&
               item < list->count && ir_equals(to, list->at[item], 0);
    }
    case IR_CHOOSE: {
        ir_value holds = ir_get(to, args[2])->op == IR_PICK ? at_item(to, args[2], item) : IR_NONE;
        return ir_is_constant(to, holds) && was_found_zero(r, args[!ir_is_negated(holds)], item);
    }
    default: return false;
    }
}

static bool is_zero_at(reversal *r, ir_value value, uint32_t item) {
    while (r->zero_items.count <= ir_number(value)) {
        ir_node node = r->d.to->nodes.at[r->zero_items.count];
        uint32_t count = ir_item_count(r->d.to, &node);
        bool *by_item =
            node.domain && ir_is_float(node.type) ? NEW(r->d.scratch, bool, count) : NULL;
        for (uint32_t k = 0; by_item && k < count; k++)
            by_item[k] = folds_to_zero(r, node, k);
        PUSH(r->d.scratch, r->zero_items, by_item);
    }
    return was_found_zero(r, value, item);
}

/* ---- Terms that wait ---- */

static void sum_over_items(reversal *r, uint32_t n) {
    ir_graph *to = r->d.to;
    pending_terms *pending = &r->pending[n];
    for (uint32_t k = 0; pending->domain && k < r->d.from->domains.at[pending->domain].count; k++)
        if (!is_zero_at(r, pending->spread, k))
            r->cells[n] = apply(to, IR_ADD, r->cells[n], at_item(to, pending->spread, k));
    pending->domain = 0;
}

ir_value *sum_for(reversal *r, ir_value value, uint32_t domain) {
    uint32_t n = ir_number(value);
    pending_terms *pending = &r->pending[n];
    if (!domain || r->d.from->nodes.at[n].domain)
        return &r->cells[n];
    if (pending->domain != domain) {
        sum_over_items(r, n);
        *pending = (pending_terms){.spread = zero_like(&r->d, value), .domain = domain};
    }
    return &pending->spread;
}

static void add_to_item(reversal *r, ir_value field, uint32_t item, ir_value term) {
    ir_value **items = &r->pending[ir_number(field)].items;
    if (!*items) {
        uint32_t count = ir_item_count(r->d.from, ir_get(r->d.from, field));
        *items = NEW(r->d.scratch, ir_value, count);
        for (uint32_t k = 0; k < count; k++)
            (*items)[k] = zero_like(&r->d, field);
    }
    (*items)[item] = apply(r->d.to, IR_ADD, (*items)[item], term);
}

/* A sign that the items share goes outside, so that lanes can load a list of seeds directly. */
static void gather_items(reversal *r, uint32_t n) {
    ir_graph *to = r->d.to;
    const ir_node *node = &r->d.from->nodes.at[n];
    ir_value *items = r->pending[n].items;
    bool negates = ir_is_negated(items[0]);
    for (uint32_t k = 0; k < ir_item_count(r->d.from, node); k++)
        items[k] = ir_negate_if(to, items[k], negates);
    r->cells[n] =
        apply(to, IR_ADD, r->cells[n], ir_negate_if(to, field_of(r, node->domain, items), negates));
    r->pending[n].items = NULL;
}

ir_value settled_adjoint(reversal *r, uint32_t n) {
    sum_over_items(r, n);
    if (r->pending[n].items)
        gather_items(r, n);
    return r->cells[n];
}

/* ---- Picks and takes ---- */

void reverse_pick(reversal *r, const ir_node *pick, ir_value adjoint) {
    ir_graph *to = r->d.to;
    const ir_list *list = &r->d.from->lists.at[pick->detail];
    ir_value index = copied(&r->d, pick->args[0]);
    uint32_t place, k = 0;
    for (; k < ir_item_count(r->d.from, pick) && is_known_at(to, index, k, list->count, &place);
         k++)
        if (!is_zero_at(r, adjoint, k))
            add_to(r, list->at[place], 0, at_item(to, adjoint, k));
    for (place = 0; !k && place < list->count; place++) {
        ir_op test = place + 1 < list->count ? IR_EQUAL : IR_LESS_EQUAL;
        add_to(r, list->at[place], pick->domain,
               only_if(to, apply(to, test, number(to, place), index), adjoint));
    }
}

/* Each item of the field gathers from those that took it: in the first layer from the first of
 * them, and so on. `places` says which item each took, and is UINT32_MAX for none. */
static void gather_back(reversal *r, const ir_node *take, uint32_t *places, ir_value adjoint) {
    ir_graph *to = r->d.to;
    uint32_t domain = ir_get(r->d.from, take->args[0])->domain,
             count = r->d.from->domains.at[domain].count;
    ir_value *takers = NEW(r->d.scratch, ir_value, count),
             *has_taker = NEW(r->d.scratch, ir_value, count);
    const ir_value yes = ir_constant(to, CROCKET_BOOL, true);
    for (bool has_layer = true; has_layer;) {
        for (uint32_t i = 0; i < count; i++) {
            takers[i] = number(to, 0);
            has_taker[i] = negative(to, yes);
        }
        has_layer = false;
        for (uint32_t k = 0; k < ir_item_count(r->d.from, take); k++)
            if (places[k] < count && has_taker[places[k]] != yes) {
                takers[places[k]] = number(to, k);
                has_taker[places[k]] = yes;
                places[k] = UINT32_MAX;
                has_layer = true;
            }
        ir_value term = ir_take(to, adjoint, field_of(r, domain, takers));
        add_to(r, take->args[0], domain, only_if(to, field_of(r, domain, has_taker), term));
    }
}

void reverse_take(reversal *r, const ir_node *take, ir_value adjoint) {
    ir_graph *to = r->d.to;
    ir_value field = take->args[0], index = copied(&r->d, take->args[1]);
    uint32_t domain = ir_get(r->d.from, field)->domain, count = r->d.from->domains.at[domain].count,
             *places = NEW(r->d.scratch, uint32_t, ir_item_count(r->d.from, take));
    for (uint32_t k = 0; k < ir_item_count(r->d.from, take); k++) {
        places[k] = UINT32_MAX;
        if (is_zero_at(r, adjoint, k) || is_known_at(to, index, k, count, &places[k]))
            continue;
        ir_value place = apply(to, IR_MINIMUM, at_item(to, index, k), number(to, count - 1));
        add_to(r, field, domain,
               only_if(to, apply(to, IR_EQUAL, place, item_numbers(r, domain)),
                       at_item(to, adjoint, k)));
    }
    if (take->domain)
        gather_back(r, take, places, adjoint);
    else if (places[0] < count)
        add_to_item(r, field, places[0], adjoint);
}

/* ---- Scans ---- */

/* The field that holds where a scan's carries have their first values: at roots, or at leaves. */
static ir_value starting_items(reversal *r, const ir_region *scan) {
    ir_graph *to = r->d.to;
    const ir_domain *tree = &r->d.from->domains.at[scan->domain];
    ir_value *starts = NEW(r->d.scratch, ir_value, tree->count);
    bool goes_up = scan->kind == IR_SCAN_UP;
    for (uint32_t k = 0; k < tree->count; k++) {
        starts[k] = ir_constant(to, CROCKET_BOOL, goes_up || tree->parents[k] < 0);
        if (goes_up && tree->parents[k] >= 0)
            starts[tree->parents[k]] = ir_constant(to, CROCKET_BOOL, false);
    }
    return field_of(r, scan->domain, starts);
}

/* Their transposes look at other items, so they must wait for the scan's end. */
static void reverse_scan_members(reversal *r, uint32_t region, bool of_lookups) {
    const ir_outline *outline = r->d.outline;
    for (uint32_t place = outline->first[region + 1]; place-- > outline->first[region];) {
        uint32_t n = outline->members[place];
        ir_op op = r->d.from->nodes.at[n].op;
        if (r->d.is_active[n] && (op == IR_PICK || op == IR_TAKE) == of_lookups)
            reverse_node(r, n);
    }
}

/* What an item passes on has the adjoint that comes back from those that it passed it to. */
void reverse_scan(reversal *r, uint32_t region) {
    ir_graph *to = r->d.to;
    const ir_region *scan = &r->d.from->regions.at[region];
    ir_value *returned = NEW(r->d.scratch, ir_value, scan->carries.count);
    FOR_EACH_MEMBER (member, r->d.outline, region)
        settled_adjoint(r, *member);

    ir_open_scan(to, scan->kind == IR_SCAN_UP ? IR_SCAN_DOWN : IR_SCAN_UP,
                 ir_copy_domain(&r->d.copier, scan->domain));
    for (uint32_t c = 0; c < scan->carries.count; c++)
        if (is_active(&r->d, scan->carries.at[c]))
            returned[c] = ir_add_carry(to, zero_like(&r->d, scan->carries.at[c]));
    for (uint32_t c = 0; c < scan->carries.count; c++)
        if (returned[c])
            add_to(r, ir_get(r->d.from, scan->carries.at[c])->args[1], scan->domain, returned[c]);
    reverse_scan_members(r, region, false);
    for (uint32_t c = 0; c < scan->carries.count; c++)
        if (returned[c])
            ir_set_next(to, returned[c], r->cells[ir_number(scan->carries.at[c])]);
    ir_close_region(to, IR_NONE);

    reverse_scan_members(r, region, true);
    ir_value starts = starting_items(r, scan);
    FOR_EACH_CARRY (c, scan)
        if (is_active(&r->d, *c))
            add_to(r, ir_get(r->d.from, *c)->args[0], scan->domain,
                   only_if(to, starts, r->cells[ir_number(*c)]));
}
