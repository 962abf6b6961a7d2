/* The parts of the library together: in the emitted code of each tier, and under derivatives. */
#include "suites.h"

#include "helpers/references.h"
#include "helpers/teams.h"

#include <crocket/linalg.h>
#include <crocket/random.h>

enum { UNKNOWNS = 9, CANDIDATES = 70 };

/* A ring, which fills in. */
static bool are_linked(size_t i, size_t j) {
    return (i + 1) % UNKNOWNS == j || (j + 1) % UNKNOWNS == i;
}

/* The softplus of noise, for those candidates that the problem's own noise keeps, summed by bin. */
static crocket_matrix binned_noise(crocket_trace *trace, crocket_matrix levels,
                                   crocket_scalar seed) {
    const crocket_scalar zero = crocket_u32(trace, 0), one = crocket_real(trace, 1);
    const crocket_matrix keep = crocket_matrix_new(trace, CROCKET_U32, CANDIDATES, 1),
                         kept = crocket_matrix_new(trace, CROCKET_U32, CANDIDATES, 1),
                         values = crocket_matrix_new(trace, CROCKET_REAL, CANDIDATES, 1),
                         bins = crocket_matrix_new(trace, CROCKET_REAL, UNKNOWNS, 1);
    const crocket_scalar k = crocket_each(crocket_u32(trace, CANDIDATES));
    const crocket_scalar coin = crocket_random_u32(seed, zero, k);
    const crocket_scalar x =
        crocket_add(crocket_random_normal(seed, k, coin), crocket_read(levels, k, zero));
    crocket_write(keep, k, zero, crocket_shift_right(coin, crocket_u32(trace, 31)));
    crocket_write(values, k, zero, crocket_log(crocket_add(one, crocket_exp(x))));
    crocket_each_end(trace);
    const crocket_scalar count = crocket_compact(trace, kept, keep, crocket_u32(trace, CANDIDATES));
    crocket_scatter_add(trace, bins, kept, values, count);
    return bins;
}

static crocket_matrix ring_matrix(crocket_trace *trace, crocket_matrix diagonal) {
    const crocket_matrix ring = crocket_matrix_new(trace, CROCKET_REAL, UNKNOWNS, UNKNOWNS);
    for (uint32_t e = 0; e < UNKNOWNS * UNKNOWNS; e++) {
        const crocket_scalar i = crocket_u32(trace, e / UNKNOWNS),
                             j = crocket_u32(trace, e % UNKNOWNS);
        const crocket_scalar own = crocket_read(diagonal, i, crocket_u32(trace, 0));
        if (are_linked(e / UNKNOWNS, e % UNKNOWNS))
            crocket_write(ring, i, j, crocket_real(trace, -1));
        else if (e % (UNKNOWNS + 1) == 0)
            crocket_write(ring, i, j, crocket_add(own, crocket_real(trace, 3)));
    }
    return ring;
}

static void trace_medley(crocket_trace *trace, void *context) {
    (void)context;
    bool flags[UNKNOWNS * UNKNOWNS];
    for (size_t e = 0; e < COUNT_OF(flags); e++)
        flags[e] = are_linked(e / UNKNOWNS, e % UNKNOWNS);
    const crocket_sparsity *pattern = crocket_sparsity_new(trace, UNKNOWNS, flags);
    const crocket_matrix levels = crocket_matrix_input(trace, "levels", CANDIDATES, 1);
    const crocket_matrix x = crocket_matrix_input(trace, "b", UNKNOWNS, 2);
    const crocket_matrix ring = ring_matrix(trace, binned_noise(trace, levels, count_input(trace)));
    const crocket_matrix H = crocket_matrix_new(trace, CROCKET_REAL, UNKNOWNS, UNKNOWNS);
    crocket_multiply(trace, H, CROCKET_PRODUCT(x, x, .transpose_b = true, .plus = ring));

    crocket_scalar total = crocket_cast(crocket_sparse_ldl(trace, ring, pattern), CROCKET_REAL), k;
    crocket_sparse_ldl_solve(trace, x, ring, x, pattern);
    crocket_ldl(trace, H);
    crocket_ldl_solve(trace, x, H, x);
    crocket_sum *sum =
        crocket_sum_begin(trace, crocket_u32(trace, CANDIDATES), 64, CROCKET_ALL(total), &k);
    const crocket_scalar solved = crocket_read(x, crocket_div(k, crocket_u32(trace, 8)),
                                               crocket_and(k, crocket_u32(trace, 1)));
    total = crocket_mul_add(solved, crocket_read(levels, k, crocket_u32(trace, 0)), total);
    crocket_sum_end(sum);
    crocket_output(trace, "total", CROCKET_ALL(total));
}

static const crocket_kernel *medley(const char *settings) {
    return trace_kernel(parse_robot(chain_urdf(1, "continuous"), NULL), "medley", trace_medley,
                        settings);
}

START_TEST(every_tier_gives_the_interpreters_bits) {
    const char *const variants[] = {"tier=thread", "tier=split", "tier=warp",
                                    "tier=warp,problems=4", "tier=block,threads=96"};
    trial_list trials = {0};
    for (size_t v = 0; v < COUNT_OF(variants); v++) {
        add_trial(&trials, medley(variants[v]), v % 2 ? CROCKET_F64 : CROCKET_F32);
        ck_assert_uint_eq(trials.count, v + 1);
        trials.at[v].set.batch = 33;
    }
    build_libraries(trials);
    for (uint32_t i = 0; i < trials.count; i++) {
        const char *fault = fault_of(trials, i);
        ck_assert_msg(!fault, "%s", fault);
    }
}
END_TEST

START_TEST(its_gradient_matches_finite_differences) {
    const char *port = _i ? "b" : "levels";
    problems reverse = random_problems(medley("derivative=reverse"), 1, 1);
    *port_values(&reverse, "grad_total") = 1;
    const double *gradient = answer(reverse, _i ? "grad_b" : "grad_levels"), step = 1e-5;
    const problems set = random_problems(medley(NULL), 1, 1);
    for (size_t e = 0; e < port_width(&set, port); e++) {
        double *x = port_values(&set, port) + e, slope = 0;
        const double middle = *x;
        for (int side = -1; side <= 1; side += 2) {
            *x = middle + side * step;
            slope += side * *answer(set, "total") / (2 * step);
        }
        *x = middle;
        expect_within(port, &gradient[e], &slope, 1, 1e-8);
    }
}
END_TEST

void add_library_use_tests(TCase *to) {
    tcase_add_test(to, every_tier_gives_the_interpreters_bits);
    tcase_add_loop_test(to, its_gradient_matches_finite_differences, 0, 2);
}
