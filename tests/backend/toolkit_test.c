/* What the CUDA toolkit can prove without a GPU. */
#include "suites.h"

#include "backend/driver/nvrtc_api.h"
#include "camera/mapper.h"
#include "helpers/compiling.h"
#include "runtime/kernel.h"

#include <stdlib.h>

#define NVCC_STRICTLY                                                                              \
    "\"$NVCC\" -std=c++17 -arch=sm_80 -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror -I$T "

/* The algorithms of a small tree with mimic joints, or else the sample traces in stages. */
static const crocket_kernel **kernels_for(int which, const crocket_robot **robot) {
    *robot = parse_robot(which ? chain_urdf(4, "continuous") : random_urdf(2, 5, true), NULL);
    return which ? sample_kernels(*robot, "budget=30") : every_kernel(*robot, NULL);
}

static const char *program_with_header(int which) {
    const crocket_robot *robot;
    const crocket_kernel **kernels = kernels_for(which, &robot);
    return arena_printf(test_memory,
                        "%s%s__global__ void limits(double *out) {\n"
                        "    *out = crocket::robots::tested::upper_limit(threadIdx.x);\n}\n",
                        header_of(robot, kernels), callers_of(kernels, "__global__"));
}

START_TEST(headers_compile_cleanly_under_nvrtc) {
    ck_assert_str_eq(compiled(program_with_header(_i)).log, "");
}
END_TEST

START_TEST(headers_compile_cleanly_under_nvcc) {
    scratch_file("program.cu", program_with_header(_i));
    shell_ok(NVCC_STRICTLY "-c $T/program.cu -o $T/program.o");
}
END_TEST

START_TEST(kernels_compile_cleanly_in_every_variant) {
    const crocket_robot *robot;
    unsigned turn = 0;
    for (const crocket_kernel **kernel = kernels_for(_i, &robot); *kernel; kernel++, turn++) {
        const tier_plan *plan = (*kernel)->program.plans[CROCKET_THREAD];
        kernel_variant variant = {plan, turn % 2 ? CROCKET_F64 : CROCKET_F32, .threads = 64};
        variant.bundle = can_bundle(plan->formulation->order) ? 4 >> turn % 4 : 1;
        variant.packed = variant.bundle == 0 || turn == 2 ? UINT64_MAX : 0;
        variant.bundle += !variant.bundle;
        ck_assert_str_eq(compiled(kernel_source(test_memory, &variant).chars).log, "");
    }
}
END_TEST

START_TEST(a_humanoids_rnea_does_not_spill) {
    const crocket_kernel *kernel =
        make_kernel(load_robot("robots/humanoid.urdf", NULL), "rnea", NULL);
    kernel_variant variant = {kernel->program.plans[CROCKET_THREAD], CROCKET_F32, .threads = 64,
                              .bundle = 1, .max_registers = 128};
    const char *source = kernel_source(test_memory, &variant).chars;
    EXPECT_CONTAINS(compiled_for(90, source, "--ptxas-options=-v").log,
                    " 0 bytes stack frame, 0 bytes spill stores");
}
END_TEST

static const char *empty_kernel(const char *name, const char *bounds) {
    return arena_printf(test_memory, "__global__ void __launch_bounds__(%.*s) %s() {}\n",
                        (int)strcspn(bounds, ")"), bounds, name);
}

/* ptxas warns of a bound that it ignores. */
START_TEST(launch_bounds_hold_on_every_gpu) {
    static const unsigned sizes[] = {8, 32, 64, 96, 256, 384, 1024},
                          caps[] = {16, 40, 64, 128, 255};
    const crocket_kernel *kernel =
        make_kernel(parse_robot(chain_urdf(1, "continuous"), NULL), "crba", NULL);
    const nvrtc_api *nvrtc = find_nvrtc(90);
    for (int a = 0; a < nvrtc->architecture_count; a++) {
        kernel_variant variant = {kernel->program.plans[CROCKET_THREAD], CROCKET_F32, .bundle = 1,
                                  .architecture = nvrtc->architectures[a]};
        text all = text_new(test_memory);
        for (size_t i = 0; i < COUNT_OF(sizes) * COUNT_OF(caps); i++) {
            variant.threads = sizes[i % COUNT_OF(sizes)];
            variant.max_registers = caps[i / COUNT_OF(sizes)];
            const char *head =
                strstr(kernel_source(test_memory, &variant).chars, "__launch_bounds__(");
            text_add(&all,
                     empty_kernel(arena_printf(test_memory, "k%zu", i), strchr(head, '(') + 1));
        }
        const char *log = compiled_for(variant.architecture, all.chars, NULL).log;
        ck_assert_msg(!*log, "sm_%d: %.1000s", variant.architecture, log);
    }
}
END_TEST

START_TEST(a_register_cap_holds_for_small_blocks) {
    const crocket_kernel *kernel =
        make_kernel(load_robot("robots/ur5.urdf", NULL), "rnea_derivatives", NULL);
    kernel_variant variant = {kernel->program.plans[CROCKET_THREAD],
                              CROCKET_F32,
                              .threads = 32,
                              .bundle = 1,
                              .max_registers = 64,
                              .architecture = _i ? 75 : 89};
    const char *source = kernel_source(test_memory, &variant).chars;
    EXPECT_CONTAINS(compiled_for(variant.architecture, source, "--ptxas-options=-v").log,
                    "Used 64 registers");
}
END_TEST

START_TEST(the_cuda_examples_compile) {
    write_example_headers();
    shell_ok(NVCC_STRICTLY "-c examples/in_your_kernel.cu -o $T/example.o");
    shell_ok(NVCC_STRICTLY "-c examples/moving_obstacles.cu -o $T/example.o");
    shell_ok(NVCC_STRICTLY "-c examples/one_block_per_robot.cu -o $T/example.o");
}
END_TEST

START_TEST(our_declarations_are_nvidias) {
    ck_assert_str_eq(shell_ok("\"$NVCC\" -cudart none -D_GNU_SOURCE -Iinclude -Isrc "
                              "tests/programs/cuda_declarations.c -o $T/check && $T/check"),
                     "");
}
END_TEST

START_TEST(the_cameras_kernels_compile_cleanly_and_use_no_stack) {
    const char *source = mapping_source(test_memory);
    const char *log = compiled_for(90, source, MAPPING_FLAGS " --ptxas-options=-v").log;
    ck_assert_msg(!strstr(log, "warning"), "%.1000s", log);
    for (int stage = 0; stage < MAPPING_STAGE_COUNT; stage++, log++)
        ck_assert(log = strstr(log, " 0 bytes stack frame, 0 bytes spill stores"));
    compiled_for(find_nvrtc(90)->architectures[0], source, MAPPING_FLAGS);
}
END_TEST

void add_toolkit_tests(TCase *to) {
    const char *nvcc = getenv("NVCC"), *no_nvcc = nvcc && *nvcc ? NULL : "nvcc is missing";
    const char *no_nvrtc = lacking_nvrtc();
    add_or_skip(to, headers_compile_cleanly_under_nvrtc, 2, no_nvrtc);
    add_or_skip(to, kernels_compile_cleanly_in_every_variant, 2, no_nvrtc);
    add_or_skip(to, a_humanoids_rnea_does_not_spill, 1, no_nvrtc);
    add_or_skip(to, the_cameras_kernels_compile_cleanly_and_use_no_stack, 1, no_nvrtc);
    add_or_skip(to, launch_bounds_hold_on_every_gpu, 1, no_nvrtc);
    add_or_skip(to, a_register_cap_holds_for_small_blocks, 2, no_nvrtc);
    add_or_skip(to, headers_compile_cleanly_under_nvcc, 2, no_nvcc);
    add_or_skip(to, the_cuda_examples_compile, 1, no_nvcc);
    add_or_skip(to, our_declarations_are_nvidias, 1, no_nvcc);
}
