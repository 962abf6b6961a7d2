/* A node that is tagged with a joint is at home with that joint's limb, and any other with its
 * operands, or else with its users. What joins two limbs is the trunk's. */
#include "sched/split/limbs.h"

#include <math.h>

/* Per round, what the other limbs must take off the busiest one's hands to pay for the barriers. */
enum { WORTH_SHARING = 100 };

/* A subtree that forks is still one limb, such as an arm with its hand, if it is this small. */
static const double largest_forked_limb = 0.4;

typedef struct {
    arena *scratch;
    const thread_schedule *order;
    const ir_graph *graph;
    limb_map *map;
    uint32_t *of_joints;
    bool *is_open;     /* by node: whether its users are to choose its home */
    bool *joins_limbs; /* by node */
} finder;

uint32_t end_of_unit(const thread_step *steps, uint32_t position) {
    int depth = 0;
    do {
        depth += (steps[position].kind == STEP_OPEN) - (steps[position].kind == STEP_CLOSE);
        position++;
    } while (depth);
    return position;
}

bool is_boundary(const limb_map *limbs, const ir_graph *graph, const thread_step *step) {
    return limbs && step->kind != STEP_STATEMENT &&
           limbs->is_shared[graph->nodes.at[step->node].detail];
}

static void divide_robot(finder *f) {
    const ir_domain *tree = &f->graph->domains.at[IR_JOINT_DOMAIN];
    uint32_t *sizes = NEW(f->scratch, uint32_t, tree->count),
             *depths = NEW(f->scratch, uint32_t, tree->count);
    for (uint32_t j = tree->count; j-- > 0;) {
        sizes[j]++;
        depths[j]++;
        int parent = tree->parents[j];
        if (parent >= 0) {
            sizes[parent] += sizes[j];
            depths[parent] = depths[j] > depths[parent] ? depths[j] : depths[parent];
        }
    }
    f->of_joints = NEW(f->scratch, uint32_t, tree->count);
    f->map->home_count = FIRST_LIMB;
    for (uint32_t j = 0; j < tree->count; j++) {
        uint32_t above = tree->parents[j] < 0 ? ON_TRUNK : f->of_joints[tree->parents[j]];
        bool is_limb = sizes[j] == depths[j] || sizes[j] <= largest_forked_limb * tree->count;
        f->of_joints[j] = above == ON_TRUNK && is_limb ? f->map->home_count++ : above;
    }
}

/* ---- Homes ---- */

static void note_array(void *context, ir_value version, uint32_t position) {
    (void)version;
    (void)position;
    *(bool *)context = true;
}

static bool touches_arrays(const finder *f, const thread_step *step) {
    bool touches = f->graph->nodes.at[step->node].op == IR_CALL;
    visit_versions(f->order->outline, step, note_array, &touches, 0);
    return touches;
}

/* What a loop carries is at home where it starts. */
static uint32_t source_of(const ir_graph *graph, ir_value value) {
    while (ir_get(graph, value)->op == IR_CARRY)
        value = ir_get(graph, value)->args[0];
    return ir_number(value);
}

/* A limb's node that needs only the trunk's values may serve other limbs too. So its users choose
 * its home, as they do for one that joins limbs, and for all that follows from that. */
static void follow_operands(finder *f, uint32_t n) {
    const ir_node *node = &f->graph->nodes.at[n];
    uint32_t tagged = node->tag.joint >= 0 ? f->of_joints[node->tag.joint] : NO_HOME,
             home = NO_HOME;
    bool joins_limbs = false, needs_only_trunk = true;
    for (uint32_t i = 0; i < ir_operand_count(f->graph, node); i++) {
        ir_value operand = ir_operand(f->graph, node, i);
        uint32_t other = f->map->homes[source_of(f->graph, operand)];
        joins_limbs |= f->joins_limbs[ir_number(operand)] ||
                       (home >= FIRST_LIMB && other >= FIRST_LIMB && other != home);
        needs_only_trunk &= other == ON_TRUNK || !operand || ir_is_constant(f->graph, operand);
        home = other > home ? other : home;
    }
    f->joins_limbs[n] = joins_limbs && !tagged;
    f->is_open[n] = f->joins_limbs[n] || (needs_only_trunk && tagged >= FIRST_LIMB);
    f->map->homes[n] = f->is_open[n] ? ON_TRUNK : tagged ? tagged : home;
}

static void pass_forward(finder *f) {
    for (const thread_step *step = f->order->steps.at;
         step < f->order->steps.at + f->order->steps.count; step++) {
        const ir_node *node = &f->graph->nodes.at[step->node];
        uint32_t *home = &f->map->homes[step->node];
        if (step->kind != STEP_STATEMENT)
            continue;
        if (touches_arrays(f, step)) {
            *home = WITH_ARRAYS;
        } else if (node->op == IR_RESULT) {
            const ir_node *carry = ir_get(f->graph, node->args[1]);
            *home = f->map->homes[source_of(f->graph, carry->args[1])];
            f->is_open[step->node] = *home == WITH_ARRAYS;
        } else {
            follow_operands(f, step->node);
        }
    }
}

static void note_user(void *homes_of_users, ir_value value, uint32_t home) {
    uint32_t *wanted = (uint32_t *)homes_of_users + ir_number(value);
    *wanted = *wanted && *wanted != home ? ON_TRUNK : home;
}

static void pass_through_carries(const ir_graph *graph, const thread_step *step, uint32_t *wanted) {
    const ir_region *loop = &graph->regions.at[graph->nodes.at[step->node].detail];
    for (const ir_value *carry = loop->carries.at; carry < loop->carries.at + loop->carries.count;
         carry++)
        if (wanted[ir_number(*carry)])
            note_user(wanted, ir_get(graph, *carry)->args[step->kind == STEP_CLOSE],
                      wanted[ir_number(*carry)]);
}

static void pass_backward(finder *f) {
    uint32_t *wanted = NEW(f->scratch, uint32_t, f->graph->nodes.count);
    for (uint32_t p = f->order->steps.count; p-- > 0;) {
        const thread_step *step = &f->order->steps.at[p];
        uint32_t *home = &f->map->homes[step->node];
        if (step->kind != STEP_STATEMENT) {
            pass_through_carries(f->graph, step, wanted);
            continue;
        }
        if (!*home || f->is_open[step->node])
            *home = wanted[step->node] ? wanted[step->node] : ON_TRUNK;
        visit_uses(f->order->outline, step, note_user, wanted, *home);
    }
}

/* ---- Loops ---- */

static double work_at(const finder *f, uint32_t position) {
    const thread_step *step = &f->order->steps.at[position];
    return step_work(f->order, step) *
           expected_rounds(f->graph, f->graph->nodes.at[step->node].region);
}

/* Gives the busiest home among the steps, and in `spare` the work of the other limbs. */
static uint32_t busiest_home(const finder *f, uint32_t begin, uint32_t end, double *spare) {
    double *work = NEW(f->scratch, double, f->map->home_count), busiest_limb = 0;
    uint32_t busiest = ON_TRUNK;
    for (uint32_t p = begin; p < end; p++)
        work[f->map->homes[f->order->steps.at[p].node]] += work_at(f, p);
    *spare = 0;
    for (uint32_t home = FIRST_LIMB; home < f->map->home_count; home++) {
        *spare += work[home];
        busiest_limb = fmax(busiest_limb, work[home]);
        busiest = work[home] > work[busiest] ? home : busiest;
    }
    *spare -= busiest_limb;
    return busiest;
}

/* An array lies in one thread's memory, so a loop that touches one is with the arrays. */
static void keep_together(finder *f, uint32_t begin, uint32_t end, uint32_t home) {
    for (uint32_t p = begin; p < end; p++)
        home = touches_arrays(f, &f->order->steps.at[p]) ? WITH_ARRAYS : home;
    for (uint32_t p = begin; p < end; p++)
        f->map->homes[f->order->steps.at[p].node] = home;
}

/* By region: its results that limbs want. A branch on one warp must send them even if it is not
 * taken. */
static const uint32_t *count_results(const finder *f) {
    uint32_t *counts = NEW(f->scratch, uint32_t, f->graph->regions.count);
    for (uint32_t n = 1; n < f->graph->nodes.count; n++)
        if (f->graph->nodes.at[n].op == IR_RESULT && f->map->homes[n] >= FIRST_LIMB)
            counts[ir_get(f->graph, f->graph->nodes.at[n].args[0])->detail]++;
    return counts;
}

static bool choose_shared_loops(finder *f) {
    const uint32_t *results = count_results(f);
    bool has_any = false;
    for (uint32_t p = 0; p < f->order->steps.count; p++) {
        if (f->order->steps.at[p].kind != STEP_OPEN)
            continue;
        uint32_t id = f->graph->nodes.at[f->order->steps.at[p].node].detail,
                 end = end_of_unit(f->order->steps.at, p);
        ir_region_kind kind = f->graph->regions.at[id].kind;
        double spare;
        uint32_t home = busiest_home(f, p, end, &spare);
        spare = spare / expected_rounds(f->graph, id) + (kind == IR_IF ? results[id] : 0);
        if ((kind == IR_LOOP || kind == IR_IF) && spare >= WORTH_SHARING) {
            has_any = f->map->is_shared[id] = true;
        } else {
            keep_together(f, p, end, home);
            p = end - 1;
        }
    }
    return has_any;
}

const limb_map *map_limbs(arena *memory, const thread_schedule *order) {
    const ir_graph *graph = order->outline->graph;
    finder f = {arena_child(memory), order, graph, .map = NEW(memory, limb_map, 1)};
    f.map->homes = NEW(memory, uint32_t, graph->nodes.count);
    f.map->is_shared = NEW(memory, bool, graph->regions.count);
    f.joins_limbs = NEW(f.scratch, bool, graph->nodes.count);
    f.is_open = NEW(f.scratch, bool, graph->nodes.count);
    divide_robot(&f);
    pass_forward(&f);
    pass_backward(&f);
    bool has_any = choose_shared_loops(&f);
    f.map->work = NEW(memory, double, f.map->home_count);
    for (uint32_t p = 0; p < order->steps.count; p++)
        f.map->work[f.map->homes[order->steps.at[p].node]] += work_at(&f, p);
    arena_destroy(f.scratch);
    return has_any ? f.map : NULL;
}

/* The heaviest first, each to the warp with the least so far. The trunk comes last, since the limbs
 * mostly wait while it works. */
const uint32_t *warps_of_homes(arena *memory, const limb_map *limbs, uint32_t warps) {
    uint32_t *chosen = NEW(memory, uint32_t, limbs->home_count);
    bool *is_placed = NEW(memory, bool, limbs->home_count);
    double loads[MAX_WARPS] = {0};
    for (uint32_t placed = WITH_ARRAYS; placed < limbs->home_count; placed++) {
        uint32_t home = ON_TRUNK, warp = 0;
        for (uint32_t other = WITH_ARRAYS; other < limbs->home_count; other++)
            if (!is_placed[other] && other != ON_TRUNK &&
                (home == ON_TRUNK || limbs->work[other] > limbs->work[home]))
                home = other;
        for (uint32_t other = 1; other < warps; other++)
            warp = loads[other] < loads[warp] ? other : warp;
        is_placed[home] = true;
        chosen[home] = warp;
        loads[warp] += limbs->work[home];
    }
    return chosen;
}
