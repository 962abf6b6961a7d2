/* Whether a configuration is free. Bounds around clusters of spheres rule most pairs out, squared
 * distances decide the rest, and the first hit ends the work. */
#include "frontend/algorithms/collision/hits.h"

crocket_scalar collides(const collision_model *model, crocket_array q) {
    posture at = at_rest(model, q);
    verdict found = no_hit(model->trace);
    found.hit = crocket_not(crocket_and(model->is_valid, is_valid_configuration(model->trace, q)));
    found = hits_itself(&at, hits_scene(&at, model->scene, found));
    return hits_assets(&at, model->scene, found).hit; /* last, since it costs the most */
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
