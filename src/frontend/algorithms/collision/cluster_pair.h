/* Whether two clusters that are read from tables touch. */
#pragma once

#include "frontend/algorithms/collision/hits.h"

typedef struct {
    ball now;
    crocket_vec3 travel;
} moving_ball;

static inline moving_ball carried(body_state body, ball own) {
    own.center = place_point(body.pose, own.center);
    return (moving_ball){own, velocity_at(body.twist, own.center)};
}

static inline clearance ball_clearance(const posture *at, moving_ball a, ball b,
                                       crocket_scalar drift) {
    return clearance_of(at, vec3_sub(a.now.center, b.center), a.travel,
                        reach_of(a.now, crocket_add(b.radius, at->model->self_margin)), drift);
}

/* Two bodies, each as the other sees it. */
typedef struct {
    body_state small_in_large, large_in_small;
    crocket_scalar drift;
} body_pair;

/* In a model of links, these are links. */
verdict clusters_hit(const posture *at, const body_pair *bodies, picked_cluster large,
                     picked_cluster small);
