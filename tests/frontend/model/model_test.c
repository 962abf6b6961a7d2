/* Joint order, locks, mimic chains, gravity, and joints that move nothing. */
#include "suites.h"

#define MASS                                                                                       \
    "<inertial><origin xyz='0.5 0 0'/><mass value='2'/>"                                           \
    "<inertia ixx='0' ixy='0' ixz='0' iyy='0' iyz='0' izz='0'/></inertial>"
#define JOINT(name, type, parent, child, more)                                                     \
    "<link name='" child "'>" MASS "</link><joint name='" name "' type='" type                     \
    "'><parent link='" parent "'/><child link='" child "'/><origin xyz='1 0 0'/>" more "</joint>"
#define ABOUT_Y "<axis xyz='0 1 0'/>"

/* The three orders all differ here, and `echo` follows `shadow`, which follows `c`. */
static const char *const tree_parts[] = {
    JOINT("echo", "continuous", "x", "v",
          ABOUT_Y "<mimic joint='shadow' multiplier='3' offset='1'/>"),
    JOINT("c", "continuous", "root", "y", ABOUT_Y),
    JOINT("a", "continuous", "root", "z", ABOUT_Y),
    JOINT("b", "fixed", "root", "zz", ""),
    JOINT("d,e", "continuous", "zz", "x", ABOUT_Y),
    JOINT("shadow", "continuous", "z", "w",
          ABOUT_Y "<mimic joint='c' multiplier='-2' offset='0.5'/>"),
};

static const char *tree(void) {
    text urdf = text_new(test_memory);
    for (size_t i = 0; i < COUNT_OF(tree_parts); i++)
        text_add(&urdf, tree_parts[i]);
    return arena_printf(test_memory, "<robot name='tree'><link name='root'/>%s</robot>",
                        urdf.chars);
}

static const crocket_robot *tree_with(const char *order, const crocket_lock *lock) {
    crocket_robot_options options = {
        .size = sizeof options, .joint_order = order, .locks = lock, .lock_count = lock != NULL};
    return parse_robot(tree(), &options);
}

static const char *order_of(const crocket_robot *robot) {
    text names = text_new(test_memory);
    for (int c = 0; crocket_robot_coordinate(robot, c); c++)
        text_printf(&names, "%s ", crocket_robot_coordinate(robot, c)->name);
    return names.chars;
}

static const double *output_for(const crocket_robot *robot, const char *algorithm,
                                const double *inputs) {
    problems set = random_problems(make_kernel(robot, algorithm, NULL), 1, 0);
    int p = 0;
    for (const crocket_port_info *port;
         (port = crocket_kernel_port(set.kernel, p))->kind == CROCKET_INPUT; inputs += port->width)
        memcpy(set.values[p++], inputs, port->width * sizeof *inputs);
    return solved(set, CROCKET_CPU, CROCKET_F64).values[p];
}

START_TEST(joint_orders) {
    ck_assert_str_eq(order_of(tree_with(NULL, NULL)), "d,e c a ");
    ck_assert_str_eq(order_of(tree_with("pinocchio", NULL)), "a d,e c ");
    ck_assert_str_eq(order_of(tree_with("file", NULL)), "c a d,e ");
    ck_assert_str_eq(order_of(tree_with("a, c,d\\,e", NULL)), "a c d,e ");
    ck_assert_str_eq(order_of(tree_with("a,c,d\\,e", &(crocket_lock){"c", 0})), "a d,e ");

    const double *grid =
        output_for(tree_with(NULL, NULL), "rnea", (double[]){1, 2, 3, 4, 5, 6, 7, 8, 9});
    const double *file =
        output_for(tree_with("file", NULL), "rnea", (double[]){2, 3, 1, 5, 6, 4, 8, 9, 7});
    expect_close("tau", file, (double[]){grid[1], grid[2], grid[0]}, 3, 1e-15);
}
END_TEST

START_TEST(bad_options_are_refused) {
    static const struct {
        const char *order;
        crocket_lock lock;
        const char *message;
    } cases[] = {
        {"a,c", {0}, "\"d,e\": it is missing"},
        {"a,a,c", {0}, "twice"},
        {"a,shadow", {0}, "mimic"},
        {"alphabetical", {0}, "no joint \"alphabetical\""},
        {NULL, {"b", 0}, "fixed"},
        {NULL, {"nobody", 0}, "no joint \"nobody\""},
        {NULL, {"a", NAN}, "cannot be locked"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        crocket_robot_options options = {.size = sizeof options,
                                         .joint_order = cases[i].order,
                                         .locks = &cases[i].lock,
                                         .lock_count = cases[i].lock.joint != NULL};
        crocket_robot *robot;
        ck_assert_int_ne(crocket_robot_parse(tree(), strlen(tree()), &options, &robot), CROCKET_OK);
        EXPECT_CONTAINS(crocket_last_error(), cases[i].message);
    }
}
END_TEST

START_TEST(mimic_chains_compose) {
    const crocket_robot *robot = tree_with(NULL, NULL);
    const crocket_joint_info *echo = crocket_robot_joint(robot, 1);
    ck_assert_str_eq(echo->name, "echo");
    ck_assert_str_eq(crocket_robot_joint(robot, echo->source)->name, "c");
    ck_assert(echo->multiplier == -6 && echo->offset == 2.5);
}
END_TEST

START_TEST(a_locked_joint_is_one_that_stands_still) {
    const char *urdf = random_urdf((uint64_t)_i, 10, true);
    const crocket_robot *whole = parse_robot(urdf, NULL);
    int n = crocket_robot_describe(whole)->n_v, locked = _i % n;
    crocket_lock lock = {crocket_robot_coordinate(whole, locked)->name, 0.4};
    crocket_robot_options options = {.size = sizeof options, .locks = &lock, .lock_count = 1};
    const crocket_robot *reduced = parse_robot(urdf, &options);

    double all[30] = {0}, rest[30] = {0};
    for (int i = 0, kept = 0; i < 3 * n; i++)
        all[i] = i % n != locked ? (rest[kept++] = sin(i)) : i < n ? lock.value : 0;
    expect_close("poses", output_for(reduced, "frame_poses", rest),
                 output_for(whole, "frame_poses", all), 11UL * 12, 1e-14);
    const double *tau = output_for(whole, "rnea", all),
                 *reduced_tau = output_for(reduced, "rnea", rest);
    for (int c = 0; c < n - 1; c++)
        ck_assert_double_eq_tol(reduced_tau[c], tau[c + (c >= locked)], 1e-11);
}
END_TEST

START_TEST(a_pendulum_feels_the_given_gravity) {
    crocket_robot_options options = {.size = sizeof options, .gravity = (double[]){3, 5, -7}};
    const crocket_robot *robot = parse_robot(
        "<robot><link name='root'/>" JOINT("j", "continuous", "root", "bob", ABOUT_Y) "</robot>",
        &options);
    double q = 0.3, qdd = 2, m = 2, l = 0.5;
    ck_assert_double_eq_tol(*output_for(robot, "rnea", (double[]){q, 9, qdd}),
                            m * l * (l * qdd + 3 * sin(q) - 7 * cos(q)), 1e-14);
}
END_TEST

START_TEST(a_frame_is_a_link_before_it_is_a_joint) {
    const crocket_robot *robot =
        parse_robot("<robot><link name='root'/>" JOINT("b", "fixed", "root", "a", "")
                        JOINT("c", "fixed", "a", "b", "") "</robot>",
                    NULL);
    problems set =
        random_problems(make_kernel(robot, "frame_poses", "frame=b,frame=c,frame=a"), 1, 0);
    const double *poses = solved(set, CROCKET_CPU, CROCKET_F64).values[1];
    ck_assert(poses[0] == 2 && poses[12] == 2 && poses[24] == 1);
}
END_TEST

START_TEST(forward_dynamics_refuses_a_joint_that_moves_nothing) {
    /* The point mass lies on the axis of `spin`. */
    const crocket_robot *robot =
        parse_robot("<robot><link name='root'/>" JOINT("lift", "continuous", "root", "a", ABOUT_Y)
                        JOINT("spin", "continuous", "a", "b", "") "</robot>",
                    NULL);
    crocket_kernel *kernel;
    ck_assert_int_eq(crocket_kernel_create(robot, "aba", NULL, &kernel), CROCKET_UNSUPPORTED);
    EXPECT_CONTAINS(crocket_last_error(), "\"spin\" moves no inertia");

    text warnings = text_new(test_memory);
    crocket_header_options options = {
        .size = sizeof options, .warn = collect_warning, .warn_context = &warnings};
    char *header;
    EXPECT_OK(crocket_generate(robot, &options, &header));
    ck_assert(strstr(header, "void crba_thread") && !strstr(header, "void aba_thread"));
    EXPECT_CONTAINS(warnings.chars, "aba is left out");
    crocket_free(header);
}
END_TEST

void add_model_tests(TCase *to) {
    tcase_add_test(to, joint_orders);
    tcase_add_test(to, bad_options_are_refused);
    tcase_add_test(to, mimic_chains_compose);
    tcase_add_loop_test(to, a_locked_joint_is_one_that_stands_still, 0, 8);
    tcase_add_test(to, a_pendulum_feels_the_given_gravity);
    tcase_add_test(to, a_frame_is_a_link_before_it_is_a_joint);
    tcase_add_test(to, forward_dynamics_refuses_a_joint_that_moves_nothing);
}
