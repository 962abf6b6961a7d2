/* Meshes and clouds for tests, and their distances by brute force. All ends with the test. */
#pragma once

#include "helpers/helpers.h"

typedef struct {
    float corners[3][3];
} test_triangle;

typedef VECTOR(test_triangle) triangle_soup;

typedef struct {
    const char *name;
    triangle_soup surface; /* what an asset is given */
    triangle_soup solid;   /* clean shells that face outward, around what is inside; or none */
} test_mesh;

/* Closed, and facing outward. Each side of the box is cut into `cuts` by `cuts` squares, and the
 * seed chooses their diagonals. The ring is concave, and lies within 0.43 m of the origin. */
triangle_soup box_soup(const double low[3], const double high[3], int cuts, uint64_t seed);
triangle_soup ring_soup(int around, int across);

/* Open and wavy, within 0.3 m along x and y. */
triangle_soup sheet_soup(int cuts);

triangle_soup merged(triangle_soup first, triangle_soup second);

/* With this share of the triangles turned over. */
triangle_soup flipped(triangle_soup soup, double share, uint64_t seed);

/* In another order, and each starting at another corner. */
triangle_soup shuffled(triangle_soup soup, uint64_t seed);

/* With this share of the triangles cut in two at an edge, whose other triangle stays whole. */
triangle_soup with_t_junctions(triangle_soup soup, double share, uint64_t seed);

/* Turned about the origin, so that no face lies along an axis. */
triangle_soup tilted(triangle_soup soup, uint64_t seed);

/* Closed, open, inside-out, doubled, degenerate, overlapping, hollow and more, all within 0.5 m of
 * the origin along each axis. */
enum { SAMPLE_MESHES = 25 };
test_mesh sample_mesh(int index);

/* x y z of each, in clusters within 0.5 m along each axis. */
float *random_cloud(size_t count, uint64_t seed);

void release_asset(void *asset); /* for arena_defer */

/* `voxel` is 0 for exact distances. */
const crocket_asset *mesh_asset(triangle_soup soup, double voxel);
const crocket_asset *cloud_asset(const float *points, size_t count, double voxel);

/* A point from a tenth of a millimetre to `reach` away from a triangle, or from a point. */
void point_near_soup(triangle_soup soup, double reach, uint64_t *seed, double p[3]);
void point_near_cloud(const float *points, size_t count, double reach, uint64_t *seed, double p[3]);

/* The share of all directions from p that the triangle covers; positive from behind it. */
double winding_share(const test_triangle *t, const double p[3]);

double soup_distance(triangle_soup soup, const double p[3]);
bool is_in_mesh(const test_mesh *m, const double p[3]);
double mesh_distance(const test_mesh *m, const double p[3]); /* negative inside */
double cloud_distance(const float *points, size_t count, const double p[3]);
