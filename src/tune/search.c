/* Chooses the next candidate from the estimates and the times so far. It runs nothing itself. */
#include "tune/search.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* With so many rejected and none right, the cause is common to all. */
enum { MOST_REJECTED = 8 };

enum { SLOW_CODE = 12000 }; /* instructions; more may take NVRTC over ten seconds */

static const double promising = 2.5;         /* times the least estimate */
static const double promising_if_slow = 1.5; /* since it may hold the search to the budget's end */
static const double hopeless = 20;           /* likewise; tried only if nothing else works */
static const double near_the_lead = 1.3;     /* times the best time */
static const double real_gain = 0.98;        /* below a family's time; any less may be noise */

/* The model must guess how often a solver's loops run, so its estimates count for less. */
static const double slack_for_solvers = 3;

static bool same_family(const crocket_candidate *a, const crocket_candidate *b) {
    return a->tier == b->tier && strcmp(a->formulation, b->formulation) == 0 &&
           strcmp(a->staging, b->staging) == 0 && a->problems == b->problems;
}

static bool are_neighbours(const crocket_candidate *a, const crocket_candidate *b) {
    return (a->threads != b->threads) + (a->budget != b->budget) +
               (a->max_registers != b->max_registers) ==
           1;
}

search search_new(arena *memory, candidate_list candidates, search_kind kind) {
    search s = {kind, candidates, .least_estimate = INFINITY, .best = -1, .best_plain = -1};
    s.states = NEW(memory, candidate_state, candidates.count);
    s.families = NEW(memory, uint32_t, candidates.count);
    s.leaders = NEW(memory, int, candidates.count);
    for (uint32_t i = 0; i < candidates.count; i++) {
        while (!same_family(&candidates.at[s.families[i]].info, &candidates.at[i].info))
            s.families[i]++;
        s.leaders[i] = -1;
        s.least_estimate = fmin(s.least_estimate, candidates.at[i].estimate);
    }
    return s;
}

/* A thread alone may take seconds over a solver that a block runs in a millisecond. */
static bool is_hopeless(const search *s, const candidate *own) {
    return own->estimate > hopeless * s->least_estimate;
}

/* Lower goes first, and infinity is not worth trying. Favourites are negative, and the others get
 * the time expected of them: their leader's, scaled as the estimates are. A favourite that only
 * the slack admits comes last. */
static double urgency(const search *s, uint32_t index) {
    const candidate *all = s->candidates.at, *own = &all[index];
    if (s->states[index] != UNTRIED || s->kind == SEARCH_FIRST)
        return INFINITY;
    if (s->kind == SEARCH_ALL)
        return own->estimate;
    if (is_hopeless(s, own))
        return INFINITY;
    double slack = places_arrays(own->plan) ? slack_for_solvers : 1;
    double limit = own->plan->load.code < SLOW_CODE ? promising : promising_if_slow;
    if (s->families[index] == index) {
        double behind = own->estimate / s->least_estimate;
        return behind <= limit ? -1 / own->estimate : behind <= slack * limit ? DBL_MAX : INFINITY;
    }
    int leader = s->leaders[s->families[index]];
    if (leader < 0 || !are_neighbours(&own->info, &all[leader].info))
        return INFINITY;
    double time = all[leader].info.microseconds,
           bar = near_the_lead * all[s->best].info.microseconds;
    double expected = time * own->estimate / all[leader].estimate;
    return time <= bar && expected <= slack * near_the_lead * bar ? expected : INFINITY;
}

typedef enum { ANY_KERNEL, NO_BUNDLES, QUICK_TO_COMPILE, NEED_COUNT } need;

static bool meets(const search *s, const candidate *own, need which) {
    if (which != ANY_KERNEL && is_bundled(&own->info))
        return false;
    return which != QUICK_TO_COMPILE || (own->plan->load.code < SLOW_CODE && !is_hopeless(s, own));
}

/* A launch needs some kernel, and one without bundles for the buffers that those do not suit. To
 * keep its budget, a search also needs one that will not be long in compiling. */
static int next_needed(const search *s) {
    for (need which = 0; which < (s->kind == SEARCH_GUIDED ? NEED_COUNT : QUICK_TO_COMPILE);
         which++) {
        bool is_covered = (which == ANY_KERNEL ? s->best : s->best_plain) >= 0;
        int first = -1;
        for (uint32_t i = s->candidates.count; i-- > 0;) {
            if (!meets(s, &s->candidates.at[i], which))
                continue;
            is_covered |= s->states[i] == STARTED;
            first = s->states[i] == UNTRIED ? (int)i : first;
        }
        if (!is_covered && first >= 0)
            return first;
    }
    return -1;
}

int search_next(search *s, bool is_out_of_time) {
    if (s->best < 0 && s->rejected >= MOST_REJECTED)
        return -1;
    int next = next_needed(s);
    bool is_free_to_choose = next < 0 && !is_out_of_time;
    double least = INFINITY;
    for (uint32_t i = 0; is_free_to_choose && i < s->candidates.count; i++)
        if (urgency(s, i) < least)
            least = urgency(s, (uint32_t)(next = (int)i));
    if (next >= 0) {
        s->states[next] = STARTED;
        s->started++;
    }
    return next;
}

/* Untimed, the cost model's order decides. */
static bool beats(const search *s, uint32_t index, int other, double margin) {
    if (other < 0)
        return true;
    const crocket_candidate *own = &s->candidates.at[index].info;
    return own->verdict == CROCKET_TIMED
               ? own->microseconds < margin * s->candidates.at[other].info.microseconds
               : (int)index < other;
}

void search_note(search *s, uint32_t index) {
    const crocket_candidate *info = &s->candidates.at[index].info;
    s->states[index] = JUDGED;
    s->judged++;
    s->rejected += !has_passed(info);
    if (!has_passed(info))
        return;
    if (beats(s, index, s->best, 1))
        s->best = (int)index;
    if (!is_bundled(info) && beats(s, index, s->best_plain, 1))
        s->best_plain = (int)index;
    int *leader = &s->leaders[s->families[index]];
    if (info->verdict == CROCKET_TIMED && beats(s, index, *leader, real_gain))
        *leader = (int)index;
}

uint32_t search_planned(const search *s) {
    uint32_t planned = s->started;
    for (uint32_t i = 0; i < s->candidates.count; i++)
        planned += urgency(s, i) < INFINITY;
    return planned;
}
