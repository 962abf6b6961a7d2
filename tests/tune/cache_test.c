/* The cache, through the commands. Those that need no stand-in run on a real GPU too. */
#include "suites.h"

#include "tune/binaries.h"
#include "tune/record.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Two candidates; the one with 128 threads wins on the stand-in. */
#define KERNEL " rnea --reproducible --tier warp --problems 1 --max-registers 64 "
#define EVAL_OF(urdf) "crocket eval " urdf KERNEL "--dtype f32 --input $T/in.json "
#define ON_GPU "--backend cuda --tune once"
#define EVAL EVAL_OF("robots/ur5.urdf") ON_GPU
#define NO_NVRTC "CROCKET_NVRTC=$T/absent.so "

static const char *expected;

static void set_up_problem(void) {
    use_test_gpu();
    scratch_file("in.json",
                 "{\"q\": [[1,2,3,4,5,6], [0,1,0,1,0,1]], \"qd\": [[1,0,1,0,1,0], [2,2,2,1,1,1]],"
                 " \"qdd\": [[3,2,1,0,1,2], [0,0,0,1,1,1]]}");
    expected = shell_ok(EVAL_OF("robots/ur5.urdf"));
}

static void expect_answer(const char *command, const char *warning) {
    outcome result = shell(command);
    ck_assert_msg(result.status == 0 && (warning || !*result.err), "%s: %s", command, result.err);
    ck_assert_str_eq(result.out, expected);
    if (warning)
        EXPECT_CONTAINS(result.err, warning);
}

START_TEST(sixteen_processes_tune_once_between_them) {
    set_up_problem();
    shell_ok("for i in $(seq 16); do crocket tune robots/ur5.urdf" KERNEL
             "--batch 2 --json >$T/rank$i 2>$T/log$i & done; wait");
    ck_assert_str_eq(shell_ok("cat $T/rank* | grep from_cache | sort | uniq -c | tr -d ' \t'"),
                     "1\"from_cache\":false,\n15\"from_cache\":true,\n");
    ck_assert_str_eq(shell("grep -h -v '^rnea \\[' $T/log*").out, "");
    EXPECT_CONTAINS(shell_ok("crocket cache list"), "1 tuning records and 2 kernels");
    expect_answer(EVAL, NULL);
    ck_assert(is_on_real_gpu || count_compilations() == 2);
}
END_TEST

START_TEST(a_tuner_that_is_killed_blocks_nobody) {
    set_up_problem();
    shell("FAKE_NVRTC_STALL= " EVAL " & until test -s $T/compilations; do sleep 0.05; done\n"
          "kill -9 $!");
    EXPECT_CONTAINS(shell_ok("crocket cache list"), "0 tuning records");
    expect_answer("timeout 200 " EVAL, NULL);
}
END_TEST

START_TEST(a_child_does_not_inherit_a_lock) {
    use_test_gpu();
    text warnings = text_new(test_memory);
    const warning_sink sink = {collect_warning, &warnings};
    FAIL_ON_RAISE;
    cache store = cache_open(test_memory, sink);
    arena *first = arena_child(test_memory);
    cache_lock(first, &store, 7, 0);
    pid_t child = fork();
    if (child == 0)
        pause();
    cache_lock(test_memory, &store, 7, 0);
    EXPECT_CONTAINS(warnings.chars, "has held a lock");
    size_t said = warnings.length;
    arena_destroy(first);
    cache_lock(test_memory, &store, 7, 0);
    kill(child, SIGKILL);
    ck_assert_uint_eq(warnings.length, said);
}
END_TEST

/* The limit on file size kills the writer in the middle of its write. */
START_TEST(a_writer_that_is_killed_leaves_the_old_entry_whole) {
    FAIL_ON_RAISE;
    use_test_gpu();
    cache store = cache_open(test_memory, (warning_sink){0});
    digest key = digest_bytes("", "key", 3);
    save_binary(&store, key, (cubin){"old", 3, ""});
    if (fork() == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
        save_binary(&store, key, (cubin){NEW(test_memory, char, 5000), 5000, ""});
        _exit(0);
    }
    int status;
    ck_assert(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ);
    ck_assert_mem_eq(load_binary(&store, key).bytes, "old", 3);
    EXPECT_CONTAINS(shell_ok("crocket cache list"), ".tmp: unfinished");

    cache_trim(&store); /* it might still be alive */
    shell_ok("touch -c -d yesterday $T/cache/.crocket-*.tmp && test -e $T/cache/.crocket-*.tmp");
    cache_trim(&store);
    ck_assert_ptr_null(strstr(shell_ok("crocket cache list"), "unfinished"));
}
END_TEST

START_TEST(damaged_entries_are_rebuilt) {
    static const char *const harms[] = {
        "truncate -s 100 $f", ": >$f",
        "printf 7777 | dd of=$f bs=1 seek=600 conv=notrunc status=none",
        "sed -i 's/128/512/; s/crocket cubin/crocket cobin/' $f"};
    set_up_problem();
    expect_answer(EVAL, NULL);
    for (size_t i = 0; i < COUNT_OF(harms); i++) {
        shell_ok(arena_printf(test_memory, "for f in $T/cache/*.%s; do %s; done",
                              _i ? "json" : "cubin", harms[i]));
        EXPECT_CONTAINS(shell_ok("crocket cache list"), ": damaged");
        expect_answer(EVAL, "is damaged");
        expect_answer(NO_NVRTC EVAL, NULL);
    }
}
END_TEST

START_TEST(an_entry_under_another_name_is_not_believed) {
    set_up_problem();
    expect_answer(EVAL, NULL);
    shell_ok("cd $T/cache; set -- *.cubin; mv $1 x; mv $2 $1; mv x $2");
    expect_answer(EVAL, "is damaged");
}
END_TEST

START_TEST(an_unwritable_cache_only_warns) {
    set_up_problem();
    outcome result = shell("CROCKET_CACHE_DIR=$T/in.json/cache " EVAL);
    ck_assert_str_eq(result.out, expected);
    EXPECT_CONTAINS(result.err, "the cache cannot keep this work");
    ck_assert_ptr_eq(strchr(result.err, '\n'), strrchr(result.err, '\n'));

    expect_answer(EVAL, NULL);
    shell_ok("for f in $T/cache/*; do rm $f; mkdir $f; done");
    expect_answer(EVAL, "cannot write: Is a directory");
}
END_TEST

START_TEST(a_changed_robot_never_gets_a_stale_kernel) {
    static const char *const changes[] = {"sed -i '0,/mass value=\"8/s//mass value=\"9/' $T/r.urdf",
                                          "sed -i 's/-0.425/-0.426/' $T/r.urdf",
                                          "sed -i s/elbow/knee/ $T/r.urdf"};
    set_up_problem();
    shell_ok("cp robots/ur5.urdf $T/r.urdf");
    expect_answer(EVAL_OF("$T/r.urdf") ON_GPU, NULL);
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        shell_ok(arena_printf(test_memory, "%s && touch -r robots/ur5.urdf $T/r.urdf", changes[i]));
        const char *before = expected;
        expected = shell_ok(EVAL_OF("$T/r.urdf"));
        ck_assert_int_eq(strcmp(before, expected) != 0, i < 2);
        expect_answer(EVAL_OF("$T/r.urdf") ON_GPU, NULL);
    }
    expected = shell_ok(EVAL_OF("$T/r.urdf") "--gravity 0,0,-1.6");
    expect_answer(EVAL_OF("$T/r.urdf") "--gravity 0,0,-1.6 " ON_GPU, NULL);
}
END_TEST

START_TEST(another_compiler_or_gpu_tunes_afresh) {
    set_up_problem();
    expect_answer(EVAL, NULL);
    expect_answer("FAKE_GPU_NAME=Other " EVAL, NULL);
    ck_assert_int_eq(count_compilations(), 2);
    expect_answer("FAKE_NVRTC_MINOR=4 " EVAL, NULL);
    EXPECT_CONTAINS(shell_ok("crocket cache list"), "3 tuning records and 4 kernels");
}
END_TEST

/* Tuned here, or only compiled for that architecture; then moved, and used at other batch sizes
 * too. */
START_TEST(a_cache_made_ahead_serves_a_machine_with_only_the_driver) {
    FAIL_ON_RAISE;
    set_up_problem();
    outcome lacking = shell(NO_NVRTC EVAL);
    ck_assert_int_eq(lacking.status, 1);
    EXPECT_CONTAINS(lacking.err,
                    "the cache has no rnea for this robot, precision and layout on sm_");
    int architecture = gpu_open(test_memory, NULL, NULL)->architecture;
    shell_ok(arena_printf(
        test_memory,
        "CROCKET_CACHE_DIR=$T/made crocket tune robots/ur5.urdf" KERNEL "--batch 2 %s 2>$T/log",
        _i ? arena_printf(test_memory, "--architecture sm_%d", architecture) : ""));
    shell_ok("rm -r $T/cache && mv $T/made $T/cache");
    expect_answer(NO_NVRTC EVAL, NULL);
    EXPECT_CONTAINS(shell_ok(NO_NVRTC "crocket bench robots/ur5.urdf" KERNEL "--batch 300"),
                    "for 300 problems");
}
END_TEST

START_TEST(the_least_recently_used_go_first) {
    FAIL_ON_RAISE;
    use_test_gpu();
    setenv("CROCKET_CACHE_MEGABYTES", "1", 1);
    cache store = cache_open(test_memory, (warning_sink){0});
    cubin third = {NEW(test_memory, char, 300000), 300000, ""};
    digest keys[5];
    for (int i = 0; i < 5; i++) {
        keys[i] = digest_bytes("", &i, sizeof i);
        save_binary(&store, keys[i], third);
        shell_ok(
            arena_printf(test_memory, "touch -d '%d days ago' $T/cache/%s*", 9 - i, keys[i].hex));
    }
    ck_assert_ptr_nonnull(load_binary(&store, keys[0]).bytes);
    cache_trim(&store);
    for (int i = 0; i < 5; i++)
        ck_assert_int_eq(cache_find(&store, CACHED_BINARY, keys[i]) != NULL, i == 0 || i >= 3);
}
END_TEST

START_TEST(clearing_removes_only_what_is_ours) {
    set_up_problem();
    expect_answer(EVAL, NULL);
    shell_ok(
        "cd $T/cache; touch mine.json mine.cubin 0123456789abcdef0123456789abcdef-thesis.json");
    EXPECT_CONTAINS(shell_ok("crocket cache clear"), "removed 1 tuning records and 2 kernels");
    ck_assert_str_eq(shell_ok("ls $T/cache"),
                     "0123456789abcdef0123456789abcdef-thesis.json\nmine.cubin\nmine.json\n");
}
END_TEST

START_TEST(the_environment_names_the_folder) {
    static const char *const cases[][2] = {
        {"CROCKET_CACHE_DIR='/a b' XDG_CACHE_HOME=/x HOME=/h", " in /a b\n"},
        {"CROCKET_CACHE_DIR= XDG_CACHE_HOME=/x HOME=/h", " in /x/crocket\n"},
        {"CROCKET_CACHE_DIR= XDG_CACHE_HOME=relative HOME=/h", " in /h/.cache/crocket\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_CONTAINS(shell_ok(arena_printf(test_memory, "%s crocket cache list", cases[i][0])),
                        cases[i][1]);
}
END_TEST

/* Every later version must read these files, also as a Windows checkout or an editor saves them. */
START_TEST(stored_records_of_every_format_open_whole) {
    static const char *const saves[] = {
        "true", "sed -i 's/$/\\r/; 1s/^/\\xEF\\xBB\\xBF/; s/\\t/  /g' $T/cache/*"};
    shell_ok(arena_printf(test_memory, "cp -r tests/stored/cache $T/cache && %s", saves[_i]));
    EXPECT_CONTAINS(
        shell_ok("crocket cache list"),
        "\"ur5\" rnea:reproducible,tier=warp,problems=1, f32, rows, batches of 1 to 32\n"
        "    Fake GPU, nvrtc12.0: warp tier, 1.00 us for 2 problems\n1 tuning records");
    shell_ok("sed -i 's/\"format\":\\s*1/\"format\": 99/' $T/cache/*");
    EXPECT_CONTAINS(shell_ok("crocket cache list"), "from a later crocket");
}
END_TEST

void add_cache_tests(TCase *to) {
    tcase_add_test(to, sixteen_processes_tune_once_between_them);
    tcase_add_loop_test(to, damaged_entries_are_rebuilt, 0, 2);
    tcase_add_test(to, a_changed_robot_never_gets_a_stale_kernel);
    tcase_add_loop_test(to, a_cache_made_ahead_serves_a_machine_with_only_the_driver, 0, 2);
    if (is_on_real_gpu)
        return;
    tcase_add_test(to, a_tuner_that_is_killed_blocks_nobody);
    tcase_add_test(to, a_child_does_not_inherit_a_lock);
    tcase_add_test(to, a_writer_that_is_killed_leaves_the_old_entry_whole);
    tcase_add_test(to, an_entry_under_another_name_is_not_believed);
    tcase_add_test(to, an_unwritable_cache_only_warns);
    tcase_add_test(to, another_compiler_or_gpu_tunes_afresh);
    tcase_add_test(to, the_least_recently_used_go_first);
    tcase_add_test(to, clearing_removes_only_what_is_ours);
    tcase_add_test(to, the_environment_names_the_folder);
    tcase_add_loop_test(to, stored_records_of_every_format_open_whole, 0, 2);
}
