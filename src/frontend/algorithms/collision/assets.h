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
    crocket_scalar first_node, first_leaf; /* rows */
    crocket_scalar node_count;             /* 0 for voxels */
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

/* From one value of the grid and with no branch, so that many can overlap. The point is in a frame
 * with this pose, and not in the asset's. For voxels it stays below grid_distance. */
crocket_scalar rough_distance(const asset *a, crocket_transform pose, crocket_vec3 point);

/* Turns either of those into one that holds inside a solid too. */
crocket_scalar least_distance(const asset *a, crocket_scalar bound);

/* Of an exact asset, from grid_distance: whether the true distance must be less than `reach`. */
crocket_scalar is_surely_within(const asset *a, crocket_scalar bound, crocket_scalar reach);

/* ---- asset_parts.c ---- */

/* How many balls meet the grid at once, so that their loads overlap. */
enum { PACKET = 4 };

/* The spheres that are checked against the scene, as a model with smaller clusters: the parts. Each
 * gets one rough distance. That model's `numbers` are the balls' places in this one. */
collision_model cut_into_parts(const collision_model *model);

picked_cluster part_at(const collision_model *parts, crocket_scalar place);

typedef struct {
    crocket_scalar place[PACKET], is_repeat[PACKET];
    ball balls[PACKET];
} packet;

/* Opens a loop over a part's packets. The last may repeat a ball. */
packet start_packets(const collision_model *parts, picked_cluster own, crocket_array state);

/* As pick_record, but by selections, so that the records stay in registers. */
void select_record(crocket_trace *trace, const void *records, int count, crocket_scalar index,
                   crocket_array picked);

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

/* A walk is a loop, whose state starts with this. Each round rates the children of a node, and goes
 * to the best of those that are left. */
typedef struct {
    crocket_scalar node;
    crocket_scalar
        trail[2]; /* a bit for each child that is left: of the node, its parent and so on */
} tree_walk;

typedef struct {
    crocket_vec3 center, half_extents;
    crocket_quaternion turn; /* as BOX_TURN */
} tree_box;

/* A round may reach no leaf. */
typedef struct {
    crocket_scalar row, has_triangle, has_points;
} tree_leaf;

/* `state` is all of the loop's. This sets the tree_walk at its start. */
void start_walk(const asset *a, crocket_scalar is_wanted, crocket_array state);
tree_box child_box(const asset *a, tree_walk walk, int child);

/* `ratings` has one for each child. Those that are not less than `limit` are dropped. */
tree_leaf enter_least(const asset *a, tree_walk *walk, const crocket_scalar *ratings,
                      crocket_scalar limit);
void end_walk(const asset *a, tree_walk *walk, crocket_scalar stops, crocket_array state);

crocket_vec3 along_box(tree_box box, crocket_vec3 direction); /* in the box's axes */

/* A corner of the leaf's triangle, or one of its points. */
crocket_vec3 leaf_point(const asset *a, tree_leaf leaf, int which);
traced_triangle leaf_triangle(const asset *a, tree_leaf leaf);

/* Which distances a query must tell apart. Any from `limit` up may come out as infinity. The search
 * stops at the first that is less than `enough`. */
typedef struct {
    crocket_scalar enough, limit;
} distance_range;

/* A point with its grid_distance. */
typedef struct {
    crocket_vec3 point;
    crocket_scalar bound;
} bounded_point;

static inline bounded_point look_up(const asset *a, crocket_vec3 point) {
    return (bounded_point){point, grid_distance(a, point).distance};
}

/* Of an exact asset, for a check. Inside a solid it may be minus infinity. */
crocket_scalar clearance_from(const asset *a, bounded_point at, distance_range range);

static inline crocket_scalar tree_clearance(const asset *a, crocket_vec3 point,
                                            distance_range range) {
    return clearance_from(a, look_up(a, point), range);
}

/* What is nearest to a point. Its distance has no derivative, and is infinite from `limit` up. */
typedef struct {
    crocket_scalar distance;
    crocket_scalar item; /* the place of its first number in the table, or NO_INDEX */
    crocket_scalar is_inside;
} nearest_item;

nearest_item search_from(const asset *a, bounded_point at, crocket_scalar limit);

static inline nearest_item search_asset(const asset *a, crocket_vec3 point, crocket_scalar limit) {
    return search_from(a, look_up(a, point), limit);
}

/* The distance of what a search found, taken again so that it has derivatives. */
sloped_distance distance_of_item(const asset *a, crocket_vec3 point, nearest_item found);

/* ---- asset_shapes.c: a held box or cylinder, for points in the asset's frame ---- */

/* Without either's rounding. In an overlap the gap is negative, but is not the depth. */
crocket_scalar shape_clearance(const asset *a, obstacle shape, distance_range range);

/* Against voxels, the gap is the grid's at the point, less the radius of a cell of the shape. That
 * cell's half extents are `cell_parts` times the shape's. In any other case those are zero. */
typedef struct {
    separation found;
    crocket_vec3 cell_parts;
} asset_separation;

asset_separation shape_separation(const asset *a, obstacle shape);
