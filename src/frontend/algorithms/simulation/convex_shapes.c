/* The farthest point and the nearest face of a convex shape, whose kind may vary at run time. */
#include "frontend/algorithms/simulation/convex_parts.h"

#include <math.h>

static bool may_be(const convex_shape *shape, shape_kind kind) {
    return shape->kinds >> kind & 1;
}

crocket_scalar shape_is(const convex_shape *shape, shape_kind kind) {
    if (!may_be(shape, kind) || shape->kinds == 1U << kind)
        return crocket_cast(crocket_like(shape->kind, may_be(shape, kind)), CROCKET_BOOL);
    return crocket_equal(shape->kind, crocket_like(shape->kind, kind));
}

static void set_primitive(convex_shape *shape, crocket_vec3 size) {
    crocket_scalar radius = size.at[0], zero = crocket_like(radius, 0);
    crocket_vec3 none = crocket_vec3_zero_like(zero), axis = {{zero, zero, size.at[1]}};
    struct {
        crocket_vec3 box, ellipsoid;
        crocket_scalar rounding;
    } sum = {none, none, zero}, sums[SHAPE_KINDS] = {
                                    [SHAPE_SPHERE] = {none, none, radius},
                                    [SHAPE_CAPSULE] = {axis, none, radius},
                                    [SHAPE_ELLIPSOID] = {none, size, zero},
                                    [SHAPE_CYLINDER] = {axis, {{radius, radius, zero}}, zero},
                                    [SHAPE_BOX] = {size, none, zero},
                                };
    for (int kind = SHAPE_SPHERE; kind <= SHAPE_BOX; kind++)
        replace_if(shape_is(shape, kind), CROCKET_ALL(sum), CROCKET_ALL(sums[kind]));
    shape->box = sum.box;
    shape->ellipsoid = sum.ellipsoid;
    shape->rounding = sum.rounding;
    shape->center = none;
    shape->bounds = crocket_vec3_add(sum.box, sum.ellipsoid);
}

convex_shape convex_shape_at(const simulator *sim, placed_shape placed,
                             crocket_transform placement) {
    convex_shape shape = {placed.kinds, placed.actual_kind, .pose = placement};
    if (!placed.kinds) {
        shape.kinds = 1U << placed.kind;
        shape.kind = crocket_u32(sim->trace, placed.kind);
    }
    set_primitive(&shape, placed.size);
    if (may_be(&shape, SHAPE_MESH)) {
        crocket_scalar none = crocket_u32(sim->trace, sim->model->meshes.count);
        shape.hulls = hull_tables_of(sim);
        shape.hull = place_of_hull(
            shape.hulls, crocket_select(shape_is(&shape, SHAPE_MESH), placed.asset, none));
        shape.center = shape.hull.center;
        shape.bounds = crocket_vec3_add(shape.bounds, shape.hull.bounds);
    }
    return shape;
}

convex_shape prism_under(crocket_trace *trace, const crocket_vec3 top[3], crocket_scalar floor) {
    crocket_vec3 sum = crocket_vec3_add(crocket_vec3_add(top[0], top[1]), top[2]);
    convex_shape prism = {1U << SHAPE_HEIGHT_FIELD,
                          crocket_u32(trace, SHAPE_HEIGHT_FIELD),
                          crocket_transform_identity(trace),
                          .rounding = crocket_real(trace, 0),
                          .top = {top[0], top[1], top[2]},
                          .floor = floor,
                          .center = crocket_vec3_scale(sum, crocket_real(trace, 1.0 / 3))};
    prism.center.at[2] = times(crocket_add(prism.center.at[2], floor), 0.5);
    prism.bounds = vec3_magnitudes(vec3_sub(top[0], prism.center));
    for (int c = 1; c < 3; c++)
        for (int i = 0; i < 3; i++)
            prism.bounds.at[i] = crocket_max(
                prism.bounds.at[i], crocket_abs(crocket_sub(top[c].at[i], prism.center.at[i])));
    return prism;
}

crocket_scalar shape_reach(const convex_shape *shape) {
    return crocket_add(quick_length(shape->bounds), shape->rounding);
}

/* ---- Farthest points ---- */

static crocket_vec3 prism_support(const convex_shape *prism, crocket_vec3 direction) {
    crocket_vec3 best;
    for (int c = 0; c < 3; c++) {
        crocket_vec3 corner = prism->top[c];
        corner.at[2] = crocket_select(is_under(direction.at[2], 0), prism->floor, corner.at[2]);
        if (c == 0)
            best = corner;
        replace_if(crocket_less(crocket_dot(best, direction), crocket_dot(corner, direction)),
                   CROCKET_ALL(best), CROCKET_ALL(corner));
    }
    return best;
}

/* That of an ellipsoid with the semi-axes E is E^2 d / |E d|. */
static crocket_vec3 primitive_support(const convex_shape *shape, crocket_vec3 direction) {
    crocket_vec3 stretched, point;
    for (int i = 0; i < 3; i++)
        stretched.at[i] = crocket_mul(shape->ellipsoid.at[i], direction.at[i]);
    crocket_scalar scale = finite_reciprocal_sqrt(crocket_dot(stretched, stretched));
    for (int i = 0; i < 3; i++)
        point.at[i] = crocket_mul_add(crocket_mul(stretched.at[i], scale), shape->ellipsoid.at[i],
                                      with_sign(shape->box.at[i], direction.at[i]));
    return point;
}

crocket_vec3 core_support(const convex_shape *shape, crocket_vec3 direction) {
    if (may_be(shape, SHAPE_HEIGHT_FIELD))
        return prism_support(shape, direction);
    direction = rotated_back(shape->pose.rotation, direction);
    crocket_vec3 point = primitive_support(shape, direction);
    if (may_be(shape, SHAPE_MESH))
        point = crocket_vec3_add(
            point, hull_point(shape->hulls, hull_support(shape->hulls, shape->hull, direction)));
    return place_point(shape->pose, point);
}

convex_gap with_exact_point(const convex_shape shapes[2], convex_gap between) {
    for (int side = 0; side < 2; side++) {
        const convex_shape *shape = &shapes[side];
        if (!may_be(shape, SHAPE_ELLIPSOID))
            continue;
        crocket_vec3 out = side ? crocket_vec3_neg(between.normal) : between.normal,
                     point = place_point(
                         shape->pose,
                         primitive_support(shape, rotated_back(shape->pose.rotation, out)));
        point = side ? crocket_vec3_scale_add(out, between.gap, point) : point;
        replace_if(shape_is(shape, SHAPE_ELLIPSOID), CROCKET_ALL(between.on_first),
                   CROCKET_ALL(point));
    }
    return between;
}

/* ---- Faces ---- */

static convex_face no_face(crocket_trace *trace) {
    crocket_scalar zero = crocket_u32(trace, 0);
    crocket_vec3 none = crocket_vec3_constant(trace, 0, 0, 0);
    return (convex_face){zero,
                         none,
                         crocket_constant(trace, CROCKET_BOOL, 0),
                         none,
                         {none, none},
                         zero,
                         {zero, zero, zero}};
}

convex_face box_face_toward(crocket_trace *trace, crocket_vec3 half, crocket_vec3 direction) {
    convex_face face = no_face(trace);
    crocket_vec3 size = vec3_magnitudes(direction);
    crocket_scalar zero = crocket_like(half.at[0], 0);
    crocket_scalar is_z = crocket_less(crocket_max(size.at[0], size.at[1]), size.at[2]),
                   is_y = crocket_and(crocket_not(is_z), crocket_less(size.at[0], size.at[1])),
                   is_main[3] = {crocket_not(crocket_or(is_y, is_z)), is_y, is_z};
    face.count = crocket_like(face.count, 4);
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3, last = (i + 2) % 3;
        face.normal.at[i] =
            crocket_select(is_main[i], with_sign(crocket_like(zero, 1), direction.at[i]), zero);
        face.center.at[i] = crocket_mul(face.normal.at[i], half.at[i]);
        face.axes[0].at[next] = crocket_select(is_main[i], half.at[next], zero);
        face.axes[1].at[last] = crocket_mul(face.normal.at[i], half.at[last]);
    }
    return face;
}

/* The line along a cylinder's side, or a capsule's axis. */
static convex_face side_face(convex_face face, const convex_shape *shape, crocket_vec3 direction) {
    crocket_vec3 out = unit_along(across_axis(direction));
    face.count = crocket_like(face.count, 4);
    face.is_segment = crocket_not(face.is_segment);
    face.normal = out;
    face.center = crocket_vec3_scale(out, shape->ellipsoid.at[0]);
    face.axes[0].at[2] = shape->box.at[2];
    face.axes[1] = (crocket_vec3){{out.at[1], crocket_neg(out.at[0]), out.at[2]}};
    return face;
}

/* An octagon with a corner at the farthest point. A slight bias keeps it from spinning while the
 * cap lies flat. */
static convex_face cap_face(convex_face face, const convex_shape *shape, crocket_vec3 direction) {
    crocket_scalar sign = with_sign(crocket_like(direction.at[2], 1), direction.at[2]);
    direction.at[0] = plus(direction.at[0], 1e-3);
    face.count = crocket_like(face.count, 8);
    face.normal.at[2] = sign;
    face.center.at[2] = crocket_mul(sign, shape->box.at[2]);
    face.axes[0] = crocket_vec3_scale(unit_along(across_axis(direction)), shape->ellipsoid.at[0]);
    face.axes[1] = crocket_cross(face.normal, face.axes[0]);
    return face;
}

convex_face supporting_face(crocket_trace *trace, const convex_shape *shape,
                            crocket_vec3 direction) {
    convex_face none = no_face(trace), face = none;
    if (may_be(shape, SHAPE_HEIGHT_FIELD)) {
        const crocket_vec3 *top = shape->top;
        face.count = crocket_u32(trace, 3);
        face.normal = unit_along(crocket_cross(vec3_sub(top[1], top[0]), vec3_sub(top[2], top[0])));
        return face;
    }
    convex_face box = box_face_toward(trace, shape->box, direction),
                side = side_face(none, shape, direction), cap = cap_face(none, shape, direction);
    crocket_scalar is_cylinder = shape_is(shape, SHAPE_CYLINDER),
                   is_end_on = is_over(crocket_abs(direction.at[2]), M_SQRT1_2);
    replace_if(shape_is(shape, SHAPE_BOX), CROCKET_ALL(face), CROCKET_ALL(box));
    replace_if(crocket_or(shape_is(shape, SHAPE_CAPSULE), is_cylinder), CROCKET_ALL(face),
               CROCKET_ALL(side));
    replace_if(crocket_and(is_cylinder, is_end_on), CROCKET_ALL(face), CROCKET_ALL(cap));
    if (may_be(shape, SHAPE_MESH)) {
        convex_face of_hull = none;
        find_hull_face(shape->hulls, shape->hull, direction, &of_hull);
        replace_if(shape_is(shape, SHAPE_MESH), CROCKET_ALL(face), CROCKET_ALL(of_hull));
    }
    return face;
}

static crocket_vec3 primitive_corner(crocket_trace *trace, const convex_face *face,
                                     crocket_scalar number) {
    /* A square's corners, and then an octagon's. */
    static const double s = M_SQRT1_2;
    const double along[2][12] = {{1, -1, -1, 1, 1, s, 0, -s, -1, -s, 0, s},
                                 {1, 1, -1, -1, 0, s, 1, s, 0, -s, -1, -s}};
    crocket_scalar index =
        crocket_add(number, crocket_sub(at_least(face->count, 4), crocket_u32(trace, 4)));
    crocket_vec3 corner = face->center;
    for (int i = 0; i < 2; i++) {
        crocket_scalar table[12];
        for (int k = 0; k < 12; k++)
            table[k] = crocket_real(trace, along[i][k]);
        corner =
            crocket_vec3_scale_add(face->axes[i], crocket_pick(CROCKET_ALL(table), index), corner);
    }
    return corner;
}

crocket_vec3 face_corner(crocket_trace *trace, const convex_shape *shape, const convex_face *face,
                         crocket_scalar number) {
    if (may_be(shape, SHAPE_HEIGHT_FIELD)) {
        crocket_vec3 corner = shape->top[0];
        for (int c = 1; c < 3; c++) {
            crocket_vec3 other = shape->top[c];
            replace_if(crocket_equal(number, crocket_u32(trace, c)), CROCKET_ALL(corner),
                       CROCKET_ALL(other));
        }
        return corner;
    }
    crocket_vec3 corner = primitive_corner(trace, face, number);
    if (may_be(shape, SHAPE_MESH)) {
        crocket_vec3 of_hull = hull_corner(shape->hulls, face, number);
        replace_if(shape_is(shape, SHAPE_MESH), CROCKET_ALL(corner), CROCKET_ALL(of_hull));
    }
    return corner;
}
