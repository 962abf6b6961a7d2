/* Featherstone's articulated-body algorithm, a dof at a time, split into a factoring and a solve.
 * A whole tree has one frame, so nothing is transformed on the way. */
#include "frontend/algorithms/simulation/articulated.h"

crocket_articulated add_outer(crocket_articulated sum, crocket_force u, crocket_force w) {
    crocket_vec3 zero = crocket_vec3_zero_like(u.linear.at[0]);
    crocket_force minus_u = {crocket_vec3_neg(u.angular), crocket_vec3_neg(u.linear)};
    return crocket_articulated_project(sum, (crocket_motion){zero, zero}, minus_u, w);
}

static void accumulate(crocket_array sum, crocket_array more) {
    for (size_t i = 0; i < sum.count; i++)
        sum.at[i] = crocket_add(sum.at[i], more.at[i]);
}

/* By dof, with one more at -1 for the world. */
static void *zeros_by_dof(const simulator *sim, size_t size) {
    size_t width = size / sizeof(crocket_scalar);
    return crocket_zeros(sim->trace, ((size_t)sim->model->nv + 1) * width).at + width;
}

dof_factor *factor_tree(const kinematics *at, crocket_array diagonal,
                        crocket_articulated *stiffness) {
    const simulator *sim = at->sim;
    const mechanism *model = sim->model;
    crocket_articulated *inertias = zeros_by_dof(sim, sizeof *inertias);
    dof_factor *factors = TRACE_NEW(sim->trace, dof_factor, model->nv);
    for (int dof = model->nv - 1; dof >= 0; dof--) {
        tag_dof(sim, dof, CROCKET_BACKWARD);
        for (uint32_t b = 1; b < model->bodies.count; b++) {
            if (model->bodies.at[b].last_dof != dof)
                continue;
            inertias[dof] = crocket_articulated_add_rigid(at->bodies[b].inertia, inertias[dof]);
            if (stiffness)
                accumulate(CROCKET_ALL(inertias[dof]), CROCKET_ALL(stiffness[b]));
        }
        crocket_force u = crocket_articulated_mul(inertias[dof], at->axes[dof]);
        crocket_scalar own = crocket_add(sim->parameters.armature.at[dof], diagonal.at[dof]);
        crocket_scalar inverse = crocket_reciprocal(crocket_spatial_dot_add(at->axes[dof], u, own));
        factors[dof] = (dof_factor){inverse, crocket_force_scale(u, inverse)};

        /* The parent feels I - u u' / D. */
        crocket_articulated felt = add_outer(
            inertias[dof], crocket_force_scale(u, crocket_like(inverse, -1)), factors[dof].gain);
        tag_dof(sim, model->dofs.at[dof].parent, CROCKET_BACKWARD);
        accumulate(CROCKET_ALL(inertias[model->dofs.at[dof].parent]), CROCKET_ALL(felt));
    }
    untag(sim);
    return factors;
}

linear_solution solve_tree(const kinematics *at, const dof_factor *factors, loads right) {
    const simulator *sim = at->sim;
    const mechanism *model = sim->model;
    linear_solution out = {crocket_array_new(sim->trace, (size_t)model->nv),
                           crocket_real(sim->trace, 0)};
    limb_sum energy = limb_sum_new(sim, 1);
    crocket_force *forces = zeros_by_dof(sim, sizeof *forces);

    /* Up: each dof takes its share of the force, as if its parent were held. */
    for (int dof = model->nv - 1; dof >= 0; dof--) {
        tag_dof(sim, dof, CROCKET_BACKWARD);
        for (uint32_t b = 1; right.bodies && b < model->bodies.count; b++)
            if (model->bodies.at[b].last_dof == dof)
                forces[dof] = crocket_force_add(forces[dof], right.bodies[b]);
        int parent = model->dofs.at[dof].parent;
        crocket_scalar share =
            crocket_spatial_dot_add(at->axes[dof], forces[dof], right.dofs.at[dof]);
        out.x.at[dof] = crocket_mul(share, factors[dof].inverse_pivot);
        add_product_at(energy, dof, share, out.x.at[dof]);
        crocket_force left =
            crocket_force_scale_add(factors[dof].gain, crocket_neg(share), forces[dof]);
        tag_dof(sim, parent, CROCKET_BACKWARD);
        forces[parent] = crocket_force_add(forces[parent], left);
    }

    /* Down: and gives way to the parent's motion. */
    crocket_motion *motions = zeros_by_dof(sim, sizeof *motions);
    for (int dof = 0; dof < model->nv; dof++) {
        tag_dof(sim, dof, CROCKET_FORWARD);
        crocket_motion above = motions[model->dofs.at[dof].parent];
        out.x.at[dof] = crocket_neg(
            crocket_spatial_dot_add(above, factors[dof].gain, crocket_neg(out.x.at[dof])));
        motions[dof] = crocket_motion_scale_add(at->axes[dof], out.x.at[dof], above);
    }
    untag(sim);
    out.energy = total_of(energy);
    return out;
}
