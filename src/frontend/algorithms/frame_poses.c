/* Forward kinematics: the world poses of chosen frames. */
#include "frontend/algorithms/algorithms.h"

#include <string.h>

frame_list chosen_frames(crocket_trace *trace) {
    int named = 0;
    while (crocket_trace_setting(trace, "frame", named))
        named++;
    frame_list frames;
    frames.count = named ? named : crocket_robot_describe(crocket_trace_robot(trace))->link_count;
    frames.links = crocket_trace_allocate(trace, (size_t)frames.count, sizeof *frames.links);
    for (int f = 0; f < frames.count; f++)
        frames.links[f] =
            named ? crocket_find_frame(trace, crocket_trace_setting(trace, "frame", f)) : f;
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

static bool wants_quaternions(crocket_trace *trace) {
    const char *format = crocket_trace_setting(trace, "rotation", 0);
    if (format && strcmp(format, "matrix") != 0 && strcmp(format, "quaternion") != 0)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "the rotation is matrix or quaternion, not \"%.200s\"", format);
    return format && strcmp(format, "quaternion") == 0;
}

void output_poses(crocket_trace *trace, const char *name, crocket_transform body_poses,
                  frame_list frames, bool may_be_single) {
    bool as_quaternions = wants_quaternions(trace);
    size_t count = (size_t)frames.count, width = as_quaternions ? 7 : 12;
    crocket_array poses = crocket_array_new(trace, count * width);
    for (size_t f = 0; f < count; f++) {
        crocket_transform pose = link_pose(trace, body_poses, frames.links[f]);
        crocket_scalar *numbers = poses.at + f * width;
        if (as_quaternions) {
            crocket_quaternion turn = crocket_rotation_quaternion(pose.rotation);
            memcpy(numbers, &turn, sizeof turn);
            memcpy(numbers + 4, &pose.translation, sizeof pose.translation);
        } else {
            memcpy(numbers, &pose, sizeof pose);
        }
    }
    if (may_be_single && count == 1)
        crocket_output(trace, name, poses);
    else
        crocket_shaped_output(trace, name, (crocket_shape){.rank = 2, .extent = {count, width}},
                              poses);
}

void trace_frame_poses(crocket_trace *trace, void *context) {
    (void)context;
    crocket_body body = crocket_bodies(trace, crocket_configuration_input(trace, "q"));
    output_poses(trace, "poses", world_poses(trace, body), chosen_frames(trace), false);
}
