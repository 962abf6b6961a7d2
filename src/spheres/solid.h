/* A link's collision shapes as one solid, in the link's frame. */
#pragma once

#include "frontend/model/mesh/mesh_file.h"

/* In metres. Far beyond this, a float cannot place a sphere to a millimetre. */
enum { MAX_SHAPE_REACH = 1000 };

/* Every shape lies within `padding` of its mesh's solid. A sphere's mesh is its centre, and any
 * other shape has no padding. */
typedef struct {
    const crocket_collider_info *info;
    pose placement, inverse;
    mesh mesh; /* already scaled and placed; without triangles if the file is empty */
    double padding;
    double excess; /* how far the facets around a round shape reach outside it */
} shape;

typedef struct {
    VECTOR(shape) shapes;
    box_node bounds;
    double area;   /* of the shapes that need spheres, which are all but spheres */
    double excess; /* the largest of the shapes' */
    bool needs_spheres;
} solid;

static inline bool is_sphere(const shape *s) {
    return s->info->geometry == CROCKET_SPHERE;
}

static inline ball ball_of(const shape *sphere) {
    return (ball){point_moved(&sphere->placement, zero_point), sphere->padding};
}

/* ---- solid.c ---- */

shape shape_read(arena *memory, const crocket_collider_info *info, mesh_reader *reader);
shape shape_of_triangles(arena *memory, const crocket_collider_info *info, triangle_list triangles);
void solid_add(arena *memory, solid *s, shape added);

/* How deep a point is in a solid, and the unit direction in which that grows fastest. */
typedef struct {
    double depth;
    point inwards;
} sounding;

/* The depth is negative outside. It errs low, most where shapes overlap, so a ball of radius
 * depth + b never reaches further than b outside the solid. */
sounding solid_depth(const solid *s, point p);

static inline double bulge_of(const solid *s, ball b) {
    return b.radius - solid_depth(s, b.center).depth;
}

/* True for every point inside the shape's facets. */
bool shape_contains(const shape *s, point p);

/* ---- facets.c ---- */

/* A polyhedron around a primitive, in the primitive's own frame. */
triangle_list facets_around(arena *memory, const crocket_collider_info *info, double *excess);
