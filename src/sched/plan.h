/* One tier's way to run a trace, whatever kind of schedule that takes. */
#pragma once

#include "sched/cells.h"
#include "sched/split/split.h"
#include "sched/team/team.h"

enum { TIER_COUNT = CROCKET_BLOCK + 1 };
extern const char *const tier_names[TIER_COUNT];

/* A trace, and what has been worked out for it. All but the first two may be null. */
typedef struct {
    const char *name;
    const ir_outline *rolled, *unrolled;
    const thread_schedule *order;
    const task_graph *tasks;
} traced_formulation;

typedef struct {
    crocket_tier tier;
    const traced_formulation *formulation;
    uint32_t threads, problems; /* that work together, and that they solve */
    uint32_t cells;             /* of shared memory, for those threads */
    uint32_t cells_per_problem; /* in the warp tier */
    size_t scratch_cells;       /* that its body takes for each problem */
    uint32_t most_blocks;       /* that may work on one problem; at least 1 */
    /* The split tier has the first. The warp and block tiers have one of the others. */
    const split_schedule *split;
    const lane_schedule *lanes;
    const team_schedule *team;
    bool is_in_lockstep; /* the block has several copies of the split tier's warps */
    bool is_called; /* its body is a function that one group of lanes runs, while others may not */
    workload load;
    bool is_proved;
    const char *left_out; /* why there is no usable schedule, or null */
} tier_plan;

/* Whether the split tier could take code of this length, so that its tasks are worth finding. */
bool is_short_enough_to_split(const thread_schedule *order);

/* `threads` is the block size of the split and block tiers; `problems` share a warp in the warp
 * tier. A tier ignores what is not its own. Arrays move to scratch if they would take those threads
 * past `most_cells` of shared memory. */
tier_plan *plan_tier(arena *memory, const traced_formulation *formulation, crocket_tier tier,
                     uint32_t threads, uint32_t problems, size_t most_cells);

/* Runs the verifier, and leaves the plan out if that finds a fault. */
void prove_plan(arena *memory, tier_plan *plan);

/* Why `teams` copies of the plan cannot run in so much shared memory, or null. */
const char *plan_obstacle(arena *memory, const tier_plan *plan, size_t cell_bytes, size_t teams,
                          size_t limit);

static inline bool shares_loops(const tier_plan *plan) {
    return plan->split && plan->split->carriers;
}

static inline const ir_graph *graph_of(const tier_plan *plan) {
    return plan->formulation->rolled->graph;
}
