/* The search of a height field under one shape. It gathers candidates cell by cell, in the field's
 * axes and from the point below the shape, and four of them are kept. */
#pragma once

#include "frontend/algorithms/simulation/height_field.h"

typedef struct {
    crocket_trace *trace;
    height_field field;
    crocket_vec3 origin; /* in the field */
    convex_shape shape;
    crocket_vec3 center;
    crocket_scalar size, margin;
    candidate_list list; /* every loop and branch that adds to it carries its count */
} field_search;

/* ---- field_search.c ---- */

/* Of the box that bounds the shape, with the margin: along a unit vector, or one of the axes. */
crocket_scalar bound_along(const field_search *s, crocket_vec3 direction);
crocket_scalar bound_on_axis(const field_search *s, int axis);

/* A bool: whether the shape's centre is at least so many bounds inside the field's walls, and above
 * its base. */
crocket_scalar is_over_field(const field_search *s, double bounds);

/* Two loops, which set `at` to a column and a row. They go over the least vertex of each cell under
 * the shape, or else over its two triangles, with twice the columns. A round has room for
 * CANDIDATES_OF_A_PAIR. `state` is carried too. */
typedef enum { EACH_VERTEX, EACH_TRIANGLE } cell_parts;
void begin_cells(field_search *s, cell_parts parts, crocket_array state, crocket_scalar at[2]);
void end_cells(field_search *s, crocket_array state);

/* ---- height_field_prisms.c ---- */

/* For any shape. */
void meet_prisms(field_search *s);

/* ---- height_field_edges.c ---- */

/* For a box. Gives a bool: whether that has found all its contacts. */
crocket_scalar meet_sole(field_search *s);

void meet_capsule(field_search *s);
