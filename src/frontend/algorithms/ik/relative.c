/* Targets in another frame, the base. The joints between the two are a chain of their own, which
 * has its root in the base. It is composed from there, so nothing above them rounds it. */
#include "frontend/algorithms/ik/ik.h"

#include <string.h>

const int *read_bases(crocket_trace *trace, frame_list frames) {
    size_t given = times_given(trace, "relative-to");
    if (!given)
        return NULL;
    if (given != 1 && given != (size_t)frames.count) {
        crocket_trace_fail(
            trace, CROCKET_BAD_USAGE,
            "ik_solve: give \"relative-to\" once, or once for each of the %d frames, "
            "with \"world\" for a target in the world; it is given %zu times",
            frames.count, given);
        return NULL;
    }
    const crocket_robot *robot = crocket_trace_robot(trace);
    int *bases = crocket_trace_allocate(trace, (size_t)frames.count, sizeof *bases);
    for (int f = 0; f < frames.count; f++) {
        const char *name = crocket_trace_setting(trace, "relative-to", given == 1 ? 0 : f);
        bases[f] = strcmp(name, "world") == 0 ? -1 : crocket_find_frame(trace, name);
        const crocket_link_info *link = crocket_robot_link(robot, frames.links[f]);
        if (bases[f] >= 0 && crocket_robot_link(robot, bases[f])->body == link->body)
            crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                               "ik_solve: no joint moves \"%.200s\" relative to \"%.200s\"",
                               link->name, name);
    }
    return bases;
}

bool is_relative(const ik_chain *chain, int frame) {
    return chain->bases && frame < chain->frames.count && chain->bases[frame] >= 0;
}

int body_of_base(const ik_chain *chain, int frame) {
    return is_relative(chain, frame)
               ? crocket_robot_link(crocket_trace_robot(chain->trace), chain->bases[frame])->body
               : -1;
}

joint_way way_between(crocket_trace *trace, int body, int base) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    joint_way way = {.joints = crocket_trace_allocate(
                         trace, (size_t)crocket_robot_describe(robot)->joint_count, sizeof(int))};
    int fork = body;
    for (; fork >= 0 && !carries_body(trace, fork, base);
         fork = crocket_robot_joint(robot, fork)->parent)
        way.joints[way.count++] = fork;
    way.rising = way.count;
    for (int j = fork + 1; j <= base; j++)
        if (carries_body(trace, j, base))
            way.joints[way.count++] = j;
    return way;
}

joint_way way_of(const ik_chain *chain, int frame) {
    return way_between(chain->trace, body_of_frame(chain, frame), body_of_base(chain, frame));
}

double rate_on_way(const ik_chain *chain, joint_way way, int step) {
    double multiplier =
        crocket_robot_joint(crocket_trace_robot(chain->trace), way.joints[step])->multiplier;
    return step < way.rising ? multiplier : -multiplier;
}

const crocket_transform *poses_in_base(const ik_chain *chain, int frame, crocket_array q,
                                       crocket_type type) {
    crocket_trace *trace = chain->trace;
    const crocket_robot *robot = crocket_trace_robot(trace);
    crocket_transform *poses = new_poses(trace);
    poses[body_of_base(chain, frame)] =
        cast_transform(trace, inverse_of(crocket_link_placement(trace, chain->bases[frame])), type);
    joint_way way = way_of(chain, frame);
    for (int step = way.count - 1; step >= 0; step--) {
        int j = way.joints[step], parent = crocket_robot_joint(robot, j)->parent;
        joint_pose own = pose_of_joint(chain, j, q, type);
        if (step < way.rising)
            poses[j] = after_joint(poses[parent], own);
        else
            poses[parent] =
                after_joint(poses[j], (joint_pose){inverse_of(own.motion), inverse_of(own.fixed)});
    }
    return poses;
}

static crocket_motion *columns_in_base(const ik_chain *chain, joint_way way,
                                       const crocket_transform *poses, crocket_vec3 point) {
    crocket_motion *columns = zero_columns(chain, point.at[0]);
    for (int step = 0; step < way.count; step++) {
        int j = way.joints[step];
        crocket_motion *sum = &columns[chain->places[j]];
        *sum = crocket_motion_scale_add(motion_by_joint(chain, poses, j, point),
                                        crocket_like(point.at[0], rate_on_way(chain, way, step)),
                                        *sum);
    }
    return columns;
}

/* Slides, and so floating joints, can take the way far from both of its ends. */
static crocket_scalar extent_of_way(const ik_chain *chain, joint_way way,
                                    const crocket_transform *poses, crocket_scalar extent) {
    for (int step = 0; step < way.count; step++) {
        int j = way.joints[step];
        const crocket_joint_info *joint = crocket_robot_joint(crocket_trace_robot(chain->trace), j);
        if (joint->type == CROCKET_PRISMATIC)
            extent = largest_entry(poses[joint->parent].translation,
                                   largest_entry(poses[j].translation, extent));
    }
    return extent;
}

frame_error relative_error(const ik_chain *chain, int frame, ik_target target, crocket_array q,
                           crocket_type type) {
    crocket_trace *trace = chain->trace;
    const crocket_transform *poses = poses_in_base(chain, frame, q, type);
    joint_way way = way_of(chain, frame);
    frame_error e = error_of_pose(chain, frame, poses, target, type);
    crocket_vec3 in_body =
        cast_transform(trace, crocket_link_placement(trace, chain->frames.links[frame]), type)
            .translation;
    e.columns = columns_in_base(chain, way, poses,
                                place_point(poses[body_of_frame(chain, frame)], in_body));
    e.extent = extent_of_way(chain, way, poses, crocket_constant(trace, type, 0));
    return e;
}
