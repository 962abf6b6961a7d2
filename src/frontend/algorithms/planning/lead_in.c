/* Where a lead-in goes, whether it keeps to the limits, and whether it is free. */
#include "frontend/algorithms/planning/lead_in.h"

#include <math.h>

enum { SPAN_PARTS = 32, PART_CHECKS = 16 };

lead_in lead_in_from(crocket_array all, size_t n) {
    lead_in lead = {.durations = {all.at, LEAD_SPANS}};
    for (size_t i = 0; i <= LEAD_SPANS; i++)
        lead.accelerations[i] = (crocket_array){all.at + LEAD_SPANS + i * n, n};
    return lead;
}

crocket_scalar lead_duration(lead_in lead) {
    crocket_scalar sum = lead.durations.at[0];
    for (int i = 1; i < LEAD_SPANS; i++)
        sum = crocket_add(sum, lead.durations.at[i]);
    return sum;
}

void integrate_lead(const moving_start *start, lead_in lead, cubic states[LEAD_SPANS + 1]) {
    crocket_trace *trace = start->limits->trace;
    states[0] = (cubic){start->q, start->qd, .second = start->qdd};
    for (int i = 0; i < LEAD_SPANS; i++) {
        states[i].third =
            scaled_by(trace, step_between(trace, states[i].second, lead.accelerations[i + 1]),
                      crocket_reciprocal(lead.durations.at[i]));
        states[i + 1] = advanced(trace, states[i], lead.durations.at[i]);
        states[i + 1].second = lead.accelerations[i + 1];
    }
}

/* The speed peaks where the acceleration changes its sign. The position is within the hull of the
 * span's Bezier points. The span's start is taken as given. */
static crocket_scalar keeps_limits(const planner *p, const motion_limits *limits, cubic from,
                                   cubic to, crocket_scalar duration) {
    crocket_trace *trace = limits->trace;
    crocket_scalar zero = crocket_real(trace, 0), third = times(duration, 1.0 / 3);
    crocket_array peaks = crocket_array_new(trace, limits->n);
    for (size_t c = 0; c < peaks.count; c++) {
        crocket_scalar a = from.second.at[c];
        crocket_scalar peak =
            crocket_sub(from.first.at[c], crocket_div(squared(a), times(from.third.at[c], 2)));
        peaks.at[c] =
            crocket_select(crocket_less(crocket_mul(a, to.second.at[c]), zero), peak, zero);
    }
    crocket_scalar most = crocket_max(largest_ratio(trace, peaks, limits->speed),
                                      largest_ratio(trace, to.first, limits->speed));
    most = crocket_max(most, largest_ratio(trace, to.second, limits->acceleration));
    most =
        crocket_max(most, times(largest_ratio(trace, from.third, limits->jerk), 2 / (1 + usable)));
    crocket_scalar is_inside =
        crocket_and(is_within_limits(p, scale_add(trace, from.first, third, from.q)),
                    is_within_limits(p, scale_add(trace, to.first, crocket_neg(third), to.q)));
    return crocket_and(crocket_and(is_inside, is_within_limits(p, to.q)), is_between(0, most, 1));
}

static cubic picked_state(crocket_trace *trace, const cubic *states, crocket_scalar span) {
    cubic state = states[0];
    crocket_array *parts[] = {&state.q, &state.first, &state.second, &state.third};
    for (int k = 0; k < 4; k++)
        *parts[k] = copy_of(trace, *parts[k]);
    for (int i = 1; i < LEAD_SPANS; i++) {
        const crocket_array others[] = {states[i].q, states[i].first, states[i].second,
                                        states[i].third};
        for (int k = 0; k < 4; k++)
            replace_if(crocket_equal(span, crocket_like(span, i)), *parts[k], others[k]);
    }
    return state;
}

/* The samples' margin is no use to a robot that is already at its limit, so some of it may go. */
static crocket_scalar bears_loads(const motion_limits *limits, lead_in lead, const cubic *states,
                                  crocket_scalar bears) {
    crocket_trace *trace = limits->trace;
    crocket_scalar span = crocket_loop(unless(crocket_not(bears), crocket_u32(trace, LEAD_SPANS)),
                                       CROCKET_ALL(bears));
    excess most =
        excess_on(limits, picked_state(trace, states, span), crocket_pick(lead.durations, span));
    bears = is_between(0, most.of_time, 1.002);
    crocket_loop_end_if(crocket_not(bears), CROCKET_ALL(bears));
    return bears;
}

crocket_scalar choose_lead(const moving_start *start, crocket_array payload, crocket_scalar key) {
    const motion_limits *limits = start->limits;
    lead_in lead = lead_in_from(payload, limits->n);
    cubic states[LEAD_SPANS + 1];
    integrate_lead(start, lead, states);
    crocket_scalar is_allowed = crocket_is_finite(key);
    for (int i = 0; i < LEAD_SPANS; i++)
        is_allowed = crocket_and(is_allowed, keeps_limits(start->p, limits, states[i],
                                                          states[i + 1], lead.durations.at[i]));
    if (has_loads(limits))
        is_allowed = bears_loads(limits, lead, states, is_allowed);
    return crocket_reduce_min(crocket_select(is_allowed, key, crocket_like(key, INFINITY)),
                              payload);
}

crocket_scalar is_lead_free(const moving_start *start, lead_in lead, crocket_scalar is_wanted) {
    crocket_trace *trace = start->limits->trace;
    cubic states[LEAD_SPANS + 1];
    integrate_lead(start, lead, states);
    crocket_scalar k =
        crocket_map(unless(crocket_not(is_wanted), crocket_u32(trace, LEAD_SPANS * SPAN_PARTS)));
    crocket_scalar span = crocket_div(k, crocket_u32(trace, SPAN_PARTS)),
                   part = crocket_sub(k, times(span, SPAN_PARTS));
    crocket_scalar width = times(crocket_pick(lead.durations, span), 1.0 / SPAN_PARTS);
    proof_task task = {picked_state(trace, states, span), crocket_mul(as_real(part), width), width,
                       PART_CHECKS, .is_needless = crocket_constant(trace, CROCKET_BOOL, false)};
    crocket_scalar fails =
        crocket_reduce_any(crocket_not(prove_curve(start->p, task).is_free), (crocket_array){0});
    return crocket_and(is_wanted, crocket_not(fails));
}
