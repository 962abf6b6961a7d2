/* Arrays, branches, calls and probes in the interpreter, against the same steps in plain C. */
#include "suites.h"

#include "backend/cpu/execute.h"
#include "helpers/references.h"

#include <crocket/function.h>
#include <sys/resource.h>

enum { BATCH = 83, ROWS = 4, COLUMNS = 3 };

/* Problems differ in their rounds, in the branches that they take and in the rows that they touch,
 * some of which are out of range. */
static void trace_divergent(crocket_trace *trace, void *context) {
    (void)context;
    const crocket_array x = crocket_input(trace, "x", 2);
    const crocket_scalar zero = crocket_u32(trace, 0), one = crocket_u32(trace, 1);
    const crocket_scalar n =
        crocket_cast(crocket_mul(crocket_abs(x.at[0]), crocket_real(trace, 7)), CROCKET_U32);
    const crocket_matrix m = crocket_matrix_new(trace, CROCKET_REAL, ROWS, COLUMNS);
    crocket_scalar total = x.at[1];

    const crocket_scalar round = crocket_loop(n, CROCKET_ALL(total));
    const crocket_matrix fresh = crocket_matrix_new(trace, CROCKET_U32, 2, 1);
    crocket_write(fresh, crocket_and(round, one), zero, n);
    const crocket_scalar own_row = crocket_sub(crocket_read(fresh, zero, zero), one);
    crocket_if(crocket_less(total, crocket_real(trace, 0)), CROCKET_ALL(total));
    const crocket_scalar column = crocket_each(crocket_u32(trace, COLUMNS + 1));
    crocket_write(m, round, column, crocket_add(crocket_read(m, own_row, column), total));
    crocket_each_end(trace);
    total = crocket_add(total, crocket_real(trace, 0.5));
    crocket_else(trace, CROCKET_ALL(total));
    crocket_write(m, own_row, one, crocket_neg(total));
    total = crocket_sub(crocket_read(m, round, one), total);
    crocket_if_end(trace, CROCKET_ALL(total));
    crocket_probe("total", crocket_neg(total));
    crocket_loop_end(trace, CROCKET_ALL(total));

    crocket_probe("is long", crocket_not(crocket_less(n, crocket_u32(trace, 3))));
    const crocket_array all = crocket_array_new(trace, (size_t)ROWS * COLUMNS);
    for (uint32_t i = 0; i < all.count; i++)
        all.at[i] =
            crocket_read(m, crocket_u32(trace, i / COLUMNS), crocket_u32(trace, i % COLUMNS));
    crocket_output(trace, "m", all);
}

static void diverge(const double x[2], double m[ROWS][COLUMNS], size_t problem, text *probes) {
    const uint32_t n = (uint32_t)(fabs(x[0]) * 7);
    double total = x[1];
    for (uint32_t round = 0; round < n; round++) {
        const uint32_t own_row = (round % 2 ? 0 : n) - 1;
        if (total < 0) {
            for (int column = 0; column < COLUMNS && round < ROWS; column++)
                m[round][column] = (own_row < ROWS ? m[own_row][column] : 0) + total;
            total += 0.5;
        } else {
            if (own_row < ROWS)
                m[own_row][1] = -total;
            total = (round < ROWS ? m[round][1] : 0) - total;
        }
        text_printf(probes, "%zu total %a\n", problem, 0 - total);
    }
    text_printf(probes, "%zu is long %a\n", problem, (double)(n >= 3));
}

static text expect_diverged(const problems *set) {
    text probes = text_new(test_memory);
    for (size_t p = 0; p < set->batch; p++) {
        double m[ROWS][COLUMNS] = {0};
        diverge(port_values(set, "x") + 2 * p, m, p, &probes);
        expect_within("m", port_values(set, "m") + p * ROWS * COLUMNS, (double *)m,
                      (size_t)ROWS * COLUMNS, 0);
    }
    return probes;
}

START_TEST(lanes_that_diverge_keep_their_own_arrays) {
    const size_t batches[] = {1, IR_FEW_LANES + 1, BATCH};
    const crocket_kernel *kernel = kernel_without_robot(trace_divergent, NULL);
    const problems set = solved(random_problems(kernel, batches[_i / 2], 1),
                                _i % 2 ? CROCKET_CPU_ROLLED : CROCKET_CPU, CROCKET_F64);
    expect_diverged(&set);
}
END_TEST

static void note_probe(void *probes, const char *label, size_t problem, double value) {
    text_printf(probes, "%zu %s %a\n", problem, label, value + 0);
}

START_TEST(probes_are_reported_in_order) {
    problems set = random_problems(kernel_without_robot(trace_divergent, NULL), BATCH, 2);
    const crocket_buffer *buffers = to_buffers(test_memory, &set, CROCKET_F64, CROCKET_ROWS);
    text probes = text_new(test_memory);
    const crocket_run_options options = {sizeof options, CROCKET_CPU, CROCKET_F64,
                                         .probe = note_probe, .probe_context = &probes};
    EXPECT_OK(crocket_kernel_run(set.kernel, &options, BATCH, buffers));
    set = from_buffers(test_memory, &set, CROCKET_F64, buffers);
    ck_assert(strcmp(probes.chars, expect_diverged(&set).chars) == 0);
}
END_TEST

/* y[i] = x[i] + x[index] + the rows of a table, for the first three elements of four. The sum goes
 * through an array of its own, which must start as zeros in every call. */
static void trace_shift(crocket_trace *trace, void *context) {
    (void)context;
    const crocket_shape four = {1, .extent = {4}};
    const crocket_scalar zero = crocket_u32(trace, 0), index = count_input(trace);
    const crocket_port x = crocket_declare(trace, "x", CROCKET_INPUT, CROCKET_REAL, four),
                       table = crocket_declare(trace, "table", CROCKET_TABLE, CROCKET_REAL, four),
                       y = crocket_declare(trace, "y", CROCKET_OUTPUT, CROCKET_REAL, four);
    const crocket_matrix sum = crocket_matrix_new(trace, CROCKET_REAL, 1, 1);
    const crocket_scalar row = crocket_loop(crocket_rows(table), (crocket_array){0});
    crocket_write(sum, zero, zero,
                  crocket_add(crocket_read(sum, zero, zero), crocket_load_entry(table, row, 1)));
    crocket_loop_end(trace, (crocket_array){0});
    const crocket_scalar shift = crocket_add(crocket_read(sum, zero, zero), crocket_load(x, index));
    const crocket_scalar i = crocket_each(crocket_u32(trace, 3));
    crocket_store(y, i, crocket_add(crocket_load(x, i), shift));
    crocket_each_end(trace);
}

/* Each problem calls on rows of its own choice, and then again on the first ones. */
static void trace_calls(crocket_trace *trace, void *context) {
    (void)context;
    const crocket_function shift = crocket_function_trace(trace, "shift", trace_shift, NULL);
    const crocket_matrix a = crocket_matrix_input(trace, "a", 6, 2),
                         b = crocket_matrix_input(trace, "b", 6, 2);
    crocket_scalar count = count_input(trace);
    const crocket_scalar row = crocket_min(count, crocket_u32(trace, 4)),
                         top = crocket_u32(trace, 0);
    const crocket_argument scalars[] = {{"count", CROCKET_ALL(count)}, {0}};
    crocket_function_call(shift, scalars,
                          (crocket_row_argument[]){{"x", a, row}, {"y", b, row}, {0}});
    crocket_function_call(shift, scalars,
                          (crocket_row_argument[]){{"x", b, top}, {"y", a, top}, {0}});
    crocket_matrix_output(trace, "a_after", a);
    crocket_matrix_output(trace, "b_after", b);
}

static void shift(const problems *set, size_t index, const double x[4], double y[4]) {
    double sum = 0;
    for (size_t row = 0; row < set->table_rows; row++)
        sum += port_values(set, "table")[4 * row + 1];
    for (int i = 0; i < 3; i++)
        y[i] = x[i] + (sum + (index < 4 ? x[index] : 0));
}

START_TEST(a_call_reaches_only_the_rows_that_it_is_given) {
    const problems set = solved(random_problems(kernel_without_robot(trace_calls, NULL), BATCH, 3),
                                _i ? CROCKET_CPU_ROLLED : CROCKET_CPU, CROCKET_F64);
    for (size_t p = 0; p < BATCH; p++) {
        double *a = row_of(&set, "a", p), *b = row_of(&set, "b", p);
        const size_t count = (size_t)*row_of(&set, "count", p), first = 2 * (count < 4 ? count : 4);
        shift(&set, count, a + first, b + first);
        shift(&set, count, b, a);
        expect_within("a", row_of(&set, "a_after", p), a, 12, 0);
        expect_within("b", row_of(&set, "b_after", p), b, 12, 0);
    }
}
END_TEST

/* Sixteen lanes of this matrix would take a gigabyte. */
static void trace_huge(crocket_trace *trace, void *context) {
    (void)context;
    const crocket_matrix huge = crocket_matrix_new(trace, CROCKET_U32, 1 << 12, 1 << 12);
    const crocket_scalar count = count_input(trace), last = crocket_u32(trace, (1 << 12) - 1);
    crocket_write(huge, last, count, crocket_add(count, count));
    crocket_scalar twice =
        crocket_cast(crocket_read(huge, last, crocket_u32(trace, 3)), CROCKET_REAL);
    crocket_output(trace, "twice", CROCKET_ALL(twice));
}

START_TEST(problems_take_turns_with_a_huge_array) {
    problems set = random_problems(kernel_without_robot(trace_huge, NULL), 2, 0);
    memcpy(port_values(&set, "count"), (double[]){3, 4}, 2 * sizeof(double));
    expect_within("twice", answer(set, "twice"), (double[]){6, 0}, 2, 0);
    struct rusage used;
    getrusage(RUSAGE_SELF, &used);
    ck_assert_int_lt(used.ru_maxrss, 512 << 10);
}
END_TEST

void add_cpu_arrays_tests(TCase *to) {
    tcase_add_loop_test(to, lanes_that_diverge_keep_their_own_arrays, 0, 6);
    tcase_add_loop_test(to, a_call_reaches_only_the_rows_that_it_is_given, 0, 2);
    tcase_add_test(to, problems_take_turns_with_a_huge_array);
    tcase_add_test(to, probes_are_reported_in_order);
}
