/* Forward dynamics: qdd solves M qdd = tau - bias, where the bias is inverse dynamics at qdd = 0.
 */
#include "frontend/algorithms/algorithms.h"

typedef struct {
    crocket_body body;
    crocket_array qd, tau;
} problem;

static problem read_problem(crocket_trace *trace) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(robot, c)); c++)
        if (!joint->moves_inertia)
            crocket_trace_fail(
                trace, CROCKET_UNSUPPORTED,
                "joint \"%.200s\" moves no inertia, so its acceleration is undefined; "
                "give its link a mass and an inertia, or lock it",
                joint->name);
    problem given;
    given.body = crocket_bodies(trace, crocket_configuration_input(trace, "q"));
    given.qd = crocket_tangent_input(trace, "qd");
    given.tau = crocket_tangent_input(trace, "tau");
    return given;
}

static problem read_problem_without_mimic(crocket_trace *trace) {
    const crocket_robot_info *info = crocket_robot_describe(crocket_trace_robot(trace));
    if (info->joint_count != info->coordinate_count)
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                           "mimic joints need the factorized formulation");
    return read_problem(trace);
}

/* The articulated body algorithm (Featherstone 1983). `own_bias` has dealt with velocities and
 * gravity, so these two passes see a tree at rest under given forces. `unit_axis` is the body's
 * axis if that is one of its frame's, and else zero. */
static void output_accelerations(crocket_trace *trace, crocket_body body, crocket_motion unit_axis,
                                 crocket_force own_bias, crocket_array torques) {
    crocket_scalar tau = crocket_joint_rates(trace, torques);

    /* Backward: a subtree answers an acceleration a with the force IA a + bias. */
    struct {
        crocket_articulated inertia;
        crocket_force bias;
    } children, passed;
    crocket_scan_up(crocket_joints(trace), CROCKET_ALL(children));
    crocket_articulated inertia = crocket_articulated_add_rigid(body.inertia, children.inertia);
    crocket_force bias = crocket_force_add(own_bias, children.bias);

    /* With U = IA S and D = S . U: qdd = (tau - S . bias) / D - U . a / D. */
    crocket_force u = crocket_articulated_mul(inertia, body.axis);
    crocket_scalar inverse_d = crocket_reciprocal(crocket_spatial_dot(body.axis, u));
    crocket_force gain = crocket_force_scale(u, inverse_d);
    crocket_scalar qdd =
        crocket_mul(crocket_sub(tau, crocket_spatial_dot(body.axis, bias)), inverse_d);

    /* The parent feels the subtree through the free joint. */
    inertia = crocket_articulated_project(inertia, unit_axis, u, gain);
    inertia = crocket_articulated_transform(body.turn, inertia);
    passed.inertia = crocket_articulated_transform(body.offset, inertia);
    passed.bias = force_to_parent(body, crocket_force_scale_add(u, qdd, bias));
    crocket_scan_end(trace, CROCKET_ALL(passed));

    /* Forward: a is the acceleration that the joints above add. */
    crocket_motion a;
    crocket_set_zero(trace, CROCKET_ALL(a));
    crocket_scan_down(crocket_joints(trace), CROCKET_ALL(a));
    a = motion_from_parent(body, a);
    qdd = crocket_neg(crocket_spatial_dot_add(a, gain, crocket_neg(qdd)));
    a = crocket_motion_scale_add(body.axis, qdd, a);
    crocket_scan_end(trace, CROCKET_ALL(a));
    crocket_output(trace, "qdd", crocket_coordinate_forces(trace, qdd));
}

void trace_aba_articulated(crocket_trace *trace, void *context) {
    (void)context;
    problem given = read_problem_without_mimic(trace);
    crocket_scalar qd = crocket_joint_rates(trace, given.qd);
    crocket_force bias = newton_euler_forward(trace, given.body, qd, crocket_real(trace, 0)).force;
    output_accelerations(trace, given.body, given.body.axis, bias, given.tau);
}

/* In the world's axes the two passes rotate nothing. Each body keeps its own origin, about which
 * a light, distant link's inertia keeps its digits. */
void trace_aba_parallel(crocket_trace *trace, void *context) {
    (void)context;
    problem given = read_problem_without_mimic(trace);
    crocket_transform pose = centred_poses(trace, given.body);
    placed_motion motion =
        move_in_parallel(trace, place_body(given.body, pose), crocket_joint_rates(trace, given.qd),
                         crocket_real(trace, 0));

    crocket_transform identity = crocket_transform_identity(trace);
    crocket_transform shift = {pose.translation, identity.rotation};
    placed_body turned =
        place_body(given.body, (crocket_transform){identity.translation, pose.rotation});
    crocket_force bias =
        force_for_motion(turned.inertia, crocket_motion_transform_inverse_mul(shift, motion.v),
                         crocket_motion_transform_inverse_mul(shift, motion.a));

    crocket_body body = {
        .offset = identity, .turn = identity, .axis = turned.axis, .inertia = turned.inertia};
    body.offset.translation = crocket_mat3_apply(
        pose.rotation, vector_from_parent(given.body, given.body.offset.translation));
    crocket_motion oblique = {identity.translation, identity.translation};
    output_accelerations(trace, body, oblique, bias, given.tau);
}

/* Overwrites b with the solution of M x = b, by M = L' D L. Eliminating from the leaves inward
 * keeps a tree's zeros (Featherstone 2005); folding finds them, and whatever mimic joints fill in.
 */
static void solve_through_tree(crocket_trace *trace, crocket_array m, crocket_array b) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    int n = 0, *order = crocket_trace_allocate(trace, b.count, sizeof *order);
    const crocket_joint_info *joint;
    for (int j = 0; (joint = crocket_robot_joint(robot, j)); j++)
        if (joint->source == j)
            order[n++] = joint->v_index;
#define M(i, j) m.at[order[i] + n * order[j]]
#define B(i) b.at[order[i]]

    /* Row k becomes that of -L. */
    for (int k = n - 1; k >= 0; k--) {
        crocket_scalar inverse_pivot = crocket_reciprocal(M(k, k));
        for (int i = k - 1; i >= 0; i--) {
            crocket_scalar factor = crocket_neg(crocket_mul(M(k, i), inverse_pivot));
            for (int j = i; j >= 0 && !crocket_is_zero(factor); j--)
                M(i, j) = crocket_mul_add(factor, M(k, j), M(i, j));
            B(i) = crocket_mul_add(factor, B(k), B(i));
            M(k, i) = factor;
        }
        B(k) = crocket_mul(B(k), inverse_pivot);
    }
    for (int k = 0; k < n; k++)
        for (int i = 0; i < k; i++)
            B(k) = crocket_mul_add(M(k, i), B(i), B(k));
#undef M
#undef B
}

/* Works in the coordinates, so it serves mimic joints; it is also the cheaper one for short arms.
 */
void trace_aba_factorized(crocket_trace *trace, void *context) {
    (void)context;
    problem given = read_problem(trace);
    crocket_array m = mass_matrix(trace, given.body);
    crocket_array x =
        inverse_dynamics(trace, given.body, given.qd, crocket_zeros(trace, given.qd.count));
    for (size_t i = 0; i < x.count; i++)
        x.at[i] = crocket_sub(given.tau.at[i], x.at[i]);
    solve_through_tree(trace, m, x);
    crocket_output(trace, "qdd", x);
}
