/* The split tier's schedule: a program for each warp of a block, in which lane = problem. */
#pragma once

#include "sched/split/tasks.h"

typedef enum {
    SPLIT_RUN,
    SPLIT_WRITE, /* the step's node to a cell; every lane has its own copy of each cell */
    SPLIT_READ,
    SPLIT_BARRIER, /* of the block */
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
    workload load;
} split_schedule;

split_schedule *schedule_split(arena *memory, const task_graph *tasks, uint32_t warps);

/* The first fault, or null: see shadow.h. Every warp must also have each value before it uses it,
 * find in each array the version that it means, keep the order of stores, and reach every barrier.
 */
const char *verify_split(arena *memory, const split_schedule *schedule);
