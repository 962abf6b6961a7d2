/* Lane schedules of loops and ifs around fields, and lane bodies as called functions. */
#include "helpers/teams.h"
#include "suites.h"

#include "runtime/kernel.h"

#include <crocket/function.h>

enum { ITEMS = 37 };

static crocket_domain tree_of(crocket_trace *t) {
    int parents[ITEMS];
    for (int k = 0; k < ITEMS; k++)
        parents[k] = k ? (k - 1) / 3 : -1;
    return crocket_domain_new(t, ITEMS, parents, NULL);
}

static void output_field(crocket_trace *t, const char *name, crocket_scalar field) {
    crocket_array items = crocket_array_new(t, ITEMS);
    for (int k = 0; k < ITEMS; k++) {
        items.at[k] = field;
        crocket_take_item(CROCKET_ALL(items.at[k]), k);
    }
    crocket_output(t, name, items);
}

/* Each item goes its own way, so no round needs shared memory. */
static void trace_oscillators(crocket_trace *t, void *context) {
    (void)context;
    crocket_domain tree = tree_of(t);
    crocket_scalar state[] = {crocket_field(tree, crocket_input(t, "x", ITEMS)),
                              crocket_input(t, "v", 1).at[0]};
    crocket_broadcast(tree, CROCKET_ALL(state));
    crocket_loop(crocket_u32(t, 5), CROCKET_ALL(state));
    crocket_scalar x = state[0];
    state[0] = state[1];
    state[1] = crocket_sub(crocket_sin(state[1]), x);
    crocket_loop_end(t, CROCKET_ALL(state));
    output_field(t, "y", state[0]);
}

/* A loop that stops early holds an if and an else, with a scan in one and a sum in the other. They
 * carry fields and a plain scalar, and one field becomes plain. */
static void trace_branches(crocket_trace *t, void *context) {
    (void)context;
    crocket_domain tree = tree_of(t);
    crocket_array x = crocket_input(t, "x", ITEMS);
    struct {
        crocket_scalar field, other, level;
    } s = {crocket_field(tree, x), crocket_real(t, 0.5), x.at[0]};
    crocket_broadcast(tree, CROCKET_ALL(s.other));
    crocket_loop(crocket_u32(t, 4), CROCKET_ALL(s));
    crocket_if(crocket_less(s.level, crocket_real(t, 0)), CROCKET_ALL(s));
    crocket_scalar passed = s.other;
    crocket_scan_down(tree, CROCKET_ALL(passed));
    passed = crocket_sin(crocket_mul_add(passed, s.field, s.level));
    crocket_scan_end(t, CROCKET_ALL(passed));
    s.other = s.field;
    s.field = passed;
    crocket_else(t, CROCKET_ALL(s));
    s.field = crocket_exp(crocket_neg(crocket_abs(crocket_add(s.field, s.other))));
    crocket_sum_up(tree, CROCKET_ALL(s.field));
    s.other = crocket_log(crocket_add(crocket_detach(s.level), crocket_real(t, 1)));
    crocket_if_end(t, CROCKET_ALL(s));
    s.level = crocket_cos(crocket_mul(s.field, crocket_real(t, 3)));
    crocket_take_item(CROCKET_ALL(s.level), 1);
    crocket_loop_end_if(crocket_less(crocket_real(t, 0.9), s.level), CROCKET_ALL(s));
    output_field(t, "y", crocket_add(s.field, s.other));
}

static const crocket_kernel *kernel_of(crocket_trace_function *function, const char *settings) {
    return trace_kernel(parse_robot(chain_urdf(2, "continuous"), NULL), "test", function, settings);
}

static lane_schedule *warp_schedule(crocket_trace_function *function) {
    const tier_plan *plan = kernel_of(function, "tier=warp")->program.plans[CROCKET_WARP];
    return schedule_lanes(test_memory, plan->formulation->rolled, WARP_SIZE);
}

START_TEST(carried_fields_stay_on_their_lanes) {
    const lane_schedule *schedule = warp_schedule(trace_oscillators);
    ck_assert_uint_eq(schedule->slots.count, 2); /* none, and the output's */
    ck_assert_double_eq(schedule->load.barriers, 0);
}
END_TEST

START_TEST(a_carried_field_that_is_not_assigned_is_caught) {
    lane_schedule *schedule = warp_schedule(trace_branches);
    ck_assert_ptr_null(verify_lanes(test_memory, schedule));
    unsigned planted = 0;
    for (uint32_t s = 0; s < schedule->steps.count; s++) {
        lane_step *step = &schedule->steps.at[s];
        if (!step->assignments.count)
            continue;
        step->assignments.count--;
        EXPECT_CONTAINS(verify_lanes(test_memory, schedule), "is not that of its round");
        step->assignments.count++;
        planted++;
    }
    ck_assert_uint_eq(planted, 6);
}
END_TEST

START_TEST(carried_fields_give_the_interpreters_bits) {
    trial_list trials = {0};
    for (const char *const *variant = tier_variants; *variant; variant++) {
        add_trial(&trials, kernel_of(trace_branches, *variant),
                  trials.count % 4 ? CROCKET_F32 : CROCKET_F64);
        if (strstr(*variant, "problems"))
            add_trial(&trials, kernel_of(trace_oscillators, *variant), CROCKET_F32);
    }
    for (uint32_t i = 0; i < trials.count; i++)
        trials.at[i].set.batch = 33;
    expect_interpreters_bits(trials);
}
END_TEST

/* Groups of lanes take the rounds of the each, and only some of them call. */
static void trace_some_calls(crocket_trace *t, void *context) {
    enum { ROUNDS = 4 };
    (void)context;
    crocket_function function = crocket_function_trace(t, "branches", trace_branches, NULL);
    crocket_array x = crocket_input(t, "x", ITEMS), moved = crocket_array_new(t, ITEMS);
    crocket_matrix results = crocket_matrix_new(t, CROCKET_REAL, ROUNDS, ITEMS);
    crocket_scalar round = crocket_each(crocket_u32(t, ROUNDS)), own = crocket_pick(x, round);
    crocket_if(crocket_less(own, crocket_real(t, 0.2)), (crocket_array){0});
    for (size_t i = 0; i < ITEMS; i++)
        moved.at[i] = crocket_mul(x.at[i], own);
    crocket_function_call(function, (crocket_argument[]){{"x", moved}, {0}},
                          (crocket_row_argument[]){{"y", results, round}, {0}});
    crocket_if_end(t, (crocket_array){0});
    crocket_each_end(t);
    for (uint32_t i = 0; i < ITEMS; i++)
        moved.at[i] = crocket_read(results, crocket_u32(t, i % ROUNDS), crocket_u32(t, i));
    crocket_output(t, "y", moved);
}

START_TEST(a_group_calls_a_lane_body_while_others_do_not) {
    static const char *const variants[] = {"tier=block,threads=64", "tier=block,threads=128"};
    trial_list trials = {0};
    for (size_t v = 0; v < COUNT_OF(variants); v++) {
        add_trial(&trials, kernel_of(trace_some_calls, variants[v]), CROCKET_F32);
        trials.at[v].set.batch = 33;
        EXPECT_CONTAINS(trials.at[v].source, v ? "mask = ~0U" : "mask = group_mask<16>");
    }
    build_libraries(trials);
    for (uint32_t i = 0; i < trials.count; i++)
        ck_assert_pstr_eq(fault_of(trials, i), NULL);
}
END_TEST

void add_lanes_tests(TCase *to) {
    tcase_add_test(to, carried_fields_stay_on_their_lanes);
    tcase_add_test(to, a_carried_field_that_is_not_assigned_is_caught);
    tcase_add_test(to, carried_fields_give_the_interpreters_bits);
    tcase_add_test(to, a_group_calls_a_lane_body_while_others_do_not);
}
