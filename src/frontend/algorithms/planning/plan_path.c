/* From one configuration to another, a short path of straight lines that is proved free. */
#include "frontend/algorithms/planning/blame.h"

/* A coordinate that is not to move must be at its goal already. */
static crocket_scalar keeps_others_still(const planner *p, crocket_array from, crocket_array to) {
    crocket_scalar all = crocket_constant(p->trace, CROCKET_BOOL, true);
    for (size_t c = 0; c < p->n; c++)
        if (!p->is_moved[c])
            all = crocket_and(all, crocket_equal(from.at[c], to.at[c]));
    return all;
}

static failure check_ends(const planner *p, crocket_array from, crocket_array to) {
    crocket_trace *trace = p->trace;
    crocket_scalar is_valid = is_valid_configuration(trace, to);
    failure f = check_start(p, crocket_and(is_valid, keeps_others_still(p, from, to)), from);
    fail_if(crocket_not(is_within_limits(p, to)), f,
            failure_at(trace, CROCKET_CAUSE_PAST_LIMIT, CROCKET_PLACE_GOAL, to));

    crocket_scalar is_goal = crocket_cast(crocket_map(crocket_u32(trace, 2)), CROCKET_BOOL);
    crocket_array q = copy_of(trace, from);
    replace_if(is_goal, q, to);
    crocket_scalar is_blocked =
        crocket_reduce_any(check_piece(p, (piece){.q = q}).doubt, CROCKET_ALL(is_goal));
    fail_if(crocket_and(is_blocked, is_goal), f,
            failure_at(trace, NOT_FREE, CROCKET_PLACE_GOAL, to));
    fail_if(is_blocked, f, failure_at(trace, NOT_FREE, CROCKET_PLACE_START, from));
    return f;
}

/* The rows after the last repeat it. */
static void output_path(const planner *p, polyline path) {
    crocket_trace *trace = p->trace;
    crocket_port port =
        crocket_declare(trace, "path", CROCKET_OUTPUT, CROCKET_REAL,
                        (crocket_shape){.rank = 2, .extent = {MOST_WAYPOINTS, p->n}});
    crocket_scalar n = crocket_u32(trace, (uint32_t)p->n),
                   last = crocket_sub(path.count, crocket_u32(trace, 1));
    crocket_scalar row = crocket_each(crocket_u32(trace, MOST_WAYPOINTS)), c = crocket_each(n);
    crocket_store(port, crocket_mul_add(row, n, c),
                  crocket_read(path.points, crocket_min(row, last), c));
    crocket_each_end(trace);
    crocket_each_end(trace);
}

void trace_plan_path(crocket_trace *trace, void *context) {
    (void)context;
    limit_derivatives(trace, 0, "plan_path has no derivative, since its waypoints change in steps");
    crocket_array from = read_end(trace, "q_from");
    crocket_array to = read_end(trace, "q_to");
    planner p = read_planner(trace, frames_named(trace, "moving"), false);
    if (crocket_trace_failed(trace))
        return;
    read_level(&p, from);
    search_options options = read_search_options(&p);

    failure f = check_ends(&p, from, to);
    goal_set goals = {crocket_matrix_new(trace, CROCKET_REAL, 1, p.n),
                      crocket_cast(crocket_not(has_failed(f)), CROCKET_U32)};
    write_row(trace, goals.points, crocket_u32(trace, 0), to);
    found_path found = find_path(&p, options, from, goals);
    fail_if(crocket_not(found.is_found), f,
            failure_at(trace, CROCKET_CAUSE_BUDGET, CROCKET_PLACE_PATH, from));

    output_path(&p, found.path);
    output_plan_status(trace, f);
    output_u32(trace, "waypoints", found.path.count);
    output_blame(&p, f);
    if (crocket_trace_switch(trace, "iterations-used"))
        output_u32(trace, "iterations_used", found.iterations_used);
}
