/* ik_solve's answers, judged by frame_poses and collision_distance. */
#include "suites.h"

#include <stdlib.h>

enum { BATCH = 24, PANDA_WIDTH = 8 };

#define HAND "frame=panda_hand_tcp"

static const crocket_robot *panda(void) {
    return load_robot("robots/panda.urdf", NULL);
}

static problems for_frames(const crocket_robot *robot, const char *frames, const char *settings,
                           size_t batch) {
    const char *all = arena_printf(test_memory, "tier=thread,%s,%s", frames, settings);
    return reachable_problems(make_kernel(robot, "ik_solve", all), frames, batch, 11);
}

static problems in_float(problems set) {
    return solved(set, CROCKET_CPU, CROCKET_F32);
}

static double length_of(const double *v) {
    return hypot(hypot(v[0], v[1]), v[2]);
}

static size_t count_status(const problems *got, crocket_ik_status status) {
    size_t count = 0;
    for (size_t i = 0; i < got->batch * port_width(got, "status"); i++)
        count += port_values(got, "status")[i] == status;
    return count;
}

/* Six for each frame of each answer. The answers must be within the limits, and their stated errors
 * true. */
static double *true_errors(const crocket_robot *robot, const char *frames, const problems *got) {
    size_t n = (size_t)crocket_robot_describe(robot)->n_q, solutions = port_width(got, "status"),
           frame_count = port_width(got, "target") / 7,
           count = got->batch * solutions * frame_count;
    double *q = port_values(got, "q"),
           *poses = targets_at(robot, frames, q, got->batch * solutions),
           *errors = NEW(test_memory, double, 6 * count);
    for (size_t i = 0; i < got->batch * solutions * n; i++) {
        const crocket_joint_info *joint = crocket_robot_coordinate(robot, (int)(i % n));
        double x = joint ? q[i - i % n + (size_t)joint->q_index] : 0;
        ck_assert_msg(!joint || (joint->lower <= x && x <= joint->upper), "%s is at %.9g",
                      joint->name, x);
    }
    for (size_t i = 0; i < count; i++) {
        size_t target = i / (solutions * frame_count) * frame_count + i % frame_count;
        pose_difference(poses + 7 * i, port_values(got, "target") + 7 * target, errors + 6 * i);
        expect_within("pos_err", port_values(got, "pos_err") + i,
                      &(double){length_of(errors + 6 * i)}, 1, 3e-6);
        expect_within("ori_err", port_values(got, "ori_err") + i,
                      &(double){length_of(errors + 6 * i + 3)}, 1, 3e-6);
    }
    return errors;
}

static void expect_reached(const crocket_robot *robot, const char *frames, problems got,
                           double position, double orientation) {
    ck_assert_uint_eq(count_status(&got, CROCKET_IK_SOLVED),
                      got.batch * port_width(&got, "status"));
    const double *errors = true_errors(robot, frames, &got);
    for (size_t i = 0; i < got.batch * port_width(&got, "pos_err"); i++) {
        ck_assert_double_le(length_of(errors + 6 * i), position);
        ck_assert_double_le(length_of(errors + 6 * i + 3), orientation);
    }
}

START_TEST(the_sample_robots_reach_their_targets) {
    static const char *const frames[] = {HAND, "frame=tool0", "frame=rl_foot",
                                         "frame=left_hand,frame=right_hand"};
    const crocket_robot *robot = load_robot(robot_path(_i), NULL);
    expect_reached(robot, frames[_i], in_float(for_frames(robot, frames[_i], "", BATCH)), 1e-4,
                   1e-3);
}
END_TEST

/* They have continuous, prismatic and mimic joints, and one is locked. */
START_TEST(random_trees_reach_their_targets) {
    crocket_robot_options options = {
        .size = sizeof options, .locks = &(crocket_lock){"j1", 0.4}, .lock_count = _i % 3 == 2};
    const crocket_robot *robot = parse_robot(random_urdf((uint64_t)_i + 60, 11, _i % 2), &options);
    const char *frames = _i % 4 ? "frame=l11" : "frame=l11,frame=l7";
    problems set = for_frames(robot, frames, _i < 8 ? "" : "seeding=descent", BATCH);
    expect_reached(robot, frames, solved(set, CROCKET_CPU, _i % 5 ? CROCKET_F32 : CROCKET_F64),
                   1e-4, 1e-3);
}
END_TEST

START_TEST(floating_joints_reach_their_targets) {
    const crocket_robot *robot = _i < 0   ? ball_jointed_tree()
                                 : _i < 2 ? load_floating("robots/quadruped.urdf")
                                          : floating_tree((uint64_t)_i, true);
    const char *frames = _i < 0   ? "frame=l7,frame=l6"
                         : _i < 2 ? "frame=fl_foot,frame=rr_foot"
                                  : "frame=l7,frame=l4";
    problems set = for_frames(robot, frames, _i % 2 ? "start=yes" : "", BATCH);
    if (_i % 2)
        set.values[1] = random_configurations(robot, BATCH, 2);
    expect_reached(robot, frames, in_float(set), 1e-4, 1e-3);
}
END_TEST

/* There, floats are 6e-5 apart. */
START_TEST(an_arm_a_kilometre_away_keeps_its_tolerance) {
    const char *urdf = chain_urdf(7, "continuous"), *origin = strstr(urdf, "<origin xyz='.3 0 0'");
    const crocket_robot *robot = parse_robot(
        arena_printf(test_memory, "%.*s<origin xyz='1000.1 -700.3 0%s", (int)(origin - urdf), urdf,
                     origin + strlen("<origin xyz='.3 0 0")),
        NULL);
    problems set = for_frames(robot, "frame=l7", "pos-tol=1e-5", BATCH);
    for (size_t i = 0; i < 7 * (size_t)BATCH; i++)
        set.values[0][i] = (float)set.values[0][i];
    expect_reached(robot, "frame=l7", in_float(set), 1e-5, 1e-3);
}
END_TEST

START_TEST(a_whole_turn_makes_no_new_solution) {
    enum { SOLUTIONS = 8 };
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    problems set = for_frames(robot, "frame=tool0", "solutions=8", 1);
    set.values[0] = targets_at(robot, "frame=tool0", (double[]){0.3, -1.5, 1.7, -1, 1.2, 0.4}, 1);
    set = in_float(set);
    expect_reached(robot, "frame=tool0", set, 1e-4, 1e-3);
    for (const double *a = port_values(&set, "q"), *end = a + 6 * (size_t)SOLUTIONS; a < end;
         a += 6)
        for (const double *b = a + 6; b < end; b += 6) {
            double distance = 0;
            for (int c = 0; c < 6; c++)
                distance = hypot(distance, remainder(a[c] - b[c], 2 * M_PI));
            ck_assert_double_ge(distance, 0.1);
        }
}
END_TEST

START_TEST(what_can_never_be_solved_draws_a_warning) {
    EXPECT_CONTAINS(
        shell("crocket dump robots/panda.urdf ik_solve --frame panda_hand_tcp --pos-tol 5e-7").err,
        "needs double");
}
END_TEST

/* At zero, the UR5's elbow and wrist are singular. */
START_TEST(targets_at_limits_and_singularities_are_reached) {
    const crocket_robot *robot = load_robot(robot_path(_i), NULL);
    const char *frames = _i ? "frame=tool0" : HAND;
    size_t n = (size_t)crocket_robot_describe(robot)->n_q;
    double *q = random_configurations(robot, BATCH, 5);
    uint64_t seed = 6;
    for (size_t i = 0; i < BATCH * n; i++) {
        const crocket_joint_info *joint = crocket_robot_coordinate(robot, (int)(i % n));
        const double choices[] = {q[i], joint->lower, joint->upper, fmin(0, joint->upper)};
        double chosen = choices[(int)random_between(&seed, 0, 4)];
        q[i] = isfinite(chosen) ? chosen : 0;
    }
    problems set = for_frames(robot, frames, "", BATCH);
    set.values[0] = targets_at(robot, frames, q, BATCH);
    expect_reached(robot, frames, in_float(set), 1e-4, 1e-3);
}
END_TEST

START_TEST(refinement_reaches_1e_8) {
    problems set = for_frames(panda(), HAND, "refine=yes,pos-tol=1e-8,ori-tol=1e-8", BATCH);
    expect_reached(panda(), HAND, solved(set, CROCKET_CPU, CROCKET_F64), 1e-8, 1e-8);
    set.batch = 2; /* float cannot, and says so */
    set = in_float(set);
    ck_assert_uint_eq(count_status(&set, CROCKET_IK_NOT_REACHED), 2);
}
END_TEST

static double distance_between(const double *a, const double *b) {
    double distance = 0;
    for (int i = 0; i < PANDA_WIDTH; i++)
        distance = hypot(distance, a[i] - b[i]);
    return distance;
}

/* The configuration that made a target is one solution, so the answer should be about as near. */
START_TEST(answers_stay_near_the_start) {
    const crocket_robot *robot = panda();
    problems set = for_frames(robot, HAND, "start=yes", BATCH);
    double *known = random_configurations(robot, BATCH, 11),
           *other = random_configurations(robot, BATCH, 12), *start = port_values(&set, "q_start");
    for (size_t i = 0; i < (size_t)BATCH * PANDA_WIDTH; i++)
        start[i] = (float)(known[i] + 0.03 * _i * (other[i] - known[i]));
    set = in_float(set);
    expect_reached(robot, HAND, set, 1e-4, 1e-3);
    for (size_t at = 0; at < (size_t)BATCH * PANDA_WIDTH; at += PANDA_WIDTH) {
        const double *q = port_values(&set, "q") + at;
        ck_assert_double_le(distance_between(q, start + at),
                            1.2 * distance_between(known + at, start + at));
        ck_assert_double_eq(q[7], start[at + 7]); /* the fingers are off the chain */
    }
}
END_TEST

/* Each target is out of a three-joint leg's reach, but for the axes that count. */
START_TEST(free_axes_do_not_count) {
    static const char *const settings[] = {"position-only=yes", "ori-weight=0",
                                           "axis-weights=1 2 0 0 0 0"};
    const crocket_robot *robot = load_robot("robots/quadruped.urdf", NULL);
    problems set = for_frames(robot, "frame=rl_foot", settings[_i], BATCH);
    for (double *target = set.values[0]; target < set.values[0] + 7 * (size_t)BATCH; target += 7) {
        memcpy(target, (double[]){0, 0, 0, 1}, 4 * sizeof *target);
        target[6] += _i == 2 ? 5 : 0;
    }
    set = in_float(set);
    ck_assert_uint_eq(count_status(&set, CROCKET_IK_SOLVED), BATCH);
    const double *errors = true_errors(robot, "frame=rl_foot", &set);
    for (const double *e = errors; e < errors + 6 * (size_t)BATCH; e += 6)
        ck_assert_double_le(_i == 2 ? hypot(e[0], e[1]) : length_of(e), 1e-4);
}
END_TEST

/* With its last joint locked, a UR5 can still point its tool, but not turn it. */
START_TEST(a_tool_may_spin_about_its_own_axis) {
    const crocket_robot *whole = load_robot("robots/ur5.urdf", NULL);
    crocket_robot_options options = {
        .size = sizeof options,
        .locks = &(crocket_lock){crocket_robot_coordinate(whole, 5)->name, 0},
        .lock_count = 1};
    const crocket_robot *robot = load_robot("robots/ur5.urdf", &options);
    problems set =
        for_frames(robot, "frame=tool0", "target-axes=yes,axis-weights=1 1 1 1 1 0", BATCH);
    set.values[0] = targets_at(whole, "frame=tool0", random_configurations(whole, BATCH, 2), BATCH);
    set = in_float(set);
    expect_reached(robot, "frame=tool0", set, 1e-4, M_PI);
    const double *poses = targets_at(robot, "frame=tool0", port_values(&set, "q"), BATCH);
    for (size_t at = 0; at < 7 * (size_t)BATCH; at += 7) {
        double apart[3] = {0};
        for (int sign = -1; sign <= 1; sign += 2) { /* the z axis of a quaternion */
            const double *r = (sign < 0 ? poses : set.values[0]) + at;
            apart[0] += 2 * sign * (r[1] * r[3] + r[0] * r[2]);
            apart[1] += 2 * sign * (r[2] * r[3] - r[0] * r[1]);
            apart[2] -= 2 * sign * (r[1] * r[1] + r[2] * r[2]);
        }
        ck_assert_double_le(length_of(apart), 2e-3);
    }
}
END_TEST

START_TEST(solutions_are_distinct_and_the_nearest_comes_first) {
    enum { TARGETS = 6, SOLUTIONS = 4 };
    problems got = for_frames(panda(), HAND, "start=yes,solutions=4,distinct=0.2", TARGETS);
    got.values[1] = random_configurations(panda(), TARGETS, 3);
    got = in_float(got);
    expect_reached(panda(), HAND, got, 1e-4, 1e-3);
    for (size_t k = 0; k < (size_t)TARGETS * SOLUTIONS; k++) {
        const double *q = port_values(&got, "q") + k * PANDA_WIDTH,
                     *start = port_values(&got, "q_start") + k / SOLUTIONS * PANDA_WIDTH;
        for (const double *earlier = q - k % SOLUTIONS * PANDA_WIDTH; earlier < q;
             earlier += PANDA_WIDTH) {
            ck_assert_double_ge(distance_between(q, earlier), 0.2);
            ck_assert_double_ge(distance_between(q, start), distance_between(earlier, start));
        }
    }
}
END_TEST

/* Two joints in a plane reach a point with the elbow to either side. */
START_TEST(solutions_that_do_not_exist_are_not_reached) {
    const crocket_robot *robot = parse_robot(
        "<robot name='r'><link name='a'/><link name='b'/><link name='c'/><link name='d'/>"
        "<joint name='1' type='continuous'><parent link='a'/><child link='b'/></joint>"
        "<joint name='2' type='continuous'><parent link='b'/><child link='c'/><origin xyz='0 1 "
        "0'/></joint>"
        "<joint name='3' type='fixed'><parent link='c'/><child link='d'/><origin xyz='0 1 "
        "0'/></joint></robot>",
        NULL);
    problems set = for_frames(robot, "frame=d", "solutions=3,position-only=yes", 1);
    set.values[0] = (double[]){1, 0, 0, 0, 0, 1, 1};
    set = in_float(set);
    expect_within("q", port_values(&set, "q"), (double[]){0, M_PI / 2, M_PI / 2, -M_PI / 2}, 4,
                  2e-4);
    expect_within("status", port_values(&set, "status"), (double[]){0, 0, CROCKET_IK_NOT_REACHED},
                  3, 0);
}
END_TEST

/* The chain reaches 1.2 m from its first joint, which is 0.3 m along x. */
START_TEST(an_unreachable_target_gets_the_nearest_pose_within_the_budget) {
    const crocket_robot *robot = parse_robot(chain_urdf(5, "continuous"), NULL);
    problems set =
        for_frames(robot, "frame=l5", "position-only=yes,iterations=100,iterations-used=yes", 2);
    set.values[0] = (double[]){1, 0, 0, 0, 0.3, 2, 0, 1, 0, 0, 0, -29.7, 40, 0};
    set = in_float(set);
    true_errors(robot, "frame=l5", &set);
    ck_assert_uint_eq(count_status(&set, CROCKET_IK_NOT_REACHED), 2);
    expect_within("pos_err", port_values(&set, "pos_err"), (double[]){0.8, 48.8}, 2, 1e-4);
    expect_within("iterations_used", port_values(&set, "iterations_used"), (double[]){100, 100}, 2,
                  0);
}
END_TEST

START_TEST(invalid_input_is_named_and_harms_no_neighbour) {
    static const struct {
        const char *port;
        size_t first, count;
        double value;
    } faults[] = {{"target", 0, 4, 0},        {"target", 1, 1, NAN},    {"target", 5, 1, INFINITY},
                  {"q_start", 7, 1, NAN},     {"pos_tol", 0, 1, -1},    {"ori_weight", 0, 1, NAN},
                  {"axis_weights", 4, 1, -1}, {"axis_weights", 0, 6, 0}};
    problems set =
        for_frames(panda(), HAND, "start=yes,pos-tol=input,ori-weight=input,axis-weights=input",
                   2 * COUNT_OF(faults));
    for (size_t f = 0; f < COUNT_OF(faults); f++)
        for (size_t i = 0; i < faults[f].count; i++)
            port_values(
                &set,
                faults[f].port)[2 * f * port_width(&set, faults[f].port) + faults[f].first + i] =
                faults[f].value;
    set = in_float(set);
    for (size_t p = 0; p < set.batch; p++) {
        ck_assert_double_eq(port_values(&set, "status")[p],
                            p % 2 ? CROCKET_IK_SOLVED : CROCKET_IK_INVALID);
        ck_assert_uint_eq(!isnan(port_values(&set, "pos_err")[p]), p % 2);
    }
}
END_TEST

START_TEST(an_answer_depends_on_its_seed_and_not_on_its_place) {
    enum { MANY = 70 };
    problems set = for_frames(panda(), HAND, "random-seed=input", MANY), all = in_float(set);
    setenv("CROCKET_THREADS", "1", 1);
    expect_same(in_float(set), all);
    set.batch = 1;
    for (size_t p = 0; p < MANY; p += 23) {
        set.values[0] = all.values[0] + 7 * p;
        expect_close("q", in_float(set).values[2], all.values[2] + PANDA_WIDTH * p, PANDA_WIDTH, 0);
    }
    set.values[0] = all.values[0];
    set.values[1] = (double[]){7};
    set = in_float(set);
    expect_reached(panda(), HAND, set, 1e-4, 1e-3);
    ck_assert_double_gt(distance_between(set.values[2], all.values[2]), 1e-3);
}
END_TEST

START_TEST(a_setting_as_an_input_acts_as_its_number) {
    static const struct {
        const char *setting, *port;
        double value;
    } choices[] = {{"pos-tol", "pos_tol", 0x1p-17},  {"ori-tol", "ori_tol", 0x1p-17},
                   {"pos-weight", "pos_weight", 20}, {"ori-weight", "ori_weight", 40},
                   {"iterations", "iterations", 5},  {"random-seed", "random_seed", 99}};
    problems folded = in_float(for_frames(
        panda(), HAND,
        arena_printf(test_memory, "%s=%.17g", choices[_i].setting, choices[_i].value), BATCH));
    problems given = for_frames(panda(), HAND,
                                arena_printf(test_memory, "%s=input", choices[_i].setting), BATCH),
             usual = in_float(given);
    for (size_t p = 0; p < BATCH; p++)
        port_values(&given, choices[_i].port)[p] = choices[_i].value;
    given = in_float(given);
    expect_close("q", port_values(&given, "q"), port_values(&folded, "q"),
                 (size_t)BATCH * PANDA_WIDTH, 0);
    ck_assert(first_difference(test_memory, &given, &usual));
}
END_TEST

static problems distances_of(const crocket_robot *robot, const crocket_scenes *scenes, double *q,
                             size_t batch) {
    problems set = problems_in(make_kernel(robot, "collision_distance", "srdf=robots/ur5.srdf"),
                               scenes, batch, 0);
    set.values[0] = q;
    return solved(set, CROCKET_CPU, CROCKET_F64);
}

static bool is_free(const problems *distances, size_t p, double slack) {
    return fmin(port_values(distances, "env_distance")[p],
                port_values(distances, "self_distance")[p]) >= -slack;
}

/* A target that a free configuration made must be solved, and any other may be. */
START_TEST(solved_answers_are_free) {
    enum { MANY = 48 };
    const crocket_robot *robot = load_robot("robots/ur5_spheres.urdf", NULL);
    const crocket_scenes *scenes = random_scenes((size_t[]){9, 0, 34}, 3, 1);
    double *known = random_configurations(robot, MANY, 8);
    problems set = problems_in(
        make_kernel(robot, "ik_solve",
                    "frame=tool0,collision-free=yes,srdf=robots/ur5.srdf,iterations=48,seeds=32"),
        scenes, MANY, 0);
    set.values[0] = targets_at(robot, "frame=tool0", known, MANY);
    set = in_float(set);
    problems before = distances_of(robot, scenes, known, MANY),
             after = distances_of(robot, scenes, port_values(&set, "q"), MANY);
    const double *errors = true_errors(robot, "frame=tool0", &set);
    size_t rescued = 0;
    for (size_t p = 0; p < MANY; p++) {
        bool is_solved = port_values(&set, "status")[p] == CROCKET_IK_SOLVED;
        ck_assert(length_of(errors + 6 * p) <= 1e-4 && length_of(errors + 6 * p + 3) <= 1e-3);
        ck_assert(is_solved ? is_free(&after, p, 1e-6)
                            : !is_free(&after, p, -1e-6) && !is_free(&before, p, 0));
        rescued += is_solved && !is_free(&before, p, 0);
    }
    ck_assert_uint_gt(rescued, 0);
    ck_assert_uint_gt(count_status(&set, CROCKET_IK_IN_COLLISION), 0);
    ck_assert_uint_eq(count_status(&set, CROCKET_IK_NOT_REACHED), 0);
}
END_TEST

START_TEST(bad_settings_are_refused_by_name) {
    static const char *const cases[][2] = {{"--pos-tol -1", "pos-tol"},
                                           {"--ori-tol 1,5", "ori-tol"},
                                           {"--axis-weights 1,1,1", "axis-weights"},
                                           {"--seeds 0", "seeds"},
                                           {"--solutions 17", "solutions"},
                                           {"--seeding best", "random or descent"},
                                           {"--margin", "goes with"},
                                           {"--max-move 1", "goes with"},
                                           {"--start --max-move 1,2", "max-move"},
                                           {"--target-format euler", "quaternion, pose or matrix"},
                                           {"--position-only --pos-weight 0", "nothing to reach"}};
    outcome refused = shell(arena_printf(
        test_memory, "crocket dump robots/ur5.urdf ik_solve --frame tool0 %s", cases[_i][0]));
    ck_assert_int_eq(refused.status, 2);
    EXPECT_CONTAINS(refused.err, cases[_i][1]);
}
END_TEST

void add_ik_solve_tests(TCase *to) {
    tcase_add_loop_test(to, the_sample_robots_reach_their_targets, 0, OWN_ROBOTS);
    tcase_add_loop_test(to, random_trees_reach_their_targets, 0, 12);
    tcase_add_loop_test(to, targets_at_limits_and_singularities_are_reached, 0, 2);
    tcase_add_loop_test(to, floating_joints_reach_their_targets, -2, 4);
    tcase_add_test(to, an_arm_a_kilometre_away_keeps_its_tolerance);
    tcase_add_test(to, a_whole_turn_makes_no_new_solution);
    tcase_add_test(to, what_can_never_be_solved_draws_a_warning);
    tcase_add_test(to, refinement_reaches_1e_8);
    tcase_add_loop_test(to, answers_stay_near_the_start, 0, 3);
    tcase_add_loop_test(to, free_axes_do_not_count, 0, 3);
    tcase_add_test(to, a_tool_may_spin_about_its_own_axis);
    tcase_add_test(to, solutions_are_distinct_and_the_nearest_comes_first);
    tcase_add_test(to, solutions_that_do_not_exist_are_not_reached);
    tcase_add_test(to, an_unreachable_target_gets_the_nearest_pose_within_the_budget);
    tcase_add_test(to, invalid_input_is_named_and_harms_no_neighbour);
    tcase_add_test(to, an_answer_depends_on_its_seed_and_not_on_its_place);
    tcase_add_loop_test(to, a_setting_as_an_input_acts_as_its_number, 0, 6);
    tcase_add_test(to, solved_answers_are_free);
    tcase_add_loop_test(to, bad_settings_are_refused_by_name, 0, 11);
}
