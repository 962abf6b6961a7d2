/* Unrolling gives the nodes one field after another: every joint's velocity, then every joint's
 * force, and so on. In that order, whole fields are live at once. So a thread follows a depth-first
 * tour of the robot instead, which needs only the values on the path from the root. A node that is
 * tagged forward runs when the tour enters its joint, and one tagged backward when the tour leaves.
 *
 * Joint 0 carries joints 1 and 2. Velocities v go down the tree, forces f come up, and then
 * accelerations a, which need the root's force, go down again:
 *
 *     stop     enter 0   enter 1   leave 1   enter 2   leave 2   leave 0
 *     lap 0    v0        v1        f1        v2        f2        f0
 *     lap 1    a0        a1                  a2
 *
 * a0 needs f0, so it waits until the tour comes to its stop again. If only a1 needed v1, then v1
 * could run in either lap: lap_choice says in which.
 *
 * Effects (loops, and stores that must keep their order) run in the order of the graph. Each one
 * starts a new tour for the tagged nodes that follow it. A write to an array starts none, so that a
 * joint's results can be written at its stop; but it stays after the effect before it. */
#include "sched/thread/tour.h"

/* A time's fields, from the most significant down: how many effects came before; the branch that
 * hangs from the world; the lap of that branch; and the stop on the lap. */
enum { LAP_SHIFT = 11, BRANCH_SHIFT = 29, EFFECT_SHIFT = 39 };
_Static_assert(2 * CROCKET_MAX_MOVING_JOINTS < 1 << LAP_SHIFT, "a tour fits its field");

static const tour_time one_lap = (tour_time)1 << LAP_SHIFT,
                       one_branch = (tour_time)1 << BRANCH_SHIFT;

typedef struct {
    const ir_outline *outline;
    const ir_graph *graph;
    const ir_dependences *dependences;
    tour_time *entering, *leaving; /* by joint */
    tour_time *times;              /* by node */
} tour;

static tour_time earlier(tour_time a, tour_time b) {
    return a < b ? a : b;
}

static tour_time later(tour_time a, tour_time b) {
    return a > b ? a : b;
}

static void plan_stops(arena *memory, tour *t) {
    const ir_domain *tree = &t->graph->domains.at[IR_JOINT_DOMAIN];
    t->entering = NEW(memory, tour_time, tree->count);
    t->leaving = NEW(memory, tour_time, tree->count);
    tour_time branch = 0, place = 1;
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
static tour_time next_visit(tour_time stop, tour_time ready) {
    tour_time first = ready >> EFFECT_SHIFT << EFFECT_SHIFT | stop;
    if (first >= ready)
        return first;
    if (first >> BRANCH_SHIFT != ready >> BRANCH_SHIFT) /* it waits for a later branch */
        return ready;
    tour_time same_lap = ready - ready % one_lap + stop % one_lap;
    return same_lap >= ready ? same_lap : same_lap + one_lap;
}

static bool is_effect(const tour *t, uint32_t n) {
    const ir_node *node = &t->graph->nodes.at[n];
    return node->op == IR_END || (is_store(node) && t->dependences->is_ordered[n]);
}

static tour_time operands_ready(const tour *t, const ir_node *node) {
    tour_time ready = 0;
    for (uint32_t i = 0; node->op != IR_CARRY && i < ir_operand_count(t->graph, node); i++) {
        uint32_t operand = ir_number(ir_operand(t->graph, node, i));
        if (t->graph->nodes.at[operand].region == node->region && t->times[operand] > ready)
            ready = t->times[operand];
    }
    return ready;
}

static void take_first_laps(tour *t, uint32_t region) {
    tour_time last_effect = 0;
    FOR_EACH_MEMBER (member, t->outline, region) {
        const ir_node *node = &t->graph->nodes.at[*member];
        tour_time when = operands_ready(t, node);
        if (is_effect(t, *member)) {
            when = last_effect += (tour_time)1 << EFFECT_SHIFT;
        } else if (has_a_stop(node)) {
            const tour_time *stops = node->tag.pass == CROCKET_FORWARD ? t->entering : t->leaving;
            when = next_visit(stops[node->tag.joint], later(when, last_effect));
        } else if (changes_arrays(node)) {
            when = later(when, last_effect);
        }
        t->times[*member] = when;
        if (node->op == IR_END)
            take_first_laps(t, node->detail);
    }
}

/* Outside loops, moves nodes by whole laps toward their users, and at most to the last lap. */
static void take_last_laps(arena *memory, tour *t) {
    const ir_graph *graph = t->graph;
    tour_time *deadlines = NEW(memory, tour_time, graph->nodes.count), end_of_last = 0;
    FOR_EACH_MEMBER (member, t->outline, 0) {
        deadlines[*member] = UINT64_MAX;
        tour_time end_of_own = t->times[*member] % one_branch | (one_lap - 1);
        end_of_last = later(end_of_own, end_of_last);
    }
    for (uint32_t n = graph->nodes.count - 1; n > 0; n--) {
        const ir_node *node = &graph->nodes.at[n];
        if (node->region || !t->outline->live[n])
            continue;
        tour_time *when = &t->times[n];
        tour_time latest = earlier(deadlines[n], *when - *when % one_branch + end_of_last);
        if (has_a_stop(node) && latest > *when)
            *when += (latest - *when) / one_lap * one_lap;
        tour_time needed = has_a_stop(node) || is_effect(t, n) ? *when : deadlines[n];
        for (uint32_t i = 0; i < ir_operand_count(graph, node); i++) {
            uint32_t operand = ir_number(ir_operand(graph, node, i));
            deadlines[operand] = earlier(deadlines[operand], needed);
        }
    }
    FOR_EACH_MEMBER (member, t->outline, 0) {
        const ir_node *node = &graph->nodes.at[*member];
        if (!has_a_stop(node) && !is_effect(t, *member))
            t->times[*member] = later(t->times[*member], operands_ready(t, node));
    }
}

const tour_time *tour_times(arena *memory, const ir_outline *outline,
                            const ir_dependences *dependences, lap_choice choice) {
    tour t = {outline, outline->graph, dependences,
              .times = NEW(memory, tour_time, outline->graph->nodes.count)};
    plan_stops(memory, &t);
    take_first_laps(&t, 0);
    if (choice == LAST_LAP)
        take_last_laps(memory, &t);
    return t.times;
}
