/* The equations of second_derivatives.h, and the pairs that they are taken over. */
#include "frontend/algorithms/dynamics/second_derivatives.h"

/* The outputs grow with the cube: to 14 MB for a problem in float. */
enum { MOST_JOINTS = 96 };

const char *const torque_tensor_names[TENSORS] = {"d2tau_dq_dq", "d2tau_dqd_dqd", "d2tau_dq_dqd",
                                                  "dM_dq"};

joint_terms terms_of_joints(const moving_robot *robot, crocket_array qdd) {
    placed_joint joint = placed_joints(robot, qdd);
    return (joint_terms){joint.below.inertia, joint.below.coriolis, joint.axis,
                         response_of(joint.below, joint.axis)};
}

/* B' S for a rigid body that moves at v: sum 2 m v(x) x S(x), over its particles at x. `momentum`
 * is the linear part of I S. */
static crocket_vec3 rigid_per_rotation(crocket_inertia inertia, crocket_motion v, crocket_motion s,
                                       crocket_vec3 momentum) {
    v = doubled(v);
    crocket_vec3 sum = crocket_mat3_apply(crocket_sym3_full(inertia.second_moment),
                                          crocket_cross(v.angular, s.angular));
    sum = crocket_cross_add(crocket_cross(v.angular, inertia.first_moment), s.linear, sum);
    return crocket_cross_add(v.linear, momentum, sum);
}

/* `inertia` is that of the lower subtree, and `p` and `r` are its Ic S_i and B' S_i. The terms are
 * added to `sum`. */
static pair_terms pair_of(crocket_inertia inertia, crocket_motion s_i, axis_rates j,
                          crocket_force p, crocket_vec3 r, pair_terms sum) {
    sum.p = crocket_force_cross_mul_add(j.s, p, sum.p);
    sum.r = crocket_vec3_add(crocket_cross_add(j.s.angular, r, sum.r),
                             rigid_per_rotation(inertia, j.ds, s_i, p.linear));
    sum.k = rigid_per_rotation(inertia, j.s, s_i, p.linear);
    return sum;
}

pair_terms pair_below(const joint_terms *i, const joint_terms *j) {
    crocket_vec3 zero = crocket_vec3_zero_like(i->axis.s.angular.at[0]);
    return pair_of(i->inertia, i->axis.s, j->axis, i->response.per_acceleration,
                   i->response.per_rotation, (pair_terms){{zero, zero}, zero, zero});
}

/* S_i does not move with j's subtree, which sees it change by S_i x S_j. */
pair_terms pair_above(const joint_terms *i, const joint_terms *j) {
    crocket_motion s = i->axis.s, change = crocket_motion_cross_mul(s, j->axis.s);
    pair_terms sum = {crocket_spatial_inertia_mul(j->inertia, change),
                      .r = coriolis_transpose_mul(j->coriolis, change)};
    return pair_of(j->inertia, s, j->axis, crocket_spatial_inertia_mul(j->inertia, s),
                   coriolis_transpose_mul(j->coriolis, s), sum);
}

triple_terms terms_of_triple(pair_terms ij, axis_rates k) {
    triple_terms t;
    t.q_q = crocket_spatial_dot_add(k.dds, ij.p, crocket_dot(ij.r, k.ds.angular));
    t.q_qd = crocket_spatial_dot_add(k.twice_ds, ij.p, crocket_dot(ij.r, k.s.angular));
    t.qd_q = crocket_dot(ij.k, k.ds.angular);
    t.qd_qd = crocket_dot(ij.k, k.s.angular);
    t.mass = crocket_spatial_dot(k.s, ij.p);
    return t;
}

triple_terms with_turning(triple_terms t, const joint_terms *i, const joint_terms *j,
                          axis_rates k) {
    crocket_motion change = crocket_motion_cross_mul(i->axis.s, k.s);
    t.q_q = crocket_spatial_dot_add(change, j->response.per_q, t.q_q);
    t.qd_q = crocket_spatial_dot_add(change, j->response.per_qd, t.qd_q);
    return t;
}

int first_axis(const crocket_robot *robot, int axis) {
    const crocket_joint_info *joint = crocket_robot_joint(robot, axis);
    return joint->freedom < 0 ? axis : axis - joint->freedom + joint->first_freedom;
}

int last_axis(const crocket_robot *robot, int axis) {
    const crocket_joint_info *joint = crocket_robot_joint(robot, axis);
    return joint->freedom < 0 ? axis : axis - joint->freedom + 5;
}

pair_list list_pairs(crocket_trace *trace, bool is_above) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    int count = crocket_robot_describe(robot)->joint_count;
    size_t most = (size_t)count * (size_t)count;
    pair_list pairs = {0, crocket_trace_allocate(trace, most, sizeof(int)),
                       crocket_trace_allocate(trace, most, sizeof(int))};
    for (int lower = 0; lower < count; lower++)
        for (int upper = last_axis(robot, lower); upper >= 0;
             upper = crocket_robot_joint(robot, upper)->parent)
            if (!is_above || upper < first_axis(robot, lower)) {
                pairs.i[pairs.count] = is_above ? upper : lower;
                pairs.j[pairs.count++] = is_above ? lower : upper;
            }
    return pairs;
}

bool fits_second_derivatives(crocket_trace *trace) {
    int count = crocket_robot_describe(crocket_trace_robot(trace))->joint_count;
    if (count > MOST_JOINTS)
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                           "second derivatives have a limit of %d coordinates and mimic joints, "
                           "and the robot has %d; lock some joints",
                           MOST_JOINTS, count);
    return !crocket_trace_failed(trace);
}

crocket_shape tensor_shape(crocket_trace *trace) {
    size_t n = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->n_v;
    return (crocket_shape){.rank = 3, .extent = {n, n, n}};
}
