/* The emitted code of every tier, run on the CPU under programs/cuda_shim.cuh. */
#include "suites.h"

#include "helpers/teams.h"

/* Each robot takes a share. The tests on a GPU take more. */
START_TEST(every_tier_gives_its_formulations_bits) {
    static const unsigned every[] = {3, 11, 13, 29, 23, 13};
    const crocket_robot *robot = _i == 0   ? parse_robot(random_urdf(8, 5, true), NULL)
                                 : _i == 1 ? parse_robot(random_urdf(6, 12, false), NULL)
                                 : _i == 2 ? load_robot("robots/panda.urdf", NULL)
                                 : _i == 3 ? load_robot("robots/humanoid.urdf", NULL)
                                 : _i == 4 ? parse_robot(bush_urdf(), NULL)
                                           : parse_robot(chain_urdf(2, "fixed"), NULL);
    trial_list trials = {0};
    add_algorithm_trials(&trials, robot, every[_i]);
    expect_interpreters_bits(trials);
}
END_TEST

START_TEST(any_trace_runs_in_any_tier) {
    trial_list trials = {0};
    add_trace_trials(&trials, 44);
    for (const char *const *variant = tier_variants; *variant; variant++)
        add_trial(
            &trials,
            make_kernel(parse_robot(random_urdf(4, 5, false), NULL), "rnea+crba+aba", *variant),
            CROCKET_F32);
    expect_interpreters_bits(trials);
}
END_TEST

START_TEST(collision_runs_in_any_tier) {
    trial_list trials = {0};
    add_collision_trials(&trials, 4);
    expect_interpreters_bits(trials);
}
END_TEST

START_TEST(inverse_kinematics_runs_in_any_tier) {
    trial_list trials = {0};
    add_ik_trials(&trials, 2);
    expect_interpreters_bits(trials);
}
END_TEST

START_TEST(control_runs_in_any_tier) {
    trial_list trials = {0};
    add_control_trials(&trials, 9);
    add_limb_trials(&trials, 3);
    expect_interpreters_bits(trials);
}
END_TEST

START_TEST(a_ball_joint_runs_in_any_tier) {
    static const char *const names[] = {"frame_poses+crba", "rnea_derivatives", "aba+integrate"};
    static const char *const tiers[] = {"tier=thread", "tier=split", "tier=warp", "tier=block"};
    const crocket_robot *robot =
        parse_robot("<mujoco><worldbody><body name='arm'><joint/><joint type='ball' pos='0 .1 .2' "
                    "armature='.1'/><geom size='.1' pos='.3 0 0'/></body></worldbody></mujoco>",
                    NULL);
    trial_list trials = {0};
    for (size_t n = 0; n < COUNT_OF(names); n++)
        for (size_t t = 0; t < COUNT_OF(tiers); t++)
            add_limited_trial(&trials, make_kernel(robot, names[n], tiers[t]), CROCKET_F32, 33);
    expect_interpreters_bits(trials);
}
END_TEST

/* Each item looks up another by a computed index, and then a long chain is summed both ways. */
static void trace_lookups(crocket_trace *t, void *count) {
    int n = *(int *)count, *parents = crocket_trace_allocate(t, (size_t)n, sizeof *parents);
    for (int k = 0; k < n; k++)
        parents[k] = k - 1;
    crocket_domain chain = crocket_domain_new(t, n, parents, NULL);
    crocket_array x = crocket_input(t, "x", (size_t)n);
    crocket_scalar own = crocket_field(chain, x), other = crocket_mul(own, own);
    crocket_take(CROCKET_ALL(other),
                 crocket_cast(crocket_mul(own, crocket_real(t, n)), CROCKET_U32));
    other = crocket_add(own, other);
    crocket_sum_down(chain, CROCKET_ALL(other));
    crocket_sum_up(chain, CROCKET_ALL(other));
    for (int k = 0; k < n; k++) {
        x.at[k] = other;
        crocket_take_item(CROCKET_ALL(x.at[k]), k);
    }
    crocket_output(t, "y", x);
}

START_TEST(lookups_and_sums_serve_domains_of_any_size) {
    static int counts[] = {1, 150, 600};
    static const char *const tiers[] = {"tier=thread", "tier=thread,budget=200",
                                        "tier=split,threads=64", "tier=warp", "tier=block"};
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    trial_list trials = {0};
    for (size_t i = 0; i < COUNT_OF(counts) * COUNT_OF(tiers); i++) {
        int *count = &counts[i / COUNT_OF(tiers)];
        const crocket_kernel *kernel =
            trace_kernel_with(robot, "lookups", trace_lookups, count, tiers[i % COUNT_OF(tiers)]);
        add_trial(&trials, kernel, CROCKET_F32);
        trials.at[trials.count - 1].set.batch = 33;
        ck_assert_uint_lt(strlen(strstr(trials.at[trials.count - 1].source, "void body")),
                          5000 + 1000 * (size_t)*count);
    }
    expect_interpreters_bits(trials);
}
END_TEST

START_TEST(header_functions_give_their_formulations_bits) {
    trial_list trials = {0};
    add_header_trials(&trials, load_robot(robot_path(_i), NULL),
                      _i ? "problems=4,reproducible=yes" : NULL);
    for (uint32_t i = 0; _i && i < trials.count; i++)
        ck_assert_str_eq(trials.at[i].variant.plan->formulation->name,
                         crocket_kernel_tier(trials.at[i].set.kernel, CROCKET_THREAD)->formulation);
    expect_interpreters_bits(trials);
}
END_TEST

START_TEST(the_shim_notices_a_missing_barrier) {
    static const char *const faults[][2] = {{"tier=warp", "__syncwarp(mask);\n"},
                                            {"tier=block,threads=64", "__syncthreads();"},
                                            {"tier=split,threads=128", "meet_other_warps();"}};
    trial_list trials = {0};
    add_trial(&trials,
              make_kernel(load_robot("robots/ur5.urdf", NULL), "rnea_derivatives", faults[_i][0]),
              CROCKET_F32);
    char *source = arena_string(test_memory, trials.at[0].source);
    memset(strstr(strstr(source, "void body("), faults[_i][1]), ' ', strlen(faults[_i][1]));
    trial spoilt = trials.at[0];
    spoilt.source = source;
    PUSH(test_memory, trials, spoilt);
    build_libraries(trials);
    ck_assert_ptr_null(fault_of(trials, 0));
    ck_assert_ptr_nonnull(fault_of(trials, 1));
}
END_TEST

void add_tiers_tests(TCase *to) {
    tcase_add_loop_test(to, every_tier_gives_its_formulations_bits, 0, 6);
    tcase_add_test(to, any_trace_runs_in_any_tier);
    tcase_add_test(to, collision_runs_in_any_tier);
    tcase_add_test(to, control_runs_in_any_tier);
    tcase_add_test(to, a_ball_joint_runs_in_any_tier);
    tcase_add_test(to, inverse_kinematics_runs_in_any_tier);
    tcase_add_test(to, lookups_and_sums_serve_domains_of_any_size);
    tcase_add_loop_test(to, header_functions_give_their_formulations_bits, 0, 2);
    tcase_add_loop_test(to, the_shim_notices_a_missing_barrier, 0, 3);
}
