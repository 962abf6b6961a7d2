/* Outputs past 2^31 elements, and batches past 2^32 problems. They take up to 35 GB on the GPU. */
#include "gpu_tests.h"

#include <sys/wait.h>
#include <unistd.h>

enum { WINDOW = 100 };

static void trace_square(crocket_trace *trace, void *context) {
    (void)context;
    crocket_array x = crocket_input(trace, "x", 1);
    x.at[0] = crocket_mul(x.at[0], x.at[0]);
    crocket_output(trace, "y", x);
}

static const struct {
    const char *settings;
    size_t batch;

    crocket_layout layout;
} cases[] = {
    {"tier=thread,staging=whole", 90000001, CROCKET_ROWS},
    {"tier=split,staging=compact", 90000001, CROCKET_ROWS},
    {"tier=warp", 90000001, CROCKET_ROWS},
    {"tier=thread,problems=2", 90000002, CROCKET_COLUMNS},
    {"tier=thread", (1ULL << 32) + 77, CROCKET_ROWS},
};

/* Copies the problems from `first` on between dense host rows and the device. */
static void move_window(const gpu *device, const crocket_buffer *buffer, size_t width, size_t first,
                        float *rows, bool is_upload) {
    for (size_t i = 0; i < WINDOW * width; i++) {
        cuda_pointer at = (uintptr_t)buffer->data +
                          sizeof(float) * ((first + i / width) * buffer->problem_stride +
                                           i % width * buffer->element_stride);
        if (is_upload)
            DRIVER(cuMemcpyHtoDAsync, at, &rows[i], sizeof(float), device->stream);
        else
            gpu_download(device, &rows[i], at, sizeof(float));
    }
}

START_TEST(the_far_ends_of_huge_buffers_are_right) {
    FAIL_ON_RAISE;
    const gpu *device = gpu_open(test_memory, NULL, NULL);
    size_t batch = cases[_i].batch,
           firsts[] = {0, batch / 4 - WINDOW / 2, batch / 2, batch - WINDOW};
    const crocket_robot *robot = parse_robot(chain_urdf(7, "revolute"), NULL);
    const char *settings = arena_printf(test_memory, "reproducible=yes,%s", cases[_i].settings);
    const crocket_kernel *kernel = batch > UINT32_MAX
                                       ? trace_kernel(robot, "square", trace_square, settings)
                                       : make_kernel(robot, "crba", settings);
    crocket_buffer buffers[2];
    size_t widths[2];
    for (int p = 0; p < 2; p++) {
        widths[p] = crocket_kernel_port(kernel, p)->width;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        void *data = (void *)gpu_allocate(device, batch * widths[p] * sizeof(float));
        buffers[p] = cases[_i].layout == CROCKET_ROWS ? crocket_in_rows(data, widths[p])
                                                      : crocket_in_columns(data, batch);
    }
    problems sets[COUNT_OF(firsts)];
    crocket_buffer *windows[COUNT_OF(firsts)];
    for (size_t w = 0; w < COUNT_OF(firsts); w++) {
        sets[w] = random_problems(kernel, WINDOW, w);
        windows[w] = to_buffers(test_memory, &sets[w], CROCKET_F32, CROCKET_ROWS);
        move_window(device, &buffers[0], widths[0], firsts[w], windows[w][0].data, true);
    }
    crocket_run_options options = gpu_options(CROCKET_TUNE_NEVER, NULL);
    options.stream = device->stream;
    EXPECT_OK(crocket_kernel_launch(kernel, &options, batch, buffers));
    for (size_t w = 0; w < COUNT_OF(firsts); w++) {
        move_window(device, &buffers[1], widths[1], firsts[w], windows[w][1].data, false);
        expect_same(from_buffers(test_memory, &sets[w], CROCKET_F32, windows[w]),
                    solved(sets[w], CROCKET_CPU, CROCKET_F32));
    }
}
END_TEST

/* In another process, since the tests' parent must not start CUDA. */
static const char *lacking_memory(void) {
    if (fork() == 0) {
        job work;
        if (setjmp(*job_begin(&work)))
            _exit(1);
        gpu_open(work.scratch, NULL, NULL);
        _exit(gpu_free_bytes() < 36ULL << 30);
    }
    int status;
    return wait(&status) > 0 && status == 0 ? NULL : "the GPU has less than 36 GB free";
}

void add_large_tests(TCase *to) {
    add_or_skip(to, the_far_ends_of_huge_buffers_are_right, COUNT_OF(cases), lacking_memory());
}
