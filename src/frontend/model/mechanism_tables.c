/* Spells every field of a mechanism as an item's text or as an array. */
#include "frontend/model/mechanism_tables.h"

#include "util/hash.h"
#include "util/text.h"

#include <string.h>

typedef enum { HOLDS_DOUBLES, HOLDS_INTS, HOLDS_BOOLS } field_type;

/* A field of each of `rows` structs that lie `stride` bytes apart. */
typedef struct {
    const void *structs;
    size_t rows, stride, offset, size;
    field_type type;
} field_column;

/* clang-format off */
#define TYPE_OF(field)                                                                             \
    _Generic((field), bool: HOLDS_BOOLS, int: HOLDS_INTS, unsigned: HOLDS_INTS, int *: HOLDS_INTS, \
             default: HOLDS_DOUBLES)
/* clang-format on */

/* Adds to `out` an array with that field of each item of the vector. */
#define FIELD(name, vector, field)                                                                 \
    add_field(out, name,                                                                           \
              (field_column){(vector).at, (vector).count, sizeof *(vector).at,                     \
                             offsetof(__typeof__(*(vector).at), field), sizeof(vector).at->field,  \
                             TYPE_OF((vector).at->field)})

static double *add_array(crocket_mechanism *out, const char *name, int rank, size_t rows,
                         size_t columns, bool is_integer) {
    double *values = NEW(out->memory, double, rows *columns);
    PUSH(out->memory, out->arrays,
         (crocket_mechanism_array){name, rank, rows, columns, is_integer, values});
    return values;
}

static void add_field(crocket_mechanism *out, const char *name, field_column field) {
    size_t size = (size_t[]){sizeof(double), sizeof(int), sizeof(bool)}[field.type];
    size_t columns = field.size / size;
    double *values = add_array(out, name, columns == 1 ? 1 : 2, field.rows, columns,
                               field.type != HOLDS_DOUBLES);
    for (size_t i = 0; i < field.rows * columns; i++) {
        const void *at = (const char *)field.structs + i / columns * field.stride + field.offset +
                         i % columns * size;
        values[i] = field.type == HOLDS_DOUBLES ? *(const double *)at
                    : field.type == HOLDS_INTS  ? *(const int *)at
                                                : *(const bool *)at;
    }
}

static void add_numbers(crocket_mechanism *out, const char *name, const double *values, int count) {
    add_field(
        out, name,
        (field_column){values, (size_t)count, sizeof *values, 0, sizeof *values, HOLDS_DOUBLES});
}

/* ---- Arrays ---- */

static void add_options(crocket_mechanism *out, const mechanism *m) {
    struct {
        const mechanism_options *at;
        size_t count;
    } one = {&m->options, 1};
    add_numbers(out, "opt_gravity", m->options.gravity, 3);
    add_numbers(out, "opt_magnetic", m->options.magnetic, 3);
    FIELD("opt_timestep", one, timestep);
    FIELD("opt_impratio", one, impratio);
    FIELD("opt_tolerance", one, tolerance);
    FIELD("opt_ls_tolerance", one, ls_tolerance);
    FIELD("opt_iterations", one, iterations);
    FIELD("opt_ls_iterations", one, ls_iterations);
    FIELD("opt_cone", one, has_elliptic_cone);
    FIELD("opt_implicitfast", one, is_implicit_fast);
    FIELD("flag_eulerdamp", one, has_euler_damping);
    FIELD("flag_warmstart", one, has_warm_start);
    FIELD("flag_refsafe", one, has_safe_references);
    FIELD("flag_filterparent", one, filters_parents);
    FIELD("flag_contact", one, has_contacts);
}

static void add_bodies_and_joints(crocket_mechanism *out, const mechanism *m) {
    add_numbers(out, "qpos0", m->qpos0, m->nq);
    add_numbers(out, "qpos_spring", m->qpos_spring, m->nq);
    FIELD("body_parentid", m->bodies, parent);
    FIELD("body_mocapid", m->bodies, mocap);
    FIELD("body_pos", m->bodies, placement.translation);
    FIELD("body_quat", m->bodies, quaternion);
    FIELD("body_mass", m->bodies, mass);
    FIELD("body_inertia", m->bodies, inertia);
    FIELD("body_ipos", m->bodies, inertial_frame.translation);
    FIELD("body_iquat", m->bodies, inertial_quaternion);
    FIELD("body_gravcomp", m->bodies, gravcomp);
    FIELD("jnt_type", m->joints, kind);
    FIELD("jnt_bodyid", m->joints, body);
    FIELD("jnt_qposadr", m->joints, first_qpos);
    FIELD("jnt_dofadr", m->joints, first_dof);
    FIELD("jnt_pos", m->joints, position);
    FIELD("jnt_axis", m->joints, axis);
    FIELD("jnt_stiffness", m->joints, properties.stiffness);
    FIELD("jnt_range", m->joints, properties.range);
    FIELD("jnt_margin", m->joints, properties.margin);
    FIELD("jnt_solref", m->joints, properties.limit.solref);
    FIELD("jnt_solimp", m->joints, properties.limit.solimp);
    FIELD("jnt_actfrcrange", m->joints, properties.actuator_force);
    FIELD("jnt_actgravcomp", m->joints, has_actuator_gravcomp);
}

static void add_dofs(crocket_mechanism *out, const mechanism *m) {
    VECTOR(coordinate_properties) dofs = {0};
    for (int d = 0; d < m->nv; d++)
        PUSH(out->memory, dofs, m->joints.at[m->dofs.at[d].joint].properties);
    FIELD("dof_jntid", m->dofs, joint);
    FIELD("dof_bodyid", m->dofs, body);
    FIELD("dof_parentid", m->dofs, parent);
    FIELD("dof_armature", dofs, armature);
    FIELD("dof_damping", dofs, damping);
    FIELD("dof_frictionloss", dofs, friction_loss);
    FIELD("dof_solref", dofs, friction.solref);
    FIELD("dof_solimp", dofs, friction.solimp);
}

static void add_shapes(crocket_mechanism *out, const mechanism *m) {
    FIELD("geom_type", m->geoms, kind);
    FIELD("geom_bodyid", m->geoms, body);
    FIELD("geom_pos", m->geoms, placement.translation);
    FIELD("geom_quat", m->geoms, quaternion);
    FIELD("geom_size", m->geoms, size);
    FIELD("geom_dataid", m->geoms, asset);
    FIELD("geom_contype", m->geoms, contype);
    FIELD("geom_conaffinity", m->geoms, conaffinity);
    FIELD("geom_priority", m->geoms, priority);
    FIELD("geom_condim", m->geoms, surface.condim);
    double *friction = add_array(out, "geom_friction", 2, m->geoms.count, 3, false);
    for (size_t i = 0; i < 3 * (size_t)m->geoms.count; i++)
        friction[i] = m->geoms.at[i / 3].surface.friction[1 + i % 3];
    FIELD("geom_solref", m->geoms, surface.soft.solref);
    FIELD("geom_solimp", m->geoms, surface.soft.solimp);
    FIELD("geom_margin", m->geoms, surface.margin);
    FIELD("geom_gap", m->geoms, surface.gap);
    FIELD("site_type", m->sites, kind);
    FIELD("site_bodyid", m->sites, body);
    FIELD("site_pos", m->sites, placement.translation);
    FIELD("site_quat", m->sites, quaternion);
    FIELD("site_size", m->sites, size);
    FIELD("pair_geom", m->pairs, geoms);
    FIELD("pair_dim", m->pairs, surface.condim);
    FIELD("pair_friction", m->pairs, surface.friction);
    FIELD("pair_solref", m->pairs, surface.soft.solref);
    FIELD("pair_solimp", m->pairs, surface.soft.solimp);
    FIELD("pair_margin", m->pairs, surface.margin);
    FIELD("pair_gap", m->pairs, surface.gap);
    FIELD("exclude_body", m->exclusions, bodies);
}

static double *append(double *to, const double *values, size_t count) {
    return count ? mempcpy(to, values, count * sizeof *to) : to;
}

/* Those of all assets lie end to end. */
static void add_assets(crocket_mechanism *out, const mechanism *m) {
    const mechanism_mesh *meshes = m->meshes.at;
    const mechanism_height_field *fields = m->height_fields.at;
    size_t vertices = 0, heights = 0;
    for (uint32_t i = 0; i < m->meshes.count; i++)
        vertices += (size_t)meshes[i].vertex_count;
    for (uint32_t i = 0; i < m->height_fields.count; i++)
        heights += (size_t)fields[i].rows * (size_t)fields[i].columns;
    FIELD("mesh_vertnum", m->meshes, vertex_count);
    double *to = add_array(out, "mesh_vert", 2, vertices, 3, false);
    for (uint32_t i = 0; i < m->meshes.count; i++)
        to = append(to, (const double *)meshes[i].vertices, 3 * (size_t)meshes[i].vertex_count);
    FIELD("hfield_nrow", m->height_fields, rows);
    FIELD("hfield_ncol", m->height_fields, columns);
    FIELD("hfield_size", m->height_fields, size);
    to = add_array(out, "hfield_data", 1, heights, 1, false);
    for (uint32_t i = 0; i < m->height_fields.count; i++)
        to = append(to, fields[i].heights, (size_t)fields[i].rows * (size_t)fields[i].columns);
}

static void add_couplings(crocket_mechanism *out, const mechanism *m) {
    VECTOR(tendon_term) terms = {0};
    for (uint32_t t = 0; t < m->tendons.count; t++)
        for (uint32_t i = 0; i < m->tendons.at[t].terms.count; i++)
            PUSH(out->memory, terms, m->tendons.at[t].terms.at[i]);
    FIELD("tendon_num", m->tendons, terms.count);
    FIELD("wrap_objid", terms, joint);
    FIELD("wrap_prm", terms, coefficient);
    FIELD("tendon_stiffness", m->tendons, properties.stiffness);
    FIELD("tendon_damping", m->tendons, properties.damping);
    FIELD("tendon_frictionloss", m->tendons, properties.friction_loss);
    FIELD("tendon_range", m->tendons, properties.range);
    FIELD("tendon_margin", m->tendons, properties.margin);
    FIELD("tendon_solref_lim", m->tendons, properties.limit.solref);
    FIELD("tendon_solimp_lim", m->tendons, properties.limit.solimp);
    FIELD("tendon_solref_fri", m->tendons, properties.friction.solref);
    FIELD("tendon_solimp_fri", m->tendons, properties.friction.solimp);
    FIELD("tendon_actfrcrange", m->tendons, properties.actuator_force);
    FIELD("tendon_lengthspring", m->tendons, spring_length);
    FIELD("eq_type", m->equalities, kind);
    FIELD("eq_objid", m->equalities, objects);
    FIELD("eq_anchors", m->equalities, anchors);
    FIELD("eq_torquescale", m->equalities, torque_scale);
    FIELD("eq_polycoef", m->equalities, polynomial);
    FIELD("eq_solref", m->equalities, soft.solref);
    FIELD("eq_solimp", m->equalities, soft.solimp);
}

static void add_actuators_and_sensors(crocket_mechanism *out, const mechanism *m) {
    FIELD("actuator_objid", m->actuators, target.index);
    FIELD("actuator_gear", m->actuators, gear);
    FIELD("actuator_gainprm", m->actuators, gain);
    FIELD("actuator_biasprm", m->actuators, bias);
    FIELD("actuator_dampratio", m->actuators, damping_ratio);
    FIELD("actuator_ctrlrange", m->actuators, control);
    FIELD("actuator_forcerange", m->actuators, force);
    FIELD("actuator_dyntype", m->actuators, dynamics);
    FIELD("actuator_timeconst", m->actuators, time_constant);
    FIELD("actuator_actadr", m->actuators, activation);
    FIELD("actuator_actrange", m->actuators, activation_range);
    FIELD("actuator_actearly", m->actuators, acts_early);
    FIELD("sensor_objid", m->sensors, object.index);
    FIELD("sensor_refid", m->sensors, reference.index);
    FIELD("sensor_adr", m->sensors, first);
    FIELD("sensor_dim", m->sensors, width);
    FIELD("sensor_cutoff", m->sensors, cutoff);
    FIELD("sensor_data", m->sensors, contact_data);
    FIELD("sensor_reduce", m->sensors, reduction);
    FIELD("sensor_num", m->sensors, contact_slots);
}

static void add_keyframes(crocket_mechanism *out, const mechanism *m) {
    static const char *const names[] = {"key_qpos", "key_qvel", "key_act",
                                        "key_ctrl", "key_mpos", "key_mquat"};
    const int widths[] = {m->nq,
                          m->nv,
                          m->activation_count,
                          (int)m->actuators.count,
                          3 * m->mocap_count,
                          4 * m->mocap_count};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        double *to = add_array(out, names[i], 2, m->keyframes.count, (size_t)widths[i], false);
        for (uint32_t k = 0; k < m->keyframes.count; k++) {
            const mechanism_keyframe *key = &m->keyframes.at[k];
            const double *parts[] = {key->qpos, key->qvel,      key->act,
                                     key->ctrl, key->mocap_pos, key->mocap_quat};
            to = append(to, parts[i], (size_t)widths[i]);
        }
    }
}

/* ---- Items ---- */

static void add_item(crocket_mechanism *out, crocket_item_kind kind, const char *name,
                     const char *type, object_kind object, object_kind reference) {
    static const char *const kinds[] = {"body",     "joint",    "geom",   "site",
                                        "mesh",     "hfield",   "pair",   "tendon",
                                        "equality", "actuator", "sensor", "key"};
    static const char *const objects[] = {"",     "body", "xbody",  "subtree", "joint",
                                          "geom", "site", "tendon", "actuator"};
    PUSH(out->memory, out->items[kind],
         (crocket_item_info){kinds[kind], name ? name : "", type, objects[object],
                             objects[reference]});
}

/* The further arguments are in terms of `item`. */
#define ITEMS(kind, vector, ...)                                                                   \
    for (uint32_t i = 0; i < (vector).count; i++) {                                                \
        const __typeof__(*(vector).at) *item = &(vector).at[i];                                    \
        add_item(out, kind, item->name, __VA_ARGS__);                                              \
    }

static void add_items(crocket_mechanism *out, const mechanism *m) {
    static const char *const joints[] = {"free", "ball", "slide", "hinge"};
    static const char *const shapes[] = {"plane",     "hfield",   "sphere", "capsule",
                                         "ellipsoid", "cylinder", "box",    "mesh"};
    static const char *const equalities[] = {"connect", "weld", "joint", "tendon"};
    ITEMS(CROCKET_ITEM_BODY, m->bodies, "", OBJECT_NONE, OBJECT_NONE)
    ITEMS(CROCKET_ITEM_JOINT, m->joints, joints[item->kind], OBJECT_NONE, OBJECT_NONE)
    ITEMS(CROCKET_ITEM_GEOM, m->geoms, shapes[item->kind], OBJECT_NONE, OBJECT_NONE)
    ITEMS(CROCKET_ITEM_SITE, m->sites, shapes[item->kind], OBJECT_NONE, OBJECT_NONE)
    ITEMS(CROCKET_ITEM_MESH, m->meshes, "", OBJECT_NONE, OBJECT_NONE)
    ITEMS(CROCKET_ITEM_HFIELD, m->height_fields, "", OBJECT_NONE, OBJECT_NONE)
    ITEMS(CROCKET_ITEM_PAIR, m->pairs, "", OBJECT_NONE, OBJECT_NONE)
    ITEMS(CROCKET_ITEM_TENDON, m->tendons, "", OBJECT_NONE, OBJECT_NONE)
    ITEMS(CROCKET_ITEM_EQUALITY, m->equalities, equalities[item->kind], OBJECT_NONE, OBJECT_NONE)
    ITEMS(CROCKET_ITEM_ACTUATOR, m->actuators, "", item->target.kind, OBJECT_NONE)
    ITEMS(CROCKET_ITEM_SENSOR, m->sensors, sensor_type_names[item->kind], item->object.kind,
          item->reference.kind)
    ITEMS(CROCKET_ITEM_KEY, m->keyframes, "", OBJECT_NONE, OBJECT_NONE)
}

crocket_mechanism *tabulate_mechanism(arena *memory, const mechanism *m) {
    crocket_mechanism *out = NEW(memory, crocket_mechanism, 1);
    out->memory = memory;
    out->info = (crocket_mechanism_info){m->nq,
                                         m->nv,
                                         (int)m->actuators.count,
                                         m->activation_count,
                                         m->mocap_count,
                                         m->sensor_width,
                                         m->options.timestep,
                                         m->refusal,
                                         m->sensor_refusal};
    add_items(out, m);
    add_options(out, m);
    add_bodies_and_joints(out, m);
    add_dofs(out, m);
    add_shapes(out, m);
    add_assets(out, m);
    add_couplings(out, m);
    add_actuators_and_sensors(out, m);
    add_keyframes(out, m);
    return out;
}

uint64_t hash_mechanism(arena *scratch, uint64_t hash, const mechanism *m) {
    const crocket_mechanism *tables = tabulate_mechanism(arena_child(scratch), m);
    for (int kind = 0; kind < CROCKET_ITEM_KINDS; kind++)
        for (uint32_t i = 0; i < tables->items[kind].count; i++) {
            const crocket_item_info *item = &tables->items[kind].at[i];
            hash = hash_string(hash_string(hash, item->name), item->type);
            hash = hash_string(hash_string(hash, item->object_type), item->reference_type);
        }
    for (uint32_t i = 0; i < tables->arrays.count; i++) {
        const crocket_mechanism_array *array = &tables->arrays.at[i];
        hash =
            hash_doubles(hash_word(hash, array->rows), array->values, array->rows * array->columns);
    }
    arena_destroy(tables->memory);
    return hash;
}
