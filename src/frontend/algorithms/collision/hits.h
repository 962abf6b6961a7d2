/* What the checks of configurations and of edges share. */
#pragma once

#include "frontend/algorithms/collision/collision.h"

/* ---- edges.c: straight lines of configurations, for t from 0 to 1 ---- */

/* A floating joint's step is a translation in its parent's axes, and a turn in its own. To
 * bound_motion, an edge can stand for any curve that keeps between its ends. `step` then bounds the
 * rates, and `bend` the accelerations. */
typedef struct {
    crocket_trace *trace;
    crocket_array from, to, step, bend;
} edge;

edge edge_between(crocket_trace *trace, crocket_array from, crocket_array to);
crocket_array configuration_at(const edge *line, crocket_scalar t);

/* How far a joint turns or slides. A floating joint's first freedom has all of its slide, and its
 * second all of its turn, as has a ball joint's second. */
crocket_scalar joint_travel(const edge *line, int joint);

/* By body from -1, each in its own frame. The second gives those at q, times a span of t. */
crocket_motion *zero_twists(crocket_trace *trace);
const crocket_motion *body_twists(const edge *line, crocket_body bodies, crocket_array q,
                                  crocket_scalar time);

/* ---- motion_bounds.c ---- */

typedef struct motion_bounds motion_bounds;

const motion_bounds *bound_motion(const collision_model *model, const edge *line);

/* Over the whole edge, for a unit of t, of any point of a body that a check looks at. The
 * acceleration is as the body `frame` sees it, and the speed as the world does. */
crocket_scalar acceleration_bound(const motion_bounds *bounds, int body, int frame);
crocket_scalar speed_bound(const motion_bounds *bounds, int body);

/* Grows points, lines and flat shapes, so that rounding cannot carry them through a sheet. It
 * changes nothing else, and folds away for most robots. */
void thicken(collision_model *model);

/* ---- postures.c ---- */

/* The robot at rest, or in the middle of a piece of an edge that goes on for `half` either way.
 * Each point then stays within its drift of a line along its velocity. */
typedef struct {
    const collision_model *model;
    const crocket_transform *poses; /* by body, from -1 */
    const crocket_motion *twists;   /* likewise, times `half` */
    const motion_bounds *bounds;    /* null at rest */
    crocket_scalar half;
    crocket_scalar is_hasty; /* if set and true, a doubt ends the check, which may so miss a hit */
} posture;

typedef struct {
    crocket_transform pose;
    crocket_motion twist;
} body_state;

posture at_rest(const collision_model *model, crocket_array q);
posture on_edge(const collision_model *model, const edge *line, const motion_bounds *bounds,
                crocket_scalar t, crocket_scalar half);
static inline body_state state_of(const posture *at, int body) {
    return (body_state){at->poses[body], at->twists[body]};
}

body_state pick_state(const posture *at, crocket_scalar body); /* as pick_for_body */

/* A body's pose and twist in the frame of another, and as that sees them. */
body_state relative_to(body_state frame, body_state body);

/* How far a body's points can stray from their straight lines, as the body `frame` sees them. */
crocket_scalar drift_of(const posture *at, int body, int frame);

/* `hit`: the posture itself collides. `doubt`: the rest of its piece is not proved free. */
typedef struct {
    crocket_scalar hit, doubt;
} verdict;

static inline verdict either(verdict a, verdict b) {
    return (verdict){crocket_or(a.hit, b.hit), crocket_or(a.doubt, b.doubt)};
}

static inline verdict no_hit(crocket_trace *trace) {
    crocket_scalar no = crocket_constant(trace, CROCKET_BOOL, false);
    return (verdict){no, no};
}

/* Whether no more work is needed. */
static inline crocket_scalar is_settled(const posture *at, verdict v) {
    return at->is_hasty.trace ? crocket_or(v.hit, crocket_and(v.doubt, at->is_hasty)) : v.hit;
}

/* Each adds to `so_far`, and does no work if that is settled. */
verdict hits_scene(const posture *at, scene_view scene, verdict so_far);  /* scene_check.c */
verdict hits_assets(const posture *at, scene_view scene, verdict so_far); /* asset_check.c */
verdict hits_itself(const posture *at, verdict so_far);                   /* self_check.c */
verdict hits_near_pairs(const posture *at, verdict so_far);               /* near_pairs.c */

/* near_pairs.c: the drift within a pair of clusters, and whether their bounds may touch. */
crocket_scalar pair_drift(const posture *at, cluster_pair pair);
crocket_scalar pair_may_touch(const posture *at, cluster_pair pair);

/* ---- obstacle_check.c: a cluster against one obstacle, or one held shape ---- */

/* The cluster's body, as the obstacle sees it. */
typedef struct {
    obstacle other;       /* for points in the body's frame */
    crocket_motion twist; /* in the body's frame */
    crocket_scalar drift, margin;
} encounter;

/* Some of the model's balls, which lie around `middle` on one body. */
typedef struct {
    crocket_scalar first, count;
    crocket_vec3 middle;
} ball_range;

/* The range is unrolled if it is known. */
verdict spheres_hit(const posture *at, ball_range balls, encounter with);

/* Only if `is_near`. */
verdict hits_obstacle(const posture *at, const cluster *own, encounter with,
                      crocket_scalar is_near);

/* ---- Clearances ---- */

static inline crocket_scalar reach_of(ball b, crocket_scalar more) {
    const double least_radius = 1e-9; /* so that a point still hits what it is inside */
    return crocket_add(crocket_max(b.radius, crocket_like(more, least_radius)), more);
}

static inline crocket_scalar is_negative(crocket_scalar x) {
    return crocket_less(x, crocket_like(x, 0));
}

/* A verdict as two numbers that are negative for true, so that a minimum joins them. */
typedef struct {
    crocket_scalar now, throughout;
} clearance;

/* Of a point at the offset g from its nearest point of a convex set. That distance is convex, so it
 * stays above its tangent: a move by up to v leaves |g| - |g . v| / |g|. Times |g| and squared,
 * that is at least R if u |u| >= R^2 |g|^2, where u = |g|^2 - |g . v|. */
static inline clearance clearance_of(const posture *at, crocket_vec3 gap, crocket_vec3 travel,
                                     crocket_scalar reach, crocket_scalar drift) {
    crocket_scalar squared = crocket_dot(gap, gap),
                   now = crocket_mul_add(crocket_neg(reach), reach, squared);
    if (!at->bounds)
        return (clearance){now, now};
    crocket_scalar u = crocket_sub(squared, crocket_abs(crocket_dot(gap, travel)));
    reach = crocket_add(reach, drift);
    return (clearance){now, crocket_mul_add(crocket_neg(crocket_mul(reach, reach)), squared,
                                            crocket_mul(u, crocket_abs(u)))};
}

static inline clearance lesser(clearance a, clearance b) {
    return (clearance){crocket_min(a.now, b.now), crocket_min(a.throughout, b.throughout)};
}

static inline crocket_scalar may_touch(clearance c) {
    return is_negative(crocket_min(c.now, c.throughout));
}

static inline verdict verdict_of(clearance least) {
    return (verdict){is_negative(least.now), is_negative(least.throughout)};
}

/* ---- A loop over the bits of a set, until it is settled. Each lane goes through its own set, so a
 * warp takes only as many rounds as its largest. ---- */

typedef struct {
    crocket_scalar left;
    verdict so_far;
} bit_loop;

static inline crocket_scalar without_lowest(crocket_scalar bits) {
    return crocket_and(bits, crocket_sub(bits, crocket_like(bits, 1)));
}

/* Gives the round's bit. */
static inline crocket_scalar start_bits(const posture *at, bit_loop *loop) {
    crocket_scalar is_empty = crocket_equal(loop->left, crocket_like(loop->left, 0));
    crocket_loop(unless(crocket_or(is_settled(at, loop->so_far), is_empty),
                        crocket_like(loop->left, MASK_BITS)),
                 CROCKET_ALL(*loop));
    return crocket_lowest_bit(loop->left);
}

/* Takes one more bit in the same round. If there is none, it gives the `last` again. */
static inline crocket_scalar next_bit(bit_loop *loop, crocket_scalar last) {
    loop->left = without_lowest(loop->left);
    return crocket_select(crocket_cast(loop->left, CROCKET_BOOL), crocket_lowest_bit(loop->left),
                          last);
}

static inline verdict end_bits(const posture *at, bit_loop loop, verdict found) {
    crocket_trace *trace = at->model->trace;
    loop.left = without_lowest(loop.left);
    loop.so_far = (verdict){found.hit, crocket_or(loop.so_far.doubt, found.doubt)};
    crocket_loop_end_if(
        crocket_or(is_settled(at, found), crocket_equal(loop.left, crocket_u32(trace, 0))),
        CROCKET_ALL(loop));
    return loop.so_far;
}
