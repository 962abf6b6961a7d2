/* Every launch of a program that the settings allow and the device can hold. */
#pragma once

#include "tune/choice.h"

typedef struct {
    crocket_candidate info;
    tier_plan *plan; /* shared with others, and not yet proved */
    kernel_variant variant;
    double estimate;
    /* How many of its settings depart from the rules of thumb. Those cover what the estimate cannot
     * tell apart; docs/tiers.md gives their reasons. */
    unsigned departures;
} candidate;

typedef struct {
    candidate *at; /* by departures and then by estimate, so the cost model's choice is the first */
    uint32_t count;
    const char *fallback_reason; /* why the thread tier stands in for the allowed tiers, or null */
} candidate_list;

/* Raises if there is none. */
candidate_list list_candidates(arena *memory, const kernel_program *program,
                               const launch_shape *shape);

/* Of an algorithm that is written for one size of block: only that, with all registers, if it is
 * among the candidates. Such kernels take seconds to compile, and the others seldom win. Of one
 * that tunes briefly: the few best estimates, which can compile side by side. */
candidate_list narrow_candidates(const kernel_program *program, candidate_list all);
