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
    crocket_scalar is_over_field; /* a bool: its centre is neither beside nor beneath the field */
    candidate_list room;
    struct {
        crocket_scalar count, least; /* of the candidates, and their least gap */
        convex_gap spare;            /* the deepest buried contact, in case no other is as deep */
    } found;
} field_search;

static candidate_list list_of(const field_search *s) {
    return (candidate_list){s->room.rows, s->found.count, s->room.normal};
}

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
    crocket_scalar step = times(crocket_min(crocket_min(is->cell[0], is->cell[1]), s->size), 0.05);
    crocket_vec3 probe = crocket_vec3_scale_add(unit_along(lean), step, from);
    probe.at[2] = surface_at(&s->field, probe).height;
    crocket_scalar rises =
        crocket_less(times(step, 0.01), crocket_dot(normal, vec3_sub(probe, from)));
    for (int axis = 0; axis < 2; axis++)
        rises = crocket_and(rises, crocket_less(crocket_abs(probe.at[axis]), is->half[axis]));
    crocket_scalar is_beneath = crocket_less(s->center.at[2], crocket_neg(is->base));
    return crocket_and(crocket_or(rises, is_under(normal.at[2], -0.01)), crocket_not(is_beneath));
}

static crocket_scalar is_in_column(const crocket_vec3 top[3], crocket_vec3 point) {
    crocket_scalar least;
    for (int i = 0; i < 3; i++) {
        crocket_scalar turn =
            crocket_cross(vec3_sub(top[(i + 1) % 3], top[i]), vec3_sub(point, top[i])).at[2];
        least = i ? crocket_min(least, turn) : turn;
    }
    return is_over(least, 0);
}

/* Of a point of the shape, from the triangle's plane. */
static convex_gap gap_above(const crocket_vec3 top[3], crocket_vec3 up, crocket_vec3 point) {
    crocket_scalar height = crocket_dot(up, vec3_sub(point, top[0]));
    return (convex_gap){height, up, crocket_vec3_scale_add(up, crocket_neg(height), point)};
}

/* `lowest` is the shape's lowest point along `up`. If that is over the triangle, it is the contact.
 * A buried contact leaves only the shape's face over the triangle, and a spare. */
static void meet_prism(field_search *s, const crocket_vec3 top[3], crocket_vec3 up,
                       crocket_vec3 lowest) {
    crocket_scalar low = crocket_min(crocket_min(top[0].at[2], top[1].at[2]), top[2].at[2]),
                   deep = crocket_sub(crocket_min(low, s->center.at[2]), times(s->size, 3));
    convex_shape shapes[2] = {
        prism_under(s->trace, top, crocket_max(deep, crocket_neg(s->field.is.base))), s->shape};
    struct {
        convex_gap between, spare;
        crocket_scalar is_buried;
    } met = {gap_above(top, up, lowest), s->found.spare,
             crocket_constant(s->trace, CROCKET_BOOL, 0)};

    crocket_if(crocket_not(crocket_and(s->is_over_field, is_in_column(top, lowest))),
               CROCKET_ALL(met));
    convex_gap between = signed_gap(s->trace, shapes, up, s->margin),
               lifted = gap_above(
                   top, up, crocket_vec3_scale_add(between.normal, between.gap, between.on_first));
    met.is_buried = crocket_and(crocket_less(between.gap, s->margin), is_buried(s, between, up));
    replace_if(crocket_not(met.is_buried), CROCKET_ALL(met.between), CROCKET_ALL(between));
    replace_if(crocket_and(met.is_buried, crocket_less(lifted.gap, met.spare.gap)),
               CROCKET_ALL(met.spare), CROCKET_ALL(lifted));
    crocket_if_end(s->trace, CROCKET_ALL(met));
    s->found.spare = met.spare;

    crocket_if(crocket_less(met.between.gap, s->margin), CROCKET_ALL(s->found));
    candidate_list list = list_of(s);
    crocket_scalar least = add_clipped_faces(s->trace, &list, shapes, met.between, s->margin);
    met.between.gap = crocket_select(met.is_buried, crocket_like(least, NO_TOUCH), met.between.gap);
    add_deepest(&list, met.between, least, s->size, s->margin);
    s->found.count = list.count;
    s->found.least = crocket_min(s->found.least, crocket_min(least, met.between.gap));
    crocket_if_end(s->trace, CROCKET_ALL(s->found));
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
               CROCKET_ALL(s->found));
    crocket_vec3 down = crocket_vec3_neg(up),
                 lowest =
                     crocket_vec3_scale_add(down, s->shape.rounding, core_support(&s->shape, down));
    crocket_if(crocket_less(gap_above(top, up, lowest).gap, s->margin), CROCKET_ALL(s->found));
    meet_prism(s, top, up, lowest);
    crocket_if_end(s->trace, CROCKET_ALL(s->found));
    crocket_if_end(s->trace, CROCKET_ALL(s->found));
}

static void keep_four(field_search *s) {
    touch_candidate kept[SPREAD_TOUCHES];
    candidate_list list = list_of(s);
    spread_candidates(&list, s->size, kept);
    list.count = crocket_u32(s->trace, 0);
    for (int i = 0; i < SPREAD_TOUCHES; i++)
        offer_candidate(&list, kept[i], s->margin);
    s->found.count = list.count;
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
    crocket_scalar row = crocket_loop(counts[1], CROCKET_ALL(s->found));
    crocket_suggest_rounds(s->trace, 3);
    crocket_scalar k = crocket_loop(times(counts[0], 2), CROCKET_ALL(s->found));
    crocket_suggest_rounds(s->trace, 6);
    crocket_if(is_over(s->found.count, CAPACITY - CANDIDATES_OF_A_PAIR - 1), CROCKET_ALL(s->found));
    crocket_suggest_rounds(s->trace, 0.1);
    keep_four(s);
    crocket_if_end(s->trace, CROCKET_ALL(s->found));
    meet_triangle(s, crocket_add(times(first[0], 2), k), crocket_add(first[1], row));
    crocket_loop_end(s->trace, CROCKET_ALL(s->found));
    crocket_loop_end(s->trace, CROCKET_ALL(s->found));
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
    s.is_over_field = crocket_less(crocket_neg(s.field.is.base), s.center.at[2]);
    for (int axis = 0; axis < 2; axis++)
        s.is_over_field =
            crocket_and(s.is_over_field,
                        crocket_less(crocket_abs(crocket_add(s.center.at[axis], s.origin.at[axis])),
                                     s.field.is.half[axis]));

    touch_list touches = unused_touches(trace, SPREAD_TOUCHES);
    crocket_if(crocket_less(crocket_sub(s.center.at[2], s.field.is.top), extent(&s, 2)),
               touch_scalars(&touches));
    s.room = new_candidates(trace, CAPACITY, NULL);
    s.found.count = s.room.count;
    s.found.least = crocket_real(trace, NO_TOUCH);
    s.found.spare = (convex_gap){s.found.least, s.room.normal, s.room.normal};
    meet_cells(&s);
    candidate_list list = list_of(&s);
    add_deepest(&list, s.found.spare, s.found.least, s.size, margin);
    crocket_if(is_over(list.count, 0), touch_scalars(&touches));
    touch_candidate kept[SPREAD_TOUCHES];
    spread_candidates(&list, s.size, kept);
    touches = touches_in(frame, kept, SPREAD_TOUCHES);
    crocket_if_end(trace, touch_scalars(&touches));
    crocket_if_end(trace, touch_scalars(&touches));
    return touches;
}
