#include "helpers.h"

#include "util/cores.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

arena *test_memory;
static int skipped, case_count;
static const char *case_names[128];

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
    case_names[case_count++] = name;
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

typedef struct {
    atomic_int started, finished, run, failed;
} totals;

/* From the last, since the slow cases come last. */
static void take_cases(Suite *suite, totals *shared, int count, bool by_name) {
    SRunner *runner = srunner_create(suite);
    for (int taken; (taken = ++shared->started) <= count; shared->finished++)
        srunner_run(runner, NULL, by_name ? case_names[count - taken] : NULL, CK_SILENT);
    srunner_print(runner, CK_ENV);
    shared->run += srunner_ntests_run(runner);
    shared->failed += srunner_ntests_failed(runner);
    srunner_free(runner);
    fflush(stdout);
}

int run_suite(Suite *suite, bool on_all_cores) {
    totals *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return 1;
    bool by_name = on_all_cores && !getenv("CK_RUN_CASE");
    int count = by_name ? case_count : 1;
    fflush(stdout);
    for (size_t helpers = by_name ? usable_cores() - 1 : 0; helpers; helpers--)
        if (fork() == 0) {
            take_cases(suite, shared, count, by_name);
            _exit(0);
        }
    take_cases(suite, shared, count, by_name);
    while (wait(NULL) > 0)
        continue;
    int failed = shared->failed + count - shared->finished, passed = shared->run - shared->failed;
    printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
    return failed || !passed;
}
