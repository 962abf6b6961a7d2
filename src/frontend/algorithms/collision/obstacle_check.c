/* Whether a cluster hits one obstacle. The obstacle moves into the body's frame, where the robot's
 * own spheres are constants. */
#include "frontend/algorithms/collision/ball_loop.h"

#include <math.h>

/* Balls in each round of a loop, whose instructions can then overlap. A plane's test is short. */
enum { STRIDE = 2, PLANE_STRIDE = 4 };

/* In metres: a shorter gap has no direction to rely on; and more than rounding moves a plane. */
static const double least_gap = 1e-4, plane_slack = 1e-5;

/* ---- At rest ---- */

static crocket_scalar sign_of_ball(ball own, encounter with) {
    return clearance_sign(with.other, own.center,
                          reach_of(own, crocket_add(with.other.rounding, with.margin)));
}

static verdict spheres_hit_at_rest(const collision_model *model, ball_range balls, encounter with) {
    crocket_scalar least = crocket_real(model->trace, 0);
    ball_loop loop = start_balls(model, balls, STRIDE, CROCKET_ALL(least));
    for (uint32_t i = 0; i < loop.count; i++)
        least = crocket_min(least, sign_of_ball(ball_in_round(&loop, i), with));
    end_balls(&loop, CROCKET_ALL(least));
    return verdict_of((clearance){least, least});
}

/* ---- On the move ---- */

/* The obstacle is convex, so it lies behind the plane through its nearest point to the cluster's
 * middle, with the normal n. A ball (c, r) stays in front of that if
 *
 *     n . c - r - |n . v + (n x w) . c|  >=  n . middle - distance + rounding + margin + drift
 *
 * Gives the set of those that may not. Each test is turned so that a NaN fails it. */
static crocket_scalar balls_near_plane(const collision_model *model, ball_range balls,
                                       encounter with) {
    crocket_trace *trace = model->trace;
    obstacle o = with.other;
    crocket_vec3 gap = gap_to(o, place_point(o.to_local, balls.middle));
    crocket_scalar squared = crocket_dot_add(gap, gap, crocket_real(trace, 1e-30)),
                   inverse = crocket_reciprocal_sqrt(squared);
    crocket_vec3 n = crocket_mat3_apply(crocket_transpose(o.to_local.rotation),
                                        crocket_vec3_scale(gap, inverse)),
                 swing = crocket_cross(n, with.twist.angular);
    crocket_scalar needed = crocket_add(crocket_add(o.rounding, with.margin), with.drift),
                   slide = crocket_dot(n, with.twist.linear);
    needed =
        crocket_dot_add(n, balls.middle, crocket_mul_add(crocket_neg(squared), inverse, needed));
    needed = crocket_select(crocket_less(crocket_real(trace, least_gap * least_gap), squared),
                            crocket_add(needed, crocket_real(trace, plane_slack)),
                            crocket_real(trace, INFINITY));

    crocket_scalar near = crocket_u32(trace, 0);
    ball_loop loop = start_balls(model, balls, PLANE_STRIDE, CROCKET_ALL(near));
    for (uint32_t i = 0; i < loop.count; i++) {
        ball own = ball_in_round(&loop, i);
        crocket_scalar ahead = crocket_dot_add(n, own.center, crocket_neg(needed));
        ahead = crocket_sub(ahead, crocket_abs(crocket_dot_add(swing, own.center, slide)));
        near = crocket_select(crocket_less_equal(own.radius, ahead), near,
                              crocket_or(near, bit_in_round(&loop, i)));
    }
    end_balls(&loop, CROCKET_ALL(near));
    return near;
}

/* A round takes several of the balls that are left, so that their instructions overlap. */
static verdict moving_spheres_hit(const posture *at, ball_range balls, encounter with) {
    crocket_trace *trace = at->model->trace;
    obstacle o = with.other;
    crocket_scalar near = balls_near_plane(at->model, balls, with);
    verdict found = no_hit(trace);
    found.hit = crocket_not(crocket_is_finite(o.rounding)); /* it fills all space */
    crocket_if(crocket_cast(near, CROCKET_BOOL), CROCKET_ALL(found));
    crocket_motion twist = crocket_motion_transform_mul(o.to_local, with.twist);
    bit_loop loop = {near, found};
    crocket_scalar place = start_bits(at, &loop);
    clearance least = {crocket_real(trace, 0), crocket_real(trace, 0)};
    for (int i = 0; i < STRIDE; i++) {
        place = i ? next_bit(&loop, place) : place;
        ball own = ball_at(at->model, crocket_add(balls.first, place));
        crocket_vec3 local = place_point(o.to_local, own.center);
        least = lesser(least, clearance_of(at, gap_to(o, local), velocity_at(twist, local),
                                           reach_of(own, crocket_add(o.rounding, with.margin)),
                                           with.drift));
    }
    found = end_bits(at, loop, verdict_of(least));
    crocket_if_end(trace, CROCKET_ALL(found));
    return found;
}

verdict spheres_hit(const posture *at, ball_range balls, encounter with) {
    return at->bounds ? moving_spheres_hit(at, balls, with)
                      : spheres_hit_at_rest(at->model, balls, with);
}

/* ---- A held shape ---- */

/* Each test is turned so that a NaN fails it. */
static verdict shape_hits(const posture *at, const cluster *own, encounter with,
                          crocket_scalar is_near) {
    crocket_trace *trace = at->model->trace;
    verdict found = no_hit(trace);
    crocket_if(is_near, CROCKET_ALL(found));
    shape_pair pair = pair_shapes(*own->shape, with.other);
    crocket_scalar needed =
        crocket_add(crocket_add(own->shape->rounding, with.other.rounding), with.margin);
    crocket_scalar travel =
        crocket_mul_add(vec3_length(with.twist.angular), own->bound.radius,
                        vec3_length(velocity_at(with.twist, own->bound.center)));
    crocket_scalar throughout = crocket_add(needed, with.drift);
    separation apart = separate(trace, pair, crocket_add(throughout, travel));
    crocket_motion twist = crocket_motion_transform_mul(pair.shapes[1].to_local, with.twist);
    found.hit = crocket_not(crocket_less_equal(needed, apart.gap));
    found.doubt = crocket_not(crocket_less_equal(throughout, swept_gap(pair, apart.normal, twist)));
    crocket_if_end(trace, CROCKET_ALL(found));
    return found;
}

verdict hits_obstacle(const posture *at, const cluster *own, encounter with,
                      crocket_scalar is_near) {
    crocket_trace *trace = at->model->trace;
    if (own->shape)
        return shape_hits(at, own, with, is_near);
    ball_range balls = {crocket_u32(trace, (uint32_t)own->first),
                        unless(crocket_not(is_near), crocket_u32(trace, (uint32_t)own->count)),
                        own->bound.center};
    return spheres_hit(at, balls, with);
}
