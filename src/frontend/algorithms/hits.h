/* What the checks against a scene and against the robot itself share. */
#pragma once

#include "frontend/algorithms/collision.h"

/* A count of rounds, or 0 if they are not needed. */
static inline crocket_scalar unless(crocket_scalar is_needless, crocket_scalar rounds) {
    return crocket_select(is_needless, crocket_like(rounds, 0), rounds);
}

static inline crocket_scalar reach_of(ball b, crocket_scalar more) {
    const double least_radius = 1e-9; /* so that a point still hits what it is inside */
    return crocket_add(crocket_max(b.radius, crocket_like(more, least_radius)), more);
}

static inline crocket_scalar is_negative(crocket_scalar x) {
    return crocket_less(x, crocket_like(x, 0));
}

/* A loop over the bits of a set, until a hit. Each lane goes through its own set, so a warp takes
 * only as many rounds as its largest. */
typedef struct {
    crocket_scalar left, hit;
} bit_loop;

/* Gives the round's bit. */
static inline crocket_scalar start_bits(bit_loop *loop) {
    crocket_scalar is_empty = crocket_equal(loop->left, crocket_like(loop->left, 0));
    crocket_loop(unless(crocket_or(loop->hit, is_empty), crocket_like(loop->left, MASK_BITS)),
                 CROCKET_ALL(*loop));
    return crocket_lowest_bit(loop->left);
}

static inline crocket_scalar end_bits(crocket_trace *trace, bit_loop loop, crocket_scalar hit) {
    loop = (bit_loop){crocket_and(loop.left, crocket_sub(loop.left, crocket_u32(trace, 1))), hit};
    crocket_loop_end_if(crocket_or(hit, crocket_equal(loop.left, crocket_u32(trace, 0))),
                        CROCKET_ALL(loop));
    return loop.hit;
}

/* Whether `hit` is true already, or two of the robot's spheres touch. In self_check.c. */
crocket_scalar hits_itself(const collision_model *model, const crocket_transform *poses,
                           crocket_scalar hit);
