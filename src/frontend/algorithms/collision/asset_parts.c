/* The parts of a robot that meet an asset's grid, and their packets of balls. */
#include "frontend/algorithms/collision/assets.h"

#include <string.h>

/* Each part gets code of its own for its rough distance, so a robot with many balls has larger
 * ones. */
enum { USUAL_PARTS = 24 };

/* It is 0 for the balls of an input, which so keep their order. */
static double squared_between(ball a, ball b) {
    crocket_vec3 apart = vec3_sub(a.center, b.center);
    double squared = 0;
    crocket_is_known(crocket_dot(apart, apart), &squared);
    return squared;
}

/* Of the balls from `place` to `end`, moves there the nearest to `from`, or with the sign -1 the
 * furthest. */
static void bring_forward(const ball *balls, int *order, int place, int end, ball from,
                          double sign) {
    int best = place, held = order[place];
    for (int b = place + 1; b < end; b++)
        if (sign * squared_between(balls[order[b]], from) <
            sign * squared_between(balls[order[best]], from))
            best = b;
    order[place] = order[best];
    order[best] = held;
}

/* Each part is the outermost ball that is left, with its nearest neighbours. */
static void add_parts(collision_model *parts, const ball *balls, const cluster *own, int size) {
    int order[MASK_BITS];
    for (int b = 0; b < own->count; b++)
        order[b] = own->first + b;
    for (int first = 0; first < own->count; first += size) {
        int count = own->count - first < size ? own->count - first : size;
        ball members[MASK_BITS];
        for (int i = 0; i < count; i++) {
            bring_forward(balls, order, first + i, own->count, i ? members[0] : own->bound,
                          i ? 1 : -1);
            members[i] = balls[order[first + i]];
        }
        cluster *added = add_cluster(parts, own->link, members, count, 0);
        added->grip = own->grip;
        added->may_touch = own->may_touch;
        memcpy(&parts->numbers[added->first], &order[first], (size_t)count * sizeof *order);
    }
}

collision_model cut_into_parts(const collision_model *model) {
    crocket_trace *trace = model->trace;
    size_t room = (size_t)model->ball_count;
    collision_model parts = {trace, .balls = crocket_trace_allocate(trace, room, sizeof(ball)),
                             .numbers = crocket_trace_allocate(trace, room, sizeof(int)),
                             .clusters = crocket_trace_allocate(trace, room, sizeof(cluster))};
    int size = PACKET * (1 + model->ball_count / (PACKET * USUAL_PARTS));
    FOR_EACH_CLUSTER (c, model) {
        if (!c->shape && !c->ignores_scene)
            add_parts(&parts, model->balls, c, size);
        if (c->grip == NOT_HELD)
            parts.own_ball_count = parts.ball_count;
    }
    return parts;
}

picked_cluster part_at(const collision_model *parts, crocket_scalar place) {
    crocket_scalar may_touch, last = crocket_u32(parts->trace, (uint32_t)parts->cluster_count - 1);
    return pick_scene_cluster(parts, crocket_sub(last, place), &may_touch);
}

void select_record(crocket_trace *trace, const void *records, int count, crocket_scalar index,
                   crocket_array picked) {
    crocket_scalar *scalars = (crocket_scalar *)records;
    memcpy(picked.at, scalars, picked.count * sizeof *scalars);
    for (uint32_t i = 1; i < (uint32_t)count; i++)
        replace_if(crocket_equal(index, crocket_u32(trace, i)), picked,
                   (crocket_array){scalars + i * picked.count, picked.count});
}

packet start_packets(const collision_model *parts, picked_cluster own, crocket_array state) {
    crocket_trace *trace = parts->trace;
    crocket_scalar size = crocket_u32(trace, PACKET),
                   last = crocket_sub(crocket_add(own.first, own.count), crocket_u32(trace, 1)),
                   first = crocket_mul_add(crocket_loop(divided_up(own.count, size), state), size,
                                           own.first);
    crocket_suggest_rounds(trace, 1);
    packet next;
    for (uint32_t i = 0; i < PACKET; i++) {
        crocket_scalar place = crocket_add(first, crocket_u32(trace, i));
        next.is_repeat[i] = crocket_less(last, place);
        next.place[i] = crocket_min(place, last);
        next.balls[i] = ball_at(parts, next.place[i]);
    }
    return next;
}
