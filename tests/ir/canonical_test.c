/* One expression gives one kernel, in whatever order its parts are evaluated. */
#include "suites.h"

#include "frontend/trace/tracer.h"
#include "helpers/graphs.h"
#include "ir/passes/canonical.h"

enum { INPUTS = 6, STEPS = 60, OUTPUTS = 8, PLAIN_KINDS = 13, KINDS = 19 };

typedef struct {
    int kind, operands[3];
    bool is_negated[3];
} recipe_step;

/* Each step is evaluated when it is first needed, as the arguments of nested calls are. */
typedef struct {
    recipe_step steps[INPUTS + STEPS];
    bool has_arrays;
    uint64_t order; /* a seed, which stands for the compiler */
    crocket_trace *trace;
    crocket_array q;
    crocket_matrix matrices[2]; /* which the steps only read */
    crocket_scalar values[INPUTS + STEPS];
} recipe;

static recipe random_recipe(uint64_t seed, bool has_arrays) {
    recipe r = {.has_arrays = has_arrays};
    for (int s = INPUTS; s < INPUTS + STEPS; s++) {
        r.steps[s].kind = (int)random_between(&seed, 0, has_arrays ? KINDS : PLAIN_KINDS);
        for (int k = 0; k < 3; k++) {
            r.steps[s].operands[k] = (int)random_between(&seed, k ? 0 : s / 2.0, s);
            r.steps[s].is_negated[k] = random_between(&seed, 0, 3) < 1;
        }
    }
    return r;
}

/* Every scan shares the field's square with the others, and with the step that has no scan. */
static crocket_scalar over_joints(recipe *r, int kind, const crocket_scalar *in) {
    crocket_domain joints = crocket_joints(r->trace);
    crocket_scalar field = crocket_joint_rates(r->trace, r->q), sum = in[0];
    if (kind)
        (kind == 1 ? crocket_scan_down : crocket_scan_up)(joints, CROCKET_ALL(sum));
    sum = crocket_mul_add(crocket_mul(field, field), in[1], sum);
    crocket_scalar aside = crocket_mul(sum, in[2]);
    if (kind)
        crocket_scan_end(r->trace, CROCKET_ALL(sum));
    crocket_take_item(CROCKET_ALL(aside), kind == 1 ? INPUTS - 1 : 0);
    return aside;
}

static crocket_scalar over_new_domain(recipe *r, crocket_scalar *in) {
    crocket_domain chain = crocket_domain_new(r->trace, 3, (int[]){-1, 0, 1}, NULL);
    crocket_scalar field = crocket_field(chain, (crocket_array){in, 3});
    crocket_sum_down(chain, CROCKET_ALL(field));
    crocket_take_item(CROCKET_ALL(field), 2);
    return field;
}

static crocket_scalar in_loop(recipe *r, crocket_scalar *in) {
    crocket_array state = {in, 2};
    crocket_loop(crocket_u32(r->trace, 3), state);
    in[0] = crocket_sin(crocket_sub(in[0], in[2]));
    in[1] = crocket_mul(in[1], in[2]); /* dead */
    crocket_loop_end(r->trace, state);
    return in[0];
}

static crocket_scalar by_call(recipe *r, bool is_matrix, crocket_scalar factor) {
    crocket_argument all[] = {{"q", r->q}, {"qd", r->q}, {"qdd", r->q}, {0}};
    if (is_matrix)
        all[1] = all[3];
    crocket_results results = crocket_call(r->trace, is_matrix ? "crba" : "rnea", NULL, all);
    return crocket_mul(factor, crocket_result(r->trace, results, is_matrix ? "M" : "tau",
                                              is_matrix ? INPUTS * INPUTS : INPUTS)
                                   .at[1]);
}

static crocket_scalar read_at(const recipe *r, int matrix, crocket_scalar row) {
    return crocket_read(r->matrices[matrix], crocket_cast(row, CROCKET_U32),
                        crocket_u32(r->trace, 0));
}

/* The loop meets the two matrices in either order, as it would in one call's arguments. */
static crocket_scalar over_rows(recipe *r, crocket_scalar sum) {
    crocket_scalar row = crocket_loop(crocket_u32(r->trace, INPUTS), CROCKET_ALL(sum)), factors[2];
    int first = (int)random_between(&r->order, 0, 2);
    factors[first] = read_at(r, first, row);
    factors[!first] = read_at(r, !first, row);
    sum = crocket_mul_add(factors[0], factors[1], sum);
    crocket_loop_end(r->trace, CROCKET_ALL(sum));
    return sum;
}

/* Likewise, but it writes two matrices of its own. */
static crocket_scalar through_matrices(recipe *r, const crocket_scalar *in) {
    crocket_matrix own[2];
    crocket_scalar zero = crocket_u32(r->trace, 0);
    int first = (int)random_between(&r->order, 0, 2);
    own[first] = crocket_matrix_new(r->trace, CROCKET_REAL, 3, 1);
    own[!first] = crocket_matrix_new(r->trace, CROCKET_REAL, 3, 1);
    crocket_scalar row = crocket_loop(crocket_u32(r->trace, 3), (crocket_array){0});
    crocket_write(own[first], row, zero, in[first]);
    crocket_write(own[!first], row, zero, in[!first]);
    crocket_loop_end(r->trace, (crocket_array){0});
    return crocket_mul(crocket_read(own[0], zero, zero), crocket_read(own[1], zero, zero));
}

static void trace_wave(crocket_trace *trace, void *is_sine) {
    crocket_array x = crocket_input(trace, "x", 2);
    crocket_scalar y = (is_sine ? crocket_sin : crocket_cos)(crocket_sub(x.at[0], x.at[1]));
    crocket_output(trace, "y", CROCKET_ALL(y));
}

static crocket_scalar by_function(recipe *r, bool is_sine, crocket_scalar *in) {
    crocket_function wave =
        crocket_function_trace(r->trace, "wave", trace_wave, is_sine ? r : NULL);
    const crocket_argument arguments[] = {{"x", {in, 2}}, {0}};
    return crocket_result(r->trace, crocket_function_call(wave, arguments, NULL), "y", 1).at[0];
}

static crocket_scalar apply_step(recipe *r, int kind, crocket_scalar *in) {
    switch (kind) {
    case 0:
    case 1:
    case 2: return over_joints(r, kind, in);
    case 3: return over_new_domain(r, in);
    case 4: return in_loop(r, in);
    case 5:
    case 6: return by_call(r, kind == 5, in[0]);
    case 7: return crocket_mul(in[0], in[1]);
    case 8: return crocket_mul_add(in[0], in[1], in[2]);
    case 9: return crocket_min(in[0], in[1]);
    case 10: return crocket_select(crocket_less(in[0], in[1]), in[1], in[2]);
    case 11: return crocket_mul(crocket_add(in[0], in[1]), crocket_sub(in[0], in[1]));
    case 12: return crocket_add(in[0], in[1]);
    case 13:
    case 14: return crocket_add(read_at(r, kind - 13, in[0]), in[1]);
    case 15: return over_rows(r, in[0]);
    case 16: return through_matrices(r, in);
    default: return by_function(r, kind == 17, in);
    }
}

static crocket_scalar value_of(recipe *r, int s) {
    if (s < INPUTS || r->values[s].trace)
        return s < INPUTS ? r->q.at[s] : r->values[s];
    crocket_scalar in[3];
    for (int i = 0, first = (int)random_between(&r->order, 0, 3); i < 3; i++) {
        int k = (first + i) % 3;
        in[k] = value_of(r, r->steps[s].operands[k]);
        in[k] = r->steps[s].is_negated[k] ? crocket_neg(in[k]) : in[k];
    }
    return r->values[s] = apply_step(r, r->steps[s].kind, in);
}

static void trace_recipe(crocket_trace *trace, void *context) {
    recipe r = *(const recipe *)context;
    r.trace = trace;
    r.q = crocket_configuration_input(trace, "q");
    crocket_scalar y[OUTPUTS], zero = crocket_u32(trace, 0);
    for (int m = 0; m < 2; m++) {
        r.matrices[m] = crocket_matrix_new(trace, CROCKET_REAL, INPUTS, 1);
        for (uint32_t i = 0; i < INPUTS; i++)
            crocket_write(r.matrices[m], crocket_u32(trace, i), zero, r.q.at[(i + m) % INPUTS]);
    }
    for (int i = 0, first = (int)random_between(&r.order, 0, OUTPUTS); i < OUTPUTS; i++)
        y[(first + i) % OUTPUTS] = value_of(&r, INPUTS + STEPS - 1 - (first + i) % OUTPUTS);
    if (r.has_arrays) { /* the first store then needs a write, which all reads must precede */
        crocket_write(r.matrices[0], zero, zero, r.q.at[1]);
        crocket_scalar first = read_at(&r, 0, r.q.at[2]);
        crocket_output(trace, "first", CROCKET_ALL(first));
    }
    crocket_output(trace, "y", CROCKET_ALL(y));
}

/* A header holds the code of every tier, and its guard is the hash by which the cache knows it. */
START_TEST(the_order_of_evaluation_changes_no_byte) {
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    recipe r = random_recipe((uint64_t)_i, false);
    const char *settings = _i % 4 == 3 ? "derivative=reverse" : NULL, *expected = NULL;
    for (r.order = 0; r.order < 3; r.order++) {
        const crocket_kernel *kernels[] = {
            trace_kernel_with(robot, "recipe", trace_recipe, &r, settings), NULL};
        ck_assert_uint_gt(crocket_kernel_describe(kernels[0])->operations, 100);
        const char *header = header_of(robot, kernels);
        expected = expected ? expected : header;
        ck_assert_msg(strcmp(header, expected) == 0, "order %d gives other code", (int)r.order);
    }
}
END_TEST

START_TEST(nor_does_it_with_matrices_and_calls) {
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    for (uint64_t seed = 0; seed < 10; seed++) {
        recipe r = random_recipe(seed, true);
        uint64_t hashes[3];
        for (r.order = 0; r.order < COUNT_OF(hashes); r.order++) {
            const ir_outline *traced =
                trace_record(test_memory, robot, &(trace_part){"recipe", trace_recipe, &r, false},
                             1, (crocket_settings){0});
            hashes[r.order] = ir_hash(0, verified("canonical", ir_canonical(test_memory, traced)));
            ck_assert_msg(hashes[r.order] == hashes[0], "seed %d, order %d", (int)seed,
                          (int)r.order);
        }
    }
}
END_TEST

/* Each graph differs from the first in one thing that the cache must tell apart. */
START_TEST(the_hash_covers_arrays_regions_functions_and_probes) {
    static const char *const variants[][5] = {
        {"sine", "4 x 1] = array", "each 4", "a", "each 1"},
        {"cosine", "4 x 1] = array", "each 4", "a", "each 1"},
        {"sine", "5 x 1] = array", "each 4", "a", "each 1"},
        {"sine", "4 x 1] = array local", "each 4", "a", "each 1"},
        {"sine", "4 x 1] = array unset", "each 4", "a", "each 1"},
        {"sine", "4 x 1] = array", "each 4 blocks 2", "a", "each 1"},
        {"sine", "4 x 1] = array", "loop 4", "a", "each 1"},
        {"sine", "4 x 1] = array", "each 4", "b", "each 1"},
        {"sine", "4 x 1] = array", "each 4", "a", "if 1"}};
    uint64_t hashes[COUNT_OF(variants)];
    for (size_t v = 0; v < COUNT_OF(variants); v++) {
        const char *const *parts = variants[v];
        hashes[v] = ir_hash(
            0, read_dump(arena_printf(
                   test_memory,
                   "function f {\n input x: real[1]\n output y: real[1]\n %%x: real = load x 0\n"
                   "%%y: real = %s %%x\n store y 0 %%y\n }\n"
                   "input x: real[1]\n %%x: real = port x\n %%m: real[%s\n"
                   "%%c = call f x=%%x y=%%m[0]\n %%r: real[4 x 1] = return %%c y\n"
                   "%s {\n %%k: u32 = index\n %%v: real = read %%r %%k 0\n probe %s %%v\n }\n"
                   "%s {\n probe end 0\n }",
                   parts[0], parts[1], parts[2], parts[3], parts[4])));
        for (size_t other = 0; other < v; other++)
            ck_assert_msg(hashes[v] != hashes[other], "variants %zu and %zu", other, v);
    }
}
END_TEST

void add_canonical_tests(TCase *to) {
    tcase_add_loop_test(to, the_order_of_evaluation_changes_no_byte, 0, 8);
    tcase_add_test(to, nor_does_it_with_matrices_and_calls);
    tcase_add_test(to, the_hash_covers_arrays_regions_functions_and_probes);
}
