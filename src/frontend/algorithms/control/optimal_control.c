/* The optimiser with a built-in cost: of a configuration, frames, limits and obstacles. */
#include "frontend/algorithms/control/control.h"

#include "frontend/algorithms/ik/ik.h"

#include <math.h>

enum { MOST_ITERATIONS = 10000 };

/* These of the trace's own settings, after `more`. Both lists end with null. */
static const crocket_setting *forwarded(crocket_trace *trace, const char *const *keys,
                                        const crocket_setting *more) {
    size_t count = 0, room = 1;
    for (const crocket_setting *s = more; s && s->key; s++)
        room++;
    for (const char *const *key = keys; *key; key++)
        room += times_given(trace, *key);
    crocket_setting *all = crocket_trace_allocate(trace, room, sizeof *all);
    for (; more && more->key; more++)
        all[count++] = *more;
    for (; *keys; keys++)
        for (int i = 0; crocket_trace_setting(trace, *keys, i); i++)
            all[count++] = (crocket_setting){*keys, crocket_trace_setting(trace, *keys, i)};
    return all;
}

static void require_switch(crocket_trace *trace, bool is_on, const char *name,
                           const char *const *keys) {
    if (!is_on && first_given(trace, keys))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"%s\" goes with %s",
                           first_given(trace, keys), name);
}

static unsigned steps_of(crocket_trace *trace) {
    return crocket_trace_count(trace, "steps", 1, MOST_STEPS, 1);
}

/* ---- The cost ---- */

static crocket_port declare_goal(crocket_trace *trace) {
    const size_t n_q = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->n_q,
                 rows = crocket_trace_switch(trace, "goal-per-step") ? steps_of(trace) : 0;
    return crocket_declare(trace, "q_goal", CROCKET_INPUT, CROCKET_REAL,
                           stacked(rows, (crocket_shape){.rank = 1, .extent = {n_q}}));
}

static crocket_scalar row_for(crocket_trace *trace, const char *per_step, crocket_knot knot) {
    return crocket_trace_switch(trace, per_step) ? knot.step : crocket_u32(trace, 0);
}

static void add_joint_costs(crocket_trace *trace, crocket_knot knot, crocket_costs *costs) {
    crocket_array goal =
        input_row(trace, declare_goal(trace), row_for(trace, "goal-per-step", knot), knot.q.count);
    crocket_results apart = crocket_call(
        trace, "difference", NULL, (crocket_argument[]){{"q_from", goal}, {"q_to", knot.q}, {0}});
    crocket_add_squares(costs, read_real(trace, "q-weight", "q_weight", 10),
                        crocket_result(trace, apart, "step", knot.qd.count));
    crocket_add_squares(costs, read_real(trace, "qd-weight", "qd_weight", 0.1), knot.qd);
    crocket_add_squares(costs, read_real(trace, "tau-weight", "tau_weight", 1e-3), knot.tau);
}

/* The residuals of ik_pose_cost. */
static void add_frame_costs(crocket_trace *trace, crocket_knot knot, crocket_costs *costs) {
    const ik_chain chain = read_chain(trace);
    const size_t sets = crocket_trace_switch(trace, "target-per-step") ? steps_of(trace) : 0;
    const ik_target *targets = load_targets(&chain, declare_targets(&chain, "target", sets),
                                            row_for(trace, "target-per-step", knot));
    const crocket_array weights = read_weights(trace);
    crocket_results placed =
        crocket_call(trace, "frame_poses",
                     forwarded(trace, (const char *[]){"frame", "origin-joint", NULL}, NULL),
                     (crocket_argument[]){{"q", knot.q}, {0}});
    const crocket_transform *poses = (const crocket_transform *)crocket_result(
                                         trace, placed, "poses", 12 * (size_t)chain.frames.count)
                                         .at;
    for (int f = 0; f < chain.frames.count && !crocket_trace_failed(trace); f++) {
        const crocket_transform pose = poses[f];
        crocket_vec3 miss = vec3_sub(pose.translation, targets[f].position);
        crocket_add_squares(costs, crocket_mul(weights.at[0], weights.at[0]), CROCKET_ALL(miss));
        if (crocket_trace_switch(trace, "position-only"))
            continue;
        crocket_transform wanted = {targets[f].position,
                                    crocket_quaternion_rotation(targets[f].rotation)};
        crocket_mat3 turn = crocket_transform_mul(pose, inverse_of(wanted)).rotation;
        crocket_vec3 angles = crocket_quaternion_log(crocket_rotation_quaternion(turn));
        crocket_add_squares(costs, crocket_mul(weights.at[1], weights.at[1]), CROCKET_ALL(angles));
    }
}

static void add_obstacle_costs(crocket_trace *trace, crocket_knot knot, crocket_costs *costs,
                               crocket_scalar weight) {
    static const char *const keys[] = {"skip-shapes", "primitives-only", "origin-joint", NULL};
    const crocket_setting *settings = forwarded(
        trace, keys, (crocket_setting[]){{"no-self-collision", ""}, {"movable-only", ""}, {0}});
    crocket_scalar clearance = read_real(trace, "clearance", "clearance", 0.05);
    crocket_results near = crocket_call(trace, "collision_distance", settings,
                                        (crocket_argument[]){{"q", knot.q}, {0}});
    crocket_add_constraints(costs, weight, clearance,
                            crocket_result(trace, near, "env_distance", 1));
}

static void add_costs(crocket_trace *trace, crocket_knot knot, crocket_costs *costs,
                      void *context) {
    (void)context;
    const bool has_frames = is_given(trace, "frame"),
               has_limits = crocket_trace_switch(trace, "joint-limits"),
               has_scene = crocket_trace_switch(trace, "obstacles") || is_given(trace, "scene");
    require_switch(trace, has_frames, "\"frame\"",
                   (const char *[]){"target-per-step", "target-format", "position-only",
                                    "pos-weight", "ori-weight", NULL});
    require_switch(trace, !crocket_trace_switch(trace, "position-only"),
                   "an orientation, and not with \"position-only\"",
                   (const char *[]){"ori-weight", NULL});
    require_switch(trace, has_scene, "a scene", (const char *[]){"clearance", "skip-shapes", NULL});
    require_switch(trace, has_scene || has_limits, "a scene or \"joint-limits\"",
                   (const char *[]){"limit-weight", NULL});
    add_joint_costs(trace, knot, costs);
    if (has_frames)
        add_frame_costs(trace, knot, costs);
    crocket_scalar weight = read_real(trace, "limit-weight", "limit_weight", 1e5);
    if (has_limits)
        crocket_add_joint_limits(costs, weight);
    if (has_scene)
        add_obstacle_costs(trace, knot, costs, weight);
}

/* ---- The problem ---- */

static crocket_array read_max_torque(crocket_trace *trace, size_t n) {
    if (!is_given(trace, "max-torque"))
        return (crocket_array){0};
    crocket_rely_on(trace, CROCKET_LIMITS);
    const bool is_own = is_set_to(trace, "max-torque", "urdf");
    const real_setting each = {"max-torque", "max_torque", {.rank = 1, .extent = {n}}, 1000};
    crocket_array bounds = is_own ? repeated(trace, crocket_real(trace, INFINITY), n)
                           : is_one_number(trace, each.key)
                               ? repeated(trace, read_real(trace, each.key, each.port, 0), n)
                               : read_reals(trace, each);
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(trace), c)); c++) {
        crocket_scalar effort = crocket_real(trace, joint->effort);
        if (joint->effort > 0 && isfinite(joint->effort))
            bounds.at[c] = crocket_select(crocket_less(effort, bounds.at[c]), effort, bounds.at[c]);
        else if (is_own && (joint->freedom < 0 || is_in_ball(joint)))
            crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                               "the effort limit of joint \"%.200s\" is 0 or missing; give "
                               "\"max-torque\" numbers, or lock the joint",
                               joint->name);
    }
    return bounds;
}

static crocket_matrix matrix_input(crocket_trace *trace, const char *name, size_t rows,
                                   size_t columns) {
    crocket_port port = crocket_declare(trace, name, CROCKET_INPUT, CROCKET_REAL,
                                        (crocket_shape){.rank = 2, .extent = {rows, columns}});
    crocket_matrix matrix = crocket_matrix_new(trace, CROCKET_REAL, rows, columns);
    crocket_matrix_load(trace, matrix, port, crocket_u32(trace, 0));
    return matrix;
}

static void output_matrix(crocket_trace *trace, const char *name, crocket_shape shape,
                          crocket_matrix matrix) {
    crocket_matrix_store(trace, crocket_declare(trace, name, CROCKET_OUTPUT, CROCKET_REAL, shape),
                         crocket_u32(trace, 0), matrix);
}

static void output_number(crocket_trace *trace, const char *name, crocket_scalar value) {
    crocket_store(
        crocket_declare(trace, name, CROCKET_OUTPUT, crocket_type_of(value), (crocket_shape){0}),
        crocket_u32(trace, 0), value);
}

static void output_solution(crocket_trace *trace, const crocket_control_problem *p,
                            crocket_control_solution s) {
    const size_t n_v = p->qd.count;
    const crocket_shape rates = {.rank = 2, .extent = {p->steps, n_v}};
    output_matrix(trace, "tau", rates, s.trajectory.tau);
    output_number(trace, "cost", s.cost);
    output_matrix(trace, "q_traj", (crocket_shape){.rank = 2, .extent = {p->steps, p->q.count}},
                  s.trajectory.q);
    output_matrix(trace, "qd_traj", rates, s.trajectory.qd);
    output_number(trace, "status", s.status);
    if (crocket_trace_switch(trace, "gains"))
        output_matrix(trace, "gains",
                      (crocket_shape){.rank = 3, .extent = {p->steps, n_v, 2 * n_v}}, s.gains);
    if (crocket_trace_switch(trace, "iterations-used"))
        output_number(trace, "iterations_used", s.iterations);
}

void trace_optimal_control(crocket_trace *trace, void *context) {
    (void)context;
    static const char *const dynamics[] = {"armature", "damping", "inertia-link", "origin-joint",
                                           NULL};
    if (!is_given(trace, "steps") || !is_given(trace, "dt"))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "optimal_control needs the options \"steps\" and \"dt\"");
    crocket_control_problem p = {sizeof p, steps_of(trace), .cost = add_costs,
                                 .dynamics = forwarded(trace, dynamics, NULL)};
    p.q = crocket_configuration_input(trace, "q");
    p.qd = crocket_tangent_input(trace, "qd");
    declare_goal(trace);
    if (crocket_trace_switch(trace, "guess")) {
        p.guess.tau = matrix_input(trace, "tau_guess", p.steps, p.qd.count);
        p.guess.q = matrix_input(trace, "q_guess", p.steps, p.q.count);
        p.guess.qd = matrix_input(trace, "qd_guess", p.steps, p.qd.count);
    }
    p.dt = read_real(trace, "dt", "dt", 0.01);
    p.max_torque = read_max_torque(trace, p.qd.count);
    if (is_given(trace, "iterations"))
        p.iterations = read_count(trace, "iterations", "iterations", MOST_ITERATIONS, 5);
    if (is_given(trace, "tolerance"))
        p.tolerance = read_real(trace, "tolerance", "tolerance", 1e-5);
    const crocket_control_solution solution = crocket_optimize(trace, &p);
    if (!crocket_trace_failed(trace))
        output_solution(trace, &p, solution);
}
