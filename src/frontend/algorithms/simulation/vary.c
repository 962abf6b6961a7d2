/* The setting `vary`: fields of the model that become inputs, for all objects or for named ones. */
#include "frontend/algorithms/simulation/ports.h"
#include "frontend/algorithms/simulation/terrain.h"

#include <stdio.h>
#include <string.h>

/* ---- Where each field's numbers are kept ---- */

/* Gives the numbers of one object, as a view into the parameters. */
typedef crocket_array field_view(simulator *sim, int object);

static crocket_array body_mass(simulator *sim, int body) {
    return CROCKET_ALL(sim->parameters.masses[body].mass);
}

static crocket_array body_ipos(simulator *sim, int body) {
    return CROCKET_ALL(sim->parameters.masses[body].center);
}

static crocket_array body_inertia(simulator *sim, int body) {
    return CROCKET_ALL(sim->parameters.masses[body].inertia);
}

static crocket_array geom_friction(simulator *sim, int geom) {
    return CROCKET_ALL(sim->parameters.friction[geom]);
}

static crocket_array pair_friction(simulator *sim, int pair) {
    if (!sim->parameters.pair_friction)
        sim->parameters.pair_friction = file_pair_friction(sim->trace, sim->model);
    return CROCKET_ALL(sim->parameters.pair_friction[pair]);
}

static crocket_array dofs_of(const simulator *sim, crocket_array by_dof, int j) {
    const mechanism_joint *joint = &sim->model->joints.at[j];
    return (crocket_array){by_dof.at + joint->first_dof, (size_t)dof_count_of(joint->kind)};
}

static crocket_array dof_damping(simulator *sim, int joint) {
    return dofs_of(sim, sim->parameters.damping, joint);
}

static crocket_array dof_armature(simulator *sim, int joint) {
    return dofs_of(sim, sim->parameters.armature, joint);
}

static crocket_array dof_frictionloss(simulator *sim, int joint) {
    return dofs_of(sim, sim->parameters.friction_loss, joint);
}

static crocket_array actuator_gainprm(simulator *sim, int actuator) {
    return CROCKET_ALL(sim->parameters.actuators[actuator].gain);
}

static crocket_array actuator_biasprm(simulator *sim, int actuator) {
    return CROCKET_ALL(sim->parameters.actuators[actuator].bias);
}

static crocket_array actuator_kp(simulator *sim, int actuator) {
    return CROCKET_ALL(sim->parameters.actuators[actuator].gain[0]);
}

/* With the opposite sign. */
static crocket_array actuator_kv(simulator *sim, int actuator) {
    return CROCKET_ALL(sim->parameters.actuators[actuator].bias[2]);
}

static crocket_array gravity(simulator *sim, int object) {
    (void)object;
    return CROCKET_ALL(sim->parameters.gravity);
}

/* ---- What follows from a field ---- */

typedef void follower(simulator *sim, int object);

static void scale_inertia(simulator *sim, int body) {
    mass_parameters *p = &sim->parameters.masses[body];
    double own_mass = sim->model->bodies.at[body].mass;
    if (own_mass > 0)
        p->inertia = crocket_vec3_scale(p->inertia, times(p->mass, 1 / own_mass));
}

static void follow_kp(simulator *sim, int a) {
    const mechanism_actuator *actuator = &sim->model->actuators.at[a];
    actuator_parameters *p = &sim->parameters.actuators[a];
    if (!is_position_servo(actuator))
        crocket_trace_fail(sim->trace, CROCKET_BAD_INPUT,
                           "actuator %d (\"%.200s\") is no position servo, and so has no kp; name "
                           "those that are, or vary actuator_gainprm",
                           a, actuator->name ? actuator->name : "");
    p->bias[1] = crocket_neg(p->gain[0]);
}

static void follow_kv(simulator *sim, int a) {
    const mechanism_actuator *actuator = &sim->model->actuators.at[a];
    actuator_parameters *p = &sim->parameters.actuators[a];
    bool is_velocity_servo =
        actuator->gain[0] > 0 && actuator->bias[1] == 0 && actuator->bias[2] == -actuator->gain[0];
    if (is_velocity_servo)
        p->gain[0] = crocket_neg(p->bias[2]);
}

/* ---- The fields ---- */

typedef enum { BODIES, GEOMS, PAIRS, JOINTS, ACTUATORS, THE_WORLD } owner_kind;
typedef enum { ANY_SIGN, NOT_NEGATIVE, NEGATED } sign_rule; /* the last is not negative either */

typedef struct {
    const char *name;
    field_view *view;
    owner_kind owners;
    sign_rule sign;
    follower *follow;
} model_field;

/* In the order of their ports. A later one overrides what follows from an earlier one. */
static const model_field fields[] = {
    {"body_mass", body_mass, BODIES, NOT_NEGATIVE, scale_inertia},
    {"body_ipos", body_ipos, BODIES, ANY_SIGN, NULL},
    {"body_inertia", body_inertia, BODIES, NOT_NEGATIVE, NULL},
    {"geom_friction", geom_friction, GEOMS, NOT_NEGATIVE, NULL},
    {"pair_friction", pair_friction, PAIRS, NOT_NEGATIVE, NULL},
    {"dof_damping", dof_damping, JOINTS, NOT_NEGATIVE, NULL},
    {"dof_armature", dof_armature, JOINTS, NOT_NEGATIVE, NULL},
    {"dof_frictionloss", dof_frictionloss, JOINTS, NOT_NEGATIVE, NULL},
    {"actuator_kp", actuator_kp, ACTUATORS, NOT_NEGATIVE, follow_kp},
    {"actuator_kv", actuator_kv, ACTUATORS, NEGATED, follow_kv},
    {"actuator_gainprm", actuator_gainprm, ACTUATORS, ANY_SIGN, NULL},
    {"actuator_biasprm", actuator_biasprm, ACTUATORS, ANY_SIGN, NULL},
    {"gravity", gravity, THE_WORLD, ANY_SIGN, NULL},
};

static named_items owners_of(const mechanism *model, owner_kind kind) {
    static const char *const nameless = NULL;
    const named_items all[] = {
        [BODIES] = NAMED_ITEMS(model->bodies, "body"),
        [GEOMS] = NAMED_ITEMS(model->geoms, "geom"),
        [PAIRS] = NAMED_ITEMS(model->pairs, "pair"),
        [JOINTS] = NAMED_ITEMS(model->joints, "joint"),
        [ACTUATORS] = NAMED_ITEMS(model->actuators, "actuator"),
        [THE_WORLD] = {&nameless, 1, sizeof nameless, "gravity called"},
    };
    return all[kind];
}

/* ---- Reading the setting ---- */

/* Of "FIELD" or "FIELD:NAME". */
static bool is_of_field(const char *value, const char *field) {
    return strcspn(value, ":") == strlen(field) && strncmp(value, field, strlen(field)) == 0;
}

static void check_field_name(crocket_trace *trace, const char *value) {
    bool is_known = strcmp(value, "terrain") == 0;
    char *names = TRACE_NEW(trace, char, 32 * COUNT_OF(fields)), *end = names;
    for (const model_field *field = fields; field < fields + COUNT_OF(fields); field++) {
        is_known |= is_of_field(value, field->name);
        end += snprintf(end, 32, "%s, ", field->name);
    }
    if (!is_known)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "\"%.200s\" cannot vary; the fields are %sand terrain", value, names);
}

static void choose_object(crocket_trace *trace, const char *value, int object, bool *is_chosen,
                          index_list *chosen) {
    if (object < 0)
        return;
    if (is_chosen[object])
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"%.200s\" repeats what \"vary\" already has",
                           value);
    else
        chosen->at[chosen->count++] = object;
    is_chosen[object] = true;
}

static index_list varied_objects(const simulator *sim, const model_field *field) {
    crocket_trace *trace = sim->trace;
    named_items owners = owners_of(sim->model, field->owners);
    index_list chosen = {0, TRACE_NEW(trace, int, owners.count)};
    bool *is_chosen = TRACE_NEW(trace, bool, owners.count);
    const char *value;
    for (int i = 0; (value = crocket_trace_setting(trace, "vary", i)); i++) {
        if (!is_of_field(value, field->name))
            continue;
        const char *colon = strchr(value, ':');
        if (colon)
            choose_object(trace, value, find_named(trace, owners, colon + 1), is_chosen, &chosen);
        else if (!owners.count)
            crocket_trace_fail(trace, CROCKET_BAD_INPUT,
                               "%s cannot vary, since the model has no %s", field->name,
                               owners.noun);
        for (int object = 0; !colon && object < (int)owners.count; object++)
            choose_object(trace, value, object, is_chosen, &chosen);
    }
    return chosen;
}

/* ---- The inputs ---- */

/* Tuning gives it the file's numbers. */
static crocket_array field_input(simulator *sim, const model_field *field, index_list objects) {
    size_t width = 0, each = field->view(sim, objects.at[0]).count;
    double *typical = TRACE_NEW(sim->trace, double, 6 * objects.count);
    for (size_t o = 0; o < objects.count; o++) {
        crocket_array own = field->view(sim, objects.at[o]);
        for (size_t i = 0; i < own.count; i++)
            crocket_is_known(field->sign == NEGATED ? crocket_neg(own.at[i]) : own.at[i],
                             &typical[width++]);
    }
    bool is_flat = each == 1 || field->owners == JOINTS || field->owners == THE_WORLD;
    crocket_shape shape = is_flat ? (crocket_shape){.rank = 1, .extent = {width}}
                                  : (crocket_shape){.rank = 2, .extent = {objects.count, each}};
    return shaped_input(sim->trace, field->name, CROCKET_REAL, shape,
                        (crocket_samples){typical, 1});
}

static void set_field(simulator *sim, const model_field *field, index_list objects,
                      crocket_array values) {
    const crocket_scalar *next = values.at;
    for (size_t o = 0; o < objects.count; o++) {
        crocket_array own = field->view(sim, objects.at[o]);
        for (size_t i = 0; i < own.count; i++, next++)
            own.at[i] = field->sign == NEGATED ? crocket_neg(*next) : *next;
        if (field->follow)
            field->follow(sim, objects.at[o]);
    }
}

static crocket_scalar is_valid_field(crocket_trace *trace, const model_field *field,
                                     crocket_array values) {
    crocket_scalar zero = crocket_real(trace, 0), least = zero;
    for (size_t i = 0; i < values.count && field->sign != ANY_SIGN; i++)
        least = crocket_min(least, values.at[i]);
    return crocket_and(is_moderate(squared_norm(values, zero)), crocket_less_equal(zero, least));
}

crocket_scalar vary_parameters(simulator *sim) {
    crocket_trace *trace = sim->trace;
    bool has_terrain = false;
    const char *value;
    for (int i = 0; (value = crocket_trace_setting(trace, "vary", i)); i++) {
        check_field_name(trace, value);
        has_terrain |= strcmp(value, "terrain") == 0;
    }
    index_list objects[COUNT_OF(fields)];
    crocket_array values[COUNT_OF(fields)] = {0};
    for (size_t f = 0; f < COUNT_OF(fields); f++) {
        objects[f] = varied_objects(sim, &fields[f]);
        if (objects[f].count)
            values[f] = field_input(sim, &fields[f], objects[f]);
    }
    crocket_scalar is_valid = crocket_constant(trace, CROCKET_BOOL, 1);
    for (size_t f = 0; f < COUNT_OF(fields); f++) {
        set_field(sim, &fields[f], objects[f], values[f]);
        is_valid = crocket_and(is_valid, is_valid_field(trace, &fields[f], values[f]));
    }
    if (!has_terrain)
        return is_valid;
    sim->terrain = declare_terrain(trace, sim->model);
    return crocket_and(is_valid, terrain_exists(sim->terrain));
}
