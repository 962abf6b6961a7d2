/* Self collision for a robot with many pairs of clusters, or on an edge. A first pass tests every
 * pair's bounds and leaves a bit for each. A second goes through the few bits that are set, with
 * cluster_pair.c. */
#include "frontend/algorithms/collision/cluster_pair.h"

enum { MOST_UNROLLED_BOUNDS = 1024 }; /* pairs; each takes about 9 instructions at rest */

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
    if (!at->bounds)
        return hits_pairs(at, so_far);
    collision_model links = model_of_links(at->model);
    posture coarse = *at;
    coarse.model = &links;
    return hits_pairs(WORTHWHILE * links.pairs.count < at->model->pairs.count ? &coarse : at,
                      so_far);
}
