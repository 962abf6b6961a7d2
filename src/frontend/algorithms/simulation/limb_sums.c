/* Sums over a whole world, taken limb by limb. One running sum would make each limb wait for the
 * last, and the order of a sum is the trace's to fix. */
#include "frontend/algorithms/simulation/simulation.h"

limb_sum limb_sum_new(const simulator *sim, size_t width) {
    const mechanism *model = sim->model;
    limb_sum sum = {sim, crocket_zeros(sim->trace, ((size_t)model->nv + 1) * width), width,
                    TRACE_NEW(sim->trace, int, model->nv + 1) + 1};
    int *children = TRACE_NEW(sim->trace, int, model->nv + 1) + 1;
    for (int dof = 0; dof < model->nv; dof++)
        children[model->dofs.at[dof].parent]++;
    for (int dof = 0; dof < model->nv; dof++) {
        int parent = model->dofs.at[dof].parent;
        sum.limbs[dof] = parent >= 0 && children[parent] == 1 ? sum.limbs[parent] : 1 + dof;
    }
    return sum;
}

crocket_scalar *part_of_sum(limb_sum sum, int dof) {
    return sum.parts.at + (size_t)sum.limbs[dof] * sum.width;
}

void add_limb_sum(limb_sum sum, crocket_scalar *totals) {
    tag_dof(sum.sim, 0, CROCKET_BACKWARD);
    for (size_t i = 0; i < sum.parts.count; i++)
        totals[i % sum.width] = crocket_add(totals[i % sum.width], sum.parts.at[i]);
    untag(sum.sim);
}

crocket_scalar total_of(limb_sum sum) {
    crocket_scalar total = crocket_like(sum.parts.at[0], 0);
    add_limb_sum(sum, &total);
    return total;
}

void add_product_at(limb_sum sum, int dof, crocket_scalar a, crocket_scalar b) {
    *part_of_sum(sum, dof) = crocket_mul_add(a, b, *part_of_sum(sum, dof));
}

crocket_scalar dof_product(const simulator *sim, crocket_array a, crocket_array b) {
    limb_sum sum = limb_sum_new(sim, 1);
    for (int dof = 0; dof < sim->model->nv; dof++)
        add_product_at(sum, dof, a.at[dof], b.at[dof]);
    return total_of(sum);
}
