/* Which candidate to try next. A family is a tier in one formulation, staging and number of
 * problems per thread or warp. The search tries the cost model's favourite of each promising
 * family, and then, in the families that stay near the lead, whatever differs from their fastest in
 * one setting. */
#pragma once

#include "tune/candidates.h"

typedef enum {
    SEARCH_FIRST, /* only until something gives the right answer */
    SEARCH_SEEDS, /* the favourites, untimed */
    SEARCH_GUIDED,
    SEARCH_ALL,
} search_kind;

typedef enum { UNTRIED, STARTED, JUDGED } candidate_state;

typedef struct {
    search_kind kind;
    candidate_list candidates;
    candidate_state *states;
    uint32_t *families; /* by candidate: the first of its family */
    int *leaders;       /* by that first: the family's fastest so far, or -1 */
    uint32_t started, judged, rejected;
    double least_estimate;
    int best, best_plain; /* of those that passed, and of those among them without bundles; or -1 */
} search;

search search_new(arena *memory, candidate_list candidates, search_kind kind);

/* Marks one as started, and gives it; -1 if none is worth starting now. Out of time, only what a
 * launch cannot do without is. */
int search_next(search *s, bool is_out_of_time);

/* Takes the verdict and the time from the candidate's `info`. */
void search_note(search *s, uint32_t index);

/* How many are judged, started, or worth starting. */
uint32_t search_planned(const search *s);

static inline bool has_passed(const crocket_candidate *info) {
    return info->verdict <= CROCKET_CHECKED;
}
