/* A prepared call on the CPU: its results, what it refuses, and that it is fit for real time. */
#include "suites.h"

#include <dlfcn.h>
#include <fenv.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const engines[] = {"", "interpreter"};

static const crocket_kernel *kernel_with_a_table(void) {
    return trace_kernel(parse_robot(chain_urdf(2, "continuous"), NULL), "loops", trace_nested_loops,
                        "tier=thread");
}

static void destroy_runner(void *runner) {
    crocket_runner_destroy(runner);
}

static crocket_runner *runner_for(const problems *set, const crocket_buffer *buffers,
                                  const crocket_run_options *options) {
    crocket_runner *runner;
    EXPECT_OK(crocket_runner_create(set->kernel, options, set->batch, buffers, &runner));
    arena_defer(test_memory, destroy_runner, runner);
    return runner;
}

static crocket_buffer *in_rows(const problems *set) {
    return to_buffers(test_memory, set, CROCKET_F32, CROCKET_ROWS);
}

START_TEST(each_run_gives_what_a_plain_run_gives) {
    setenv("CROCKET_CPU", engines[_i % 2], 1);
    problems set = random_problems(kernel_with_a_table(), _i / 2 ? 21 : 1, 0);
    crocket_runner *runner = runner_for(&set, in_rows(&set), NULL);
    if (_i % 2)
        ck_assert_str_eq(crocket_runner_engine(runner), "interpreter");
    for (uint32_t rows = 0; rows <= TABLE_ROWS; rows++) {
        set = random_problems(set.kernel, set.batch, rows);
        set.table_rows = TABLE_ROWS - rows;
        const crocket_buffer *buffers = in_rows(&set);
        fesetround(FE_UPWARD);
        EXPECT_OK(crocket_runner_run(runner, buffers));
        ck_assert_int_eq(fegetround(), FE_UPWARD);
        fesetround(FE_TONEAREST);
        expect_same(from_buffers(test_memory, &set, CROCKET_F32, buffers),
                    solved(set, CROCKET_CPU_ROLLED, CROCKET_F32));
    }
}
END_TEST

static size_t allocations;

static void count_allocation(const volatile void *block, size_t size) {
    (void)block, (void)size;
    allocations++;
}

static void ignore_release(const volatile void *block) {
    (void)block;
}

/* From here on, any system call but the one that ends the process kills it. */
static bool forbid_system_calls(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){COUNT_OF(rules), rules}) == 0;
}

/* Only a sanitizer can count allocations. Even the first run must make none. */
START_TEST(a_run_allocates_nothing_and_makes_no_system_call) {
    setenv("CROCKET_CPU", engines[_i], 1);
    const problems set = random_problems(kernel_with_a_table(), 1, 0);
    const crocket_buffer *buffers = in_rows(&set);
    crocket_runner *runner = runner_for(&set, buffers, NULL);
    int (*install_hooks)(void (*)(const volatile void *, size_t), void (*)(const volatile void *));
    *(void **)&install_hooks = dlsym(RTLD_DEFAULT, "__sanitizer_install_malloc_and_free_hooks");
    const pid_t child = fork();
    if (!child) {
        if (install_hooks)
            install_hooks(count_allocation, ignore_release);
        const bool has_run =
            forbid_system_calls() && crocket_runner_run(runner, buffers) == CROCKET_OK;
        syscall(SYS_exit_group, !has_run + 2 * (allocations > 0));
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
END_TEST

static void expect_refusal(crocket_status status, const char *words) {
    ck_assert_int_eq(status, CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(), words);
}

START_TEST(other_buffers_are_refused) {
    const problems set = random_problems(kernel_with_a_table(), 3, 0);
    const int x = crocket_kernel_find_port(set.kernel, "x"),
              table = crocket_kernel_find_port(set.kernel, "points"),
              pair = crocket_kernel_find_port(set.kernel, "pair"),
              found = crocket_kernel_find_port(set.kernel, "found");
    const crocket_buffer *whole = in_rows(&set);
    crocket_buffer *usual = in_rows(&set), wrong[6][MAX_PORTS];
    usual[pair].data = NULL;
    crocket_runner *runner = runner_for(&set, usual, NULL);
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        memcpy(wrong[i], usual, sizeof wrong[i]);
    wrong[0][x].problem_stride = 0;
    wrong[1][x].data = NULL;
    wrong[2][table].rows = NULL;
    wrong[3][table].data = NULL;
    wrong[4][pair] = whole[pair];
    wrong[5][found].data = NULL;
    const char *words[] = {"for x is not like", "for x is null",        "has no `rows`",
                           "`points` is null",  "for pair is not like", "for found is not like"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        expect_refusal(crocket_runner_run(runner, wrong[i]), words[i]);
    expect_refusal(crocket_runner_run(runner, NULL), "`buffers` is null");
    expect_refusal(crocket_runner_run(NULL, usual), "`runner` is null");
    EXPECT_OK(crocket_runner_run(runner, usual));

    const crocket_run_options on_gpu = {sizeof on_gpu, .backend = CROCKET_CUDA};
    expect_refusal(crocket_runner_create(set.kernel, &on_gpu, 1, usual, &runner), "for the CPU");
    expect_refusal(crocket_runner_create(set.kernel, NULL, 0, usual, &runner), "at least 1");
    ck_assert_ptr_null(runner);
}
END_TEST

static bool is_impatient(void *context) {
    (void)context;
    return true;
}

static void trace_counting(crocket_trace *trace, void *context) {
    (void)context;
    const crocket_array x = crocket_input(trace, "x", 1);
    const crocket_scalar rounds = crocket_cast(x.at[0], CROCKET_U32);
    crocket_loop(rounds, x);
    crocket_loop(rounds, x);
    x.at[0] = crocket_add(x.at[0], crocket_real(trace, 1));
    crocket_loop_end(trace, x);
    crocket_loop_end(trace, x);
    crocket_output(trace, "y", x);
}

START_TEST(after_an_interruption_it_runs_again) {
    setenv("CROCKET_CPU", engines[_i], 1);
    const crocket_kernel *kernel =
        trace_kernel(parse_robot(chain_urdf(1, "continuous"), NULL), "count", trace_counting, NULL);
    float x = 4e9F, y = 0;
    const crocket_buffer buffers[] = {crocket_in_rows(&x, 1), crocket_in_rows(&y, 1)};
    const crocket_run_options options = {sizeof options, .is_interrupted = is_impatient};
    crocket_runner *runner = runner_for(&(problems){kernel, .batch = 1}, buffers, &options);
    ck_assert_int_eq(crocket_runner_run(runner, buffers), CROCKET_INTERRUPTED);
    x = 3;
    EXPECT_OK(crocket_runner_run(runner, buffers));
    ck_assert_float_eq(y, 12);
}
END_TEST

/* Machine code would read it in place, as if it had none. */
START_TEST(a_table_with_gaps_is_interpreted) {
    const problems set = random_problems(kernel_with_a_table(), 9, 0);
    crocket_buffer *buffers = in_rows(&set),
                   *table = &buffers[crocket_kernel_find_port(set.kernel, "points")];
    float spaced[TABLE_ROWS * 2][2] = {0};
    for (size_t i = 0; i < COUNT_OF(spaced); i++)
        spaced[i][0] = ((float *)table->data)[i];
    *table = (crocket_buffer){spaced, 4, 2, table->rows};
    crocket_runner *runner = runner_for(&set, buffers, NULL);
    ck_assert_str_eq(crocket_runner_engine(runner), "interpreter");
    EXPECT_OK(crocket_runner_run(runner, buffers));
    expect_same(from_buffers(test_memory, &set, CROCKET_F32, buffers),
                solved(set, CROCKET_CPU, CROCKET_F32));
}
END_TEST

void add_runner_tests(TCase *to) {
    tcase_add_loop_test(to, each_run_gives_what_a_plain_run_gives, 0, 4);
    tcase_add_loop_test(to, a_run_allocates_nothing_and_makes_no_system_call, 0, 2);
    tcase_add_test(to, other_buffers_are_refused);
    tcase_add_loop_test(to, after_an_interruption_it_runs_again, 0, 2);
    tcase_add_test(to, a_table_with_gaps_is_interpreted);
}
