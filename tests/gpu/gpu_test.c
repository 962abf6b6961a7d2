/* The thread tier and the commands on a GPU, against the interpreter, bit for bit. */
#include "gpu_tests.h"

#include <stdio.h>
#include <stdlib.h>

#define NVCC_FOR_THIS_GPU "\"$NVCC\" -std=c++17 -O2 -arch=native -Xcompiler -ffp-contract=off -I$T "

typedef struct {
    const char *label;
    problems set;
    crocket_type precision;
    crocket_layout layout;

} api_run;

static VECTOR(api_run) runs;

static void add_runs(const char *label, const crocket_kernel **kernels, size_t batch,
                     crocket_type precision, crocket_layout layout) {
    for (; *kernels; kernels++)
        PUSH(test_memory, runs,
             (api_run){label, random_problems(*kernels, batch, runs.count), precision, layout});
}

/* A rejected candidate must not go unnoticed because the next one serves. */
static void note_warning(const char *warning, void *message) {
    snprintf(message, MAX_MESSAGE, "%.1000s", warning);
}

static void check_run(uint32_t index, char *message) {
    const api_run *t = &runs.at[index];
    arena *memory = arena_create();
    problems results[2];
    const char *fault = NULL;
    for (int on_gpu = 0; on_gpu < 2; on_gpu++) {
        crocket_run_options options = {sizeof options,         on_gpu ? CROCKET_CUDA : CROCKET_CPU,
                                       t->precision,           .tune = CROCKET_TUNE_NEVER,
                                       .tune_seconds = 300,    .warn = note_warning,
                                       .warn_context = message};
        crocket_buffer *buffers = to_buffers(memory, &t->set, t->precision, t->layout);
        if (crocket_kernel_run(t->set.kernel, &options, t->set.batch, buffers) != CROCKET_OK)
            fault = crocket_last_error();
        results[on_gpu] = from_buffers(memory, &t->set, t->precision, buffers);
    }
    fault = fault ? fault : first_difference(memory, &results[1], &results[0]);
    if (fault)
        snprintf(message, MAX_MESSAGE, "%.400s, run %u: %.1000s", t->label, index, fault);
    arena_destroy(memory);
}

START_TEST(every_algorithm_equals_the_interpreter) {
    for (int r = 0; r < robot_count(); r++) {
        const crocket_robot *robot = load_robot(robot_path(r), NULL);
        add_runs(robot_path(r), every_kernel(robot, "tier=thread,nvrtc-flags=--ptxas-options=-O3"),
                 333, CROCKET_F32, CROCKET_COLUMNS);
        add_runs(robot_path(r), every_kernel(robot, "tier=thread,nvrtc-flags=--ptxas-options=-O0"),
                 333, CROCKET_F32, CROCKET_COLUMNS);
        add_runs(robot_path(r), every_kernel(robot, "tier=thread"), 65, CROCKET_F64, CROCKET_ROWS);
    }
    expect_all_to_pass(runs.count, check_run, true);
}
END_TEST

START_TEST(every_variant_equals_the_interpreter) {
    const crocket_robot *tree = parse_robot(random_urdf(5, 8, true), NULL);
    const crocket_robot *arm = parse_robot(chain_urdf(5, "continuous"), NULL);
    for (crocket_type type = CROCKET_F32; type <= CROCKET_F64; type++) {
        add_runs("bundles", every_kernel(tree, "tier=thread,problems=4"), 1000, type,
                 CROCKET_COLUMNS);
        add_runs("staged bundles", every_kernel(tree, "tier=thread,problems=2,budget=150"), 130,
                 type, CROCKET_COLUMNS);
        add_runs("one problem", every_kernel(tree, "tier=thread,threads=1024,max-registers=32"), 1,
                 type, CROCKET_ROWS);
        add_runs("loops", sample_kernels(arm, "tier=thread"), 97, type, CROCKET_ROWS);
        add_runs("staged loops", sample_kernels(arm, "tier=thread,budget=24"), 97, type,
                 CROCKET_COLUMNS);
    }
    expect_all_to_pass(runs.count, check_run, true);
}
END_TEST

START_TEST(the_cuda_examples_agree_with_the_host) {
    static const char *const names[] = {"in_your_kernel", "one_block_per_robot",
                                        "moving_obstacles"};
    write_example_headers();
    shell_ok(
        arena_printf(test_memory, NVCC_FOR_THIS_GPU "examples/%s.cu -o $T/example", names[_i]));
    EXPECT_CONTAINS(shell_ok("$T/example"), "\n0 of the values checked on the host differ");
}
END_TEST

START_TEST(blocks_may_have_any_shape_but_only_one_size) {
    shell_ok("crocket-gen robots/ur5.urdf --alg crba:reproducible -o $T/ur5.cuh");
    shell_ok(NVCC_FOR_THIS_GPU "tests/programs/strided_blocks.cu -o $T/blocks");
    ck_assert_str_eq(shell_ok("$T/blocks"), "cudaSuccess\n0 differ\n");
    EXPECT_CONTAINS(shell_ok("$T/blocks wrong-size 2>/dev/null"), "cudaErrorAssert");
}
END_TEST

START_TEST(the_runtime_examples_run_on_the_gpu) {
    shell_ok("build=$(dirname $(command -v crocket))\n"
             "for name in gravity_torques graph_capture sampling_mpc; do\n"
             "  \"$NVCC\" -Iinclude examples/$name.c -L$build -lcrocket -o $T/$name "
             "-Xlinker -rpath,$build,--allow-shlib-undefined || exit\ndone");
    EXPECT_CONTAINS(shell_ok("CROCKET_TUNE=off $T/sampling_mpc"), "reached the goal");
    EXPECT_CONTAINS(shell_ok("$T/gravity_torques robots/ur5.urdf"),
                    "shoulder: -36.26 and -53.80 N m");
    EXPECT_CONTAINS(shell_ok("$T/graph_capture robots/ur5.urdf"), "from a graph on the GPU");
}
END_TEST

START_TEST(the_commands_use_the_gpu) {
    scratch_file("q.json", "{\"q\": [[1,2,3,4,5,6], [0,1,0,1,0,1], [3,2,1,0,1,2]]}");
    const char *eval = "crocket eval robots/ur5.urdf crba --input $T/q.json --dtype f32";
    ck_assert_str_eq(shell_ok(arena_printf(test_memory, "%s --backend cuda", eval)),
                     shell_ok(eval));
    EXPECT_CONTAINS(
        shell_ok("crocket bench robots/ur5.urdf rnea --batch 2 --input $T/q.json --json"),
        "\"microseconds\"");

    /* A kernel that is not the interpreter's must fail its benchmark. */
    outcome wrong =
        shell("crocket bench robots/ur5.urdf rnea --batch 99 --nvrtc-flags=-D__fadd_rn=__fadd_ru");
    EXPECT_CONTAINS(wrong.err, "answer is wrong");
    EXPECT_CONTAINS(shell("crocket bench robots/ur5.urdf rnea --batch 1 --device 999").err,
                    "no CUDA device 999");
    EXPECT_CONTAINS(
        shell("CROCKET_NVRTC=$T/absent.so crocket bench robots/ur5.urdf aba --batch 1").err,
        "NVRTC is missing");
}
END_TEST

int main(void) {
    const char *nvcc = getenv("NVCC"), *no_nvcc = nvcc && *nvcc ? NULL : "nvcc is missing";
    Suite *suite = suite_create("crocket on a GPU");
    tcase_add_test(new_case(suite, "algorithms"), every_algorithm_equals_the_interpreter);
    tcase_add_test(new_case(suite, "variants"), every_variant_equals_the_interpreter);
    TCase *programs = new_case(suite, "programs");
    add_or_skip(programs, the_cuda_examples_agree_with_the_host, 3, no_nvcc);
    add_or_skip(programs, blocks_may_have_any_shape_but_only_one_size, 1, no_nvcc);
    add_or_skip(programs, the_runtime_examples_run_on_the_gpu, 1, no_nvcc);
    tcase_add_test(programs, the_commands_use_the_gpu);
    add_gpu_tier_cases(suite);
    is_on_real_gpu = true;
    add_launch_tests(new_case(suite, "launch"));
    add_threads_tests(new_case(suite, "threads"));
    add_cache_tests(new_case(suite, "cache"));
    add_collision_tests(new_case(suite, "collision"));
    add_edges_tests(new_case(suite, "edges"));
    add_held_tests(new_case(suite, "held"));
    add_scratch_tests(new_case(suite, "scratch"));
    add_camera_launch_tests(new_case(suite, "camera"));
    add_worlds_tests(new_case(suite, "worlds"));
    add_plan_path_tests(new_case(suite, "plan_path"));
    add_timing_tests(new_case(suite, "timing"));
    add_plan_motion_tests(new_case(suite, "plan_motion"));
    add_follow_line_tests(new_case(suite, "follow_line"));
    add_simulate_tests(new_case(suite, "simulate"));
    add_large_tests(new_case(suite, "large"));
    return run_suite(suite, false);
}
