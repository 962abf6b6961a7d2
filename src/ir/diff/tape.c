/* A loop's tapes let reverse mode begin any of its rounds again. A tape that the sweep never reads
 * is dead, and costs nothing.
 *
 * A short loop saves round i in row i. A long one keeps checkpoints (after Griewank 1992). Write i
 * in a small base; it goes to a row chosen by the place and the value of its last digit that is not
 * 0, and overwrites what was there. In base 10, a loop of 347 rounds leaves
 *
 *     0,   100 200 300,   310 320 330 340,   341 342 343 344 345 346
 *
 * Going back, rounds 346 to 340 are at hand. Then it runs from 330 to 339 again, which saves those
 * in the rows of the units. Before round 299 it runs from 200, which fills the tens too. So it
 * takes one pass over the loop for each digit. */
#include "ir/diff/reversal.h"
#include "ir/diff/rows.h"

/* ---- One saved value ---- */

static uint32_t rows_of(const reversal *r, uint32_t n) {
    const ir_node *node = &r->d.from->nodes.at[n];
    return node->array ? r->d.from->arrays.at[node->array].rows : 1;
}

static ir_binding place_on_tape(reversal *r, uint32_t n, ir_value row) {
    return (ir_binding){r->saved[n].tape,
                        apply(r->d.to, IR_MUL, row, number(r->d.to, rows_of(r, n)))};
}

/* One that is too large is dead, or else the plan is changed. */
static ir_value new_tape(reversal *r, uint32_t n, uint32_t rounds, uint32_t width) {
    const ir_node *node = &r->d.from->nodes.at[n];
    uint64_t rows = (uint64_t)rounds * rows_of(r, n);
    ir_array shape = {ir_storage_type(node->type), rows < UINT32_MAX ? (uint32_t)rows : UINT32_MAX,
                      .columns = node->array ? r->d.from->arrays.at[node->array].columns : width,
                      .is_local = needs_no_scratch(r), .is_written_first = true};
    return ir_new_array(r->d.to, shape);
}

static void write_tape(reversal *r, uint32_t n, ir_value row) {
    ir_graph *to = r->d.to;
    const ir_node *node = &r->d.from->nodes.at[n];
    ir_value value = copied(&r->d, ir_value_of(n)), *tape = &r->saved[r->saved[n].keeper].tape;
    *tape = node->array ? copy_rows(to, place_on_tape(r, n, row),
                                    (ir_binding){value, number(to, 0)}, rows_of(r, n))
                        : ir_write(to, *tape, row, number(to, r->saved[n].column),
                                   ir_cast(to, value, ir_storage_type(node->type)));
}

ir_value read_tape(reversal *r, uint32_t n, ir_value row) {
    ir_graph *to = r->d.to;
    const ir_node *node = &r->d.from->nodes.at[n];
    if (node->array)
        return rows_as_array(to, place_on_tape(r, n, row), rows_of(r, n));
    ir_value tape = r->saved[r->saved[n].keeper].tape;
    ir_value value = ir_read(to, tape, row, number(to, r->saved[n].column));
    return ir_cast(to, r->saved[n].is_packed ? fetched_ahead(r, value) : value, node->type);
}

/* ---- What is saved ---- */

/* A solver's answer is detached, or comes from a loop that the sweep has no need to enter. */
static ir_value dear_value(const reversal *r, uint32_t n) {
    const ir_node *node = &r->d.from->nodes.at[n];
    bool is_answer = node->op == IR_RESULT && !node->array &&
                     !r->has_work[ir_get(r->d.from, node->args[0])->detail];
    return is_answer ? ir_value_of(n) : node->op == IR_DETACH ? node->args[0] : IR_NONE;
}

static ir_value saved_for(const reversal *r, uint32_t n, tape_kind kind) {
    const ir_node *node = &r->d.from->nodes.at[n];
    bool reads_what_changes =
        node->op == IR_READ && ir_get(r->d.from, node->args[0])->region == node->region;
    if (node->op == IR_CARRY || (reads_what_changes && kind != CHECKPOINTS))
        return ir_value_of(n);
    return kind == GENEROUS_TAPE ? dear_value(r, n) : IR_NONE;
}

static void make_tapes(reversal *r, uint32_t region) {
    const tape_plan *plan = &r->plans->loops[region];
    uint32_t first_packed = 0, packed_count = 0;
    FOR_EACH_MEMBER (member, r->d.outline, region) {
        uint32_t n = ir_number(saved_for(r, *member, plan->kind));
        if (plan->kind == NO_TAPE || r->d.from->nodes.at[n].region != region || r->saved[n].keeper)
            continue;
        if (r->plans->is_packed && r->plans->is_packed[n]) {
            first_packed = first_packed ? first_packed : n;
            r->saved[n] = (saved_value){first_packed, packed_count++, .is_packed = true};
        } else {
            r->saved[n] = (saved_value){n, .tape = new_tape(r, n, plan->rows, 1)};
            r->plans->own_tapes[n] = r->saved[n].tape;
        }
    }
    if (first_packed)
        r->saved[first_packed].tape = new_tape(r, first_packed, plan->rows, packed_count);
}

/* ---- Running rounds, and saving them ---- */

void start_carries(reversal *r, const ir_region *region) {
    FOR_EACH_CARRY (carry, region)
        if (ir_is_live(r->d.outline, *carry))
            ir_set_copy(&r->d.copier, *carry, copied(&r->d, ir_get(r->d.from, *carry)->args[0]));
}

void carry_copies(reversal *r, const ir_region *region) {
    FOR_EACH_CARRY (carry, region)
        if (ir_is_live(r->d.outline, *carry))
            ir_set_copy(&r->d.copier, *carry, ir_add_carry(r->d.to, copied(&r->d, *carry)));
}

void advance_copies(reversal *r, const ir_region *region) {
    FOR_EACH_CARRY (carry, region)
        if (ir_is_live(r->d.outline, *carry))
            ir_set_next(r->d.to, copied(&r->d, *carry),
                        copied(&r->d, ir_get(r->d.from, *carry)->args[1]));
}

/* Gives the carries, in the order of their keepers. */
static const ir_value *carry_tapes(reversal *r, uint32_t region) {
    const ir_outline *outline = r->d.outline;
    ir_value *carries =
                 NEW(r->d.scratch, ir_value, outline->first[region + 1] - outline->first[region]),
             *next = carries;
    FOR_EACH_MEMBER (member, outline, region)
        if (r->saved[*member].tape)
            r->saved[*member].tape = *next++ = ir_add_carry(r->d.to, r->saved[*member].tape);
    return carries;
}

static void advance_tapes(reversal *r, uint32_t region, const ir_value *carries) {
    FOR_EACH_MEMBER (member, r->d.outline, region)
        if (r->saved[*member].tape)
            ir_set_next(r->d.to, *carries++, r->saved[*member].tape);
}

/* How many of a round's last digits are 0. */
static ir_value trailing_zeros(ir_graph *to, const tape_plan *plan, ir_value round) {
    return apply(to, IR_DIVIDE, apply(to, IR_LOWEST_BIT, round, IR_NONE),
                 number(to, plan->digit_bits));
}

static ir_value row_of(ir_graph *to, const tape_plan *plan, ir_value round) {
    if (plan->kind != CHECKPOINTS)
        return round;
    ir_value place = trailing_zeros(to, plan, round),
             top = number(to, (1U << plan->digit_bits) - 1);
    ir_value shift = apply(to, IR_MUL, place, number(to, plan->digit_bits));
    ir_value digit = apply(to, IR_AND, apply(to, IR_SHIFT_RIGHT, round, shift), top);
    ir_value row =
        apply(to, IR_MINIMUM, ir_apply(to, IR_MAD, place, top, digit), number(to, plan->rows - 1));
    return only_if(to, apply(to, IR_LESS, number(to, 0), round), row);
}

/* Fills the loop that has just been opened with the old one's body, and closes it. */
static void run_rounds(reversal *r, uint32_t region, ir_value round, bool may_stop) {
    derivation *d = &r->d;
    const ir_region *loop = &d->from->regions.at[region];
    ir_value row = row_of(d->to, &r->plans->loops[region], round);
    ir_set_copy(&d->copier, loop->index, round);
    carry_copies(r, loop);
    const ir_value *tapes = carry_tapes(r, region);
    ir_value tally = ir_add_carry(d->to, number(d->to, ir_is_map(loop) ? NO_ROUND : 0));
    ir_set_next(d->to, tally, apply(d->to, IR_ADD, round, number(d->to, !ir_is_map(loop))));
    FOR_EACH_MEMBER (member, d->outline, region) {
        copy_member(r, *member);
        if (r->saved[*member].keeper)
            write_tape(r, *member, row);
    }
    advance_copies(r, loop);
    advance_tapes(r, region, tapes);
    ir_close_region(d->to, may_stop ? copied(d, ir_get(d->from, loop->end)->args[1])
                                    : ir_constant(d->to, CROCKET_BOOL, false));
    r->tallies[region] = ir_result(d->to, tally);
    FOR_EACH_MEMBER (member, d->outline, region)
        if (r->saved[*member].tape)
            r->saved[*member].tape = ir_result(d->to, *tapes++);
}

void record_loop(reversal *r, uint32_t region) {
    derivation *d = &r->d;
    const ir_region *loop = &d->from->regions.at[region];
    if (loop->kind != IR_LOOP && !ir_is_map(loop)) {
        copy_member(r, ir_number(loop->end));
        return;
    }
    make_tapes(r, region);
    start_carries(r, loop);
    ir_copy_node(&d->copier, ir_number(loop->index));
    d->to->tag = (ir_tag){.joint = -1};
    run_rounds(r, region, copied(d, loop->index), true);
}

/* ---- Going back ---- */

/* Where the digits of `end` finish in zeros, runs the block of rounds before it again. The first
 * run has left the last block on the tapes. */
static void refill_tapes(reversal *r, uint32_t region, ir_value end, ir_value is_last_block) {
    ir_graph *to = r->d.to;
    const tape_plan *plan = &r->plans->loops[region];
    ir_value zeros = trailing_zeros(to, plan, end);
    ir_value length = apply(to, IR_SHIFT_LEFT, number(to, 1),
                            apply(to, IR_MUL, zeros, number(to, plan->digit_bits)));
    ir_value start = apply(to, IR_ADD, end, negative(to, length)), row = row_of(to, plan, start);
    ir_value is_stale =
        apply(to, IR_AND, apply(to, IR_LESS, number(to, 0), zeros), negative(to, is_last_block));

    const ir_value *tapes = carry_tapes(r, region);
    FOR_EACH_MEMBER (member, r->d.outline, region)
        if (r->saved[*member].keeper)
            ir_set_copy(&r->d.copier, ir_value_of(*member), read_tape(r, *member, row));
    ir_value index = ir_open_loop(to, IR_LOOP, only_if(to, is_stale, length));
    run_rounds(r, region, apply(to, IR_ADD, start, index), false);
    advance_tapes(r, region, tapes);
}

ir_value wind_back(reversal *r, uint32_t region, ir_value rounds, ir_value turn) {
    ir_graph *to = r->d.to;
    ir_value end = apply(to, IR_ADD, rounds, negative(to, turn)),
             round = apply(to, IR_ADD, end, negative(to, number(to, 1)));
    if (r->plans->loops[region].kind == CHECKPOINTS)
        refill_tapes(r, region, end, apply(to, IR_EQUAL, turn, number(to, 0)));
    ir_set_copy(&r->d.copier, r->d.from->regions.at[region].index, round);
    return row_of(to, &r->plans->loops[region], round);
}
