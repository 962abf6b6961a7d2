#include "frontend/algorithms/registry.h"

#include "frontend/algorithms/dynamics.h"
#include "util/arena.h"

#include <string.h>

enum {
    FRAME,
    ROTATION,
    SKIP_SHAPES,
    BOXES,
    SCENE,
    SRDF,
    NO_SELF_COLLISION,
    TOUCH,
    ATTACH,
    ATTACHED,
    HOLDER,
    GRADIENT,
    CLOSEST,
    MARGIN,
    SAMPLES,
    RESOLUTION,
    FRACTION,
    POS_WEIGHT,
    ORI_WEIGHT,
    AXIS_WEIGHTS,
    TARGET_AXES,
    POSITION_ONLY,
    POS_TOL,
    ORI_TOL,
    COLLISION_FREE,
    START,
    SOLUTIONS,
    DISTINCT,
    REFINE,
    SEEDS,
    SEEDING,
    ITERATIONS,
    RANDOM_SEED,
    ITERATIONS_USED,
    FORCE_FRAME,
    ARMATURE,
    DAMPING,
    INERTIA_LINK,
    STEPS,
    DT,
    INTEGRATOR,
    CONTACT,
    CONTACT_LINK,
    STIFFNESS,
    DISSIPATION,
    FRICTION,
    SLIP_SPEED,
    PD,
};

static const crocket_setting_info settings[] = {
    [FRAME] = {"frame", "NAME", "a link, or a joint for its child link (default: every link)",
               true},
    [ROTATION] = {"rotation", "FORMAT",
                  "matrix (default), or quaternion for poses as qw qx qy qz x y z", false},
    [SKIP_SHAPES] = {"skip-shapes", NULL, "leave out the collision shapes that are not spheres",
                     false},
    [BOXES] = {"boxes", "N", "how many boxes each problem has", false},
    [SCENE] = {"scene", "FILE", "the obstacles, as JSON, that a command gives the port `scenes`",
               false},
    [SRDF] = {"srdf", "FILE",
              "the pairs of links that self collision leaves out (default: derived)", false},
    [NO_SELF_COLLISION] = {"no-self-collision", NULL, "check no pair of links", false},
    [TOUCH] = {"touch", "LINK", "a link that the input may_touch can let touch obstacles", true},
    [ATTACH] = {"attach", "FRAME", "add the input `attached`: spheres that this frame carries",
                false},
    [ATTACHED] = {"attached", "N", "how many of those (default 1)", false},
    [HOLDER] = {"holder", "LINK", "one more link that they may touch", true},
    [GRADIENT] = {"gradient", NULL, "add the gradients of the distances", false},
    [CLOSEST] = {"closest", NULL, "add the pairs that have the distances", false},
    [MARGIN] = {"margin", NULL, "add the input `margin`: the distances to keep", false},
    [SAMPLES] = {"samples", "N", "configurations to check along an edge, ends included", false},
    [RESOLUTION] = {"resolution", NULL, "instead, add the input `resolution`: the longest step",
                    false},
    [FRACTION] = {"fraction", NULL, "add the output free_fraction", false},
    [POS_WEIGHT] = {"pos-weight", "W|input", "the weight of position errors (default 50)", false},
    [ORI_WEIGHT] = {"ori-weight", "W|input", "the weight of orientation errors (default 10)",
                    false},
    [AXIS_WEIGHTS] = {"axis-weights", "W,...|input",
                      "six more factors for each frame; 0 frees an axis", false},
    [TARGET_AXES] = {"target-axes", NULL, "those are along the target's axes, not the world's",
                     false},
    [POSITION_ONLY] = {"position-only", NULL, "leave the orientation free", false},
    [POS_TOL] = {"pos-tol", "M|input", "the position error to reach (default 1e-4)", false},
    [ORI_TOL] = {"ori-tol", "RAD|input", "the orientation error to reach (default 1e-3)", false},
    [COLLISION_FREE] = {"collision-free", NULL, "add the ports of a scene, as --scene does", false},
    [START] = {"start", NULL, "add the input q_start, and stay near it", false},
    [SOLUTIONS] = {"solutions", "K", "find up to K distinct solutions, the best first", false},
    [DISTINCT] = {"distinct", "D|input", "the least distance between two of those (default 0.1)",
                  false},
    [REFINE] = {"refine", NULL, "search in float, and finish in the kernel's precision", false},
    [SEEDS] = {"seeds", "N", "searches that race for each target", false},
    [SEEDING] = {"seeding", "HOW", "random (default), or descent to improve each seed first",
                 false},
    [ITERATIONS] = {"iterations", "N|input", "the most steps of each search", false},
    [RANDOM_SEED] = {"random-seed", "N|input", "chooses the seeds (default 0)", false},
    [ITERATIONS_USED] = {"iterations-used", NULL, "add the output iterations_used", false},
    [FORCE_FRAME] = {"force-frame", "NAME",
                     "add a force and a torque at this frame to the input f_ext", true},
    [ARMATURE] = {"armature", "A,...|input", "rotor inertia, for all joints or by coordinate",
                  false},
    [DAMPING] = {"damping", "D,...|urdf|input", "viscous damping, likewise", false},
    [INERTIA_LINK] = {"inertia-link", "LINK", "take this link's inertia from the input `inertias`",
                      true},
    [STEPS] = {"steps", "N", "the length of a rollout", false},
    [DT] = {"dt", "S|input", "its time step", false},
    [INTEGRATOR] = {"integrator", "NAME", "euler (semi-implicit; the default) or rk4", false},
    [CONTACT] = {"contact", NULL, "let the spheres press on a scene, as --scene does", false},
    [CONTACT_LINK] = {"contact-link", "LINK", "only these links' spheres (default: all)", true},
    [STIFFNESS] = {"stiffness", "N/M|input", "of each contact (default 20000)", false},
    [DISSIPATION] = {"dissipation", "S/M|input",
                     "how its force grows with the speed of approach (default 1)", false},
    [FRICTION] = {"friction", "MU|input", "its coefficient of friction (default 0.8)", false},
    [SLIP_SPEED] = {"slip-speed", "M/S|input", "below which that friction is viscous (default 0.1)",
                    false},
    [PD] = {"pd", NULL, "add a PD controller, with the inputs q_target, kp and kd", false},
};

#define FRAME_SETTINGS &settings[FRAME], &settings[ROTATION]
#define IK_SETTINGS &settings[FRAME], &settings[POS_WEIGHT], &settings[ORI_WEIGHT]
#define SCENE_SETTINGS                                                                             \
    &settings[SKIP_SHAPES], &settings[SCENE], &settings[SRDF], &settings[NO_SELF_COLLISION],       \
        &settings[TOUCH], &settings[ATTACH], &settings[ATTACHED], &settings[HOLDER]

#define MASS_SETTINGS &settings[ARMATURE], &settings[INERTIA_LINK]
#define DYNAMICS_SETTINGS &settings[FORCE_FRAME], &settings[DAMPING], MASS_SETTINGS

static dynamics_method in_body_frames = IN_BODY_FRAMES, in_branch_frames = IN_BRANCH_FRAMES,
                       in_parallel = IN_PARALLEL, by_factors = BY_FACTORS, by_limbs = BY_LIMBS;

/* clang-format off */
#define MATRIX_WAYS(trace, suits_body_frames) { \
    {"body", trace, suits_body_frames, false, &in_body_frames}, \
    {"world", trace, NULL, false, &in_branch_frames}, \
    {"parallel", trace, NULL, true, &in_parallel}}
#define KINEMATIC_WAYS(trace) { \
    {"world", trace, NULL, false, &in_branch_frames}, \
    {"parallel", trace, NULL, true, &in_parallel}}
#define FORWARD_WAYS(trace) { \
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

static const algorithm algorithms[] = {
    {
        .info = {"frame_poses", "world poses of frames", NULL},
        .in_default_header = true,
        .settings = {FRAME_SETTINGS},
        .formulations = {{"world", trace_frame_poses_world, NULL, false, NULL},
                         {"parallel", trace_frame_poses_parallel, NULL, true, NULL}},
    },
    {
        .info = {"frame_jacobian", "a frame's pose and Jacobian", "frame"},
        .in_default_header = true,
        .settings = {FRAME_SETTINGS},
        .formulations = {{"world", trace_frame_jacobian_world, NULL, false, NULL},
                         {"parallel", trace_frame_jacobian_parallel, NULL, true, NULL}},
    },
    {
        .info = {"frame_motion", "a frame's velocity and bias acceleration", "frame"},
        .settings = {&settings[FRAME]},
        .formulations = KINEMATIC_WAYS(trace_frame_motion),
    },
    {
        .info = {"rnea", "inverse dynamics", NULL},
        .in_default_header = true,
        .settings = {DYNAMICS_SETTINGS},
        .formulations = {{"body", trace_rnea, NULL, false, &in_body_frames},
                         {"parallel", trace_rnea, NULL, true, &in_parallel}},
    },
    {
        .info = {"crba", "the mass matrix", NULL},
        .in_default_header = true,
        .settings = {MASS_SETTINGS},
        .formulations = MATRIX_WAYS(trace_crba, is_shallow),
    },
    {
        .info = {"aba", "forward dynamics", NULL},
        .in_default_header = true,
        .settings = {DYNAMICS_SETTINGS},
        .formulations = FORWARD_WAYS(trace_aba),
    },
    {
        .info = {"rnea_derivatives", "the derivatives of inverse dynamics in q and qd", NULL},
        .in_default_header = true,
        .settings = {DYNAMICS_SETTINGS},
        .formulations = MATRIX_WAYS(trace_rnea_derivatives, is_shallow_and_never_floats),
    },
    {
        .info = {"minv", "the inverse of the mass matrix", NULL},
        .settings = {MASS_SETTINGS},
        .formulations = MATRIX_WAYS(trace_minv, is_shallow),
    },
    {
        .info = {"aba_derivatives", "the derivatives of forward dynamics", NULL},
        .settings = {DYNAMICS_SETTINGS},
        .formulations = MATRIX_WAYS(trace_aba_derivatives, is_shallow_and_never_floats),
    },
    {
        .info = {"step_derivatives", "one step of a rollout, and its Jacobians", NULL},
        .settings = {DYNAMICS_SETTINGS},
        .formulations = MATRIX_WAYS(trace_step_derivatives, is_shallow_and_never_floats),
    },
    {
        .info = {"rollout", "many steps of forward dynamics", "steps"},
        .settings = {DYNAMICS_SETTINGS, &settings[STEPS], &settings[DT], &settings[INTEGRATOR],
                     &settings[CONTACT], &settings[SCENE], &settings[SKIP_SHAPES],
                     &settings[CONTACT_LINK], &settings[STIFFNESS], &settings[DISSIPATION],
                     &settings[FRICTION], &settings[SLIP_SPEED], &settings[PD]},
        .formulations = FORWARD_WAYS(trace_rollout),
    },
    {
        .info = {"center_of_mass", "the centre of mass and its Jacobian", NULL},
        .settings = {&settings[INERTIA_LINK]},
        .formulations = KINEMATIC_WAYS(trace_center_of_mass),
    },
    {
        .info = {"centroidal_matrix", "the map from qd to the momentum about that centre", NULL},
        .settings = {&settings[INERTIA_LINK]},
        .formulations = KINEMATIC_WAYS(trace_centroidal_matrix),
    },
    {
        .info = {"integrate", "a configuration after a step", NULL},
        .formulations = {{"plain", trace_integrate, NULL, false, NULL}},
    },
    {
        .info = {"difference", "the step between two configurations", NULL},
        .formulations = {{"plain", trace_difference, NULL, false, NULL}},
    },
    {
        .info = {"sphere_centers", "world positions of the collision spheres", NULL},
        .settings = {&settings[SKIP_SHAPES]},
        .formulations = {{"world", trace_sphere_centers_world, NULL, false, NULL},
                         {"parallel", trace_sphere_centers_parallel, NULL, true, NULL}},
    },
    {
        .info = {"sphere_collision", "the least margin between the spheres and some boxes",
                 "boxes"},
        .in_default_header = true,
        .settings = {&settings[SKIP_SHAPES], &settings[BOXES]},
        .formulations = {{"looped", trace_sphere_collision_looped, NULL, false, NULL},
                         {"parallel", trace_sphere_collision_parallel, NULL, true, NULL}},
    },
    {
        .info = {"collision_distance", "signed distances to a scene and within the robot", NULL},
        .settings = {SCENE_SETTINGS, &settings[GRADIENT], &settings[CLOSEST]},
        .formulations = {{"looped", trace_collision_distance, NULL, false, NULL}},
    },
    {
        .info = {"collision_check", "whether a configuration is free", NULL},
        .settings = {SCENE_SETTINGS, &settings[MARGIN]},
        .formulations = {{"looped", trace_collision_check, NULL, false, NULL}},
    },
    {
        .info = {"collision_edges", "whether a straight line of configurations is free", NULL},
        .settings = {SCENE_SETTINGS, &settings[MARGIN], &settings[SAMPLES], &settings[RESOLUTION],
                     &settings[FRACTION]},
        .formulations = {{"looped", trace_collision_edges, NULL, false, NULL}},
    },
    {
        .info = {"ik_pose_cost", "how far a frame is from its target", "frame"},
        .in_default_header = true,
        .settings = {IK_SETTINGS},
        .formulations = {{"chain", trace_ik_pose_cost, NULL, false, NULL}},
    },
    {
        .info = {"ik_lm_step", "a Levenberg-Marquardt step toward a target", "frame"},
        .in_default_header = true,
        .settings = {IK_SETTINGS},
        .formulations = {{"chain", trace_ik_lm_step, NULL, false, NULL}},
    },
    {
        .info = {"ik_ls_step", "a scaled least-squares step toward a target", "frame"},
        .in_default_header = true,
        .settings = {IK_SETTINGS},
        .formulations = {{"chain", trace_ik_ls_step, NULL, false, NULL}},
    },
    {
        .info = {"ik_ls_system", "the first half of ik_ls_step: its linear system", "frame"},
        .in_default_header = true,
        .settings = {IK_SETTINGS},
        .formulations = {{"chain", trace_ik_ls_system, NULL, false, NULL}},
    },
    {
        .info = {"ik_ls_solve", "the second half of ik_ls_step: the solution", "frame"},
        .in_default_header = true,
        .settings = {IK_SETTINGS},
        .formulations = {{"chain", trace_ik_ls_solve, NULL, false, NULL}},
    },
    {
        .info = {"ik_solve", "a configuration that brings frames to their targets", "frame"},
        .settings = {IK_SETTINGS, SCENE_SETTINGS, &settings[MARGIN], &settings[AXIS_WEIGHTS],
                     &settings[TARGET_AXES], &settings[POSITION_ONLY], &settings[POS_TOL],
                     &settings[ORI_TOL], &settings[COLLISION_FREE], &settings[START],
                     &settings[SOLUTIONS], &settings[DISTINCT], &settings[REFINE], &settings[SEEDS],
                     &settings[SEEDING], &settings[ITERATIONS], &settings[RANDOM_SEED],
                     &settings[ITERATIONS_USED]},
        .formulations = {{"race", trace_ik_solve, NULL, false, NULL}},
    },
};

const algorithm *algorithm_at(int index) {
    return (size_t)index < COUNT_OF(algorithms)
               ? &algorithms[index]
               : registered_algorithm((size_t)index - COUNT_OF(algorithms));
}

static const algorithm *algorithm_named(const char *name, size_t length) {
    const algorithm *entry;
    for (int i = 0; (entry = algorithm_at(i)); i++)
        if (strncmp(entry->info.name, name, length) == 0 && !entry->info.name[length])
            break;
    return entry;
}

algorithm_list algorithms_named(const char *names) {
    algorithm_list list = {0};
    for (const char *name = names, *end; name; name = *end ? end + 1 : NULL) {
        end = strchrnul(name, '+');
        const algorithm *entry = algorithm_named(name, (size_t)(end - name));
        for (size_t i = 0; i < list.count; i++)
            entry = entry == list.at[i] ? NULL : entry;
        if (!entry || list.count == MOST_FUSED)
            return (algorithm_list){0};
        list.at[list.count++] = entry;
    }
    return list;
}

const formulation *formulation_named(const algorithm *entry, const char *name) {
    for (const formulation *way = entry->formulations; way->name; way++)
        if (strcmp(way->name, name) == 0)
            return way;
    return NULL;
}

const crocket_setting_info *algorithm_setting_at(int index) {
    return (size_t)index < COUNT_OF(settings)
               ? &settings[index]
               : registered_setting((size_t)index - COUNT_OF(settings));
}

bool suits_robot(const formulation *way, const crocket_robot *robot) {
    return way && (!way->is_candidate || way->is_candidate(robot));
}

const formulation *usual_formulation(const algorithm *entry, const crocket_robot *robot,
                                     bool for_lanes) {
    const formulation *usual = NULL;
    for (const formulation *way = entry->formulations; way->name; way++)
        if (suits_robot(way, robot) && (!usual || (for_lanes && way->is_for_lanes)))
            usual = way;
    return usual;
}

void set_traced_formulations(algorithm *entry, crocket_trace_function *function, void *context) {
    entry->formulations[0] = (formulation){"traced", function, NULL, false, context};
    entry->formulations[1] = (formulation){"parallel", function, NULL, true, context};
}
