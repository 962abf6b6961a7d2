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

/* A failure, and then the waypoint that has it. One array holds both, so that a map can give them.
 */
static crocket_array fault_at(crocket_trace *trace, failure f, crocket_scalar waypoint) {
    return joined(trace, f.all, CROCKET_ALL(waypoint));
}

/* Ends a map. Its first round that has the fault becomes the `first` one, unless there is one. */
static void note_fault(crocket_scalar has_it, crocket_array fault, crocket_array first, size_t n) {
    crocket_scalar any = crocket_reduce_any(has_it, fault);
    replace_if(crocket_and(any, crocket_not(has_failed(failure_in(first, n)))), first, fault);
}

static void check_waypoints(crocket_trace *trace, const route *way, crocket_array first) {
    size_t n = way->points.columns;
    for (int of_limits = 0; of_limits < 2; of_limits++) {
        crocket_scalar i = crocket_map(way->count);
        crocket_array q = read_row(trace, way->points, i, n);
        crocket_scalar is_good = of_limits ? is_within_limits(&(planner){.trace = trace}, q)
                                           : is_valid_configuration(trace, q);
        failure f = failure_at(trace, of_limits ? CROCKET_CAUSE_PAST_LIMIT : CROCKET_CAUSE_INVALID,
                               CROCKET_PLACE_PATH, q);
        note_fault(crocket_not(is_good), fault_at(trace, f, i), first, n);
    }
}

/* A held object may rest at each end, up to the first waypoint at which it is clear. */
static void find_resting_ends(const planner *p, route *way) {
    for (int end = 0; end < 2; end++) {
        crocket_scalar k = crocket_map(way->count),
                       row = end ? crocket_sub(way->count, plus(k, 1)) : k;
        verdict found = check_piece(p, (piece){.q = read_row(p->trace, way->points, row, p->n)});
        crocket_scalar is_ever_clear = crocket_reduce_any(crocket_not(found.doubt), CROCKET_ALL(k));
        way->resting[end] = crocket_select(is_ever_clear, k, way->count);
    }
}

/* Each waypoint must be reached freely from the one before it. */
static void check_lines(const planner *p, const route *way, crocket_array first) {
    crocket_trace *trace = p->trace;
    crocket_scalar k =
        crocket_map(unless(has_failed(failure_in(first, p->n)), times(way->count, LINE_PARTS)));
    crocket_scalar i = crocket_div(k, crocket_u32(trace, LINE_PARTS)),
                   part = crocket_sub(k, times(i, LINE_PARTS));
    crocket_array from = read_row(trace, way->points, preceding(i), p->n);
    proof_task task = {line_as_cubic(trace, from, read_row(trace, way->points, i, p->n)),
                       times(as_real(part), 1.0 / LINE_PARTS),
                       crocket_real(trace, 1.0 / LINE_PARTS), .most_checks = PART_CHECKS};
    task.is_needless = crocket_and(crocket_cast(k, CROCKET_BOOL),
                                   is_between(0, largest_of(trace, task.curve.first), 0));
    task.may_rest =
        crocket_or(may_rest_between(way, i, i), may_rest_between(way, preceding(i), preceding(i)));
    proof_result found = prove_curve(p, task);
    failure f =
        failure_at(trace, NOT_FREE, CROCKET_PLACE_PATH, advanced(trace, task.curve, found.last).q);
    f.is->may_rest = task.may_rest;
    note_fault(crocket_not(found.is_free), fault_at(trace, f, i), first, p->n);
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

    crocket_array nowhere = crocket_zeros(trace, limits.n);
    crocket_array first =
        fault_at(trace, failure_at(trace, CROCKET_CAUSE_NONE, CROCKET_PLACE_NONE, nowhere),
                 crocket_u32(trace, NO_INDEX));
    failure f = failure_in(first, limits.n);
    fail_if(crocket_not(p ? crocket_and(is_valid, p->is_valid) : is_valid), f,
            failure_at(trace, CROCKET_CAUSE_INVALID, CROCKET_PLACE_NONE, nowhere));
    check_waypoints(trace, &way, first);
    if (p && is_holding(trace) && !optimises)
        find_resting_ends(p, &way);
    if (p)
        check_lines(p, &way, first);

    way.count = crocket_select(has_failed(f), crocket_u32(trace, 1), way.count);
    if (optimises)
        quicken(p, &limits, &way);
    motion m = time_route(p, &limits, &way);
    fail_if(crocket_not(m.is_feasible), f,
            failure_at(trace, CROCKET_CAUSE_TOO_HEAVY, CROCKET_PLACE_PATH, nowhere));

    output_samples(&m);
    output_plan_status(trace, f);
    output_knots(&m);
    output_u32(trace, "failed_waypoint", first.at[first.count - 1]);
    if (p)
        output_blame(p, f);
}
