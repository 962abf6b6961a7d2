/* A thread's steps as a graph of tasks, and the sharing of those tasks among warps. */
#pragma once

#include "sched/split/limbs.h"

/* Steps that stay together: one statement, or a whole loop that is not shared. */
typedef struct {
    uint32_t begin, end;
} step_range;

typedef struct {
    uint32_t task;   /* an earlier one */
    uint32_t values; /* that come from it; none if it only has to run first */
} task_input;

typedef struct {
    VECTOR(step_range) ranges;
    VECTOR(task_input) inputs;
    double work;
    double level;     /* the work on the longest path from its start to the end of its stretch */
    uint32_t stretch; /* how many boundaries come before it */
    uint32_t home;    /* see limbs.h; NO_HOME if no loop is shared */
    uint32_t
        leader; /* the first of the tasks that share arrays with it, and so its warp; or itself */
} task;

typedef struct {
    const thread_schedule *order;
    VECTOR(task) tasks;
    const limb_map *limbs;       /* or null */
    VECTOR(uint32_t) boundaries; /* the steps that open and close shared loops */
    uint32_t *by_level;          /* the tasks by stretch, and then highest level first */
    uint32_t *makers;            /* by node: 1 + the task that defines it, or 0 */
} task_graph;

/* A constant, or a load at a fixed index outside any branch. It belongs to no task: any warp gets
 * it for itself. */
bool is_common_value(const ir_graph *graph, ir_value value);

const task_graph *find_tasks(arena *memory, const thread_schedule *order);

/* A warp needs nothing that another warp makes in the same wave. No wave passes a boundary. */
typedef struct {
    uint32_t warp, wave; /* waves count from 1 */
} task_place;

const task_place *assign_tasks(arena *memory, const task_graph *graph, uint32_t warps);
