#include "ir/diff/replay.h"

typedef struct {
    derivation *d;
    uint32_t region, count;
    ir_value *carries; /* the live ones */
} replay;

/* No less than the value can be. */
static uint32_t bound_of(const ir_graph *graph, ir_value value, int depth) {
    enum { MOST_DEPTH = 6 };
    const ir_node *node = ir_get(graph, value);
    if (node->op == IR_CONSTANT)
        return ir_constant_cell(graph, value, CROCKET_F64).u32;
    if (node->op == IR_CAST && !ir_is_negated(value) &&
        ir_get(graph, node->args[0])->type == CROCKET_BOOL)
        return 1;
    if (ir_is_negated(value) || depth == MOST_DEPTH ||
        (node->op != IR_MINIMUM && node->op != IR_CHOOSE && node->op != IR_PICK))
        return UINT32_MAX;
    bool is_least = node->op == IR_MINIMUM;
    uint32_t bound = is_least ? UINT32_MAX : 0,
             end = node->op == IR_PICK ? ir_operand_count(graph, node) : 2;
    for (uint32_t i = node->op == IR_PICK; i < end; i++) {
        uint32_t own = bound_of(graph, ir_operand(graph, node, i), depth + 1);
        bound = (own < bound) == is_least ? own : bound;
    }
    return bound;
}

static ir_value minus(ir_graph *graph, ir_value a, ir_value b) {
    return apply(graph, IR_ADD, a, negative(graph, b));
}

static void carry_all(ir_graph *graph, ir_value *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = ir_add_carry(graph, values[i]);
}

static void close_loop(ir_graph *graph, ir_value *carries, const ir_value *next, size_t count) {
    for (size_t i = 0; i < count; i++)
        ir_set_next(graph, carries[i], next[i]);
    ir_close_region(graph, ir_constant(graph, CROCKET_BOOL, false));
    for (size_t i = 0; i < count; i++)
        carries[i] = ir_result(graph, carries[i]);
}

static void enter_round(const replay *r, ir_value round, const ir_value *state) {
    r->d->copies[ir_number(r->d->from->regions.at[r->region].index)] = round;
    for (uint32_t c = 0; c < r->count; c++)
        r->d->copies[ir_number(r->carries[c])] = state[c];
}

static void advance(const replay *r, ir_value *state, ir_value first, ir_value rounds) {
    derivation *d = r->d;
    ir_value index = ir_open_loop(d->to, IR_LOOP, rounds),
             *next = NEW(d->scratch, ir_value, r->count);
    carry_all(d->to, state, r->count);
    enter_round(r, apply(d->to, IR_ADD, first, index), state);
    copy_members(d, r->region, false);
    for (uint32_t c = 0; c < r->count; c++)
        next[c] = copied(d, ir_get(d->from, r->carries[c])->args[1]);
    close_loop(d->to, state, next, r->count);
}

/* `saved` holds the checkpoints from 0 to `levels`, and those below `stale` are made anew. */
static void renew_checkpoints(const replay *r, ir_value *saved, uint32_t levels, ir_value round,
                              ir_value stale) {
    ir_graph *to = r->d->to;
    size_t total = (size_t)levels * r->count;
    ir_value column[32], *next = NEW(r->d->scratch, ir_value, total);
    for (uint32_t c = 0; c < r->count; c++) {
        for (uint32_t l = 0; l < levels; l++)
            column[l] = saved[(l + 1) * r->count + c];
        saved[c] = ir_pick(to, column, levels, minus(to, stale, number(to, 1)));
    }
    ir_value level = minus(to, minus(to, stale, number(to, 1)), ir_open_loop(to, IR_LOOP, stale));
    carry_all(to, saved, total);
    for (uint32_t c = 0; c < r->count; c++)
        next[c] = saved[c];
    ir_value rounds = apply(to, IR_AND, round, apply(to, IR_SHIFT_LEFT, number(to, 1), level));
    advance(r, next, apply(to, IR_AND, round, apply(to, IR_SHIFT_LEFT, number(to, ~1U), level)),
            rounds);
    for (size_t i = r->count; i < total; i++)
        next[i] = ir_apply(to, IR_CHOOSE, next[i % r->count], saved[i],
                           apply(to, IR_EQUAL, level, number(to, (uint32_t)(i / r->count))));
    close_loop(to, saved, next, total);
}

void restore_round(derivation *d, uint32_t region, ir_value rounds, ir_value turn) {
    const ir_region *loop = &d->from->regions.at[region];
    ir_graph *to = d->to;
    replay r = {d, region, 0, NEW(d->scratch, ir_value, loop->carries.count)};
    for (uint32_t c = 0; c < loop->carries.count; c++)
        if (ir_is_live(d->outline, loop->carries.at[c]))
            r.carries[r.count++] = loop->carries.at[c];
    uint32_t levels = 0;
    while (1ULL << levels < bound_of(d->from, loop->count, 0))
        levels++;

    size_t total = (size_t)(levels + 1) * r.count;
    ir_value *carried = NEW(d->scratch, ir_value, total);
    for (size_t i = 0; i < total; i++)
        carried[i] = copied(d, ir_get(d->from, r.carries[i % r.count])->args[0]);
    carry_all(to, carried, total);

    /* From one round to the one before, the bits change up to the lowest that was set. */
    ir_value *saved = arena_copy(d->scratch, carried, total, sizeof *saved),
             later = minus(to, rounds, turn), round = minus(to, later, number(to, 1));
    ir_value changed = apply(to, IR_ADD, apply(to, IR_LOWEST_BIT, later, IR_NONE), number(to, 1));
    if (levels)
        renew_checkpoints(&r, saved, levels, round,
                          ir_apply(to, IR_CHOOSE, number(to, levels), changed,
                                   apply(to, IR_EQUAL, turn, number(to, 0))));
    for (size_t i = 0; i < total; i++)
        ir_set_next(to, carried[i], saved[i]);
    enter_round(&r, round, saved);
}
