/* The search of Gilbert, Johnson and Keerthi (1988) for the point of the cores' difference that is
 * nearest to the origin. Depths come from epa.c, so a triangle is simplex enough. */
#include "frontend/algorithms/simulation/convex_parts.h"

enum { MOST_STEPS = 32 };

/* Of the shapes' sizes: some ten roundings of a float. */
static const double relative_tolerance = 1e-6;

difference_point difference_support(const convex_shape shapes[2], crocket_vec3 direction) {
    crocket_vec3 on_first = core_support(&shapes[0], direction);
    crocket_vec3 on_second = core_support(&shapes[1], crocket_vec3_neg(direction));
    return (difference_point){vec3_sub(on_first, on_second), on_first};
}

/* The point apex + s a + t b of a triangle whose sides from the apex are a and b. */
typedef struct {
    crocket_scalar rank, s, t;
    crocket_vec3 offset;
} triangle_point;

/* The second pass takes out what rounding left along the side, which would tilt the normal. */
static triangle_point nearest_on_side(crocket_vec3 apex, crocket_vec3 side) {
    crocket_scalar scale = crocket_neg(finite_reciprocal(crocket_dot(side, side))),
                   part = within_unit(crocket_mul(crocket_dot(apex, side), scale));
    crocket_vec3 offset = crocket_vec3_scale_add(side, part, apex);
    crocket_scalar more =
        crocket_max(crocket_mul(crocket_dot(offset, side), scale), crocket_neg(part));
    more = crocket_min(more, crocket_sub(crocket_like(part, 1), part));
    offset = crocket_vec3_scale_add(side, more, offset);
    return (triangle_point){crocket_dot(offset, offset), part, crocket_like(part, 0), offset};
}

static crocket_scalar has_area(crocket_vec3 a, crocket_vec3 b) {
    crocket_vec3 normal = crocket_cross(a, b);
    return crocket_less(times(crocket_mul(crocket_dot(a, a), crocket_dot(b, b)), 1e-11),
                        crocket_dot(normal, normal));
}

/* Inside the triangle, or else on its side a. The inside wins what rounding makes a tie, since only
 * it has the exact normal of a wide face. */
static triangle_point nearest_in_sector(crocket_vec3 apex, crocket_vec3 a, crocket_vec3 b) {
    crocket_vec3 normal = crocket_cross(a, b);
    crocket_scalar squared = crocket_dot(normal, normal), scale = finite_reciprocal(squared),
                   height = crocket_dot(apex, normal), part = crocket_mul(height, scale);
    triangle_point nearest = nearest_on_side(apex, a),
                   inside = {
                       times(crocket_mul(height, part), 0.9999),
                       crocket_neg(crocket_mul(crocket_dot(crocket_cross(apex, b), normal), scale)),
                       crocket_mul(crocket_dot(crocket_cross(apex, a), normal), scale),
                       crocket_vec3_scale(normal, part)};

    crocket_scalar is_inside = crocket_and(is_over(crocket_min(inside.s, inside.t), 0),
                                           is_under(crocket_add(inside.s, inside.t), 1));
    replace_if(crocket_and(has_area(a, b), is_inside), CROCKET_ALL(nearest), CROCKET_ALL(inside));
    return nearest;
}

typedef struct {
    difference_point corners[3], nearest;
} simplex;

/* Of the three triangles with the apex in place of a corner, the nearest. `is_pierced` says whether
 * the line from the apex through the origin passes between them. */
static simplex with_apex(simplex old, difference_point apex, crocket_scalar *is_pierced) {
    struct {
        triangle_point at;
        difference_point a, b;
    } best;
    crocket_scalar turns[3];
    for (int i = 0; i < 3; i++) {
        difference_point a = old.corners[i], b = old.corners[(i + 1) % 3];
        crocket_vec3 to_a = vec3_sub(a.offset, apex.offset), to_b = vec3_sub(b.offset, apex.offset);
        __typeof__(best) tried = {nearest_in_sector(apex.offset, to_a, to_b), a, b};
        turns[i] = crocket_select(has_area(to_a, to_b),
                                  crocket_dot(apex.offset, crocket_cross(to_a, to_b)),
                                  crocket_like(tried.at.rank, 0));
        if (i == 0)
            best = tried;
        replace_if(crocket_less(tried.at.rank, best.at.rank), CROCKET_ALL(best),
                   CROCKET_ALL(tried));
    }
    *is_pierced = crocket_or(is_over(crocket_min(crocket_min(turns[0], turns[1]), turns[2]), 0),
                             is_under(crocket_max(crocket_max(turns[0], turns[1]), turns[2]), 0));
    crocket_vec3 on_first = crocket_vec3_scale_add(
        vec3_sub(best.a.on_first, apex.on_first), best.at.s,
        crocket_vec3_scale_add(vec3_sub(best.b.on_first, apex.on_first), best.at.t, apex.on_first));
    return (simplex){{apex, best.a, best.b}, {best.at.offset, on_first}};
}

typedef struct {
    simplex around;
    crocket_vec3 direction; /* the next to try */
    crocket_scalar gap;     /* the greatest so far, along `normal` */
    crocket_vec3 normal;
} gjk_state;

/* It ends when the gap is enough, is the distance, or is shown to be negative. */
static gjk_state search(crocket_trace *trace, const convex_shape shapes[2], gjk_state at,
                        crocket_scalar enough, crocket_scalar tolerance) {
    crocket_loop(crocket_u32(trace, MOST_STEPS), CROCKET_ALL(at));
    crocket_suggest_rounds(trace, 4);
    crocket_vec3 normal = unit_along(at.direction);
    difference_point apex = difference_support(shapes, normal);
    crocket_scalar gap = crocket_neg(crocket_dot(normal, apex.offset));
    replace_if(crocket_less(at.gap, gap), CROCKET_ALL(at.normal), CROCKET_ALL(normal));
    at.gap = crocket_max(at.gap, gap);
    crocket_scalar distance = quick_length(at.around.nearest.offset);
    struct {
        simplex around;
        crocket_scalar is_over;
    } next = {at.around, crocket_or(crocket_less_equal(enough, at.gap),
                                    crocket_less_equal(
                                        distance, crocket_add(at_least(at.gap, 0), tolerance)))};
    crocket_if(crocket_not(next.is_over), CROCKET_ALL(next));
    next.around = with_apex(at.around, apex, &next.is_over);
    next.is_over = crocket_and(next.is_over, is_under(at.gap, 0));
    crocket_if_end(trace, CROCKET_ALL(next));
    at.around = next.around;
    at.direction = crocket_vec3_neg(at.around.nearest.offset);
    crocket_loop_end_if(next.is_over, CROCKET_ALL(at));
    return at;
}

/* Shapes that are in line leave a triangle without area. A small one at the centre then serves. */
static void mend_triangle(difference_point corners[3], difference_point center,
                          crocket_scalar size) {
    crocket_vec3 a = vec3_sub(corners[1].offset, corners[0].offset),
                 b = vec3_sub(corners[2].offset, corners[0].offset), normal = crocket_cross(a, b);
    crocket_scalar longest = crocket_max(crocket_dot(a, a), crocket_dot(b, b)),
                   step = times(size, 1e-2), least = times(size, 1e-3);
    crocket_scalar is_thin = crocket_less_equal(crocket_dot(normal, normal),
                                                crocket_mul(longest, crocket_mul(least, least)));
    for (int i = 0; i < 3; i++) {
        difference_point near = center;
        near.offset.at[i] = crocket_add(near.offset.at[i], step);
        replace_if(is_thin, CROCKET_ALL(corners[i]), CROCKET_ALL(near));
    }
}

convex_gap signed_gap(crocket_trace *trace, const convex_shape shapes[2], crocket_vec3 guess,
                      crocket_scalar margin) {
    crocket_vec3 inside = place_point(shapes[0].pose, shapes[0].center);
    difference_point center = {vec3_sub(inside, place_point(shapes[1].pose, shapes[1].center)),
                               inside};
    crocket_scalar reaches[2] = {shape_reach(&shapes[0]), shape_reach(&shapes[1])},
                   tolerance = times(crocket_add(reaches[0], reaches[1]), relative_tolerance),
                   rounding = crocket_add(shapes[0].rounding, shapes[1].rounding),
                   enough = crocket_max(crocket_add(margin, rounding), crocket_like(margin, 0));
    gjk_state end = {
        {{center, center, center}, center}, guess, crocket_real(trace, -NO_TOUCH), guess};
    end = search(trace, shapes, end, enough, tolerance);

    convex_gap found = {quick_length(end.around.nearest.offset), end.normal,
                        end.around.nearest.on_first};
    crocket_if(crocket_less(end.gap, crocket_min(tolerance, enough)), CROCKET_ALL(found));
    mend_triangle(end.around.corners, center, crocket_min(reaches[0], reaches[1]));
    found.gap = end.gap;
    found = expand_polytope(trace, shapes, end.around.corners, found, tolerance);
    crocket_if_end(trace, CROCKET_ALL(found));
    found.gap = crocket_sub(found.gap, rounding);
    found.on_first = crocket_vec3_scale_add(found.normal, shapes[0].rounding, found.on_first);
    return with_exact_point(shapes, found);
}
