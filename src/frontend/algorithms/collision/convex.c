/* The distance from a box or a cylinder to another, or to a triangle. Along any unit vector n, with
 * h(n) a shape's half width and c the offset of their centres, they are at least n . c - h_1(n) -
 * h_2(n) apart, and the best n gives the signed distance. So however the search for n rounds or
 * ends, no gap that it reports is too large. */
#include "frontend/algorithms/collision/collision.h"

#include <math.h>

enum { MOST_STEPS = 48, MOST_PUSHES = 8 };

/* Of the first shape's size: how far apart overlapping shapes are pushed to find their contact. */
static const double push_gap = 1e-3;

/* A plane becomes a box right below the first shape, too large for it to get round. */
shape_pair pair_shapes(obstacle first, obstacle second) {
    crocket_transform pose = crocket_transform_mul(second.to_local, inverse_of(first.to_local));
    crocket_vec3 center = pose.translation;
    crocket_scalar one = crocket_like(first.rounding, 1);
    crocket_scalar half = crocket_mul_add(vec3_length(first.half_extents), crocket_like(one, 2),
                                          crocket_add(crocket_abs(center.at[2]), one));
    struct {
        crocket_vec3 shift, half_extents;
    } box = {crocket_vec3_zero_like(one), second.half_extents},
      slab = {{{center.at[0], center.at[1], crocket_neg(half)}}, {{half, half, half}}};
    replace_if(second.is_plane, CROCKET_ALL(box), CROCKET_ALL(slab));
    pose.translation = vec3_sub(center, box.shift);
    second.to_local.translation = vec3_sub(second.to_local.translation, box.shift);
    second.half_extents = box.half_extents;
    return (shape_pair){pose, .shapes = {first, second}};
}

shape_pair pair_with_triangle(obstacle first, const crocket_vec3 corners[3]) {
    crocket_vec3 sum = crocket_vec3_add(crocket_vec3_add(corners[0], corners[1]), corners[2]),
                 shift = crocket_vec3_scale(sum, crocket_like(first.rounding, -1.0 / 3));
    shape_pair pair = {
        inverse_of(first.to_local), {first, {.to_local.translation = shift}}, .has_triangle = true};
    pair.first.translation = crocket_vec3_add(pair.first.translation, shift);
    for (int i = 0; i < 3; i++)
        pair.corners[i] = crocket_vec3_add(corners[i], shift);
    return pair;
}

/* A shape's furthest point in a direction, both in its own frame. */
static crocket_vec3 support(obstacle shape, crocket_vec3 direction) {
    crocket_vec3 corner = shape.half_extents,
                 rim = crocket_vec3_scale(direction_of(across_axis(direction)), corner.at[0]);
    for (int i = 0; i < 3; i++)
        corner.at[i] = crocket_select(crocket_less(direction.at[i], crocket_like(corner.at[i], 0)),
                                      crocket_neg(corner.at[i]), corner.at[i]);
    rim.at[2] = corner.at[2];
    replace_if(shape.is_cylinder, CROCKET_ALL(corner), CROCKET_ALL(rim));
    return corner;
}

static crocket_vec3 second_support(shape_pair pair, crocket_vec3 direction) {
    if (!pair.has_triangle)
        return support(pair.shapes[1], direction);
    crocket_vec3 best = pair.corners[0];
    for (int i = 1; i < 3; i++)
        replace_if(
            crocket_less(crocket_dot(best, direction), crocket_dot(pair.corners[i], direction)),
            CROCKET_ALL(best), CROCKET_ALL(pair.corners[i]));
    return best;
}

static crocket_vec3 second_edge(crocket_trace *trace, shape_pair pair, int i) {
    return pair.has_triangle ? vec3_sub(pair.corners[(i + 1) % 3], pair.corners[i])
                             : crocket_transform_identity(trace).rotation.column[i];
}

/* The first shape's point that is lowest along `up`. */
static crocket_vec3 lowest_point(shape_pair pair, crocket_vec3 up) {
    crocket_vec3 down =
        crocket_mat3_apply(crocket_transpose(pair.first.rotation), crocket_vec3_neg(up));
    return place_point(pair.first, support(pair.shapes[0], down));
}

crocket_scalar half_width(obstacle shape, crocket_vec3 direction) {
    crocket_vec3 size = shape.half_extents;
    crocket_scalar of_box = crocket_mul_add(crocket_abs(direction.at[0]), size.at[0],
                                            crocket_mul(crocket_abs(direction.at[1]), size.at[1]));
    crocket_scalar of_cylinder = crocket_mul(vec3_length(across_axis(direction)), size.at[0]);
    return crocket_mul_add(crocket_abs(direction.at[2]), size.at[2],
                           crocket_select(shape.is_cylinder, of_cylinder, of_box));
}

static crocket_scalar second_height(shape_pair pair, crocket_vec3 up) {
    return pair.has_triangle ? crocket_dot(second_support(pair, up), up)
                             : half_width(pair.shapes[1], up);
}

static crocket_scalar lowest_height(shape_pair pair, crocket_vec3 up) {
    crocket_vec3 local = crocket_mat3_apply(crocket_transpose(pair.first.rotation), up);
    return crocket_sub(crocket_dot(up, pair.first.translation), half_width(pair.shapes[0], local));
}

/* A point p goes to p + t (v + w x p), whose height is (n + t n x w) . p + t n . v. That is least
 * at t = 1 or t = -1. */
crocket_scalar swept_gap(shape_pair pair, crocket_vec3 normal, crocket_motion twist) {
    crocket_vec3 tilt = crocket_cross(normal, twist.angular);
    crocket_scalar rise = crocket_dot(normal, twist.linear);
    crocket_scalar ahead = crocket_add(lowest_height(pair, crocket_vec3_add(normal, tilt)), rise),
                   behind = crocket_sub(lowest_height(pair, vec3_sub(normal, tilt)), rise);
    return crocket_sub(crocket_min(ahead, behind), second_height(pair, normal));
}

/* Keeps an axis of any length and sign, if the gap along it is the largest so far. */
static void try_axis(shape_pair pair, crocket_vec3 axis, separation *best) {
    crocket_scalar squared = crocket_dot(axis, axis), zero = crocket_like(squared, 0),
                   scale = crocket_div(crocket_like(zero, 1), crocket_sqrt(squared));
    scale = crocket_select(crocket_less(crocket_dot(axis, pair.first.translation), zero),
                           crocket_neg(scale), scale);
    separation tried = {.normal = crocket_vec3_scale(axis, scale), .point = best->point};
    tried.gap = crocket_sub(lowest_height(pair, tried.normal), second_height(pair, tried.normal));
    crocket_scalar is_better = crocket_and(crocket_less(best->gap, tried.gap),
                                           crocket_less(crocket_like(zero, 1e-30), squared));
    replace_if(is_better, CROCKET_ALL(*best), CROCKET_ALL(tried));
}

static separation best_face(crocket_trace *trace, shape_pair pair) {
    crocket_mat3 axes = crocket_transform_identity(trace).rotation;
    separation best = {crocket_real(trace, -INFINITY), axes.column[2], pair.first.translation};
    for (int i = 2; i >= 0; i--)
        try_axis(pair, axes.column[i], &best);
    if (pair.has_triangle)
        try_axis(pair, crocket_cross(second_edge(trace, pair, 0), second_edge(trace, pair, 1)),
                 &best);
    for (int i = 0; i < 3; i++)
        try_axis(pair, pair.first.rotation.column[i], &best);
    return best;
}

/* ---- The search of Gilbert, Johnson and Keerthi (1988), for the point of the shapes' difference
 * that is nearest to the origin. Depths come from elsewhere, so a triangle is simplex enough. ----
 */

typedef struct {
    crocket_vec3 offset,
        on_first; /* a point of the first shape less one of the second; the former */
} vertex;

static vertex lowest_vertex(shape_pair pair, crocket_vec3 up) {
    crocket_vec3 on_first = lowest_point(pair, up);
    return (vertex){vec3_sub(on_first, second_support(pair, up)), on_first};
}

/* sum + part (to - from) */
static vertex step_toward(vertex from, vertex to, crocket_scalar part, vertex sum) {
    return (vertex){
        crocket_vec3_scale_add(vec3_sub(to.offset, from.offset), part, sum.offset),
        crocket_vec3_scale_add(vec3_sub(to.on_first, from.on_first), part, sum.on_first)};
}

static crocket_scalar is_nearer(vertex a, vertex b) {
    return crocket_less(crocket_dot(a.offset, a.offset), crocket_dot(b.offset, b.offset));
}

/* The second pass takes out what rounding left along the side, which would tilt the normal. */
static vertex nearest_on_side(vertex from, vertex to) {
    crocket_vec3 side = vec3_sub(to.offset, from.offset);
    crocket_scalar zero = crocket_like(side.at[0], 0), gone = zero,
                   scale = crocket_div(crocket_like(zero, -1), crocket_dot(side, side));
    vertex nearest = from;
    for (int pass = 0; pass < 2; pass++) {
        crocket_scalar part = crocket_mul(crocket_dot(nearest.offset, side), scale);
        part = crocket_min(crocket_max(part, crocket_neg(gone)),
                           crocket_sub(crocket_like(zero, 1), gone));
        nearest = step_toward(from, to, part, nearest);
        gone = crocket_add(gone, part);
    }
    return nearest;
}

/* Replaces `nearest` if the origin lies over the triangle's inside. */
static void try_inside(vertex corner, vertex a, vertex b, vertex *nearest) {
    crocket_vec3 to_a = vec3_sub(a.offset, corner.offset), to_b = vec3_sub(b.offset, corner.offset),
                 normal = crocket_cross(to_a, to_b);
    crocket_scalar zero = crocket_like(normal.at[0], 0), one = crocket_like(zero, 1);
    crocket_vec3 dual = crocket_vec3_scale(normal, crocket_div(one, crocket_dot(normal, normal)));
    crocket_scalar of_a = crocket_dot(crocket_cross(to_b, corner.offset), dual),
                   of_b = crocket_dot(crocket_cross(corner.offset, to_a), dual);
    vertex foot = step_toward(corner, b, of_b, step_toward(corner, a, of_a, corner));
    crocket_scalar is_inside =
        crocket_and(crocket_and(crocket_less(zero, of_a), crocket_less(zero, of_b)),
                    crocket_less(crocket_add(of_a, of_b), one));
    is_inside = crocket_and(is_inside, is_nearer(foot, *nearest));
    foot.offset = crocket_vec3_scale(normal, crocket_dot(corner.offset, dual));
    replace_if(is_inside, CROCKET_ALL(*nearest), CROCKET_ALL(foot));
}

typedef struct {
    vertex corners[3], nearest;
} simplex;

/* Of the three triangles with the new vertex in place of a corner, the nearest. */
static simplex with_vertex(simplex old, vertex added) {
    simplex best;
    for (int replaced = 0; replaced < 3; replaced++) {
        vertex a = old.corners[(replaced + 1) % 3], b = old.corners[(replaced + 2) % 3],
               on_other_side = nearest_on_side(added, b);
        simplex tried = {{added, a, b}, nearest_on_side(added, a)};
        replace_if(is_nearer(on_other_side, tried.nearest), CROCKET_ALL(tried.nearest),
                   CROCKET_ALL(on_other_side));
        try_inside(added, a, b, &tried.nearest);
        if (replaced)
            replace_if(is_nearer(tried.nearest, best.nearest), CROCKET_ALL(best),
                       CROCKET_ALL(tried));
        else
            best = tried;
    }
    return best;
}

/* Searches with the first shape moved along the best normal by `push`, and tries each direction
 * that this gives on the shapes where they are. */
static separation search(crocket_trace *trace, shape_pair pair, separation best,
                         crocket_scalar push, crocket_scalar enough) {
    crocket_vec3 shift = crocket_vec3_scale(best.normal, push);
    shape_pair pushed = pair;
    pushed.first.translation = crocket_vec3_add(pair.first.translation, shift);
    vertex first = lowest_vertex(pushed, best.normal);
    struct {
        simplex around;
        separation best;
    } state = {{{first, first, first}, first}, best};
    crocket_loop(unless(crocket_less_equal(enough, best.gap), crocket_u32(trace, MOST_STEPS)),
                 CROCKET_ALL(state));
    vertex before = state.around.nearest;
    try_axis(pair, before.offset, &state.best);
    simplex next = with_vertex(state.around, lowest_vertex(pushed, before.offset));
    crocket_scalar gains = is_nearer(next.nearest, before);
    replace_if(gains, CROCKET_ALL(state.around), CROCKET_ALL(next));
    crocket_loop_end_if(crocket_or(crocket_not(gains), crocket_less_equal(enough, state.best.gap)),
                        CROCKET_ALL(state));
    state.best.point = vec3_sub(state.around.nearest.on_first, shift);
    return state.best;
}

separation separate(crocket_trace *trace, shape_pair pair, crocket_scalar enough) {
    return search(trace, pair, best_face(trace, pair), crocket_real(trace, 0), enough);
}

/* The depth of two boxes lies along a face's normal or across an edge of each. A cylinder has more
 * directions, so the shapes are pushed just apart along the best, where the search finds a better.
 */
separation signed_separation(crocket_trace *trace, shape_pair pair) {
    separation best = best_face(trace, pair);
    const crocket_vec3 *own = pair.first.rotation.column, center = pair.first.translation;
    for (int i = 0; i < 9; i++)
        try_axis(pair, crocket_cross(own[i / 3], second_edge(trace, pair, i % 3)), &best);
    try_axis(pair, across_axis(center), &best);
    try_axis(pair, crocket_cross(own[2], crocket_cross(own[2], center)), &best);

    crocket_scalar zero = crocket_real(trace, 0), before;
    crocket_scalar room = crocket_mul_add(vec3_length(pair.shapes[0].half_extents),
                                          crocket_real(trace, push_gap), crocket_real(trace, 1e-6));
    crocket_scalar round = crocket_loop(crocket_u32(trace, MOST_PUSHES), CROCKET_ALL(best));
    crocket_scalar is_first = crocket_equal(round, crocket_u32(trace, 0));
    before = best.gap;
    best = search(trace, pair, best, crocket_select(is_first, zero, crocket_sub(room, before)),
                  crocket_real(trace, INFINITY));
    crocket_loop_end_if(crocket_select(is_first, crocket_less(zero, best.gap),
                                       crocket_less_equal(best.gap, before)),
                        CROCKET_ALL(best));
    return best;
}
