/* A grid in a scene, and made-up views of it. */
#pragma once

#include "helpers.h"

typedef struct {
    crocket_obstacle obstacle; /* the grid's, which is the second of the second scene */
    crocket_grid_update update;
    crocket_type precision;
    size_t table_bytes, first_value, value_count;
    int shape[3];
    double spacing;
} grid_rig;

/* With so many cells, turned and moved at random unless the seed is 0. */
grid_rig make_rig(const int cells[3], double spacing, crocket_type precision, uint64_t seed);
const crocket_mapper *make_mapper(crocket_mapper_options options);
void map_on_cpu(const crocket_mapper *mapper, const grid_rig *rig);

/* A copy in the rig's precision. */
void *as_reals(const grid_rig *rig, const double *values, size_t count);

/* In the world, from cells counted from the lattice's first point. */
void rig_to_world(const grid_rig *rig, const double *cells, double *point);
double rig_value(const grid_rig *rig, int x, int y, int z);

/* The trilinear interpolation at a point of the world, or NaN outside the box. */
double rig_distance(const grid_rig *rig, const double *point);

/* The pose, in columns, of a camera at `eye` that looks at `target`, rolled at random. */
double *looking_at(const double *eye, const double *target, uint64_t seed);

/* Of floats, all at one depth, with a view about 60 degrees wide. */
crocket_depth_image flat_image(const grid_rig *rig, const double *pose, size_t width, size_t height,
                               float depth);

/* The point at this depth that the image shows at (u, v). */
void unproject(const crocket_depth_image *image, const double *pose, double u, double v,
               double depth, double *point);
