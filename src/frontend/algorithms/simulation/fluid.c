/* The drag of air or water, by MuJoCo's inertia model: each body counts as the box that has its
 * mass and its inertia. */
#include "frontend/algorithms/simulation/simulation.h"

#include <math.h>

/* Of that box: r_i^2 = 3 (I_j + I_k - I_i) / (2 m). */
static crocket_vec3 half_sizes(const mass_parameters *body) {
    const crocket_scalar *moment = body->inertia.at;
    crocket_vec3 half;
    for (int i = 0; i < 3; i++) {
        crocket_scalar spread =
            crocket_sub(crocket_add(moment[(i + 1) % 3], moment[(i + 2) % 3]), moment[i]);
        half.at[i] = crocket_sqrt(
            crocket_div(times(at_least(spread, 1e-15), 1.5), at_least(body->mass, 1e-15)));
    }
    return half;
}

/* -(linear + quadratic |v|) v */
static crocket_scalar resistance(crocket_scalar linear, crocket_scalar quadratic,
                                 crocket_scalar v) {
    return crocket_neg(crocket_mul(crocket_mul_add(quadratic, crocket_abs(v), linear), v));
}

static crocket_scalar fourth_power(crocket_scalar x) {
    return crocket_mul(crocket_mul(x, x), crocket_mul(x, x));
}

/* Along the box's axes. Viscosity acts as on a sphere of the mean half size, by Stokes's law. */
static crocket_force drag_of_box(const mechanism_options *fluid, crocket_vec3 half,
                                 crocket_motion v) {
    crocket_scalar radius =
        times(crocket_add(crocket_add(half.at[0], half.at[1]), half.at[2]), 1.0 / 3);
    crocket_scalar sliding = times(radius, 6 * M_PI * fluid->viscosity),
                   turning = crocket_mul(times(radius, 8 * M_PI * fluid->viscosity),
                                         crocket_mul(radius, radius));
    crocket_force drag;
    for (int i = 0; i < 3; i++) {
        crocket_scalar a = half.at[(i + 1) % 3], b = half.at[(i + 2) % 3];
        drag.linear.at[i] =
            resistance(sliding, times(crocket_mul(a, b), 2 * fluid->density), v.linear.at[i]);
        drag.angular.at[i] = resistance(turning,
                                        crocket_mul(times(half.at[i], fluid->density / 2),
                                                    crocket_add(fourth_power(a), fourth_power(b))),
                                        v.angular.at[i]);
    }
    return drag;
}

crocket_array add_fluid_forces(const kinematics *at, crocket_array forces) {
    const simulator *sim = at->sim;
    const mechanism_options *fluid = &sim->model->options;
    if (!has_fluid(fluid))
        return forces;
    crocket_force *drags = zero_forces(sim);
    for (int b = 1; b < (int)sim->model->bodies.count; b++) {
        const mechanism_body *given = &sim->model->bodies.at[b];
        const body_state *body = &at->bodies[b];
        if (given->mass < 1e-15)
            continue;
        crocket_mat3 axes = world_pose(at, b, &given->inertial_frame).rotation;
        crocket_vec3 through_fluid = vec3_sub(velocity_at(body->velocity, body->center),
                                              constant_vector(sim->trace, fluid->wind));
        crocket_force drag = drag_of_box(
            fluid, half_sizes(&sim->parameters.masses[b]),
            (crocket_motion){crocket_mat3_apply(crocket_transpose(axes), body->velocity.angular),
                             crocket_mat3_apply(crocket_transpose(axes), through_fluid)});
        drags[b] = force_at(body->center, crocket_mat3_apply(axes, drag.linear),
                            crocket_mat3_apply(axes, drag.angular));
    }
    return dof_forces(at, drags, forces);
}
