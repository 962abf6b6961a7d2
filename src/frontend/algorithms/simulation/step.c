/* MuJoCo's mj_forward: from a state to its acceleration. */
#include "frontend/algorithms/simulation/constraints.h"

static crocket_vec3 vector_at(const crocket_scalar *numbers) {
    return (crocket_vec3){{numbers[0], numbers[1], numbers[2]}};
}

/* On each body: the pushes, less I (drift - gravity) + v x* I v. */
static crocket_force *body_loads(const kinematics *at, crocket_array pushes) {
    const simulator *sim = at->sim;
    crocket_force *forces = zero_forces(sim);
    for (int b = 1; b < (int)sim->model->bodies.count; b++) {
        const body_state *body = &at->bodies[b];
        tag_dof(sim, sim->model->bodies.at[b].last_dof, CROCKET_BACKWARD);
        crocket_motion falling = {body->drift.angular,
                                  vec3_sub(body->drift.linear, sim->parameters.gravity)};
        crocket_force bias = crocket_force_cross_mul_add(
            body->velocity, crocket_spatial_inertia_mul(body->inertia, body->velocity),
            crocket_spatial_inertia_mul(body->inertia, falling));
        if (pushes.count)
            forces[b] = force_at(body->center, vector_at(pushes.at + 6 * (size_t)b),
                                 vector_at(pushes.at + 6 * (size_t)b + 3));
        forces[b] = crocket_force_scale_add(bias, crocket_real(sim->trace, -1), forces[b]);
    }
    untag(sim);
    return forces;
}

/* M qacc_smooth = actuation + passive forces + pushes - bias */
static crocket_array unconstrained_acceleration(const forward_result *f) {
    crocket_trace *trace = f->at.sim->trace;
    crocket_scalar one = crocket_real(trace, 1);
    loads applied = {scale_add(trace, f->actuation.qfrc, one, passive_forces(&f->at)),
                     body_loads(&f->at, f->inputs->xfrc_applied)};
    applied.dofs = scale_add(trace, f->inputs->qfrc_applied, one, applied.dofs);
    return solve_tree(&f->at, factor_tree(&f->at, crocket_zeros(trace, applied.dofs.count), NULL),
                      applied)
        .x;
}

forward_result forward_pass(const simulator *sim, world_state state, const world_inputs *inputs) {
    kinematics *at = TRACE_NEW(sim->trace, kinematics, 1); /* the constraints refer to it */
    *at = move_bodies(sim, state.qpos, state.qvel, inputs);
    forward_result f = {*at, inputs, .constraints = TRACE_NEW(sim->trace, constraints, 1)};
    found_contacts found = find_contacts(at);
    f.has_overflowed = found.has_overflowed;
    f.actuation = actuate(at, state.act, inputs->ctrl);
    f.qacc_smooth = unconstrained_acceleration(&f);
    f.qacc = solve_constraints(at, f.constraints, found, f.qacc_smooth, state.qacc);
    return f;
}
