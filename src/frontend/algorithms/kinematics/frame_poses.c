/* Forward kinematics: the world poses of chosen frames. */
#include "frontend/algorithms/algorithms.h"

#include <string.h>

frame_list frames_named(crocket_trace *trace, const char *key) {
    frame_list frames = {.count = (int)times_given(trace, key)};
    frames.links = crocket_trace_allocate(trace, (size_t)frames.count, sizeof *frames.links);
    for (int f = 0; f < frames.count; f++)
        frames.links[f] = crocket_find_frame(trace, crocket_trace_setting(trace, key, f));
    return frames;
}

frame_list chosen_frames(crocket_trace *trace) {
    frame_list frames = frames_named(trace, "frame");
    if (frames.count)
        return frames;
    frames.count = crocket_robot_describe(crocket_trace_robot(trace))->link_count;
    frames.links = crocket_trace_allocate(trace, (size_t)frames.count, sizeof *frames.links);
    for (int f = 0; f < frames.count; f++)
        frames.links[f] = f;
    return frames;
}

crocket_transform link_pose(crocket_trace *trace, crocket_transform body_poses, int link) {
    int body = crocket_robot_link(crocket_trace_robot(trace), link)->body;
    crocket_transform placement = crocket_link_placement(trace, link);
    if (body < 0)
        return placement;
    crocket_take_item(CROCKET_ALL(body_poses), body);
    return crocket_transform_mul(body_poses, placement);
}

/* Fields over the frames. */
static crocket_transform frame_poses(crocket_trace *trace, crocket_transform body_poses,
                                     frame_list frames) {
    size_t count = (size_t)frames.count;
    int *bodies = crocket_trace_allocate(trace, count, sizeof *bodies);
    crocket_transform *placements = crocket_trace_allocate(trace, count, sizeof *placements);
    for (size_t f = 0; f < count; f++) {
        bodies[f] = crocket_robot_link(crocket_trace_robot(trace), frames.links[f])->body;
        placements[f] = crocket_link_placement(trace, frames.links[f]);
    }
    crocket_domain domain = crocket_domain_new(trace, count, NULL, bodies);
    crocket_transform placement;
    crocket_fields(domain, crocket_array_view(placements, count * sizeof *placements),
                   CROCKET_ALL(placement));
    if (!crocket_robot_joint(crocket_trace_robot(trace), 0))
        return placement;

    crocket_take(CROCKET_ALL(body_poses), index_field(trace, domain, bodies, frames.count));
    return select_transform(lacks_index(trace, domain, bodies, frames.count), placement,
                            crocket_transform_mul(body_poses, placement));
}

void output_poses(crocket_trace *trace, const char *name, crocket_transform body_poses,
                  frame_list frames, bool may_be_single) {
    crocket_transform pose = frame_poses(trace, body_poses, frames);
    struct {
        crocket_quaternion rotation;
        crocket_vec3 translation;
    } compact = {.translation = pose.translation};
    crocket_array numbers = CROCKET_ALL(pose);
    if (chooses_other(trace, "rotation", "matrix", "quaternion")) {
        compact.rotation = crocket_rotation_quaternion(pose.rotation);
        numbers = CROCKET_ALL(compact);
    }

    size_t count = (size_t)frames.count, width = numbers.count;
    crocket_array poses = crocket_array_new(trace, count * width);
    for (size_t f = 0; f < count; f++) {
        memcpy(poses.at + f * width, numbers.at, width * sizeof *numbers.at);
        crocket_take_item((crocket_array){poses.at + f * width, width}, (int)f);
    }
    if (may_be_single && count == 1)
        crocket_output(trace, name, poses);
    else
        crocket_shaped_output(trace, name, (crocket_shape){.rank = 2, .extent = {count, width}},
                              poses);
}

static void trace_frame_poses(crocket_trace *trace, pose_method *method) {
    crocket_body body = bodies_of_inputs(trace);
    output_poses(trace, "poses", method(trace, body), chosen_frames(trace), false);
}

void trace_frame_poses_world(crocket_trace *trace, void *context) {
    (void)context;
    trace_frame_poses(trace, world_poses);
}

void trace_frame_poses_parallel(crocket_trace *trace, void *context) {
    (void)context;
    trace_frame_poses(trace, world_poses_in_parallel);
}
