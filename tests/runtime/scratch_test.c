/* Kernels that need scratch, or give a problem several blocks. They run on a real GPU too. */
#include "suites.h"

#include "helpers/large_traces.h"

static const crocket_kernel *large_kernel(crocket_trace_function *function, const char *settings) {
    return trace_kernel(load_robot("robots/ur5.urdf", NULL), "large", function, settings);
}

enum { GUARD = 256 };

/* The scratch is followed by a guard of poison. */
static crocket_run_options options_for(const device_problems *placed) {
    crocket_run_options options = gpu_options(CROCKET_TUNE_NEVER, NULL);
    options.stream = placed->device->stream;
    options.precision = placed->precision;
    options.scratch_bytes =
        crocket_kernel_scratch_bytes(placed->set.kernel, placed->precision, placed->set.batch);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    options.scratch = (void *)gpu_allocate(placed->device, options.scratch_bytes + GUARD);
    return options;
}

static crocket_status launch(const device_problems *placed, const crocket_run_options *options) {
    return crocket_kernel_launch(placed->set.kernel, options, placed->set.batch, placed->buffers);
}

static void expect_guard_is_whole(const gpu *device, const crocket_run_options *options) {
    unsigned char guard[GUARD];
    gpu_download(device, guard, (uintptr_t)options->scratch + options->scratch_bytes, GUARD);
    for (size_t i = 0; i < GUARD; i++)
        ck_assert_uint_eq(guard[i], 0xFF);
}

START_TEST(the_size_follows_from_the_trace_and_the_batch_alone) {
    const crocket_kernel *kernel = large_kernel(trace_large_lookup, NULL);
    size_t warp = crocket_kernel_scratch_bytes(kernel, CROCKET_F32, 1);
    ck_assert_uint_ge(warp, sizeof(float) * 32 * 2 * LOOKUP_ROWS);
    ck_assert_uint_eq(crocket_kernel_scratch_bytes(kernel, CROCKET_REAL, 32), warp);
    ck_assert_uint_eq(crocket_kernel_scratch_bytes(kernel, CROCKET_F64, 33), 4 * warp);
    ck_assert_uint_eq(crocket_kernel_scratch_bytes(kernel, CROCKET_F32, 0), 0);
    ck_assert_uint_eq(crocket_kernel_scratch_bytes(kernel, CROCKET_F32, SIZE_MAX), SIZE_MAX);
    const crocket_kernel *in_blocks = large_kernel(trace_large_lookup, "tier=block,threads=64");
    ck_assert_uint_eq(crocket_kernel_scratch_bytes(in_blocks, CROCKET_F32, 1), warp);
    const crocket_kernel *plain = make_kernel(load_robot("robots/ur5.urdf", NULL), "rollout",
                                              "steps=500,dt=0.001,derivative=reverse,tier=thread");
    ck_assert_uint_eq(crocket_kernel_scratch_bytes(plain, CROCKET_F64, 1000), 0);
}
END_TEST

START_TEST(a_launch_needs_enough_aligned_scratch_on_the_device) {
    FAIL_ON_RAISE;
    const fake_driver_state *driver = use_test_gpu();
    const gpu *device = gpu_open(test_memory, NULL, NULL);
    const crocket_kernel *kernel = large_kernel(trace_large_lookup, "tier=block,threads=64");
    device_problems placed = to_device(device, random_problems(kernel, 33, 1), CROCKET_F32, NULL);
    const crocket_run_options right = options_for(&placed);
    crocket_run_options wrong[] = {right, right, right, right};
    wrong[0].scratch = NULL;
    wrong[1].scratch_bytes--;
    wrong[2].scratch = (char *)right.scratch + 4;
    wrong[3].scratch = NEW(test_memory, char, 16);
    const char *messages[] = {
        arena_printf(test_memory, "large needs %zu bytes of scratch for 33", right.scratch_bytes),
        "crocket_kernel_scratch_bytes gives the size", "multiple of 16", "not in device memory"};
    /* A real GPU may be able to read the host's memory. */
    for (size_t i = 0; i < COUNT_OF(wrong) - !driver; i++) {
        ck_assert_int_eq(launch(&placed, &wrong[i]), CROCKET_BAD_USAGE);
        EXPECT_CONTAINS(crocket_last_error(), messages[i]);
    }
    EXPECT_OK(launch(&placed, &right));
    expect_solved(&placed);
    expect_guard_is_whole(device, &right);
}
END_TEST

START_TEST(a_run_whose_scratch_would_crowd_the_device_goes_in_pieces) {
    const fake_driver_state *driver = use_test_gpu();
    const crocket_kernel *kernel = large_kernel(trace_large_lookup, "tier=thread,staging=none");
    problems set = random_problems(kernel, 300, 2); /* 72 MB, of the stand-in's 256 */
    crocket_run_options options = gpu_options(CROCKET_TUNE_NEVER, NULL);
    crocket_buffer *buffers = to_buffers(test_memory, &set, CROCKET_F32, CROCKET_ROWS);
    EXPECT_OK(crocket_kernel_prepare(kernel, &options, set.batch, buffers, NULL));
    long before = driver ? driver->launches[0] : 0;
    EXPECT_OK(crocket_kernel_run(kernel, &options, set.batch, buffers));
    expect_same(from_buffers(test_memory, &set, CROCKET_F32, buffers),
                solved(set, CROCKET_CPU, CROCKET_F32));
    ck_assert(!driver || driver->launches[0] == before + 2);
}
END_TEST

START_TEST(few_problems_get_several_blocks_also_in_a_graph) {
    static const struct {
        size_t batch;
        unsigned blocks; /* on the stand-in */
    } cases[] = {{1, SEARCH_BLOCKS}, {5, FAKE_RESIDENT_BLOCKS / 5}, {40, 1}};
    FAIL_ON_RAISE;
    const fake_driver_state *driver = use_test_gpu();
    const gpu *device = gpu_open(test_memory, NULL, NULL);
    const crocket_kernel *kernel = large_kernel(trace_nearest_point, "tier=block,threads=64");
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        device_problems placed =
            to_device(device, random_problems(kernel, cases[c].batch, c), CROCKET_F64, NULL);
        crocket_run_options options = options_for(&placed);
        EXPECT_OK(crocket_kernel_prepare(kernel, &options, cases[c].batch, placed.buffers, NULL));
        long costly = driver ? driver->costly : 0;
        gpu_begin_capture(device);
        EXPECT_OK(launch(&placed, &options));
        cuda_graph_exec graph = gpu_end_capture(device);
        ck_assert(!driver || driver->costly == costly);
        for (int replay = 0; replay < 2; replay++) {
            gpu_poison(device, (uintptr_t)placed.buffers[1].data, placed.bytes[1]);
            DRIVER(cuGraphLaunch, graph, device->stream);
            expect_solved(&placed);
        }
        ck_assert(!driver || driver->last_blocks_y == cases[c].blocks);
        expect_guard_is_whole(device, &options);
    }
}
END_TEST

START_TEST(a_benchmark_brings_its_own_scratch) {
    use_test_gpu();
    crocket_run_options options = gpu_options(CROCKET_TUNE_ONCE, NULL);
    crocket_bench_result result = {.size = sizeof result};
    EXPECT_OK(crocket_kernel_bench(
        large_kernel(trace_nearest_point, "tier=block,threads=64,max-registers=64"), &options, 2,
        CROCKET_ROWS, &result));
    ck_assert_int_eq(result.candidate->verdict, CROCKET_TIMED);
}
END_TEST

void add_scratch_tests(TCase *to) {
    tcase_add_test(to, the_size_follows_from_the_trace_and_the_batch_alone);
    tcase_add_test(to, a_launch_needs_enough_aligned_scratch_on_the_device);
    tcase_add_test(to, a_run_whose_scratch_would_crowd_the_device_goes_in_pieces);
    tcase_add_test(to, few_problems_get_several_blocks_also_in_a_graph);
    tcase_add_test(to, a_benchmark_brings_its_own_scratch);
}
