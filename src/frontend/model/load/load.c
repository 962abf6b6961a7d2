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

static crocket_robot *build(arena *scratch, text urdf, const char *source,
                            const crocket_robot_options *given) {
    crocket_robot_options options;
    READ_OPTIONS(options, given);
    warning_sink warnings = {options.warn, options.warn_context};
    arena *memory = job_result_arena();
    robot_description *file = read_description(scratch, memory, urdf, source, &warnings);
    assemble_cell(file, &options);
    crocket_robot_options complete = with_defaults_of(file, options);
    crocket_robot *robot = model_build(memory, file, &complete);
    add_part_srdfs(robot, file, &options);
    add_mechanism(robot, file, &options);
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
    text contents = contents_of(work.scratch, "URDF", urdf, length);
    *robot = build(work.scratch, contents,
                   is_mjcf(work.scratch, contents, "URDF") ? "MJCF" : "URDF", options);
    return job_finish();
}
