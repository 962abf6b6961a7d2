/* Finding a scene's assets in the table, and interpolating their grids. */
#include "frontend/algorithms/collision/assets.h"

#include "frontend/world/asset_format.h"
#include "frontend/world/scene_format.h"

#include <math.h>

asset_range find_assets(crocket_trace *trace, scene_view scene) {
    struct {
        crocket_scalar first, end;
    } found = {scene.count, crocket_u32(trace, 0)};
    crocket_scalar index =
        crocket_loop(unless(crocket_not(scene.has_assets), scene.count), CROCKET_ALL(found));
    crocket_scalar is_asset = crocket_equal(
        crocket_load_entry(scene.table, crocket_add(scene.first_row, index), OBSTACLE_KIND),
        crocket_real(trace, KIND_ASSET));
    found.first = crocket_select(is_asset, crocket_min(found.first, index), found.first);
    found.end = crocket_select(is_asset, crocket_add(index, crocket_u32(trace, 1)), found.end);
    crocket_loop_end(trace, CROCKET_ALL(found));
    return (asset_range){found.first, crocket_sub(found.end, crocket_min(found.first, found.end))};
}

crocket_vec3 load_vector(crocket_port table, crocket_scalar row, size_t column) {
    crocket_vec3 v;
    for (size_t i = 0; i < 3; i++)
        v.at[i] = crocket_load_entry(table, row, column + i);
    return v;
}

/* Whether its head is one, and the table reaches to its last value. */
static crocket_scalar is_whole(const asset *a, crocket_scalar kind) {
    crocket_scalar width = crocket_u32(a->trace, SCENE_WIDTH),
                   end = crocket_mul(crocket_rows(a->table), width),
                   values = crocket_u32(a->trace, 1),
                   is_valid = is_between(ASSET_GRID, kind, ASSET_POINTS);
    for (int i = 0; i < 3; i++)
        values = crocket_mul(values, crocket_cast(a->grid.shape.at[i], CROCKET_U32));
    is_valid = crocket_and(is_valid, crocket_less(crocket_like(kind, 0), a->grid.spacing));
    return crocket_and(is_valid, crocket_less_equal(crocket_add(a->grid.first, values), end));
}

asset load_asset(crocket_trace *trace, scene_view scene, crocket_scalar index, obstacle o) {
    crocket_port table = scene.table;
    crocket_scalar head =
        crocket_cast(crocket_load_entry(table, crocket_add(scene.first_row, index), OBSTACLE_ASSET),
                     CROCKET_U32);
    crocket_scalar kind = crocket_load_entry(table, head, ASSET_KIND);
    asset a = {
        trace,
        table,
        o.to_local,
        .first_node = crocket_add(head, crocket_u32(trace, 1)),
        .node_count = crocket_cast(crocket_load_entry(table, head, ASSET_NODE_COUNT), CROCKET_U32),
        .is_cloud = crocket_equal(kind, crocket_real(trace, ASSET_POINTS)),
        .has_solid = crocket_cast(crocket_load_entry(table, head, ASSET_HAS_SOLID), CROCKET_BOOL),
        .grid = {.origin = load_vector(table, head, GRID_ORIGIN),
                 .shape = load_vector(table, head, GRID_SHAPE),
                 .spacing = crocket_load_entry(table, head, GRID_SPACING),
                 .padding = crocket_load_entry(table, head, GRID_PADDING)}};
    a.first_leaf = crocket_mul_add(a.node_count, crocket_u32(trace, NODE_ROWS), a.first_node);
    crocket_scalar leaves = crocket_mul_add(a.node_count, crocket_u32(trace, NODE_CHILDREN - 1),
                                            crocket_min(a.node_count, crocket_u32(trace, 1)));
    a.grid.first = crocket_mul(crocket_add(a.first_leaf, leaves), crocket_u32(trace, SCENE_WIDTH));
    crocket_scalar is_valid = is_whole(&a, kind);
    a.rounding = crocket_select(is_valid, o.rounding, crocket_real(trace, INFINITY));
    a.is_exact = crocket_and(is_valid, crocket_cast(a.node_count, CROCKET_BOOL));
    return a;
}

/* Between the eight values from `corner` on, whose indices differ by the strides. `part` is from 0
 * to 1 along each axis, and the gradient is in that. */
static sloped_distance trilinear(const asset *a, crocket_scalar corner,
                                 const crocket_scalar strides[3], crocket_vec3 part, int axes) {
    if (!axes)
        return (sloped_distance){crocket_load(a->table, corner),
                                 crocket_vec3_constant(a->trace, 0, 0, 0)};
    int axis = axes - 1;
    sloped_distance low = trilinear(a, corner, strides, part, axis),
                    high = trilinear(a, crocket_add(corner, strides[axis]), strides, part, axis);
    crocket_scalar rise = crocket_sub(high.distance, low.distance);
    low.distance = crocket_mul_add(part.at[axis], rise, low.distance);
    low.gradient =
        crocket_vec3_scale_add(vec3_sub(high.gradient, low.gradient), part.at[axis], low.gradient);
    low.gradient.at[axis] = rise;
    return low;
}

/* `place` is in cells, and within the grid. */
static sloped_distance interpolate(const asset *a, crocket_vec3 place) {
    crocket_scalar corner = a->grid.first, stride = crocket_u32(a->trace, 1), strides[3];
    crocket_vec3 part;
    for (int i = 0; i < 3; i++) {
        crocket_scalar count = crocket_cast(a->grid.shape.at[i], CROCKET_U32),
                       cell = crocket_min(crocket_cast(place.at[i], CROCKET_U32),
                                          crocket_sub(count, crocket_u32(a->trace, 2)));
        part.at[i] = crocket_sub(place.at[i], crocket_cast(cell, CROCKET_REAL));
        corner = crocket_mul_add(cell, stride, corner);
        strides[i] = stride;
        stride = crocket_mul(stride, count);
    }
    return trilinear(a, corner, strides, part, 3);
}

/* A point that is g beyond the grid's box has a nearest point of the box, with the bound f. The
 * asset is at least the padding m inside the box, so d^2 >= f^2 + sum |g_i| (|g_i| + 2 m). */
static sloped_distance extrapolate(sloped_distance edge, crocket_vec3 beyond,
                                   crocket_scalar padding) {
    crocket_scalar zero = crocket_like(padding, 0), f = crocket_max(edge.distance, zero),
                   squared = crocket_mul(f, f);
    crocket_vec3 pull;
    for (int i = 0; i < 3; i++) {
        crocket_scalar g = beyond.at[i];
        crocket_scalar m = crocket_select(crocket_less(g, zero), crocket_neg(padding), padding);
        pull.at[i] = crocket_add(g, m);
        squared = crocket_mul_add(g, crocket_add(pull.at[i], m), squared);
    }
    /* Unlike a square root, this has no branch, so that many can overlap. */
    crocket_scalar scale = crocket_reciprocal_sqrt(crocket_max(squared, crocket_like(zero, 1e-24))),
                   root = crocket_mul(squared, scale),
                   share = crocket_select(crocket_less(zero, f), crocket_mul(f, scale),
                                          crocket_like(zero, 1));
    sloped_distance far = {.distance = crocket_add(root, crocket_min(edge.distance, zero))};
    for (int i = 0; i < 3; i++)
        far.gradient.at[i] =
            crocket_select(crocket_equal(beyond.at[i], zero),
                           crocket_mul(share, edge.gradient.at[i]), crocket_mul(scale, pull.at[i]));
    return far;
}

sloped_distance grid_distance(const asset *a, crocket_vec3 point) {
    crocket_scalar zero = crocket_real(a->trace, 0), one = crocket_real(a->trace, 1),
                   scale = crocket_div(one, a->grid.spacing);
    crocket_vec3 place = crocket_vec3_scale(vec3_sub(point, a->grid.origin), scale), within;
    for (int i = 0; i < 3; i++)
        within.at[i] =
            crocket_min(crocket_max(place.at[i], zero), crocket_sub(a->grid.shape.at[i], one));
    sloped_distance near = interpolate(a, within);
    near.gradient = crocket_vec3_scale(near.gradient, scale);
    /* A NaN among the values is occupied space. */
    near.distance = crocket_max(near.distance, crocket_like(zero, -INFINITY));

    crocket_vec3 beyond = crocket_vec3_scale(vec3_sub(place, within), a->grid.spacing);
    sloped_distance far = extrapolate(near, beyond, a->grid.padding);
    replace_if(crocket_less(zero, crocket_dot(beyond, beyond)), CROCKET_ALL(near),
               CROCKET_ALL(far));
    return near;
}

/* Into units of the spacing, in which the places from i to i + 1 are nearest to the value i. */
static crocket_transform to_cells(const asset *a, crocket_scalar scale) {
    crocket_transform x = a->to_local;
    for (int i = 0; i < 3; i++) {
        x.rotation.column[i] = crocket_vec3_scale(x.rotation.column[i], scale);
        x.translation.at[i] =
            crocket_mul_add(crocket_sub(x.translation.at[i], a->grid.origin.at[i]), scale,
                            crocket_like(scale, 0.5));
    }
    return x;
}

/* The nearest value is at most half a cell's diagonal away. Near a surface the interpolation falls
 * faster than a distance, so voxels give up a whole diagonal. Beyond the box it is as for
 * extrapolate. */
crocket_scalar rough_distance(const asset *a, crocket_transform pose, crocket_vec3 point) {
    crocket_trace *trace = a->trace;
    crocket_scalar half = crocket_real(trace, 0.5),
                   scale = crocket_div(crocket_real(trace, 1), a->grid.spacing),
                   padding = crocket_mul(crocket_add(a->grid.padding, a->grid.padding), scale),
                   slack = crocket_select(a->is_exact, crocket_real(trace, -0.9),
                                          crocket_real(trace, -1.75));
    crocket_vec3 place = place_point(crocket_transform_mul(to_cells(a, scale), pose), point);
    crocket_scalar entry = a->grid.first, stride = crocket_u32(trace, 1),
                   squared = crocket_real(trace, 1e-12);
    for (int i = 0; i < 3; i++) {
        crocket_scalar within = crocket_min(crocket_max(place.at[i], half),
                                            crocket_sub(a->grid.shape.at[i], half)),
                       beyond = crocket_abs(crocket_sub(place.at[i], within));
        squared = crocket_mul_add(beyond, crocket_add(beyond, padding), squared);
        entry = crocket_mul_add(crocket_cast(within, CROCKET_U32), stride, entry);
        stride = crocket_mul(stride, crocket_cast(a->grid.shape.at[i], CROCKET_U32));
    }
    crocket_scalar edge = crocket_mul_add(crocket_load(a->table, entry), scale, slack),
                   outside = crocket_max(edge, crocket_real(trace, 0));
    squared = crocket_mul_add(outside, outside, squared);
    return crocket_mul(a->grid.spacing, crocket_mul_add(squared, crocket_reciprocal_sqrt(squared),
                                                        crocket_sub(edge, outside)));
}

crocket_scalar least_distance(const asset *a, crocket_scalar bound) {
    crocket_scalar depth = crocket_select(crocket_and(a->is_exact, a->has_solid),
                                          crocket_mul(a->grid.spacing, crocket_like(bound, 1.5)),
                                          crocket_like(bound, 0));
    return crocket_select(crocket_less(crocket_like(bound, 0), bound), bound,
                          crocket_sub(bound, depth));
}

/* The grid's loss is known only within its box, and no point beyond that gets below the padding. */
crocket_scalar is_surely_within(const asset *a, crocket_scalar bound, crocket_scalar reach) {
    return crocket_less(crocket_mul_add(a->grid.spacing, crocket_like(bound, 2.25), bound),
                        crocket_min(reach, a->grid.padding));
}
