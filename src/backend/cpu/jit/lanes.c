/* A cost model in instructions. Of nested maps only one can have the lanes: in a planner, the rays
 * or the pieces of each ray. The cheaper wins, which is the one whose lanes fill up, stay together
 * and gather least. */
#include "backend/cpu/jit/lanes.h"

#include <math.h>

/* Where the trace does not say. Most loops of unknown length go through what is left after a test,
 * and guessing more for each would let the deepest nest outweigh all else. */
enum { LARGEST_BOUND = 4096, SHARED_ROUNDS = 16, OTHER_ROUNDS = 2, ROUND_OVERHEAD = 4 };

/* How much longer the slowest lane stays in a loop than the average one, and how much more often
 * some lane takes a branch than a given one does. */
static const double straggling = 1.2, disagreement = 2;

/* In turn, a racer runs on until it wins. Side by side, all stop as soon as any has. */
static const double racing = 0.5;

typedef struct {
    jit_variance variance;
    unsigned lanes;
    jit_lane_plan plan;
} planner;

bool jit_is_unbounded(const ir_loop *loop) {
    return loop->usual_rounds == 0 && loop->most_rounds > LARGEST_BOUND;
}

static double rounds_of(const planner *p, jit_loop loop) {
    const ir_variable *count = &p->variance.listing->variables.at[loop.head->in[0]];
    const bool may_stop =
        loop.test->in[0] && !p->variance.listing->variables.at[loop.test->in[0]].is_constant;
    if (loop.facts->usual_rounds > 0)
        return loop.facts->usual_rounds;
    if (count->is_constant && (!may_stop || jit_is_map(loop)))
        return count->cell.u32;
    if (loop.facts->kind == IR_IF)
        return 0.5;
    const bool is_wide = loop.facts->can_share_rounds && !jit_is_unbounded(loop.facts);
    return fmin(loop.facts->most_rounds, is_wide ? SHARED_ROUNDS : OTHER_ROUNDS);
}

static double work_of(const planner *p, const ir_instruction *at) {
    const bool *varies = p->variance.variables;
    const bool is_scattered = varies[at->in[0]] || varies[at->in[1]];
    switch (ir_op_of(at)) {
    case IR_LOAD:
    case IR_READ:
    case IR_READ_UNIFORM:
    case IR_PICK: return is_scattered ? 2 + 2 * p->lanes : 2;
    case IR_STORE: return varies[at->in[0]] ? 4 * p->lanes : 2;
    case IR_WRITE:
    case IR_WRITE_UNIFORM: return is_scattered ? 4 * p->lanes : 2;
    case IR_DIVIDE:
    case IR_ROOT:
    case IR_RECIPROCAL:
    case IR_RECIPROCAL_ROOT: return 8;
    case IR_SINE:
    case IR_COSINE:
    case IR_ARCTANGENT:
    case IR_EXP:
    case IR_LOG: return 16;
    default: return 1;
    }
}

static double work_between(planner *p, const ir_instruction *begin, const ir_instruction *end,
                           bool has_free_lanes);

static double work_of_round(planner *p, jit_loop loop, bool has_free_lanes) {
    return work_between(p, loop.head + 1, loop.end, has_free_lanes) + ROUND_OVERHEAD;
}

static double work_with_rounds_on_lanes(planner *p, jit_loop loop) {
    jit_vary_by_round(&p->variance, loop);
    const double work = work_of_round(p, loop, false) + (jit_is_map(loop) ? 4 : 1) * ROUND_OVERHEAD;
    jit_stop_varying(&p->variance, loop);
    return ceil(rounds_of(p, loop) / p->lanes) * work * (loop.facts->is_race ? racing : 1);
}

static double work_of_loop(planner *p, jit_loop loop, bool has_free_lanes) {
    double rounds = rounds_of(p, loop);
    if (jit_diverges(&p->variance, loop))
        rounds = rounds < 1 ? fmin(1, disagreement * rounds) : straggling * rounds;
    const double in_turn = rounds * work_of_round(p, loop, has_free_lanes);
    if (!has_free_lanes || !loop.facts->can_share_rounds || loop.facts->most_rounds < 2)
        return in_turn;
    const double at_once = work_with_rounds_on_lanes(p, loop);
    p->plan.loops[loop.number] = at_once < in_turn;
    return fmin(at_once, in_turn);
}

static double work_between(planner *p, const ir_instruction *begin, const ir_instruction *end,
                           bool has_free_lanes) {
    double work = 0;
    for (const ir_instruction *at = begin; at < end; at++) {
        if (ir_op_of(at) != IR_RUN_LOOP) {
            work += work_of(p, at);
            continue;
        }
        work += work_of_loop(p, jit_loop_at(p->variance.listing, at), has_free_lanes);
        at += at->detail;
    }
    return work;
}

static jit_lane_plan make_plan(arena *memory, const ir_listing *listing, unsigned lanes,
                               uint64_t ports) {
    planner p = {jit_variance_new(memory, listing), lanes,
                 .plan = {ports, NEW(memory, bool, listing->loops.count), .work = 0}};
    const ir_instruction *first = listing->code->instructions.at,
                         *end = first + listing->code->instructions.count;
    p.plan.scalar_work = work_between(&p, first, end, false);
    if (ports)
        jit_vary_by_problem(&p.variance, ports);
    p.plan.work = work_between(&p, first, end, !ports) / (ports ? lanes : 1);
    return p.plan;
}

jit_lane_plan jit_plan_rounds(arena *memory, const ir_listing *listing, unsigned lanes) {
    return make_plan(memory, listing, lanes, 0);
}

jit_lane_plan jit_plan_problems(arena *memory, const ir_listing *listing, unsigned lanes,
                                uint64_t ports) {
    return make_plan(memory, listing, lanes, ports);
}
