/* Where each body is, and how it moves. Joints are taken in the order of the file, each from the
 * frame that those before it left. */
#include "frontend/algorithms/simulation/simulation.h"

crocket_vec3 constant_vector(crocket_trace *trace, const double x[3]) {
    return crocket_vec3_constant(trace, x[0], x[1], x[2]);
}

crocket_transform constant_pose(crocket_trace *trace, const pose *x) {
    pose exact = pose_snapped(*x);
    crocket_transform out = {.translation = constant_vector(trace, exact.translation)};
    for (int column = 0; column < 3; column++)
        for (int row = 0; row < 3; row++)
            out.rotation.column[column].at[row] = crocket_real(trace, exact.rotation[row][column]);
    return out;
}

crocket_array constant_array(crocket_trace *trace, const double *values, int count) {
    crocket_array array = crocket_array_new(trace, (size_t)count);
    for (int i = 0; i < count; i++)
        array.at[i] = crocket_real(trace, values[i]);
    return array;
}

/* As in MuJoCo, a quaternion of zeros is no rotation. */
crocket_quaternion unit_quaternion_at(crocket_array numbers, int first) {
    crocket_array given = {numbers.at + first, 4};
    crocket_scalar squared = squared_norm(given, crocket_like(given.at[0], 0));
    crocket_scalar scale = crocket_reciprocal_sqrt(at_least(squared, 1e-30));
    return (crocket_quaternion){crocket_select(crocket_less(squared, crocket_like(squared, 1e-30)),
                                               crocket_like(squared, 1),
                                               crocket_mul(given.at[0], scale)),
                                crocket_mul(given.at[1], scale), crocket_mul(given.at[2], scale),
                                crocket_mul(given.at[3], scale)};
}

static crocket_vec3 vector_at(crocket_array numbers, int first) {
    return (crocket_vec3){{numbers.at[first], numbers.at[first + 1], numbers.at[first + 2]}};
}

crocket_transform world_pose(const kinematics *at, int body, const pose *placement) {
    crocket_transform x =
        crocket_transform_mul(at->bodies[body].pose, constant_pose(at->sim->trace, placement));
    x.translation = crocket_vec3_add(x.translation, at->bodies[body].origin);
    return x;
}

/* ---- Joints ---- */

/* Rodrigues' a a' + cos (1 - a a') + sin [a], which folds to four entries for a coordinate axis. */
static crocket_mat3 rotation_about(const double axis[3], crocket_scalar angle) {
    crocket_scalar cosine = crocket_cos(angle), sine = crocket_sin(angle);
    crocket_mat3 r;
    for (int column = 0; column < 3; column++)
        for (int row = 0; row < 3; row++) {
            double along = axis[row] * axis[column], across = (row == column) - along;
            double skew = row == column             ? 0
                          : row == (column + 1) % 3 ? axis[3 - row - column]
                                                    : -axis[3 - row - column];
            r.column[column].at[row] = crocket_mul_add(
                sine, crocket_like(angle, skew),
                crocket_mul_add(cosine, crocket_like(angle, across), crocket_like(angle, along)));
        }
    return r;
}

/* Turns the body about a point that is fixed in it, and gives where that point is. */
static crocket_vec3 turn_body(body_state *body, crocket_vec3 pivot, crocket_mat3 turn) {
    crocket_vec3 anchor = place_point(body->pose, pivot);
    body->pose.rotation = crocket_mat3_mul(body->pose.rotation, turn);
    body->pose.translation =
        crocket_mat3_apply_add(body->pose.rotation, crocket_vec3_neg(pivot), anchor);
    return anchor;
}

static crocket_motion turn_about(crocket_vec3 axis, crocket_vec3 anchor) {
    return (crocket_motion){axis, crocket_cross(anchor, axis)};
}

static crocket_motion slide_along(crocket_vec3 axis) {
    return (crocket_motion){crocket_vec3_zero_like(axis.at[0]), axis};
}

/* v += S qvel and drift += v x S qvel, for `count` dofs that move together. Since v x v = 0, the
 * new v can stand in for S qvel. */
static void add_rates(const kinematics *at, body_state *body, int first, int count) {
    crocket_motion before = body->velocity;
    for (int dof = first; dof < first + count; dof++)
        body->velocity = crocket_motion_scale_add(at->axes[dof], at->qvel.at[dof], body->velocity);
    body->drift = crocket_motion_cross_mul_add(before, body->velocity, body->drift);
}

/* Its rates are about the axes of the body after the turn. */
static void apply_ball(const kinematics *at, body_state *body, crocket_vec3 pivot, int first_qpos,
                       int first_dof) {
    crocket_vec3 anchor = turn_body(
        body, pivot, crocket_quaternion_rotation(unit_quaternion_at(at->qpos, first_qpos)));
    for (int i = 0; i < 3; i++)
        at->axes[first_dof + i] = turn_about(body->pose.rotation.column[i], anchor);
    add_rates(at, body, first_dof, 3);
}

static void apply_free(const kinematics *at, body_state *body, const mechanism_joint *joint) {
    body->origin = vector_at(at->qpos, joint->first_qpos);
    body->pose = crocket_transform_identity(at->sim->trace);
    for (int i = 0; i < 3; i++)
        at->axes[joint->first_dof + i] = slide_along(body->pose.rotation.column[i]);
    add_rates(at, body, joint->first_dof, 3);
    apply_ball(at, body, body->pose.translation, joint->first_qpos + 3, joint->first_dof + 3);
}

/* Slides that come first in a tree's root move its origin, as a planar walker's do. */
static bool carries_origin(const mechanism *model, const mechanism_joint *slide) {
    const mechanism_body *body = &model->bodies.at[slide->body];
    for (const mechanism_joint *joint = &model->joints.at[body->first_joint]; joint < slide;
         joint++)
        if (joint->kind != JOINT_SLIDE)
            return false;
    return !body_moves(model, body->parent);
}

static void apply_hinge_or_slide(const kinematics *at, body_state *body,
                                 const mechanism_joint *joint) {
    crocket_trace *trace = at->sim->trace;
    crocket_scalar position =
        plus(at->qpos.at[joint->first_qpos], -at->sim->model->qpos0[joint->first_qpos]);
    crocket_vec3 axis =
        crocket_mat3_apply(body->pose.rotation, constant_vector(trace, joint->axis));
    if (joint->kind == JOINT_HINGE) {
        at->axes[joint->first_dof] =
            turn_about(axis, turn_body(body, constant_vector(trace, joint->position),
                                       rotation_about(joint->axis, position)));
    } else {
        crocket_vec3 *moved =
            carries_origin(at->sim->model, joint) ? &body->origin : &body->pose.translation;
        *moved = crocket_vec3_scale_add(axis, position, *moved);
        at->axes[joint->first_dof] = slide_along(axis);
    }
    add_rates(at, body, joint->first_dof, 1);
}

static void apply_joint(const kinematics *at, body_state *body, const mechanism_joint *joint) {
    tag_dof(at->sim, joint->first_dof + dof_count_of(joint->kind) - 1, CROCKET_FORWARD);
    if (joint->kind == JOINT_FREE)
        apply_free(at, body, joint);
    else if (joint->kind == JOINT_BALL)
        apply_ball(at, body, constant_vector(at->sim->trace, joint->position), joint->first_qpos,
                   joint->first_dof);
    else
        apply_hinge_or_slide(at, body, joint);
}

/* ---- Bodies ---- */

static crocket_sym3 add_square(crocket_sym3 sum, crocket_vec3 x, crocket_scalar weight) {
    return crocket_sym3_of(
        crocket_outer_add(crocket_vec3_scale(x, weight), x, crocket_sym3_full(sum)));
}

/* The second moment about the centre is the sum of k_i u_i u_i' over the principal axes, with
 * k_i = (I_0 + I_1 + I_2) / 2 - I_i. Since the u_i u_i' add up to 1, one axis is not needed. */
static void place_mass(const simulator *sim, body_state *body, int number) {
    const mass_parameters *given = &sim->parameters.masses[number];
    const crocket_scalar *principal = given->inertia.at;
    crocket_mat3 axes =
        constant_pose(sim->trace, &sim->model->bodies.at[number].inertial_frame).rotation;
    crocket_scalar shared =
        times(crocket_sub(crocket_add(principal[0], principal[1]), principal[2]), 0.5);
    crocket_sym3 second = {{{shared, shared, shared}}, crocket_vec3_zero_like(shared)};
    for (int i = 0; i < 2; i++)
        second = add_square(second, crocket_mat3_apply(body->pose.rotation, axes.column[i]),
                            crocket_sub(principal[2], principal[i]));
    body->center = place_point(body->pose, given->center);
    body->inertia = (crocket_inertia){given->mass, crocket_vec3_scale(body->center, given->mass),
                                      add_square(second, body->center, given->mass)};
}

static crocket_transform placement_of(crocket_trace *trace, const mechanism_body *body,
                                      const world_inputs *inputs) {
    if (body->mocap < 0 || !inputs->mocap_pos.count)
        return constant_pose(trace, &body->placement);
    return (crocket_transform){
        vector_at(inputs->mocap_pos, 3 * body->mocap),
        crocket_quaternion_rotation(unit_quaternion_at(inputs->mocap_quat, 4 * body->mocap))};
}

static body_state move_body(const kinematics *at, int number, const world_inputs *inputs) {
    const mechanism *model = at->sim->model;
    const mechanism_body *given = &model->bodies.at[number];
    body_state body = at->bodies[given->parent];
    tag_dof(at->sim, given->last_dof, CROCKET_FORWARD);
    body.pose = crocket_transform_mul(body.pose, placement_of(at->sim->trace, given, inputs));
    if (given->joint_count && !body_moves(model, given->parent)) { /* a tree starts here */
        body.origin = body.pose.translation;
        body.pose.translation = crocket_vec3_zero_like(body.origin.at[0]);
    }
    for (int j = 0; j < given->joint_count; j++)
        apply_joint(at, &body, &model->joints.at[given->first_joint + j]);
    tag_dof(at->sim, given->last_dof, CROCKET_BACKWARD);
    place_mass(at->sim, &body, number);
    return body;
}

kinematics move_bodies(const simulator *sim, crocket_array qpos, crocket_array qvel,
                       const world_inputs *inputs) {
    const mechanism *model = sim->model;
    kinematics at = {sim, qpos, qvel, TRACE_NEW(sim->trace, body_state, model->bodies.count),
                     TRACE_NEW(sim->trace, crocket_motion, model->nv)};
    crocket_set_zero(sim->trace, CROCKET_ALL(at.bodies[0]));
    at.bodies[0].pose = crocket_transform_identity(sim->trace);
    for (int b = 1; b < (int)model->bodies.count; b++)
        at.bodies[b] = move_body(&at, b, inputs);
    untag(sim);
    return at;
}
