/* crocket and crocket-gen, as a shell runs them. */
#include "suites.h"

#define UR5 " $ROOT/robots/ur5.urdf "
#define EVAL(json, words) "printf '" json "' | crocket eval" UR5 words " --input -"
#define REST "[0,0,0,0,0,0]"

/* `part` is looked for in the results if the status is 0, and else in the messages. */
static const struct {
    const char *command;
    int status;
    const char *part;
} cases[] = {
    {"crocket --help", 0, "bench"},
    {"crocket --version", 0, "crocket " CROCKET_VERSION},
    {"crocket eval --help", 0, "--backend"},
    {"crocket-gen -h", 0, "rnea_derivatives"},
    {"crocket", 2, "usage"},
    {"crocket fly", 2, "unknown command fly"},
    {"crocket info", 2, "ROBOT.urdf is missing"},
    {"crocket info" UR5 "--colour", 2, "unknown option --colour; a plugin's options need --plugin"},
    {"crocket info" UR5 "--floating", 2, "unknown option --floating"},
    {"crocket info" UR5 "--j", 2, "unknown option --j"},
    {"crocket info" UR5 "-json", 2, "unknown option -json"},
    {"crocket info" UR5 "-o x", 2, "unknown option -o"},
    {"crocket info" UR5 "--json=yes", 2, "--json takes no value"},
    {"crocket info" UR5 "--json yes", 2, "yes; --json takes no value"},
    {"crocket info" UR5 "--json --json", 2, "--json is given twice"},
    {"crocket info" UR5 "--gravity", 2, "--gravity needs a value: X,Y,Z"},
    {"cd $T && crocket urdf" UR5 "-output", 2, "unknown option -output"},
    {"crocket urdf" UR5 "-o", 2, "--output needs a value"},
    {"crocket urdf" UR5 "--tool=--t:on=tool0", 0, "<link name=\"--t\"/>"},
    {"cd $T && cp" UR5 "./--json && crocket urdf -o - -- --json", 0, "<robot"},
    {"POSIXLY_CORRECT=1 crocket urdf" UR5 "-o -", 0, "<robot"},
    {"crocket help urdf", 0, "usage: crocket urdf"},
    {"crocket info" UR5 "extra", 2, "unexpected argument"},
    {"crocket info" UR5 "--gravity 0,0", 2, "X,Y,Z"},
    {"crocket info" UR5 "--lock elbow_joint", 2, "JOINT=VALUE"},
    {"crocket info" UR5 "--lock --json", 2, "needs a value"},
    {"crocket info" UR5 "--lock knee=0", 1, "no joint \"knee\""},
    {"crocket info $T/absent.urdf", 1, "absent.urdf: cannot read"},
    {"crocket info $T", 1, "directory"},
    {"crocket info" UR5 ">/dev/full", 1, "cannot write"},
    {"crocket info" UR5, 0, "      forearm_link (elbow_joint, revolute) 2.33"},
    {"crocket info robots/panda.urdf", 0, "= 1 * panda_finger_joint1 +0"},
    {"crocket info" UR5 "--json --lock=elbow_joint=1", 0, "\"n_v\":\t5"},
    {"crocket info tests/programs/odd_names.urdf --json", 0, "[\"a/b c\", \"*/ #error \\\\\"]"},
    {"crocket dump" UR5 "rnea --rolled", 0, "scan_up {"},

    {EVAL("{\"q\": " REST "}", "frame_poses --frame shoulder_link"), 0,
     "[0, 0, 0.089159, 1, 0, 0, 0, 1, 0, 0, 0, 1]"},
    {EVAL("\\357\\273\\277{\"q\": [" REST "," REST "],\\r\\n\"qd\": [" REST "], \"qdd\": [" REST
          "]}",
          "rnea --gravity 0,0,0 --dtype f32"),
     0, "[0, 0, 0, 0, 0, 0],\n    [0, 0, 0, 0, 0, 0]\n"},
    {EVAL("{\"q\": [[null,0,0,0,0,0]]}", "frame_poses --frame tool0"), 0, "[null, null, "},
    {EVAL("{\"q\": [[0,NaN,0,0,0,-Infinity]]}", "frame_poses --frame upper_arm_link"), 0,
     "[0, 0, 0.089159, null"},
    {EVAL("{\"q\": []}", "crba"), 0, "\"M\": [\n  ]"},
    {EVAL("{\"q\": [[1,2]]}", "crba"), 1, "q[0] has 2 numbers, but this robot needs 6"},
    {EVAL("{\"q\": [[\"1\"]]}", "crba"), 1, "q[0][0] is not a number"},
    {EVAL("{\"q\": " REST ", \"q\": " REST "}", "crba"), 1, "twice"},
    {EVAL("{\"q\": " REST "}", "rnea"), 1, "\"qd\" is missing"},
    {EVAL("{\"q\": [" REST "," REST "], \"qd\": []}", "rnea"), 1, "qd has 0 rows but q has 2"},
    {EVAL("{\\n\"q\": [[1,]]}", "crba"), 1, "-:2: malformed JSON"},
    {EVAL("[]", "crba"), 1, "expected an object"},
    {EVAL("{}", "walk"), 2, "unknown algorithm \"walk\""},
    {EVAL("{}", "frame_jacobian"), 2, "needs the option \"frame\""},
    {EVAL("{}", "frame_jacobian --frame hand"), 1, "unknown frame \"hand\""},
    {EVAL("{}", "rnea --frame tool0"), 2, "rnea has no option \"frame\""},
    {EVAL("{}", "crba --formulation quick"), 2, "it has: body, world"},
    {EVAL("{}", "crba --tier galaxy"), 2, "unknown tier"},
    {EVAL("{}", "crba --tier warp --problems 3"), 2, "1, 2, 4, 8 or 16"},
    {EVAL("{}", "crba --tier block --threads 48"), 2, "a multiple of 32"},
    {EVAL("{}", "crba --tier block --threads 2048"), 2, "from 1 to 1024"},
    {EVAL("{}", "crba --dtype f16"), 2, "f32 or f64"},
    {"export CUDA_VISIBLE_DEVICES=; " EVAL("{\"q\": " REST "}", "crba --backend cuda"), 1,
     "NVIDIA driver"},
    {"crocket bench" UR5 "rnea", 2, "--batch"},
    {"crocket tune" UR5 "rnea --batch 1 --tune soon", 2, "once or never"},
    {"crocket tune" UR5 "rnea --batch 1 --tune-seconds 0", 2, "above zero"},
    {"crocket tune" UR5 "rnea --batch 1 --share tau", 2, "no input \"tau\""},
    {"crocket tune" UR5 "rnea --batch 1 --architecture orin", 2, "such as sm_87"},
    {"crocket tune" UR5 "rnea --batch 1 --only M", 2, "the outputs are: tau"},
    {"crocket tune" UR5 "rnea --batch 1 --staging half", 2, "whole or compact"},
    {"crocket tune" UR5 "rnea --batch 1", 1, "NVIDIA driver"},
    {"crocket cache", 2, "list or clear"},
    {"crocket cache empty", 2, "list or clear"},
    {"crocket-gen" UR5 "--batch 9", 2, "goes with --tuned"},
    {"crocket bench" UR5 "rnea --batch -1", 2, "whole number"},

    {"crocket-gen" UR5
     "-o - --alg frame_jacobian:frame=tool0,as=tool --alg frame_poses --frame base",
     0, "// algorithm: frame_jacobian:frame=tool0,as=tool\n"},
    {"crocket-gen" UR5 "-o - --alg crba --namespace arm", 0, "namespace crocket::robots::arm {"},
    {"crocket-gen" UR5 "-o - --alg crba --namespace lab::arm", 0, "namespace lab::arm {"},
    {"crocket-gen" UR5 "-o - --frame tool0 | grep '^// algorithm' | tr -d '\\n'", 0,
     "frame=tool0// algorithm: rnea// algorithm: crba// algorithm: aba// algorithm: "
     "rnea_derivatives"},
    {"crocket-gen" UR5 "-o - --namespace 'a {'", 2, "cannot name a namespace"},
    {"crocket-gen" UR5 "-o - --alg rnea:as=int", 2, "cannot name a function"},
    {"crocket-gen" UR5 "-o - --alg rnea --alg rnea", 2, "two functions"},
    {"crocket-gen" UR5 "-o - --alg rnea:quick", 2, "option=value"},
    {"crocket-gen" UR5 "-o - --alg crba --frame base", 2, "none of the algorithms takes --frame"},
    {"crocket-gen" UR5 "-o - --steps 3", 2,
     "none of the default algorithms takes the option steps"},
    {"crocket-gen" UR5 "-o - --alg crba:threads=32,threads=64", 2, "given twice"},
    {"crocket-gen" UR5 "-o - --report", 2, "the header must be a file"},
    {"crocket-gen" UR5 "-o - --alg crba:tier=block,threads=96", 0, "int crba_block_threads = 96;"},
    {"crocket-gen" UR5 "-o - --alg crba:tier=warp,problems=4", 0, "int crba_warp_problems = 4;"},
    {"crocket-gen" UR5 "-o $T/absent/x.cuh", 1, "cannot write"},
};

START_TEST(status_and_message) {
    outcome result = shell(cases[_i].command);
    ck_assert_msg(result.status == cases[_i].status, "%s\ngave %d: %s", cases[_i].command,
                  result.status, result.err);
    EXPECT_CONTAINS(result.status ? result.err : result.out, cases[_i].part);
    ck_assert_str_eq(result.status ? result.out : result.err, "");
}
END_TEST

START_TEST(only_a_fault_in_the_words_points_to_the_help) {
    EXPECT_CONTAINS(shell("crocket info" UR5 "--colour").err, "Try 'crocket info --help'");
    outcome later = shell("crocket dump" UR5 "frame_jacobian");
    ck_assert_int_eq(later.status, 2);
    ck_assert_ptr_null(strstr(later.err, "--help"));
}
END_TEST

static void expect_stale(const char *command, const char *part) {
    outcome result = shell(command);
    ck_assert_int_eq(result.status, 1);
    EXPECT_CONTAINS(result.err, part);
}

START_TEST(headers_are_reproducible_and_checked) {
    shell_ok("cd $T && cp" UR5 "copy.urdf && crocket-gen copy.urdf && crocket-gen" UR5
             "-o again.cuh && cmp ur5.cuh again.cuh");
    shell_ok("cd $T && crocket-gen copy.urdf --check && sed -i 's/$/\\r/' again.cuh && crocket-gen "
             "copy.urdf --check -o again.cuh");
    expect_stale("cd $T && crocket-gen copy.urdf --check --gravity 0,0,-1.62", "model options");
    expect_stale("cd $T && crocket-gen copy.urdf --check --alg rnea", "algorithm");
    expect_stale("cd $T && sed -i '$d' again.cuh && crocket-gen copy.urdf --check -o again.cuh",
                 "stale");
    expect_stale("cd $T && sed -i s/8.393/8.394/ copy.urdf && crocket-gen copy.urdf --check",
                 "model hash");
    expect_stale("cd $T && crocket-gen copy.urdf --check -o absent.cuh", "absent.cuh");
}
END_TEST

static const char *functions_in(const char *header) {
    return shell_ok(arena_printf(
        test_memory, "sed -n 's/^CROCKET.* void rnea_\\([a-z]*\\)(const.*/\\1/p' $T/%s | xargs",
        header));
}

START_TEST(a_header_holds_the_tiers_that_are_asked_for_and_fit) {
    shell_ok("crocket-gen" UR5 "-o $T/all.cuh && crocket-gen" UR5
             "--tier warp --tier block -o $T/two.cuh");
    ck_assert_str_eq(functions_in("all.cuh"), "thread split warp block\n");
    ck_assert_str_eq(functions_in("two.cuh"), "warp block\n");

    outcome cramped =
        shell("crocket-gen" UR5 "--alg rnea:tier=block,shared-memory=100 -o $T/small.cuh");
    ck_assert_int_eq(cramped.status, 0);
    EXPECT_CONTAINS(cramped.err, "bytes of shared memory in float, and the limit is 100");
    ck_assert_str_eq(functions_in("small.cuh"), "thread\n");
    EXPECT_CONTAINS(shell_ok("cat $T/small.cuh"), "// There is no rnea_block: it needs");
}
END_TEST

START_TEST(the_report_shows_each_tiers_formulation_and_costs) {
    EXPECT_CONTAINS(shell_ok("crocket-gen" UR5 "-o $T/x.cuh --report | tr -s ' '"),
                    "\nrnea formulation threads problems operations critical path barriers shared "
                    "bytes\n thread body 1 1 226 ");
    ck_assert_str_eq(shell_ok("crocket-gen" UR5
                              "-o $T/x.cuh --report --alg rnea | awk 'NR > 1 {print $2}' | xargs"),
                     "body body parallel parallel\n");
    ck_assert_str_eq(
        shell_ok(
            "crocket-gen" UR5
            "-o $T/x.cuh --report --alg rnea --reproducible | awk 'NR > 1 {print $2}' | xargs"),
        "body body body body\n");
}
END_TEST

#define POSTURE EVAL("{\"q\": [0.1, -1, 1, 0.4, 2, 0.6]}", "crba --dtype f32")

START_TEST(reproducible_answers_do_not_depend_on_the_tier) {
    ck_assert_str_ne(shell_ok(POSTURE " --tier block"), shell_ok(POSTURE));
    ck_assert_str_eq(shell_ok(POSTURE " --tier block"),
                     shell_ok(POSTURE " --tier thread --formulation parallel"));
    ck_assert_str_eq(shell_ok(POSTURE " --tier block --reproducible"), shell_ok(POSTURE));
}
END_TEST

START_TEST(the_cpu_says_when_no_gpu_could_run_the_tier) {
    outcome cramped = shell(POSTURE " --tier warp --shared-memory 100");
    EXPECT_CONTAINS(cramped.err, "crba runs in the thread tier, since the warp tier is left out");
    ck_assert_str_eq(cramped.out, shell_ok(POSTURE));
}
END_TEST

START_TEST(nothing_is_lost) {
    scratch_file("kept.cuh", "precious");
    ck_assert_int_eq(shell("crocket-gen" UR5 "--frame nowhere -o $T/kept.cuh").status, 1);
    ck_assert_int_eq(shell("trap '' XFSZ; ulimit -f 8; crocket-gen" UR5 "-o $T/kept.cuh").status,
                     1);
    ck_assert_str_eq(shell_ok("cd $T && cat kept.cuh && ls -A | grep -c tmp; true"), "precious0\n");

    shell_ok("cd $T && chmod 640 kept.cuh && ln -s kept.cuh link.cuh && crocket-gen" UR5
             "-o link.cuh");
    ck_assert_str_eq(
        shell_ok("cd $T && test -L link.cuh && grep -q rnea kept.cuh && stat -c %a kept.cuh"),
        "640\n");

    ck_assert_int_eq(shell("cd $T && cp" UR5 "a.urdf && crocket-gen a.urdf -o ./a.urdf").status, 2);
    shell_ok("cmp $T/a.urdf" UR5);
}
END_TEST

START_TEST(a_robots_name_cannot_leave_the_folder) {
    scratch_file("r.urdf", "<robot name='../up/2 arms'><link name='a'/></robot>");
    ck_assert_str_eq(shell_ok("mkdir $T/in && cd $T/in && crocket-gen ../r.urdf && ls -A"),
                     "_._up_2 arms.cuh\n");
    shell_ok("grep -q 'namespace crocket::robots::up_2_arms {' $T/in/*");
}
END_TEST

void add_commands_tests(TCase *to) {
    tcase_add_test(to, only_a_fault_in_the_words_points_to_the_help);
    tcase_add_loop_test(to, status_and_message, 0, COUNT_OF(cases));
    tcase_add_test(to, headers_are_reproducible_and_checked);
    tcase_add_test(to, a_header_holds_the_tiers_that_are_asked_for_and_fit);
    tcase_add_test(to, the_report_shows_each_tiers_formulation_and_costs);
    tcase_add_test(to, reproducible_answers_do_not_depend_on_the_tier);
    tcase_add_test(to, the_cpu_says_when_no_gpu_could_run_the_tier);
    tcase_add_test(to, nothing_is_lost);
    tcase_add_test(to, a_robots_name_cannot_leave_the_folder);
}
