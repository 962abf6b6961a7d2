/* The commands replace no input, and nothing that they did not write unless -o names it. */
#include "suites.h"

#include "tune/cache.h"

#define COPIES                                                                                     \
    "cd $T && cp $ROOT/robots/ur5_spheres.urdf arm.urdf && cp $ROOT/robots/ur5.srdf arm.srdf && "  \
    "echo '{\"obstacles\": []}' >cell.json && "                                                    \
    "echo '<robot name=\"g\"><link name=\"palm\"/></robot>' >hand.urdf && "                        \
    "echo 'int crocket_plugin(void) { return 0; }' | $CC -shared -fPIC -xc - -o own.so && "        \
    "mkdir sub && ln -s ../arm.urdf sub/soft && ln arm.srdf hard && cksum *.* >.before"

static const char *const overwrites[] = {
    "arm.urdf -o sub/../arm.urdf",
    "arm.urdf -o sub/soft",
    "sub/soft -o arm.urdf",
    "- -o arm.urdf <arm.urdf",
    "arm.urdf --alg collision_check --srdf arm.srdf -o hard",
    "arm.urdf --alg collision_check:srdf=arm.srdf -o arm.srdf",
    "arm.urdf --alg collision_check --scene=cell.json -o $T/cell.json",
    "arm.urdf --mount hand.urdf:on=tool0 -o hand.urdf",
    "arm.urdf --plugin own.so -o own.so",
};

START_TEST(a_header_replaces_no_input) {
    shell_ok(COPIES);
    for (size_t i = 0; i < COUNT_OF(overwrites); i++) {
        outcome result = shell(arena_printf(test_memory, "cd $T && crocket-gen %s", overwrites[i]));
        ck_assert_msg(result.status == 2, "%s gave %d", overwrites[i], result.status);
        EXPECT_CONTAINS(result.err, "the output would overwrite");
    }
    shell_ok("cd $T && cksum *.* | cmp - .before");
}
END_TEST

#define GENERATE "cd $T && crocket-gen $ROOT/robots/ur5.urdf --alg "

START_TEST(the_default_name_replaces_only_a_header_of_ours) {
    const char *mine = scratch_file("mine.txt", "__global__ void mine() {}\n");
    for (int as_link = 0; as_link < 2; as_link++) {
        shell_ok(as_link ? "cd $T && ln -sf mine.txt ur5.cuh" : "cd $T && cp mine.txt ur5.cuh");
        outcome result = shell(GENERATE "crba");
        ck_assert_int_eq(result.status, 1);
        EXPECT_CONTAINS(result.err, "ur5.cuh: crocket did not write this file");
        ck_assert_str_eq(shell_ok("cat $T/ur5.cuh"), "__global__ void mine() {}\n");
    }
    shell_ok(GENERATE "crba -o ur5.cuh");
    EXPECT_CONTAINS(file_contents(mine), "crba_thread");
    shell_ok("sed -i '1s/^/\\xef\\xbb\\xbf/; s/$/\\r/' $T/mine.txt && " GENERATE "rnea");
    EXPECT_CONTAINS(file_contents(mine), "rnea_thread");
}
END_TEST

#define KEY "0123456789abcdef0123456789abcdef"

START_TEST(the_cache_leaves_other_files_in_its_folder) {
    const char *others = ".crocket-1-2.notes.tmp " KEY "-driver.old.json " KEY
                         "-nvrtc12.4-copy.cubin " KEY ".json scene.json\n";
    shell_ok(arena_printf(test_memory, "mkdir -p $T/cache && cd $T/cache && touch %s", others));
    shell_ok("cd $T/cache && touch " KEY "-nvrtc12.4.cubin " KEY "-driver.json .crocket-1-2.tmp");
    shell_ok("crocket cache clear");
    ck_assert_str_eq(shell_ok("LC_ALL=C ls -A $T/cache | xargs"), others);
}
END_TEST

START_TEST(the_cache_writes_through_no_link) {
    FAIL_ON_RAISE;
    const char *mine = scratch_file("mine.txt", "precious");
    cache store = cache_open(test_memory, (warning_sink){0});
    shell_ok(arena_printf(test_memory, "mkdir -p $T/cache && ln -s ../mine.txt $T/cache/%s-%s.json",
                          KEY, store.compiler));
    text contents = text_new(test_memory);
    text_add(&contents, "ours");
    cache_write(&store, CACHED_RECORD, (digest){KEY}, contents);
    ck_assert_str_eq(file_contents(mine), "precious");
    ck_assert_str_eq(shell_ok("cat $T/cache/*.json"), "ours");
    job_finish();
}
END_TEST

void add_user_files_tests(TCase *to) {
    tcase_add_test(to, a_header_replaces_no_input);
    tcase_add_test(to, the_default_name_replaces_only_a_header_of_ours);
    tcase_add_test(to, the_cache_leaves_other_files_in_its_folder);
    tcase_add_test(to, the_cache_writes_through_no_link);
}
