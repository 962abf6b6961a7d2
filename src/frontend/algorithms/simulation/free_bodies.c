/* A lone body that tumbles gains energy if its gyroscopic force c is explicit. So for such bodies
 * implicitfast adds G = dc/dqvel to the damping: (M + h D + h G) x' = (M + h D) x. */
#include "frontend/algorithms/simulation/simulation.h"

/* Gaussian elimination, with the right-hand side as the last column, which becomes the answer. The
 * matrix is near to a positive definite one, and needs no pivoting. */
static void eliminate(crocket_scalar system[FREE_DOFS][FREE_DOFS + 1]) {
    for (int pivot = 0; pivot < FREE_DOFS; pivot++) {
        crocket_scalar inverse = crocket_reciprocal(system[pivot][pivot]);
        for (int column = pivot + 1; column <= FREE_DOFS; column++) {
            system[pivot][column] = crocket_mul(system[pivot][column], inverse);
            for (int row = 0; row < FREE_DOFS; row++)
                if (row != pivot)
                    system[row][column] =
                        crocket_mul_add(crocket_neg(system[row][pivot]), system[pivot][column],
                                        system[row][column]);
        }
    }
}

/* c = v x* I v, where only the spin counts, since the linear velocity is in the world's axes. */
static crocket_force gyroscopic_slope(crocket_inertia inertia, crocket_vec3 spin,
                                      crocket_vec3 axis) {
    crocket_vec3 zero = crocket_vec3_zero_like(inertia.mass);
    crocket_motion v = {spin, zero}, dv = {axis, zero};
    return crocket_force_cross_mul_add(
        dv, crocket_spatial_inertia_mul(inertia, v),
        crocket_force_cross_mul_add(v, crocket_spatial_inertia_mul(inertia, dv),
                                    (crocket_force){zero, zero}));
}

void steady_free_body(const kinematics *at, const mechanism_joint *joint,
                      crocket_scalar damping[FREE_DOFS][FREE_DOFS], crocket_array x) {
    const simulator *sim = at->sim;
    const crocket_motion *axes = at->axes + joint->first_dof;
    crocket_scalar system[FREE_DOFS][FREE_DOFS + 1], *own = x.at + joint->first_dof;
    crocket_inertia inertia = at->bodies[joint->body].inertia;
    for (int b = joint->body + 1; b < (int)sim->model->bodies.count; b++)
        if (sim->model->bodies.at[b].last_dof == joint->first_dof + FREE_DOFS - 1)
            inertia = crocket_spatial_inertia_add(inertia, at->bodies[b].inertia);

    /* The change x - x' solves the system for h G x. */
    for (int row = 0; row < FREE_DOFS; row++)
        system[row][FREE_DOFS] = crocket_real(sim->trace, 0);
    for (int column = 0; column < FREE_DOFS; column++) {
        int dof = joint->first_dof + column;
        crocket_force momentum = crocket_spatial_inertia_mul(inertia, axes[column]);
        crocket_force slope = gyroscopic_slope(inertia, at->bodies[joint->body].velocity.angular,
                                               axes[column].angular);
        for (int row = 0; row < FREE_DOFS; row++) {
            crocket_scalar g =
                times(crocket_spatial_dot(axes[row], slope), sim->model->options.timestep);
            system[row][column] =
                crocket_spatial_dot_add(axes[row], momentum, crocket_add(g, damping[row][column]));
            system[row][FREE_DOFS] = crocket_mul_add(g, own[column], system[row][FREE_DOFS]);
        }
        system[column][column] =
            crocket_add(system[column][column], sim->parameters.armature.at[dof]);
    }
    eliminate(system);
    for (int row = 0; row < FREE_DOFS; row++)
        own[row] = crocket_sub(own[row], system[row][FREE_DOFS]);
}
