/* The algorithm time_path: the motion along a path that the caller gives. */
#include "frontend/algorithms/planning/blame.h"
#include "frontend/algorithms/planning/timing.h"

#include <math.h>

enum {
    MOST_GIVEN_WAYPOINTS = 4096,
    LINE_PARTS = 8, /* for lanes to share */
    PART_CHECKS = 1024,
};

/* Up to a few waypoints within the limits, for tuning. The last repeats. */
static crocket_samples typical_path(crocket_trace *trace, size_t rows, size_t n) {
    double *path = crocket_trace_allocate(trace, rows * n, sizeof *path);
    for (size_t i = 0; i < rows * n; i++) {
        const crocket_joint_info *joint =
            crocket_robot_coordinate(crocket_trace_robot(trace), (int)(i % n));
        double wave = 0.5 * sin(fmin((double)i, (double)(5 * n + i % n)));
        path[i] = joint ? fmin(fmax(wave, joint->lower), joint->upper) : 0;
    }
    return (crocket_samples){path, 1};
}

static route read_path(crocket_trace *trace) {
    uint32_t rows = crocket_trace_count(trace, "waypoints", 2, MOST_GIVEN_WAYPOINTS, 2);
    size_t n = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->n_q;
    crocket_port port = crocket_declare(trace, "path", CROCKET_INPUT, CROCKET_REAL,
                                        (crocket_shape){.rank = 2, .extent = {rows, n}});
    crocket_suggest_samples(port, typical_path(trace, rows, n));
    route way = {crocket_matrix_new(trace, CROCKET_REAL, rows, n),
                 crocket_matrix_new(trace, CROCKET_REAL, rows, 1),
                 .count = crocket_u32(trace, rows)};
    crocket_matrix_load(trace, way.points, port, crocket_u32(trace, 0));
    return way;
}

/* Null if the settings ask for no proof. */
static const planner *read_prover(crocket_trace *trace) {
    static const char *const dependent[] = {
        "no-self-collision", "touch",    "attach", "attached", "held", "holder", "margin",
        "rest-tol",          "optimise", NULL};
    if (is_given(trace, "scene") || is_given(trace, "srdf") ||
        crocket_trace_switch(trace, "collision-free")) {
        planner *p = crocket_trace_allocate(trace, 1, sizeof *p);
        *p = read_planner(trace, (frame_list){0}, true);
        read_rest_tolerance(p);
        return p;
    }
    if (first_given(trace, dependent))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "time_path: \"%s\" goes with \"scene\", \"srdf\" or \"collision-free\"",
                           first_given(trace, dependent));
    return NULL;
}

/* Gives whether the deviation is valid. */
static crocket_scalar read_leeway(crocket_trace *trace, const route *way, bool is_free) {
    if (is_free && is_given(trace, "deviation"))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "time_path takes \"deviation\" or \"optimise\", but not both");
    if (!is_free && is_given(trace, "optimise-rounds"))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "time_path: \"optimise-rounds\" goes with \"optimise\"");
    crocket_scalar deviation = read_real(trace, "deviation", "deviation", 1e-3);
    set_entry(way->leeway, crocket_each(way->count),
              is_free ? crocket_real(trace, INFINITY) : deviation);
    crocket_each_end(trace);
    return is_between(0, deviation, LARGEST_SETTING);
}

/* These give a waypoint, or else NO_INDEX. */
static crocket_scalar first_round_with(crocket_scalar is_bad, crocket_scalar waypoint) {
    crocket_scalar any = crocket_reduce_any(is_bad, CROCKET_ALL(waypoint));
    return crocket_select(any, waypoint, crocket_like(waypoint, NO_INDEX));
}

static crocket_scalar first_invalid(crocket_trace *trace, const route *way) {
    crocket_scalar i = crocket_map(way->count);
    crocket_array q = read_row(trace, way->points, i, way->points.columns);
    return first_round_with(crocket_not(is_valid_configuration(trace, q)), i);
}

static crocket_scalar first_past_limits(crocket_trace *trace, const route *way) {
    crocket_scalar i = crocket_map(way->count);
    crocket_array q = read_row(trace, way->points, i, way->points.columns);
    return first_round_with(crocket_not(is_within_limits(&(planner){.trace = trace}, q)), i);
}

/* A held object may rest at each end, up to the first waypoint at which it is clear. */
static void find_resting_ends(const planner *p, route *way) {
    for (int end = 0; end < 2; end++) {
        crocket_scalar k = crocket_map(way->count),
                       row = end ? crocket_sub(way->count, plus(k, 1)) : k;
        verdict found = check_piece(p, (piece){.q = read_row(p->trace, way->points, row, p->n)});
        way->resting[end] = crocket_min(first_round_with(crocket_not(found.doubt), k), way->count);
    }
}

/* The first waypoint that is not reached freely from the one before it. */
static crocket_scalar first_blocked(const planner *p, const route *way,
                                    crocket_scalar is_needless) {
    crocket_scalar parts = crocket_u32(p->trace, LINE_PARTS);
    crocket_scalar k = crocket_map(unless(is_needless, crocket_mul(way->count, parts)));
    crocket_scalar i = crocket_div(k, parts), part = crocket_sub(k, crocket_mul(i, parts));
    crocket_array from = read_row(p->trace, way->points, preceding(i), p->n),
                  to = read_row(p->trace, way->points, i, p->n);
    crocket_scalar repeats =
        crocket_and(crocket_cast(k, CROCKET_BOOL),
                    crocket_equal(largest_of(p->trace, step_between(p->trace, from, to)),
                                  crocket_like(to.at[0], 0)));
    crocket_scalar width = crocket_real(p->trace, 1.0 / LINE_PARTS);
    proof_task task = {
        line_as_cubic(p->trace, from, to),
        crocket_mul(as_real(part), width),
        width,
        PART_CHECKS,
        repeats,
        crocket_or(may_rest_between(way, i, i), may_rest_between(way, preceding(i), preceding(i)))};
    return first_round_with(crocket_not(is_proved(p, task)), i);
}

void trace_time_path(crocket_trace *trace, void *context) {
    (void)context;
    route way = read_path(trace);
    const planner *p = read_prover(trace);
    motion_limits limits = read_motion_limits(trace);
    bool optimises = crocket_trace_switch(trace, "optimise");
    crocket_scalar is_valid = crocket_and(limits.is_valid, read_leeway(trace, &way, optimises));
    if (crocket_trace_failed(trace))
        return;
    crocket_rely_on(trace, CROCKET_LIMITS);

    crocket_scalar none = crocket_u32(trace, NO_INDEX), invalid = first_invalid(trace, &way),
                   failed = first_past_limits(trace, &way);
    is_valid = crocket_and(is_valid, crocket_equal(invalid, none));
    if (p) {
        is_valid = crocket_and(is_valid, p->is_valid);
        if (is_holding(trace) && !optimises)
            find_resting_ends(p, &way);
        failed = crocket_min(failed, first_blocked(p, &way, crocket_not(is_valid)));
    }
    failed = crocket_select(is_valid, failed, invalid);
    crocket_scalar is_clear = crocket_and(is_valid, crocket_equal(failed, none));
    way.count = crocket_select(is_clear, way.count, crocket_u32(trace, 1));
    if (optimises)
        quicken(p, &limits, &way);
    motion m = time_route(p, &limits, &way);

    crocket_scalar status = crocket_cast(crocket_not(m.is_feasible), CROCKET_U32);
    status = crocket_select(is_clear, status, crocket_u32(trace, 2));
    output_samples(&m);
    output_u32(trace, "status", crocket_select(is_valid, status, crocket_u32(trace, 3)));
    output_knots(&m);
    output_u32(trace, "failed_waypoint", failed);
}
