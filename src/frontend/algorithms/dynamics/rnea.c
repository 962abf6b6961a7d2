/* Inverse dynamics by the recursive Newton-Euler algorithm (Luh, Walker and Paul 1980). In body
 * frames it takes classical accelerations, which need no linear velocities. */
#include "frontend/algorithms/dynamics/dynamics.h"

/* U = [dw] + [w][w], so that the point x of a body accelerates by a + U x. */
static crocket_mat3 acceleration_gradient(body_motion motion) {
    const crocket_scalar *w = motion.angular_velocity.at, *dw = motion.acceleration.angular.at;
    crocket_mat3 u;
    CROCKET_OP ("acceleration_gradient", u, CROCKET_ALL(motion))
        for (int i = 0; i < 3; i++) {
            int j = (i + 1) % 3, k = (i + 2) % 3, low = j < k ? j : k, high = j + k - low;
            u.column[i].at[i] =
                crocket_neg(crocket_mul_add(w[high], w[high], crocket_mul(w[low], w[low])));
            u.column[j].at[k] = crocket_mul_add(w[j], w[k], dw[i]);
            u.column[k].at[j] = crocket_mul_add(w[j], w[k], crocket_neg(dw[i]));
        }
    return u;
}

static body_motion child_motion(crocket_body body, body_motion parent, crocket_scalar qd,
                                crocket_scalar qdd) {
    /* The parent's motion at this body's origin, in this body's axes. */
    crocket_vec3 origin = crocket_mat3_apply_add(
        acceleration_gradient(parent), body.offset.translation, parent.acceleration.linear);
    crocket_vec3 w = vector_from_parent(body, parent.angular_velocity);
    crocket_motion a;
    a.angular = vector_from_parent(body, parent.acceleration.angular);
    a.linear = vector_from_parent(body, origin);

    /* The joint adds S qdd, w x qd if it turns, and the Coriolis term 2 w x qd if it slides. */
    crocket_motion rate = crocket_motion_scale(body.axis, qd);
    a.angular = crocket_cross_add(w, rate.angular, a.angular);
    a.linear = crocket_cross_add(w, crocket_vec3_add(rate.linear, rate.linear), a.linear);
    body_motion own;
    own.angular_velocity = crocket_vec3_add(w, rate.angular);
    own.acceleration = crocket_motion_scale_add(body.axis, qdd, a);
    return own;
}

/* f = sum m (a + U x) = m a + U h, and n = sum m x x (a + U x) = h x a + sum_i K_i x U_i. */
static crocket_force inertial_force(crocket_inertia inertia, body_motion motion) {
    crocket_force f;
    CROCKET_OP ("inertial_force", f, CROCKET_ALL(inertia), CROCKET_ALL(motion)) {
        crocket_mat3 u = acceleration_gradient(motion),
                     k = crocket_sym3_full(inertia.second_moment);
        crocket_vec3 a = motion.acceleration.linear;
        f.linear =
            crocket_mat3_apply_add(u, inertia.first_moment, crocket_vec3_scale(a, inertia.mass));
        f.angular = crocket_cross(inertia.first_moment, a);
        for (int i = 0; i < 3; i++)
            f.angular = crocket_cross_add(k.column[i], u.column[i], f.angular);
    }
    return f;
}

body_motion resting_world(crocket_trace *trace) {
    crocket_vec3 zero = crocket_vec3_constant(trace, 0, 0, 0);
    return (body_motion){zero, {zero, crocket_vec3_neg(crocket_gravity(trace))}};
}

newton_euler newton_euler_step(crocket_body body, body_motion parent, crocket_scalar qd,
                               crocket_scalar qdd) {
    body_motion own = child_motion(body, parent, qd, qdd);
    return (newton_euler){parent, own, inertial_force(body.inertia, own)};
}

newton_euler newton_euler_forward(crocket_trace *trace, crocket_body body, crocket_scalar qd,
                                  crocket_scalar qdd) {
    body_motion parent = resting_world(trace);
    crocket_scan_down(crocket_joints(trace), CROCKET_ALL(parent));
    newton_euler pass = newton_euler_step(body, parent, qd, qdd);
    crocket_scan_end(trace, CROCKET_ALL(pass.own));
    return pass;
}

crocket_motion body_velocities(crocket_trace *trace, crocket_body body, crocket_array rates) {
    crocket_scalar by_joint = crocket_joint_rates(trace, rates);
    crocket_motion v;
    crocket_set_zero(trace, CROCKET_ALL(v));
    crocket_scan_down(crocket_joints(trace), CROCKET_ALL(v));
    v = crocket_motion_scale_add(body.axis, by_joint, motion_from_parent(body, v));
    crocket_scan_end(trace, CROCKET_ALL(v));
    return v;
}

/* Backward: each joint bears the force of its whole subtree, and tau = S . f. */
crocket_scalar joint_efforts(crocket_trace *trace, crocket_body body, crocket_force own) {
    crocket_force children;
    crocket_scan_up(crocket_joints(trace), CROCKET_ALL(children));
    crocket_force total = crocket_force_add(own, children);
    crocket_force passed = force_to_parent(body, total);
    crocket_scan_end(trace, CROCKET_ALL(passed));
    return crocket_spatial_dot(body.axis, total);
}

static crocket_scalar efforts_in_body_frames(const moving_robot *robot, crocket_scalar qd,
                                             crocket_scalar qdd) {
    crocket_trace *trace = robot->model->trace;
    crocket_force needed = newton_euler_forward(trace, robot->body, qd, qdd).force;
    return joint_efforts(trace, robot->body,
                         less_own_pushes(trace, needed, robot->pushes, robot->body));
}

/* f = I a + v x I v */
crocket_force force_for_motion(crocket_inertia inertia, crocket_motion v, crocket_motion a) {
    crocket_force momentum = crocket_spatial_inertia_mul(inertia, v);
    return crocket_force_cross_mul_add(v, momentum, crocket_spatial_inertia_mul(inertia, a));
}

/* In one frame, v = sum S qd and a = sum S qdd + v x S qd over the joints above. */
placed_motion sum_motions(crocket_trace *trace, crocket_motion axis, crocket_scalar qd,
                          crocket_scalar qdd) {
    placed_motion own;
    own.v = crocket_motion_scale(axis, qd);
    crocket_sum_down(crocket_joints(trace), CROCKET_ALL(own.v));
    own.a = crocket_motion_scale(axis, qdd);
    own.a = crocket_motion_scale_add(crocket_motion_cross_mul(own.v, axis), qd, own.a);
    crocket_sum_down(crocket_joints(trace), CROCKET_ALL(own.a));
    return own;
}

placed_motion with_gravity(crocket_trace *trace, placed_motion motion) {
    motion.a.linear = crocket_vec3_add(motion.a.linear, crocket_vec3_neg(crocket_gravity(trace)));
    return motion;
}

static crocket_scalar efforts_in_parallel(const moving_robot *robot, crocket_scalar qd,
                                          crocket_scalar qdd) {
    crocket_trace *trace = robot->model->trace;
    crocket_transform poses = centred_poses(trace, robot->body, world_poses_in_parallel);
    placed_body body = place_body(robot->body, poses);
    placed_motion own = with_gravity(trace, sum_motions(trace, body.axis, qd, qdd));
    crocket_force total = less_placed_pushes(trace, force_for_motion(body.inertia, own.v, own.a),
                                             robot->pushes, poses);
    crocket_sum_up(crocket_joints(trace), CROCKET_ALL(total));
    return crocket_spatial_dot(body.axis, total);
}

crocket_array inverse_dynamics(const moving_robot *robot, crocket_array qdd) {
    const dynamics_model *model = robot->model;
    crocket_scalar rates = crocket_joint_rates(model->trace, robot->qd),
                   accelerations = crocket_joint_accelerations(model->trace, robot->qd, qdd);
    crocket_array tau = crocket_coordinate_forces(
        model->trace, (model->method == IN_PARALLEL ? efforts_in_parallel : efforts_in_body_frames)(
                          robot, rates, accelerations));
    for (size_t c = 0; c < tau.count; c++)
        tau.at[c] =
            crocket_mul_add(model->armature.at[c], qdd.at[c],
                            crocket_mul_add(model->damping.at[c], robot->qd.at[c], tau.at[c]));
    return tau;
}

moving_robot read_moving_robot(crocket_trace *trace, const void *method, const char *third,
                               crocket_array *values, crocket_scalar *dt) {
    crocket_array q = crocket_configuration_input(trace, "q");
    moving_robot robot = {.q = q, .qd = crocket_tangent_input(trace, "qd")};
    *values = crocket_tangent_input(trace, third);
    if (dt)
        *dt = further_input(trace, "dt", CROCKET_REAL, (crocket_shape){0}, 1e-3).at[0];
    crocket_port f_ext = declare_pushes(trace, 0);
    dynamics_model *model = crocket_trace_allocate(trace, 1, sizeof *model);
    *model = read_dynamics_model(trace, method, WITH_ARMATURE | WITH_DAMPING);
    robot.pushes = load_pushes(trace, f_ext, crocket_u32(trace, 0));
    robot.model = model;
    robot.body = bodies_of(model, q);
    return robot;
}

void trace_rnea(crocket_trace *trace, void *method) {
    crocket_array qdd;
    moving_robot robot = read_moving_robot(trace, method, "qdd", &qdd, NULL);
    crocket_output(trace, "tau", inverse_dynamics(&robot, qdd));
}
