/* From the file name in a <mesh> to its triangles. */
#pragma once

#include "frontend/spheres/mesh.h"

/* ---- mesh_path.c ---- */

typedef struct {
    const char *urdf_path;
    const char *const *package_paths;
    size_t package_path_count;
} mesh_search;

/* The path of a file that exists. docs/spheres.md gives the rules. */
const char *find_mesh(arena *memory, const mesh_search *search, const char *name);

/* ---- mesh_import.c ---- */

/* Null if assimp can be used, and otherwise why not. */
const char *assimp_problem(void);

/* In metres, if the format has units. `room` is what is left of CROCKET_MAX_TRIANGLES. */
triangle_list import_mesh(arena *memory, const char *path, size_t room);
