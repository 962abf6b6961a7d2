/* The convex hulls of a model's meshes, as tables for a kernel. Vertices are numbered through all
 * meshes; vertex 0 is the origin, and belongs to none. */
#pragma once

#include "frontend/model/mechanism.h"

/* An edge packs the vertex that it leads to, and above that the polygon on its left, counted
 * from 1 within its hull. A lone triangle has 0. */
enum { HULL_VERTEX_BITS = 17, MOST_HULL_VERTICES = 1 << HULL_VERTEX_BITS };

typedef VECTOR(uint32_t) hull_numbers;
typedef VECTOR(double) hull_points; /* three numbers each */

typedef struct {
    uint32_t first_tile, side, polygons_before;
    double center[3], bounds[3]; /* its centroid, and its half extents about that */
} listed_hull;

/* Each list of starts has one more entry, where the last range ends. */
typedef struct {
    listed_hull *hulls; /* by mesh, and then one of zeros */
    hull_points vertices;

    /* Directions are cut into 6 side^2 tiles on the faces of a cube. A tile lists every vertex that
     * is the farthest in some direction through it. Tile 0 lists none. */
    hull_numbers tile_starts, tile_vertices;

    /* The edges from each vertex, counter-clockwise from outside. */
    hull_numbers edge_starts, edges;

    /* Triangles in one plane form a polygon, of which the main corners are kept. Polygon 0 stands
     * for any lone triangle, and has one unused corner. */
    hull_numbers polygon_starts, polygon_corners;
    hull_points polygon_normals;
} hull_lists;

/* Raises for a mesh that is flat, and past the limits of the packing. */
hull_lists list_hulls(arena *memory, const mechanism *model, int most_corners);
