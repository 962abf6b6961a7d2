/* Each kind of region is reversed by a new one, which copies the body for a round and then sweeps
 * back over it.
 *
 *     a loop    a loop over its rounds from the last to the first, which reads its tapes
 *     a map     an `if`, for the round that won
 *     an if     an `if` on the same condition
 *     an each   an each if the new rounds are independent too, and otherwise a loop
 */
#include "ir/diff/reversal.h"
#include "ir/diff/rows.h"
#include "ir/independence.h"

bool *find_regions_with_work(const reversal *r) {
    const ir_graph *from = r->d.from;
    bool *has_work = NEW(r->d.scratch, bool, from->regions.count);
    for (uint32_t p = 0; p < from->ports.count; p++)
        has_work[r->accesses[p].loop] = true; /* it stores a row of the gradient, if only zeros */
    for (uint32_t n = 1; n < from->nodes.count; n++) {
        const ir_node *node = &from->nodes.at[n];
        has_work[node->region] |=
            r->d.is_active[n] || (node->op == IR_END && has_work[node->detail]);
    }
    return has_work;
}

/* ---- The cells that the new region carries ---- */

typedef VECTOR(uint32_t) cell_list;

static void list_cell(reversal *r, uint32_t cell, cell_list *list) {
    if (r->listed_for[cell] != r->listings && list)
        PUSH(r->d.scratch, *list, cell);
    r->listed_for[cell] = r->listings;
}

static void list_operand(reversal *r, ir_value operand, uint32_t depth, cell_list *list) {
    const ir_node *node = ir_get(r->d.from, operand);
    if (node->op == IR_PORT && is_active(&r->d, operand))
        list_cell(r, r->first_cells[node->detail], list);
    else if (r->d.is_active_array[node->array])
        list_cell(r, cell_of_array(r, operand), list);
    else if (is_active(&r->d, operand) && r->d.from->regions.at[node->region].depth < depth)
        list_cell(r, ir_number(operand), list);
}

/* The cells outside a loop of this depth that a region inside it changes. */
static void list_outer_cells(reversal *r, uint32_t region, uint32_t depth, cell_list *list) {
    const ir_graph *from = r->d.from;
    FOR_EACH_MEMBER (member, r->d.outline, region) {
        const ir_node *node = &from->nodes.at[*member];
        if (node->op == IR_END)
            list_outer_cells(r, node->detail, depth, list);
        if (node->op == IR_ARRAY) /* its adjoints are made inside too */
            list_cell(r, cell_of_array(r, ir_value_of(*member)), NULL);
        if (!r->d.is_active[*member] && node->op != IR_CALL)
            continue;
        if (ir_op_is(node->op, IR_NAMES_PORT) && r->accesses[node->detail].kind == ANYWHERE)
            list_cell(r, r->first_cells[node->detail], list);
        bool is_own_carry = node->op == IR_CARRY && from->regions.at[region].depth == depth;
        for (uint32_t i = is_own_carry; i < ir_operand_count(from, node); i++)
            list_operand(r, ir_operand(from, node, i), depth, list);
    }
}

static bool has_own_cell(const reversal *r, ir_value carry) {
    return is_active(&r->d, carry) && !ir_get(r->d.from, carry)->array;
}

/* Those of the loop's own carries come first. */
static cell_list carried_cells(reversal *r, uint32_t region, uint32_t *own_count) {
    const ir_region *loop = &r->d.from->regions.at[region];
    cell_list carried = {0};
    r->listings++;
    FOR_EACH_CARRY (carry, loop)
        if (has_own_cell(r, *carry))
            list_cell(r, ir_number(*carry), &carried);
    *own_count = carried.count;
    list_outer_cells(r, region, loop->depth, &carried);
    return carried;
}

/* ---- Opening the new region, with the old one's round copied into it ---- */

static void open_loop_backward(reversal *r, uint32_t region) {
    derivation *d = &r->d;
    const ir_region *loop = &d->from->regions.at[region];
    ir_value rounds = ir_stops_early(d->from, loop) ? r->tallies[region] : copied(d, loop->count);
    ir_value turn = ir_open_loop(d->to, IR_LOOP, rounds);
    plan_fetches(r, region);
    prepare_members(r, region, wind_back(r, region, rounds, turn));
}

static void open_winning_round(reversal *r, uint32_t region) {
    derivation *d = &r->d;
    const ir_region *map = &d->from->regions.at[region];
    ir_value has_winner = apply(d->to, IR_LESS, r->tallies[region], number(d->to, NO_ROUND));
    ir_open_loop(d->to, IR_IF, ir_cast(d->to, has_winner, CROCKET_U32));
    ir_set_copy(&d->copier, map->index, r->tallies[region]);
    start_carries(r, map);
    prepare_members(r, region, IR_NONE);
}

/* No round depends on another, so they can run again, on copies of the arrays as they were. */
static void open_rounds_again(reversal *r, uint32_t region) {
    derivation *d = &r->d;
    const ir_region *old = &d->from->regions.at[region];
    start_carries(r, old);
    FOR_EACH_CARRY (carry, old)
        if (ir_is_live(d->outline, *carry) && ir_get(d->from, *carry)->array)
            ir_set_copy(&d->copier, *carry, clone_array(d->to, copied(d, *carry)));
    ir_set_copy(&d->copier, old->index, ir_open_loop(d->to, old->kind, copied(d, old->count)));
    d->to->regions.at[d->to->open_region].usual_rounds = old->usual_rounds;
    carry_copies(r, old);
    prepare_members(r, region, IR_NONE);
    advance_copies(r, old);
}

static void close_backward(reversal *r) {
    ir_graph *to = r->d.to;
    ir_region *made = &to->regions.at[to->open_region];
    FOR_EACH_CARRY (carry, made)
        if (made->kind == IR_EACH && !ir_get(to, *carry)->array)
            made->kind = IR_LOOP;
    if (made->kind == IR_EACH && ir_round_conflict(r->d.scratch, to, to->open_region))
        made->kind = IR_LOOP;
    ir_close_region(to, ir_constant(to, CROCKET_BOOL, false));
}

/* The cells of a loop's carries come in with the adjoints of its results, and leave with those of
 * its first values. */
void reverse_loop(reversal *r, uint32_t region) {
    derivation *d = &r->d;
    const ir_region *loop = &d->from->regions.at[region];
    uint32_t own_count;
    cell_list carried = carried_cells(r, region, &own_count);
    (loop->kind == IR_LOOP ? open_loop_backward
     : ir_is_map(loop)     ? open_winning_round
                           : open_rounds_again)(r, region);

    ir_value *carries = NEW(d->scratch, ir_value, carried.count);
    for (uint32_t i = 0; i < carried.count; i++)
        r->cells[carried.at[i]] = carries[i] = ir_add_carry(d->to, r->cells[carried.at[i]]);
    FOR_EACH_MEMBER (member, d->outline, region)
        r->cells[*member] = zero_like(d, ir_value_of(*member));
    for (uint32_t i = 0; i < own_count; i++)
        add_to(r, d->from->nodes.at[carried.at[i]].args[1], 0, carries[i]);
    reverse_members(r, region);
    store_gradients(r, region, copied(d, loop->index));

    for (uint32_t i = 0; i < carried.count; i++)
        ir_set_next(d->to, carries[i], r->cells[carried.at[i]]);
    close_backward(r);
    for (uint32_t i = 0; i < carried.count; i++)
        r->cells[carried.at[i]] = ir_result(d->to, carries[i]);
    for (uint32_t i = 0; i < own_count; i++)
        add_to(r, d->from->nodes.at[carried.at[i]].args[0], 0, r->cells[carried.at[i]]);
}
