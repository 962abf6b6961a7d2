/* The keys by which a scene file gives a mesh, a cloud or a grid. One that has no file is written
 * inline if it is small, and otherwise gets a file. */
#include "frontend/world/scenes_write.h"

#include "util/file.h"
#include "util/number.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Vertices and faces: of one asset, times the obstacles that repeat them; and of a whole file. */
enum { MOST_INLINE_ROWS = 4096, MOST_INLINE_ROWS_IN_FILE = 1 << 18 };

/* ---- Files ---- */

/* The way from a real folder, which ends in a slash. A path that shares only the root stays. */
static const char *relative_path(arena *memory, const char *folder, const char *path) {
    size_t shared = 0;
    for (size_t i = 0; folder[i] && folder[i] == path[i]; i++)
        if (folder[i] == '/')
            shared = i + 1;
    if (shared <= 1 && folder[1])
        return path;
    text out = text_new(memory);
    for (const char *c = folder + shared; *c; c++)
        text_add(&out, *c == '/' ? "../" : "");
    text_add(&out, path + shared);
    return out.chars;
}

static const char *real_folder_of(arena *memory, const char *path) {
    char *real = realpath(folder_of(memory, path), NULL);
    if (!real)
        raise_error(CROCKET_BAD_INPUT, "%s: cannot write: %s", path, strerror(errno));
    arena_defer(memory, free, real);
    return real[1] ? arena_printf(memory, "%s/", real) : "/";
}

static text as_ply(arena *memory, const crocket_asset_info *info) {
    text out = text_new(memory);
    text_printf(&out,
                "ply\nformat binary_%s_endian 1.0\nelement vertex %zu\n"
                "property float x\nproperty float y\nproperty float z\n",
                __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "little" : "big", info->vertex_count);
    if (info->face_count)
        text_printf(&out, "element face %zu\nproperty list uchar int vertex_indices\n",
                    info->face_count);
    text_add(&out, "end_header\n");
    text_append(&out, (const char *)info->vertices, info->vertex_count * sizeof(float[3]));
    for (size_t f = 0; f < info->face_count; f++) {
        text_append(&out, "\3", 1);
        text_append(&out, (const char *)(info->faces + 3 * f), sizeof(uint32_t[3]));
    }
    return out;
}

/* The name follows from the contents, so no file that an older scene file needs is changed. */
static const char *companion_name(const asset_writer *w, const crocket_asset_info *info) {
    uint64_t hash = hash_bytes(0, info->vertices, info->vertex_count * sizeof(float[3]));
    hash = hash_bytes(hash, info->faces, info->face_count * sizeof(uint32_t[3]));
    return arena_printf(w->memory, "%s-%016" PRIx64 ".ply", obstacle_types[info->geometry], hash);
}

void write_companions(const asset_writer *w) {
    for (uint32_t i = 0; i < w->companions.count; i++) {
        arena *scratch = arena_child(w->memory);
        text ply = as_ply(scratch, w->companions.at[i].info);
        write_file_atomically(scratch, w->companions.at[i].path, ply.chars, ply.length);
        arena_destroy(scratch);
    }
}

/* ---- Keys ---- */

/* The reader rounds a double, which for a few short spellings is not the float that they name. */
static number_text spell_coordinate(float value) {
    number_text digits = spell_float(value);
    double read;
    bool is_exact = parse_decimal(digits.text, strlen(digits.text), &read) && (float)read == value;
    return is_exact ? digits : spell_double(value);
}

static void add_arrays(text *out, const crocket_asset_info *info) {
    text_printf(out, ", \"%s\": [", info->geometry == CROCKET_MESH ? "vertices" : "points");
    for (const float *v = info->vertices; v < info->vertices + 3 * info->vertex_count; v += 3)
        text_printf(out, "%s[%s, %s, %s]", v > info->vertices ? ", " : "",
                    spell_coordinate(v[0]).text, spell_coordinate(v[1]).text,
                    spell_coordinate(v[2]).text);
    text_add(out, info->geometry == CROCKET_MESH ? "], \"faces\": [" : "");
    for (size_t f = 0; f < info->face_count; f++)
        text_printf(out, "%s[%" PRIu32 ", %" PRIu32 ", %" PRIu32 "]", f ? ", " : "",
                    info->faces[3 * f], info->faces[3 * f + 1], info->faces[3 * f + 2]);
    text_add(out, "]");
}

/* A file that has gone since it was read counts as none. */
static void add_source(text *out, asset_writer *w, const placed_asset *own) {
    const crocket_asset_info *info = &own->span.asset->info;
    size_t rows = own->uses * (info->vertex_count + info->face_count);
    const char *name;
    if (is_regular_file(info->file)) {
        refuse_to_replace_input(w->path, info->file, "the file of an obstacle");
        name = w->folder ? relative_path(w->memory, w->folder, info->file) : info->file;
    } else if (w->folder &&
               (rows > MOST_INLINE_ROWS || w->inline_rows + rows > MOST_INLINE_ROWS_IN_FILE)) {
        name = companion_name(w, info);
        companion file = {info, arena_printf(w->memory, "%s%s", w->folder, name)};
        PUSH(w->memory, w->companions, file);
    } else {
        w->inline_rows += rows;
        if (w->inline_rows > MAX_JSON_VALUES / 4)
            raise_error(
                CROCKET_BAD_INPUT,
                "%s: the assets are too large for JSON, and a stream has no folder for them",
                w->path);
        add_arrays(out, info);
        return;
    }
    text_add(out, ", \"file\": ");
    add_json_string(out, name);
}

static const char *spell_keys(asset_writer *w, const placed_asset *own) {
    const crocket_asset_info *info = &own->span.asset->info;
    text out = text_new(w->memory);
    if (info->geometry == CROCKET_GRID)
        add_json_numbers(&out, "half_extents", info->high, 3);
    else
        add_source(&out, w, own);
    if (info->scale[0] != 1 || info->scale[1] != 1 || info->scale[2] != 1)
        add_json_numbers(&out, "scale", info->scale, 3);
    if (info->voxel > 0)
        add_json_numbers(&out, "voxel", &info->voxel, 1);
    if (info->geometry == CROCKET_GRID && own->uses > 1)
        text_printf(&out, ", \"id\": %" PRIu32, w->shared_grids++);
    return out.chars;
}

asset_writer asset_writer_new(arena *memory, const asset_room *room, const char *path) {
    return (asset_writer){memory, room, path,
                          has_folder(path) ? real_folder_of(memory, path) : NULL,
                          .keys = NEW(memory, const char *, room->count)};
}

const char *asset_keys(asset_writer *w, const crocket_asset *asset) {
    const placed_asset *own = room_find(w->room, asset);
    const char **keys = &w->keys[own - w->room->placed];
    if (!*keys)
        *keys = spell_keys(w, own);
    return *keys;
}
