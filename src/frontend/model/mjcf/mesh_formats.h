/* Meshes as MuJoCo takes them from its formats. Unlike a URDF's, every vertex counts toward the
 * hull, even if no face uses it, and vertices are in single precision. Faults raise
 * CROCKET_BAD_INPUT. */
#pragma once

#include "frontend/model/mesh/triangle.h"
#include "util/text.h"

typedef struct {
    point_list vertices;
    triangle_list triangles; /* none if the mesh is the hull of its vertices */
    uint32_t weighed;        /* the first so many triangles have mass */
} raw_mesh;

/* From the attributes vertex and face. */
raw_mesh mesh_of_numbers(arena *memory, const double *vertices, size_t numbers, const double *faces,
                         size_t corners);

raw_mesh mesh_of_msh(arena *memory, const char *path, text file);

/* `file` ends with a zero. assimp will not do here: it drops vertices, joins objects, and splits
 * polygons in other ways, all of which changes a body's mass or hull. */
raw_mesh mesh_of_obj(arena *memory, const char *path, text file);
