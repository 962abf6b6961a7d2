/* Our own elementary functions against libm's in long double, over the documented ranges. */
#include "suites.h"

#include "ir/ops.h"

#include <float.h>

enum { SAMPLES = 100000 };
static const crocket_type precisions[] = {CROCKET_F32, CROCKET_F64};

static double evaluate(ir_op op, crocket_type type, double a, double b) {
    ir_cell in[3] = {ir_cell_from_double(a, type), ir_cell_from_double(b, type)};
    return ir_cell_to_double(ir_evaluate(op, type, type, in), type);
}

static double rounded(double value, crocket_type type) {
    return type == CROCKET_F32 ? (float)value : value;
}

static void expect_ulps(ir_op op, crocket_type type, double a, double b, long double exact,
                        double most) {
    long double ulp = type == CROCKET_F32
                          ? ldexpl(FLT_EPSILON, ilogbl(fmaxl(fabsl(exact), FLT_MIN)))
                          : ldexpl(DBL_EPSILON, ilogbl(fmaxl(fabsl(exact), DBL_MIN)));
    long double error = fabsl(evaluate(op, type, a, b) - exact) / ulp;
    if (!(error <= most))
        ck_abort_msg("%s(%.17g, %.17g) is off by %Lg ulp", ir_ops[op].name, a, b, error);
}

static double random_magnitude(uint64_t *seed, crocket_type type, double decades) {
    double magnitude = pow(10, random_between(seed, -decades, decades));
    return rounded(random_between(seed, -1, 1) < 0 ? -magnitude : magnitude, type);
}

START_TEST(sine_and_cosine_are_within_3_ulp) {
    crocket_type type = precisions[_i];
    uint64_t seed = 1;
    for (int i = 0; i < SAMPLES; i++) {
        double wide = random_magnitude(&seed, type, type == CROCKET_F32 ? 4 : 9);
        double next_to_a_zero = rounded(M_PI_2 * round(random_between(&seed, 1, 6000)), type);
        double x = i % 3 == 0   ? wide
                   : i % 3 == 1 ? next_to_a_zero
                                : rounded(random_between(&seed, -7, 7), type);
        expect_ulps(IR_SINE, type, x, 0, sinl(x), 3);
        expect_ulps(IR_COSINE, type, x, 0, cosl(x), 3);
        /* Folding relies on exact symmetry. */
        if (evaluate(IR_SINE, type, -x, 0) != -evaluate(IR_SINE, type, x, 0) ||
            evaluate(IR_COSINE, type, -x, 0) != evaluate(IR_COSINE, type, x, 0))
            ck_abort_msg("not symmetric at %.17g", x);
    }
    ck_assert(evaluate(IR_SINE, type, 0, 0) == 0 && evaluate(IR_COSINE, type, 0, 0) == 1);
}
END_TEST

START_TEST(the_sine_of_a_huge_angle_is_true_or_nan) {
    crocket_type type = precisions[_i];
    bool is_float = type == CROCKET_F32;
    double limit = ldexp(1, is_float ? 20 : 40), tolerance = is_float ? 2e-7 : 4e-16;
    uint64_t seed = 4;
    for (int i = 0; i < SAMPLES; i++) {
        double x = i % 2 ? random_magnitude(&seed, type, is_float ? 38 : 308)
                         : rounded(limit * random_between(&seed, -1.1, 1.1), type);
        double sine = evaluate(IR_SINE, type, x, 0), cosine = evaluate(IR_COSINE, type, x, 0);
        bool is_true = fabsl(sine - sinl(x)) <= tolerance && fabsl(cosine - cosl(x)) <= tolerance;
        if (!(fabs(x) < limit ? is_true : isnan(sine) && isnan(cosine)))
            ck_abort_msg("at %.17g the sine is %.17g, and the cosine %.17g", x, sine, cosine);
    }
}
END_TEST

START_TEST(reciprocals_are_within_2_ulp) {
    crocket_type type = precisions[_i];
    uint64_t seed = 2;
    for (int i = 0; i < SAMPLES; i++) {
        double x = random_magnitude(&seed, type, type == CROCKET_F32 ? 36 : 300);
        expect_ulps(IR_RECIPROCAL, type, x, 0, 1.0L / x, 2);
        expect_ulps(IR_RECIPROCAL_ROOT, type, fabs(x), 0, 1 / sqrtl(fabs(x)), 2);
        if (evaluate(IR_RECIPROCAL, type, -x, 0) != -evaluate(IR_RECIPROCAL, type, x, 0))
            ck_abort_msg("not symmetric at %.17g", x);
    }
    ck_assert(!isfinite(evaluate(IR_RECIPROCAL, type, 0, 0)));
}
END_TEST

START_TEST(arctangent_is_within_4_ulp) {
    crocket_type type = precisions[_i];
    uint64_t seed = 3;
    for (int i = 0; i < SAMPLES; i++) {
        double decades = i % 2 ? 0.5 : 18;
        double y = random_magnitude(&seed, type, decades),
               x = random_magnitude(&seed, type, decades);
        expect_ulps(IR_ARCTANGENT, type, y, x, atan2l(y, x), 4);
    }
    ck_assert(evaluate(IR_ARCTANGENT, type, 0, 0) == 0);
    ck_assert(evaluate(IR_ARCTANGENT, type, 0, -1) == rounded(M_PI, type));
}
END_TEST

START_TEST(exp_and_log_are_within_2_ulp) {
    crocket_type type = precisions[_i];
    bool is_float = type == CROCKET_F32;
    double least = is_float ? -103 : -744, most = is_float ? 88.72 : 709.78; /* with subnormals */
    uint64_t seed = 5;
    for (int i = 0; i < SAMPLES; i++) {
        double x = rounded(i % 2 ? random_between(&seed, least, most)
                                 : random_magnitude(&seed, type, 4) / 1e4,
                           type);
        double y = rounded(exp(x), type);
        expect_ulps(IR_EXP, type, x, 0, expl(x), 2);
        expect_ulps(IR_LOG, type, y, 0, logl(y), 2);
    }
}
END_TEST

START_TEST(exp_and_log_are_exact_at_their_ends) {
    crocket_type type = precisions[_i];
    bool is_float = type == CROCKET_F32;
    const double tiniest = is_float ? FLT_TRUE_MIN : DBL_TRUE_MIN,
                 largest = is_float ? FLT_MAX : DBL_MAX;
    const double exps[][2] = {{0, 1},
                              {-tiniest, 1},
                              {log(tiniest), tiniest},
                              {log(tiniest) - 0.7, 0},
                              {-largest, 0},
                              {-INFINITY, 0},
                              {log(largest) + 1e-4, INFINITY},
                              {largest, INFINITY},
                              {INFINITY, INFINITY}};
    const double logs[][2] = {{1, 0}, {0, -INFINITY}, {-0.0, -INFINITY}, {INFINITY, INFINITY}};
    const double negatives[] = {-tiniest, -1, -largest, -INFINITY};
    for (size_t i = 0; i < COUNT_OF(exps); i++)
        ck_assert_double_eq(evaluate(IR_EXP, type, exps[i][0], 0), exps[i][1]);
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        ck_assert_double_eq(evaluate(IR_LOG, type, logs[i][0], 0), logs[i][1]);
    for (size_t i = 0; i < COUNT_OF(negatives); i++)
        ck_assert_double_nan(evaluate(IR_LOG, type, negatives[i], 0));
    expect_ulps(IR_LOG, type, tiniest, 0, logl(tiniest), 2);
    expect_ulps(IR_LOG, type, largest, 0, logl(largest), 2);
}
END_TEST

START_TEST(a_nan_is_never_lost) {
    const ir_op ops[] = {IR_SINE,       IR_COSINE, IR_RECIPROCAL, IR_RECIPROCAL_ROOT,
                         IR_ARCTANGENT, IR_EXP,    IR_LOG};
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        ck_assert(isnan(evaluate(ops[i], precisions[_i], NAN, 1)));
    ck_assert(isnan(evaluate(IR_ARCTANGENT, precisions[_i], 1, NAN)));
    ck_assert(isnan(evaluate(IR_SINE, precisions[_i], INFINITY, 0)));
}
END_TEST

void add_elementary_tests(TCase *to) {
    tcase_add_loop_test(to, sine_and_cosine_are_within_3_ulp, 0, 2);
    tcase_add_loop_test(to, the_sine_of_a_huge_angle_is_true_or_nan, 0, 2);
    tcase_add_loop_test(to, reciprocals_are_within_2_ulp, 0, 2);
    tcase_add_loop_test(to, arctangent_is_within_4_ulp, 0, 2);
    tcase_add_loop_test(to, exp_and_log_are_within_2_ulp, 0, 2);
    tcase_add_loop_test(to, exp_and_log_are_exact_at_their_ends, 0, 2);
    tcase_add_loop_test(to, a_nan_is_never_lost, 0, 2);
}
