/* The limits that solvers keep to: soft limits, followers', and those of the options. */
#include "suites.h"

#define UNIT "<limit lower='-1' upper='1' velocity='3' effort='5'/>"
#define SOFT(attributes) "<safety_controller k_velocity='9' " attributes "/>"
#define FOLLOWS(how, limits) "<mimic joint='lead' " how "/><limit " limits "/>"

/* `lead`, and `echo` beyond it. */
static const char *two_joints(const char *lead, const char *echo) {
    return arena_printf(
        test_memory,
        "<robot name='r'><link name='a'/><link name='b'/><link name='c'/>"
        "<joint name='lead' type='revolute'><parent link='a'/><child link='b'/>%s</joint>"
        "<joint name='echo' type='revolute'><parent link='b'/><child link='c'/>%s</joint></robot>",
        lead, echo);
}

static const crocket_robot *read_with(const char *urdf, crocket_robot_options options,
                                      text *warnings) {
    *warnings = text_new(test_memory);
    options.size = sizeof options;
    options.warn = collect_warning;
    options.warn_context = warnings;
    return parse_robot(urdf, &options);
}

static void expect_limits(const crocket_robot *robot, const double expected[4]) {
    const crocket_joint_info *got = crocket_robot_coordinate(robot, 0);
    const double values[] = {got->lower, got->upper, got->velocity, got->effort};
    for (int i = 0; i < 4; i++)
        ck_assert_msg(values[i] == expected[i] || fabs(values[i] - expected[i]) < 1e-15,
                      "limit %d is %.17g, not %g", i, values[i], expected[i]);
}

static const struct {
    const char *lead, *echo;
    double limits[4];
    const char *warning;
} files[] = {
    {UNIT SOFT("soft_lower_limit='-.5' soft_upper_limit='2'"), UNIT, {-0.5, 1, 3, 5}, ""},
    {UNIT SOFT(""), UNIT, {-1, 1, 3, 5}, ""},
    {UNIT SOFT("soft_lower_limit='0' soft_upper_limit='0'"), UNIT, {-1, 1, 3, 5}, ""},
    {UNIT SOFT("soft_lower_limit='2' soft_upper_limit='3'"), UNIT, {-1, 1, 3, 5}, "no range"},
    {UNIT SOFT("soft_upper_limit='.5'"), UNIT, {0, 0.5, 3, 5}, "no soft_lower_limit"},
    {UNIT SOFT("soft_lower_limit='.5'"), UNIT, {0.5, 1, 3, 5}, ""},
    {UNIT SOFT("soft_upper_limit='-.5'"), UNIT, {-1, -0.5, 3, 5}, ""},
    {UNIT, FOLLOWS("multiplier='2'", "lower='-.5' upper='4' velocity='2'"), {-0.25, 1, 1, 5}, ""},
    {UNIT, FOLLOWS("multiplier='-2' offset='1'", "lower='0' upper='2'"), {-0.5, 0.5, 3, 5}, ""},
    {UNIT,
     FOLLOWS("", "lower='-9' upper='9'") SOFT("soft_lower_limit='.1' soft_upper_limit='.2'"),
     {0.1, 0.2, 3, 5},
     ""},
    {UNIT, FOLLOWS("", "effort='1'"), {-1, 1, 3, 5}, "\"lead\", which it mimics, no range"},
    {UNIT, FOLLOWS("multiplier='-1'", "lower='1' upper='2'"), {-1, 1, 3, 5}, "no range"},
    {UNIT, FOLLOWS("multiplier='0' offset='3'", "lower='1' upper='2'"), {-1, 1, 3, 5}, "no range"},
    {UNIT, FOLLOWS("", "lower='2' upper='-2'"), {-1, 1, 3, 5}, "no range"},
    {UNIT, "<mimic joint='lead' multiplier='5'/>", {-1, 1, 3, 5}, ""},
    {"<limit upper='1' velocity='-1' effort='-1'/>", UNIT, {0, 1, INFINITY, INFINITY}, ""},
    {"<limit upper='1' velocity='0' effort='0'/>", UNIT, {0, 1, INFINITY, INFINITY}, ""},
    {"<limit upper='1' velocity='2' effort='0'/>", UNIT, {0, 1, 2, 0}, ""},
};

START_TEST(a_file_gives_a_coordinate_these_limits) {
    text warnings;
    const crocket_robot *robot = read_with(two_joints(files[_i].lead, files[_i].echo),
                                           (crocket_robot_options){0}, &warnings);
    expect_limits(robot, files[_i].limits);
    ck_assert_ptr_null(crocket_robot_defect(robot, CROCKET_LIMITS));
    EXPECT_CONTAINS(warnings.chars, files[_i].warning);
    ck_assert_msg(!*warnings.chars == !*files[_i].warning, "%s", warnings.chars);
}
END_TEST

START_TEST(a_follower_is_within_its_limits_at_both_ends_and_reaches_them) {
    uint64_t seed = 5;
    for (int round = 0; round < 300; round++) {
        double multiplier = random_between(&seed, 0.2, 50) * (round % 2 ? 1 : -1),
               offset = random_between(&seed, -3, 3), lower = random_between(&seed, -2, 0),
               upper = random_between(&seed, 0.1, 2);
        const char *echo = arena_printf(
            test_memory,
            FOLLOWS("multiplier='%.17g' offset='%.17g'", "lower='%.17g' upper='%.17g'"), multiplier,
            offset, lower, upper);
        const crocket_joint_info *lead = crocket_robot_coordinate(
            parse_robot(two_joints("<limit lower='-99' upper='99'/>", echo), NULL), 0);
        double a = multiplier * lead->lower + offset, b = multiplier * lead->upper + offset;
        ck_assert(fmin(a, b) >= lower && fmin(a, b) < lower + 1e-13);
        ck_assert(fmax(a, b) <= upper && fmax(a, b) > upper - 1e-13);
    }
}
END_TEST

#define GEARED two_joints(UNIT, FOLLOWS("multiplier='2'", "lower='-1' upper='1'"))

START_TEST(a_lock_warns_of_a_follower_that_it_puts_outside_its_limits) {
    text warnings;
    read_with(GEARED,
              (crocket_robot_options){.locks = &(crocket_lock){"lead", 0.5}, .lock_count = 1},
              &warnings);
    ck_assert_str_eq(warnings.chars, "");
    read_with(GEARED,
              (crocket_robot_options){.locks = &(crocket_lock){"lead", 0.75}, .lock_count = 1},
              &warnings);
    EXPECT_CONTAINS(warnings.chars, "\"echo\": it is locked at 1.5, outside");
    const crocket_robot *freed = read_with(
        GEARED, (crocket_robot_options){.locks = &(crocket_lock){"echo", 0}, .lock_count = 1},
        &warnings);
    expect_limits(freed, (double[]){-1, 1, 3, 5});
}
END_TEST

START_TEST(options_narrow_limits) {
    const crocket_limit limits[] = {{"echo", CROCKET_UPPER_LIMIT, 0.5},
                                    {"lead", CROCKET_UPPER_LIMIT, 0.4},
                                    {"lead", CROCKET_LOWER_LIMIT, -0.1},
                                    {"echo", CROCKET_VELOCITY_LIMIT, 4},
                                    {"lead", CROCKET_EFFORT_LIMIT, 1}};
    text warnings;
    expect_limits(
        read_with(GEARED,
                  (crocket_robot_options){.limits = limits, .limit_count = COUNT_OF(limits)},
                  &warnings),
        (double[]){-0.1, 0.25, 2, 1});
}
END_TEST

static const struct {
    crocket_limit limits[2];
    const char *message;
} refused[] = {
    {{{"lead", CROCKET_LOWER_LIMIT, -0.6}}, "its lower limit is -0.5, and -0.6 would widen it"},
    {{{"lead", CROCKET_VELOCITY_LIMIT, INFINITY}}, "widen"},
    {{{"lead", CROCKET_EFFORT_LIMIT, 6}}, "widen"},
    {{{"lead", CROCKET_VELOCITY_LIMIT, -1}}, "cannot be -1"},
    {{{"lead", CROCKET_UPPER_LIMIT, NAN}}, "cannot be"},
    {{{"lead", CROCKET_LOWER_LIMIT, 0.7}}, "no position"},
    {{{"lead", CROCKET_UPPER_LIMIT, 0}, {"echo", CROCKET_LOWER_LIMIT, 0.5}}, "no range"},
    {{{"lead", CROCKET_UPPER_LIMIT, 0.2}, {"lead", CROCKET_UPPER_LIMIT, 0.1}}, "twice"},
    {{{"laed", CROCKET_UPPER_LIMIT, 0}}, "no joint \"laed\""},
    {{{"lead", (crocket_limit_kind)7, 0}}, "kind 7"},
};

START_TEST(a_bad_limit_is_refused) {
    crocket_robot_options options = {.size = sizeof options,
                                     .limits = refused[_i].limits,
                                     .limit_count = refused[_i].limits[1].joint ? 2 : 1};
    crocket_robot *robot;
    ck_assert_int_ne(crocket_robot_parse(GEARED, strlen(GEARED), &options, &robot), CROCKET_OK);
    EXPECT_CONTAINS(crocket_last_error(), refused[_i].message);
}
END_TEST

void add_joint_limits_tests(TCase *to) {
    tcase_add_loop_test(to, a_file_gives_a_coordinate_these_limits, 0, COUNT_OF(files));
    tcase_add_test(to, a_follower_is_within_its_limits_at_both_ends_and_reaches_them);
    tcase_add_test(to, a_lock_warns_of_a_follower_that_it_puts_outside_its_limits);
    tcase_add_test(to, options_narrow_limits);
    tcase_add_loop_test(to, a_bad_limit_is_refused, 0, COUNT_OF(refused));
}
