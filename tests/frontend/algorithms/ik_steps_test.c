/* The steps of inverse kinematics against their definitions. reference_test.c has Pinocchio's
 * values. */
#include "suites.h"

enum { BATCH = 9, MOST_ROWS = 12 };

static const char two_frames[] = "frame=l9,frame=l5";

static const crocket_robot *tree(int which) {
    return parse_robot(random_urdf((uint64_t)which + 40, 9, which % 2), NULL);
}

static problems step_of(const crocket_robot *robot, const char *algorithm) {
    const char *settings = arena_printf(test_memory, "%s,pos-weight=3,ori-weight=0.5", two_frames);
    return on_cpu(
        reachable_problems(make_kernel(robot, algorithm, settings), two_frames, BATCH, 3));
}

typedef struct {
    double r[MOST_ROWS], errors[2], *jacobian; /* over all coordinates */
} weighted_system;

static weighted_system expected_system(const crocket_robot *robot, const problems *got, size_t p) {
    size_t n = (size_t)crocket_robot_describe(robot)->n_v;
    double *q = port_values(got, "q") + p * n, *poses = targets_at(robot, two_frames, q, 1);
    problems frames =
        on_cpu((problems){make_kernel(robot, "frame_jacobian", two_frames), 1, .values = {q}});
    weighted_system s = {.jacobian = port_values(&frames, "jacobian")};
    for (size_t f = 0; f < 2; f++)
        pose_difference(poses + 7 * f, port_values(got, "target") + 7 * (2 * p + f), s.r + 6 * f);
    for (size_t row = 0; row < MOST_ROWS; row++) {
        double weight = row % 6 < 3 ? 3 : 0.5;
        s.errors[row % 6 / 3] += s.r[row] * s.r[row];
        s.r[row] *= weight;
        for (size_t c = 0; c < n; c++)
            s.jacobian[row * n + c] *= weight;
    }
    return s;
}

/* Entry c of J' (J x + r), and the norm of column c. */
static double slope_at(const weighted_system *s, const double *x, size_t n, size_t c,
                       double *norm) {
    double slope = 0;
    *norm = 0;
    for (size_t row = 0; row < MOST_ROWS; row++) {
        double left = s->r[row];
        for (size_t k = 0; k < n; k++)
            left += s->jacobian[row * n + k] * x[k];
        slope += s->jacobian[row * n + c] * left;
        *norm = hypot(*norm, s->jacobian[row * n + c]);
    }
    return slope;
}

START_TEST(the_scaled_step_solves_its_normal_equations) {
    const crocket_robot *robot = tree(_i);
    size_t n = (size_t)crocket_robot_describe(robot)->n_v;
    problems got = step_of(robot, "ik_ls_step"), cost = step_of(robot, "ik_pose_cost");
    for (size_t p = 0; p < BATCH; p++) {
        weighted_system s = expected_system(robot, &got, p);
        expect_within("pos_err2", port_values(&got, "pos_err2") + p, s.errors, 1, 1e-12);
        expect_within("ori_err2", port_values(&got, "ori_err2") + p, s.errors + 1, 1, 1e-12);
        expect_within("cost", port_values(&cost, "cost") + p,
                      &(double){9 * s.errors[0] + s.errors[1] / 4}, 1, 1e-12);
        const double *delta = port_values(&got, "delta") + p * n;
        for (size_t c = 0; c < n; c++) {
            double norm, slope = slope_at(&s, delta, n, c, &norm);
            ck_assert_double_eq_tol(
                slope, -port_values(&got, "lam")[p] * pow(norm + 1e-8, 2) * delta[c], 1e-10);
            ck_assert(norm > 0 || delta[c] == 0);
        }
    }
}
END_TEST

START_TEST(the_halves_make_the_whole_at_any_precisions) {
    const crocket_robot *robot = parse_robot(chain_urdf(9, "continuous"), NULL);
    problems whole = step_of(robot, "ik_ls_step"), system = step_of(robot, "ik_ls_system");
    system = solved(system, CROCKET_CPU, _i & 1 ? CROCKET_F32 : CROCKET_F64);
    problems half = {make_kernel(robot, "ik_ls_solve", two_frames), BATCH,
                     .values = {port_values(&system, "Jw"), port_values(&system, "r"),
                                port_values(&whole, "lam")}};
    half = solved(half, CROCKET_CPU, _i & 2 ? CROCKET_F32 : CROCKET_F64);
    for (size_t p = 0; p < BATCH; p++)
        expect_close("delta", port_values(&half, "delta") + 9 * p,
                     port_values(&whole, "delta") + 9 * p, 9, _i ? 2e-5 : 0);
}
END_TEST

/* The frame has the world's axes, and the target is turned away from them by an exact quaternion.
 */
START_TEST(the_rotation_log_is_accurate_at_every_angle) {
    static const double axes[][3] = {
        {1, 0, 0}, {0, -1, 0}, {0, 0, 1}, {0.6, 0.8, 0}, {2. / 7, -3. / 7, 6. / 7}};
    static const double angles[] = {0,        1e-12, 1e-7,        1e-3,        1,
                                    M_PI / 2, 3,     M_PI - 1e-3, M_PI - 1e-6, M_PI};
    const crocket_robot *robot = parse_robot(chain_urdf(1, "continuous"), NULL);
    const crocket_kernel *kernel = make_kernel(robot, "ik_ls_system", "frame=l1,ori-weight=1");
    for (size_t i = 0; i < COUNT_OF(axes) * COUNT_OF(angles); i++) {
        const double *axis = axes[i / COUNT_OF(angles)], angle = angles[i % COUNT_OF(angles)];
        double target[7] = {angle == M_PI ? 0 : 2 * cos(angle / 2)}, expected[3], agreement = 0;
        for (int k = 0; k < 3; k++)
            target[1 + k] = -2 * sin(angle / 2) * axis[k];
        problems got = solved((problems){kernel, 1, .values = {(double[]){0}, target}}, CROCKET_CPU,
                              _i ? CROCKET_F32 : CROCKET_F64);
        const double *log = port_values(&got, "r") + 3;
        for (int k = 0; k < 3; k++)
            agreement += log[k] * axis[k];
        for (int k = 0; k < 3; k++) /* half a turn either way is the same */
            expected[k] = (angle == M_PI && agreement < 0 ? -angle : angle) * axis[k];
        expect_close("log", log, expected, 3, _i ? 5e-7 : 1e-15);
    }
}
END_TEST

START_TEST(damped_steps_reach_a_near_target_within_the_limits) {
    const crocket_robot *robot = load_robot("robots/panda.urdf", NULL);
    double goal[] = {0.3, -0.6, 0.2, -2, 0.1, 1.7, 0.5, 0},
           q[] = {0, -0.3, 0, -1.7, 0, 1.5, 0.7, 9};
    problems set = {
        make_kernel(robot, "ik_lm_step", "frame=panda_hand_tcp"), 1,
        .values = {q, targets_at(robot, "frame=panda_hand_tcp", goal, 1), (double[]){0.1}}};
    for (int round = 0; round < 12; round++) {
        set = on_cpu(set);
        set.values[0] = port_values(&set, "q_next");
    }
    ck_assert_double_lt(*port_values(&set, "cost"), 1e-20);
    ck_assert_double_eq(set.values[0][7], crocket_robot_coordinate(robot, 7)->upper);
    set.values[0][2] = NAN; /* no clamp hides it */
    ck_assert(isnan(port_values((problems[]){on_cpu(set)}, "q_next")[2]));
}
END_TEST

START_TEST(the_example_with_a_line_search_converges) {
    write_example_headers();
    EXPECT_CONTAINS(shell_ok("${CXX:-c++} -std=c++17 -Wall -Wextra -Werror -ffp-contract=off -I$T "
                             "examples/own_ik_loop.cpp -o $T/example && $T/example"),
                    "reached the target");
}
END_TEST

void add_ik_steps_tests(TCase *to) {
    tcase_add_loop_test(to, the_scaled_step_solves_its_normal_equations, 0, 6);
    tcase_add_loop_test(to, the_halves_make_the_whole_at_any_precisions, 0, 4);
    tcase_add_loop_test(to, the_rotation_log_is_accurate_at_every_angle, 0, 2);
    tcase_add_test(to, damped_steps_reach_a_near_target_within_the_limits);
    tcase_add_test(to, the_example_with_a_line_search_converges);
}
