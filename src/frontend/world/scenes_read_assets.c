/* The meshes, clouds and grids of a scene file. Each is prepared once, and each file read once. */
#include "frontend/world/scenes_read.h"

#include "frontend/model/mesh/mesh_file.h"
#include "util/file.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

/* ---- What has been made ---- */

/* Obstacles with equal keys share an asset. */
typedef struct made_asset {
    const char *key;
    size_t length;
    const crocket_asset *asset;
} made_asset;

static const crocket_asset *recall(const asset_shelf *shelf, text key) {
    uint64_t hash = hash_bytes(0, key.chars, key.length);
    for (hash_probe probe = hash_find(&shelf->by_key, hash); hash_next(&probe);) {
        const made_asset *own = &shelf->made.at[probe.id];
        if (own->length == key.length && memcmp(own->key, key.chars, key.length) == 0)
            return own->asset;
    }
    return NULL;
}

static void remember(asset_shelf *shelf, text key, const crocket_asset *asset) {
    made_asset made = {arena_copy(shelf->memory, key.chars, key.length, 1), key.length, asset};
    hash_insert(shelf->memory, &shelf->by_key, hash_bytes(0, key.chars, key.length),
                PUSH(shelf->memory, shelf->made, made));
}

/* ---- One obstacle's keys ---- */

typedef struct {
    asset_shelf *shelf;
    source from;
    arena *scratch;
    crocket_geometry geometry;
    crocket_asset_options options;
    double half_extents[3];
    const char *path; /* or else the arrays */
    const float *vertices;
    const uint32_t *faces;
    size_t vertex_count, face_count;
    crocket_asset *result;
} order;

static void keep_warning(const char *message, void *context) {
    const order *o = context;
    crocket_scenes *scenes = o->shelf->scenes;
    const char *kept = arena_printf(scenes->memory, "%s: %s", o->from.place, message);
    PUSH(scenes->memory, scenes->warnings, kept);
}

static bool is_interrupted(void *context) {
    const asset_shelf *shelf = ((const order *)context)->shelf;
    return shelf->is_interrupted && shelf->is_interrupted(shelf->context);
}

static void read_options(order *o) {
    double *scale = o->options.scale;
    o->options = (crocket_asset_options){.size = sizeof o->options,
                                         .scale = {1, 1, 1},
                                         .is_interrupted = is_interrupted,
                                         .warn = keep_warning,
                                         .warn_context = o};
    given_numbers(o->from, "scale", 3, scale);
    if (scale[0] == 0 && scale[1] == 0 && scale[2] == 0)
        raise_error(CROCKET_BAD_INPUT, "%s: its scale is zero", o->from.place);
    if (given_numbers(o->from, "voxel", 1, &o->options.voxel) && !(o->options.voxel > 0))
        raise_error(CROCKET_BAD_INPUT, "%s: \"voxel\" must be above zero", o->from.place);
}

/* A null is a NaN. The result has three for each of `*count`. */
static const double *read_triples(const order *o, const char *key, size_t *count) {
    const cJSON *list = given_member(o->from, key), *row;
    if (!list)
        raise_error(CROCKET_BAD_INPUT, "%s: it has neither \"file\" nor \"%s\"", o->from.place,
                    key);
    bool fits = cJSON_IsArray(list);
    *count = (size_t)cJSON_GetArraySize(list);
    double *values = NEW(o->scratch, double, 3 * *count), *next = values;
    cJSON_ArrayForEach (row, list) {
        fits &= cJSON_IsArray(row) && cJSON_GetArraySize(row) == 3;
        for (const cJSON *item = row->child; fits && item; item = item->next) {
            fits = cJSON_IsNumber(item) || cJSON_IsNull(item);
            *next++ = cJSON_GetNumberValue(item);
        }
    }
    if (!fits)
        raise_error(CROCKET_BAD_INPUT, "%s: \"%s\" must be a list of lists of 3 numbers",
                    o->from.place, key);
    return values;
}

/* What is too large for a float stays finite, and so is refused rather than skipped. */
static void read_vertices(order *o, const char *key) {
    const double *values = read_triples(o, key, &o->vertex_count);
    float *vertices = NEW(o->scratch, float, 3 * o->vertex_count);
    for (size_t i = 0; i < 3 * o->vertex_count; i++)
        vertices[i] =
            (float)(isfinite(values[i]) ? fmax(-FLT_MAX, fmin(FLT_MAX, values[i])) : values[i]);
    o->vertices = vertices;
}

static void read_faces(order *o) {
    const double *values = read_triples(o, "faces", &o->face_count);
    uint32_t *faces = NEW(o->scratch, uint32_t, 3 * o->face_count);
    for (size_t i = 0; i < 3 * o->face_count; i++) {
        if (!(values[i] >= 0 && values[i] < (double)o->vertex_count) ||
            values[i] != floor(values[i]))
            raise_error(CROCKET_BAD_INPUT, "%s: face %zu names %g, which is none of %zu vertices",
                        o->from.place, i / 3, values[i], o->vertex_count);
        faces[i] = (uint32_t)values[i];
    }
    o->faces = faces;
}

/* ---- Making ---- */

static void make_asset(void *context) {
    order *o = context;
    arena *owner = o->shelf->memory;
    if (o->geometry == CROCKET_GRID)
        o->result = asset_create_grid(owner, o->half_extents, o->options.voxel);
    else if (o->geometry == CROCKET_MESH)
        o->result = o->vertices ? asset_from_mesh(owner, o->vertices, o->vertex_count, o->faces,
                                                  o->face_count, &o->options)
                                : asset_load_mesh(owner, o->path, &o->options);
    else
        o->result = o->vertices
                        ? asset_from_points(owner, o->vertices, o->vertex_count, &o->options)
                        : asset_load_points(owner, o->path, &o->options);
}

static crocket_asset *make(order *o) {
    if (is_interrupted(o)) /* each of many small ones ends before it would ask */
        raise_error(CROCKET_INTERRUPTED, "%s: reading was interrupted", o->from.place);
    crocket_status status = attempt(make_asset, o);
    if (status != CROCKET_OK) {
        const char *cause = arena_string(o->scratch, error_message());
        if (o->path && !strstr(cause, o->path))
            cause = arena_printf(o->scratch, "%s: %s", o->path, cause);
        raise_error(status == CROCKET_BAD_USAGE ? CROCKET_BAD_INPUT : status, "%s: %s",
                    o->from.place, cause);
    }
    o->shelf->rows += o->result->info.rows;
    if (o->shelf->rows > CROCKET_MAX_SCENE_ROWS)
        raise_error(CROCKET_BAD_INPUT, "%s: with it, the assets pass the limit of 2^24 rows",
                    o->from.place);
    return o->result;
}

static text start_key(const order *o, const char *kind) {
    text key = text_new(o->scratch);
    text_printf(&key, "%s %d ", kind, (int)o->geometry);
    return key;
}

static void add_options(text *key, const crocket_asset_options *options) {
    text_append(key, (const char *)options->scale, sizeof options->scale);
    text_append(key, (const char *)&options->voxel, sizeof options->voxel);
}

static const crocket_asset *asset_of_arrays(order *o) {
    read_vertices(o, o->geometry == CROCKET_MESH ? "vertices" : "points");
    text key = start_key(o, "arrays");
    if (o->geometry == CROCKET_MESH) {
        read_faces(o);
        text_printf(&key, "%zu ", o->face_count);
        text_append(&key, (const char *)o->faces, o->face_count * sizeof(uint32_t[3]));
    }
    text_append(&key, (const char *)o->vertices, o->vertex_count * sizeof(float[3]));
    add_options(&key, &o->options);
    const crocket_asset *asset = recall(o->shelf, key);
    if (!asset)
        remember(o->shelf, key, asset = make(o));
    return asset;
}

/* The same for every spelling of the path. */
static text key_of_file(const order *o) {
    struct stat status;
    if (stat(o->path, &status) != 0)
        raise_error(CROCKET_BAD_INPUT, "%s: %s: cannot read: %s", o->from.place, o->path,
                    strerror(errno));
    if (!S_ISREG(status.st_mode))
        raise_error(CROCKET_BAD_INPUT, "%s: %s: it is not a regular file", o->from.place, o->path);
    text key = start_key(o, "file");
    text_printf(&key, "%ju %ju ", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    if (has_extension(o->path, "dae zae")) /* whether its unit applies depends on the scale */
        text_printf(&key, "%a %a %a ", o->options.scale[0], o->options.scale[1],
                    o->options.scale[2]);
    return key;
}

/* For another scale or voxel of a file that has been read. */
static const crocket_asset *make_from_earlier(order *o, const crocket_asset_info *earlier) {
    o->vertices = earlier->vertices;
    o->vertex_count = earlier->vertex_count;
    o->faces = earlier->faces;
    o->face_count = earlier->face_count;
    crocket_asset *asset = make(o);
    asset->info.file = arena_string(asset->memory, earlier->file);
    return asset;
}

static const crocket_asset *asset_of_file(order *o, const char *name) {
    if (!name || !*name)
        raise_error(CROCKET_BAD_INPUT, "%s: \"file\" must be a path", o->from.place);
    static const char *const arrays[] = {"vertices", "faces", "points"};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        if (given_member(o->from, arrays[i]))
            raise_error(CROCKET_BAD_INPUT, "%s: it has both \"file\" and \"%s\"", o->from.place,
                        arrays[i]);
    o->path = *name == '/' ? name : arena_printf(o->scratch, "%s%s", o->shelf->folder, name);
    text of_file = key_of_file(o), key = text_new(o->scratch);
    text_add(&key, of_file.chars);
    add_options(&key, &o->options);
    const crocket_asset *asset = recall(o->shelf, key), *earlier = recall(o->shelf, of_file);
    if (asset)
        return asset;
    asset = earlier ? make_from_earlier(o, &earlier->info) : make(o);
    remember(o->shelf, key, asset);
    if (!earlier)
        remember(o->shelf, of_file, asset);
    return asset;
}

/* Cameras fill each grid with something else, so only an id makes two grids one. */
static const crocket_asset *grid_of(order *o) {
    if (!given_numbers(o->from, "half_extents", 3, o->half_extents))
        raise_error(CROCKET_BAD_INPUT, "%s: it has no \"half_extents\"", o->from.place);
    if (o->options.voxel == 0)
        raise_error(CROCKET_BAD_INPUT, "%s: it has no \"voxel\"", o->from.place);
    double id;
    if (!given_numbers(o->from, "id", 1, &id))
        return make(o);
    text key = start_key(o, "id");
    text_printf(&key, "%a", id + 0.0);
    const crocket_asset *grid = recall(o->shelf, key);
    if (!grid)
        remember(o->shelf, key, grid = make(o));
    for (int i = 0; i < 3; i++)
        if (grid->info.high[i] != o->half_extents[i] || grid->info.voxel != o->options.voxel)
            raise_error(CROCKET_BAD_INPUT, "%s: an earlier grid has its \"id\", but other sizes",
                        o->from.place);
    return grid;
}

const crocket_asset *read_asset(asset_shelf *shelf, source from, crocket_geometry geometry) {
    order o = {shelf, from, arena_child(shelf->memory), .geometry = geometry};
    read_options(&o);
    const cJSON *file = given_member(from, "file");
    const crocket_asset *asset = geometry == CROCKET_GRID ? grid_of(&o)
                                 : file ? asset_of_file(&o, cJSON_GetStringValue(file))
                                        : asset_of_arrays(&o);
    arena_destroy(o.scratch);
    return asset;
}
