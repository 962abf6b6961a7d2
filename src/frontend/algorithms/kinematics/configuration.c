/* Steps between configurations. A floating joint steps along the exponential of SE(3), in its
 * child's frame, and a ball joint along that of SO(3); every other coordinate just adds. */
#include "frontend/algorithms/algorithms.h"

const crocket_joint_info *next_quaternion_joint(crocket_trace *trace, int from_coordinate) {
    const crocket_joint_info *joint;
    while ((joint = crocket_robot_coordinate(crocket_trace_robot(trace), from_coordinate)) &&
           !carries_pose(joint))
        from_coordinate++;
    return joint;
}

void refuse_quaternion_joints(crocket_trace *trace, const char *mover) {
    FOR_EACH_QUATERNION_JOINT (joint, trace)
        if (is_in_ball(joint))
            crocket_trace_fail(
                trace, CROCKET_UNSUPPORTED,
                "%s cannot move the ball joint \"%.200s\"; lock it at 0", mover,
                crocket_robot_link(crocket_trace_robot(trace), joint->link)->joint_name);
        else
            crocket_trace_fail(
                trace, CROCKET_UNSUPPORTED,
                "%s cannot move the floating joint \"%.200s\"; lock it, or make it planar", mover,
                joint->name);
}

static crocket_vec3 linear_part(const crocket_scalar *x, const crocket_joint_info *joint) {
    return is_in_ball(joint) ? crocket_vec3_zero_like(*x) : (crocket_vec3){{x[0], x[1], x[2]}};
}

quaternion_pose floating_pose_at(crocket_array q, const crocket_joint_info *joint) {
    const crocket_scalar *x = q.at + joint->q_index, *r = x + slide_count(joint);
    return (quaternion_pose){{r[3], r[0], r[1], r[2]}, linear_part(x, joint)};
}

crocket_motion floating_motion_at(crocket_array rates, const crocket_joint_info *joint) {
    const crocket_scalar *x = rates.at + joint->v_index, *w = x + slide_count(joint);
    return (crocket_motion){{{w[0], w[1], w[2]}}, linear_part(x, joint)};
}

void set_floating_motion(crocket_array rates, const crocket_joint_info *joint, crocket_motion m) {
    for (int i = 0; i < slide_count(joint); i++)
        rates.at[joint->v_index + i] = m.linear.at[i];
    for (int i = 0; i < 3; i++)
        rates.at[joint->v_index + slide_count(joint) + i] = m.angular.at[i];
}

crocket_quaternion quaternion_product(crocket_quaternion a, crocket_quaternion b) {
    crocket_vec3 u = {{a.x, a.y, a.z}}, v = {{b.x, b.y, b.z}};
    crocket_vec3 sum =
        crocket_cross_add(u, v, crocket_vec3_scale_add(v, a.w, crocket_vec3_scale(u, b.w)));
    return (crocket_quaternion){crocket_dot_add(crocket_vec3_neg(u), v, crocket_mul(a.w, b.w)),
                                sum.at[0], sum.at[1], sum.at[2]};
}

static crocket_quaternion normalized(crocket_quaternion q, crocket_scalar sign) {
    crocket_scalar scale = crocket_mul(
        sign, crocket_reciprocal_sqrt(squared_norm(CROCKET_ALL(q), crocket_like(q.w, 0))));
    return (crocket_quaternion){crocket_mul(q.w, scale), crocket_mul(q.x, scale),
                                crocket_mul(q.y, scale), crocket_mul(q.z, scale)};
}

static void set_floating_pose(crocket_array q, const crocket_joint_info *joint, crocket_vec3 p,
                              crocket_quaternion rotation) {
    crocket_quaternion r = normalized(rotation, crocket_like(rotation.w, 1));
    const crocket_scalar numbers[] = {p.at[0], p.at[1], p.at[2], r.x, r.y, r.z, r.w};
    for (int i = 0; i < slide_count(joint) + 4; i++)
        q.at[joint->q_index + i] = numbers[joint->first_freedom + i];
}

void move_floating_pose(crocket_array q, const crocket_joint_info *joint, quaternion_pose move) {
    quaternion_pose from = floating_pose_at(q, joint);
    crocket_vec3 p = crocket_vec3_add(
        from.position,
        crocket_mat3_apply(crocket_quaternion_rotation(from.rotation), move.position));
    set_floating_pose(q, joint, p, quaternion_product(from.rotation, move.rotation));
}

crocket_array with_unit_quaternions(crocket_trace *trace, crocket_array q) {
    q = copy_of(trace, q);
    FOR_EACH_QUATERNION_JOINT (joint, trace) {
        quaternion_pose pose = floating_pose_at(q, joint);
        set_floating_pose(q, joint, pose.position, pose.rotation);
    }
    return q;
}

crocket_array neutral_configuration(crocket_trace *trace) {
    crocket_array q =
        crocket_zeros(trace, (size_t)crocket_robot_describe(crocket_trace_robot(trace))->n_q);
    FOR_EACH_QUATERNION_JOINT (joint, trace)
        q.at[joint->q_index + slide_count(joint) + 3] = crocket_real(trace, 1);
    return q;
}

crocket_array floating_poses_of(crocket_trace *trace, crocket_array q) {
    crocket_array poses = crocket_zeros(trace, q.count);
    FOR_EACH_QUATERNION_JOINT (joint, trace)
        for (int i = 0; i < slide_count(joint) + 4; i++)
            poses.at[joint->q_index + i] = q.at[joint->q_index + i];
    return poses;
}

crocket_array integrated(crocket_trace *trace, crocket_array q, crocket_array rates,
                         crocket_scalar time) {
    q = copy_of(trace, q);
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(trace), c)); c++)
        if (joint->freedom < 0)
            q.at[joint->q_index] = crocket_mul_add(time, rates.at[c], q.at[joint->q_index]);
        else if (carries_pose(joint))
            move_floating_pose(
                q, joint, twist_exp(crocket_motion_scale(floating_motion_at(rates, joint), time)));
    return q;
}

void trace_integrate(crocket_trace *trace, void *context) {
    (void)context;
    crocket_array q = crocket_configuration_input(trace, "q"),
                  step = crocket_tangent_input(trace, "step");
    crocket_output(trace, "q_next", integrated(trace, q, step, crocket_real(trace, 1)));
}

/* The shorter way round. */
static crocket_motion twist_between(quaternion_pose from, quaternion_pose to) {
    from.rotation.w = crocket_neg(from.rotation.w);
    crocket_quaternion turn = quaternion_product(from.rotation, to.rotation);
    crocket_scalar one = crocket_like(turn.w, 1),
                   sign = crocket_select(crocket_less(turn.w, crocket_like(one, 0)),
                                         crocket_neg(one), one);
    crocket_vec3 shift = crocket_vec3_add(to.position, crocket_vec3_neg(from.position));
    return twist_log(
        (quaternion_pose){normalized(turn, sign),
                          crocket_mat3_apply(crocket_quaternion_rotation(from.rotation), shift)});
}

void trace_difference(crocket_trace *trace, void *context) {
    (void)context;
    const crocket_robot *robot = crocket_trace_robot(trace);
    crocket_array from = crocket_configuration_input(trace, "q_from"),
                  to = crocket_configuration_input(trace, "q_to");
    crocket_array step = crocket_zeros(trace, (size_t)crocket_robot_describe(robot)->n_v);
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(robot, c)); c++)
        if (joint->freedom < 0)
            step.at[c] = crocket_sub(to.at[joint->q_index], from.at[joint->q_index]);
        else if (carries_pose(joint))
            set_floating_motion(
                step, joint,
                twist_between(floating_pose_at(from, joint), floating_pose_at(to, joint)));
    crocket_output(trace, "step", step);
}
