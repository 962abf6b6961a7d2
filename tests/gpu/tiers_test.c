/* Every tier and group size on a GPU: the trials that ../backend/tiers_test.c runs on the shim. */
#include "gpu_tests.h"

#include "backend/driver/gpu_kernel.h"
#include "helpers/juggler.h"
#include "helpers/limb_traces.h"
#include "helpers/maze.h"
#include "helpers/shape_pairs.h"
#include "helpers/teams.h"
#include "solvers/solvers.h"
#include "tune/binaries.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static trial_list trials;
static size_t largest_batch = SIZE_MAX;

typedef struct {
    const gpu *device;
    gpu_kernel compiled;
    crocket_type precision;
} loaded_kernel;

static const char *run_on_gpu(void *context, const problems *set, const crocket_buffer *buffers) {
    const loaded_kernel *kernel = context;
    device_buffer ports[MAX_PORTS] = {0};
    size_t bytes[MAX_PORTS] = {0};
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(set->kernel, p)); p++) {
        bytes[p] = row_count(set, port) * port->width *
                   ir_type_size(ir_resolve(port->type, kernel->precision));
        ports[p] = (device_buffer){gpu_upload(kernel->device, buffers[p].data, bytes[p]), 0,
                                   port->kind <= CROCKET_OUTPUT ? (unsigned)port->width : 0, 1};
        if (port->kind == CROCKET_TABLE)
            ports[p].rows = gpu_upload(kernel->device, buffers[p].rows, sizeof(uint32_t));
    }
    gpu_launch(&kernel->compiled, kernel->device->stream, set->batch, ports,
               gpu_allocate_scratch(kernel->device, kernel->compiled.scratch_bytes, set->batch));
    for (int p = 0; (port = crocket_kernel_port(set->kernel, p)); p++)
        if (port->kind == CROCKET_OUTPUT)
            gpu_download(kernel->device, buffers[p].data, ports[p].data, bytes[p]);
    return NULL;
}

/* Compiling is most of the work, so the binaries stay in the build folder from run to run. */
static cubin compiled_trial(arena *memory, const trial *t, int architecture) {
    const char *build = getenv("CROCKET_BUILD");
    setenv("CROCKET_CACHE_DIR", arena_printf(memory, "%s/test-binaries", build ? build : "build"),
           1);
    cache store = cache_open(memory, (warning_sink){0});
    cache_choose_compiler(&store, architecture);
    text source = text_new(memory);
    text_printf(&source, "%s%s", t->header ? t->header : "", t->source);
    digest key = binary_key(source, architecture, NULL);
    cubin binary = load_binary(&store, key);
    if (!binary.bytes)
        save_binary(&store, key, binary = compile_cubin(memory, source.chars, architecture, NULL));
    return binary;
}

static void check_on_gpu(uint32_t index, char *message) {
    const trial *t = &trials.at[index];
    job work;
    if (setjmp(*job_begin(&work))) {
        snprintf(message, MAX_MESSAGE, "%.400s: %.1000s", t->label, error_message());
        job_fail();
        return;
    }
    loaded_kernel kernel = {gpu_open(work.scratch, NULL, NULL), .precision = t->variant.precision};
    kernel.compiled = gpu_load(work.scratch, kernel.device, &t->variant,
                               compiled_trial(work.scratch, t, kernel.device->architecture));
    const char *fault = NULL;
    for (const size_t *batch = trial_batches; *batch && !fault; batch++)
        if (*batch <= largest_batch && *batch <= t->set.batch)
            fault = check_batch(work.scratch, t, *batch, run_on_gpu, &kernel);
    snprintf(message, MAX_MESSAGE, "%.1500s", fault ? fault : "");
    job_finish();
}

START_TEST(every_tier_gives_its_formulations_bits) {
    add_trace_trials(&trials, 22);
    add_team_trials(&trials, false, 1);
    add_random_solver_trials(&trials, 0, 108);
    add_collision_trials(&trials, 1);
    add_ik_trials(&trials, 1);
    add_control_trials(&trials, 3);
    add_limb_trials(&trials, 1);
    add_second_order_trials(&trials, 1);
    add_header_trials(&trials, load_robot("robots/ur5.urdf", NULL), "problems=4,reproducible=yes");
    add_algorithm_trials(&trials, parse_robot(random_urdf(8, 5, true), NULL), 3);
    add_algorithm_trials(&trials, parse_robot(random_urdf(6, 12, false), NULL), 7);
    add_algorithm_trials(&trials, parse_robot(bush_urdf(), NULL), 13);
    for (int r = 0; r < robot_count(); r++)
        add_algorithm_trials(&trials, load_robot(robot_path(r), NULL), 29);
    expect_all_to_pass(trials.count, check_on_gpu, true);
}
END_TEST

/* Few enough kernels to run under compute-sanitizer, with a partly filled last block. */
START_TEST(a_sample_gives_its_formulations_bits) {
    add_header_trials(&trials, load_robot("robots/panda.urdf", NULL), NULL);
    add_algorithm_trials(&trials, parse_robot(random_urdf(6, 12, true), NULL), 13);
    const crocket_robot *tree = parse_robot(random_urdf(3, 11, false), NULL);
    for (unsigned v = 0; tier_variants[v]; v++)
        add_trial(&trials, random_kernel(tree, v, tier_variants[v]), CROCKET_F32);
    const crocket_robot *humanoid = load_robot("robots/humanoid.urdf", NULL);
    add_trial(&trials, make_kernel(humanoid, "rnea_derivatives", "tier=warp"), CROCKET_F32);
    add_trial(&trials, make_kernel(humanoid, "rnea_derivatives", "tier=block"), CROCKET_F32);
    add_trial(&trials, make_kernel(humanoid, "rnea", "tier=split"), CROCKET_F32);
    const crocket_robot *bush = parse_robot(bush_urdf(), NULL);
    add_trial(&trials, make_kernel(bush, "aba", "tier=warp"), CROCKET_F32);
    add_trial(&trials, make_kernel(bush, "aba", "tier=block"), CROCKET_F32);
    add_collision_trials(&trials, 6);
    add_ik_trials(&trials, 4);
    add_control_trials(&trials, 12);
    add_limb_trials(&trials, 4);
    add_team_trials(&trials, false, 5);
    add_random_solver_trials(&trials, 0, 18);
    largest_batch = 33;
    expect_all_to_pass(trials.count, check_on_gpu, false);
}
END_TEST

START_TEST(the_solvers_give_the_interpreters_bits_at_full_size) {
    add_team_trials(&trials, true, 1);
    expect_all_to_pass(trials.count, check_on_gpu, true);
}
END_TEST

/* For racecheck, which sees only shared memory: each solver on a warp and on a large block. Its
 * time grows with the square of the tree's size, so the tree is smaller. */
START_TEST(a_sample_of_the_solvers_gives_those_bits) {
    trial_list all = {0};
    full_tree.nodes = 512;
    add_team_trials(&all, true, 1);
    for (const trial *t = all.at; t < all.at + all.count; t++) {
        unsigned lanes = t->variant.plan->team ? t->variant.plan->team->lanes : 0;
        if (t->variant.precision == CROCKET_F32 && (lanes == 16 || lanes == 32 || lanes == 256))
            PUSH(test_memory, trials, *t);
    }
    ck_assert_uint_eq(trials.count, 6);
    expect_all_to_pass(trials.count, check_on_gpu, false);
}
END_TEST

START_TEST(the_planners_give_the_interpreters_bits_in_every_tier) {
    for (unsigned v = 0; tier_variants[v]; v++) {
        add_planning_trial(&trials, "plan_path", tier_variants[v],
                           v % 2 ? CROCKET_F64 : CROCKET_F32, 33);
        add_planning_trial(&trials, "plan_motion", tier_variants[v],
                           v % 2 ? CROCKET_F32 : CROCKET_F64, 33);
    }
    expect_all_to_pass(trials.count, check_on_gpu, true);
}
END_TEST

START_TEST(a_sample_of_the_planners_gives_those_bits) {
    static const char *const teams[] = {"tier=block,threads=256", "tier=block,threads=64",
                                        "tier=warp"};
    for (size_t i = 0; i < 2 * COUNT_OF(teams); i++)
        add_planning_trial(&trials, i % 2 ? "plan_motion" : "plan_path", teams[i / 2], CROCKET_F32,
                           1);
    expect_all_to_pass(trials.count, check_on_gpu, false);
}
END_TEST

START_TEST(the_simulator_gives_the_interpreters_bits_in_every_tier) {
    for (unsigned v = 0; tier_variants[v]; v++)
        add_simulation_trial(&trials, tier_variants[v], v % 3 == 2 ? CROCKET_F64 : CROCKET_F32);
    add_simulation_trial(&trials, "tier=split,threads=128,problems=2", CROCKET_F32);
    add_collider_trial(&trials, "tier=thread", CROCKET_F32);
    add_collider_trial(&trials, "tier=warp", CROCKET_F64);
    add_shared_loop_trials(&trials, 48);
    expect_all_to_pass(trials.count, check_on_gpu, true);
}
END_TEST

START_TEST(a_sample_of_the_simulator_gives_those_bits) {
    static const char *const variants[] = {"tier=block,threads=64", "tier=warp,problems=4",
                                           "tier=split,threads=128,problems=1",
                                           "tier=split,threads=96,problems=2"};
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        add_simulation_trial(&trials, variants[i], CROCKET_F32);
    add_shared_loop_trials(&trials, 4);
    largest_batch = 33;
    expect_all_to_pass(trials.count, check_on_gpu, false);
}
END_TEST

START_TEST(compute_sanitizer_reports_nothing) {
    static const char *const runs[][2] = {
        {"sample", "racecheck"},          {"planner_sample", "racecheck"},
        {"solver_sample", "racecheck"},   {"camera", "racecheck"},
        {"camera", "memcheck"},           {"camera", "initcheck"},
        {"sample", "memcheck"},           {"sample", "synccheck"},
        {"simulator_sample", "racecheck"}};
    const char *report = shell_ok(
        arena_printf(test_memory,
                     "CK_FORK=no CK_RUN_CASE=%s compute-sanitizer --tool %s --error-exitcode 9 "
                     "\"${CROCKET_BUILD:-build}/gpu-tests\" >$T/log 2>&1 || { head -c 1200 $T/log "
                     ">&2; exit 1; }; cat $T/log",
                     runs[_i][0], runs[_i][1]));
    EXPECT_CONTAINS(report, "1 passed, 0 failed");
    EXPECT_CONTAINS(report, strcmp(runs[_i][1], "racecheck") != 0
                                ? "ERROR SUMMARY: 0 errors"
                                : "0 hazards displayed (0 errors, 0 warnings)");
}
END_TEST

void add_gpu_tier_cases(Suite *suite) {
    tcase_add_test(new_case(suite, "tiers"), every_tier_gives_its_formulations_bits);
    tcase_add_test(new_case(suite, "sample"), a_sample_gives_its_formulations_bits);
    tcase_add_test(new_case(suite, "solvers"), the_solvers_give_the_interpreters_bits_at_full_size);

    tcase_add_test(new_case(suite, "solver_sample"), a_sample_of_the_solvers_gives_those_bits);

    tcase_add_test(new_case(suite, "planners"),
                   the_planners_give_the_interpreters_bits_in_every_tier);
    tcase_add_test(new_case(suite, "planner_sample"), a_sample_of_the_planners_gives_those_bits);

    tcase_add_test(new_case(suite, "simulator"),
                   the_simulator_gives_the_interpreters_bits_in_every_tier);
    tcase_add_test(new_case(suite, "simulator_sample"), a_sample_of_the_simulator_gives_those_bits);

    bool has_tool = system("command -v compute-sanitizer >/dev/null") == 0;
    add_or_skip(new_case(suite, "sanitizer"), compute_sanitizer_reports_nothing, 9,
                has_tool ? NULL : "compute-sanitizer is missing");
}
