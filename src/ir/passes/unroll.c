#include "ir/passes/unroll.h"

#include "ir/passes/copier.h"

static ir_value copy_at(ir_copier *c, ir_value value, uint32_t item) {
    uint32_t own_item = c->item;
    c->item = item;
    ir_value copy = ir_copy_of(c, value);
    c->item = own_item;
    return copy;
}

/* A choice among the plain scalars that the field has become. */
static ir_value unroll_take(ir_copier *c, const ir_node *take) {
    ir_value field = take->args[0], index = ir_copy_of(c, take->args[1]);
    uint32_t count = ir_item_count(c->from, ir_get(c->from, field));
    if (ir_is_constant(c->to, index)) /* looking at every item would be quadratic */
        return copy_at(c, field, ir_clamped_index(c->to, index, count));
    ir_value *items = NEW(c->scratch, ir_value, count);
    for (uint32_t k = 0; k < count; k++)
        items[k] = copy_at(c, field, k);
    return ir_pick(c->to, items, count, index);
}

static void unroll_item(ir_copier *c, uint32_t n) {
    const ir_node *node = &c->from->nodes.at[n];
    if (node->op != IR_ITEM && node->op != IR_TAKE) {
        ir_copy_node(c, n);
        return;
    }
    ir_copy_marks(c, node);
    ir_set_copy(c, ir_value_of(n),
                node->op == IR_ITEM ? ir_constant(c->to, CROCKET_U32, c->item)
                                    : unroll_take(c, node));
}

/* Items that fold to one node leave it the tag of the first. So they go in the order of their pass,
 * or else a joint would wait for a node that is tagged with a later one. */
static void unroll_items(ir_copier *c, uint32_t n) {
    const ir_node *node = &c->from->nodes.at[n];
    const ir_domain *domain = &c->from->domains.at[node->domain];
    for (uint32_t k = 0; k < domain->count; k++) {
        c->item = node->tag.pass == CROCKET_BACKWARD ? domain->post_order[k] : k;
        unroll_item(c, n);
    }
}

/* ---- Scans ---- */

/* Going up, an item adds what it passes on to its parent's carries. */
static void pass_to_parent(ir_copier *c, const ir_region *scan, uint32_t parent) {
    uint32_t item = c->item;
    for (const ir_value *carry = scan->carries.at; carry < scan->carries.at + scan->carries.count;
         carry++) {
        if (!ir_is_live(c->outline, *carry))
            continue;
        const ir_node *node = ir_get(c->from, *carry);
        ir_value passed = ir_copy_of(c, node->args[1]), sum = copy_at(c, *carry, parent);
        ir_copy_marks(c, &(ir_node){.domain = node->domain, .tag = node->tag});
        c->item = parent;
        ir_set_copy(c, *carry, sum ? ir_apply(c->to, IR_ADD, sum, passed, IR_NONE) : passed);
        c->item = item;
    }
}

static void unroll_scan_item(ir_copier *c, uint32_t id) {
    const ir_region *scan = &c->from->regions.at[id];
    int parent = c->from->domains.at[scan->domain].parents[c->item];
    FOR_EACH_MEMBER (member, c->outline, id) {
        const ir_node *node = &c->from->nodes.at[*member];
        ir_value own = ir_value_of(*member);
        if (node->op != IR_CARRY)
            unroll_item(c, *member);
        else if (scan->kind == IR_SCAN_DOWN && parent >= 0)
            ir_set_copy(c, own, copy_at(c, node->args[1], (uint32_t)parent));
        else if (!ir_copy_of(c, own)) /* a root on the way down, or a leaf on the way up */
            ir_set_copy(c, own, ir_copy_of(c, node->args[0]));
    }
    if (scan->kind == IR_SCAN_UP && parent >= 0)
        pass_to_parent(c, scan, (uint32_t)parent);
}

static void unroll_scan(ir_copier *c, uint32_t id) {
    const ir_region *scan = &c->from->regions.at[id];
    const ir_domain *domain = &c->from->domains.at[scan->domain];
    for (uint32_t k = 0; k < domain->count; k++) {
        c->item = scan->kind == IR_SCAN_UP ? domain->post_order[k] : k;
        unroll_scan_item(c, id);
    }
}

/* A scan's nodes wait for its end, and then go item by item. */
static void unroll_node(ir_copier *c, uint32_t n) {
    const ir_node *node = &c->from->nodes.at[n];
    const ir_region *regions = c->from->regions.at;
    if (node->op == IR_END && ir_is_scan(&regions[node->detail]))
        unroll_scan(c, node->detail);
    else if (!ir_is_scan(&regions[node->region]))
        unroll_items(c, n);
}

const ir_outline *ir_unroll(arena *memory, const ir_outline *rolled) {
    ir_copier c = ir_begin_copy(memory, rolled);
    c.visit = unroll_node;
    c.to->is_unrolled = true;
    ir_copy_item_by_item(&c);
    ir_copy_members(&c, 0);
    return ir_finish_copy(&c);
}
