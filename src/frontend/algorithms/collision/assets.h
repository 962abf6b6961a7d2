/* Distances to meshes, clouds and grids. All points here are in the asset's frame, and no distance
 * includes the asset's rounding.
 *
 * Every asset has a grid, which gives a lower bound in constant time. That is the whole answer for
 * voxels. An exact asset also has a tree, which is searched only where the bound is too low. */
#pragma once

#include "frontend/algorithms/collision/collision.h"

/* ---- asset_grid.c ---- */

typedef struct {
    crocket_trace *trace;
    crocket_port table;
    crocket_transform to_local; /* from the frame that the obstacle was for */
    crocket_scalar rounding;    /* infinite if its rows are damaged, so that it fills all space */
    crocket_scalar first_node, node_count; /* a row; and 0 for voxels */
    crocket_scalar is_exact, is_cloud, has_solid;
    struct {
        crocket_scalar first; /* the place of the first value in the table, as for crocket_load */
        crocket_vec3 origin, shape;
        crocket_scalar spacing, padding;
    } grid;
} asset;

/* The obstacles from `first` on include all of the scene's assets. */
typedef struct {
    crocket_scalar first, count;
} asset_range;

asset_range find_assets(crocket_trace *trace, scene_view scene);

/* Says that the open branch, which is for an asset, is seldom taken. So the cost model makes the
 * choices that suit the many scenes without one. */
static inline void suggest_few_assets(crocket_trace *trace) {
    crocket_suggest_rounds(trace, 0.001);
}

/* Three entries of a row, from `column` on. */
crocket_vec3 load_vector(crocket_port table, crocket_scalar row, size_t column);

/* That of the obstacle `o`, which has this index in the scene. */
asset load_asset(crocket_trace *trace, scene_view scene, crocket_scalar index, obstacle o);

typedef struct {
    crocket_scalar distance;
    crocket_vec3 gradient;
} sloped_distance;

/* Never more than the true distance outside the asset, and at most 0 inside. */
sloped_distance grid_distance(const asset *a, crocket_vec3 point);

/* Of an exact asset: never more than the signed distance, inside a solid too. */
crocket_scalar least_distance(const asset *a, crocket_vec3 point);

/* ---- triangles.c ---- */

/* It may have shrunk to a segment or a point. */
typedef struct {
    crocket_vec3 corners[3];
} traced_triangle;

/* From its nearest point to `point`. */
crocket_vec3 gap_to_triangle(traced_triangle t, crocket_vec3 point);

/* As long as twice its area. */
crocket_vec3 face_normal(traced_triangle t);

/* 1 if the ray from `point` along +z leaves through its front, -1 if through its back, else 0. */
crocket_scalar ray_crossing(traced_triangle t, crocket_vec3 point);

/* ---- asset_tree.c ---- */

/* A walk is a loop over the nodes, which needs no stack: it goes on to the next node, or skips all
 * those below this one. The first scalar of its state is the node's index, and starts as 0. */
typedef struct {
    crocket_scalar row;
    crocket_vec3 low, high;
} tree_node;

tree_node start_walk(const asset *a, crocket_scalar is_wanted, crocket_array state);
void end_walk(const asset *a, tree_node node, crocket_scalar enters, crocket_scalar stops,
              crocket_array state);

/* A corner of the node's triangle, or one of its points. */
crocket_vec3 node_point(const asset *a, tree_node node, int which);
traced_triangle node_triangle(const asset *a, tree_node node);

/* Which distances a query must tell apart. Any from `limit` up may come out as infinity. The search
 * stops at the first that is less than `enough`. */
typedef struct {
    crocket_scalar enough, limit;
} distance_range;

/* Of an exact asset, for a check. Inside a solid it may be minus infinity. */
crocket_scalar tree_clearance(const asset *a, crocket_vec3 point, distance_range range);

/* What is nearest to a point. Its distance has no derivative, and is infinite from `limit` up. */
typedef struct {
    crocket_scalar distance;
    crocket_scalar item; /* the place of its first number in the table, or NO_INDEX */
    crocket_scalar is_inside;
} nearest_item;

nearest_item search_asset(const asset *a, crocket_vec3 point, crocket_scalar limit);

/* The distance of what a search found, taken again so that it has derivatives. */
sloped_distance distance_of_item(const asset *a, crocket_vec3 point, nearest_item found);

/* ---- asset_shapes.c: a held box or cylinder, for points in the asset's frame ---- */

/* Without either's rounding. In an overlap the gap is negative, but is not the depth. */
crocket_scalar shape_clearance(const asset *a, obstacle shape, distance_range range);
separation shape_separation(const asset *a, obstacle shape);
