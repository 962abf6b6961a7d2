/* A held object may rest on its support at an end of a motion. On the straight line that leads away
 * from that end it keeps no margin from the scene, and counts as smaller by a tolerance, so that it
 * may touch. Everywhere else it is checked as the robot is. */
#include "frontend/algorithms/planning/planning.h"

#include <string.h>

bool is_holding(const crocket_trace *trace) {
    return is_given(trace, "attach");
}

void read_rest_tolerance(planner *p) {
    if (!is_holding(p->trace) && is_given(p->trace, "rest-tol"))
        crocket_trace_fail(p->trace, CROCKET_BAD_USAGE, "\"rest-tol\" goes with \"attach\"");
    p->rest_tolerance = read_real(p->trace, "rest-tol", "rest_tol", 2e-4);
    p->is_valid = crocket_and(p->is_valid, is_length(p->rest_tolerance));
}

static void *duplicate(crocket_trace *trace, const void *items, int count, size_t size) {
    return memcpy(crocket_trace_allocate(trace, (size_t)count, size), items, (size_t)count * size);
}

static crocket_scalar shortened(crocket_scalar length, crocket_scalar by) {
    return crocket_max(crocket_sub(length, by), crocket_like(by, 0));
}

/* Its rounding goes first. */
static obstacle *shrunk(crocket_trace *trace, const obstacle *given, crocket_scalar by) {
    obstacle *shape = duplicate(trace, given, 1, sizeof *shape);
    for (int i = 0; i < 3; i++)
        shape->half_extents.at[i] =
            shortened(shape->half_extents.at[i], shortened(by, given->rounding));
    shape->rounding = shortened(given->rounding, by);
    return shape;
}

collision_model held_objects(const collision_model *model, crocket_scalar may_rest,
                             crocket_scalar tolerance) {
    crocket_trace *trace = model->trace;
    collision_model held = *model;
    held.balls = duplicate(trace, model->balls, model->ball_count, sizeof(ball));
    held.clusters = duplicate(trace, model->clusters, model->cluster_count, sizeof(cluster));
    held.scene_margin = unless(may_rest, model->scene_margin);
    crocket_scalar by = unless(crocket_not(may_rest), tolerance);
    FOR_EACH_CLUSTER (c, &held) {
        c->ignores_scene |= c->grip == NOT_HELD;
        if (c->grip == NOT_HELD)
            continue;
        if (c->shape)
            c->shape = shrunk(trace, c->shape, by);
        else
            for (ball *b = held.balls + c->first; b < held.balls + c->first + c->count; b++)
                b->radius = shortened(b->radius, by);
    }
    thicken(&held);
    return held;
}

/* The first of two checks that passes: without resting, and with it. */
end_state examine_end(const planner *p, crocket_array q) {
    crocket_scalar round = crocket_map(crocket_u32(p->trace, 1 + is_holding(p->trace)));
    verdict found = check_piece(p, (piece){q, .may_rest = crocket_cast(round, CROCKET_BOOL)});
    crocket_scalar is_free = crocket_reduce_any(crocket_not(found.doubt), CROCKET_ALL(round));
    return (end_state){is_free, crocket_cast(round, CROCKET_BOOL)};
}
