/* Forward dynamics: qdd solves M qdd = tau - bias, where the bias is inverse dynamics at qdd = 0.
 */
#include "frontend/algorithms/dynamics/dynamics.h"

/* ---- The articulated body algorithm (Featherstone 1983), joint by joint. A joint's `bias` has
 * dealt with velocities and gravity, so the two passes see a tree at rest under given forces. ----
 */

joint_drive drives_of(const moving_robot *robot, crocket_array torques) {
    const dynamics_model *model = robot->model;
    crocket_trace *trace = model->trace;
    crocket_array is_bare = crocket_array_new(trace, torques.count),
                  undamped = copy_of(trace, torques);
    for (size_t c = 0; c < torques.count; c++) {
        is_bare.at[c] = crocket_real(trace, crocket_is_zero(model->armature.at[c]));
        undamped.at[c] =
            crocket_mul_add(crocket_neg(model->damping.at[c]), robot->qd.at[c], torques.at[c]);
    }
    joint_drive drive = {.tau = crocket_joint_rates(trace, undamped)};
    drive.armature = crocket_joint_rates(trace, model->armature);
    drive.is_bare = crocket_joint_rates(trace, is_bare);
    return drive;
}

articulated_subtree eliminate_joint(free_joint *joint, articulated_subtree children) {
    crocket_body body = joint->body;
    crocket_articulated inertia = crocket_articulated_add_rigid(body.inertia, children.inertia);
    crocket_force bias = crocket_force_add(joint->bias, children.bias);

    /* With U = IA S and D = S . U + armature: qdd = (tau - S . bias) / D - U . a / D. */
    crocket_force u = crocket_articulated_mul(inertia, body.axis);
    crocket_scalar inverse_d =
        crocket_reciprocal(crocket_spatial_dot_add(body.axis, u, joint->drive.armature));
    joint->inverse_pivot = inverse_d;
    joint->gain = crocket_force_scale(u, inverse_d);
    joint->qdd =
        crocket_mul(crocket_sub(joint->drive.tau, crocket_spatial_dot(body.axis, bias)), inverse_d);

    /* The parent feels the subtree through the free joint. */
    inertia = crocket_articulated_project(
        inertia, crocket_motion_scale(body.axis, joint->drive.is_bare), u, joint->gain);
    articulated_subtree passed;
    passed.inertia = crocket_articulated_transform(
        body.offset, crocket_articulated_transform(body.turn, inertia));
    passed.bias = force_to_parent(body, crocket_force_scale_add(u, joint->qdd, bias));
    return passed;
}

crocket_motion accelerate_joint(free_joint *joint, crocket_motion a) {
    a = motion_from_parent(joint->body, a);
    joint->qdd = crocket_neg(crocket_spatial_dot_add(a, joint->gain, crocket_neg(joint->qdd)));
    return crocket_motion_scale_add(joint->body.axis, joint->qdd, a);
}

/* ---- Over the whole tree ---- */

/* `added` is null, or more inertia for the bodies. */
static free_joint articulate_with(crocket_trace *trace, free_joint joint,
                                  crocket_articulated *added) {
    articulated_subtree below;
    crocket_scan_up(crocket_joints(trace), CROCKET_ALL(below));
    for (size_t i = 0; added && i < CROCKET_ALL(*added).count; i++)
        CROCKET_ALL(below.inertia).at[i] =
            crocket_add(CROCKET_ALL(below.inertia).at[i], CROCKET_ALL(*added).at[i]);
    below = eliminate_joint(&joint, below);
    crocket_scan_end(trace, CROCKET_ALL(below));

    crocket_motion a;
    crocket_set_zero(trace, CROCKET_ALL(a));
    crocket_scan_down(crocket_joints(trace), CROCKET_ALL(a));
    a = accelerate_joint(&joint, a);
    crocket_scan_end(trace, CROCKET_ALL(a));
    return joint;
}

static crocket_array articulate(crocket_trace *trace, free_joint joint) {
    return crocket_coordinate_forces(trace, articulate_with(trace, joint, NULL).qdd);
}

static void refuse_mimic_joints(crocket_trace *trace) {
    const crocket_robot_info *info = crocket_robot_describe(crocket_trace_robot(trace));
    if (info->joint_count != info->coordinate_count)
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                           "mimic joints need the factorized formulation");
}

mass_solution solve_by_articulation(const dynamics_model *model, crocket_body body,
                                    crocket_articulated added, crocket_array b) {
    crocket_trace *trace = model->trace;
    refuse_mimic_joints(trace);
    moving_robot resting = {model, body, .qd = crocket_zeros(trace, b.count)};
    free_joint joint = {.body = body, .drive = drives_of(&resting, b)};
    crocket_set_zero(trace, CROCKET_ALL(joint.bias));
    joint = articulate_with(trace, joint, &added);
    mass_solution found = {.x = crocket_coordinate_forces(trace, joint.qdd)};
    found.inverse_pivots = crocket_coordinate_forces(trace, joint.inverse_pivot);
    return found;
}

crocket_scalar coasting(const moving_robot *robot) {
    return crocket_joint_accelerations(robot->model->trace, robot->qd,
                                       crocket_zeros(robot->model->trace, robot->qd.count));
}

static crocket_array in_body_frames(const moving_robot *robot, crocket_array tau) {
    crocket_trace *trace = robot->model->trace;
    crocket_force bias =
        newton_euler_forward(trace, robot->body, crocket_joint_rates(trace, robot->qd),
                             coasting(robot))
            .force;
    return articulate(
        trace, (free_joint){robot->body, drives_of(robot, tau),
                            .bias = less_own_pushes(trace, bias, robot->pushes, robot->body)});
}

/* In the world's axes the two passes rotate nothing. Each body keeps its own origin, about which
 * a light, distant link's inertia keeps its digits. */
static crocket_array in_parallel(const moving_robot *robot, crocket_array tau) {
    crocket_trace *trace = robot->model->trace;
    crocket_transform pose = centred_poses(trace, robot->body, world_poses_in_parallel);
    placed_motion motion =
        with_gravity(trace, sum_motions(trace, place_body(robot->body, pose).axis,
                                        crocket_joint_rates(trace, robot->qd), coasting(robot)));

    crocket_transform identity = crocket_transform_identity(trace);
    crocket_transform shift = {pose.translation, identity.rotation},
                      turn = {identity.translation, pose.rotation};
    placed_body turned = place_body(robot->body, turn);
    crocket_force bias =
        force_for_motion(turned.inertia, crocket_motion_transform_inverse_mul(shift, motion.v),
                         crocket_motion_transform_inverse_mul(shift, motion.a));

    crocket_body body = {
        .offset = identity, .turn = identity, .axis = turned.axis, .inertia = turned.inertia};
    body.offset.translation = crocket_mat3_apply(
        pose.rotation,
        vector_from_parent(robot->body, centred(trace, robot->body).offset.translation));
    joint_drive drive = drives_of(robot, tau);
    drive.is_bare = crocket_real(trace, 0);
    return articulate(
        trace,
        (free_joint){body, drive, .bias = less_placed_pushes(trace, bias, robot->pushes, turn)});
}

/* This works in the coordinates, so it serves mimic joints; it is also the cheaper way for short
 * arms. */
crocket_array accelerations_by(const mass_factors *factors, const moving_robot *robot,
                               crocket_array tau) {
    crocket_array x = inverse_dynamics(robot, crocket_zeros(robot->model->trace, tau.count));
    for (size_t i = 0; i < x.count; i++)
        x.at[i] = crocket_sub(tau.at[i], x.at[i]);
    solve_with(factors, x);
    return x;
}

crocket_array forward_dynamics(const moving_robot *robot, crocket_array tau) {
    const dynamics_model *model = robot->model;
    require_inertia(model);
    if (model->method == BY_FACTORS) {
        mass_factors factors = factorize(model->trace, mass_matrix(model, robot->body));
        return with_implicit_slope(robot, tau, accelerations_by(&factors, robot, tau), &factors);
    }
    refuse_mimic_joints(model->trace);
    if (model->method == BY_LIMBS)
        return accelerations_by_limbs(robot, tau);
    if (model->method == IN_PARALLEL)
        return in_parallel(robot, tau);
    return with_implicit_slope(robot, tau, in_body_frames(robot, tau), NULL);
}

void trace_aba(crocket_trace *trace, void *method) {
    crocket_array tau;
    moving_robot robot = read_moving_robot(trace, method, "tau", &tau, NULL);
    crocket_output(trace, "qdd", forward_dynamics(&robot, tau));
}
