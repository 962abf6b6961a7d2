/* What the solver asks of the contacts. Each answer is one pass over them. */
#include "frontend/algorithms/simulation/contact_set.h"

static const crocket_array no_state = {0};

static void aim_one(void *motions, const contact *c) {
    *c->rate = relative_motion(c, motions);
}

void aim_contacts(contact_set *set, crocket_array direction) {
    body_table motions =
        share_with_contacts(set, body_motions(set->at, direction), sizeof(crocket_motion));
    sweep_contacts(set, aim_one, &motions, no_state, SETS_RATE);
}

static void move_one(void *step, const contact *c) {
    for (int i = 0; i < c->shape.directions; i++)
        c->residual->at[i] =
            crocket_mul_add(*(crocket_scalar *)step, c->rate->at[i], c->residual->at[i]);
}

void move_contacts(contact_set *set, crocket_scalar step) {
    sweep_contacts(set, move_one, &step, no_state, SETS_RESIDUAL);
}

/* The listed contacts add to the part of no limb. */
static crocket_array listed_part(limb_sum sum) {
    return (crocket_array){part_of_sum(sum, -1), sum.width};
}

static void add_change_of_cost(void *context, const contact *c) {
    crocket_scalar *sum = part_of_sum(*(limb_sum *)context, c->dof);
    contact_vector moved = *c->residual;
    for (int i = 0; i < c->shape.directions; i++)
        moved.at[i] = crocket_add(moved.at[i], c->rate->at[i]);
    *sum = crocket_add(*sum, respond_to_cone(c->shape, &c->geometry->cone, &moved).cost);
    *sum = crocket_sub(*sum, respond_to_cone(c->shape, &c->geometry->cone, c->residual).cost);
}

void add_change_of_contact_cost(contact_set *set, limb_sum sum) {
    sweep_contacts(set, add_change_of_cost, &sum, listed_part(sum), READS_ONLY);
}

typedef struct {
    crocket_scalar step;
    limb_sum sum;
} slope_query;

static void add_one_slope(void *context, const contact *c) {
    slope_query *query = context;
    add_cone_slope(c->shape, &c->geometry->cone, c->residual, c->rate, query->step,
                   (line_point *)part_of_sum(query->sum, c->dof));
}

void add_contact_slopes(contact_set *set, crocket_scalar step, limb_sum sum) {
    sweep_contacts(set, add_one_slope, &(slope_query){step, sum}, listed_part(sum), READS_ONLY);
}

/* ---- Onto the bodies ---- */

/* The spatial force on one side's body, if `force` along the directions acts on it. */
static crocket_force wrench_of(const contact *c, int side, const contact_vector *force) {
    const crocket_scalar *f = force->at;
    crocket_mat3 frame = c->geometry->frame;
    return force_at(c->geometry->offsets[side],
                    crocket_mat3_apply(frame, (crocket_vec3){{f[0], f[1], f[2]}}),
                    crocket_mat3_apply(frame, (crocket_vec3){{f[3], f[4], f[5]}}));
}

static void apply_force(const body_table *forces, const contact *c, const contact_vector *force) {
    for (int side = 0; side < 2; side++) {
        crocket_force sum;
        read_body(forces, c, side, CROCKET_ALL(sum));
        sum = crocket_force_scale_add(wrench_of(c, side, force),
                                      crocket_like(force->at[0], side ? 1 : -1), sum);
        write_body(forces, c, side, CROCKET_ALL(sum));
    }
}

/* K += sum of w_i (s'' w)_i', where w_i is the wrench of a unit force along direction i. */
static void add_stiffness(const body_table *stiffness, const contact *c,
                          const cone_response *response) {
    crocket_articulated sum;
    read_body(stiffness, c, 1, CROCKET_ALL(sum));
    for (int i = 0; i < c->shape.directions; i++) {
        contact_vector unit;
        for (int j = 0; j < MOST_DIRECTIONS; j++)
            unit.at[j] = crocket_like(response->cost, i == j);
        sum = add_outer(sum, wrench_of(c, 1, &response->weights[i]), wrench_of(c, 1, &unit));
    }
    write_body(stiffness, c, 1, CROCKET_ALL(sum));
}

static crocket_scalar is_mutual(const contact *c) {
    return crocket_less(crocket_like(c->number, 0), c->geometry->places[0]);
}

typedef struct {
    body_table forces, stiffness;
    bool with_stiffness;
} load_sums;

static void add_loads(void *context, const contact *c) {
    const load_sums *sums = context;
    const contact_set *set = sums->forces.set;
    cone_response response = respond_to_cone(c->shape, &c->geometry->cone, c->residual);
    apply_force(&sums->forces, c, &response.force);
    if (!sums->with_stiffness)
        return;
    bool must_ask = c->is_listed && set->bounds.may_be_mutual;
    if (must_ask)
        crocket_if(crocket_not(is_mutual(c)), no_state);
    add_stiffness(&sums->stiffness, c, &response);
    if (must_ask)
        crocket_if_end(set->at->sim->trace, no_state);
}

static void add_listed_loads(contact_set *set, load_sums *sums) {
    open_listed_sums(&sums->forces);
    if (sums->with_stiffness)
        open_listed_sums(&sums->stiffness);
    sweep_contacts(set, add_loads, sums, no_state, LISTED_ONLY);
    close_listed_sums(&sums->forces);
    if (sums->with_stiffness)
        close_listed_sums(&sums->stiffness);
}

static void move_sums(const load_sums *sums, crocket_array state, bool is_back) {
    move_listed_records(&sums->stiffness, move_listed_records(&sums->forces, state.at, is_back),
                        is_back);
}

/* A robot that stands on its slots has an empty list, and need not fetch each body's zeros. */
static void add_any_listed_loads(contact_set *set, load_sums *sums) {
    crocket_trace *trace = set->at->sim->trace;
    crocket_array state = crocket_array_new(
        trace, (size_t)(set->place_count - 1) * (sums->forces.width + sums->stiffness.width));
    move_sums(sums, state, false);
    crocket_if(crocket_less(crocket_u32(trace, 0), set->found.listed_count), state);
    crocket_suggest_rounds(trace, 0.3);
    add_listed_loads(set, sums);
    move_sums(sums, state, false);
    crocket_if_end(trace, state);
    move_sums(sums, state, true);
}

contact_loads loads_of_contacts(contact_set *set, bool with_stiffness) {
    load_sums sums = {sums_over_contacts(set, sizeof(crocket_force)),
                      sums_over_contacts(set, sizeof(crocket_articulated)), with_stiffness};
    sweep_contacts(set, add_loads, &sums, no_state, SLOTS_ONLY);
    sums.with_stiffness &= set->may_be_grounded;
    if (sums.with_stiffness && set->found.slot_count)
        add_any_listed_loads(set, &sums);
    else if (set->bounds.capacity)
        add_listed_loads(set, &sums);
    return (contact_loads){(crocket_force *)sums.forces.records,
                           (crocket_articulated *)sums.stiffness.records};
}

/* ---- Contacts between moving bodies ---- */

bool may_have_mutual_contacts(const contact_set *set) {
    return set->bounds.capacity && set->bounds.may_be_mutual;
}

static void note_mutual(void *context, const contact *c) {
    crocket_scalar *any = context;
    *any = crocket_or(*any, is_mutual(c));
}

crocket_scalar has_mutual_contacts(contact_set *set) {
    crocket_scalar any = crocket_constant(set->at->sim->trace, CROCKET_BOOL, false);
    if (may_have_mutual_contacts(set))
        sweep_contacts(set, note_mutual, &any, CROCKET_ALL(any), LISTED_ONLY);
    return any;
}

typedef struct {
    body_table motions, forces;
} product_sums;

static void add_product(void *context, const contact *c) {
    const product_sums *sums = context;
    crocket_if(is_mutual(c), no_state);
    cone_response response = respond_to_cone(c->shape, &c->geometry->cone, c->residual);
    contact_vector motion = relative_motion(c, &sums->motions), force;
    crocket_set_zero(sums->forces.set->at->sim->trace, CROCKET_ALL(force));
    for (int i = 0; i < c->shape.directions; i++)
        for (int j = 0; j < c->shape.directions; j++)
            force.at[i] = crocket_mul_add(response.weights[i].at[j], motion.at[j], force.at[i]);
    apply_force(&sums->forces, c, &force);
    crocket_if_end(sums->forces.set->at->sim->trace, no_state);
}

crocket_array mutual_contacts_times(contact_set *set, crocket_array x) {
    product_sums sums;
    sums.motions = share_with_contacts(set, body_motions(set->at, x), sizeof(crocket_motion));
    sums.forces = sums_over_contacts(set, sizeof(crocket_force));
    open_listed_sums(&sums.forces);
    sweep_contacts(set, add_product, &sums, no_state, LISTED_ONLY);
    close_listed_sums(&sums.forces);
    return dof_forces(set->at, (crocket_force *)sums.forces.records,
                      crocket_zeros(set->at->sim->trace, x.count));
}
