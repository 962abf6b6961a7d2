/* What the parts of the MJCF reader share. They fill a mechanism, section by section, and links.c
 * then describes it as links and joints. */
#pragma once

#include "frontend/model/mechanism.h"
#include "frontend/model/mesh/mesh_file.h"
#include "frontend/model/mjcf/mesh_formats.h"
#include "frontend/model/mjcf/mjcf.h"
#include "frontend/model/rigid.h"
#include "frontend/model/xml.h"

#include <string.h>

/* ---- Default classes ---- */

/* The elements that a class can give defaults to. */
typedef enum {
    NO_DEFAULTS,
    MESH_DEFAULTS,
    MATERIAL_DEFAULTS,
    JOINT_DEFAULTS,
    GEOM_DEFAULTS,
    SITE_DEFAULTS,
    PAIR_DEFAULTS,
    EQUALITY_DEFAULTS,
    TENDON_DEFAULTS,
    ACTUATOR_DEFAULTS,
    DEFAULTS_KINDS,
} defaults_kind;

/* An element's attributes lie over those of the layers below it. */
typedef struct attribute_layer {
    const xml_element *element;
    const struct attribute_layer *below;
    int depth;
} attribute_layer;

/* How an actuator makes its force. The shortcuts inherit this by rules of their own. */
typedef struct {
    const char *written_as; /* the element's name */
    const char *gain_type, *bias_type, *dynamics_type;
    double gain[3], bias[3], time_constant, inherited_range;
    bool acts_early;
} force_law;

typedef struct default_class {
    const struct default_class *parent;
    const attribute_layer *layers[DEFAULTS_KINDS];
    force_law law;
} default_class;

/* ---- The reader ---- */

typedef enum {
    CLASS_NAMES,
    MESH_NAMES,
    HEIGHT_FIELD_NAMES,
    MATERIAL_NAMES,
    BODY_NAMES,
    JOINT_NAMES,
    GEOM_NAMES,
    SITE_NAMES,
    PAIR_NAMES,
    TENDON_NAMES,
    EQUALITY_NAMES,
    ACTUATOR_NAMES,
    SENSOR_NAMES,
    KEY_NAMES,
    NAME_KINDS,
} name_kind;

typedef struct {
    const char *name; /* or null */
    const xml_element *element;
} declaration;

/* The items of one kind, by their numbers in the mechanism. */
typedef struct {
    VECTOR(declaration) list;
    hash_index index;
} name_table;

typedef struct mjcf_reader mjcf_reader;

/* An element with its defaults. */
typedef struct {
    mjcf_reader *reader;
    attribute_layer top;
    const default_class *defaults;
} mjcf_item;

typedef struct {
    double radians; /* in one of the file's units of angle */
    const char *euler_sequence, *mesh_folder, *texture_folder;
    enum { GEOM_INERTIA_NEVER, GEOM_INERTIA_ALWAYS, GEOM_INERTIA_AUTO } geom_inertia;
    double least_mass, least_inertia, total_mass, inertia_groups[2];
    bool infers_limits, balances_inertia, strips_paths, fits_bounding_boxes, discards_visuals;
    bool aligns_free_bodies, fuses_static_bodies;
} compiler_settings;

/* A mesh's file is read when a geom first needs it. */
typedef struct {
    mjcf_item item;
    bool is_read, is_measured, is_partly_weighed;
    const char *problem;       /* why it cannot be, or null */
    raw_mesh shape;            /* scaled, and in the frame in which the file places its geoms */
    triangle_list hull;        /* the same for its hull, if that has been needed */
    rigid frame;               /* the centre of mass and the principal axes */
    double volume, inertia[3]; /* for a density of 1; the area of a shell */
    point least, most;         /* along the principal axes */
} mjcf_mesh;

typedef struct {
    mjcf_item item;
    rigid around, written; /* in the body: its <frame>, and itself before a mesh's own frame */
    bool collides;
    bool lacks_size;     /* it is to be fitted to a mesh, which nothing needed */
    const char *problem; /* why its shape is unknown, or null */
} mjcf_geom;

typedef struct {
    int joint;
    double time, ratio;
} spring_damper;

struct mjcf_reader {
    arena *memory, *lasting;
    robot_description *file;
    mechanism *m;
    xml_element *root; /* with the included files in place */
    compiler_settings compiler;
    name_table names[NAME_KINDS];
    name_table paired_geoms, sensed_geoms;
    VECTOR(default_class *) classes;
    model_files *files;
    size_t mesh_bytes;
    size_t triangle_count; /* of the meshes that were read, or their vertices if those are more */
    VECTOR(mjcf_mesh) meshes;
    double height_count; /* of all height fields, the damaged ones too */
    VECTOR(mjcf_geom) geoms;
    VECTOR(int) collider_geoms;
    VECTOR(double) qpos0, qpos_spring;
    VECTOR(spring_damper) spring_dampers;
};

static inline bool is_named(const xml_element *element, const char *name) {
    return strcmp(element->name, name) == 0;
}

/* A file may have a section many times. */
#define FOR_EACH_SECTION(section, r, name)                                                         \
    FOR_EACH_CHILD (section, (r)->root)                                                            \
        if (is_named(section, name))

#define FOR_EACH_ENTRY(entry, r, name)                                                             \
    FOR_EACH_SECTION(section_of_##entry, r, name)                                                  \
    FOR_EACH_CHILD (entry, section_of_##entry)

/* ---- messages.c: each names the file, the line and the element ---- */

const char *message_at(const mjcf_reader *r, const xml_element *element, const char *format, ...)
    PRINTF_LIKE(3);

/* The file does not load. */
#define REFUSE_FILE(r, ...) raise_error(CROCKET_BAD_INPUT, "%s", message_at(r, __VA_ARGS__))

/* It loads, but `simulate` refuses it, or refuses its sensors. The first cause is kept. */
#define REFUSE_SIMULATION(r, ...) keep_first(r, &(r)->m->refusal, message_at(r, __VA_ARGS__))
#define REFUSE_SENSORS(r, ...) keep_first(r, &(r)->m->sensor_refusal, message_at(r, __VA_ARGS__))
void keep_first(const mjcf_reader *r, const char **refusal, const char *message);

/* The algorithms other than `simulate` refuse it, if they depend on one of the aspects. */
void refuse_aspects(mjcf_reader *r, unsigned aspects, const char *message);

/* Those, and `simulate` too. */
void refuse_dependents(mjcf_reader *r, unsigned aspects, const char *message);

/* ---- names.c ---- */

/* Gives the next item of its kind that name, and returns a lasting copy. Null stays null. */
const char *declare_as(mjcf_reader *r, name_kind kind, const xml_element *element,
                       const char *name);
const char *declare_item(const mjcf_item *item, name_kind kind);

void add_to_names(arena *memory, name_table *table, declaration entry);

/* -1 if there is none, or if the name is null. */
int find_in_names(const name_table *table, const char *name);

/* The item that an attribute names, which must exist; -1 without the attribute. */
int optional_reference(const mjcf_item *item, const char *attribute, name_kind kind);
int required_reference(const mjcf_item *item, const char *attribute, name_kind kind);

/* ---- document.c ---- */

/* Sets the reader's root. */
void read_document(mjcf_reader *r, text contents);

void append_child(xml_element *parent, xml_element *child);

/* The path of the file that an asset's attribute names, which need not exist. */
const char *path_in(const mjcf_reader *r, const xml_element *asset, const char *attribute);

/* ---- replicas.c ---- */

void expand_replicas(mjcf_reader *r);

/* ---- schema.c ---- */

/* Refuses what MJCF does not have, and what no algorithm here could honour. */
void check_schema(const mjcf_reader *r);

/* Whether `word` is among those that spaces separate. */
bool is_listed(const char *words, const char *word);

/* ---- defaults.c ---- */

void read_default_classes(mjcf_reader *r);

/* The class that the attribute names, or else `inherited`. */
const default_class *class_of(mjcf_reader *r, const xml_element *element, const char *attribute,
                              const default_class *inherited);

/* `inherited` is the enclosing bodies' class, or null for the top one. */
mjcf_item open_item(mjcf_reader *r, const xml_element *element, defaults_kind kind,
                    const default_class *inherited);
mjcf_item plain_item(mjcf_reader *r, const xml_element *element);

/* ---- attributes.c: what is absent, from the defaults too, leaves the values as they are ---- */

/* Null if it is absent. */
const char *item_text(const mjcf_item *item, const char *attribute);

/* Each layer gives from `least` to `most` numbers. Returns how many the topmost gives, or 0. */
int item_numbers(const mjcf_item *item, const char *attribute, int least, int most, double *values);

/* As many as there are. */
const double *item_list(const mjcf_item *item, const char *attribute, size_t *count);

double item_number(const mjcf_item *item, const char *attribute, double otherwise);
double item_magnitude(const mjcf_item *item, const char *attribute, double otherwise); /* >= 0 */
int item_integer(const mjcf_item *item, const char *attribute, int otherwise);

/* Its place among the keywords, which spaces separate. */
int item_keyword(const mjcf_item *item, const char *attribute, const char *keywords, int otherwise);
bool item_flag(const mjcf_item *item, const char *attribute, bool otherwise);

/* The range if it is in force, by the attribute `limited` or by inference, and else no limit. */
interval item_range(const mjcf_item *item, const char *range, const char *limited);

/* `suffix` follows "solref" and "solimp". */
softness item_softness(const mjcf_item *item, const char *suffix);

/* The first coefficient of a polynomial force, which must be its only one. */
double item_linear_term(const mjcf_item *item, const char *attribute, unsigned aspects);

void require_attribute(const mjcf_item *item, const char *attribute);

/* The first of those attributes that holds a number other than zero, or null. */
const char *first_nonzero(const mjcf_item *item, const char *attributes);
void refuse_to_simulate_nonzero(const mjcf_item *item, const char *attributes);

/* ---- orientations.c ---- */

/* From pos, and from quat, axisangle, xyaxes, zaxis or euler. */
rigid item_frame(const mjcf_item *item);

bool has_orientation(const xml_element *element);

/* The same for a geom or a site. If it has fromto, that gives the frame and changes the size. */
rigid shape_frame(const mjcf_item *item, shape_kind kind, double size[3]);

/* ---- settings.c ---- */

void read_compiler(mjcf_reader *r);
void read_option_sections(mjcf_reader *r);

/* Takes out of the finished mechanism what <flag> disables. */
void apply_flags(mjcf_reader *r);

/* ---- meshes.c, height_fields.c ---- */

void declare_mesh(mjcf_reader *r, const xml_element *element);
const mjcf_mesh *mesh_with_triangles(mjcf_reader *r, int index);
const mjcf_mesh *measured_mesh(mjcf_reader *r, int index);

/* Gives the mechanism's mesh its vertices. */
void make_mesh_collide(mjcf_reader *r, int index);

void read_height_field(mjcf_reader *r, const xml_element *element);

/* The attribute `name`, or else the file's name without its folder and extension. */
const char *asset_name(const mjcf_reader *r, const xml_element *asset);

/* ---- bodies.c, joints.c, geoms.c, masses.c ---- */

/* The mass that a geom gives its body. */
typedef struct {
    rigid frame;
    double mass, inertia[3];
} mass_part;

typedef struct {
    VECTOR(mass_part) list;
    bool are_wanted;
} mass_parts;

void read_bodies(mjcf_reader *r);

/* These add to the last body. `frame` is that of the enclosing <frame> elements. */
void read_mjcf_joint(const mjcf_item *item, rigid frame);
void read_geom(const mjcf_item *item, rigid frame, mass_parts *masses);
void read_site(const mjcf_item *item, rigid frame);

/* All but the range, which has units of its own. */
coordinate_properties read_properties(const mjcf_item *item);

/* Of a geom or a pair, which gives 3 or 5 coefficients of friction. */
mechanism_surface read_surface(const mjcf_item *item, int friction_count);

/* `solid` is null unless the geom is a mesh. */
mass_part mass_of_geom(const mjcf_item *item, const mechanism_geom *geom, const mjcf_mesh *solid);
mass_part read_inertial_element(const mjcf_item *item, rigid frame);
mass_part sum_of_masses(const mass_parts *masses);

/* Bounds, balances and checks it as the compiler's settings say. */
void set_body_mass(const mjcf_item *item, mechanism_body *body, mass_part whole);
void finish_masses(mjcf_reader *r);

/* ---- couplings.c, actuators.c, sensors.c, keyframes.c ---- */

void read_contact_section(mjcf_reader *r);
void read_tendons(mjcf_reader *r);
void read_equalities(mjcf_reader *r);

/* False for a spatial tendon, which is then only there to keep the others' numbers. */
bool is_fixed_tendon(const mjcf_reader *r, int tendon);

extern const force_law plain_force_law;

/* The law of an actuator, or of an actuator's default, in the item's class. */
force_law read_force_law(const mjcf_item *item);

void read_actuators(mjcf_reader *r);
void read_sensors(mjcf_reader *r);
void read_keyframes(mjcf_reader *r);

/* ---- spring_dampers.c ---- */

/* After the actuators, whose armature counts. */
void apply_spring_dampers(mjcf_reader *r);

/* ---- shapes.c, links.c ---- */

crocket_collider_info shape_of_geom(const mjcf_reader *r, int index);
void describe_as_links(mjcf_reader *r);
