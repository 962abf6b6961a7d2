/* Scene files, their table, and the SRDF. */
#include "suites.h"

static crocket_status parse(const char *json, size_t capacity, crocket_scenes **scenes) {
    return crocket_scenes_parse(json, strlen(json), capacity, scenes);
}

#define ONE(fields) "{\"obstacles\": [{\"position\": [1, 2, 3], " fields "}]}"
#define EVERY_SHAPE                                                                                \
    "{\"obstacles\": [{\"type\": \"box\", \"position\": [1,2,3], \"quaternion\": [1,2,3,4], "      \
    "\"half_extents\": [0.5,0.25,2],"                                                              \
    "\"name\": \"NaN\", \"user\": 1, \"groups\": [0, 23]}, {\"type\": \"sphere\", "                \
    "\"position\": [0,0,0], \"radius\": 0.5},"                                                     \
    "{\"type\": \"capsule\", \"position\": [0,0,0], \"radius\": 0.5, \"half_length\": 2},"         \
    "{\"type\": \"cylinder\", \"position\": [0,0,0], \"radius\": 0.5, \"half_length\": 2}, "       \
    "{\"type\": \"plane\", \"position\": [0,0,-1]}]}"

START_TEST(scenes_are_read_and_keep_their_room) {
    crocket_scenes *scenes;
    EXPECT_OK(
        parse("\xEF\xBB\xBF{\"scenes\": [{\"obstacles\": []},\r\n" EVERY_SHAPE "]}", 2, &scenes));
    const crocket_obstacle *box = crocket_scenes_obstacle(scenes, 1, 0),
                           *capsule = crocket_scenes_obstacle(scenes, 1, 2);
    ck_assert(crocket_scenes_count(scenes) == 2 && crocket_scenes_rows(scenes) == 1 + 2 + 2 + 5);
    ck_assert(box->geometry == CROCKET_BOX && box->groups == (1 << 23 | 1) &&
              strcmp(box->name, "NaN") == 0 && box->quaternion[3] == 4);
    ck_assert(capsule->radius == 0.5 && capsule->half_extents[2] == 2 && !capsule->name);
    ck_assert(!crocket_scenes_obstacle(scenes, 0, 0) && !crocket_scenes_obstacle(scenes, 2, 0));

    ck_assert_int_eq(crocket_scenes_set(scenes, 0, box, 3), CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(), "has room for 2 obstacles");
    ck_assert_int_eq(crocket_scenes_set(scenes, 1, &(crocket_obstacle){.radius = NAN}, 1),
                     CROCKET_BAD_INPUT);
    EXPECT_OK(crocket_scenes_set(scenes, 1, box, 2)); /* from itself */
    ck_assert(strcmp(crocket_scenes_obstacle(scenes, 1, 0)->name, "NaN") == 0 &&
              !crocket_scenes_obstacle(scenes, 1, 2));
    crocket_scenes_destroy(scenes);
    ck_assert_int_eq(crocket_scenes_create(1 << 20, SIZE_MAX / 2, &scenes), CROCKET_BAD_INPUT);
}
END_TEST

static const char *const refused[][2] = {
    {"[]", "expected {\"obstacles\""},
    {"{\"scenes\": [{}]}", "scenes: scene 0: expected"},
    {"{\"scenes\": [], \"obstacles\": []}", "both"},
    {"{\n\"obstacles\": [,]}", "scenes:2: malformed JSON"},
    {"{\"obstacles\": [],\n}\n", "scenes:2: malformed JSON at }"},
    {"{\"obstacles\": [3]}", "obstacle 0: it is not an object"},
    {ONE("\"type\": \"cone\""), "must be box, sphere"},
    {ONE("\"type\": \"sphere\""), "it has no \"radius\""},
    {ONE("\"type\": \"sphere\", \"radius\": \"1\""), "must be a number"},
    {ONE("\"type\": \"sphere\", \"radius\": -1"), "a size is not"},
    {ONE("\"type\": \"sphere\", \"radius\": 1, \"radius\": 2"), "appears twice"},
    {ONE("\"type\": \"box\", \"half_extents\": [1, 2]"), "a list of 3 numbers"},
    {ONE("\"type\": \"plane\", \"quaternion\": [0, 0, 0, 0]"), "is zero"},
    {ONE("\"type\": \"plane\", \"quaternion\": [1e999, 0, 0, 0]"), "not finite"},
    {ONE("\"type\": \"plane\", \"groups\": [24]"), "from 0 to 23"},
};

START_TEST(a_bad_scene_is_refused_by_its_cause) {
    crocket_scenes *scenes;
    ck_assert_int_eq(parse(refused[_i][0], 0, &scenes), CROCKET_BAD_INPUT);
    EXPECT_CONTAINS(crocket_last_error(), refused[_i][1]);
}
END_TEST

START_TEST(the_header_fills_the_librarys_table) {
    scratch_file("r.urdf", random_urdf(21, 3, false));
    scratch_file(
        "fill.cpp",
        "#include \"r.cuh\"\n#include <cstdio>\nusing namespace crocket::robots::random;\n"
        "int main() {\n"
        "    static double table[Scenes<double>::rows_for(2, 5) * Scenes<double>::width];\n"
        "    const Scenes<double> scenes{table, Scenes<double>::rows_for(2, 5)};\n"
        "    using Shape = Obstacle<double>;\n"
        "    scenes.initialize(2);\n    scenes.resize(1, scenes.capacity(1));\n"
        "    scenes.at(1, 0) = Shape::box(.5, .25, 2).move_to(1, 2, 3).turn_to(1, 2, 3, "
        "4).set_groups(1 << 23 | 1);\n"
        "    scenes.at(1, 1) = Shape::sphere(.5);\n    scenes.at(1, 2) = Shape::capsule(.5, 2);\n"
        "    scenes.at(1, 3) = Shape::cylinder(.5, 2);\n    scenes.at(1, 4) = "
        "Shape::plane().move_to(0, 0, -1);\n"
        "    std::fwrite(table, sizeof table, 1, stdout);\n"
        "    scenes.resize(0, 1);\n    scenes.at(0, 0) = Shape::sphere(-1).move_to(99, 0, 0);\n"
        "    const double q[n_q] = {};\n    unsigned scene = 0, is_free = 1;\n"
        "    collision_check_thread(q, &scene, table, scenes.rows, &is_free);\n    return "
        "int(is_free);\n}\n");
    shell_ok(
        "crocket-gen $T/r.urdf --namespace random --alg collision_check:no-self-collision -o "
        "$T/r.cuh && "
        "${CXX:-c++} -std=c++17 -Wall -Wextra -Werror $T/fill.cpp -o $T/fill && $T/fill >$T/table");
    const double *filled = (const double *)file_contents(scratch_file("table", NULL));
    crocket_scenes *scenes;
    double table[13 * CROCKET_SCENE_WIDTH];
    EXPECT_OK(parse("{\"scenes\": [{\"obstacles\": []}, " EVERY_SHAPE "]}", 5, &scenes));
    EXPECT_OK(crocket_scenes_write(scenes, CROCKET_F64, table));
    crocket_scenes_destroy(scenes);
    for (size_t i = 0; i < COUNT_OF(table); i++)
        ck_assert_msg(filled[i] == table[i] || fabs(filled[i] - table[i]) < 1e-15,
                      "entry %zu: %g and %g", i, filled[i], table[i]);
}
END_TEST

/* A chain that turns about x, with a sphere for each link. Those of a and c always touch. */
static void write_chain(void) {
#define LINK(name, x)                                                                              \
    "<link name='" name "'><collision><origin xyz='" x                                             \
    " 0 0'/><geometry><sphere radius='.5'/></geometry></collision></link>"
#define TURN(parent, child)                                                                        \
    "<joint name='to " child "' type='continuous'><parent link='" parent "'/><child link='" child  \
    "'/></joint>"
    scratch_file("r.urdf",
                 "<robot name='&lt;r&gt;'>" LINK("a&quot;", "0") LINK("b", "2") LINK("c", "0.5")
                     LINK("d", "8") TURN("a&quot;", "b") TURN("b", "c") TURN("c", "d") "</robot>");
    scratch_file("q.json", "{\"q\": [1, 2, 3]}");
}

#define SELF_DISTANCE                                                                              \
    "crocket eval $T/r.urdf collision_distance --only self_distance --input $T/q.json "

START_TEST(derived_pairs_are_reported_and_offered_as_an_srdf) {
    write_chain();
    outcome derived = shell(SELF_DISTANCE);
    EXPECT_CONTAINS(derived.out, "[5]");
    EXPECT_CONTAINS(derived.err, "leaves out 3 adjacent pairs of links and 1 that always touch");
    EXPECT_CONTAINS(shell_ok("crocket srdf $T/r.urdf | tee $T/r.srdf"),
                    "link1=\"a&#34;\" link2=\"c\" reason=\"Always\"");
    ck_assert_str_eq(shell_ok(SELF_DISTANCE "--srdf $T/r.srdf"), derived.out);
    EXPECT_CONTAINS(shell_ok(SELF_DISTANCE "--no-self-collision"), "[1e999]");
}
END_TEST

START_TEST(links_that_usually_touch_are_named) {
    scratch_file("r.urdf",
                 "<robot name='r'>" LINK("a", "0")
                     LINK("b", "0") "<joint name='j' type='prismatic'><parent link='a'/><child "
                                    "link='b'/><limit upper='1.1'/></joint></robot>");
    scratch_file("r.srdf", "<robot/>");
    outcome dumped = shell("crocket dump $T/r.urdf collision_check --srdf $T/r.srdf");
    EXPECT_CONTAINS(dumped.err, "\"a\" and \"b\" usually touch");
    ck_assert_ptr_null(strstr(dumped.err, "is it the SRDF?"));
    shell_ok("for r in ur5 panda humanoid; do crocket dump robots/${r}_spheres.urdf "
             "collision_check --srdf robots/$r.srdf || exit; done");
}
END_TEST

static const char *const srdf_cases[][3] = {
    {"<robot><disable_collisions link1='b' link2='c'/></robot>", "[-0.5]",
     "the links \"a\"\" and \"c\" always touch"},
    {"<robot><enable_collisions link1='d' link2='c'/><disable_default_collisions "
     "link='c'/><disable_default_collisions link='b'/></robot>",
     "[6.5]", ""},
    {"<robot><disable_default_collisions link='c'/>\n<disable_collisions link1='b' link2='to "
     "d'/></robot>",
     "[1]", "r.srdf:2: the robot has no link \"to d\""},
    {"<robot><link name='a'/></robot>", "[-0.5]", "is it the SRDF?"},
    {"<robot>\n<disable_collisions link1='b'/></robot>", "",
     "r.srdf:2: <disable_collisions> has no link2"},
    {"<scene/>", "", "not SRDF"},
};

START_TEST(an_srdf_decides_the_pairs) {
    write_chain();
    scratch_file("r.srdf", srdf_cases[_i][0]);
    outcome result = shell(SELF_DISTANCE "--srdf $T/r.srdf");
    ck_assert_int_eq(result.status, !*srdf_cases[_i][1]);
    EXPECT_CONTAINS(result.out, srdf_cases[_i][1]);
    EXPECT_CONTAINS(result.err, srdf_cases[_i][2]);
}
END_TEST

START_TEST(the_command_takes_scenes_and_integers) {
    write_chain();
    scratch_file("s.json", "{\"scenes\": [{\"obstacles\": []}, " ONE("\"type\": \"plane\"") "]}");
    const char *check = "crocket eval $T/r.urdf collision_check --no-self-collision --scene "
                        "$T/s.json --input $T/q.json | tr -d ' \\n'";
    ck_assert_str_eq(shell_ok(check), "{\"free\":[[1]]}");
    scratch_file("q.json", "{\"q\": [1, 2, 3], \"scene\": [[1], [0], [-1], [2]]}");
    ck_assert_str_eq(shell_ok(check), "{\"free\":[[0],[1],[0],[0]]}");
    scratch_file("q.json", "{\"q\": [1, 2, 3], \"scene\": [[0.5]]}");
    EXPECT_CONTAINS(shell(check).err, "scene[0][0] is not a 32-bit integer");
}
END_TEST

void add_scenes_tests(TCase *to) {
    tcase_add_test(to, links_that_usually_touch_are_named);
    tcase_add_test(to, scenes_are_read_and_keep_their_room);
    tcase_add_loop_test(to, a_bad_scene_is_refused_by_its_cause, 0, COUNT_OF(refused));
    tcase_add_test(to, the_header_fills_the_librarys_table);
    tcase_add_test(to, derived_pairs_are_reported_and_offered_as_an_srdf);
    tcase_add_loop_test(to, an_srdf_decides_the_pairs, 0, COUNT_OF(srdf_cases));
    tcase_add_test(to, the_command_takes_scenes_and_integers);
}
