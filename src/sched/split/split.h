/* The split tier's schedule: a program for each warp of a block, in which lane = problem.
 *
 * All warps go round a shared loop until it has ended in every lane. A lane in which it has ended
 * goes on computing, but keeps its carries and changes no memory. Each warp has its own copy of the
 * carries that it uses, and works out for itself which lanes go on. */
#pragma once

#include "sched/split/tasks.h"

typedef enum {
    SPLIT_RUN,
    SPLIT_WRITE, /* the step's node to a cell; every lane has its own copy of each cell */
    SPLIT_READ,
    SPLIT_BARRIER, /* of the block */
    SPLIT_ENTER,   /* a shared loop */
    SPLIT_LEAVE,   /* its round */
} split_step_kind;

typedef struct {
    split_step_kind kind;
    thread_step step;
    uint32_t cell;
} split_step;

typedef VECTOR(split_step) warp_program;

typedef struct {
    const ir_outline *outline;
    uint32_t warps, cells;
    warp_program *programs;
    const uint32_t
        *carriers;       /* by node: for a carry of a shared loop, the set of warps that keep it */
    uint32_t array_warp; /* if loops are shared, the one that has all arrays */
    workload load;
} split_schedule;

split_schedule *schedule_split(arena *memory, const task_graph *tasks, uint32_t warps);

/* Visits what one warp needs in order to enter or leave a shared loop. */
void visit_boundary_uses(const split_schedule *schedule, const thread_step *step, uint32_t warp,
                         value_visitor *visitor, void *context);

/* ---- carriers.c ---- */

const uint32_t *find_carriers(arena *memory, const task_graph *tasks, const task_place *places);

/* ---- measure.c ---- */

workload split_workload(arena *scratch, const split_schedule *schedule,
                        const thread_schedule *order);

/* The first fault, or null: see shadow.h. Every warp must also have each value before it uses it,
 * find in each array the version that it means, keep the order of stores, and reach every barrier.
 */
const char *verify_split(arena *memory, const split_schedule *schedule);
