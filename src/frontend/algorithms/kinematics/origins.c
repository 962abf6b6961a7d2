/* The setting `origin-joint`, and the input `origins`. */
#include "frontend/algorithms/algorithms.h"

#include "frontend/trace/origins.h"

#include <string.h>

enum { ORIGIN_WIDTH = 7 };

/* Here a joint's name goes before a link's. */
static int link_after_joint(crocket_trace *trace, const char *name) {
    const crocket_link_info *link;
    for (int l = 0; (link = crocket_robot_link(crocket_trace_robot(trace), l)); l++)
        if (link->joint_name && strcmp(link->joint_name, name) == 0)
            return l;
    return crocket_find_frame(trace, name);
}

static frame_list named_links(crocket_trace *trace) {
    frame_list all = {.count = (int)times_given(trace, "origin-joint")};
    all.links = crocket_trace_allocate(trace, (size_t)all.count, sizeof *all.links);
    for (int i = 0; i < all.count && !crocket_trace_failed(trace); i++) {
        const char *name = crocket_trace_setting(trace, "origin-joint", i);
        all.links[i] = link_after_joint(trace, name);
        for (int earlier = 0; earlier < i; earlier++)
            if (all.links[earlier] == all.links[i])
                crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                                   "origin-joint: \"%.200s\" is given twice", name);
    }
    return all;
}

static crocket_array declare_origins(crocket_trace *trace, frame_list named) {
    size_t count = (size_t)named.count;
    double *typical = crocket_trace_allocate(trace, count * ORIGIN_WIDTH, sizeof *typical);
    for (size_t i = 0; i < count; i++)
        memcpy(typical + i * ORIGIN_WIDTH,
               crocket_robot_link(crocket_trace_robot(trace), named.links[i])->origin,
               ORIGIN_WIDTH * sizeof *typical);
    return shaped_input(trace, "origins", CROCKET_REAL,
                        (crocket_shape){.rank = 2, .extent = {count, ORIGIN_WIDTH}},
                        (crocket_samples){typical, 1});
}

crocket_array read_origins(crocket_trace *trace) {
    frame_list named = named_links(trace);
    if (!named.count)
        return (crocket_array){0};
    crocket_array numbers = declare_origins(trace, named);
    const quaternion_pose *poses = (const quaternion_pose *)numbers.at;
    crocket_transform *given = crocket_trace_allocate(trace, (size_t)named.count, sizeof *given);
    const crocket_transform **by_link = crocket_trace_allocate(
        trace, (size_t)crocket_robot_describe(crocket_trace_robot(trace))->link_count,
        sizeof(void *));
    for (int i = 0; i < named.count; i++) {
        given[i] =
            (crocket_transform){poses[i].position, crocket_quaternion_rotation(poses[i].rotation)};
        by_link[named.links[i]] = &given[i];
    }
    replace_origins(trace, by_link);
    return numbers;
}

crocket_body bodies_of_inputs(crocket_trace *trace) {
    crocket_array q = crocket_configuration_input(trace, "q");
    read_origins(trace);
    return crocket_bodies(trace, q);
}
