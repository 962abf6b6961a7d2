/* A height field in its own frame. Each cell is cut along the diagonal on which x and y both rise,
 * and the solid reaches from the triangles down to a flat base. */
#pragma once

#include "frontend/algorithms/simulation/convex_parts.h"
#include "frontend/algorithms/simulation/terrain.h"

typedef struct {
    crocket_scalar half[2], cell[2], per_cell[2], top, base;
    crocket_scalar steepest;       /* the sine of its greatest slope */
    crocket_scalar first, last[2]; /* u32s: its first height; its last column and row */
} field_shape;

typedef struct {
    const struct terrain *terrain;
    field_shape is;
} height_field;

/* `asset` is a u32. */
height_field height_field_of(const simulator *sim, crocket_scalar asset);

/* The column or row at or before a coordinate, held to the field; a u32. */
crocket_scalar grid_line_before(const height_field *field, int axis, crocket_scalar coordinate);

/* The vertex in a column and a row, which are u32s. */
crocket_vec3 grid_vertex(const height_field *field, const crocket_scalar at[2]);

typedef struct {
    crocket_scalar height, slope[2];
    crocket_scalar
        vertex[2]; /* a corner of its triangle with at least a third of the weight; u32s */
} surface_point;

/* Above the point of the field that is nearest to x and y. */
surface_point surface_at(const height_field *field, crocket_vec3 point);
crocket_vec3 surface_normal(surface_point point);

/* Six triangles meet at a vertex. The spokes between them run counter-clockwise from +x, and each
 * edge of the field is among the first three of one vertex. Past the border they have no length. */
enum { FAN = 6, OWN_SPOKES = 3 };

typedef struct {
    crocket_vec3 hub, spokes[FAN];
} field_fan;

field_fan fan_at(const height_field *field, const crocket_scalar at[2]);

/* ---- height_field_sphere.c ---- */

void sphere_on_field(crocket_trace *trace, const height_field *field, crocket_vec3 center,
                     crocket_scalar radius, crocket_scalar margin,
                     touch_candidate found[SPHERE_ON_FIELD_TOUCHES]);
