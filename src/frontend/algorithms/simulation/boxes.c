/* A box against a box or a capsule, by separating axes. */
#include "frontend/algorithms/simulation/convex_parts.h"

/* Another box in the frame of a box. A segment is one whose only axis is its z. */
typedef struct {
    crocket_vec3 half, other_half;
    crocket_transform other;
} box_pair;

typedef struct {
    crocket_scalar gap;
    crocket_vec3 normal; /* of either sign */
} axis_gap;

/* `in_other` is the unit axis in the other box's frame. */
static axis_gap gap_along(const box_pair *pair, crocket_vec3 axis, crocket_vec3 in_other) {
    crocket_scalar widths =
        crocket_dot_add(vec3_magnitudes(axis), pair->half,
                        crocket_dot(vec3_magnitudes(in_other), pair->other_half));
    return (axis_gap){crocket_sub(crocket_abs(crocket_dot(axis, pair->other.translation)), widths),
                      axis};
}

static void keep_wider(axis_gap *best, axis_gap tried) {
    replace_if(crocket_less(best->gap, tried.gap), CROCKET_ALL(*best), CROCKET_ALL(tried));
}

static axis_gap best_own_face(crocket_trace *trace, const box_pair *pair) {
    crocket_mat3 own = crocket_transform_identity(trace).rotation,
                 rows = crocket_transpose(pair->other.rotation);
    axis_gap best = gap_along(pair, own.column[2], rows.column[2]);
    for (int i = 0; i < 2; i++)
        keep_wider(&best, gap_along(pair, own.column[i], rows.column[i]));
    return best;
}

/* Tries the axes across the other's edge j and each own edge, unless those are nearly parallel. */
static void try_edges(crocket_trace *trace, const box_pair *pair, int j, axis_gap *best) {
    for (int i = 0; i < 3; i++) {
        crocket_vec3 axis = crocket_cross(crocket_transform_identity(trace).rotation.column[i],
                                          pair->other.rotation.column[j]);
        crocket_scalar squared = crocket_dot(axis, axis);
        crocket_vec3 in_other = rotated_back(pair->other.rotation, axis);
        in_other.at[j] = crocket_real(trace, 0);
        crocket_scalar scale = finite_reciprocal_sqrt(squared),
                       gap = crocket_mul(gap_along(pair, axis, in_other).gap, scale);
        keep_wider(best, (axis_gap){crocket_select(is_over(squared, 1e-8), gap, best->gap),
                                    crocket_vec3_scale(axis, scale)});
    }
}

static crocket_vec3 toward_other(const box_pair *pair, crocket_vec3 axis) {
    crocket_scalar side = crocket_dot(axis, pair->other.translation);
    for (int i = 0; i < 3; i++)
        axis.at[i] = with_sign(axis.at[i], side);
    return axis;
}

/* ---- Two boxes ---- */

/* Each round takes the next of the other's axes as its first. */
static axis_gap with_best_edges(crocket_trace *trace, box_pair pair, axis_gap best) {
    struct {
        axis_gap best;
        crocket_mat3 axes;
        crocket_vec3 half;
    } at = {best, pair.other.rotation, pair.other_half};
    crocket_loop(crocket_u32(trace, 3), CROCKET_ALL(at));
    pair.other.rotation = at.axes;
    pair.other_half = at.half;
    try_edges(trace, &pair, 0, &at.best);
    for (int i = 0; i < 3; i++) {
        at.axes.column[i] = pair.other.rotation.column[(i + 1) % 3];
        at.half.at[i] = pair.other_half.at[(i + 1) % 3];
    }
    crocket_loop_end(trace, CROCKET_ALL(at));
    return at.best;
}

touch_list collide_boxes(const simulator *sim, placed_shape first, placed_shape second,
                         crocket_scalar margin) {
    crocket_trace *trace = sim->trace;
    crocket_transform identity = crocket_transform_identity(trace);
    box_pair pair = {first.size, second.size, seen_from(first.pose, second.pose)};
    axis_gap best = best_own_face(trace, &pair);
    for (int j = 0; j < 3; j++)
        keep_wider(&best,
                   gap_along(&pair, pair.other.rotation.column[j], identity.rotation.column[j]));

    touch_list touches = unused_touches(trace, SPREAD_TOUCHES);
    crocket_if(crocket_less(best.gap, margin), touch_scalars(&touches));
    best = with_best_edges(trace, pair, best);
    crocket_if(crocket_less(best.gap, margin), touch_scalars(&touches));
    convex_shape shapes[2] = {convex_shape_at(sim, first, identity),
                              convex_shape_at(sim, second, pair.other)};
    convex_gap between = {best.gap, toward_other(&pair, best.normal), identity.translation};
    candidate_list list = new_candidates(trace, 8, &between.normal);
    add_clipped_faces(trace, &list, shapes, between, NULL, margin);
    touch_candidate kept[SPREAD_TOUCHES];
    spread_candidates(&list, crocket_min(shape_reach(&shapes[0]), shape_reach(&shapes[1])), kept);
    touches = touches_in(first.pose, kept, SPREAD_TOUCHES);
    crocket_if_end(trace, touch_scalars(&touches));
    crocket_if_end(trace, touch_scalars(&touches));
    return touches;
}

/* ---- A capsule and a box. The capsule's axis is center + t reach, for t from -1 to 1. ---- */

static crocket_vec3 axis_reach(const box_pair *pair) {
    return crocket_vec3_scale(pair->other.rotation.column[2], pair->other_half.at[2]);
}

static crocket_vec3 axis_point(const box_pair *pair, crocket_scalar t) {
    return crocket_vec3_scale_add(axis_reach(pair), t, pair->other.translation);
}

/* From the nearest point of the box. */
static crocket_vec3 offset_from_box(const box_pair *pair, crocket_scalar t) {
    crocket_vec3 point = axis_point(pair, t), half = pair->half;
    for (int i = 0; i < 3; i++)
        point.at[i] =
            crocket_sub(point.at[i],
                        crocket_min(crocket_max(point.at[i], crocket_neg(half.at[i])), half.at[i]));
    return point;
}

/* Where the axis enters and leaves the slab |x_i| <= half, held to its ends. */
static void slab_crossings(const box_pair *pair, int i, crocket_scalar half, crocket_scalar t[2]) {
    crocket_scalar rate = axis_reach(pair).at[i], scale = finite_reciprocal(crocket_abs(rate)),
                   middle = crocket_neg(with_sign(pair->other.translation.at[i], rate));
    t[0] = at_most(at_least(crocket_mul(crocket_sub(middle, half), scale), -1), 1);
    t[1] = at_most(at_least(crocket_mul(crocket_add(middle, half), scale), -1), 1);
}

typedef struct {
    crocket_scalar t, slope;
} slope_sample;

static slope_sample slope_at(const box_pair *pair, crocket_scalar t) {
    return (slope_sample){t, crocket_dot(offset_from_box(pair, t), axis_reach(pair))};
}

/* The slope of the squared distance rises with t, and is linear between crossings of the slabs. */
static crocket_scalar nearest_on_axis(crocket_trace *trace, const box_pair *pair) {
    slope_sample low = slope_at(pair, crocket_real(trace, -1)),
                 high = slope_at(pair, crocket_real(trace, 1));
    for (int i = 0; i < 3; i++) {
        crocket_scalar crossings[2];
        slab_crossings(pair, i, pair->half.at[i], crossings);
        for (int k = 0; k < 2; k++) {
            slope_sample at = slope_at(pair, crossings[k]);
            crocket_scalar rises = is_over(at.slope, 0);
            replace_if(crocket_and(crocket_not(rises), crocket_less(low.t, at.t)), CROCKET_ALL(low),
                       CROCKET_ALL(at));
            replace_if(crocket_and(rises, crocket_less(at.t, high.t)), CROCKET_ALL(high),
                       CROCKET_ALL(at));
        }
    }
    crocket_scalar part =
        crocket_mul(crocket_neg(low.slope), finite_reciprocal(crocket_sub(high.slope, low.slope)));
    return crocket_mul_add(within_unit(part), crocket_sub(high.t, low.t), low.t);
}

/* The stretch of the axis around `nearest` that runs along the box, across the normal. */
static void stretch_along_box(const box_pair *pair, crocket_vec3 normal, crocket_scalar nearest,
                              crocket_scalar ends[2]) {
    ends[0] = crocket_like(nearest, -1);
    ends[1] = crocket_like(nearest, 1);
    for (int i = 0; i < 3; i++) {
        crocket_scalar t[2], along = crocket_abs(pair->other.rotation.column[2].at[i]);
        slab_crossings(pair, i, pair->half.at[i], t);
        t[0] = crocket_max(ends[0], crocket_min(t[0], nearest));
        t[1] = crocket_min(ends[1], crocket_max(t[1], nearest));
        replace_if(crocket_less(at_least(crocket_abs(normal.at[i]), 1e-4), along),
                   (crocket_array){ends, 2}, CROCKET_ALL(t));
    }
}

/* With the axis's signed distance as its gap, and the normal out of the box. */
static touch_candidate axis_candidate(const box_pair *pair, crocket_scalar t) {
    crocket_vec3 offset = offset_from_box(pair, t);
    return (touch_candidate){axis_point(pair, t), quick_length(offset), unit_along(offset)};
}

static crocket_scalar farther_end(const crocket_scalar ends[2], crocket_scalar from) {
    return crocket_select(crocket_less(crocket_sub(from, ends[0]), crocket_sub(ends[1], from)),
                          ends[1], ends[0]);
}

/* For an axis that reaches into the box: the ends of its stretch, along the best separating axis.
 */
static void sunken_candidates(crocket_trace *trace, const box_pair *pair, axis_gap best,
                              crocket_scalar nearest, touch_candidate out[2]) {
    try_edges(trace, pair, 2, &best);
    crocket_vec3 normal = toward_other(pair, best.normal);
    crocket_scalar ends[2], rise = crocket_dot(normal, axis_reach(pair));
    stretch_along_box(pair, normal, nearest, ends);
    crocket_scalar t[2] = {crocket_select(is_under(rise, 0), ends[1], ends[0]),
                           crocket_select(is_under(rise, 0), ends[0], ends[1])};
    for (int k = 0; k < 2; k++)
        out[k] =
            (touch_candidate){axis_point(pair, t[k]),
                              crocket_mul_add(rise, crocket_sub(t[k], t[0]), best.gap), normal};
}

touch_list collide_capsule_with_box(const simulator *sim, placed_shape first, placed_shape second,
                                    crocket_scalar margin) {
    crocket_trace *trace = sim->trace;
    crocket_scalar radius = first.size.at[0], zero = crocket_real(trace, 0);
    box_pair pair = {
        second.size, {{zero, zero, first.size.at[1]}}, seen_from(second.pose, first.pose)};
    axis_gap best = best_own_face(trace, &pair);
    touch_list touches = unused_touches(trace, CAPSULE_ON_BOX_TOUCHES);
    crocket_if(crocket_less(best.gap, crocket_add(margin, radius)), touch_scalars(&touches));

    crocket_scalar nearest = nearest_on_axis(trace, &pair), ends[2];
    touch_candidate found[2] = {axis_candidate(&pair, nearest)};
    stretch_along_box(&pair, found[0].normal, nearest, ends);
    found[1] = axis_candidate(&pair, farther_end(ends, nearest));
    crocket_if(crocket_less(found[0].gap, times(radius, 1e-3)), CROCKET_ALL(found));
    crocket_suggest_rounds(trace, 0.01);
    sunken_candidates(trace, &pair, best, nearest, found);
    crocket_if_end(trace, CROCKET_ALL(found));

    crocket_scalar is_alone =
        crocket_less(quick_length(vec3_sub(found[1].point, found[0].point)), times(radius, 0.1));
    for (int k = 0; k < 2; k++) {
        found[k].normal = crocket_vec3_neg(found[k].normal);
        found[k].point = crocket_vec3_scale_add(
            found[k].normal, times(crocket_add(found[k].gap, radius), 0.5), found[k].point);
        found[k].gap = crocket_sub(found[k].gap, radius);
    }
    found[1].gap = crocket_select(is_alone, crocket_real(trace, NO_TOUCH), found[1].gap);
    touches = touches_in(second.pose, found, CAPSULE_ON_BOX_TOUCHES);
    crocket_if_end(trace, touch_scalars(&touches));
    return touches;
}
