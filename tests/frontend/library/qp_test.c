/* The QP solver: the KKT conditions, its derivative, its tiers and its refusals.
 * python/tests/test_qp.py has the hard problems, and compares it with another solver. */
#include "suites.h"

#include "helpers/references.h"
#include "helpers/slopes.h"
#include "helpers/teams.h"

#include <crocket/qp.h>

static const crocket_kernel *qp_kernel(size_t n, size_t m, const char *settings) {
    return make_kernel(
        parse_robot(chain_urdf(1, "revolute"), NULL), "qp_solve",
        arena_printf(test_memory, "variables=%zu,constraints=%zu,%s", n, m, settings));
}

static void fill_randomly(problems *set, const char *port, uint64_t *seed, double low,
                          double high) {
    for (size_t i = 0; i < set->batch * port_width(set, port); i++)
        port_values(set, port)[i] = (float)random_between(seed, low, high);
}

/* Zero is feasible, and H is the port's typical one, which is convex. */
static problems random_qps(const crocket_kernel *kernel, size_t batch) {
    uint64_t seed = 1;
    problems set = random_problems(kernel, batch, seed);
    fill_randomly(&set, "g", &seed, -5, 5);
    fill_randomly(&set, "A", &seed, -1, 1);
    fill_randomly(&set, "lower", &seed, -1, -0.1);
    fill_randomly(&set, "upper", &seed, 0.1, 1);
    return set;
}

static void expect_optimal(const problems *result, size_t p, size_t n, size_t m, double tolerance) {
    dense h = dense_of(result, "H", p, n, n), a = dense_of(result, "A", p, m, n),
          x = dense_of(result, "x", p, n, 1), y = dense_of(result, "multipliers", p, m, 1);
    dense slopes = dense_add(dense_of(result, "g", p, n, 1), 0.5,
                             dense_product(dense_add(h, 1, dense_transpose(h)), x)),
          values = dense_product(a, x);
    slopes = dense_add(slopes, 1, dense_product(dense_transpose(a), y));
    ck_assert_double_eq(*row_of(result, "status", p), CROCKET_QP_SOLVED);
    expect_within("slopes", slopes.at, dense_new(n, 1).at, n, 5 * tolerance);
    for (size_t i = 0; i < m; i++) {
        double lower = row_of(result, "lower", p)[i], upper = row_of(result, "upper", p)[i];
        ck_assert(values.at[i] >= (y.at[i] > 0 ? upper : lower) - tolerance);
        ck_assert(values.at[i] <= (y.at[i] < 0 ? lower : upper) + tolerance);
    }
}

START_TEST(answers_meet_the_kkt_conditions) {
    static const size_t sizes[][2] = {{1, 1}, {1, 4}, {5, 2}, {7, 7}, {13, 30}};
    const size_t n = sizes[_i][0], m = sizes[_i][1];
    problems set = random_qps(qp_kernel(n, m, "tier=thread"), 16);
    for (size_t p = 0; p < set.batch; p += 2)
        *row_of(&set, "lower", p) = *row_of(&set, "upper", p) = 0;
    problems narrow = solved(set, CROCKET_CPU, CROCKET_F32), wide = on_cpu(set);
    for (size_t p = 0; p < set.batch; p++) {
        expect_optimal(&narrow, p, n, m, 1e-5);
        expect_optimal(&wide, p, n, m, 1e-13);
    }
}
END_TEST

START_TEST(the_derivative_is_the_slope) {
    problems forward = on_cpu(random_qps(qp_kernel(4, 6, in_mode("forward", "")), 4)),
             reverse = on_cpu(random_qps(qp_kernel(4, 6, in_mode("reverse", "")), 4));
    expect_slopes(&forward, 1e-6, 1e-6);
    expect_transposed(forward, &reverse, 1e-10);
}
END_TEST

START_TEST(it_runs_in_any_tier) {
    static const char *const tiers[] = {"tier=thread", "tier=warp", "tier=block"};
    trial_list trials = {0};
    for (size_t t = 0; t < COUNT_OF(tiers); t++)
        add_limited_trial(&trials, qp_kernel(3, 5, tiers[t]), t % 2 ? CROCKET_F64 : CROCKET_F32, 1);
    build_libraries(trials);
    for (uint32_t i = 0; i < trials.count; i++)
        ck_assert_pstr_eq(fault_of(trials, i), NULL);
}
END_TEST

static void trace_misuse(crocket_trace *trace, void *context) {
    const int fault = *(int *)context;
    const size_t n = fault == 0 ? CROCKET_QP_MAX_VARIABLES + 1 : 2;
    crocket_matrix bound = crocket_matrix_new(trace, fault == 1 ? CROCKET_U32 : CROCKET_REAL, 3, 1);
    crocket_qp qp = {fault == 2 ? 0 : sizeof qp,
                     crocket_matrix_new(trace, CROCKET_REAL, n, n),
                     crocket_matrix_new(trace, CROCKET_REAL, n, 1),
                     crocket_matrix_new(trace, CROCKET_REAL, 3, fault == 3 ? 4 : n),
                     bound,
                     bound,
                     fault == 4 ? crocket_real(trace, 9) : crocket_u32(trace, 9)};
    crocket_matrix_output(trace, "x", crocket_qp_solve(trace, &qp).x);
}

START_TEST(misuse_is_refused) {
    static const char *const messages[] = {"256 variables", "CROCKET_REAL", "`size`",
                                           "`a` is 3 x 4", "`iterations`"};
    const crocket_robot *robot = parse_robot(chain_urdf(1, "revolute"), NULL);
    for (int fault = 0; fault < (int)COUNT_OF(messages); fault++) {
        crocket_kernel *kernel = NULL;
        ck_assert(crocket_kernel_trace(robot, "qp", trace_misuse, &fault, NULL, &kernel));
        EXPECT_CONTAINS(crocket_last_error(), messages[fault]);
    }
}
END_TEST

void add_qp_tests(TCase *to) {
    tcase_add_loop_test(to, answers_meet_the_kkt_conditions, 0, 5);
    tcase_add_test(to, the_derivative_is_the_slope);
    tcase_add_test(to, it_runs_in_any_tier);
    tcase_add_test(to, misuse_is_refused);
}
