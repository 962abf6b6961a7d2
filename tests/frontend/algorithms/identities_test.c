/* The algorithms against each other and against finite differences, on seeded random trees. */
#include "suites.h"

enum { TREES = 16 };

static const crocket_robot *random_robot(int seed) {
    return parse_robot(random_urdf((uint64_t)seed, 1 + seed, seed % 2), NULL);
}

static size_t coordinates(const crocket_robot *robot) {
    return (size_t)crocket_robot_describe(robot)->n_v;
}

/* One problem; kernels share the inputs of the same name. */
static problems problem_for(const crocket_robot *robot, const char *algorithm,
                            const char *settings) {
    return random_problems(make_kernel(robot, algorithm, settings), 1, 11);
}

/* Column-major, by central differences with the given step. */
static double *differences(problems set, const char *input, const char *output, double step) {
    size_t rows =
        crocket_kernel_port(set.kernel, crocket_kernel_find_port(set.kernel, output))->width;
    size_t columns =
        crocket_kernel_port(set.kernel, crocket_kernel_find_port(set.kernel, input))->width;
    double *x = port_values(&set, input), *slopes = NEW(test_memory, double, rows *columns);
    for (size_t c = 0; c < columns; c++) {
        double middle = x[c];
        for (int side = -1; side <= 1; side += 2) {
            x[c] = middle + side * step;
            const double *y = answer(set, output);
            for (size_t r = 0; r < rows; r++)
                slopes[r + rows * c] += side * y[r] / (2 * step);
        }
        x[c] = middle;
    }
    return slopes;
}

START_TEST(the_mass_matrix_and_the_derivatives_are_slopes_of_rnea) {
    const crocket_robot *robot = random_robot(_i);
    size_t entries = coordinates(robot) * coordinates(robot);
    problems rnea = problem_for(robot, "rnea", NULL);
    const double *by_q = differences(rnea, "q", "tau", 1e-5),
                 *by_qd = differences(rnea, "qd", "tau", 1);
    const double *by_qdd = differences(rnea, "qdd", "tau", 1);
    for (int world = 0; world < 2; world++) {
        const char *way = world ? "formulation=world" : "formulation=body";
        problems mass = problem_for(robot, "crba", way);
        problems derivatives = problem_for(robot, "rnea_derivatives", way);
        expect_within("dtau_dq", answer(derivatives, "dtau_dq"), by_q, entries, 1e-7);
        expect_within("dtau_dqd", answer(derivatives, "dtau_dqd"), by_qd, entries, 1e-11);
        expect_within("M", answer(mass, "M"), by_qdd, entries, 1e-11);
    }
}
END_TEST

START_TEST(aba_undoes_rnea) {
    const crocket_robot *robot = random_robot(_i);
    problems rnea = problem_for(robot, "rnea", NULL);
    static const char *const ways[] = {"formulation=factorized", "formulation=articulated",
                                       "formulation=parallel"};
    bool has_mimic = _i % 2;
    for (size_t way = 0; way < (has_mimic ? 1 : COUNT_OF(ways)); way++) {
        problems aba = problem_for(robot, "aba", ways[way]);
        aba.values[2] = answer(rnea, "tau");
        expect_within("qdd", answer(aba, "qdd"), port_values(&rnea, "qdd"), coordinates(robot),
                      1e-10);
    }
}
END_TEST

START_TEST(the_jacobian_is_the_slope_of_the_pose) {
    const crocket_robot *robot = random_robot(_i);
    size_t n = coordinates(robot);
    const char *frame = arena_printf(test_memory, "frame=%s", last_link(robot));
    problems poses = problem_for(robot, "frame_poses", frame),
             jacobian = problem_for(robot, "frame_jacobian", frame);
    const double *pose = answer(poses, "poses"), *j = answer(jacobian, "jacobian");
    const double *slopes = differences(poses, "q", "poses", 1e-5);
    expect_close("pose", answer(jacobian, "pose"), pose, 12, 0);
    for (size_t c = 0; c < n; c++)
        for (size_t i = 0; i < 3; i++) {
            ck_assert_double_eq_tol(j[i * n + c], slopes[12 * c + i], 1e-8);
            size_t next = (i + 1) % 3, last = (i + 2) % 3;
            for (size_t axis = 3; axis < 12;
                 axis += 3) /* each axis of the frame moves at w x axis */
                ck_assert_double_eq_tol(j[(3 + next) * n + c] * pose[axis + last] -
                                            j[(3 + last) * n + c] * pose[axis + next],
                                        slopes[12 * c + axis + i], 1e-8);
        }
}
END_TEST

START_TEST(a_quaternion_is_the_same_rotation) {
    const crocket_robot *robot = random_robot(_i);
    const double *matrices = answer(problem_for(robot, "frame_poses", NULL), "poses");
    const double *q = answer(problem_for(robot, "frame_poses", "rotation=quaternion"), "poses");
    for (int l = 0; l < crocket_robot_describe(robot)->link_count; l++, matrices += 12, q += 7) {
        double w = q[0], x = q[1], y = q[2], z = q[3];
        const double pose[12] = {q[4],
                                 q[5],
                                 q[6],
                                 w * w + x * x - y * y - z * z,
                                 2 * (x * y + w * z),
                                 2 * (x * z - w * y),
                                 2 * (x * y - w * z),
                                 w * w - x * x + y * y - z * z,
                                 2 * (y * z + w * x),
                                 2 * (x * z + w * y),
                                 2 * (y * z - w * x),
                                 w * w - x * x - y * y + z * z};
        ck_assert_double_ge(w, 0);
        expect_within("pose", pose, matrices, 12, 1e-13);
    }
}
END_TEST

START_TEST(rolled_and_unrolled_give_the_same_bits) {
    const crocket_robot *robot =
        _i < TREES ? random_robot(_i) : load_robot(robot_path(_i - TREES), NULL);
    for (const crocket_kernel **kernel = every_kernel(robot, NULL); *kernel; kernel++) {
        problems set = random_problems(*kernel, 17, (uint64_t)_i);
        for (crocket_type type = CROCKET_F32; type <= CROCKET_F64; type++)
            expect_same(solved(set, CROCKET_CPU_ROLLED, type), solved(set, CROCKET_CPU, type));
    }
}
END_TEST

static size_t peak_live(const crocket_robot *robot, const char *algorithm) {
    return crocket_kernel_describe(make_kernel(robot, algorithm, NULL))->peak_live;
}

/* Counts, not times: they are what tracing, scheduling and emitting are proportional to. */
START_TEST(cost_is_linear_in_a_chain_and_registers_follow_depth) {
    const crocket_kernel_info *info[3];
    for (int i = 0; i < 3; i++)
        info[i] = crocket_kernel_describe(
            make_kernel(parse_robot(chain_urdf(20 + 110 * i, "continuous"), NULL), "rnea", NULL));
    ck_assert_uint_eq(info[2]->operations - info[1]->operations,
                      info[1]->operations - info[0]->operations);
    ck_assert_uint_le(info[2]->operations, 250UL * 70);

    /* Four legs need no more registers than one: 8 values per joint on the path, and the state. */
    ck_assert_uint_le(peak_live(load_robot("robots/quadruped.urdf", NULL), "rnea"), 3 * 8 + 18);
}
END_TEST

/* A joint that shares a folded value with its parent must not wait for the other legs. */
START_TEST(a_floating_bases_derivatives_take_one_leg_at_a_time) {
    ck_assert_uint_le(peak_live(load_floating("robots/quadruped.urdf"), "rnea_derivatives"), 200);
}
END_TEST

/* Its three matrices have 972 elements, which must not be live together. */
START_TEST(a_quadrupeds_derivatives_are_solved_one_column_at_a_time) {
    ck_assert_uint_le(peak_live(load_floating("robots/quadruped.urdf"), "aba_derivatives"), 600);
}
END_TEST

void add_identities_tests(TCase *to) {
    tcase_add_loop_test(to, the_mass_matrix_and_the_derivatives_are_slopes_of_rnea, 0, TREES);
    tcase_add_loop_test(to, aba_undoes_rnea, 0, TREES);
    tcase_add_loop_test(to, the_jacobian_is_the_slope_of_the_pose, 0, TREES);
    tcase_add_loop_test(to, a_quaternion_is_the_same_rotation, 0, TREES);
    tcase_add_loop_test(to, rolled_and_unrolled_give_the_same_bits, 0, TREES + robot_count());
    tcase_add_test(to, cost_is_linear_in_a_chain_and_registers_follow_depth);
    tcase_add_test(to, a_floating_bases_derivatives_take_one_leg_at_a_time);
    tcase_add_test(to, a_quadrupeds_derivatives_are_solved_one_column_at_a_time);
}
