/* Sums, compaction, scattering and random numbers against plain C; and the library's refusals. */
#include "suites.h"

#include "helpers/references.h"

#include <crocket/linalg.h>
#include <crocket/random.h>

/* Problem p has the count counts[p]. */
static problems with_counts(crocket_trace_function *function, void *context, const double *counts,
                            size_t batch) {
    const problems set = random_problems(kernel_without_robot(function, context), batch, 1);
    memcpy(port_values(&set, "count"), counts, batch * sizeof *counts);
    return set;
}

/* ---- Sums ---- */

enum { MOST_TERMS = 2100 };

static void trace_sums(crocket_trace *trace, void *parts) {
    const crocket_matrix x = crocket_matrix_input(trace, "x", MOST_TERMS, 1);
    crocket_scalar totals[] = {crocket_real(trace, 0.3), crocket_u32(trace, 5)}, k;
    crocket_sum *sum =
        crocket_sum_begin(trace, count_input(trace), *(unsigned *)parts, CROCKET_ALL(totals), &k);
    totals[0] = crocket_mul_add(crocket_read(x, k, crocket_u32(trace, 0)), crocket_real(trace, 0.1),
                                totals[0]);
    totals[1] = crocket_add(totals[1], k);
    crocket_sum_end(sum);
    totals[1] = crocket_cast(totals[1], CROCKET_REAL);
    crocket_output(trace, "totals", CROCKET_ALL(totals));
}

START_TEST(a_sum_has_the_bits_of_its_tree) {
    unsigned parts = 1U << (unsigned[]){0, 1, 5, 6, 10}[_i];
    const double counts[] = {0, 1, parts - 1, parts, parts + 1, MOST_TERMS};
    const problems set = on_cpu(with_counts(trace_sums, &parts, counts, COUNT_OF(counts)));
    for (size_t p = 0; p < set.batch; p++) {
        double *partial = NEW(test_memory, double, parts);
        const double *x = row_of(&set, "x", p);
        for (size_t k = 0; k < (size_t)counts[p]; k++)
            partial[k % parts] = fma(x[k], 0.1, partial[k % parts]);
        for (unsigned half = parts / 2; half; half /= 2)
            for (unsigned i = 0; i < half; i++)
                partial[i] += partial[i + half];
        const double expected[] = {0.3 + partial[0], 5 + counts[p] * (counts[p] - 1) / 2};
        expect_within("totals", row_of(&set, "totals", p), expected, 2, 0);
    }
}
END_TEST

/* ---- Compaction and scattering ---- */

typedef struct {
    size_t flags, room;
    double density;
} compaction_case;

static crocket_matrix index_input(crocket_trace *trace, size_t rows) {
    const crocket_matrix indices = crocket_matrix_new(trace, CROCKET_U32, rows, 1);
    const crocket_port port = crocket_declare(trace, "given", CROCKET_INPUT, CROCKET_U32,
                                              (crocket_shape){1, .extent = {rows}});
    crocket_matrix_load(trace, indices, port, crocket_u32(trace, 0));
    return indices;
}

static void trace_compaction(crocket_trace *trace, void *context) {
    const compaction_case *c = context;
    const crocket_matrix keep = crocket_matrix_input(trace, "keep", c->flags, 1);
    const crocket_matrix indices = index_input(trace, c->room);
    crocket_scalar total =
        crocket_cast(crocket_compact(trace, indices, keep, count_input(trace)), CROCKET_REAL);
    crocket_output(trace, "total", CROCKET_ALL(total));
    crocket_matrix_output(trace, "indices", indices);
}

START_TEST(compaction_keeps_the_order) {
    compaction_case c =
        (compaction_case[]){{1, 1, 1},     {2, 5, 0.5},   {16, 16, 1},     {17, 17, 0},
                            {64, 10, 0.5}, {65, 65, 0.9}, {300, 40, 0.04}, {4096, 4096, 0.3}}[_i];
    const double all = (double)c.flags, counts[] = {all, all + 9, all - 1, floor(all / 2), 0};
    problems set = with_counts(trace_compaction, &c, counts, COUNT_OF(counts));
    double *keep = port_values(&set, "keep");
    for (size_t i = 0; i < set.batch * c.flags; i++)
        keep[i] *= fabs(keep[i]) < c.density;
    set = on_cpu(set);
    for (size_t p = 0; p < set.batch; p++) {
        double *expected = row_of(&set, "given", p);
        size_t total = 0;
        for (size_t i = 0; i < (size_t)fmin(all, counts[p]); i++)
            if (keep[p * c.flags + i] != 0 && total++ < c.room)
                expected[total - 1] = (double)i;
        ck_assert_double_eq(*row_of(&set, "total", p), (double)total);
        expect_within("indices", row_of(&set, "indices", p), expected, c.room, 0);
    }
}
END_TEST

/* The indices go up to 8, so some miss the target. */
enum { TARGET_ROWS = 7, SCATTERED_ROWS = 40, SCATTERED_COLUMNS = 3 };

static void trace_scattering(crocket_trace *trace, void *context) {
    (void)context;
    const crocket_matrix target =
        crocket_matrix_input(trace, "start", TARGET_ROWS, SCATTERED_COLUMNS);
    const crocket_matrix values =
        crocket_matrix_input(trace, "values", SCATTERED_ROWS, SCATTERED_COLUMNS);
    const crocket_matrix indices = index_input(trace, SCATTERED_ROWS);
    crocket_scatter_add(trace, target, indices, values, count_input(trace));
    crocket_matrix_output(trace, "target", target);
}

START_TEST(scattering_adds_in_the_order_of_the_indices) {
    const double counts[] = {0, 1, 13, SCATTERED_ROWS, 1e9};
    problems set = with_counts(trace_scattering, NULL, counts, COUNT_OF(counts));
    set = solved(set, CROCKET_CPU, CROCKET_F32);
    for (size_t p = 0; p < set.batch; p++) {
        const dense expected = dense_of(&set, "start", p, TARGET_ROWS, SCATTERED_COLUMNS),
                    values = dense_of(&set, "values", p, SCATTERED_ROWS, SCATTERED_COLUMNS);
        for (size_t k = 0; k < (size_t)fmin(counts[p], SCATTERED_ROWS); k++) {
            const size_t row = (size_t)row_of(&set, "given", p)[k];
            for (size_t j = 0; j < SCATTERED_COLUMNS && row < TARGET_ROWS; j++)
                *entry(expected, row, j) =
                    (float)*entry(expected, row, j) + (float)*entry(values, k, j);
        }
        expect_within("target", row_of(&set, "target", p), expected.at, port_width(&set, "target"),
                      0);
    }
}
END_TEST

/* ---- Random numbers ---- */

static void trace_draws(crocket_trace *trace, void *context) {
    (void)context;
    const crocket_port port = crocket_declare(trace, "arguments", CROCKET_INPUT, CROCKET_U32,
                                              (crocket_shape){1, .extent = {3}});
    crocket_scalar in[3];
    for (uint32_t i = 0; i < 3; i++)
        in[i] = crocket_load(port, crocket_u32(trace, i));
    crocket_scalar word = crocket_cast(crocket_random_u32(in[0], in[1], in[2]), CROCKET_REAL),
                   uniform = crocket_random_uniform(in[0], in[1], in[2]),
                   normal = crocket_random_normal(in[0], in[1], in[2]);
    crocket_output(trace, "word", CROCKET_ALL(word));
    crocket_output(trace, "uniform", CROCKET_ALL(uniform));
    crocket_output(trace, "normal", CROCKET_ALL(normal));
}

/* The two words of each are those of JAX's threefry_2x32. */
START_TEST(the_hash_is_threefry) {
    const uint32_t known[][5] = {{0, 0, 0, 0x6B200159, 0x99BA4EFE},
                                 {1, 2, 3, 0x8E9A2EAB, 0x3468C1ED},
                                 {0x13198A2E, 0x03707344, 0x243F6A88, 0xB0CE278A, 0xF2A05120},
                                 {0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0x0AB4B54A, 0x1DCF420B}};
    problems set = random_problems(kernel_without_robot(trace_draws, NULL), COUNT_OF(known), 0);
    for (size_t p = 0; p < set.batch; p++)
        for (int i = 0; i < 3; i++)
            row_of(&set, "arguments", p)[i] = known[p][i];
    set = on_cpu(set);
    for (size_t p = 0; p < set.batch; p++) {
        const uint32_t *k = known[p];
        const double normal =
            sqrt(-2 * log((k[3] + 0.5) * 0x1p-32)) * cos(2 * M_PI * (k[4] >> 8) * 0x1p-24);
        ck_assert_uint_eq(threefry_word(k[0], k[1], k[2]), k[3]);
        ck_assert_double_eq(*row_of(&set, "word", p), k[3]);
        ck_assert_double_eq(*row_of(&set, "uniform", p), (k[3] >> 8) * 0x1p-24);
        expect_within("normal", row_of(&set, "normal", p), &normal, 1, 1e-14);
    }
}
END_TEST

enum { DRAWS = 1 << 16, SIDE = 16, CELLS = SIDE * SIDE };

/* Successive pairs must fill a square evenly. Chi squared has 255 degrees of freedom, and lies
 * outside these limits about once in 10^4. */
static void expect_even_pairs(const double *fractions) {
    double counts[CELLS] = {0}, chi_squared = 0;
    const double expected = DRAWS / 2.0 / CELLS;
    for (size_t i = 0; i < DRAWS; i++)
        if (!(fractions[i] >= 0 && fractions[i] < 1))
            ck_abort_msg("draw %zu is %g", i, fractions[i]);
    for (size_t i = 0; i < DRAWS; i += 2)
        counts[(int)(fractions[i] * SIDE) * SIDE + (int)(fractions[i + 1] * SIDE)]++;
    for (size_t cell = 0; cell < CELLS; cell++)
        chi_squared += pow(counts[cell] - expected, 2) / expected;
    ck_assert_msg(chi_squared > 176 && chi_squared < 353, "chi squared is %g", chi_squared);
}

START_TEST(counting_any_argument_gives_independent_draws) {
    problems set = random_problems(kernel_without_robot(trace_draws, NULL), DRAWS, 0);
    double *arguments = port_values(&set, "arguments");
    for (size_t p = 0; p < DRAWS; p++)
        for (int i = 0; i < 3; i++)
            arguments[3 * p + i] = i == _i ? (double)p : 7;
    set = solved(set, CROCKET_CPU, CROCKET_F32);
    expect_even_pairs(port_values(&set, "uniform"));
    double *normal = port_values(&set, "normal");
    for (size_t p = 0; p < DRAWS; p++)
        normal[p] = erfc(-normal[p] * M_SQRT1_2) / 2;
    expect_even_pairs(normal);
}
END_TEST

/* Rows 2 `count` and 2 `count` + 1 of x, less its first column, go to the corner of y. */
static void trace_block(crocket_trace *t, void *context) {
    (void)context;
    const crocket_scalar one = crocket_u32(t, 1),
                         first = crocket_mul(count_input(t), crocket_u32(t, 2));
    const crocket_matrix x = crocket_matrix_input(t, "x", 6, 4),
                         y = crocket_matrix_new(t, CROCKET_REAL, 3, 4);
    crocket_copy_block(t, (crocket_corner){y, one, crocket_u32(t, 0)},
                       (crocket_corner){x, first, one}, 2, 3);
    crocket_matrix_output(t, "y", y);
}

START_TEST(a_block_is_copied_from_a_traced_place) {
    problems set = random_problems(kernel_without_robot(trace_block, NULL), 4, 1);
    for (size_t p = 0; p < set.batch; p++)
        *row_of(&set, "count", p) = (double)p;
    set = on_cpu(set);
    for (size_t p = 0; p < set.batch; p++)
        for (size_t i = 0; i < 3; i++)
            for (size_t j = 0; j < 4; j++)
                ck_assert_double_eq(*entry(dense_of(&set, "y", p, 3, 4), i, j),
                                    i && j < 3 && p < 3
                                        ? *entry(dense_of(&set, "x", p, 6, 4), 2 * p + i - 1, j + 1)
                                        : 0);
}
END_TEST

/* ---- Refusals ---- */

static const char *const refusals[] = {
    "crocket_multiply: `b` is 2 x 3, and must be 3 x 3",
    "crocket_multiply: `result` is 3 x 3, and must be 2 x 3",
    "crocket_multiply: `weights` is 2 x 3, and must be 3 x 1",
    "crocket_multiply: `plus` is 3 x 3, and must be 2 x 2",
    "crocket_multiply: the result is one of the factors",
    "crocket_multiply: the `size` of the product",
    "crocket_multiply: `a` is no matrix",
    "crocket_ldl: `matrix` is 2 x 3, and must be 2 x 2",
    "crocket_ldl_solve: `b` is 2 x 3, and must be 3 x 3",
    "crocket_ldl_solve: `x` is the factor",
    "crocket_sparsity_new: a pattern has from 1 to 512 rows",
    "crocket_sparse_ldl: `matrix` is 3 x 3, and must be 1 x 1",
    "crocket_sparse_ldl_solve: `pattern` is null",
    "crocket_matrix_copy: `to` is 3 x 3, and must be 2 x 3",
    "crocket_sum_begin: `parts` must be a power of two",
    "crocket_compact: `indices` must hold u32s",
    "crocket_multiply: `count` must be a u32",
    "crocket_copy_block: the block is larger than a matrix",
    "crocket_scatter_add: `values` is 2 x 3, and must be 3 x 3",
};

static void trace_refused(crocket_trace *t, void *which) {
    const crocket_matrix wide = crocket_matrix_new(t, CROCKET_REAL, 2, 3),
                         square = crocket_matrix_new(t, CROCKET_REAL, 3, 3),
                         small = crocket_matrix_new(t, CROCKET_REAL, 2, 2),
                         column = crocket_matrix_new(t, CROCKET_REAL, 3, 1),
                         indices = crocket_matrix_new(t, CROCKET_U32, 3, 1);
    crocket_scalar k = crocket_u32(t, 3);
    const bool flag = true;
    switch (*(int *)which) {
    case 0: crocket_multiply(t, small, CROCKET_PRODUCT(wide, wide)); break;
    case 1: crocket_multiply(t, square, CROCKET_PRODUCT(small, wide)); break;
    case 2: crocket_multiply(t, column, CROCKET_PRODUCT(square, indices, .weights = wide)); break;
    case 3:
        crocket_multiply(t, small,
                         CROCKET_PRODUCT(wide, wide, .transpose_b = true, .plus = square));
        break;
    case 4: crocket_multiply(t, square, CROCKET_PRODUCT(square, square)); break;
    case 5: crocket_multiply(t, small, NULL); break;
    case 6: crocket_multiply(t, small, &(crocket_product){.size = sizeof(crocket_product)}); break;
    case 7: crocket_ldl(t, wide); break;
    case 8: crocket_ldl_solve(t, wide, square, wide); break;
    case 9: crocket_ldl_solve(t, square, square, square); break;
    case 10: crocket_sparsity_new(t, 513, &flag); break;
    case 11: crocket_sparse_ldl(t, square, crocket_sparsity_new(t, 1, &flag)); break;
    case 12: crocket_sparse_ldl_solve(t, column, square, column, NULL); break;
    case 13: crocket_matrix_copy(t, square, wide); break;
    case 14: crocket_sum_end(crocket_sum_begin(t, k, 3, (crocket_array){0}, &k)); break;
    case 15: crocket_compact(t, column, column, k); break;
    case 16:
        crocket_multiply(t, wide,
                         CROCKET_PRODUCT(small, crocket_matrix_new(t, CROCKET_REAL, 2, 3),
                                         .count = crocket_real(t, 1)));
        break;
    case 17:
        crocket_copy_block(t, (crocket_corner){small, k, k}, (crocket_corner){square, k, k}, 3, 1);
        break;
    default: crocket_scatter_add(t, square, indices, wide, k);
    }
    /* Calls on a failed trace do nothing. */
    crocket_matrix_output(t, "out", crocket_matrix_input(t, "in", 2, 2));
}

START_TEST(misuse_is_refused_by_name) {
    crocket_kernel *kernel = NULL;
    const crocket_robot *robot = parse_robot(chain_urdf(1, "continuous"), NULL);
    ck_assert(crocket_kernel_trace(robot, "test", trace_refused, &_i, NULL, &kernel) ==
              CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(), refusals[_i]);
}
END_TEST

void add_library_tests(TCase *to) {
    tcase_add_loop_test(to, a_sum_has_the_bits_of_its_tree, 0, 5);
    tcase_add_loop_test(to, compaction_keeps_the_order, 0, 8);
    tcase_add_test(to, scattering_adds_in_the_order_of_the_indices);
    tcase_add_test(to, a_block_is_copied_from_a_traced_place);
    tcase_add_test(to, the_hash_is_threefry);
    tcase_add_loop_test(to, counting_any_argument_gives_independent_draws, 0, 3);
    tcase_add_loop_test(to, misuse_is_refused_by_name, 0, COUNT_OF(refusals));
}
