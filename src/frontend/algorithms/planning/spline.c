/* A cubic B-spline from a course. Its control points are moving means of samples at even times.
 *
 * A mean of positions, speeds or accelerations keeps to their limits, and turns a jump in the
 * acceleration into a ramp. The first, second and third differences of the control points bound the
 * spline's derivatives, so the step that they allow proves the limits at every point. */
#include "frontend/algorithms/planning/timing.h"

enum {
    LEAST_KNOTS = 256,
    KNOTS_PER_WAYPOINT = 8,
    STOP_SPANS = 3, /* so many equal control points put the spline at rest there */
    SPARE_SPANS = 4,
};

/* The spline is slower than its limits by this, which covers the rounding of knots and samples. */
static const double rounding_margin = 1.0005;

uint32_t most_spans(const route *way) {
    uint32_t knots = KNOTS_PER_WAYPOINT * way->points.rows;
    return (knots > LEAST_KNOTS ? knots : LEAST_KNOTS) - 1 - LEAD_SPANS;
}

course_samples new_samples(const course *c) {
    crocket_trace *trace = c->limits->trace;
    uint32_t rows = most_spans(&c->way);
    return (course_samples){.points = crocket_matrix_new(trace, CROCKET_REAL, rows, c->limits->n),
                            .lines = crocket_matrix_new(trace, CROCKET_U32, rows, 2)};
}

static crocket_scalar rounded_up(crocket_scalar x) {
    crocket_scalar whole = crocket_cast(x, CROCKET_U32);
    return crocket_add(whole, crocket_cast(crocket_less(as_real(whole), x), CROCKET_U32));
}

/* As many as there is room for. A stop lasts for the widest window, of two ramps, and its spans. */
static void take_samples(const course *c, course_samples *s) {
    crocket_trace *trace = c->limits->trace;
    crocket_scalar end = preceding(c->way.count), stops = entry(c->stops, end);
    crocket_scalar widest = times(c->ramp, 2);
    crocket_scalar room = plus(times(stops, -STOP_SPANS), s->points.rows - SPARE_SPANS);
    crocket_scalar interval = crocket_max(
        crocket_div(crocket_add(leaving_time(c, end, widest), widest), room), c->finest);
    s->dwell = crocket_add(widest, times(interval, STOP_SPANS));
    crocket_scalar whole = leaving_time(c, end, s->dwell);
    s->last = at_most(rounded_up(crocket_div(whole, interval)), s->points.rows - 1);
    s->interval = crocket_div(whole, at_least(as_real(s->last), 1));

    crocket_scalar k = crocket_each(plus(s->last, 1));
    course_point point = course_at(c, crocket_mul(as_real(k), s->interval), s->dwell);
    replace_if(crocket_equal(k, s->last), point.q,
               read_row(trace, c->way.points, end, c->limits->n));
    write_row(trace, s->points, k, point.q);
    write_row(trace, s->lines, k,
              (crocket_array){(crocket_scalar[]){point.first_line, point.end_line}, 2});
    crocket_each_end(trace);
}

/* The robot is at rest before the first sample and after the last. */
static crocket_scalar sample_before(const course_samples *s, crocket_scalar k,
                                    crocket_scalar back) {
    return crocket_min(less_or_zero(k, back), s->last);
}

static crocket_array sample_at(crocket_trace *trace, const course_samples *s, crocket_scalar k,
                               crocket_scalar back) {
    return read_row(trace, s->points, sample_before(s, k, back), s->points.columns);
}

static crocket_array second_difference(crocket_trace *trace, const course_samples *s,
                                       crocket_scalar k, crocket_scalar back) {
    crocket_array middle = sample_at(trace, s, k, plus(back, 1));
    return step_between(trace, step_between(trace, sample_at(trace, s, k, plus(back, 2)), middle),
                        step_between(trace, middle, sample_at(trace, s, k, back)));
}

/* The jerk of a mean is the change of acceleration across its window, over the window's time. One
 * ramp is enough, unless an acceleration changes its sign. */
static crocket_scalar narrowest_window(const course *c, const course_samples *s) {
    crocket_trace *trace = c->limits->trace;
    crocket_scalar widest =
        at_most(rounded_up(crocket_div(times(c->ramp, 2), s->interval)), s->points.rows);
    crocket_scalar k = crocket_map(plus(s->last, 2)), change = crocket_real(trace, 0);
    crocket_array now = second_difference(trace, s, k, crocket_u32(trace, 0));
    crocket_scalar back = plus(crocket_loop(widest, CROCKET_ALL(change)), 1);
    crocket_suggest_rounds(trace, 8);
    change = crocket_max(
        change, largest_ratio(trace, step_between(trace, second_difference(trace, s, k, back), now),
                              c->limits->jerk));
    crocket_loop_end(trace, CROCKET_ALL(change));
    crocket_scalar cube = crocket_mul(squared(s->interval), s->interval);
    return at_least(crocket_min(rounded_up(crocket_div(reduce_greatest(change), cube)), widest), 1);
}

/* The mean is taken of the differences from one sample, so that of equal samples is exact. */
static void set_controls(const course_samples *s, const motion *m) {
    crocket_trace *trace = m->limits->trace;
    crocket_scalar k = crocket_each(at_most(plus(m->spans, 3), m->controls.rows));
    crocket_array newest = sample_at(trace, s, k, crocket_u32(trace, 2));
    crocket_array sum = crocket_zeros(trace, newest.count);
    crocket_scalar back = plus(crocket_loop(preceding(s->window), sum), 3);
    crocket_suggest_rounds(trace, 8);
    sum = scale_add(trace, step_between(trace, newest, sample_at(trace, s, k, back)),
                    crocket_real(trace, 1), sum);
    crocket_loop_end(trace, sum);
    write_row(trace, m->controls, k,
              scale_add(trace, sum, crocket_reciprocal(as_real(s->window)), newest));
    crocket_each_end(trace);
}

/* The second control point of a span, and the differences of all four. */
typedef struct {
    crocket_array base, first[3], second[2], third;
} span_differences;

static span_differences differences_of(const motion *m, crocket_scalar span) {
    crocket_trace *trace = m->limits->trace;
    crocket_array points[4];
    for (int i = 0; i < 4; i++)
        points[i] = read_row(trace, m->controls, plus(span, i), m->limits->n);
    span_differences d = {.base = points[1]};
    for (int i = 0; i < 3; i++)
        d.first[i] = step_between(trace, points[i], points[i + 1]);
    for (int i = 0; i < 2; i++)
        d.second[i] = step_between(trace, d.first[i], d.first[i + 1]);
    d.third = step_between(trace, d.second[0], d.second[1]);
    return d;
}

static crocket_scalar shortest_step(const motion *m) {
    const motion_limits *limits = m->limits;
    crocket_trace *trace = limits->trace;
    span_differences d = differences_of(m, crocket_map(at_most(m->spans, m->controls.rows - 3)));
    crocket_scalar step =
        crocket_max(largest_ratio(trace, d.first[2], limits->speed),
                    crocket_sqrt(largest_ratio(trace, d.second[1], limits->acceleration)));
    step = crocket_max(step, cube_root(largest_ratio(trace, d.third, limits->jerk)));
    return times(reduce_greatest(step), rounding_margin);
}

void fit_spline(const course *c, course_samples *samples, motion *m) {
    take_samples(c, samples);
    samples->window = narrowest_window(c, samples);
    m->spans = unless(crocket_equal(c->way.count, crocket_like(c->way.count, 1)),
                      plus(crocket_add(samples->last, samples->window), 1));
    set_controls(samples, m);
    m->step = shortest_step(m);
}

/* The span's control points are means of the samples from span - 1 - window to span + 1. */
void lines_of_span(const course_samples *samples, crocket_scalar span, crocket_scalar *first_line,
                   crocket_scalar *end_line) {
    crocket_scalar zero = crocket_like(span, 0), one = crocket_like(span, 1);
    *first_line = crocket_read(samples->lines, sample_before(samples, plus(span, 1), zero), zero);
    *end_line =
        crocket_read(samples->lines, sample_before(samples, span, plus(samples->window, 1)), one);
}

cubic span_of(const motion *m, crocket_scalar span) {
    crocket_trace *trace = m->limits->trace;
    span_differences d = differences_of(m, span);
    return (cubic){scale_add(trace, d.second[0], crocket_real(trace, 1.0 / 6), d.base),
                   scale_add(trace, d.second[0], crocket_real(trace, 0.5), d.first[0]), d.second[0],
                   d.third};
}

cubic timed_span(const motion *m, crocket_scalar span, crocket_scalar step) {
    crocket_trace *trace = m->limits->trace;
    cubic curve = span_of(m, span);
    crocket_scalar rate = crocket_div(crocket_real(trace, 1), step);
    return (cubic){curve.q, scaled_by(trace, curve.first, rate),
                   scaled_by(trace, curve.second, squared(rate)),
                   scaled_by(trace, curve.third, crocket_mul(squared(rate), rate))};
}
