/* A route with rounded corners, and the fastest speeds along it.
 *
 * With u the speed and x = u^2, a corner lasts u turn, and takes x turn / 2 from each of its lines.
 * What is left of a line has a trapezoid of speeds. So the position is piecewise quadratic in time,
 * and keeps to the limits of speed and acceleration. */
#include "frontend/algorithms/planning/timing.h"

#include <float.h>
#include <math.h>

/* In seconds. A shorter line is a repeat, and no divisor is less. */
static const double instant = 1e-18;

/* About what a stop costs, in ramps. */
static const double stop_ramps = 4;

crocket_scalar corner_count(const course *c) {
    return at_most(c->way.count, c->way.points.rows);
}

static crocket_scalar following(const course *c, crocket_scalar corner) {
    return crocket_min(plus(corner, 1), preceding(c->way.count));
}

static crocket_array corner_at(const course *c, crocket_scalar index) {
    return read_row(c->limits->trace, c->way.points, index, c->limits->n);
}

route without_repeats(const motion_limits *limits, const route *way) {
    crocket_trace *trace = limits->trace;
    crocket_scalar zero = crocket_u32(trace, 0), resting[2];
    for (int end = 0; end < 2; end++)
        resting[end] = way->resting[end].trace ? way->resting[end] : zero;
    route clean = {crocket_matrix_new(trace, CROCKET_REAL, way->points.rows, limits->n),
                   .leeway = crocket_matrix_new(trace, CROCKET_REAL, way->points.rows, 1),
                   .is_kept = crocket_matrix_new(trace, CROCKET_U32, way->points.rows, 1)};
    struct {
        crocket_scalar last, leeway, resting_until, resting_from, is_kept;
    } kept = {zero, crocket_real(trace, INFINITY), zero, zero, zero};
    crocket_scalar i = crocket_loop(at_most(way->count, way->points.rows), CROCKET_ALL(kept));
    crocket_suggest_rounds(trace, 8);
    crocket_array q = read_row(trace, way->points, i, limits->n),
                  before = read_row(trace, way->points, preceding(i), limits->n);
    crocket_scalar is_new =
        crocket_less(crocket_real(trace, instant),
                     largest_ratio(trace, step_between(trace, before, q), limits->speed));
    kept.last = crocket_add(kept.last, crocket_cast(is_new, CROCKET_U32));
    kept.leeway = crocket_select(is_new, entry(way->leeway, i),
                                 crocket_min(kept.leeway, entry(way->leeway, i)));
    crocket_scalar both = crocket_add(entry(way->leeway, preceding(i)), entry(way->leeway, i));
    kept.is_kept =
        crocket_select(is_new, crocket_cast(crocket_is_finite(both), CROCKET_U32), kept.is_kept);
    kept.resting_until =
        crocket_select(crocket_less(i, resting[0]), plus(kept.last, 1), kept.resting_until);
    kept.resting_from = crocket_select(crocket_less(crocket_add(i, resting[1]), way->count),
                                       plus(kept.last, 1), kept.resting_from);
    write_row(trace, clean.points, kept.last, q);
    set_entry(clean.leeway, kept.last, kept.leeway);
    set_entry(clean.is_kept, kept.last, kept.is_kept);
    crocket_loop_end(trace, CROCKET_ALL(kept));
    clean.count = plus(kept.last, 1);
    if (way->resting[0].trace)
        clean.resting[0] = kept.resting_until;
    if (way->resting[1].trace)
        clean.resting[1] = crocket_sub(clean.count, kept.resting_from);
    return clean;
}

/* At this interval, the rounding of floats is about 1% of a second or third difference. */
static crocket_scalar finest_interval(const course *c) {
    const motion_limits *limits = c->limits;
    crocket_trace *trace = limits->trace;
    crocket_array q = corner_at(c, crocket_map(corner_count(c))),
                  first = corner_at(c, crocket_u32(trace, 0));
    crocket_array noise = crocket_array_new(trace, limits->n);
    for (size_t j = 0; j < limits->n; j++)
        noise.at[j] = crocket_select(
            crocket_equal(q.at[j], first.at[j]), crocket_real(trace, 0),
            times(crocket_max(crocket_abs(q.at[j]), crocket_abs(first.at[j])), 200 * FLT_EPSILON));
    return reduce_greatest(
        crocket_max(crocket_sqrt(largest_ratio(trace, noise, limits->acceleration)),
                    cube_root(largest_ratio(trace, noise, limits->jerk))));
}

typedef struct {
    crocket_scalar length, top, thrust, softened;
    crocket_array velocity; /* at a speed of 1 */
} course_line;

static crocket_scalar divisor(const course *c, crocket_matrix column, crocket_scalar line) {
    return has_loads(c->limits) ? at_least(entry(column, line), 1)
                                : crocket_real(c->limits->trace, 1);
}

/* A corner keeps the speed. If the slowest joint's time is the length, a corner can thus be at top
 * speed on both sides. Along a curve that would push the robot to and fro, so a kept line has the
 * Euclidean length of the joints' times. */
static course_line line_between(const course *c, crocket_scalar from, crocket_scalar to) {
    crocket_trace *trace = c->limits->trace;
    crocket_array step = step_between(trace, corner_at(c, from), corner_at(c, to));
    crocket_array alone = times_at_top_speed(c->limits, step);
    crocket_scalar least = at_least(largest_of(trace, alone), instant);
    crocket_scalar is_kept = crocket_cast(entry(c->way.is_kept, to), CROCKET_BOOL),
                   length =
                       crocket_select(is_kept, crocket_max(length_of(trace, alone), least), least);
    course_line line = {crocket_mul(length, divisor(c, c->slowed, from)),
                        squared(crocket_div(length, least)),
                        .softened = divisor(c, c->softened, from)};
    line.velocity = scaled_by(trace, step, crocket_reciprocal(line.length));
    line.thrust = crocket_reciprocal(at_least(
        crocket_mul(largest_ratio(trace, line.velocity, c->acceleration), line.softened), instant));
    return line;
}

static crocket_scalar turn_between(const course *c, course_line in, course_line out) {
    crocket_array change = step_between(c->limits->trace, in.velocity, out.velocity);
    return crocket_mul(largest_ratio(c->limits->trace, change, c->acceleration),
                       crocket_max(in.softened, out.softened));
}

static crocket_scalar is_inner_corner(const course *c, crocket_scalar i) {
    return crocket_and(crocket_cast(i, CROCKET_BOOL), crocket_less(plus(i, 1), c->way.count));
}

/* Smoothing cuts inside a curve of close corners, so the time along one grows with the ramp (see
 * cap_for_leeway). Corners that had better be stops are left out. */
typedef struct {
    crocket_scalar ramps;  /* that time */
    crocket_scalar leeway; /* the harmonic mean over it */
} curves;

static curves measure_curves(const course *c) {
    crocket_trace *trace = c->limits->trace;
    crocket_scalar zero = crocket_real(trace, 0), sums[] = {zero, zero}, i;
    crocket_sum *sum = crocket_sum_begin(trace, corner_count(c), 32, CROCKET_ALL(sums), &i);
    course_line in = line_between(c, preceding(i), i), out = line_between(c, i, following(c, i));
    crocket_scalar bend =
        crocket_mul(largest_of(trace, step_between(trace, in.velocity, out.velocity)),
                    crocket_add(in.length, out.length));
    crocket_scalar leeway = leeway_of(c, i),
                   ramps = crocket_sqrt(crocket_div(bend, times(leeway, 12)));
    crocket_scalar counts =
        crocket_and(is_inner_corner(c, i), is_between(0, ramps, stop_ramps / 2));
    ramps = unless(crocket_not(counts), ramps);
    sums[0] = crocket_add(sums[0], ramps);
    sums[1] = crocket_add(sums[1], crocket_div(ramps, leeway));
    crocket_sum_end(sum);
    return (curves){sums[0], crocket_div(sums[0], at_least(sums[1], instant))};
}

/* Less than a full ramp may be best. A short motion takes about k ramp + 2 sqrt(distance / (jerk
 * ramp)), which is least where jerk ramp^3 is distance / k^2. Curves add to k. But once jerk ramp^3
 * is below 6 leeways, they are slowed by the acceleration, and no longer by the smoothing. */
static crocket_scalar ramp_time(const course *c) {
    const motion_limits *limits = c->limits;
    crocket_trace *trace = limits->trace;
    curves curved = measure_curves(c);
    crocket_scalar i = crocket_map(corner_count(c)), cube = crocket_real(trace, 0);
    crocket_array away = step_between(trace, corner_at(c, crocket_u32(trace, 0)), corner_at(c, i));
    for (size_t j = 0; j < limits->n; j++) {
        crocket_scalar distance = crocket_abs(away.at[j]), full = full_ramp(limits, j);
        crocket_scalar best =
            crocket_max(crocket_div(distance, squared(plus(curved.ramps, 2))),
                        crocket_min(times(distance, 0.25), times(curved.leeway, 6)));
        cube = crocket_max(cube, crocket_min(crocket_mul(squared(full), full),
                                             crocket_div(best, limits->jerk.at[j])));
    }
    return at_least(cube_root(reduce_greatest(cube)), 1e-9);
}

/* Whether a line is worth going faster on than at its ends. On short ones that would only shake. */
static crocket_scalar has_room_to_hurry(const course *c, crocket_scalar length,
                                        crocket_scalar pace) {
    return crocket_less_equal(crocket_mul(pace, squared(times(c->ramp, stop_ramps))),
                              squared(length));
}

/* A first guess at the cap that keeps a corner within its leeway. With d the change of velocity at
 * a speed of 1, the parabola misses the corner by d turn x / 8. Smoothing, with the variance s^2,
 * adds about 0.4 d s u at a lone corner, and d s^2 x / (2 length) among close ones. Braking and
 * starting again adds d s^2 thrust / 4 at any speed, so that only a stop does better. */
static crocket_scalar cap_for_leeway(const course *c, crocket_scalar leeway, course_line in,
                                     course_line out) {
    crocket_trace *trace = c->limits->trace;
    crocket_array change = step_between(trace, in.velocity, out.velocity);
    crocket_scalar room = crocket_div(leeway, at_least(largest_of(trace, change), instant));
    crocket_scalar variance = times(crocket_add(squared(c->ramp), squared(c->finest)), 1.0 / 3);
    crocket_scalar lengths = crocket_add(in.length, out.length);
    crocket_scalar by_parabola = crocket_div(times(room, 4), turn_between(c, in, out));
    crocket_scalar by_smoothing =
        crocket_div(crocket_min(times(squared(room), 3), crocket_mul(room, lengths)), variance);
    crocket_scalar cap =
        crocket_min(crocket_min(by_parabola, by_smoothing), crocket_min(in.top, out.top));
    crocket_scalar must_stop =
        crocket_and(has_room_to_hurry(c, crocket_max(in.length, out.length), cap),
                    crocket_less_equal(times(room, 4),
                                       crocket_mul(variance, crocket_min(in.thrust, out.thrust))));
    return crocket_select(must_stop, crocket_real(trace, 0), cap);
}

crocket_scalar leeway_of(const course *c, crocket_scalar corner) {
    crocket_trace *trace = c->limits->trace;
    crocket_scalar rounding = epsilons(trace, 16);
    return crocket_max(entry(c->way.leeway, corner),
                       crocket_mul(rounding, at_least(largest_of(trace, corner_at(c, corner)), 1)));
}

/* A corner leaves a neighbour with less leeway a straight run of half the smoothing's width. So
 * u^2 turn / 2 + u width is at most the length between them. */
static crocket_scalar cap_for_neighbour(const course *c, crocket_scalar corner,
                                        crocket_scalar neighbour, crocket_scalar length,
                                        crocket_scalar turn) {
    crocket_scalar width = crocket_add(c->ramp, times(c->finest, 2)), twice = times(length, 2);
    crocket_scalar u = crocket_div(
        twice, crocket_add(width, crocket_sqrt(crocket_mul_add(twice, turn, squared(width)))));
    crocket_scalar is_stricter =
        crocket_less(entry(c->way.leeway, neighbour), entry(c->way.leeway, corner));
    return crocket_select(crocket_and(is_stricter, is_inner_corner(c, neighbour)), squared(u),
                          crocket_like(u, INFINITY));
}

void set_first_caps(const course *c) {
    crocket_scalar i = crocket_each(corner_count(c));
    crocket_scalar before = preceding(i), after = following(c, i);
    course_line in = line_between(c, before, i), out = line_between(c, i, after);
    crocket_scalar cap = cap_for_leeway(c, leeway_of(c, i), in, out),
                   turn = turn_between(c, in, out);
    cap = crocket_min(cap, crocket_min(cap_for_neighbour(c, i, before, in.length, turn),
                                       cap_for_neighbour(c, i, after, out.length, turn)));
    set_entry(c->cap, i, crocket_select(is_inner_corner(c, i), cap, crocket_like(cap, 0)));
    crocket_each_end(c->limits->trace);
}

course new_course(const motion_limits *limits, const route *way) {
    crocket_trace *trace = limits->trace;
    course c = {limits, .way = without_repeats(limits, way), .acceleration = limits->acceleration};
    crocket_matrix *columns[] = {&c.length, &c.top,  &c.thrust, &c.slowed, &c.softened, &c.turn,
                                 &c.cap,    &c.pace, &c.leave,  &c.stops,  NULL};
    for (crocket_matrix **column = columns; *column; column++)
        **column = crocket_matrix_new(trace, CROCKET_REAL, way->points.rows, 1);
    c.ramp = ramp_time(&c);
    c.finest = finest_interval(&c);
    c.acceleration = scaled_by(trace, limits->jerk, c.ramp);
    for (size_t j = 0; j < limits->n; j++)
        c.acceleration.at[j] = crocket_min(c.acceleration.at[j], limits->acceleration.at[j]);
    set_first_caps(&c);
    return c;
}

/* ---- Speeds ---- */

static crocket_scalar is_stop(const course *c, crocket_scalar corner) {
    return crocket_equal(entry(c->cap, corner), crocket_real(c->limits->trace, 0));
}

static void measure_lines(const course *c) {
    crocket_trace *trace = c->limits->trace;
    crocket_scalar i = crocket_each(corner_count(c));
    course_line in = line_between(c, preceding(i), i), out = line_between(c, i, following(c, i));
    crocket_scalar turn = turn_between(c, in, out);
    set_entry(c->length, i, out.length);
    set_entry(c->top, i, out.top);
    set_entry(c->thrust, i, out.thrust);
    set_entry(c->turn, i, crocket_select(is_stop(c, i), crocket_real(trace, 0), turn));
    crocket_each_end(trace);
}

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
    crocket_scalar i = crocket_each(corner_count(c));
    set_entry(c->pace, i,
              crocket_min(entry(c->cap, i),
                          crocket_min(pace_that_fits(c, preceding(i)), pace_that_fits(c, i))));
    crocket_each_end(trace);
    crocket_scalar lines = preceding(corner_count(c));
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
    crocket_scalar i = crocket_each(corner_count(c));
    crocket_scalar time = crocket_add(trapezoid_of(c, preceding(i)).whole, rounding_time(c, i));
    set_entry(c->leave, i,
              crocket_select(crocket_cast(i, CROCKET_BOOL), time, crocket_like(time, 0)));
    set_entry(c->stops, i, as_real(crocket_and(is_inner_corner(c, i), is_stop(c, i))));
    crocket_each_end(trace);

    crocket_scalar sums[] = {crocket_real(trace, 0), crocket_real(trace, 0)};
    i = crocket_loop(corner_count(c), CROCKET_ALL(sums));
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
