/* The table of built-in algorithms, and which of their formulations suit a robot. */
#include "frontend/algorithms/registry.h"

#include "frontend/algorithms/dynamics/dynamics.h"
#include "util/arena.h"

#define ORIGIN_SETTING &setting_table[ORIGIN_JOINT]
#define FRAME_SETTINGS &setting_table[FRAME], &setting_table[ROTATION]
#define IK_SETTINGS                                                                                \
    &setting_table[FRAME], &setting_table[TARGET_FORMAT], &setting_table[POS_WEIGHT],              \
        &setting_table[ORI_WEIGHT]
#define SCENE_SETTINGS                                                                             \
    &setting_table[SKIP_SHAPES], &setting_table[SCENE], &setting_table[PRIMITIVES_ONLY],           \
        &setting_table[SRDF], &setting_table[NO_SELF_COLLISION], &setting_table[TOUCH],            \
        &setting_table[ATTACH], &setting_table[ATTACHED], &setting_table[HELD],                    \
        &setting_table[HOLDER]
#define CHECK_SETTINGS SCENE_SETTINGS, &setting_table[MOVABLE_ONLY], &setting_table[MOVING]
#define MOTION_SETTINGS                                                                            \
    &setting_table[MAX_SPEED], &setting_table[MAX_ACCELERATION], &setting_table[MAX_JERK],         \
        &setting_table[SAMPLES], &setting_table[SPEED_FRAME], &setting_table[MAX_TOOL_SPEED],      \
        &setting_table[MAX_TORQUE], &setting_table[OPTIMISE_ROUNDS], MASS_SETTINGS
#define POSE_SETTINGS                                                                              \
    &setting_table[FRAME], &setting_table[TARGET_FORMAT], &setting_table[AXIS_WEIGHTS],            \
        &setting_table[TARGET_AXES], &setting_table[POSITION_ONLY], &setting_table[POS_TOL],       \
        &setting_table[ORI_TOL]
#define LINE_SETTINGS                                                                              \
    &setting_table[LINE_TOL], &setting_table[LINE_POINTS], &setting_table[REST_TOL]
#define SEARCH_SETTINGS                                                                            \
    &setting_table[ITERATIONS], &setting_table[RANDOM_SEED], &setting_table[SEARCHES],             \
        &setting_table[NODES]
#define LEVEL_SETTINGS                                                                             \
    &setting_table[LEVEL], &setting_table[MAX_TILT], &setting_table[LEVEL_AXIS],                   \
        &setting_table[LEVEL_DIRECTION]

#define INERTIA_SETTINGS &setting_table[INERTIA_LINK], &setting_table[INERTIA_FORMAT]
#define MASS_SETTINGS &setting_table[ARMATURE], INERTIA_SETTINGS
#define DYNAMICS_SETTINGS &setting_table[FORCE_FRAME], &setting_table[DAMPING], MASS_SETTINGS
#define CONTACT_SETTINGS                                                                           \
    &setting_table[FRAME], &setting_table[CONTACT_TYPE], &setting_table[SWITCHED]
#define BAUMGARTE_SETTINGS                                                                         \
    &setting_table[ANCHORED], &setting_table[CONTACT_KP], &setting_table[CONTACT_KD]

/* A round of a planner checks so many pieces. */
enum { PLANNING_THREADS = 256 };

static dynamics_method in_body_frames = IN_BODY_FRAMES, in_branch_frames = IN_BRANCH_FRAMES,
                       in_parallel = IN_PARALLEL, by_factors = BY_FACTORS, by_limbs = BY_LIMBS;

/* clang-format off */
#define MATRIX_FORMULATIONS(trace, suits_body_frames) { \
    {"body", trace, suits_body_frames, false, &in_body_frames}, \
    {"world", trace, NULL, false, &in_branch_frames}, \
    {"parallel", trace, NULL, true, &in_parallel}}
#define KINEMATIC_FORMULATIONS(trace) { \
    {"world", trace, NULL, false, &in_branch_frames}, \
    {"parallel", trace, NULL, true, &in_parallel}}
#define FORWARD_FORMULATIONS(trace) { \
    {"articulated", trace, has_no_mimic, false, &in_body_frames}, \
    {"factorized", trace, is_shallow_or_has_mimic, false, &by_factors}, \
    {"parallel", trace, has_no_mimic, true, &in_parallel}, \
    {"limbs", trace, has_like_limbs, true, &by_limbs}}
/* clang-format on */

static bool has_no_mimic(const crocket_robot *robot) {
    const crocket_robot_info *info = crocket_robot_describe(robot);
    return info->joint_count == info->coordinate_count;
}

/* Formulations that spend more per ancestor pair lose well before this depth. */
static bool is_shallow(const crocket_robot *robot) {
    enum { MAX_DEPTH = 32 };
    for (int j = 0; crocket_robot_joint(robot, j); j++) {
        int depth = 0;
        for (int above = j; above >= 0; above = crocket_robot_joint(robot, above)->parent)
            if (++depth > MAX_DEPTH)
                return false;
    }
    return true;
}

static bool is_shallow_or_has_mimic(const crocket_robot *robot) {
    return is_shallow(robot) || !has_no_mimic(robot);
}

static bool is_shallow_and_never_floats(const crocket_robot *robot) {
    return is_shallow(robot) &&
           crocket_robot_describe(robot)->n_q == crocket_robot_describe(robot)->n_v;
}

static bool has_many_triples(const crocket_robot *robot) {
    return !has_few_triples(robot);
}

static const algorithm algorithms[] = {
    {
        .info = {"frame_poses", .summary = "world poses of frames"},
        .in_default_header = true,
        .settings = {FRAME_SETTINGS, ORIGIN_SETTING},
        .formulations = {{"world", trace_frame_poses_world, NULL, false, NULL},
                         {"parallel", trace_frame_poses_parallel, NULL, true, NULL}},
    },
    {
        .info = {"frame_jacobian", "a frame's pose and Jacobian", .required_setting = "frame"},
        .in_default_header = true,
        .settings = {FRAME_SETTINGS, ORIGIN_SETTING},
        .formulations = {{"world", trace_frame_jacobian_world, NULL, false, NULL},
                         {"parallel", trace_frame_jacobian_parallel, NULL, true, NULL}},
    },
    {
        .info = {"frame_motion", "a frame's velocity and bias acceleration",
                 .required_setting = "frame"},
        .settings = {&setting_table[FRAME], ORIGIN_SETTING},
        .formulations = KINEMATIC_FORMULATIONS(trace_frame_motion),
    },
    {
        .info = {"rnea", .summary = "inverse dynamics"},
        .in_default_header = true,
        .settings = {DYNAMICS_SETTINGS, ORIGIN_SETTING},
        .formulations = {{"body", trace_rnea, NULL, false, &in_body_frames},
                         {"parallel", trace_rnea, NULL, true, &in_parallel}},
    },
    {
        .info = {"crba", .summary = "the mass matrix"},
        .in_default_header = true,
        .settings = {MASS_SETTINGS, ORIGIN_SETTING},
        .formulations = MATRIX_FORMULATIONS(trace_crba, is_shallow),
    },
    {
        .info = {"aba", .summary = "forward dynamics"},
        .in_default_header = true,
        .settings = {DYNAMICS_SETTINGS, ORIGIN_SETTING},
        .formulations = FORWARD_FORMULATIONS(trace_aba),
    },
    {
        .info = {"rnea_derivatives", .summary = "the derivatives of inverse dynamics in q and qd"},
        .in_default_header = true,
        .settings = {DYNAMICS_SETTINGS, ORIGIN_SETTING},
        .formulations = MATRIX_FORMULATIONS(trace_rnea_derivatives, is_shallow_and_never_floats),
    },
    {
        .info = {"minv", "the inverse of the mass matrix", .grows_with_cube = true},
        .settings = {MASS_SETTINGS, ORIGIN_SETTING},
        .formulations = MATRIX_FORMULATIONS(trace_minv, is_shallow),
    },
    {
        .info = {"aba_derivatives", "the derivatives of forward dynamics", .grows_with_cube = true},
        .settings = {DYNAMICS_SETTINGS, ORIGIN_SETTING},
        .formulations = MATRIX_FORMULATIONS(trace_aba_derivatives, is_shallow_and_never_floats),
    },
    {
        .info = {"step_derivatives", "one step of a rollout, and its Jacobians",
                 .grows_with_cube = true},
        .settings = {DYNAMICS_SETTINGS, ORIGIN_SETTING},
        .formulations = MATRIX_FORMULATIONS(trace_step_derivatives, is_shallow_and_never_floats),
    },
    {
        .info = {"rnea_second_derivatives", "the second derivatives of inverse dynamics",
                 .grows_with_cube = true},
        .settings = {&setting_table[DAMPING], MASS_SETTINGS, ORIGIN_SETTING},
        .formulations = {{"world", trace_rnea_second_derivatives, has_few_triples, false,
                          &in_branch_frames},
                         {"parallel", trace_rnea_second_derivatives, has_few_triples, true,
                          &in_parallel},
                         {"looped", trace_looped_rnea_second_derivatives, has_many_triples, false,
                          &in_parallel}},
    },
    {
        .info = {"aba_second_derivatives", "the second derivatives of forward dynamics",
                 .grows_with_cube = true},
        .settings = {&setting_table[DAMPING], MASS_SETTINGS, ORIGIN_SETTING},
        .formulations = {{"looped", trace_aba_second_derivatives, NULL, false, &in_parallel}},
    },
    {
        .info = {"rnea_regressor", "inverse dynamics as a linear function of links' inertias",
                 .grows_with_cube = true},
        .settings = {&setting_table[FRAME], &setting_table[FORCE_FRAME], &setting_table[DAMPING],
                     &setting_table[ARMATURE], ORIGIN_SETTING},
        .formulations = KINEMATIC_FORMULATIONS(trace_rnea_regressor),
    },
    {
        .info = {"rollout", "many steps of forward dynamics", .required_setting = "steps"},
        .settings = {DYNAMICS_SETTINGS, &setting_table[STEPS], &setting_table[DT],
                     &setting_table[INTEGRATOR], &setting_table[CONTACT], &setting_table[SCENE],
                     &setting_table[PRIMITIVES_ONLY], &setting_table[SKIP_SHAPES],
                     &setting_table[CONTACT_LINK], &setting_table[STIFFNESS],
                     &setting_table[DISSIPATION], &setting_table[FRICTION],
                     &setting_table[SLIP_SPEED], &setting_table[PD], &setting_table[PD_PER_STEP],
                     ORIGIN_SETTING, &setting_table[POSED]},
        .formulations = FORWARD_FORMULATIONS(trace_rollout),
    },
    {
        .info = {"center_of_mass", .summary = "the centre of mass and its Jacobian"},
        .settings = {INERTIA_SETTINGS, ORIGIN_SETTING},
        .formulations = KINEMATIC_FORMULATIONS(trace_center_of_mass),
    },
    {
        .info = {"centroidal_matrix",
                 .summary = "the map from qd to the momentum about that centre"},
        .settings = {INERTIA_SETTINGS, ORIGIN_SETTING},
        .formulations = KINEMATIC_FORMULATIONS(trace_centroidal_matrix),
    },
    {
        .info = {"centroidal_motion",
                 .summary = "that momentum, the centre's velocity, and their biases"},
        .settings = {INERTIA_SETTINGS, ORIGIN_SETTING},
        .formulations = KINEMATIC_FORMULATIONS(trace_centroidal_motion),
    },
    {
        .info = {"contact_dynamics", "forward dynamics under rigid contacts",
                 .required_setting = "frame", .grows_with_cube = true},
        .settings = {CONTACT_SETTINGS, BAUMGARTE_SETTINGS, DYNAMICS_SETTINGS, ORIGIN_SETTING},
        .formulations = KINEMATIC_FORMULATIONS(trace_contact_dynamics),
    },
    {
        .info = {"contact_dynamics_derivatives", "the same, with its derivatives",
                 .required_setting = "frame", .grows_with_cube = true},
        .settings = {CONTACT_SETTINGS, BAUMGARTE_SETTINGS, DYNAMICS_SETTINGS, ORIGIN_SETTING},
        .formulations = KINEMATIC_FORMULATIONS(trace_contact_dynamics_derivatives),
    },
    {
        .info = {"impact", "the velocity after an impact at rigid contacts",
                 .required_setting = "frame", .grows_with_cube = true},
        .settings = {CONTACT_SETTINGS, &setting_table[RESTITUTION], MASS_SETTINGS, ORIGIN_SETTING},
        .formulations = KINEMATIC_FORMULATIONS(trace_impact),
    },
    {
        .info = {"impact_derivatives", "the same, with its derivatives",
                 .required_setting = "frame", .grows_with_cube = true},
        .settings = {CONTACT_SETTINGS, &setting_table[RESTITUTION], MASS_SETTINGS, ORIGIN_SETTING},
        .formulations = KINEMATIC_FORMULATIONS(trace_impact_derivatives),
    },
    {
        .info = {"qp_solve", .summary = "a small dense quadratic program", .is_iterative = true},
        .settings = {&setting_table[VARIABLES], &setting_table[CONSTRAINTS],
                     &setting_table[ITERATIONS], &setting_table[ITERATIONS_USED]},
        .formulations = {{"dual", trace_qp_solve, NULL, false, NULL}},
    },
    {
        .info = {"integrate", .summary = "a configuration after a step"},
        .formulations = {{"plain", trace_integrate, NULL, false, NULL}},
    },
    {
        .info = {"difference", .summary = "the step between two configurations"},
        .formulations = {{"plain", trace_difference, NULL, false, NULL}},
    },
    {
        .info = {"sphere_centers", .summary = "world positions of the collision spheres"},
        .settings = {&setting_table[SKIP_SHAPES], ORIGIN_SETTING},
        .formulations = {{"world", trace_sphere_centers_world, NULL, false, NULL},
                         {"parallel", trace_sphere_centers_parallel, NULL, true, NULL}},
    },
    {
        .info = {"sphere_collision", "the least margin between the spheres and some boxes",
                 .required_setting = "boxes"},
        .in_default_header = true,
        .settings = {&setting_table[SKIP_SHAPES], &setting_table[BOXES], ORIGIN_SETTING},
        .formulations = {{"looped", trace_sphere_collision_looped, NULL, false, NULL},
                         {"parallel", trace_sphere_collision_parallel, NULL, true, NULL}},
    },
    {
        .info = {"collision_distance",
                 .summary = "signed distances to a scene and within the robot"},
        .settings = {CHECK_SETTINGS, &setting_table[GRADIENT], &setting_table[CLOSEST],
                     ORIGIN_SETTING, &setting_table[POSED]},
        .formulations = {{"looped", trace_collision_distance, NULL, false, NULL}},
    },
    {
        .info = {"collision_check", .summary = "whether a configuration is free"},
        .settings = {CHECK_SETTINGS, &setting_table[MARGIN], ORIGIN_SETTING, &setting_table[POSED]},
        .formulations = {{"looped", trace_collision_check, NULL, false, NULL}},
    },
    {
        .info = {"collision_edges", .summary = "whether a straight line of configurations is free"},
        .settings = {CHECK_SETTINGS, &setting_table[MARGIN], &setting_table[SAMPLES],
                     &setting_table[RESOLUTION], &setting_table[FRACTION], ORIGIN_SETTING,
                     &setting_table[POSED]},
        .formulations = {{"looped", trace_collision_edges, NULL, false, NULL}},
    },
    {
        .info = {"ik_pose_cost", "how far a frame is from its target", .required_setting = "frame"},
        .in_default_header = true,
        .settings = {IK_SETTINGS, ORIGIN_SETTING},
        .formulations = {{"chain", trace_ik_pose_cost, NULL, false, NULL}},
    },
    {
        .info = {"ik_lm_step", "a Levenberg-Marquardt step toward a target",
                 .required_setting = "frame"},
        .in_default_header = true,
        .settings = {IK_SETTINGS, ORIGIN_SETTING},
        .formulations = {{"chain", trace_ik_lm_step, NULL, false, NULL}},
    },
    {
        .info = {"ik_ls_step", "a scaled least-squares step toward a target",
                 .required_setting = "frame"},
        .in_default_header = true,
        .settings = {IK_SETTINGS, ORIGIN_SETTING},
        .formulations = {{"chain", trace_ik_ls_step, NULL, false, NULL}},
    },
    {
        .info = {"ik_ls_system", "the first half of ik_ls_step: its linear system",
                 .required_setting = "frame"},
        .in_default_header = true,
        .settings = {IK_SETTINGS, ORIGIN_SETTING},
        .formulations = {{"chain", trace_ik_ls_system, NULL, false, NULL}},
    },
    {
        .info = {"ik_ls_solve", "the second half of ik_ls_step: the solution",
                 .required_setting = "frame"},
        .in_default_header = true,
        .settings = {IK_SETTINGS},
        .formulations = {{"chain", trace_ik_ls_solve, NULL, false, NULL}},
    },
    {
        .info = {"ik_solve", "a configuration that brings frames to their targets",
                 .required_setting = "frame"},
        .settings = {IK_SETTINGS,
                     SCENE_SETTINGS,
                     &setting_table[MARGIN],
                     &setting_table[AXIS_WEIGHTS],
                     &setting_table[TARGET_AXES],
                     &setting_table[POSITION_ONLY],
                     &setting_table[POS_TOL],
                     &setting_table[ORI_TOL],
                     &setting_table[RELATIVE_TO],
                     &setting_table[COM],
                     &setting_table[COM_TOL],
                     &setting_table[COM_WEIGHTS],
                     &setting_table[POSTURE],
                     &setting_table[POSTURE_WEIGHTS],
                     &setting_table[COLLISION_FREE],
                     &setting_table[START],
                     &setting_table[MAX_MOVE],
                     &setting_table[SOLUTIONS],
                     &setting_table[DISTINCT],
                     &setting_table[REFINE],
                     &setting_table[SEEDS],
                     &setting_table[SEEDING],
                     &setting_table[ITERATIONS],
                     &setting_table[RANDOM_SEED],
                     &setting_table[ITERATIONS_USED],
                     ORIGIN_SETTING,
                     &setting_table[POSED]},
        .formulations = {{"race", trace_ik_solve, NULL, false, NULL}},
    },
    {
        .info = {"plan_path", .summary = "a short path of straight lines that is proved free",
                 .block_threads = PLANNING_THREADS},
        .settings = {CHECK_SETTINGS, &setting_table[MARGIN], LEVEL_SETTINGS, SEARCH_SETTINGS,
                     &setting_table[ITERATIONS_USED]},
        .formulations = {{"race", trace_plan_path, NULL, false, NULL}},
    },
    {
        .info = {"time_path", "a smooth, timed motion along a path",
                 .required_setting = "waypoints", .block_threads = PLANNING_THREADS},
        .settings = {&setting_table[WAYPOINTS], &setting_table[DEVIATION], &setting_table[OPTIMISE],
                     MOTION_SETTINGS, &setting_table[COLLISION_FREE], SCENE_SETTINGS,
                     &setting_table[MARGIN], &setting_table[REST_TOL]},
        .formulations = {{"spline", trace_time_path, NULL, false, NULL}},
    },
    {
        .info = {"sample_motion", "a motion's state at a time", .required_setting = "knots"},
        .settings = {&setting_table[KNOTS]},
        .formulations = {{"plain", trace_sample_motion, NULL, false, NULL}},
    },
    {
        .info = {"follow_line", "a free path on which frames go straight to their targets",
                 .required_setting = "frame", .block_threads = PLANNING_THREADS},
        .settings = {POSE_SETTINGS, SCENE_SETTINGS, &setting_table[MARGIN], LINE_SETTINGS},
        .formulations = {{"stepped", trace_follow_line, NULL, false, NULL}},
    },
    {
        .info = {"plan_motion",
                 .summary = "a free, smooth and timed motion to a configuration or a pose",
                 .block_threads = PLANNING_THREADS},
        .settings = {SCENE_SETTINGS, &setting_table[MARGIN], MOTION_SETTINGS, POSE_SETTINGS,
                     &setting_table[GOALS], &setting_table[SEEDS], &setting_table[VIAS],
                     &setting_table[RETREAT], &setting_table[APPROACH], &setting_table[LINE_AXES],
                     &setting_table[LINE_FRAME], LINE_SETTINGS, LEVEL_SETTINGS,
                     &setting_table[MOVING_START], SEARCH_SETTINGS},
        .formulations = {{"staged", trace_plan_motion, NULL, false, NULL}},
    },
    {
        .info = {"simulate", .summary = "steps of MuJoCo's dynamics, with rigid contact",
                 .is_iterative = true},
        .tunes_briefly = true,
        .settings = {&setting_table[STEPS],
                     &setting_table[ITERATIONS],
                     &setting_table[LS_ITERATIONS],
                     &setting_table[TOLERANCE],
                     &setting_table[DT],
                     &setting_table[SENSORS],
                     &setting_table[WARM_START],
                     &setting_table[ACTIVATIONS],
                     &setting_table[RESETS],
                     &setting_table[MOCAP],
                     &setting_table[PUSHED_BODY],
                     &setting_table[JOINT_FORCES],
                     &setting_table[CTRL_PER_STEP],
                     &setting_table[TRAJECTORY],
                     &setting_table[CONTACT_FORCE_BODY],
                     &setting_table[ACTUATOR_FORCES],
                     &setting_table[VARY],
                     &setting_table[CONTACTS],
                     &setting_table[SCENE],
                     &setting_table[OBSTACLES],
                     &setting_table[PRIMITIVES_ONLY]},
        .formulations = {{"newton", trace_simulate, NULL, false, NULL}},
    },
    {
        .info = {"optimal_control", "the efforts that minimise a cost over some steps",
                 .required_setting = "steps", .grows_with_cube = true, .is_iterative = true},
        .settings = {&setting_table[STEPS],
                     &setting_table[DT],
                     &setting_table[ITERATIONS],
                     &setting_table[TOLERANCE],
                     &setting_table[Q_WEIGHT],
                     &setting_table[QD_WEIGHT],
                     &setting_table[TAU_WEIGHT],
                     &setting_table[GOAL_PER_STEP],
                     IK_SETTINGS,
                     &setting_table[POSITION_ONLY],
                     &setting_table[TARGET_PER_STEP],
                     &setting_table[MAX_TORQUE],
                     &setting_table[JOINT_LIMITS],
                     &setting_table[OBSTACLES],
                     &setting_table[SCENE],
                     &setting_table[PRIMITIVES_ONLY],
                     &setting_table[SKIP_SHAPES],
                     &setting_table[CLEARANCE],
                     &setting_table[LIMIT_WEIGHT],
                     &setting_table[GUESS],
                     &setting_table[GAINS],
                     &setting_table[ITERATIONS_USED],
                     &setting_table[DAMPING],
                     MASS_SETTINGS,
                     ORIGIN_SETTING},
        .formulations = {{"ilqr", trace_optimal_control, NULL, false, NULL}},
    },
};

const algorithm *algorithm_at(int index) {
    return (size_t)index < COUNT_OF(algorithms)
               ? &algorithms[index]
               : registered_algorithm((size_t)index - COUNT_OF(algorithms));
}

bool suits_robot(const formulation *form, const crocket_robot *robot) {
    return form && (!form->is_candidate || form->is_candidate(robot));
}

const formulation *usual_formulation(const algorithm *entry, const crocket_robot *robot,
                                     bool for_lanes) {
    const formulation *usual = NULL;
    for (const formulation *form = entry->formulations; form->name; form++)
        if (suits_robot(form, robot) && (!usual || (for_lanes && form->is_for_lanes)))
            usual = form;
    return usual;
}

void set_traced_formulations(algorithm *entry, crocket_trace_function *function, void *context) {
    entry->formulations[0] = (formulation){"traced", function, NULL, false, context};
    entry->formulations[1] = (formulation){"parallel", function, NULL, true, context};
}
