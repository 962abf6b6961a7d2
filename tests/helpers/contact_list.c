#include "helpers/contact_list.h"

#include "frontend/algorithms/simulation/pairs.h"
#include "frontend/algorithms/simulation/ports.h"
#include "util/hash.h"

#include <math.h>

static crocket_scalar collide_every_pair(const kinematics *at) {
    const collision_plan *plan = at->sim->collisions;
    crocket_trace *trace = at->sim->trace;
    uint32_t words = (uint32_t)words_for(plan->listed.count);
    contact_search search = {trace,
                             at->sim,
                             plan,
                             TRACE_NEW(trace, crocket_transform, plan->frame_count),
                             crocket_matrix_new(trace, CROCKET_REAL, (size_t)plan->frame_count, 12),
                             .marks = crocket_matrix_new(trace, CROCKET_U32, words, 1)};
    for (int f = 0; f < plan->frame_count; f++) {
        search.poses[f] = world_pose(at, plan->frame_bodies[f], &identity_pose);
        store_frame(&search, f);
    }
    set_words(trace, search.marks, repeated(trace, crocket_u32(trace, UINT32_MAX), words));
    return collide_marked(&search, 0, plan->listed.count, crocket_u32(trace, 0));
}

static void write_row(crocket_matrix rows, crocket_scalar number, touch at,
                      contact_material material) {
    struct {
        crocket_scalar geoms[2];
        touch touch;
    } row = {.touch = at};
    for (int side = 0; side < 2; side++)
        row.geoms[side] = crocket_cast(material.geoms[side], CROCKET_REAL);
    for (uint32_t i = 0; i < LISTED_WIDTH; i++)
        crocket_write(rows, number, crocket_like(number, i), CROCKET_ALL(row).at[i]);
}

/* Gives how many rows there are. With "slots-too", the slots that touch follow the list. */
static crocket_scalar output_list(const simulator *sim, found_contacts found) {
    crocket_trace *trace = sim->trace;
    crocket_matrix rows =
        crocket_matrix_new(trace, CROCKET_REAL, (size_t)bounds_of_list(sim).capacity, LISTED_WIDTH);
    crocket_scalar count = found.listed_count, number = crocket_each(count), pair;
    touch at = listed_touch(sim, number, &pair);
    write_row(rows, number, at, material_of_listed(sim, pair));
    crocket_each_end(trace);
    for (int i = 0; crocket_trace_switch(trace, "slots-too") && i < found.slot_count; i++) {
        contact_material material = material_of_slot(sim, found.slots[i].pair);
        write_row(rows, count, found.slots[i].touch, material);
        crocket_scalar touches = crocket_less_equal(found.slots[i].touch.distance,
                                                    crocket_add(material.margin, material.gap));
        count = crocket_add(count, crocket_cast(touches, CROCKET_U32));
    }
    crocket_matrix_output(trace, "listed", rows);
    return count;
}

static void output_real(crocket_trace *trace, const char *name, crocket_scalar value) {
    value = crocket_cast(value, CROCKET_REAL);
    crocket_output(trace, name, CROCKET_ALL(value));
}

void trace_contact_list(crocket_trace *trace, void *context) {
    (void)context;
    const mechanism *model = robot_mechanism(crocket_trace_robot(trace));
    if (model->refusal) {
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED, "%s", model->refusal);
        return;
    }
    crocket_array qpos = crocket_input(trace, "qpos", (size_t)model->nq);
    simulator sim = {trace, model, .parameters = file_parameters(trace, model)};
    sim.collisions = plan_collisions(&sim);
    kinematics at =
        move_bodies(&sim, qpos, crocket_zeros(trace, (size_t)model->nv), &(world_inputs){0});
    found_contacts found = find_contacts(&at);
    if (crocket_trace_switch(trace, "every-pair"))
        found.listed_count = collide_every_pair(&at);
    output_real(trace, "count", output_list(&sim, found));
    output_real(trace, "overflowed", found.has_overflowed);
    output_real(trace, "valid", scene_is_valid(&sim));
}

static double distance_between(const double a[3], const double b[3]) {
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

double excess_over_bounds(uint64_t seed) {
    enum { COUNT = 6 };
    ball_bound balls[COUNT];
    double axis[3], most = -INFINITY;
    for (int i = 0; i < 3 * COUNT; i++) {
        balls[i / 3].center[i % 3] = random_between(&seed, 0, 1);
        balls[i / 3].radius = random_between(&seed, 0, 0.3);
        axis[i % 3] = random_between(&seed, -1, 1);
    }
    normalize(axis, 3);
    ball_bound whole = ball_about(balls, COUNT);
    capsule_bound c = capsule_about(balls, COUNT, axis);
    for (const ball_bound *b = balls; b < balls + COUNT; b++) {
        double along = 0, nearest[3];
        for (int i = 0; i < 3; i++)
            along += c.axis[i] * (b->center[i] - c.center[i]);
        for (int i = 0; i < 3; i++)
            nearest[i] = c.center[i] + c.axis[i] * fmin(fmax(along, -c.half_length), c.half_length);
        most = fmax(most, distance_between(b->center, nearest) + b->radius - c.radius);
        most = fmax(most, distance_between(b->center, whole.center) + b->radius - whole.radius);
    }
    return most;
}
