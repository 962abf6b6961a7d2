/* The files that eval, bench and tune read, and what eval prints. */
#include "suites.h"

#include "util/json.h"

#include <errno.h>
#include <stdlib.h>

#define REST "[0,0,0,0,0,0]"
#define AT_REST "\"q\": " REST
#define RUN(verb, json, words)                                                                     \
    "printf '%s' '{" json "}' | crocket " verb " robots/ur5_spheres.urdf " words " --input -"
#define EVAL(json, words) RUN("eval", json, words)
#define TARGET "\"target\": [1,0,0,0,0.4,0,0.4]"
#define ROLLOUT AT_REST ", \"qd\": " REST ", \"tau\": " REST

static const struct {
    const char *command;
    int status;
    const char *message; /* a part of standard error */
} cases[] = {
    {EVAL(AT_REST ", \"world\": [1]", "collision_check"), 1,
     "unknown key \"world\"; the inputs of collision_check are: q, scene\n"},
    {EVAL(AT_REST ", \"Q\": [1]", "crba"), 1, "unknown key \"Q\""},
    {EVAL(AT_REST ", \"margin\": [0.1, 0]", "collision_check"), 1,
     "\"margin\" is a port of collision_check only with --margin\n"},
    {EVAL(AT_REST ", \"attached\": [0]", "collision_distance"), 1, "only with --attach"},
    {EVAL(AT_REST ", \"may_touch\": [0]", "collision_check"), 1, "only with --touch"},
    {EVAL(AT_REST ", \"scenes\": [0]", "collision_check"), 1, "the file that --scene names"},
    {EVAL(TARGET ", \"q_start\": " REST, "ik_solve --frame tool0"), 1, "only with --start"},
    {EVAL(TARGET ", \"scene\": [0]", "ik_solve --frame tool0"), 1, "only with --collision-free"},
    {EVAL(TARGET ", \"pos_tol\": [1]", "ik_solve --frame tool0"), 1, "only with --pos-tol input"},
    {EVAL(ROLLOUT ", \"f_ext\": " REST, "crba+aba"), 1, "of crba+aba only with --force-frame"},
    {EVAL(ROLLOUT ", \"kp\": " REST, "rollout --steps 1 --dt 0.001"), 1, "only with --pd"},
    {EVAL(ROLLOUT ", \"dt\": [1]", "rollout --steps 1 --dt 0.001"), 1, "only with --dt input"},
    {EVAL(ROLLOUT ", \"friction\": [1]", "rollout --steps 1 --dt 0.001"), 1,
     "only with --friction input"},
    {EVAL("\"q_from\": " REST ", \"q_to\": " REST ", \"margin\": [0.1, 0]", "plan_motion"), 1,
     "\"margin\" is a port of plan_motion only with --margin\n"},
    {EVAL(AT_REST ", \"d_q\": " REST, "crba"), 1, "only with a --derivative"},
    {EVAL(AT_REST ", \"qd\": 1, \"qd\": 2", "crba"), 1, "\"qd\" appears twice"},
    {RUN("bench", AT_REST ", \"qdot\": " REST, "rnea --batch 1"), 1, "unknown key \"qdot\""},
    {RUN("tune", AT_REST ", \"f_ext\": " REST, "rnea --batch 1"), 1, "only with --force-frame"},

    {EVAL(ROLLOUT, "crba"), 0, "\"tau\" is no input of crba, and is not read"},
    {EVAL(AT_REST ", \"kp\": " REST, "crba"), 0, "\"kp\" is no input of crba"},
    {EVAL(TARGET ", " AT_REST, "ik_solve --frame tool0"), 0, "\"q\" is an output of ik_solve"},
    {EVAL(AT_REST, "crba --device 1"), 0, "--device has no effect without --backend cuda"},
};

START_TEST(no_key_is_dropped_in_silence) {
    outcome result = shell(cases[_i].command);
    ck_assert_msg(result.status == cases[_i].status, "%s\ngave %d: %s", cases[_i].command,
                  result.status, result.err);
    EXPECT_CONTAINS(result.err, cases[_i].message);
    ck_assert_int_eq(*result.out == '\0', cases[_i].status != 0);
}
END_TEST

START_TEST(infinities_and_nan_print_apart_and_read_back) {
    scratch_file("wheel.urdf", chain_urdf(1, "continuous"));
    const char *printed =
        shell_ok("echo '{\"q\": [0], \"step\": [[Infinity], [-1e999], [NaN], [null], [2]]}' | "
                 "crocket eval $T/wheel.urdf integrate --input - | tee $T/out.json | tr -d ' \\n'");
    ck_assert_str_eq(printed, "{\"q_next\":[[1e999],[-1e999],[null],[null],[2]]}");
    ck_assert_str_eq(shell_ok("sed 's/\"q_next\"/\"q\": [0], \"step\"/' $T/out.json | crocket eval "
                              "$T/wheel.urdf integrate --dtype f32 --input - | tr -d ' \\n'"),
                     printed);
}
END_TEST

#define PUSHED(forces)                                                                             \
    EVAL(AT_REST ", \"qd\": " REST ", \"tau\": [0,0,0,0,0,0,0,0,0,0,0,0], \"f_ext\": " forces,     \
         "rollout --steps 2 --dt 0.001 --force-frame tool0")

START_TEST(a_row_may_leave_out_the_first_of_three_axes) {
    const char *once = shell_ok(PUSHED("[1,2,3,4,5,6]"));
    ck_assert_str_eq(once, shell_ok(PUSHED("[1,2,3,4,5,6,1,2,3,4,5,6]")));
    ck_assert_str_ne(once, shell_ok(PUSHED("[1,2,3,4,5,6,0,0,0,0,0,0]")));
    EXPECT_CONTAINS(shell(PUSHED("[1,2,3]")).err, "has 3 numbers, but this robot needs 12");
}
END_TEST

static void parse_text(void *chars) {
    parse_json(job_scratch(), *(text *)chars, "file");
}

static crocket_status parse_repeated(const char *start, const char *middle, const char *end,
                                     size_t count) {
    text chars = text_new(test_memory);
    for (size_t i = 0; i < count; i++)
        text_add(&chars, start);
    text_add(&chars, middle);
    for (size_t i = 0; *end && i < count; i++)
        text_add(&chars, end);
    return attempt(parse_text, &chars);
}

START_TEST(json_has_limits_of_nesting_and_size) {
    ck_assert_int_eq(parse_repeated("[", "\"[[\\\"[[\"", "]", MAX_JSON_DEPTH), CROCKET_OK);
    ck_assert_int_eq(parse_repeated("{\"a\":", "1", "}", MAX_JSON_DEPTH + 1), CROCKET_BAD_INPUT);
    EXPECT_CONTAINS(error_message(), "file:1: the JSON nests deeper than the limit of 1000 levels");
    ck_assert_int_eq(parse_repeated("0,0,0,0,0,0,0,0,0,0,", "0", "", MAX_JSON_VALUES / 10),
                     CROCKET_BAD_INPUT);
    EXPECT_CONTAINS(error_message(), "more than the limit of 25000000 values");
    EXPECT_CONTAINS(
        shell(
            "truncate -s 257M $T/big.json && crocket eval robots/ur5.urdf crba --input $T/big.json")
            .err,
        "larger than the limit of 256 MB");
}
END_TEST

static void *allocate_a_few(size_t size) {
    static int count;
    if (++count <= 5)
        return malloc(size);
    errno = ENOMEM;
    return NULL;
}

START_TEST(lack_of_memory_is_no_syntax_error) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate_a_few, free});
    ck_assert_int_eq(parse_repeated("[", "1", "]", 10), CROCKET_OUT_OF_MEMORY);
    cJSON_InitHooks(NULL);
    ck_assert_str_eq(error_message(), "file: out of memory");
    ck_assert_int_eq(parse_repeated("[", "1,", "]", 10), CROCKET_BAD_INPUT);
    EXPECT_CONTAINS(error_message(), "malformed JSON");
}
END_TEST

void add_input_files_tests(TCase *to) {
    tcase_add_loop_test(to, no_key_is_dropped_in_silence, 0, COUNT_OF(cases));
    tcase_add_test(to, infinities_and_nan_print_apart_and_read_back);
    tcase_add_test(to, a_row_may_leave_out_the_first_of_three_axes);
    tcase_add_test(to, json_has_limits_of_nesting_and_size);
    tcase_add_test(to, lack_of_memory_is_no_syntax_error);
}
