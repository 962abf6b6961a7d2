/* The schedules of the cooperative tiers, and the verifier that proves them. */
#include "suites.h"

#include "runtime/kernel.h"
#include "sched/cells.h"
#include "sched/verify/shadow.h"

static const crocket_kernel *humanoid_kernel(const char *algorithm, const char *settings) {
    return make_kernel(load_robot("robots/humanoid.urdf", NULL), algorithm, settings);
}

static void expect_proved(const crocket_kernel *kernel) {
    for (int tier = CROCKET_SPLIT; tier < TIER_COUNT; tier++) {
        const tier_plan *plan = kernel->program.plans[tier];
        const char *fault = !plan         ? NULL
                            : plan->team  ? verify_team(test_memory, plan->team)
                            : plan->split ? verify_split(test_memory, plan->split)
                                          : verify_lanes(test_memory, plan->lanes);
        ck_assert_msg(!fault, "%s: %s", kernel->program.recipe, fault);
    }
}

START_TEST(random_schedules_are_proved) {
    const char *settings = tier_variants[_i];
    for (uint64_t seed = 0; seed < 4; seed++) {
        const crocket_robot *robot =
            parse_robot(random_urdf(seed + 10 * (uint64_t)_i, 3 + 4 * (int)seed, seed % 2), NULL);
        for (const crocket_kernel **kernel = every_kernel(robot, settings); *kernel; kernel++)
            expect_proved(*kernel);
        for (uint64_t trace = 0; trace < 25; trace++)
            expect_proved(random_kernel(robot, 1000 * (uint64_t)_i + 25 * seed + trace, settings));
    }
}
END_TEST

/* Without its stages, this one would be a function of 25000 statements. */
START_TEST(a_trace_without_maps_has_no_team) {
    const crocket_kernel *kernel = make_kernel(floating_tree(1, false), "aba_derivatives",
                                               "formulation=parallel,tier=warp,problems=16");
    ck_assert(!kernel->program.plans[CROCKET_WARP]->team);
}
END_TEST

/* ---- Planted faults ---- */

static lane_schedule copy_of_lanes(const lane_schedule *original) {
    lane_schedule copy = *original;
    copy.steps.at = arena_copy(test_memory, copy.steps.at, copy.steps.count, sizeof *copy.steps.at);
    copy.slots.at = arena_copy(test_memory, copy.slots.at, copy.slots.count, sizeof *copy.slots.at);
    return copy;
}

static const char *fault_with(const lane_schedule *schedule, uint32_t step, lane_step_kind kind) {
    lane_schedule spoilt = copy_of_lanes(schedule);
    spoilt.steps.at[step].kind = kind;
    const char *fault = verify_lanes(test_memory, &spoilt);
    return fault ? fault : "no fault";
}

/* This also shows that no barrier is there, or is as wide as it is, without need. */
START_TEST(every_lane_barrier_is_missed) {
    static const char *const algorithms[] = {"rnea_derivatives", "aba", "frame_poses"};
    const crocket_kernel *kernel = humanoid_kernel(algorithms[_i], "threads=256");
    unsigned barriers = 0, block_barriers = 0;
    for (int tier = CROCKET_WARP; tier <= CROCKET_BLOCK; tier++) {
        const lane_schedule *schedule = kernel->program.plans[tier]->lanes;
        for (uint32_t s = 0; s < schedule->steps.count; s++) {
            lane_step_kind kind = schedule->steps.at[s].kind;
            barriers += kind >= LANE_WARP_BARRIER;
            block_barriers += kind == LANE_BLOCK_BARRIER;
            if (kind >= LANE_WARP_BARRIER)
                EXPECT_CONTAINS(fault_with(schedule, s, LANE_PLAIN), "with no barrier");
            if (kind == LANE_BLOCK_BARRIER)
                EXPECT_CONTAINS(fault_with(schedule, s, LANE_WARP_BARRIER), "with no barrier");
        }
    }
    ck_assert_uint_ge(barriers, 10);
    ck_assert(block_barriers || _i == 1);
}
END_TEST

/* Each round reads a field at another lane's item, so the next round's write must wait. */
static void trace_smoothing(crocket_trace *t, void *context) {
    (void)context;
    crocket_scalar q = crocket_joint_rates(t, crocket_tangent_input(t, "x"));
    crocket_scalar level = crocket_real(t, 0);
    crocket_loop(crocket_u32(t, 5), CROCKET_ALL(level));
    level = crocket_sin(crocket_add(q, level));
    crocket_take_item(CROCKET_ALL(level), 2);
    crocket_loop_end(t, CROCKET_ALL(level));
    crocket_output(t, "level", CROCKET_ALL(level));
}

START_TEST(a_loops_last_barrier_is_missed) {
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    const lane_schedule *schedule =
        trace_kernel(robot, "smooth", trace_smoothing, NULL)->program.plans[CROCKET_WARP]->lanes;
    uint32_t close = 0;
    while (schedule->steps.at[close].kind != LANE_CLOSE)
        close++;
    ck_assert_int_eq(schedule->steps.at[close - 1].kind, LANE_WARP_BARRIER);
    EXPECT_CONTAINS(fault_with(schedule, close - 1, LANE_PLAIN), "since another thread's read");
}
END_TEST

START_TEST(a_slot_laid_over_a_live_one_is_caught) {
    const lane_schedule *schedule =
        humanoid_kernel("rnea_derivatives", NULL)->program.plans[CROCKET_WARP]->lanes;
    unsigned planted = 0;
    for (const lane_step *step = schedule->steps.at;
         step < schedule->steps.at + schedule->steps.count; step++) {
        if (step->kind != LANE_ITEMS || step->writes.count < 2)
            continue;
        lane_schedule spoilt = copy_of_lanes(schedule);
        spoilt.slots.at[step->writes.at[1].slot].first =
            spoilt.slots.at[step->writes.at[0].slot].first;
        EXPECT_CONTAINS(verify_lanes(test_memory, &spoilt), "overwritten");
        planted++;
    }
    ck_assert_uint_gt(planted, 5);
    lane_schedule cramped = *schedule;
    cramped.cells -= 4;
    EXPECT_CONTAINS(verify_lanes(test_memory, &cramped), "past the end");
}
END_TEST

/* Without the `count`-th step of a kind in one warp's program, or with `warp` -1 in every one. */
static const char *fault_without(const split_schedule *original, int warp, split_step_kind kind,
                                 unsigned count) {
    split_schedule spoilt = *original;
    spoilt.programs = NEW(test_memory, warp_program, spoilt.warps);
    for (uint32_t w = 0; w < spoilt.warps; w++)
        for (uint32_t i = 0, seen = 0; i < original->programs[w].count; i++) {
            split_step step = original->programs[w].at[i];
            if (step.kind != kind || (warp >= 0 && (int)w != warp) || seen++ != count)
                PUSH(test_memory, spoilt.programs[w], step);
        }
    const char *fault = verify_split(test_memory, &spoilt);
    return fault ? fault : "no fault";
}

START_TEST(faults_in_a_split_schedule_are_caught) {
    const split_schedule *schedule =
        humanoid_kernel(_i ? "aba" : "rnea", "threads=256")->program.plans[CROCKET_SPLIT]->split;
    ck_assert_double_ge(schedule->load.barriers, 2);
    for (unsigned b = 0; b < schedule->load.barriers; b++)
        EXPECT_CONTAINS(fault_without(schedule, -1, SPLIT_BARRIER, b), "at cell");
    EXPECT_CONTAINS(fault_without(schedule, 3, SPLIT_BARRIER, 0), "never reach");
    EXPECT_CONTAINS(fault_without(schedule, 0, SPLIT_WRITE, 0), "never written");
    EXPECT_CONTAINS(fault_without(schedule, 0, SPLIT_READ, 0), "without having it");
    EXPECT_CONTAINS(fault_without(schedule, 1, SPLIT_RUN, 0), "without having it");
}
END_TEST

START_TEST(the_shadow_memory_remembers_every_reader) {
    shadow_memory *shadow = shadow_new(test_memory, 1);
    shadow_write(shadow, 0, 0, 7);
    shadow_block_barrier(shadow);
    shadow_read(shadow, 40, 0, 7);
    shadow_read(shadow, 1, 0, 7);
    shadow_warp_barrier(shadow, 0);
    shadow_read(shadow, 0, 0, 7);
    ck_assert_ptr_null(shadow_fault(shadow));
    shadow_write(shadow, 0, 0, 8);
    EXPECT_CONTAINS(shadow_fault(shadow), "since another thread's read");
}
END_TEST

/* ---- What the schedules achieve ---- */

START_TEST(cells_are_reused_only_after_their_last_epoch) {
    interval intervals[] = {{4, 0, 1, 0}, {8, 0, 0, 0}, {4, 1, 2, 0}, {4, 1, 1, 0}, {12, 3, 3, 0}};
    ck_assert_uint_eq(colour_intervals(test_memory, intervals, COUNT_OF(intervals)), 12);
    const uint32_t expected[] = {8, 0, 0, 4, 0};
    for (size_t i = 0; i < COUNT_OF(intervals); i++)
        ck_assert_uint_eq(intervals[i].first, expected[i]);
}
END_TEST

START_TEST(cooperation_shortens_the_critical_path) {
    const crocket_kernel *kernel = humanoid_kernel("rnea_derivatives", NULL);
    size_t alone = crocket_kernel_tier(kernel, CROCKET_THREAD)->critical_path;
    ck_assert_uint_lt(crocket_kernel_tier(kernel, CROCKET_WARP)->critical_path, alone / 5);
    ck_assert_uint_lt(crocket_kernel_tier(kernel, CROCKET_BLOCK)->critical_path, alone / 10);
    ck_assert_str_eq(crocket_kernel_tier(kernel, CROCKET_BLOCK)->formulation, "parallel");
    kernel = humanoid_kernel("aba", NULL);
    ck_assert_uint_lt(crocket_kernel_tier(kernel, CROCKET_SPLIT)->critical_path,
                      crocket_kernel_tier(kernel, CROCKET_THREAD)->critical_path / 2);
}
END_TEST

/* Eight long recurrences, written with no field and no tag. */
static void trace_recurrences(crocket_trace *t, void *context) {
    (void)context;
    crocket_array x = crocket_input(t, "x", 8);
    for (size_t i = 0; i < x.count; i++)
        for (int round = 0; round < 300; round++)
            x.at[i] = crocket_mul_add(x.at[i], x.at[i], crocket_real(t, -0.5));
    crocket_output(t, "y", x);
}

START_TEST(plain_loops_are_shared_among_warps) {
    const crocket_kernel *kernel = trace_kernel(load_robot("robots/ur5.urdf", NULL), "recurrences",
                                                trace_recurrences, "threads=256");
    ck_assert_uint_lt(crocket_kernel_tier(kernel, CROCKET_SPLIT)->critical_path, 2 * 300);
    ck_assert_uint_ge(crocket_kernel_tier(kernel, CROCKET_WARP)->critical_path, 8 * 300);
}
END_TEST

START_TEST(the_cpu_follows_a_tier_that_fits_a_gpu_but_no_header) {
    const crocket_kernel *kernel = humanoid_kernel("rnea_derivatives", "tier=warp,threads=512");
    EXPECT_CONTAINS(crocket_kernel_tier(kernel, CROCKET_WARP)->left_out, "the limit is 98304");
    ck_assert_str_eq(crocket_kernel_describe(kernel)->formulation, "parallel");
}
END_TEST

static crocket_tier tier_for(const crocket_kernel *kernel, size_t batch, unsigned shared_bytes,
                             const char **obstacle) {
    candidate_list all = candidates_for(kernel, CROCKET_F32, batch, CROCKET_ROWS, shared_bytes);
    *obstacle = all.fallback_reason;
    return all.at->info.tier;
}

START_TEST(the_cost_model_follows_the_batch_and_the_device) {
    const char *obstacle;
    ck_assert_int_eq(tier_for(humanoid_kernel("rnea_derivatives", NULL), 1, 99 << 10, &obstacle),
                     CROCKET_BLOCK);
    ck_assert_int_eq(tier_for(humanoid_kernel("rnea", NULL), 2048, 99 << 10, &obstacle),
                     CROCKET_SPLIT);
    ck_assert_int_eq(tier_for(make_kernel(load_robot("robots/ur5.urdf", NULL), "rnea", NULL),
                              1 << 20, 99 << 10, &obstacle),
                     CROCKET_THREAD);
    ck_assert_ptr_null(obstacle);
    ck_assert_int_eq(tier_for(humanoid_kernel("rnea", "tier=block"), 1, 100, &obstacle),
                     CROCKET_THREAD);
    EXPECT_CONTAINS(obstacle, "bytes of shared memory in float, and the limit is 100");
}
END_TEST

void add_schedule_tests(TCase *to) {
    tcase_add_test(to, a_trace_without_maps_has_no_team);
    tcase_add_loop_test(to, random_schedules_are_proved, 0, 10);
    tcase_add_loop_test(to, every_lane_barrier_is_missed, 0, 3);
    tcase_add_test(to, a_loops_last_barrier_is_missed);
    tcase_add_test(to, a_slot_laid_over_a_live_one_is_caught);
    tcase_add_loop_test(to, faults_in_a_split_schedule_are_caught, 0, 2);
    tcase_add_test(to, the_shadow_memory_remembers_every_reader);
    tcase_add_test(to, cells_are_reused_only_after_their_last_epoch);
    tcase_add_test(to, cooperation_shortens_the_critical_path);
    tcase_add_test(to, plain_loops_are_shared_among_warps);
    tcase_add_test(to, the_cpu_follows_a_tier_that_fits_a_gpu_but_no_header);
    tcase_add_test(to, the_cost_model_follows_the_batch_and_the_device);
}
