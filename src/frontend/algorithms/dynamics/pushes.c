/* External forces, from their input to fields over the joints. */
#include "frontend/algorithms/dynamics/dynamics.h"

enum { PUSH_WIDTH = 6 };

static push_list new_pushes(crocket_trace *trace, int count) {
    return (push_list){count, crocket_trace_allocate(trace, (size_t)count, sizeof(int)),
                       crocket_trace_allocate(trace, (size_t)count, sizeof(push))};
}

crocket_port declare_pushes(crocket_trace *trace, size_t steps) {
    size_t frames = times_given(trace, "force-frame");
    crocket_shape once = {.rank = 2, .extent = {frames, PUSH_WIDTH}},
                  by_step = {.rank = 3, .extent = {steps, frames, PUSH_WIDTH}};
    return frames ? crocket_declare(trace, "f_ext", CROCKET_INPUT, CROCKET_REAL,
                                    steps ? by_step : once)
                  : (crocket_port){0};
}

push_list load_pushes(crocket_trace *trace, crocket_port port, crocket_scalar step) {
    frame_list frames = frames_named(trace, "force-frame");
    push_list pushes = new_pushes(trace, frames.count);
    crocket_scalar stride = crocket_u32(trace, PUSH_WIDTH * (uint32_t)frames.count);
    for (int f = 0; f < frames.count; f++) {
        push *own = &pushes.at[f];
        pushes.bodies[f] = crocket_robot_link(crocket_trace_robot(trace), frames.links[f])->body;
        own->point = crocket_link_placement(trace, frames.links[f]).translation;
        for (int i = 0; i < PUSH_WIDTH; i++)
            (i < 3 ? own->force.linear.at : own->force.angular.at)[i % 3] = crocket_load(
                port,
                crocket_mul_add(step, stride, crocket_u32(trace, (uint32_t)(PUSH_WIDTH * f + i))));
    }
    return pushes;
}

bool push_layer(crocket_trace *trace, push_list pushes, int place, push *layer) {
    size_t joints = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->joint_count;
    int *seen = crocket_trace_allocate(trace, joints, sizeof *seen), found = 0;
    crocket_array records =
        crocket_zeros(trace, pushes.count ? joints * CROCKET_ALL(*layer).count : 0);
    for (int i = 0; i < pushes.count; i++)
        if (pushes.bodies[i] >= 0 && seen[pushes.bodies[i]]++ == place) {
            ((push *)records.at)[pushes.bodies[i]] = pushes.at[i];
            found++;
        }
    if (found)
        crocket_fields(crocket_joints(trace), records, CROCKET_ALL(*layer));
    return found;
}

static crocket_force less_push(crocket_force forces, crocket_vec3 point, crocket_force f) {
    crocket_vec3 against = crocket_vec3_neg(f.linear);
    forces.angular = crocket_cross_add(
        point, against, crocket_vec3_add(forces.angular, crocket_vec3_neg(f.angular)));
    forces.linear = crocket_vec3_add(forces.linear, against);
    return forces;
}

crocket_force less_placed_pushes(crocket_trace *trace, crocket_force forces, push_list pushes,
                                 crocket_transform poses) {
    push layer;
    for (int place = 0; push_layer(trace, pushes, place, &layer); place++)
        forces = less_push(forces, place_point(poses, layer.point), layer.force);
    return forces;
}

crocket_force less_own_pushes(crocket_trace *trace, crocket_force forces, push_list pushes,
                              crocket_body body) {
    if (!pushes.count)
        return forces;
    crocket_mat3 to_body = crocket_transpose(world_poses(trace, body).rotation);
    push layer;
    for (int place = 0; push_layer(trace, pushes, place, &layer); place++)
        forces = less_push(forces, layer.point,
                           (crocket_force){crocket_mat3_apply(to_body, layer.force.angular),
                                           crocket_mat3_apply(to_body, layer.force.linear)});
    return forces;
}
