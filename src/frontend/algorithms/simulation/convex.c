/* The general collider, a mesh on a plane, and the choice of a collider for a pair of kinds. */
#include "frontend/algorithms/simulation/convex_parts.h"

/* Parts that are drawn flush overlap by rounding. Their contact would have all its friction. */
static const double least_overlap = 1e-6;

static bool may_be_flat(unsigned kinds) {
    return kinds & ~(1U << SHAPE_SPHERE | 1U << SHAPE_ELLIPSOID);
}

static touch_list spread_touches(const candidate_list *list, crocket_scalar size,
                                 crocket_transform frame, int count) {
    touch_candidate kept[SPREAD_TOUCHES];
    spread_candidates(list, size, kept);
    return touches_in(frame, kept, count);
}

static int most_touches(unsigned first, unsigned second) {
    unsigned at_most_lines = 1U << SHAPE_SPHERE | 1U << SHAPE_CAPSULE | 1U << SHAPE_ELLIPSOID;
    if (!may_be_flat(first) || !may_be_flat(second))
        return 1;
    return first & ~at_most_lines && second & ~at_most_lines ? SPREAD_TOUCHES : 2;
}

/* It works in the second shape's frame. */
static touch_list collide_convex(const simulator *sim, placed_shape first, placed_shape second,
                                 crocket_scalar margin) {
    crocket_trace *trace = sim->trace;
    convex_shape shapes[2] = {convex_shape_at(sim, first, seen_from(second.pose, first.pose)),
                              convex_shape_at(sim, second, crocket_transform_identity(trace))};
    crocket_vec3 guess = vec3_sub(shapes[1].center, place_point(shapes[0].pose, shapes[0].center));
    convex_gap between = signed_gap(trace, shapes, guess, margin);
    int count = most_touches(shapes[0].kinds, shapes[1].kinds);

    touch_list touches = unused_touches(trace, count);
    crocket_if(crocket_less(between.gap, plus(margin, -least_overlap)), touch_scalars(&touches));
    crocket_scalar size = crocket_min(shape_reach(&shapes[0]), shape_reach(&shapes[1]));
    candidate_list list = new_candidates(trace, CANDIDATES_OF_A_PAIR, &between.normal);
    crocket_scalar least = count > 1
                               ? add_clipped_faces(trace, &list, shapes, between, NULL, margin)
                               : crocket_real(trace, NO_TOUCH);
    add_deepest(&list, between, least, size, margin);
    touches = spread_touches(&list, size, second.pose, count);
    crocket_if_end(trace, touch_scalars(&touches));
    return touches;
}

/* Adds the corners of the mesh's lowest face, and gives the least of their heights. */
static crocket_scalar add_lowest_face(crocket_trace *trace, candidate_list *list,
                                      const convex_shape *mesh, crocket_scalar margin) {
    crocket_vec3 down = crocket_vec3_neg(crocket_transpose(mesh->pose.rotation).column[2]);
    convex_face face = supporting_face(trace, mesh, down);
    struct {
        crocket_scalar count, least;
    } at = {list->count, crocket_real(trace, NO_TOUCH)};
    crocket_scalar k = crocket_loop(face.count, CROCKET_ALL(at));
    crocket_suggest_rounds(trace, 4);
    touch_candidate corner = {place_point(mesh->pose, face_corner(trace, mesh, &face, k)),
                              .normal = list->normal};
    corner.gap = corner.point.at[2];
    corner.point.at[2] = times(corner.gap, 0.5);
    list->count = at.count;
    offer_candidate(list, corner, margin);
    at.count = list->count;
    at.least = crocket_min(at.least, corner.gap);
    crocket_loop_end(trace, CROCKET_ALL(at));
    list->count = at.count;
    return at.least;
}

/* It works in the plane's axes, at the point below the mesh. */
static touch_list collide_plane_with_mesh(const simulator *sim, placed_shape first,
                                          placed_shape second, crocket_scalar margin) {
    crocket_trace *trace = sim->trace;
    crocket_transform placement = seen_from(first.pose, second.pose), frame = first.pose;
    frame.translation = place_point(first.pose, across_axis(placement.translation));
    placement.translation.at[0] = placement.translation.at[1] = crocket_real(trace, 0);
    convex_shape mesh = convex_shape_at(sim, second, placement);
    crocket_vec3 up = crocket_vec3_constant(trace, 0, 0, 1),
                 lowest = core_support(&mesh, crocket_vec3_neg(up));

    touch_list touches = unused_touches(trace, SPREAD_TOUCHES);
    crocket_if(crocket_less(lowest.at[2], margin), touch_scalars(&touches));
    candidate_list list = new_candidates(trace, MOST_CORNERS + 1, &up);
    crocket_scalar least = add_lowest_face(trace, &list, &mesh, margin), size = shape_reach(&mesh);
    add_deepest(&list, (convex_gap){lowest.at[2], up, across_axis(lowest)}, least, size, margin);
    touches = spread_touches(&list, size, frame, SPREAD_TOUCHES);
    crocket_if_end(trace, touch_scalars(&touches));
    return touches;
}

collider *convex_collider(shape_kind first, shape_kind second) {
    switch (first) {
    case SHAPE_PLANE: return second == SHAPE_MESH ? collide_plane_with_mesh : NULL;
    case SHAPE_HEIGHT_FIELD:
        if (second == SHAPE_HEIGHT_FIELD)
            return NULL;
        if (second == SHAPE_CAPSULE)
            return collide_field_with_capsule;
        return second == SHAPE_SPHERE ? collide_field_with_sphere : collide_field_with_convex;
    case SHAPE_SPHERE:
        return second == SHAPE_ELLIPSOID || second == SHAPE_MESH ? collide_convex : NULL;
    case SHAPE_CAPSULE:
        if (second == SHAPE_CAPSULE)
            return NULL;
        return second == SHAPE_BOX ? collide_capsule_with_box : collide_convex;
    case SHAPE_BOX: return second == SHAPE_BOX ? collide_boxes : collide_convex;
    default: return collide_convex;
    }
}

int convex_touch_count(shape_kind first, shape_kind second) {
    if (first == SHAPE_HEIGHT_FIELD)
        return second == SHAPE_SPHERE ? SPHERE_ON_FIELD_TOUCHES : SPREAD_TOUCHES;
    return first == SHAPE_PLANE ? SPREAD_TOUCHES : most_touches(1U << first, 1U << second);
}
