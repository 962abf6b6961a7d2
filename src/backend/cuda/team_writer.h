/* What the parts that write a team's body share.
 *
 * In region R, a lane is `laneR` of `groupR`, and `copyR` is that group's number among all in the
 * team. A region that does not split its team keeps the names of the one outside. */
#pragma once

#include "backend/cuda/statements.h"
#include "sched/team/team.h"

typedef struct {
    statement_writer statements;
    arena *memory;
    const team_schedule *schedule;
    const ir_graph *graph;
    bool is_repeated; /* by every block: the steps before a region that blocks share */
    bool *has_result; /* by node: a carry that something after its region reads */
} team_writer;

static inline const region_team *team_of(const team_writer *w, uint32_t region) {
    return &w->schedule->regions[region];
}

static inline uint32_t parent_of(const team_writer *w, uint32_t region) {
    return w->graph->regions.at[region].parent;
}

static inline bool splits(const team_writer *w, uint32_t region) {
    return team_of(w, region)->lanes < team_of(w, parent_of(w, region))->lanes;
}

/* The region after which the lanes of this one are named. */
static inline uint32_t namer_of(const team_writer *w, uint32_t region) {
    while (region && !splits(w, region))
        region = parent_of(w, region);
    return region;
}

static inline const char *team_at(const team_writer *w, uint32_t region) {
    return arena_printf(w->memory, "Team<%u>{thread}", team_of(w, region)->lanes);
}

static inline const char *shared_address(const team_writer *w, const storage *place,
                                         uint32_t region) {
    return team_of(w, region)->teams == 1
               ? arena_printf(w->memory, "smem + %zu", place->first)
               : arena_printf(w->memory, "smem + %zu + copy%u * %u", place->first,
                              namer_of(w, region), place->size);
}

static inline void write_barrier(team_writer *w, uint32_t region) {
    if (team_of(w, region)->lanes > WARP_SIZE)
        write_line(&w->statements, "__syncthreads();");
    else
        write_line(&w->statements, "__syncwarp(%s.mask());", team_at(w, region));
}

/* ---- team_regions.c ---- */

void open_team_region(team_writer *w, uint32_t id);
void close_team_region(team_writer *w, const thread_step *step, const team_step *closing);
