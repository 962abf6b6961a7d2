/* The schedule in which a team of lanes runs the thread tier's steps for one problem.
 *
 * Every lane of a team repeats the scalar work. At a map or an each, the team may split into groups
 * that take different rounds. Each group is then the team for that region's body, and may split
 * again. With 256 lanes:
 *
 *     loop p < 49                   256 lanes
 *         pivot = read A[p][p]      all read it
 *         each i < 48 - p           16 groups of 16 lanes: group g takes i = g, g + 16, ...
 *             each j < 48 - p       16 groups of 1 lane
 *                 write A[p + 1 + i][p + 1 + j]
 *         barrier                   since the next round reads what other lanes wrote
 *
 * A region may also be left to one narrow group, if that needs fewer barriers. A called function
 * gets a schedule of its own, for the team that reaches the call. */
#pragma once

#include "sched/lanes/lanes.h"
#include "sched/storage.h"
#include "sched/thread/thread.h"

/* A cooperative body is one function, and past these many statements ptxas takes too long over it.
 * The loops of a team's body break it up. */
enum { LONGEST_BODY = 16000, LONGEST_TEAM_BODY = 40000 };

/* Each lane may as well keep its own copy of an array that is this small. */
enum { MOST_COPIED_ELEMENTS = 32 };

typedef struct {
    uint32_t lanes;    /* that run one round together */
    uint32_t groups;   /* of so many lanes, into which the team outside splits */
    uint32_t teams;    /* that may be in the region at once, in all */
    bool spans_blocks; /* whether other blocks take some of its rounds */
} region_team;

/* How several lanes run a function together: one of the first two. */
typedef struct {
    const lane_schedule *lanes; /* of its rolled graph, with lanes on the items of fields */
    const struct team_schedule *team;
    uint32_t cells;
    workload load;
} joint_call;

/* What a team adds to one step of the thread's order. */
typedef struct {
    bool follows_barrier;      /* for a STEP_CLOSE, the barrier ends each round */
    bool elects_after_barrier; /* of a map's STEP_CLOSE: one more comes before its election */
    const joint_call *joint;   /* of a call; null if one lane runs the function */
    storage cells;   /* shared memory for a joint call, or for the winners of a map's warps */
    storage scratch; /* of a call that keeps arrays there */
} team_step;

typedef struct team_schedule {
    const thread_schedule *order;
    uint32_t lanes, cells;
    uint32_t most_blocks; /* at least 1 */
    bool races_in_turn;   /* blocks share a race, and each runs its rounds one after another */
    bool has_arrays;      /* or calls: the schedule then depends on the shared memory that it had */
    bool uses_scratch;    /* for arrays */
    region_team *regions;
    storage *arrays;
    team_step *steps;
    workload load;
} team_schedule;

typedef struct {
    uint32_t lanes;    /* a power of two up to a warp, or all the whole warps of a block */
    size_t most_cells; /* of shared memory */
    bool may_span_blocks;
} team_limits;

/* Null if the body would be too long. */
const team_schedule *schedule_team(arena *memory, const thread_schedule *order, team_limits limits);

/* The first fault, or null. */
const char *verify_team(arena *memory, const team_schedule *schedule);

/* Whether the groups of a dealt map must find out which round won. Its carries may be the same for
 * any round that wins, and then a vote is enough. */
bool needs_election(const team_schedule *schedule, uint32_t region);

/* Whether the lane scheduler can take the graph. It knows neither arrays, eaches nor calls. */
bool suits_lanes(const ir_outline *outline);

/* A function as one lane runs it. */
const thread_schedule *order_of_function(arena *memory, const ir_function *function);

/* Lanes can wait for one another if they are the whole team, or an aligned part of a warp. */
static inline bool can_synchronize(uint32_t lanes, uint32_t all_lanes) {
    return lanes == all_lanes || (lanes <= WARP_SIZE && !(lanes & (lanes - 1)));
}

static inline bool is_dealt(const region_team *region) {
    return region->groups > 1 || region->spans_blocks;
}

/* The region whose team runs a step. The end of a round belongs to its loop. */
static inline uint32_t region_of_step(const ir_graph *graph, const thread_step *step) {
    const ir_node *node = &graph->nodes.at[step->node];
    return step->kind == STEP_CLOSE ? node->detail : node->region;
}
