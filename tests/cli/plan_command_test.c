/* crocket plan. */
#include "suites.h"
#include "util/json.h"

/* A ball that slides along x, and then turns about z. Its frame `tip` is tilted by a fixed joint.
 */
static void write_cell(void) {
    scratch_file("r.urdf",
                 "<robot name='r'><link name='a'/><link name='b'/><link name='tip'/>"
                 "<link name='ball'><collision><geometry><sphere radius='.1'/></geometry>"
                 "</collision></link>"
                 "<joint name='x' type='prismatic'><parent link='a'/><child link='b'/>"
                 "<limit lower='-4' upper='4' velocity='1'/></joint>"
                 "<joint name='yaw' type='revolute'><parent link='b'/><child link='ball'/>"
                 "<axis xyz='0 0 1'/><limit lower='-2' upper='2' velocity='1'/></joint>"
                 "<joint name='f' type='fixed'><parent link='ball'/><child link='tip'/>"
                 "<origin rpy='.3 -.4 0'/></joint></robot>");
    scratch_file("s.json", "{\"scenes\": [{\"obstacles\": []}, {\"obstacles\": [{\"type\": "
                           "\"sphere\", \"name\": \"post\", \"position\": [2, 0, 0], "
                           "\"radius\": 0.5}]}]}");
    scratch_file("m.json", "old");
}

#define PLAN "cd $T && crocket plan r.urdf --no-self-collision --scene s.json "

static void expect_end(const char *json, double x, double yaw, double tolerance) {
    const cJSON *points = cJSON_GetObjectItem(own_json(test_memory, cJSON_Parse(json)), "points"),
                *end = cJSON_GetObjectItem(points->child->prev, "positions")->child;
    ck_assert_double_eq_tol(end->valuedouble, x, tolerance);
    ck_assert_double_eq_tol(end->next->valuedouble, yaw, tolerance);
}

START_TEST(a_motion_goes_to_a_configuration_or_a_pose) {
    write_cell();
    const char *out = shell_ok(PLAN "--from 0,0 --to 2,0 --to '-1, 0.5' --via 1,0 --scene-index 1 "
                                    "--rate 4 --dtype f32 -o m.json");
    EXPECT_CONTAINS(out, " s, to goal 1\n");
    expect_end(file_contents(scratch_file("m.json", NULL)), -1, 0.5, 1e-9);
    EXPECT_CONTAINS(file_contents(scratch_file("m.json", NULL)),
                    "\"sec\": 1, \"nanosec\": 250000000");
    scratch_file("start.json", "{\"q_from\": [0, 0]}");
    expect_end(shell_ok(PLAN "--input start.json --frame tip --target xyz=2,0,0,rpy=.3,-.4,1.1"), 2,
               1.1, 1e-3);
}
END_TEST

static const struct {
    const char *words;
    int status;
    const char *message;
} refusals[] = {
    {"--to 1.3,0 --scene-index 1 --margin 0.2 -o m.json", 1,
     "not solved: at the goal, link \"ball\" is within the margin of \"post\" (obstacle 0)\n"},
    {"", 2, "--to is missing"},
    {"--to 1", 1, "--to has 1 numbers, and needs 2"},
    {"--to 1,nan", 2, "--to takes numbers"},
    {"--to 1,0 --frame tip", 2, "--frame goes with --target"},
    {"--target xyz=1,0,0", 2, "--target needs --frame"},
    {"--to 1,0 --rate 0", 2, "--rate takes a number above zero"},
    {"--to 1,0 --only status", 2, "crocket eval"},
    {"--to 1,0 --scene-index 2", 2, "from 0 to 1"},
    {"--to 1,0 -o ./s.json", 2, "the scene file"},
    {"--input two.json", 1, "two.json has 2 problems"},
    {"--to 1,0 --input one.json", 2, "both --to and one.json"},
};

START_TEST(without_a_motion_nothing_is_written) {
    write_cell();
    scratch_file("one.json", "{\"q_to\": [1, 0]}");
    scratch_file("two.json", "{\"q_to\": [[1, 0], [2, 0]]}");
    outcome refused = shell(arena_printf(test_memory, PLAN "--from 0,0 %s", refusals[_i].words));
    EXPECT_CONTAINS(refused.err, refusals[_i].message);
    ck_assert_int_eq(refused.status, refusals[_i].status);
    ck_assert_str_eq(refused.out, "");
    ck_assert_str_eq(file_contents(scratch_file("m.json", NULL)), "old");
}
END_TEST

START_TEST(the_help_has_only_this_planners_options) {
    const char *help = shell_ok("crocket plan --help");
    EXPECT_CONTAINS(help, "--max-jerk");
    ck_assert_ptr_null(strstr(help, "--friction"));
}
END_TEST

void add_plan_command_tests(TCase *to) {
    tcase_add_test(to, a_motion_goes_to_a_configuration_or_a_pose);
    tcase_add_loop_test(to, without_a_motion_nothing_is_written, 0, COUNT_OF(refusals));
    tcase_add_test(to, the_help_has_only_this_planners_options);
}
