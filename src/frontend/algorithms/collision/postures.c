/* Where the robot's bodies are for a check, and on an edge how they move. */
#include "frontend/algorithms/collision/hits.h"

posture at_rest(const collision_model *model, crocket_array q) {
    crocket_trace *trace = model->trace;
    return (posture){model, poses_on_demand(trace, crocket_bodies(trace, q)), zero_twists(trace),
                     .half = crocket_real(trace, 0)};
}

posture on_edge(const collision_model *model, const edge *line, const motion_bounds *bounds,
                crocket_scalar t, crocket_scalar half) {
    crocket_array q = configuration_at(line, t);
    crocket_body bodies = crocket_bodies(model->trace, q);
    return (posture){model, poses_on_demand(model->trace, bodies),
                     body_twists(line, bodies, q, half), bounds, .half = half};
}

body_state pick_state(const posture *at, crocket_scalar body) {
    body_state picked = {.twist = at->twists[-1]};
    pick_for_body(at->model, at->poses - 1, body, CROCKET_ALL(picked.pose));
    if (at->bounds)
        pick_for_body(at->model, at->twists - 1, body, CROCKET_ALL(picked.twist));
    return picked;
}

body_state relative_to(body_state frame, body_state body) {
    crocket_transform pose = crocket_transform_mul(inverse_of(frame.pose), body.pose);
    return (body_state){
        pose, crocket_motion_scale_add(frame.twist, crocket_like(pose.translation.at[0], -1),
                                       crocket_motion_transform_mul(pose, body.twist))};
}

/* a h^2 / 2 */
crocket_scalar drift_of(const posture *at, int body, int frame) {
    if (!at->bounds)
        return crocket_like(at->half, 0);
    return crocket_mul(acceleration_bound(at->bounds, body, frame),
                       crocket_mul(crocket_mul(at->half, at->half), crocket_like(at->half, 0.5)));
}
