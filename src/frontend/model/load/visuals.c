/* Reads the shapes that show a robot's links, with their colours and their meshes. */
#include "frontend/model/load/cell.h"

#include "frontend/model/mesh/mesh_file.h"
#include "frontend/model/mjcf/mjcf.h"
#include "frontend/model/urdf/element.h"
#include "util/options.h"

#include <math.h>
#include <string.h>

struct crocket_visuals {
    arena *memory;
    VECTOR(crocket_visual_info) shapes;
};

typedef struct {
    const char *name;
    double color[4];
} material;

typedef struct {
    arena *scratch;
    crocket_visuals *result;
    robot_description file; /* only for the place in a message */
    mesh_reader meshes;
    int link_count;
    VECTOR(material) materials;
    hash_index material_index;
    VECTOR(const char *) material_names; /* of each shape, or null */
} reader;

static bool read_color(const xml_element *element, double color[4]) {
    const xml_element *given = element ? xml_child(element, "color") : NULL;
    const char *rgba = xml_attribute(given, "rgba");
    if (!rgba || parse_numbers(rgba, 4, false, color))
        return false;
    for (int i = 0; i < 4; i++)
        color[i] = fmin(fmax(color[i], 0), 1);
    return true;
}

static const material *find_material(const reader *r, const char *name) {
    for (hash_probe probe = hash_find(&r->material_index, hash_string(0, name)); hash_next(&probe);)
        if (strcmp(r->materials.at[probe.id].name, name) == 0)
            return &r->materials.at[probe.id];
    return NULL;
}

/* Gives its name, or null. The first colour of a name holds wherever that name has none. */
static const char *note_material(reader *r, const xml_element *element) {
    const char *name = xml_attribute(element, "name");
    if (!name || !*name)
        return NULL;
    material defined = {.name = arena_string(r->scratch, name)};
    if (!find_material(r, name) && read_color(element, defined.color)) {
        hash_insert(r->scratch, &r->material_index, hash_string(0, name), r->materials.count);
        PUSH(r->scratch, r->materials, defined);
    }
    return defined.name;
}

static void apply_materials(const reader *r) {
    for (uint32_t i = 0; i < r->material_names.count; i++) {
        crocket_visual_info *visual = &r->result->shapes.at[i];
        const char *name = r->material_names.at[i];
        const material *found = name && !visual->has_color ? find_material(r, name) : NULL;
        if (found) {
            memcpy(visual->color, found->color, sizeof visual->color);
            visual->has_color = true;
        }
    }
}

typedef struct {
    reader *r;
    crocket_visual_info *visual;
    arena *scratch;
} mesh_query;

static void set_corners(arena *memory, crocket_visual_info *visual, triangle_list triangles) {
    size_t count = 9 * (size_t)triangles.count;
    float *corners = NEW(memory, float, count);
    for (size_t i = 0; i < count; i++)
        corners[i] = (float)triangles.at[i / 9].corners[i / 3 % 3].at[i % 3];
    visual->corners = corners;
    visual->triangle_count = triangles.count;
}

static void read_corners(void *context) {
    const mesh_query *query = context;
    crocket_visual_info *visual = query->visual;
    set_corners(
        query->r->result->memory, visual,
        read_mesh(query->scratch, &query->r->meshes, visual->shape.mesh, visual->shape.scale));
}

static void add_mesh(reader *r, crocket_visual_info *visual) {
    mesh_query query = {r, visual, arena_child(r->scratch)};
    crocket_status status = attempt(read_corners, &query);
    arena_destroy(query.scratch);
    if (status != CROCKET_BAD_INPUT && status != CROCKET_UNSUPPORTED) {
        raise_unless_ok(status);
        return;
    }
    visual->shape.geometry = CROCKET_UNREADABLE;
    visual->shape.problem = arena_string(r->result->memory, error_message());
}

/* Whether it could be read. */
static bool add_shape(reader *r, const char *link, crocket_collider_info shape,
                      const xml_element *paint) {
    arena *memory = r->result->memory;
    crocket_visual_info visual = {link, .shape = shape};
    visual.shape.mesh = shape.mesh ? arena_string(memory, shape.mesh) : NULL;
    visual.shape.problem = shape.problem ? arena_string(memory, shape.problem) : NULL;
    visual.has_color = read_color(paint, visual.color);
    if (shape.geometry == CROCKET_MESH)
        add_mesh(r, &visual);
    const char *material_name = note_material(r, paint);
    PUSH(r->scratch, r->material_names, material_name);
    PUSH(memory, r->result->shapes, visual);
    return !visual.shape.problem;
}

static void read_link(reader *r, const xml_element *element, const char *name) {
    reading_context in = {&r->file,
                          {element->name, name, element->line, r->file.source},
                          .link = r->link_count++,
                          .joint = -1};
    bool is_shown = false;
    FOR_EACH_CHILD (child, element)
        if (strcmp(child->name, "visual") == 0)
            is_shown |= add_shape(r, name, read_collider(&in, child), xml_child(child, "material"));
    FOR_EACH_CHILD (child, element) {
        if (is_shown || strcmp(child->name, "collision") != 0)
            continue;
        crocket_collider_info shape = read_collider(&in, child);
        if (shape.geometry != CROCKET_SPHERE)
            add_shape(r, name, shape, NULL);
    }
}

static void read_child(const xml_element *element, void *context) {
    reader *r = context;
    const char *name = xml_attribute(element, "name");
    if (strcmp(element->name, "material") == 0)
        note_material(r, element);
    else if (strcmp(element->name, "link") == 0 && name)
        read_link(r, element, arena_string(r->result->memory, name));
}

static crocket_visuals *read_visuals(arena *scratch, const char *source, text urdf,
                                     const crocket_visuals_options *options) {
    static const char *const wanted[] = {"link",     "visual", "collision", "origin", "geometry",
                                         "sphere",   "box",    "capsule",   "mesh",   "cylinder",
                                         "material", "color",  NULL};
    static const warning_sink silent = {0};
    for (size_t i = 0; i < options->package_path_count; i++)
        require_argument(options->package_paths ? options->package_paths[i] : NULL,
                         "package_paths");
    arena *memory = job_result_arena();
    mesh_search search = {source, options->package_paths,
                          .package_path_count = options->package_path_count};
    reader r = {
        scratch, NEW(memory, crocket_visuals, 1),
        .file = {.memory = scratch, .source = arena_string(memory, source), .warnings = &silent},
        .meshes = {.memory = scratch, .search = search, .triangle_room = CROCKET_MAX_TRIANGLES}};
    r.result->memory = memory;
    xml_read(scratch, urdf.chars, urdf.length,
             &(xml_request){source, &silent, wanted, read_child, .context = &r});
    if (!r.link_count)
        raise_error(CROCKET_BAD_INPUT, "%s: the robot has no links", source);
    apply_materials(&r);
    return r.result;
}

static void keep_geom(const crocket_visual_info *shown, triangle_list triangles, void *context) {
    crocket_visuals *result = context;
    crocket_visual_info visual = *shown;
    const char **texts[] = {&visual.link, &visual.shape.mesh, &visual.shape.problem,
                            &visual.shape.file};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = *texts[i] ? arena_string(result->memory, *texts[i]) : NULL;
    if (triangles.count)
        set_corners(result->memory, &visual, triangles);
    PUSH(result->memory, result->shapes, visual);
}

static crocket_visuals *read_mjcf_visuals(arena *scratch, const char *source, text contents,
                                          const crocket_visuals_options *options) {
    static const warning_sink silent = {0};
    crocket_visuals *result = NEW(job_result_arena(), crocket_visuals, 1);
    result->memory = job_result_arena();
    model_files *files = open_model_files(scratch, options->files, options->file_count);
    mjcf_visuals(mjcf_read(scratch, files, contents, source, &silent), keep_geom, result);
    return result;
}

crocket_status crocket_visuals_load(const char *path, const char *urdf, size_t length,
                                    const crocket_visuals_options *options,
                                    crocket_visuals **visuals) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(visuals, "visuals");
    *visuals = NULL;
    require_argument(urdf ? urdf : path, "path");
    crocket_visuals_options known;
    READ_OPTIONS(known, options);
    const char *source = path ? path : "URDF";
    text contents = contents_of(work.scratch, source, urdf, length);
    *visuals = (is_mjcf(work.scratch, contents, source) ? read_mjcf_visuals : read_visuals)(
        work.scratch, source, contents, &known);
    return job_finish();
}

void crocket_visuals_destroy(crocket_visuals *visuals) {
    if (visuals)
        arena_destroy(visuals->memory);
}

const crocket_visual_info *crocket_visuals_shape(const crocket_visuals *visuals, int index) {
    return index >= 0 && (uint32_t)index < visuals->shapes.count ? &visuals->shapes.at[index]
                                                                 : NULL;
}
