/* The nearest pair of the robot's own spheres, by loops over tables, so that the code is short for
 * any robot. A pair of links is skipped if their bounds are no nearer than the best so far. */
#include "frontend/algorithms/collision.h"

nearest_pair nearer_of(nearest_pair best, nearest_pair other) {
    crocket_scalar wins = crocket_less(other.distance, best.distance);
    return (nearest_pair){crocket_select(wins, other.distance, best.distance),
                          crocket_select(wins, other.first, best.first),
                          crocket_select(wins, other.second, best.second)};
}

static crocket_scalar distance_between(ball a, ball b) {
    crocket_vec3 offset = crocket_vec3_add(a.center, crocket_vec3_neg(b.center));
    return crocket_sub(crocket_sqrt(crocket_dot(offset, offset)), crocket_add(a.radius, b.radius));
}

typedef struct {
    ball bound;
    crocket_scalar first, count;
} picked_cluster;

static picked_cluster pick_cluster(const collision_model *model, const crocket_transform *poses,
                                   crocket_scalar pair, bool larger) {
    crocket_trace *trace = model->trace;
    size_t count = (size_t)model->cluster_count;
    int *members = crocket_trace_allocate(trace, (size_t)model->pair_count, sizeof *members);
    int *firsts = crocket_trace_allocate(trace, count, sizeof *firsts),
        *counts = crocket_trace_allocate(trace, count, sizeof *counts);
    ball *bounds = crocket_trace_allocate(trace, count, sizeof *bounds);
    for (int p = 0; p < model->pair_count; p++)
        members[p] = larger ? model->pairs[p].larger : model->pairs[p].smaller;
    for (size_t c = 0; c < count; c++) {
        const cluster *own = &model->clusters[c];
        bounds[c] = (ball){place_point(poses[own->body], own->bound.center), own->bound.radius};
        firsts[c] = own->first;
        counts[c] = own->count;
    }
    crocket_scalar index = pick_number(trace, members, model->pair_count, pair);
    return (picked_cluster){pick_ball(trace, bounds, (int)count, index),
                            pick_number(trace, firsts, (int)count, index),
                            pick_number(trace, counts, (int)count, index)};
}

nearest_pair nearest_in_self(const collision_model *model, const crocket_transform *poses,
                             crocket_scalar limit) {
    crocket_trace *trace = model->trace;
    nearest_pair best = {limit, crocket_u32(trace, NO_INDEX), crocket_u32(trace, NO_INDEX)};
    if (!model->pair_count)
        return best;
    const ball *balls = placed_balls(model, poses);

    crocket_scalar pair =
        crocket_loop(crocket_u32(trace, (uint32_t)model->pair_count), CROCKET_ALL(best));
    picked_cluster inner = pick_cluster(model, poses, pair, true),
                   outer = pick_cluster(model, poses, pair, false);
    crocket_scalar is_near =
        crocket_less(distance_between(inner.bound, outer.bound), best.distance);
    crocket_scalar first = crocket_add(
        outer.first, crocket_loop(crocket_select(is_near, outer.count, crocket_u32(trace, 0)),
                                  CROCKET_ALL(best)));
    crocket_scalar second = crocket_add(inner.first, crocket_loop(inner.count, CROCKET_ALL(best)));

    crocket_scalar distance = distance_between(pick_ball(trace, balls, model->ball_count, first),
                                               pick_ball(trace, balls, model->ball_count, second));
    best = nearer_of(best, (nearest_pair){distance, first, second});
    for (int depth = 0; depth < 3; depth++)
        crocket_loop_end(trace, CROCKET_ALL(best));

    /* The same distance again, so that a derivative need not go back through the loops. */
    distance = distance_between(pick_ball(trace, balls, model->ball_count, best.first),
                                pick_ball(trace, balls, model->ball_count, best.second));
    best.distance =
        crocket_select(crocket_equal(best.first, crocket_u32(trace, NO_INDEX)), limit, distance);
    return best;
}
