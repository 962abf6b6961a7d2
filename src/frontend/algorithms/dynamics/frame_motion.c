/* A frame's velocity J qd, and its bias acceleration (dJ/dt) qd, in the form of its Jacobian. */
#include "frontend/algorithms/dynamics/dynamics.h"

void trace_frame_motion(crocket_trace *trace, void *method) {
    crocket_array q = crocket_configuration_input(trace, "q"),
                  qd = crocket_tangent_input(trace, "qd");
    read_origins(trace);
    crocket_body body = crocket_bodies(trace, q);
    crocket_transform poses = centred_poses(
        trace, body, poses_for(&(dynamics_model){.method = *(const dynamics_method *)method}));
    placed_motion motions = sum_motions(
        trace, crocket_motion_transform_mul(poses, body.axis), crocket_joint_rates(trace, qd),
        crocket_joint_accelerations(trace, qd, crocket_zeros(trace, qd.count)));

    frame_list frames = chosen_frames(trace);
    size_t count = (size_t)frames.count;
    crocket_array velocities = crocket_zeros(trace, 6 * count),
                  biases = crocket_zeros(trace, 6 * count);
    for (size_t f = 0; f < count; f++) {
        int carrier = crocket_robot_link(crocket_trace_robot(trace), frames.links[f])->body;
        if (carrier < 0)
            continue;
        placed_motion own = motions;
        crocket_take_item(CROCKET_ALL(own), carrier);
        crocket_vec3 p = link_pose(trace, poses, frames.links[f]).translation;
        crocket_vec3 *velocity = (crocket_vec3 *)velocities.at + 2 * f,
                     *bias = (crocket_vec3 *)biases.at + 2 * f;
        velocity[0] = crocket_cross_add(own.v.angular, p, own.v.linear);
        velocity[1] = own.v.angular;
        bias[0] = crocket_cross_add(own.v.angular, velocity[0],
                                    crocket_cross_add(own.a.angular, p, own.a.linear));
        bias[1] = own.a.angular;
    }
    crocket_shape single = {.rank = 1, .extent = {6}}, stacked = {.rank = 2, .extent = {count, 6}};
    crocket_shaped_output(trace, "velocity", count == 1 ? single : stacked, velocities);
    crocket_shaped_output(trace, "bias_acceleration", count == 1 ? single : stacked, biases);
}
