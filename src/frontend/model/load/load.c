/* The public calls that load a robot: read its file, assemble its cell, and build the model. */
#include "frontend/model/load/cell.h"

#include "frontend/model/urdf/urdf.h"
#include "util/options.h"

static crocket_robot *build(arena *scratch, text urdf, const char *source,
                            const crocket_robot_options *given) {
    crocket_robot_options options;
    READ_OPTIONS(options, given);
    warning_sink warnings = {options.warn, options.warn_context};
    robot_description *file = urdf_read(scratch, urdf.chars, urdf.length, source, &warnings);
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
