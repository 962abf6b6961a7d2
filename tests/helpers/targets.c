#include "helpers.h"

#include "frontend/model/model.h"
#include "runtime/kernel.h"

#include <math.h>

double *random_configurations(const crocket_robot *robot, size_t batch, uint64_t seed) {
    size_t n = (size_t)crocket_robot_describe(robot)->n_q;
    double *q = NEW(test_memory, double, batch *n);
    for (size_t i = 0; i < batch * n; i++)
        q[i] = (float)random_position(robot, (int)(i % n), &seed);
    return q;
}

double *targets_at(const crocket_robot *robot, const char *frames, double *q, size_t batch) {
    const char *settings = arena_printf(test_memory, "rotation=quaternion,tier=thread,%s", frames);
    problems set = {make_kernel(robot, "frame_poses", settings), batch, .values = {q}};
    return solved(set, CROCKET_CPU, CROCKET_F64).values[1];
}

problems reachable_problems(const crocket_kernel *kernel, const char *frames, size_t batch,
                            uint64_t seed) {
    const crocket_robot *robot = kernel->program.robot;
    problems set = random_problems(kernel, batch, seed);
    double *targets = targets_at(robot, frames, random_configurations(robot, batch, seed), batch);
    int port = crocket_kernel_find_port(kernel, "target");
    for (size_t i = 0; i < batch * crocket_kernel_port(kernel, port)->width; i++)
        set.values[port][i] = targets[i];
    return set;
}

/* By the product of one quaternion and the other's conjugate. */
void pose_difference(const double *reached, const double *target, double difference[6]) {
    double w = reached[0] * target[0], *v = difference + 3;
    for (int i = 0; i < 3; i++) {
        int j = 1 + (i + 1) % 3, k = 1 + (i + 2) % 3;
        difference[i] = reached[4 + i] - target[4 + i];
        w += reached[1 + i] * target[1 + i];
        v[i] = target[0] * reached[1 + i] - reached[0] * target[1 + i] - reached[j] * target[k] +
               reached[k] * target[j];
    }
    double length = hypot(hypot(v[0], v[1]), v[2]);
    for (int i = 0; i < 3 && length > 0; i++)
        v[i] *= copysign(2 * atan2(length, fabs(w)), w) / length;
}
