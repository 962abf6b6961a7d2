/* A frame's pose and Jacobian: rows (linear, angular), in world axes at the frame's origin. */
#include "frontend/algorithms/algorithms.h"

static void add_jacobian(crocket_trace *trace, crocket_body body, crocket_transform poses, int link,
                         crocket_scalar *jacobian) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    int n_v = crocket_robot_describe(robot)->n_v;

    /* A joint's column is S, seen from world axes at the frame's origin. */
    crocket_vec3 origin = link_pose(trace, poses, link).translation;
    poses.translation = crocket_vec3_add(poses.translation, crocket_vec3_neg(origin));
    crocket_motion columns = crocket_motion_transform_mul(poses, body.axis);

    for (int j = crocket_robot_link(robot, link)->body; j >= 0;
         j = crocket_robot_joint(robot, j)->parent) {
        const crocket_joint_info *joint = crocket_robot_joint(robot, j);
        crocket_scalar multiplier = crocket_real(trace, joint->multiplier);
        crocket_motion column = columns;
        crocket_take_item(CROCKET_ALL(column), j);
        for (int row = 0; row < 6; row++) {
            crocket_scalar entry = row < 3 ? column.linear.at[row] : column.angular.at[row - 3];
            crocket_scalar *sum = &jacobian[row * n_v + joint->v_index];
            *sum = crocket_mul_add(multiplier, entry, *sum);
        }
    }
}

static void trace_frame_jacobian(crocket_trace *trace, pose_method *method) {
    crocket_body body = bodies_of_inputs(trace);
    crocket_transform poses = method(trace, body);
    frame_list frames = chosen_frames(trace);
    output_poses(trace, "pose", poses, frames, true);

    size_t count = (size_t)frames.count;
    size_t n_v = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->n_v;
    crocket_array jacobians = crocket_zeros(trace, count * 6 * n_v);
    for (size_t f = 0; f < count; f++)
        add_jacobian(trace, body, poses, frames.links[f], jacobians.at + f * 6 * n_v);
    crocket_shape single = {.rank = 2, .extent = {6, n_v}};
    crocket_shape stacked = {.rank = 3, .extent = {count, 6, n_v}};
    crocket_shaped_output(trace, "jacobian", count == 1 ? single : stacked, jacobians);
}

void trace_frame_jacobian_world(crocket_trace *trace, void *context) {
    (void)context;
    trace_frame_jacobian(trace, world_poses);
}

void trace_frame_jacobian_parallel(crocket_trace *trace, void *context) {
    (void)context;
    trace_frame_jacobian(trace, world_poses_in_parallel);
}
