/* Two clusters, whose balls are read from tables. Cheap tests leave a few balls of each, and only
 * those are tried against each other. */
#include "frontend/algorithms/collision/cluster_pair.h"

#include "frontend/algorithms/collision/ball_loop.h"

#include <math.h>

enum { STRIDE = 4 }; /* balls in each round of a loop, whose loads can then overlap */

/* Sets of balls of the two clusters. */
typedef struct {
    crocket_scalar large, small;
} suspects;

/* ---- By the other's bound ---- */

/* The set of a cluster's first `count` balls that reach another, which is in their body's frame. */
static crocket_scalar balls_near(const posture *at, crocket_scalar first, crocket_scalar count,
                                 moving_ball other, crocket_scalar drift) {
    crocket_trace *trace = at->model->trace;
    crocket_scalar near = crocket_u32(trace, 0), stride = crocket_u32(trace, STRIDE);
    posture still = {.model = at->model};
    if (at->bounds) /* a ball around its whole sweep is far cheaper to test */
        other.now.radius =
            crocket_add(other.now.radius, crocket_add(vec3_length(other.travel), drift));
    crocket_scalar begin =
        crocket_mul(crocket_loop(divided_up(count, stride), CROCKET_ALL(near)), stride);
    for (uint32_t i = 0; i < STRIDE; i++) {
        crocket_scalar place = crocket_add(begin, crocket_u32(trace, i));
        clearance left =
            ball_clearance(&still, other, ball_at(at->model, crocket_add(first, place)), drift);
        near = crocket_select(crocket_and(may_touch(left), crocket_less(place, count)),
                              crocket_or(near, crocket_shift_left(crocket_u32(trace, 1), place)),
                              near);
    }
    crocket_loop_end(trace, CROCKET_ALL(near));
    return near;
}

static crocket_scalar small_balls_near(const posture *at, const body_pair *bodies,
                                       picked_cluster large, picked_cluster small) {
    return balls_near(at, small.first, small.count, carried(bodies->large_in_small, large.bound),
                      bodies->drift);
}

static crocket_scalar is_empty(crocket_scalar set) {
    return crocket_equal(set, crocket_like(set, 0));
}

static suspects suspects_by_bounds(const posture *at, const body_pair *bodies, picked_cluster large,
                                   picked_cluster small) {
    suspects left = {.small = small_balls_near(at, bodies, large, small)};
    left.large = balls_near(at, large.first, unless(is_empty(left.small), large.count),
                            carried(bodies->small_in_large, small.bound), bodies->drift);
    return left;
}

/* ---- By a plane between them ----
 * The balls of a fitted link overlap, and those of two clusters can all be near the other's bound.
 * A plane across the line between their middles leaves far fewer. */

typedef struct {
    crocket_vec3 forth,
        back;             /* its normal in the large one's frame, and the opposite in the other's */
    crocket_motion twist; /* of the small one, in its own frame */
    crocket_scalar room;  /* for the sum of how far the two reach along those, from their origins */
} divide;

static divide divide_between(const posture *at, const body_pair *bodies, picked_cluster large,
                             picked_cluster small) {
    const double slack = 1e-5; /* metres, for rounding */
    crocket_trace *trace = at->model->trace;
    crocket_transform pose = bodies->small_in_large.pose;
    crocket_vec3 apart =
        nudged_off_zero(vec3_sub(place_point(pose, small.bound.center), large.bound.center));
    divide d = {.forth =
                    crocket_vec3_scale(apart, crocket_reciprocal_sqrt(crocket_dot(apart, apart)))};
    d.back = crocket_mat3_apply(crocket_transpose(pose.rotation), crocket_vec3_neg(d.forth));
    d.twist = crocket_motion_scale(bodies->large_in_small.twist, crocket_real(trace, -1));
    crocket_scalar needed = crocket_add(at->model->self_margin, crocket_real(trace, slack));
    d.room =
        crocket_dot_add(d.forth, pose.translation, crocket_neg(crocket_add(bodies->drift, needed)));
    return d;
}

typedef struct {
    crocket_scalar furthest, beyond; /* the set of balls that pass a level, or are NaN */
} extent;

static extent extent_along(const collision_model *model, picked_cluster own, crocket_vec3 n,
                           crocket_motion twist, crocket_scalar level) {
    extent e = {crocket_real(model->trace, -INFINITY), crocket_u32(model->trace, 0)};
    crocket_vec3 swing = crocket_cross(n, twist.angular);
    crocket_scalar slide = crocket_dot(n, twist.linear);
    ball_loop loop = start_balls(model, (ball_range){own.first, own.count, own.bound.center},
                                 STRIDE, CROCKET_ALL(e));
    for (uint32_t i = 0; i < loop.count; i++) {
        ball b = ball_in_round(&loop, i);
        crocket_scalar reach = crocket_dot_add(n, b.center, b.radius);
        reach = crocket_add(reach, crocket_abs(crocket_dot_add(swing, b.center, slide)));
        e.furthest = crocket_max(e.furthest, reach);
        e.beyond = crocket_select(crocket_less_equal(reach, level), e.beyond,
                                  crocket_or(e.beyond, bit_in_round(&loop, i)));
    }
    end_balls(&loop, CROCKET_ALL(e));
    return e;
}

/* From the tables of supports: how far the large one reaches, and whether the other keeps clear. */
static crocket_scalar reach_of_large(crocket_trace *trace, crocket_array supports, divide d,
                                     picked_cluster large) {
    crocket_scalar own =
        crocket_min(support_along(trace, supports, large.index, d.forth), large.bound.radius);
    return crocket_dot_add(d.forth, large.bound.center, own);
}

static crocket_scalar are_divided(crocket_trace *trace, crocket_array supports, divide d,
                                  picked_cluster large, picked_cluster small) {
    crocket_scalar reach = crocket_dot_add(d.back, small.bound.center,
                                           support_along(trace, supports, small.index, d.back));
    reach = crocket_add(reach,
                        crocket_abs(crocket_dot(d.back, velocity_at(d.twist, small.bound.center))));
    reach = crocket_mul_add(vec3_length(crocket_cross(d.back, d.twist.angular)), small.bound.radius,
                            reach);
    return crocket_less_equal(crocket_add(reach, reach_of_large(trace, supports, d, large)),
                              d.room);
}

static suspects suspects_by_plane(const collision_model *model, crocket_array supports, divide d,
                                  picked_cluster large, picked_cluster small) {
    crocket_scalar level = crocket_sub(d.room, reach_of_large(model->trace, supports, d, large));
    extent of_small = extent_along(model, small, d.back, d.twist, level);
    large.count = unless(is_empty(of_small.beyond), large.count);
    extent of_large = extent_along(model, large, d.forth, zero_twists(model->trace)[-1],
                                   crocket_sub(d.room, of_small.furthest));
    return (suspects){of_large.beyond, of_small.beyond};
}

/* ---- Ball against ball ---- */

static verdict suspects_hit(const posture *at, const body_pair *bodies, picked_cluster large,
                            picked_cluster small, suspects left) {
    const collision_model *model = at->model;
    bit_loop outer = {unless(is_empty(left.large), left.small), no_hit(model->trace)},
             inner = {left.large, no_hit(model->trace)};
    moving_ball own = carried(bodies->small_in_large,
                              ball_at(model, crocket_add(small.first, start_bits(at, &outer))));
    crocket_scalar place = start_bits(at, &inner);
    clearance least =
        ball_clearance(at, own, ball_at(model, crocket_add(large.first, place)), bodies->drift);
    for (int i = 1; at->bounds && i < STRIDE; i++) {
        place = next_bit(&inner, place);
        ball other = ball_at(model, crocket_add(large.first, place));
        least = lesser(least, ball_clearance(at, own, other, bodies->drift));
    }
    return end_bits(at, outer, end_bits(at, inner, verdict_of(least)));
}

/* ---- Link against link ---- */

/* Of a set of the large link's clusters, those that no plane divides from the small cluster. */
static crocket_scalar undivided(const posture *at, const body_pair *bodies, crocket_array supports,
                                crocket_scalar first, crocket_scalar set, picked_cluster small) {
    crocket_trace *trace = at->model->trace;
    crocket_scalar state[] = {set, crocket_u32(trace, 0)}, *left = state, *kept = state + 1;
    crocket_loop(unless(is_empty(set), crocket_u32(trace, MASK_BITS)), CROCKET_ALL(state));
    crocket_scalar rest = without_lowest(*left);
    picked_cluster large = cluster_at(at->model, crocket_add(first, crocket_lowest_bit(*left)));
    divide d = divide_between(at, bodies, large, small);
    *kept = crocket_or(
        *kept, unless(are_divided(trace, supports, d, large, small), crocket_xor(*left, rest)));
    *left = rest;
    crocket_loop_end_if(is_empty(rest), CROCKET_ALL(state));
    return *kept;
}

static verdict links_hit(const posture *at, const body_pair *bodies, picked_cluster large_link,
                         picked_cluster small_link) {
    crocket_trace *trace = at->model->trace;
    posture fine = *at;
    fine.model = at->model->finer;
    crocket_array supports = support_table(fine.model);

    bit_loop outer = {small_balls_near(at, bodies, large_link, small_link), no_hit(trace)};
    picked_cluster small =
        cluster_at(fine.model, crocket_add(small_link.first, start_bits(at, &outer)));
    crocket_scalar near = balls_near(at, large_link.first, large_link.count,
                                     carried(bodies->small_in_large, small.bound), bodies->drift);
    bit_loop inner = {undivided(&fine, bodies, supports, large_link.first, near, small),
                      no_hit(trace)};
    picked_cluster large =
        cluster_at(fine.model, crocket_add(large_link.first, start_bits(at, &inner)));
    suspects left = suspects_by_plane(fine.model, supports,
                                      divide_between(at, bodies, large, small), large, small);
    return end_bits(at, outer,
                    end_bits(at, inner, suspects_hit(&fine, bodies, large, small, left)));
}

verdict clusters_hit(const posture *at, const body_pair *bodies, picked_cluster large,
                     picked_cluster small) {
    if (at->model->finer)
        return links_hit(at, bodies, large, small);
    return suspects_hit(at, bodies, large, small, suspects_by_bounds(at, bodies, large, small));
}
