/* Floating, ball and planar joints, external forces and the options of dynamics: against finite
 * differences, and against robots that say the same in other words. */
#include "suites.h"

static size_t velocities(const crocket_robot *robot) {
    return (size_t)crocket_robot_describe(robot)->n_v;
}

/* One problem; kernels share the inputs of the same name. */
static problems problem_for(const crocket_robot *robot, const char *algorithm,
                            const char *settings) {
    return random_problems(
        make_kernel(robot, algorithm, arena_printf(test_memory, "tier=thread,%s", settings)), 1,
        11);
}

static problems with_extras(const crocket_robot *robot, const char *algorithm,
                            const char *settings) {
    return problem_for(robot, algorithm,
                       arena_printf(test_memory, "%s%s", extras_for(algorithm, "l7"), settings));
}

static double *of_two(const crocket_kernel *kernel, double *first, double *second) {
    return solved((problems){kernel, 1, .values = {first, second}}, CROCKET_CPU, CROCKET_F64)
        .values[2];
}

/* Column-major and central. A configuration, in or out, goes along the tangent. */
static double *differences(const crocket_robot *robot, problems set, const char *input,
                           const char *output) {
    const double step = 1e-5;
    const crocket_kernel *integrate = make_kernel(robot, "integrate", "tier=thread"),
                         *difference = make_kernel(robot, "difference", "tier=thread");
    bool gives_q = strcmp(output, "q_next") == 0;
    size_t n = velocities(robot), rows = gives_q ? n : port_width(&set, output);
    int port = crocket_kernel_find_port(set.kernel, input);
    double *middle = set.values[port], *centre = answer(set, output),
           *slopes = NEW(test_memory, double, rows *n);
    for (size_t i = 0; i < 2 * n; i++) {
        double *move = NEW(test_memory, double, n), side = i % 2 ? step : -step;
        move[i / 2] = side;
        for (size_t c = 0; port && c < n; c++)
            move[c] += middle[c];
        set.values[port] = port ? move : of_two(integrate, middle, move);
        const double *y =
            gives_q ? of_two(difference, centre, answer(set, output)) : answer(set, output);
        for (size_t r = 0; r < rows; r++)
            slopes[r + rows * (i / 2)] += y[r] / (2 * side);
    }
    return slopes;
}

static void expect_slopes(const crocket_robot *robot, const char *algorithm, const char *output,
                          problems of, const char *input, const char *result) {
    const double *expected = differences(robot, of, input, result);
    for (int parallel = 0; parallel < 2; parallel++) {
        problems got =
            with_extras(robot, algorithm, parallel ? "formulation=parallel" : "formulation=world");
        expect_close(output, answer(got, output), expected, port_width(&got, output), 1e-7);
    }
}

START_TEST(derivatives_are_slopes_along_the_tangent) {
    const crocket_robot *robot =
        _i < 0 ? ball_jointed_tree() : floating_tree((uint64_t)_i, _i / 2 % 2);
    problems rnea = with_extras(robot, "rnea", ""), aba = with_extras(robot, "aba", "");
    expect_slopes(robot, "rnea_derivatives", "dtau_dq", rnea, "q", "tau");
    expect_slopes(robot, "rnea_derivatives", "dtau_dqd", rnea, "qd", "tau");
    expect_slopes(robot, "crba", "M", rnea, "qdd", "tau");
    expect_slopes(robot, "aba_derivatives", "dqdd_dq", aba, "q", "qdd");
    expect_slopes(robot, "aba_derivatives", "dqdd_dqd", aba, "qd", "qdd");
    expect_slopes(robot, "aba_derivatives", "dqdd_dtau", aba, "tau", "qdd");
    expect_slopes(robot, "minv", "Minv", aba, "tau", "qdd");
}
END_TEST

START_TEST(forces_have_their_derivatives_in_body_frames_too) {
    const crocket_robot *robot = parse_robot(random_urdf((uint64_t)_i, 7, _i % 2), NULL);
    problems got = with_extras(robot, "rnea_derivatives", "formulation=body");
    expect_close("dtau_dq", answer(got, "dtau_dq"),
                 differences(robot, with_extras(robot, "rnea", ""), "q", "tau"),
                 port_width(&got, "dtau_dq"), 1e-7);
}
END_TEST

/* The longer step turns by over two radians. */
START_TEST(a_step_has_its_jacobians) {
    static const char *const inputs[] = {"q", "qd", "tau"}, *const outputs[] = {"q_next",
                                                                                "qd_next"};
    const crocket_robot *robot =
        _i < 0 ? ball_jointed_tree() : floating_tree((uint64_t)_i + 10, _i % 2);
    size_t n = velocities(robot);
    problems set = with_extras(robot, "step_derivatives", _i % 2 ? "" : "formulation=parallel");
    *port_values(&set, "dt") = _i < 0 ? 0.1 : _i < 2 ? 1e-3 : 0.3;
    problems got = solved(set, CROCKET_CPU, CROCKET_F64);
    for (size_t block = 0; block < 6; block++) {
        const double *expected = differences(robot, set, inputs[block / 2], outputs[block % 2]);
        const double *matrix =
            block < 4 ? port_values(&got, "A") + block / 2 * 2 * n * n : port_values(&got, "B");
        for (size_t c = 0; c < n; c++)
            expect_within(inputs[block / 2], matrix + c * 2 * n + block % 2 * n, expected + c * n,
                          n, 1e-6);
    }
}
END_TEST

START_TEST(every_formulation_agrees_and_aba_undoes_rnea) {
    const crocket_robot *robot =
        _i < 0 ? ball_jointed_tree() : floating_tree((uint64_t)_i + 20, _i / 2 % 2);
    problems first = {0};
    for (const crocket_kernel **kernel = control_kernels(robot, "l7", true, "tier=thread"); *kernel;
         kernel++) {
        problems got = solved(random_problems(*kernel, 1, 11), CROCKET_CPU, CROCKET_F64);
        const char *name = crocket_kernel_describe(*kernel)->name,
                   *way = crocket_kernel_describe(*kernel)->formulation;
        const crocket_kernel_info *other =
            first.kernel ? crocket_kernel_describe(first.kernel) : NULL;
        if (!other ||
            strlen(name) - strlen(way) != strlen(other->name) - strlen(other->formulation) ||
            strncmp(name, other->name, strlen(name) - strlen(way)) != 0)
            first = got;
        const crocket_port_info *port;
        for (int p = 0; (port = crocket_kernel_port(*kernel, p)); p++)
            expect_close(name, got.values[p], first.values[p], port->width, 1e-10);
    }
    problems rnea = with_extras(robot, "rnea", ""), aba = with_extras(robot, "aba", "");
    aba.values[2] = answer(rnea, "tau");
    expect_within("qdd", answer(aba, "qdd"), rnea.values[2], velocities(robot), 1e-10);
}
END_TEST

START_TEST(limbs_side_by_side_agree_with_the_whole_tree) {
    const crocket_robot *robot =
        _i ? load_floating("robots/quadruped.urdf") : load_robot("robots/quadruped.urdf", NULL);
    const char *extras = "force-frame=fr_foot,force-frame=trunk,armature=input,damping=0.2,inertia-"
                         "link=rl_thigh,formulation=";
    problems limbs = problem_for(robot, "aba", arena_printf(test_memory, "%slimbs", extras)),
             tree = problem_for(robot, "aba", arena_printf(test_memory, "%sfactorized", extras));
    expect_within("qdd", answer(limbs, "qdd"), answer(tree, "qdd"), velocities(robot), 1e-11);
    EXPECT_CONTAINS(shell("crocket dump robots/humanoid.urdf aba --formulation limbs").err,
                    "limbs of one length");
}
END_TEST

START_TEST(a_force_acts_through_the_jacobian) {
    const crocket_robot *robot = _i < 0 ? ball_jointed_tree() : floating_tree((uint64_t)_i, true);
    size_t n = velocities(robot);
    problems pushed = problem_for(robot, "rnea", "force-frame=l7,force-frame=l0,force-frame=l7");
    double *expected = answer(problem_for(robot, "rnea", ""), "tau");
    const double *jacobian =
        answer(problem_for(robot, "frame_jacobian", "frame=l7,frame=l0,frame=l7"), "jacobian");
    for (size_t i = 0; i < 18 * n; i++)
        expected[i % n] -= jacobian[i] * port_values(&pushed, "f_ext")[i / n];
    expect_within("tau", answer(pushed, "tau"), expected, n, 1e-12);
}
END_TEST

START_TEST(the_centre_of_mass_and_a_frame_move_as_their_jacobians_say) {
    const crocket_robot *robot =
        _i < 0 ? ball_jointed_tree() : floating_tree((uint64_t)_i + 30, true);
    size_t n = velocities(robot);
    problems centre = with_extras(robot, "center_of_mass", ""),
             motion = problem_for(robot, "frame_motion", "frame=l7");
    const double *slopes = differences(robot, centre, "q", "com"),
                 *com_jacobian = answer(centre, "com_jacobian");
    for (size_t i = 0; i < 3 * n; i++)
        ck_assert_double_eq_tol(com_jacobian[i], slopes[i % n * 3 + i / n], 1e-9);

    const double *jacobian = answer(problem_for(robot, "frame_jacobian", "frame=l7"), "jacobian"),
                 *qd = port_values(&motion, "qd");
    double velocity[6] = {0}, bias[6] = {0};
    slopes = differences(robot, motion, "q", "velocity");
    for (size_t i = 0; i < 6 * n; i++) {
        velocity[i / n] += jacobian[i] * qd[i % n];
        bias[i % 6] += slopes[i] * qd[i / 6];
    }
    expect_within("velocity", answer(motion, "velocity"), velocity, 6, 1e-13);
    expect_within("bias_acceleration", answer(motion, "bias_acceleration"), bias, 6, 1e-8);
}
END_TEST

#define INERTIAL(mass)                                                                             \
    "<inertial><origin xyz='.1 -.2 .05'/><mass value='" mass                                       \
    "'/><inertia ixx='.3' ixy='.01' ixz='-.02' iyy='.4' iyz='.03' izz='.5'/></inertial>"
#define JOINT(name, type, parent, child, more)                                                     \
    "<joint name='" name "' type='" type "'><parent link='" parent "'/><child link='" child        \
    "'/>" more "</joint>"
#define ARM(inertial, more)                                                                        \
    "<link name='b'>" INERTIAL("2") "</link><link name='c'>" inertial "</link>" JOINT(             \
        "arm", "continuous", "b", "c", "<origin xyz='.3 0 .1' rpy='.2 .3 0'/>" more)

static const crocket_robot *robot_of(const char *parts, bool floating_base) {
    crocket_robot_options options = {.size = sizeof options, .floating_base = floating_base};
    return parse_robot(arena_printf(test_memory, "<robot name='r'>%s</robot>", parts), &options);
}

static void expect_alike(problems got, problems expected, const char *output) {
    expect_within(output, answer(got, output), answer(expected, output),
                  port_width(&expected, output), 1e-12);
}

START_TEST(floating_and_planar_joints_are_what_they_stand_for) {
    static const char *const joints[][2] = {
        {JOINT("j", "floating", "a", "b", ""), NULL},
        {JOINT("j", "planar", "a", "b", "<origin rpy='1 0 0'/><axis xyz='0 0 1'/>"),
         "<link name='x'/><link name='y'/>" JOINT("1", "prismatic", "a", "x",
                                                  "<origin rpy='1 0 0'/>")
             JOINT("2", "prismatic", "x", "y", "<axis xyz='0 1 0'/>")
                 JOINT("3", "continuous", "y", "b", "<axis xyz='0 0 1'/>")}};
    const char *arm = ARM(INERTIAL("1"), "");
    const crocket_robot *robot =
        robot_of(arena_printf(test_memory, "<link name='a'/>%s%s", joints[_i][0], arm), false);
    const crocket_robot *twin =
        _i ? robot_of(arena_printf(test_memory, "<link name='a'/>%s%s", joints[_i][1], arm), false)
           : robot_of(arm, true);
    ck_assert_int_eq(crocket_robot_describe(robot)->n_q, _i ? 4 : 8);
    expect_alike(problem_for(robot, "frame_poses", "frame=c"),
                 problem_for(twin, "frame_poses", "frame=c"), "poses");
    expect_alike(problem_for(robot, "aba_derivatives", ""),
                 problem_for(twin, "aba_derivatives", ""), "dqdd_dq");
}
END_TEST

START_TEST(an_inertia_as_an_input_is_the_files) {
    static const char *const outputs[][2] = {{"rnea", "tau"},
                                             {"aba", "qdd"},
                                             {"minv", "Minv"},
                                             {"centroidal_matrix", "Ag"},
                                             {"center_of_mass", "com"}};
    const crocket_robot *robot = robot_of(_i % 2 ? ARM("", "") : ARM(INERTIAL("7"), ""), true),
                        *twin = robot_of(ARM(INERTIAL("1.5"), ""), true);
    problems given = problem_for(robot, outputs[_i][0], "inertia-link=c");
    memcpy(port_values(&given, "inertias"),
           (double[]){1.5, .1, -.2, .05, .3, .01, -.02, .4, .03, .5}, 10 * sizeof(double));
    expect_alike(given, problem_for(twin, outputs[_i][0], ""), outputs[_i][1]);
}
END_TEST

START_TEST(armature_and_damping_add_their_torques_only_when_asked) {
    const crocket_robot *robot = robot_of(ARM(INERTIAL("1"), "<dynamics damping=' 0.7 '/>"), true);
    problems plain = problem_for(robot, "rnea", "");
    expect_alike(plain, problem_for(robot_of(ARM(INERTIAL("1"), ""), true), "rnea", ""), "tau");
    double *expected = answer(plain, "tau");
    expected[6] += 0.7 * port_values(&plain, "qd")[6] + 0.25 * port_values(&plain, "qdd")[6];
    expect_within("tau", answer(problem_for(robot, "rnea", "damping=urdf,armature=0.25"), "tau"),
                  expected, 7, 1e-13);
    expect_within(
        "tau", answer(problem_for(robot, "rnea", "damping=0.7,armature=0 0 0 0 0 0 0.25"), "tau"),
        expected, 7, 1e-13);
}
END_TEST

/* Nothing in these outputs depends on where the base is, so not even a bit may. */
START_TEST(float_keeps_its_digits_a_kilometre_away) {
    const crocket_robot *robot =
        _i ? robot_of("<link name='a'/>" JOINT("j", "planar", "a", "b", "") ARM(INERTIAL("1"), ""),
                      false)
           : load_floating("robots/quadruped.urdf");
    const crocket_kernel **lists[] = {
        every_kernel(robot, "tier=thread"),
        control_kernels(robot, last_link(robot), false, "tier=thread")};
    static const char *const outputs[] = {"tau",     "M",           "qdd",
                                          "dtau_dq", "Minv",        "dqdd_dq",
                                          "A",       "qd_traj",     "bias_acceleration",
                                          "Ag",      "com_jacobian"};
    unsigned compared = 0;
    for (size_t l = 0; l < COUNT_OF(lists); l++)
        for (const crocket_kernel **kernel = lists[l]; *kernel; kernel++) {
            problems near = random_problems(*kernel, 1, 3), far = random_problems(*kernel, 1, 3);
            far.values[0][0] = far.values[0][1] = 1000;
            near = solved(near, CROCKET_CPU, CROCKET_F32);
            far = solved(far, CROCKET_CPU, CROCKET_F32);
            for (size_t i = 0; i < COUNT_OF(outputs); i++) {
                const crocket_port_info *port =
                    crocket_kernel_port(*kernel, crocket_kernel_find_port(*kernel, outputs[i]));
                if (!port || port->kind != CROCKET_OUTPUT)
                    continue;
                expect_close(crocket_kernel_describe(*kernel)->name, port_values(&far, outputs[i]),
                             port_values(&near, outputs[i]), port->width, 0);
                compared++;
            }
        }
    ck_assert_uint_ge(compared, 22);
}
END_TEST

START_TEST(difference_undoes_integrate_at_any_angle) {
    static const double angles[] = {0, 1e-20, 1e-7, 1e-3, 1.999, 2.001, 3.14};
    const crocket_robot *robot = robot_of(ARM(INERTIAL("1"), ""), true);
    for (size_t a = 0; a < COUNT_OF(angles); a++) {
        problems forth = problem_for(robot, "integrate", ""),
                 back = problem_for(robot, "difference", "");
        memcpy(forth.values[1] + 3,
               (double[]){angles[a] * 2 / 7, angles[a] * -3 / 7, angles[a] * 6 / 7},
               3 * sizeof(double));
        crocket_type precision = _i ? CROCKET_F32 : CROCKET_F64;
        back.values[0] = forth.values[0];
        back.values[1] = solved(forth, CROCKET_CPU, precision).values[2];
        for (int i = 3; a % 2 && i < 7; i++) /* the same rotation */
            back.values[1][i] *= -2;
        expect_within("step", solved(back, CROCKET_CPU, precision).values[2], forth.values[1], 7,
                      _i ? 1e-6 : 2e-15);
    }
}
END_TEST

START_TEST(a_robot_without_joints_has_every_algorithm) {
    const crocket_robot *robot = parse_robot(chain_urdf(3, "fixed"), NULL);
    for (const crocket_kernel **kernel = control_kernels(robot, "l2", true, NULL); *kernel;
         kernel++)
        solved(random_problems(*kernel, 2, 1), CROCKET_CPU, CROCKET_F32);
    expect_within("com", answer(problem_for(robot, "center_of_mass", ""), "com"),
                  (double[]){0.7, 0.02, 0.03}, 3, 1e-15);
}
END_TEST

START_TEST(what_has_no_answer_is_refused_by_name) {
    static const char *const cases[][3] = {
        {"<link name='b'/><link name='c'>" INERTIAL("1") "</link>" JOINT("j", "continuous", "b",
                                                                         "c", ""),
         "aba --floating-base", "\"b\" floats but has no mass"},
        {ARM(INERTIAL("1"), "<dynamics damping='0,5'/>"), "rnea --damping urdf",
         "joint \"arm\": its <dynamics"},
        {ARM(INERTIAL("1"), ""), "rnea --armature 1,2", "takes 1 number"},
        {ARM(INERTIAL("1"), ""), "rnea --inertia-link c --inertia-link arm", "given twice"},
        {ARM("", ""), "minv", "moves no inertia"},
        {"<link name='a'/>", "center_of_mass", "no mass"},
        {"<link name='a'/><link name='b'/>" JOINT("j", "planar", "a", "b", ""), "crba --lock j=0",
         "several freedoms"}};
    scratch_file("r.urdf", arena_printf(test_memory, "<robot name='r'>%s</robot>", cases[_i][0]));
    outcome refused = shell(arena_printf(test_memory, "crocket dump $T/r.urdf %s", cases[_i][1]));
    ck_assert_int_ne(refused.status, 0);
    EXPECT_CONTAINS(refused.err, cases[_i][2]);
}
END_TEST

void add_dynamics_tests(TCase *to) {
    tcase_add_loop_test(to, derivatives_are_slopes_along_the_tangent, -1, 4);
    tcase_add_loop_test(to, forces_have_their_derivatives_in_body_frames_too, 0, 2);
    tcase_add_loop_test(to, a_step_has_its_jacobians, -1, 4);
    tcase_add_loop_test(to, every_formulation_agrees_and_aba_undoes_rnea, -1, 4);
    tcase_add_loop_test(to, limbs_side_by_side_agree_with_the_whole_tree, 0, 2);
    tcase_add_loop_test(to, a_force_acts_through_the_jacobian, -1, 2);
    tcase_add_loop_test(to, the_centre_of_mass_and_a_frame_move_as_their_jacobians_say, -1, 4);
    tcase_add_loop_test(to, floating_and_planar_joints_are_what_they_stand_for, 0, 2);
    tcase_add_loop_test(to, an_inertia_as_an_input_is_the_files, 0, 5);
    tcase_add_test(to, armature_and_damping_add_their_torques_only_when_asked);
    tcase_add_loop_test(to, float_keeps_its_digits_a_kilometre_away, 0, 2);
    tcase_add_loop_test(to, difference_undoes_integrate_at_any_angle, 0, 2);
    tcase_add_test(to, a_robot_without_joints_has_every_algorithm);
    tcase_add_loop_test(to, what_has_no_answer_is_refused_by_name, 0, 7);
}
