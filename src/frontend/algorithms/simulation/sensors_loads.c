/* The net forces of contacts on bodies. */
#include "frontend/algorithms/simulation/sensors.h"

crocket_mat3 frame_of_contact(crocket_vec3 normal, crocket_vec3 tangent) {
    return (crocket_mat3){{normal, tangent, crocket_cross(normal, tangent)}};
}

typedef struct {
    const mechanism *model;
    crocket_force *sums; /* by body */
} fixed_loads;

static void load_fixed_bodies(void *context, const solved_contact *contact) {
    const fixed_loads *fixed = context;
    const crocket_scalar *bodies = contact->material.bodies;
    crocket_mat3 frame = frame_of_contact(contact->touch.normal, contact->touch.tangent);
    crocket_force force = force_at(contact->touch.point, crocket_mat3_apply(frame, contact->force),
                                   crocket_mat3_apply(frame, contact->torque));
    for (int b = 0; b < (int)fixed->model->bodies.count; b++) {
        if (body_moves(fixed->model, b))
            continue;
        crocket_scalar number = crocket_like(bodies[0], b),
                       sign = crocket_sub(
                           crocket_cast(crocket_equal(bodies[1], number), CROCKET_REAL),
                           crocket_cast(crocket_equal(bodies[0], number), CROCKET_REAL));
        fixed->sums[b] = crocket_force_scale_add(force, sign, fixed->sums[b]);
    }
}

/* The solver has no use for the forces on bodies that nothing moves, so they take a pass here. */
crocket_force *forces_of_all_contacts(const forward_result *forward) {
    const simulator *sim = forward->at.sim;
    size_t count = sim->model->bodies.count;
    fixed_loads fixed = {sim->model, zero_forces(sim)};
    visit_contacts(forward, load_fixed_bodies, &fixed,
                   crocket_array_view(fixed.sums, count * sizeof *fixed.sums));
    const crocket_force *moving = contact_forces(forward);
    for (int b = 0; b < (int)count; b++)
        if (body_moves(sim->model, b))
            fixed.sums[b] = moving[b];
    return fixed.sums;
}

crocket_array net_contact_forces(const forward_result *forward, const int *bodies, size_t count) {
    crocket_array all = crocket_array_new(forward->at.sim->trace, 6 * count);
    const crocket_force *forces = forces_of_all_contacts(forward);
    for (size_t i = 0; i < count; i++) {
        crocket_force force = force_about(forces[bodies[i]], forward->at.bodies[bodies[i]].center);
        assign((crocket_array){all.at + 6 * i, 3}, CROCKET_ALL(force.linear));
        assign((crocket_array){all.at + 6 * i + 3, 3}, CROCKET_ALL(force.angular));
    }
    return all;
}
