#include "frontend/algorithms/kinematics/slopes.h"

bool is_differentiated_once(const crocket_trace *trace) {
    return records_kernel(trace) && derivatives_to_come(trace) == 1;
}

void detach_all(crocket_array values) {
    for (size_t i = 0; i < values.count; i++)
        values.at[i] = crocket_detach(values.at[i]);
}

void keep_only_slopes(crocket_array values) {
    for (size_t i = 0; i < values.count; i++)
        values.at[i] = crocket_sub(values.at[i], crocket_detach(values.at[i]));
}

crocket_scalar change_of(crocket_scalar x) {
    return crocket_sub(x, crocket_detach(crocket_detach(x)));
}

/* [w] = R' dR and v = R' dp, in the body's own frame. */
static crocket_motion local_twist(crocket_transform local) {
    crocket_transform change = local;
    keep_only_slopes(CROCKET_ALL(change));
    detach_all(CROCKET_ALL(local));
    crocket_motion twist;
    twist.linear = crocket_mat3_apply(crocket_transpose(local.rotation), change.translation);
    for (int i = 0; i < 3; i++)
        twist.angular.at[i] =
            crocket_dot(local.rotation.column[(i + 2) % 3], change.rotation.column[(i + 1) % 3]);
    return twist;
}

/* A body moves by the sum of the twists of the joints above it, in the world's frame. So one sum
 * over the tree is differentiated, in place of all the products of poses. */
crocket_transform with_twist_slope(crocket_trace *trace, crocket_transform local,
                                   crocket_transform poses) {
    if (!is_differentiated_once(trace))
        return poses;
    detach_all(CROCKET_ALL(poses));
    crocket_motion twist = crocket_motion_transform_mul(poses, local_twist(local));
    crocket_sum_down(crocket_joints(trace), CROCKET_ALL(twist));
    poses.translation = crocket_cross_add(twist.angular, poses.translation,
                                          crocket_vec3_add(poses.translation, twist.linear));
    for (int i = 0; i < 3; i++)
        poses.rotation.column[i] =
            crocket_cross_add(twist.angular, poses.rotation.column[i], poses.rotation.column[i]);
    return poses;
}
