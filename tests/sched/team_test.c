/* The team schedule: what it chooses, what its verifier notices, and its code on the shim. */
#include "suites.h"

#include "helpers/tangle.h"
#include "helpers/teams.h"
#include "runtime/kernel.h"
#include "solvers/solvers.h"

#include <stdlib.h>

static const tier_plan *block_plan(crocket_trace_function *function, void *context,
                                   unsigned threads, size_t most_cells) {
    const crocket_kernel *kernel = trace_kernel_with(parse_robot(random_urdf(3, 11, false), NULL),
                                                     "tested", function, context, "tier=thread");
    const tier_plan *plan =
        plan_tier(test_memory, kernel->program.plans[CROCKET_THREAD]->formulation, CROCKET_BLOCK,
                  threads, 1, most_cells);
    ck_assert_ptr_nonnull(plan->team);
    const char *fault = verify_team(test_memory, plan->team);
    ck_assert_msg(!fault, "%s", fault);
    return plan;
}

/* The lanes and groups of each region in turn, and each call's kind, with | for a barrier. */
static const char *outline_of(const team_schedule *team) {
    const ir_graph *graph = team->order->outline->graph;
    text out = text_new(test_memory);
    for (uint32_t s = 0; s < team->order->steps.count; s++) {
        const thread_step *step = &team->order->steps.at[s];
        const ir_node *node = &graph->nodes.at[step->node];
        const joint_call *joint = team->steps[s].joint;
        text_add(&out, team->steps[s].follows_barrier ? "|" : "");
        if (step->kind == STEP_OPEN)
            text_printf(&out, "%ux%u(", team->regions[node->detail].groups,
                        team->regions[node->detail].lanes);
        if (node->op == IR_CALL)
            text_add(&out, !joint ? "alone" : joint->lanes ? "items" : "team");
        text_add(&out, step->kind == STEP_CLOSE ? ")" : "");
    }
    return out.chars;
}

/* Gauss's elimination, in place. */
static void trace_elimination(crocket_trace *t, void *context) {
    enum { N = 17 };
    (void)context;
    crocket_matrix A = sampled_matrix(t, "A", SAMPLE_DEFINITE, N, N);
    crocket_scalar p = crocket_loop(crocket_u32(t, N - 1), (crocket_array){0}),
                   next = crocket_add(p, crocket_u32(t, 1)),
                   rest = crocket_sub(crocket_u32(t, N), next), pivot = crocket_read(A, p, p);
    crocket_scalar i = crocket_add(next, crocket_each(rest)),
                   factor = crocket_div(crocket_read(A, i, p), pivot);
    crocket_scalar j = crocket_add(next, crocket_each(rest));
    crocket_write(
        A, i, j,
        crocket_mul_add(crocket_neg(factor), crocket_read(A, p, j), crocket_read(A, i, j)));
    crocket_each_end(t);
    crocket_each_end(t);
    crocket_loop_end(t, (crocket_array){0});
    crocket_matrix_output(t, "U", A);
}

START_TEST(elimination_takes_one_barrier_a_pivot) {
    EXPECT_CONTAINS(outline_of(block_plan(trace_elimination, NULL, 256, 9999)->team),
                    "1x256(16x16(16x1())|)");
}
END_TEST

START_TEST(a_call_is_planned_for_the_lanes_that_reach_it) {
    const char *outline = outline_of(block_plan(trace_steps_then_joints, NULL, 128, 50000)->team);
    EXPECT_CONTAINS(outline, "8x16(items|)");
    EXPECT_CONTAINS(outline, "1x128(items|");
}
END_TEST

START_TEST(matrices_leave_shared_memory_only_when_it_is_short) {
    const tier_plan *roomy = block_plan(trace_riccati, &full_riccati, 256, 58000),
                    *tight = block_plan(trace_riccati, &full_riccati, 256, 12000);
    ck_assert(!roomy->team->uses_scratch && tight->team->uses_scratch);
    ck_assert_uint_le(tight->cells, 12000);
    ck_assert_uint_gt(tight->cells, 6000);
    ck_assert_uint_eq(roomy->scratch_cells, tight->scratch_cells);
}
END_TEST

/* Each round factors a matrix of its own. */
static void trace_own_matrices(crocket_trace *t, void *context) {
    (void)context;
    crocket_scalar x = crocket_input(t, "x", 1).at[0];
    crocket_port y =
        crocket_declare(t, "y", CROCKET_OUTPUT, CROCKET_REAL, (crocket_shape){1, .extent = {16}});
    crocket_scalar k = crocket_each(crocket_u32(t, 16));
    crocket_matrix a = crocket_matrix_new(t, CROCKET_REAL, 60, 60),
                   b = crocket_matrix_new(t, CROCKET_REAL, 60, 60);
    crocket_write(a, k, k, x);
    crocket_multiply(t, b, CROCKET_PRODUCT(a, a));
    crocket_ldl(t, b);
    crocket_store(y, k, crocket_read(b, k, k));
    crocket_each_end(t);
}

START_TEST(groups_are_no_more_than_their_matrices_allow) {
    ck_assert_uint_le(block_plan(trace_own_matrices, NULL, 128, 58000)->cells, 58000);
}
END_TEST

START_TEST(blocks_share_a_race) {
    ck_assert_uint_eq(block_plan(trace_racing_searches, NULL, 64, 9999)->most_blocks, 4);
    ck_assert_uint_eq(block_plan(trace_racing_searches, &small_tree, 64, 9999)->most_blocks, 4);
}
END_TEST

START_TEST(every_plan_of_a_random_graph_is_proved) {
    static const unsigned groups[][3] = {{CROCKET_WARP, 32, 1},
                                         {CROCKET_WARP, 32, 8},
                                         {CROCKET_BLOCK, 96, 1},
                                         {CROCKET_BLOCK, 512, 1}};
    const crocket_robot *robot = parse_robot(random_urdf(8, 4, false), NULL);
    unsigned nested = 0, joint = 0, spanning = 0;
    for (unsigned seed = 0; seed < 60; seed++) {
        const kernel_program *program = &random_solver_kernel(robot, seed, "tier=thread")->program;
        for (size_t g = 0; g < COUNT_OF(groups); g++) {
            tier_plan *plan =
                plan_tier(test_memory, program->plans[CROCKET_THREAD]->formulation, groups[g][0],
                          groups[g][1], groups[g][2], seed % 3 ? 50000 : 300);
            prove_plan(test_memory, plan);
            ck_assert_msg(!plan->left_out, "seed %u, group %zu: %s", seed, g, plan->left_out);
            const team_schedule *team = plan->team;
            for (uint32_t r = 0; team && r < team->order->outline->graph->regions.count; r++)
                nested +=
                    team->regions[r].groups > 1 && team->regions[r].teams > team->regions[r].groups;
            for (uint32_t s = 0; team && s < team->order->steps.count; s++)
                joint += team->steps[s].joint != NULL;
            spanning += plan->most_blocks > 1;
        }
    }
    ck_assert_msg(nested && joint && spanning, "%u nested, %u joint, %u spanning", nested, joint,
                  spanning);
}
END_TEST

/* ---- Planted faults ---- */

static const struct {
    crocket_trace_function *function;
    void *context;
} subjects[] = {{trace_elimination, NULL},       {trace_tree, &small_tree},
                {trace_newton, &small_newton},   {trace_riccati, &small_riccati},
                {trace_steps_then_joints, NULL}, {trace_racing_searches, NULL}};

/* This also shows that no barrier is spare, but for one in Newton's method that follows another. */
START_TEST(the_verifier_notices_each_missing_barrier) {
    const team_schedule *team =
        block_plan(subjects[_i].function, subjects[_i].context, 128, 50000)->team;
    unsigned barriers = 0, noticed = 0;
    for (team_step *step = team->steps; step < team->steps + team->order->steps.count; step++) {
        if (!step->follows_barrier)
            continue;
        step->follows_barrier = false;
        const char *fault = verify_team(test_memory, team);
        step->follows_barrier = true;
        barriers++;
        noticed += fault && strstr(fault, "races with");
    }
    ck_assert_uint_ge(barriers, 3);
    ck_assert_uint_ge(noticed, barriers - (subjects[_i].function == trace_newton));
}
END_TEST

START_TEST(the_verifier_notices_a_wrong_place_or_split) {
    const team_schedule *team = block_plan(trace_newton, &small_newton, 128, 50000)->team;
    const ir_graph *graph = team->order->outline->graph;
    uint32_t loop = 1;
    while (graph->regions.at[loop].kind != IR_LOOP || team->regions[loop].lanes == 1)
        loop++;
    for (uint32_t a = 1; a < graph->arrays.count; a++) {
        if (_i == 0)
            team->arrays[a].first = 0;
        if (_i == 1)
            team->arrays[a].space = IN_LOCAL;
        if (_i == 2)
            team->arrays[a].first += team->cells;
    }
    for (uint32_t s = 0; s < team->order->steps.count; s++) /* so that nothing races */
        team->steps[s].follows_barrier |= !graph->nodes.at[team->order->steps.at[s].node].region &&
                                          team->order->steps.at[s].kind != STEP_CLOSE;
    if (_i == 3)
        team->regions[loop] = (region_team){1, 128, 128, false};
    static const char *const faults[] = {"given to another", "only some lanes' copies",
                                         "passes the end", "deals the rounds of a loop"};
    const char *fault = verify_team(test_memory, team);
    ck_assert_ptr_nonnull(fault);
    EXPECT_CONTAINS(fault, faults[_i]);
}
END_TEST

/* ---- On the shim ---- */

START_TEST(solvers_give_the_interpreters_bits_in_every_tier) {
    trial_list trials = {0};
    add_team_trials(&trials, false, 5);
    expect_interpreters_bits(trials);
}
END_TEST

START_TEST(callees_take_turns_in_the_scratch) {
    static const char *const tiers[] = {"tier=thread,threads=32", "tier=split,threads=64",
                                        "tier=block,threads=64,shared-memory=2000",
                                        "tier=warp,problems=2,shared-memory=8000"};
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    trial_list trials = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(tiers); i++) {
        add_trial(&trials, trace_kernel(robot, "callees", trace_large_callees, tiers[i / 2]),
                  i % 2 ? CROCKET_F32 : CROCKET_F64);
        trials.at[i].set.batch = 31;
    }
    ck_assert_uint_eq(trials.count, 2 * COUNT_OF(tiers));
    build_libraries(trials);
    for (uint32_t i = 0; i < trials.count; i++) {
        const char *fault = fault_of(trials, i);
        ck_assert_msg(!fault, "%s", fault);
    }
}
END_TEST

/* CROCKET_TEST_SEED gives other graphs. */
START_TEST(random_graphs_give_the_interpreters_bits_in_every_tier) {
    const char *seed = getenv("CROCKET_TEST_SEED");
    trial_list trials = {0};
    add_random_solver_trials(&trials, seed ? (unsigned)strtoul(seed, NULL, 10) : 0, 27);
    expect_interpreters_bits(trials);
}
END_TEST

void add_team_tests(TCase *to) {
    tcase_add_test(to, elimination_takes_one_barrier_a_pivot);
    tcase_add_test(to, a_call_is_planned_for_the_lanes_that_reach_it);
    tcase_add_test(to, matrices_leave_shared_memory_only_when_it_is_short);
    tcase_add_test(to, groups_are_no_more_than_their_matrices_allow);
    tcase_add_test(to, callees_take_turns_in_the_scratch);
    tcase_add_test(to, blocks_share_a_race);
    tcase_add_loop_test(to, the_verifier_notices_each_missing_barrier, 0, COUNT_OF(subjects));
    tcase_add_loop_test(to, the_verifier_notices_a_wrong_place_or_split, 0, 4);
    tcase_add_test(to, random_graphs_give_the_interpreters_bits_in_every_tier);
    tcase_add_test(to, every_plan_of_a_random_graph_is_proved);
    tcase_add_test(to, solvers_give_the_interpreters_bits_in_every_tier);
}
