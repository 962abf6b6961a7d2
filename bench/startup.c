/* What the runtime costs on the host: the time to a first result, and the time of a launch beside
 * that of a bare cuLaunchKernel. Run it twice, with a cold cache and then with a warm one.
 *
 *     bench-startup ROBOT.urdf ALGORITHM BATCH */
#include "backend/driver/gpu.h"
#include "runtime/launch_table.h"
#include "util/clock.h"
#include "util/compare.h"

#include <stdio.h>
#include <stdlib.h>

enum { LAUNCHES = 200, ROUNDS = 101 }; /* too few launches to fill the driver's queue */

typedef struct {
    const crocket_kernel *kernel;
    crocket_run_options options;
    size_t batch;
    crocket_buffer buffers[CROCKET_MAX_PORTS];
} call;

static void launch_through_crocket(const call *c) {
    for (int i = 0; i < LAUNCHES; i++)
        raise_unless_ok(crocket_kernel_launch(c->kernel, &c->options, c->batch, c->buffers));
}

static void launch_bare(const call *c, const gpu_kernel *kernel) {
    cuda_function function = gpu_kernel_settle(kernel);
    unsigned batch = (unsigned)c->batch, blocks = (batch - 1) / kernel->problems_per_block + 1;
    device_buffer ports[CROCKET_MAX_PORTS];
    void *arguments[1 + CROCKET_MAX_PORTS] = {&batch};
    for (uint32_t p = 0; p < kernel->port_count; p++) {
        ports[p] = device_buffer_of(crocket_kernel_port(c->kernel, (int)p), &c->buffers[p]);
        arguments[1 + p] = &ports[p];
    }
    const driver_api *driver = open_driver();
    for (int i = 0; i < LAUNCHES; i++)
        driver->cuLaunchKernel(function, blocks, 1, 1, kernel->threads, 1, 1, kernel->shared_bytes,
                               c->options.stream, arguments, NULL);
}

static void compare_launches(const call *c) {
    const crocket_tuning *tuning;
    raise_unless_ok(crocket_kernel_prepare(c->kernel, &c->options, c->batch, c->buffers, &tuning));
    double times[2][ROUNDS];
    for (int round = 0; round < 2 * ROUNDS; round++) {
        double start = clock_seconds();
        if (round % 2)
            launch_bare(c, &tuning->tuned.plain);
        else
            launch_through_crocket(c);
        times[round % 2][round / 2] = 1e6 * (clock_seconds() - start) / LAUNCHES;
        DRIVER(cuStreamSynchronize, c->options.stream);
    }
    for (int i = 0; i < 2; i++)
        qsort(times[i], ROUNDS, sizeof(double), compare_doubles);
    printf("a launch %.2f us, cuLaunchKernel %.2f us (%s)\n", times[0][ROUNDS / 2],
           times[1][ROUNDS / 2], crocket_tuning_describe(tuning)->is_from_cache ? "warm" : "cold");
}

static void measure(void *arguments) {
    char **words = arguments;
    double start = clock_seconds();
    const gpu *device = gpu_open(job_scratch(), NULL, NULL);
    double cuda_started = clock_seconds();

    crocket_robot *robot;
    crocket_kernel *kernel;
    raise_unless_ok(crocket_robot_load(words[1], NULL, &robot));
    raise_unless_ok(crocket_kernel_create(robot, words[2], NULL, &kernel));
    call c = {kernel,
              {.size = sizeof c.options, .stream = device->stream},
              .batch = strtoull(words[3], NULL, 10)};
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(kernel, p)); p++) {
        cuda_pointer data = gpu_allocate(device, c.batch * port->width * sizeof(float));
        c.buffers[p] =
            crocket_in_rows((void *)data, port->width); /* NOLINT(performance-no-int-to-ptr) */
    }
    raise_unless_ok(crocket_kernel_launch(kernel, &c.options, c.batch, c.buffers));
    DRIVER(cuStreamSynchronize, device->stream);
    printf("CUDA's start %.0f ms, then the first result %.1f ms; ", 1e3 * (cuda_started - start),
           1e3 * (clock_seconds() - cuda_started));
    compare_launches(&c);
    crocket_kernel_destroy(kernel);
    crocket_robot_destroy(robot);
}

int main(int argc, char **argv) {
    if (argc != 4 || strtoull(argv[3], NULL, 10) == 0) {
        fputs("usage: bench-startup ROBOT.urdf ALGORITHM BATCH\n", stderr);
        return 2;
    }
    if (attempt(measure, argv) == CROCKET_OK)
        return 0;
    fprintf(stderr, "%s\n", crocket_last_error());
    return 1;
}
