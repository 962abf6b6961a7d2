#include "frontend/algorithms/simulation/field_search.h"

enum { CAPACITY = 3 * CANDIDATES_OF_A_PAIR };

crocket_scalar bound_along(const field_search *s, crocket_vec3 direction) {
    return crocket_dot_add(vec3_magnitudes(rotated_back(s->shape.pose.rotation, direction)),
                           s->shape.bounds, crocket_add(s->shape.rounding, s->margin));
}

crocket_scalar bound_on_axis(const field_search *s, int axis) {
    return bound_along(s, crocket_transform_identity(s->trace).rotation.column[axis]);
}

static crocket_scalar center_in_field(const field_search *s, int axis) {
    return crocket_add(s->center.at[axis], s->origin.at[axis]);
}

crocket_scalar is_over_field(const field_search *s, double bounds) {
    crocket_scalar is_inside = crocket_less(crocket_neg(s->field.is.base), s->center.at[2]);
    for (int axis = 0; axis < 2; axis++) {
        crocket_scalar far = crocket_add(crocket_abs(center_in_field(s, axis)),
                                         times(bound_on_axis(s, axis), bounds));
        is_inside = crocket_and(is_inside, crocket_less(far, s->field.is.half[axis]));
    }
    return is_inside;
}

/* A list that is nearly full shrinks to the four that would be kept. */
static void make_room(field_search *s) {
    crocket_if(is_over(s->list.count, CAPACITY - CANDIDATES_OF_A_PAIR - 1),
               CROCKET_ALL(s->list.count));
    crocket_suggest_rounds(s->trace, 0.05);
    touch_candidate kept[SPREAD_TOUCHES];
    spread_candidates(&s->list, s->size, kept);
    s->list.count = crocket_u32(s->trace, 0);
    for (int i = 0; i < SPREAD_TOUCHES; i++)
        offer_candidate(&s->list, kept[i], s->margin);
    crocket_if_end(s->trace, CROCKET_ALL(s->list.count));
}

static crocket_array with_count(field_search *s, crocket_array state) {
    return joined(s->trace, state, CROCKET_ALL(s->list.count));
}

static void take_back(field_search *s, crocket_array state, crocket_array carried) {
    assign(state, (crocket_array){carried.at, state.count});
    s->list.count = carried.at[state.count];
}

void begin_cells(field_search *s, cell_parts parts, crocket_array state, crocket_scalar at[2]) {
    crocket_array carried = with_count(s, state);
    for (int axis = 1; axis >= 0; axis--) {
        crocket_scalar middle = center_in_field(s, axis), bound = bound_on_axis(s, axis),
                       first = grid_line_before(&s->field, axis, crocket_sub(middle, bound)),
                       end = plus(grid_line_before(&s->field, axis, crocket_add(middle, bound)), 1);
        end = parts == EACH_TRIANGLE ? crocket_min(end, s->field.is.last[axis]) : end;
        int each = parts == EACH_TRIANGLE && axis == 0 ? 2 : 1;
        crocket_scalar count = times(crocket_sub(crocket_max(end, first), first), each);
        at[axis] = crocket_add(times(first, each), crocket_loop(count, carried));
        crocket_suggest_rounds(s->trace, 3 * each);
    }
    take_back(s, state, carried);
    make_room(s);
}

void end_cells(field_search *s, crocket_array state) {
    crocket_array carried = with_count(s, state);
    crocket_loop_end(s->trace, carried);
    crocket_loop_end(s->trace, carried);
    take_back(s, state, carried);
}

static touch_list search_field(const simulator *sim, placed_shape first, placed_shape second,
                               crocket_scalar margin, void (*meet)(field_search *)) {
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
    crocket_if(crocket_less(crocket_sub(s.center.at[2], s.field.is.top), bound_on_axis(&s, 2)),
               touch_scalars(&touches));
    s.list = new_candidates(trace, CAPACITY, NULL);
    meet(&s);
    crocket_if(is_over(s.list.count, 0), touch_scalars(&touches));
    touch_candidate kept[SPREAD_TOUCHES];
    spread_candidates(&s.list, s.size, kept);
    touches = touches_in(frame, kept, SPREAD_TOUCHES);
    crocket_if_end(trace, touch_scalars(&touches));
    crocket_if_end(trace, touch_scalars(&touches));
    return touches;
}

/* Most boxes are feet, which need no prisms. */
static void meet_any_shape(field_search *s) {
    struct {
        crocket_scalar count, is_done;
    } at = {s->list.count, crocket_constant(s->trace, CROCKET_BOOL, 0)};
    if (s->shape.kinds >> SHAPE_BOX & 1) {
        crocket_if(crocket_and(shape_is(&s->shape, SHAPE_BOX), is_over_field(s, 1)),
                   CROCKET_ALL(at));
        at.is_done = meet_sole(s);
        at.count = s->list.count;
        crocket_if_end(s->trace, CROCKET_ALL(at));
    }
    crocket_if(crocket_not(at.is_done), CROCKET_ALL(at.count));
    if (s->shape.kinds == 1U << SHAPE_BOX)
        crocket_suggest_rounds(s->trace, 0.05);
    s->list.count = crocket_u32(s->trace, 0);
    meet_prisms(s);
    at.count = s->list.count;
    crocket_if_end(s->trace, CROCKET_ALL(at.count));
    s->list.count = at.count;
}

touch_list collide_field_with_convex(const simulator *sim, placed_shape first, placed_shape second,
                                     crocket_scalar margin) {
    return search_field(sim, first, second, margin, meet_any_shape);
}

touch_list collide_field_with_capsule(const simulator *sim, placed_shape first, placed_shape second,
                                      crocket_scalar margin) {
    return search_field(sim, first, second, margin, meet_capsule);
}
