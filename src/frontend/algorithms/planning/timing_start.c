/* A motion that starts while the robot moves. It could always brake, and follow a spline from where
 * it comes to rest. If that is free, it joins the spline further on instead.
 *
 * Either way, lanes try different times for the spans of the lead-in, and the accelerations follow
 * from where it must end. */
#include "frontend/algorithms/planning/lead_in.h"

#include <math.h>

enum {
    RAMPS = 16,      /* the times that are tried for each ramp of the brake */
    GENTLENESS = 8,  /* and for its plateau, if there are loads to keep to */
    JOINS = 16,      /* the knots at which to join, */
    JOIN_TIMES = 32, /* and the times for each */
    JOIN_ATTEMPTS = 3,
};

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
    integrate_lead(start, lead, states);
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
    lead_in lead = lead_in_from(start.brake, limits->n);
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
    crocket_scalar is_found =
        crocket_is_finite(choose_lead(&start, start.brake, lead_duration(lead)));
    crocket_scalar brakes = is_lead_free(
        &start, lead, crocket_and(is_found, crocket_and(p->is_valid, limits->is_valid)));
    cubic states[LEAD_SPANS + 1];
    integrate_lead(&start, lead, states);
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
    lead_in lead = lead_in_from(join, m->limits->n);
    knot goal = spline_knot(m, row);
    crocket_scalar longest =
        crocket_add(crocket_sub(lead_duration(lead), lead.durations.at[0]), goal.t);
    crocket_scalar share = times(as_real(plus(crocket_sub(index, times(place, JOIN_TIMES)), 1)),
                                 1.0 / (JOIN_TIMES + 1));
    crocket_scalar time = crocket_mul(longest, share);
    set_join(start, lead, goal, time);
    *is_found = crocket_is_finite(choose_lead(start, join, crocket_sub(time, goal.t)));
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
    integrate_lead(start, lead, states);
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
    crocket_scalar is_free = is_lead_free(start, lead_in_from(join, m->limits->n), is_found);
    replace_if(is_free, best, join);
    crocket_loop_end_if(is_free, best);

    write_lead(start, lead_in_from(best, m->limits->n), m);
    m->first_knot = best.at[best.count - 1];
    m->lead_spans = unless(crocket_not(leads), crocket_u32(trace, LEAD_SPANS));
    m->spans = unless(crocket_not(is_solved), m->spans);
    crocket_array first = read_row(trace, m->controls, zero, m->limits->n);
    replace_if(crocket_not(is_solved), first, start->q);
    write_row(trace, m->controls, zero, first);
}
