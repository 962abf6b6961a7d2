/* From a start to a goal, a timed motion that is proved free. Its route has these parts:
 *
 *     braking    from a moving start                                   timing_start.c
 *     retreat    a straight line                                       end_lines.c
 *     legs       a path to each via-point, and then to the best goal   goals.c, search.c
 *     approach   a straight line                                       end_lines.c
 *
 * After a failure the stages still run, but do next to no work. */
#include "frontend/algorithms/planning/goals.h"

#include <math.h>

/* ---- The problem ---- */

/* Declares the inputs, and gives whether they are valid. */
static crocket_scalar read_problem(crocket_trace *trace, motion_problem *problem) {
    problem->start = read_end(trace, "q_from");
    problem->to = read_goals(trace);
    problem->p = read_planner(trace, frames_named(trace, "frame"), true);
    if (crocket_trace_failed(trace))
        return problem->p.is_valid;
    read_rest_tolerance(&problem->p);
    read_level(&problem->p, problem->start);
    crocket_scalar is_valid = read_vias_and_tolerances(&problem->to);
    problem->lines = read_end_lines(&problem->p, &problem->to.frames);
    problem->limits = read_motion_limits(trace);
    problem->search = read_search_options(&problem->p);
    problem->search.is_outermost = !problem->to.via_count;
    return crocket_and(is_valid, crocket_and(problem->lines.is_valid, problem->limits.is_valid));
}

/* ---- The route ---- */

static route empty_route(const motion_problem *problem) {
    crocket_trace *trace = problem->p.trace;
    size_t lines = !!problem->lines.retreat + !!problem->lines.approach,
           rows = MOST_WAYPOINTS * ((size_t)problem->to.via_count + 1) +
                  lines * problem->lines.follower.rows;
    return (route){crocket_matrix_new(trace, CROCKET_REAL, rows, problem->p.n),
                   crocket_matrix_new(trace, CROCKET_REAL, rows, 1),
                   .count = crocket_u32(trace, 0)};
}

/* `count` rows of a matrix, from `first` on. */
typedef struct {
    crocket_matrix rows;
    crocket_scalar first, count;
    bool is_reversed;
} waypoints;

static void append(const planner *p, route *way, waypoints more, crocket_scalar leeway) {
    crocket_trace *trace = p->trace;
    crocket_scalar k = crocket_each(crocket_min(more.count, crocket_u32(trace, more.rows.rows))),
                   last = crocket_sub(more.count, crocket_u32(trace, 1)),
                   from = crocket_add(more.first, more.is_reversed ? crocket_sub(last, k) : k),
                   to = crocket_add(way->count, k);
    write_row(trace, way->points, to, read_row(trace, more.rows, from, p->n));
    crocket_write(way->leeway, to, crocket_u32(trace, 0), leeway);
    crocket_each_end(trace);
    way->count = crocket_add(way->count, more.count);
}

/* A line of one waypoint is left out. Gives how many of the rows may rest. */
static crocket_scalar append_line(const motion_problem *problem, route *way, waypoints line,
                                  crocket_scalar is_resting) {
    line.count = unless(crocket_equal(line.count, crocket_like(line.count, 1)), line.count);
    append(&problem->p, way, line, leeway_on_line(&problem->lines.follower));
    return unless(crocket_not(is_resting), line.count);
}

/* ---- The stages ---- */

static void check_braking(const planner *p, const moving_start *start, failure f) {
    if (!crocket_trace_switch(p->trace, "moving-start"))
        return;
    fail_if(crocket_not(examine_end(p, start->q).is_free), f,
            rejected_end(p->trace, CROCKET_PLACE_START, start->q));
    fail_if(crocket_not(start->can_stop), f,
            failure_at(p->trace, CROCKET_CAUSE_CANNOT_STOP, CROCKET_PLACE_START, start->q));
}

/* Gives where it ends. */
static crocket_array add_retreat(const motion_problem *problem, crocket_array from, route *way,
                                 failure f) {
    if (!problem->lines.retreat)
        return from;
    crocket_trace *trace = problem->p.trace;
    crocket_matrix rows = new_line_rows(&problem->lines.follower, 1);
    end_line line = draw_retreat(&problem->lines, from, rows);
    fail_if(has_failed(line.drawn.stop), f, line.drawn.stop);
    way->resting[0] =
        append_line(problem, way, (waypoints){rows, crocket_u32(trace, 0), line.drawn.count, false},
                    line.is_resting);
    return line.drawn.end;
}

typedef struct {
    crocket_scalar goal, resting_rows;
} arrival;

/* The path to a via-point or a goal, and after the last one the approach. */
static arrival add_leg(const motion_problem *problem, leg along, route *way, failure f) {
    const planner *p = &problem->p;
    crocket_trace *trace = p->trace;
    crocket_scalar zero = crocket_u32(trace, 0);
    chosen_goals chosen = choose_goals(problem, along, f);
    found_path found = find_path(p, problem->search, along.start, chosen.goals);
    fail_if(crocket_not(found.is_found), f,
            failure_at(trace, CROCKET_CAUSE_BUDGET, CROCKET_PLACE_PATH, along.start));
    append(p, way, (waypoints){found.path.points, zero, found.path.count, false},
           crocket_real(trace, INFINITY));

    const crocket_scalar *facts = read_row(trace, chosen.facts, found.goal, FACTS).at;
    if (!problem->lines.approach)
        return (arrival){facts[WHICH_GOAL], zero};
    waypoints line = {
        chosen.lines,
        crocket_mul(facts[LINE_NUMBER], crocket_u32(trace, problem->lines.follower.rows)),
        facts[LINE_COUNT], .is_reversed = true};
    return (arrival){facts[WHICH_GOAL], append_line(problem, way, line,
                                                    crocket_cast(facts[IS_RESTING], CROCKET_BOOL))};
}

/* One leg after another, each from where the one before ended. */
static arrival add_legs(const motion_problem *problem, crocket_array from, route *way, failure f) {
    crocket_trace *trace = problem->p.trace;
    size_t n = problem->p.n;
    crocket_scalar zero = crocket_u32(trace, 0), one = crocket_u32(trace, 1),
                   vias = crocket_u32(trace, problem->to.via_count);
    if (!problem->to.via_count)
        return add_leg(problem, (leg){from, zero, crocket_equal(zero, vias)}, way, f);

    typedef struct {
        crocket_scalar count;
        arrival end;
    } progress;
    progress before = {way->count, {zero, zero}};
    crocket_array state = joined(trace, joined(trace, f.all, from), CROCKET_ALL(before));
    failure so_far = failure_in(state, n);
    crocket_array start = {state.at + f.all.count, n};
    progress *now = (progress *)(start.at + n);

    crocket_scalar number = crocket_loop(crocket_add(vias, one), state);
    way->count = now->count;
    now->end = add_leg(problem, (leg){start, number, crocket_equal(number, vias)}, way, so_far);
    now->count = way->count;
    crocket_scalar via = crocket_sub(way->count, one);
    crocket_write(way->leeway, via, zero, crocket_real(trace, 0));
    assign(start, read_row(trace, way->points, via, n));
    crocket_loop_end_if(has_failed(so_far), state);

    way->count = now->count;
    assign(f.all, so_far.all);
    return now->end;
}

/* Without a solution, the robot stays at its start. */
static void stay_if_failed(crocket_trace *trace, crocket_array start, route *way, failure f) {
    write_row(trace, way->points, crocket_u32(trace, 0), start);
    way->count = crocket_select(has_failed(f), crocket_u32(trace, 1), way->count);
}

void trace_plan_motion(crocket_trace *trace, void *context) {
    (void)context;
    motion_problem problem;
    const planner *p = &problem.p;
    crocket_scalar is_valid = read_problem(trace, &problem);
    if (crocket_trace_failed(trace))
        return;
    moving_start start = read_moving_start(p, &problem.limits, problem.start);
    failure f = check_start(p, crocket_and(is_valid, start.is_valid), problem.start);
    check_braking(p, &start, f);

    route way = empty_route(&problem);
    arrival end = add_legs(&problem, add_retreat(&problem, start.rest, &way, f), &way, f);
    way.resting[1] = end.resting_rows;
    stay_if_failed(trace, start.rest, &way, f);

    quicken(p, &problem.limits, &way);
    motion m = time_route(p, &problem.limits, &way);
    fail_if(crocket_not(m.is_feasible), f,
            failure_at(trace, CROCKET_CAUSE_TOO_HEAVY, CROCKET_PLACE_PATH, problem.start));
    begin_moving(&start, &m, crocket_not(has_failed(f)));

    output_samples(&m);
    output_plan_status(trace, f);
    output_knots(&m);
    if (is_given(trace, "goals"))
        output_u32(trace, "goal",
                   crocket_select(has_failed(f), crocket_u32(trace, NO_INDEX), end.goal));
    output_blame(p, f);
}
