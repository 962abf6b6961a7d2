/* The candidates, the search and the evaluation, on the stand-ins of fake_cuda/. */
#include "suites.h"

#include "tune/search.h"

#include <stdlib.h>

/* Four candidates, which differ in their block size. */
#define FEW "tier=block,max-registers=64"
#define FEW_OPTIONS " robots/ur5.urdf rnea --tier block --max-registers 64 "

static const crocket_kernel *ur5_kernel(const char *algorithm, const char *settings) {
    return make_kernel(load_robot("robots/ur5.urdf", NULL), algorithm, settings);
}

/* The addresses lead nowhere, so tuning cannot touch them unnoticed. */
static crocket_status tune(const crocket_kernel *kernel, const crocket_run_options *options,
                           size_t batch, const crocket_tuning **tuning) {
    crocket_buffer nowhere = crocket_in_rows((void *)16, 6); /* NOLINT(performance-no-int-to-ptr) */
    return crocket_kernel_prepare(kernel, options, batch,
                                  (crocket_buffer[]){nowhere, nowhere, nowhere, nowhere}, tuning);
}

static const crocket_candidate *with_threads(const crocket_tuning *tuning, int threads) {
    const crocket_candidate *found;
    for (int i = 0; (found = crocket_tuning_candidate(tuning, i)) && found->threads != threads;)
        i++;
    ck_assert_ptr_nonnull(found);
    return found;
}

START_TEST(candidates_vary_every_setting_that_is_not_fixed) {
    const crocket_robot *humanoid = load_robot("robots/humanoid.urdf", NULL);
    candidate_list all = candidates_for(make_kernel(humanoid, "rnea_derivatives", NULL),
                                        CROCKET_F32, 4096, CROCKET_ROWS, 227 << 10);
    text seen = text_new(test_memory);
    for (const candidate *c = all.at; c < all.at + all.count; c++) {
        const char *line =
            arena_printf(test_memory, " %s ", describe_choice(test_memory, &c->info));
        ck_assert_msg(!strstr(seen.chars, line), "twice:%s", line);
        text_add(&seen, line);
    }
    static const char *const parts[] = {"tier=thread", "tier=split",        "tier=warp",
                                        "tier=block",  "threads=256",       "problems=4",
                                        "budget=2000", "max-registers=128", "staging=compact"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        EXPECT_CONTAINS(seen.chars, parts[i]);

    const char *fixed =
        "tier=thread,threads=96,staging=compact,budget=500,max-registers=72,formulation=world";
    all = candidates_for(make_kernel(humanoid, "crba", fixed), CROCKET_F32, 4096, CROCKET_ROWS,
                         227 << 10);
    ck_assert_uint_eq(all.count, 1);
    ck_assert_str_eq(
        describe_choice(test_memory, &all.at->info),
        "tier=thread,formulation=world,threads=96,staging=compact,budget=500,max-registers=72");
}
END_TEST

static int usual_bundle(const char *algorithm, const char *settings, crocket_type precision,
                        crocket_layout layout) {
    return candidates_for(ur5_kernel(algorithm, settings), precision, 1024, layout, 0)
        .at->info.problems;
}

START_TEST(problems_are_bundled_only_where_that_is_possible) {
    ck_assert_int_eq(usual_bundle("crba", "tier=thread,problems=4", CROCKET_F32, CROCKET_COLUMNS),
                     4);
    ck_assert_int_eq(usual_bundle("crba", "tier=thread,problems=4", CROCKET_F64, CROCKET_COLUMNS),
                     2);
    ck_assert_int_eq(usual_bundle("crba", "tier=thread,problems=4", CROCKET_F32, CROCKET_ROWS), 1);
    ck_assert_int_eq(usual_bundle("frame_poses", "tier=thread,problems=4,rotation=quaternion",
                                  CROCKET_F32, CROCKET_COLUMNS),
                     1);
}
END_TEST

/* A GPU on which each value of each setting departs from the cost model by up to 20%. */
static double invented_time(const candidate *c, uint64_t seed) {
    const crocket_candidate *own = &c->info;
    int settings[] = {0, own->threads, own->problems, own->budget, own->max_registers};
    double time = c->estimate;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        uint64_t state =
            hash_string(hash_word(hash_word(hash_word(seed, own->tier), i), (uint64_t)settings[i]),
                        own->staging);
        time *= random_between(&state, 0.8, 1.2);
    }
    return time;
}

START_TEST(the_search_finds_nearly_the_best_among_a_part_of_the_candidates) {
    static const size_t batches[] = {1, 2000, 1 << 20};
    const crocket_kernel *kernel =
        make_kernel(load_robot("robots/quadruped.urdf", NULL), "crba", NULL);
    candidate_list all = candidates_for(kernel, CROCKET_F32, batches[_i], CROCKET_ROWS, 227 << 10);
    int near = 0, seeds = 40;
    for (int seed = 0; seed < seeds; seed++) {
        search s = search_new(test_memory, all, SEARCH_GUIDED);
        for (int next; (next = search_next(&s, false)) >= 0; search_note(&s, (uint32_t)next)) {
            all.at[next].info.verdict = CROCKET_TIMED;
            all.at[next].info.microseconds = invented_time(&all.at[next], (uint64_t)seed);
        }
        double best = INFINITY;
        for (uint32_t i = 0; i < all.count; i++)
            best = fmin(best, invented_time(&all.at[i], (uint64_t)seed));
        near += all.at[s.best].info.microseconds <= 1.1 * best;
        ck_assert_uint_lt(s.started, all.count * 2 / 3);
    }
    ck_assert_int_ge(near, seeds * 9 / 10);
}
END_TEST

START_TEST(a_candidate_that_compiles_quickly_backs_up_one_that_does_not) {
    const crocket_kernel *kernel =
        make_kernel(parse_robot(chain_urdf(30, "revolute"), NULL), "rnea_derivatives", NULL);
    candidate_list all = candidates_for(kernel, CROCKET_F32, 1 << 20, CROCKET_COLUMNS, 227 << 10);
    search s = search_new(test_memory, all, SEARCH_GUIDED);
    ck_assert_uint_gt(all.at[search_next(&s, true)].plan->formulation->order->stage_count, 1);
    ck_assert_int_ge(all.at[search_next(&s, true)].info.tier, CROCKET_WARP);
    ck_assert_int_eq(search_next(&s, true), -1);
}
END_TEST

/* Those that a search starts before any has a time. */
static bool *favourites_among(candidate_list all) {
    bool *is_started = NEW(test_memory, bool, all.count);
    search s = search_new(test_memory, all, SEARCH_GUIDED);
    for (int next; (next = search_next(&s, false)) >= 0;)
        is_started[next] = true;
    return is_started;
}

START_TEST(a_slow_compilation_starts_only_if_it_may_well_win) {
    const crocket_kernel *kernel =
        make_kernel(load_floating("robots/humanoid.urdf"), "aba_derivatives", NULL);
    candidate_list all = candidates_for(kernel, CROCKET_F32, 1 << 20, CROCKET_ROWS, 227 << 10);
    uint32_t unrolled = 0;
    while (all.at[unrolled].info.tier != CROCKET_THREAD)
        unrolled++;
    all.at[unrolled].estimate = 2 * all.at[0].estimate;
    ck_assert(!favourites_among(all)[unrolled]);
    all.at[unrolled].estimate = all.at[0].estimate;
    ck_assert(favourites_among(all)[unrolled]);
}
END_TEST

START_TEST(each_packing_of_a_warp_is_tried_where_the_model_cannot_choose) {
    candidate_list all = candidates_for(ur5_kernel("ik_solve", "frame=tool0"), CROCKET_F32, 16384,
                                        CROCKET_ROWS, 227 << 10);
    const bool *is_started = favourites_among(all);
    int packings = 0;
    for (uint32_t i = 0; i < all.count; i++)
        packings |=
            is_started[i] && all.at[i].info.tier == CROCKET_WARP ? all.at[i].info.problems : 0;
    ck_assert_int_eq(packings & 15, 1 | 2 | 4 | 8);
}
END_TEST

static bool note_progress(const crocket_progress *progress, void *log) {
    ck_assert(progress->finished <= progress->planned);
    text_printf(log, "%s %d/%d%s\n", progress->name, progress->finished, progress->planned,
                progress->is_done ? " done" : "");
    return true;
}

START_TEST(the_fastest_wins_and_other_ranges_reuse_the_binaries) {
    use_test_gpu();
    text log = text_new(test_memory);
    crocket_run_options options = gpu_options(CROCKET_TUNE_ONCE, &log);
    options.progress = note_progress;
    options.tune_seconds = 300; /* so that a busy machine tries them all too */
    const crocket_kernel *kernel = ur5_kernel("rnea", FEW);
    const crocket_tuning *first, *same, *other;
    EXPECT_OK(tune(kernel, &options, 2, &first));
    ck_assert_int_eq(crocket_tuning_candidate(first, 0)->threads, FAKE_FASTEST_THREADS);
    ck_assert_double_eq_tol(crocket_tuning_candidate(first, 0)->microseconds, 1, 0.01);
    EXPECT_CONTAINS(log.chars, "rnea 1/");
    EXPECT_CONTAINS(log.chars, "rnea 4/4 done\n");
    ck_assert_str_eq(shell_ok("sort -u $T/compilations | wc -l"), "4\n"); /* a process each */

    EXPECT_OK(tune(kernel, &options, 32, &same));
    EXPECT_OK(tune(kernel, &options, 33, &other));
    ck_assert(same == first && other != first);
    ck_assert(crocket_tuning_describe(other)->least_batch == 33 &&
              crocket_tuning_describe(other)->most_batch == 128);
    ck_assert_int_eq(count_compilations(), 4);
}
END_TEST

START_TEST(a_wrong_or_crashing_candidate_is_rejected_and_reported) {
    use_test_gpu();
    setenv("FAKE_NVRTC_SPOIL", "__launch_bounds__(128,", 1);
    setenv("FAKE_NVRTC_CRASH", "__launch_bounds__(256,", 1);
    text warnings = text_new(test_memory);
    crocket_run_options options = gpu_options(CROCKET_TUNE_EVERYTHING, &warnings);
    const crocket_tuning *tuning;
    EXPECT_OK(tune(ur5_kernel("rnea", FEW), &options, 2, &tuning));
    ck_assert_int_eq(crocket_tuning_candidate(tuning, 0)->threads, 64);
    ck_assert_int_eq(with_threads(tuning, 128)->verdict, CROCKET_WRONG);
    ck_assert_int_eq(with_threads(tuning, 256)->verdict, CROCKET_FAILED);
    EXPECT_CONTAINS(warnings.chars,
                    "threads=128,max-registers=64 is rejected: the GPU's answer is wrong");
    EXPECT_CONTAINS(
        warnings.chars,
        "threads=256,max-registers=64 is rejected: crocket-compile ended without an answer");
}
END_TEST

START_TEST(with_no_right_candidate_the_launch_fails) {
    use_test_gpu();
    setenv("FAKE_NVRTC_SPOIL", "", 1);
    crocket_run_options options = gpu_options(CROCKET_TUNE_NEVER, NULL);
    ck_assert_int_eq(tune(ur5_kernel("rnea", FEW), &options, 2, NULL), CROCKET_CUDA_FAILED);
    EXPECT_CONTAINS(crocket_last_error(), "no candidate for rnea works: the GPU's answer is wrong");
    ck_assert_int_eq(tune(ur5_kernel("rnea", "nvrtc-flags=nonsense"), &options, 2, NULL),
                     CROCKET_CUDA_FAILED);
    EXPECT_CONTAINS(crocket_last_error(), "NVRTC_ERROR_COMPILATION");
    EXPECT_CONTAINS(shell_ok("crocket cache list"), "0 tuning records");
}
END_TEST

START_TEST(the_budget_stops_a_compiler_that_would_take_too_long) {
    use_test_gpu();
    setenv("FAKE_NVRTC_STALL", "__launch_bounds__(128,", 1);
    crocket_run_options options = gpu_options(CROCKET_TUNE_EVERYTHING, NULL);
    options.tune_seconds = 5;
    const crocket_tuning *tuning;
    EXPECT_OK(tune(ur5_kernel("rnea", FEW), &options, 2, &tuning));
    ck_assert_int_eq(crocket_tuning_candidate(tuning, 0)->threads, 64);
    ck_assert_int_eq(with_threads(tuning, 128)->verdict, CROCKET_UNFINISHED);
    ck_assert_str_eq(
        shell_ok("for id in $(cat $T/compilations); do test ! -e /proc/$id || echo $id; done"), "");
}
END_TEST

static bool cancel(const crocket_progress *progress, void *context) {
    (void)progress, (void)context;
    return false;
}

/* On a new handle, as in a new process. */
static crocket_tuning_info tuned_anew(const crocket_run_options *options) {
    const crocket_tuning *tuning;
    EXPECT_OK(tune(ur5_kernel("rnea", FEW), options, 2, &tuning));
    return *crocket_tuning_describe(tuning);
}

START_TEST(a_tuning_that_was_cut_short_is_done_again_with_more_time) {
    use_test_gpu();
    crocket_run_options hasty = gpu_options(CROCKET_TUNE_ONCE, NULL), patient = hasty;
    hasty.tune_seconds = _i ? 0 : 1e-9;
    hasty.progress = _i ? cancel : NULL;
    patient.tune_seconds = 500;
    ck_assert_int_eq(tuned_anew(&hasty).candidate_count, 1);
    ck_assert_int_eq(tuned_anew(&hasty).is_from_cache, !_i);
    ck_assert_int_gt(tuned_anew(&patient).candidate_count, 1);
    ck_assert(tuned_anew(&patient).is_from_cache);
}
END_TEST

START_TEST(a_failed_candidate_gets_one_more_chance) {
    use_test_gpu();
    setenv("FAKE_NVRTC_CRASH", "__launch_bounds__(128,", 1);
    crocket_run_options options = gpu_options(CROCKET_TUNE_ONCE, NULL);
    options.tune_seconds = 500;
    for (int run = 0; run < 3; run++)
        ck_assert_int_eq(tuned_anew(&options).is_from_cache, run == 2);
}
END_TEST

START_TEST(an_untimed_choice_gives_way_to_a_tuning) {
    use_test_gpu();
    const crocket_kernel *kernel = ur5_kernel("rnea", FEW);
    static const crocket_tune_mode modes[] = {CROCKET_TUNE_NEVER, CROCKET_TUNE_ONCE,
                                              CROCKET_TUNE_NEVER};
    for (int i = 0; i < 3; i++) {
        crocket_run_options options = gpu_options(modes[i], NULL);
        const crocket_tuning *tuning;
        EXPECT_OK(tune(kernel, &options, 2, &tuning));
        ck_assert_int_eq(crocket_tuning_candidate(tuning, 0)->verdict,
                         i ? CROCKET_TIMED : CROCKET_CHECKED);
    }
}
END_TEST

START_TEST(tuning_can_be_switched_off) {
    use_test_gpu();
    EXPECT_CONTAINS(shell(_i ? "CROCKET_TUNE=off crocket tune" FEW_OPTIONS "--batch 2"
                             : "crocket tune" FEW_OPTIONS "--batch 2 --tune never")
                        .out,
                    "   checked  block ");
    ck_assert_int_eq(count_compilations(), 1);
    EXPECT_CONTAINS(shell("CROCKET_TUNE=soon crocket tune" FEW_OPTIONS "--batch 2").err,
                    "CROCKET_TUNE is \"off\" or");
}
END_TEST

START_TEST(without_a_working_helper_the_library_compiles_alone) {
    use_test_gpu();
    if (_i)
        shell_ok("ln -s /bin/false $T/crocket-compile");
    outcome alone =
        shell("cp $(command -v crocket) $T && PATH=/usr/bin:/bin $T/crocket tune" FEW_OPTIONS
              "--batch 2");
    if (!_i)
        EXPECT_CONTAINS(alone.err, "compiled one at a time");
    EXPECT_CONTAINS(alone.out, "      1.00  block  parallel    none        128 ");
    ck_assert_str_eq(shell_ok("sort -u $T/compilations | wc -l"), "1\n");
}
END_TEST

START_TEST(the_command_shows_a_bar_and_a_table_and_the_header_takes_the_winner) {
    use_test_gpu();
    outcome tuned = shell("crocket tune" FEW_OPTIONS "--batch 40 --tune everything");
    EXPECT_CONTAINS(tuned.err, "rnea [########################] 4/4");
    EXPECT_CONTAINS(
        tuned.out,
        "rnea on Fake GPU, timed at 40 problems, for batches of 33 to 128\n4 candidates tried");
    EXPECT_CONTAINS(shell_ok("crocket tune" FEW_OPTIONS "--batch 41 --json"),
                    "\"from_cache\":\ttrue");
    EXPECT_CONTAINS(shell_ok("crocket bench" FEW_OPTIONS "--batch 99"), "1.00 us for 99 problems");

    const char *generate =
        "crocket-gen robots/ur5.urdf --alg rnea --tier block --max-registers 64 -o -";
    outcome untuned = shell(generate);
    EXPECT_CONTAINS(untuned.out, "rnea_block_threads = 64;");
    EXPECT_CONTAINS(untuned.err, "--max-registers has no effect on a header without --tuned");
    const char *header = shell_ok(arena_printf(test_memory, "%s --tuned --tune again", generate));
    EXPECT_CONTAINS(header, "rnea_block_threads = 128;");
    EXPECT_CONTAINS(
        header,
        "fastest for 40 problems on \"Fake GPU\": tier=block,formulation=parallel,threads=128");
    EXPECT_CONTAINS(shell_ok(arena_printf(test_memory, "%s --tuned --batch 3", generate)),
                    "fastest for 3 problems");
    ck_assert_int_eq(count_compilations(), 4);
}
END_TEST

void add_tuning_tests(TCase *to) {
    tcase_add_test(to, candidates_vary_every_setting_that_is_not_fixed);
    tcase_add_test(to, problems_are_bundled_only_where_that_is_possible);
    tcase_add_loop_test(to, the_search_finds_nearly_the_best_among_a_part_of_the_candidates, 0, 3);
    tcase_add_test(to, a_candidate_that_compiles_quickly_backs_up_one_that_does_not);
    tcase_add_test(to, a_slow_compilation_starts_only_if_it_may_well_win);
    tcase_add_test(to, each_packing_of_a_warp_is_tried_where_the_model_cannot_choose);
    tcase_add_test(to, the_fastest_wins_and_other_ranges_reuse_the_binaries);
    tcase_add_test(to, a_wrong_or_crashing_candidate_is_rejected_and_reported);
    tcase_add_test(to, with_no_right_candidate_the_launch_fails);
    tcase_add_test(to, the_budget_stops_a_compiler_that_would_take_too_long);
    tcase_add_loop_test(to, tuning_can_be_switched_off, 0, 2);
    tcase_add_loop_test(to, without_a_working_helper_the_library_compiles_alone, 0, 2);
    tcase_add_loop_test(to, a_tuning_that_was_cut_short_is_done_again_with_more_time, 0, 2);
    tcase_add_test(to, a_failed_candidate_gets_one_more_chance);
    tcase_add_test(to, an_untimed_choice_gives_way_to_a_tuning);
    tcase_add_test(to, the_command_shows_a_bar_and_a_table_and_the_header_takes_the_winner);
}
