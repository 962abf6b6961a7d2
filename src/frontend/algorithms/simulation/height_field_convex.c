/* A convex shape on a height field. It meets the prism under each triangle in turn, and four of all
 * the contacts are kept. The work is in the field's axes, at the point below the shape. */
#include "frontend/algorithms/simulation/height_field.h"

enum { CAPACITY = 2 * CANDIDATES_OF_A_PAIR };

typedef struct {
    crocket_trace *trace;
    height_field field;
    crocket_vec3 origin; /* in the field */
    convex_shape shape;
    crocket_vec3 center;
    crocket_scalar size, margin;
    candidate_list list;
} field_search;

/* Of the box that bounds the shape, with the margin. */
static crocket_scalar half_width_along(const field_search *s, crocket_vec3 direction) {
    return crocket_dot_add(vec3_magnitudes(rotated_back(s->shape.pose.rotation, direction)),
                           s->shape.bounds, crocket_add(s->shape.rounding, s->margin));
}

static crocket_scalar extent(const field_search *s, int axis) {
    return half_width_along(s, crocket_transform_identity(s->trace).rotation.column[axis]);
}

/* A prism's walls and edges are mostly inside the terrain, and must not push. A contact is on one
 * of those if the surface just beyond it rises above the contact's plane. */
static crocket_scalar is_buried(const field_search *s, convex_gap between, crocket_vec3 up) {
    const field_shape *is = &s->field.is;
    crocket_vec3 normal = between.normal, from = crocket_vec3_add(between.on_first, s->origin),
                 lean = across_axis(crocket_vec3_scale_add(up, crocket_neg(normal.at[2]),
                                                           crocket_vec3_scale(normal, up.at[2])));
    crocket_scalar step = times(crocket_min(is->cell[0], is->cell[1]), 0.05);
    crocket_vec3 probe = crocket_vec3_scale_add(unit_along(lean), step, from);
    probe.at[2] = surface_at(&s->field, probe).height;
    crocket_scalar rises =
        crocket_less(times(step, 0.01), crocket_dot(normal, vec3_sub(probe, from)));
    for (int axis = 0; axis < 2; axis++)
        rises = crocket_and(rises, crocket_less(crocket_abs(probe.at[axis]), is->half[axis]));
    crocket_scalar is_beneath = crocket_less(s->center.at[2], crocket_neg(is->base));
    return crocket_and(crocket_or(rises, is_under(normal.at[2], -0.01)), crocket_not(is_beneath));
}

/* A buried contact gives way to one along the triangle's normal, at the same point of the shape. */
static void meet_prism(field_search *s, const crocket_vec3 top[3], crocket_vec3 up) {
    crocket_scalar low = crocket_min(crocket_min(top[0].at[2], top[1].at[2]), top[2].at[2]),
                   deep = crocket_sub(crocket_min(low, s->center.at[2]), times(s->size, 3));
    convex_shape shapes[2] = {
        prism_under(s->trace, top, crocket_max(deep, crocket_neg(s->field.is.base))), s->shape};
    convex_gap between = signed_gap(s->trace, shapes, up, s->margin);

    crocket_if(crocket_less(between.gap, s->margin), CROCKET_ALL(s->list.count));
    crocket_vec3 on_shape = crocket_vec3_scale_add(between.normal, between.gap, between.on_first);
    crocket_scalar height = crocket_dot(up, vec3_sub(on_shape, top[0])),
                   buried = is_buried(s, between, up);
    convex_gap lifted = {height, up, crocket_vec3_scale_add(up, crocket_neg(height), on_shape)};
    replace_if(buried, CROCKET_ALL(between), CROCKET_ALL(lifted));
    convex_gap bound = between;
    bound.gap = crocket_select(buried, crocket_like(height, -NO_TOUCH), between.gap);
    crocket_scalar least = add_clipped_faces(s->trace, &s->list, shapes, bound, s->margin);
    add_deepest(&s->list, between, least, s->size, s->margin);
    crocket_if_end(s->trace, CROCKET_ALL(s->list.count));
}

/* Triangles 2 c and 2 c + 1 of a row are those of column c. */
static void meet_triangle(field_search *s, crocket_scalar number, crocket_scalar row) {
    crocket_scalar one = crocket_like(row, 1), column = crocket_shift_right(number, one),
                   is_upper = crocket_and(number, one),
                   corners[3][2] = {{column, row},
                                    {plus(column, 1), crocket_add(row, is_upper)},
                                    {crocket_sub(plus(column, 1), is_upper), plus(row, 1)}};
    crocket_vec3 top[3];
    for (int i = 0; i < 3; i++)
        top[i] = vec3_sub(grid_vertex(&s->field, corners[i]), s->origin);
    crocket_vec3 up = unit_along(crocket_cross(vec3_sub(top[1], top[0]), vec3_sub(top[2], top[0])));
    crocket_scalar high = crocket_max(crocket_max(top[0].at[2], top[1].at[2]), top[2].at[2]);
    crocket_if(crocket_and(crocket_less(crocket_sub(s->center.at[2], high), extent(s, 2)),
                           crocket_less(crocket_dot(up, vec3_sub(s->center, top[0])),
                                        half_width_along(s, up))),
               CROCKET_ALL(s->list.count));
    meet_prism(s, top, up);
    crocket_if_end(s->trace, CROCKET_ALL(s->list.count));
}

static void keep_four(field_search *s) {
    touch_candidate kept[SPREAD_TOUCHES];
    spread_candidates(&s->list, s->size, kept);
    s->list.count = crocket_u32(s->trace, 0);
    for (int i = 0; i < SPREAD_TOUCHES; i++)
        add_candidate(&s->list, kept[i], s->margin);
}

static void meet_cells(field_search *s) {
    crocket_scalar first[2], counts[2];
    for (int axis = 0; axis < 2; axis++) {
        crocket_scalar middle = crocket_add(s->center.at[axis], s->origin.at[axis]),
                       low = crocket_sub(middle, extent(s, axis)),
                       high = crocket_add(middle, extent(s, axis)), last = s->field.is.last[axis];
        crocket_scalar end = crocket_min(plus(grid_line_before(&s->field, axis, high), 1), last);
        first[axis] = grid_line_before(&s->field, axis, low);
        counts[axis] = crocket_sub(crocket_max(end, first[axis]), first[axis]);
    }
    crocket_scalar row = crocket_loop(counts[1], CROCKET_ALL(s->list.count));
    crocket_suggest_rounds(s->trace, 3);
    crocket_scalar k = crocket_loop(times(counts[0], 2), CROCKET_ALL(s->list.count));
    crocket_suggest_rounds(s->trace, 6);
    crocket_if(is_over(s->list.count, CAPACITY - CANDIDATES_OF_A_PAIR), CROCKET_ALL(s->list.count));
    crocket_suggest_rounds(s->trace, 0.1);
    keep_four(s);
    crocket_if_end(s->trace, CROCKET_ALL(s->list.count));
    meet_triangle(s, crocket_add(times(first[0], 2), k), crocket_add(first[1], row));
    crocket_loop_end(s->trace, CROCKET_ALL(s->list.count));
    crocket_loop_end(s->trace, CROCKET_ALL(s->list.count));
}

touch_list collide_field_with_convex(const simulator *sim, placed_shape first, placed_shape second,
                                     crocket_scalar margin) {
    crocket_trace *trace = sim->trace;
    crocket_transform placement = seen_from(first.pose, second.pose), frame = first.pose;
    field_search s = {trace, height_field_of(sim, first.asset), across_axis(placement.translation),
                      .margin = margin};
    placement.translation.at[0] = placement.translation.at[1] = crocket_real(trace, 0);
    frame.translation = place_point(first.pose, s.origin);
    s.shape = convex_shape_at(sim, second, placement);
    s.center = place_point(placement, s.shape.center);
    s.size = shape_reach(&s.shape);

    touch_list touches = unused_touches(trace, SPREAD_TOUCHES);
    crocket_if(crocket_less(crocket_sub(s.center.at[2], s.field.is.top), extent(&s, 2)),
               touch_scalars(&touches));
    s.list = new_candidates(trace, CAPACITY, NULL);
    meet_cells(&s);
    crocket_if(is_over(s.list.count, 0), touch_scalars(&touches));
    touch_candidate kept[SPREAD_TOUCHES];
    spread_candidates(&s.list, s.size, kept);
    touches = touches_in(frame, kept, SPREAD_TOUCHES);
    crocket_if_end(trace, touch_scalars(&touches));
    crocket_if_end(trace, touch_scalars(&touches));
    return touches;
}
