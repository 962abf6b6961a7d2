/* Straight lines of configurations. A floating joint's origin goes straight, while it turns about
 * one axis, evenly and the short way. A ball joint turns likewise. */
#include "frontend/algorithms/collision/hits.h"

edge edge_between(crocket_trace *trace, crocket_array from, crocket_array to) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    edge line = {trace, from, to,
                 .step = crocket_zeros(trace, (size_t)crocket_robot_describe(robot)->n_v)};
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(robot, c)); c++)
        if (joint->freedom < 0)
            line.step.at[c] = crocket_sub(to.at[joint->q_index], from.at[joint->q_index]);
    FOR_EACH_QUATERNION_JOINT (floating, trace) {
        quaternion_pose a = floating_pose_at(from, floating), b = floating_pose_at(to, floating);
        /* Matrices know neither the sign nor the length of a quaternion. */
        crocket_mat3 turn =
            crocket_mat3_mul(crocket_transpose(crocket_quaternion_rotation(a.rotation)),
                             crocket_quaternion_rotation(b.rotation));
        set_floating_motion(
            line.step, floating,
            (crocket_motion){crocket_quaternion_log(crocket_rotation_quaternion(turn)),
                             vec3_sub(b.position, a.position)});
    }
    return line;
}

/* q = (1 - t) from + t to, which is exact at both ends. */
crocket_array configuration_at(const edge *line, crocket_scalar t) {
    crocket_trace *trace = line->trace;
    crocket_scalar rest = crocket_sub(crocket_real(trace, 1), t);
    crocket_array q = crocket_array_new(trace, line->from.count);
    for (size_t i = 0; i < q.count; i++)
        q.at[i] = crocket_mul_add(t, line->to.at[i], crocket_mul(rest, line->from.at[i]));
    FOR_EACH_QUATERNION_JOINT (joint, trace) {
        crocket_motion turn = {crocket_vec3_scale(floating_motion_at(line->step, joint).angular, t),
                               crocket_vec3_zero_like(t)};
        for (int first = joint->q_index + slide_count(joint), i = first; i < first + 4; i++)
            q.at[i] = line->from.at[i];
        move_floating_pose(q, joint, (quaternion_pose){twist_exp(turn).rotation, turn.linear});
    }
    return q;
}

crocket_scalar joint_travel(const edge *line, int joint) {
    const crocket_robot *robot = crocket_trace_robot(line->trace);
    const crocket_joint_info *own = crocket_robot_joint(robot, joint);
    if (own->freedom < 0)
        return crocket_abs(
            crocket_mul(crocket_real(line->trace, own->multiplier), line->step.at[own->v_index]));
    int place = own->freedom - own->first_freedom;
    crocket_motion step = floating_motion_at(line->step, crocket_robot_joint(robot, joint - place));
    return place == 1          ? vec3_length(step.angular)
           : own->freedom == 0 ? vec3_length(step.linear)
                               : crocket_real(line->trace, 0);
}

crocket_motion *zero_twists(crocket_trace *trace) {
    size_t count = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->joint_count + 1;
    return (crocket_motion *)crocket_zeros(trace, 6 * count).at + 1;
}

const crocket_motion *body_twists(const edge *line, crocket_body bodies, crocket_array q,
                                  crocket_scalar time) {
    crocket_trace *trace = line->trace;
    const crocket_robot *robot = crocket_trace_robot(trace);
    crocket_array rates = crocket_array_new(trace, line->step.count);
    for (size_t i = 0; i < rates.count; i++)
        rates.at[i] = crocket_mul(line->step.at[i], time);
    FOR_EACH_QUATERNION_JOINT (floating, trace) {
        crocket_motion rate = floating_motion_at(rates, floating);
        rate.linear = crocket_mat3_apply(
            crocket_transpose(crocket_quaternion_rotation(floating_pose_at(q, floating).rotation)),
            rate.linear);
        set_floating_motion(rates, floating, rate);
    }
    crocket_motion *twists = zero_twists(trace);
    const crocket_joint_info *joint;
    for (int j = 0; (joint = crocket_robot_joint(robot, j)); j++) {
        crocket_body body = bodies;
        crocket_take_item(CROCKET_ALL(body), j);
        crocket_scalar rate =
            crocket_mul(crocket_real(trace, joint->multiplier), rates.at[joint->v_index]);
        twists[j] = crocket_motion_scale_add(body.axis, rate,
                                             motion_from_parent(body, twists[joint->parent]));
    }
    return twists;
}
