/* Whether the robot touches itself or what it holds. A few pairs of clusters get code of their own
 * here, and more go to near_pairs.c. */
#include "frontend/algorithms/collision/hits.h"
#include <math.h>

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
 * (|a|^2 - r^2 - 2 a.c - 2 r R) + (|c|^2 - R^2) < 0. This is the first of those two terms. */
static crocket_scalar ball_term(ball a, crocket_vec3 c, crocket_scalar reach) {
    crocket_scalar minus_two = crocket_like(reach, -2),
                   own = crocket_dot_add(a.center, a.center,
                                         crocket_neg(crocket_mul(a.radius, a.radius)));
    return crocket_dot_add(crocket_vec3_scale(a.center, minus_two), c,
                           crocket_mul_add(crocket_mul(a.radius, minus_two), reach, own));
}

static verdict hits_cluster(const posture *at, cluster_pair pair, verdict so_far) {
    const collision_model *model = at->model;
    const cluster *large = &model->clusters[pair.larger], *small = &model->clusters[pair.smaller];
    crocket_transform relative =
        crocket_transform_mul(inverse_of(at->poses[large->body]), at->poses[small->body]);
    bit_loop loop = {balls_to_try(model, large, small, relative), so_far};
    ball other = ball_of(model, small, start_bits(at, &loop));
    crocket_vec3 c = place_point(relative, other.center);
    crocket_scalar reach = crocket_add(other.radius, model->self_margin), least = {0};
    for (int i = 0; i < large->count; i++) {
        crocket_scalar own = ball_term(model->balls[large->first + i], c, reach);
        least = i ? crocket_min(least, own) : own;
    }
    least = crocket_dot_add(c, c, crocket_mul_add(crocket_neg(reach), reach, least));
    return end_bits(at, loop, verdict_of((clearance){least, least}));
}

/* ---- Few pairs, on the move ---- */

/* Those of the smaller cluster's balls whose sweep reaches the larger's bound. Each is within the
 * smaller's bound, which limits how far it can travel. */
static crocket_scalar moving_balls_to_try(const collision_model *model, const cluster *large,
                                          const cluster *small, body_state relative,
                                          crocket_scalar drift) {
    crocket_trace *trace = model->trace;
    crocket_vec3 middle = place_point(relative.pose, small->bound.center),
                 center = place_point(inverse_of(relative.pose), large->bound.center);
    crocket_scalar travel =
        crocket_mul_add(vec3_length(relative.twist.angular), small->bound.radius,
                        vec3_length(velocity_at(relative.twist, middle)));
    crocket_scalar reach = crocket_add(crocket_add(large->bound.radius, model->self_margin),
                                       crocket_add(travel, drift)),
                   mask = crocket_u32(trace, 0);
    for (int i = 0; i < small->count; i++) {
        ball own = model->balls[small->first + i];
        mask = crocket_select(is_within(own.center, center, reach_of(own, reach)),
                              crocket_or(mask, crocket_u32(trace, 1U << i)), mask);
    }
    return mask;
}

/* As at rest, but with g = c - a, the square of the distance stays above |g|^2 - 2 |g . v|. */
static verdict moving_cluster_hits(const posture *at, cluster_pair pair, crocket_scalar is_near,
                                   verdict so_far) {
    const collision_model *model = at->model;
    crocket_trace *trace = model->trace;
    const cluster *large = &model->clusters[pair.larger], *small = &model->clusters[pair.smaller];
    crocket_if(crocket_and(is_near, crocket_not(is_settled(at, so_far))), CROCKET_ALL(so_far));
    body_state relative = relative_to(state_of(at, large->body), state_of(at, small->body));
    crocket_scalar drift = pair_drift(at, pair), minus_two = crocket_real(trace, -2);
    bit_loop loop = {moving_balls_to_try(model, large, small, relative, drift), so_far};
    ball other = ball_of(model, small, start_bits(at, &loop));
    crocket_vec3 c = place_point(relative.pose, other.center),
                 v = crocket_vec3_scale(velocity_at(relative.twist, c), minus_two);
    crocket_scalar reach = crocket_add(other.radius, model->self_margin), along = crocket_dot(c, v);
    clearance least = {crocket_real(trace, INFINITY), crocket_real(trace, INFINITY)};
    for (int i = 0; i < large->count; i++) {
        ball a = model->balls[large->first + i];
        crocket_scalar now = ball_term(a, c, reach),
                       loss = crocket_dot_add(crocket_vec3_neg(a.center), v, along);
        loss = crocket_mul_add(crocket_mul(a.radius, crocket_neg(minus_two)), drift,
                               crocket_abs(loss));
        least = lesser(least, (clearance){now, crocket_sub(now, loss)});
    }
    least.now = crocket_dot_add(c, c, crocket_mul_add(crocket_neg(reach), reach, least.now));
    reach = crocket_add(reach, drift);
    least.throughout =
        crocket_dot_add(c, c, crocket_mul_add(crocket_neg(reach), reach, least.throughout));
    so_far = end_bits(at, loop, verdict_of(least));
    crocket_if_end(trace, CROCKET_ALL(so_far));
    return so_far;
}

/* ---- A held shape is an obstacle to all that does not hold it ---- */

static verdict hits_shape(const posture *at, cluster_pair pair, verdict so_far) {
    const collision_model *model = at->model;
    const cluster *held = &model->clusters[pair.larger], *own = &model->clusters[pair.smaller];
    body_state holder = relative_to(state_of(at, own->body), state_of(at, held->body));
    encounter with = {seen_from(*held->shape, inverse_of(holder.pose)),
                      crocket_motion_scale(holder.twist, crocket_real(model->trace, -1)),
                      drift_of(at, own->body, held->body), model->self_margin};
    crocket_scalar travel = vec3_length(velocity_at(with.twist, own->bound.center));
    crocket_scalar is_near =
        may_reach(with.other, own->bound.center,
                  crocket_add(own->bound.radius, crocket_add(travel, with.drift)),
                  crocket_add(with.other.rounding, with.margin));
    return either(so_far, hits_obstacle(at, own, with,
                                        crocket_and(is_near, crocket_not(is_settled(at, so_far)))));
}

verdict hits_itself(const posture *at, verdict so_far) {
    const collision_model *model = at->model;
    if (model->pairs.count > (has_many_balls(model) ? 0 : MOST_UNROLLED_PAIRS))
        so_far = hits_near_pairs(at, so_far);
    else if (at->bounds)
        for (int p = 0; p < model->pairs.count; p++)
            so_far = moving_cluster_hits(at, model->pairs.at[p],
                                         pair_may_touch(at, model->pairs.at[p]), so_far);
    else
        for (int p = 0; p < model->pairs.count; p++)
            so_far = hits_cluster(at, model->pairs.at[p], so_far);
    for (int p = 0; p < model->shape_pairs.count; p++)
        so_far = hits_shape(at, model->shape_pairs.at[p], so_far);
    return so_far;
}
