#include "helpers.h"

#include "util/file.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool is_on_real_gpu;

fake_driver_state *use_test_gpu(void) {
    if (is_on_real_gpu)
        return NULL;
    char folder[PATH_MAX];
    ck_assert(realpath(in_build_folder("fake"), folder));
    setenv("LD_LIBRARY_PATH", folder, 1);
    setenv("CROCKET_NVRTC", arena_printf(test_memory, "%s/libnvrtc.so", folder), 1);
    setenv("FAKE_NVRTC_LOG", scratch_file("compilations", ""), 1);
    /* The library then finds it loaded under the driver's name. */
    void *driver = dlopen(arena_printf(test_memory, "%s/libcuda.so.1", folder), RTLD_NOW);
    ck_assert_msg(driver, "%s", dlerror());
    return dlsym(driver, "fake_driver");
}

int count_compilations(void) {
    int count = 0;
    for (const char *c = file_contents(scratch_file("compilations", NULL)); *c; c++)
        count += *c == '\n';
    return count;
}

crocket_run_options gpu_options(crocket_tune_mode tune, text *warnings) {
    return (crocket_run_options){.size = sizeof(crocket_run_options),
                                 .backend = CROCKET_CUDA,
                                 .tune = tune,
                                 .warn = warnings ? collect_warning : NULL,
                                 .warn_context = warnings};
}

/* Poison, but for the values, if there are any. */
static char *image_of(arena *memory, const device_problems *placed, int p, const double *values) {
    const crocket_port_info *port = crocket_kernel_port(placed->set.kernel, p);
    const crocket_buffer *buffer = &placed->buffers[p];
    crocket_type type = ir_resolve(port->type, placed->precision);
    char *image = memset(NEW(memory, char, placed->bytes[p]), 0xFF, placed->bytes[p]);
    for (size_t i = 0; values && i < placed->set.batch * port->width; i++)
        ir_cell_store(image,
                      i / port->width * buffer->problem_stride +
                          i % port->width * buffer->element_stride,
                      type, ir_cell_from_double(values[i], type));
    return image;
}

device_problems to_device(const gpu *device, problems set, crocket_type precision,
                          const placement *places) {
    enum { GUARD = 64 };
    device_problems placed = {device, set, .precision = precision};
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(set.kernel, p)); p++) {
        placement place = places ? places[p] : (placement){0};
        if (!place.element_stride)
            place = (placement){port->width, 1, place.offset};
        size_t size = ir_port_size(port, precision);
        placed.bytes[p] =
            size * (set.batch * place.problem_stride + port->width * place.element_stride + GUARD);
        cuda_pointer data =
            gpu_allocate(device, placed.bytes[p] + place.offset * size) + place.offset * size;
        void *address = (void *)data; /* NOLINT(performance-no-int-to-ptr) */
        placed.buffers[p] =
            (crocket_buffer){address, place.problem_stride, place.element_stride, NULL};
        if (port->kind != CROCKET_OUTPUT)
            DRIVER(cuMemcpyHtoDAsync, data, image_of(test_memory, &placed, p, set.values[p]),
                   placed.bytes[p], device->stream);
    }
    DRIVER(cuStreamSynchronize, device->stream);
    return placed;
}

const char *device_fault(arena *memory, const device_problems *placed, const problems *expected) {
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(placed->set.kernel, p)); p++) {
        if (port->kind != CROCKET_OUTPUT || !placed->buffers[p].data)
            continue;
        crocket_type type = ir_resolve(port->type, placed->precision);
        size_t size = ir_type_size(type);
        char *got = NEW(memory, char, placed->bytes[p]);
        gpu_download(placed->device, got, (uintptr_t)placed->buffers[p].data, placed->bytes[p]);
        const char *wanted = image_of(memory, placed, p, expected->values[p]);
        for (size_t i = 0; i < placed->bytes[p] / size; i++) {
            double x = ir_cell_to_double(ir_cell_load(got, i, type), type);
            double y = ir_cell_to_double(ir_cell_load(wanted, i, type), type);
            if (x != y && memcmp(got + i * size, wanted + i * size, size) != 0)
                return arena_printf(memory, "batch %zu: word %zu of %s is %g, not %g",
                                    placed->set.batch, i, port->name, x, y);
        }
    }
    return NULL;
}

void expect_solved(const device_problems *placed) {
    problems expected = solved(placed->set, CROCKET_CPU, placed->precision);
    const char *fault = device_fault(test_memory, placed, &expected);
    ck_assert_msg(!fault, "%s", fault);
}
