/* The robot's part of an update: a kernel from q to its spheres and to the frames that hold. */
#include "camera/mapper.h"

#include <crocket/trace.h>
#include <string.h>

/* One formulation, so that every device has the CPU's bits. */
static const crocket_setting formulation = {"formulation", "world"};

static unsigned count_spheres(const crocket_robot *robot) {
    unsigned count = 0;
    const crocket_collider_info *collider;
    for (int i = 0; (collider = crocket_robot_collider(robot, i)); i++)
        count += collider->geometry == CROCKET_SPHERE;
    return count;
}

/* Each is a centre and a radius. */
static void output_spheres(crocket_trace *trace, const crocket_mapper_options *options,
                           const crocket_argument *arguments) {
    const size_t count = count_spheres(options->robot);
    const crocket_setting settings[] = {
        formulation, {options->skip_shapes ? "skip-shapes" : NULL, ""}, {NULL, NULL}};
    crocket_results results = crocket_call(trace, "sphere_centers", settings, arguments);
    crocket_array centers = crocket_result(trace, results, "centers", 3 * count),
                  spheres = crocket_array_new(trace, SPHERE_WIDTH * count);
    const crocket_collider_info *collider;
    for (int i = 0, s = 0; (collider = crocket_robot_collider(options->robot, i)); i++) {
        if (collider->geometry != CROCKET_SPHERE)
            continue;
        memcpy(&spheres.at[SPHERE_WIDTH * s], &centers.at[3 * s], 3 * sizeof *centers.at);
        spheres.at[SPHERE_WIDTH * s++ + 3] = crocket_real(trace, collider->radius);
    }
    crocket_output(trace, "spheres", spheres);
}

/* A pose for each held shape. */
static void output_holders(crocket_trace *trace, const crocket_mapper_options *options,
                           const crocket_argument *arguments) {
    crocket_setting *settings =
        crocket_trace_allocate(trace, options->held_count + 2, sizeof *settings);
    size_t count = 0;
    for (size_t i = 0; i < options->held_count; i++)
        if (options->held_frames[i])
            settings[count++] = (crocket_setting){"frame", options->held_frames[i]};
    settings[count] = formulation;
    crocket_array frames = {0}, poses = crocket_array_new(trace, POSE_WIDTH * options->held_count);
    if (count)
        frames = crocket_result(trace, crocket_call(trace, "frame_poses", settings, arguments),
                                "poses", POSE_WIDTH * count);
    crocket_transform world = crocket_transform_identity(trace);
    for (size_t i = 0, next = 0; i < options->held_count; i++)
        memcpy(&poses.at[POSE_WIDTH * i],
               options->held_frames[i] ? &frames.at[POSE_WIDTH * next++] : CROCKET_ALL(world).at,
               sizeof world);
    crocket_output(trace, "holders", poses);
}

static void trace_cutouts(crocket_trace *trace, void *context) {
    const crocket_mapper_options *options = context;
    const crocket_argument arguments[] = {{"q", crocket_configuration_input(trace, "q")}, {0}};
    output_spheres(trace, options, arguments);
    if (options->held_count)
        output_holders(trace, options, arguments);
}

static void destroy_kernel(void *kernel) {
    crocket_kernel_destroy(kernel);
}

void add_kinematics(crocket_mapper *mapper, const crocket_mapper_options *options) {
    crocket_kernel *kernel;
    raise_unless_ok(crocket_kernel_trace(options->robot, "robot_cutouts", trace_cutouts,
                                         (void *)options, NULL, &kernel));
    arena_defer(mapper->memory, destroy_kernel, kernel);
    mapper->kinematics = kernel;
    mapper->sphere_count = count_spheres(options->robot);
    mapper->n_q = (unsigned)crocket_robot_describe(options->robot)->n_q;
}

/* With the buffers of `plan`, or if that is null only prepared. */
static void call_kinematics(const crocket_mapper *mapper, crocket_run_options options,
                            const update_plan *plan) {
    if (!mapper->kinematics)
        return;
    const void *any = mapper; /* to prepare, only whether an address is null counts */
    const crocket_buffer buffers[] = {
        crocket_in_rows(plan ? plan->q : any, mapper->n_q),
        crocket_in_rows(plan ? plan->spheres : any, SPHERE_WIDTH * mapper->sphere_count),
        crocket_in_rows(plan ? plan->holders : any, POSE_WIDTH * mapper->held_count)};
    options.tune = CROCKET_TUNE_NEVER; /* one problem is too little work to repay a search */
    options.samples = NULL;
    raise_unless_ok(plan ? crocket_kernel_launch(mapper->kinematics, &options, 1, buffers)
                         : crocket_kernel_prepare(mapper->kinematics, &options, 1, buffers, NULL));
}

void prepare_kinematics(const crocket_mapper *mapper, const crocket_run_options *options) {
    call_kinematics(mapper, *options, NULL);
}

void launch_kinematics(const crocket_mapper *mapper, const crocket_run_options *options,
                       const update_plan *plan) {
    call_kinematics(mapper, *options, plan);
}
