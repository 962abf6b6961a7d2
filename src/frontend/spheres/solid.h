/* A link's collision shapes as one solid, in the link's frame. */
#pragma once

#include "frontend/spheres/mesh_file.h"
#include "util/error.h"

typedef struct {
    const crocket_collider_info *info;
    pose placement, inverse;
    mesh mesh;   /* already scaled and placed */
    double area; /* to be covered, so 0 for a sphere */
} shape;

typedef struct {
    VECTOR(shape) shapes;
    double area;
} solid;

/* ---- solid.c ---- */

/* Takes a mesh's triangles out of `triangle_room`. */
shape shape_read(arena *memory, const crocket_collider_info *info, const mesh_search *search,
                 size_t *triangle_room);

/* Negative inside. It errs upwards, by `tolerance` for meshes and by more where shapes overlap, so
 * a ball of radius b - distance never reaches further than b outside the solid. */
double solid_distance(const solid *s, point p, double tolerance);
bool shape_contains(const shape *s, point p);

/* ---- surface.c ---- */

typedef struct {
    point at;
    float normal[3]; /* of a mesh, to either side */
    float area;      /* that it stands for */
} sample;

typedef VECTOR(sample) sample_list;

double shape_area(const shape *s);

/* About `count` points, spread evenly, less those that are inside another shape. */
sample_list sample_surface(arena *memory, const solid *s, double count, uint64_t seed);
