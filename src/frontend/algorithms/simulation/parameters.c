/* The numbers of the model that may differ between worlds. */
#include "frontend/algorithms/simulation/ports.h"

static mass_parameters *file_masses(crocket_trace *trace, const mechanism *model) {
    mass_parameters *masses = TRACE_NEW(trace, mass_parameters, model->bodies.count);
    for (size_t b = 0; b < model->bodies.count; b++) {
        const mechanism_body *body = &model->bodies.at[b];
        masses[b] = (mass_parameters){crocket_real(trace, body->mass),
                                      constant_pose(trace, &body->inertial_frame).translation,
                                      constant_vector(trace, body->inertia)};
    }
    return masses;
}

static crocket_vec3 friction_of(crocket_trace *trace, const mechanism_surface *surface) {
    return crocket_vec3_constant(trace, surface->friction[0], surface->friction[2],
                                 surface->friction[3]);
}

crocket_vec3 *file_pair_friction(crocket_trace *trace, const mechanism *model) {
    crocket_vec3 *friction = TRACE_NEW(trace, crocket_vec3, model->pairs.count);
    for (size_t p = 0; p < model->pairs.count; p++)
        friction[p] = friction_of(trace, &model->pairs.at[p].surface);
    return friction;
}

static actuator_parameters *file_gains(crocket_trace *trace, const mechanism *model) {
    actuator_parameters *gains = TRACE_NEW(trace, actuator_parameters, model->actuators.count);
    for (size_t a = 0; a < model->actuators.count; a++)
        for (int i = 0; i < 3; i++) {
            gains[a].gain[i] = crocket_real(trace, model->actuators.at[a].gain[i]);
            gains[a].bias[i] = crocket_real(trace, model->actuators.at[a].bias[i]);
        }
    return gains;
}

world_parameters file_parameters(crocket_trace *trace, const mechanism *model) {
    world_parameters p = {constant_vector(trace, model->options.gravity),
                          file_masses(trace, model),
                          .armature = crocket_array_new(trace, model->dofs.count),
                          .damping = crocket_array_new(trace, model->dofs.count),
                          .friction_loss = crocket_array_new(trace, model->dofs.count),
                          .friction = TRACE_NEW(trace, crocket_vec3, model->geoms.count),
                          .actuators = file_gains(trace, model)};
    for (size_t d = 0; d < model->dofs.count; d++) {
        const coordinate_properties *joint = &model->joints.at[model->dofs.at[d].joint].properties;
        p.armature.at[d] = crocket_real(trace, joint->armature);
        p.damping.at[d] = crocket_real(trace, joint->damping);
        p.friction_loss.at[d] = crocket_real(trace, joint->friction_loss);
    }
    for (size_t g = 0; g < model->geoms.count; g++)
        p.friction[g] = friction_of(trace, &model->geoms.at[g].surface);
    return p;
}

/* kv = 2 ratio sqrt(kp m), for the mass m that the actuator feels. A kv that is an input stays. */
void apply_damping_ratios(const simulator *sim) {
    for (size_t a = 0; a < sim->model->actuators.count; a++) {
        double ratio = sim->model->actuators.at[a].damping_ratio;
        actuator_parameters *p = &sim->parameters.actuators[a];
        if (ratio == 0 || !crocket_is_known(p->bias[2], NULL))
            continue;
        crocket_scalar weight = at_least(sim->weights.of_actuators.at[a], 1e-15);
        p->bias[2] = times(crocket_sqrt(crocket_div(p->gain[0], weight)), -2 * ratio);
    }
}
