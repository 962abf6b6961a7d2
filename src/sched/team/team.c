#include "sched/team/passes.h"

#include <math.h>
#include <string.h>

bool needs_election(const team_schedule *schedule, uint32_t id) {
    const ir_outline *outline = schedule->order->outline;
    const ir_graph *graph = outline->graph;
    const ir_region *map = &graph->regions.at[id];
    if (!ir_is_map(map) || !is_dealt(&schedule->regions[id]))
        return false;
    bool differs = map->kind == IR_LEAST || schedule->regions[id].spans_blocks;
    for (uint32_t c = 0; c < map->carries.count; c++)
        differs |= ir_is_live(outline, map->carries.at[c]) &&
                   ir_get(graph, ir_get(graph, map->carries.at[c])->args[1])->region == id;
    return differs;
}

/* Marks the regions whose groups have a width at which they cannot wait, and yet need to. */
static bool find_unsynchronized(const team_schedule *schedule, bool *must_synchronize) {
    const thread_schedule *order = schedule->order;
    const ir_graph *graph = order->outline->graph;
    bool has_any = false;
    for (uint32_t s = 0; s < order->steps.count; s++) {
        uint32_t r = region_of_step(graph, &order->steps.at[s]);
        if (!schedule->steps[s].follows_barrier ||
            can_synchronize(schedule->regions[r].lanes, schedule->lanes))
            continue;
        while (schedule->regions[r].groups == 1)
            r = graph->regions.at[r].parent;
        has_any = must_synchronize[r] = true;
    }
    return has_any;
}

static bool uses_scratch(const team_schedule *schedule) {
    const thread_schedule *order = schedule->order;
    bool uses = false;
    for (uint32_t s = 0; s < order->steps.count; s++) {
        const ir_node *node = &order->outline->graph->nodes.at[order->steps.at[s].node];
        uses |= schedule->steps[s].scratch.size ||
                (node->op == IR_ARRAY && schedule->arrays[node->array].space == IN_SCRATCH);
    }
    return uses;
}

static bool has_groups_of_several_lanes(const team_schedule *schedule) {
    for (uint32_t r = 0; r < schedule->order->outline->graph->regions.count; r++)
        if (schedule->regions[r].teams > 1 && schedule->regions[r].lanes > 1)
            return true;
    return false;
}

/* A choice can turn out not to work once storage and barriers are placed. This then rules it out.
 */
static bool rule_out_failure(const team_schedule *schedule, size_t most_cells, team_limits *dealing,
                             bool *must_synchronize) {
    if (find_unsynchronized(schedule, must_synchronize))
        return true;
    if (schedule->uses_scratch && schedule->most_blocks > 1) {
        dealing->may_span_blocks = false; /* each block would need a scratch of its own */
        return true;
    }
    if (schedule->cells > most_cells && dealing->most_cells &&
        has_groups_of_several_lanes(schedule)) {
        dealing->most_cells /= 2; /* each array's copies fitted, but not all arrays' together */
        return true;
    }
    return false;
}

/* ---- What it costs ---- */

typedef struct {
    double runs;  /* how often one lane runs the region's body */
    double lanes; /* that are at work in it */
} region_load;

static region_load load_inside(const team_schedule *schedule, uint32_t id, region_load outside) {
    const ir_graph *graph = schedule->order->outline->graph;
    const ir_region *region = &graph->regions.at[id];
    const region_team *team = &schedule->regions[id];
    double rounds = expected_count(graph, region), share = 1;
    if (!ir_is_map(region)) /* whose spare groups may repeat a round */
        share = fmin(rounds, team->groups) * team->lanes / schedule->regions[region->parent].lanes;
    return (region_load){outside.runs * rounds_for_each(rounds, team->groups),
                         outside.lanes * share};
}

/* With one block for a problem. */
static workload team_workload(arena *scratch, const team_schedule *schedule, call_planner *calls) {
    const thread_schedule *order = schedule->order;
    const ir_graph *graph = order->outline->graph;
    region_load *regions = NEW(scratch, region_load, graph->regions.count);
    regions[0] = (region_load){1, schedule->lanes};
    workload load = {0};
    for (uint32_t s = 0; s < order->steps.count; s++) {
        const thread_step *step = &order->steps.at[s];
        const ir_node *node = &graph->nodes.at[step->node];
        const region_load in = regions[node->region];
        uint32_t lanes = schedule->regions[node->region].lanes;
        workload own = {step_work(order, step), .accesses = touches_memory(node)};
        if (step->kind == STEP_OPEN)
            regions[node->detail] = load_inside(schedule, node->detail, in);
        if (node->op == IR_ARRAY && schedule->arrays[node->array].space != IN_LOCAL)
            own.path = ceil(own.path / lanes);
        if (node->op == IR_CALL) {
            call_choice call = choose_call(calls, node->function, lanes);
            own = (workload){call.load.path, call.load.barriers,
                             .accesses = call.load.accesses * WARP_SIZE / (call.joint ? lanes : 1)};
        }
        double warps = fmax(in.lanes, fmin(schedule->lanes, WARP_SIZE)) / WARP_SIZE;
        load.code += instruction_count(node);
        load.seldom += seldom_instructions(graph, node);
        load.path += in.runs * own.path;
        load.issued += in.runs * own.path * warps;
        load.accesses += in.runs * own.accesses * warps;
        load.barriers += in.runs * own.barriers;
        if (schedule->steps[s].follows_barrier)
            load.barriers += regions[region_of_step(graph, step)].runs;
    }
    return load;
}

/* ---- The passes in order ---- */

static bool is_short_enough(const thread_schedule *order) {
    const ir_outline *outline = order->outline;
    for (uint32_t r = 0; r < outline->graph->regions.count; r++)
        if (outline->first[r + 1] - outline->first[r] > LONGEST_BODY)
            return false;
    return order->steps.count <= LONGEST_TEAM_BODY;
}

const team_schedule *schedule_team(arena *memory, const thread_schedule *order,
                                   team_limits limits) {
    if (!is_short_enough(order))
        return NULL;
    const ir_graph *graph = order->outline->graph;
    team_schedule *schedule = NEW(memory, team_schedule, 1);
    *schedule = (team_schedule){order, limits.lanes, .has_arrays = graph->arrays.count > 1,
                                .regions = NEW(memory, region_team, graph->regions.count),
                                .steps = NEW(memory, team_step, order->steps.count)};
    call_planner *calls = call_planner_new(memory, graph, limits);
    arena *scratch = arena_child(memory);
    bool *must_synchronize = NEW(scratch, bool, graph->regions.count);
    team_limits dealing = limits;
    do {
        memset(schedule->steps, 0, order->steps.count * sizeof *schedule->steps);
        choose_dealing(scratch, schedule, dealing, calls, must_synchronize);
        place_storage(memory, schedule, limits.most_cells);
        place_barriers(scratch, schedule);
        schedule->uses_scratch = uses_scratch(schedule);
    } while (rule_out_failure(schedule, limits.most_cells, &dealing, must_synchronize));
    schedule->load = team_workload(scratch, schedule, calls);
    arena_destroy(scratch);
    return schedule;
}
