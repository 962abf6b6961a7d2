/* Where a ray starts and where it goes. Most explore, in one of three ways:
 *
 *     outward   the node whose tip is furthest in a random direction moves that tip on
 *     onward    the node nearest to a random configuration heads for the other root, give or take
 *     plain     that node heads for the random configuration, as in any RRT
 *
 * The first two hold some of the tip's six axes still, which is how a hand leaves a shelf. The
 * third can go anywhere, so that a path is found in the end if there is one. */
#include "frontend/algorithms/planning/search.h"

static const double plain_share = 0.04, plain_strides = 3;

/* The chances that the tip keeps to an axis of position, and to one of orientation. */
static const double position_held = 0.3, orientation_held = 0.4;

/* Most problems are solved soonest, and by the shortest paths, with greedy rays. Those that are
 * left need patient ones, which fill the tight place before they leave it. */
enum { GREEDY, PATIENT };
static const double outward_share[] = {0.72, 0.9};

/* Against a random direction of length 1: the pull toward the other root, and the push outward. */
static const double pull[] = {2.4, 0.15}, push[] = {2, 5};

/* How far from the root's tip, in lengths of the limb, the point lies that draws a tip outward. */
static const double furthest_lure[] = {2.8, 0.8};

/* The share of patient rays grows by so much in each round, up to the most. */
static const double patience_gained = 0.125, most_patience = 0.92;

typedef struct {
    crocket_scalar tree, limb, is_patient, is_plain, is_outward;
    crocket_array sample;
    crocket_vec3 outward;
} intent;

static crocket_scalar by_temper(const intent *want, const double values[2]) {
    crocket_scalar example = want->sample.at[0];
    return crocket_select(want->is_patient, crocket_like(example, values[PATIENT]),
                          crocket_like(example, values[GREEDY]));
}

static intent draw_intent(const search_view *s, dice *d) {
    crocket_trace *trace = s->p->trace;
    intent want = {.sample = crocket_array_new(trace, s->p->n)};
    want.tree = crocket_cast(crocket_less(roll(d), s->goal_share), CROCKET_U32);
    want.limb = crocket_cast(roll_between(d, 0, (double)s->limbs.count), CROCKET_U32);
    want.is_plain = happens(d, plain_share);
    for (size_t c = 0; c < s->p->n; c++)
        want.sample.at[c] =
            crocket_mul_add(roll(d), crocket_sub(s->high.at[c], s->low.at[c]), s->low.at[c]);
    crocket_scalar patience =
        crocket_mul(crocket_cast(s->round, CROCKET_REAL), crocket_real(trace, patience_gained));
    want.is_patient =
        crocket_less(roll(d), crocket_min(patience, crocket_real(trace, most_patience)));
    want.is_outward = crocket_less(roll(d), by_temper(&want, outward_share));
    want.is_outward = crocket_and(want.is_outward, crocket_not(want.is_plain));
    want.outward = *(crocket_vec3 *)random_direction(trace, d, NULL, 3).at;
    return want;
}

/* v - J' (J J' + L)^-1 J v, where L is small for an axis that is held and large for the others. */
static crocket_array holding_axes(const search_view *s, limb_jacobian limb, crocket_array v,
                                  dice *d) {
    crocket_trace *trace = s->p->trace;
    linear_system system = empty_system(trace, 6, v.count);
    crocket_array damping = crocket_array_new(trace, 6);
    for (int axis = 0; axis < 6; axis++) {
        crocket_scalar rate = crocket_real(trace, 0);
        for (size_t c = 0; c < v.count; c++)
            rate = crocket_mul_add(axis < 3 ? limb.columns[c].linear.at[axis]
                                            : limb.columns[c].angular.at[axis - 3],
                                   v.at[c], rate);
        add_row(&system, rate, limb.columns, v.count, axis);
        double unit = axis < 3 ? s->limbs.size * s->limbs.size : 1;
        damping.at[axis] =
            crocket_select(happens(d, axis < 3 ? position_held : orientation_held),
                           crocket_real(trace, 1e-3 * unit), crocket_real(trace, 1e3 * unit));
    }
    return damped_step(trace, system, damping, limb.moves, v);
}

/* Joints off the limb go toward the other root, or wait. */
static crocket_array guided_direction(const search_view *s, intent want, crocket_array from,
                                      dice *d) {
    crocket_trace *trace = s->p->trace;
    crocket_scalar one = crocket_real(trace, 1), zero = crocket_real(trace, 0);
    limb_jacobian limb = pick_limb(&s->limbs, from, want.limb);
    node root = read_node(&s->nodes, crocket_xor(want.tree, crocket_u32(trace, 1)));
    crocket_array v = with_length(trace, step_between(trace, from, root.q), by_temper(&want, pull)),
                  noise = random_direction(trace, d, s->limbs.has, v.count),
                  outward = crocket_array_new(trace, v.count);
    crocket_scalar others = crocket_cast(happens(d, 0.5), CROCKET_REAL);
    for (size_t c = 0; c < v.count; c++) {
        v.at[c] = crocket_mul_add(limb.moves.at[c], noise.at[c],
                                  crocket_mul(v.at[c], crocket_max(limb.moves.at[c], others)));
        outward.at[c] = crocket_dot(limb.columns[c].linear, want.outward);
    }
    crocket_scalar outward_length = crocket_select(want.is_outward, by_temper(&want, push), zero);
    v = scale_add(trace, with_length(trace, outward, outward_length), one,
                  with_length(trace, v, one));
    return holding_axes(s, limb, v, d);
}

/* A node of the last round may have asked to connect. The ray of its number does that. */
ray aim_ray(const search_view *s, crocket_scalar number, crocket_scalar stride, dice *d) {
    const planner *p = s->p;
    crocket_trace *trace = p->trace;
    crocket_scalar own = crocket_add(s->first_new, number);
    node asking = read_node(&s->nodes, own);
    ray r = {.connects = crocket_less(crocket_real(trace, 0), asking.lengths.reach)};
    r.connects = crocket_and(r.connects, crocket_less(own, s->count));

    intent want = draw_intent(s, d);
    crocket_scalar lure = roll_between(d, s->limbs.size / 2, s->limbs.size);
    lure = crocket_mul(lure, by_temper(&want, furthest_lure));
    node_query query = {crocket_select(r.connects,
                                       crocket_xor(asking.links.tree, crocket_u32(trace, 1)),
                                       want.tree),
                        .limb = want.limb, .q = copy_of(trace, want.sample)};
    query.by_tip = crocket_and(want.is_outward, crocket_not(r.connects));
    query.point =
        crocket_vec3_scale_add(want.outward, lure, tip_of(&s->nodes, want.tree, want.limb));
    replace_if(r.connects, query.q, asking.q);
    r.aim = nearest_node(&s->nodes, s->count, query);
    r.origin = crocket_select(r.connects, own, r.aim);

    crocket_array from = read_node(&s->nodes, r.origin).q, end = read_node(&s->nodes, r.aim).q;
    crocket_array heading = guided_direction(s, want, from, d);
    replace_if(want.is_plain, heading, step_between(trace, from, want.sample));
    replace_if(r.connects, heading, step_between(trace, from, end));
    crocket_scalar length = crocket_select(
        want.is_plain, crocket_mul(stride, crocket_real(trace, plain_strides)), stride);
    length = crocket_select(r.connects, asking.lengths.reach, length);
    r.arrives = crocket_and(r.connects, crocket_less_equal(length_of(trace, heading), length));

    r.to = scale_add(trace, with_length(trace, heading, length), crocket_real(trace, 1), from);
    r.to = clamped_to_limits(p, p->project ? p->project(p, r.to) : r.to);
    replace_if(r.arrives, r.to, end);
    return r;
}
