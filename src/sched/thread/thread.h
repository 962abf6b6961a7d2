/* The thread tier's schedule: one sequence of steps, cut into stages if it is long. */
#pragma once

#include "sched/step.h"
#include "sched/thread/tour.h"

typedef struct {
    const ir_outline *outline;
    VECTOR(thread_step) steps;
    uint32_t budget, stage_count;
    uint32_t *slots; /* by node: 1 + where a value waits between stages, or 0 */
    uint32_t slot_counts[CROCKET_BOOL + 1]; /* by type */
    uint32_t peak_live;
    const double *function_work; /* see step.h */
} thread_schedule;

/* Orders the nodes of an unrolled graph so that few values are live at once. Of the versions of
 * arrays, only a new array and a write are steps. A port and a probe are none. */
thread_schedule *order_for_thread(arena *memory, const ir_outline *outline, lap_choice choice);

/* Its last pass, which brings independent reads of arrays together. */
void batch_reads(arena *scratch, thread_schedule *schedule);

/* Cuts the steps into stages of at most `budget`, and gives slots to what crosses the cuts. */
void cut_into_stages(arena *memory, thread_schedule *schedule, uint32_t budget);

/* About how many instructions one run of a step is. */
static inline double step_work(const thread_schedule *schedule, const thread_step *step) {
    const ir_graph *graph = schedule->outline->graph;
    return node_work(graph, schedule->function_work, &graph->nodes.at[step->node]);
}

workload thread_workload(const thread_schedule *schedule);
