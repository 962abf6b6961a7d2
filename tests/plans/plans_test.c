/* A failure's sentence and a motion's export, from outputs that are written by hand. */
#include "suites.h"
#include "util/json.h"

#include <math.h>

#define NONE UINT32_MAX

static const crocket_robot *slider(void) {
    return parse_robot(
        "<robot name='r'><link name='rail'><collision><geometry><sphere radius='1'/></geometry>"
        "</collision></link><link name='cart'><collision><geometry><sphere radius='1'/></geometry>"
        "</collision></link><joint name='a \"%s\"' type='prismatic'><parent link='rail'/>"
        "<child link='cart'/><limit lower='-4' upper='4.5'/></joint></robot>",
        NULL);
}

static const crocket_obstacle named = {CROCKET_BOX, .name = "%n shelf"},
                              unnamed = {.geometry = CROCKET_MESH};

#define FAILURE(planner, why, place, ...)                                                          \
    {                                                                                              \
        .size = sizeof(crocket_plan_outcome), .algorithm = (planner), .status = 2,                 \
        .cause = CROCKET_CAUSE_##why, .where = CROCKET_PLACE_##place, __VA_ARGS__                  \
    }

static const struct {
    crocket_plan_outcome outcome;
    const char *start;
} sentences[] = {
    {{sizeof(crocket_plan_outcome), .algorithm = "plan_path"}, "solved"},
    {FAILURE("plan_motion", HITS_SCENE, GOAL, .pair = {1, 3}, .obstacle = &named),
     "at the goal, link \"cart\" touches \"%n shelf\" (obstacle 3)"},
    {FAILURE("plan_motion", HITS_SCENE, APPROACH, .pair = {2, 0}, .obstacle = &unnamed),
     "on the approach, the held object touches the mesh (obstacle 0)"},
    {FAILURE("plan_motion", HITS_SCENE, VIA + 2, .pair = {1, 7}, .has_margin = true),
     "at via-point 2, link \"cart\" is within the margin of obstacle 7"},
    {FAILURE("follow_line", HITS_SCENE, PATH, .pair = {NONE, NONE}),
     "on the line, the robot touches the scene"},
    {FAILURE("plan_path", HITS_ITSELF, START, .pair = {0, 1}),
     "at the start, link \"rail\" touches link \"cart\""},
    {FAILURE("plan_path", PAST_LIMIT, GOAL, .pair = {0, NONE}),
     "at the goal, joint \"a \"%s\"\" passes its limits of -4 to 4.5"},
    {FAILURE("plan_path", BUDGET, PATH), "the budget ran out"},
    {FAILURE("follow_line", BUDGET, PATH), "the line needs more waypoints"},
    {FAILURE("plan_motion", OUT_OF_REACH, GOAL), "the goal is out of reach"},
    {FAILURE("plan_motion", OUT_OF_REACH, RETREAT), "the retreat leaves the robot's reach"},
    {FAILURE("plan_motion", TILTED, GOAL), "at the goal, the frame that is to stay level"},
    {FAILURE("plan_motion", INVALID, NONE), "an input is not valid"},
    {FAILURE("plan_motion", CANNOT_STOP, START), "the start moves too fast"},
    {FAILURE("time_path", TOO_HEAVY, PATH, .failed_waypoint = NONE), "on the path, gravity"},
    {FAILURE("time_path", INVALID, PATH, .failed_waypoint = 4), "waypoint 4 is not valid"},
    {FAILURE("time_path", NONE, NONE, .failed_waypoint = 4), "at waypoint 4, a joint passes"},
    {FAILURE("time_path", HITS_ITSELF, PATH, .failed_waypoint = 4), "on the way to waypoint 4, "},
};

START_TEST(each_cause_has_its_sentence) {
    const crocket_robot *robot = slider();
    char *sentence;
    for (size_t i = 0; i < COUNT_OF(sentences); i++) {
        EXPECT_OK(crocket_plan_explain(robot, &sentences[i].outcome, &sentence));
        ck_assert_msg(strstr(sentence, sentences[i].start) == sentence, "%s", sentence);
        crocket_free(sentence);
    }
    crocket_plan_outcome without_cause = FAILURE("plan_path", NONE, NONE);
    ck_assert_int_eq(crocket_plan_explain(robot, &without_cause, &sentence), CROCKET_BAD_USAGE);
    ck_assert_ptr_null(sentence);
    ck_assert_int_eq(crocket_plan_explain(robot, NULL, &sentence), CROCKET_BAD_USAGE);
}
END_TEST

/* q = t^3 / 8, with a knot that repeats, and one more row than the count. */
typedef struct {
    uint32_t status, count;
    double t[5], q[5], qd[5], qdd[5];
} cube;

static const cube usual = {0,
                           4,
                           {0, 0.5, 0.5, 2, NAN},
                           {0, 0.015625, 0.015625, 1, NAN},
                           {0, 0.09375, 0.09375, 1.5, NAN},
                           {0, 0.375, 0.375, 1.5, NAN}};

static crocket_status export_cube(const cube *c, double rate, char **json) {
    crocket_knots knots = {sizeof knots, CROCKET_F64, &c->status, &c->count,
                           c->t,         c->q,        c->qd,      c->qdd};
    return crocket_knots_export(slider(), &knots, rate, json);
}

static double number_in(const cJSON *object, const char *key, int place) {
    return cJSON_GetArrayItem(cJSON_GetObjectItem(object, key), place)->valuedouble;
}

START_TEST(the_points_lie_on_the_motion) {
    double rate = _i ? 3.2 : 0;
    char *json;
    EXPECT_OK(export_cube(&usual, rate, &json));
    const cJSON *message = own_json(test_memory, cJSON_Parse(json)),
                *points = cJSON_GetObjectItem(message, "points");
    crocket_free(json);
    ck_assert_str_eq(cJSON_GetObjectItem(message, "joint_names")->child->valuestring, "a \"%s\"");
    ck_assert_int_eq(cJSON_GetArraySize(points), _i ? 8 : 3);
    int k = 0;
    for (const cJSON *point = points->child; point; point = point->next, k++) {
        double t = _i ? k / rate : usual.t[k + (k > 0)];
        ck_assert(number_in(point, "time_from_start", 0) == floor(t));
        ck_assert(number_in(point, "time_from_start", 1) == round(1e9 * fmod(t, 1)));
        t = fmin(t, 2);
        ck_assert_double_eq_tol(number_in(point, "positions", 0), t * t * t / 8, 1e-14);
        ck_assert_double_eq_tol(number_in(point, "velocities", 0), 3 * t * t / 8, 1e-14);
        ck_assert_double_eq_tol(number_in(point, "accelerations", 0), 6 * t / 8, 1e-14);
    }
}
END_TEST

START_TEST(every_real_has_a_point) {
    char *json;
    EXPECT_OK(export_cube(&(cube){.count = 1, .q = {2}, .qd = {1e-5}, .qdd = {-0.0}}, 100, &json));
    EXPECT_CONTAINS(json, "[2.0], \"velocities\": [1.0e-05], \"accelerations\": [0.0]");
    crocket_free(json);
}
END_TEST

START_TEST(only_a_solved_and_whole_motion_is_exported) {
    cube bad[] = {usual, usual, usual, usual};
    bad[0].status = CROCKET_PLAN_NOT_FOUND;
    bad[1].count = 0;
    bad[2].count = 5;
    bad[3].t[2] = 0.4;
    char *json;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ck_assert_int_eq(export_cube(&bad[i], 0, &json), CROCKET_BAD_INPUT);
    const double rates[] = {-1, NAN, INFINITY};
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        ck_assert_int_eq(export_cube(&usual, rates[i], &json), CROCKET_BAD_USAGE);
    ck_assert_int_eq(export_cube(&(cube){.count = 2, .t = {0, 1e4}}, 1e3, &json),
                     CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(), "limit");
    crocket_knots without_status = {.size = sizeof without_status};
    ck_assert_int_eq(crocket_knots_export(slider(), &without_status, 0, &json), CROCKET_BAD_USAGE);
    ck_assert_ptr_null(json);
}
END_TEST

void add_plans_tests(TCase *to) {
    tcase_add_test(to, each_cause_has_its_sentence);
    tcase_add_loop_test(to, the_points_lie_on_the_motion, 0, 2);
    tcase_add_test(to, every_real_has_a_point);
    tcase_add_test(to, only_a_solved_and_whole_motion_is_exported);
}
