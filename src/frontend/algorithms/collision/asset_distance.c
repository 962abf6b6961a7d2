/* The sphere that is nearest to a mesh, a cloud or a grid. The grid bounds the distance of each
 * part, and then of each ball of a part. They are measured in the order of those bounds. */
#include "frontend/algorithms/collision/assets.h"
#include "frontend/algorithms/collision/distances.h"

#include <string.h>

typedef struct {
    nearest_pair pair;
    nearest_item found;
} nearest_ball;

static crocket_scalar clear_of(const asset *a, crocket_scalar radius, crocket_scalar distance) {
    distance = crocket_sub(distance, crocket_add(radius, a->rounding));
    return crocket_max(distance, crocket_like(distance, -INFINITY)); /* in place of a NaN */
}

typedef struct {
    const collision_model *parts;
    const crocket_transform *poses;
    obstacle placed;
    asset other;          /* for points in the world */
    crocket_scalar index; /* of the obstacle */
} asset_search;

/* By part. It is infinite for one that may touch the asset. */
static crocket_array find_bounds(const asset_search *search) {
    const asset *a = &search->other;
    crocket_array bounds = crocket_array_new(a->trace, (size_t)search->parts->cluster_count);
    for (size_t p = 0; p < bounds.count; p++) {
        const cluster *own = &search->parts->clusters[p];
        crocket_scalar rough = rough_distance(a, search->poses[own->body], own->bound.center);
        bounds.at[p] = crocket_select(must_avoid(own->may_touch, search->placed),
                                      clear_of(a, own->bound.radius, least_distance(a, rough)),
                                      crocket_like(rough, INFINITY));
    }
    return bounds;
}

/* ---- A loop over lower bounds, from the least up, while they are less than the best distance ----
 */

typedef struct {
    crocket_array state; /* the best, and then the bounds; one that has been taken is infinite */
    crocket_array left;
} best_first;

static crocket_scalar least_of(crocket_array values) {
    if (values.count == 1)
        return values.at[0];
    size_t half = values.count / 2;
    return crocket_min(least_of((crocket_array){values.at, half}),
                       least_of((crocket_array){values.at + half, values.count - half}));
}

/* Gives the place of the round's bound. */
static crocket_scalar start_best_first(crocket_trace *trace, best_first *loop, crocket_array bounds,
                                       nearest_ball *best) {
    crocket_array own = CROCKET_ALL(*best);
    loop->state = joined(trace, own, bounds);
    loop->left = (crocket_array){loop->state.at + own.count, bounds.count};
    crocket_loop(unless(crocket_less_equal(best->pair.distance, least_of(bounds)),
                        crocket_u32(trace, (uint32_t)bounds.count)),
                 loop->state);
    crocket_suggest_rounds(trace, 2);
    memcpy(best, loop->state.at, sizeof *best);

    crocket_scalar least = least_of(loop->left), place = crocket_u32(trace, 0);
    for (uint32_t i = 1; i < bounds.count; i++)
        place =
            crocket_select(crocket_equal(loop->left.at[i], least), crocket_u32(trace, i), place);
    for (uint32_t i = 0; i < bounds.count; i++)
        loop->left.at[i] = crocket_select(crocket_equal(place, crocket_u32(trace, i)),
                                          crocket_like(least, INFINITY), loop->left.at[i]);
    return place;
}

static void end_best_first(best_first loop, nearest_ball *best) {
    memcpy(loop.state.at, best, sizeof *best);
    crocket_loop_end_if(crocket_less_equal(best->pair.distance, least_of(loop.left)), loop.state);
    memcpy(best, loop.state.at, sizeof *best);
}

/* ---- The search. Each step improves on `best`. ---- */

typedef struct {
    crocket_scalar place, radius;
    bounded_point center;
} ball_query;

static nearest_ball search_packet(const asset *a, crocket_scalar index, const packet *each,
                                  nearest_ball best) {
    ball_query queries[PACKET];
    crocket_scalar bounds[PACKET];
    for (int i = 0; i < PACKET; i++) {
        ball own = each->balls[i];
        queries[i] = (ball_query){each->place[i], own.radius,
                                  look_up(a, place_point(a->to_local, own.center))};
        bounds[i] =
            crocket_select(each->is_repeat[i], crocket_real(a->trace, INFINITY),
                           clear_of(a, own.radius, least_distance(a, queries[i].center.bound)));
    }
    best_first loop;
    ball_query own;
    select_record(a->trace, queries, PACKET,
                  start_best_first(a->trace, &loop, CROCKET_ALL(bounds), &best), CROCKET_ALL(own));
    crocket_scalar limit = crocket_add(best.pair.distance, crocket_add(own.radius, a->rounding));
    nearest_ball tried = {{.first = own.place, .second = index}, search_from(a, own.center, limit)};
    tried.pair.distance = clear_of(a, own.radius, tried.found.distance);
    keep_nearer(CROCKET_ALL(best), CROCKET_ALL(tried));
    end_best_first(loop, &best);
    return best;
}

static nearest_ball search_parts(const asset_search *search, nearest_ball best) {
    const collision_model *parts = search->parts;
    best_first loop;
    crocket_scalar place = start_best_first(parts->trace, &loop, find_bounds(search), &best);
    picked_cluster part = part_at(parts, place);
    crocket_transform pose;
    pick_for_body(parts, search->poses - 1, part.body, CROCKET_ALL(pose));
    asset a = search->other;
    a.to_local = crocket_transform_mul(a.to_local, pose);

    packet each = start_packets(parts, part, CROCKET_ALL(best));
    best = search_packet(&a, search->index, &each, best);
    crocket_loop_end(parts->trace, CROCKET_ALL(best));
    end_best_first(loop, &best);
    return best;
}

static nearest_ball find_nearest(const collision_model *parts, const crocket_transform *poses,
                                 scene_view scene) {
    crocket_trace *trace = parts->trace;
    asset_range assets = find_assets(trace, scene);
    nearest_ball best = {no_pair(trace),
                         {crocket_real(trace, INFINITY), crocket_u32(trace, NO_INDEX),
                          crocket_constant(trace, CROCKET_BOOL, false)}};
    crocket_scalar index = crocket_add(assets.first, crocket_loop(assets.count, CROCKET_ALL(best)));
    crocket_suggest_rounds(trace, 1);
    obstacle o = load_obstacle(trace, scene, index);
    crocket_if(o.is_asset, CROCKET_ALL(best));
    suggest_few_assets(trace);
    best = search_parts(&(asset_search){parts, poses, o, load_asset(trace, scene, index, o), index},
                        best);
    crocket_if_end(trace, CROCKET_ALL(best));
    crocket_loop_end(trace, CROCKET_ALL(best));
    return best;
}

contact_point spheres_to_assets(const collision_model *model, const crocket_transform *poses) {
    crocket_trace *trace = model->trace;
    crocket_vec3 zero = crocket_vec3_constant(trace, 0, 0, 0);
    contact_point contact = {no_pair(trace), zero, zero};
    collision_model parts = cut_into_parts(model);
    if (!parts.cluster_count)
        return contact;
    nearest_ball best = find_nearest(&parts, poses, model->scene);

    crocket_if(crocket_less(best.pair.first, crocket_u32(trace, NO_INDEX)), CROCKET_ALL(contact));
    suggest_few_assets(trace);
    asset a = load_asset(trace, model->scene, best.pair.second,
                         load_obstacle(trace, model->scene, best.pair.second));
    crocket_scalar place = pick_number(trace, parts.numbers, parts.ball_count, best.pair.first);
    ball own = placed_ball_at(&parts, poses, best.pair.first);
    sloped_distance found = distance_of_item(&a, place_point(a.to_local, own.center), best.found);
    contact =
        (contact_point){{clear_of(&a, own.radius, found.distance), place, best.pair.second},
                        own.center,
                        crocket_mat3_apply(crocket_transpose(a.to_local.rotation), found.gradient)};
    crocket_if_end(trace, CROCKET_ALL(contact));
    return contact;
}
