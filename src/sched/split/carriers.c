/* Which warps keep each carry of a shared loop, and so what each needs at the loop's two ends. */
#include "sched/split/split.h"

typedef struct {
    const ir_graph *graph;
    const limb_map *limbs;
    uint32_t *carriers;
} tracker;

/* A carry may start as, or become, another carry, which the same warps must then keep. */
static void note_carriers(void *context, ir_value value, uint32_t warps) {
    const tracker *t = context;
    const ir_node *node = ir_get(t->graph, value);
    uint32_t *known = &t->carriers[ir_number(value)];
    if (node->op != IR_CARRY || !t->limbs->is_shared[node->region] || (*known & warps) == warps)
        return;
    *known |= warps;
    note_carriers(context, node->args[0], warps);
    note_carriers(context, node->args[1], warps);
}

const uint32_t *find_carriers(arena *memory, const task_graph *tasks, const task_place *places) {
    const thread_schedule *order = tasks->order;
    const ir_graph *graph = order->outline->graph;
    tracker t = {graph, tasks->limbs, NEW(memory, uint32_t, graph->nodes.count)};
    for (uint32_t id = 0; id < tasks->tasks.count; id++) {
        const task *own = &tasks->tasks.at[id];
        for (const step_range *range = own->ranges.at; range < own->ranges.at + own->ranges.count;
             range++)
            for (uint32_t p = range->begin; p < range->end; p++)
                visit_uses(order->outline, &order->steps.at[p], note_carriers, &t,
                           1U << places[id].warp);
    }
    for (uint32_t b = 0; b < tasks->boundaries.count; b++) {
        const ir_node *end = &graph->nodes.at[order->steps.at[tasks->boundaries.at[b]].node];
        note_carriers(&t, graph->regions.at[end->detail].count, UINT32_MAX);
        note_carriers(&t, end->args[1], UINT32_MAX);
    }
    return t.carriers;
}

/* To enter: the count, and the carries' first values. To leave: the condition, and their next. */
void visit_boundary_uses(const split_schedule *schedule, const thread_step *step, uint32_t warp,
                         value_visitor *visitor, void *context) {
    const ir_graph *graph = schedule->outline->graph;
    const ir_node *end = &graph->nodes.at[step->node];
    const ir_region *loop = &graph->regions.at[end->detail];
    bool leaves = step->kind == STEP_CLOSE;
    visitor(context, leaves ? end->args[1] : loop->count, warp);
    for (uint32_t c = 0; c < loop->carries.count; c++)
        if (schedule->carriers[ir_number(loop->carries.at[c])] >> warp & 1)
            visitor(context, ir_get(graph, loop->carries.at[c])->args[leaves], warp);
}
