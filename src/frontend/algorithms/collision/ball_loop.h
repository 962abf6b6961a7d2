/* A loop over some balls: unrolled if their range is known, and otherwise a few in each round. */
#pragma once

#include "frontend/algorithms/collision/hits.h"

typedef struct {
    const collision_model *model;
    ball_range balls;
    bool is_unrolled;
    uint32_t count;       /* of balls in a round */
    crocket_scalar begin; /* the round's first, within the range */
} ball_loop;

static inline ball_loop start_balls(const collision_model *model, ball_range balls, uint32_t stride,
                                    crocket_array state) {
    crocket_trace *trace = model->trace;
    double count;
    if (crocket_is_known(balls.first, NULL) && crocket_is_known(balls.count, &count))
        return (ball_loop){model, balls, true, (uint32_t)count, crocket_u32(trace, 0)};
    crocket_scalar round = crocket_loop(divided_up(balls.count, crocket_u32(trace, stride)), state);
    return (ball_loop){model, balls, false, stride, crocket_mul(round, crocket_u32(trace, stride))};
}

/* Past the end of the range, its last. */
static inline crocket_scalar place_in_round(const ball_loop *loop, uint32_t i) {
    crocket_scalar last = crocket_sub(loop->balls.count, crocket_like(loop->begin, 1));
    return crocket_min(crocket_add(loop->begin, crocket_like(last, i)), last);
}

static inline ball ball_in_round(const ball_loop *loop, uint32_t i) {
    return ball_at(loop->model, crocket_add(loop->balls.first, place_in_round(loop, i)));
}

static inline crocket_scalar bit_in_round(const ball_loop *loop, uint32_t i) {
    return crocket_shift_left(crocket_like(loop->begin, 1), place_in_round(loop, i));
}

static inline void end_balls(const ball_loop *loop, crocket_array state) {
    if (!loop->is_unrolled)
        crocket_loop_end(loop->model->trace, state);
}
