/* The forces that the solver found, for the integrator and the sensors. */
#include "frontend/algorithms/simulation/contact_set.h"

static crocket_scalar force_of_row(const forward_result *forward, const constraint_row *row) {
    return respond_to_row(row->law, row_residual(row, forward->qacc)).force;
}

crocket_force *contact_forces(const forward_result *forward) {
    return loads_of_contacts(forward->constraints->contacts, false).forces;
}

crocket_force *equality_forces(const forward_result *forward) {
    row_list rows = forward->constraints->rows;
    crocket_force *sums = zero_forces(forward->at.sim);
    FOR_EACH_ROW (row, rows)
        for (int side = 0; row->bodies && side < 2; side++)
            sums[row->bodies[side]] = crocket_force_scale_add(
                row->unit_forces[side], force_of_row(forward, row), sums[row->bodies[side]]);
    return sums;
}

loads constraint_loads(const forward_result *forward) {
    row_list rows = forward->constraints->rows;
    loads sum = {crocket_zeros(forward->at.sim->trace, forward->qacc.count),
                 contact_forces(forward)};
    FOR_EACH_ROW (row, rows)
        add_along_row(sum.dofs, row->jacobian, force_of_row(forward, row));
    return sum;
}

typedef struct {
    const contact_set *set;
    contact_visitor *visit;
    void *context;
    int slots_seen;
} visit_state;

static void visit_one(void *context, const contact *c) {
    visit_state *v = context;
    const simulator *sim = v->set->at->sim;
    solved_contact solved;
    if (c->is_listed) {
        crocket_scalar pair;
        solved.touch = listed_touch(sim, c->number, &pair);
        solved.material = material_of_listed(sim, pair);
        solved.is_found = crocket_constant(sim->trace, CROCKET_BOOL, true);
    } else {
        const slot_contact *slot = &v->set->found.slots[v->slots_seen++];
        solved.touch = slot->touch;
        solved.material = material_of_slot(sim, slot->pair);
        solved.is_found = crocket_less(slot->touch.distance,
                                       crocket_add(solved.material.margin, solved.material.gap));
    }
    contact_vector f = respond_to_cone(c->shape, &c->geometry->cone, c->residual).force;
    solved.force = (crocket_vec3){{f.at[0], f.at[1], f.at[2]}};
    solved.torque = (crocket_vec3){{f.at[3], f.at[4], f.at[5]}};
    v->visit(v->context, &solved);
}

void visit_contacts(const forward_result *forward, contact_visitor *visit, void *context,
                    crocket_array state) {
    contact_set *set = forward->constraints->contacts;
    sweep_contacts(set, visit_one, &(visit_state){set, visit, context, 0}, state, READS_ONLY);
}
