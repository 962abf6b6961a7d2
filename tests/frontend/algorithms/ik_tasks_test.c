/* ik_solve's other tasks, judged by frame_poses and center_of_mass. */
#include "suites.h"

enum { BATCH = 8, POSE = 12 };

static double *output_at(const crocket_robot *robot, const char *algorithm, const char *settings,
                         double *q) {
    const crocket_kernel *kernel =
        make_kernel(robot, algorithm, arena_printf(test_memory, "tier=thread,%s", settings));
    return solved((problems){kernel, BATCH, .values = {q}}, CROCKET_CPU, CROCKET_F64).values[1];
}

/* For each problem, the pose of l7 in the world, and that of l4 in the frame of l7. */
static double *targets_of(const crocket_robot *robot, double *q) {
    double *poses = output_at(robot, "frame_poses", "frame=l7,frame=l4", q);
    for (size_t p = 0; p < BATCH; p++) {
        double *base = poses + p * 2 * POSE, *pose = base + POSE, relative[POSE] = {0};
        for (size_t i = 0; i < POSE; i++)
            for (size_t k = 0; k < 3; k++)
                relative[i] +=
                    base[3 + 3 * (i % 3) + k] * (pose[i - i % 3 + k] - (i < 3 ? base[k] : 0));
        memcpy(pose, relative, sizeof relative);
    }
    return poses;
}

static double distance_of(const double *a, const double *b, size_t count) {
    double distance = 0;
    for (size_t i = 0; i < count; i++)
        distance = hypot(distance, a[i] - b[i]);
    return distance;
}

static void set_port(problems *set, const char *name, double *values) {
    int port = crocket_kernel_find_port(set->kernel, name);
    if (port >= 0)
        set->values[port] = values;
}

/* It differs from `known` only in joints that carry l7, which are on every chain here. */
static double *start_near(const crocket_robot *robot, const double *known) {
    size_t n = (size_t)crocket_robot_describe(robot)->n_q;
    double *start = memcpy(NEW(test_memory, double, BATCH *n), known, BATCH * n * sizeof *known);
    int link = 0;
    while (strcmp(crocket_robot_link(robot, link)->name, "l7") != 0)
        link++;
    for (int j = crocket_robot_link(robot, link)->body; j >= 0;
         j = crocket_robot_joint(robot, j)->parent)
        for (size_t p = 0; p < BATCH; p++)
            start[p * n + (size_t)crocket_robot_joint(robot, j)->q_index] += 0.3;
    return start;
}

static problems with_all_tasks(const crocket_robot *robot, const char *settings) {
    const char *all = arena_printf(test_memory,
                                   "tier=thread,frame=l7,frame=l4,relative-to=world,relative-to=l7,"
                                   "target-format=pose,com=yes,start=yes,seeds=8,%s",
                                   settings);
    problems set = random_problems(make_kernel(robot, "ik_solve", all), BATCH, 3);
    double *known = random_configurations(robot, BATCH, 4);
    set_port(&set, "target", targets_of(robot, known));
    set_port(&set, "com_target", output_at(robot, "center_of_mass", "", known));
    set_port(&set, "q_start", start_near(robot, known));
    set_port(&set, "posture", random_configurations(robot, BATCH, 5));
    return set;
}

/* The trees have mimic, planar, floating and ball joints. */
START_TEST(every_task_of_a_solved_answer_holds) {
    static const char *const settings[] = {"", "com-weights=1 2 0,com-tol=2e-5", "posture=yes"};
    const crocket_robot *robot = _i < 3 ? ball_jointed_tree() : floating_tree((uint64_t)_i, true);
    problems set = with_all_tasks(robot, settings[_i % 3]);
    for (size_t p = 0; _i % 3 == 1 && p < BATCH; p++)
        port_values(&set, "com_target")[3 * p + 2] += 5;
    set = solved(set, CROCKET_CPU, _i % 2 ? CROCKET_F32 : CROCKET_F64);

    const double *poses = targets_of(robot, port_values(&set, "q")),
                 *centres = output_at(robot, "center_of_mass", "", port_values(&set, "q"));
    for (size_t p = 0; p < BATCH; p++) {
        ck_assert_double_eq(port_values(&set, "status")[p], CROCKET_IK_SOLVED);
        double miss = distance_of(centres + 3 * p, port_values(&set, "com_target") + 3 * p,
                                  _i % 3 == 1 ? 2 : 3);
        ck_assert_double_le(miss, _i % 3 == 1 ? 2e-5 : 1e-3);
        expect_within("com_err", port_values(&set, "com_err") + p, &miss, 1, 3e-6);
    }
    for (size_t i = 0; i < 2 * (size_t)BATCH; i++) {
        const double *pose = poses + POSE * i, *target = port_values(&set, "target") + POSE * i;
        double miss = distance_of(pose, target, 3),
               angle = distance_of(pose + 3, target + 3, 9) / sqrt(2);
        ck_assert(miss <= 1e-4 && angle <= 1e-3);
        expect_within("pos_err", port_values(&set, "pos_err") + i, &miss, 1, 3e-6);
        expect_within("ori_err", port_values(&set, "ori_err") + i, &angle, 1, 3e-6);
    }
}
END_TEST

START_TEST(invalid_tasks_are_named_and_harm_no_neighbour) {
    static const struct {
        const char *port;
        double value;
    } faults[] = {{"com_target", NAN},
                  {"com_tol", -1},
                  {"com_weights", INFINITY},
                  {"posture", NAN},
                  {"posture_weights", -1}};
    problems set =
        with_all_tasks(floating_tree(4, true),
                       "com-tol=input,com-weights=input,posture=yes,posture-weights=input");
    for (size_t p = 0; p < COUNT_OF(faults); p++)
        port_values(&set, faults[p].port)[p * port_width(&set, faults[p].port)] = faults[p].value;
    set = solved(set, CROCKET_CPU, CROCKET_F64);
    for (size_t p = 0; p < BATCH; p++) {
        bool is_invalid = p < COUNT_OF(faults);
        ck_assert_double_eq(port_values(&set, "status")[p],
                            is_invalid ? CROCKET_IK_INVALID : CROCKET_IK_SOLVED);
        ck_assert(!isnan(port_values(&set, "com_err")[p]) == !is_invalid);
        ck_assert(!isnan(port_values(&set, "posture_err")[p]) == !is_invalid);
    }
}
END_TEST

#define TOOL "ik_solve --frame tool0 "

START_TEST(what_cannot_be_done_is_refused_by_name) {
    static const char *const cases[][2] = {
        {TOOL "--com-tol 0.1", "goes with \"com\""},
        {TOOL "--com --com-weights 1,1", "com-weights"},
        {TOOL "--posture-weights 2", "goes with \"posture\""},
        {TOOL "--posture --max-move 1", "goes with \"start\""},
        {TOOL "--posture --solutions 2", "cannot go with \"posture\""},
        {TOOL "--posture --derivative reverse", "no derivative with a posture"},
        {TOOL "--relative-to wrist_3_link", "no joint moves"},
        {TOOL "--relative-to nowhere", "nowhere"},
        {TOOL "--relative-to world --relative-to world", "once for each"},
        {TOOL "--relative-to forearm_link --seeding descent", "cannot go with \"relative-to\""},
        {TOOL "$(seq 32 | sed 's/.*/--frame tool0/')", "at most 32 frames"},
        {"ik_lm_step $(seq 9 | sed 's/.*/--frame tool0/')", "8 elsewhere"},
        {"ik_lm_step --frame tool0 --relative-to forearm_link", "relative-to"},
        {"follow_line --frame tool0 --com", "com"},
        {"plan_motion --frame tool0 --posture", "posture"}};
    outcome refused =
        shell(arena_printf(test_memory, "crocket dump robots/ur5.urdf %s", cases[_i][0]));
    ck_assert_int_ne(refused.status, 0);
    EXPECT_CONTAINS(refused.err, cases[_i][1]);
}
END_TEST

void add_ik_tasks_tests(TCase *to) {
    tcase_add_loop_test(to, every_task_of_a_solved_answer_holds, 0, 9);
    tcase_add_test(to, invalid_tasks_are_named_and_harm_no_neighbour);
    tcase_add_loop_test(to, what_cannot_be_done_is_refused_by_name, 0, 15);
}
