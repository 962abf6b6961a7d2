/* Whether the robot hits a mesh, a cloud or a grid. On an edge, a piece is free if the distance at
 * its middle is more than any point can travel. */
#include "frontend/algorithms/collision/assets.h"
#include "frontend/algorithms/collision/hits.h"

/* A cluster's body, and what it must keep clear of an asset. */
typedef struct {
    asset other; /* for points in the body's frame */
    crocket_motion twist;
    crocket_scalar drift, margin;
} meeting;

/* Of the ball's centre: less than `enough` is a hit, and less than `limit` a doubt. */
static distance_range range_for(const meeting *with, ball own) {
    crocket_scalar reach = reach_of(own, crocket_add(with->other.rounding, with->margin)),
                   travel = vec3_length(velocity_at(with->twist, own.center));
    return (distance_range){reach, crocket_add(reach, crocket_add(travel, with->drift))};
}

static verdict judge(crocket_scalar distance, distance_range range) {
    return (verdict){crocket_not(crocket_less_equal(range.enough, distance)),
                     crocket_not(crocket_less_equal(range.limit, distance))};
}

/* How far a point within a ball can go beyond the way of its centre. */
static crocket_scalar swing_of(const meeting *with, ball bound) {
    return crocket_mul(vec3_length(with->twist.angular), bound.radius);
}

typedef struct {
    const posture *at;
    asset other; /* for points in the world */
    obstacle placed;
    collision_model parts;
} asset_check;

static meeting meeting_of(const asset_check *check, body_state body, crocket_scalar drift) {
    meeting with = {check->other, body.twist, drift, check->at->model->scene_margin};
    with.other.to_local = crocket_transform_mul(with.other.to_local, body.pose);
    return with;
}

static meeting meeting_of_cluster(const asset_check *check, const cluster *own) {
    const posture *at = check->at;
    return meeting_of(check, (body_state){at->poses[own->body], at->twists[own->body]},
                      drift_of(at, own->body, -1));
}

/* ---- Spheres ---- */

static meeting meeting_of_part(const asset_check *check, picked_cluster own) {
    crocket_array drifts =
        crocket_array_new(check->other.trace, (size_t)check->parts.cluster_count);
    for (size_t p = 0; p < drifts.count; p++)
        drifts.at[p] = drift_of(check->at, check->parts.clusters[p].body, -1);
    return meeting_of(check, pick_state(check->at, own.body), crocket_pick(drifts, own.index));
}

/* Each lane goes through its own set, so a warp takes only as many rounds as its largest. */
typedef struct {
    crocket_array words; /* of MASK_BITS; from the last part, since outer links hit more often */
    crocket_scalar count;
} part_set;

static part_set find_near(const asset_check *check) {
    crocket_trace *trace = check->other.trace;
    size_t count = (size_t)check->parts.cluster_count;
    part_set near = {.count = crocket_u32(trace, 0)};
    near.words = repeated(trace, near.count, (count + MASK_BITS - 1) / MASK_BITS);
    for (size_t p = 0; p < count; p++) {
        const cluster *own = &check->parts.clusters[count - 1 - p];
        meeting with = meeting_of_cluster(check, own);
        distance_range range = range_for(&with, own->bound);
        range.limit = crocket_add(range.limit, swing_of(&with, own->bound));
        crocket_scalar rough =
            rough_distance(&check->other, check->at->poses[own->body], own->bound.center);
        crocket_scalar one = crocket_cast(crocket_and(judge(rough, range).doubt,
                                                      must_avoid(own->may_touch, check->placed)),
                                          CROCKET_U32),
                       *word = &near.words.at[p / MASK_BITS];
        *word = crocket_mul_add(one, crocket_u32(trace, 1U << p % MASK_BITS), *word);
        near.count = crocket_add(near.count, one);
    }
    return near;
}

/* Removes the lowest member of a set, and gives it. */
static crocket_scalar take_lowest(crocket_array set) {
    crocket_scalar member = crocket_lowest_bit(set.at[0]), one = crocket_like(member, 1);
    for (size_t w = 1; w < set.count; w++) /* an empty word gives all ones */
        member = crocket_min(member, crocket_or(crocket_lowest_bit(set.at[w]),
                                                crocket_like(one, (double)w * MASK_BITS)));
    crocket_scalar word = crocket_div(member, crocket_like(one, MASK_BITS));
    for (size_t w = 0; w < set.count; w++)
        set.at[w] = crocket_select(crocket_equal(word, crocket_like(one, (double)w)),
                                   crocket_and(set.at[w], crocket_sub(set.at[w], one)), set.at[w]);
    return member;
}

/* For a round of the open loop or map over the set. */
static picked_cluster part_of_round(const asset_check *check, part_set near, crocket_scalar round) {
    crocket_trace *trace = check->other.trace;
    crocket_suggest_rounds(trace, 4);
    crocket_loop(round, near.words);
    take_lowest(near.words);
    crocket_loop_end(trace, near.words);
    crocket_scalar may_touch;
    return pick_scene_cluster(&check->parts, take_lowest(near.words), &may_touch);
}

typedef struct {
    bounded_point center;
    distance_range range;
} ball_query;

/* Adds what the grid is sure of, or else leaves this bit to the tree. */
static void sift(const asset *a, ball_query query, crocket_scalar bit, bit_loop *loop) {
    verdict found = judge(query.center.bound, query.range);
    loop->left = crocket_select(crocket_and(a->is_exact, found.doubt), crocket_or(loop->left, bit),
                                loop->left);
    crocket_scalar is_hit = is_surely_within(a, query.center.bound, query.range.enough);
    verdict sure = {is_hit, is_hit};
    replace_if(a->is_exact, CROCKET_ALL(found), CROCKET_ALL(sure));
    loop->so_far = either(loop->so_far, found);
}

/* One doubt settles that part of the verdict. And if the grid rules a hit out, the search can stop
 * at anything within the limit. */
static verdict ask_tree(const asset *a, ball_query query, crocket_scalar has_doubt) {
    distance_range range = query.range;
    range.limit = crocket_select(has_doubt, range.enough, range.limit);
    range.enough =
        crocket_select(crocket_less(query.center.bound, range.enough), range.enough, range.limit);
    return judge(clearance_from(a, query.center, range), query.range);
}

static verdict part_hits(const asset_check *check, picked_cluster own, verdict so_far) {
    meeting with = meeting_of_part(check, own);
    const asset *a = &with.other;
    packet each = start_packets(&check->parts, own, CROCKET_ALL(so_far));
    bit_loop loop = {crocket_u32(a->trace, 0), so_far};
    ball_query queries[PACKET], query;
    for (int i = 0; i < PACKET; i++) {
        queries[i] = (ball_query){look_up(a, place_point(a->to_local, each.balls[i].center)),
                                  range_for(&with, each.balls[i])};
        sift(a, queries[i], unless(each.is_repeat[i], crocket_u32(a->trace, 1U << i)), &loop);
    }

    select_record(a->trace, queries, PACKET, start_bits(check->at, &loop), CROCKET_ALL(query));
    so_far = end_bits(check->at, loop, ask_tree(a, query, loop.so_far.doubt));
    crocket_loop_end_if(is_settled(check->at, so_far), CROCKET_ALL(so_far));
    return so_far;
}

/* At rest the parts are a map, so that lanes can share them. On an edge the lanes have its pieces.
 */
static verdict spheres_hit_asset(const asset_check *check, verdict so_far) {
    part_set near = find_near(check);
    if (check->at->bounds) {
        crocket_scalar round = crocket_loop(near.count, CROCKET_ALL(so_far));
        so_far = part_hits(check, part_of_round(check, near, round), so_far);
        crocket_loop_end_if(is_settled(check->at, so_far), CROCKET_ALL(so_far));
        return so_far;
    }
    verdict found = part_hits(check, part_of_round(check, near, crocket_map(near.count)),
                              no_hit(check->other.trace));
    so_far.hit = crocket_or(so_far.hit, crocket_reduce_any(found.hit, (crocket_array){0}));
    return so_far;
}

/* ---- Held shapes ---- */

static verdict shape_hits(const asset_check *check, const cluster *held, verdict so_far) {
    meeting with = meeting_of_cluster(check, held);
    const asset *a = &with.other;
    ball core = {held->bound.center, held->shape->rounding};
    distance_range range = range_for(&with, core);
    range.limit = crocket_add(range.limit, swing_of(&with, held->bound));
    distance_range wide = {range.enough, crocket_add(range.limit, held->bound.radius)};
    crocket_scalar bound = grid_distance(a, place_point(a->to_local, core.center)).distance,
                   is_open = crocket_and(must_avoid(held->may_touch, check->placed),
                                         crocket_not(is_settled(check->at, so_far)));

    crocket_if(crocket_and(is_open, judge(bound, wide).doubt), CROCKET_ALL(so_far));
    obstacle shape = seen_from(*held->shape, inverse_of(a->to_local));
    so_far = either(so_far, judge(shape_clearance(a, shape, range), range));
    crocket_if_end(a->trace, CROCKET_ALL(so_far));
    return so_far;
}

/* ---- Each asset ---- */

verdict hits_assets(const posture *at, scene_view scene, verdict so_far) {
    if (crocket_is_zero(scene.has_assets))
        return so_far;
    crocket_trace *trace = at->model->trace;
    asset_range assets = find_assets(trace, scene);
    crocket_scalar index =
        crocket_add(assets.first, crocket_loop(unless(is_settled(at, so_far), assets.count),
                                               CROCKET_ALL(so_far)));
    crocket_suggest_rounds(trace, 1);
    obstacle o = load_obstacle(trace, scene, index);

    crocket_if(o.is_asset, CROCKET_ALL(so_far));
    suggest_few_assets(trace);
    asset_check check = {at, load_asset(trace, scene, index, o), o, cut_into_parts(at->model)};
    if (check.parts.cluster_count)
        so_far = spheres_hit_asset(&check, so_far);
    FOR_EACH_CLUSTER (c, at->model)
        if (c->shape && !c->ignores_scene)
            so_far = shape_hits(&check, c, so_far);
    crocket_if_end(trace, CROCKET_ALL(so_far));
    crocket_loop_end_if(is_settled(at, so_far), CROCKET_ALL(so_far));
    return so_far;
}
