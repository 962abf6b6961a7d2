/* The sphere that is nearest to the scene, to another sphere, or to a held shape. A cluster is
 * skipped if its bound is no nearer than the best so far. */
#include "frontend/algorithms/collision/distances.h"

enum { BALLS_PER_LOOP = 32 }; /* whose centres stay in registers */

static void consider(nearest_pair *best, nearest_pair other) {
    keep_nearer(CROCKET_ALL(*best), CROCKET_ALL(other));
}

static crocket_scalar distance_to(obstacle o, ball own) {
    return crocket_sub(signed_distance(o, own.center), own.radius);
}

static crocket_scalar distance_between(ball a, ball b) {
    return crocket_sub(vec3_length(vec3_sub(a.center, b.center)), crocket_add(a.radius, b.radius));
}

static nearest_pair taken_again(nearest_pair chosen, crocket_scalar distance) {
    chosen.distance =
        crocket_select(crocket_equal(chosen.first, crocket_like(chosen.first, NO_INDEX)),
                       crocket_like(distance, INFINITY), distance);
    return chosen;
}

/* ---- To an obstacle ---- */

/* `o` is in the world, and has the number `second`. */
static void search_cluster(const collision_model *model, const crocket_transform *poses,
                           const cluster *own, obstacle o, crocket_scalar second,
                           nearest_pair *best) {
    crocket_trace *trace = model->trace;
    o = seen_from(o, poses[own->body]);
    crocket_scalar is_near = crocket_and(must_avoid(own->may_touch, o),
                                         crocket_less(distance_to(o, own->bound), best->distance));
    crocket_scalar place = crocket_loop(
        unless(crocket_not(is_near), crocket_u32(trace, (uint32_t)own->count)), CROCKET_ALL(*best));
    consider(best,
             (nearest_pair){distance_to(o, ball_of(model, own, place)),
                            crocket_add(place, crocket_u32(trace, (uint32_t)own->first)), second});
    crocket_loop_end(trace, CROCKET_ALL(*best));
}

static contact_point contact_with(const collision_model *model, const crocket_transform *poses,
                                  nearest_pair chosen, obstacle o) {
    ball own = placed_ball_at(model, poses, chosen.first);
    return (contact_point){taken_again(chosen, distance_to(o, own)), own.center,
                           distance_gradient(o, own.center)};
}

static void unroll_cluster(const collision_model *model, const crocket_transform *poses,
                           const cluster *own, obstacle o, crocket_scalar second,
                           nearest_pair *best) {
    for (int b = own->first; b < own->first + own->count; b++) {
        ball placed = {place_point(poses[own->body], model->balls[b].center),
                       model->balls[b].radius};
        crocket_scalar distance =
            crocket_select(must_avoid(own->may_touch, o), distance_to(o, placed),
                           crocket_real(model->trace, INFINITY));
        consider(best, (nearest_pair){distance, crocket_u32(model->trace, (uint32_t)b), second});
    }
}

/* The obstacles are a map, so that the lanes of a warp or a block can share them. */
contact_point spheres_to_scene(const collision_model *model, const crocket_transform *poses) {
    crocket_trace *trace = model->trace;
    bool is_rolled = has_many_balls(model);
    nearest_pair best = no_pair(trace);
    for (const cluster *next = model->clusters, *end = next + model->cluster_count; next < end;) {
        nearest_pair own = no_pair(trace);
        crocket_scalar index = crocket_map(model->scene.count);
        obstacle o = load_obstacle(trace, model->scene, index);
        crocket_if(crocket_not(o.is_asset), CROCKET_ALL(own));
        for (int first = next->first;
             next < end && (is_rolled || next->first + next->count <= first + BALLS_PER_LOOP);
             next++)
            if (!next->shape && !next->ignores_scene)
                (is_rolled ? search_cluster : unroll_cluster)(model, poses, next, o, index, &own);
        crocket_if_end(trace, CROCKET_ALL(own));
        crocket_scalar pair[] = {own.first, index},
                       least = crocket_reduce_min(own.distance, CROCKET_ALL(pair));
        consider(&best, (nearest_pair){least, pair[0], pair[1]});
    }
    return contact_with(model, poses, best, load_obstacle(trace, model->scene, best.second));
}

contact_point spheres_to_shape(const collision_model *model, const crocket_transform *poses,
                               const cluster *held) {
    obstacle shape = seen_from(*held->shape, inverse_of(poses[held->body]));
    nearest_pair best = no_pair(model->trace);
    for (int p = 0; p < model->shape_pairs.count; p++) {
        cluster_pair pair = model->shape_pairs.at[p];
        if (&model->clusters[pair.larger] == held && !model->clusters[pair.smaller].shape)
            search_cluster(model, poses, &model->clusters[pair.smaller], shape,
                           crocket_u32(model->trace, (uint32_t)held->first), &best);
    }
    return contact_with(model, poses, best, shape);
}

/* ---- To each other, by loops over tables, so that the code is short for any robot ---- */

/* In the larger cluster's frame. */
static void search_pair(const collision_model *model, const crocket_transform *poses,
                        crocket_scalar pair, nearest_pair *best) {
    crocket_trace *trace = model->trace;
    picked_cluster large = pick_cluster(model, pair, true),
                   small = pick_cluster(model, pair, false);
    crocket_transform frame, pose;
    pick_for_body(model, poses - 1, large.body, CROCKET_ALL(frame));
    pick_for_body(model, poses - 1, small.body, CROCKET_ALL(pose));
    pose = crocket_transform_mul(inverse_of(frame), pose);

    crocket_scalar first = crocket_add(small.first, crocket_loop(small.count, CROCKET_ALL(*best)));
    ball own = ball_at(model, first);
    own.center = place_point(pose, own.center);
    crocket_scalar is_near = crocket_less(distance_between(own, large.bound), best->distance);
    crocket_scalar second = crocket_add(
        large.first, crocket_loop(unless(crocket_not(is_near), large.count), CROCKET_ALL(*best)));
    consider(best, (nearest_pair){distance_between(own, ball_at(model, second)), first, second});
    crocket_loop_end(trace, CROCKET_ALL(*best));
    crocket_loop_end(trace, CROCKET_ALL(*best));
}

contact_point spheres_to_spheres(const collision_model *model, const crocket_transform *poses) {
    crocket_trace *trace = model->trace;
    crocket_vec3 zero = crocket_vec3_constant(trace, 0, 0, 0);
    nearest_pair best = no_pair(trace);
    if (!model->pairs.count)
        return (contact_point){best, zero, zero};
    const ball *bounds = placed_bounds(model, poses);

    crocket_scalar pair =
        crocket_loop(crocket_u32(trace, (uint32_t)model->pairs.count), CROCKET_ALL(best));
    ball both[2];
    for (int i = 0; i < 2; i++)
        pick_record(trace, bounds, model->cluster_count, pick_cluster(model, pair, i).index,
                    CROCKET_ALL(both[i]));
    crocket_if(crocket_less(distance_between(both[0], both[1]), best.distance), CROCKET_ALL(best));
    search_pair(model, poses, pair, &best);
    crocket_if_end(trace, CROCKET_ALL(best));
    crocket_loop_end(trace, CROCKET_ALL(best));

    ball a = placed_ball_at(model, poses, best.first),
         b = placed_ball_at(model, poses, best.second);
    crocket_vec3 apart = nudged_off_zero(vec3_sub(a.center, b.center));
    return (contact_point){
        taken_again(best, crocket_sub(vec3_length(apart), crocket_add(a.radius, b.radius))),
        a.center, direction_of(apart)};
}
