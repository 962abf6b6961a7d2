/* The public calls that load a robot: read its file, assemble its cell, and build the model. */
#include "frontend/model/load/cell.h"

#include "frontend/model/mechanism.h"
#include "frontend/model/mjcf/mjcf.h"
#include "util/options.h"

static crocket_robot_options with_defaults_of(const robot_description *file,
                                              crocket_robot_options options) {
    if (file->mechanism && !options.joint_order)
        options.joint_order = "file";
    if (file->mechanism && !options.gravity)
        options.gravity = file->mechanism->options.gravity;
    return options;
}

static crocket_robot *build(arena *scratch, const char *source, const char *bytes, size_t length,
                            const crocket_robot_options *given) {
    crocket_robot_options options;
    READ_OPTIONS(options, given);
    warning_sink warnings = {options.warn, options.warn_context};
    model_files *files = open_model_files(job_result_arena(), options.files, options.file_count);
    robot_description *file = read_description(scratch, files, source, bytes, length, &warnings);
    assemble_cell(file, &options);
    crocket_robot_options complete = with_defaults_of(file, options);
    crocket_robot *robot = model_build(files->memory, file, &complete);
    add_part_srdfs(robot, file, &options);
    add_mechanism(robot, file, &options);
    robot->files = files->read;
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
    *robot = build(work.scratch, path, NULL, 0, options);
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
    bool is_mujoco = is_mjcf(work.scratch, contents_of(work.scratch, "URDF", urdf, length), "URDF");
    *robot = build(work.scratch, is_mujoco ? "MJCF" : "URDF", urdf, length, options);
    return job_finish();
}
