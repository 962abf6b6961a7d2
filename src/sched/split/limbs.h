/* Which part of the robot each node works for, and so which loops the warps should run together.
 *
 * A loop is usually one task, on one warp. But a simulation is a single loop of steps, with a
 * solver's loops inside it. Such a loop is *shared*: every warp goes round it, and does the work of
 * its own limbs. A limb's values then stay in one warp's registers from the first step to the last.
 */
#pragma once

#include "sched/thread/thread.h"

/* Where a node's work is at home. The limbs follow. */
enum { NO_HOME, WITH_ARRAYS, ON_TRUNK, FIRST_LIMB };

typedef struct {
    uint32_t *homes; /* by node; all the nodes of a loop that is not shared have the same */
    uint32_t home_count;
    double *work;    /* by home */
    bool *is_shared; /* by region */
} limb_map;

/* Null if no loop or branch is worth sharing. */
const limb_map *map_limbs(arena *memory, const thread_schedule *order);

/* By home. */
const uint32_t *warps_of_homes(arena *memory, const limb_map *limbs, uint32_t warps);

/* Whether the step opens or closes a shared loop. `limbs` may be null. */
bool is_boundary(const limb_map *limbs, const ir_graph *graph, const thread_step *step);

/* The step after a statement, or after a whole loop. */
uint32_t end_of_unit(const thread_step *steps, uint32_t position);
