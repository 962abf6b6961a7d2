/* Loops, branches and maps. Each becomes
 *
 *     IF some lane has a round { LOOP { the body; the carries advance } REPEAT while one goes on }
 *
 * less what is known: a branch needs no LOOP, and a constant count no IF. */
#include "backend/cpu/jit/lowering.h"

/* In instructions: a loop that may take longer counts its work, so that it can be interrupted. */
enum { LONGEST_UNPOLLED = 1 << 12, LARGEST_POLL = 1 << 24 };

typedef struct {
    jit_loop loop;
    vec count;
    bool is_guarded, repeats;
    vec outer_active;
    uint32_t outer_blocks;
    size_t work_before;
} open_loop;

static size_t work_so_far(const lowering *l) {
    return l->code->instructions.count + l->unpolled;
}

static vec_condition any_of(vec mask) {
    return (vec_condition){VEC_ANY, mask, false};
}

/* The count of a branch is a bool that was cast. */
static vec has_rounds(lowering *l, jit_loop loop) {
    const uint32_t count = loop.head->in[0], source = l->cast_from[count];
    return source && variable_at(l, source)->type == CROCKET_BOOL
               ? value_of(l, source)
               : vec_cast(l->code, value_of(l, count), CROCKET_U32, CROCKET_BOOL);
}

static vec condition_of(lowering *l, jit_loop loop) {
    return loop.test->in[0] ? value_of(l, loop.test->in[0]) : vec_u32(l->code, 0);
}

/* `rounds_at_once` is the number of lanes that share its rounds, or 1. */
static open_loop enter(lowering *l, jit_loop loop, unsigned rounds_at_once) {
    const ir_variable *count = variable_at(l, loop.head->in[0]);
    open_loop open = {loop,
                      value_of(l, loop.head->in[0]),
                      .is_guarded = !count->is_constant || !count->cell.u32,
                      .repeats = loop.facts->most_rounds > rounds_at_once,
                      .outer_active = l->active,
                      .outer_blocks = l->blocks.count};
    if (varies(l, loop.head->in[0]))
        l->active = vec_and(l->code, l->active, has_rounds(l, loop));
    if (open.is_guarded)
        vec_if(l->code, varies(l, loop.head->in[0])
                            ? any_of(l->active)
                            : (vec_condition){VEC_ANY, has_rounds(l, loop), .is_uniform = true});
    if (open.repeats)
        hoist_picks(l, loop);
    return open;
}

static void begin_rounds(lowering *l, open_loop *open) {
    open->work_before = work_so_far(l);
    if (open->repeats)
        vec_loop(l->code);
}

static void leave(lowering *l, const open_loop *open, vec_condition goes_on) {
    if (open->repeats) {
        const size_t work = work_so_far(l) - open->work_before;
        if (work * open->loop.facts->most_rounds > LONGEST_UNPOLLED)
            vec_poll(l->code, work < LARGEST_POLL ? (uint32_t)work : LARGEST_POLL);
        else
            l->unpolled += work * open->loop.facts->most_rounds;
        vec_repeat(l->code, goes_on);
    }
    if (open->is_guarded)
        vec_end(l->code);
    l->active = open->outer_active;
    release_blocks(l, open->outer_blocks);
}

/* ---- One round after another ---- */

/* The carries all change at once, so whatever is one of them is copied before any does. */
static vec kept(lowering *l, jit_loop loop, vec value) {
    if (vec_get(l->code, value)->op == VEC_VARIABLE)
        FOR_EACH_ADVANCE(advance, loop) {
            if (l->values[advance->in[1]] == value)
                return vec_variable(l->code, value);
        }
    return value;
}

static void advance_carries(lowering *l, jit_loop loop, vec mask) {
    vec *nexts = NEW(l->memory, vec, (size_t)(loop.end - loop.test));
    FOR_EACH_ADVANCE(advance, loop) {
        const vec next = value_of(l, advance->in[0]);
        nexts[advance - loop.test] = next == l->values[advance->in[1]] ? next : kept(l, loop, next);
    }
    FOR_EACH_ADVANCE(advance, loop) {
        vec_assign(l->code, l->values[advance->in[1]], nexts[advance - loop.test], mask);
    }
}

/* A lane that has left keeps its carries. Those of a map change only in a round that wins. */
static void lower_in_turn(lowering *l, jit_loop loop) {
    vec_code *code = l->code;
    const bool diverges = jit_diverges(&l->variance, loop);
    open_loop open = enter(l, loop, 1);
    const vec round = open.repeats ? vec_variable(code, vec_u32(code, 0)) : vec_u32(code, 0);
    if (diverges && open.repeats)
        l->active = vec_variable(code, l->active);
    l->values[loop.head->out] = round;
    begin_rounds(l, &open);
    lower_between(l, loop.head + 1, loop.test);

    const vec holds = kept(l, loop, condition_of(l, loop));
    const vec running = diverges ? l->active : all_lanes(l);
    advance_carries(l, loop, jit_is_map(loop) ? vec_and(code, running, holds) : running);
    if (!open.repeats) {
        leave(l, &open, any_of(0));
        return;
    }
    vec_assign(code, round, vec_int(code, VEC_IADD, round, vec_u32(code, 1)), 0);
    vec is_done = vec_int(code, VEC_IEQUAL, round, open.count);
    if (loop.head->kind != IR_LEAST)
        is_done = vec_int(code, VEC_OR, is_done,
                          loop.head == l->variance.race ? vec_and(code, holds, l->active) : holds);
    if (diverges)
        vec_assign(code, running, vec_int(code, VEC_AND_NOT, is_done, running), 0);
    leave(l, &open, diverges ? any_of(running) : (vec_condition){VEC_NONE, is_done, false});
}

/* ---- A round to each lane ---- */

/* The lanes whose keys are below those of the round that leads. */
static vec beats_leader(lowering *l, jit_loop map) {
    vec beats = vec_u32(l->code, 0);
    for (int k = map.facts->is_race ? IR_RACE_KEYS : 1; k > 0; k--) {
        const ir_instruction *advance = map.test + k;
        const vec keys[3] = {value_of(l, advance->in[0]), l->values[advance->in[1]]};
        const crocket_type type = ir_type_of(advance);
        beats = vec_and(l->code, vec_arithmetic(l->code, IR_EQUAL, type, keys, false), beats);
        beats =
            vec_int(l->code, VEC_OR, vec_arithmetic(l->code, IR_LESS, type, keys, false), beats);
    }
    return beats;
}

/* A lane's value reaches the others through memory. */
static void take_first_lane(lowering *l, jit_loop map, vec lanes) {
    vec_code *code = l->code;
    const vec_address whole = {VEC_FRAME, .offset = offsetof(jit_frame, saved)};
    const vec_address first = {VEC_FRAME, vec_int(code, VEC_FIRST_WORD, lanes, 0), 4, whole.offset};
    FOR_EACH_ADVANCE(advance, map) {
        vec_access(code, VEC_STORE, 4, whole, value_of(l, advance->in[0]), 0);
        const vec taken =
            vec_access(code, VEC_BROADCAST, vec_size_of(ir_type_of(advance)), first, 0, 0);
        vec_assign(code, l->values[advance->in[1]], taken, 0);
    }
}

/* As if in turn: the first lane that beats the leader takes the lead, until none does. */
static void take_least_lane(lowering *l, jit_loop map, vec lanes) {
    const vec left = vec_variable(l->code, lanes);
    vec_loop(l->code);
    take_first_lane(l, map, left);
    vec_assign(l->code, left, vec_and(l->code, left, beats_leader(l, map)), 0);
    vec_repeat(l->code, any_of(left));
}

/* `left` counts the rounds that have yet to run, or is none. A first map's winner ends them. */
static void choose_winner(lowering *l, jit_loop map, vec left) {
    const vec winners = vec_and(l->code, l->active, condition_of(l, map));
    vec_if(l->code, any_of(winners));
    if (map.head->kind == IR_LEAST) {
        take_least_lane(l, map, winners);
    } else {
        take_first_lane(l, map, winners);
        if (left)
            vec_assign(l->code, left, vec_u32(l->code, 0), 0);
    }
    vec_end(l->code);
}

static void lower_at_once(lowering *l, jit_loop loop) {
    vec_code *code = l->code;
    const ir_variable *count = variable_at(l, loop.head->in[0]);
    const vec lanes = vec_u32(code, vec_lanes(code));
    open_loop open = enter(l, loop, vec_lanes(code));
    const vec left = open.repeats ? vec_variable(code, open.count) : open.count;
    begin_rounds(l, &open);
    if (!count->is_constant || count->cell.u32 % vec_lanes(code))
        l->active = vec_below(code, vec_lane_numbers(code), left);
    const vec first = open.repeats ? vec_int(code, VEC_ISUB, open.count, left) : vec_u32(code, 0);
    l->values[loop.head->out] = vec_int(code, VEC_IADD, vec_lane_numbers(code), first);

    jit_vary_by_round(&l->variance, loop);
    l->is_on_lanes = true;
    lower_between(l, loop.head + 1, loop.test);
    if (jit_is_map(loop))
        choose_winner(l, loop, open.repeats ? left : 0);
    l->is_on_lanes = false;
    jit_stop_varying(&l->variance, loop);

    if (open.repeats)
        vec_assign(code, left, vec_int(code, VEC_ISUB, vec_int(code, VEC_IMAX, left, lanes), lanes),
                   0);
    const vec is_done = vec_int(code, VEC_IEQUAL, left, vec_u32(code, 0));
    leave(l, &open, (vec_condition){VEC_NONE, is_done, false});
}

/* One round alone is faster without the gathers, and can give the lanes to a loop inside it. */
static void lower_both_ways(lowering *l, jit_loop loop) {
    const vec is_long = vec_below(l->code, vec_u32(l->code, 1), value_of(l, loop.head->in[0]));
    vec_if(l->code, (vec_condition){VEC_ANY, is_long, .is_uniform = true});
    lower_at_once(l, loop);
    vec_end(l->code);

    ir_loop once = *loop.facts;
    once.most_rounds = 1;
    loop.facts = &once;
    vec_if(l->code, (vec_condition){VEC_NONE, is_long, .is_uniform = true});
    lower_in_turn(l, loop);
    vec_end(l->code);
}

void lower_loop(lowering *l, jit_loop loop) {
    FOR_EACH_ADVANCE(advance, loop) {
        l->values[advance->in[1]] = vec_variable(l->code, l->values[advance->in[1]]);
    }
    if (l->is_on_lanes || !l->plan->loops[loop.number])
        lower_in_turn(l, loop);
    else if (jit_is_unbounded(loop.facts) && !variable_at(l, loop.head->in[0])->is_constant)
        lower_both_ways(l, loop);
    else
        lower_at_once(l, loop);
}
