/* Rollouts against single steps, the laws of conservation, and a quadruped on the ground. */
#include "suites.h"

static problems rollout_of(const crocket_robot *robot, size_t steps, const char *settings,
                           size_t batch) {
    return random_problems(
        make_kernel(robot, "rollout",
                    arena_printf(test_memory, "tier=thread,steps=%zu,%s", steps, settings)),
        batch, 7);
}

static void set_all(problems *set, const char *port, double value) {
    for (size_t i = 0; i < set->batch * port_width(set, port); i++)
        port_values(set, port)[i] = value;
}

/* Each step has its own torques, forces and target. */
START_TEST(a_rollout_equals_its_steps) {
    enum { STEPS = 6 };
    const crocket_robot *robot = floating_tree((uint64_t)_i, _i % 2);
    const char *settings = arena_printf(test_memory, "%sdt=0.01,integrator=%s",
                                        extras_for("rollout", "l7"), _i < 2 ? "euler" : "rk4");
    problems whole = on_cpu(rollout_of(
                 robot, STEPS, arena_printf(test_memory, "%s,pd-per-step=yes", settings), 1)),
             step = rollout_of(robot, 1, arena_printf(test_memory, "%s,pd=yes", settings), 1);
    size_t n_q = port_width(&step, "q"), n_v = port_width(&step, "qd");
    for (size_t k = 0; k < STEPS; k++) {
        step.values[2] = whole.values[2] + k * n_v;
        step.values[3] = whole.values[3] + k * port_width(&step, "f_ext");
        memcpy(port_values(&step, "q_target"), port_values(&whole, "q_target") + k * n_q,
               n_q * sizeof(double));
        step = on_cpu(step);
        step.values[0] = port_values(&step, "q_traj");
        step.values[1] = port_values(&step, "qd_traj");
        expect_close("q", step.values[0], port_values(&whole, "q_traj") + k * n_q, n_q, 1e-14);
        expect_close("qd", step.values[1], port_values(&whole, "qd_traj") + k * n_v, n_v, 1e-13);
    }
}
END_TEST

START_TEST(step_derivatives_takes_the_step_of_a_rollout) {
    const crocket_robot *robot = _i < 0 ? ball_jointed_tree() : floating_tree((uint64_t)_i, _i / 2);
    const char *extras = extras_for("rollout", "l7");
    problems one = rollout_of(robot, 1, arena_printf(test_memory, "%sdt=0.05", extras), 1),
             step = random_problems(make_kernel(robot, "step_derivatives",
                                                arena_printf(test_memory, "%stier=thread", extras)),
                                    1, 7);
    *port_values(&step, "dt") = 0.05;
    expect_within("q", answer(step, "q_next"), answer(one, "q_traj"), port_width(&one, "q"), 1e-12);
    expect_within("qd", answer(step, "qd_next"), answer(one, "qd_traj"), port_width(&one, "qd"),
                  1e-12);
}
END_TEST

START_TEST(the_code_does_not_grow_with_the_steps) {
    const crocket_robot *robot = load_floating("robots/quadruped.urdf");
    const crocket_kernel *few = make_kernel(robot, "rollout", "steps=2,dt=input"),
                         *many = make_kernel(robot, "rollout", "steps=50000,dt=input");
    ck_assert_uint_eq(crocket_kernel_describe(few)->operations,
                      crocket_kernel_describe(many)->operations);
}
END_TEST

typedef struct {
    double energy, spin[3];
} invariants;

static invariants invariants_at(const crocket_robot *robot, double *q, const double *qd) {
    size_t n = (size_t)crocket_robot_describe(robot)->n_v;
    problems at = solved(
        (problems){make_kernel(robot, "crba+center_of_mass+centroidal_matrix", "tier=thread"), 1,
                   .values = {q}},
        CROCKET_CPU, CROCKET_F64);
    invariants sums = {.energy =
                           9.81 * crocket_robot_describe(robot)->mass * port_values(&at, "com")[2]};
    for (size_t i = 0; i < n * n; i++)
        sums.energy += 0.5 * qd[i / n] * port_values(&at, "M")[i] * qd[i % n];
    for (size_t i = 0; i < 3 * n; i++)
        sums.spin[i / n] += port_values(&at, "Ag")[3 * n + i] * qd[i % n];
    return sums;
}

/* A robot that tumbles freely for 0.2 s. Halving the step divides each drift by 2 to the order. */
START_TEST(energy_and_momentum_are_kept_to_the_integrators_order) {
    const crocket_robot *robot = load_floating("robots/quadruped.urdf");
    double drifts[2][2];
    for (size_t half = 0; half < 2; half++) {
        size_t steps = 20 << half;
        problems set = rollout_of(robot, steps,
                                  arena_printf(test_memory, "dt=%g,integrator=%s",
                                               0.2 / (double)steps, _i ? "rk4" : "euler"),
                                  1);
        set_all(&set, "tau", 0);
        for (size_t c = 0; c < 18; c++)
            set.values[1][c] *= 4;
        set = solved(set, CROCKET_CPU, CROCKET_F64);
        invariants before = invariants_at(robot, set.values[0], set.values[1]),
                   after = invariants_at(robot, port_values(&set, "q_traj") + 19 * (steps - 1),
                                         port_values(&set, "qd_traj") + 18 * (steps - 1));
        drifts[half][0] = fabs(after.energy - before.energy);
        drifts[half][1] =
            hypot(hypot(after.spin[0] - before.spin[0], after.spin[1] - before.spin[1]),
                  after.spin[2] - before.spin[2]);
    }
    for (int i = 0; i < 2; i++)
        ck_assert_double_eq_tol(log2(drifts[0][i] / drifts[1][i]), _i ? 4 : 1, 0.25);
}
END_TEST

/* Level ground, a slope, a low step under the front feet, and nothing. */
static const crocket_scenes *grounds(void) {
    const crocket_obstacle plane = {CROCKET_PLANE, .quaternion = {1}},
                           slope = {CROCKET_PLANE, .quaternion = {1, 0, 0.02, 0}},
                           step[] = {plane,
                                     {CROCKET_BOX, .position = {0.3, 0, 0},
                                      .half_extents = {0.2, 1, 0.015}}};
    crocket_scenes *scenes = random_scenes((size_t[]){2, 2, 2, 0}, 4, 1);
    EXPECT_OK(crocket_scenes_set(scenes, 0, &plane, 1));
    EXPECT_OK(crocket_scenes_set(scenes, 1, &slope, 1));
    EXPECT_OK(crocket_scenes_set(scenes, 2, step, 2));
    return scenes;
}

static problems crouching(const crocket_robot *robot, size_t steps, size_t batch) {
    const char *settings = arena_printf(
        test_memory, "tier=thread,steps=%zu,dt=0.001,contact=yes,pd=yes,armature=0.01", steps);
    problems set = problems_in(make_kernel(robot, "rollout", settings), grounds(), batch, 0);
    set_all(&set, "qd", 0);
    set_all(&set, "tau", 0);
    set_all(&set, "kp", 80);
    set_all(&set, "kd", 3);
    for (size_t i = 0; i < batch * 19; i++)
        port_values(&set, "q")[i] = port_values(&set, "q_target")[i] =
            i % 19 < 7 ? (double[]){0, 0, 0.375, 0, 0, 0, 1}[i % 19]
                       : (double[]){0, 0.75, -1.5}[(i % 19 - 7) % 3];
    return set;
}

START_TEST(a_quadruped_stands_for_two_seconds_with_its_weight_on_its_feet) {
    enum { STEPS = 2000 };
    const crocket_robot *robot = load_floating("robots/quadruped_spheres.urdf");
    problems set = solved(crouching(robot, STEPS, 1), CROCKET_CPU, CROCKET_F32);
    double *q = port_values(&set, "q_traj") + (size_t)19 * (STEPS - 1), borne = 0;
    ck_assert_double_eq_tol(q[2], 0.33, 0.015);
    ck_assert_double_gt(q[6], 0.999);
    expect_within("qd", port_values(&set, "qd_traj") + (size_t)18 * (STEPS - 1), (double[18]){0},
                  18, 0.02);

    const double *centers =
        answer((problems){make_kernel(robot, "sphere_centers", NULL), 1, .values = {q}}, "centers");
    const crocket_collider_info *sphere;
    for (int s = 0; (sphere = crocket_robot_collider(robot, s)); s++) {
        double depth = sphere->radius - centers[3 * s + 2];
        bool is_foot = strstr(crocket_robot_link(robot, sphere->link)->name, "_foot");
        ck_assert_msg((depth > 0) == is_foot, "%s is %g m deep",
                      crocket_robot_link(robot, sphere->link)->name, depth);
        borne += is_foot ? 2e4 * depth * depth / (depth + 5e-4) : 0;
    }
    ck_assert_double_eq_tol(borne / (9.81 * crocket_robot_describe(robot)->mass), 1, 0.005);
}
END_TEST

START_TEST(a_batch_of_grounds_equals_each_alone) {
    enum { STEPS = 200, BATCH = 5, WIDTH = 19 * STEPS };
    const crocket_robot *robot = load_floating("robots/quadruped_spheres.urdf");
    problems all = crouching(robot, STEPS, BATCH), one = crouching(robot, STEPS, 1);
    port_values(&all, "scene")[4] = 9;
    all = solved(all, CROCKET_CPU, CROCKET_F32);
    for (size_t p = 0; p + 1 < BATCH; p++) {
        const double *path = port_values(&all, "q_traj") + p * WIDTH;
        set_all(&one, "scene", (double)p);
        one = solved(one, CROCKET_CPU, CROCKET_F32);
        expect_close("q_traj", port_values(&one, "q_traj"), path, WIDTH, 0);
        ck_assert(path[WIDTH - 17] != path[2 * WIDTH - 17]);
    }
    ck_assert_double_eq_tol(port_values(&all, "q_traj")[4 * WIDTH - 17],
                            0.375 - 9.81 * 0.2 * 0.201 / 2, 1e-5); /* falling */
    ck_assert(isnan(port_values(&all, "q_traj")[5 * WIDTH - 17])); /* there is no such scene */
}
END_TEST

/* Its feet are in the ground from the start, and RK4 has to halve its steps. */
START_TEST(every_formulation_agrees_in_contact) {
    static const char *const ways[] = {"factorized", "articulated", "parallel", "limbs"};
    const crocket_robot *robot = load_floating("robots/quadruped_spheres.urdf");
    const problems start = crouching(robot, 3, 3);
    const double *first = NULL;
    for (size_t p = 0; p < start.batch; p++)
        start.values[0][19 * p + 2] = 0.33;
    for (size_t w = 0; w < COUNT_OF(ways); w++) {
        problems set = start;
        set.kernel = make_kernel(
            robot, "rollout",
            arena_printf(
                test_memory,
                "tier=thread,steps=3,dt=0.001,contact=yes,pd=yes,integrator=%s,formulation=%s",
                _i ? "rk4" : "euler", ways[w]));
        const double *qd = answer(set, "qd_traj");
        first = first ? first : qd;
        expect_within(ways[w], qd, first, start.batch * 3 * 18, 1e-9);
    }
    ck_assert_double_gt(fabs(first[8]), 1); /* a knee gives way */
}
END_TEST

/* A uniform ball that lands sliding ends up rolling at 5/7 of its speed. */
START_TEST(friction_makes_a_sliding_ball_roll) {
    const crocket_robot *robot = parse_robot(
        "<robot name='ball'><link name='b'><inertial><mass value='1'/><inertia ixx='.004' ixy='0' "
        "ixz='0' iyy='.004' iyz='0' izz='.004'/></inertial>"
        "<collision><geometry><sphere radius='.1'/></geometry></collision></link></robot>",
        &(crocket_robot_options){.size = sizeof(crocket_robot_options), .floating_base = true});
    problems set =
        problems_in(make_kernel(robot, "rollout", "steps=500,dt=0.001,contact=yes,integrator=rk4"),
                    grounds(), 1, 0);
    set_all(&set, "tau", 0);
    set.values[0] = (double[]){0, 0, 0.1, 0, 0, 0, 1};
    set.values[1] = (double[]){1, 0, 0, 0, 0, 0};
    ck_assert_double_eq_tol(answer(set, "qd_traj")[6 * 499 + 4] * 0.1, 5.0 / 7, 1e-4);
}
END_TEST

static void pull_to_zero(crocket_trace *t, crocket_scalar step, crocket_array q, crocket_array qd,
                         crocket_array tau, void *gain) {
    (void)t, (void)step, (void)qd;
    for (size_t c = 0; c < tau.count; c++)
        tau.at[c] = crocket_mul_add(*(crocket_scalar *)gain, crocket_neg(q.at[c]), tau.at[c]);
}

static void trace_pulled(crocket_trace *t, void *context) {
    (void)context;
    crocket_rollout(t, pull_to_zero, crocket_input(t, "gain", 1).at);
}

START_TEST(a_controller_of_ones_own_runs_in_each_step) {
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    problems own = random_problems(trace_kernel(robot, "pulled", trace_pulled, "steps=5,dt=0.001"),
                                   1, 7),
             plain = rollout_of(robot, 5, "dt=0.001", 1);
    set_all(&own, "gain", 3);
    own = on_cpu(own);
    for (size_t i = 0; i < 30; i++)
        port_values(&plain, "tau")[i] -=
            3 * (i < 6 ? port_values(&own, "q")[i] : port_values(&own, "q_traj")[i - 6]);
    expect_within("qd_traj", port_values(&own, "qd_traj"), answer(plain, "qd_traj"), 30, 1e-11);
}
END_TEST

START_TEST(bad_settings_are_refused_by_name) {
    static const char *const cases[][2] = {
        {"--steps 2", "\"dt\""},
        {"--steps 0 --dt 1", "steps"},
        {"--steps 2 --dt -1", "dt"},
        {"--steps 2 --dt 1 --integrator verlet", "euler or rk4"},
        {"--steps 2 --dt 1 --friction 1", "goes with"},
        {"--steps 2 --dt 1 --contact --contact-link tool0", "has no spheres"},
        {"--steps 2 --dt 1 --pd 3", "--pd takes no value"}};
    outcome refused = shell(
        arena_printf(test_memory, "crocket dump robots/ur5_spheres.urdf rollout %s", cases[_i][0]));
    ck_assert_int_ne(refused.status, 0);
    EXPECT_CONTAINS(refused.err, cases[_i][1]);
}
END_TEST

void add_rollout_tests(TCase *to) {
    tcase_add_loop_test(to, a_rollout_equals_its_steps, 0, 4);
    tcase_add_loop_test(to, step_derivatives_takes_the_step_of_a_rollout, -1, 4);
    tcase_add_test(to, the_code_does_not_grow_with_the_steps);
    tcase_add_loop_test(to, energy_and_momentum_are_kept_to_the_integrators_order, 0, 2);
    tcase_add_test(to, a_quadruped_stands_for_two_seconds_with_its_weight_on_its_feet);
    tcase_add_test(to, a_batch_of_grounds_equals_each_alone);
    tcase_add_loop_test(to, every_formulation_agrees_in_contact, 0, 2);
    tcase_add_test(to, friction_makes_a_sliding_ball_roll);
    tcase_add_test(to, a_controller_of_ones_own_runs_in_each_step);
    tcase_add_loop_test(to, bad_settings_are_refused_by_name, 0, 7);
}
