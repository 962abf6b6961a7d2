/* The shape of a course: its lines, how long its corners take, and how fast each may be passed for
 * the motion to keep within its leeway. */
#include "frontend/algorithms/planning/timing.h"

#include <float.h>
#include <math.h>

/* About what a stop costs, in ramps. */
static const double stop_ramps = 4;

/* At this interval, the rounding of floats is about 1% of a second or third difference. */
static crocket_scalar finest_interval(const course *c) {
    const motion_limits *limits = c->limits;
    crocket_trace *trace = limits->trace;
    crocket_array q = corner_at(c, crocket_map(rows_in_use(&c->way))),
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

/* Smoothing cuts inside a curve of close corners, so the time along one grows with the ramp (see
 * cap_for_leeway). Corners that had better be stops are left out. */
typedef struct {
    crocket_scalar ramps;  /* that time */
    crocket_scalar leeway; /* the harmonic mean over it */
} curves;

static curves measure_curves(const course *c) {
    crocket_trace *trace = c->limits->trace;
    crocket_scalar zero = crocket_real(trace, 0), sums[] = {zero, zero}, i;
    crocket_sum *sum = crocket_sum_begin(trace, rows_in_use(&c->way), 32, CROCKET_ALL(sums), &i);
    course_line in = line_between(c, preceding(i), i), out = line_between(c, i, following(c, i));
    crocket_scalar bend =
        crocket_mul(largest_of(trace, step_between(trace, in.velocity, out.velocity)),
                    crocket_add(in.length, out.length));
    crocket_scalar leeway = leeway_of(c, i),
                   ramps = crocket_sqrt(crocket_div(bend, times(leeway, 12)));
    crocket_scalar counts =
        crocket_and(is_inner_row(&c->way, i), is_between(0, ramps, stop_ramps / 2));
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
    crocket_scalar i = crocket_map(rows_in_use(&c->way)), cube = crocket_real(trace, 0);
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

crocket_scalar has_room_to_hurry(const course *c, crocket_scalar length, crocket_scalar pace) {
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
    return crocket_select(crocket_and(is_stricter, is_inner_row(&c->way, neighbour)), squared(u),
                          crocket_like(u, INFINITY));
}

void set_first_caps(const course *c) {
    crocket_scalar i = crocket_each(rows_in_use(&c->way));
    crocket_scalar before = preceding(i), after = following(c, i);
    course_line in = line_between(c, before, i), out = line_between(c, i, after);
    crocket_scalar cap = cap_for_leeway(c, leeway_of(c, i), in, out),
                   turn = turn_between(c, in, out);
    cap = crocket_min(cap, crocket_min(cap_for_neighbour(c, i, before, in.length, turn),
                                       cap_for_neighbour(c, i, after, out.length, turn)));
    set_entry(c->cap, i, crocket_select(is_inner_row(&c->way, i), cap, crocket_like(cap, 0)));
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

void measure_lines(const course *c) {
    crocket_trace *trace = c->limits->trace;
    crocket_scalar i = crocket_each(rows_in_use(&c->way));
    course_line in = line_between(c, preceding(i), i), out = line_between(c, i, following(c, i));
    crocket_scalar turn = turn_between(c, in, out);
    set_entry(c->length, i, out.length);
    set_entry(c->top, i, out.top);
    set_entry(c->thrust, i, out.thrust);
    set_entry(c->turn, i, crocket_select(is_stop(c, i), crocket_real(trace, 0), turn));
    crocket_each_end(trace);
}
