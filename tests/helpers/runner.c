#include "helpers.h"

#include <stdio.h>
#include <stdlib.h>

arena *test_memory;
static int skipped;

static void set_up(void) {
    test_memory = arena_create();
    setenv("CROCKET_CACHE_DIR", scratch_file("cache", NULL), 1);
    unsetenv("CROCKET_CACHE_MEGABYTES");
    unsetenv("CROCKET_TUNE");
}

static void tear_down(void) {
    arena_destroy(test_memory);
}

TCase *new_case(Suite *suite, const char *name) {
    TCase *added = tcase_create(name);
    tcase_add_checked_fixture(added, set_up, tear_down);
    tcase_set_timeout(added, 600); /* only against hangs */
    suite_add_tcase(suite, added);
    return added;
}

void add_or_skip(TCase *to, const TTest *test, int count, const char *lacking) {
    if (!lacking) {
        tcase_add_loop_test(to, test, 0, count);
        return;
    }
    printf("skipped %s: %s\n", test->name, lacking);
    skipped += count;
}

int run_suite(Suite *suite) {
    fflush(stdout);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner), passed = srunner_ntests_run(runner) - failed;
    srunner_free(runner);
    printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
    return failed || !passed;
}
