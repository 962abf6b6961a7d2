/* Products, factors and solves against plain C, at sizes on both sides of every tile's edge. */
#include "suites.h"

#include "helpers/references.h"

#include <crocket/linalg.h>

enum { BATCH = 3 };

static uint32_t random_below(uint64_t *seed, uint32_t limit) {
    return (uint32_t)random_between(seed, 0, limit);
}

/* ---- Products ---- */

typedef struct {
    uint32_t rows, inner, columns;
    bool transpose_a, transpose_b, negate, has_weights, has_count, has_plus, is_in_place;
} product_case;

static crocket_matrix operand(crocket_trace *trace, const char *name, size_t rows, size_t columns,
                              bool transpose) {
    return crocket_matrix_input(trace, name, transpose ? columns : rows,
                                transpose ? rows : columns);
}

static void trace_product(crocket_trace *trace, void *context) {
    const product_case *c = context;
    crocket_product product = {sizeof product, .transpose_a = c->transpose_a,
                               .transpose_b = c->transpose_b, .negate = c->negate};
    product.a = operand(trace, "a", c->rows, c->inner, c->transpose_a);
    product.b = operand(trace, "b", c->inner, c->columns, c->transpose_b);
    const crocket_matrix weights = crocket_matrix_input(trace, "weights", c->inner, 1);
    const crocket_matrix plus = crocket_matrix_input(trace, "plus", c->rows, c->columns);
    const crocket_scalar count = count_input(trace);
    if (c->has_weights)
        product.weights = weights;
    if (c->has_count)
        product.count = count;
    if (c->has_plus)
        product.plus = plus;
    const crocket_matrix result =
        c->is_in_place ? plus : crocket_matrix_new(trace, CROCKET_REAL, c->rows, c->columns);
    crocket_multiply(trace, result, &product);
    crocket_matrix_output(trace, "result", result);
}

static double product_element(const problems *set, size_t p, const product_case *c, size_t i,
                              size_t j) {
    const double *a = row_of(set, "a", p), *b = row_of(set, "b", p),
                 *weights = row_of(set, "weights", p);
    const size_t count = (size_t)fmin(c->inner, c->has_count ? *row_of(set, "count", p) : INFINITY);
    double sum = c->has_plus ? row_of(set, "plus", p)[i * c->columns + j] : 0;
    for (size_t k = 0; k < count; k++)
        sum = fma(a[c->transpose_a ? k * c->rows + i : i * c->inner + k] * (c->negate ? -1 : 1) *
                      (c->has_weights ? weights[k] : 1),
                  b[c->transpose_b ? j * c->inner + k : k * c->columns + j], sum);
    return sum;
}

START_TEST(a_product_has_the_bits_of_a_plain_loop) {
    const uint32_t sizes[] = {1, 2, 16, 17, 33, 49, 86, 101};
    uint64_t seed = (uint64_t)_i;
    product_case c = {sizes[_i % 8], .columns = sizes[(_i + _i / 8 * 3) % 8]};
    c.inner = 1 + random_below(&seed, 9);
    bool *flags[] = {&c.transpose_a, &c.transpose_b, &c.negate,     &c.has_weights,
                     &c.has_count,   &c.has_plus,    &c.is_in_place};
    for (size_t f = 0; f < COUNT_OF(flags); f++)
        *flags[f] = random_below(&seed, 2);
    const problems set = on_cpu(random_problems(kernel_without_robot(trace_product, &c), BATCH, 1));
    for (size_t p = 0; p < BATCH; p++) {
        const dense expected = dense_new(c.rows, c.columns);
        for (size_t e = 0; e < expected.rows * expected.columns; e++)
            expected.at[e] = product_element(&set, p, &c, e / c.columns, e % c.columns);
        expect_within("result", row_of(&set, "result", p), expected.at, port_width(&set, "result"),
                      0);
    }
}
END_TEST

/* ---- Symmetric systems ---- */

typedef struct {
    size_t size, sides;
    bool is_in_place;
    const bool *pattern; /* or null, for the dense calls */
} system_case;

static void trace_system(crocket_trace *trace, void *context) {
    const system_case *c = context;
    const crocket_matrix a = crocket_matrix_input(trace, "a", c->size, c->size);
    const crocket_matrix b = crocket_matrix_input(trace, "b", c->size, c->sides);
    const crocket_matrix x =
        c->is_in_place ? b : crocket_matrix_new(trace, CROCKET_REAL, c->size, c->sides);
    crocket_scalar is_definite;
    if (c->pattern) {
        const crocket_sparsity *pattern = crocket_sparsity_new(trace, c->size, c->pattern);
        is_definite = crocket_sparse_ldl(trace, a, pattern);
        crocket_sparse_ldl_solve(trace, x, a, b, pattern);
    } else {
        is_definite = crocket_ldl(trace, a);
        crocket_ldl_solve(trace, x, a, b);
    }
    is_definite = crocket_cast(is_definite, CROCKET_REAL);
    crocket_output(trace, "is_definite", CROCKET_ALL(is_definite));
    crocket_matrix_output(trace, "factor", a);
    crocket_matrix_output(trace, "x", x);
}

/* Symmetric, within the pattern, and with a diagonal that dominates. In problem 1, one of its
 * elements is negative. */
static void shape_system(const system_case *c, dense a, size_t problem) {
    for (size_t i = 0; i < c->size; i++) {
        for (size_t j = 0; j < i; j++) {
            const bool is_kept =
                !c->pattern || c->pattern[i * c->size + j] || c->pattern[j * c->size + i];
            *entry(a, j, i) = *entry(a, i, j) *= is_kept;
        }
        *entry(a, i, i) += (double)(c->size + 1) * (problem == 1 && i == c->size / 2 ? -1 : 1);
    }
}

static problems expect_system_solved(system_case c, crocket_type precision) {
    problems set = random_problems(kernel_without_robot(trace_system, &c), BATCH, 2);
    dense whole[BATCH];
    for (size_t p = 0; p < BATCH; p++) {
        const dense a = dense_of(&set, "a", p, c.size, c.size);
        shape_system(&c, a, p);
        whole[p] = dense_copy(a);
        for (size_t e = 0; e < c.size * c.size && !c.pattern; e++)
            a.at[e] = e / c.size < e % c.size ? NAN : a.at[e];
    }
    set = solved(set, CROCKET_CPU, precision);
    for (size_t p = 0; p < BATCH; p++) {
        const dense x = dense_solve(whole[p], dense_of(&set, "b", p, c.size, c.sides));
        expect_close("x", row_of(&set, "x", p), x.at, c.size * c.sides,
                     precision == CROCKET_F32 ? 2e-6 : 1e-14);
        ck_assert_double_eq(*row_of(&set, "is_definite", p), p != 1);
    }
    return set;
}

START_TEST(a_dense_factor_multiplies_back_and_solves) {
    const size_t sizes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 18, 43, 49},
                 sides[] = {1, 3, 35, 1, 4};
    const size_t n = sizes[_i];
    const crocket_type precision = _i % 2 ? CROCKET_F32 : CROCKET_F64;
    const problems set = expect_system_solved(
        (system_case){n, sides[_i % 5], .is_in_place = _i % 3 == 0}, precision);
    const dense factor = dense_of(&set, "factor", 0, n, n), a = dense_of(&set, "a", 0, n, n);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++) {
            double sum = *entry(factor, j, j) * (i == j ? 1 : *entry(factor, i, j));
            for (size_t k = 0; k < j; k++)
                sum += *entry(factor, i, k) * *entry(factor, k, k) * *entry(factor, j, k);
            expect_within("L D L'", &sum, entry(a, i, j), 1, _i % 2 ? 2e-6 : 1e-14);
        }
}
END_TEST

START_TEST(a_sparse_factor_solves_whatever_fills_in) {
    const double densities[] = {0, 0.03, 0.1, 1};
    uint64_t seed = (uint64_t)_i;
    const size_t n = _i < 2 ? (size_t)_i + 1 : 3 + random_below(&seed, 30);
    bool *pattern = NEW(test_memory, bool, n *n);
    for (size_t e = 0; e < n * n; e++)
        pattern[e] = random_between(&seed, 0, 1) < densities[(_i + 2) % 4];
    expect_system_solved((system_case){n, _i % 3 ? 1 : 5, _i % 5 < 2, pattern},
                         _i / 4 % 2 ? CROCKET_F32 : CROCKET_F64);
}
END_TEST

/* Each coordinate meets its ancestors, which come first: the worst order in which to eliminate. */
START_TEST(the_pattern_of_a_mass_matrix_does_not_fill_in) {
    enum { N = 30 };
    bool pattern[N][N] = {0};
    uint64_t seed = (uint64_t)_i;
    for (uint32_t i = 1; i < N; i++) {
        const uint32_t parent = random_below(&seed, 3) ? i - 1 : random_below(&seed, i);
        memcpy(pattern[i], pattern[parent], sizeof pattern[i]);
        pattern[i][parent] = true;
    }
    const problems set =
        expect_system_solved((system_case){N, 1, false, (bool *)pattern}, CROCKET_F64);
    const dense factor = dense_of(&set, "factor", 0, N, N);
    for (size_t i = 0; i < N; i++)
        for (size_t j = 0; j < N; j++)
            if (i != j && !pattern[i][j] && !pattern[j][i] && *entry(factor, i, j) != 0)
                ck_abort_msg("(%zu, %zu) filled in", i, j);
}
END_TEST

void add_linalg_tests(TCase *to) {
    tcase_add_loop_test(to, a_product_has_the_bits_of_a_plain_loop, 0, 16);
    tcase_add_loop_test(to, a_dense_factor_multiplies_back_and_solves, 0, 15);
    tcase_add_loop_test(to, a_sparse_factor_solves_whatever_fills_in, 0, 16);
    tcase_add_loop_test(to, the_pattern_of_a_mass_matrix_does_not_fill_in, 0, 3);
}
