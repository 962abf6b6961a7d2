/* A lone body that tumbles gains energy if its gyroscopic force c is explicit. So for such bodies
 * implicitfast adds G = dc/dqvel to the damping: (M + h D + h G) x' = (M + h D) x. */
#include "frontend/algorithms/simulation/simulation.h"

enum { SIZE = 6 };

/* Gaussian elimination, with the right-hand side as the last column, which becomes the answer. The
 * matrix is near to a positive definite one, and needs no pivoting. */
static void eliminate(crocket_scalar system[SIZE][SIZE + 1]) {
    for (int pivot = 0; pivot < SIZE; pivot++) {
        crocket_scalar inverse = crocket_reciprocal(system[pivot][pivot]);
        for (int column = pivot + 1; column <= SIZE; column++) {
            system[pivot][column] = crocket_mul(system[pivot][column], inverse);
            for (int row = 0; row < SIZE; row++)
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

static void steady_body(const kinematics *at, const mechanism_joint *joint, crocket_array damping,
                        crocket_array x) {
    const simulator *sim = at->sim;
    const crocket_motion *axes = at->axes + joint->first_dof;
    crocket_scalar system[SIZE][SIZE + 1], *own = x.at + joint->first_dof;
    crocket_inertia inertia = at->bodies[joint->body].inertia;
    for (int b = joint->body + 1; b < (int)sim->model->bodies.count; b++)
        if (sim->model->bodies.at[b].last_dof == joint->first_dof + SIZE - 1)
            inertia = crocket_spatial_inertia_add(inertia, at->bodies[b].inertia);

    /* The change x - x' solves the system for h G x. */
    for (int row = 0; row < SIZE; row++)
        system[row][SIZE] = crocket_real(sim->trace, 0);
    for (int column = 0; column < SIZE; column++) {
        int dof = joint->first_dof + column;
        crocket_force momentum = crocket_spatial_inertia_mul(inertia, axes[column]);
        crocket_force slope = gyroscopic_slope(inertia, at->bodies[joint->body].velocity.angular,
                                               axes[column].angular);
        for (int row = 0; row < SIZE; row++) {
            crocket_scalar g =
                times(crocket_spatial_dot(axes[row], slope), sim->model->options.timestep);
            system[row][column] = crocket_spatial_dot_add(axes[row], momentum, g);
            system[row][SIZE] = crocket_mul_add(g, own[column], system[row][SIZE]);
        }
        system[column][column] = crocket_add(
            system[column][column], crocket_add(sim->parameters.armature.at[dof], damping.at[dof]));
    }
    eliminate(system);
    for (int row = 0; row < SIZE; row++)
        own[row] = crocket_sub(own[row], system[row][SIZE]);
}

void steady_free_bodies(const kinematics *at, crocket_array damping, crocket_array x) {
    const mechanism *model = at->sim->model;
    for (uint32_t j = 0; j < model->joints.count; j++) {
        int next = model->joints.at[j].first_dof + SIZE;
        if (model->joints.at[j].kind == JOINT_FREE &&
            (next == model->nv || model->dofs.at[next].parent < 0))
            steady_body(at, &model->joints.at[j], damping, x);
    }
}
