#include "frontend/algorithms/algorithms.h"

crocket_motion motion_from_parent(crocket_body body, crocket_motion m) {
    m = crocket_motion_transform_inverse_mul(body.offset, m);
    return crocket_motion_transform_inverse_mul(body.turn, m);
}

crocket_vec3 vector_from_parent(crocket_body body, crocket_vec3 v) {
    v = crocket_mat3_apply(crocket_transpose(body.offset.rotation), v);
    return crocket_mat3_apply(crocket_transpose(body.turn.rotation), v);
}

crocket_force force_to_parent(crocket_body body, crocket_force f) {
    return crocket_force_transform_mul(body.offset, crocket_force_transform_mul(body.turn, f));
}

crocket_inertia inertia_to_parent(crocket_body body, crocket_inertia inertia) {
    inertia = crocket_spatial_inertia_transform(body.turn, inertia);
    return crocket_spatial_inertia_transform(body.offset, inertia);
}

crocket_transform world_poses(crocket_trace *trace, crocket_body body) {
    crocket_transform parent = crocket_transform_identity(trace);
    crocket_scan_down(crocket_joints(trace), CROCKET_ALL(parent));
    crocket_transform pose =
        crocket_transform_mul(crocket_transform_mul(parent, body.offset), body.turn);
    crocket_scan_end(trace, CROCKET_ALL(pose));
    return pose;
}

/* `x`, but the identity for the joints that hang from the world. */
static crocket_transform unless_first(crocket_trace *trace, crocket_transform x) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    crocket_array flags =
        crocket_array_new(trace, (size_t)crocket_robot_describe(robot)->joint_count);
    for (size_t j = 0; j < flags.count; j++)
        flags.at[j] = crocket_real(trace, crocket_robot_joint(robot, (int)j)->parent < 0);
    crocket_scalar is_first =
        crocket_cast(crocket_field(crocket_joints(trace), flags), CROCKET_BOOL);

    crocket_transform identity = crocket_transform_identity(trace);
    crocket_array entries = CROCKET_ALL(x);
    for (size_t i = 0; i < entries.count; i++)
        entries.at[i] = crocket_select(is_first, CROCKET_ALL(identity).at[i], entries.at[i]);
    return x;
}

placed_body place_in_branch_frames(crocket_trace *trace, crocket_body body) {
    body.offset = unless_first(trace, body.offset);
    body.turn = unless_first(trace, body.turn);
    crocket_transform pose = world_poses(trace, body);
    placed_body placed;
    placed.axis = crocket_motion_transform_mul(pose, body.axis);
    placed.inertia = crocket_spatial_inertia_transform(pose, body.inertia);
    return placed;
}

void output_joint_matrix(crocket_trace *trace, const char *name, crocket_array matrix) {
    size_t n = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->n_v;
    crocket_shape shape = {.rank = 2, .extent = {n, n}, .column_major = true};
    crocket_shaped_output(trace, name, shape, matrix);
}
