/* Self collision for a robot with many pairs of clusters, or on an edge. A first pass tests every
 * pair's bounds and leaves a bit for each. A second goes through the few bits that are set, and
 * reads those clusters' spheres from tables. */
#include "frontend/algorithms/collision/hits.h"
#include <stdlib.h>

enum {
    MOST_UNROLLED_BOUNDS = 1024, /* pairs; each takes about 9 instructions at rest */
    STRIDE = 4,                  /* balls in each round of a loop, whose loads can then overlap */
};

typedef struct {
    ball now;
    crocket_vec3 travel;
} moving_ball;

static moving_ball carried(body_state body, ball own) {
    own.center = place_point(body.pose, own.center);
    return (moving_ball){own, velocity_at(body.twist, own.center)};
}

static clearance ball_clearance(const posture *at, moving_ball a, ball b, crocket_scalar drift) {
    return clearance_of(at, vec3_sub(a.now.center, b.center), a.travel,
                        reach_of(a.now, crocket_add(b.radius, at->model->self_margin)), drift);
}

/* In the world, whose axes serve as well as a body's: only the travel along the gap counts. */
static moving_ball moving_bound(const posture *at, int index) {
    const cluster *c = &at->model->clusters[index];
    crocket_transform pose = at->poses[c->body];
    return (moving_ball){
        {place_point(pose, c->bound.center), c->bound.radius},
        crocket_mat3_apply(pose.rotation, velocity_at(at->twists[c->body], c->bound.center))};
}

static moving_ball *moving_bounds(const posture *at) {
    const collision_model *model = at->model;
    moving_ball *bounds =
        crocket_trace_allocate(model->trace, (size_t)model->cluster_count, sizeof *bounds);
    for (int i = 0; i < model->cluster_count; i++)
        bounds[i] = moving_bound(at, i);
    return bounds;
}

static crocket_scalar bounds_may_touch(const posture *at, moving_ball a, moving_ball b,
                                       crocket_scalar drift) {
    a.travel = vec3_sub(a.travel, b.travel);
    return may_touch(ball_clearance(at, a, b.now, drift));
}

/* Both bodies see the same distances, so either's bound serves; the outer one's is tighter. */
crocket_scalar pair_drift(const posture *at, cluster_pair pair) {
    int a = at->model->clusters[pair.larger].body, b = at->model->clusters[pair.smaller].body;
    return drift_of(at, a > b ? a : b, a > b ? b : a);
}

crocket_scalar pair_may_touch(const posture *at, cluster_pair pair) {
    return bounds_may_touch(at, moving_bound(at, pair.smaller), moving_bound(at, pair.larger),
                            pair_drift(at, pair));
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
    posture still = {.model = at->model};
    if (at->bounds) { /* a ball around its whole sweep is far cheaper to test */
        other.now.radius =
            crocket_add(other.now.radius, crocket_add(vec3_length(other.travel), drift));
        at = &still;
    }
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

/* Two bodies, each as the other sees it. */
typedef struct {
    body_state small_in_large, large_in_small;
    crocket_scalar drift;
} body_pair;

static verdict clusters_hit(const posture *at, const body_pair *bodies, picked_cluster large,
                            picked_cluster small);

/* In a model of links, a ball that is near another stands for a cluster, whose balls decide. */
static verdict finer_clusters_hit(const posture *at, const body_pair *bodies, picked_cluster large,
                                  crocket_scalar small, moving_ball own) {
    posture finer = *at;
    finer.model = at->model->finer;
    bit_loop loop = {balls_near(at, large.first, large.count, own, bodies->drift),
                     no_hit(at->model->trace)};
    picked_cluster near = cluster_at(finer.model, crocket_add(large.first, start_bits(at, &loop)));
    return end_bits(at, loop, clusters_hit(&finer, bodies, near, cluster_at(finer.model, small)));
}

/* Only the balls of each cluster that reach the other's bound are tried against each other. */
static verdict clusters_hit(const posture *at, const body_pair *bodies, picked_cluster large,
                            picked_cluster small) {
    const collision_model *model = at->model;
    crocket_trace *trace = model->trace;
    crocket_scalar none = crocket_u32(trace, 0), drift = bodies->drift;
    crocket_scalar near_large = balls_near(at, small.first, small.count,
                                           carried(bodies->large_in_small, large.bound), drift);
    if (model->finer) {
        bit_loop loop = {near_large, no_hit(trace)};
        crocket_scalar index = crocket_add(small.first, start_bits(at, &loop));
        moving_ball own = carried(bodies->small_in_large, ball_at(model, index));
        return end_bits(at, loop, finer_clusters_hit(at, bodies, large, index, own));
    }
    crocket_scalar near_small =
        balls_near(at, large.first, unless(crocket_equal(near_large, none), large.count),
                   carried(bodies->small_in_large, small.bound), drift);

    bit_loop outer = {unless(crocket_equal(near_small, none), near_large), no_hit(trace)},
             inner = {near_small, no_hit(trace)};
    moving_ball own = carried(bodies->small_in_large,
                              ball_at(model, crocket_add(small.first, start_bits(at, &outer))));
    ball other = ball_at(model, crocket_add(large.first, start_bits(at, &inner)));
    return end_bits(at, outer,
                    end_bits(at, inner, verdict_of(ball_clearance(at, own, other, drift))));
}

static verdict hits_picked(const posture *at, crocket_scalar pair) {
    const collision_model *model = at->model;
    picked_cluster large = pick_cluster(model, pair, true),
                   small = pick_cluster(model, pair, false);
    body_state of_large = pick_state(at, large.body), of_small = pick_state(at, small.body);
    body_pair bodies = {.small_in_large = relative_to(of_large, of_small)};
    bodies.drift = at->bounds ? pick_drift(at, pair) : crocket_real(model->trace, 0);
    bodies.large_in_small = relative_to(of_small, of_large);
    return clusters_hit(at, &bodies, large, small);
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
static verdict hits_pairs(const posture *at, verdict so_far) {
    crocket_trace *trace = at->model->trace;
    crocket_if(crocket_not(is_settled(at, so_far)), CROCKET_ALL(so_far));
    int count = at->model->pairs.count;
    bool is_unrolled = count <= MOST_UNROLLED_BOUNDS / (at->bounds ? 2 : 1);
    crocket_array words = is_unrolled ? unrolled_near_pairs(at) : (crocket_array){0};
    crocket_scalar rounds = crocket_u32(trace, (uint32_t)(count + MASK_BITS - 1) / MASK_BITS);
    crocket_scalar word = crocket_loop(rounds, CROCKET_ALL(so_far)),
                   first = crocket_mul(word, crocket_u32(trace, MASK_BITS));
    bit_loop loop = {is_unrolled ? crocket_pick(words, word) : rolled_near_pairs(at, first),
                     so_far};
    crocket_scalar pair = crocket_add(first, start_bits(at, &loop));
    so_far = end_bits(at, loop, hits_picked(at, pair));
    crocket_loop_end_if(is_settled(at, so_far), CROCKET_ALL(so_far));
    crocket_if_end(trace, CROCKET_ALL(so_far));
    return so_far;
}

/* On the move a test of two bounds is long, so links rule pairs out first if that saves many. */
verdict hits_near_pairs(const posture *at, verdict so_far) {
    enum { WORTHWHILE = 4 };
    if (!at->bounds || getenv("X_FLAT"))
        return hits_pairs(at, so_far);
    collision_model links = model_of_links(at->model);
    posture coarse = *at;
    coarse.model = &links;
    return hits_pairs(WORTHWHILE * links.pairs.count < at->model->pairs.count ? &coarse : at,
                      so_far);
}
