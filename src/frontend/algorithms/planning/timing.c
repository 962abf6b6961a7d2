/* Timing a route: fit a spline, find the corners at which it is not free or strays, slow those, and
 * try again. A slower corner is a smaller one, and a stop leaves the spline on the proved lines. */
#include "frontend/algorithms/planning/timing.h"

#include <float.h>

enum {
    MOST_STRIKES = 3, /* then a corner becomes a stop */
    ATTEMPTS = 10,    /* the last has nothing but stops */
    EASINGS = 3,      /* before those, if there are loads */
    SPAN_CHECKS = 12,
    NEWTON_STEPS = 4,
};

/* What a strike leaves of a corner's squared speed, and so of its size. */
static const double strike_factor = 0.3;

typedef struct {
    const planner *p;
    course c;
    course_samples samples;
    motion m;
    crocket_matrix faults, excesses; /* by span */
    crocket_matrix strikes, blamed;  /* by corner: so far, and in this attempt */
} timing;

static crocket_scalar span_count(const timing *t) {
    return at_most(t->m.spans, t->faults.rows);
}

/* A span that lies on one line is proved already. Any other is bent by the corners from its
 * `end_line` to its `first_line`. */
static void prove_spans(const timing *t) {
    crocket_scalar span = crocket_each(span_count(t)), first_line, end_line;
    lines_of_span(&t->samples, span, &first_line, &end_line);
    proof_task task = {span_of(&t->m, span),
                       crocket_real(t->p->trace, 0),
                       crocket_real(t->p->trace, 1),
                       SPAN_CHECKS,
                       .is_needless = crocket_less(first_line, end_line),
                       .may_rest = may_rest_between(&t->c.way, end_line, first_line)};
    set_entry(t->faults, span,
              crocket_cast(crocket_not(prove_curve(t->p, task).is_free), CROCKET_U32));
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
    crocket_scalar leeway = leeway_of(&t->c, corner), zero = crocket_real(trace, 0);
    struct {
        crocket_scalar place, is_far;
    } near = {times(crocket_add(bent.begin, bent.end), 0.5), crocket_is_finite(leeway)};
    crocket_loop(unless(crocket_not(near.is_far), crocket_u32(trace, NEWTON_STEPS)),
                 CROCKET_ALL(near));
    crocket_suggest_rounds(trace, 1);
    crocket_scalar span = crocket_min(crocket_cast(near.place, CROCKET_U32), preceding(t->m.spans));
    cubic at =
        advanced(trace, span_of(&t->m, span), at_most(crocket_sub(near.place, as_real(span)), 1));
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
    crocket_scalar i = crocket_each(rows_in_use(&t->c.way)), zero = crocket_real(trace, 0);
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

/* The spans before the first waypoint that must be passed, or none if the first line is kept. */
static crocket_scalar count_free_spans(const timing *t) {
    crocket_scalar i =
        plus(crocket_map(less_or_zero(rows_in_use(&t->c.way), crocket_like(t->m.spans, 1))), 1);
    crocket_scalar leeway = entry(t->c.way.leeway, i),
                   before = entry(t->c.way.leeway, preceding(i));
    stretch bent = stretch_of(t, i);
    crocket_scalar arrival =
        crocket_sub(bent.begin, crocket_div(t->samples.dwell, t->samples.interval));
    crocket_scalar begin = unless(
        crocket_and(crocket_equal(i, crocket_like(i, 1)), crocket_is_finite(before)), arrival);
    return crocket_cast(crocket_reduce_min(crocket_select(crocket_is_finite(leeway), begin, leeway),
                                           (crocket_array){0}),
                        CROCKET_U32);
}

/* ---- Loads ---- */

/* Slows the whole spline as far as the loads need, and notes for each span what would do instead.
 */
static void bear_loads(timing *t) {
    crocket_trace *trace = t->m.limits->trace;
    crocket_scalar span = crocket_each(span_count(t)), interval = t->samples.interval;
    excess own = excess_on(t->m.limits, timed_span(&t->m, span, interval), interval);
    write_row(trace, t->excesses, span, CROCKET_ALL(own));
    crocket_each_end(trace);
    crocket_scalar most = reduce_greatest(entry(t->excesses, crocket_map(span_count(t))));
    t->m.step = crocket_max(t->m.step, crocket_mul(most, interval));
}

static crocket_scalar middle_span(const timing *t, crocket_scalar corner) {
    stretch bent = stretch_of(t, corner);
    return crocket_cast(times(crocket_add(bent.begin, bent.end), 0.5), CROCKET_U32);
}

static void rescale(crocket_matrix divisors, crocket_scalar line, crocket_scalar factor) {
    set_entry(divisors, line,
              at_most(crocket_mul(at_least(entry(divisors, line), 1), at_least(factor, 0.5)), 1e6));
}

/* Gives each line the speeds and accelerations that its own loads allow. */
static void ease_lines(const timing *t) {
    crocket_trace *trace = t->m.limits->trace;
    crocket_scalar i = crocket_each(preceding(rows_in_use(&t->c.way)));
    crocket_scalar first = unless(crocket_equal(i, crocket_u32(trace, 0)), middle_span(t, i));
    crocket_scalar end = crocket_select(
        crocket_less(plus(i, 2), t->c.way.count),
        crocket_min(plus(middle_span(t, plus(i, 1)), 1), span_count(t)), span_count(t));
    excess most;
    crocket_set_zero(trace, CROCKET_ALL(most));
    crocket_array all = CROCKET_ALL(most);
    crocket_scalar span = crocket_add(first, crocket_loop(less_or_zero(end, first), all));
    crocket_array own = read_row(trace, t->excesses, span, all.count);
    for (size_t k = 0; k < all.count; k++)
        all.at[k] = crocket_max(all.at[k], own.at[k]);
    crocket_loop_end(trace, all);
    rescale(t->c.slowed, i, most.of_speed);
    rescale(t->c.softened, i, most.of_acceleration);
    crocket_each_end(trace);
    set_first_caps(&t->c);
}

/* ---- The attempts ---- */

/* Gives whether the spline is good as it is. */
static crocket_scalar review(const timing *t, crocket_scalar is_last_resort) {
    if (t->p)
        prove_spans(t);
    slow_corners(t, is_last_resort);
    crocket_scalar is_bad = is_any_set(t->blamed, rows_in_use(&t->c.way));
    return crocket_not(t->p ? crocket_or(is_bad, is_any_set(t->faults, span_count(t))) : is_bad);
}

/* Rounds the step up to a multiple of the duration's last place, so that every knot's time is
 * exact. Otherwise the late spans of a long motion would be too wide or too narrow to join. */
static crocket_scalar exact_step(crocket_trace *trace, crocket_scalar step, crocket_scalar spans) {
    crocket_scalar duration = times(crocket_mul(step, as_real(spans)), 1.02); /* or more */
    step = crocket_mul_add(duration, epsilons(trace, 1), step);
    return crocket_sub(crocket_add(duration, step), duration);
}

static void fit_until_good(timing *t) {
    crocket_trace *trace = t->m.limits->trace;
    uint32_t easings = has_loads(t->m.limits) ? EASINGS : 0;
    motion *m = &t->m;
    struct {
        crocket_scalar spans, step, free_spans, is_good;
    } last = {m->first_knot, crocket_real(trace, 0), m->first_knot,
              crocket_constant(trace, CROCKET_BOOL, false)};
    crocket_scalar number = crocket_loop(crocket_u32(trace, easings + ATTEMPTS), CROCKET_ALL(last));
    crocket_suggest_rounds(trace, easings + 2);
    crocket_scalar is_last_resort =
        crocket_equal(number, crocket_u32(trace, easings + ATTEMPTS - 2));
    schedule(&t->c);
    fit_spline(&t->c, &t->samples, m);
    if (easings) {
        bear_loads(t);
        crocket_if(crocket_less(number, crocket_u32(trace, easings)), CROCKET_ALL(last.is_good));
        ease_lines(t);
        crocket_else(trace, CROCKET_ALL(last.is_good));
    }
    last.is_good = review(t, is_last_resort);
    if (easings)
        crocket_if_end(trace, CROCKET_ALL(last.is_good));
    last.spans = m->spans;
    last.step = m->step;
    last.free_spans = count_free_spans(t);
    crocket_loop_end_if(last.is_good, CROCKET_ALL(last));

    m->is_feasible =
        crocket_and(last.is_good,
                    crocket_and(crocket_less_equal(last.spans, crocket_u32(trace, t->faults.rows)),
                                crocket_is_finite(last.step)));
    m->spans = unless(crocket_not(m->is_feasible), last.spans);
    m->step = unless(crocket_not(m->is_feasible), exact_step(trace, last.step, last.spans));
    m->free_spans = last.free_spans;
}

motion time_route(const planner *p, const motion_limits *limits, const route *way) {
    crocket_trace *trace = limits->trace;
    uint32_t spans = most_spans(way), corners = way->points.rows;
    timing t = {p, .c = new_course(limits, way)};
    t.samples = new_samples(&t.c);
    t.m = (motion){limits, crocket_matrix_new(trace, CROCKET_REAL, spans + 3, limits->n),
                   .lead_spans = crocket_u32(trace, 0), .first_knot = crocket_u32(trace, 0)};
    t.faults = crocket_matrix_new(trace, CROCKET_U32, spans, 1);
    t.excesses =
        crocket_matrix_new(trace, CROCKET_REAL, spans, sizeof(excess) / sizeof(crocket_scalar));
    t.strikes = crocket_matrix_new(trace, CROCKET_U32, corners, 1);
    t.blamed = crocket_matrix_new(trace, CROCKET_U32, corners, 1);
    fit_until_good(&t);
    return t.m;
}
