/* The distance from a held box or cylinder to an asset. */
#include "frontend/algorithms/collision/assets.h"

#include "frontend/world/asset_format.h"

#include <math.h>

static void consider(separation *best, separation other) {
    replace_if(crocket_less(other.gap, best->gap), CROCKET_ALL(*best), CROCKET_ALL(other));
}

/* ---- An exact asset: the nearest of its triangles or points ---- */

/* From a point of the asset to the shape. */
static separation from_point(obstacle shape, crocket_vec3 point) {
    crocket_scalar gap = signed_distance(shape, point);
    crocket_vec3 normal = crocket_vec3_neg(direction_of(distance_gradient(shape, point)));
    return (separation){gap, normal, crocket_vec3_scale_add(normal, gap, point)};
}

/* No triangle in the box is nearer. The gap is taken along the box's axes, and toward its centre.
 */
static crocket_scalar gap_to_box(obstacle shape, tree_box box) {
    crocket_vec3 size = box.half_extents,
                 offset = vec3_sub(inverse_of(shape.to_local).translation, box.center);
    separation toward = from_point(shape, box.center);
    crocket_vec3 normal = along_box(box, toward.normal);
    crocket_mat3 axes; /* the box's, in the shape's frame */
    offset = along_box(box, offset);
    for (int i = 0; i < 3; i++)
        axes.column[i] = along_box(box, crocket_transpose(shape.to_local.rotation).column[i]);
    axes = crocket_transpose(axes);
    crocket_scalar gap = toward.gap;
    for (int i = 0; i < 3; i++)
        gap = crocket_mul_add(crocket_neg(crocket_abs(normal.at[i])), size.at[i], gap);
    for (int i = 0; i < 3; i++)
        gap = crocket_max(gap,
                          crocket_sub(crocket_abs(offset.at[i]),
                                      crocket_add(half_width(shape, axes.column[i]), size.at[i])));
    crocket_scalar lever = crocket_add(vec3_length(offset), vec3_length(shape.half_extents));
    return crocket_mul_add(lever, crocket_like(gap, -TURNING_ERROR), gap);
}

/* Past `limit`, or below 0 unless `wants_depth`, it is only some gap on that side. */
static separation from_triangle(crocket_trace *trace, obstacle shape, traced_triangle t,
                                crocket_scalar limit, bool wants_depth) {
    shape_pair pair = pair_with_triangle(shape, t.corners);
    separation found = wants_depth ? signed_separation(trace, pair) : separate(trace, pair, limit);
    found.point = vec3_sub(found.point, pair.shapes[1].to_local.translation);
    return found;
}

static separation search_tree(const asset *a, obstacle shape, separation best,
                              crocket_scalar enough, bool wants_depth) {
    struct {
        tree_walk walk;
        separation best;
    } state = {.best = best};
    start_walk(a, crocket_less_equal(enough, best.gap), CROCKET_ALL(state));
    crocket_scalar gaps[NODE_CHILDREN];
    for (int c = 0; c < NODE_CHILDREN; c++)
        gaps[c] = gap_to_box(shape, child_box(a, state.walk, c));
    tree_leaf leaf = enter_least(a, &state.walk, gaps, state.best.gap);

    crocket_if(leaf.has_points, CROCKET_ALL(state.best));
    for (int i = 0; i < LEAF_POINTS; i++)
        consider(&state.best, from_point(shape, leaf_point(a, leaf, i)));
    crocket_if_end(a->trace, CROCKET_ALL(state.best));

    crocket_if(leaf.has_triangle, CROCKET_ALL(state.best));
    consider(&state.best,
             from_triangle(a->trace, shape, leaf_triangle(a, leaf), state.best.gap, wants_depth));
    crocket_if_end(a->trace, CROCKET_ALL(state.best));

    end_walk(a, &state.walk, crocket_less(state.best.gap, enough), CROCKET_ALL(state));
    return state.best;
}

/* ---- A grid: the shape is cut into an octree of cells, down to the size of a voxel. No point of a
 * cell is nearer than the grid's bound at its middle, less its radius. The cells are visited in
 * Morton's order, in which the next cell of any size is an addition away. ---- */

enum { MOST_LEVELS = 7 };

typedef struct {
    crocket_vec3 counts, leaf; /* how many leaves lie along each axis, and their size */
    crocket_scalar levels;
} octree;

static octree cut_up(const asset *a, obstacle shape) {
    crocket_scalar one = crocket_u32(a->trace, 1), most = one;
    octree tree = {.levels = crocket_u32(a->trace, 0)};
    for (int i = 0; i < 3; i++) {
        crocket_scalar length = crocket_add(shape.half_extents.at[i], shape.half_extents.at[i]),
                       whole = crocket_cast(crocket_div(length, a->grid.spacing), CROCKET_U32),
                       count = crocket_add(
                           crocket_min(whole, crocket_like(one, (1 << MOST_LEVELS) - 1)), one);
        tree.counts.at[i] = crocket_cast(count, CROCKET_REAL);
        tree.leaf.at[i] = crocket_div(length, tree.counts.at[i]);
        most = crocket_max(most, count);
    }
    for (int level = 0; level < MOST_LEVELS; level++)
        tree.levels =
            crocket_add(tree.levels, crocket_cast(crocket_less(crocket_like(one, 1 << level), most),
                                                  CROCKET_U32));
    return tree;
}

/* The bits 0, 3, 6 and so on, packed together. */
static crocket_scalar every_third_bit(crocket_scalar code) {
    static const uint32_t masks[] = {0x09249249, 0x030C30C3, 0x0300F00F, 0x030000FF};
    code = crocket_and(code, crocket_like(code, masks[0]));
    for (int i = 1; i < 4; i++)
        code = crocket_and(crocket_or(code, crocket_shift_right(code, crocket_like(code, 1 << i))),
                           crocket_like(code, masks[i]));
    return code;
}

/* A ball, in the shape's frame, around the part of the shape that is in a cell. Its radius is
 * negative if there is no such part. */
static ball cell_bound(obstacle shape, octree tree, crocket_scalar code, crocket_scalar level) {
    crocket_scalar side =
                       crocket_cast(crocket_shift_left(crocket_like(code, 1), level), CROCKET_REAL),
                   half = crocket_like(side, 0.5), least = side;
    crocket_vec3 center, size;
    for (int i = 0; i < 3; i++) {
        crocket_scalar first = crocket_cast(
                           every_third_bit(crocket_shift_right(code, crocket_like(code, i))),
                           CROCKET_REAL),
                       leaves = crocket_min(crocket_sub(tree.counts.at[i], first), side);
        size.at[i] = crocket_mul(crocket_mul(leaves, half), tree.leaf.at[i]);
        center.at[i] = crocket_mul_add(first, tree.leaf.at[i],
                                       crocket_sub(size.at[i], shape.half_extents.at[i]));
        least = crocket_min(least, leaves);
    }
    /* Moving the centre onto a cylinder brings it no further from any point of that. */
    crocket_vec3 outside = gap_to(shape, center);
    crocket_scalar radius = vec3_length(size),
                   is_empty = crocket_or(crocket_less(least, half),
                                         crocket_less(radius, vec3_length(outside)));
    return (ball){vec3_sub(center, outside),
                  crocket_select(is_empty, crocket_like(radius, -1), radius)};
}

static separation search_grid(const asset *a, obstacle shape, separation best,
                              crocket_scalar enough) {
    crocket_trace *trace = a->trace;
    octree tree = cut_up(a, shape);
    crocket_scalar one = crocket_u32(trace, 1), three = crocket_u32(trace, 3),
                   end = crocket_shift_left(one, crocket_mul(three, tree.levels));
    struct {
        crocket_scalar code, level;
        separation best;
    } state = {crocket_u32(trace, 0), tree.levels, best};
    crocket_loop(unless(a->is_exact, crocket_add(end, end)), CROCKET_ALL(state));

    ball cell = cell_bound(shape, tree, state.code, state.level);
    crocket_vec3 point = place_point(inverse_of(shape.to_local), cell.center);
    sloped_distance middle = grid_distance(a, point);
    separation own = {crocket_sub(middle.distance, cell.radius), middle.gradient, point};
    crocket_scalar is_near = crocket_and(crocket_less_equal(crocket_real(trace, 0), cell.radius),
                                         crocket_less(own.gap, state.best.gap)),
                   splits = crocket_and(is_near, crocket_cast(state.level, CROCKET_BOOL));
    replace_if(crocket_and(is_near, crocket_not(splits)), CROCKET_ALL(state.best),
               CROCKET_ALL(own));

    crocket_scalar next =
        crocket_add(state.code, crocket_shift_left(one, crocket_mul(three, state.level)));
    state.code = crocket_select(splits, state.code, next);
    state.level = crocket_select(splits, crocket_sub(state.level, one),
                                 crocket_div(crocket_lowest_bit(next), three));
    crocket_loop_end_if(
        crocket_or(crocket_less_equal(end, state.code), crocket_less(state.best.gap, enough)),
        CROCKET_ALL(state));
    return state.best;
}

/* ---- Either. A shape that is wholly inside a solid meets no triangle, so its centre is asked too.
 */

crocket_scalar shape_clearance(const asset *a, obstacle shape, distance_range range) {
    crocket_vec3 center = inverse_of(shape.to_local).translation;
    crocket_scalar zero = crocket_real(a->trace, 0),
                   inside = tree_clearance(a, center, (distance_range){zero, zero});
    separation best = {crocket_min(inside, range.limit), center, center};
    shape.rounding = zero;
    best = search_tree(a, shape, best, range.enough, false);
    return search_grid(a, shape, best, range.enough).gap;
}

asset_separation shape_separation(const asset *a, obstacle shape) {
    crocket_vec3 center = inverse_of(shape.to_local).translation;
    crocket_scalar infinity = crocket_real(a->trace, INFINITY);
    sloped_distance own = distance_of_item(a, center, search_asset(a, center, infinity));
    separation best = {own.distance, own.gradient, center};
    shape.rounding = crocket_real(a->trace, 0);
    best = search_tree(a, shape, best, crocket_neg(infinity), true);
    asset_separation all = {.found = search_grid(a, shape, best, crocket_neg(infinity))};
    crocket_vec3 counts = cut_up(a, shape).counts;
    for (int i = 0; i < 3; i++)
        all.cell_parts.at[i] = unless(crocket_not(crocket_less(all.found.gap, best.gap)),
                                      crocket_reciprocal(counts.at[i]));
    return all;
}
