/* Exact distances from a point to a mesh or a cloud, by walking its tree of boxes. */
#include "frontend/algorithms/collision/assets.h"

#include "frontend/world/asset_format.h"
#include "frontend/world/scene_format.h"

#include <math.h>

/* ---- Walks ---- */

static tree_node load_node(const asset *a, crocket_scalar index) {
    crocket_scalar row = crocket_add(a->first_node, index);
    return (tree_node){row, load_vector(a->table, row, NODE_LOW),
                       load_vector(a->table, row, NODE_HIGH)};
}

static crocket_scalar skip_of(const asset *a, tree_node node) {
    return crocket_cast(crocket_load_entry(a->table, node.row, NODE_SKIP), CROCKET_U32);
}

tree_node start_walk(const asset *a, crocket_scalar is_wanted, crocket_array state) {
    crocket_loop(unless(crocket_not(crocket_and(is_wanted, a->is_exact)), a->node_count), state);
    return load_node(a, state.at[0]);
}

void end_walk(const asset *a, tree_node node, crocket_scalar enters, crocket_scalar stops,
              crocket_array state) {
    crocket_scalar next = crocket_add(state.at[0], crocket_u32(a->trace, 1));
    state.at[0] = crocket_select(enters, next, skip_of(a, node));
    crocket_loop_end_if(crocket_or(stops, crocket_less_equal(a->node_count, state.at[0])), state);
}

crocket_vec3 node_point(const asset *a, tree_node node, int which) {
    return load_vector(a->table, node.row, NODE_CORNERS + 3 * (size_t)which);
}

traced_triangle node_triangle(const asset *a, tree_node node) {
    traced_triangle t;
    for (int i = 0; i < 3; i++)
        t.corners[i] = node_point(a, node, i);
    return t;
}

/* ---- The nearest triangle or point ---- */

typedef struct {
    crocket_scalar squared, item;
} candidate_item;

static crocket_scalar squared_to_box(tree_node node, crocket_vec3 point) {
    crocket_vec3 gap;
    for (int i = 0; i < 3; i++)
        gap.at[i] = crocket_sub(
            point.at[i], crocket_min(crocket_max(point.at[i], node.low.at[i]), node.high.at[i]));
    return crocket_dot(gap, gap);
}

static void consider(candidate_item *best, tree_node node, int which, crocket_vec3 gap) {
    candidate_item own = {crocket_dot(gap, gap),
                          crocket_mul_add(node.row, crocket_like(node.row, SCENE_WIDTH),
                                          crocket_like(node.row, NODE_CORNERS + 3 * which))};
    replace_if(crocket_less(own.squared, best->squared), CROCKET_ALL(*best), CROCKET_ALL(own));
}

/* Improves on `best`, until its square is less than `enough`. */
static candidate_item walk_to_nearest(const asset *a, crocket_vec3 point, crocket_scalar is_wanted,
                                      candidate_item best, crocket_scalar enough) {
    struct {
        crocket_scalar index;
        candidate_item best;
    } state = {crocket_u32(a->trace, 0), best};
    tree_node node = start_walk(a, is_wanted, CROCKET_ALL(state));
    crocket_scalar is_near = crocket_less(squared_to_box(node, point), state.best.squared);

    crocket_if(crocket_and(is_near, a->is_cloud), CROCKET_ALL(state.best));
    for (int i = 0; i < NODE_POINTS; i++)
        consider(&state.best, node, i, vec3_sub(point, node_point(a, node, i)));
    crocket_if_end(a->trace, CROCKET_ALL(state.best));

    crocket_if(crocket_and(is_near, crocket_not(a->is_cloud)), CROCKET_ALL(state.best));
    consider(&state.best, node, 0, gap_to_triangle(node_triangle(a, node), point));
    crocket_if_end(a->trace, CROCKET_ALL(state.best));

    end_walk(a, node, is_near, crocket_less(state.best.squared, enough), CROCKET_ALL(state));
    return state.best;
}

/* A walk cannot take the nearer child first. So this goes down by nearer children to a leaf, and
 * the corners on its way give the walk a bound that is close from the start. */
static candidate_item descend(const asset *a, crocket_vec3 point, crocket_scalar is_wanted,
                              candidate_item best) {
    struct {
        crocket_scalar index;
        candidate_item best;
    } state = {crocket_u32(a->trace, 0), best};
    tree_node node = start_walk(a, is_wanted, CROCKET_ALL(state));
    consider(&state.best, node, 0, vec3_sub(point, node_point(a, node, 0)));
    crocket_scalar end = skip_of(a, node),
                   left = crocket_add(state.index, crocket_u32(a->trace, 1));
    tree_node first = load_node(a, left);
    crocket_scalar right = skip_of(a, first),
                   is_nearer = crocket_less(squared_to_box(load_node(a, right), point),
                                            squared_to_box(first, point));
    state.index = crocket_select(crocket_and(crocket_less(right, end), is_nearer), right, left);
    crocket_loop_end_if(crocket_less_equal(end, left), CROCKET_ALL(state));
    return state.best;
}

/* ---- Inside a solid ---- */

/* Whether the winding number is not 0. That is the sum of the crossings of a ray along +z. */
static crocket_scalar is_in_solid(const asset *a, crocket_vec3 point, crocket_scalar is_wanted) {
    struct {
        crocket_scalar index, winding;
    } state = {crocket_u32(a->trace, 0), crocket_real(a->trace, 0)};
    tree_node node = start_walk(a, is_wanted, CROCKET_ALL(state));
    crocket_scalar meets = crocket_less_equal(point.at[2], node.high.at[2]);
    for (int i = 0; i < 2; i++)
        meets = crocket_and(meets, crocket_and(crocket_less_equal(node.low.at[i], point.at[i]),
                                               crocket_less_equal(point.at[i], node.high.at[i])));
    crocket_if(meets, CROCKET_ALL(state.winding));
    state.winding = crocket_mul_add(crocket_load_entry(a->table, node.row, NODE_WINDING),
                                    ray_crossing(node_triangle(a, node), point), state.winding);
    crocket_if_end(a->trace, CROCKET_ALL(state.winding));
    end_walk(a, node, meets, crocket_constant(a->trace, CROCKET_BOOL, false), CROCKET_ALL(state));
    return crocket_cast(state.winding, CROCKET_BOOL);
}

/* `bound` is the grid's, which is positive only outside. */
static crocket_scalar may_be_inside(const asset *a, crocket_scalar bound) {
    return crocket_and(a->has_solid, crocket_less_equal(bound, crocket_like(bound, 0)));
}

/* ---- Queries ---- */

static candidate_item nothing_within(crocket_scalar limit, crocket_trace *trace) {
    return (candidate_item){crocket_mul(limit, crocket_abs(limit)), crocket_u32(trace, NO_INDEX)};
}

static crocket_scalar distance_found(candidate_item best) {
    return crocket_select(crocket_equal(best.item, crocket_like(best.item, NO_INDEX)),
                          crocket_like(best.squared, INFINITY), crocket_sqrt(best.squared));
}

crocket_scalar tree_clearance(const asset *a, crocket_vec3 point, distance_range range) {
    crocket_scalar bound = grid_distance(a, point).distance;
    crocket_scalar distance = distance_found(walk_to_nearest(
        a, point, crocket_less(bound, range.limit), nothing_within(range.limit, a->trace),
        crocket_mul(range.enough, range.enough)));
    crocket_scalar is_open = crocket_less_equal(range.enough, distance);
    return crocket_select(is_in_solid(a, point, crocket_and(is_open, may_be_inside(a, bound))),
                          crocket_like(distance, -INFINITY), distance);
}

nearest_item search_asset(const asset *a, crocket_vec3 point, crocket_scalar limit) {
    for (int i = 0; i < 3; i++)
        point.at[i] = crocket_detach(point.at[i]);
    limit = crocket_detach(limit);
    crocket_scalar bound = grid_distance(a, point).distance, zero = crocket_like(bound, 0),
                   is_wanted = crocket_less(least_distance(a, point), limit),
                   is_inside =
                       is_in_solid(a, point, crocket_and(is_wanted, may_be_inside(a, bound)));
    candidate_item best =
        nothing_within(crocket_select(is_inside, crocket_like(zero, INFINITY), limit), a->trace);
    best = walk_to_nearest(a, point, is_wanted, descend(a, point, is_wanted, best), zero);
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
        moved.at[i] = crocket_add(crocket_sub(point.at[i], crocket_detach(point.at[i])),
                                  crocket_detach(gap.at[i]));
    return (sloped_distance){crocket_dot(normal, moved), normal};
}

sloped_distance distance_of_item(const asset *a, crocket_vec3 point, nearest_item found) {
    traced_triangle t = load_item(a, found.item);
    crocket_vec3 gap = gap_to_triangle(t, point);
    crocket_scalar length = vec3_length(gap), one = crocket_like(length, 1),
                   sign = crocket_select(found.is_inside, crocket_neg(one), one),
                   size = crocket_add(vec3_length(point), vec3_length(t.corners[0]));
    sloped_distance own = {crocket_mul(sign, length), crocket_vec3_scale(direction_of(gap), sign)},
                    touching = on_surface(t, point, gap), coarse = grid_distance(a, point);
    replace_if(crocket_equal(crocket_mul_add(length, crocket_like(one, 0.25), size), size),
               CROCKET_ALL(own), CROCKET_ALL(touching));
    own.distance = crocket_select(crocket_equal(found.item, crocket_u32(a->trace, NO_INDEX)),
                                  crocket_like(one, INFINITY), own.distance);
    replace_if(crocket_not(a->is_exact), CROCKET_ALL(own), CROCKET_ALL(coarse));
    return own;
}
