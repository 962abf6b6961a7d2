/* The largest radius that the limits on bulge allow at a centre. */
#include "spheres/allowance.h"

/* From the disc's nearest point to p. */
static point step_from_disc(const tight_spot *spot, point p) {
    point offset = point_minus(p, spot->center);
    point across = point_along(offset, -point_dot(offset, spot->normal), spot->normal);
    double length = point_length(across);
    return point_along(offset, length > spot->radius ? -spot->radius / length : -1, across);
}

/* A disc may cut into a solid that is not convex. It then counts as no nearer than the surface, so
 * that every point of the solid can still be held. */
tangent allowed_at(const allowance *a, point center) {
    sounding s = solid_depth(a->solid, center);
    tangent least = {center, s.depth + a->bulge, s.inwards, a->bulge};
    double outside = greater(0, -s.depth);
    for (uint32_t i = 0; i < a->spots.count; i++) {
        const tight_spot *spot = &a->spots.at[i];
        double near = least.radius + 2 * outside - spot->bulge + spot->radius;
        if (squared_distance(&center, &spot->center) >= near * near)
            continue;
        point step = step_from_disc(spot, center);
        double distance = point_length(step);
        double radius = greater(distance, fabs(s.depth)) - 2 * outside + spot->bulge;
        if (radius < least.radius)
            least = (tangent){center, radius,
                              distance > s.depth && s.depth > 0 ? point_unit(step) : s.inwards,
                              spot->bulge};
    }
    return least;
}

tight_spot spot_facing(const solid *s, ball b, point direction) {
    point tip = point_along(b.center, b.radius, direction);
    sounding at_tip = solid_depth(s, tip);
    tight_spot spot = {point_along(tip, -at_tip.depth, at_tip.inwards),
                       point_scaled(-1, at_tip.inwards), 0, 0};
    if (at_tip.depth >= 0)
        return spot;
    double below = point_dot(point_minus(spot.center, b.center), spot.normal);
    spot.radius = sqrt(greater(0, b.radius * b.radius - below * below));
    spot.bulge = b.radius - point_length(step_from_disc(&spot, b.center));
    return spot;
}
