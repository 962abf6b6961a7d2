/* Whether a cluster hits one obstacle. The obstacle moves into the body's frame, where the robot's
 * own spheres are constants. */
#include "frontend/algorithms/collision/hits.h"

enum { STRIDE = 2 }; /* balls in each round of a loop, whose instructions can then overlap */

static clearance ball_clearance(const posture *at, ball own, encounter with) {
    obstacle o = with.other;
    crocket_scalar reach = reach_of(own, crocket_add(o.rounding, with.margin));
    if (!at->bounds) {
        crocket_scalar sign = clearance_sign(o, own.center, reach);
        return (clearance){sign, sign};
    }
    crocket_vec3 local = place_point(o.to_local, own.center);
    crocket_motion twist = crocket_motion_transform_mul(o.to_local, with.twist);
    return clearance_of(at, gap_to(o, local), velocity_at(twist, local), reach, with.drift);
}

verdict spheres_hit(const posture *at, crocket_scalar first, crocket_scalar count, encounter with) {
    const collision_model *model = at->model;
    crocket_trace *trace = model->trace;
    clearance least = {crocket_real(trace, 0), crocket_real(trace, 0)};
    double begin, size;
    if (crocket_is_known(first, &begin) && crocket_is_known(count, &size)) {
        for (int b = (int)begin; b < (int)(begin + size); b++)
            least = lesser(least, ball_clearance(at, model->balls[b], with));
    } else {
        crocket_scalar steps = divided_up(count, crocket_u32(trace, STRIDE)),
                       last = crocket_sub(crocket_add(first, count), crocket_u32(trace, 1));
        crocket_scalar index = crocket_mul_add(crocket_loop(steps, CROCKET_ALL(least)),
                                               crocket_u32(trace, STRIDE), first);
        for (uint32_t i = 0; i < STRIDE; i++) {
            ball own = ball_at(model, crocket_min(crocket_add(index, crocket_u32(trace, i)), last));
            least = lesser(least, ball_clearance(at, own, with));
        }
        crocket_loop_end(trace, CROCKET_ALL(least));
    }
    verdict found = verdict_of(least);
    if (at->bounds) /* at rest, clearance_sign sees to an obstacle that fills all space */
        found.hit = crocket_or(found.hit, crocket_not(crocket_is_finite(with.other.rounding)));
    return found;
}

/* Each test is turned so that a NaN fails it. */
static verdict shape_hits(const posture *at, const cluster *own, encounter with,
                          crocket_scalar is_near) {
    crocket_trace *trace = at->model->trace;
    verdict found = no_hit(trace);
    crocket_if(is_near, CROCKET_ALL(found));
    shape_pair pair = pair_shapes(*own->shape, with.other);
    crocket_scalar needed =
        crocket_add(crocket_add(own->shape->rounding, with.other.rounding), with.margin);
    crocket_scalar travel =
        crocket_mul_add(vec3_length(with.twist.angular), own->bound.radius,
                        vec3_length(velocity_at(with.twist, own->bound.center)));
    crocket_scalar throughout = crocket_add(needed, with.drift);
    separation apart = separate(trace, pair, crocket_add(throughout, travel));
    crocket_motion twist = crocket_motion_transform_mul(pair.shapes[1].to_local, with.twist);
    found.hit = crocket_not(crocket_less_equal(needed, apart.gap));
    found.doubt = crocket_not(crocket_less_equal(throughout, swept_gap(pair, apart.normal, twist)));
    crocket_if_end(trace, CROCKET_ALL(found));
    return found;
}

verdict hits_obstacle(const posture *at, const cluster *own, encounter with,
                      crocket_scalar is_near) {
    crocket_trace *trace = at->model->trace;
    if (own->shape)
        return shape_hits(at, own, with, is_near);
    return spheres_hit(at, crocket_u32(trace, (uint32_t)own->first),
                       unless(crocket_not(is_near), crocket_u32(trace, (uint32_t)own->count)),
                       with);
}
