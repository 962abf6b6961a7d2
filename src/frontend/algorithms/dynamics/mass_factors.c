/* M = L' D L. Eliminating from the leaves inward keeps a tree's zeros (Featherstone 2005); folding
 * finds them, and whatever mimic joints fill in. */
#include "frontend/algorithms/dynamics/dynamics.h"

static crocket_scalar *entry(const mass_factors *f, int i, int j) {
    return &f->entries.at[f->order[i] + f->count * f->order[j]];
}

mass_factors factorize(crocket_trace *trace, crocket_array mass) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    mass_factors f = {
        0, crocket_trace_allocate(trace, (size_t)crocket_robot_describe(robot)->n_v, sizeof(int)),
        mass};
    const crocket_joint_info *joint;
    for (int j = 0; (joint = crocket_robot_joint(robot, j)); j++)
        if (joint->source == j)
            f.order[f.count++] = joint->v_index;

    for (int k = f.count - 1; k >= 0; k--) {
        *entry(&f, k, k) = crocket_reciprocal(*entry(&f, k, k));
        for (int i = k - 1; i >= 0; i--) {
            crocket_scalar factor = crocket_neg(crocket_mul(*entry(&f, k, i), *entry(&f, k, k)));
            for (int j = i; j >= 0 && !crocket_is_zero(factor); j--)
                *entry(&f, i, j) = crocket_mul_add(factor, *entry(&f, k, j), *entry(&f, i, j));
            *entry(&f, k, i) = factor;
        }
    }
    return f;
}

void solve_with(const mass_factors *factors, crocket_array b) {
    const int *order = factors->order;
    for (int k = factors->count - 1; k >= 0; k--) {
        for (int i = k - 1; i >= 0; i--)
            b.at[order[i]] = crocket_mul_add(*entry(factors, k, i), b.at[order[k]], b.at[order[i]]);
        b.at[order[k]] = crocket_mul(b.at[order[k]], *entry(factors, k, k));
    }
    for (int k = 0; k < factors->count; k++)
        for (int i = 0; i < k; i++)
            b.at[order[k]] = crocket_mul_add(*entry(factors, k, i), b.at[order[i]], b.at[order[k]]);
}

void solve_halfway(const mass_factors *factors, crocket_array b) {
    const int *order = factors->order;
    for (int k = factors->count - 1; k >= 0; k--) {
        for (int i = k - 1; i >= 0; i--)
            b.at[order[i]] = crocket_mul_add(*entry(factors, k, i), b.at[order[k]], b.at[order[i]]);
        b.at[order[k]] = crocket_mul(b.at[order[k]], crocket_sqrt(*entry(factors, k, k)));
    }
}
