/* Chooses how each region splits the team that reaches it. The time of a region, for a team of some
 * width, depends only on what it holds. So the best choices follow by dynamic programming over the
 * tree of regions, with times counted in the instructions of one lane. */
#include "sched/team/passes.h"

#include "ir/bounds.h"
#include "ir/dependence.h"

#include <assert.h>
#include <math.h>

typedef struct {
    uint32_t lanes, groups;
    double time; /* of all its rounds */
} split;

typedef struct {
    uint32_t outer_lanes;
    split best;
} known_split;

/* What a region holds directly. */
typedef struct {
    double work, rounds;
    bool writes_arrays, gives_values;
    ir_node_list arrays, calls, children; /* the last are regions */
    VECTOR(known_split) known;
} region_facts;

typedef struct {
    arena *scratch;
    team_schedule *schedule;
    const ir_graph *graph;
    team_limits limits;
    call_planner *calls;
    const bool *must_synchronize;
    region_facts *facts;
    uint32_t spanning; /* the region that blocks share, or 0 */
} dealer;

/* In instructions: going round a loop, and electing the winner of a map within a warp. */
static const double round_cost = 3, election_cost = 12;

double barrier_cost(uint32_t lanes) {
    return lanes == 1 ? 0 : lanes <= WARP_SIZE ? 3 : 16 + (double)lanes / 64;
}

static void gather_facts(dealer *d) {
    const thread_schedule *order = d->schedule->order;
    for (const thread_step *step = order->steps.at; step < order->steps.at + order->steps.count;
         step++) {
        const ir_node *node = &d->graph->nodes.at[step->node];
        region_facts *own = &d->facts[node->region];
        if (step->kind == STEP_OPEN) {
            PUSH(d->scratch, own->children, node->detail);
            d->facts[node->detail].rounds =
                expected_count(d->graph, &d->graph->regions.at[node->detail]);
        } else if (node->op == IR_ARRAY) {
            PUSH(d->scratch, own->arrays, node->array);
        } else if (node->op == IR_CALL) {
            PUSH(d->scratch, own->calls, node->function);
        } else if (step->kind == STEP_STATEMENT) {
            own->work += step_work(order, step);
        }
        own->writes_arrays |= node->op == IR_WRITE || node->op == IR_CALL;
        if (node->op == IR_RESULT)
            d->facts[ir_get(d->graph, node->args[0])->detail].gives_values = true;
    }
}

/* ---- Times ---- */

static split best_split(dealer *d, uint32_t region, uint32_t outer_lanes);

/* Only the whole team can have the problem's one scratch, so a group's array must fit elsewhere. */
static double time_to_make(const dealer *d, const ir_array *array, uint32_t lanes) {
    double elements = (double)array->rows * array->columns, teams = (double)d->limits.lanes / lanes;
    bool fits = lanes == d->limits.lanes || elements <= MOST_COPIED_ELEMENTS;
    if (lanes == 1)
        fits |= elements <= MOST_LOCAL_ELEMENTS || array->is_local;
    else
        fits |= teams * cells_of_array(array, array->columns) <= (double)d->limits.most_cells;
    return !fits ? INFINITY : array->is_written_first ? 0 : ceil(elements / lanes);
}

static double time_to_call(dealer *d, uint32_t function, uint32_t lanes) {
    call_choice choice = choose_call(d->calls, function, lanes);
    if (choice.uses_scratch && lanes < d->limits.lanes)
        return INFINITY;
    return time_of_call(&choice, lanes) + barrier_cost(lanes);
}

static double time_of_round(dealer *d, uint32_t region, uint32_t lanes) {
    const region_facts *own = &d->facts[region];
    double time = own->work + (own->writes_arrays ? barrier_cost(lanes) : 0);
    for (uint32_t i = 0; i < own->arrays.count; i++)
        time += time_to_make(d, &d->graph->arrays.at[own->arrays.at[i]], lanes);
    for (uint32_t i = 0; i < own->calls.count; i++)
        time += time_to_call(d, own->calls.at[i], lanes);
    for (uint32_t i = 0; i < own->children.count; i++)
        time += best_split(d, own->children.at[i], lanes).time;
    return time;
}

static split split_of(dealer *d, uint32_t id, uint32_t outer_lanes, uint32_t lanes) {
    const ir_region *region = &d->graph->regions.at[id];
    bool is_parallel = ir_is_map(region) || region->kind == IR_EACH;
    assert(lanes);
    uint32_t groups = is_parallel ? outer_lanes / lanes : 1;
    double rounds = rounds_for_each(d->facts[id].rounds,
                                    (double)groups * (id == d->spanning ? region->most_blocks : 1));
    double time = rounds * (round_cost + time_of_round(d, id, lanes));
    if (lanes < outer_lanes && can_synchronize(outer_lanes, d->limits.lanes))
        time += barrier_cost(outer_lanes) + (ir_is_map(region) ? election_cost : 0);
    return (split){lanes, groups, time};
}

/* ---- The choices ---- */

/* A later offer must be clearly better, since the times are rough. */
static void offer(dealer *d, uint32_t id, uint32_t outer_lanes, uint32_t lanes, split *best) {
    split choice = split_of(d, id, outer_lanes, lanes < outer_lanes ? lanes : outer_lanes);
    if (!best->lanes || choice.time < 0.97 * best->time)
        *best = choice;
}

static void offer_parts_of_warp(dealer *d, uint32_t id, uint32_t outer_lanes, split *best) {
    for (uint32_t lanes = 2; lanes <= WARP_SIZE && lanes < outer_lanes; lanes *= 2)
        offer(d, id, outer_lanes, lanes, best);
    offer(d, id, outer_lanes, outer_lanes, best);
}

/* Groups that never wait for one another may have any width: that of an inner each, or an even
 * share of it. */
static void offer_any_width(dealer *d, uint32_t id, uint32_t outer_lanes, split *best) {
    enum { MOST_SHARES = 8 };
    const region_facts *own = &d->facts[id];
    for (uint32_t i = 0; i < own->children.count; i++)
        for (uint32_t shares = 1; shares <= MOST_SHARES; shares++) {
            uint32_t child = own->children.at[i];
            double lanes = ceil(d->facts[child].rounds / shares);
            if (d->graph->regions.at[child].kind == IR_EACH && 2 * lanes <= outer_lanes)
                offer(d, id, outer_lanes, (uint32_t)lanes, best);
        }
}

static split choose_split(dealer *d, uint32_t id, uint32_t outer_lanes) {
    const ir_region *region = &d->graph->regions.at[id];
    bool is_parallel = ir_is_map(region) || region->kind == IR_EACH,
         synchronizes = can_synchronize(outer_lanes, d->limits.lanes);
    split best = {0};
    if (!is_parallel || (ir_is_map(region) && !synchronizes) || ir_kept_array(d->graph, region)) {
        offer(d, id, outer_lanes, outer_lanes, &best);
        if (is_parallel || d->facts[id].gives_values || !synchronizes)
            return best;
        offer(d, id, outer_lanes, WARP_SIZE, &best); /* the other lanes need nothing from it */
        offer(d, id, outer_lanes, 1, &best);
        return best;
    }
    offer(d, id, outer_lanes, 1, &best);
    /* A map whose count is unknown may well have a round for every lane. */
    bool is_unknown = ir_is_map(region) && ir_most_rounds(d->graph, region) > IR_MAX_ARRAY_ELEMENTS;
    if (!synchronizes || (is_unknown && best.time < INFINITY))
        return best;
    offer_parts_of_warp(d, id, outer_lanes, &best);
    if (region->kind == IR_EACH && !d->must_synchronize[id])
        offer_any_width(d, id, outer_lanes, &best);
    return best;
}

static split best_split(dealer *d, uint32_t region, uint32_t outer_lanes) {
    region_facts *own = &d->facts[region];
    for (uint32_t i = 0; i < own->known.count; i++)
        if (own->known.at[i].outer_lanes == outer_lanes)
            return own->known.at[i].best;
    known_split fresh = {outer_lanes, choose_split(d, region, outer_lanes)};
    PUSH(d->scratch, own->known, fresh);
    return fresh.best;
}

/* ---- Several blocks ---- */

static bool writes_outer_arrays(const ir_outline *outline, const ir_region *region) {
    for (uint32_t c = 0; c < region->carries.count; c++) {
        ir_value carry = region->carries.at[c];
        const ir_node *node = ir_get(outline->graph, carry);
        if (ir_is_live(outline, carry) && node->array && node->args[1] != carry)
            return true;
    }
    return false;
}

/* Every block repeats what comes before the region, though only the first stores anything. Only the
 * last to finish goes on. So the region may leave nothing in arrays but what a race keeps, and may
 * not store to a port that was stored to before it. */
static uint32_t find_spanning(const dealer *d) {
    const thread_schedule *order = d->schedule->order;
    uint64_t stored_before = 0, stored = 0; /* sets of ports */
    for (const thread_step *step = order->steps.at; step < order->steps.at + order->steps.count;
         step++) {
        const ir_node *node = &d->graph->nodes.at[step->node];
        stored |= is_store(node) ? 1ULL << node->detail : 0;
        if (node->region || step->kind == STEP_OPEN)
            continue;
        const ir_region *region =
            &d->graph->regions.at[step->kind == STEP_CLOSE ? node->detail : 0];
        if (region->most_blocks > 1 && !(stored & stored_before) &&
            (region->is_race || !writes_outer_arrays(order->outline, region)))
            return node->detail;
        stored_before |= stored;
        stored = 0;
    }
    return 0;
}

void choose_dealing(arena *scratch, team_schedule *schedule, team_limits limits,
                    call_planner *calls, const bool *must_synchronize) {
    const thread_schedule *order = schedule->order;
    const ir_graph *graph = order->outline->graph;
    dealer d = {scratch,
                schedule,
                graph,
                limits,
                calls,
                must_synchronize,
                .facts = NEW(scratch, region_facts, graph->regions.count)};
    gather_facts(&d);
    d.spanning = limits.may_span_blocks ? find_spanning(&d) : 0;
    schedule->most_blocks = d.spanning ? graph->regions.at[d.spanning].most_blocks : 1;
    schedule->races_in_turn = d.spanning && ir_kept_array(graph, &graph->regions.at[d.spanning]);
    schedule->regions[0] = (region_team){limits.lanes, 1, 1, false};
    for (uint32_t s = 0; s < order->steps.count; s++) {
        const ir_node *node = &graph->nodes.at[order->steps.at[s].node];
        const region_team *outer = &schedule->regions[node->region];
        if (node->op == IR_CALL) {
            call_choice call = choose_call(calls, node->function, outer->lanes);
            schedule->steps[s].joint = call.joint;
            if (call.uses_scratch) /* all calls share the one area, so any cell of it stands for all
                                    */
                schedule->steps[s].scratch =
                    (storage){IN_SCRATCH, scratch_layout_of(graph).callees, .size = 1};
        }
        if (order->steps.at[s].kind != STEP_OPEN)
            continue;
        split best = best_split(&d, node->detail, outer->lanes);
        schedule->regions[node->detail] = (region_team){
            best.lanes, best.groups, outer->teams * best.groups, node->detail == d.spanning};
    }
}
