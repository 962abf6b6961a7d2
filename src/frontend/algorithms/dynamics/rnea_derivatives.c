/* The derivatives of inverse dynamics in closed form, after Singh, Russell and Wensing (2022).
 *
 * To the subtree below it, a change in q_j or qd_j looks like a change in the motion of its base.
 * With dS = v x S and ddS = a x S + v x dS, the force on any subtree i there changes by
 *     Ic ddS_j + B dS_j    per q_j, and turns with the joint,
 *     Ic 2 dS_j + B S_j    per qd_j,
 * where B is the subtree's Coriolis operator. Each entry is then one or two short dot products. */
#include "frontend/algorithms/dynamics/responses.h"

typedef struct {
    crocket_scalar dq_below, dq_above, dqd_below, dqd_above;
} pair_entries;

crocket_motion doubled(crocket_motion m) {
    return crocket_motion_scale(m, crocket_like(m.angular.at[0], 2));
}

/* Adds a rigid body whose particles move at u = v + w x x. */
static coriolis coriolis_add_body(crocket_inertia body, crocket_motion twice_v, coriolis sum) {
    CROCKET_OP ("coriolis_add_body", sum, CROCKET_ALL(body), CROCKET_ALL(twice_v),
                CROCKET_ALL(sum)) {
        crocket_mat3 k = crocket_sym3_full(body.second_moment);
        sum.p = crocket_cross_add(twice_v.angular, body.first_moment, sum.p);
        sum.p = crocket_vec3_scale_add(twice_v.linear, body.mass, sum.p);
        sum.n = crocket_outer_add(twice_v.linear, body.first_moment, sum.n);
        for (int i = 0; i < 3; i++)
            sum.n.column[i] = crocket_cross_add(twice_v.angular, k.column[i], sum.n.column[i]);
    }
    return sum;
}

static coriolis coriolis_transform(crocket_transform x, coriolis b) {
    CROCKET_OP ("coriolis_transform", b, CROCKET_ALL(x), CROCKET_ALL(b)) {
        b.p = crocket_mat3_apply(x.rotation, b.p);
        b.n = crocket_outer_add(b.p, x.translation, crocket_mat3_rotate(x.rotation, b.n));
    }
    return b;
}

static crocket_force coriolis_mul_add(coriolis b, crocket_vec3 w, crocket_force sum) {
    CROCKET_OP ("coriolis_mul", sum, CROCKET_ALL(b), CROCKET_ALL(w), CROCKET_ALL(sum)) {
        sum.angular = crocket_mat3_apply_add(crocket_trace_complement(b.n), w, sum.angular);
        sum.linear = crocket_cross_add(w, b.p, sum.linear);
    }
    return sum;
}

crocket_vec3 coriolis_transpose_mul(coriolis b, crocket_motion m) {
    crocket_vec3 out;
    CROCKET_OP ("coriolis_transpose_mul", out, CROCKET_ALL(b), CROCKET_ALL(m)) {
        out = crocket_mat3_apply(crocket_transpose(crocket_trace_complement(b.n)), m.angular);
        out = crocket_cross_add(b.p, m.linear, out);
    }
    return out;
}

static axis_rates rates_of(crocket_motion s, crocket_motion v, crocket_motion a) {
    axis_rates rates = {.s = s, .ds = crocket_motion_cross_mul(v, s)};
    rates.twice_ds = doubled(rates.ds);
    rates.dds = crocket_motion_cross_mul_add(v, rates.ds, crocket_motion_cross_mul(a, s));
    return rates;
}

response response_of(subtree below, axis_rates axis) {
    response r;
    r.per_acceleration = crocket_spatial_inertia_mul(below.inertia, axis.s);
    r.per_rotation = coriolis_transpose_mul(below.coriolis, axis.s);
    crocket_vec3 zero = crocket_vec3_zero_like(below.inertia.mass);
    r.per_q = crocket_force_cross_mul_add(axis.s, below.force, (crocket_force){zero, zero});
    r.per_q = coriolis_mul_add(below.coriolis, axis.ds.angular, r.per_q);
    r.per_q = crocket_spatial_inertia_mul_add(below.inertia, axis.dds, r.per_q);
    r.per_qd = coriolis_mul_add(below.coriolis, axis.s.angular, (crocket_force){zero, zero});
    r.per_qd = crocket_spatial_inertia_mul_add(below.inertia, axis.twice_ds, r.per_qd);
    return r;
}

/* "Below" is the descendant's torque by the ancestor's coordinate, and "above" the reverse. */
static pair_entries entries_of(response descendant, axis_rates ancestor) {
    pair_entries e;
    e.dq_below = crocket_dot(descendant.per_rotation, ancestor.ds.angular);
    e.dq_below = crocket_spatial_dot_add(ancestor.dds, descendant.per_acceleration, e.dq_below);
    e.dqd_below = crocket_dot(descendant.per_rotation, ancestor.s.angular);
    e.dqd_below =
        crocket_spatial_dot_add(ancestor.twice_ds, descendant.per_acceleration, e.dqd_below);
    e.dq_above = crocket_spatial_dot(ancestor.s, descendant.per_q);
    e.dqd_above = crocket_spatial_dot(ancestor.s, descendant.per_qd);
    return e;
}

typedef struct {
    crocket_trace *trace;
    crocket_body body;
    crocket_scalar qd, qdd;
} problem;

static problem problem_of(const moving_robot *robot, crocket_array qdd) {
    crocket_trace *trace = robot->model->trace;
    return (problem){trace, robot->body, crocket_joint_rates(trace, robot->qd),
                     crocket_joint_accelerations(trace, robot->qd, qdd)};
}

/* ---- Floating and ball joints: their axes move together ---- */

/* A field over the joints: the number of its first or last freedom, or else its own. */
static crocket_scalar end_of_joint(crocket_trace *trace, bool is_last) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    crocket_array items =
        crocket_array_new(trace, (size_t)crocket_robot_describe(robot)->joint_count);
    for (int j = 0; j < (int)items.count; j++) {
        const crocket_joint_info *joint = crocket_robot_joint(robot, j);
        int own = joint->freedom, freedom = is_last ? 5 : joint->first_freedom;
        items.at[j] = crocket_u32(trace, (uint32_t)(own < 0 ? j : j - own + freedom));
    }
    return crocket_field(crocket_joints(trace), items);
}

/* The rates come from the motion outside the joint, and one of the two dS from that inside it. */
static axis_rates floating_rates(crocket_trace *trace, crocket_motion s, placed_motion parent,
                                 crocket_motion own_v) {
    crocket_take(CROCKET_ALL(parent), end_of_joint(trace, false));
    crocket_take(CROCKET_ALL(own_v), end_of_joint(trace, true));
    axis_rates rates = rates_of(s, parent.v, parent.a);
    rates.twice_ds = crocket_motion_cross_mul_add(own_v, s, rates.ds);
    return rates;
}

/* Within one such joint, each axis lies below all the others. `swapped` has the pairs' ends
 * exchanged. */
static pair_entries mirrored_within_joints(crocket_trace *trace, pair_entries e,
                                           pair_entries swapped) {
    crocket_scalar lower = end_of_joint(trace, false), upper = lower;
    crocket_take_descendant(CROCKET_ALL(lower));
    crocket_take_ancestor(CROCKET_ALL(upper));
    e.dq_above = crocket_select(crocket_equal(lower, upper), swapped.dq_below, e.dq_above);
    return e;
}

/* ---- In one frame, as in the paper, where a pair costs 30 operations ---- */

static pair_entries placed_entries(crocket_trace *trace, placed_joint joint) {
    struct {
        response response;
        axis_rates axis;
    } lower = {response_of(joint.below, joint.axis), joint.axis}, upper = lower;
    crocket_take_descendant(CROCKET_ALL(lower));
    crocket_take_ancestor(CROCKET_ALL(upper));
    pair_entries e = entries_of(lower.response, upper.axis);
    return next_quaternion_joint(trace, 0)
               ? mirrored_within_joints(trace, e, entries_of(upper.response, lower.axis))
               : e;
}

static placed_joint in_branch_frames(problem given) {
    crocket_trace *trace = given.trace;
    placed_body body = place_in_branch_frames(trace, given.body);

    /* Forward: v = v_parent + S qd, and a = a_parent + S qdd + dS qd. */
    placed_motion parent, own;
    crocket_set_zero(trace, CROCKET_ALL(parent));
    parent.a.linear = vector_from_parent(given.body, crocket_vec3_neg(crocket_gravity(trace)));
    crocket_scan_down(crocket_joints(trace), CROCKET_ALL(parent));
    axis_rates axis = rates_of(body.axis, parent.v, parent.a);
    own.v = crocket_motion_scale_add(axis.s, given.qd, parent.v);
    own.a = crocket_motion_scale_add(axis.s, given.qdd, parent.a);
    own.a = crocket_motion_scale_add(axis.ds, given.qd, own.a);
    crocket_scan_end(trace, CROCKET_ALL(own));
    if (next_quaternion_joint(trace, 0))
        axis = floating_rates(trace, body.axis, parent, own.v);

    /* Backward: sum I, B and f = I a + v x I v. */
    subtree sum;
    crocket_scan_up(crocket_joints(trace), CROCKET_ALL(sum));
    sum.inertia = crocket_spatial_inertia_add(body.inertia, sum.inertia);
    sum.coriolis = coriolis_add_body(body.inertia, doubled(own.v), sum.coriolis);
    sum.force = crocket_spatial_inertia_mul_add(body.inertia, own.a, sum.force);
    sum.force = crocket_force_cross_mul_add(own.v, crocket_spatial_inertia_mul(body.inertia, own.v),
                                            sum.force);
    crocket_scan_end(trace, CROCKET_ALL(sum));
    return (placed_joint){sum, axis};
}

static placed_motion parents_motion(crocket_trace *trace, placed_motion own) {
    crocket_take(CROCKET_ALL(own), parent_field(trace));
    for (size_t i = 0; i < CROCKET_ALL(own).count; i++)
        CROCKET_ALL(own).at[i] =
            crocket_select(hangs_from_world(trace), crocket_real(trace, 0), CROCKET_ALL(own).at[i]);
    return with_gravity(trace, own);
}

static placed_joint in_parallel(problem given) {
    crocket_trace *trace = given.trace;
    placed_body body = place_in_parallel(trace, given.body);
    placed_motion weightless = sum_motions(trace, body.axis, given.qd, given.qdd),
                  own = with_gravity(trace, weightless);

    subtree sum = {.inertia = body.inertia, .force = force_for_motion(body.inertia, own.v, own.a)};
    crocket_set_zero(trace, CROCKET_ALL(sum.coriolis));
    sum.coriolis = coriolis_add_body(body.inertia, doubled(own.v), sum.coriolis);
    crocket_sum_up(crocket_joints(trace), CROCKET_ALL(sum));
    return (placed_joint){
        sum, next_quaternion_joint(trace, 0)
                 ? floating_rates(trace, body.axis, parents_motion(trace, weightless), own.v)
                 : rates_of(body.axis, own.v, own.a)};
}

placed_joint placed_joints(const moving_robot *robot, crocket_array qdd) {
    return (robot->model->method == IN_PARALLEL ? in_parallel
                                                : in_branch_frames)(problem_of(robot, qdd));
}

/* ---- In body frames ---- */

/* `twice_u` is twice the velocity of the body's origin relative to its parent's. */
static subtree subtree_to_parent(crocket_body body, crocket_vec3 twice_u, subtree s) {
    s.inertia = inertia_to_parent(body, s.inertia);
    s.force = force_to_parent(body, s.force);
    s.coriolis = coriolis_transform(body.offset, coriolis_transform(body.turn, s.coriolis));
    crocket_motion drift = {crocket_vec3_zero_like(s.inertia.mass), twice_u};
    s.coriolis = coriolis_add_body(s.inertia, drift, s.coriolis);
    return s;
}

static response response_to_parent(crocket_body body, crocket_vec3 twice_u, response r) {
    r.per_acceleration = force_to_parent(body, r.per_acceleration);
    r.per_q = force_to_parent(body, r.per_q);
    r.per_qd = force_to_parent(body, r.per_qd);
    r.per_rotation = crocket_mat3_apply(body.turn.rotation, r.per_rotation);
    r.per_rotation = crocket_mat3_apply(body.offset.rotation, r.per_rotation);
    r.per_rotation = crocket_cross_add(twice_u, r.per_acceleration.linear, r.per_rotation);
    return r;
}

/* Each body in its own axes, seen by an observer who coasts along with its origin. There S is a
 * unit vector and v has no linear part, so a joint costs far less, and a pair about twice as much.
 */
static pair_entries in_body_frames(problem given) {
    crocket_trace *trace = given.trace;
    if (next_quaternion_joint(trace, 0))
        crocket_trace_fail(
            trace, CROCKET_UNSUPPORTED,
            "ball joints and floating joints need the world or the parallel formulation");
    crocket_body body = given.body;
    newton_euler forward = newton_euler_forward(trace, body, given.qd, given.qdd);
    crocket_vec3 zero = crocket_vec3_zero_like(given.qd);
    crocket_motion v = {forward.own.angular_velocity, zero};

    struct {
        crocket_body body;
        axis_rates axis;
        crocket_vec3 twice_u; /* u = w_parent x p, and the joint's own slide */
    } joint = {body, rates_of(body.axis, v, forward.own.acceleration), zero};
    crocket_vec3 slide = doubled(crocket_motion_scale(body.axis, given.qd)).linear;
    crocket_vec3 spin = doubled((crocket_motion){forward.parent.angular_velocity, zero}).angular;
    joint.twice_u = crocket_mat3_apply(body.offset.rotation, slide);
    joint.twice_u = crocket_cross_add(spin, body.offset.translation, joint.twice_u);

    subtree sum;
    crocket_scan_up(crocket_joints(trace), CROCKET_ALL(sum));
    sum.inertia = crocket_spatial_inertia_add(body.inertia, sum.inertia);
    sum.coriolis = coriolis_add_body(body.inertia, doubled(v), sum.coriolis);
    sum.force = crocket_force_add(forward.force, sum.force);
    subtree passed = subtree_to_parent(body, joint.twice_u, sum);
    crocket_scan_end(trace, CROCKET_ALL(passed));

    /* Each joint's response goes through its ancestors. */
    response descendant = response_of(sum, joint.axis);
    crocket_take_descendant(CROCKET_ALL(descendant));
    crocket_take_ancestor(CROCKET_ALL(joint));
    crocket_scan_down(crocket_ancestor_pairs(trace), CROCKET_ALL(descendant));
    pair_entries entries = entries_of(descendant, joint.axis);
    descendant = response_to_parent(joint.body, joint.twice_u, descendant);
    crocket_scan_end(trace, CROCKET_ALL(descendant));
    return entries;
}

/* ---- External forces, which keep their directions while their points move ---- */

/* A point p moves at u = S(p). The pushes of a subtree answer a turn w of its joint's own axis by
 * -w . sum (u x f + S x n), and they load a joint w above it by -w . sum u x f. */
static pair_entries push_entries(const moving_robot *robot) {
    crocket_trace *trace = robot->model->trace;
    crocket_transform poses = centred_poses(trace, robot->body, poses_for(robot->model));
    struct {
        crocket_force force;
        crocket_mat3 moment; /* sum p f' */
    } sum;
    crocket_set_zero(trace, CROCKET_ALL(sum));
    push layer;
    for (int place = 0; push_layer(trace, robot->pushes, place, &layer); place++) {
        sum.force = crocket_force_add(sum.force, layer.force);
        sum.moment =
            crocket_outer_add(place_point(poses, layer.point), layer.force.linear, sum.moment);
    }
    crocket_sum_up(crocket_joints(trace), CROCKET_ALL(sum));

    crocket_motion s = crocket_motion_transform_mul(poses, robot->body.axis);
    struct {
        crocket_vec3 axis, as_cause, as_effect;
    } lower = {s.angular,
               .as_cause = crocket_mat3_apply_add(crocket_trace_complement(sum.moment), s.angular,
                                                  crocket_cross(sum.force.linear, s.linear))},
      upper;
    lower.as_effect = crocket_cross_add(sum.force.angular, s.angular, lower.as_cause);
    upper = lower;
    crocket_take_descendant(CROCKET_ALL(lower));
    crocket_take_ancestor(CROCKET_ALL(upper));
    pair_entries e = {crocket_dot(upper.axis, lower.as_effect),
                      .dq_above = crocket_dot(upper.axis, lower.as_cause)};
    return next_quaternion_joint(trace, 0)
               ? mirrored_within_joints(
                     trace, e, (pair_entries){.dq_below = crocket_dot(lower.axis, upper.as_effect)})
               : e;
}

torque_derivatives inverse_dynamics_derivatives(const moving_robot *robot, crocket_array qdd) {
    crocket_trace *trace = robot->model->trace;
    dynamics_method method = robot->model->method;
    pair_entries e = method == IN_PARALLEL || method == IN_BRANCH_FRAMES
                         ? placed_entries(trace, placed_joints(robot, qdd))
                         : in_body_frames(problem_of(robot, qdd));
    if (robot->pushes.count) {
        pair_entries pushed = push_entries(robot);
        e.dq_below = crocket_add(e.dq_below, pushed.dq_below);
        e.dq_above = crocket_add(e.dq_above, pushed.dq_above);
    }
    torque_derivatives d = {crocket_coordinate_matrix(trace, e.dq_below, e.dq_above),
                            crocket_coordinate_matrix(trace, e.dqd_below, e.dqd_above)};
    add_to_diagonal(d.by_qd, robot->model->damping);
    return d;
}

void trace_rnea_derivatives(crocket_trace *trace, void *method) {
    crocket_array qdd;
    moving_robot robot = read_moving_robot(trace, method, "qdd", &qdd, NULL);
    torque_derivatives d = inverse_dynamics_derivatives(&robot, qdd);
    size_t n = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->n_v;
    crocket_shape shape = {.rank = 2, .extent = {n, n}, .column_major = true};
    crocket_shaped_output(trace, "dtau_dq", shape, d.by_q);
    crocket_shaped_output(trace, "dtau_dqd", shape, d.by_qd);
}
