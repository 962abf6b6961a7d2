/* Tuning solvers: plans that depend on the device, and kernels that take long. */
#include "suites.h"

#include "runtime/kernel.h"
#include "solvers/solvers.h"
#include "tune/problem_pool.h"
#include "tune/search.h"

#include <crocket/matrix.h>

static const crocket_robot *ur5(void) {
    return load_robot("robots/ur5.urdf", NULL);
}

static const crocket_kernel *newton(const char *settings) {
    return trace_kernel_with(ur5(), "newton", trace_newton, &full_newton, settings);
}

static int largest_block(candidate_list all) {
    int most = 0;
    for (const candidate *c = all.at; c < all.at + all.count; c++) {
        ck_assert_int_le(c->info.threads * c->info.max_registers, 1 << 16);
        most = c->info.threads > most ? c->info.threads : most;
    }
    return most;
}

START_TEST(only_a_solver_is_offered_the_largest_block) {
    const crocket_kernel *spread =
        make_kernel(ur5(), "ik_solve", "tier=block,frame=tool0,max-registers=64");
    ck_assert_int_eq(largest_block(candidates_for(spread, CROCKET_F32, 1, CROCKET_ROWS, 99 << 10)),
                     512);
    ck_assert_int_eq(
        largest_block(candidates_for(newton("tier=block"), CROCKET_F32, 1, CROCKET_ROWS, 99 << 10)),
        1024);
}
END_TEST

START_TEST(arrays_move_to_scratch_as_the_precision_and_the_device_demand) {
    const crocket_kernel *kernel = newton("tier=block,threads=256");
    const candidate *roomy = candidates_for(kernel, CROCKET_F32, 1, CROCKET_ROWS, 227 << 10).at;
    unsigned limit = (unsigned)roomy->info.shared_bytes + 64;
    for (crocket_type precision = CROCKET_F32; precision <= CROCKET_F64; precision++) {
        const candidate *first = candidates_for(kernel, precision, 1, CROCKET_ROWS, limit).at;
        ck_assert_int_eq(first->info.tier, CROCKET_BLOCK);
        ck_assert_uint_le(first->info.shared_bytes, limit);
        ck_assert(first->plan->team->uses_scratch == (precision == CROCKET_F64));
    }
}
END_TEST

START_TEST(the_cost_model_keeps_a_solvers_arrays_near) {
    const crocket_kernel *kernel = newton(NULL);
    for (size_t batch = 1; batch <= 1 << 20; batch *= 1024) {
        const tier_plan *plan =
            candidates_for(kernel, CROCKET_F32, batch, CROCKET_ROWS, 227 << 10).at->plan;
        ck_assert(plan->team && !plan->team->uses_scratch);
    }
}
END_TEST

/* Here only the thread tier would compile quickly, which otherwise earns it a try. */
START_TEST(a_hopeless_candidate_is_never_started) {
    candidate_list all = candidates_for(newton(NULL), CROCKET_F32, 1, CROCKET_ROWS, 227 << 10);
    for (candidate *c = all.at; c < all.at + all.count; c++)
        c->plan->load.code = c->info.tier == CROCKET_THREAD ? 100 : 1e6;
    search s = search_new(test_memory, all, SEARCH_GUIDED);
    for (int next; (next = search_next(&s, false)) >= 0;)
        ck_assert_double_le(all.at[next].estimate, 20 * s.least_estimate);
    ck_assert_uint_gt(s.started, 0);
}
END_TEST

static void trace_solver_with_part(crocket_trace *trace, void *context) {
    (void)context;
    crocket_array tau = crocket_result(trace, crocket_call(trace, "rnea", NULL, NULL), "tau", 6);
    crocket_matrix kept = crocket_matrix_new(trace, CROCKET_REAL, 6, 1);
    crocket_scalar k = crocket_each(crocket_u32(trace, 6)), zero = crocket_u32(trace, 0);
    crocket_write(kept, k, zero, crocket_pick(tau, k));
    crocket_each_end(trace);
    crocket_scalar chosen = crocket_read(kept, crocket_cast(tau.at[1], CROCKET_U32), zero);
    crocket_output(trace, "y", CROCKET_ALL(chosen));
}

START_TEST(a_solver_has_one_formulation_in_every_tier) {
    const crocket_kernel *kernel = trace_kernel(ur5(), "own", trace_solver_with_part, NULL);
    for (crocket_tier tier = 0; tier <= CROCKET_BLOCK; tier++)
        ck_assert_str_eq(crocket_kernel_tier(kernel, tier)->formulation, "traced");
}
END_TEST

START_TEST(a_long_kernel_is_launched_only_a_few_times) {
    static const struct {
        long microseconds, least, most; /* of a launch, and the timed launches */
    } cases[] = {{0, 300, 400}, {200000, 3, 7}, {3000000, 1, 1}};
    fake_driver_state *driver = use_test_gpu();
    const crocket_kernel *kernel =
        make_kernel(ur5(), "integrate", "tier=thread,threads=64,max-registers=64,staging=none");
    crocket_buffer *buffers = to_buffers(test_memory, (problems[]){random_problems(kernel, 2, 1)},
                                         CROCKET_F32, CROCKET_ROWS);
    crocket_run_options options = gpu_options(CROCKET_TUNE_AGAIN, NULL);
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        driver->more_microseconds = cases[c].microseconds;
        driver->replayed = 0;
        const crocket_tuning *tuning;
        EXPECT_OK(crocket_kernel_prepare(kernel, &options, 2, buffers, &tuning));
        ck_assert_double_eq_tol(crocket_tuning_candidate(tuning, 0)->microseconds,
                                (double)cases[c].microseconds + 1, 1);
        ck_assert_msg(driver->replayed >= cases[c].least && driver->replayed <= cases[c].most,
                      "%ld launches", (long)driver->replayed);
    }
}
END_TEST

START_TEST(a_pool_shrinks_to_what_the_interpreter_answers_in_time) {
    enum { SIZE = 61 };
    FAIL_ON_RAISE;
    const kernel_program *program = &make_kernel(ur5(), "integrate", "tier=thread")->program;
    launch_shape shape = uniform_shape(graph_of_program(program), CROCKET_F64, SIZE, CROCKET_ROWS);
    problem_pool whole = pool_new(test_memory, program, &shape, NULL, SIZE);
    const double *expected = pool_answers(&whole, "plain")[2].data;
    for (int is_patient = 0; is_patient < 2; is_patient++) {
        problem_pool pool = pool_new(test_memory, program, &shape, NULL, SIZE);
        pool_answer_in_time(&pool, "plain", is_patient ? 1e9 : 0);
        ck_assert_uint_eq(pool.size, is_patient ? SIZE : 7);
        ck_assert(memcmp(pool_answers(&pool, "plain")[2].data, expected,
                         pool.size * 6 * sizeof(double)) == 0);
    }
}
END_TEST

void add_long_kernels_tests(TCase *to) {
    tcase_add_test(to, only_a_solver_is_offered_the_largest_block);
    tcase_add_test(to, arrays_move_to_scratch_as_the_precision_and_the_device_demand);
    tcase_add_test(to, the_cost_model_keeps_a_solvers_arrays_near);
    tcase_add_test(to, a_hopeless_candidate_is_never_started);
    tcase_add_test(to, a_solver_has_one_formulation_in_every_tier);
    tcase_add_test(to, a_long_kernel_is_launched_only_a_few_times);
    tcase_add_test(to, a_pool_shrinks_to_what_the_interpreter_answers_in_time);
}
