/* Whether a configuration is free. Bounds around clusters of spheres rule most pairs out, squared
 * distances decide the rest, and the first hit ends the work. */
#include "frontend/algorithms/hits.h"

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
                     body_twists(line, bodies, q, half), bounds, half};
}

/* a h^2 / 2 */
crocket_scalar drift_of(const posture *at, int body, int frame) {
    if (!at->bounds)
        return crocket_like(at->half, 0);
    return crocket_mul(acceleration_bound(at->bounds, body, frame),
                       crocket_mul(crocket_mul(at->half, at->half), crocket_like(at->half, 0.5)));
}

crocket_scalar collides(const collision_model *model, crocket_array q) {
    posture at = at_rest(model, q);
    verdict found = no_hit(model->trace);
    found.hit = crocket_not(crocket_and(model->is_valid, is_valid_configuration(model->trace, q)));
    return hits_itself(&at, hits_scene(&at, model->scene, found)).hit;
}

void output_free(crocket_trace *trace, crocket_scalar is_free) {
    crocket_store(crocket_declare(trace, "free", CROCKET_OUTPUT, CROCKET_U32, (crocket_shape){0}),
                  crocket_u32(trace, 0), crocket_cast(is_free, CROCKET_U32));
}

void trace_collision_check(crocket_trace *trace, void *context) {
    (void)context;
    crocket_array q = crocket_configuration_input(trace, "q");
    collision_model model = read_checked_model(trace);
    read_margins(&model);
    output_free(trace, crocket_not(collides(&model, q)));
}
