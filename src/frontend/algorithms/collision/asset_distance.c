/* The sphere that is nearest to a mesh, a cloud or a grid. The grids bound every pair's distance.
 * The pair with the least bound is measured first, and then only those whose bounds are less than
 * its distance. */
#include "frontend/algorithms/collision/assets.h"
#include "frontend/algorithms/collision/distances.h"

typedef struct {
    nearest_pair pair;
    nearest_item found;
} nearest_ball;

static crocket_scalar clear_of(const asset *a, ball own, crocket_scalar distance) {
    distance = crocket_sub(distance, crocket_add(own.radius, a->rounding));
    return crocket_max(distance, crocket_like(distance, -INFINITY)); /* in place of a NaN */
}

/* Each improves on `best` with one ball, whose number is in `pair` with the obstacle's. */
typedef void ball_measure(const asset *a, ball own, nearest_pair pair, nearest_ball *best);

static void by_grid(const asset *a, ball own, nearest_pair pair, nearest_ball *best) {
    pair.distance =
        clear_of(a, own, grid_distance(a, place_point(a->to_local, own.center)).distance);
    keep_nearer(CROCKET_ALL(best->pair), CROCKET_ALL(pair));
}

static void exactly(const asset *a, ball own, nearest_pair pair, nearest_ball *best) {
    crocket_scalar limit = crocket_add(best->pair.distance, crocket_add(own.radius, a->rounding));
    nearest_ball tried = {pair, search_asset(a, place_point(a->to_local, own.center), limit)};
    tried.pair.distance = clear_of(a, own, tried.found.distance);
    keep_nearer(CROCKET_ALL(*best), CROCKET_ALL(tried));
}

/* Whether a ball within the cluster's bound can be nearer than `best`. The grid of a voxel asset is
 * its distance, and may fall faster than that of a true surface, so none of its balls are ruled
 * out. */
static crocket_scalar may_improve(const asset *a, ball bound, crocket_scalar best) {
    crocket_scalar least = least_distance(a, place_point(a->to_local, bound.center));
    return crocket_or(crocket_not(a->is_exact), crocket_less(clear_of(a, bound, least), best));
}

/* The clusters are a map, so that the lanes of a warp or a block can share them. */
static nearest_ball search_clusters(const collision_model *model, const crocket_transform *poses,
                                    asset_range assets, ball_measure *measure, nearest_ball best) {
    crocket_trace *trace = model->trace;
    crocket_scalar may_touch, rounds = crocket_u32(trace, (uint32_t)count_scene_clusters(model));
    picked_cluster spheres = pick_scene_cluster(
        model, crocket_map(unless(crocket_not(crocket_cast(assets.count, CROCKET_BOOL)), rounds)),
        &may_touch);
    crocket_transform pose;
    pick_for_body(model, poses - 1, spheres.body, CROCKET_ALL(pose));

    nearest_ball own = best;
    crocket_scalar index = crocket_add(assets.first, crocket_loop(assets.count, CROCKET_ALL(own)));
    crocket_suggest_rounds(trace, 1);
    obstacle o = load_obstacle(trace, model->scene, index);
    crocket_if(crocket_and(o.is_asset, must_avoid(may_touch, o)), CROCKET_ALL(own));
    suggest_few_assets(trace);
    asset a = load_asset(trace, model->scene, index, seen_from(o, pose));
    crocket_scalar count =
        unless(crocket_not(may_improve(&a, spheres.bound, own.pair.distance)), spheres.count);
    crocket_scalar each = crocket_add(spheres.first, crocket_loop(count, CROCKET_ALL(own)));
    measure(&a, ball_at(model, each), (nearest_pair){.first = each, .second = index}, &own);
    crocket_loop_end(trace, CROCKET_ALL(own));
    crocket_if_end(trace, CROCKET_ALL(own));
    crocket_loop_end(trace, CROCKET_ALL(own));

    own.pair.distance = crocket_reduce_min(own.pair.distance, CROCKET_ALL(own));
    keep_nearer(CROCKET_ALL(best), CROCKET_ALL(own));
    return best;
}

/* In the world. */
static asset asset_of(const collision_model *model, nearest_pair pair) {
    return load_asset(model->trace, model->scene, pair.second,
                      load_obstacle(model->trace, model->scene, pair.second));
}

static crocket_scalar exists(nearest_pair pair) {
    return crocket_not(crocket_equal(pair.first, crocket_like(pair.first, NO_INDEX)));
}

static nearest_ball find_nearest(const collision_model *model, const crocket_transform *poses) {
    crocket_trace *trace = model->trace;
    asset_range assets = find_assets(trace, model->scene);
    nearest_ball none = {no_pair(trace),
                         {crocket_real(trace, INFINITY), crocket_u32(trace, NO_INDEX),
                          crocket_constant(trace, CROCKET_BOOL, false)}},
                 best = search_clusters(model, poses, assets, by_grid, none);

    asset a = asset_of(model, best.pair);
    crocket_scalar is_rough = crocket_and(exists(best.pair), a.is_exact);
    crocket_if(is_rough, CROCKET_ALL(best));
    suggest_few_assets(trace);
    nearest_pair first = best.pair;
    best = none;
    exactly(&a, placed_ball_at(model, poses, first.first), first, &best);
    crocket_if_end(trace, CROCKET_ALL(best));

    /* A voxel's bound is its distance, and no other bound is less, unless inside a solid. */
    crocket_scalar is_settled = crocket_and(
        crocket_not(is_rough), crocket_less(crocket_real(trace, 0), best.pair.distance));
    assets.count = unless(is_settled, assets.count);
    return search_clusters(model, poses, assets, exactly, best);
}

contact_point spheres_to_assets(const collision_model *model, const crocket_transform *poses) {
    crocket_trace *trace = model->trace;
    crocket_vec3 zero = crocket_vec3_constant(trace, 0, 0, 0);
    contact_point contact = {no_pair(trace), zero, zero};
    if (!count_scene_clusters(model))
        return contact;
    nearest_ball best = find_nearest(model, poses);

    crocket_if(exists(best.pair), CROCKET_ALL(contact));
    asset a = asset_of(model, best.pair);
    ball own = placed_ball_at(model, poses, best.pair.first);
    sloped_distance found = distance_of_item(&a, place_point(a.to_local, own.center), best.found);
    contact =
        (contact_point){{clear_of(&a, own, found.distance), best.pair.first, best.pair.second},
                        own.center,
                        crocket_mat3_apply(crocket_transpose(a.to_local.rotation), found.gradient)};
    crocket_if_end(trace, CROCKET_ALL(contact));
    return contact;
}
