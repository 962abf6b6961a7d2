/* The fastest speeds along a course, and where those take the robot by each time.
 *
 * With u the speed and x = u^2, a corner lasts u turn, and takes x turn / 2 from each of its lines.
 * What is left of a line has a trapezoid of speeds. So the position is piecewise quadratic in time,
 * and keeps to the limits of speed and acceleration. */
#include "frontend/algorithms/planning/timing.h"

/* ---- Speeds ---- */

/* The greatest pace at which both corners of a line fit into it. */
static crocket_scalar pace_that_fits(const course *c, crocket_scalar line) {
    return crocket_div(times(entry(c->length, line), 2),
                       crocket_add(entry(c->turn, line), entry(c->turn, following(c, line))));
}

/* x' - x <= 2 thrust (length - x turn / 2 - x' turn' / 2). As the corners fit, x' = x is allowed.
 */
static crocket_scalar pace_reached(const course *c, crocket_scalar line, crocket_scalar from,
                                   crocket_scalar to, crocket_scalar pace) {
    crocket_scalar thrust = entry(c->thrust, line);
    crocket_scalar room =
        crocket_mul_add(crocket_neg(pace), entry(c->turn, from), times(entry(c->length, line), 2));
    return crocket_div(crocket_mul_add(thrust, room, pace),
                       plus(crocket_mul(thrust, entry(c->turn, to)), 1));
}

/* No corner is faster than the robot can get from the start, or can brake from before the end. */
static void set_paces(const course *c) {
    crocket_trace *trace = c->limits->trace;
    crocket_scalar i = crocket_each(rows_in_use(&c->way));
    set_entry(c->pace, i,
              crocket_min(entry(c->cap, i),
                          crocket_min(pace_that_fits(c, preceding(i)), pace_that_fits(c, i))));
    crocket_each_end(trace);
    crocket_scalar lines = preceding(rows_in_use(&c->way));
    for (int is_backward = 0; is_backward < 2; is_backward++) {
        crocket_scalar pace = crocket_real(trace, 0), k = crocket_loop(lines, CROCKET_ALL(pace));
        crocket_suggest_rounds(trace, 8);
        crocket_scalar line = is_backward ? crocket_sub(lines, plus(k, 1)) : k;
        crocket_scalar from = plus(line, is_backward), to = plus(line, !is_backward);
        pace = crocket_min(entry(c->pace, to),
                           crocket_max(pace, pace_reached(c, line, from, to, pace)));
        set_entry(c->pace, to, pace);
        crocket_loop_end(trace, CROCKET_ALL(pace));
    }
}

crocket_scalar rounding_time(const course *c, crocket_scalar corner) {
    return crocket_mul(crocket_sqrt(entry(c->pace, corner)), entry(c->turn, corner));
}

static crocket_scalar taken_by_corner(const course *c, crocket_scalar corner) {
    return times(crocket_mul(entry(c->pace, corner), entry(c->turn, corner)), 0.5);
}

typedef struct {
    crocket_scalar first, peak;          /* speeds */
    crocket_scalar rising, level, whole; /* times */
} trapezoid;

static trapezoid trapezoid_of(const course *c, crocket_scalar line) {
    crocket_scalar next = following(c, line), thrust = entry(c->thrust, line);
    crocket_scalar x = entry(c->pace, line), next_x = entry(c->pace, next);
    crocket_scalar room = crocket_sub(
        entry(c->length, line), crocket_add(taken_by_corner(c, line), taken_by_corner(c, next)));
    crocket_scalar top = crocket_mul_add(thrust, room, times(crocket_add(x, next_x), 0.5));
    crocket_scalar ends = crocket_max(x, next_x);
    top = crocket_select(has_room_to_hurry(c, entry(c->length, line), ends),
                         crocket_max(crocket_min(top, entry(c->top, line)), ends), ends);
    trapezoid speeds = {crocket_sqrt(x), .peak = crocket_sqrt(top)};
    crocket_scalar last = crocket_sqrt(next_x);
    speeds.rising = crocket_div(crocket_sub(speeds.peak, speeds.first), thrust);
    crocket_scalar falling = crocket_div(crocket_sub(speeds.peak, last), thrust);
    crocket_scalar sloped = crocket_mul_add(speeds.rising, crocket_add(speeds.first, speeds.peak),
                                            crocket_mul(falling, crocket_add(speeds.peak, last)));
    speeds.level = crocket_div(at_least(crocket_sub(room, times(sloped, 0.5)), 0),
                               at_least(speeds.peak, instant));
    speeds.whole = crocket_add(crocket_add(speeds.rising, speeds.level), falling);
    return speeds;
}

static void set_times(const course *c) {
    crocket_trace *trace = c->limits->trace;
    crocket_scalar i = crocket_each(rows_in_use(&c->way));
    crocket_scalar time = crocket_add(trapezoid_of(c, preceding(i)).whole, rounding_time(c, i));
    set_entry(c->leave, i,
              crocket_select(crocket_cast(i, CROCKET_BOOL), time, crocket_like(time, 0)));
    set_entry(c->stops, i, as_real(crocket_and(is_inner_row(&c->way, i), is_stop(c, i))));
    crocket_each_end(trace);

    crocket_scalar sums[] = {crocket_real(trace, 0), crocket_real(trace, 0)};
    i = crocket_loop(rows_in_use(&c->way), CROCKET_ALL(sums));
    crocket_suggest_rounds(trace, 8);
    sums[0] = crocket_add(sums[0], entry(c->leave, i));
    sums[1] = crocket_add(sums[1], entry(c->stops, i));
    set_entry(c->leave, i, sums[0]);
    set_entry(c->stops, i, sums[1]);
    crocket_loop_end(trace, CROCKET_ALL(sums));
}

void schedule(const course *c) {
    measure_lines(c);
    set_paces(c);
    set_times(c);
}

/* ---- Positions ---- */

crocket_scalar leaving_time(const course *c, crocket_scalar index, crocket_scalar dwell) {
    return crocket_mul_add(entry(c->stops, index), dwell, entry(c->leave, index));
}

crocket_scalar row_at_time(crocket_scalar time, crocket_scalar count, uint32_t capacity,
                           row_time *time_of, const void *context) {
    crocket_scalar row = crocket_like(count, 0);
    uint32_t stride = 1;
    while (2 * stride < capacity)
        stride *= 2;
    for (; stride; stride /= 2) {
        crocket_scalar later = crocket_min(plus(row, stride), preceding(count));
        row = crocket_select(crocket_less_equal(time_of(context, later), time), later, row);
    }
    return row;
}

typedef struct {
    const course *c;
    crocket_scalar dwell;
} timetable;

static crocket_scalar arrival_time(const void *context, crocket_scalar corner) {
    const timetable *table = context;
    return crocket_sub(
        leaving_time(table->c, corner, table->dwell),
        crocket_select(is_stop(table->c, corner), table->dwell, rounding_time(table->c, corner)));
}

/* How far along its line the robot is, `t` after it began that. Before, it keeps its speed. */
static crocket_scalar distance_along(const course *c, crocket_scalar line, crocket_scalar t) {
    trapezoid speeds = trapezoid_of(c, line);
    crocket_scalar early = crocket_min(t, speeds.rising), late = crocket_sub(t, early);
    crocket_scalar braking = at_least(crocket_sub(late, speeds.level), 0);
    crocket_scalar distance = crocket_mul_add(
        speeds.peak, late, crocket_mul_add(speeds.first, early, taken_by_corner(c, line)));
    return crocket_mul_add(times(entry(c->thrust, line), 0.5),
                           crocket_sub(squared(at_least(early, 0)), squared(braking)), distance);
}

/* In a corner, the robot is off its next line by the change of velocity times t^2 / (2 turn). */
course_point course_at(const course *c, crocket_scalar time, crocket_scalar dwell) {
    crocket_trace *trace = c->limits->trace;
    crocket_scalar i = row_at_time(time, preceding(c->way.count), c->way.points.rows, arrival_time,
                                   &(timetable){c, dwell});
    crocket_scalar t = crocket_sub(time, leaving_time(c, i, dwell));
    crocket_scalar is_early = crocket_less(t, crocket_real(trace, 0));
    t = crocket_max(t, crocket_neg(rounding_time(c, i)));
    crocket_scalar off =
        crocket_div(squared(at_most(t, 0)), at_least(times(entry(c->turn, i), 2), instant));
    crocket_scalar ahead =
        crocket_div(crocket_add(distance_along(c, i, t), off), entry(c->length, i));
    crocket_scalar behind = crocket_div(off, entry(c->length, preceding(i)));
    crocket_array q = corner_at(c, i);
    crocket_array move = scale_add(
        trace, step_between(trace, q, corner_at(c, preceding(i))), behind,
        scaled_by(trace, step_between(trace, q, corner_at(c, following(c, i))), at_most(ahead, 1)));
    crocket_scalar waits = crocket_and(is_early, is_stop(c, i)),
                   rounds = crocket_xor(is_early, waits);
    return (course_point){scale_add(trace, move, crocket_real(trace, 1), q),
                          crocket_select(waits, preceding(i), i),
                          crocket_select(rounds, i, plus(i, 1))};
}
