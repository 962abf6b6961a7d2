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

static verdict by_grid(const meeting *with, ball own, distance_range range) {
    return judge(
        grid_distance(&with->other, place_point(with->other.to_local, own.center)).distance, range);
}

/* How far a point within a ball can go beyond the way of its centre. */
static crocket_scalar swing_of(const meeting *with, ball bound) {
    return crocket_mul(vec3_length(with->twist.angular), bound.radius);
}

/* ---- Spheres ---- */

/* The grid sorts out the cluster first, then its balls. Those that it leaves in doubt go to the
 * tree afterwards, so that the lanes of a warp walk it together. */
static verdict balls_hit(const collision_model *model, const meeting *with, picked_cluster own,
                         verdict so_far) {
    crocket_trace *trace = model->trace;
    const asset *a = &with->other;
    distance_range range = range_for(with, own.bound);
    range.limit = crocket_add(range.limit, swing_of(with, own.bound));
    crocket_scalar is_near = by_grid(with, own.bound, range).doubt;

    bit_loop loop = {crocket_u32(trace, 0), so_far};
    crocket_scalar place = crocket_loop(unless(crocket_not(is_near), own.count), CROCKET_ALL(loop));
    ball each = ball_at(model, crocket_add(own.first, place));
    verdict rough = by_grid(with, each, range_for(with, each));
    bit_loop deferred = {
        crocket_or(loop.left, crocket_shift_left(crocket_cast(rough.doubt, CROCKET_U32), place)),
        loop.so_far};
    loop.so_far = either(loop.so_far, rough);
    replace_if(a->is_exact, CROCKET_ALL(loop), CROCKET_ALL(deferred));
    crocket_loop_end(trace, CROCKET_ALL(loop));

    each = ball_at(model, crocket_add(own.first, start_bits(&loop)));
    range = range_for(with, each);
    return end_bits(trace, loop,
                    judge(tree_clearance(a, place_point(a->to_local, each.center), range), range));
}

/* ---- Held shapes ---- */

static verdict shape_hits(const meeting *with, const cluster *held, verdict so_far) {
    const asset *a = &with->other;
    ball core = {held->bound.center, held->shape->rounding};
    distance_range range = range_for(with, core);
    range.limit = crocket_add(range.limit, swing_of(with, held->bound));
    distance_range wide = {range.enough, crocket_add(range.limit, held->bound.radius)};

    crocket_if(by_grid(with, core, wide).doubt, CROCKET_ALL(so_far));
    obstacle shape = seen_from(*held->shape, inverse_of(a->to_local));
    so_far = either(so_far, judge(shape_clearance(a, shape, range), range));
    crocket_if_end(a->trace, CROCKET_ALL(so_far));
    return so_far;
}

/* ---- A cluster against each asset ---- */

typedef struct {
    picked_cluster spheres;
    const cluster *held; /* a shape in their place, or null */
    body_state body;
    crocket_scalar may_touch, drift;
} mover;

static verdict mover_hits(const posture *at, scene_view scene, asset_range assets, mover own,
                          verdict found) {
    crocket_trace *trace = at->model->trace;
    crocket_scalar index = crocket_add(
        assets.first, crocket_loop(unless(found.hit, assets.count), CROCKET_ALL(found)));
    crocket_suggest_rounds(trace, 1);
    obstacle o = load_obstacle(trace, scene, index);
    crocket_scalar is_avoided = crocket_and(o.is_asset, must_avoid(own.may_touch, o));

    crocket_if(is_avoided, CROCKET_ALL(found));
    suggest_few_assets(trace);
    meeting with = {load_asset(trace, scene, index, seen_from(o, own.body.pose)), own.body.twist,
                    own.drift, at->model->scene_margin};
    found = own.held ? shape_hits(&with, own.held, found)
                     : balls_hit(at->model, &with, own.spheres, found);
    crocket_if_end(trace, CROCKET_ALL(found));
    crocket_loop_end_if(found.hit, CROCKET_ALL(found));
    return found;
}

static mover pick_mover(const posture *at, crocket_scalar round) {
    const collision_model *model = at->model;
    mover own = {0};
    own.spheres = pick_scene_cluster(model, round, &own.may_touch);
    own.body = pick_state(at, own.spheres.body);
    crocket_array drifts = crocket_array_new(model->trace, (size_t)model->cluster_count);
    FOR_EACH_CLUSTER (c, model)
        drifts.at[c - model->clusters] = drift_of(at, c->body, -1);
    own.drift = crocket_pick(drifts, own.spheres.index);
    return own;
}

/* At rest the clusters are a map, so that lanes can share them. On an edge the lanes have its
 * pieces. */
static verdict clusters_hit(const posture *at, scene_view scene, asset_range assets,
                            verdict so_far) {
    crocket_trace *trace = at->model->trace;
    crocket_scalar rounds =
        unless(crocket_or(so_far.hit, crocket_not(crocket_cast(assets.count, CROCKET_BOOL))),
               crocket_u32(trace, (uint32_t)count_scene_clusters(at->model)));
    if (at->bounds) {
        mover own = pick_mover(at, crocket_loop(rounds, CROCKET_ALL(so_far)));
        so_far = mover_hits(at, scene, assets, own, so_far);
        crocket_loop_end_if(so_far.hit, CROCKET_ALL(so_far));
        return so_far;
    }
    mover own = pick_mover(at, crocket_map(rounds));
    crocket_scalar hit = mover_hits(at, scene, assets, own, no_hit(trace)).hit;
    so_far.hit = crocket_or(so_far.hit, crocket_reduce_any(hit, (crocket_array){0}));
    return so_far;
}

verdict hits_assets(const posture *at, scene_view scene, verdict so_far) {
    if (crocket_is_zero(scene.has_assets))
        return so_far;
    asset_range assets = find_assets(at->model->trace, scene);
    if (count_scene_clusters(at->model))
        so_far = clusters_hit(at, scene, assets, so_far);
    FOR_EACH_CLUSTER (c, at->model)
        if (c->shape && !c->ignores_scene)
            so_far = mover_hits(at, scene, assets,
                                (mover){.held = c,
                                        .body = {at->poses[c->body], at->twists[c->body]},
                                        .may_touch = c->may_touch,
                                        .drift = drift_of(at, c->body, -1)},
                                so_far);
    return so_far;
}
