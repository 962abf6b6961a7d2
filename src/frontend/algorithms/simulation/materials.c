/* What a contact is made of, from its two geoms or its <pair>. */
#include "frontend/algorithms/simulation/pairs.h"

#include <math.h>

static const double LEAST_FRICTION = 1e-5;

/* Which of a geom's three coefficients each of a contact's five is. */
static const int friction_kinds[5] = {0, 0, 1, 2, 2};

static softness mixed_softness(softness a, softness b) {
    bool is_direct = a.solref[0] <= 0 || b.solref[0] <= 0;
    for (int i = 0; i < 2; i++)
        a.solref[i] = is_direct ? fmin(a.solref[i], b.solref[i]) : (a.solref[i] + b.solref[i]) / 2;
    for (int i = 0; i < 5; i++)
        a.solimp[i] = (a.solimp[i] + b.solimp[i]) / 2;
    return a;
}

mechanism_surface mixed_surface(const mechanism_geom *first, const mechanism_geom *second) {
    const mechanism_surface *a = &first->surface, *b = &second->surface;
    mechanism_surface mixed = first->priority > second->priority ? *a : *b;
    if (first->priority == second->priority) {
        mixed.condim = a->condim > b->condim ? a->condim : b->condim;
        mixed.soft = mixed_softness(a->soft, b->soft);
    }
    mixed.margin = a->margin + b->margin;
    mixed.gap = a->gap + b->gap;
    return mixed;
}

/* ---- Friction, which may differ between worlds ---- */

/* A pair's friction is the greater of two sources'. A source is a shape, or past those a <pair>. */
static int source_of(const collision_plan *plan, const shape_pairing *pair, int side) {
    if (pair->given >= 0)
        return plan->shape_count + pair->given;
    int own = pair->shapes[side], other = pair->shapes[!side];
    return plan->shapes[own].geom->priority < plan->shapes[other].geom->priority ? other : own;
}

static crocket_scalar source_friction(const simulator *sim, int source, int coefficient) {
    const collision_plan *plan = sim->collisions;
    int given = source - plan->shape_count, kind = friction_kinds[coefficient];
    const crocket_vec3 *varied = sim->parameters.pair_friction;
    if (given >= 0 && varied && !crocket_is_known(varied[given].at[kind], NULL))
        return varied[given].at[kind];
    if (given >= 0)
        return crocket_real(sim->trace, sim->model->pairs.at[given].surface.friction[coefficient]);
    if (plan->shapes[source].is_obstacle)
        return crocket_real(sim->trace, plan->shapes[source].geom->surface.friction[coefficient]);
    return sim->parameters.friction[source].at[kind];
}

/* Of each source only once, since those that vary fill an array in every world. */
static crocket_scalar side_friction(const simulator *sim, pairing_list pairs, int side,
                                    int coefficient, crocket_scalar index) {
    const collision_plan *plan = sim->collisions;
    int *places = TRACE_NEW(sim->trace, int, plan->shape_count + (int)sim->model->pairs.count);
    int *by_pair = TRACE_NEW(sim->trace, int, pairs.count);
    crocket_array values = {crocket_array_new(sim->trace, (size_t)pairs.count).at, 0};
    for (int p = 0; p < pairs.count; p++) {
        int source = source_of(plan, &pairs.at[p], side);
        if (!places[source]) {
            values.at[values.count++] = source_friction(sim, source, coefficient);
            places[source] = (int)values.count;
        }
        by_pair[p] = places[source] - 1;
    }
    return crocket_pick(values, pick_number(sim->trace, by_pair, pairs.count, index));
}

static crocket_scalar friction_of(const simulator *sim, pairing_list pairs, int coefficient,
                                  crocket_scalar index) {
    double *known = TRACE_NEW(sim->trace, double, pairs.count);
    bool are_known = true;
    for (int i = 0; i < 2 * pairs.count && are_known; i++) {
        int source = source_of(sim->collisions, &pairs.at[i / 2], i % 2);
        double value = 0;
        are_known = crocket_is_known(source_friction(sim, source, coefficient), &value);
        known[i / 2] = fmax(fmax(known[i / 2], value), LEAST_FRICTION);
    }
    if (are_known) {
        crocket_scalar friction;
        look_up_row(sim->trace, known, pairs.count, index, CROCKET_ALL(friction));
        return friction;
    }
    crocket_scalar first = side_friction(sim, pairs, 0, coefficient, index);
    return at_least(crocket_max(first, side_friction(sim, pairs, 1, coefficient, index)),
                    LEAST_FRICTION);
}

/* ---- The whole material ---- */

/* Every obstacle has the number after the last geom's. */
static void set_owners(const simulator *sim, pairing_list pairs, crocket_scalar index,
                       contact_material *material) {
    int *geoms = TRACE_NEW(sim->trace, int, pairs.count);
    int *bodies = TRACE_NEW(sim->trace, int, pairs.count);
    for (int side = 0; side < 2; side++) {
        for (int p = 0; p < pairs.count; p++) {
            const collision_shape *shape = &sim->collisions->shapes[pairs.at[p].shapes[side]];
            geoms[p] = shape->is_obstacle ? (int)sim->model->geoms.count : pairs.at[p].shapes[side];
            bodies[p] = shape->geom->body;
        }
        material->geoms[side] = pick_number(sim->trace, geoms, pairs.count, index);
        material->bodies[side] = pick_number(sim->trace, bodies, pairs.count, index);
    }
}

/* Each part has its own table, so that one which is not needed is not emitted. */
static crocket_scalar surface_part(const simulator *sim, pairing_list pairs, int part,
                                   crocket_scalar index) {
    double *values = TRACE_NEW(sim->trace, double, pairs.count);
    for (int p = 0; p < pairs.count; p++) {
        const mechanism_surface *s = &pairs.at[p].surface;
        const double *solref = s->soft.solref, *solimp = s->soft.solimp;
        values[p] = (const double[]){s->condim, s->margin, s->gap,    solref[0], solref[1],
                                     solimp[0], solimp[1], solimp[2], solimp[3], solimp[4]}[part];
    }
    crocket_scalar value;
    look_up_row(sim->trace, values, pairs.count, index, CROCKET_ALL(value));
    return value;
}

static contact_material material_among(const simulator *sim, pairing_list pairs,
                                       crocket_scalar index) {
    contact_material m;
    crocket_scalar *parts[] = {&m.condim,    &m.margin,    &m.gap,       &m.solref[0],
                               &m.solref[1], &m.solimp[0], &m.solimp[1], &m.solimp[2],
                               &m.solimp[3], &m.solimp[4]};
    set_owners(sim, pairs, index, &m);
    for (int i = 0; i < (int)COUNT_OF(parts); i++)
        *parts[i] = surface_part(sim, pairs, i, index);
    for (int i = 0; i < 5; i++)
        m.friction[i] = friction_of(sim, pairs, i, index);
    return m;
}

contact_material material_of_slot(const simulator *sim, int pair) {
    return material_among(sim, (pairing_list){1, &sim->collisions->slotted.at[pair]},
                          crocket_u32(sim->trace, 0));
}

contact_material material_of_listed(const simulator *sim, crocket_scalar pair) {
    return material_among(sim, sim->collisions->listed, pair);
}
