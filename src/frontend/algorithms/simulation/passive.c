/* Springs, dampers, and the compensation of gravity. */
#include "frontend/algorithms/simulation/simulation.h"

crocket_vec3 rotation_vector_of(crocket_quaternion q) {
    crocket_scalar is_long_way = crocket_less(q.w, crocket_like(q.w, 0));
    crocket_array parts = CROCKET_ALL(q);
    for (size_t i = 0; i < parts.count; i++)
        parts.at[i] = crocket_select(is_long_way, crocket_neg(parts.at[i]), parts.at[i]);
    return crocket_quaternion_log(q);
}

/* The turn from the spring's rest to the quaternion at `first`, in the body's axes. */
static crocket_vec3 turn_from_rest(const kinematics *at, int first) {
    crocket_quaternion rest = unit_quaternion_at(
        constant_array(at->sim->trace, at->sim->model->qpos_spring + first, 4), 0);
    rest.w = crocket_neg(rest.w); /* its inverse, but for the sign */
    return rotation_vector_of(quaternion_product(rest, unit_quaternion_at(at->qpos, first)));
}

static void add_joint_spring(const kinematics *at, const mechanism_joint *joint,
                             crocket_array forces) {
    crocket_scalar slope = crocket_real(at->sim->trace, -joint->properties.stiffness),
                   *force = forces.at + joint->first_dof;
    int straight = joint->kind == JOINT_FREE ? 3 : joint->kind == JOINT_BALL ? 0 : 1;
    for (int i = 0; i < straight; i++) {
        int q = joint->first_qpos + i;
        force[i] =
            crocket_mul_add(slope, plus(at->qpos.at[q], -at->sim->model->qpos_spring[q]), force[i]);
    }
    if (straight == 1)
        return;
    crocket_vec3 turn = turn_from_rest(at, joint->first_qpos + straight);
    for (int i = 0; i < 3; i++)
        force[straight + i] = crocket_mul_add(slope, turn.at[i], force[straight + i]);
}

static void add_tendon_forces(const kinematics *at, int t, crocket_array forces) {
    const simulator *sim = at->sim;
    const mechanism_tendon *tendon = &sim->model->tendons.at[t];
    sparse_row row = tendon_row(sim, t);
    crocket_scalar length = tendon_length(sim, t, at->qpos),
                   stretch = crocket_sub(length, clamped(length, tendon->spring_length));
    crocket_scalar force =
        crocket_mul_add(stretch, crocket_real(sim->trace, -tendon->properties.stiffness),
                        times(row_times(sim->trace, row, at->qvel), -tendon->properties.damping));
    add_along_row(forces, row, force);
}

crocket_array gravity_compensation(const kinematics *at, bool by_actuators) {
    const simulator *sim = at->sim;
    const mechanism *model = sim->model;
    crocket_force *lifts = zero_forces(sim);
    for (size_t b = 1; b < model->bodies.count; b++) {
        crocket_scalar lifted =
            times(sim->parameters.masses[b].mass, -model->bodies.at[b].gravcomp);
        lifts[b] =
            force_at(at->bodies[b].center, crocket_vec3_scale(sim->parameters.gravity, lifted),
                     crocket_vec3_zero_like(lifted));
    }
    crocket_array forces = dof_forces(at, lifts, crocket_zeros(sim->trace, model->dofs.count));
    for (size_t d = 0; d < forces.count; d++)
        if (model->joints.at[model->dofs.at[d].joint].has_actuator_gravcomp != by_actuators)
            forces.at[d] = crocket_real(sim->trace, 0);
    return forces;
}

crocket_array passive_forces(const kinematics *at) {
    const mechanism *model = at->sim->model;
    crocket_array forces = gravity_compensation(at, false);
    for (size_t d = 0; d < forces.count; d++)
        forces.at[d] = crocket_mul_add(crocket_neg(at->sim->parameters.damping.at[d]),
                                       at->qvel.at[d], forces.at[d]);
    for (size_t j = 0; j < model->joints.count; j++)
        add_joint_spring(at, &model->joints.at[j], forces);
    for (size_t t = 0; t < model->tendons.count; t++)
        add_tendon_forces(at, (int)t, forces);
    return add_fluid_forces(at, forces);
}
