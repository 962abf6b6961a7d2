/* Whether the robot touches itself or what it holds. The more pairs of clusters it has, the less of
 * this is unrolled. */
#include "frontend/algorithms/collision/hits.h"

enum {
    MOST_UNROLLED_PAIRS = 48,
    MOST_UNROLLED_BOUNDS = 1024, /* pairs too; each takes about 9 instructions at rest */
    FEW_BALL_PAIRS = 48,
    STRIDE = 4, /* balls in each round of a loop, whose loads can then overlap */
};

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

/* ---- Many, or on an edge: code for their bounds, and tables for the few that are near ---- */

typedef struct {
    ball now;
    crocket_vec3 travel;
} moving_ball;

/* A body's pose and twist in the frame of another, and as that sees them. */
static body_state relative_to(body_state frame, body_state body) {
    crocket_transform pose = crocket_transform_mul(inverse_of(frame.pose), body.pose);
    return (body_state){
        pose, crocket_motion_scale_add(frame.twist, crocket_like(pose.translation.at[0], -1),
                                       crocket_motion_transform_mul(pose, body.twist))};
}

static moving_ball carried(body_state body, ball own) {
    own.center = place_point(body.pose, own.center);
    return (moving_ball){own, velocity_at(body.twist, own.center)};
}

static clearance ball_clearance(const posture *at, moving_ball a, ball b, crocket_scalar drift) {
    return clearance_of(at, vec3_sub(a.now.center, b.center), a.travel,
                        reach_of(a.now, crocket_add(b.radius, at->model->self_margin)), drift);
}

/* In the world, whose axes serve as well as a body's: only the travel along the gap counts. */
static moving_ball *moving_bounds(const posture *at) {
    const collision_model *model = at->model;
    const ball *placed = placed_bounds(model, at->poses);
    moving_ball *bounds =
        crocket_trace_allocate(model->trace, (size_t)model->cluster_count, sizeof *bounds);
    for (int i = 0; i < model->cluster_count; i++) {
        const cluster *c = &model->clusters[i];
        bounds[i] = (moving_ball){
            placed[i], crocket_mat3_apply(at->poses[c->body].rotation,
                                          velocity_at(at->twists[c->body], c->bound.center))};
    }
    return bounds;
}

static crocket_scalar bounds_may_touch(const posture *at, moving_ball a, moving_ball b,
                                       crocket_scalar drift) {
    a.travel = vec3_sub(a.travel, b.travel);
    return may_touch(ball_clearance(at, a, b.now, drift));
}

/* Both bodies see the same distances, so either's bound serves; the outer one's is tighter. */
static crocket_scalar pair_drift(const posture *at, cluster_pair pair) {
    int a = at->model->clusters[pair.larger].body, b = at->model->clusters[pair.smaller].body;
    return drift_of(at, a > b ? a : b, a > b ? b : a);
}

/* The pairs of two bodies share one entry. */
static crocket_scalar pick_drift(const posture *at, crocket_scalar pair) {
    const collision_model *model = at->model;
    crocket_trace *trace = model->trace;
    size_t bodies = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->joint_count + 1;
    int *places = crocket_trace_allocate(trace, (size_t)model->pairs.count, sizeof *places),
        *known = crocket_trace_allocate(trace, bodies * bodies, sizeof *known); /* a place + 1 */
    crocket_array drifts = {crocket_array_new(trace, (size_t)model->pairs.count).at, 0};
    for (int p = 0; p < model->pairs.count; p++) {
        cluster_pair own = model->pairs.at[p];
        int *place = &known[(size_t)(model->clusters[own.larger].body + 1) * bodies +
                            (size_t)(model->clusters[own.smaller].body + 1)];
        if (!*place) {
            drifts.at[drifts.count++] = pair_drift(at, own);
            *place = (int)drifts.count;
        }
        places[p] = *place - 1;
    }
    return crocket_pick(drifts, pick_number(trace, places, model->pairs.count, pair));
}

/* The set of a cluster's first `count` balls that reach another, which is in their body's frame. */
static crocket_scalar balls_near(const posture *at, crocket_scalar first, crocket_scalar count,
                                 moving_ball other, crocket_scalar drift) {
    crocket_trace *trace = at->model->trace;
    crocket_scalar near = crocket_u32(trace, 0), stride = crocket_u32(trace, STRIDE);
    crocket_scalar begin =
        crocket_mul(crocket_loop(divided_up(count, stride), CROCKET_ALL(near)), stride);
    for (uint32_t i = 0; i < STRIDE; i++) {
        crocket_scalar place = crocket_add(begin, crocket_u32(trace, i));
        clearance left =
            ball_clearance(at, other, ball_at(at->model, crocket_add(first, place)), drift);
        near = crocket_select(crocket_and(may_touch(left), crocket_less(place, count)),
                              crocket_or(near, crocket_shift_left(crocket_u32(trace, 1), place)),
                              near);
    }
    crocket_loop_end(trace, CROCKET_ALL(near));
    return near;
}

/* Only the balls of each cluster that reach the other's bound are tried against each other. */
static verdict hits_picked(const posture *at, crocket_scalar pair) {
    const collision_model *model = at->model;
    crocket_trace *trace = model->trace;
    picked_cluster large = pick_cluster(model, pair, true),
                   small = pick_cluster(model, pair, false);
    body_state of_large = pick_state(at, large.body), of_small = pick_state(at, small.body),
               small_in_large = relative_to(of_large, of_small);
    crocket_scalar drift = at->bounds ? pick_drift(at, pair) : crocket_real(trace, 0),
                   none = crocket_u32(trace, 0);
    crocket_scalar near_large = balls_near(
        at, small.first, small.count, carried(relative_to(of_small, of_large), large.bound), drift);
    crocket_scalar near_small =
        balls_near(at, large.first, unless(crocket_equal(near_large, none), large.count),
                   carried(small_in_large, small.bound), drift);

    bit_loop outer = {unless(crocket_equal(near_small, none), near_large), no_hit(trace)},
             inner = {near_small, no_hit(trace)};
    moving_ball own =
        carried(small_in_large, ball_at(model, crocket_add(small.first, start_bits(&outer))));
    ball other = ball_at(model, crocket_add(large.first, start_bits(&inner)));
    return end_bits(trace, outer,
                    end_bits(trace, inner, verdict_of(ball_clearance(at, own, other, drift))));
}

/* Each word is a set of MASK_BITS pairs. */
static crocket_array unrolled_near_pairs(const posture *at) {
    const collision_model *model = at->model;
    crocket_trace *trace = model->trace;
    const moving_ball *bounds = moving_bounds(at);
    crocket_array words = repeated(trace, crocket_u32(trace, 0),
                                   (size_t)(model->pairs.count + MASK_BITS - 1) / MASK_BITS);
    for (int p = 0; p < model->pairs.count; p++) {
        cluster_pair pair = model->pairs.at[p];
        crocket_scalar *word = &words.at[p / MASK_BITS];
        *word = crocket_select(
            bounds_may_touch(at, bounds[pair.smaller], bounds[pair.larger], pair_drift(at, pair)),
            crocket_or(*word, crocket_u32(trace, 1U << p % MASK_BITS)), *word);
    }
    return words;
}

/* One such word, from tables. */
static crocket_scalar rolled_near_pairs(const posture *at, crocket_scalar first) {
    const collision_model *model = at->model;
    crocket_trace *trace = model->trace;
    const moving_ball *bounds = moving_bounds(at);
    crocket_scalar word = crocket_u32(trace, 0),
                   left = crocket_sub(crocket_u32(trace, (uint32_t)model->pairs.count), first);
    crocket_scalar place =
        crocket_loop(crocket_min(left, crocket_u32(trace, MASK_BITS)), CROCKET_ALL(word));
    crocket_scalar pair = crocket_add(first, place);
    moving_ball both[2];
    for (int i = 0; i < 2; i++)
        pick_record(trace, bounds, model->cluster_count, pick_cluster(model, pair, i).index,
                    CROCKET_ALL(both[i]));
    word = crocket_select(bounds_may_touch(at, both[0], both[1], pick_drift(at, pair)),
                          crocket_or(word, crocket_shift_left(crocket_u32(trace, 1), place)), word);
    crocket_loop_end(trace, CROCKET_ALL(word));
    return word;
}

/* In a branch, so that a hit skips the bounds, and fills no table of poses. */
static verdict hits_near_pairs(const posture *at, verdict so_far) {
    crocket_trace *trace = at->model->trace;
    crocket_if(crocket_not(so_far.hit), CROCKET_ALL(so_far));
    int count = at->model->pairs.count;
    bool is_unrolled = count <= MOST_UNROLLED_BOUNDS / (at->bounds ? 2 : 1);
    crocket_array words = is_unrolled ? unrolled_near_pairs(at) : (crocket_array){0};
    crocket_scalar rounds = crocket_u32(trace, (uint32_t)(count + MASK_BITS - 1) / MASK_BITS);
    crocket_scalar word = crocket_loop(rounds, CROCKET_ALL(so_far)),
                   first = crocket_mul(word, crocket_u32(trace, MASK_BITS));
    bit_loop loop = {is_unrolled ? crocket_pick(words, word) : rolled_near_pairs(at, first),
                     so_far};
    crocket_scalar pair = crocket_add(first, start_bits(&loop));
    so_far = end_bits(trace, loop, hits_picked(at, pair));
    crocket_loop_end_if(so_far.hit, CROCKET_ALL(so_far));
    crocket_if_end(trace, CROCKET_ALL(so_far));
    return so_far;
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
