/* The colliders that have a closed form: a plane or a sphere against the simple shapes, and two
 * capsules. None has a branch, so that a slot's folds into the code around it. */
#include "frontend/algorithms/simulation/pairs.h"

#include <math.h>

/* A vector whose square is less has no direction. */
static const double LEAST_SQUARE = 1e-30;

/* Capsules touch at two points if the squared sine between their axes is less. */
static const double PARALLEL = 1e-8;

static crocket_vec3 axis_of(placed_shape shape) {
    return shape.pose.rotation.column[2];
}

static crocket_scalar is_below(crocket_scalar x, double limit) {
    return crocket_less(x, crocket_like(x, limit));
}

static crocket_scalar negated_if(crocket_scalar condition, crocket_scalar x) {
    return crocket_select(condition, crocket_neg(x), x);
}

static crocket_scalar is_positive(crocket_scalar x) {
    return crocket_less(crocket_like(x, 0), x);
}

static crocket_vec3 unit_axis(crocket_scalar example, int axis) {
    crocket_vec3 v = crocket_vec3_zero_like(example);
    v.at[axis] = crocket_like(example, 1);
    return v;
}

static crocket_vec3 unless_tiny(crocket_vec3 v, crocket_vec3 otherwise) {
    replace_if(is_below(crocket_dot(v, v), LEAST_SQUARE), CROCKET_ALL(v), CROCKET_ALL(otherwise));
    return v;
}

static crocket_vec3 normalized(crocket_vec3 v) {
    return crocket_vec3_scale(v, crocket_reciprocal_sqrt(crocket_dot(v, v)));
}

static crocket_vec3 in_axes_of(placed_shape shape, crocket_vec3 v) {
    return crocket_mat3_apply(crocket_transpose(shape.pose.rotation), v);
}

static crocket_vec3 along_axis(placed_shape shape, crocket_scalar distance) {
    return crocket_vec3_scale_add(axis_of(shape), distance, shape.pose.translation);
}

/* The y axis, or the z axis for a normal near that, less its part along the normal. */
crocket_vec3 default_tangent(crocket_vec3 normal) {
    crocket_scalar takes_y = is_below(crocket_abs(normal.at[1]), 0.5);
    crocket_scalar part = crocket_select(takes_y, normal.at[1], normal.at[2]);
    crocket_vec3 axis = unit_axis(part, 2), y = unit_axis(part, 1);
    replace_if(takes_y, CROCKET_ALL(axis), CROCKET_ALL(y));
    crocket_scalar squared = crocket_mul_add(crocket_neg(part), part, crocket_like(part, 1));
    return crocket_vec3_scale(crocket_vec3_scale_add(normal, crocket_neg(part), axis),
                              crocket_reciprocal_sqrt(squared));
}

/* ---- A plane ---- */

/* Of a ball, which may be a point. */
static touch over_plane(placed_shape plane, crocket_vec3 center, crocket_scalar radius) {
    crocket_vec3 normal = axis_of(plane);
    crocket_scalar distance =
        crocket_dot_add(normal, vec3_sub(center, plane.pose.translation), crocket_neg(radius));
    crocket_scalar down = crocket_mul_add(distance, crocket_like(distance, 0.5), radius);
    return (touch){distance, crocket_vec3_scale_add(normal, crocket_neg(down), center), normal,
                   default_tangent(normal)};
}

static touch point_over_plane(placed_shape plane, crocket_vec3 point) {
    return over_plane(plane, point, crocket_like(point.at[0], 0));
}

static touch_list plane_sphere(placed_shape plane, placed_shape sphere) {
    return (touch_list){1, {over_plane(plane, sphere.pose.translation, sphere.size.at[0])}};
}

/* The tangent is the axis's shadow on the plane; for an upright capsule, that of x, or of y. */
static touch_list plane_capsule(placed_shape plane, placed_shape capsule) {
    crocket_scalar radius = capsule.size.at[0], half = capsule.size.at[1];
    crocket_vec3 of_x = across_axis(in_axes_of(plane, unit_axis(half, 0)));
    crocket_vec3 of_y = across_axis(in_axes_of(plane, unit_axis(half, 1)));
    crocket_vec3 shadow =
        unless_tiny(across_axis(in_axes_of(plane, axis_of(capsule))), unless_tiny(of_x, of_y));
    touch_list ends = {2,
                       {over_plane(plane, along_axis(capsule, half), radius),
                        over_plane(plane, along_axis(capsule, crocket_neg(half)), radius)}};
    ends.at[0].tangent = crocket_mat3_apply(plane.pose.rotation, normalized(shadow));
    ends.at[1].tangent = ends.at[0].tangent;
    return ends;
}

/* With S the half axes and n the normal, the lowest point is -S^2 n / |S n|. */
static touch_list plane_ellipsoid(placed_shape plane, placed_shape ellipsoid) {
    crocket_vec3 v = in_axes_of(ellipsoid, crocket_vec3_neg(axis_of(plane)));
    for (int i = 0; i < 3; i++)
        v.at[i] = crocket_mul(v.at[i], ellipsoid.size.at[i]);
    v = normalized(v);
    for (int i = 0; i < 3; i++)
        v.at[i] = crocket_mul(v.at[i], ellipsoid.size.at[i]);
    return (touch_list){1, {point_over_plane(plane, place_point(ellipsoid.pose, v))}};
}

/* The lowest point of each rim, and two that make an even triangle with that of the lower rim. */
static touch_list plane_cylinder(placed_shape plane, placed_shape cylinder) {
    crocket_scalar radius = cylinder.size.at[0];
    crocket_vec3 up = in_axes_of(cylinder, axis_of(plane));
    crocket_vec3 low = crocket_vec3_scale(
        normalized(unless_tiny(crocket_vec3_neg(across_axis(up)), unit_axis(radius, 0))), radius);
    crocket_scalar lower = negated_if(is_positive(up.at[2]), cylinder.size.at[1]);
    crocket_vec3 side = crocket_cross(low, unit_axis(radius, 2));
    low = crocket_mat3_apply(cylinder.pose.rotation, low);
    side = crocket_mat3_apply(cylinder.pose.rotation, side);

    crocket_vec3 cap = along_axis(cylinder, lower);
    crocket_vec3 base = crocket_vec3_scale_add(low, crocket_like(radius, -0.5), cap);
    crocket_scalar spread = negated_if(is_positive(up.at[2]), crocket_like(radius, sqrt(0.75)));
    const crocket_vec3 points[] = {
        crocket_vec3_add(cap, low),
        crocket_vec3_add(along_axis(cylinder, crocket_neg(lower)), low),
        crocket_vec3_scale_add(side, spread, base),
        crocket_vec3_scale_add(side, crocket_neg(spread), base),
    };
    touch_list list = {.count = 4};
    for (int i = 0; i < list.count; i++)
        list.at[i] = point_over_plane(plane, points[i]);
    return list;
}

/* The lower end of each of the box's four diagonals. */
static touch_list plane_box(placed_shape plane, placed_shape box) {
    touch_list list = {.count = 4};
    for (int i = 0; i < list.count; i++) {
        crocket_vec3 local = crocket_vec3_neg(box.size);
        for (int axis = 0; axis < 2; axis++)
            local.at[axis] = i >> axis & 1 ? box.size.at[axis] : local.at[axis];
        crocket_vec3 corner = crocket_mat3_apply(box.pose.rotation, local);
        crocket_scalar sign = negated_if(is_positive(crocket_dot(corner, axis_of(plane))),
                                         crocket_like(local.at[0], 1));
        list.at[i] =
            point_over_plane(plane, crocket_vec3_scale_add(corner, sign, box.pose.translation));
    }
    return list;
}

/* ---- A sphere ---- */

/* Of a ball about `center`, whose centre is `gap` away from the other shape along the normal. */
static touch from_ball(crocket_vec3 center, crocket_scalar radius, crocket_vec3 normal,
                       crocket_scalar gap) {
    crocket_scalar distance = crocket_sub(gap, radius);
    crocket_scalar out = crocket_mul_add(distance, crocket_like(distance, 0.5), radius);
    return (touch){distance, crocket_vec3_scale_add(normal, out, center), normal,
                   default_tangent(normal)};
}

touch ball_against_surface(crocket_vec3 center, crocket_scalar radius, crocket_vec3 outward,
                           crocket_scalar gap) {
    outward = normalized(unless_tiny(outward, unit_axis(gap, 2)));
    return from_ball(center, radius, crocket_vec3_neg(outward), gap);
}

/* The direction of `v`, or if that has none, one across the axes of both shapes. */
static crocket_vec3 direction_between(placed_shape first, placed_shape second, crocket_vec3 v) {
    crocket_vec3 across = crocket_cross(axis_of(first), axis_of(second));
    return normalized(unless_tiny(v, unless_tiny(across, unit_axis(v.at[0], 0))));
}

/* Of two round shapes, at a point on the core of each. */
static touch between_cores(placed_shape first, crocket_vec3 from, placed_shape second,
                           crocket_vec3 to) {
    crocket_vec3 apart = vec3_sub(to, from), normal = direction_between(first, second, apart);
    return from_ball(from, first.size.at[0], normal,
                     crocket_dot_add(normal, apart, crocket_neg(second.size.at[0])));
}

/* How far along a capsule's core lies its point that is nearest to `point`. */
static crocket_scalar nearest_along(placed_shape capsule, crocket_vec3 point) {
    return within(crocket_dot(axis_of(capsule), vec3_sub(point, capsule.pose.translation)),
                  capsule.size.at[1]);
}

static touch_list sphere_sphere(placed_shape first, placed_shape second) {
    return (touch_list){
        1, {between_cores(first, first.pose.translation, second, second.pose.translation)}};
}

static touch_list sphere_capsule(placed_shape sphere, placed_shape capsule) {
    crocket_vec3 center = sphere.pose.translation;
    crocket_vec3 nearest = along_axis(capsule, nearest_along(capsule, center));
    return (touch_list){1, {between_cores(sphere, center, capsule, nearest)}};
}

/* The normal's parts along the outward normals of perpendicular faces, for a point that is so far
 * beyond each. Inside, the nearest face has it all, and the first wins a tie. */
static crocket_vec3 shares_of_faces(crocket_vec3 beyond, int count) {
    crocket_vec3 outside = crocket_vec3_zero_like(beyond.at[0]),
                 inside = unit_axis(beyond.at[0], 0);
    crocket_scalar most = beyond.at[0];
    for (int i = 0; i < count; i++) {
        crocket_vec3 own = unit_axis(most, i);
        replace_if(crocket_less(most, beyond.at[i]), CROCKET_ALL(inside), CROCKET_ALL(own));
        most = crocket_max(most, beyond.at[i]);
        outside.at[i] = at_least(beyond.at[i], 0);
    }
    return normalized(unless_tiny(outside, inside));
}

static touch_list sphere_cylinder(placed_shape sphere, placed_shape cylinder) {
    crocket_vec3 center = sphere.pose.translation, axis = axis_of(cylinder);
    crocket_vec3 apart = vec3_sub(cylinder.pose.translation, center);
    crocket_scalar below = crocket_dot(axis, apart);
    crocket_vec3 across = crocket_vec3_scale_add(axis, crocket_neg(below), apart);
    crocket_vec3 inward = direction_between(sphere, cylinder, across);
    crocket_vec3 beyond = {{crocket_dot_add(inward, across, crocket_neg(cylinder.size.at[0])),
                            crocket_sub(crocket_abs(below), cylinder.size.at[1]),
                            crocket_like(below, 0)}};
    crocket_vec3 shares = shares_of_faces(beyond, 2);
    crocket_vec3 normal = crocket_vec3_scale_add(axis, negated_if(is_below(below, 0), shares.at[1]),
                                                 crocket_vec3_scale(inward, shares.at[0]));
    return (touch_list){
        1, {from_ball(center, sphere.size.at[0], normal, crocket_dot(shares, beyond))}};
}

static touch_list sphere_box(placed_shape sphere, placed_shape box) {
    crocket_vec3 center = sphere.pose.translation, beyond, normal;
    crocket_vec3 local = in_axes_of(box, vec3_sub(center, box.pose.translation));
    for (int i = 0; i < 3; i++)
        beyond.at[i] = crocket_sub(crocket_abs(local.at[i]), box.size.at[i]);
    crocket_vec3 shares = shares_of_faces(beyond, 3);
    for (int i = 0; i < 3; i++)
        normal.at[i] = negated_if(is_positive(local.at[i]), shares.at[i]);
    return (touch_list){
        1,
        {from_ball(center, sphere.size.at[0], crocket_mat3_apply(box.pose.rotation, normal),
                   crocket_dot(shares, beyond))}};
}

/* ---- Two capsules ---- */

/* A point on each core, by its distance from the centre. */
typedef struct {
    crocket_scalar first, second;
} core_points;

/* The cross products keep their digits where the axes are almost parallel. */
static core_points nearest_points(placed_shape first, placed_shape second, crocket_vec3 across) {
    crocket_vec3 apart = vec3_sub(second.pose.translation, first.pose.translation);
    crocket_scalar of_lines =
        crocket_mul(crocket_dot(crocket_cross(apart, axis_of(second)), across),
                    crocket_reciprocal(at_least(crocket_dot(across, across), PARALLEL)));
    crocket_scalar t = nearest_along(second, along_axis(first, within(of_lines, first.size.at[1])));
    return (core_points){nearest_along(first, along_axis(second, t)), t};
}

/* Of parallel cores: one end of the part that they share. `side` is its way along the first. */
static core_points shared_end(placed_shape first, placed_shape second, double side) {
    crocket_scalar is_opposed = is_below(crocket_dot(axis_of(first), axis_of(second)), 0);
    crocket_scalar end = negated_if(is_opposed, times(second.size.at[1], side));
    crocket_scalar s = nearest_along(first, along_axis(second, end));
    return (core_points){s, crocket_select(crocket_less(crocket_abs(s), first.size.at[1]), end,
                                           nearest_along(second, along_axis(first, s)))};
}

static touch_list capsule_capsule(placed_shape first, placed_shape second) {
    crocket_vec3 across = crocket_cross(axis_of(first), axis_of(second));
    crocket_scalar are_parallel = is_below(crocket_dot(across, across), PARALLEL);
    core_points points[] = {nearest_points(first, second, across), shared_end(first, second, 1)};
    core_points low = shared_end(first, second, -1);
    replace_if(are_parallel, CROCKET_ALL(points[0]), CROCKET_ALL(low));
    touch_list list = {.count = 2};
    for (int i = 0; i < list.count; i++)
        list.at[i] = between_cores(first, along_axis(first, points[i].first), second,
                                   along_axis(second, points[i].second));
    list.at[1].distance = crocket_select(are_parallel, list.at[1].distance,
                                         crocket_like(list.at[1].distance, NO_TOUCH));
    return list;
}

/* ---- The table ---- */

static const closed_form closed_forms[SHAPE_KINDS][SHAPE_KINDS] = {
    [SHAPE_PLANE] = {[SHAPE_SPHERE] = {plane_sphere, 1},
                     [SHAPE_CAPSULE] = {plane_capsule, 2},
                     [SHAPE_ELLIPSOID] = {plane_ellipsoid, 1},
                     [SHAPE_CYLINDER] = {plane_cylinder, 4},
                     [SHAPE_BOX] = {plane_box, 4}},
    [SHAPE_SPHERE] = {[SHAPE_SPHERE] = {sphere_sphere, 1},
                      [SHAPE_CAPSULE] = {sphere_capsule, 1},
                      [SHAPE_CYLINDER] = {sphere_cylinder, 1},
                      [SHAPE_BOX] = {sphere_box, 1}},
    [SHAPE_CAPSULE] = {[SHAPE_CAPSULE] = {capsule_capsule, 2}},
};

closed_form closed_form_of(shape_kind first, shape_kind second) {
    return closed_forms[first][second];
}
