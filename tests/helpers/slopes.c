#include "slopes.h"

#include <math.h>
#include <string.h>

static double *partner(const problems *set, const char *prefix, const crocket_port_info *port) {
    int found = crocket_kernel_find_port(set->kernel,
                                         arena_printf(test_memory, "%s_%s", prefix, port->name));
    return found < 0 ? NULL : set->values[found];
}

static problems moved(const problems *forward, double step) {
    problems set = *forward;
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(set.kernel, p))->kind != CROCKET_OUTPUT; p++) {
        const double *tangent = partner(forward, "d", port);
        set.values[p] =
            tangent ? NEW(test_memory, double, forward->batch * port->width) : set.values[p];
        for (size_t i = 0; tangent && i < forward->batch * port->width; i++)
            set.values[p][i] = forward->values[p][i] + step * tangent[i];
    }
    return solved(set, CROCKET_CPU, CROCKET_F64);
}

void expect_slopes(const problems *forward, double step, double tolerance) {
    problems ahead = moved(forward, step), behind = moved(forward, -step);
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(forward->kernel, p)); p++) {
        const double *tangent = port->kind == CROCKET_OUTPUT ? partner(forward, "d", port) : NULL;
        for (size_t i = 0; tangent && i < forward->batch * port->width; i++)
            ahead.values[p][i] = isinf(forward->values[p][i])
                                     ? 0
                                     : (ahead.values[p][i] - behind.values[p][i]) / (2 * step);
        if (tangent)
            expect_close(port->name, tangent, ahead.values[p], forward->batch * port->width,
                         tolerance);
    }
}

void expect_transposed(problems forward, const problems *reverse, double tolerance) {
    const problems seeded = forward;
    const crocket_port_info *input, *port;
    for (int in = 0; (input = crocket_kernel_port(seeded.kernel, in))->kind != CROCKET_OUTPUT;
         in++) {
        if (!partner(&seeded, "d", input))
            continue;
        for (int p = 0; (port = crocket_kernel_port(seeded.kernel, p))->kind != CROCKET_OUTPUT; p++)
            if (strncmp(port->name, "d_", 2) == 0)
                forward.values[p] = strcmp(port->name + 2, input->name) == 0
                                        ? seeded.values[p]
                                        : NEW(test_memory, double, seeded.batch * port->width);
        forward = solved(forward, CROCKET_CPU, CROCKET_F64);
        double *sums[] = {NEW(test_memory, double, seeded.batch),
                          NEW(test_memory, double, seeded.batch)};
        for (int p = 0; (port = crocket_kernel_port(seeded.kernel, p)); p++)
            for (size_t i = 0; partner(reverse, "grad", port) && i < seeded.batch * port->width;
                 i++)
                sums[port->kind == CROCKET_OUTPUT][i / port->width] +=
                    partner(reverse, "grad", port)[i] * partner(&forward, "d", port)[i];
        expect_within(input->name, sums[0], sums[1], seeded.batch, tolerance);
    }
}

const char *in_mode(const char *mode, const char *settings) {
    return arena_printf(test_memory, "tier=thread,derivative=%s,%s", mode, settings);
}
