/* M + h C, the matrix of an implicit step. A body's viscosity times h acts as more inertia of that
 * body, so the algorithms for M serve, and the work grows as theirs does. */
#include "frontend/algorithms/dynamics/stepping.h"

stiffened_mass plain_mass(const moving_robot *robot) {
    stiffened_mass m = {.model = *robot->model, .body = robot->body};
    crocket_set_zero(robot->model->trace, CROCKET_ALL(m.added));
    return m;
}

static crocket_articulated articulated_scale_add(crocket_trace *trace, crocket_articulated x,
                                                 crocket_scalar k, crocket_articulated sum) {
    return *(crocket_articulated *)scale_add(trace, CROCKET_ALL(x), k, CROCKET_ALL(sum)).at;
}

stiffened_mass stiffened_by(stiffened_mass m, crocket_articulated viscosity, crocket_scalar h) {
    m.added = articulated_scale_add(m.model.trace, viscosity, h, m.added);
    return m;
}

crocket_array stiffened_product(const stiffened_mass *m, crocket_array x) {
    crocket_trace *trace = m->model.trace;
    crocket_motion v = body_velocities(trace, m->body, x);
    crocket_force momentum =
        crocket_spatial_inertia_mul_add(m->body.inertia, v, crocket_articulated_mul(m->added, v));
    crocket_array product =
        crocket_coordinate_forces(trace, joint_efforts(trace, m->body, momentum));
    for (size_t c = 0; c < x.count; c++)
        product.at[c] = crocket_mul_add(m->model.armature.at[c], x.at[c], product.at[c]);
    return product;
}

static crocket_array matrix_of(const stiffened_mass *m) {
    crocket_trace *trace = m->model.trace;
    crocket_scalar one = crocket_real(trace, 1);
    crocket_articulated children;
    crocket_scan_up(crocket_joints(trace), CROCKET_ALL(children));
    crocket_articulated subtree = articulated_scale_add(trace, m->added, one, children),
                        passed = crocket_articulated_transform(
                            m->body.offset, crocket_articulated_transform(m->body.turn, subtree));
    crocket_scan_end(trace, CROCKET_ALL(passed));
    crocket_array added =
        matrix_of_responses(trace, m->body, crocket_articulated_mul(subtree, m->body.axis));
    return scale_add(trace, added, one, mass_matrix(&m->model, m->body));
}

mass_solution stiffened_solve(const stiffened_mass *m, crocket_array b) {
    crocket_trace *trace = m->model.trace;
    if (m->model.method != BY_FACTORS)
        return solve_by_articulation(&m->model, m->body, m->added, b);
    mass_factors factors = factorize(trace, matrix_of(m));
    mass_solution found = {copy_of(trace, b), crocket_array_new(trace, b.count)};
    solve_with(&factors, found.x);
    for (size_t c = 0; c < b.count; c++)
        found.inverse_pivots.at[c] = factors.entries.at[c * (b.count + 1)];
    return found;
}
