/* Launches on the caller's buffers, stream and context. They run on a real GPU too. */
#include "suites.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

enum { CAPTURE_GLOBAL = 0 };

static const crocket_kernel *ur5_kernel(const char *algorithm, const char *settings) {
    return make_kernel(load_robot("robots/ur5.urdf", NULL), algorithm,
                       arena_printf(test_memory, "reproducible=yes,%s", settings));
}

static crocket_run_options on_stream(const gpu *device, crocket_type precision) {
    crocket_run_options options = gpu_options(CROCKET_TUNE_NEVER, NULL);
    options.stream = device->stream;
    options.precision = precision;
    return options;
}

static crocket_status launch(const device_problems *placed) {
    crocket_run_options options = on_stream(placed->device, placed->precision);
    return crocket_kernel_launch(placed->set.kernel, &options, placed->set.batch, placed->buffers);
}

static const crocket_tuning *prepare(const device_problems *placed) {
    crocket_run_options options = on_stream(placed->device, placed->precision);
    const crocket_tuning *tuning;
    EXPECT_OK(crocket_kernel_prepare(placed->set.kernel, &options, placed->set.batch,
                                     placed->buffers, &tuning));
    return tuning;
}

static const struct {
    const char *settings;
    crocket_type precision;
    enum { ROWS, COLUMNS, MIXED } layout;
    int joints;
} arrangements[] = {
    {"tier=thread,staging=whole", CROCKET_F32, ROWS, 5},
    {"tier=thread,staging=compact,threads=64", CROCKET_F32, ROWS, 5},
    {"tier=split,staging=compact", CROCKET_F64, ROWS, 5},
    {"tier=thread,staging=none", CROCKET_F32, ROWS, 4}, /* rows that leave in 16 bytes, or in 8 */
    {"tier=thread,staging=inputs", CROCKET_F32, ROWS, 6},
    {"tier=thread,staging=none", CROCKET_F64, ROWS, 2},
    {"tier=thread,problems=4", CROCKET_F32, COLUMNS, 5},
    {"tier=thread,problems=2", CROCKET_F64, COLUMNS, 5},
    {"tier=thread,staging=whole", CROCKET_F32, MIXED, 5},
    {"tier=warp", CROCKET_F64, MIXED, 5},
};

START_TEST(one_preparation_serves_any_batch_and_alignment) {
    FAIL_ON_RAISE;
    fake_driver_state *fake = use_test_gpu();
    const gpu *device = gpu_open(test_memory, NULL, NULL);
    const crocket_kernel *kernel =
        make_kernel(parse_robot(chain_urdf(arrangements[_i].joints, "revolute"), NULL), "rnea+crba",
                    arena_printf(test_memory, "reproducible=yes,%s", arrangements[_i].settings));
    static const size_t batches[] = {1000, 0, 1, 31, 32, 33, 70, 2500};
    for (size_t i = 0; i < 2 * COUNT_OF(batches); i++) {
        size_t batch = batches[i / 2], offset = i % 2, pitch = batch + 4;
        problems set = random_problems(kernel, batch, i);
        placement places[][5] = {
            [ROWS] = {{.offset = offset},
                      {0},
                      {.offset = 2 * offset},
                      {.offset = 3 * offset},
                      {.offset = offset}},
            [COLUMNS] =
                {{1, pitch, 0}, {1, pitch, offset}, {1, pitch, 0}, {1, pitch, 0}, {1, pitch, 0}},
            [MIXED] = {{8, 1, offset}, {0, 1, 0}, {1, pitch, 0}, {15, 3, offset}, {0}},
        };
        for (size_t e = 5; arrangements[_i].layout == MIXED && e < 5 * batch; e++)
            set.values[1][e] = set.values[1][e % 5];
        device_problems placed =
            to_device(device, set, arrangements[_i].precision, places[arrangements[_i].layout]);
        if (i == 0)
            ck_assert_int_eq(is_bundled(crocket_tuning_candidate(prepare(&placed), 0)),
                             arrangements[_i].layout == COLUMNS);
        long costly = fake ? fake->costly : 0;
        EXPECT_OK(launch(&placed));
        ck_assert(!fake || fake->costly == costly);
        expect_solved(&placed);
    }
}
END_TEST

START_TEST(a_null_output_gives_the_kernel_without_it) {
    FAIL_ON_RAISE;
    use_test_gpu();
    const gpu *device = gpu_open(test_memory, NULL, NULL);
    problems set = random_problems(ur5_kernel("rnea+crba", "formulation=body"), 40, 1);
    device_problems placed = to_device(device, set, CROCKET_F32, NULL);
    placed.buffers[3].data = NULL;
    EXPECT_OK(launch(&placed));
    expect_solved(&placed);
    set = random_problems(ur5_kernel("rnea+crba", "formulation=body,only=M"), 40, 1);
    placed = to_device(device, set, CROCKET_F32, NULL);
    ck_assert(crocket_tuning_describe(prepare(&placed))->is_from_cache);
}
END_TEST

START_TEST(host_buffers_are_run_and_not_launched) {
    use_test_gpu();
    problems set = random_problems(ur5_kernel("rnea", "tier=thread"), 50, 1);
    crocket_run_options options = gpu_options(CROCKET_TUNE_NEVER, NULL);
    options.backend = CROCKET_AUTO;
    crocket_buffer *buffers = to_buffers(test_memory, &set, CROCKET_F32, CROCKET_COLUMNS);
    for (int prepared = 0; prepared < 2 && !is_on_real_gpu;
         prepared++) { /* some GPUs read any memory */
        if (prepared)
            EXPECT_OK(crocket_kernel_prepare(set.kernel, &options, 50, buffers, NULL));
        ck_assert_int_eq(crocket_kernel_launch(set.kernel, &options, 50, buffers),
                         CROCKET_BAD_USAGE);
        EXPECT_CONTAINS(crocket_last_error(), "q is not in device memory");
    }
    EXPECT_OK(crocket_kernel_run(set.kernel, &options, 50, buffers));
    expect_same(from_buffers(test_memory, &set, CROCKET_F32, buffers),
                solved(set, CROCKET_CPU, CROCKET_F32));
    EXPECT_CONTAINS(shell_ok("crocket cache list"),
                    "rnea:reproducible=yes,tier=thread, f32, columns");
}
END_TEST

START_TEST(only_a_prepared_launch_is_captured_and_no_other_spoils_the_capture) {
    FAIL_ON_RAISE;
    use_test_gpu();
    const gpu *device = gpu_open(test_memory, NULL, NULL),
              *other = gpu_open(test_memory, NULL, NULL);
    const crocket_kernel *rnea = ur5_kernel("rnea", ""), *crba = ur5_kernel("crba", "");
    device_problems ready = to_device(device, random_problems(rnea, 100, 1), CROCKET_F32, NULL);
    device_problems larger = to_device(device, random_problems(rnea, 3000, 2), CROCKET_F32, NULL);
    device_problems unready = to_device(device, random_problems(crba, 100, 3), CROCKET_F32, NULL);
    device_problems elsewhere = to_device(other, random_problems(crba, 9, 4), CROCKET_F32, NULL);
    prepare(&ready);
    unsigned mode = CAPTURE_GLOBAL;
    DRIVER(cuThreadExchangeStreamCaptureMode, &mode);

    DRIVER(cuStreamBeginCapture, device->stream, CAPTURE_GLOBAL);
    EXPECT_OK(launch(&ready));
    ck_assert_int_eq(launch(&unready), CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(),
                    "crba is not prepared for this launch, and the stream is being captured");
    crocket_run_options captured = on_stream(device, CROCKET_F32);
    ck_assert_int_eq(
        crocket_kernel_run(rnea, &captured, 100,
                           to_buffers(test_memory, &ready.set, CROCKET_F32, CROCKET_ROWS)),
        CROCKET_BAD_USAGE);
    EXPECT_OK(launch(&elsewhere));
    EXPECT_OK(launch(&larger));
    cuda_graph_exec graph = gpu_end_capture(device);

    DRIVER(cuGraphLaunch, graph, device->stream);
    expect_solved(&ready);
    expect_solved(&larger);
    expect_solved(&elsewhere);
}
END_TEST

START_TEST(obstacles_change_between_replays_of_a_graph) {
    enum { BATCH = 50 };
    FAIL_ON_RAISE;
    use_test_gpu();
    const gpu *device = gpu_open(test_memory, NULL, NULL);
    const crocket_kernel *kernel =
        make_kernel(parse_robot(random_urdf(21, 3, false), NULL), "collision_check",
                    "tier=thread,no-self-collision=yes");
    crocket_scenes *scenes = random_scenes((size_t[]){30}, 1, 1);
    problems set = problems_in(kernel, scenes, BATCH, 1);
    crocket_buffer *host = to_buffers(test_memory, &set, CROCKET_F32, CROCKET_ROWS), buffers[4];
    size_t bytes[4];
    for (int p = 0; p < 4; p++) {
        const crocket_port_info *port = crocket_kernel_port(kernel, p);
        bytes[p] = row_count(&set, port) * port->width * sizeof(float);
        buffers[p] = /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            crocket_in_rows((void *)gpu_upload(device, host[p].data, bytes[p]), port->width);
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    buffers[2].rows = (const uint32_t *)gpu_upload(device, &set.table_rows, sizeof(uint32_t));
    crocket_run_options options = on_stream(device, CROCKET_F32);
    EXPECT_OK(crocket_kernel_prepare(kernel, &options, BATCH, buffers, NULL));
    gpu_begin_capture(device);
    EXPECT_OK(crocket_kernel_launch(kernel, &options, BATCH, buffers));
    cuda_graph_exec graph = gpu_end_capture(device);

    double free_counts[3] = {0};
    for (size_t replay = 0; replay < 3; replay++) {
        EXPECT_OK(
            crocket_scenes_set(scenes, 0, random_obstacles(15 * replay, 0.8, replay), 15 * replay));
        EXPECT_OK(crocket_scenes_write(scenes, CROCKET_F32, host[2].data));
        DRIVER(cuMemcpyHtoDAsync, (uintptr_t)buffers[2].data, host[2].data, bytes[2],
               device->stream);
        DRIVER(cuGraphLaunch, graph, device->stream);
        gpu_download(device, host[3].data, (uintptr_t)buffers[3].data, bytes[3]);
        problems got = from_buffers(test_memory, &set, CROCKET_F32, host);
        expect_same(got, solved(problems_in(kernel, scenes, BATCH, 1), CROCKET_CPU, CROCKET_F32));
        for (size_t i = 0; i < BATCH; i++)
            free_counts[replay] += got.values[3][i];
    }
    ck_assert(free_counts[0] == BATCH && free_counts[2] < BATCH);
}
END_TEST

static size_t allocations;

static void count_allocation(const volatile void *address, size_t size) {
    (void)address, (void)size;
    allocations++;
}

static void ignore_release(const volatile void *address) {
    (void)address;
}

typedef int hook_installer(void (*)(const volatile void *, size_t),
                           void (*)(const volatile void *));

static hook_installer *find_hook_installer(void) {
    hook_installer *install;
    *(void **)&install = dlsym(RTLD_DEFAULT, "__sanitizer_install_malloc_and_free_hooks");
    return install;
}

START_TEST(a_prepared_launch_takes_no_host_memory) {
    FAIL_ON_RAISE;
    fake_driver_state *fake = use_test_gpu();
    problems set = random_problems(ur5_kernel("rnea", ""), 10, 1);
    device_problems placed = to_device(gpu_open(test_memory, NULL, NULL), set, CROCKET_F32, NULL);
    find_hook_installer()(count_allocation, ignore_release);
    prepare(&placed);
    fake->skips_kernels = true;
    size_t before = allocations;
    crocket_status status = launch(&placed);
    size_t after = allocations;
    ck_assert(status == CROCKET_OK && before > 0 && after == before);
}
END_TEST

START_TEST(the_stream_or_the_thread_or_the_ordinal_decides_the_device) {
    FAIL_ON_RAISE;
    fake_driver_state *fake = use_test_gpu();
    problems set = random_problems(ur5_kernel("rnea", ""), 10, 1);
    device_problems placed =
        to_device(gpu_open(test_memory, &(int){1}, NULL), set, CROCKET_F32, NULL);
    crocket_run_options options = gpu_options(CROCKET_TUNE_NEVER, NULL);
    EXPECT_OK(crocket_kernel_launch(set.kernel, &options, 10, placed.buffers));
    ck_assert(fake->launches[0] == 0 && fake->launches[1] > 0);

    cuda_context own, current;
    DRIVER(cuCtxPopCurrent, &own);
    const struct {
        cuda_stream stream;
        const int *ordinal;
        int expected;
    } cases[] = {{placed.device->stream, NULL, 1}, {NULL, &(int){1}, 1}, {NULL, NULL, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        options.stream = cases[i].stream;
        options.device = cases[i].ordinal;
        fake->launches[0] = fake->launches[1] = 0;
        EXPECT_OK(crocket_kernel_launch(set.kernel, &options, 10, placed.buffers));
        ck_assert(fake->launches[cases[i].expected] == 1 &&
                  fake->launches[!cases[i].expected] == 0);
        DRIVER(cuCtxGetCurrent, &current);
        ck_assert_ptr_null(current);
    }
    options.stream = placed.device->stream;
    options.device = &(int){0};
    ck_assert_int_eq(crocket_kernel_launch(set.kernel, &options, 10, placed.buffers),
                     CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(), "belongs to CUDA device 1, and not to 0");
    DRIVER(cuCtxGetCurrent, &current);
    ck_assert_ptr_null(current);
    DRIVER(cuCtxPushCurrent, own);
}
END_TEST

/* With a broken driver the addresses of a launch may still be a device's, so the CPU must not read
 * them. */
START_TEST(only_a_run_turns_to_the_cpu_when_the_gpu_cannot_serve) {
    use_test_gpu();
    setenv(_i ? "FAKE_DRIVER_IS_BROKEN" : "CROCKET_NVRTC", "/absent.so", 1);
    problems set = random_problems(ur5_kernel("rnea", ""), 3, 1);
    crocket_buffer *buffers = to_buffers(test_memory, &set, CROCKET_F32, CROCKET_ROWS);
    text warnings = text_new(test_memory);
    crocket_run_options options = gpu_options(CROCKET_TUNE_ONCE, &warnings);
    options.backend = CROCKET_AUTO;
    ck_assert_int_eq(_i ? crocket_kernel_launch(set.kernel, &options, 3, buffers)
                        : crocket_kernel_prepare(set.kernel, &options, 3, buffers, NULL),
                     CROCKET_NO_CUDA);
    EXPECT_OK(crocket_kernel_run(set.kernel, &options, 3, buffers));
    EXPECT_CONTAINS(warnings.chars, "rnea runs on the CPU: ");
    expect_same(from_buffers(test_memory, &set, CROCKET_F32, buffers),
                solved(set, CROCKET_CPU, CROCKET_F32));
    size_t said = warnings.length;
    EXPECT_OK(crocket_kernel_run(set.kernel, &options, 3, buffers));
    ck_assert_uint_eq(warnings.length, said);
}
END_TEST

START_TEST(driver_errors_are_named_and_leave_nothing_behind) {
    static const char *const calls[] = {"cuStreamCreate", "cuMemAlloc", "cuLibraryLoadData",
                                        "cuLaunchKernel", "cuStreamSynchronize"};
    fake_driver_state *fake = use_test_gpu();
    problems set =
        random_problems(ur5_kernel("rnea", "tier=block,threads=64,max-registers=64"), 3, 1);
    crocket_buffer *buffers = to_buffers(test_memory, &set, CROCKET_F32, CROCKET_ROWS);
    crocket_run_options options = gpu_options(CROCKET_TUNE_ONCE, NULL);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        fake->failing_call = calls[i];
        ck_assert_int_eq(crocket_kernel_run(set.kernel, &options, 3, buffers), CROCKET_CUDA_FAILED);
        EXPECT_CONTAINS(crocket_last_error(),
                        arena_printf(test_memory, "%s failed: CUDA_ERROR_OUT_OF_MEMORY", calls[i]));
        ck_assert_int_eq(fake->live, 1); /* the primary context */
    }
    fake->failing_call = NULL;
    EXPECT_OK(crocket_kernel_run(set.kernel, &options, 3, buffers));
}
END_TEST

/* Under ASan, LeakSanitizer judges the host's memory instead of mallinfo2, which then reads 0. */
START_TEST(a_thousand_lives_leak_nothing) {
    enum { SETTLED = 100, CYCLES = 1000, SLACK = 128 << 10 };
    FAIL_ON_RAISE;
    fake_driver_state *fake = use_test_gpu();
    const gpu *device = gpu_open(test_memory, NULL, NULL);
    const char *urdf = chain_urdf(2, "revolute");
    problems set =
        random_problems(make_kernel(parse_robot(urdf, NULL), "rnea", "tier=thread"), 5, 1);
    device_problems placed = to_device(device, set, CROCKET_F32, NULL);
    const char *count_files = "ls /proc/$PPID/fd | wc -l", *files = NULL;
    size_t host_bytes = 0, device_bytes = 0;
    long objects = fake ? fake->live : 0;
    for (int cycle = -SETTLED; cycle < CYCLES; cycle++) {
        if (cycle == 0) {
            files = shell_ok(count_files);
            host_bytes = mallinfo2().uordblks;
            device_bytes = gpu_free_bytes();
        }
        crocket_robot *robot;
        crocket_kernel *kernel;
        raise_unless_ok(crocket_robot_parse(urdf, strlen(urdf), NULL, &robot));
        raise_unless_ok(crocket_kernel_create(
            robot, "rnea", &(crocket_settings){&(crocket_setting){"tier", "thread"}, 1}, &kernel));
        device_problems own = placed;
        own.set.kernel = kernel;
        raise_unless_ok(launch(&own));
        DRIVER(cuStreamSynchronize, device->stream);
        crocket_kernel_destroy(kernel);
        crocket_robot_destroy(robot);
    }
    ck_assert_uint_le(mallinfo2().uordblks, host_bytes + SLACK);
    ck_assert_uint_ge(gpu_free_bytes(), device_bytes);
    ck_assert_str_eq(shell_ok(count_files), files);
    ck_assert(!fake || fake->live == objects);
    expect_solved(&placed);
}
END_TEST

void add_launch_tests(TCase *to) {
    tcase_add_loop_test(to, one_preparation_serves_any_batch_and_alignment, 0,
                        COUNT_OF(arrangements));
    tcase_add_test(to, a_null_output_gives_the_kernel_without_it);
    tcase_add_test(to, host_buffers_are_run_and_not_launched);
    tcase_add_test(to, only_a_prepared_launch_is_captured_and_no_other_spoils_the_capture);
    tcase_add_test(to, obstacles_change_between_replays_of_a_graph);
    tcase_add_test(to, a_thousand_lives_leak_nothing);
    if (is_on_real_gpu)
        return;
    add_or_skip(to, a_prepared_launch_takes_no_host_memory, 1,
                find_hook_installer() ? NULL : "it needs a sanitizer");
    tcase_add_test(to, the_stream_or_the_thread_or_the_ordinal_decides_the_device);
    tcase_add_loop_test(to, only_a_run_turns_to_the_cpu_when_the_gpu_cannot_serve, 0, 2);
    tcase_add_test(to, driver_errors_are_named_and_leave_nothing_behind);
}
