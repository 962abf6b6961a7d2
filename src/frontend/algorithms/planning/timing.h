/* What the stages of time_route share. docs/motions.md, "How it works", is the outline.
 *
 *     routes.c          the route without its repeats
 *     timing_course.c   that route with rounded corners, and a cap on the speed at each
 *     timing_speeds.c   the fastest speeds along it
 *     spline.c          a B-spline through samples of that, as fast as the limits allow
 *     timing_proof.c    whether a curve is free
 *     timing.c          those, again with slower corners until all is well
 *     lead_in.c         four spans that can come before the spline
 *     timing_start.c    those with which a moving robot brakes, or joins the spline
 *     spline_ports.c    the motion as knots and as samples */
#pragma once

#include "frontend/algorithms/planning/motion.h"
#include "frontend/library/shorthands.h"

/* ---- Small helpers ---- */

static inline crocket_scalar squared(crocket_scalar x) {
    return crocket_mul(x, x);
}

static inline crocket_scalar cube_root(crocket_scalar x) {
    return crocket_exp(times(crocket_log(x), 1.0 / 3));
}

static inline crocket_scalar as_real(crocket_scalar x) {
    return crocket_cast(x, CROCKET_REAL);
}

/* The u32 a - b, or 0 if that is negative. */
static inline crocket_scalar less_or_zero(crocket_scalar a, crocket_scalar b) {
    return crocket_sub(crocket_max(a, b), b);
}

static inline crocket_scalar preceding(crocket_scalar index) {
    return less_or_zero(index, crocket_like(index, 1));
}

static inline crocket_array scaled_by(crocket_trace *trace, crocket_array x, crocket_scalar k) {
    return scale_add(trace, x, k, crocket_zeros(trace, x.count));
}

/* Ends a map with the greatest `key`, or 0 if that is greater. */
static inline crocket_scalar reduce_greatest(crocket_scalar key) {
    return at_least(crocket_neg(crocket_reduce_min(crocket_neg(key), (crocket_array){0})), 0);
}

/* ---- timing_proof.c ---- */

/* q + first s + second s^2 / 2 + third s^3 / 6 */
typedef struct {
    crocket_array q, first, second, third;
} cubic;

cubic line_as_cubic(crocket_trace *trace, crocket_array from, crocket_array to);

/* The same curve, from `s` on. */
cubic advanced(crocket_trace *trace, cubic curve, crocket_scalar s);

typedef struct {
    cubic curve;
    crocket_scalar first, width; /* of the range of s */
    unsigned most_checks;
    crocket_scalar is_needless; /* then it passes without any */
    crocket_scalar may_rest;    /* as a piece has it */
} proof_task;

typedef struct {
    crocket_scalar is_free, last; /* the s at which the last check was made */
} proof_result;

/* One lane runs it. */
proof_result prove_curve(const planner *p, proof_task task);

/* ---- limits.c ---- */

/* One number for each of `count`, or a single one for 0. */
crocket_array read_limit(motion_limits *limits, const char *key, const char *port, size_t count,
                         double typical);

/* The time in which a joint's acceleration rises to its limit, or until its speed would pass its
 * own. */
crocket_scalar full_ramp(const motion_limits *limits, size_t coordinate);
crocket_scalar longest_ramp(const motion_limits *limits);

/* By coordinate, with the signs of the step. */
crocket_array times_at_top_speed(const motion_limits *limits, crocket_array step);

/* The greatest |values[c]|, and the greatest |values[c]| / limits[c]. */
crocket_scalar largest_of(crocket_trace *trace, crocket_array values);
crocket_scalar largest_ratio(crocket_trace *trace, crocket_array values, crocket_array limits);

/* ---- limits_loads.c: the speed of a tool, and torque ---- */

void read_loads(motion_limits *limits);
bool has_loads(const motion_limits *limits);

/* The factor by which a motion must take longer to keep to those limits. Or else, roughly, those by
 * which its speeds and its accelerations must fall. Infinite if the robot cannot hold itself up. */
typedef struct {
    crocket_scalar of_time, of_speed, of_acceleration;
} excess;

/* At a few times up to `duration`, of a curve in time. */
excess excess_on(const motion_limits *limits, cubic curve, crocket_scalar duration);

/* ---- routes.c ---- */

/* In seconds. A shorter line is a repeat, and no divisor is less. */
static const double instant = 1e-18;

/* The count, with the bound that an each or a map needs. */
static inline crocket_scalar rows_in_use(const route *way) {
    return at_most(way->count, way->points.rows);
}

/* Whether it is neither the first nor the last. */
static inline crocket_scalar is_inner_row(const route *way, crocket_scalar row) {
    return crocket_and(crocket_cast(row, CROCKET_BOOL), crocket_less(plus(row, 1), way->count));
}

/* Equal waypoints become one, with the least of their leeways. */
route without_repeats(const motion_limits *limits, const route *way);

/* Whether held objects may rest at all the waypoints from `first` to `last`. */
crocket_scalar may_rest_between(const route *way, crocket_scalar first, crocket_scalar last);

/* ---- timing_course.c ---- */

/* A route without repeats. Lengths are in seconds, so that a line's top speed is about 1. Line i
 * goes from corner i to the next. A corner is a parabola, which is passed at a constant speed, or
 * else a stop. */
typedef struct {
    const motion_limits *limits;
    route way;
    crocket_scalar ramp;        /* the time in which the acceleration rises to its limit */
    crocket_scalar finest;      /* the least time between samples that rounding leaves smooth */
    crocket_array acceleration; /* the limits that the jerk can reach within that */

    /* Columns. Of each line: */
    crocket_matrix length, top, thrust; /* its greatest squared speed, and acceleration */
    crocket_matrix slowed, softened; /* for loads: the divisors of its speeds and accelerations */
    /* Of each corner: */
    crocket_matrix turn;         /* the time that it takes at a speed of 1; 0 for a stop */
    crocket_matrix cap;          /* on its squared speed; 0 makes it a stop */
    crocket_matrix pace;         /* its squared speed */
    crocket_matrix leave, stops; /* the time in motion until its line begins; the stops so far */
} course;

static inline crocket_scalar following(const course *c, crocket_scalar corner) {
    return crocket_min(plus(corner, 1), preceding(c->way.count));
}

static inline crocket_array corner_at(const course *c, crocket_scalar index) {
    return read_row(c->limits->trace, c->way.points, index, c->limits->n);
}

static inline crocket_scalar is_stop(const course *c, crocket_scalar corner) {
    return crocket_equal(entry(c->cap, corner), crocket_real(c->limits->trace, 0));
}

course new_course(const motion_limits *limits, const route *way);

/* No less than rounding needs. */
crocket_scalar leeway_of(const course *c, crocket_scalar corner);

/* From the leeways. */
void set_first_caps(const course *c);

/* Sets `length`, `top`, `thrust` and `turn`. */
void measure_lines(const course *c);

/* Whether a line is worth going faster on than at its ends. On short ones that would only shake. */
crocket_scalar has_room_to_hurry(const course *c, crocket_scalar length, crocket_scalar pace);

/* ---- timing_speeds.c ---- */

/* Sets the paces from the caps, and the times from those. */
void schedule(const course *c);

/* When line `index` begins, if each stop lasts for `dwell`. */
crocket_scalar leaving_time(const course *c, crocket_scalar index, crocket_scalar dwell);
crocket_scalar rounding_time(const course *c, crocket_scalar corner);

/* A point lies on the lines from `first_line` up to but without `end_line`. So it lies on none
 * while it rounds a corner, and on two at a stop. */
typedef struct {
    crocket_array q;
    crocket_scalar first_line, end_line;
} course_point;

course_point course_at(const course *c, crocket_scalar time, crocket_scalar dwell);

/* The last of `count` rows, or else the first, whose time is no later than `time`. */
typedef crocket_scalar row_time(const void *context, crocket_scalar row);
crocket_scalar row_at_time(crocket_scalar time, crocket_scalar count, uint32_t capacity,
                           row_time *time_of, const void *context);

/* ---- spline.c ---- */

/* The course at even times. Control point k is the mean of the `window` samples up to k - 2. */
typedef struct {
    crocket_matrix points, lines; /* the second has first_line and end_line */
    crocket_scalar last, window;  /* u32 */
    crocket_scalar interval, dwell;
} course_samples;

uint32_t most_spans(const route *way);
course_samples new_samples(const course *c);

/* Sets the samples, and from them the control points, the spans and the step. */
void fit_spline(const course *c, course_samples *samples, motion *m);

/* The lines that a span lies on, as a course_point has them. */
void lines_of_span(const course_samples *samples, crocket_scalar span, crocket_scalar *first_line,
                   crocket_scalar *end_line);

/* With derivatives by the fraction of the span. */
cubic span_of(const motion *m, crocket_scalar span);

/* With derivatives by time, if a span takes `step`. */
cubic timed_span(const motion *m, crocket_scalar span, crocket_scalar step);

/* ---- optimise_gates.c ---- */

/* Adds waypoints, so that via-points and the ends of kept lines need no stop. */
void add_gates(const planner *p, const motion_limits *limits, route *way);

/* ---- spline_ports.c ---- */

enum { LEAD_SPANS = 4 };

typedef struct {
    crocket_scalar t;
    crocket_array q, qd, qdd;
} knot;

/* Without regard to a lead-in. */
knot spline_knot(const motion *m, crocket_scalar row);
