/* follow_line: the frame keeps to its line, the joints never jump, and it says how far it got. */
#include "suites.h"

#include "helpers/cells.h"

enum { ROWS = 64, PARTS = 4 };

static postures path_of(problems set, size_t problem, size_t n) {
    return subdivided((postures){row_of_port(set, "path", problem), ROWS}, n, PARTS);
}

/* Gives the poses along the path. */
static const double *expect_on_line(const crocket_robot *robot, const char *frame, problems set,
                                    size_t problem) {
    size_t n = port_width(&set, "q_from");
    postures path = path_of(set, problem, n);
    const double *poses = targets_at(robot, frame, (double *)path.q, path.count),
                 *target = row_of_port(set, "target", problem);
    for (size_t k = 0; k < path.count; k++)
        ck_assert_double_le(distance_to_segment(poses + POSE * k + 4, poses + 4, target + 4), 1e-3);
    for (size_t i = n; i < path.count * n; i++)
        ck_assert_double_le(fabs(path.q[i] - path.q[i - n]), 0.25 / PARTS + 1e-6);

    /* What is left of the shift and of the turn. */
    double whole[6], left[6], fraction = *row_of_port(set, "fraction", problem);
    pose_difference(poses, target, whole);
    pose_difference(poses + POSE * (path.count - 1), target, left);
    for (int i = 0; i < 6; i++)
        ck_assert_double_eq_tol(left[i], (1 - fraction) * whole[i],
                                (fraction == 1 ? 1e-4 : 1e-3) * (i < 3 ? 1 : 4));
    return poses;
}

START_TEST(it_goes_as_far_as_it_can_and_says_why) {
    static const struct {
        double target[POSE];
        crocket_plan_cause cause;
    } cases[] = {{{DOWN_AT(0.5, -0.25, 0.25)}, CROCKET_CAUSE_NONE},
                 {{0.2, 1, 0.7, 0, 0.5, -0.1, 0.4}, CROCKET_CAUSE_NONE},
                 {{DOWN_AT(0.5, 0, 0)}, CROCKET_CAUSE_HITS_SCENE},
                 {{DOWN_AT(0.3, 0.6, 0.5)}, CROCKET_CAUSE_HITS_SCENE},
                 {{DOWN_AT(1.5, 0, 0.5)}, CROCKET_CAUSE_OUT_OF_REACH}};
    const crocket_robot *robot = panda_with_spheres();
    const crocket_obstacle cell[] = {
        table(_i ? 0 : -1),
        {CROCKET_BOX, .position = {0.3, 0.35, 0.5}, .half_extents = {0.1, 0, 0.1}}};
    problems set =
        problems_in(make_kernel(robot, "follow_line", "tier=thread,frame=" HAND "," PANDA_SRDF),
                    scene_of(cell, 2), COUNT_OF(cases), 0);
    give_all(set, "q_from", panda_home);
    for (size_t i = 0; i < set.batch; i++)
        give(set, "target", i, cases[i].target);
    set = on_any_device(set, _i ? CROCKET_F64 : CROCKET_F32);

    for (size_t i = 0; i < set.batch; i++) {
        expect_blame(set, i, cases[i].cause, cases[i].cause ? CROCKET_PLACE_PATH : 0);
        ck_assert((*row_of_port(set, "fraction", i) == 1) == !cases[i].cause);
        expect_on_line(robot, "frame=" HAND, set, i);
        if (cases[i].cause != CROCKET_CAUSE_HITS_SCENE)
            continue;
        postures path = path_of(set, i, PANDA_N);
        problems apart = distances_at(set, i, PANDA_SRDF, path);
        ck_assert_double_ge(least_of(port_values(&apart, "env_distance"), path.count), 0);
        ck_assert_double_le(*row_of_port(apart, "env_distance", path.count - 1), 1e-4);
        ck_assert(row_of_port(set, "pair", i)[1] ==
                  row_of_port(apart, "env_pair", path.count - 1)[1]);
    }
}
END_TEST

/* Lines between random poses pass singularities and limits, and joints that turn twice. */
START_TEST(the_joints_never_jump) {
    const crocket_robot *robot = load_robot("robots/ur5_spheres.urdf", NULL);
    problems set = problems_in(
        make_kernel(robot, "follow_line", "tier=thread,frame=tool0,no-self-collision=yes"),
        scene_of(NULL, 0), 12, 0);
    set.values[0] = random_configurations(robot, set.batch, 1);
    set.values[1] =
        targets_at(robot, "frame=tool0", random_configurations(robot, set.batch, 2), set.batch);
    set = on_any_device(set, CROCKET_F32);
    double solved_count = 0;
    for (size_t i = 0; i < set.batch; i++) {
        expect_on_line(robot, "frame=tool0", set, i);
        solved_count += *row_of_port(set, "status", i) == CROCKET_PLAN_SOLVED;
    }
    ck_assert(solved_count > 0 && solved_count < (double)set.batch);
}
END_TEST

/* The box reaches 0.05 below the hand, and the table's top is at 0.1. */
START_TEST(an_object_may_be_set_down_but_not_pushed_in) {
    const crocket_obstacle cell[] = {{CROCKET_SPHERE, .position = {-1, 0, 0}, .radius = 0.1},
                                     table(-1)};
    problems set = problems_in(make_kernel(panda_with_spheres(), "follow_line",
                                           "tier=thread,primitives-only=yes,margin=yes,held=2,"
                                           "attach=" HAND ",frame=" HAND "," PANDA_SRDF),
                               scene_of(cell, 2), 5, 0);
    give_all(set, "held",
             (double[]){CROCKET_SPHERE, 0.01, 0,    0,     0, 0, 0,     1, 0, 0, 0, /* and */
                        CROCKET_BOX,    0.02, 0.02, 0.025, 0, 0, 0.025, 1, 0, 0, 0});
    give_all(set, "margin", (double[]){0.01, 0});
    give_all(set, "q_from", panda_reaching((double[]){DOWN_AT(0.5, 0, 0.3)}));
    give(set, "target", 0, (double[]){DOWN_AT(0.5, 0, 0.15)});
    give(set, "target", 1, (double[]){DOWN_AT(0.5, 0, 0.149)});
    give(set, "target", 2, (double[]){DOWN_AT(0.5, 0, 0.3)});
    give(set, "q_from", 2, panda_reaching((double[]){DOWN_AT(0.5, 0, 0.15)}));
    give(set, "q_from", 3, panda_reaching((double[]){DOWN_AT(0.5, 0, 0.149)}));
    give(set, "target", 4, (double[POSE]){0});
    set = on_any_device(set, CROCKET_F32);

    expect_blame(set, 0, CROCKET_CAUSE_NONE, CROCKET_PLACE_NONE);
    expect_blame(set, 1, CROCKET_CAUSE_HITS_SCENE, CROCKET_PLACE_PATH);
    ck_assert_double_eq_tol(*row_of_port(set, "fraction", 1), 0.14 / 0.151, 2e-3);
    expect_blame(set, 2, CROCKET_CAUSE_NONE, CROCKET_PLACE_NONE);
    expect_blame(set, 3, CROCKET_CAUSE_HITS_SCENE, CROCKET_PLACE_START);
    expect_blame(set, 4, CROCKET_CAUSE_INVALID, CROCKET_PLACE_NONE);
    double box = crocket_robot_describe(panda_with_spheres())->collider_count + 1;
    for (size_t i = 1; i < 4; i += 2)
        expect_within("pair", row_of_port(set, "pair", i), (double[]){box, 1}, 2, 0);
    ck_assert(*row_of_port(set, "fraction", 3) == 0 && *row_of_port(set, "fraction", 4) == 0);
}
END_TEST

void add_follow_line_tests(TCase *to) {
    tcase_add_loop_test(to, it_goes_as_far_as_it_can_and_says_why, 0, 2);
    tcase_add_test(to, the_joints_never_jump);
    tcase_add_test(to, an_object_may_be_set_down_but_not_pushed_in);
}
