/* What the colliders of convex.h share. Each finds the direction in which two shapes are farthest
 * apart, clips the faces that they turn to each other, and keeps four of the corners. */
#pragma once

#include "frontend/algorithms/simulation/convex.h"

enum {
    MOST_CORNERS = 8,
    SPREAD_TOUCHES = 4,
    SPHERE_ON_FIELD_TOUCHES = 2,
    CAPSULE_ON_BOX_TOUCHES = 2
};

collider collide_boxes, collide_capsule_with_box, collide_field_with_sphere,
    collide_field_with_capsule, collide_field_with_convex;

/* ---- Small helpers ---- */

static inline crocket_scalar is_under(crocket_scalar x, double limit) {
    return crocket_less(x, crocket_like(x, limit));
}

static inline crocket_scalar is_over(crocket_scalar x, double limit) {
    return crocket_less(crocket_like(x, limit), x);
}

static inline crocket_scalar within_unit(crocket_scalar x) {
    return at_most(at_least(x, 0), 1);
}

/* x, negated if `sign` is negative. */
static inline crocket_scalar with_sign(crocket_scalar x, crocket_scalar sign) {
    return crocket_select(is_under(sign, 0), crocket_neg(x), x);
}

/* 1 / x and 1 / sqrt(x) for x >= 0, which stay finite at 0. */
static inline crocket_scalar finite_reciprocal(crocket_scalar x) {
    return crocket_reciprocal(at_least(x, 1e-30));
}

static inline crocket_scalar finite_reciprocal_sqrt(crocket_scalar x) {
    return crocket_reciprocal_sqrt(at_least(x, 1e-36));
}

static inline crocket_scalar quick_length(crocket_vec3 v) {
    return crocket_mul(crocket_dot(v, v), finite_reciprocal_sqrt(crocket_dot(v, v)));
}

/* Of length 1, even for a zero vector. */
static inline crocket_vec3 unit_along(crocket_vec3 v) {
    v = nudged_off_zero(v);
    return crocket_vec3_scale(v, finite_reciprocal_sqrt(crocket_dot(v, v)));
}

static inline crocket_vec3 vec3_magnitudes(crocket_vec3 v) {
    return (crocket_vec3){{crocket_abs(v.at[0]), crocket_abs(v.at[1]), crocket_abs(v.at[2])}};
}

static inline crocket_vec3 rotated_back(crocket_mat3 rotation, crocket_vec3 v) {
    return crocket_mat3_apply(crocket_transpose(rotation), v);
}

/* The pose of `x` in `frame`. Subtracting first keeps the digits of shapes far from the origin. */
static inline crocket_transform seen_from(crocket_transform frame, crocket_transform x) {
    return (crocket_transform){
        rotated_back(frame.rotation, vec3_sub(x.translation, frame.translation)),
        crocket_mat3_mul(crocket_transpose(frame.rotation), x.rotation)};
}

static inline void read_row(crocket_matrix matrix, crocket_scalar row, crocket_array values) {
    for (size_t i = 0; i < values.count; i++)
        values.at[i] = crocket_read(matrix, row, crocket_like(row, (double)i));
}

static inline void write_row(crocket_matrix matrix, crocket_scalar row, crocket_array values) {
    for (size_t i = 0; i < values.count; i++)
        crocket_write(matrix, row, crocket_like(row, (double)i), values.at[i]);
}

/* ---- convex_shapes.c ---- */

/* A face of a shape, in the shape's frame. Its corners run counter-clockwise from outside. */
typedef struct {
    crocket_scalar count; /* a u32; 0 if the shape has nothing flat there */
    crocket_vec3 normal;
    crocket_scalar is_segment;    /* then it is a rectangle, and axes[1] has length 1 */
    crocket_vec3 center, axes[2]; /* of a primitive */
    crocket_scalar first_corner;  /* of a hull: where its corners are listed, or 0 for a triangle */
    crocket_scalar vertices[3];   /* of that triangle */
} convex_face;

/* Where a mesh is in the tables of hulls. All zeros for any other shape. */
typedef struct {
    crocket_scalar first_tile, side, polygons_before; /* u32s */
    crocket_vec3 center, bounds;
} hull_place;

/* A primitive is the sum of a box, an ellipsoid and a ball, any of which may be flat or a point.
 * All but the ball is its core. */
typedef struct {
    unsigned kinds;      /* the bit of a height field means a prism */
    crocket_scalar kind; /* a u32 */
    crocket_transform pose;
    crocket_vec3 box, ellipsoid;
    crocket_scalar rounding;
    const struct hull_tables *hulls;
    hull_place hull;
    crocket_vec3 top[3]; /* of a prism, which reaches straight down to the height `floor` */
    crocket_scalar floor;
    crocket_vec3 center, bounds; /* a point inside, and the half extents of the core about that */
} convex_shape;

convex_shape convex_shape_at(const simulator *sim, placed_shape placed,
                             crocket_transform placement);
convex_shape prism_under(crocket_trace *trace, const crocket_vec3 top[3], crocket_scalar floor);

/* A bool, which is a constant if it can be. */
crocket_scalar shape_is(const convex_shape *shape, shape_kind kind);

/* The radius of a ball about its centre that holds it. */
crocket_scalar shape_reach(const convex_shape *shape);

/* The point of its core that is farthest in a direction, both in the frame that holds its pose. */
crocket_vec3 core_support(const convex_shape *shape, crocket_vec3 direction);

/* The second shape is `gap` beyond the first along `normal`. */
typedef struct {
    crocket_scalar gap;
    crocket_vec3 normal, on_first;
} convex_gap;

/* On an ellipsoid the normal gives the point, and far better than a search does. */
convex_gap with_exact_point(const convex_shape shapes[2], convex_gap between);

/* The face of its core that looks most nearly in a unit direction, all in its own frame. */
convex_face supporting_face(crocket_trace *trace, const convex_shape *shape,
                            crocket_vec3 direction);
convex_face box_face_toward(crocket_trace *trace, crocket_vec3 half, crocket_vec3 direction);
crocket_vec3 face_corner(crocket_trace *trace, const convex_shape *shape, const convex_face *face,
                         crocket_scalar number);

/* ---- hulls.c ---- */

const struct hull_tables *hull_tables_of(const simulator *sim);

/* `asset` is a u32. Past the last mesh, the place is that of no hull. */
hull_place place_of_hull(const struct hull_tables *hulls, crocket_scalar asset);

/* The number of the farthest vertex. Without a hull it is 0, which is the origin's. */
crocket_scalar hull_support(const struct hull_tables *hulls, hull_place place,
                            crocket_vec3 direction);
crocket_vec3 hull_point(const struct hull_tables *hulls, crocket_scalar vertex);

/* Sets the members that a hull's face has. */
void find_hull_face(const struct hull_tables *hulls, hull_place place, crocket_vec3 direction,
                    convex_face *face);
crocket_vec3 hull_corner(const struct hull_tables *hulls, const convex_face *face,
                         crocket_scalar number);

/* ---- gjk.c and epa.c ---- */

/* The signed distance, or some gap of at least `margin`. The search starts along `guess`. */
convex_gap signed_gap(crocket_trace *trace, const convex_shape shapes[2], crocket_vec3 guess,
                      crocket_scalar margin);

/* A point of the first core less one of the second, and the former. */
typedef struct {
    crocket_vec3 offset, on_first;
} difference_point;

difference_point difference_support(const convex_shape shapes[2], crocket_vec3 direction);

/* Improves on `best` for cores that overlap, starting from a triangle within their difference. */
convex_gap expand_polytope(crocket_trace *trace, const convex_shape shapes[2],
                           const difference_point start[3], convex_gap best,
                           crocket_scalar tolerance);

/* ---- manifold.c ---- */

typedef struct {
    crocket_vec3 point;
    crocket_scalar gap;
    crocket_vec3 normal;
} touch_candidate;

typedef struct {
    crocket_matrix rows;
    crocket_scalar count;
    crocket_vec3 normal; /* of all, unless the rows hold their own */
} candidate_list;

/* The most that one clipping and its deepest point add. */
enum { CANDIDATES_OF_A_PAIR = 2 * MOST_CORNERS + 1 };

/* Without a `normal`, each has its own. */
candidate_list new_candidates(crocket_trace *trace, int capacity, const crocket_vec3 *normal);

/* Adds it if its gap is below the margin. */
void offer_candidate(candidate_list *list, touch_candidate added, crocket_scalar margin);

/* Adds the corners of the region in which the shapes' faces overlap, seen along `view`, or without
 * that along the normal. None is deeper than `between.gap`. Gives the least gap of any, or
 * NO_TOUCH. */
crocket_scalar add_clipped_faces(crocket_trace *trace, candidate_list *list,
                                 const convex_shape shapes[2], convex_gap between,
                                 const crocket_vec3 *view, crocket_scalar margin);

/* Adds the point of `between`, unless the faces have given one about as deep, at the gap `least`.
 */
void add_deepest(candidate_list *list, convex_gap between, crocket_scalar least,
                 crocket_scalar size, crocket_scalar margin);

/* The deepest and those that span the most area with it. The others have the gap NO_TOUCH. */
void spread_candidates(const candidate_list *list, crocket_scalar size,
                       touch_candidate kept[SPREAD_TOUCHES]);

touch_list unused_touches(crocket_trace *trace, int count);
crocket_array touch_scalars(touch_list *list);

/* In the world, from candidates in `frame`. */
touch_list touches_in(crocket_transform frame, const touch_candidate *candidates, int count);
