/* Inverse dynamics by the recursive Newton-Euler algorithm (Luh, Walker and Paul 1980). In body
 * frames it takes classical accelerations, which need no linear velocities. */
#include "frontend/algorithms/algorithms.h"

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

newton_euler newton_euler_forward(crocket_trace *trace, crocket_body body, crocket_scalar qd,
                                  crocket_scalar qdd) {
    newton_euler pass;
    crocket_set_zero(trace, CROCKET_ALL(pass.parent));
    pass.parent.acceleration.linear = crocket_vec3_neg(crocket_gravity(trace));
    crocket_scan_down(crocket_joints(trace), CROCKET_ALL(pass.parent));
    pass.own = child_motion(body, pass.parent, qd, qdd);
    pass.force = inertial_force(body.inertia, pass.own);
    crocket_scan_end(trace, CROCKET_ALL(pass.own));
    return pass;
}

crocket_array inverse_dynamics(crocket_trace *trace, crocket_body body, crocket_array qd,
                               crocket_array qdd) {
    crocket_scalar rate = crocket_joint_rates(trace, qd);
    newton_euler forward = newton_euler_forward(trace, body, rate, crocket_joint_rates(trace, qdd));

    /* Backward: each joint bears the force of its whole subtree, and tau = S . f. */
    crocket_force children;
    crocket_scan_up(crocket_joints(trace), CROCKET_ALL(children));
    crocket_force total = crocket_force_add(forward.force, children);
    crocket_force passed = force_to_parent(body, total);
    crocket_scan_end(trace, CROCKET_ALL(passed));
    return crocket_coordinate_forces(trace, crocket_spatial_dot(body.axis, total));
}

void trace_rnea_body(crocket_trace *trace, void *context) {
    (void)context;
    crocket_array q = crocket_configuration_input(trace, "q");
    crocket_array qd = crocket_tangent_input(trace, "qd");
    crocket_array qdd = crocket_tangent_input(trace, "qdd");
    crocket_output(trace, "tau", inverse_dynamics(trace, crocket_bodies(trace, q), qd, qdd));
}

/* f = I a + v x I v */
crocket_force force_for_motion(crocket_inertia inertia, crocket_motion v, crocket_motion a) {
    crocket_force momentum = crocket_spatial_inertia_mul(inertia, v);
    return crocket_force_cross_mul_add(v, momentum, crocket_spatial_inertia_mul(inertia, a));
}

/* In one frame, v = sum S qd and a = sum S qdd + v x S qd over the joints above. */
placed_motion move_in_parallel(crocket_trace *trace, placed_body body, crocket_scalar qd,
                               crocket_scalar qdd) {
    placed_motion own;
    own.v = crocket_motion_scale(body.axis, qd);
    crocket_sum_down(crocket_joints(trace), CROCKET_ALL(own.v));
    own.a = crocket_motion_scale(body.axis, qdd);
    own.a = crocket_motion_scale_add(crocket_motion_cross_mul(own.v, body.axis), qd, own.a);
    crocket_sum_down(crocket_joints(trace), CROCKET_ALL(own.a));
    own.a.linear = crocket_vec3_add(own.a.linear, crocket_vec3_neg(crocket_gravity(trace)));

    own.force = force_for_motion(body.inertia, own.v, own.a);
    return own;
}

void trace_rnea_parallel(crocket_trace *trace, void *context) {
    (void)context;
    crocket_array q = crocket_configuration_input(trace, "q");
    crocket_scalar qd = crocket_joint_rates(trace, crocket_tangent_input(trace, "qd"));
    crocket_scalar qdd = crocket_joint_rates(trace, crocket_tangent_input(trace, "qdd"));
    placed_body body = place_in_parallel(trace, crocket_bodies(trace, q));
    crocket_force total = move_in_parallel(trace, body, qd, qdd).force;
    crocket_sum_up(crocket_joints(trace), CROCKET_ALL(total));
    crocket_output(trace, "tau",
                   crocket_coordinate_forces(trace, crocket_spatial_dot(body.axis, total)));
}
