/* Whether the robot touches itself. The more pairs of links it has, the less of this is unrolled.
 */
#include "frontend/algorithms/hits.h"

#include <math.h>

enum {
    MOST_UNROLLED_PAIRS = 48,
    MOST_UNROLLED_BOUNDS = 1024, /* pairs too; each takes about 9 instructions */
    FEW_BALL_PAIRS = 48,
};

static crocket_scalar is_within(crocket_vec3 a, crocket_vec3 b, crocket_scalar reach) {
    crocket_vec3 apart = crocket_vec3_add(a, crocket_vec3_neg(b));
    return crocket_less(crocket_dot(apart, apart), crocket_mul(reach, reach));
}

/* ---- Few pairs of links: code for each ---- */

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
static crocket_scalar hits_cluster(const collision_model *model, const crocket_transform *poses,
                                   cluster_pair pair, crocket_scalar hit) {
    crocket_trace *trace = model->trace;
    const cluster *large = &model->clusters[pair.larger], *small = &model->clusters[pair.smaller];
    crocket_transform relative =
        crocket_transform_mul(inverse_of(poses[large->body]), poses[small->body]);
    bit_loop loop = {balls_to_try(model, large, small, relative), hit};
    ball other = pick_ball(trace, model->balls + small->first, small->count, start_bits(&loop));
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
    return end_bits(
        trace, loop,
        is_negative(crocket_dot_add(c, c, crocket_mul_add(crocket_neg(reach), reach, least))));
}

/* ---- Many: code for their bounds, and tables for the few whose bounds overlap ---- */

static crocket_scalar balls_touch(const collision_model *model, ball a, ball b) {
    return is_within(a.center, b.center, reach_of(a, crocket_add(b.radius, model->self_margin)));
}

/* Each word is a set of MASK_BITS pairs. */
static crocket_array find_near_pairs(const collision_model *model, const ball *bounds) {
    crocket_trace *trace = model->trace;
    crocket_array words =
        crocket_array_new(trace, (size_t)(model->pair_count + MASK_BITS - 1) / MASK_BITS);
    for (int p = 0; p < model->pair_count; p++) {
        crocket_scalar *word = &words.at[p / MASK_BITS];
        crocket_scalar before = p % MASK_BITS ? *word : crocket_u32(trace, 0);
        cluster_pair pair = model->pairs[p];
        *word = crocket_select(balls_touch(model, bounds[pair.smaller], bounds[pair.larger]),
                               crocket_or(before, crocket_u32(trace, 1U << p % MASK_BITS)), before);
    }
    return words;
}

static crocket_scalar hits_picked(const collision_model *model, const ball *balls,
                                  picked_cluster large, picked_cluster small) {
    crocket_trace *trace = model->trace;
    crocket_scalar hit = crocket_constant(trace, CROCKET_BOOL, false);
    crocket_scalar i = crocket_add(small.first, crocket_loop(small.count, CROCKET_ALL(hit)));
    ball own = pick_ball(trace, balls, model->ball_count, i);
    crocket_scalar rounds = unless(crocket_not(balls_touch(model, own, large.bound)), large.count);
    crocket_scalar j = crocket_add(large.first, crocket_loop(rounds, CROCKET_ALL(hit)));
    hit = crocket_or(hit, balls_touch(model, own, pick_ball(trace, balls, model->ball_count, j)));
    crocket_loop_end(trace, CROCKET_ALL(hit));
    crocket_loop_end_if(hit, CROCKET_ALL(hit));
    return hit;
}

static crocket_scalar hits_near_pairs(const collision_model *model, const crocket_transform *poses,
                                      crocket_scalar hit) {
    crocket_trace *trace = model->trace;
    const ball *bounds = placed_bounds(model, poses), *balls = placed_balls(model, poses);
    crocket_array words = find_near_pairs(model, bounds);
    crocket_scalar word =
        crocket_loop(unless(hit, crocket_u32(trace, (uint32_t)words.count)), CROCKET_ALL(hit));
    bit_loop loop = {crocket_pick(words, word), hit};
    crocket_scalar pair = start_bits(&loop);
    pair = crocket_add(crocket_mul(word, crocket_u32(trace, MASK_BITS)), pair);
    picked_cluster large = pick_cluster(model, bounds, pair, true),
                   small = pick_cluster(model, bounds, pair, false);
    hit = end_bits(trace, loop, hits_picked(model, balls, large, small));
    crocket_loop_end_if(hit, CROCKET_ALL(hit));
    return hit;
}

crocket_scalar hits_itself(const collision_model *model, const crocket_transform *poses,
                           crocket_scalar hit) {
    if (model->pair_count > MOST_UNROLLED_BOUNDS) {
        crocket_scalar limit =
            crocket_select(hit, crocket_real(model->trace, -INFINITY), model->self_margin);
        return crocket_or(hit, crocket_less(nearest_in_self(model, poses, limit).distance, limit));
    }
    if (model->pair_count > MOST_UNROLLED_PAIRS)
        return hits_near_pairs(model, poses, hit);
    for (int p = 0; p < model->pair_count; p++)
        hit = hits_cluster(model, poses, model->pairs[p], hit);
    return hit;
}
