/* The world positions of the collision spheres. */
#include "frontend/algorithms/algorithms.h"

static void trace_sphere_centers(crocket_trace *trace, pose_method *method) {
    crocket_body body = bodies_of_inputs(trace);
    sphere_list spheres = robot_spheres(trace);
    size_t count = (size_t)spheres.count;
    crocket_vec3 *centers = crocket_trace_allocate(trace, count, sizeof *centers);
    crocket_domain domain;
    crocket_vec3 field = sphere_center_field(trace, method(trace, body), spheres, &domain);
    for (int s = 0; s < spheres.count; s++) {
        centers[s] = field;
        crocket_take_item(CROCKET_ALL(centers[s]), s);
    }
    crocket_shaped_output(trace, "centers", (crocket_shape){.rank = 2, .extent = {count, 3}},
                          crocket_array_view(centers, count * sizeof *centers));
}

void trace_sphere_centers_world(crocket_trace *trace, void *context) {
    (void)context;
    trace_sphere_centers(trace, world_poses);
}

void trace_sphere_centers_parallel(crocket_trace *trace, void *context) {
    (void)context;
    trace_sphere_centers(trace, world_poses_in_parallel);
}
