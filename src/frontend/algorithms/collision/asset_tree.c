/* Exact distances from a point to a mesh or a cloud, by walking its tree of boxes. */
#include "frontend/algorithms/collision/assets.h"
#include "frontend/algorithms/kinematics/slopes.h"

#include "frontend/world/asset_format.h"
#include "frontend/world/scene_format.h"

#include <math.h>

/* ---- Walks ---- */

enum { ALL_CHILDREN = (1 << NODE_CHILDREN) - 1, TRAIL_LEVELS = 2 * MASK_BITS / NODE_CHILDREN };

/* Each round enters a child, or leaves a node for good. */
void start_walk(const asset *a, crocket_scalar is_wanted, crocket_array state) {
    state.at[0] = state.at[2] = crocket_u32(a->trace, 0);
    state.at[1] = crocket_u32(a->trace, ALL_CHILDREN);
    crocket_loop(unless(crocket_not(crocket_and(is_wanted, a->is_exact)),
                        crocket_mul(a->node_count, crocket_u32(a->trace, NODE_CHILDREN + 1))),
                 state);
}

tree_box child_box(const asset *a, tree_walk walk, int child) {
    size_t first = (size_t)child * BOX_WIDTH;
    crocket_scalar row =
        crocket_add(crocket_mul_add(walk.node, crocket_u32(a->trace, NODE_ROWS), a->first_node),
                    crocket_u32(a->trace, (uint32_t)(first / SCENE_WIDTH)));
    tree_box box;
    crocket_array entries = CROCKET_ALL(box);
    for (size_t i = 0; i < entries.count; i++)
        entries.at[i] = crocket_load_entry(a->table, row, first % SCENE_WIDTH + i);
    return box;
}

static crocket_scalar has_any(crocket_scalar bits, uint32_t among) {
    return crocket_cast(crocket_and(bits, crocket_like(bits, among)), CROCKET_BOOL);
}

static tree_walk down_to(tree_walk walk, crocket_scalar child) {
    crocket_scalar by = crocket_like(child, NODE_CHILDREN),
                   rest = crocket_like(child, MASK_BITS - NODE_CHILDREN);
    return (tree_walk){
        child,
        {crocket_or(crocket_shift_left(walk.trail[0], by), crocket_like(child, ALL_CHILDREN)),
         crocket_or(crocket_shift_left(walk.trail[1], by),
                    crocket_shift_right(walk.trail[0], rest))}};
}

static tree_walk up_from(tree_walk walk) {
    crocket_scalar by = crocket_like(walk.node, NODE_CHILDREN),
                   rest = crocket_like(by, MASK_BITS - NODE_CHILDREN);
    return (tree_walk){crocket_div(crocket_sub(walk.node, crocket_like(by, 1)), by),
                       {crocket_or(crocket_shift_right(walk.trail[0], by),
                                   crocket_shift_left(walk.trail[1], rest)),
                        crocket_shift_right(walk.trail[1], by)}};
}

tree_leaf enter_least(const asset *a, tree_walk *walk, const crocket_scalar *ratings,
                      crocket_scalar limit) {
    crocket_trace *trace = a->trace;
    struct {
        crocket_scalar rating, bit;
    } least = {limit, crocket_u32(trace, 0)}, own;
    crocket_scalar dropped = crocket_u32(trace, 0);
    for (int c = 0; c < NODE_CHILDREN; c++) {
        own.rating = ratings[c];
        own.bit = crocket_u32(trace, 1U << c);
        dropped = crocket_or(dropped, unless(crocket_less(own.rating, limit), own.bit));
        replace_if(
            crocket_and(has_any(walk->trail[0], 1U << c), crocket_less(own.rating, least.rating)),
            CROCKET_ALL(least), CROCKET_ALL(own));
    }
    walk->trail[0] = crocket_and(walk->trail[0], crocket_not(crocket_or(dropped, least.bit)));

    crocket_scalar child =
                       crocket_add(crocket_mul_add(walk->node, crocket_u32(trace, NODE_CHILDREN),
                                                   crocket_u32(trace, 1)),
                                   crocket_lowest_bit(least.bit)),
                   exists = crocket_cast(least.bit, CROCKET_BOOL),
                   is_node = crocket_less(child, a->node_count),
                   is_leaf = crocket_and(exists, crocket_not(is_node));
    tree_walk deeper = down_to(*walk, child);
    replace_if(crocket_and(exists, is_node), CROCKET_ALL(*walk), CROCKET_ALL(deeper));
    return (tree_leaf){crocket_add(crocket_sub(a->first_leaf, a->node_count), child),
                       crocket_and(is_leaf, crocket_not(a->is_cloud)),
                       crocket_and(is_leaf, a->is_cloud)};
}

/* Goes back up to the nearest node that has children left. */
void end_walk(const asset *a, tree_walk *walk, crocket_scalar stops, crocket_array state) {
    stops =
        crocket_or(stops, crocket_not(has_any(crocket_or(walk->trail[0], walk->trail[1]), ~0U)));
    crocket_loop(unless(crocket_or(stops, has_any(walk->trail[0], ALL_CHILDREN)),
                        crocket_u32(a->trace, TRAIL_LEVELS)),
                 CROCKET_ALL(*walk));
    crocket_suggest_rounds(a->trace, 1);
    *walk = up_from(*walk);
    crocket_loop_end_if(has_any(walk->trail[0], ALL_CHILDREN), CROCKET_ALL(*walk));
    crocket_loop_end_if(stops, state);
}

crocket_vec3 along_box(tree_box box, crocket_vec3 direction) {
    return crocket_vec3_add(direction, change_by_turn(box.turn, direction));
}

crocket_vec3 leaf_point(const asset *a, tree_leaf leaf, int which) {
    return load_vector(a->table, leaf.row, LEAF_CORNERS + 3 * (size_t)which);
}

traced_triangle leaf_triangle(const asset *a, tree_leaf leaf) {
    traced_triangle t;
    for (int i = 0; i < 3; i++)
        t.corners[i] = leaf_point(a, leaf, i);
    return t;
}

/* ---- The nearest triangle or point ---- */

typedef struct {
    crocket_scalar squared, item;
} candidate_item;

static crocket_scalar squared_to_box(tree_box box, crocket_vec3 point) {
    crocket_vec3 gap = along_box(box, vec3_sub(point, box.center));
    for (int i = 0; i < 3; i++)
        gap.at[i] = crocket_max(crocket_mul_add(crocket_abs(gap.at[i]),
                                                crocket_like(gap.at[i], 1 - TURNING_ERROR),
                                                crocket_neg(box.half_extents.at[i])),
                                crocket_like(gap.at[i], 0));
    return crocket_dot(gap, gap);
}

static void consider(candidate_item *best, tree_leaf leaf, int which, crocket_vec3 gap) {
    candidate_item own = {crocket_dot(gap, gap),
                          crocket_mul_add(leaf.row, crocket_like(leaf.row, SCENE_WIDTH),
                                          crocket_like(leaf.row, LEAF_CORNERS + 3 * which))};
    replace_if(crocket_less(own.squared, best->squared), CROCKET_ALL(*best), CROCKET_ALL(own));
}

/* Improves on `best`, until its square is less than `enough`. */
static candidate_item walk_to_nearest(const asset *a, crocket_vec3 point, crocket_scalar is_wanted,
                                      candidate_item best, crocket_scalar enough) {
    struct {
        tree_walk walk;
        candidate_item best;
    } state = {.best = best};
    start_walk(a, is_wanted, CROCKET_ALL(state));
    crocket_scalar squares[NODE_CHILDREN];
    for (int c = 0; c < NODE_CHILDREN; c++)
        squares[c] = squared_to_box(child_box(a, state.walk, c), point);
    tree_leaf leaf = enter_least(a, &state.walk, squares, state.best.squared);

    crocket_if(leaf.has_points, CROCKET_ALL(state.best));
    for (int i = 0; i < LEAF_POINTS; i++)
        consider(&state.best, leaf, i, vec3_sub(point, leaf_point(a, leaf, i)));
    crocket_if_end(a->trace, CROCKET_ALL(state.best));

    crocket_if(leaf.has_triangle, CROCKET_ALL(state.best));
    consider(&state.best, leaf, 0, gap_to_triangle(leaf_triangle(a, leaf), point));
    crocket_if_end(a->trace, CROCKET_ALL(state.best));

    end_walk(a, &state.walk, crocket_less(state.best.squared, enough), CROCKET_ALL(state));
    return state.best;
}

/* ---- Inside a solid ---- */

/* Negative unless an axis separates the box from the ray along +z. Those to try are that of the
 * ray, and its cross products with the box's. */
static crocket_scalar ray_clearance(tree_box box, crocket_vec3 point, crocket_vec3 z) {
    crocket_vec3 offset = vec3_sub(point, box.center), up = along_box(box, z),
                 moment = crocket_cross(along_box(box, offset), up), size = box.half_extents;
    crocket_scalar clearance = offset.at[2], length = crocket_like(clearance, 1e-30);
    for (int i = 0; i < 3; i++) {
        up.at[i] = crocket_abs(up.at[i]);
        clearance = crocket_mul_add(crocket_neg(up.at[i]), size.at[i], clearance);
        length = crocket_add(length, crocket_abs(offset.at[i]));
    }
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        crocket_scalar reach =
            crocket_mul_add(size.at[j], up.at[k], crocket_mul(size.at[k], up.at[j]));
        clearance = crocket_max(clearance, crocket_sub(crocket_abs(moment.at[i]), reach));
    }
    return crocket_mul_add(length, crocket_like(length, -TURNING_ERROR), clearance);
}

/* Whether the winding number is not 0. That is the sum of the crossings of a ray along +z. */
static crocket_scalar is_in_solid(const asset *a, crocket_vec3 point, crocket_scalar is_wanted) {
    struct {
        tree_walk walk;
        crocket_scalar winding;
    } state = {.winding = crocket_real(a->trace, 0)};
    start_walk(a, is_wanted, CROCKET_ALL(state));
    crocket_scalar clearances[NODE_CHILDREN];
    for (int c = 0; c < NODE_CHILDREN; c++)
        clearances[c] = ray_clearance(child_box(a, state.walk, c), point,
                                      crocket_vec3_constant(a->trace, 0, 0, 1));
    tree_leaf leaf = enter_least(a, &state.walk, clearances, crocket_real(a->trace, 0));

    crocket_if(leaf.has_triangle, CROCKET_ALL(state.winding));
    state.winding = crocket_mul_add(crocket_load_entry(a->table, leaf.row, LEAF_WINDING),
                                    ray_crossing(leaf_triangle(a, leaf), point), state.winding);
    crocket_if_end(a->trace, CROCKET_ALL(state.winding));
    end_walk(a, &state.walk, crocket_constant(a->trace, CROCKET_BOOL, false), CROCKET_ALL(state));
    return crocket_cast(state.winding, CROCKET_BOOL);
}

/* `bound` is the grid's, which is positive only outside. */
static crocket_scalar may_be_inside(const asset *a, crocket_scalar bound) {
    return crocket_and(a->has_solid, crocket_less_equal(bound, crocket_like(bound, 0)));
}

/* ---- Queries ---- */

static crocket_scalar signed_square(crocket_scalar x) {
    return crocket_mul(x, crocket_abs(x));
}

static candidate_item nothing_within(crocket_scalar limit, crocket_trace *trace) {
    return (candidate_item){signed_square(limit), crocket_u32(trace, NO_INDEX)};
}

static crocket_scalar distance_found(candidate_item best) {
    return crocket_select(crocket_equal(best.item, crocket_like(best.item, NO_INDEX)),
                          crocket_like(best.squared, INFINITY), crocket_sqrt(best.squared));
}

/* The search stops a little below `enough`, so that the root cannot round back up to it. */
crocket_scalar clearance_from(const asset *a, bounded_point at, distance_range range) {
    crocket_scalar enough =
        crocket_mul(signed_square(range.enough), crocket_real(a->trace, 1 - 0x1p-20));
    crocket_scalar distance =
        distance_found(walk_to_nearest(a, at.point, crocket_less(at.bound, range.limit),
                                       nothing_within(range.limit, a->trace), enough));
    crocket_scalar is_open = crocket_less_equal(range.enough, distance);
    return crocket_select(
        is_in_solid(a, at.point, crocket_and(is_open, may_be_inside(a, at.bound))),
        crocket_like(distance, -INFINITY), distance);
}

nearest_item search_from(const asset *a, bounded_point at, crocket_scalar limit) {
    crocket_vec3 point;
    for (int i = 0; i < 3; i++)
        point.at[i] = crocket_detach(at.point.at[i]);
    limit = crocket_detach(limit);
    crocket_scalar bound = crocket_detach(at.bound), zero = crocket_like(bound, 0),
                   is_wanted = crocket_less(least_distance(a, bound), limit),
                   is_inside =
                       is_in_solid(a, point, crocket_and(is_wanted, may_be_inside(a, bound)));
    candidate_item best =
        nothing_within(crocket_select(is_inside, crocket_like(zero, INFINITY), limit), a->trace);
    best = walk_to_nearest(a, point, is_wanted, best, zero);
    crocket_scalar distance = distance_found(best);
    distance = crocket_select(is_inside, crocket_neg(distance), distance);
    return (nearest_item){crocket_select(a->is_exact, distance, bound), best.item, is_inside};
}

/* A point of a cloud is a triangle whose corners are all the same. */
static traced_triangle load_item(const asset *a, crocket_scalar item) {
    crocket_scalar stride = unless(a->is_cloud, crocket_u32(a->trace, 3));
    traced_triangle t;
    for (uint32_t corner = 0; corner < 3; corner++) {
        crocket_scalar first = crocket_mul_add(stride, crocket_u32(a->trace, corner), item);
        for (uint32_t i = 0; i < 3; i++)
            t.corners[corner].at[i] =
                crocket_load(a->table, crocket_add(first, crocket_u32(a->trace, i)));
    }
    return t;
}

/* Within rounding of the surface the gap has no direction, so the face gives it. */
static sloped_distance on_surface(traced_triangle t, crocket_vec3 point, crocket_vec3 gap) {
    crocket_vec3 normal = direction_of(nudged_off_zero(face_normal(t))), moved;
    for (int i = 0; i < 3; i++)
        moved.at[i] = crocket_add(change_of(point.at[i]), crocket_detach(gap.at[i]));
    return (sloped_distance){crocket_dot(normal, moved), normal};
}

static sloped_distance exact_distance(const asset *a, crocket_vec3 point, nearest_item found) {
    traced_triangle t = load_item(a, found.item);
    crocket_vec3 gap = gap_to_triangle(t, point);
    crocket_scalar length = vec3_length(gap), one = crocket_like(length, 1),
                   sign = crocket_select(found.is_inside, crocket_neg(one), one),
                   size = crocket_add(vec3_length(point), vec3_length(t.corners[0]));
    sloped_distance own = {crocket_mul(sign, length), crocket_vec3_scale(direction_of(gap), sign)},
                    touching = on_surface(t, point, gap);
    replace_if(crocket_equal(crocket_mul_add(length, crocket_like(one, 0.25), size), size),
               CROCKET_ALL(own), CROCKET_ALL(touching));
    own.distance = crocket_select(crocket_equal(found.item, crocket_u32(a->trace, NO_INDEX)),
                                  crocket_like(one, INFINITY), own.distance);
    return own;
}

sloped_distance distance_of_item(const asset *a, crocket_vec3 point, nearest_item found) {
    sloped_distance own = grid_distance(a, point);
    crocket_if(a->is_exact, CROCKET_ALL(own));
    own = exact_distance(a, point, found);
    crocket_if_end(a->trace, CROCKET_ALL(own));
    return own;
}
