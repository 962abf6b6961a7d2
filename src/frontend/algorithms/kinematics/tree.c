#include "frontend/algorithms/kinematics/slopes.h"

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

const crocket_transform *poses_on_demand(crocket_trace *trace, crocket_body bodies) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    size_t count = (size_t)crocket_robot_describe(robot)->joint_count;
    crocket_transform *poses = crocket_trace_allocate(trace, count + 1, sizeof *poses);
    *poses++ = crocket_transform_identity(trace);
    for (int j = 0; j < (int)count; j++) {
        crocket_body body = bodies;
        crocket_take_item(CROCKET_ALL(body), j);
        crocket_transform parent = poses[crocket_robot_joint(robot, j)->parent];
        poses[j] = crocket_transform_mul(crocket_transform_mul(parent, body.offset), body.turn);
    }
    return poses;
}

crocket_scalar index_field(crocket_trace *trace, crocket_domain domain, const int *indices,
                           int count) {
    crocket_array items = crocket_array_new(trace, (size_t)count);
    for (int i = 0; i < count; i++)
        items.at[i] = crocket_u32(trace, (uint32_t)(indices[i] < 0 ? 0 : indices[i]));
    return crocket_field(domain, items);
}

crocket_scalar lacks_index(crocket_trace *trace, crocket_domain domain, const int *indices,
                           int count) {
    crocket_array items = crocket_array_new(trace, (size_t)count);
    for (int i = 0; i < count; i++)
        items.at[i] = crocket_u32(trace, indices[i] < 0);
    return crocket_cast(crocket_field(domain, items), CROCKET_BOOL);
}

crocket_transform select_transform(crocket_scalar condition, crocket_transform yes,
                                   crocket_transform no) {
    replace_if(condition, CROCKET_ALL(no), CROCKET_ALL(yes));
    return no;
}

static int joint_count(crocket_trace *trace) {
    return crocket_robot_describe(crocket_trace_robot(trace))->joint_count;
}

static int *joint_parents(crocket_trace *trace) {
    int *parents = crocket_trace_allocate(trace, (size_t)joint_count(trace), sizeof *parents);
    for (int j = 0; j < joint_count(trace); j++)
        parents[j] = crocket_robot_joint(crocket_trace_robot(trace), j)->parent;
    return parents;
}

/* Each pose is relative to the body `above` it. A round composes it with that body's own, which
 * doubles its reach. */
static crocket_transform jump_to_world(crocket_trace *trace, crocket_transform pose) {
    crocket_domain joints = crocket_joints(trace);
    int count = joint_count(trace), *above = joint_parents(trace);
    for (;;) {
        int unfinished = 0;
        for (int j = 0; j < count; j++)
            unfinished += above[j] >= 0;
        if (!unfinished)
            return pose;
        crocket_transform outer = pose;
        crocket_take(CROCKET_ALL(outer), index_field(trace, joints, above, count));
        pose = select_transform(lacks_index(trace, joints, above, count), pose,
                                crocket_transform_mul(outer, pose));
        for (int j = count - 1; j >= 0; j--)
            above[j] = above[j] < 0 ? -1 : above[above[j]];
    }
}

crocket_transform world_poses_in_parallel(crocket_trace *trace, crocket_body body) {
    crocket_transform local = crocket_transform_mul(body.offset, body.turn);
    return with_twist_slope(trace, local, jump_to_world(trace, local));
}

bool carries_body(crocket_trace *trace, int joint, int body) {
    while (joint >= 0 && body > joint)
        body = crocket_robot_joint(crocket_trace_robot(trace), body)->parent;
    return body == joint;
}

crocket_scalar parent_field(crocket_trace *trace) {
    return index_field(trace, crocket_joints(trace), joint_parents(trace), joint_count(trace));
}

crocket_scalar hangs_from_world(crocket_trace *trace) {
    return lacks_index(trace, crocket_joints(trace), joint_parents(trace), joint_count(trace));
}

placed_body place_body(crocket_body body, crocket_transform pose) {
    placed_body placed;
    placed.axis = crocket_motion_transform_mul(pose, body.axis);
    placed.inertia = crocket_spatial_inertia_transform(pose, body.inertia);
    return placed;
}

crocket_body centred(crocket_trace *trace, crocket_body body) {
    int *turning = joint_parents(trace); /* the nearest such joint above */
    for (int j = 0; j < joint_count(trace); j++)
        if (turning[j] >= 0 &&
            crocket_robot_joint(crocket_trace_robot(trace), turning[j])->type == CROCKET_PRISMATIC)
            turning[j] = turning[turning[j]];
    crocket_transform unmoved = {crocket_vec3_constant(trace, 0, 0, 0), body.offset.rotation};
    body.offset =
        select_transform(lacks_index(trace, crocket_joints(trace), turning, joint_count(trace)),
                         unmoved, body.offset);
    return body;
}

placed_body place_in_branch_frames(crocket_trace *trace, crocket_body body) {
    crocket_transform identity = crocket_transform_identity(trace);
    body = centred(trace, body);
    body.offset = select_transform(hangs_from_world(trace), identity, body.offset);
    body.turn = select_transform(hangs_from_world(trace), identity, body.turn);
    return place_body(body, world_poses(trace, body));
}

crocket_transform centred_poses(crocket_trace *trace, crocket_body body, pose_method *method) {
    return method(trace, centred(trace, body));
}

placed_body place_in_parallel(crocket_trace *trace, crocket_body body) {
    return place_body(body, centred_poses(trace, body, world_poses_in_parallel));
}
