/* Fixed tendons, whose length is a constant combination of joint positions. */
#include "frontend/algorithms/simulation/simulation.h"

sparse_row tendon_row(const simulator *sim, int tendon) {
    const mechanism_tendon *given = &sim->model->tendons.at[tendon];
    sparse_row row = sparse_row_new(sim->trace, (int)given->terms.count);
    for (uint32_t t = 0; t < given->terms.count; t++)
        add_term(&row, sim->model->joints.at[given->terms.at[t].joint].first_dof,
                 crocket_real(sim->trace, given->terms.at[t].coefficient));
    return row;
}

crocket_scalar tendon_length(const simulator *sim, int tendon, crocket_array qpos) {
    const mechanism_tendon *given = &sim->model->tendons.at[tendon];
    crocket_scalar length = crocket_real(sim->trace, 0);
    for (uint32_t t = 0; t < given->terms.count; t++)
        length =
            crocket_mul_add(qpos.at[sim->model->joints.at[given->terms.at[t].joint].first_qpos],
                            crocket_real(sim->trace, given->terms.at[t].coefficient), length);
    return length;
}
