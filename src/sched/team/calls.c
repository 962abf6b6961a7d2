/* Each function is unrolled or left rolled, to suit the lanes that reach its call. */
#include "sched/team/passes.h"

#include "ir/passes/unroll.h"
#include "sched/cells.h"
#include "sched/thread_order.h"

typedef struct {
    uint32_t lanes;
    call_choice choice;
} known_choice;

typedef struct {
    const thread_schedule *order; /* null until it is needed */
    VECTOR(known_choice) known;
} callee;

struct call_planner {
    arena *memory;
    const ir_graph *graph;
    team_limits limits;
    callee *callees; /* by function */
};

call_planner *call_planner_new(arena *memory, const ir_graph *graph, team_limits limits) {
    call_planner planner = {memory, graph, limits, NEW(memory, callee, graph->functions.count)};
    return arena_copy(memory, &planner, 1, sizeof planner);
}

const thread_schedule *order_of_function(arena *memory, const ir_function *function) {
    return best_thread_order(memory, ir_unroll(memory, function->body), 0);
}

bool suits_lanes(const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (outline->live[n] &&
            (node->array || node->op == IR_CALL || graph->regions.at[node->region].kind == IR_EACH))
            return false;
    }
    return true;
}

/* A lane on an item waits about twice as long for an instruction as a thread in unrolled code. */
double time_of_call(const call_choice *choice, uint32_t lanes) {
    double per_instruction = choice->joint && choice->joint->lanes ? 2 : 1;
    return per_instruction * choice->load.path + barrier_cost(lanes) * choice->load.barriers;
}

static void offer(call_planner *planner, call_choice *best, joint_call joint, team_limits limits) {
    call_choice choice = {&joint, joint.load, joint.team && joint.team->uses_scratch};
    bool is_alone = limits.lanes == planner->limits.lanes; /* so it may have the one scratch */
    if (joint.cells > limits.most_cells || joint.load.code > LONGEST_BODY ||
        (choice.uses_scratch && !is_alone))
        return;
    if ((best->uses_scratch && !is_alone) ||
        time_of_call(&choice, limits.lanes) < time_of_call(best, limits.lanes)) {
        *best = choice;
        best->joint = arena_copy(planner->memory, &joint, 1, sizeof joint);
    }
}

static call_choice plan_call(call_planner *planner, uint32_t f, uint32_t lanes) {
    arena *memory = planner->memory;
    const ir_function *function = &planner->graph->functions.at[f];
    const thread_schedule **order = &planner->callees[f].order;
    *order = *order ? *order : order_of_function(memory, function);
    call_choice best = {NULL, thread_workload(*order),
                        scratch_layout_of(function->body->graph).has_arrays};
    if (lanes == 1 || !can_synchronize(lanes, planner->limits.lanes))
        return best;

    /* Half of the shared memory stays with the caller. */
    team_limits limits = {lanes, planner->limits.most_cells / 2 / (planner->limits.lanes / lanes),
                          false};
    if (suits_lanes(function->body)) {
        const lane_schedule *items = schedule_lanes(memory, function->body, lanes);
        offer(planner, &best,
              (joint_call){items, NULL, rounded_to_quads(items->cells), items->load}, limits);
    }
    const team_schedule *team = schedule_team(memory, *order, limits);
    if (team)
        offer(planner, &best, (joint_call){NULL, team, team->cells, team->load}, limits);
    return best;
}

call_choice choose_call(call_planner *planner, uint32_t function, uint32_t lanes) {
    callee *entry = &planner->callees[function];
    for (uint32_t i = 0; i < entry->known.count; i++)
        if (entry->known.at[i].lanes == lanes)
            return entry->known.at[i].choice;
    known_choice fresh = {lanes, plan_call(planner, function, lanes)};
    PUSH(planner->memory, entry->known, fresh);
    return fresh.choice;
}
