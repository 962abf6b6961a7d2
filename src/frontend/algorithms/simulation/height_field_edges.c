/* A box's sole or a capsule on a height field, with no search. The deepest points are where a
 * corner or an end meets a triangle, where a vertex of the field meets the shape, and where edges
 * cross. A vertex or an edge is in contact only if the spokes beside it lie below the contact's
 * plane. */
#include "frontend/algorithms/simulation/field_search.h"

/* How steeply one of those spokes may rise, if another falls twice as much. A shape that is a
 * little tilted thus rests on all of a level top, while the seams of a plane give no contacts. */
static const double leeway = 0.05;

/* The least cosine between a sole and the triangles under it. */
static const double least_cosine = 0.3;

static field_fan fan_in(const field_search *s, crocket_transform frame,
                        const crocket_scalar at[2]) {
    field_fan fan = fan_at(&s->field, at);
    fan.hub =
        rotated_back(frame.rotation, vec3_sub(vec3_sub(fan.hub, s->origin), frame.translation));
    for (int k = 0; k < FAN; k++)
        fan.spokes[k] = rotated_back(frame.rotation, fan.spokes[k]);
    return fan;
}

/* Whether the spokes beside one, or all if that is -1, lie below a plane through the hub. */
static crocket_scalar is_exposed(const field_search *s, const field_fan *fan, int spoke,
                                 crocket_vec3 normal, crocket_scalar normal_length) {
    crocket_scalar high = crocket_dot(fan->spokes[(spoke + FAN - 1) % FAN], normal), low = high;
    for (int k = 0; k < FAN; k++)
        if (spoke < 0 || k == spoke + 1) {
            high = crocket_max(high, crocket_dot(fan->spokes[k], normal));
            low = crocket_min(low, crocket_dot(fan->spokes[k], normal));
        }
    crocket_scalar cell = crocket_min(s->field.is.cell[0], s->field.is.cell[1]);
    return crocket_less_equal(
        high, crocket_min(crocket_mul(times(cell, leeway), normal_length), times(low, -0.5)));
}

/* `at` has a point of the field's surface, in `frame`. */
static void offer_from(field_search *s, crocket_transform frame, touch_candidate at) {
    at.point = place_point(frame, crocket_vec3_scale_add(at.normal, times(at.gap, 0.5), at.point));
    at.normal = crocket_mat3_apply(frame.rotation, at.normal);
    offer_candidate(&s->list, at, s->margin);
}

static void offer_if(crocket_scalar condition, field_search *s, crocket_transform frame,
                     touch_candidate at) {
    crocket_if(crocket_and(condition, crocket_less(at.gap, s->margin)), CROCKET_ALL(s->list.count));
    crocket_suggest_rounds(s->trace, 0.2);
    offer_from(s, frame, at);
    crocket_if_end(s->trace, CROCKET_ALL(s->list.count));
}

/* ---- A box, in a frame at the middle of its lowest face, whose z points into it ---- */

typedef struct {
    crocket_transform frame;
    crocket_scalar half[2];
} sole;

static sole sole_of(const field_search *s) {
    const crocket_mat3 *axes = &s->shape.pose.rotation;
    convex_face face = box_face_toward(s->trace, s->shape.box,
                                       crocket_vec3_neg(crocket_transpose(*axes).column[2]));
    crocket_vec3 x = unit_along(face.axes[0]), z = crocket_vec3_neg(face.normal);
    crocket_transform in_box = {face.center, {{x, crocket_cross(z, x), z}}};
    return (sole){crocket_transform_mul(s->shape.pose, in_box),
                  {quick_length(face.axes[0]), quick_length(face.axes[1])}};
}

static void meet_corners(field_search *s, const sole *foot) {
    crocket_scalar k = crocket_loop(crocket_u32(s->trace, 4), CROCKET_ALL(s->list.count));
    crocket_vec3 corner = crocket_vec3_constant(s->trace, 0, 0, 0);
    for (int i = 0; i < 2; i++)
        corner.at[i] = crocket_select(is_over(crocket_and(k, crocket_like(k, 1 << i)), 0),
                                      foot->half[i], crocket_neg(foot->half[i]));
    corner = place_point(foot->frame, corner);
    surface_point below = surface_at(&s->field, crocket_vec3_add(corner, s->origin));
    crocket_vec3 up = surface_normal(below);
    crocket_scalar gap = crocket_mul(crocket_sub(corner.at[2], below.height), up.at[2]);
    offer_candidate(
        &s->list, (touch_candidate){crocket_vec3_scale_add(up, times(gap, -0.5), corner), gap, up},
        s->margin);
    crocket_loop_end(s->trace, CROCKET_ALL(s->list.count));
}

/* At the part t of a spoke, where it crosses a side of the sole at which x, or else y, is fixed. */
static void meet_rim(field_search *s, const sole *foot, const field_fan *fan, int spoke,
                     crocket_scalar t, crocket_scalar is_x, crocket_scalar crosses) {
    crocket_vec3 edge = fan->spokes[spoke], point = crocket_vec3_scale_add(edge, t, fan->hub);
    crocket_scalar run = crocket_select(is_x, edge.at[0], edge.at[1]), zero = crocket_like(t, 0),
                   lean = crocket_neg(with_sign(edge.at[2], run));
    crocket_vec3 normal = {
        {crocket_select(is_x, lean, zero), crocket_select(is_x, zero, lean), crocket_abs(run)}};
    crosses = crocket_and(crosses, is_between(-1e-4, t, 1 + 1e-4));
    crosses = crocket_and(
        crosses, is_exposed(s, fan, spoke, normal, crocket_add(crocket_abs(lean), normal.at[2])));
    normal = crocket_vec3_scale(
        normal, finite_reciprocal_sqrt(crocket_mul_add(lean, lean, crocket_mul(run, run))));
    crocket_if(crocket_and(crosses, crocket_less(crocket_neg(point.at[2]),
                                                 at_least(times(s->margin, 1 / least_cosine), 0))),
               CROCKET_ALL(s->list.count));
    crocket_suggest_rounds(s->trace, 0.1);
    offer_from(
        s, foot->frame,
        (touch_candidate){point, crocket_neg(crocket_mul(point.at[2], normal.at[2])), normal});
    crocket_if_end(s->trace, CROCKET_ALL(s->list.count));
}

static void meet_spoke(field_search *s, const sole *foot, const field_fan *fan, int spoke) {
    crocket_scalar enters[2], leaves[2];
    for (int i = 0; i < 2; i++) {
        crocket_scalar run = fan->spokes[spoke].at[i], scale = finite_reciprocal(crocket_abs(run)),
                       middle = crocket_neg(with_sign(fan->hub.at[i], run));
        enters[i] = crocket_mul(crocket_sub(middle, foot->half[i]), scale);
        leaves[i] = crocket_mul(crocket_add(middle, foot->half[i]), scale);
    }
    crocket_scalar first = crocket_max(enters[0], enters[1]),
                   last = crocket_min(leaves[0], leaves[1]),
                   crosses = crocket_less_equal(first, last);
    meet_rim(s, foot, fan, spoke, first, crocket_less(enters[1], enters[0]), crosses);
    meet_rim(s, foot, fan, spoke, last, crocket_less(leaves[0], leaves[1]), crosses);
}

/* Whether the cell's two triangles face the sole. */
static crocket_scalar faces_sole(const field_fan *fan) {
    crocket_scalar faces[2];
    for (int k = 0; k < 2; k++) {
        crocket_vec3 normal = crocket_cross(fan->spokes[k], fan->spokes[k + 1]);
        faces[k] = crocket_less(times(crocket_dot(normal, normal), least_cosine * least_cosine),
                                crocket_mul(normal.at[2], crocket_abs(normal.at[2])));
    }
    return crocket_and(faces[0], faces[1]);
}

/* Ground that faces the sole everywhere can reach no other face without passing through it. */
crocket_scalar meet_sole(field_search *s) {
    sole foot = sole_of(s);
    meet_corners(s, &foot);
    crocket_scalar is_gentle = crocket_constant(s->trace, CROCKET_BOOL, 1), at[2];
    begin_cells(s, EACH_VERTEX, CROCKET_ALL(is_gentle), at);
    field_fan fan = fan_in(s, foot.frame, at);
    is_gentle = crocket_and(is_gentle, faces_sole(&fan));
    crocket_vec3 up = crocket_vec3_constant(s->trace, 0, 0, 1);
    crocket_scalar touches = is_exposed(s, &fan, -1, up, up.at[2]);
    for (int i = 0; i < 2; i++)
        touches =
            crocket_and(touches, crocket_less_equal(crocket_abs(fan.hub.at[i]), foot.half[i]));
    offer_if(touches, s, foot.frame, (touch_candidate){fan.hub, crocket_neg(fan.hub.at[2]), up});
    for (int spoke = 0; spoke < OWN_SPOKES; spoke++)
        meet_spoke(s, &foot, &fan, spoke);
    end_cells(s, CROCKET_ALL(is_gentle));
    return is_gentle;
}

/* ---- A capsule, in its own frame ---- */

static void meet_ends(field_search *s) {
    crocket_scalar k = crocket_loop(crocket_u32(s->trace, 2), CROCKET_ALL(s->list.count)),
                   half = s->shape.box.at[2];
    crocket_vec3 center =
        crocket_vec3_scale_add(s->shape.pose.rotation.column[2],
                               crocket_select(is_over(k, 0), half, crocket_neg(half)), s->center);
    touch_candidate found[SPHERE_ON_FIELD_TOUCHES];
    sphere_on_field(s->trace, &s->field, crocket_vec3_add(center, s->origin), s->shape.rounding,
                    s->margin, found);
    for (int i = 0; i < SPHERE_ON_FIELD_TOUCHES; i++) {
        found[i].point = vec3_sub(found[i].point, s->origin);
        offer_candidate(&s->list, found[i], s->margin);
    }
    crocket_loop_end(s->trace, CROCKET_ALL(s->list.count));
}

static crocket_scalar is_beside_axis(const field_search *s, crocket_vec3 point) {
    return crocket_less_equal(crocket_abs(point.at[2]), s->shape.box.at[2]);
}

/* Of the axis's point at z. Behind a sharp ridge it may be in the open air. */
static crocket_scalar height_of_axis(const field_search *s, crocket_scalar z) {
    crocket_vec3 point = crocket_vec3_scale_add(s->shape.pose.rotation.column[2], z,
                                                crocket_vec3_add(s->center, s->origin));
    return crocket_sub(point.at[2], surface_at(&s->field, point).height);
}

/* The distance is negative if the axis passes under the spoke. Then the spoke counts as that much
 * longer, so that a peak which is right over the axis is not missed. */
static void meet_axis(field_search *s, const field_fan *fan, int spoke) {
    crocket_vec3 edge = fan->spokes[spoke], flat = across_axis(edge),
                 up = crocket_transpose(s->shape.pose.rotation).column[2],
                 normal = {{edge.at[1], crocket_neg(edge.at[0]), flat.at[2]}};
    crocket_scalar squared = crocket_dot(flat, flat), scale = finite_reciprocal_sqrt(squared),
                   length = crocket_mul(squared, scale);
    normal = crocket_vec3_scale(normal, with_sign(scale, crocket_dot(normal, up)));
    crocket_scalar distance = crocket_neg(crocket_dot(fan->hub, normal)),
                   along = crocket_neg(crocket_mul(crocket_dot(fan->hub, flat), scale)),
                   held = crocket_min(at_least(along, 0), length);
    crocket_vec3 point = crocket_vec3_scale_add(edge, crocket_mul(held, scale), fan->hub);
    crocket_scalar crosses = crocket_and(crocket_less_equal(crocket_abs(crocket_sub(along, held)),
                                                            at_least(crocket_neg(distance), 0)),
                                         crocket_less(times(s->field.is.cell[0], 1e-4), length));
    crosses = crocket_and(crocket_and(crosses, is_beside_axis(s, point)),
                          is_exposed(s, fan, spoke, normal, crocket_like(scale, 1)));
    touch_candidate found = {point, distance, normal};
    crocket_if(crocket_and(crosses, is_under(distance, 0)), CROCKET_ALL(found));
    crocket_suggest_rounds(s->trace, 0.01);
    crocket_scalar height = height_of_axis(s, point.at[2]);
    found.gap = crocket_select(crocket_less(height, times(s->shape.rounding, 0.1)),
                               crocket_max(distance, height), crocket_like(height, NO_TOUCH));
    found.point =
        crocket_vec3_scale(normal, crocket_neg(crocket_min(found.gap, s->shape.rounding)));
    found.point.at[2] = point.at[2];
    crocket_if_end(s->trace, CROCKET_ALL(found));
    found.gap = crocket_sub(found.gap, s->shape.rounding);
    offer_if(crosses, s, s->shape.pose, found);
}

void meet_capsule(field_search *s) {
    meet_ends(s);
    crocket_scalar at[2];
    begin_cells(s, EACH_VERTEX, (crocket_array){0}, at);
    field_fan fan = fan_in(s, s->shape.pose, at);
    crocket_vec3 toward = crocket_vec3_neg(across_axis(fan.hub)), normal = unit_along(toward);
    offer_if(
        crocket_and(is_beside_axis(s, fan.hub),
                    is_exposed(s, &fan, -1, normal, crocket_real(s->trace, 1))),
        s, s->shape.pose,
        (touch_candidate){fan.hub, crocket_sub(quick_length(toward), s->shape.rounding), normal});
    for (int spoke = 0; spoke < OWN_SPOKES; spoke++)
        meet_axis(s, &fan, spoke);
    end_cells(s, (crocket_array){0});
}
