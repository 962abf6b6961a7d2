/* Reads the sections of an MJCF file, each after those that it can refer to. */
#include "frontend/model/mjcf/reader.h"

bool is_mjcf(arena *memory, text file, const char *source) {
    return xml_has_root(memory, file, source, "mujoco");
}

static void read_assets(mjcf_reader *r) {
    FOR_EACH_ENTRY(element, r, "asset") {
        if (is_named(element, "mesh"))
            declare_mesh(r, element);
        else if (is_named(element, "hfield"))
            read_height_field(r, element);
        else if (is_named(element, "material"))
            declare_as(r, MATERIAL_NAMES, element, xml_attribute(element, "name"));
    }
    FOR_EACH_ENTRY(element, r, "deformable")
    if (is_named(element, "flex"))
        REFUSE_SIMULATION(r, element, "deformable bodies are not supported");
}

static void note_geom(mjcf_reader *r, name_table *table, const xml_element *element,
                      const char *attribute) {
    const char *name = xml_attribute(element, attribute);
    if (name)
        add_to_names(r->memory, table, (declaration){name, element});
}

static bool is_of_geom(const xml_element *sensor, const char *attribute) {
    const char *type = xml_attribute(sensor, attribute);
    return type && strcmp(type, "geom") == 0;
}

/* These geoms do more than show, whatever their contype and conaffinity. */
static void find_used_geoms(mjcf_reader *r) {
    FOR_EACH_ENTRY(pair, r, "contact") {
        note_geom(r, &r->paired_geoms, pair, "geom1");
        note_geom(r, &r->paired_geoms, pair, "geom2");
    }
    FOR_EACH_ENTRY(sensor, r, "sensor") {
        note_geom(r, &r->sensed_geoms, sensor, "geom1");
        note_geom(r, &r->sensed_geoms, sensor, "geom2");
        if (is_of_geom(sensor, "objtype"))
            note_geom(r, &r->sensed_geoms, sensor, "objname");
        if (is_of_geom(sensor, "reftype"))
            note_geom(r, &r->sensed_geoms, sensor, "refname");
    }
}

robot_description *mjcf_read(arena *memory, model_files *files, text contents, const char *source,
                             const warning_sink *warnings) {
    arena *lasting = files->memory;
    mjcf_reader *r = NEW(memory, mjcf_reader, 1);
    *r = (mjcf_reader){memory, lasting, NEW(memory, robot_description, 1),
                       mechanism_create(lasting), .files = files};
    *r->file = (robot_description){memory,
                                   source,
                                   .bytes = contents.chars,
                                   .length = contents.length,
                                   .warnings = warnings,
                                   .mechanism = r->m,
                                   .mjcf = r};
    read_document(r, contents);
    check_schema(r);
    read_compiler(r);
    expand_replicas(r);
    read_option_sections(r);
    read_default_classes(r);
    read_assets(r);
    find_used_geoms(r);
    read_bodies(r);
    read_contact_section(r);
    read_tendons(r);
    read_equalities(r);
    read_actuators(r);
    apply_spring_dampers(r);
    read_sensors(r);
    read_keyframes(r);
    describe_as_links(r);
    apply_flags(r);
    if (r->m->sensor_refusal) {
        r->m->sensors.count = 0;
        r->m->sensor_width = 0;
    }
    return r->file;
}
