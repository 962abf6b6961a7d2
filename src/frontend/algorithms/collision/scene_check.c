/* Whether the robot hits the scene's primitives. Each cluster's bound is tested against MASK_BITS
 * obstacles at a time, and then its spheres against those that are near. */
#include "frontend/algorithms/collision/hits.h"

enum { CLUSTERS_PER_PASS = 12 }; /* whose bounds and masks stay in registers */

/* In the world, around all that the cluster passes through. */
static ball swept_bound(const posture *at, const cluster *own) {
    crocket_scalar travel = vec3_length(velocity_at(at->twists[own->body], own->bound.center));
    return (ball){place_point(at->poses[own->body], own->bound.center),
                  crocket_add(own->bound.radius, crocket_add(travel, drift_of(at, own->body, -1)))};
}

/* For each cluster, the set of the obstacles from `first` on that its bound reaches. */
static crocket_array find_near(const posture *at, scene_view scene, cluster_list clusters,
                               crocket_scalar first) {
    crocket_trace *trace = at->model->trace;
    crocket_array masks = repeated(trace, crocket_u32(trace, 0), (size_t)clusters.count);
    crocket_scalar index = crocket_loop(
        crocket_min(crocket_sub(scene.count, first), crocket_u32(trace, MASK_BITS)), masks);
    obstacle o = load_obstacle(trace, scene, crocket_add(first, index));
    crocket_scalar bit = crocket_shift_left(crocket_cast(crocket_not(o.is_asset), CROCKET_U32),
                                            index),
                   more = crocket_add(o.rounding, at->model->scene_margin);
    for (int c = 0; c < clusters.count; c++) {
        ball bound = swept_bound(at, clusters.at[c]);
        crocket_scalar is_near = may_reach(o, bound.center, bound.radius, more);
        is_near = crocket_and(is_near, must_avoid(clusters.at[c]->may_touch, o));
        masks.at[c] = crocket_select(is_near, crocket_or(masks.at[c], bit), masks.at[c]);
    }
    crocket_loop_end(trace, masks);
    return masks;
}

/* One loop for all the sets of spheres. */
static verdict hits_by_tables(const posture *at, scene_view scene, cluster_list clusters,
                              crocket_scalar first, crocket_array masks, verdict found) {
    crocket_trace *trace = at->model->trace;
    struct {
        crocket_scalar mask, body, drift;
        ball_range balls;
    } *records = crocket_trace_allocate(trace, masks.count, sizeof *records), own;
    int count = 0;
    for (int c = clusters.count - 1; c >= 0; c--) {
        const cluster *spheres = clusters.at[c];
        if (spheres->shape)
            continue;
        records[count].mask = masks.at[c];
        records[count].balls.first = crocket_u32(trace, (uint32_t)spheres->first);
        records[count].balls.count = crocket_u32(trace, (uint32_t)spheres->count);
        records[count].balls.middle = spheres->bound.center;
        records[count].body = crocket_u32(trace, (uint32_t)(spheres->body + 1));
        records[count++].drift = drift_of(at, spheres->body, -1);
    }
    if (!count)
        return found;
    pick_record(trace, records, count,
                crocket_loop(crocket_u32(trace, (uint32_t)count), CROCKET_ALL(found)),
                CROCKET_ALL(own));
    crocket_if(crocket_cast(own.mask, CROCKET_BOOL), CROCKET_ALL(found));
    body_state body = pick_state(at, own.body);
    bit_loop loop = {own.mask, found};
    obstacle o = load_obstacle(trace, scene, crocket_add(first, start_bits(at, &loop)));
    encounter with = {seen_from(o, body.pose), body.twist, own.drift, at->model->scene_margin};
    found = end_bits(at, loop, spheres_hit(at, own.balls, with));
    crocket_if_end(trace, CROCKET_ALL(found));
    crocket_loop_end_if(is_settled(at, found), CROCKET_ALL(found));
    return found;
}

static verdict hits_chunk(const posture *at, scene_view scene, cluster_list clusters,
                          crocket_scalar chunk, verdict found) {
    crocket_trace *trace = at->model->trace;
    crocket_scalar first = crocket_mul(chunk, crocket_u32(trace, MASK_BITS));
    crocket_array masks = find_near(at, scene, clusters, first);
    bool uses_tables = has_many_balls(at->model);
    if (uses_tables)
        found = hits_by_tables(at, scene, clusters, first, masks, found);
    for (int c = clusters.count - 1; c >= 0; c--) { /* outer links hit more often */
        const cluster *own = clusters.at[c];
        if (uses_tables && !own->shape)
            continue;
        bit_loop loop = {masks.at[c], found};
        obstacle o = load_obstacle(trace, scene, crocket_add(first, start_bits(at, &loop)));
        encounter with = {seen_from(o, at->poses[own->body]), at->twists[own->body],
                          drift_of(at, own->body, -1), at->model->scene_margin};
        found = end_bits(at, loop,
                         hits_obstacle(at, own, with, crocket_constant(trace, CROCKET_BOOL, true)));
    }
    return found;
}

/* At rest the chunks are a map, so that the lanes of a warp or a block can share a large scene. On
 * an edge the lanes have its pieces. */
static verdict hits_chunks(const posture *at, scene_view scene, cluster_list clusters,
                           verdict so_far) {
    crocket_trace *trace = at->model->trace;
    crocket_scalar chunks = divided_up(scene.count, crocket_u32(trace, MASK_BITS));
    chunks = unless(is_settled(at, so_far), chunks);
    if (at->bounds) {
        crocket_scalar chunk = crocket_loop(chunks, CROCKET_ALL(so_far));
        so_far = hits_chunk(at, scene, clusters, chunk, so_far);
        crocket_loop_end_if(is_settled(at, so_far), CROCKET_ALL(so_far));
        return so_far;
    }
    verdict found = hits_chunk(at, scene, clusters, crocket_map(chunks), no_hit(trace));
    so_far.hit = crocket_or(so_far.hit, crocket_reduce_any(found.hit, (crocket_array){0}));
    return so_far;
}

verdict hits_scene(const posture *at, scene_view scene, verdict so_far) {
    const collision_model *model = at->model;
    cluster_list all = scene_clusters(model, at->bounds);
    int passes = (all.count + CLUSTERS_PER_PASS - 1) / CLUSTERS_PER_PASS;
    for (int pass = 0; pass < passes && !crocket_is_zero(scene.count); pass++) {
        int begin = pass * all.count / passes, end = (pass + 1) * all.count / passes;
        so_far = hits_chunks(at, scene, (cluster_list){all.at + begin, end - begin}, so_far);
    }
    return so_far;
}
