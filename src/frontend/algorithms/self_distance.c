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

nearest_pair nearest_in_self(const collision_model *model, const crocket_transform *poses,
                             crocket_scalar limit) {
    crocket_trace *trace = model->trace;
    nearest_pair best = {limit, crocket_u32(trace, NO_INDEX), crocket_u32(trace, NO_INDEX)};
    if (!model->pair_count)
        return best;
    const ball *balls = placed_balls(model, poses), *bounds = placed_bounds(model, poses);

    crocket_scalar pair =
        crocket_loop(crocket_u32(trace, (uint32_t)model->pair_count), CROCKET_ALL(best));
    picked_cluster inner = pick_cluster(model, bounds, pair, true),
                   outer = pick_cluster(model, bounds, pair, false);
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
