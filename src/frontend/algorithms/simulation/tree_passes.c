/* Products with the bodies' Jacobians and with M, each in one pass over the tree or two. A body's
 * Jacobian has the axes of the dofs above it as its columns. */
#include "frontend/algorithms/simulation/simulation.h"

/* The robot's joints are numbered as the dofs are. */
void tag_dof(const simulator *sim, int dof, crocket_pass pass) {
    if (dof >= 0 && dof < crocket_robot_describe(crocket_trace_robot(sim->trace))->joint_count)
        crocket_tag(sim->trace, dof, pass);
    else
        untag(sim);
}

void untag(const simulator *sim) {
    crocket_tag(sim->trace, -1, CROCKET_ON_DEMAND);
}

static void *zero_records(crocket_trace *trace, size_t count, size_t size) {
    return crocket_zeros(trace, count * size / sizeof(crocket_scalar)).at;
}

crocket_force *zero_forces(const simulator *sim) {
    return zero_records(sim->trace, sim->model->bodies.count, sizeof(crocket_force));
}

crocket_force force_at(crocket_vec3 point, crocket_vec3 force, crocket_vec3 torque) {
    return (crocket_force){crocket_cross_add(point, force, torque), force};
}

crocket_motion *body_motions(const kinematics *at, crocket_array rates) {
    const mechanism *model = at->sim->model;
    crocket_trace *trace = at->sim->trace;
    crocket_motion *after = zero_records(trace, (size_t)model->nv + 1, sizeof *after);
    after++; /* so that the world's is at -1 */
    for (int dof = 0; dof < model->nv; dof++) {
        tag_dof(at->sim, dof, CROCKET_FORWARD);
        after[dof] = crocket_motion_scale_add(at->axes[dof], rates.at[dof],
                                              after[model->dofs.at[dof].parent]);
    }
    untag(at->sim);
    crocket_motion *motions = TRACE_NEW(trace, crocket_motion, model->bodies.count);
    for (uint32_t b = 0; b < model->bodies.count; b++)
        motions[b] = after[model->bodies.at[b].last_dof];
    return motions;
}

/* Bodies come depth first, so each has its children's forces when it is reached from the end. A
 * body's own force is I a if there are `accelerations`. */
static crocket_array pass_up(const kinematics *at, const crocket_force *own,
                             const crocket_motion *accelerations, crocket_array sum) {
    const mechanism *model = at->sim->model;
    crocket_force *forces = zero_forces(at->sim);
    sum = copy_of(at->sim->trace, sum);
    for (int b = (int)model->bodies.count - 1; b > 0; b--) {
        const mechanism_body *body = &model->bodies.at[b];
        tag_dof(at->sim, body->last_dof, CROCKET_BACKWARD);
        forces[b] = accelerations ? crocket_spatial_inertia_mul_add(at->bodies[b].inertia,
                                                                    accelerations[b], forces[b])
                                  : crocket_force_add(own[b], forces[b]);
        for (int dof = body->last_dof; dof >= 0 && model->dofs.at[dof].body == b; dof--)
            sum.at[dof] = crocket_spatial_dot_add(at->axes[dof], forces[b], sum.at[dof]);
        tag_dof(at->sim, model->bodies.at[body->parent].last_dof, CROCKET_BACKWARD);
        forces[body->parent] = crocket_force_add(forces[body->parent], forces[b]);
    }
    untag(at->sim);
    return sum;
}

crocket_array dof_forces(const kinematics *at, const crocket_force *forces, crocket_array sum) {
    return pass_up(at, forces, NULL, sum);
}

crocket_array mass_times(const kinematics *at, crocket_array x) {
    crocket_array rotors = crocket_array_new(at->sim->trace, x.count);
    for (size_t dof = 0; dof < x.count; dof++)
        rotors.at[dof] = crocket_mul(at->sim->parameters.armature.at[dof], x.at[dof]);
    return pass_up(at, NULL, body_motions(at, x), rotors);
}

/* ---- Sparse rows ---- */

sparse_row sparse_row_new(crocket_trace *trace, int capacity) {
    return (sparse_row){0, TRACE_NEW(trace, int, capacity),
                        TRACE_NEW(trace, crocket_scalar, capacity)};
}

void add_term(sparse_row *row, int dof, crocket_scalar coefficient) {
    for (int i = 0; i < row->count; i++)
        if (row->dofs[i] == dof) {
            row->coefficients[i] = crocket_add(row->coefficients[i], coefficient);
            return;
        }
    row->dofs[row->count] = dof;
    row->coefficients[row->count++] = coefficient;
}

crocket_scalar row_times(crocket_trace *trace, sparse_row row, crocket_array rates) {
    crocket_scalar sum = crocket_real(trace, 0);
    for (int i = 0; i < row.count; i++)
        sum = crocket_mul_add(row.coefficients[i], rates.at[row.dofs[i]], sum);
    return sum;
}

void add_along_row(crocket_array forces, sparse_row row, crocket_scalar force) {
    for (int i = 0; i < row.count; i++)
        forces.at[row.dofs[i]] =
            crocket_mul_add(row.coefficients[i], force, forces.at[row.dofs[i]]);
}

void add_force_row(const kinematics *at, int body, crocket_force force, sparse_row *row) {
    const mechanism *model = at->sim->model;
    for (int dof = model->bodies.at[body].last_dof; dof >= 0; dof = model->dofs.at[dof].parent)
        add_term(row, dof, crocket_spatial_dot(at->axes[dof], force));
}
