/* Reads <sensor>. One that is not supported keeps only `sensordata` from being simulated. */
#include "frontend/model/mjcf/reader.h"

#define SENSOR_WIDTH(name, width) width,
static const int sensor_widths[] = {SENSOR_KINDS(SENSOR_WIDTH)};

typedef struct {
    const char *attribute;
    object_kind kind;
    name_kind names;
} object_spelling;

/* The one object that those attributes name, if any. */
static mechanism_object named_object(const mjcf_item *item, const object_spelling *ways,
                                     size_t count) {
    mechanism_object object = {OBJECT_NONE, -1};
    for (const object_spelling *way = ways; way < ways + count; way++) {
        int index = optional_reference(item, way->attribute, way->names);
        if (index >= 0 && object.kind != OBJECT_NONE)
            REFUSE_FILE(item->reader, item->top.element, "%s is a second object for one side",
                        way->attribute);
        if (index >= 0)
            object = (mechanism_object){way->kind, index};
    }
    return object;
}

static mechanism_object frame_object(const mjcf_item *item, const char *type, const char *name) {
    static const object_kind kinds[] = {OBJECT_BODY, OBJECT_XBODY, OBJECT_GEOM, OBJECT_SITE};
    static const name_kind names[] = {BODY_NAMES, BODY_NAMES, GEOM_NAMES, SITE_NAMES};
    require_attribute(item, type);
    size_t place = (size_t)item_keyword(item, type, "body xbody geom site camera", 0);
    if (place < COUNT_OF(kinds))
        return (mechanism_object){kinds[place], required_reference(item, name, names[place])};
    REFUSE_SENSORS(item->reader, item->top.element, "the frame of a camera is not supported");
    return (mechanism_object){OBJECT_NONE, -1};
}

static void read_subject(const mjcf_item *item, mechanism_sensor *sensor) {
    static const object_spelling ways[] = {{"site", OBJECT_SITE, SITE_NAMES},
                                           {"joint", OBJECT_JOINT, JOINT_NAMES},
                                           {"tendon", OBJECT_TENDON, TENDON_NAMES},
                                           {"actuator", OBJECT_ACTUATOR, ACTUATOR_NAMES},
                                           {"body", OBJECT_BODY, BODY_NAMES}};
    mjcf_reader *r = item->reader;
    const xml_element *element = item->top.element;
    mechanism_object object = sensor->object = named_object(item, ways, COUNT_OF(ways));
    if (object.kind == OBJECT_NONE)
        REFUSE_FILE(r, element, "it names nothing to measure");
    bool wants_ball = sensor->kind == SENSOR_ballquat || sensor->kind == SENSOR_ballangvel;
    if (object.kind == OBJECT_JOINT &&
        dof_count_of(r->m->joints.at[object.index].kind) != (wants_ball ? 3 : 1))
        REFUSE_FILE(r, element, "its joint must be %s",
                    wants_ball ? "a ball" : "a hinge or a slide");
    if (object.kind == OBJECT_TENDON && !is_fixed_tendon(r, object.index))
        REFUSE_SENSORS(r, element, "spatial tendons are not supported");
}

/* Gives the width of one contact. */
static int read_contact_data(const mjcf_item *item, mechanism_sensor *sensor) {
    static const char *const fields[] = {"found",  "force",   "torque", "dist",  "pos",
                                         "normal", "tangent", "linvel", "angvel"};
    const char *written = item_text(item, "data");
    char *rest = arena_string(item->reader->memory, written ? written : "found");
    int width = 0;
    for (const char *word; (word = strsep(&rest, " \t\r\n"));) {
        int place = place_of_name(fields, COUNT_OF(fields), word);
        if (!*word)
            continue;
        if (place < 0 || sensor->contact_data >> place)
            REFUSE_FILE(item->reader, item->top.element,
                        "data takes found, force, torque, dist, pos, normal, tangent, linvel and "
                        "angvel, in that order");
        unsigned field = 1U << place;
        if (field > CONTACT_TANGENT && sensor->reduction == REDUCE_NET_FORCE)
            REFUSE_FILE(item->reader, item->top.element, "netforce gives no %s", word);
        sensor->contact_data |= field;
        width += field & (CONTACT_FOUND | CONTACT_DISTANCE) ? 1 : 3;
    }
    if (!width)
        REFUSE_FILE(item->reader, item->top.element, "its data is empty");
    return width;
}

static void read_contact_sensor(const mjcf_item *item, mechanism_sensor *sensor) {
    enum { MAX_SLOTS = 1024 };
    static const object_spelling first[] = {{"geom1", OBJECT_GEOM, GEOM_NAMES},
                                            {"body1", OBJECT_BODY, BODY_NAMES},
                                            {"subtree1", OBJECT_SUBTREE, BODY_NAMES},
                                            {"site", OBJECT_SITE, SITE_NAMES}},
                                 second[] = {{"geom2", OBJECT_GEOM, GEOM_NAMES},
                                             {"body2", OBJECT_BODY, BODY_NAMES},
                                             {"subtree2", OBJECT_SUBTREE, BODY_NAMES}};
    sensor->object = named_object(item, first, COUNT_OF(first));
    sensor->reference = named_object(item, second, COUNT_OF(second));
    sensor->reduction = item_keyword(item, "reduce", "none mindist maxforce netforce", REDUCE_NONE);
    sensor->contact_slots = item_integer(item, "num", 1);
    if (sensor->contact_slots < 1 || sensor->contact_slots > MAX_SLOTS)
        REFUSE_FILE(item->reader, item->top.element, "num must be from 1 to %d", MAX_SLOTS);
    sensor->width = sensor->contact_slots * read_contact_data(item, sensor);
    sensor->cutoff = 0;
}

static void read_sensor(const mjcf_item *item, mechanism_sensor *sensor) {
    mjcf_reader *r = item->reader;
    sensor->width = sensor_widths[sensor->kind];
    sensor->cutoff = item_magnitude(item, "cutoff", 0);
    if (sensor->kind == SENSOR_contact) {
        read_contact_sensor(item, sensor);
    } else if (strncmp(sensor_type_names[sensor->kind], "frame", strlen("frame")) == 0) {
        sensor->object = frame_object(item, "objtype", "objname");
        if (item_text(item, "reftype") || item_text(item, "refname"))
            sensor->reference = frame_object(item, "reftype", "refname");
    } else {
        read_subject(item, sensor);
    }
    if ((sensor->kind == SENSOR_contact || sensor->kind == SENSOR_touch) &&
        sensor->object.kind == OBJECT_SITE &&
        r->m->sites.at[sensor->object.index].kind == SHAPE_MESH)
        REFUSE_SENSORS(r, item->top.element, "a site that is a mesh is not supported");
    const char *late = first_nonzero(item, "delay interval");
    if (late)
        REFUSE_SENSORS(r, item->top.element, "%s is not supported", late);
}

void read_sensors(mjcf_reader *r) {
    mechanism *m = r->m;
    FOR_EACH_ENTRY(element, r, "sensor") {
        mjcf_item item = plain_item(r, element);
        int kind = place_of_name(sensor_type_names, SENSOR_KIND_COUNT, element->name);
        mechanism_sensor sensor = {declare_item(&item, SENSOR_NAMES), (sensor_kind)kind,
                                   .reference = {OBJECT_NONE, -1}, .first = m->sensor_width};
        if (kind < 0) {
            REFUSE_SENSORS(r, element, "the sensor <%s> is not supported", element->name);
            continue;
        }
        read_sensor(&item, &sensor);
        m->sensor_width += sensor.width;
        PUSH(r->lasting, m->sensors, sensor);
    }
}
