/* A point and a triangle: the gap between them, and whether a ray from the point crosses it. */
#include "frontend/algorithms/collision/assets.h"

static crocket_vec3 side_of(traced_triangle t, int i) {
    return vec3_sub(t.corners[(i + 1) % 3], t.corners[i]);
}

/* a b - c d, with the rounding of c d put back, as Kahan does. */
static crocket_scalar determinant(crocket_scalar a, crocket_scalar b, crocket_scalar c,
                                  crocket_scalar d) {
    crocket_scalar rounded = crocket_mul(c, d);
    return crocket_add(crocket_mul_add(a, b, crocket_neg(rounded)),
                       crocket_mul_add(crocket_neg(c), d, rounded));
}

/* The sides of a sliver are almost parallel, and a plain cross product would tilt it by
 * millimetres. */
crocket_vec3 face_normal(traced_triangle t) {
    crocket_vec3 a = side_of(t, 0), b = side_of(t, 1), normal;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        normal.at[i] = determinant(a.at[j], b.at[k], a.at[k], b.at[j]);
    }
    return normal;
}

/* a / b, for a b that may be 0 if a is. */
static crocket_scalar ratio(crocket_scalar a, crocket_scalar b) {
    crocket_scalar one = crocket_like(b, 1);
    return crocket_div(a, crocket_select(crocket_less(crocket_like(b, 1e-36), b), b, one));
}

/* `offset` is from the side's start. */
static crocket_vec3 gap_to_side(crocket_vec3 side, crocket_vec3 offset) {
    crocket_scalar part = ratio(crocket_dot(offset, side), crocket_dot(side, side));
    part = crocket_min(crocket_max(part, crocket_like(part, 0)), crocket_like(part, 1));
    return crocket_vec3_scale_add(side, crocket_neg(part), offset);
}

/* The nearest point is on a side, unless the point lies over the face. For a sliver that test is
 * mostly rounding, so the foot must also be as near a side as the face allows: with the normal n,
 * the square of the inscribed circle's radius is less than |n|^2 / sum |side|^2. */
crocket_vec3 gap_to_triangle(traced_triangle t, crocket_vec3 point) {
    crocket_vec3 normal = face_normal(t), gap;
    crocket_scalar zero = crocket_like(point.at[0], 0), sides = zero,
                   area = crocket_dot(normal, normal),
                   is_over = crocket_less(crocket_like(zero, 1e-36), area);
    for (int i = 0; i < 3; i++) {
        crocket_vec3 side = side_of(t, i), offset = vec3_sub(point, t.corners[i]),
                     own = gap_to_side(side, offset);
        if (i)
            replace_if(crocket_less(crocket_dot(own, own), crocket_dot(gap, gap)), CROCKET_ALL(gap),
                       CROCKET_ALL(own));
        else
            gap = own;
        is_over = crocket_and(
            is_over, crocket_less_equal(zero, crocket_dot(crocket_cross(side, offset), normal)));
        sides = crocket_add(sides, crocket_dot(side, side));
    }
    crocket_vec3 to_face =
        crocket_vec3_scale(normal, ratio(crocket_dot(vec3_sub(point, t.corners[0]), normal), area));
    crocket_scalar to_side = crocket_sub(crocket_dot(gap, gap), crocket_dot(to_face, to_face));
    is_over =
        crocket_and(is_over, crocket_and(crocket_less_equal(zero, to_side),
                                         crocket_less_equal(crocket_mul(to_side, sides), area)));
    replace_if(is_over, CROCKET_ALL(gap), CROCKET_ALL(to_face));
    return gap;
}

/* 1 if the side from a to b, seen from above, crosses the positive x axis toward +y. */
static crocket_scalar rises_over_axis(crocket_vec3 a, crocket_vec3 b) {
    crocket_scalar zero = crocket_like(a.at[0], 0),
                   spans =
                       crocket_and(crocket_less_equal(a.at[1], zero), crocket_less(zero, b.at[1])),
                   is_ahead =
                       crocket_less(crocket_mul(a.at[1], b.at[0]), crocket_mul(a.at[0], b.at[1]));
    return crocket_cast(crocket_and(spans, is_ahead), CROCKET_REAL);
}

/* Seen from above, the triangle winds round the point as often as its sides cross a half-line. Two
 * neighbours count the side that they share in exactly opposite ways, however that rounds. So no
 * ray slips between them, or meets both. */
crocket_scalar ray_crossing(traced_triangle t, crocket_vec3 point) {
    crocket_scalar zero = crocket_like(point.at[0], 0), turns = zero;
    crocket_vec3 *c = t.corners;
    for (int i = 0; i < 3; i++)
        c[i] = vec3_sub(c[i], point);
    for (int i = 0; i < 3; i++)
        turns = crocket_add(turns, crocket_sub(rises_over_axis(c[i], c[(i + 1) % 3]),
                                               rises_over_axis(c[(i + 1) % 3], c[i])));
    crocket_scalar height = crocket_mul(turns, crocket_dot(c[0], face_normal(t))),
                   lowest = crocket_min(crocket_min(c[0].at[2], c[1].at[2]), c[2].at[2]),
                   highest = crocket_max(crocket_max(c[0].at[2], c[1].at[2]), c[2].at[2]);
    height = crocket_min(crocket_select(crocket_less(zero, lowest), lowest, height), highest);
    return crocket_select(crocket_less(zero, height), turns, zero);
}
