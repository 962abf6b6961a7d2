/* Keeping a carried object level: an axis of a frame stays in a cone around a direction. */
#include "frontend/algorithms/planning/planning.h"

#include "frontend/algorithms/ik/ik.h"

#include <math.h>

enum { PROJECTION_STEPS = 6 };

/* In radians: more than rounding in float turns an axis. */
static const double angle_slack = 1e-5;

static int level_body(crocket_trace *trace) {
    return crocket_robot_link(crocket_trace_robot(trace), frames_named(trace, "level").links[0])
        ->body;
}

/* In the world. */
static crocket_vec3 axis_at(const planner *p, const crocket_transform *poses) {
    return crocket_mat3_apply(poses[level_body(p->trace)].rotation, p->level->axis);
}

/* ---- The proof ---- */

/* How far a point lies inside the cone. That is concave, so on a straight line it is least at an
 * end. */
static crocket_scalar depth_in_cone(const tilt_limit *limit, crocket_vec3 point) {
    return crocket_sub(
        crocket_mul(crocket_dot(limit->direction, point), limit->sine),
        crocket_mul(vec3_length(crocket_cross(limit->direction, point)), limit->cosine));
}

crocket_scalar room_to_tilt(const planner *p, const crocket_transform *poses) {
    return depth_in_cone(p->level, axis_at(p, poses));
}

/* If the joints above a body turn at rates that add up to w, and accelerate by a in all, then the
 * tip of its axis accelerates by at most w^2 + a. It strays half as far from its tangent. */
static crocket_scalar drift_of_axis(const edge *envelope, int body) {
    crocket_trace *trace = envelope->trace;
    crocket_scalar rate = crocket_real(trace, 0), bend = rate;
    const crocket_joint_info *joint;
    for (int j = body; j >= 0; j = joint->parent) {
        joint = crocket_robot_joint(crocket_trace_robot(trace), j);
        if (joint->type == CROCKET_PRISMATIC)
            continue;
        rate = crocket_add(rate, joint_travel(envelope, j));
        if (envelope->bend.count)
            bend = crocket_add(bend, joint_travel(&(edge){trace, .step = envelope->bend}, j));
    }
    return crocket_mul(crocket_mul_add(rate, rate, bend), crocket_real(trace, 0.5));
}

verdict tilts_too_far(const posture *at, const edge *envelope) {
    crocket_trace *trace = envelope->trace;
    const tilt_limit *limit =
        (tilt_limit *)crocket_input(trace, "level", sizeof *limit / sizeof(crocket_scalar)).at;
    int body = level_body(trace);
    crocket_mat3 rotation = at->poses[body].rotation;
    crocket_vec3 axis = crocket_mat3_apply(rotation, limit->axis),
                 travel = crocket_mat3_apply(rotation,
                                             crocket_cross(at->twists[body].angular, limit->axis));
    crocket_scalar slack = crocket_real(trace, angle_slack),
                   least = crocket_min(depth_in_cone(limit, crocket_vec3_add(axis, travel)),
                                       depth_in_cone(limit, vec3_sub(axis, travel)));
    return (verdict){
        crocket_not(crocket_less_equal(slack, depth_in_cone(limit, axis))),
        crocket_not(crocket_less_equal(crocket_add(slack, drift_of_axis(envelope, body)), least))};
}

/* ---- Samples ---- */

/* A damped step toward the middle of the cone, which leaves the most room for edges. */
static crocket_array toward_level(const planner *p, const ik_chain *chain, crocket_array q) {
    crocket_trace *trace = p->trace;
    const crocket_transform *poses = chain_poses(chain, q, CROCKET_REAL);
    int body = body_of_frame(chain, 0);
    crocket_vec3 axis = axis_at(p, poses), miss = vec3_sub(axis, p->level->direction);
    crocket_motion *columns = jacobian_columns(chain, poses, body, p->level->axis);
    crocket_array gains = crocket_array_new(trace, q.count);
    for (size_t i = 0; i < q.count; i++) {
        columns[i].linear = crocket_cross(columns[i].angular, axis);
        gains.at[i] = crocket_real(trace, p->is_moved[chain->coordinates[i]]);
    }
    linear_system system = empty_system(trace, 3, q.count);
    for (int row = 0; row < 3; row++)
        add_row(&system, miss.at[row], columns, q.count, row);
    return damped_step(trace, system, repeated(trace, crocket_real(trace, 0.05), 3), gains, q);
}

static crocket_array levelled(const planner *p, crocket_array sample) {
    crocket_trace *trace = p->trace;
    const ik_chain *chain = p->projection_context;
    crocket_array q = on_chain(chain, sample);
    crocket_loop(crocket_u32(trace, PROJECTION_STEPS), q);
    q = on_chain(chain, clamped_to_limits(p, with_chain(chain, sample, toward_level(p, chain, q))));
    crocket_loop_end(trace, q);
    return with_chain(chain, sample, q);
}

/* ---- Settings ---- */

static crocket_vec3 read_direction(planner *p, const char *key, const char *port) {
    crocket_vec3 v = *(crocket_vec3 *)read_signed_reals(
                          p->trace, (real_setting){key, port, {.rank = 1, .extent = {3}}, 1})
                          .at;
    crocket_scalar is_valid = is_between(1e-30, crocket_dot(v, v), 1e30);
    if (crocket_is_zero(is_valid))
        crocket_trace_fail(p->trace, CROCKET_BAD_USAGE, "\"%s\" must not be zero", key);
    p->is_valid = crocket_and(p->is_valid, is_valid);
    return direction_of(v);
}

static crocket_scalar read_max_tilt(planner *p) {
    crocket_scalar angle = read_real(p->trace, "max-tilt", "max_tilt", 0.1),
                   is_valid = is_between(1e-3, angle, 1.5708);
    if (crocket_is_zero(is_valid))
        crocket_trace_fail(p->trace, CROCKET_BAD_USAGE,
                           "\"max-tilt\" must be from 0.001 to pi / 2, in radians");
    p->is_valid = crocket_and(p->is_valid, is_valid);
    return crocket_min(angle, crocket_like(angle, M_PI / 2 - 1e-6));
}

void read_level(planner *p, crocket_array start) {
    static const char *const dependent[] = {"max-tilt", "level-axis", "level-direction", NULL};
    crocket_trace *trace = p->trace;
    frame_list frame = frames_named(trace, "level");
    if (!frame.count && first_given(trace, dependent))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"%s\" goes with \"level\"",
                           first_given(trace, dependent));
    if (!frame.count || crocket_trace_failed(trace))
        return;
    ik_chain *chain = crocket_trace_allocate(trace, 1, sizeof *chain);
    *chain = chain_of(trace, frame);

    tilt_limit *limit = crocket_trace_allocate(trace, 1, sizeof *limit);
    crocket_scalar angle = read_max_tilt(p);
    limit->cosine = crocket_cos(angle);
    limit->sine = crocket_sin(angle);
    if (is_given(trace, "level-axis"))
        limit->axis = crocket_mat3_apply(crocket_link_placement(trace, frame.links[0]).rotation,
                                         read_direction(p, "level-axis", "level_axis"));
    limit->direction = is_given(trace, "level-direction")
                           ? read_direction(p, "level-direction", "level_direction")
                           : crocket_vec3_constant(trace, 0, 0, 1);
    if (!is_given(trace, "level-axis")) {
        crocket_transform pose =
            chain_poses(chain, on_chain(chain, start), CROCKET_REAL)[level_body(trace)];
        limit->axis = crocket_mat3_apply(crocket_transpose(pose.rotation), limit->direction);
    }
    p->level = limit;
    p->project = levelled;
    p->projection_context = chain;
}
