/* One expression gives one kernel, in whatever order its parts are evaluated. */
#include "../suites.h"

enum { INPUTS = 6, STEPS = 60, OUTPUTS = 8, KINDS = 13 };

typedef struct {
    int kind, operands[3];
    bool is_negated[3];
} recipe_step;

/* Each step is evaluated when it is first needed, as the arguments of nested calls are. */
typedef struct {
    recipe_step steps[INPUTS + STEPS];
    uint64_t order; /* a seed, which stands for the compiler */
    crocket_trace *trace;
    crocket_array q;
    crocket_scalar values[INPUTS + STEPS];
} recipe;

static recipe random_recipe(uint64_t seed) {
    recipe r = {0};
    for (int s = INPUTS; s < INPUTS + STEPS; s++) {
        r.steps[s].kind = (int)random_between(&seed, 0, KINDS);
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
    default: return crocket_add(in[0], in[1]);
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
    crocket_scalar y[OUTPUTS];
    for (int i = 0, first = (int)random_between(&r.order, 0, OUTPUTS); i < OUTPUTS; i++)
        y[(first + i) % OUTPUTS] = value_of(&r, INPUTS + STEPS - 1 - (first + i) % OUTPUTS);
    crocket_output(trace, "y", CROCKET_ALL(y));
}

/* A header holds the code of every tier, and its guard is the hash by which the cache knows it. */
START_TEST(the_order_of_evaluation_changes_no_byte) {
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    recipe r = random_recipe((uint64_t)_i);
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

void add_canonical_tests(TCase *to) {
    tcase_add_loop_test(to, the_order_of_evaluation_changes_no_byte, 0, 8);
}
