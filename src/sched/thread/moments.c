#include "sched/thread/moments.h"

/* From the most significant field down: how many ordered effects came before; the branch that hangs
 * from the world; how often the tour has been round that branch; and the place in the tour. */
enum { ROUND_SHIFT = 11, BRANCH_SHIFT = 29, EPOCH_SHIFT = 39 };
_Static_assert(2 * CROCKET_MAX_MOVING_JOINTS < 1 << ROUND_SHIFT, "a tour fits its field");

static const moment one_round = (moment)1 << ROUND_SHIFT, one_branch = (moment)1 << BRANCH_SHIFT;

typedef struct {
    const ir_outline *outline;
    const ir_graph *graph;
    const bool *port_is_ordered;
    moment *entering, *leaving; /* by joint */
    moment *moments;            /* by node */
} tour;

static moment earlier(moment a, moment b) {
    return a < b ? a : b;
}

static void plan_stops(arena *memory, tour *t) {
    const ir_domain *tree = &t->graph->domains.at[IR_JOINT_DOMAIN];
    t->entering = NEW(memory, moment, tree->count);
    t->leaving = NEW(memory, moment, tree->count);
    moment branch = 0, place = 1;
    int at = -1;
    for (int j = 0; j <= (int)tree->count; j++) {
        int parent = j < (int)tree->count ? tree->parents[j] : -1;
        for (; at != parent; at = tree->parents[at])
            t->leaving[at] = branch << BRANCH_SHIFT | place++;
        branch += parent < 0;
        if (j < (int)tree->count)
            t->entering[at = j] = branch << BRANCH_SHIFT | place++;
    }
}

/* The first time that the tour is at `stop`, and not before `ready`. */
static moment next_visit(moment stop, moment ready) {
    moment first = ready >> EPOCH_SHIFT << EPOCH_SHIFT | stop;
    if (first >= ready)
        return first;
    if (first >> BRANCH_SHIFT != ready >> BRANCH_SHIFT) /* it waits for a later branch */
        return ready;
    moment same_round = ready - ready % one_round + stop % one_round;
    return same_round >= ready ? same_round : same_round + one_round;
}

static bool is_effect(const tour *t, const ir_node *node) {
    return node->op == IR_END || (node->op == IR_STORE && t->port_is_ordered[node->detail]);
}

static bool has_a_stop(const ir_node *node) {
    return is_tagged(node) && node->op != IR_END && node->op != IR_STORE;
}

static moment operands_ready(const tour *t, const ir_node *node) {
    moment ready = 0;
    for (uint32_t i = 0; node->op != IR_CARRY && i < ir_operand_count(t->graph, node); i++) {
        uint32_t operand = ir_number(ir_operand(t->graph, node, i));
        if (t->graph->nodes.at[operand].region == node->region && t->moments[operand] > ready)
            ready = t->moments[operand];
    }
    return ready;
}

static void take_first_rounds(tour *t, uint32_t region) {
    moment epoch = 0;
    FOR_EACH_MEMBER (member, t->outline, region) {
        const ir_node *node = &t->graph->nodes.at[*member];
        moment when = operands_ready(t, node);
        if (is_effect(t, node)) {
            when = epoch += (moment)1 << EPOCH_SHIFT;
        } else if (has_a_stop(node)) {
            const moment *stops = node->tag.pass == CROCKET_FORWARD ? t->entering : t->leaving;
            when = next_visit(stops[node->tag.joint], when > epoch ? when : epoch);
        }
        t->moments[*member] = when;
        if (node->op == IR_END)
            take_first_rounds(t, node->detail);
    }
}

/* Outside loops, moves nodes by whole rounds toward their users, and at most to the last round. */
static void take_last_rounds(arena *memory, tour *t) {
    const ir_graph *graph = t->graph;
    moment *deadlines = NEW(memory, moment, graph->nodes.count), end_of_last = 0;
    FOR_EACH_MEMBER (member, t->outline, 0) {
        deadlines[*member] = UINT64_MAX;
        moment end_of_own = t->moments[*member] % one_branch | (one_round - 1);
        end_of_last = end_of_own > end_of_last ? end_of_own : end_of_last;
    }
    for (uint32_t n = graph->nodes.count - 1; n > 0; n--) {
        const ir_node *node = &graph->nodes.at[n];
        if (node->region || !t->outline->live[n])
            continue;
        moment *when = &t->moments[n];
        moment latest = earlier(deadlines[n], *when - *when % one_branch + end_of_last);
        if (has_a_stop(node) && latest > *when)
            *when += (latest - *when) / one_round * one_round;
        moment needed = has_a_stop(node) || is_effect(t, node) ? *when : deadlines[n];
        for (uint32_t i = 0; i < ir_operand_count(graph, node); i++) {
            uint32_t operand = ir_number(ir_operand(graph, node, i));
            deadlines[operand] = earlier(deadlines[operand], needed);
        }
    }
    FOR_EACH_MEMBER (member, t->outline, 0) {
        const ir_node *node = &graph->nodes.at[*member];
        if (!has_a_stop(node) && !is_effect(t, node))
            t->moments[*member] = operands_ready(t, node);
    }
}

const moment *find_moments(arena *memory, const ir_outline *outline, const bool *port_is_ordered,
                           round_choice choice) {
    tour t = {outline, outline->graph, port_is_ordered,
              .moments = NEW(memory, moment, outline->graph->nodes.count)};
    plan_stops(memory, &t);
    take_first_rounds(&t, 0);
    if (choice == LAST_ROUND)
        take_last_rounds(memory, &t);
    return t.moments;
}
