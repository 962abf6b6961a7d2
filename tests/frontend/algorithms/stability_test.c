/* Rollouts invent no energy and lose no small increment, however stiff the forces are. */
#include "suites.h"

static const char *const integrators[] = {"euler", "rk4"};

/* Without torques. */
static problems coasting_for(const crocket_robot *robot, size_t steps, double dt, int integrator,
                             const char *more, size_t batch) {
    const crocket_kernel *kernel =
        make_kernel(robot, "rollout",
                    arena_printf(test_memory, "tier=thread,steps=%zu,dt=%g,integrator=%s,%s", steps,
                                 dt, integrators[integrator], more));
    problems set;
    if (strstr(more, "contact")) {
        crocket_scenes *floor = random_scenes((size_t[]){1}, 1, 1);
        EXPECT_OK(
            crocket_scenes_set(floor, 0, &(crocket_obstacle){CROCKET_PLANE, .quaternion = {1}}, 1));
        set = problems_in(kernel, floor, batch, 3);
    } else {
        set = random_problems(kernel, batch, 3);
    }
    memset(port_values(&set, "tau"), 0, batch * port_width(&set, "tau") * sizeof(double));
    return set;
}

static double *in_float(problems set, const char *output) {
    set = solved(set, CROCKET_CPU, CROCKET_F32);
    return port_values(&set, output);
}

static const crocket_robot *robot_from(const char *parts, bool floats, bool has_weight) {
    crocket_robot_options options = {.size = sizeof options,
                                     .floating_base = floats,
                                     .gravity = has_weight ? NULL : (const double[3]){0}};
    return parse_robot(arena_printf(test_memory, "<robot name='r'>%s</robot>", parts), &options);
}

static const char *link_with(double ixx, double iyy, double izz) {
    return arena_printf(test_memory,
                        "<link name='b'><inertial><mass value='0.5'/><inertia ixx='%g' iyy='%g' "
                        "izz='%g' ixy='0' ixz='0' iyz='0'/></inertial><collision><geometry><sphere "
                        "radius='0.05'/></geometry></collision></link>",
                        ixx, iyy, izz);
}

static const double rotor_inertia = 2e-5;

static const crocket_robot *rotor(void) {
    return robot_from(arena_printf(test_memory,
                                   "<link name='a'/>%s<joint name='j' type='continuous'><parent "
                                   "link='a'/><child link='b'/></joint>",
                                   link_with(rotor_inertia, rotor_inertia, rotor_inertia)),
                      false, false);
}

/* Of each of so many states. */
static double *energies(const crocket_robot *robot, double *q, const double *qd, size_t count) {
    const crocket_robot_info *info = crocket_robot_describe(robot);
    problems at = on_cpu(
        (problems){make_kernel(robot, "crba+center_of_mass", "tier=thread"), count, .values = {q}});
    size_t n = (size_t)info->n_v;
    double *sums = NEW(test_memory, double, count);
    for (size_t k = 0; k < count; k++, qd += n) {
        sums[k] = -info->gravity[2] * info->mass * port_values(&at, "com")[3 * k + 2];
        for (size_t i = 0; i < n * n; i++)
            sums[k] += 0.5 * qd[i / n] * port_values(&at, "M")[k * n * n + i] * qd[i % n];
    }
    return sums;
}

/* No state may have more energy than the first. Gives the last one's share of that. */
static double energy_left(const crocket_robot *robot, problems set, size_t steps) {
    set = solved(set, CROCKET_CPU, CROCKET_F32);
    const double *before = energies(robot, set.values[0], set.values[1], set.batch),
                 *after = energies(robot, port_values(&set, "q_traj"), port_values(&set, "qd_traj"),
                                   set.batch * steps);
    double most = 0;
    for (size_t k = 0; k < set.batch * steps; k++) {
        double share = after[k] / before[k / steps];
        if (!(share <= 1 + 1e-5))
            ck_abort_msg("problem %zu has %g times its energy after step %zu", k / steps, share,
                         k % steps);
        most = k % steps == steps - 1 ? fmax(most, share) : most;
    }
    return most;
}

/* Euler divides the speed by 1 + h D / I. RK4 follows the exponential, also in parts. */
START_TEST(a_damper_slows_a_rotor_however_strong_it_is) {
    enum { STEPS = 4 };
    for (int power = -2; power <= 6; power++) {
        double rate = 3 * pow(10, power);
        problems set = coasting_for(
            rotor(), STEPS, 0.002, _i,
            arena_printf(test_memory, "damping=%.17g", rate * rotor_inertia / 0.002), 1);
        set.values[1][0] = 2;
        const double *qd = answer(set, "qd_traj");
        for (int k = 0; k < STEPS; k++) {
            ck_assert_double_eq_tol(qd[k], 2 * (_i ? exp(-rate * (k + 1)) : pow(1 + rate, -k - 1)),
                                    (_i ? 2e-3 : 1e-12));
            ck_assert(qd[k] > -1e-12 && qd[k] <= (k ? qd[k - 1] : 2) + 1e-12);
        }
    }
}
END_TEST

START_TEST(damping_takes_energy_from_any_tree) {
    crocket_robot_options options = {
        .size = sizeof options, .floating_base = _i < 2, .gravity = (const double[3]){0}};
    const crocket_robot *robot = _i < 2
                                     ? load_robot("robots/quadruped.urdf", &options)
                                     : parse_robot(random_urdf((uint64_t)_i, 7, _i / 4), &options);
    problems set = coasting_for(robot, 10, 0.005, _i % 2, "damping=input", 4);
    uint64_t seed = 1;
    for (size_t i = 0; i < 4 * port_width(&set, "damping"); i++)
        port_values(&set, "damping")[i] = pow(10, random_between(&seed, 2, 6));
    ck_assert_double_lt(energy_left(robot, set, 10), 0.5);
}
END_TEST

/* With Euler, I (qd' - qd) / h = kp (target - q - h qd') - kd qd'. */
START_TEST(a_stiff_controller_settles_at_its_target) {
    enum { STEPS = 250 };
    static const double gains[][2] = {{3, 0.1}, {500, 0.01}, {1e6, 0}, {1e6, 1e3}};
    const double h = 0.002, kp = gains[_i / 2][0], kd = gains[_i / 2][1];
    problems set = coasting_for(rotor(), STEPS, h, _i % 2, "pd=yes", 1);
    set.values[0][0] = 0;
    set.values[1][0] = 0.5;
    *port_values(&set, "q_target") = 1;
    *port_values(&set, "kp") = kp;
    *port_values(&set, "kd") = kd;
    set = on_cpu(set);
    const double *q = port_values(&set, "q_traj"), *qd = port_values(&set, "qd_traj");
    for (size_t k = 0; k < STEPS; k++)
        ck_assert_double_le(kp * pow(q[k] - 1, 2) + rotor_inertia * qd[k] * qd[k], kp);
    ck_assert_double_eq_tol(q[STEPS - 1], 1, 1e-4);
    if (_i % 2 == 0)
        ck_assert_double_eq_tol(
            qd[0], (rotor_inertia * 0.5 + h * kp) / (rotor_inertia + h * kd + h * h * kp), 1e-9);
}
END_TEST

START_TEST(a_spinning_body_flies_straight) {
    enum { STEPS = 80, BATCH = 8 };
    problems set = coasting_for(robot_from(link_with(0.01, 0.01, 0.01), true, false), STEPS, 0.01,
                                _i, "", BATCH);
    for (size_t p = 0; p < BATCH; p++) {
        memcpy(set.values[0] + 7 * p, (double[]){0, 0, 0, 0, 0, 0, 3}, 7 * sizeof(double));
        for (size_t i = 3; i < 6; i++)
            set.values[1][6 * p + i] *= 10 * (double)p;
    }
    set = on_cpu(set);
    for (size_t p = 0; p < BATCH; p++) {
        const double *v = set.values[1] + 6 * p,
                     *last = port_values(&set, "qd_traj") + 6 * (STEPS * (p + 1) - 1);
        expect_within("position", port_values(&set, "q_traj") + 7 * (STEPS * (p + 1) - 1),
                      (double[]){0.8 * v[0], 0.8 * v[1], 0.8 * v[2]}, 3, 1e-12);
        ck_assert_double_eq_tol(hypot(hypot(last[0], last[1]), last[2]),
                                hypot(hypot(v[0], v[1]), v[2]), 1e-12);
    }
}
END_TEST

START_TEST(a_ball_never_rises_above_where_it_fell_from) {
    static const double steps[] = {0.002, 0.01, 0.05}, stiffnesses[] = {2e3, 2e4, 1e6, 1e8};
    enum { BATCH = COUNT_OF(stiffnesses) };
    const crocket_robot *ball = robot_from(link_with(5e-4, 5e-4, 5e-4), true, true);
    size_t count = (size_t)(1.5 / steps[_i / 2]);
    problems set = coasting_for(ball, count, steps[_i / 2], _i % 2,
                                "contact=yes,stiffness=input,dissipation=10", BATCH);
    for (size_t p = 0; p < BATCH; p++) {
        memcpy(set.values[0] + 7 * p, (double[]){0, 0, 0.3, 0, 0, 0, 1}, 7 * sizeof(double));
        port_values(&set, "stiffness")[p] = stiffnesses[p];
    }
    energy_left(ball, set, count);

    /* It ends where its spring bears it: k d^2 / (d + 0.5 mm) = m g. */
    const double *q = in_float(set, "q_traj");
    for (size_t p = 0; p < BATCH; p++) {
        double sag = 0.5 * 9.81 / stiffnesses[p];
        ck_assert_double_eq_tol(0.05 - q[7 * (count * (p + 1) - 1) + 2],
                                sag / 2 + sqrt(sag * sag / 4 + sag * 5e-4), 0.02 * sag + 1e-6);
    }
}
END_TEST

START_TEST(a_quadruped_that_is_dropped_any_way_up_loses_energy) {
    static const struct {
        double dt;
        const char *settings;
    } cases[] = {{0.005, "contact=yes"},
                 {0.02, "contact=yes"},
                 {0.01, "contact=yes,stiffness=1e6,friction=1.5,slip-speed=0.001"}};
    enum { BATCH = 6 };
    const crocket_robot *robot = load_floating("robots/quadruped_spheres.urdf");
    size_t steps = (size_t)(0.7 / cases[_i].dt);
    problems set = coasting_for(robot, steps, cases[_i].dt, 0, cases[_i].settings, BATCH);
    for (size_t p = 0; p < BATCH; p++)
        set.values[0][19 * p + 2] = 0.8;
    ck_assert_double_lt(energy_left(robot, set, steps), 0.6);
}
END_TEST

/* Each increment is under half the spacing of the floats that it is added to. */
START_TEST(float_loses_no_small_increment) {
    enum { STEPS = 2000, LAST = STEPS - 1 };
    problems body =
        coasting_for(robot_from(link_with(0.01, 0.01, 0.01), true, false), STEPS, 0.001, _i, "", 1);
    body.values[0] = (double[]){0, 0, -2000, 0, 0, 0.6, 0.8};
    body.values[1] = (double[]){0, 0, 0.03, 0, 0, 4e-5};
    const double *q = in_float(body, "q_traj") + (size_t)7 * LAST;
    ck_assert_double_eq_tol(q[2], -1999.94, 1.3e-4);
    ck_assert_double_eq_tol(2 * (atan2(q[5], q[6]) - atan2(0.6, 0.8)), 8e-5, 4e-7);

    problems wheel = coasting_for(rotor(), STEPS, 0.001, _i, "", 2);
    wheel.values[0] = (double[]){5000, 0};
    wheel.values[1] = (double[]){0.1, 300};
    for (size_t k = 0; k < STEPS; k++)
        port_values(&wheel, "tau")[STEPS + k] = 0.01 * rotor_inertia;
    ck_assert_double_eq_tol(in_float(wheel, "q_traj")[LAST], 5000.2, 5e-4);
    ck_assert_double_eq_tol(in_float(wheel, "qd_traj")[STEPS + LAST], 300.02, 4e-5);
}
END_TEST

void add_stability_tests(TCase *to) {
    tcase_add_loop_test(to, a_damper_slows_a_rotor_however_strong_it_is, 0, 2);
    tcase_add_loop_test(to, damping_takes_energy_from_any_tree, 0, 8);
    tcase_add_loop_test(to, a_stiff_controller_settles_at_its_target, 0, 8);
    tcase_add_loop_test(to, a_spinning_body_flies_straight, 0, 2);
    tcase_add_loop_test(to, a_ball_never_rises_above_where_it_fell_from, 0, 6);
    tcase_add_loop_test(to, a_quadruped_that_is_dropped_any_way_up_loses_energy, 0, 3);
    tcase_add_loop_test(to, float_loses_no_small_increment, 0, 2);
}
