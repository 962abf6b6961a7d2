/* The three solvers in the interpreter, against plain C that shares no method with them. */
#include "suites.h"

#include "helpers/references.h"
#include "solvers.h"

static problems solved_samples(crocket_trace_function *function, void *size, size_t batch,
                               crocket_type precision) {
    const crocket_kernel *kernel = kernel_without_robot(function, size);
    return solved(random_problems(kernel, batch, 1), CROCKET_CPU, precision);
}

/* ---- The tree ---- */

static double distance_between(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t c = 0; c < count; c++)
        sum += (a[c] - b[c]) * (a[c] - b[c]);
    return sqrt(sum);
}

static void expect_tree(const problems *set, size_t p, tree_size size, double tolerance) {
    const size_t n = size.coordinates;
    double *nodes = NEW(test_memory, double, size.nodes *n),
           *parents = NEW(test_memory, double, size.nodes);
    memcpy(nodes, row_of(set, "root", p), n * sizeof *nodes);
    for (uint32_t i = 1; i < size.nodes; i++) {
        double *node = nodes + i * n, least = INFINITY;
        for (uint32_t c = 0; c < n; c++)
            node[c] = (threefry_word((uint32_t)*row_of(set, "seed", p), c, i) >> 8) * 0x1p-23 - 1;
        const double *parent = nodes;
        for (uint32_t j = 0; j < i; j++) {
            const double distance = distance_between(node, nodes + j * n, n);
            if (distance < least) {
                least = distance;
                parent = nodes + j * n;
                parents[i] = j;
            }
        }
        for (size_t c = 0; c < n && least > TREE_STEP; c++)
            node[c] = parent[c] + (node[c] - parent[c]) * TREE_STEP / least;
    }
    expect_within("parents", row_of(set, "parents", p), parents, size.nodes, 0);
    expect_within("nodes", row_of(set, "nodes", p), nodes, size.nodes * n, tolerance);
}

START_TEST(the_tree_grows_by_nearest_neighbour) {
    tree_size *size = _i ? &full_tree : &small_tree;
    const problems set =
        solved_samples(trace_tree, size, _i ? 1 : SAMPLE_PROBLEMS, _i ? CROCKET_F64 : CROCKET_F32);
    for (size_t p = 0; p < set.batch; p++)
        expect_tree(&set, p, *size, _i ? 1e-14 : 1e-6);
}
END_TEST

/* ---- Newton's method ---- */

/* With the active rows fixed, the cost is a quadratic, and a step goes to its minimum. */
static dense newton_step(const problems *set, size_t p, dense J, dense r) {
    const size_t n = J.columns;
    dense H = dense_copy(dense_of(set, "M", p, n, n)), right = dense_new(n, 1);
    for (size_t i = 0; i < n; i++) {
        right.at[i] = -row_of(set, "f", p)[i];
        for (size_t k = 0; k < J.rows; k++) {
            const double pull = r.at[k] < 0 ? row_of(set, "D", p)[k] * *entry(J, k, i) : 0;
            right.at[i] -= pull * row_of(set, "b", p)[k];
            for (size_t j = 0; j < n; j++)
                *entry(H, i, j) += pull * *entry(J, k, j);
        }
    }
    return dense_solve(H, right);
}

static void expect_newton(const problems *set, size_t p, newton_size size, double tolerance) {
    const size_t rows = (size_t)*row_of(set, "rows", p);
    const dense J = dense_of(set, "J", p, rows, size.unknowns), b = dense_of(set, "b", p, rows, 1);
    dense x = dense_new(size.unknowns, 1), r = b;
    for (unsigned iteration = 0; iteration < size.iterations; iteration++) {
        x = newton_step(set, p, J, r);
        r = dense_add(b, 1, dense_product(J, x));
    }
    double violation = 0;
    for (size_t k = 0; k < rows; k++)
        violation += pow(fmin(r.at[k], 0), 2);
    ck_assert_double_gt(violation, 0);
    expect_within("x", row_of(set, "x", p), x.at, x.rows, tolerance);
    expect_within("violation", row_of(set, "violation", p), &violation, 1, tolerance);
}

START_TEST(newtons_method_matches_elimination) {
    newton_size *size = _i / 2 ? &full_newton : &small_newton;
    const problems set =
        solved_samples(trace_newton, size, SAMPLE_PROBLEMS, _i % 2 ? CROCKET_F64 : CROCKET_F32);
    for (size_t p = 0; p < set.batch; p++)
        expect_newton(&set, p, *size, _i % 2 ? 1e-12 : 1e-4);
}
END_TEST

/* ---- The Riccati sweep ---- */

static dense congruent(dense middle, dense outer) {
    return dense_product(dense_transpose(outer), dense_product(middle, outer));
}

/* In Joseph's form: P = Q + K'R K + (A - B K)'P (A - B K). */
static void expect_riccati(const problems *set, size_t p, riccati_size size, double tolerance) {
    const size_t n = size.states, m = size.controls;
    const dense Q = dense_of(set, "Q", p, n, n), R = dense_of(set, "R", p, m, m);
    dense P = Q;
    for (size_t t = size.horizon; t--;) {
        const dense A = {n, n, row_of(set, "A", p) + t * n * n},
                    B = {n, m, row_of(set, "B", p) + t * n * m};
        const dense K = dense_solve(dense_add(R, 1, congruent(P, B)),
                                    dense_product(dense_product(dense_transpose(B), P), A));
        expect_within("K", row_of(set, "K", p) + t * m * n, K.at, m * n, tolerance);
        P = dense_add(dense_add(Q, 1, congruent(R, K)), 1,
                      congruent(P, dense_add(A, -1, dense_product(B, K))));
    }
    expect_within("P", row_of(set, "P", p), P.at, n * n, tolerance);
}

START_TEST(the_riccati_sweep_matches_josephs_form) {
    riccati_size *size = _i ? &full_riccati : &small_riccati;
    const problems set = solved_samples(trace_riccati, size, _i ? 1 : SAMPLE_PROBLEMS,
                                        _i ? CROCKET_F64 : CROCKET_F32);
    for (size_t p = 0; p < set.batch; p++)
        expect_riccati(&set, p, *size, _i ? 1e-12 : 1e-5);
}
END_TEST

void add_solvers_tests(TCase *to) {
    tcase_add_loop_test(to, the_tree_grows_by_nearest_neighbour, 0, 2);
    tcase_add_loop_test(to, newtons_method_matches_elimination, 0, 4);
    tcase_add_loop_test(to, the_riccati_sweep_matches_josephs_form, 0, 2);
}
