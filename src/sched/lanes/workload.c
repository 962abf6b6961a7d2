#include "sched/lanes/passes.h"

#include <math.h>

/* Interleaving makes about three values one instruction; an output element is an index, a read and
 * a store; and a round of a scan looks up its item and that item's relatives. */
static const double values_per_access = 3, per_output = 5, per_level = 20, per_step = 4;

/* The rounds of an output are unrolled, so about this many of its lookups wait together. */
static const double overlapping_outputs = 16;

typedef struct {
    double instructions, accesses, waits;
} round_cost;

static round_cost cost_of_round(const lane_schedule *schedule, const lane_step *step) {
    const ir_graph *graph = schedule->outline->graph;
    if (step->kind == LANE_OUTPUT)
        return (round_cost){per_output, 3, 1 / overlapping_outputs};
    if (step->kind == LANE_SUMS) {
        double items = graph->domains.at[step->domain].count;
        return (round_cost){items * (1 + 2 / values_per_access),
                            2 * items * step->width / WARP_SIZE, 0};
    }
    round_cost cost = {step->kind == LANE_LEVELS ? per_level : per_step,
                       step->reads.count + step->writes.count, step->is_packed};
    cost.instructions += cost.accesses / values_per_access;
    bool loads = false;
    for (uint32_t i = 0; i < step->nodes.count; i++) {
        const ir_node *node = &graph->nodes.at[step->nodes.at[i]];
        if (step->is_unrolled && carried_field(graph, step->nodes.at[i]))
            continue;
        bool is_read = node->op == IR_TAKE || node->op == IR_CARRY;
        cost.instructions += is_read ? 1 / values_per_access : instruction_count(node);
        bool is_global = node->op == IR_PICK || touches_memory(node);
        cost.accesses += is_read || is_global;
        loads |= is_global && !is_store(node);
    }
    bool is_early = step == schedule->steps.at && (step->keeps.count || step->rounds == 1);
    cost.waits += loads && !is_early;
    return cost;
}

workload lane_workload(const lane_schedule *schedule) {
    const ir_graph *graph = schedule->outline->graph;
    double share = fmin(1, (double)schedule->lanes / WARP_SIZE);
    workload load = {0};
    for (uint32_t s = 0, region = 0; s < schedule->steps.count; s++) {
        const lane_step *step = &schedule->steps.at[s];
        if (step->kind == LANE_OPEN || step->kind == LANE_CLOSE)
            region = step->kind == LANE_OPEN ? step->subject : graph->regions.at[region].parent;
        double repeats = expected_rounds(graph, region);
        load.barriers += repeats * (step->kind >= LANE_WARP_BARRIER);
        if (!step->rounds)
            continue;
        round_cost cost = cost_of_round(schedule, step);
        double warp_rounds = repeats * step->rounds * ceil((double)step->width / WARP_SIZE) * share;
        load.barriers += step->kind == LANE_LEVELS ? repeats * (step->rounds - 1) : 0;
        load.path += repeats * step->rounds * cost.instructions;
        load.waits += repeats * step->rounds * cost.waits;
        load.issued += warp_rounds * cost.instructions;
        load.accesses += warp_rounds * cost.accesses;
        load.code += cost.instructions;
    }
    return load;
}
