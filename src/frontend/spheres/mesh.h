/* Triangles as a solid. They need not be watertight, nor agree on which side is out. */
#pragma once

#include "frontend/spheres/box_tree.h"

typedef struct {
    point corners[3];
} triangle;

typedef VECTOR(triangle) triangle_list;

typedef struct {
    triangle_list triangles;
    const box_node *tree;
    bool is_closed; /* each edge is crossed as often one way as the other */
} mesh;

/* Takes the list over, and drops the triangles that repeat or have no area. */
mesh mesh_build(arena *memory, triangle_list triangles);

/* As long as twice the area. */
point triangle_normal(const triangle *t);

/* To the nearest triangle, or `limit` if that is less. It may be too large by `tolerance`. */
double mesh_distance(const mesh *m, point p, double limit, double tolerance);
bool mesh_contains(const mesh *m, point p);
