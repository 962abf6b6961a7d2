/* What the stages of time_route share. docs/motions.md, "How it works", is the outline.
 *
 *     timing_course.c   the route with rounded corners, and the fastest speeds along it
 *     spline.c          a B-spline through samples of that, as fast as the limits allow
 *     timing_proof.c    whether a curve is free
 *     timing.c          those, again with slower corners until all is well
 *     spline_ports.c    the motion as knots and as samples */
#pragma once

#include "frontend/algorithms/planning/motion.h"

/* ---- Small helpers ---- */

static inline crocket_scalar times(crocket_scalar x, double factor) {
    return crocket_mul(x, crocket_like(x, factor));
}

static inline crocket_scalar plus(crocket_scalar x, double term) {
    return crocket_add(x, crocket_like(x, term));
}

static inline crocket_scalar at_least(crocket_scalar x, double least) {
    return crocket_max(x, crocket_like(x, least));
}

static inline crocket_scalar at_most(crocket_scalar x, double most) {
    return crocket_min(x, crocket_like(x, most));
}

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

/* Of a matrix with one column. */
static inline crocket_scalar entry(crocket_matrix column, crocket_scalar row) {
    return crocket_read(column, row, crocket_like(row, 0));
}

static inline void set_entry(crocket_matrix column, crocket_scalar row, crocket_scalar value) {
    crocket_write(column, row, crocket_like(row, 0), value);
}

static inline crocket_array step_between(crocket_trace *trace, crocket_array from,
                                         crocket_array to) {
    return scale_add(trace, from, crocket_real(trace, -1), to);
}

static inline crocket_array scaled_by(crocket_trace *trace, crocket_array x, crocket_scalar k) {
    return scale_add(trace, x, k, crocket_zeros(trace, x.count));
}

/* Ends a map with the greatest `key`, or 0 if that is greater. */
static inline crocket_scalar reduce_greatest(crocket_scalar key) {
    return at_least(crocket_neg(crocket_reduce_min(crocket_neg(key), (crocket_array){0})), 0);
}

/* ---- limits.c ---- */

void refuse_floating_joints(crocket_trace *trace);

/* The greatest |values[c]|, and the greatest |values[c]| / limits[c]. */
crocket_scalar largest_of(crocket_trace *trace, crocket_array values);
crocket_scalar largest_ratio(crocket_trace *trace, crocket_array values, crocket_array limits);

/* ---- timing_course.c ---- */

/* A route without repeats. Lengths are in seconds at top speed, so a speed is at most 1. Line i
 * goes from corner i to the next. A corner is a parabola, which is passed at a constant speed, or
 * else a stop. */
typedef struct {
    const motion_limits *limits;
    route way;
    crocket_scalar ramp;        /* the time in which the acceleration rises to its limit */
    crocket_scalar finest;      /* the least time between samples that rounding leaves smooth */
    crocket_array acceleration; /* the limits that the jerk can reach within that */

    /* Columns. Of each line: */
    crocket_matrix length, thrust; /* its greatest acceleration */
    /* Of each corner: */
    crocket_matrix turn;         /* the time that it takes at top speed; 0 for a stop */
    crocket_matrix cap;          /* on its squared speed; 0 makes it a stop */
    crocket_matrix pace;         /* its squared speed */
    crocket_matrix leave, stops; /* the time in motion until its line begins; the stops so far */
} course;

course new_course(const motion_limits *limits, const route *way);
crocket_scalar corner_count(const course *c); /* with its bound */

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

uint32_t most_knots(const route *way);
course_samples new_samples(const course *c);

/* Sets the samples, and from them the control points, the spans and the step. */
void fit_spline(const course *c, course_samples *samples, motion *m);

/* The lines that a span lies on, as a course_point has them. */
void lines_of_span(const course_samples *samples, crocket_scalar span, crocket_scalar *first_line,
                   crocket_scalar *end_line);

/* With derivatives by the fraction of a span. */
typedef struct {
    crocket_array q, first, second, third;
} spline_point;

spline_point spline_at(const motion *m, crocket_scalar span, crocket_scalar fraction);

/* ---- timing_proof.c ---- */

/* The part of a curve on which its parameter goes from `begin` to `end`, within 0 to 1. */
typedef piece curve_part(const void *context, crocket_scalar begin, crocket_scalar end);

/* On one lane, with at most so many checks. A curve that `is_needless` passes without any. */
crocket_scalar is_curve_free(const planner *p, curve_part *part, const void *context,
                             unsigned most_checks, crocket_scalar is_needless);

/* Of one of the equal `parts` of a straight line. Both are u32. */
crocket_scalar is_part_free(const planner *p, crocket_array from, crocket_array to,
                            crocket_scalar part, crocket_scalar parts, unsigned most_checks,
                            crocket_scalar is_needless);

crocket_scalar is_span_free(const planner *p, const motion *m, crocket_scalar span,
                            crocket_scalar is_needless);
