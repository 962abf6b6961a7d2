/* Triangles as a solid. They need not be watertight, nor agree on which side is out. */
#pragma once

#include "frontend/model/mesh/box_tree.h"
#include "frontend/model/mesh/triangle.h"

typedef struct {
    triangle_list triangles;
    const box_node *tree;
    double area; /* without the lids */
} mesh;

/* Takes the list over. It drops triangles that repeat, and puts a lid on each hole. */
mesh mesh_build(arena *memory, triangle_list triangles);

/* Whether it would need a lid. */
bool has_holes(arena *memory, triangle_list triangles);

/* Whether no two faces run along an edge the same way, as they do if one of them is turned over. */
bool faces_agree(arena *memory, triangle_list triangles);

/* Each point once, in the order of their first use. */
point_list distinct_corners(arena *memory, triangle_list triangles);

/* The true distance is at least this share of the one that mesh_nearest finds. To be exact would
 * cost much, since a ball's centre is about equally near to many triangles. */
#define MESH_ACCURACY 0.996

point mesh_nearest(const mesh *m, point p);

/* True for every point inside, and for a hollow from which none of 14 directions leads out. */
bool mesh_contains(const mesh *m, point p);
