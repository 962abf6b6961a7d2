/* The robot's collision spheres, for the algorithms that use them. */
#include "frontend/algorithms/algorithms.h"

crocket_vec3 place_point(crocket_transform pose, crocket_vec3 point) {
    return crocket_mat3_apply_add(pose.rotation, point, pose.translation);
}

static void refuse_shape(crocket_trace *trace, const crocket_collider_info *shape) {
    const char *link = crocket_robot_link(crocket_trace_robot(trace), shape->link)->name;
    if (shape->problem)
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED, "%s", shape->problem);
    crocket_trace_fail(
        trace, CROCKET_UNSUPPORTED,
        "link \"%.200s\" has a collision shape that is not a sphere, on line %d; fit spheres "
        "with `crocket spheres`, or leave such shapes out with --skip-shapes",
        link, shape->line);
}

sphere_list robot_spheres(crocket_trace *trace) {
    crocket_rely_on(trace, CROCKET_SHAPES);
    const crocket_robot *robot = crocket_trace_robot(trace);
    size_t most = (size_t)crocket_robot_describe(robot)->collider_count;
    sphere_list spheres = {.at = crocket_trace_allocate(trace, most, sizeof *spheres.at)};
    bool skips = crocket_trace_switch(trace, "skip-shapes");
    const crocket_collider_info *shape;
    for (int i = 0; (shape = crocket_robot_collider(robot, i)); i++) {
        if (shape->geometry != CROCKET_SPHERE && !skips)
            refuse_shape(trace, shape);
        if (shape->geometry != CROCKET_SPHERE)
            continue;
        if (spheres.count == CROCKET_MAX_SPHERES) {
            crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                               "the robot passes the limit of %d spheres", CROCKET_MAX_SPHERES);
            break;
        }
        const double *at = shape->position;
        crocket_vec3 in_link = crocket_vec3_constant(trace, at[0], at[1], at[2]);
        spheres.at[spheres.count++] = (model_sphere){
            i, shape->link, crocket_robot_link(robot, shape->link)->body,
            place_point(crocket_link_placement(trace, shape->link), in_link), shape->radius};
    }
    return spheres;
}

void require_spheres(crocket_trace *trace, sphere_list spheres) {
    if (!spheres.count)
        crocket_trace_fail(
            trace, CROCKET_UNSUPPORTED,
            "the robot has no spheres in any <collision> element, so it would always "
            "be free; give its links collision shapes, and fit spheres to them");
}

sphere_list sorted_by_body(crocket_trace *trace, sphere_list spheres) {
    sphere_list sorted = {
        .at = crocket_trace_allocate(trace, (size_t)spheres.count, sizeof *sorted.at)};
    for (int body = -1; sorted.count < spheres.count; body++)
        for (int s = 0; s < spheres.count; s++)
            if (spheres.at[s].body == body)
                sorted.at[sorted.count++] = spheres.at[s];
    return sorted;
}

crocket_vec3 sphere_center_field(crocket_trace *trace, crocket_transform body_poses,
                                 sphere_list spheres, crocket_domain *domain) {
    size_t count = (size_t)spheres.count;
    int *bodies = crocket_trace_allocate(trace, count, sizeof *bodies);
    crocket_vec3 *centers = crocket_trace_allocate(trace, count, sizeof *centers), center;
    for (size_t s = 0; s < count; s++) {
        bodies[s] = spheres.at[s].body;
        centers[s] = spheres.at[s].center;
    }
    *domain = crocket_domain_new(trace, count, NULL, bodies);
    crocket_fields(*domain, crocket_array_view(centers, count * sizeof *centers),
                   CROCKET_ALL(center));
    if (!count || !crocket_robot_joint(crocket_trace_robot(trace), 0))
        return center;

    crocket_take(CROCKET_ALL(body_poses), index_field(trace, *domain, bodies, spheres.count));
    crocket_scalar is_fixed = lacks_index(trace, *domain, bodies, spheres.count);
    crocket_vec3 placed = place_point(body_poses, center);
    for (int i = 0; i < 3; i++)
        placed.at[i] = crocket_select(is_fixed, center.at[i], placed.at[i]);
    return placed;
}
