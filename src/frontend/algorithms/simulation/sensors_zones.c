/* Whether a segment meets the volume of a site. All but the last function work in its frame. */
#include "frontend/algorithms/simulation/sensors.h"

/* The points start + t direction, for t from `first` to `last`. */
typedef struct {
    crocket_vec3 start, direction;
    crocket_scalar first, last;
} segment;

static crocket_scalar has_points(segment s) {
    return crocket_less_equal(s.first, s.last);
}

/* The part within `half` of zero along an axis. */
static segment within_slab(segment s, int axis, double half) {
    crocket_scalar rate = s.direction.at[axis], tiny = crocket_like(rate, 1e-20),
                   inverse = crocket_reciprocal(
                       crocket_select(crocket_less(crocket_abs(rate), tiny), tiny, rate)),
                   below = crocket_mul(plus(crocket_neg(s.start.at[axis]), -half), inverse),
                   above = crocket_mul(plus(crocket_neg(s.start.at[axis]), half), inverse);
    s.first = crocket_max(s.first, crocket_min(below, above));
    s.last = crocket_min(s.last, crocket_max(below, above));
    return s;
}

/* The ellipsoid about zero with these inverse radii, of which a zero makes it an endless tube. */
static crocket_scalar meets_ellipsoid(segment s, double x, double y, double z) {
    const double scales[3] = {x, y, z};
    for (int axis = 0; axis < 3; axis++) {
        s.start.at[axis] = times(s.start.at[axis], scales[axis]);
        s.direction.at[axis] = times(s.direction.at[axis], scales[axis]);
    }
    crocket_scalar t =
        crocket_mul(crocket_neg(crocket_dot(s.start, s.direction)),
                    crocket_reciprocal(at_least(crocket_dot(s.direction, s.direction), 1e-20)));
    crocket_vec3 nearest =
        crocket_vec3_scale_add(s.direction, crocket_min(crocket_max(t, s.first), s.last), s.start);
    return crocket_less_equal(crocket_dot(nearest, nearest), crocket_like(t, 1));
}

static crocket_scalar meets_ball(segment s, double height, double radius) {
    s.start.at[2] = plus(s.start.at[2], -height);
    return meets_ellipsoid(s, 1 / radius, 1 / radius, 1 / radius);
}

static crocket_scalar meets_cylinder(segment s, const double size[3]) {
    s = within_slab(s, 2, size[1]);
    return crocket_and(has_points(s), meets_ellipsoid(s, 1 / size[0], 1 / size[0], 0));
}

static crocket_scalar meets_shape(segment s, shape_kind kind, const double size[3]) {
    switch (kind) {
    case SHAPE_SPHERE: return meets_ball(s, 0, size[0]);
    case SHAPE_ELLIPSOID: return meets_ellipsoid(s, 1 / size[0], 1 / size[1], 1 / size[2]);
    case SHAPE_CYLINDER: return meets_cylinder(s, size);
    case SHAPE_CAPSULE:
        return crocket_or(meets_cylinder(s, size), crocket_or(meets_ball(s, size[1], size[0]),
                                                              meets_ball(s, -size[1], size[0])));
    default:
        for (int axis = 0; axis < 3; axis++)
            s = within_slab(s, axis, size[axis]);
        return has_points(s);
    }
}

crocket_scalar segment_meets_site(const kinematics *at, int site, crocket_vec3 point,
                                  crocket_vec3 direction, double reach) {
    crocket_trace *trace = at->sim->trace;
    const mechanism_site *zone = &at->sim->model->sites.at[site];
    if (zone->kind < SHAPE_SPHERE || zone->kind > SHAPE_BOX)
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                           "the site \"%.200s\" is a sensor's zone, and so cannot be a mesh",
                           zone->name ? zone->name : "");
    crocket_transform frame = world_pose(at, zone->body, &zone->placement);
    crocket_mat3 inward = crocket_transpose(frame.rotation);
    segment s = {crocket_mat3_apply(inward, vec3_sub(point, frame.translation)),
                 reach > 0 ? crocket_mat3_apply(inward, direction)
                           : crocket_vec3_constant(trace, 0, 0, 0),
                 crocket_real(trace, 0), crocket_real(trace, reach)};
    return meets_shape(s, zone->kind, zone->size);
}
