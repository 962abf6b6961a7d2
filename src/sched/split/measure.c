/* What a split schedule asks of the GPU. Between two barriers, the slowest warp sets the time. */
#include "sched/split/split.h"

#include <math.h>

/* In instructions: a vote, the test of which lanes go on, and the jump. */
enum { ROUND_COST = 5 };

typedef struct {
    double work, code;
    bool is_access;
} step_cost;

static uint32_t kept_carries(const split_schedule *schedule, uint32_t region, uint32_t warp) {
    const ir_region *loop = &schedule->outline->graph->regions.at[region];
    uint32_t count = 0;
    for (uint32_t c = 0; c < loop->carries.count; c++)
        count += schedule->carriers[ir_number(loop->carries.at[c])] >> warp & 1;
    return count;
}

static step_cost cost_of(const split_schedule *schedule, const thread_schedule *order,
                         const split_step *step, uint32_t warp) {
    const ir_node *node = &schedule->outline->graph->nodes.at[step->step.node];
    if (step->kind == SPLIT_RUN)
        return (step_cost){step_work(order, &step->step), instruction_count(node),
                           touches_memory(node)};
    double work =
        step->kind == SPLIT_LEAVE ? ROUND_COST + kept_carries(schedule, node->detail, warp) : 1;
    return (step_cost){work, work, step->kind == SPLIT_READ || step->kind == SPLIT_WRITE};
}

typedef VECTOR(double) epoch_times;

static void measure_warp(arena *scratch, const split_schedule *schedule,
                         const thread_schedule *order, uint32_t warp, epoch_times *longest,
                         workload *load) {
    const ir_graph *graph = schedule->outline->graph;
    const warp_program *program = &schedule->programs[warp];
    uint32_t epoch = 0, shared_loop = 0;
    double length = 0;
    load->barriers = 0;
    for (const split_step *step = program->at; step < program->at + program->count; step++) {
        const ir_node *node = &graph->nodes.at[step->step.node];
        step_cost cost = cost_of(schedule, order, step, warp);
        double rounds =
            expected_rounds(graph, step->kind == SPLIT_RUN ? node->region : shared_loop);
        load->code += cost.code;
        load->seldom +=
            cost.code * is_seldom(graph, step->kind == SPLIT_RUN ? node->region : shared_loop);
        load->issued += rounds * cost.work / WARP_SIZE;
        load->accesses += rounds * cost.is_access / WARP_SIZE;
        load->barriers += step->kind == SPLIT_BARRIER ? rounds : 0;
        epoch += step->kind == SPLIT_BARRIER;
        length = step->kind == SPLIT_BARRIER ? 0 : length + rounds * cost.work;
        while (longest->count <= epoch)
            PUSH(scratch, *longest, 0);
        longest->at[epoch] = fmax(longest->at[epoch], length);
        if (step->kind == SPLIT_ENTER || step->kind == SPLIT_LEAVE)
            shared_loop = step->kind == SPLIT_ENTER ? node->detail : node->region;
    }
}

workload split_workload(arena *scratch, const split_schedule *schedule,
                        const thread_schedule *order) {
    workload load = {0};
    epoch_times longest = {0};
    for (uint32_t warp = 0; warp < schedule->warps; warp++)
        measure_warp(scratch, schedule, order, warp, &longest, &load);
    for (uint32_t epoch = 0; epoch < longest.count; epoch++)
        load.path += longest.at[epoch];
    return load;
}
