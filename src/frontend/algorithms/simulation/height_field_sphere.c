/* A sphere on a height field: the nearest point of the surface, and a second one in a hollow.
 *
 * A small sphere can touch only the fan at the vertex below it, which takes no loop. */
#include "frontend/algorithms/simulation/height_field.h"

#include <math.h>

/* From a point of the surface to the sphere's centre. */
typedef struct {
    crocket_scalar squared;
    crocket_vec3 offset;
} surface_offset;

/* The nearest point inside the triangle with the sides a and b, or else on a. `from` starts where
 * they do. */
static surface_offset nearest_in_sector(crocket_vec3 from, crocket_vec3 a, crocket_vec3 b) {
    crocket_scalar aa = crocket_dot(a, a), bb = crocket_dot(b, b),
                   less_ab = crocket_neg(crocket_dot(a, b)), on_a = crocket_dot(from, a),
                   on_b = crocket_dot(from, b);
    struct {
        crocket_scalar s, t, whole;
    } parts = {crocket_min(at_least(on_a, 0), aa), crocket_like(aa, 0), aa},
      inside = {crocket_mul_add(on_b, less_ab, crocket_mul(on_a, bb)),
                crocket_mul_add(on_a, less_ab, crocket_mul(on_b, aa)),
                crocket_mul_add(less_ab, crocket_neg(less_ab), crocket_mul(aa, bb))};
    replace_if(crocket_and(is_over(crocket_min(inside.s, inside.t), 0),
                           crocket_less(crocket_add(inside.s, inside.t), inside.whole)),
               CROCKET_ALL(parts), CROCKET_ALL(inside));
    crocket_scalar scale = crocket_neg(finite_reciprocal(parts.whole));
    crocket_vec3 offset =
        crocket_vec3_scale_add(a, crocket_mul(parts.s, scale),
                               crocket_vec3_scale_add(b, crocket_mul(parts.t, scale), from));
    return (surface_offset){crocket_dot(offset, offset), offset};
}

/* The first `count` sectors of the fan at a vertex. */
static void search_fan(const height_field *field, const crocket_scalar at[2], crocket_vec3 center,
                       int count, surface_offset *found) {
    field_fan fan = fan_at(field, at);
    for (int k = 0; k < count; k++)
        found[k] =
            nearest_in_sector(vec3_sub(center, fan.hub), fan.spokes[k], fan.spokes[(k + 1) % FAN]);
}

static surface_offset out_of_reach(crocket_scalar example) {
    crocket_scalar zero = crocket_like(example, 0), far = crocket_like(example, NO_TOUCH);
    return (surface_offset){crocket_mul(far, far), {{zero, zero, far}}};
}

/* The nearest, and the nearest of those that rise above its tangent plane. */
static void keep_two(const surface_offset *found, int count, surface_offset kept[2]) {
    surface_offset first = found[0], second = out_of_reach(first.squared);
    for (int k = 1; k < count; k++) {
        surface_offset each = found[k];
        replace_if(crocket_less(each.squared, first.squared), CROCKET_ALL(first),
                   CROCKET_ALL(each));
    }
    for (int k = 0; k < count; k++) {
        surface_offset each = found[k];
        crocket_scalar rises =
            crocket_less(crocket_dot(each.offset, first.offset), times(first.squared, 0.9999));
        replace_if(crocket_and(rises, crocket_less(each.squared, second.squared)),
                   CROCKET_ALL(second), CROCKET_ALL(each));
    }
    kept[0] = first;
    kept[1] = second;
}

/* Each vertex brings the two triangles and the three edges that lead on from it. */
static void search_cells(crocket_trace *trace, const height_field *field, crocket_vec3 center,
                         crocket_scalar spread, surface_offset kept[2]) {
    crocket_array state = crocket_array_view(kept, 2 * sizeof *kept);
    crocket_scalar at[2];
    kept[0] = kept[1] = out_of_reach(spread);
    for (int axis = 1; axis >= 0; axis--) {
        crocket_scalar half = field->is.half[axis],
                       middle = crocket_min(crocket_max(center.at[axis], crocket_neg(half)), half),
                       first = grid_line_before(field, axis, crocket_sub(middle, spread)),
                       last = grid_line_before(field, axis, crocket_add(middle, spread));
        at[axis] = crocket_add(first, crocket_loop(plus(crocket_sub(last, first), 1), state));
        crocket_suggest_rounds(trace, 2);
    }
    surface_offset found[2 + OWN_SPOKES] = {kept[0], kept[1]};
    search_fan(field, at, center, OWN_SPOKES, found + 2);
    keep_two(found, 2 + OWN_SPOKES, kept);
    crocket_loop_end(trace, state);
    crocket_loop_end(trace, state);
}

/* A point with a third of a vertex's weight is a third of a triangle's height inside its fan. */
static bool fits_in_a_fan(const height_field *field, crocket_scalar spread) {
    double x, y, most;
    return crocket_is_known(field->is.cell[0], &x) && crocket_is_known(field->is.cell[1], &y) &&
           crocket_is_known(spread, &most) && most < x * y / hypot(x, y) / 3;
}

static touch_candidate candidate_of(crocket_vec3 center, surface_offset found) {
    crocket_scalar scale = finite_reciprocal_sqrt(found.squared);
    return (touch_candidate){center, crocket_mul(found.squared, scale),
                             crocket_vec3_scale(found.offset, scale)};
}

/* For a centre that is lower than the surface. Beside or beneath the field it meets a wall or the
 * base, and inside it is pushed up. */
static touch_candidate sunken_candidate(const height_field *field, crocket_vec3 center,
                                        surface_point above, crocket_scalar near) {
    crocket_vec3 out, up = surface_normal(above);
    for (int axis = 0; axis < 2; axis++)
        out.at[axis] =
            with_sign(at_least(crocket_sub(crocket_abs(center.at[axis]), field->is.half[axis]), 0),
                      center.at[axis]);
    out.at[2] = at_most(crocket_add(center.at[2], field->is.base), 0);
    touch_candidate inside = {center,
                              crocket_mul(crocket_sub(center.at[2], above.height), up.at[2]), up},
                    outside = candidate_of(center, (surface_offset){crocket_dot(out, out), out});
    replace_if(crocket_less(near, outside.gap), CROCKET_ALL(inside), CROCKET_ALL(outside));
    return inside;
}

void sphere_on_field(crocket_trace *trace, const height_field *field, crocket_vec3 center,
                     crocket_scalar radius, crocket_scalar margin,
                     touch_candidate found[SPHERE_ON_FIELD_TOUCHES]) {
    crocket_scalar near = times(radius, 1e-3);
    surface_point above = surface_at(field, center);

    /* The nearest point's normal is no steeper than the field, so it is this near in x and y. */
    crocket_scalar spread =
        crocket_mul(at_least(crocket_add(radius, margin), 0), field->is.steepest);
    surface_offset kept[2];
    if (fits_in_a_fan(field, spread)) {
        surface_offset fan[FAN];
        search_fan(field, above.vertex, center, FAN, fan);
        keep_two(fan, FAN, kept);
    } else {
        search_cells(trace, field, center, spread, kept);
    }
    for (int k = 0; k < 2; k++)
        found[k] = candidate_of(center, kept[k]);
    crocket_array both = crocket_array_view(found, 2 * sizeof *found);

    crocket_if(crocket_less(center.at[2], crocket_add(above.height, near)), both);
    crocket_suggest_rounds(trace, 0.01);
    found[0] = sunken_candidate(field, center, above, near);
    found[1] = candidate_of(center, out_of_reach(radius));
    crocket_if_end(trace, both);

    for (int k = 0; k < 2; k++) {
        crocket_scalar distance = crocket_sub(found[k].gap, radius),
                       back = crocket_mul_add(crocket_min(distance, margin),
                                              crocket_real(trace, 0.5), radius);
        found[k].point = crocket_vec3_scale_add(found[k].normal, crocket_neg(back), center);
        found[k].gap =
            crocket_select(crocket_less(distance, margin), distance, crocket_real(trace, NO_TOUCH));
    }
}

touch_list collide_field_with_sphere(const simulator *sim, placed_shape first, placed_shape second,
                                     crocket_scalar margin) {
    height_field field = height_field_of(sim, first.asset);
    touch_candidate found[SPHERE_ON_FIELD_TOUCHES];
    sphere_on_field(sim->trace, &field, seen_from(first.pose, second.pose).translation,
                    second.size.at[0], margin, found);
    return touches_in(first.pose, found, SPHERE_ON_FIELD_TOUCHES);
}
