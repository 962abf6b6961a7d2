/* Loops that the split tier shares among its warps: which ones, that their schedules are sound,
 * that the verifier would notice if not, and that their code gives the interpreter's bits. */
#include "suites.h"

#include "helpers/limb_traces.h"
#include "helpers/teams.h"
#include "runtime/kernel.h"

static const tier_plan *split_of(const crocket_kernel *kernel) {
    return kernel->program.plans[CROCKET_SPLIT];
}

static unsigned count_steps(const split_schedule *split, split_step_kind kind) {
    unsigned count = 0;
    for (uint32_t i = 0; i < split->programs[0].count; i++)
        count += split->programs[0].at[i].kind == kind;
    return count;
}

START_TEST(random_nests_pass_the_verifier) {
    enum { SEEDS = 200 };
    unsigned nested = 0;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        const char *settings =
            arena_printf(test_memory, "tier=split,threads=%u", 64 + seed % 5 * 32);
        const tier_plan *plan = split_of(random_limb_kernel(seed, settings));
        ck_assert_msg(plan->is_proved && !plan->left_out, "seed %u: %s", seed, plan->left_out);
        nested += count_steps(plan->split, SPLIT_ENTER) > 1;
    }
    ck_assert_uint_gt(nested, SEEDS / 3);
}
END_TEST

START_TEST(shared_loops_give_the_interpreters_bits) {
    trial_list trials = {0};
    add_shared_loop_trials(&trials, 12);
    unsigned in_lockstep = 0;
    for (uint32_t i = 0; i < trials.count; i++)
        in_lockstep += trials.at[i].variant.plan->is_in_lockstep;
    ck_assert_uint_ge(in_lockstep, 3);
    expect_interpreters_bits(trials);
}
END_TEST

/* A copy without the `count`-th barrier. */
static split_schedule without_barrier(const split_schedule *original, unsigned count) {
    split_schedule spoilt = *original;
    spoilt.programs = NEW(test_memory, warp_program, spoilt.warps);
    for (uint32_t w = 0; w < spoilt.warps; w++)
        for (uint32_t i = 0, seen = 0; i < original->programs[w].count; i++)
            if (original->programs[w].at[i].kind != SPLIT_BARRIER || seen++ != count)
                PUSH(test_memory, spoilt.programs[w], original->programs[w].at[i]);
    return spoilt;
}

/* Each limb's next value is its neighbour's, which was made at the very start of the round. */
static void trace_rotation(crocket_trace *t, void *context) {
    (void)context;
    crocket_array x = crocket_input(t, "x", 4), next = crocket_array_new(t, 4);
    crocket_loop(crocket_u32(t, 3), x);
    for (int limb = 0; limb < 4; limb++) {
        crocket_tag(t, 3 * limb, CROCKET_FORWARD);
        crocket_scalar *own = &next.at[(limb + 1) % 4];
        *own = x.at[limb];
        for (int i = 0; i < 5; i++)
            *own = crocket_sin(*own);
    }
    crocket_tag(t, -1, CROCKET_ON_DEMAND);
    crocket_loop_end(t, next);
    crocket_output(t, "y", next);
}

/* The loop's last barrier keeps the next round from writing what this one still reads. */
START_TEST(the_verifier_notices_a_race_between_rounds) {
    const split_schedule *split =
        split_of(trace_kernel(load_robot("robots/quadruped.urdf", NULL), "rotation", trace_rotation,
                              "tier=split,threads=128"))
            ->split;
    const warp_program *program = &split->programs[0];
    unsigned barriers = 0;
    for (uint32_t i = 0; program->at[i].kind != SPLIT_LEAVE; i++)
        barriers += program->at[i].kind == SPLIT_BARRIER;
    ck_assert_uint_eq(barriers, 3);
    for (unsigned b = 1; b < barriers; b++) {
        split_schedule spoilt = without_barrier(split, b);
        ck_assert_ptr_nonnull(verify_split(test_memory, &spoilt));
    }
}
END_TEST

START_TEST(the_verifier_notices_a_missing_carry) {
    split_schedule spoilt = *split_of(random_limb_kernel(1, "tier=split,threads=128"))->split;
    spoilt.carriers = NEW(test_memory, uint32_t, spoilt.outline->graph->nodes.count);
    EXPECT_CONTAINS(verify_split(test_memory, &spoilt), "without having it");
}
END_TEST

START_TEST(a_quadruped_shares_its_steps_and_an_arm_does_not) {
    const crocket_kernel *legs = make_kernel(load_robot("robots/quadruped.xml", NULL), "simulate",
                                             "steps=4"),
                         *arm = make_kernel(load_robot("robots/ur5.urdf", NULL), "rollout",
                                            "steps=4,dt=0.01");
    ck_assert(shares_loops(split_of(legs)));
    ck_assert_double_lt(split_of(legs)->load.path,
                        0.5 * legs->program.plans[CROCKET_THREAD]->load.path);
    ck_assert(!shares_loops(split_of(arm)));
}
END_TEST

void add_shared_loops_tests(TCase *to) {
    tcase_add_test(to, random_nests_pass_the_verifier);
    tcase_add_test(to, shared_loops_give_the_interpreters_bits);
    tcase_add_test(to, the_verifier_notices_a_race_between_rounds);
    tcase_add_test(to, the_verifier_notices_a_missing_carry);
    tcase_add_test(to, a_quadruped_shares_its_steps_and_an_arm_does_not);
}
