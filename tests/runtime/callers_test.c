/* What a caller brings to a run on the CPU: its floating-point mode, and an interruption. */
#include "suites.h"

#include <fenv.h>
#include <pthread.h>

#ifdef __x86_64__
#include <xmmintrin.h>
static void flush_denormals(void) {
    _mm_setcsr(_mm_getcsr() | 0x8040);
}
#define CAN_FLUSH true
#elif defined(__aarch64__)
static void flush_denormals(void) {
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | 1 << 24));
}
#define CAN_FLUSH true
#else
static void flush_denormals(void) {}
#define CAN_FLUSH false
#endif

static bool are_denormals_flushed(void) {
    volatile float least_normal = 0x1p-126F, half = least_normal / 2;
    return half == 0;
}

static crocket_scalar only_input(crocket_trace *trace, crocket_type type) {
    return crocket_load(crocket_declare(trace, "x", CROCKET_INPUT, type, (crocket_shape){0}),
                        crocket_u32(trace, 0));
}

static void only_output(crocket_trace *trace, crocket_scalar y) {
    crocket_store(crocket_declare(trace, "y", CROCKET_OUTPUT, CROCKET_REAL, (crocket_shape){0}),
                  crocket_u32(trace, 0), y);
}

static void trace_a_seventh(crocket_trace *trace, void *context) {
    (void)context;
    crocket_scalar seventh = crocket_div(crocket_real(trace, 1), crocket_real(trace, 7));
    only_output(trace, crocket_mul(only_input(trace, CROCKET_REAL), seventh));
}

/* Enough problems for the helper threads to take some. The constant is folded in that mode too. */
START_TEST(the_callers_mode_changes_no_bit_and_is_restored) {
    enum { BATCH = 1 << 20 };
    float *x = NEW(test_memory, float, BATCH), *y = NEW(test_memory, float, BATCH),
          *wanted = NEW(test_memory, float, BATCH);
    for (int i = 0; i < BATCH; i++) {
        x[i] = (float)i * (i % 2 ? 0x1p-140F : 0.3F);
        wanted[i] = x[i] * (float)(1.0 / 7);
    }
    const crocket_robot *robot = load_robot(robot_path(0), NULL);
    flush_denormals();
    fesetround(FE_DOWNWARD);
    crocket_kernel *kernel;
    EXPECT_OK(crocket_kernel_trace(robot, "seventh", trace_a_seventh, NULL, NULL, &kernel));
    crocket_run_options options = {sizeof options, .backend = CROCKET_CPU};
    const crocket_buffer buffers[] = {crocket_in_rows(x, 1), crocket_in_rows(y, 1)};
    EXPECT_OK(crocket_kernel_run(kernel, &options, BATCH, buffers));
    ck_assert_int_eq(crocket_kernel_run(kernel, &options, BATCH, NULL), CROCKET_BAD_USAGE);
    crocket_kernel_destroy(kernel);
    ck_assert(are_denormals_flushed() && fegetround() == FE_DOWNWARD);
    ck_assert_mem_eq(y, wanted, BATCH * sizeof *y);
}
END_TEST

/* Its input is the number of rounds of each of two nested loops. */
static void trace_long_loops(crocket_trace *trace, void *context) {
    (void)context;
    crocket_scalar rounds = only_input(trace, CROCKET_U32), sum = crocket_real(trace, 1);
    const crocket_array state = {&sum, 1};
    crocket_loop(rounds, state);
    crocket_loop(rounds, state);
    sum = crocket_add(sum, sum);
    crocket_loop_end(trace, state);
    crocket_loop_end(trace, state);
    only_output(trace, sum);
}

typedef struct {
    pthread_t caller;
    int questions;
} patience;

static bool is_tired(void *context) {
    patience *p = context;
    ck_assert(pthread_equal(p->caller, pthread_self()));
    return ++p->questions == 3;
}

/* None of these would end in a year: one problem, many, and a last one that any thread may take. */
START_TEST(a_long_run_stops_when_its_caller_asks) {
    const size_t batch = _i ? 4096 : 1;
    uint32_t *rounds = NEW(test_memory, uint32_t, batch);
    for (size_t i = 0; i < batch; i++)
        rounds[i] = _i < 2 || i == batch - 1 ? UINT32_MAX : 60;
    const crocket_kernel *kernel =
        trace_kernel(load_robot(robot_path(0), NULL), "long_loops", trace_long_loops, NULL);
    patience p = {pthread_self(), 0};
    crocket_run_options options = {sizeof options, CROCKET_CPU, .warn_context = &p,
                                   .is_interrupted = is_tired};
    float *y = NEW(test_memory, float, batch);
    const crocket_buffer buffers[] = {crocket_in_rows(rounds, 1), crocket_in_rows(y, 1)};
    ck_assert_int_eq(crocket_kernel_launch(kernel, &options, batch, buffers), CROCKET_INTERRUPTED);
    ck_assert_int_eq(p.questions, 3);

    for (size_t i = 0; i < batch; i++)
        rounds[i] = 3;
    EXPECT_OK(crocket_kernel_launch(kernel, &options, batch, buffers));
    ck_assert(y[0] == 512 && y[batch - 1] == 512);
}
END_TEST

void add_callers_tests(TCase *to) {
    add_or_skip(to, the_callers_mode_changes_no_bit_and_is_restored, 1,
                CAN_FLUSH ? NULL : "this test cannot set this processor's mode");
    tcase_add_loop_test(to, a_long_run_stops_when_its_caller_asks, 0, 6);
}
