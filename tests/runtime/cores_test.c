/* Work shared among threads. `make test` runs this case under ThreadSanitizer too. */
#include "suites.h"

#include "util/cores.h"
#include "util/thread_pool.h"

#include <dlfcn.h>
#include <fenv.h>
#include <glob.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t count_helpers(void) {
    glob_t names;
    ck_assert_int_eq(glob("/proc/self/task/*/comm", 0, NULL, &names), 0);
    size_t count = 0;
    for (size_t i = 0; i < names.gl_pathc; i++) {
        char name[32] = "";
        FILE *file = fopen(names.gl_pathv[i], "r");
        count += file && fgets(name, sizeof name, file) && !strcmp(name, "crocket\n");
        if (file)
            fclose(file);
    }
    globfree(&names);
    return count;
}

/* ---- The thread pool ---- */

typedef struct {
    size_t expected;
    atomic_size_t arrived, rounding_up, on_one_core, taking_signals;
} meeting;

static void wait_for_all(void *context) {
    const meeting *m = context;
    while (m->arrived < m->expected)
        sched_yield();
}

/* Each stays until all have come, so none is counted twice. */
static void attend(void *context) {
    meeting *m = context;
    cpu_set_t cores;
    sigset_t blocked;
    sched_getaffinity(0, sizeof cores, &cores);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    m->rounding_up += fegetround() == FE_UPWARD;
    m->on_one_core += CPU_COUNT(&cores) == 1;
    m->taking_signals += !sigismember(&blocked, SIGINT);
    m->arrived++;
    wait_for_all(m);
}

static const meeting *meet(size_t helpers) {
    meeting *m = NEW(test_memory, meeting, 1);
    m->expected = helpers;
    run_with_helpers(helpers, wait_for_all, attend, m);
    return m;
}

START_TEST(as_many_helpers_come_as_are_called_and_they_are_kept) {
    const size_t called[] = {3, 1, 15, 2, 15}, kept[] = {3, 3, 15, 15, 15};
    for (size_t i = 0; i < sizeof called / sizeof *called; i++) {
        ck_assert_uint_eq(meet(called[i])->arrived, called[i]);
        ck_assert_uint_eq(count_helpers(), kept[i]);
    }
}
END_TEST

START_TEST(helpers_take_the_callers_rounding_and_cores_but_not_its_signals) {
    const meeting *before = meet(3);
    ck_assert_uint_eq(before->rounding_up, 0);
    ck_assert_uint_eq(before->taking_signals, 0);

    cpu_set_t this_core = {0};
    CPU_SET(sched_getcpu(), &this_core);
    ck_assert_int_eq(sched_setaffinity(0, sizeof this_core, &this_core), 0);
    fesetround(FE_UPWARD);
    const meeting *after = meet(3);
    ck_assert_uint_eq(after->rounding_up, 3);
    ck_assert_uint_eq(after->on_one_core, 3);
}
END_TEST

START_TEST(a_forked_child_gets_helpers_of_its_own) {
    meet(3);
    if (fork() == 0)
        _exit(meet(2)->arrived != 2 || count_helpers() != 2);
    int status;
    wait(&status);
    ck_assert_int_eq(status, 0);
    ck_assert_uint_eq(meet(3)->arrived, 3);
}
END_TEST

/* ---- Tasks ---- */

enum { CALLERS = 4, ROUNDS = 200, MOST_TASKS = 50 };

/* Not atomic, so that ThreadSanitizer sees a task that is shared or outlives its call. */
typedef struct {
    int runs[MOST_TASKS];
    int faults;
} tally;

static void equip_once(void *context, void *workspace) {
    (void)context;
    ++*(int *)workspace;
}

static void count_run(void *context, void *workspace, size_t number) {
    ((tally *)context)->runs[number] += *(int *)workspace;
    sched_yield();
}

static void *share_many_lists(void *context) {
    tally *t = context;
    arena *scratch = arena_create();
    for (size_t round = 0; round < ROUNDS; round++) {
        const task_list tasks = {round % MOST_TASKS, sizeof(int), equip_once, count_run, t};
        memset(t->runs, 0, sizeof t->runs);
        share_among_cores(scratch, &tasks, 1 + round % 17);
        for (size_t number = 0; number < MOST_TASKS; number++)
            t->faults += t->runs[number] != (number < tasks.count);
    }
    arena_destroy(scratch);
    return NULL;
}

START_TEST(every_task_of_every_caller_runs_once) {
    tally tallies[CALLERS] = {0};
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        ck_assert_int_eq(pthread_create(&callers[i], NULL, share_many_lists, &tallies[i]), 0);
    for (int i = 0; i < CALLERS; i++) {
        pthread_join(callers[i], NULL);
        ck_assert_int_eq(tallies[i].faults, 0);
    }
}
END_TEST

/* ---- Kernels ---- */

static const char slow_algorithm[] = "aba_derivatives";

static const char *slow_urdf(void) {
    return chain_urdf(20, "revolute");
}

static problems slow_problems(size_t batch) {
    return random_problems(make_kernel(parse_robot(slow_urdf(), NULL), slow_algorithm, NULL), batch,
                           1);
}

/* A kernel's second run knows its pace, so the interpreter may choose other lanes than in its
 * first. Machine code needs more problems before a helper is worth waking. */
START_TEST(sharing_changes_no_bit_and_can_be_turned_off) {
    problems set = slow_problems((size_t[]){40, 333, 999}[_i]);
    setenv("CROCKET_CPU", _i < 2 ? "interpreter" : "", 1);
    setenv("CROCKET_THREADS", "1", 1);
    problems alone = solved(set, CROCKET_CPU, CROCKET_F32);
    expect_same(solved(set, CROCKET_CPU, CROCKET_F32), alone);
    ck_assert_uint_eq(count_helpers(), 0);
    unsetenv("CROCKET_THREADS");
    expect_same(solved(set, CROCKET_CPU, CROCKET_F32), alone);
    ck_assert_uint_gt(count_helpers(), 0);
    ck_assert_uint_lt(count_helpers(), usable_cores());
}
END_TEST

#define FROM(library, function) ((__typeof__(function) *)dlsym(library, #function))

START_TEST(unloading_the_library_ends_its_helpers) {
    void *library = dlopen(in_build_folder("libcrocket.so"), RTLD_NOW);
    ck_assert_msg(library, "%s", dlerror());
    problems set = slow_problems(333);
    const char *urdf = slow_urdf();
    const crocket_run_options options = {
        .size = sizeof options, .backend = CROCKET_CPU, .precision = CROCKET_F32};
    crocket_robot *robot;
    crocket_kernel *kernel;
    EXPECT_OK(FROM(library, crocket_robot_parse)(urdf, strlen(urdf), NULL, &robot));
    EXPECT_OK(FROM(library, crocket_kernel_create)(robot, slow_algorithm, NULL, &kernel));
    EXPECT_OK(FROM(library, crocket_kernel_run)(
        kernel, &options, set.batch, to_buffers(test_memory, &set, CROCKET_F32, CROCKET_ROWS)));
    FROM(library, crocket_kernel_destroy)(kernel);
    FROM(library, crocket_robot_destroy)(robot);
    ck_assert_uint_gt(count_helpers(), 0);
    dlclose(library);
    /* A thread is listed for a moment after it is joined. */
    while (count_helpers())
        sched_yield();
}
END_TEST

void add_cores_tests(TCase *to) {
    const char *one_core = usable_cores() > 1 ? NULL : "there is one core";
    tcase_add_test(to, as_many_helpers_come_as_are_called_and_they_are_kept);
    tcase_add_test(to, helpers_take_the_callers_rounding_and_cores_but_not_its_signals);
    tcase_add_test(to, every_task_of_every_caller_runs_once);
    tcase_add_test(to, a_forked_child_gets_helpers_of_its_own);
    add_or_skip(to, sharing_changes_no_bit_and_can_be_turned_off, 3, one_core);
    add_or_skip(to, unloading_the_library_ends_its_helpers, 1, one_core);
}
