/* A motion that starts while the robot moves. It could always brake, and follow a spline from where
 * it comes to rest. If that is free, it joins the spline further on instead.
 *
 * Either way the lead-in has four spans, on each of which the acceleration is linear. The first
 * eases off the start's acceleration, and the others are a ramp, a plateau and a ramp. Lanes try
 * different times for those, and the accelerations follow from where the lead-in must end. */
#include "frontend/algorithms/planning/timing.h"

#include <math.h>

enum {
    RAMPS = 16,      /* the times that are tried for each ramp of the brake */
    GENTLENESS = 8,  /* and for its plateau, if there are loads to keep to */
    JOINS = 16,      /* the knots at which to join, */
    JOIN_TIMES = 32, /* and the times for each */
    JOIN_ATTEMPTS = 3,
    SPAN_PARTS = 32,
    PART_CHECKS = 16,
};

/* The share of a limit that a lead-in may use, for rounding. It is more than a spline does. */
static const double usable = 0.9999;

typedef struct {
    crocket_array durations;                     /* of the spans */
    crocket_array accelerations[LEAD_SPANS + 1]; /* at their ends */
} lead_in;

/* So that a lead-in can leave a map, it lies in one array. */
static lead_in view_of(crocket_array all, size_t n) {
    lead_in lead = {.durations = {all.at, LEAD_SPANS}};
    for (size_t i = 0; i <= LEAD_SPANS; i++)
        lead.accelerations[i] = (crocket_array){all.at + LEAD_SPANS + i * n, n};
    return lead;
}

static crocket_scalar duration_of(lead_in lead) {
    crocket_scalar sum = lead.durations.at[0];
    for (int i = 1; i < LEAD_SPANS; i++)
        sum = crocket_add(sum, lead.durations.at[i]);
    return sum;
}

/* Gives the state at the start of each span, and at the end of the last. */
static void integrate(const moving_start *start, lead_in lead, cubic states[LEAD_SPANS + 1]) {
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

/* Ends a map of lead-ins with the one of the least `key` that keeps to the limits, and gives that
 * key, or infinity. `payload` starts with the lead-in. */
static crocket_scalar choose(const moving_start *start, crocket_array payload, crocket_scalar key) {
    const motion_limits *limits = start->limits;
    lead_in lead = view_of(payload, limits->n);
    cubic states[LEAD_SPANS + 1];
    integrate(start, lead, states);
    crocket_scalar is_allowed = crocket_is_finite(key);
    for (int i = 0; i < LEAD_SPANS; i++)
        is_allowed = crocket_and(is_allowed, keeps_limits(start->p, limits, states[i],
                                                          states[i + 1], lead.durations.at[i]));
    if (has_loads(limits))
        is_allowed = bears_loads(limits, lead, states, is_allowed);
    return crocket_reduce_min(crocket_select(is_allowed, key, crocket_like(key, INFINITY)),
                              payload);
}

static crocket_scalar is_lead_free(const moving_start *start, lead_in lead,
                                   crocket_scalar is_wanted) {
    crocket_trace *trace = start->limits->trace;
    cubic states[LEAD_SPANS + 1];
    integrate(start, lead, states);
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

/* ---- Braking ---- */

/* A joint that is gaining speed drops its acceleration to zero, and sooner if its speed would pass
 * the limit. One that is braking goes on. Gives whether the state is within the limits. */
static crocket_scalar ease_off(const moving_start *start, lead_in lead) {
    const motion_limits *limits = start->limits;
    crocket_trace *trace = limits->trace;
    crocket_scalar zero = crocket_real(trace, 0), time = times(longest_ramp(limits), 1.0 / 64);
    crocket_array gains = crocket_array_new(trace, limits->n),
                  jerks = scaled_by(trace, limits->jerk, crocket_real(trace, usable));
    for (size_t c = 0; c < limits->n; c++) {
        crocket_scalar a = start->qdd.at[c], needed = crocket_div(crocket_abs(a), jerks.at[c]);
        crocket_scalar peak = crocket_mul_add(a, times(needed, 0.5), start->qd.at[c]);
        gains.at[c] = crocket_less(zero, crocket_mul(a, peak));
        time = crocket_max(time, crocket_select(gains.at[c], needed, zero));
    }
    crocket_scalar is_valid = crocket_constant(trace, CROCKET_BOOL, true);
    for (size_t c = 0; c < limits->n; c++) {
        crocket_scalar a = start->qdd.at[c], speed = crocket_abs(start->qd.at[c]);
        crocket_scalar room = at_least(crocket_sub(times(limits->speed.at[c], usable), speed), 0);
        crocket_scalar jerk = crocket_min(crocket_div(squared(a), times(room, 2)), jerks.at[c]);
        crocket_scalar past = at_least(crocket_sub(crocket_mul(jerk, time), crocket_abs(a)), 0);
        past = crocket_min(past, times(limits->acceleration.at[c], usable));
        lead.accelerations[0].at[c] = a;
        lead.accelerations[1].at[c] = crocket_select(
            gains.at[c], crocket_select(crocket_less(a, zero), past, crocket_neg(past)), a);
        is_valid = crocket_and(
            is_valid, crocket_and(crocket_less_equal(speed, limits->speed.at[c]),
                                  crocket_less_equal(crocket_abs(a), limits->acceleration.at[c])));
    }
    lead.durations.at[0] = time;
    return is_valid;
}

static cubic after_easing(const moving_start *start, lead_in lead) {
    cubic states[LEAD_SPANS + 1];
    integrate(start, lead, states);
    return states[1];
}

/* From 1/16 of the longest ramp to 3 of them. */
static crocket_scalar tried_ramp(const motion_limits *limits, crocket_scalar index) {
    crocket_scalar place = as_real(crocket_and(index, crocket_like(index, RAMPS - 1)));
    return crocket_mul(times(longest_ramp(limits), 1.0 / 16),
                       crocket_exp(times(place, log(48) / (RAMPS - 1))));
}

/* The plateau takes away the speed that the first ramp leaves, as soon as the limits allow. */
static void set_brake(const moving_start *start, lead_in lead, crocket_scalar index) {
    const motion_limits *limits = start->limits;
    crocket_trace *trace = limits->trace;
    crocket_scalar in = tried_ramp(limits, index),
                   out = tried_ramp(limits, crocket_div(index, crocket_like(index, RAMPS))),
                   ramps = times(crocket_add(in, out), 0.5);
    crocket_scalar gentleness = as_real(crocket_div(index, crocket_like(index, RAMPS * RAMPS)));
    cubic from = after_easing(start, lead);
    crocket_array left = scale_add(trace, from.second, times(in, 0.5), from.first);
    crocket_scalar time = crocket_max(largest_ratio(trace, left, limits->acceleration),
                                      crocket_div(largest_ratio(trace, left, limits->jerk), out));
    time = crocket_mul(times(time, 1 / usable), crocket_exp(times(gentleness, 0.4)));
    crocket_scalar plateau = crocket_max(crocket_sub(time, ramps), times(ramps, 1.0 / 16));
    lead.durations.at[1] = in;
    lead.durations.at[2] = plateau;
    lead.durations.at[3] = out;
    for (size_t c = 0; c < limits->n; c++)
        lead.accelerations[2].at[c] = lead.accelerations[3].at[c] =
            crocket_neg(crocket_div(left.at[c], crocket_add(plateau, ramps)));
}

moving_start read_moving_start(const planner *p, const motion_limits *limits, crocket_array q) {
    crocket_trace *trace = limits->trace;
    crocket_scalar yes = crocket_constant(trace, CROCKET_BOOL, true);
    moving_start start = {p, limits, .q = q, .rest = q, .is_valid = yes, .can_stop = yes};
    if (!crocket_trace_switch(trace, "moving-start"))
        return start;
    const crocket_shape shape = {.rank = 1, .extent = {limits->n}};
    start.qd = further_input(trace, "qd_from", CROCKET_REAL, shape, 0);
    start.qdd = further_input(trace, "qdd_from", CROCKET_REAL, shape, 0);
    start.brake = crocket_zeros(trace, LEAD_SPANS + (LEAD_SPANS + 1) * limits->n);
    lead_in lead = view_of(start.brake, limits->n);
    start.is_valid = ease_off(&start, lead);
    for (size_t c = 0; c < limits->n; c++)
        if (!p->is_moved[c]) /* then the pairs that it moves are not checked */
            start.is_valid =
                crocket_and(start.is_valid, crocket_and(is_between(0, start.qd.at[c], 0),
                                                        is_between(0, start.qdd.at[c], 0)));
    crocket_scalar fastest = largest_of(trace, joined(trace, start.qd, start.qdd));
    start.moves = crocket_and(start.is_valid, crocket_less(crocket_real(trace, 0), fastest));

    uint32_t tries = RAMPS * RAMPS * (has_loads(limits) ? GENTLENESS : 1);
    set_brake(&start, lead,
              crocket_map(unless(crocket_not(start.moves), crocket_u32(trace, tries))));
    crocket_scalar is_found = crocket_is_finite(choose(&start, start.brake, duration_of(lead)));
    crocket_scalar brakes = is_lead_free(
        &start, lead, crocket_and(is_found, crocket_and(p->is_valid, limits->is_valid)));
    cubic states[LEAD_SPANS + 1];
    integrate(&start, lead, states);
    start.rest = copy_of(trace, q);
    replace_if(brakes, start.rest, states[LEAD_SPANS].q);
    start.can_stop = crocket_or(brakes, crocket_not(start.moves));
    return start;
}

/* ---- Joining ---- */

/* Each acceleration is the height of a triangular pulse. That adds its area to the speed, and its
 * area times the time after its centroid to the position. The two in the middle are unknown,
 * and have their centroids at a third and at two thirds of the time. */
static void set_join(const moving_start *start, lead_in lead, knot goal, crocket_scalar time) {
    crocket_scalar ramp =
        crocket_min(times(time, 1.0 / 3), times(longest_ramp(start->limits), 1.5));
    crocket_scalar half = times(ramp, 0.5), third = times(ramp, 1.0 / 3);
    crocket_scalar area = times(crocket_sub(time, ramp), 0.5);
    cubic from = after_easing(start, lead);
    lead.durations.at[1] = lead.durations.at[3] = ramp;
    lead.durations.at[2] = crocket_sub(time, times(ramp, 2));
    for (size_t c = 0; c < goal.q.count; c++) {
        crocket_scalar first = crocket_mul(from.second.at[c], half),
                       last = crocket_mul(goal.qdd.at[c], half);
        crocket_scalar speed =
            crocket_sub(crocket_sub(goal.qd.at[c], from.first.at[c]), crocket_add(first, last));
        crocket_scalar covered = crocket_mul_add(crocket_add(from.first.at[c], first), time,
                                                 crocket_mul(crocket_sub(last, first), third));
        crocket_scalar distance = crocket_sub(crocket_sub(goal.q.at[c], from.q.at[c]), covered);
        crocket_scalar early = crocket_sub(crocket_div(times(distance, 3), time), speed);
        lead.accelerations[2].at[c] = crocket_div(early, area);
        lead.accelerations[3].at[c] = crocket_div(crocket_sub(speed, early), area);
        lead.accelerations[4].at[c] = goal.qdd.at[c];
    }
}

/* Of the joins up to the knot `furthest` that beat the brake, the soonest to arrive. Gives the
 * lead-in and then its knot, and sets whether there is one. */
static crocket_array best_join(const moving_start *start, const motion *m, crocket_scalar furthest,
                               crocket_scalar *is_found) {
    crocket_trace *trace = m->limits->trace;
    crocket_scalar index = crocket_map(crocket_u32(trace, JOINS * JOIN_TIMES)),
                   place = crocket_div(index, crocket_u32(trace, JOIN_TIMES));
    crocket_scalar row =
        crocket_div(crocket_mul(furthest, plus(place, 1)), crocket_u32(trace, JOINS));
    crocket_array join = joined(trace, start->brake, CROCKET_ALL(row));
    lead_in lead = view_of(join, m->limits->n);
    knot goal = spline_knot(m, row);
    crocket_scalar longest =
        crocket_add(crocket_sub(duration_of(lead), lead.durations.at[0]), goal.t);
    crocket_scalar share = times(as_real(plus(crocket_sub(index, times(place, JOIN_TIMES)), 1)),
                                 1.0 / (JOIN_TIMES + 1));
    crocket_scalar time = crocket_mul(longest, share);
    set_join(start, lead, goal, time);
    *is_found = crocket_is_finite(choose(start, join, crocket_sub(time, goal.t)));
    return join;
}

/* The knot by which the spline has long had its speed, or the first of a waypoint to be passed. */
static crocket_scalar furthest_join(const motion *m) {
    const motion_limits *limits = m->limits;
    crocket_scalar rise = crocket_add(
        largest_ratio(limits->trace, limits->speed, limits->acceleration), longest_ramp(limits));
    return crocket_min(crocket_cast(crocket_div(times(rise, 2.5), m->step), CROCKET_U32),
                       crocket_min(m->free_spans, m->spans));
}

static void write_lead(const moving_start *start, lead_in lead, motion *m) {
    crocket_trace *trace = m->limits->trace;
    cubic states[LEAD_SPANS + 1];
    integrate(start, lead, states);
    m->lead = crocket_matrix_new(trace, CROCKET_REAL, LEAD_SPANS + 1, 1 + 3 * m->limits->n);
    crocket_scalar time = crocket_real(trace, 0);
    for (uint32_t i = 0; i <= LEAD_SPANS; i++) {
        crocket_array rates = joined(trace, states[i].first, states[i].second);
        write_row(trace, m->lead, crocket_u32(trace, i),
                  joined(trace, CROCKET_ALL(time), joined(trace, states[i].q, rates)));
        if (i < LEAD_SPANS)
            time = crocket_add(time, lead.durations.at[i]);
    }
}

void begin_moving(const moving_start *start, motion *m, crocket_scalar is_solved) {
    if (!start->brake.count)
        return;
    crocket_trace *trace = m->limits->trace;
    crocket_scalar zero = crocket_u32(trace, 0);
    is_solved = crocket_and(is_solved, m->is_feasible);
    crocket_scalar leads = crocket_and(is_solved, start->moves), furthest = furthest_join(m);

    crocket_array best = joined(trace, start->brake, CROCKET_ALL(zero));
    crocket_scalar attempt = crocket_loop(
                       unless(crocket_not(leads), crocket_u32(trace, JOIN_ATTEMPTS)), best),
                   is_found;
    crocket_array join = best_join(start, m, crocket_shift_right(furthest, attempt), &is_found);
    crocket_scalar is_free = is_lead_free(start, view_of(join, m->limits->n), is_found);
    replace_if(is_free, best, join);
    crocket_loop_end_if(is_free, best);

    write_lead(start, view_of(best, m->limits->n), m);
    m->first_knot = best.at[best.count - 1];
    m->lead_spans = unless(crocket_not(leads), crocket_u32(trace, LEAD_SPANS));
    m->spans = unless(crocket_not(is_solved), m->spans);
    crocket_array first = read_row(trace, m->controls, zero, m->limits->n);
    replace_if(crocket_not(is_solved), first, start->q);
    write_row(trace, m->controls, zero, first);
}
