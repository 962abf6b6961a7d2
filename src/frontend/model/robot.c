/* The public calls on robots. */
#include "frontend/model/cell.h"

#include "util/options.h"

static crocket_robot *build(arena *scratch, text urdf, const char *source,
                            const crocket_robot_options *given) {
    crocket_robot_options options;
    READ_OPTIONS(options, given);
    warning_sink warnings = {options.warn, options.warn_context};
    urdf_file *file = urdf_read(scratch, urdf.chars, urdf.length, source, &warnings);
    assemble_cell(file, &options);
    crocket_robot *robot = model_build(job_result_arena(), file, &options);
    add_part_srdfs(robot, file, &options);
    return robot;
}

crocket_status crocket_robot_load(const char *path, const crocket_robot_options *options,
                                  crocket_robot **robot) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(robot, "robot");
    *robot = NULL;
    require_argument(path, "path");
    *robot = build(work.scratch, contents_of(work.scratch, path, NULL, 0), path, options);
    return job_finish();
}

crocket_status crocket_robot_parse(const char *urdf, size_t length,
                                   const crocket_robot_options *options, crocket_robot **robot) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(robot, "robot");
    *robot = NULL;
    require_argument(urdf, "urdf");
    *robot = build(work.scratch, contents_of(work.scratch, "URDF", urdf, length), "URDF", options);
    return job_finish();
}

void crocket_robot_destroy(crocket_robot *robot) {
    if (robot)
        arena_destroy(robot->memory);
}

const crocket_robot_info *crocket_robot_describe(const crocket_robot *robot) {
    return &robot->info;
}

const crocket_link_info *crocket_robot_link(const crocket_robot *robot, int link) {
    return link >= 0 && link < robot->info.link_count ? &robot->links[link].info : NULL;
}

const crocket_joint_info *crocket_robot_joint(const crocket_robot *robot, int joint) {
    return joint >= 0 && joint < robot->info.joint_count ? &robot->joints[joint].info : NULL;
}

const crocket_collider_info *crocket_robot_collider(const crocket_robot *robot, int collider) {
    return collider >= 0 && collider < robot->info.collider_count ? &robot->colliders[collider]
                                                                  : NULL;
}

const crocket_joint_info *crocket_robot_coordinate(const crocket_robot *robot, int coordinate) {
    bool exists = coordinate >= 0 && coordinate < robot->info.coordinate_count;
    return exists ? &robot->joints[robot->coordinates[coordinate]].info : NULL;
}
