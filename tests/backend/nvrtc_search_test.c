/* Which NVRTC serves which GPU, among stand-ins that know different ones. */
#include "suites.h"

#include <stdlib.h>

#define COMPILE_FOR                                                                                \
    "crocket tune robots/ur5.urdf difference --batch 1 --tier thread --staging none "

/* The stand-in in $T/NAME/lib64. */
static void install_toolkit(const char *name, const char *architectures) {
    shell_ok(arena_printf(
        test_memory,
        "mkdir -p $T/%s/lib64 && $CC -D_GNU_SOURCE -DARCHITECTURES=%s "
        "-DSHIM_COMPILER=\"\\\"$ROOT/tests/programs/compile_on_shim\\\"\" -shared -fPIC "
        "-Wl,-soname,libnvrtc.so.13 tests/fake_cuda/nvrtc.c "
        "-o $T/%s/lib64/libnvrtc.so.13",
        name, architectures, name));
}

/* No real NVRTC knows these numbers. All three stand-ins have one name for the loader. */
START_TEST(the_first_nvrtc_that_knows_the_gpu_compiles) {
    install_toolkit("home", "201");
    install_toolkit("path", "201,202");
    install_toolkit("loader", "203");
    for (int architecture = 201; architecture <= 203; architecture++)
        EXPECT_CONTAINS(
            shell(arena_printf(test_memory,
                               "unset CROCKET_NVRTC; CUDA_HOME=$T/home CUDA_PATH=$T/path "
                               "LD_LIBRARY_PATH=$T/loader/lib64 " COMPILE_FOR
                               "--architecture sm_%d",
                               architecture))
                .out,
            "candidates in the cache");
}
END_TEST

START_TEST(without_one_the_message_says_what_to_install) {
    install_toolkit("only", "75,90");
    setenv("CROCKET_NVRTC", scratch_file("only/lib64/libnvrtc.so.13", NULL), 1);
    outcome old = shell(COMPILE_FOR "--architecture sm_70");
    ck_assert_int_eq(old.status, 1);
    EXPECT_CONTAINS(old.err, "no NVRTC here compiles for sm_70; install CUDA 12.9");
    EXPECT_CONTAINS(old.err, "libnvrtc.so.13 (12.0) knows other GPUs, from sm_75 to sm_90");
    EXPECT_CONTAINS(shell(COMPILE_FOR "--architecture sm_120").err, "sm_120; install ");
}
END_TEST

#define ON_GPU                                                                                     \
    "echo '{\"q\": [0,1,0,1,0,1]}' | crocket eval robots/ur5.urdf crba --tier thread --input - "   \
    "--backend cuda"

START_TEST(a_cache_serves_a_gpu_that_the_nvrtc_does_not_know) {
    use_test_gpu();
    install_toolkit("other", "90");
    const char *other =
        "export CROCKET_NVRTC=$T/other/lib64/libnvrtc.so.13 FAKE_NVRTC_MINOR=4; " ON_GPU;
    EXPECT_CONTAINS(shell(other).err, "no NVRTC here compiles for sm_87");
    const char *expected = shell_ok(ON_GPU);
    ck_assert_str_eq(shell_ok(other), expected);
    ck_assert_int_eq(count_compilations(), 1);
}
END_TEST

void add_nvrtc_search_tests(TCase *to) {
    tcase_add_test(to, the_first_nvrtc_that_knows_the_gpu_compiles);
    tcase_add_test(to, without_one_the_message_says_what_to_install);
    tcase_add_test(to, a_cache_serves_a_gpu_that_the_nvrtc_does_not_know);
}
