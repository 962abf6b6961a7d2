/* Folding, CSE and dead-code elimination, at both levels. */
#include "suites.h"

#include "frontend/trace/tracer.h"
#include "helpers/graphs.h"
#include "runtime/kernel.h"

#define EXPECT_ONE_NODE(a, b) ck_assert_uint_eq((a).handle, (b).handle)

static const crocket_kernel *traced(crocket_trace_function *function) {
    return trace_kernel(parse_robot(chain_urdf(2, "continuous"), NULL), "test", function, NULL);
}

static void trace_identities(crocket_trace *t, void *context) {
    (void)context;
    crocket_array x = crocket_input(t, "x", 3);
    crocket_scalar a = x.at[0], b = x.at[1], c = x.at[2], zero = crocket_real(t, 0),
                   one = crocket_real(t, 1);
    EXPECT_ONE_NODE(crocket_mul(a, zero), zero);
    EXPECT_ONE_NODE(crocket_mul(crocket_real(t, -1), a), crocket_neg(a));
    EXPECT_ONE_NODE(crocket_sub(a, a), zero);
    EXPECT_ONE_NODE(crocket_sub(a, b), crocket_neg(crocket_sub(b, a)));
    EXPECT_ONE_NODE(crocket_mul(a, crocket_real(t, -3)),
                    crocket_neg(crocket_mul(crocket_real(t, 3), a)));
    EXPECT_ONE_NODE(crocket_mul_add(a, one, c), crocket_add(c, a));
    EXPECT_ONE_NODE(crocket_mul_add(a, b, zero), crocket_mul(b, a));
    EXPECT_ONE_NODE(crocket_cos(crocket_neg(a)), crocket_cos(a));
    EXPECT_ONE_NODE(crocket_select(crocket_less(zero, one), a, b), a);
    EXPECT_ONE_NODE(crocket_not(crocket_not(crocket_less(a, b))), crocket_less(a, b));
    ck_assert_uint_ne(crocket_add(crocket_mul(a, b), c).handle, crocket_mul_add(a, b, c).handle);

    crocket_scalar untagged = crocket_mul(a, c);
    crocket_tag(t, 1, CROCKET_BACKWARD);
    EXPECT_ONE_NODE(crocket_mul(a, c), untagged);
    crocket_output(t, "y", CROCKET_ALL(untagged));
}

START_TEST(equal_values_are_one_node_and_dead_ones_go) {
    ck_assert_uint_eq(crocket_kernel_describe(traced(trace_identities))->operations, 1);
}
END_TEST

static void trace_constants(crocket_trace *t, void *context) {
    (void)context;
    crocket_scalar one = crocket_real(t, 1), nearly_one = crocket_add(one, crocket_real(t, 1e-10));
    crocket_scalar y[] = {crocket_sub(nearly_one, one),
                          crocket_cast(crocket_less(one, nearly_one), CROCKET_REAL)};
    crocket_output(t, "y", CROCKET_ALL(y));
}

START_TEST(constants_fold_in_the_target_precision) {
    problems set = random_problems(traced(trace_constants), 1, 0);
    const double *narrow = solved(set, CROCKET_CPU, CROCKET_F32).values[0];
    const double *wide = solved(set, CROCKET_CPU, CROCKET_F64).values[0];
    ck_assert(narrow[0] == 0 && narrow[1] == 0);
    ck_assert(wide[0] == (1 + 1e-10) - 1 && wide[1] == 1);
}
END_TEST

/* A random expression over eight leaves, of which those in `folded` are given as constants. */
typedef struct {
    uint64_t seed;
    unsigned folded;
} expression;

static const double leaves[] = {0, 1, -1, 0.1, -0.3, 2, 1e-3, 7.7};

static void trace_expression(crocket_trace *t, void *context) {
    enum { STEPS = 40 };
    expression e = *(const expression *)context;
    crocket_array x = crocket_input(t, "x", COUNT_OF(leaves)),
                  v = crocket_array_new(t, x.count + STEPS);
    for (size_t i = 0; i < x.count; i++)
        v.at[i] = e.folded >> i & 1 ? crocket_real(t, leaves[i]) : x.at[i];
    for (size_t i = x.count; i < v.count; i++) {
        crocket_scalar in[3];
        for (int k = 0; k < 3; k++) {
            in[k] = v.at[(size_t)random_between(&e.seed, 0, (double)i)];
            in[k] = random_between(&e.seed, 0, 2) < 1 ? in[k] : crocket_neg(in[k]);
        }
        switch ((int)random_between(&e.seed, 0, 7)) {
        case 0: v.at[i] = crocket_add(in[0], in[1]); break;
        case 1: v.at[i] = crocket_mul(in[0], in[1]); break;
        case 2: v.at[i] = crocket_sin(in[0]); break;
        case 3: v.at[i] = crocket_min(in[0], crocket_cos(in[1])); break;
        case 4: v.at[i] = crocket_select(crocket_less(in[0], in[1]), in[1], in[2]); break;
        default: v.at[i] = crocket_mul_add(in[0], in[1], in[2]);
        }
    }
    crocket_output(t, "y", v);
}

START_TEST(folding_changes_no_bit) {
    const crocket_robot *robot = parse_robot(chain_urdf(1, "continuous"), NULL);
    for (uint64_t seed = 0; seed < 100; seed++) {
        crocket_kernel *kernels[2];
        problems results[2];
        for (int folded = 0; folded < 2; folded++) {
            expression e = {seed, folded ? (unsigned)hash_word(seed, 1) : 0};
            EXPECT_OK(
                crocket_kernel_trace(robot, "test", trace_expression, &e, NULL, &kernels[folded]));
            problems set = random_problems(kernels[folded], 1, 0);
            memcpy(set.values[0], leaves, sizeof leaves);
            results[folded] = solved(set, CROCKET_CPU, _i ? CROCKET_F64 : CROCKET_F32);
        }
        expect_same(results[1], results[0]);
        crocket_kernel_destroy(kernels[0]);
        crocket_kernel_destroy(kernels[1]);
    }
}
END_TEST

static void trace_spatial_ops(crocket_trace *t, void *context) {
    (void)context;
    crocket_motion m;
    memcpy(&m, crocket_input(t, "m", 6).at, sizeof m);
    crocket_motion z = {crocket_vec3_constant(t, 0, 0, 1), crocket_vec3_constant(t, 0, 0, 0)};
    crocket_motion same =
        crocket_motion_transform_mul(crocket_transform_identity(t), m); /* folds */
    crocket_motion sparse = crocket_motion_cross_mul(same, z);          /* free */
    crocket_tag(t, 1, CROCKET_FORWARD);
    crocket_motion first = crocket_motion_cross_mul(m, sparse);
    crocket_tag(t, 0, CROCKET_BACKWARD);
    crocket_motion again = crocket_motion_cross_mul(m, sparse); /* known */
    crocket_motion_cross_mul(first, m);                         /* dead */
    crocket_scalar y[] = {first.angular.at[0], again.angular.at[1]};
    crocket_output(t, "y", CROCKET_ALL(y));
}

START_TEST(spatial_ops_fold_merge_and_die) {
    ck_assert_str_eq(
        dump_of_graph(traced(trace_spatial_ops)->primary->unrolled),
        "input m: real[6]\n"
        "output y: real[2]\n"
        "#1 = motion_cross_mul(%1 %4 %2 _ _ _ %4 -%1 0 _ _ 0 0 0 0 0 0 0) -> (%3 %5 _ _ _ _)"
        " joint 1 depth 2 subtree 1 forward\n"
        "%1: real = load m 0\n"
        "%2: real = load m 2\n"
        "%3: real = mul %1 %2  #1\n"
        "store y 0 %3\n"
        "%4: real = load m 1\n"
        "%5: real = mul %4 %2  #1\n"
        "store y 1 %5\n");
}
END_TEST

static void trace_path_sums(crocket_trace *t, void *context) {
    (void)context;
    crocket_scalar x = crocket_field(crocket_joints(t), crocket_input(t, "x", 2)),
                   sum = crocket_real(t, 0);
    crocket_scan_down(crocket_joints(t), CROCKET_ALL(sum));
    sum = crocket_add(sum, crocket_mul(x, x));
    crocket_scan_end(t, CROCKET_ALL(sum));
    crocket_take_item(CROCKET_ALL(sum), 1);
    crocket_output(t, "y", CROCKET_ALL(sum));
}

START_TEST(a_scan_keeps_only_what_depends_on_its_carry) {
    ck_assert_str_eq(dump_of_graph(traced(trace_path_sums)->primary->rolled),
                     "input x: real[2]\n"
                     "output y: real[1]\n"
                     "%1: u32[2] = item\n"
                     "%2: real = load x 0\n"
                     "%3: real = load x 1\n"
                     "%4: real[2] = pick [%2 %3] %1\n"
                     "%5: real[2] = mul %4 %4\n"
                     "scan_down {\n"
                     "  %6: real[2] = carry 0 %7\n"
                     "  %7: real[2] = add %6 %5\n"
                     "}\n"
                     "%8: real = take %7 1\n"
                     "store y 0 %8\n");
}
END_TEST

static void trace_probed_field(crocket_trace *t, void *context) {
    (void)context;
    crocket_array x = crocket_input(t, "x", 2);
    crocket_probe("item", crocket_neg(crocket_field(crocket_joints(t), x)));
    crocket_output(t, "y", x);
}

START_TEST(a_probe_of_a_field_is_one_for_each_item) {
    const ir_outline *outline = trace_record(
        test_memory, parse_robot(chain_urdf(2, "continuous"), NULL),
        &(trace_part){"test", trace_probed_field, NULL, false}, 1, (crocket_settings){0});
    EXPECT_CONTAINS(dump_of_graph(outline), "probe \"item\" -%1\nprobe \"item\" -%2\n");
}
END_TEST

void add_fold_tests(TCase *to) {
    tcase_add_test(to, equal_values_are_one_node_and_dead_ones_go);
    tcase_add_test(to, constants_fold_in_the_target_precision);
    tcase_add_loop_test(to, folding_changes_no_bit, 0, 2);
    tcase_add_test(to, spatial_ops_fold_merge_and_die);
    tcase_add_test(to, a_scan_keeps_only_what_depends_on_its_carry);
    tcase_add_test(to, a_probe_of_a_field_is_one_for_each_item);
}
