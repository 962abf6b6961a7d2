/* The balls, clusters and poses of a collision model by a traced index. The robot's own balls stay
 * in their bodies' frames, where they are constant tables that all threads share. */
#include "frontend/algorithms/collision/collision.h"

/* A table of poses lies in each thread's memory, and filling it costs more than a few selections.
 */
enum { MOST_SELECTED_BODIES = 12 };

ball *placed_bounds(const collision_model *model, const crocket_transform *poses) {
    ball *placed =
        crocket_trace_allocate(model->trace, (size_t)model->cluster_count, sizeof *placed);
    FOR_EACH_CLUSTER (c, model)
        placed[c - model->clusters] =
            (ball){place_point(poses[c->body], c->bound.center), c->bound.radius};
    return placed;
}

/* The first `constants` of the balls have a table of their own. */
static ball pick_ball(crocket_trace *trace, const ball *balls, int count, int constants,
                      crocket_scalar index) {
    ball own, held;
    crocket_scalar first_held = crocket_u32(trace, (uint32_t)constants);
    if (constants)
        pick_record(trace, balls, constants, index, CROCKET_ALL(own));
    if (constants == count)
        return own;
    pick_record(trace, balls + constants, count - constants, crocket_sub(index, first_held),
                CROCKET_ALL(held));
    if (constants)
        replace_if(crocket_less(index, first_held), CROCKET_ALL(held), CROCKET_ALL(own));
    return held;
}

ball ball_of(const collision_model *model, const cluster *owner, crocket_scalar place) {
    ball picked;
    pick_record(model->trace, model->balls + owner->first, owner->count, place,
                CROCKET_ALL(picked));
    return picked;
}

ball ball_at(const collision_model *model, crocket_scalar index) {
    return pick_ball(model->trace, model->balls, model->ball_count, model->own_ball_count, index);
}

crocket_scalar body_of_ball(const collision_model *model, crocket_scalar index) {
    int *bodies =
        crocket_trace_allocate(model->trace, (size_t)model->ball_count + 1, sizeof *bodies);
    FOR_EACH_CLUSTER (c, model)
        for (int b = c->first; b < c->first + c->count; b++)
            bodies[b] = c->body + 1;
    return pick_number(model->trace, bodies, model->ball_count + 1, index);
}

void pick_for_body(const collision_model *model, const void *records_from_world,
                   crocket_scalar body, crocket_array picked) {
    int count = 0;
    FOR_EACH_CLUSTER (c, model)
        count = c->body + 2 > count ? c->body + 2 : count;
    if (count > MOST_SELECTED_BODIES) {
        pick_record(model->trace, records_from_world, count, body, picked);
        return;
    }
    crocket_scalar *records = (crocket_scalar *)records_from_world;
    for (size_t i = 0; i < picked.count; i++)
        picked.at[i] = records[i];
    for (int b = 1; b < count; b++)
        replace_if(crocket_equal(body, crocket_u32(model->trace, (uint32_t)b)), picked,
                   (crocket_array){records + (size_t)b * picked.count, picked.count});
}

ball placed_ball_at(const collision_model *model, const crocket_transform *poses,
                    crocket_scalar index) {
    crocket_transform pose;
    pick_for_body(model, poses - 1, body_of_ball(model, index), CROCKET_ALL(pose));
    ball own = ball_at(model, index);
    return (ball){place_point(pose, own.center), own.radius};
}

picked_cluster cluster_at(const collision_model *model, crocket_scalar index) {
    crocket_trace *trace = model->trace;
    size_t count = (size_t)model->cluster_count;
    struct {
        crocket_scalar first, count, body;
    } *places = crocket_trace_allocate(trace, count, sizeof *places), place;
    ball *bounds = crocket_trace_allocate(trace, count, sizeof *bounds);
    int own_count = 0;
    for (size_t i = 0; i < count; i++) {
        const cluster *c = &model->clusters[i];
        places[i].first = crocket_u32(trace, (uint32_t)c->first);
        places[i].count = crocket_u32(trace, (uint32_t)c->count);
        places[i].body = crocket_u32(trace, (uint32_t)(c->body + 1));
        bounds[i] = c->bound;
        own_count += c->grip == NOT_HELD;
    }
    pick_record(trace, places, (int)count, index, CROCKET_ALL(place));
    return (picked_cluster){index, place.first, place.count, place.body,
                            pick_ball(trace, bounds, (int)count, own_count, index)};
}

picked_cluster pick_cluster(const collision_model *model, crocket_scalar pair, bool larger) {
    crocket_trace *trace = model->trace;
    int *members = crocket_trace_allocate(trace, (size_t)model->pairs.count, sizeof *members);
    for (int p = 0; p < model->pairs.count; p++)
        members[p] = larger ? model->pairs.at[p].larger : model->pairs.at[p].smaller;
    return cluster_at(model, pick_number(trace, members, model->pairs.count, pair));
}

static bool has_spheres_in_scene(const cluster *c) {
    return !c->shape && !c->ignores_scene;
}

int count_scene_clusters(const collision_model *model) {
    int count = 0;
    FOR_EACH_CLUSTER (c, model)
        count += has_spheres_in_scene(c);
    return count;
}

/* From the last, since outer links hit more often. */
picked_cluster pick_scene_cluster(const collision_model *model, crocket_scalar round,
                                  crocket_scalar *may_touch) {
    int count = count_scene_clusters(model), left = count;
    int *members = crocket_trace_allocate(model->trace, (size_t)count, sizeof *members);
    crocket_array groups = crocket_array_new(model->trace, (size_t)count);
    FOR_EACH_CLUSTER (c, model)
        if (has_spheres_in_scene(c)) {
            members[--left] = (int)(c - model->clusters);
            groups.at[left] = c->may_touch;
        }
    *may_touch = crocket_pick(groups, round);
    return cluster_at(model, pick_number(model->trace, members, count, round));
}
