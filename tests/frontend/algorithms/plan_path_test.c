/* plan_path and its proofs, against distances at close samples. */
#include "suites.h"

#include "frontend/algorithms/planning/planning.h"
#include "helpers/cells.h"
#include "helpers/maze.h"
#include "helpers/teams.h"
#include "runtime/kernel.h"

/* ---- Pieces ---- */

static void trace_piece(crocket_trace *trace, void *context) {
    (void)context;
    piece curve = {.q = crocket_configuration_input(trace, "q")};
    curve.step = crocket_tangent_input(trace, "step");
    curve.bend = crocket_tangent_input(trace, "bend");
    planner p = read_planner(trace, (frame_list){0}, true);
    verdict thorough = check_piece(&p, curve);
    curve.is_hasty = true;
    crocket_scalar answers[] = {thorough.hit, thorough.doubt, check_piece(&p, curve).doubt};
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        answers[i] = crocket_cast(answers[i], CROCKET_REAL);
    crocket_output(trace, "answers", CROCKET_ALL(answers));
}

/* Each curve bends as far as it may, to one side or the other. A margin of just over its least
 * distance makes it graze something, and one of half that leaves a short piece room for a proof. */
START_TEST(a_piece_is_proved_only_if_all_its_points_are_free) {
    enum { BATCH = 96, SAMPLES = 41 };
    const bool is_self = _i % 2;
    const crocket_robot *robot = _i < 2   ? panda_with_spheres()
                                 : _i < 4 ? parse_robot(random_urdf(22, 9, true), NULL)
                                          : beaded_tree();
    const char *settings =
        arena_printf(test_memory, "tier=thread,primitives-only=yes,%s",
                     !is_self ? "no-self-collision=yes"
                     : _i < 2 ? PANDA_SRDF
                              : arena_printf(test_memory, "srdf=%s", roomy_srdf(robot)));
    const crocket_scenes *scenes = random_scenes((size_t[]){is_self ? 0 : 7}, 1, _i < 2 ? 1 : 2);
    problems set =
        problems_in(trace_kernel_with(robot, "piece", trace_piece, NULL,
                                      arena_printf(test_memory, "%s,margin=yes", settings)),
                    scenes, BATCH, 3);
    size_t n = port_width(&set, "q");
    double *step = port_values(&set, "step"), *bend = port_values(&set, "bend");
    double *q = NEW(test_memory, double, n *BATCH *SAMPLES);
    for (size_t i = 0; i < BATCH * n; i++) {
        double size = pow(0.3, (double)(1 + i / n % 4));
        step[i] = (float)(step[i] * size * (i / n % 3 != 0));
        bend[i] = (float)(bend[i] * size * (i / n % 3 != 1));
        for (size_t k = 0; k < SAMPLES; k++) {
            double s = 2.0 * (double)k / (SAMPLES - 1) - 1;
            q[(i / n * SAMPLES + k) * n + i % n] =
                set.values[0][i] + s * (step[i] + s * bend[i] / 2);
        }
        bend[i] = fabs(bend[i]);
    }
    problems apart =
        distances_at(set, 0, arena_printf(test_memory, "%s,movable-only=yes", settings),
                     (postures){q, (size_t)BATCH * SAMPLES});
    const double *distances = port_values(&apart, is_self ? "self_distance" : "env_distance");

    unsigned proved = 0;
    for (int grazes = 0; grazes < 2; grazes++) {
        for (size_t i = 0; i < BATCH; i++) {
            double least = fmax(least_of(distances + i * SAMPLES, SAMPLES), 0),
                   margin = grazes ? least + 1e-6 : least / 2;
            give(set, "margin", i, (double[]){margin, margin});
        }
        problems got = solved(set, CROCKET_CPU, CROCKET_F32);
        for (size_t i = 0; i < BATCH; i++) {
            const double *answers = row_of_port(got, "answers", i);
            double middle = distances[i * SAMPLES + SAMPLES / 2] - *row_of_port(set, "margin", i);
            ck_assert_msg(answers[1] || (!grazes && least_of(distances + i * SAMPLES, SAMPLES) > 0),
                          "piece %zu touches something, and is proved", i);
            ck_assert_msg(answers[0] ? middle < 1e-4 : middle > 0, "piece %zu: a wrong hit", i);
            ck_assert(answers[2] == answers[1]);
            proved += !answers[1];
        }
    }
    ck_assert_uint_gt(proved, BATCH / 8);
}
END_TEST

/* A rod with a bead at each end lies 4 cm above the robot's own globe. It slides past, and then
 * slides, swings and curves into it. A globe of many balls is read from tables. */
START_TEST(a_piece_with_a_free_middle_may_still_meet_the_robot) {
    const bool is_long = _i / 2;
    text urdf = text_new(test_memory);
    text_add(&urdf, "<robot name='r'><link name='globe'>");
    for (int i = 0; i < (_i % 2 ? 170 : 3); i++)
        text_add(&urdf, "<collision><geometry><sphere radius='10'/></geometry></collision>");
    text_add(&urdf, "</link><link name='rod'>");
    for (int side = -1; side <= 1; side += 2)
        text_printf(&urdf,
                    "<collision><origin xyz='%g 0 0'/><geometry><sphere "
                    "radius='.01'/></geometry></collision>",
                    0.3 * side * is_long);
    text_add(&urdf, "</link><joint name='j' type='planar'><parent link='globe'/><child link='rod'/>"
                    "<axis xyz='0 0 1'/></joint></robot>");
    const char *settings = arena_printf(test_memory, "tier=thread,primitives-only=yes,srdf=%s",
                                        scratch_file("none.srdf", "<robot name='r'/>"));
    problems set = problems_in(
        trace_kernel_with(parse_robot(urdf.chars, NULL), "piece", trace_piece, NULL, settings),
        scene_of(NULL, 0), 4, 0);
    give_all(set, "q", (double[]){0, 10.05, 0});
    give_all(set, "bend", (double[]){0, 0, 0});
    memcpy(port_values(&set, "step"), (double[12]){0.1, 0, 0, 0, 0.1, 0, 0, 0, 0.2},
           sizeof(double[12]));
    give(set, "bend", 3, (double[]){0, 0.2, 0});
    expect_within("answers", answer(set, "answers"),
                  (double[]){0, 0, 0, 0, 1, 1, 0, is_long, is_long, 0, 1, 1}, 12, 0);
}
END_TEST

/* A thin shaft with two rows of knobs turns beside a globe, which a knob meets at 0.886 rad. The
 * shaft sees the globe stray from its tangent ten times as far as the globe sees a knob do. */
START_TEST(a_link_of_many_balls_may_turn_into_one_of_few) {
    text urdf = text_new(test_memory);
    text_add(&urdf, "<robot name='r'><link name='globe'><collision><origin xyz='.5 0 0'/><geometry>"
                    "<sphere radius='.45'/></geometry></collision></link><link name='shaft'>");
    for (int i = 0; i < 192; i++)
        text_printf(&urdf,
                    "<collision><origin xyz='%g 0 %d'/><geometry><sphere "
                    "radius='.02'/></geometry></collision>",
                    i % 2 ? 0.05 : -0.05, i / 24);
    text_add(&urdf, "</link><joint name='j' type='continuous'><parent link='globe'/>"
                    "<child link='shaft'/><axis xyz='0 0 1'/></joint></robot>");
    const char *settings = arena_printf(test_memory, "tier=thread,primitives-only=yes,srdf=%s",
                                        scratch_file("none.srdf", "<robot name='r'/>"));
    problems set = problems_in(
        trace_kernel_with(parse_robot(urdf.chars, NULL), "piece", trace_piece, NULL, settings),
        scene_of(NULL, 0), 2, 0);
    give_all(set, "q", (double[]){1});
    give_all(set, "bend", (double[]){0});
    memcpy(port_values(&set, "step"), (double[]){0.05, 0.15}, sizeof(double[2]));
    expect_within("answers", answer(set, "answers"), (double[]){0, 0, 0, 0, 1, 1}, 6, 0);
}
END_TEST

/* ---- Paths ---- */

static postures path_of(problems set, size_t problem) {
    return (postures){row_of_port(set, "path", problem),
                      (size_t)*row_of_port(set, "waypoints", problem)};
}

/* Gives its length. */
static double expect_path(problems set, size_t problem, const char *settings) {
    enum { PARTS = 150 };
    expect_blame(set, problem, CROCKET_CAUSE_NONE, CROCKET_PLACE_NONE);
    size_t n = port_width(&set, "q_from");
    postures path = path_of(set, problem);
    double length = 0;
    for (size_t row = 0; row < MOST_WAYPOINTS; row++) {
        double step = 0;
        for (size_t c = 0; c < n; c++) {
            const crocket_joint_info *joint =
                crocket_robot_coordinate(set.kernel->program.robot, (int)c);
            const double *x = &path.q[row * n + c];
            ck_assert(joint->lower <= *x && *x <= joint->upper);
            ck_assert(row || *x == row_of_port(set, "q_from", problem)[c]);
            ck_assert(row + 1 < path.count || *x == row_of_port(set, "q_to", problem)[c]);
            step = row ? hypot(step, *x - *(x - n)) : 0;
        }
        length += step;
    }
    postures close = subdivided(path, n, PARTS);
    problems apart = distances_at(set, problem, settings, close);
    ck_assert_double_ge(least_of(port_values(&apart, "env_distance"), close.count), 0);
    ck_assert_double_ge(least_of(port_values(&apart, "self_distance"), close.count), 0);
    return length;
}

static problems in_float(problems set) {
    problems got = on_any_device(set, CROCKET_F32);
    if (is_on_real_gpu)
        expect_same(got, solved(set, CROCKET_CPU, CROCKET_F32));
    return got;
}

/* From one side of a sheet to the other, low over a table of each kind. */
START_TEST(an_arm_goes_round_a_sheet) {
    static const double voxels[] = {-1, 0, 0.01};
    const crocket_obstacle cell[] = {
        table(voxels[_i]),
        {CROCKET_BOX, .position = {0.55, 0, 0.25}, .half_extents = {0.15, 0, 0.2}}};
    problems set = problems_in(
        make_kernel(panda_with_spheres(), "plan_path",
                    _i ? PANDA_SRDF ",searches=2" : PANDA_SRDF ",searches=2,primitives-only=yes"),
        scene_of(cell, COUNT_OF(cell)), 2, 0);
    for (size_t side = 0; side < 2; side++) {
        const double *end = panda_reaching((double[]){DOWN_AT(0.55, side ? 0.25 : -0.25, 0.14)});
        for (size_t c = 0; c < PANDA_N; c++)
            port_values(&set, "q_from")[side * PANDA_N + c] =
                port_values(&set, "q_to")[!side * PANDA_N + c] = (float)end[c];
    }
    set = in_float(set);
    for (size_t i = 0; i < 2; i++) {
        ck_assert_double_lt(expect_path(set, i, PANDA_SRDF), 5);
        for (size_t row = 0; row < MOST_WAYPOINTS; row++) /* the fingers have no need to move */
            ck_assert(path_of(set, i).q[row * PANDA_N + 7] == panda_home[7]);
    }
}
END_TEST

START_TEST(a_path_doubles_back_through_a_maze) {
    problems set = in_float(in_maze(make_kernel(puck(), "plan_path", "primitives-only=yes"), 3));
    for (size_t i = 0; i < 3; i++) {
        double length = expect_path(set, i, "");
        ck_assert_double_gt(length, MAZE_LENGTH);
        ck_assert_double_lt(length, 1.35 * MAZE_LENGTH);
    }
}
END_TEST

START_TEST(an_answer_does_not_depend_on_its_batch) {
    const crocket_kernel *kernel = make_kernel(puck(), "plan_path", "primitives-only=yes");
    problems all = in_float(in_maze(kernel, 3)), one = in_maze(kernel, 1);
    give(one, "q_from", 0, row_of_port(all, "q_from", 2));
    one = in_float(one);
    expect_within("path", row_of_port(one, "path", 0), row_of_port(all, "path", 2),
                  port_width(&one, "path"), 0);
}
END_TEST

START_TEST(a_failure_says_why_and_spoils_no_other_problem) {
    static const struct {
        double from[2], to[2], scene;
        crocket_plan_cause cause;
        crocket_plan_place where;
    } cases[] = {
        {{0, 0}, {0, 0}, 0, CROCKET_CAUSE_NONE, CROCKET_PLACE_NONE},
        {{0, 0.5}, {0, 0}, 0, CROCKET_CAUSE_HITS_SCENE, CROCKET_PLACE_START},
        {{0, 0}, {0, 0.5}, 0, CROCKET_CAUSE_HITS_SCENE, CROCKET_PLACE_GOAL},
        {{0, 0}, {1.5, 0}, 0, CROCKET_CAUSE_PAST_LIMIT, CROCKET_PLACE_GOAL},
        {{0, 0}, {NAN, 0}, 0, CROCKET_CAUSE_INVALID, CROCKET_PLACE_NONE},
        {{0, INFINITY}, {0, 0}, 0, CROCKET_CAUSE_INVALID, CROCKET_PLACE_NONE},
        {{0, 0}, {1, 0}, 1, CROCKET_CAUSE_INVALID, CROCKET_PLACE_NONE},
        {{0, 0}, {0, 3.75}, 0, CROCKET_CAUSE_BUDGET, CROCKET_PLACE_PATH},
        {{-1, 0}, {1, 0}, 0, CROCKET_CAUSE_NONE, CROCKET_PLACE_NONE},
    };
    problems set =
        in_maze(make_kernel(puck(), "plan_path",
                            "primitives-only=yes,iterations=40,iterations-used=yes,nodes=128"),
                COUNT_OF(cases));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        give(set, "q_from", i, cases[i].from);
        give(set, "q_to", i, cases[i].to);
        give(set, "scene", i, &cases[i].scene);
    }
    set = in_float(set);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_blame(set, i, cases[i].cause, cases[i].where);
        ck_assert_double_eq(*row_of_port(set, "iterations_used", i),
                            cases[i].cause == CROCKET_CAUSE_BUDGET ? 40 : !cases[i].cause);
        ck_assert_uint_eq(path_of(set, i).count, cases[i].cause ? 1 : 2);
    }
}
END_TEST

/* A float rounds this limit outward. */
START_TEST(ends_on_a_limit_are_kept_exactly) {
    const crocket_robot *robot = parse_robot(
        "<robot name='r'><link name='a'/><link name='b'><collision><geometry><sphere radius='1'/>"
        "</geometry></collision></link><joint name='j' type='revolute'><parent link='a'/>"
        "<child link='b'/><limit lower='-0.1' upper='0.1'/></joint></robot>",
        NULL);
    problems set = problems_in(make_kernel(robot, "plan_path", "primitives-only=yes"),
                               scene_of(NULL, 0), 1, 0);
    give(set, "q_from", 0, (double[]){-0.1});
    give(set, "q_to", 0, (double[]){0.1});
    set = in_float(set);
    ck_assert(path_of(set, 0).count == 2);
    ck_assert(path_of(set, 0).q[0] == -0.1F && path_of(set, 0).q[1] == 0.1F);
}
END_TEST

/* At 10 km, floats are a millimetre apart. The ball meets the wall at q = 0.4505. */
START_TEST(a_robot_far_from_the_origin_is_not_rounded_into_a_wall) {
    const crocket_robot *robot = parse_robot(
        "<robot name='r'><link name='floor'/><link name='ball'><collision><geometry>"
        "<sphere radius='.0495'/></geometry></collision></link><joint name='x' type='prismatic'>"
        "<parent link='floor'/><child link='ball'/><origin xyz='10000 0 0'/>"
        "<limit lower='-1' upper='1'/></joint></robot>",
        NULL);
    const crocket_obstacle wall = {CROCKET_BOX, .position = {10001}, .half_extents = {0.5, 1, 1}};
    static const double goals[] = {0.44, 0.4504, 0.4506};
    problems set = problems_in(make_kernel(robot, "plan_path", "primitives-only=yes,searches=1"),
                               scene_of(&wall, 1), COUNT_OF(goals), 0);
    give_all(set, "q_from", (double[]){0});
    for (size_t i = 0; i < COUNT_OF(goals); i++)
        give(set, "q_to", i, &goals[i]);
    problems narrow = in_float(set), wide = on_cpu(set);
    expect_blame(narrow, 0, CROCKET_CAUSE_NONE, CROCKET_PLACE_NONE);
    expect_blame(narrow, 2, CROCKET_CAUSE_HITS_SCENE, CROCKET_PLACE_GOAL);
    expect_blame(wide, 1, CROCKET_CAUSE_NONE, CROCKET_PLACE_NONE);
    expect_blame(wide, 2, CROCKET_CAUSE_HITS_SCENE, CROCKET_PLACE_GOAL);
}
END_TEST

START_TEST(a_floating_joint_is_refused) {
    crocket_kernel *kernel;
    ck_assert(crocket_kernel_create(floating_tree(3, true), "plan_path", NULL, &kernel) ==
              CROCKET_UNSUPPORTED);
    EXPECT_CONTAINS(crocket_last_error(), "floating joint");
}
END_TEST

/* Tracing goes on after such a fault, with no values. */
START_TEST(a_bad_option_is_refused_by_name) {
    static const crocket_setting bad[] = {
        {"nodes", "1"}, {"searches", "0"}, {"iterations", "x"}, {"level", "none"}};
    for (size_t i = 0; i < 2 * COUNT_OF(bad); i++) {
        crocket_kernel *kernel;
        ck_assert(crocket_kernel_create(puck(), i % 2 ? "plan_motion" : "plan_path",
                                        &(crocket_settings){&bad[i / 2], 1},
                                        &kernel) != CROCKET_OK);
        EXPECT_CONTAINS(crocket_last_error(), i / 2 < 3 ? bad[i / 2].key : "none");
    }
}
END_TEST

START_TEST(blocks_that_race_give_the_interpreters_bits) {
    trial_list trials = {0};
    add_planning_trial(&trials, "plan_path", "tier=block,threads=64", CROCKET_F32, 1);
    ck_assert_uint_gt(trials.at[0].variant.plan->most_blocks, 1);
    build_libraries(trials);
    const char *fault = fault_of(trials, 0);
    ck_assert_msg(!fault, "%s", fault);
}
END_TEST

void add_plan_path_tests(TCase *to) {
    tcase_add_loop_test(to, an_arm_goes_round_a_sheet, 0, 3);
    tcase_add_test(to, a_path_doubles_back_through_a_maze);
    tcase_add_test(to, an_answer_does_not_depend_on_its_batch);
    tcase_add_test(to, a_failure_says_why_and_spoils_no_other_problem);
    if (is_on_real_gpu)
        return;
    tcase_add_loop_test(to, a_piece_is_proved_only_if_all_its_points_are_free, 0, 6);
    tcase_add_loop_test(to, a_piece_with_a_free_middle_may_still_meet_the_robot, 0, 4);
    tcase_add_test(to, ends_on_a_limit_are_kept_exactly);
    tcase_add_test(to, a_robot_far_from_the_origin_is_not_rounded_into_a_wall);
    tcase_add_test(to, a_link_of_many_balls_may_turn_into_one_of_few);
    tcase_add_test(to, a_bad_option_is_refused_by_name);
    tcase_add_test(to, a_floating_joint_is_refused);
    tcase_add_test(to, blocks_that_race_give_the_interpreters_bits);
}
