/* usage: bench-cpu_calls URDF ALGORITHM BATCH f32|f64
 * Times a crocket_runner from C, on random inputs. Prints the engine, the milliseconds that making
 * the runner takes, and the least microseconds for each problem. Both are this thread's CPU time.
 */
#include "util/arena.h"
#include "util/hash.h"

#include <crocket/crocket.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void check(crocket_status status) {
    if (status == CROCKET_OK)
        return;
    fprintf(stderr, "%s\n", crocket_last_error());
    exit(1);
}

static void *random_reals(arena *memory, size_t count, crocket_type precision) {
    static uint64_t seed;
    void *reals = NEW(memory, double, count);
    for (size_t i = 0; i < count; i++)
        if (precision == CROCKET_F64)
            ((double *)reals)[i] = random_between(&seed, -1, 1);
        else
            ((float *)reals)[i] = (float)random_between(&seed, -1, 1);
    return reals;
}

static double seconds_of(crocket_runner *runner, const crocket_buffer *buffers, size_t runs) {
    const double start = cpu_seconds();
    for (size_t run = 0; run < runs; run++)
        check(crocket_runner_run(runner, buffers));
    return (cpu_seconds() - start) / (double)runs;
}

static double least_seconds(crocket_runner *runner, const crocket_buffer *buffers) {
    const size_t runs = (size_t)ceil(1e-3 / seconds_of(runner, buffers, 3));
    double least = INFINITY;
    for (const double end = cpu_seconds() + 0.1; cpu_seconds() < end;)
        least = fmin(least, seconds_of(runner, buffers, runs));
    return least;
}

int main(int count, char **arguments) {
    if (count != 5) {
        fprintf(stderr, "usage: bench-cpu_calls URDF ALGORITHM BATCH f32|f64\n");
        return 2;
    }
    const size_t batch = strtoul(arguments[3], NULL, 10);
    const crocket_run_options options = {
        sizeof options, .precision = strcmp(arguments[4], "f64") ? CROCKET_F32 : CROCKET_F64};
    crocket_robot *robot;
    crocket_kernel *kernel;
    check(crocket_robot_load(arguments[1], NULL, &robot));
    check(crocket_kernel_create(robot, arguments[2], NULL, &kernel));
    arena *memory = arena_create();
    crocket_buffer buffers[CROCKET_MAX_PORTS];
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(kernel, p)); p++)
        buffers[p] = crocket_in_rows(random_reals(memory, batch * port->width, options.precision),
                                     port->width);

    crocket_runner *runner;
    const double start = cpu_seconds();
    check(crocket_runner_create(kernel, &options, batch, buffers, &runner));
    const double making = cpu_seconds() - start;
    printf("%s %.2f %.4f\n", crocket_runner_engine(runner), 1e3 * making,
           1e6 * least_seconds(runner, buffers) / (double)batch);
    crocket_runner_destroy(runner);
    arena_destroy(memory);
    crocket_kernel_destroy(kernel);
    crocket_robot_destroy(robot);
    return 0;
}
