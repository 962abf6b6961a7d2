/* The straight lines at the ends of a motion. Where a held object rests and no line is given, it
 * gets a short vertical one, so that the search starts and ends clear of the support. */
#include "frontend/algorithms/planning/lines.h"

enum { USUAL_ROWS = 24 };

/* In metres: how far beyond its margin a resting object is lifted. */
static const double lift_clearance = 0.005;

static bool has_lines(const crocket_trace *trace) {
    return is_given(trace, "retreat") || is_given(trace, "approach") || is_holding(trace);
}

frame_list line_frames(crocket_trace *trace) {
    frame_list frames =
        frames_named(trace, is_given(trace, "line-frame") ? "line-frame" : "attach");
    if (has_lines(trace) && !frames.count)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "\"retreat\" and \"approach\" need \"frame\" or \"line-frame\"");
    return frames;
}

static const crocket_vec3 *read_shifts(end_lines *lines, const ik_chain *chain, const char *key) {
    crocket_trace *trace = chain->trace;
    if (!is_given(trace, key) && !is_holding(trace))
        return NULL;
    crocket_shape shape = per_frame(chain, (crocket_shape){.rank = 1, .extent = {3}});
    crocket_array shifts = read_signed_reals(trace, (real_setting){key, key, shape, 0});
    lines->is_valid = crocket_and(lines->is_valid, are_moderate(trace, shifts));
    if (crocket_is_zero(lines->is_valid))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"%s\" is too long; it is in metres", key);
    return (const crocket_vec3 *)shifts.at;
}

end_lines read_end_lines(const planner *p, const ik_goal *goal) {
    static const char *const dependent[] = {"line-frame", "line-tol", "line-points", NULL};
    crocket_trace *trace = p->trace;
    end_lines lines = {.is_valid = crocket_constant(trace, CROCKET_BOOL, true)};
    if (!has_lines(trace) && first_given(trace, dependent))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"%s\" goes with \"retreat\" or \"approach\"",
                           first_given(trace, dependent));
    if (!is_given(trace, "retreat") && !is_given(trace, "approach") && is_given(trace, "line-axes"))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "\"line-axes\" goes with \"retreat\" or \"approach\"");
    if (is_given(trace, "line-frame") && is_given(trace, "frame"))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "the lines are for \"frame\", so \"line-frame\" does not go with it");
    if (!has_lines(trace) || crocket_trace_failed(trace))
        return lines;
    lines.in_tool_axes = chooses_other(trace, "line-axes", "world", "tool");
    lines.retreat = read_shifts(&lines, &goal->chain, "retreat");
    lines.approach = read_shifts(&lines, &goal->chain, "approach");
    lines.follower = read_line_follower(p, *goal, USUAL_ROWS);
    lines.is_valid = crocket_and(lines.is_valid, lines.follower.is_valid);
    return lines;
}

/* By frame, from the end at `q`: `sign` times the shifts, or else the lift. */
static const crocket_motion *moves_from(const end_lines *lines, crocket_array q,
                                        const crocket_vec3 *shifts, crocket_scalar sign,
                                        crocket_scalar is_resting) {
    const planner *p = lines->follower.p;
    const ik_chain *chain = &lines->follower.goal.chain;
    const ik_target *poses = poses_at(chain, q);
    crocket_vec3 zero = crocket_vec3_constant(p->trace, 0, 0, 0), lift = zero;
    lift.at[2] = crocket_add(crocket_add(p->model.scene_margin, p->rest_tolerance),
                             crocket_real(p->trace, lift_clearance));
    crocket_motion *moves =
        crocket_trace_allocate(p->trace, (size_t)chain->frames.count, sizeof *moves);
    for (int f = 0; f < chain->frames.count; f++) {
        crocket_vec3 shift = crocket_vec3_scale(shifts[f], sign);
        if (lines->in_tool_axes)
            shift = crocket_mat3_apply(crocket_quaternion_rotation(poses[f].rotation), shift);
        replace_if(crocket_and(is_resting, crocket_equal(crocket_dot(shift, shift), zero.at[0])),
                   CROCKET_ALL(shift), CROCKET_ALL(lift));
        moves[f] = (crocket_motion){zero, shift};
    }
    return moves;
}

end_line draw_retreat(const end_lines *lines, crocket_array start, crocket_matrix rows) {
    crocket_trace *trace = lines->follower.p->trace;
    end_state state = examine_end(lines->follower.p, start);
    const crocket_motion *moves = moves_from(
        lines, start, lines->retreat, crocket_cast(state.is_free, CROCKET_REAL), state.is_resting);
    drawn_line drawn = draw_line(&lines->follower, (line_request){start, moves, state.is_resting,
                                                                  rows, crocket_u32(trace, 0)});
    drawn.stop.is->where = crocket_u32(trace, CROCKET_PLACE_RETREAT);
    replace_if(crocket_not(state.is_free), drawn.stop.all,
               rejected_end(trace, CROCKET_PLACE_START, start).all);
    return (end_line){drawn, state.is_resting};
}

end_line draw_approach(const end_lines *lines, crocket_array goal, crocket_scalar is_wanted,
                       crocket_matrix rows, crocket_scalar number) {
    const planner *p = lines->follower.p;
    crocket_scalar is_resting = is_holding(p->trace)
                                    ? examine_end(p, goal).is_resting
                                    : crocket_constant(p->trace, CROCKET_BOOL, false);
    const crocket_motion *moves =
        moves_from(lines, goal, lines->approach, crocket_neg(crocket_cast(is_wanted, CROCKET_REAL)),
                   is_resting);
    drawn_line drawn =
        draw_line(&lines->follower, (line_request){goal, moves, is_resting, rows, number});
    drawn.stop.is->where = crocket_u32(p->trace, CROCKET_PLACE_APPROACH);
    return (end_line){drawn, is_resting};
}
