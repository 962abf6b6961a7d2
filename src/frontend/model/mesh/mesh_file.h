/* From the file name in a <mesh> to its triangles. */
#pragma once

#include "frontend/model/mesh/mesh.h"
#include "util/text.h"

/* ---- mesh_path.c ---- */

typedef struct {
    const char *urdf_path;
    const char *const *package_paths;
    size_t package_path_count;
    bool takes_no_paths; /* the user has no way to give any */
} mesh_search;

/* The path of a file that exists. docs/spheres.md gives the rules. */
const char *find_mesh(arena *memory, const mesh_search *search, const char *name);

/* The package.xml by which find_mesh may have found `path` for that name, or null. */
const char *manifest_of(arena *memory, const char *name, const char *path);

/* ---- mesh_import.c ---- */

typedef struct {
    arena *memory; /* for the paths and the remark */
    mesh_search search;
    size_t triangle_room;        /* what is left of CROCKET_MAX_TRIANGLES */
    VECTOR(const char *) inputs; /* the path of every file that was read */
    const char *remark;          /* what the user should know of the last mesh, or null */
} mesh_reader;

/* In metres, and scaled. There are no triangles only if the file is an empty STL. */
triangle_list read_mesh(arena *memory, mesh_reader *reader, const char *name,
                        const double scale[3]);

/* The same from the bytes of the file at `path`. */
triangle_list decode_mesh(arena *memory, mesh_reader *reader, const char *path, text bytes,
                          const double scale[3]);

/* In metres, but before the scale, which only decides whether a file's unit is likely. There is at
 * least one triangle. */
triangle_list read_obstacle_mesh(arena *memory, const char *path, const double scale[3],
                                 const warning_sink *warnings);

/* ---- mesh_bytes.c ---- */

/* Whether the path ends in a dot and one of these words, which are separated by spaces. */
bool has_extension(const char *path, const char *extensions);

typedef struct {
    text bytes;
    bool is_empty;
    size_t least_triangles;  /* that the file says it has */
    bool has_spare_vertices; /* at its end, which no face uses */
} tidy_file;

/* The file as assimp reads it best. Raises if it was cut short. */
tidy_file tidy_mesh_file(arena *memory, const char *path, text bytes);
