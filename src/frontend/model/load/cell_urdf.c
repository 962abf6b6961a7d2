/* Writing a cell as one URDF, for fitting spheres to all of it and for other programs. */
#include "frontend/model/load/cell.h"

#include "frontend/model/joint_limits.h"
#include "frontend/model/mesh/mesh_file.h"
#include "frontend/model/urdf/urdf.h"
#include "frontend/model/xml.h"
#include "util/number.h"
#include "util/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    arena *memory;
    const crocket_robot_options *options;
    text out;
    const char *source, *prefix; /* of the part that is being copied */
    hash_index materials;        /* the names that have been defined */
    const char *version;         /* the latest of the parts' */
} writer;

static bool is(const char *name, const char *other) {
    return strcmp(name, other) == 0;
}

typedef struct {
    const writer *w;
    const char *name;
} mesh_query;

static void locate_mesh(void *context) {
    mesh_query *query = context;
    arena *memory = query->w->memory;
    char *path = realpath(
        find_mesh(memory, &(mesh_search){.urdf_path = query->w->source}, query->name), NULL);
    if (!path)
        return;
    arena_defer(memory, free, path);
    query->name = arena_printf(memory, "file://%s", path);
}

/* A mesh that cannot be found keeps its name. */
static const char *mesh_name(const writer *w, const char *name) {
    mesh_query query = {w, name};
    crocket_status status = attempt(locate_mesh, &query);
    if (status != CROCKET_BAD_INPUT)
        raise_unless_ok(status);
    return query.name;
}

static const char *value_in_cell(const writer *w, const char *element, const char *attribute,
                                 const char *value) {
    if (is(attribute, "filename"))
        return mesh_name(w, value);
    bool is_name = is(attribute, "name")
                       ? is(element, "link") || is(element, "joint") || is(element, "material")
                       : is(attribute, "link") || is(attribute, "joint");
    return is_name && *value ? arena_printf(w->memory, "%s%s", w->prefix, value) : value;
}

/* What the options give for a limit of this joint, or null. */
static const char *given_limit(const writer *w, const xml_element *joint, crocket_limit_kind kind) {
    const char *name = value_in_cell(w, "joint", "name", xml_attribute(joint, "name"));
    for (size_t i = 0; i < w->options->limit_count; i++) {
        crocket_limit limit = w->options->limits[i];
        if (limit.kind == kind && is(limit.joint, name) && isfinite(limit.value))
            return arena_string(w->memory, spell_double(limit.value).text);
    }
    return NULL;
}

static bool gains_position_limits(const writer *w, const xml_element *joint) {
    return given_limit(w, joint, CROCKET_LOWER_LIMIT) || given_limit(w, joint, CROCKET_UPPER_LIMIT);
}

static bool gains_limits(const writer *w, const xml_element *element) {
    return !element->parent->parent && is(element->name, "joint") &&
           (gains_position_limits(w, element) || given_limit(w, element, CROCKET_VELOCITY_LIMIT) ||
            given_limit(w, element, CROCKET_EFFORT_LIMIT));
}

static void write_limits(writer *w, const xml_element *joint) {
    const xml_element *written = xml_child(joint, "limit");
    bool is_continuous = is(xml_attribute(joint, "type"), "continuous");
    text_add(&w->out, "    <limit");
    for (crocket_limit_kind kind = 0; kind <= CROCKET_EFFORT_LIMIT; kind++) {
        const char *value = given_limit(w, joint, kind);
        if (!value && (kind > CROCKET_UPPER_LIMIT || (written && !is_continuous)))
            value = xml_attribute(written, limit_names[kind]);
        else if (!value && (!is_continuous || gains_position_limits(w, joint)))
            value = kind == CROCKET_LOWER_LIMIT ? "-inf" : "inf";
        if (value)
            add_xml_attribute(&w->out, limit_names[kind], value);
    }
    text_add(&w->out, "/>\n");
}

static void copy_element(writer *w, const xml_element *element, int depth) {
    bool is_narrowed = gains_limits(w, element);
    text_printf(&w->out, "%*s<%s", 2 * depth, "", element->name);
    for (const char **pair = element->attributes; *pair; pair += 2) {
        bool gains_stops = is_narrowed && is(pair[0], "type") && is(pair[1], "continuous") &&
                           gains_position_limits(w, element);
        add_xml_attribute(&w->out, pair[0],
                          gains_stops ? "revolute"
                                      : value_in_cell(w, element->name, pair[0], pair[1]));
    }
    text_add(&w->out, element->first_child ? ">\n" : "/>\n");
    FOR_EACH_CHILD (child, element)
        if (!strpbrk(child->name, ":&") && !(is_narrowed && is(child->name, "limit")))
            copy_element(w, child, depth + 1);
    if (is_narrowed)
        write_limits(w, element);
    if (element->first_child)
        text_printf(&w->out, "%*s</%s>\n", 2 * depth, "", element->name);
}

/* urdfdom refuses two of one name. */
static bool is_new_material(writer *w, const xml_element *element) {
    const char *name = is(element->name, "material") ? xml_attribute(element, "name") : NULL;
    if (!name)
        return false;
    uint64_t hash = hash_string(0, value_in_cell(w, "material", "name", name));
    hash_probe probe = hash_find(&w->materials, hash);
    if (hash_next(&probe))
        return false;
    hash_insert(w->memory, &w->materials, hash, 0);
    return true;
}

static void copy_child(const xml_element *element, void *context) {
    if (is(element->name, "link") || is(element->name, "joint") ||
        is_new_material(context, element))
        copy_element(context, element, 1);
}

static void copy_part(writer *w, const robot_description *part, const char *prefix) {
    w->source = part->source;
    w->prefix = prefix ? prefix : "";
    xml_request request = {part->source, &(warning_sink){0}, NULL, copy_child, .context = w};
    const char *version =
        xml_attribute(xml_read(w->memory, part->bytes, part->length, &request).root, "version");
    if (version && (!w->version || strcmp(version, w->version) > 0))
        w->version = version;
}

static void write_link(writer *w, const char *name) {
    text_add(&w->out, "  <link");
    add_xml_attribute(&w->out, "name", name);
    text_add(&w->out, "/>\n");
}

static void write_triple(writer *w, const char *attribute, const double values[3]) {
    text_printf(&w->out, " %s=\"", attribute);
    for (int i = 0; i < 3; i++)
        text_printf(&w->out, "%s%s", spell_double(values[i] + 0.0).text, i < 2 ? " " : "\"");
}

static void write_weld(writer *w, const char *name, const char *parent, const char *child,
                       pose origin) {
    text_add(&w->out, "  <joint");
    add_xml_attribute(&w->out, "name", name);
    text_add(&w->out, " type=\"fixed\">\n    <parent");
    add_xml_attribute(&w->out, "link", parent);
    text_add(&w->out, "/>\n    <child");
    add_xml_attribute(&w->out, "link", child);
    text_add(&w->out, "/>\n    <origin");
    double rpy[3];
    rpy_of_pose(origin, rpy);
    write_triple(w, "xyz", origin.translation);
    write_triple(w, "rpy", rpy);
    text_add(&w->out, "/>\n  </joint>\n");
}

/* URDF has one root, which is the world's frame. */
static void write_world(writer *w, const robot_description *file) {
    int roots = 0;
    for (uint32_t l = 0; l < file->links.count; l++)
        roots += file->links.at[l].parent_joint < 0;
    pose base = file->links.at[file->root].in_world;
    double rpy[3];
    rpy_of_pose(base, rpy);
    if (roots == 1 && are_zero(base.translation, 3) && are_zero(rpy, 3))
        return;
    const char *world = unused_name(file, "world");
    write_link(w, world);
    for (const link_description *link = file->links.at; link < file->links.at + file->links.count;
         link++)
        if (link->parent_joint < 0)
            write_weld(w, unused_name(file, arena_printf(w->memory, "%s_mount", link->id.name)),
                       world, link->id.name, link->in_world);
}

static text write_cell(const robot_description *file, const crocket_robot_options *options) {
    writer w = {file->memory, options, .out = text_new(file->memory)};
    copy_part(&w, file, NULL);
    for (size_t i = 0; i < options->mount_count; i++)
        copy_part(&w, file->mounts.at[i], options->mounts[i].prefix);
    for (size_t i = 0; i < options->tool_count; i++)
        write_link(&w, options->tools[i].name);
    for (const joint_description *joint = file->joints.at;
         joint < file->joints.at + file->joints.count; joint++)
        if (!joint->id.line)
            write_weld(&w, joint->id.name, file->links.at[joint->parent].id.name, joint->child_name,
                       joint->origin);
    write_world(&w, file);

    text whole = text_new(file->memory);
    text_add(&whole, "<?xml version=\"1.0\"?>\n<robot");
    add_xml_attribute(&whole, "name", file->name);
    if (w.version)
        add_xml_attribute(&whole, "version", w.version);
    text_printf(&whole, ">\n%s</robot>\n", w.out.chars);
    return whole;
}

static void refuse_mjcf(const robot_description *file) {
    for (uint32_t i = 0; i <= file->mounts.count; i++) {
        const robot_description *part = i ? file->mounts.at[i - 1] : file;
        if (part->mechanism)
            raise_error(CROCKET_UNSUPPORTED,
                        "%s: an MJCF cannot be written as URDF, which would lose much of it",
                        part->source);
    }
}

crocket_status crocket_cell_urdf(const char *path, const char *urdf, size_t length,
                                 const crocket_robot_options *options, char **cell) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(cell, "cell");
    *cell = NULL;
    require_argument(urdf ? urdf : path, "path");
    crocket_robot_options known;
    READ_OPTIONS(known, options);
    warning_sink warnings = {known.warn, known.warn_context};
    const char *source = path ? path : "URDF";
    robot_description *file = read_description(
        work.scratch, open_model_files(work.scratch, known.files, known.file_count), source, urdf,
        length, &warnings);
    assemble_cell(file, &known);
    refuse_mjcf(file);
    resolve_limits(file, resolve_drives(file, NULL, 0), &known); /* which refuses a widening */
    if (file->defects.count) /* the copy would hide some, such as a macro call */
        raise_error(CROCKET_BAD_INPUT, "%s", file->defects.at->message);
    text whole = write_cell(file, &known);
    *cell = text_hand_over(&whole);
    return job_finish();
}
