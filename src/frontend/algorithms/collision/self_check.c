/* Whether the robot touches itself or what it holds. A few pairs of clusters get code of their own
 * here, and more go to near_pairs.c. */
#include "frontend/algorithms/collision/hits.h"

enum { MOST_UNROLLED_PAIRS = 48, FEW_BALL_PAIRS = 48 };

static crocket_scalar is_within(crocket_vec3 a, crocket_vec3 b, crocket_scalar reach) {
    crocket_vec3 apart = vec3_sub(a, b);
    return crocket_less(crocket_dot(apart, apart), crocket_mul(reach, reach));
}

/* ---- Few pairs, at rest: code for each ---- */

/* A few of the smaller cluster's balls are all tried if the two bounds overlap. Of many, only those
 * that reach the larger's bound are. */
static crocket_scalar balls_to_try(const collision_model *model, const cluster *large,
                                   const cluster *small, crocket_transform relative) {
    crocket_trace *trace = model->trace;
    crocket_scalar reach = crocket_add(large->bound.radius, model->self_margin),
                   mask = crocket_u32(trace, 0);
    if (large->count * small->count < FEW_BALL_PAIRS) {
        crocket_scalar is_near = is_within(place_point(relative, small->bound.center),
                                           large->bound.center, reach_of(small->bound, reach));
        return crocket_select(is_near, crocket_u32(trace, (1U << small->count) - 1), mask);
    }
    crocket_vec3 center = place_point(inverse_of(relative), large->bound.center);
    for (int i = 0; i < small->count; i++) {
        ball own = model->balls[small->first + i];
        mask = crocket_select(is_within(own.center, center, reach_of(own, reach)),
                              crocket_or(mask, crocket_u32(trace, 1U << i)), mask);
    }
    return mask;
}

/* In the larger cluster's frame, where its balls (a, r) are constants, a ball (c, R) hits one if
 * (|a|^2 - r^2 - 2 a.c - 2 r R) + (|c|^2 - R^2) < 0. */
static verdict hits_cluster(const posture *at, cluster_pair pair, verdict so_far) {
    const collision_model *model = at->model;
    crocket_trace *trace = model->trace;
    const cluster *large = &model->clusters[pair.larger], *small = &model->clusters[pair.smaller];
    crocket_transform relative =
        crocket_transform_mul(inverse_of(at->poses[large->body]), at->poses[small->body]);
    bit_loop loop = {balls_to_try(model, large, small, relative), so_far};
    ball other = ball_of(model, small, start_bits(&loop));
    crocket_vec3 c = place_point(relative, other.center);
    crocket_scalar reach = crocket_add(other.radius, model->self_margin),
                   minus_two = crocket_real(trace, -2), least = {0};
    for (int i = 0; i < large->count; i++) {
        ball a = model->balls[large->first + i];
        crocket_scalar own =
            crocket_dot_add(a.center, a.center, crocket_neg(crocket_mul(a.radius, a.radius)));
        own = crocket_dot_add(crocket_vec3_scale(a.center, minus_two), c,
                              crocket_mul_add(crocket_mul(a.radius, minus_two), reach, own));
        least = i ? crocket_min(least, own) : own;
    }
    least = crocket_dot_add(c, c, crocket_mul_add(crocket_neg(reach), reach, least));
    return end_bits(trace, loop, verdict_of((clearance){least, least}));
}

/* ---- A held shape is an obstacle to all that does not hold it ---- */

static verdict hits_shape(const posture *at, cluster_pair pair, verdict so_far) {
    const collision_model *model = at->model;
    const cluster *held = &model->clusters[pair.larger], *own = &model->clusters[pair.smaller];
    body_state holder = relative_to((body_state){at->poses[own->body], at->twists[own->body]},
                                    (body_state){at->poses[held->body], at->twists[held->body]});
    encounter with = {seen_from(*held->shape, inverse_of(holder.pose)),
                      crocket_motion_scale(holder.twist, crocket_real(model->trace, -1)),
                      drift_of(at, own->body, held->body), model->self_margin};
    crocket_scalar travel = vec3_length(velocity_at(with.twist, own->bound.center));
    crocket_scalar is_near =
        may_reach(with.other, own->bound.center,
                  crocket_add(own->bound.radius, crocket_add(travel, with.drift)),
                  crocket_add(with.other.rounding, with.margin));
    return either(so_far,
                  hits_obstacle(at, own, with, crocket_and(is_near, crocket_not(so_far.hit))));
}

verdict hits_itself(const posture *at, verdict so_far) {
    const collision_model *model = at->model;
    if (model->pairs.count > (at->bounds || has_many_balls(model) ? 0 : MOST_UNROLLED_PAIRS))
        so_far = hits_near_pairs(at, so_far);
    else
        for (int p = 0; p < model->pairs.count; p++)
            so_far = hits_cluster(at, model->pairs.at[p], so_far);
    for (int p = 0; p < model->shape_pairs.count; p++)
        so_far = hits_shape(at, model->shape_pairs.at[p], so_far);
    return so_far;
}
