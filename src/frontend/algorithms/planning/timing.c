/* Timing a route: fit a spline, find the corners at which it is not free or strays, slow those, and
 * try again. A slower corner is a smaller one, and a stop leaves the spline on the proved lines. */
#include "frontend/algorithms/planning/timing.h"

#include <float.h>

enum {
    MOST_STRIKES = 3, /* then a corner becomes a stop */
    ATTEMPTS = 10,    /* the last has nothing but stops */
    NEWTON_STEPS = 4,
};

/* What a strike leaves of a corner's squared speed, and so of its size. */
static const double strike_factor = 0.3;

typedef struct {
    const planner *p;
    course c;
    course_samples samples;
    motion m;
    crocket_matrix faults;          /* by span */
    crocket_matrix strikes, blamed; /* by corner: so far, and in this attempt */
} timing;

static crocket_scalar span_count(const timing *t) {
    return at_most(t->m.spans, t->faults.rows);
}

static void prove_spans(const timing *t) {
    crocket_scalar span = crocket_each(span_count(t)), first_line, end_line;
    lines_of_span(&t->samples, span, &first_line, &end_line);
    crocket_scalar is_straight = crocket_less(first_line, end_line);
    set_entry(t->faults, span,
              crocket_cast(crocket_not(is_span_free(t->p, &t->m, span, is_straight)), CROCKET_U32));
    crocket_each_end(t->p->trace);
}

/* The stretch of the spline that a corner bends, in spans. */
typedef struct {
    crocket_scalar begin, end;
} stretch;

static stretch stretch_of(const timing *t, crocket_scalar corner) {
    crocket_scalar leave = leaving_time(&t->c, corner, t->samples.dwell);
    return (stretch){
        crocket_div(crocket_sub(leave, rounding_time(&t->c, corner)), t->samples.interval),
        crocket_add(crocket_div(leave, t->samples.interval), plus(as_real(t->samples.window), 1))};
}

static crocket_scalar has_fault(const timing *t, stretch bent) {
    crocket_scalar first = crocket_cast(bent.begin, CROCKET_U32),
                   end = crocket_min(plus(crocket_cast(bent.end, CROCKET_U32), 1), span_count(t));
    crocket_scalar any = crocket_like(first, 0);
    crocket_scalar k = crocket_loop(less_or_zero(end, first), CROCKET_ALL(any));
    any = crocket_or(any, entry(t->faults, crocket_add(first, k)));
    crocket_loop_end(t->p->trace, CROCKET_ALL(any));
    return crocket_cast(any, CROCKET_BOOL);
}

static crocket_scalar dot_of(crocket_array a, crocket_array b, crocket_scalar sum) {
    for (size_t c = 0; c < a.count; c++)
        sum = crocket_mul_add(a.at[c], b.at[c], sum);
    return sum;
}

/* Whether Newton's method finds no point of the stretch that is within the corner's leeway. */
static crocket_scalar strays(const timing *t, crocket_scalar corner, stretch bent) {
    crocket_trace *trace = t->m.limits->trace;
    crocket_array goal = read_row(trace, t->c.way.points, corner, t->m.limits->n);
    crocket_scalar leeway = entry(t->c.way.leeway, corner), zero = crocket_real(trace, 0);
    struct {
        crocket_scalar place, is_far;
    } near = {times(crocket_add(bent.begin, bent.end), 0.5), crocket_is_finite(leeway)};
    crocket_loop(unless(crocket_not(near.is_far), crocket_u32(trace, NEWTON_STEPS)),
                 CROCKET_ALL(near));
    crocket_suggest_rounds(trace, 1);
    crocket_scalar span = crocket_min(crocket_cast(near.place, CROCKET_U32), preceding(t->m.spans));
    spline_point at = spline_at(&t->m, span, at_most(crocket_sub(near.place, as_real(span)), 1));
    crocket_array miss = step_between(trace, at.q, goal);
    near.is_far = crocket_less(leeway, largest_of(trace, miss));
    crocket_scalar move = crocket_div(dot_of(miss, at.first, zero),
                                      squared_norm(at.first, crocket_real(trace, FLT_MIN)));
    near.place = crocket_min(crocket_max(crocket_add(near.place, move), bent.begin), bent.end);
    crocket_loop_end_if(crocket_not(near.is_far), CROCKET_ALL(near));
    return near.is_far;
}

static void slow_corners(const timing *t, crocket_scalar is_last_resort) {
    crocket_trace *trace = t->m.limits->trace;
    crocket_scalar i = crocket_each(corner_count(&t->c)), zero = crocket_real(trace, 0);
    stretch bent = stretch_of(t, i);
    crocket_scalar cap = entry(t->c.cap, i), is_blamed = strays(t, i, bent);
    if (t->p)
        is_blamed = crocket_or(is_blamed, has_fault(t, bent));
    is_blamed = crocket_and(is_blamed, crocket_less(zero, cap));
    crocket_scalar blamed = crocket_cast(is_blamed, CROCKET_U32),
                   strikes = crocket_add(entry(t->strikes, i), blamed);
    crocket_scalar must_stop =
        crocket_or(is_last_resort, crocket_equal(strikes, crocket_u32(trace, MOST_STRIKES)));
    cap = crocket_select(is_blamed, times(entry(t->c.pace, i), strike_factor), cap);
    set_entry(t->c.cap, i, crocket_select(must_stop, zero, cap));
    set_entry(t->strikes, i, strikes);
    set_entry(t->blamed, i, blamed);
    crocket_each_end(trace);
}

static crocket_scalar is_any_set(crocket_matrix flags, crocket_scalar count) {
    return crocket_reduce_any(crocket_cast(entry(flags, crocket_map(count)), CROCKET_BOOL),
                              (crocket_array){0});
}

/* Gives whether the spline is good as it is. */
static crocket_scalar attempt(timing *t, crocket_scalar number) {
    schedule(&t->c);
    fit_spline(&t->c, &t->samples, &t->m);
    if (t->p)
        prove_spans(t);
    slow_corners(t, crocket_equal(number, crocket_like(number, ATTEMPTS - 2)));
    crocket_scalar is_bad = is_any_set(t->blamed, corner_count(&t->c));
    return crocket_not(t->p ? crocket_or(is_bad, is_any_set(t->faults, span_count(t))) : is_bad);
}

motion time_route(const planner *p, const motion_limits *limits, const route *way) {
    crocket_trace *trace = limits->trace;
    uint32_t most_spans = most_knots(way) - 1;
    timing t = {p,
                new_course(limits, way),
                .m = {limits, crocket_matrix_new(trace, CROCKET_REAL, most_spans + 3, limits->n)},
                .faults = crocket_matrix_new(trace, CROCKET_U32, most_spans, 1),
                .strikes = crocket_matrix_new(trace, CROCKET_U32, way->points.rows, 1),
                .blamed = crocket_matrix_new(trace, CROCKET_U32, way->points.rows, 1)};
    t.samples = new_samples(&t.c);

    struct {
        crocket_scalar spans, step, is_good;
    } last = {crocket_u32(trace, 0), crocket_real(trace, 0),
              crocket_constant(trace, CROCKET_BOOL, false)};
    crocket_scalar number = crocket_loop(crocket_u32(trace, ATTEMPTS), CROCKET_ALL(last));
    crocket_suggest_rounds(trace, 2);
    last.is_good = attempt(&t, number);
    last.spans = t.m.spans;
    last.step = t.m.step;
    crocket_loop_end_if(last.is_good, CROCKET_ALL(last));

    t.m.is_feasible = crocket_and(
        last.is_good, crocket_and(crocket_less_equal(last.spans, crocket_u32(trace, most_spans)),
                                  crocket_is_finite(last.step)));
    t.m.spans = unless(crocket_not(t.m.is_feasible), last.spans);
    t.m.step = crocket_select(t.m.is_feasible, last.step, crocket_real(trace, 0));
    return t.m;
}
