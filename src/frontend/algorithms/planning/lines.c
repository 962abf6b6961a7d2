/* A straight line of some frames, in two passes.
 *
 * 1. Inverse kinematics goes along the line, each waypoint from the one before. A step counts only
 *    if no joint moves far, and the frames are still on the line halfway. So the joints never jump.
 * 2. Lanes share the joints' straight segments between the waypoints, and prove them free. */
#include "frontend/algorithms/planning/lines.h"

#include <math.h>

enum { MOST_LINE_POINTS = 1024, NEWTON_STEPS = 6, TRIES_PER_ROW = 3, MOST_PIECES = 256, WARP = 32 };

/* In radians or metres. It is short enough for a segment to stray the most near its middle. */
static const double longest_joint_step = 0.25;

/* As parts of a line, and of a segment. */
static const double shortest_step = 1e-4, shortest_piece = 1e-4;

line_follower read_line_follower(const planner *p, ik_goal goal, unsigned usual_rows) {
    crocket_trace *trace = p->trace;
    line_follower follower = {
        p, goal, read_real(trace, "line-tol", "line_tol", 1e-3),
        .rows = crocket_trace_count(trace, "line-points", 2, MOST_LINE_POINTS, usual_rows)};
    follower.is_valid = is_between(1e-9, follower.tolerance, 1);
    if (crocket_is_zero(follower.is_valid))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"line-tol\" must be from 1e-9 to 1");
    /* An axis is either held to the line, or free. */
    follower.goal.axis_weights =
        cast_all(trace, cast_all(trace, goal.axis_weights, CROCKET_BOOL), CROCKET_REAL);
    return follower;
}

crocket_scalar leeway_on_line(const line_follower *follower) {
    crocket_scalar lever = crocket_max(follower->goal.size, crocket_like(follower->tolerance, 1));
    return crocket_div(follower->tolerance, lever);
}

crocket_matrix new_line_rows(const line_follower *follower, unsigned lines) {
    return crocket_matrix_new(follower->p->trace, CROCKET_REAL, (size_t)lines * follower->rows,
                              follower->p->n + 1);
}

static crocket_scalar row_of(const line_follower *follower, line_request line,
                             crocket_scalar waypoint) {
    return crocket_mul_add(line.number, crocket_like(waypoint, follower->rows),
                           crocket_min(waypoint, crocket_like(waypoint, follower->rows - 1)));
}

/* ---- Waypoints ---- */

const ik_target *poses_at(const ik_chain *chain, crocket_array q) {
    const crocket_transform *bodies = chain_poses(chain, on_chain(chain, q), CROCKET_REAL);
    ik_target *poses =
        crocket_trace_allocate(chain->trace, (size_t)chain->frames.count, sizeof *poses);
    for (int f = 0; f < chain->frames.count; f++) {
        crocket_transform pose = frame_pose(chain, bodies, f);
        poses[f] = (ik_target){crocket_rotation_quaternion(pose.rotation), pose.translation};
    }
    return poses;
}

/* The goal at the part `t` of the line. */
static ik_goal goal_along(const line_follower *follower, const ik_target *first,
                          const crocket_motion *moves, crocket_scalar t) {
    ik_goal goal = follower->goal;
    ik_target *targets =
        crocket_trace_allocate(goal.chain.trace, (size_t)goal.chain.frames.count, sizeof *targets);
    for (int f = 0; f < goal.chain.frames.count; f++) {
        crocket_motion turn = {crocket_vec3_scale(moves[f].angular, t), crocket_vec3_zero_like(t)};
        targets[f] = (ik_target){quaternion_product(twist_exp(turn).rotation, first[f].rotation),
                                 crocket_vec3_scale_add(moves[f].linear, t, first[f].position)};
    }
    goal.targets = targets;
    return goal;
}

/* Here no joint may turn round to stay near the start. */
static ik_space space_along(ik_goal goal, crocket_array start) {
    ik_space space = space_around(&goal, start);
    for (size_t i = 0; i < goal.chain.count; i++)
        space.ranges[i].wraps = false;
    return space;
}

/* How many times too long a step is. The frames stray with the square of its length, and may use a
 * third of the tolerance. The rest is for rounding the corners. */
static crocket_scalar excess_of(const line_follower *follower, const ik_space *space,
                                const ik_goal *halfway, crocket_array from, crocket_array to) {
    crocket_trace *trace = space->trace;
    crocket_array middle =
        scale_add(trace, step_between(trace, from, to), crocket_real(trace, 0.5), from);
    crocket_scalar stray = crocket_mul(
        crocket_sqrt(misfit_at(halfway, middle, CROCKET_REAL, false).cost), halfway->size);
    crocket_scalar excess =
        crocket_sqrt(crocket_div(crocket_mul(stray, crocket_real(trace, 3)), follower->tolerance));
    for (size_t i = 0; i < from.count; i++)
        excess = crocket_max(
            excess, crocket_mul(crocket_abs(crocket_sub(to.at[i], from.at[i])),
                                crocket_real(trace, space->ranges[i].ratio / longest_joint_step)));
    return excess;
}

typedef struct {
    crocket_scalar t, step, count;
} progress;

static crocket_scalar is_stuck(progress at) {
    return crocket_and(crocket_less(at.t, crocket_like(at.t, 1)),
                       crocket_less(at.step, crocket_like(at.t, shortest_step)));
}

/* Tries one step, from `q` on the chain, and chooses the length of the next. */
static void step_along(const line_follower *follower, line_request line, const ik_target *first,
                       crocket_array q, progress *at) {
    crocket_trace *trace = follower->p->trace;
    crocket_scalar one = crocket_real(trace, 1), t = crocket_min(crocket_add(at->t, at->step), one);
    ik_goal goal = goal_along(follower, first, line.moves, t),
            halfway = goal_along(follower, first, line.moves,
                                 crocket_mul(crocket_add(at->t, t), crocket_real(trace, 0.5)));
    ik_space space = space_along(goal, line.start);
    crocket_array next = copy_of(trace, q);
    crocket_scalar is_reached =
        converge(&goal, &space, next, (convergence){.steps = crocket_u32(trace, NEWTON_STEPS)});
    crocket_scalar excess = excess_of(follower, &space, &halfway, q, next);
    excess = crocket_select(is_reached, excess, crocket_max(excess, crocket_real(trace, 2)));
    at->step = crocket_div(
        crocket_sub(t, at->t),
        crocket_max(crocket_mul(excess, crocket_real(trace, 1.1)), crocket_real(trace, 0.25)));

    crocket_scalar is_taken = crocket_less_equal(excess, one);
    crocket_if(crocket_less(at->count, crocket_u32(trace, follower->rows)), (crocket_array){0});
    write_row(trace, line.rows, row_of(follower, line, at->count),
              joined(trace, with_chain(&goal.chain, line.start, next), CROCKET_ALL(t)));
    crocket_if_end(trace, (crocket_array){0});
    replace_if(is_taken, q, next);
    at->t = crocket_select(is_taken, t, at->t);
    at->count = crocket_add(at->count, crocket_cast(is_taken, CROCKET_U32));
}

/* A line of no length has only its start. One that needs more rows than there are goes on without
 * them, to find out whether more would help. */
static progress find_waypoints(const line_follower *follower, line_request line) {
    crocket_trace *trace = follower->p->trace;
    const ik_chain *chain = &follower->goal.chain;
    const ik_target *first = poses_at(chain, line.start);
    crocket_array moves =
        crocket_array_view((void *)line.moves, (size_t)chain->frames.count * sizeof *line.moves);
    crocket_scalar zero = crocket_real(trace, 0), one = crocket_real(trace, 1),
                   is_point = crocket_equal(squared_norm(moves, zero), zero);
    progress begin = {crocket_cast(is_point, CROCKET_REAL), one, crocket_u32(trace, 1)};
    write_row(trace, line.rows, row_of(follower, line, crocket_u32(trace, 0)),
              joined(trace, line.start, CROCKET_ALL(begin.t)));

    crocket_array state = joined(trace, on_chain(chain, line.start), CROCKET_ALL(begin));
    progress *at = (progress *)(state.at + chain->count);
    crocket_loop(unless(is_point, crocket_u32(trace, TRIES_PER_ROW * (follower->rows + 16))),
                 state);
    crocket_suggest_rounds(trace, 6);
    step_along(follower, line, first, (crocket_array){state.at, chain->count}, at);
    crocket_loop_end_if(crocket_or(crocket_equal(at->t, one), is_stuck(*at)), state);
    return *at;
}

/* ---- The proof ---- */

/* Of whole rows. */
typedef struct {
    crocket_array from, step;
    crocket_scalar may_rest;
} segment;

/* That of the last waypoint has no length, and stands for the far end. */
static segment segment_at(const line_follower *follower, line_request line, crocket_scalar count,
                          crocket_scalar waypoint) {
    crocket_trace *trace = follower->p->trace;
    crocket_scalar next = crocket_add(waypoint, crocket_u32(trace, 1)),
                   has_length = crocket_less(next, count);
    next = crocket_select(has_length, next, waypoint);
    size_t width = line.rows.columns;
    crocket_array from = read_row(trace, line.rows, row_of(follower, line, waypoint), width),
                  to = read_row(trace, line.rows, row_of(follower, line, next), width);
    return (segment){from, step_between(trace, from, to),
                     follower->is_whole_motion ? line.may_rest
                                               : crocket_and(line.may_rest, has_length)};
}

/* A part of the segment that starts at a waypoint. */
typedef struct {
    crocket_scalar waypoint, begin, end;
} stretch;

/* Goes along a stretch by pieces, which shrink while they are in doubt. Gives whether it is all
 * proved. If not, it becomes the piece that is not. */
static crocket_scalar prove_stretch(const line_follower *follower, segment whole, stretch *part) {
    const planner *p = follower->p;
    crocket_trace *trace = p->trace;
    whole.from.count = whole.step.count = p->n;
    crocket_scalar half = crocket_real(trace, 0.5), end = part->end;
    struct {
        crocket_scalar begin, end, is_proved;
    } at = {part->begin, part->end, crocket_constant(trace, CROCKET_BOOL, false)};
    crocket_loop(crocket_u32(trace, MOST_PIECES), CROCKET_ALL(at));
    crocket_suggest_rounds(trace, 2);
    crocket_scalar length = crocket_sub(at.end, at.begin),
                   middle = crocket_mul_add(length, half, at.begin);
    verdict found = check_piece(p, (piece){scale_add(trace, whole.step, middle, whole.from),
                                           scale_add(trace, whole.step, crocket_mul(length, half),
                                                     crocket_zeros(trace, p->n)),
                                           .may_rest = whole.may_rest});

    at.is_proved = crocket_and(crocket_not(found.doubt), crocket_equal(at.end, end));
    crocket_scalar gives_up =
        crocket_and(found.doubt, crocket_less(length, crocket_real(trace, shortest_piece)));
    if (!follower->is_whole_motion)
        gives_up = crocket_or(gives_up, found.hit);
    crocket_scalar further =
        crocket_min(crocket_mul_add(length, crocket_real(trace, 1.5), at.end), end);
    at.begin = crocket_select(found.doubt, at.begin, at.end);
    at.end = crocket_select(found.doubt, middle, further);
    crocket_loop_end_if(crocket_or(at.is_proved, gives_up), CROCKET_ALL(at));
    *part = (stretch){part->waypoint, at.begin, at.end};
    return at.is_proved;
}

/* Gives whether a stretch is not proved, and the first such. */
static crocket_scalar find_blockage(const line_follower *follower, line_request line,
                                    crocket_scalar count, stretch *first) {
    crocket_trace *trace = follower->p->trace;
    crocket_scalar one = crocket_u32(trace, 1), segments = crocket_sub(count, one),
                   lanes = crocket_u32(trace, (follower->rows / WARP + 1) * WARP);
    crocket_scalar parts = crocket_max(crocket_div(crocket_sub(lanes, one), segments), one);
    crocket_scalar lane = crocket_map(crocket_min(crocket_mul_add(segments, parts, one), lanes)),
                   waypoint = crocket_div(lane, parts),
                   place = crocket_sub(lane, crocket_mul(waypoint, parts)),
                   is_far_end = crocket_equal(waypoint, segments);
    crocket_scalar ends[] = {place, unless(is_far_end, crocket_add(place, one))};
    for (int i = 0; i < 2; i++)
        ends[i] =
            crocket_div(crocket_cast(ends[i], CROCKET_REAL), crocket_cast(parts, CROCKET_REAL));
    *first = (stretch){waypoint, ends[0], ends[1]};
    crocket_scalar is_proved =
        prove_stretch(follower, segment_at(follower, line, count, waypoint), first);
    return crocket_reduce_any(crocket_not(is_proved), CROCKET_ALL(*first));
}

/* Why the waypoints do not reach the line's end, if they do not. */
static crocket_scalar cause_of(const line_follower *follower, progress found) {
    crocket_scalar rows = crocket_like(found.count, follower->rows),
                   is_whole = crocket_and(crocket_equal(found.t, crocket_like(found.t, 1)),
                                          crocket_less_equal(found.count, rows));
    return crocket_select(is_stuck(found), crocket_like(rows, CROCKET_CAUSE_OUT_OF_REACH),
                          unless(is_whole, crocket_like(rows, CROCKET_CAUSE_BUDGET)));
}

drawn_line draw_line(const line_follower *follower, line_request line) {
    crocket_trace *trace = follower->p->trace;
    size_t n = follower->p->n;
    progress found = find_waypoints(follower, line);
    crocket_scalar zero = crocket_real(trace, 0), one = crocket_u32(trace, 1),
                   count = crocket_min(found.count, crocket_u32(trace, follower->rows));
    stretch stop, last = {crocket_sub(count, one), zero, zero};
    if (follower->is_whole_motion && is_holding(trace)) {
        crocket_array far = read_row(trace, line.rows, row_of(follower, line, last.waypoint), n);
        line.may_rest = crocket_or(line.may_rest, examine_end(follower->p, far).is_resting);
    }
    crocket_scalar is_blocked = find_blockage(follower, line, count, &stop);
    replace_if(crocket_not(is_blocked), CROCKET_ALL(stop), CROCKET_ALL(last));

    segment around = segment_at(follower, line, count, stop.waypoint);
    crocket_array end = scale_add(trace, around.step, stop.begin, around.from),
                  fault = scale_add(trace, around.step, stop.end, around.from);
    failure f = failure_at(trace, NOT_FREE, CROCKET_PLACE_NONE, (crocket_array){fault.at, n});
    f.is->cause = crocket_select(is_blocked, f.is->cause, cause_of(follower, found));
    f.is->may_rest = around.may_rest;
    return (drawn_line){crocket_add(stop.waypoint, one), end.at[n], {end.at, n}, f};
}
