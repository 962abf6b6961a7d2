#include "helpers.h"

#include "ir/ops.h"

#include <math.h>
#include <string.h>

size_t row_count(const problems *set, const crocket_port_info *port) {
    return port->kind == CROCKET_TABLE    ? set->table_rows
           : port->kind == CROCKET_SHARED ? 1
                                          : set->batch;
}

problems random_problems(const crocket_kernel *kernel, size_t batch, uint64_t seed) {
    problems set = {.kernel = kernel, .batch = batch, .table_rows = TABLE_ROWS};
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(kernel, p)) && port->kind != CROCKET_OUTPUT; p++) {
        size_t typical = port->typical.count * port->width;
        if (typical && port->kind == CROCKET_TABLE)
            set.table_rows = (uint32_t)port->typical.count;
        size_t count = row_count(&set, port) * port->width;
        uint64_t state = hash_string(seed, port->name);
        set.values[p] = NEW(test_memory, double, count);
        for (size_t i = 0; i < count; i++)
            set.values[p][i] = typical ? (float)port->typical.values[i % typical]
                               : port->type == CROCKET_U32 ? floor(random_between(&state, 0, 9))
                                                           : (float)random_between(&state, -1, 1);
    }
    return set;
}

double *port_values(const problems *set, const char *name) {
    int port = crocket_kernel_find_port(set->kernel, name);
    ck_assert_msg(port >= 0, "no port %s", name);
    return set->values[port];
}

static size_t place_of(const crocket_buffer *buffer, size_t width, size_t index) {
    return index / width * buffer->problem_stride + index % width * buffer->element_stride;
}

crocket_buffer *to_buffers(arena *memory, const problems *set, crocket_type precision,
                           crocket_layout layout) {
    crocket_buffer *buffers = NEW(memory, crocket_buffer, MAX_PORTS);
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(set->kernel, p)); p++) {
        crocket_type type = ir_resolve(port->type, precision);
        size_t rows = row_count(set, port), count = rows * port->width;
        bool columns = layout == CROCKET_COLUMNS && port->kind != CROCKET_TABLE;
        void *data = memset(arena_zeroed(memory, count, ir_type_size(type)), 0xFF,
                            count * ir_type_size(type));
        buffers[p] =
            (crocket_buffer){data, columns ? 1 : port->width, columns ? rows : 1, &set->table_rows};
        for (size_t i = 0; port->kind != CROCKET_OUTPUT && i < count; i++)
            ir_cell_store(data, place_of(&buffers[p], port->width, i), type,
                          ir_cell_from_double(set->values[p][i], type));
    }
    return buffers;
}

problems from_buffers(arena *memory, const problems *set, crocket_type precision,
                      const crocket_buffer *buffers) {
    problems result = *set;
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(set->kernel, p)); p++) {
        if (port->kind != CROCKET_OUTPUT)
            continue;
        crocket_type type = ir_resolve(port->type, precision);
        result.values[p] = NEW(memory, double, set->batch * port->width);
        for (size_t i = 0; i < set->batch * port->width; i++)
            result.values[p][i] = ir_cell_to_double(
                ir_cell_load(buffers[p].data, place_of(&buffers[p], port->width, i), type), type);
    }
    return result;
}

static problems run_with(problems set, crocket_run_options options) {
    crocket_buffer *buffers = to_buffers(test_memory, &set, options.precision, CROCKET_ROWS);
    options.size = sizeof options;
    EXPECT_OK(crocket_kernel_run(set.kernel, &options, set.batch, buffers));
    return from_buffers(test_memory, &set, options.precision, buffers);
}

problems solved(problems set, crocket_backend backend, crocket_type precision) {
    return run_with(set, (crocket_run_options){.backend = backend, .precision = precision});
}

problems on_any_device(problems set, crocket_type precision) {
    return run_with(set,
                    (crocket_run_options){.backend = is_on_real_gpu ? CROCKET_CUDA : CROCKET_CPU,
                                          .precision = precision,
                                          .tune = CROCKET_TUNE_NEVER});
}

size_t port_width(const problems *set, const char *name) {
    return crocket_kernel_port(set->kernel, crocket_kernel_find_port(set->kernel, name))->width;
}

problems on_cpu(problems set) {
    return solved(set, CROCKET_CPU, CROCKET_F64);
}

double *answer(problems set, const char *output) {
    set = on_cpu(set);
    return port_values(&set, output);
}

const char *first_difference(arena *memory, const problems *got, const problems *expected) {
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(got->kernel, p)); p++)
        for (size_t i = 0; port->kind == CROCKET_OUTPUT && i < got->batch * port->width; i++)
            if (got->values[p][i] != expected->values[p][i]) /* a NaN differs from everything */
                return arena_printf(memory, "%s: %s[%zu][%zu] is %.17g, not %.17g",
                                    crocket_kernel_describe(got->kernel)->name, port->name,
                                    i / port->width, i % port->width, got->values[p][i],
                                    expected->values[p][i]);
    return NULL;
}

void expect_same(problems got, problems expected) {
    const char *difference = first_difference(test_memory, &got, &expected);
    ck_assert_msg(!difference, "%s", difference);
}

void expect_close(const char *what, const double *got, const double *expected, size_t count,
                  double tolerance) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(expected[i]));
    for (size_t i = 0; i < count; i++)
        if (!(fabs(got[i] - expected[i]) <= tolerance * largest))
            ck_abort_msg("%s[%zu] is %.17g, not %.17g; the largest is %g", what, i, got[i],
                         expected[i], largest);
}

void expect_within(const char *what, const double *got, const double *expected, size_t count,
                   double tolerance) {
    for (size_t i = 0; i < count; i++)
        if (!(fabs(got[i] - expected[i]) <= tolerance * (1 + fabs(expected[i]))))
            ck_abort_msg("%s[%zu] is %.17g, not %.17g", what, i, got[i], expected[i]);
}
