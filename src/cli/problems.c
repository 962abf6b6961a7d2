/* The options and the buffers of a single run. */
#include "cli/problems.h"

#include "cli/idle_options.h"

crocket_run_options options_of_one_run(const arguments *given) {
    crocket_run_options options = given_run_options(given, CROCKET_F64);
    if (!option_choice(given, "backend", (const char *[]){"cpu", "cuda", NULL})) {
        options.backend = CROCKET_CPU;
        warn_if_given(given, "device,tune,tune-seconds", "without --backend cuda");
    } else if (!option_value(given, "tune")) {
        warn_if_given(given, "tune-seconds", "without --tune");
    }
    if (!option_value(given, "tune")) /* one run cannot repay it */
        options.tune = CROCKET_TUNE_NEVER;
    return options;
}

const crocket_port_info *missing_input(const crocket_kernel *kernel, const input_file *inputs) {
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(kernel, p)) && port->kind != CROCKET_OUTPUT; p++)
        if (!inputs->present[p] && port->width && port->role != CROCKET_ROLE_SCENE_TABLE &&
            port->role != CROCKET_ROLE_SCENE_INDEX)
            return port;
    return NULL;
}

static crocket_buffer make_buffer(arena *memory, const crocket_port_info *port,
                                  crocket_samples given, size_t batch, bool single) {
    size_t rows = port->kind == CROCKET_OUTPUT ? batch : given.count, count = rows * port->width;
    void *data = arena_zeroed(memory, count, sizeof(double));
    for (size_t i = 0; port->kind != CROCKET_OUTPUT && i < count; i++) {
        if (port->type == CROCKET_U32)
            ((uint32_t *)data)[i] = (uint32_t)given.values[i];
        else if (single)
            ((float *)data)[i] = (float)given.values[i];
        else
            ((double *)data)[i] = given.values[i];
    }
    return (crocket_buffer){data, rows == 1 ? 0 : port->width, 1,
                            arena_copy(memory, &(uint32_t){(uint32_t)rows}, 1, sizeof(uint32_t))};
}

static crocket_buffer table_buffer(arena *memory, const crocket_scenes *scenes,
                                   crocket_type precision) {
    uint32_t rows = crocket_scenes_rows(scenes);
    return (crocket_buffer){scene_table(memory, scenes, precision), CROCKET_SCENE_WIDTH, 1,
                            arena_copy(memory, &rows, 1, sizeof rows)};
}

crocket_buffer *make_buffers(arena *memory, const kernel_in_scenes *made, const input_file *inputs,
                             crocket_type precision) {
    static const double first_scene = 0;
    int port_count = crocket_kernel_describe(made->kernel)->port_count;
    crocket_buffer *buffers = NEW(memory, crocket_buffer, port_count);
    for (int p = 0; p < port_count; p++) {
        const crocket_port_info *port = crocket_kernel_port(made->kernel, p);
        crocket_samples given = port->role == CROCKET_ROLE_SCENE_INDEX && !inputs->present[p]
                                    ? (crocket_samples){&first_scene, 1}
                                    : inputs->samples[p];
        buffers[p] =
            port->role == CROCKET_ROLE_SCENE_TABLE
                ? table_buffer(memory, made->scenes, precision)
                : make_buffer(memory, port, given, inputs->batch, precision == CROCKET_F32);
    }
    return buffers;
}
