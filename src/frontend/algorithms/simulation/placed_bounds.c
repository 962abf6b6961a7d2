/* Where frames, bundles and their bounds are in a step, and whether two bounds meet. */
#include "frontend/algorithms/simulation/pairs.h"

/* ---- Frames ---- */

void store_frame(const contact_search *search, int frame) {
    crocket_array parts = CROCKET_ALL(search->poses[frame]);
    for (uint32_t i = 0; i < parts.count; i++)
        crocket_write(search->frames, crocket_u32(search->trace, (uint32_t)frame),
                      crocket_u32(search->trace, i), parts.at[i]);
}

crocket_transform pose_of_frame(const contact_search *search, crocket_scalar frame) {
    double known;
    if (crocket_is_known(frame, &known))
        return search->poses[(int)known];
    crocket_transform x;
    crocket_array parts = CROCKET_ALL(x);
    for (uint32_t i = 0; i < parts.count; i++)
        parts.at[i] = crocket_read(search->frames, frame, crocket_u32(search->trace, i));
    return x;
}

traced_capsule placed_capsule(crocket_transform x, traced_capsule capsule) {
    capsule.center = place_point(x, capsule.center);
    capsule.axis = crocket_mat3_apply(x.rotation, capsule.axis);
    return capsule;
}

static crocket_transform seen_from_frame(crocket_transform frame, crocket_transform x) {
    crocket_mat3 back = crocket_transpose(frame.rotation);
    return (crocket_transform){crocket_mat3_apply(back, vec3_sub(x.translation, frame.translation)),
                               crocket_mat3_mul(back, x.rotation)};
}

/* ---- Bundles ---- */

placed_bundle place_bundle(const contact_search *search, const tiling *t, crocket_scalar index) {
    ball_bound *balls = TRACE_NEW(search->trace, ball_bound, t->bundle_count);
    int *frames = TRACE_NEW(search->trace, int, t->bundle_count);
    for (int b = 0; b < t->bundle_count; b++)
        balls[b] = t->bundles[b].ball, frames[b] = t->bundles[b].frame;
    placed_bundle placed = {
        .frame = pose_of_frame(search, pick_number(search->trace, frames, t->bundle_count, index))};
    look_up_row(search->trace, balls, t->bundle_count, index, CROCKET_ALL(placed.ball));
    placed.ball.center = place_point(placed.frame, placed.ball.center);
    return placed;
}

traced_capsule capsule_in_bundle(const contact_search *search, const tiling *t,
                                 crocket_scalar index, crocket_scalar place) {
    int count = t->bundle_count * (WHOLE_BUNDLE + 1);
    capsule_bound *bounds = TRACE_NEW(search->trace, capsule_bound, count);
    for (int i = 0; i < count; i++) {
        const bundle *b = &t->bundles[i / (WHOLE_BUNDLE + 1)];
        int own = i % (WHOLE_BUNDLE + 1);
        bounds[i] = own == WHOLE_BUNDLE ? b->capsule : search->plan->shapes[b->shapes[own]].capsule;
    }
    traced_capsule capsule;
    look_up_row(search->trace, bounds, count,
                crocket_add(times(at_most(index, t->bundle_count - 1), WHOLE_BUNDLE + 1), place),
                CROCKET_ALL(capsule));
    return capsule;
}

/* ---- The tests of two bounds ---- */

crocket_scalar is_shorter(crocket_vec3 v, crocket_scalar length) {
    return crocket_less_equal(crocket_dot(v, v), crocket_mul(length, length));
}

/* The nearest point of the first line is clamped, and then each core's nearest point to the other's
 * is taken. Cores within 2e-3 rad of parallel may be that part of their length nearer than this. */
crocket_scalar capsules_meet(traced_capsule a, traced_capsule b) {
    crocket_vec3 apart = vec3_sub(b.center, a.center);
    crocket_scalar cosine = crocket_dot(a.axis, b.axis), u = crocket_dot(a.axis, apart),
                   v = crocket_neg(crocket_dot(b.axis, apart));
    crocket_scalar sine2 = crocket_mul_add(crocket_neg(cosine), cosine, crocket_like(u, 1));
    crocket_scalar s =
        crocket_mul(crocket_mul_add(cosine, v, u), crocket_reciprocal(at_least(sine2, 4e-6)));
    crocket_scalar t = within(crocket_mul_add(cosine, within(s, a.half_length), v), b.half_length);
    s = within(crocket_mul_add(cosine, t, u), a.half_length);
    apart =
        crocket_vec3_scale_add(b.axis, t, crocket_vec3_scale_add(a.axis, crocket_neg(s), apart));
    return is_shorter(apart, crocket_add(a.radius, b.radius));
}

/* Whether no face of the first box has the second wholly beyond it. */
static crocket_scalar reaches_faces(crocket_vec3 half, traced_box other) {
    crocket_scalar most = crocket_like(half.at[0], -1);
    for (int i = 0; i < 3; i++) {
        crocket_scalar gap = crocket_sub(crocket_abs(other.pose.translation.at[i]), half.at[i]);
        for (int j = 0; j < 3; j++)
            gap = crocket_mul_add(crocket_abs(other.pose.rotation.column[j].at[i]),
                                  crocket_neg(other.half.at[j]), gap);
        most = crocket_max(most, gap);
    }
    return crocket_less_equal(most, crocket_like(most, 0));
}

crocket_scalar boxes_may_meet(traced_box a, traced_box b) {
    b.pose = seen_from_frame(a.pose, b.pose);
    a.pose = inverse_of(b.pose);
    crocket_scalar first = reaches_faces(a.half, b);
    return crocket_and(first, reaches_faces(b.half, a));
}
