/* Inverse weights, by which MuJoCo scales the softness of its constraints. They are traced like the
 * rest, so they follow masses that are inputs, and otherwise fold to constants. */
#include "frontend/algorithms/simulation/articulated.h"

/* J M^-1 J' at a dof. It takes forces to motions, so the two types swap roles. */
typedef crocket_articulated mobility;

static crocket_force as_force(crocket_motion m) {
    return (crocket_force){m.angular, m.linear};
}

/* The motion that the force gives, in a force's clothes. */
static crocket_force response_to(mobility m, crocket_force f) {
    return crocket_articulated_mul(m, (crocket_motion){f.angular, f.linear});
}

static crocket_scalar weight_along(mobility m, crocket_force f) {
    return crocket_spatial_dot((crocket_motion){f.angular, f.linear}, response_to(m, f));
}

/* With the gain g and the parent's mobility W: (M^-1)_ii = 1 / D + g' W g, and the dof's own is
 * W - S (W g)' - (W g) S' + (M^-1)_ii S S'. */
static mobility *mobilities(const kinematics *at, const dof_factor *factors,
                            crocket_array of_dofs) {
    const mechanism *model = at->sim->model;
    mobility *all = TRACE_NEW(at->sim->trace, mobility, model->nv + 1) + 1;
    crocket_set_zero(at->sim->trace, CROCKET_ALL(all[-1]));
    for (int dof = 0; dof < model->nv; dof++) {
        mobility above = all[model->dofs.at[dof].parent];
        crocket_force axis = as_force(at->axes[dof]), gain = factors[dof].gain;
        crocket_force yield =
            crocket_force_scale(response_to(above, gain), crocket_real(at->sim->trace, -1));
        of_dofs.at[dof] = crocket_add(factors[dof].inverse_pivot, weight_along(above, gain));
        all[dof] = add_outer(add_outer(above, yield, axis), axis,
                             crocket_force_scale_add(axis, of_dofs.at[dof], yield));
    }
    return all;
}

static crocket_scalar mean_of_three(const crocket_scalar *x) {
    return times(crocket_add(crocket_add(x[0], x[1]), x[2]), 1.0 / 3);
}

/* The three dofs of a ball, or of either half of a free joint, share their mean. */
static void average_within_joints(const mechanism *model, crocket_array of_dofs) {
    for (const mechanism_joint *joint = model->joints.at;
         joint < model->joints.at + model->joints.count; joint++)
        for (int first = 0; first + 3 <= dof_count_of(joint->kind); first += 3) {
            crocket_scalar *three = of_dofs.at + joint->first_dof + first;
            three[0] = three[1] = three[2] = mean_of_three(three);
        }
}

static void weigh_body(const kinematics *at, mobility m, int body, inverse_weights *weights) {
    crocket_transform unit = crocket_transform_identity(at->sim->trace);
    crocket_scalar pushed[3];
    for (int i = 0; i < 3; i++)
        pushed[i] = weight_along(
            m, force_at(at->bodies[body].center, unit.rotation.column[i], unit.translation));
    weights->translation.at[body] = mean_of_three(pushed);
    weights->rotation.at[body] = mean_of_three(m.angular.diagonal.at);
}

/* ---- MuJoCo gives a lone slider the weight of its mass, whatever its armature and its axes ----
 */

static bool slides_along_an_axis(const mechanism_joint *joint) {
    int zeros = (joint->axis[0] == 0) + (joint->axis[1] == 0) + (joint->axis[2] == 0);
    return joint->kind == JOINT_SLIDE && zeros == 2 && are_zero(joint->position, 3);
}

static bool is_lone_slider(const mechanism *model, int number) {
    const mechanism_body *body = &model->bodies.at[number],
                         *parent = &model->bodies.at[body->parent];
    bool is_leaf =
        number + 1 == (int)model->bodies.count || model->bodies.at[number + 1].parent != number;
    bool is_lone = body->joint_count && is_leaf && parent->last_dof < 0 && parent->parent <= 0 &&
                   are_zero(body->inertial_frame.translation, 3) &&
                   are_zero(body->inertial_quaternion + 1, 3);
    for (int j = 0; is_lone && j < body->joint_count; j++)
        is_lone = slides_along_an_axis(&model->joints.at[body->first_joint + j]);
    return is_lone;
}

static void weigh_lone_slider(const simulator *sim, int number, inverse_weights *weights) {
    const mechanism_body *body = &sim->model->bodies.at[number];
    weights->translation.at[number] = crocket_reciprocal(sim->parameters.masses[number].mass);
    for (int j = 0; j < body->joint_count; j++)
        weights->of_dofs.at[body->last_dof - j] = weights->translation.at[number];
}

/* ---- The whole ---- */

/* M_ii = S' Ic S + armature, with the inertia Ic of the subtree. */
static crocket_array diagonal_of_mass(const kinematics *at) {
    const mechanism *model = at->sim->model;
    crocket_array diagonal = copy_of(at->sim->trace, at->sim->parameters.armature);
    crocket_inertia *subtrees = TRACE_NEW(at->sim->trace, crocket_inertia, model->bodies.count);
    for (uint32_t b = 0; b < model->bodies.count; b++)
        subtrees[b] = at->bodies[b].inertia;
    for (int b = (int)model->bodies.count - 1; b > 0; b--) {
        crocket_inertia *above = &subtrees[model->bodies.at[b].parent];
        *above = crocket_spatial_inertia_add(*above, subtrees[b]);
    }
    for (int dof = 0; dof < model->nv; dof++)
        diagonal.at[dof] = crocket_spatial_dot_add(
            at->axes[dof],
            crocket_spatial_inertia_mul(subtrees[model->dofs.at[dof].body], at->axes[dof]),
            diagonal.at[dof]);
    return diagonal;
}

static crocket_scalar weight_of_row(const kinematics *at, const dof_factor *factors,
                                    sparse_row row) {
    loads pull = {crocket_zeros(at->sim->trace, (size_t)at->sim->model->nv), NULL};
    add_along_row(pull.dofs, row, crocket_real(at->sim->trace, 1));
    return solve_tree(at, factors, pull).energy;
}

inverse_weights weights_at_reference(const simulator *sim) {
    crocket_trace *trace = sim->trace;
    const mechanism *model = sim->model;
    crocket_array none = crocket_zeros(trace, (size_t)model->nv);
    kinematics at =
        move_bodies(sim, constant_array(trace, model->qpos0, model->nq), none, &(world_inputs){0});
    const dof_factor *factors = factor_tree(&at, none, NULL);
    inverse_weights weights = {copy_of(trace, none),
                               crocket_zeros(trace, model->tendons.count),
                               crocket_zeros(trace, model->actuators.count),
                               crocket_zeros(trace, model->bodies.count),
                               crocket_zeros(trace, model->bodies.count),
                               diagonal_of_mass(&at)};

    const mobility *after = mobilities(&at, factors, weights.of_dofs);
    average_within_joints(model, weights.of_dofs);
    for (int b = 1; b < (int)model->bodies.count; b++) {
        weigh_body(&at, after[model->bodies.at[b].last_dof], b, &weights);
        if (is_lone_slider(model, b))
            weigh_lone_slider(sim, b, &weights);
    }
    for (int t = 0; t < (int)model->tendons.count; t++)
        weights.of_tendons.at[t] = weight_of_row(&at, factors, tendon_row(sim, t));
    for (int a = 0; a < (int)model->actuators.count; a++)
        if (model->actuators.at[a].damping_ratio != 0)
            weights.of_actuators.at[a] = weight_of_row(&at, factors, transmission_row(&at, a));
    return weights;
}
