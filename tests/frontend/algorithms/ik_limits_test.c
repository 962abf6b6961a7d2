/* Where ik_solve may go: limits, the start, gears, and contacts that it cannot change. */
#include "suites.h"

enum { BATCH = 32 };

#define HAND "frame=panda_hand_tcp"

static problems reachable(const crocket_robot *robot, const char *frames, const char *settings) {
    const char *all = arena_printf(test_memory, "tier=thread,%s,%s", frames, settings);
    return reachable_problems(make_kernel(robot, "ik_solve", all), frames, BATCH, 11);
}

static problems in_float(problems set) {
    return solved(set, CROCKET_CPU, CROCKET_F32);
}

/* By frame_poses, and not by the solver's own word alone. */
static bool is_solved(const crocket_robot *robot, const char *frames, const problems *got,
                      size_t p) {
    if (port_values(got, "status")[p] != CROCKET_IK_SOLVED)
        return false;
    double error[6];
    pose_difference(targets_at(robot, frames, port_values(got, "q") + p * port_width(got, "q"), 1),
                    port_values(got, "target") + 7 * p, error);
    ck_assert(hypot(hypot(error[0], error[1]), error[2]) <= 1e-4 &&
              hypot(hypot(error[3], error[4]), error[5]) <= 1e-3);
    return true;
}

START_TEST(coordinates_off_the_chain_end_within_their_limits) {
    const crocket_robot *robot = load_robot("robots/panda.urdf", NULL);
    problems set = reachable(robot, HAND, _i ? "start=yes,max-move=6" : "start=yes");
    double *start = set.values[1] = random_configurations(robot, BATCH, 11);
    for (size_t p = 0; p < BATCH; p++)
        start[8 * p + 7] = p % 2 ? 9 : -0.001;
    set = on_cpu(set);
    for (size_t p = 0; p < BATCH; p++) { /* from 9, a move of 6 cannot reach them */
        ck_assert_uint_eq(is_solved(robot, HAND, &set, p), !_i || p % 2 == 0);
        ck_assert_double_eq(port_values(&set, "q")[8 * p + 7], p % 2 ? 0.04 : 0);
    }
}
END_TEST

START_TEST(no_joint_ends_a_whole_turn_further_than_it_needs) {
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    problems set = reachable(robot, "frame=tool0", "start=yes");
    const double *start = set.values[1] = random_configurations(robot, BATCH, 5);
    set = in_float(set);
    for (size_t i = 0; i < 6 * (size_t)BATCH; i++) {
        const crocket_joint_info *joint = crocket_robot_coordinate(robot, (int)(i % 6));
        double q = port_values(&set, "q")[i], twin = q - copysign(2 * M_PI, q - start[i]);
        ck_assert(is_solved(robot, "frame=tool0", &set, i / 6));
        ck_assert(joint->lower <= q && q <= joint->upper);
        ck_assert(fabs(q - start[i]) <= M_PI + 1e-6 || twin < joint->lower || twin > joint->upper);
    }
}
END_TEST

/* The configuration that made each target is 0.3 from the start in every coordinate. */
START_TEST(no_coordinate_moves_further_than_it_may) {
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    problems set = reachable(robot, "frame=tool0", "start=yes,max-move=input,iterations=60");
    double *start = set.values[1] = random_configurations(robot, BATCH, 11),
           *moves = port_values(&set, "max_move");
    for (size_t i = 0; i < 6 * (size_t)BATCH; i++) {
        start[i] = (float)(start[i] - copysign(0.3, start[i]));
        moves[i] = i / 6 % 2 ? 0.125 : i % 6 ? 0.3125 : INFINITY;
    }
    set = in_float(set);
    for (size_t i = 0; i < 6 * (size_t)BATCH; i++) {
        ck_assert_uint_eq(is_solved(robot, "frame=tool0", &set, i / 6), i / 6 % 2 == 0);
        ck_assert_double_le(fabs(port_values(&set, "q")[i] - start[i]), moves[i]);
    }
}
END_TEST

/* Six joints that each follow a motor of their own. */
static const crocket_robot *geared_arm(double ratio, bool has_screw) {
    text urdf = text_new(test_memory);
    text_add(&urdf, "<robot name='r'><link name='l0'/>");
    for (int j = 0; j < 6; j++)
        text_printf(
            &urdf,
            "<link name='l%d'/><link name='rotor%d'/><joint name='m%d' type='continuous'>"
            "<parent link='l0'/><child link='rotor%d'/></joint><joint name='j%d' type='%s'>"
            "<parent link='l%d'/><child link='l%d'/><origin xyz='.1 .2 .1'/><axis xyz='%s'/>"
            "<mimic joint='m%d' multiplier='%g'/></joint>",
            j + 1, j, j, j, j, has_screw && j == 2 ? "prismatic" : "continuous", j, j + 1,
            j % 2    ? "0 1 0"
            : j == 4 ? "1 0 0"
                     : "0 0 1",
            j, ratio);
    text_add(&urdf, "</robot>");
    return parse_robot(urdf.chars, NULL);
}

START_TEST(geared_joints_solve_as_well_as_plain_ones) {
    static const double ratios[] = {0.01, -0.013, 40, 0.002};
    const bool has_screw = _i == 3;
    const crocket_robot *plain = geared_arm(1, has_screw),
                        *geared = geared_arm(ratios[_i], has_screw);
    problems expected = reachable(plain, "frame=l6", "iterations-used=yes"),
             got = reachable(geared, "frame=l6", "iterations-used=yes");
    got.values[0] = expected.values[0];
    expected = in_float(expected), got = in_float(got);
    double steps[2] = {0};
    for (size_t p = 0; p < BATCH; p++) {
        ck_assert(is_solved(geared, "frame=l6", &got, p));
        steps[0] += port_values(&expected, "iterations_used")[p];
        steps[1] += port_values(&got, "iterations_used")[p];
    }
    ck_assert_double_le(steps[1], 1.3 * steps[0]);
}
END_TEST

/* The base's spheres reach into the floor, and the closed fingers' into each other. */
START_TEST(contacts_that_the_chain_cannot_change_do_not_stop_it) {
    const crocket_robot *robot = load_robot("robots/panda_spheres.urdf", NULL);
    crocket_scenes *scenes = random_scenes((size_t[]){1}, 1, 1);
    EXPECT_OK(crocket_scenes_set(scenes, 0,
                                 &(crocket_obstacle){CROCKET_PLANE, .position = {0, 0, 0.01}}, 1));
    problems set = problems_in(
        make_kernel(robot, "ik_solve", HAND ",collision-free=yes,iterations=48,tier=thread"),
        scenes, 2, 0);
    set.values[0] = (double[]){0, 1, 0, 0, 0.45, 0.25, 0.2, 0, 1, 0, 0, 0.45, 0.25, -0.05};
    set = in_float(set);
    expect_within("status", port_values(&set, "status"),
                  (double[]){CROCKET_IK_SOLVED, CROCKET_IK_IN_COLLISION}, 2, 0);
    for (int is_moving = 0; is_moving < 2; is_moving++) {
        problems distances = problems_in(
            make_kernel(robot, "collision_distance", is_moving ? "moving=panda_hand_tcp" : ""),
            scenes, 1, 0);
        distances.values[0] = port_values(&set, "q");
        distances = on_cpu(distances);
        ck_assert_uint_eq(*port_values(&distances, "env_distance") >= 0, is_moving);
        ck_assert_uint_eq(*port_values(&distances, "self_distance") >= 0, is_moving);
    }
}
END_TEST

/* The last three are a mirror image, a scaled pose, and a matrix that is transposed. */
START_TEST(a_target_may_be_a_pose_or_a_matrix) {
    const crocket_robot *robot = load_robot("robots/panda.urdf", NULL);
    problems poses = random_problems(make_kernel(robot, "frame_poses", HAND), BATCH, 0);
    poses.values[0] = random_configurations(robot, BATCH, 11);
    const double *given = answer(poses, "poses");
    problems set =
        random_problems(make_kernel(robot, "ik_solve",
                                    _i ? HAND ",target-format=matrix" : HAND ",target-format=pose"),
                        BATCH, 0);
    for (size_t p = 0; p < BATCH; p++)
        for (size_t i = 0; i < 12; i++) {
            size_t row = i % 3, column = i < 3 ? 3 : i / 3 - 1;
            size_t place =
                !_i ? 12 * p + i : 16 * p + (p == BATCH - 1 ? 4 * column + row : 4 * row + column);
            set.values[0][place] = given[12 * p + i] * (p == BATCH - 3   ? -1
                                                        : p == BATCH - 2 ? 1.02
                                                                         : 1);
        }
    set = in_float(set);
    poses.values[0] = port_values(&set, "q");
    const double *reached = answer(poses, "poses");
    for (size_t p = 0; p < BATCH; p++) {
        bool is_pose = p < BATCH - 3 || (p == BATCH - 1 && !_i);
        ck_assert_double_eq(port_values(&set, "status")[p],
                            is_pose ? CROCKET_IK_SOLVED : CROCKET_IK_INVALID);
        expect_within("pose", reached + 12 * p, given + 12 * p, is_pose ? 12 : 0, 1e-3);
    }
}
END_TEST

void add_ik_limits_tests(TCase *to) {
    tcase_add_loop_test(to, coordinates_off_the_chain_end_within_their_limits, 0, 2);
    tcase_add_test(to, no_joint_ends_a_whole_turn_further_than_it_needs);
    tcase_add_test(to, no_coordinate_moves_further_than_it_may);
    tcase_add_loop_test(to, geared_joints_solve_as_well_as_plain_ones, 0, 4);
    tcase_add_test(to, contacts_that_the_chain_cannot_change_do_not_stop_it);
    tcase_add_loop_test(to, a_target_may_be_a_pose_or_a_matrix, 0, 2);
}
