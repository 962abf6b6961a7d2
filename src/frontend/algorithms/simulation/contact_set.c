/* From the contacts that were found to those that the solver holds, and passes over them. */
#include "frontend/algorithms/simulation/contact_set.h"

#include "frontend/trace/unset_matrix.h"

contact_vector relative_motion(const contact *c, const body_table *motions) {
    crocket_motion sides[2];
    for (int side = 0; side < 2; side++) {
        read_body(motions, c, side, CROCKET_ALL(sides[side]));
        sides[side].linear = velocity_at(sides[side], c->geometry->offsets[side]);
    }
    crocket_vec3 slide = vec3_sub(sides[1].linear, sides[0].linear),
                 turn = vec3_sub(sides[1].angular, sides[0].angular);
    contact_vector out;
    for (int i = 0; i < MOST_DIRECTIONS; i++)
        out.at[i] = i < c->shape.directions
                        ? crocket_dot(c->geometry->frame.column[i % 3], i < 3 ? slide : turn)
                        : crocket_like(slide.at[0], 0);
    return out;
}

/* ---- Passes ---- */

static void read_vector(crocket_matrix matrix, crocket_scalar row, contact_vector *x) {
    for (uint32_t i = 0; i < MOST_DIRECTIONS; i++)
        x->at[i] = i < matrix.columns ? crocket_read(matrix, row, crocket_like(row, i))
                                      : crocket_like(x->at[0], 0);
}

static void write_vector(crocket_matrix matrix, crocket_scalar row, const contact_vector *x) {
    for (uint32_t i = 0; i < matrix.columns; i++)
        crocket_write(matrix, row, crocket_like(row, i), x->at[i]);
}

static contact contact_in_slot(const contact_set *set, int slot) {
    return (contact){false,
                     crocket_u32(set->at->sim->trace, (uint32_t)slot),
                     set->slot_shapes[slot],
                     &set->slots[slot],
                     &set->residuals[slot],
                     &set->rates[slot],
                     set->slot_dofs[slot]};
}

/* A pass that carries nothing and writes only its own row is an each, which lanes can share. */
static crocket_scalar open_list(const contact_set *set, crocket_array state, bool is_each) {
    crocket_scalar count = at_most(set->found.listed_count, set->bounds.capacity);
    crocket_scalar number = is_each ? crocket_each(count) : crocket_loop(count, state);
    crocket_suggest_rounds(set->at->sim->trace, set->may_be_grounded ? 4 : 0.5);
    return number;
}

void sweep_contacts(contact_set *set, contact_pass *pass, void *context, crocket_array state,
                    unsigned flags) {
    crocket_trace *trace = set->at->sim->trace;
    for (int slot = 0; !(flags & LISTED_ONLY) && slot < set->found.slot_count; slot++) {
        contact c = contact_in_slot(set, slot);
        pass(context, &c);
    }
    if (!set->bounds.capacity || flags & SLOTS_ONLY)
        return;

    bool is_each = flags & (SETS_RESIDUAL | SETS_RATE) && !state.count;
    contact_geometry geometry;
    contact_vector residual = {0}, rate = {0};
    contact c = {
        true, open_list(set, state, is_each), set->listed_shape, &geometry, &residual, &rate, -1};
    read_record(&set->listed, c.number, CROCKET_ALL(geometry));
    read_vector(set->listed_residuals, c.number, &residual);
    read_vector(set->listed_rates, c.number, &rate);
    pass(context, &c);
    if (flags & SETS_RESIDUAL)
        write_vector(set->listed_residuals, c.number, &residual);
    if (flags & SETS_RATE)
        write_vector(set->listed_rates, c.number, &rate);
    if (is_each)
        crocket_each_end(trace);
    else
        crocket_loop_end(trace, state);
}

crocket_array contact_state(contact_set *set) {
    return crocket_array_view(set->residuals,
                              (size_t)set->found.slot_count * sizeof *set->residuals);
}

/* ---- Making them ---- */

static void place_bodies(contact_set *set) {
    const mechanism *model = set->at->sim->model;
    set->places = TRACE_NEW(set->at->sim->trace, int, model->bodies.count);
    set->place_count = 1;
    for (int b = 0; b < (int)model->bodies.count; b++) {
        bool may_touch = set->bounds.capacity && set->bounds.may_touch[b];
        set->places[b] = !body_moves(model, b) ? 0 : may_touch ? set->place_count++ : -1;
        set->may_be_grounded |= may_touch && !body_moves(model, b);
    }
}

/* What a contact needs of its bodies, to be picked by a body's number. Where that cannot matter,
 * a body has the values of another, so that a model with one tree picks no origin at all. */
typedef struct {
    crocket_scalar place, moves;
    crocket_vec3 origin;
} body_facts;

static body_facts facts_of(const contact_set *set, crocket_scalar body, bool is_listed) {
    const simulator *sim = set->at->sim;
    int count = (int)sim->model->bodies.count, stand_in = count - 1;
    while (stand_in > 0 && set->places[stand_in] <= 0)
        stand_in--;
    body_facts *all = TRACE_NEW(sim->trace, body_facts, count), picked;
    for (int b = 0; b < count; b++) {
        int place = !is_listed ? b : set->places[b] > 0 ? set->places[b] : 0;
        all[b] = (body_facts){crocket_u32(sim->trace, (uint32_t)place),
                              crocket_constant(sim->trace, CROCKET_BOOL, body_moves(sim->model, b)),
                              set->at->bodies[place || !is_listed ? b : stand_in].origin};
    }
    pick_record(sim->trace, all, count, body, CROCKET_ALL(picked));
    return picked;
}

/* Fills the contact's geometry. Gives its spring, and in `violation` what stretches that. */
static soft_spring shape_contact(const contact_set *set, const contact *c, touch at,
                                 const contact_material *material, crocket_scalar *violation) {
    const simulator *sim = set->at->sim;
    crocket_scalar zero = crocket_real(sim->trace, 0), inverse_weight = zero;
    crocket_scalar is_in_order = facts_of(set, material->bodies[1], c->is_listed).moves;
    for (int side = 0; side < 2; side++) {
        crocket_scalar body =
            crocket_select(is_in_order, material->bodies[side], material->bodies[1 - side]);
        body_facts facts = facts_of(set, body, c->is_listed);
        c->geometry->places[side] = facts.place;
        c->geometry->offsets[side] = vec3_sub(at.point, facts.origin);
        inverse_weight = crocket_add(inverse_weight, crocket_pick(sim->weights.translation, body));
    }
    crocket_vec3 axes[3] = {at.normal, at.tangent, crocket_cross(at.normal, at.tangent)};
    crocket_scalar sign =
        crocket_select(is_in_order, crocket_like(zero, 1), crocket_like(zero, -1));
    for (int i = 0; i < 3; i++)
        c->geometry->frame.column[i] = crocket_vec3_scale(axes[i], sign);

    *violation = at_most(crocket_sub(at.distance, material->margin), 0);
    soft_spring spring =
        spring_of(sim, material->solref, material->solimp, *violation, inverse_weight);
    c->geometry->cone =
        make_cone(sim, c->shape, material,
                  crocket_select(crocket_less(*violation, zero), spring.weight, zero));
    return spring;
}

typedef struct {
    body_table velocity, acceleration;
} starting_motions;

/* r = J qacc - aref */
static void start_contact(const contact_set *set, const contact *c, touch at,
                          const contact_material *material, const starting_motions *motions) {
    crocket_scalar violation;
    soft_spring spring = shape_contact(set, c, at, material, &violation);
    contact_vector velocity = relative_motion(c, &motions->velocity);
    *c->residual = relative_motion(c, &motions->acceleration);
    for (int i = 0; i < c->shape.directions; i++)
        c->residual->at[i] = crocket_mul_add(spring.damping, velocity.at[i], c->residual->at[i]);
    c->residual->at[0] = crocket_mul_add(spring.stiffness, violation, c->residual->at[0]);
}

static void start_slots(contact_set *set, const starting_motions *motions) {
    const simulator *sim = set->at->sim;
    int count = set->found.slot_count;
    set->slot_shapes = TRACE_NEW(sim->trace, cone_shape, count);
    set->slot_dofs = TRACE_NEW(sim->trace, int, count);
    set->slots = TRACE_NEW(sim->trace, contact_geometry, count);
    set->residuals = TRACE_NEW(sim->trace, contact_vector, count);
    set->rates = TRACE_NEW(sim->trace, contact_vector, count);
    for (int slot = 0; slot < count; slot++) {
        contact_material material = material_of_slot(sim, set->found.slots[slot].pair);
        int condim = known_number(material.condim);
        for (int side = 0; side < 2; side++)
            if (body_moves(sim->model, known_number(material.bodies[side])))
                set->slot_dofs[slot] =
                    sim->model->bodies.at[known_number(material.bodies[side])].last_dof;
        set->slot_shapes[slot] =
            (cone_shape){sim->model->options.has_elliptic_cone && condim > 1, condim};
        contact c = contact_in_slot(set, slot);
        start_contact(set, &c, set->found.slots[slot].touch, &material, motions);
    }
}

static void start_listed_contact(const contact_set *set, const contact *c,
                                 const starting_motions *motions) {
    crocket_scalar pair;
    touch at = listed_touch(set->at->sim, c->number, &pair);
    contact_material material = material_of_listed(set->at->sim, pair);
    start_contact(set, c, at, &material, motions);
}

static void start_list(contact_set *set, const starting_motions *motions) {
    crocket_trace *trace = set->at->sim->trace;
    size_t capacity = (size_t)set->bounds.capacity, directions = (size_t)set->bounds.most_condim;
    set->listed_shape = (cone_shape){
        set->at->sim->model->options.has_elliptic_cone && directions > 1, (int)directions};
    contact_geometry geometry;
    contact_vector residual, rate;
    contact c = {true, set->found.listed_count, set->listed_shape, &geometry, &residual, &rate, -1};

    /* Nothing uses the values of this first contact. It only shows which of them are constants. */
    start_listed_contact(set, &c, motions);
    set->listed = record_table_new(trace, set->bounds.capacity, CROCKET_ALL(geometry));
    set->listed_residuals = unset_matrix(trace, CROCKET_REAL, capacity, directions);
    set->listed_rates = unset_matrix(trace, CROCKET_REAL, capacity, directions);

    c.number = open_list(set, (crocket_array){0}, true);
    start_listed_contact(set, &c, motions);
    write_record(&set->listed, c.number, CROCKET_ALL(geometry));
    write_vector(set->listed_residuals, c.number, &residual);
    crocket_each_end(trace);
}

contact_set *make_contacts(const kinematics *at, found_contacts found, crocket_array qacc) {
    const simulator *sim = at->sim;
    contact_set *set = TRACE_NEW(sim->trace, contact_set, 1);
    *set = (contact_set){at, found, .bounds = bounds_of_list(sim)};
    place_bodies(set);
    crocket_motion *velocities = TRACE_NEW(sim->trace, crocket_motion, sim->model->bodies.count);
    for (uint32_t b = 0; b < sim->model->bodies.count; b++)
        velocities[b] = at->bodies[b].velocity;
    starting_motions motions;
    motions.velocity = share_with_contacts(set, velocities, sizeof *velocities);
    motions.acceleration = share_with_contacts(set, body_motions(at, qacc), sizeof *velocities);
    start_slots(set, &motions);
    if (set->bounds.capacity)
        start_list(set, &motions);
    return set;
}
