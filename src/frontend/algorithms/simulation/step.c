/* MuJoCo's mj_forward: from a state to its acceleration. */
#include "frontend/algorithms/simulation/constraints.h"

static crocket_vec3 vector_at(const crocket_scalar *numbers) {
    return (crocket_vec3){{numbers[0], numbers[1], numbers[2]}};
}

/* On each body: the pushes, less I (a - gravity) + v x* I v, where a = drift + J qacc. */
static crocket_force *body_loads(const kinematics *at, crocket_array pushes, crocket_array qacc) {
    const simulator *sim = at->sim;
    const crocket_motion *driven = body_motions(at, qacc);
    crocket_force *forces = zero_forces(sim);
    for (int b = 1; b < (int)sim->model->bodies.count; b++) {
        const body_state *body = &at->bodies[b];
        tag_dof(sim, sim->model->bodies.at[b].last_dof, CROCKET_BACKWARD);
        crocket_motion falling =
            crocket_motion_scale_add(driven[b], crocket_real(sim->trace, 1), body->drift);
        falling.linear = vec3_sub(falling.linear, sim->parameters.gravity);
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

/* actuation + passive forces + pushes - bias - M guess, by Newton and Euler's recursion. */
static solver_start start_from(const forward_result *f, crocket_array guess) {
    const simulator *sim = f->at.sim;
    crocket_scalar one = crocket_real(sim->trace, 1);
    crocket_array applied = scale_add(sim->trace, f->actuation.qfrc, one, passive_forces(&f->at));
    applied = scale_add(sim->trace, f->inputs->qfrc_applied, one, applied);
    for (size_t dof = 0; dof < guess.count; dof++)
        applied.at[dof] = crocket_mul_add(crocket_neg(sim->parameters.armature.at[dof]),
                                          guess.at[dof], applied.at[dof]);
    return (solver_start){
        guess, dof_forces(&f->at, body_loads(&f->at, f->inputs->xfrc_applied, guess), applied)};
}

forward_result forward_pass(const simulator *sim, world_state state, const world_inputs *inputs) {
    kinematics *at = TRACE_NEW(sim->trace, kinematics, 1); /* the constraints refer to it */
    *at = move_bodies(sim, state.qpos, state.qvel, inputs);
    forward_result f = {*at, inputs, .constraints = TRACE_NEW(sim->trace, constraints, 1)};
    found_contacts found = find_contacts(at);
    f.has_overflowed = found.has_overflowed;
    f.actuation = actuate(at, state.act, inputs->ctrl);
    f.start = start_from(&f, sim->model->options.has_warm_start
                                 ? state.qacc
                                 : crocket_zeros(sim->trace, state.qacc.count));
    f.qacc = solve_constraints(at, f.constraints, found, f.start);
    return f;
}
