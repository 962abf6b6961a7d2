/* The passes that make a team schedule, in order. */
#pragma once

#include "sched/team/team.h"

/* ---- calls.c ---- */

typedef struct call_planner call_planner;
call_planner *call_planner_new(arena *memory, const ir_graph *graph, team_limits limits);

typedef struct {
    const joint_call *joint; /* null if one lane does as well */
    workload load;
    bool uses_scratch;
} call_choice;

/* The fastest way for so many lanes to run a function. */
call_choice choose_call(call_planner *planner, uint32_t function, uint32_t lanes);

/* In the instructions of one lane. */
double time_of_call(const call_choice *choice, uint32_t lanes);

/* ---- dealing.c: fills in `regions`, and each call's `joint` ---- */

/* `must_synchronize` is by region: whether its groups need barriers of their own. */
void choose_dealing(arena *scratch, team_schedule *schedule, team_limits limits,
                    call_planner *calls, const bool *must_synchronize);

/* In instructions. */
double barrier_cost(uint32_t lanes);

/* ---- placement.c: fills in `arrays`, each step's `cells`, and the total ---- */

void place_storage(arena *memory, team_schedule *schedule, size_t most_cells);

/* ---- barriers.c: fills in each step's `follows_barrier` ---- */

void place_barriers(arena *scratch, team_schedule *schedule);
