/* The arguments of a run or a launch, checked. */
#pragma once

#include "runtime/kernel.h"

/* With the precision resolved. */
crocket_run_options read_run_options(const crocket_run_options *given);

/* Decides CROCKET_AUTO. */
bool uses_gpu(const crocket_run_options *options);

/* Whether the trace has probes, and the options listen to them. */
bool wants_probes(const crocket_kernel *kernel, const crocket_run_options *options);
void warn_if_probes_are_lost(const crocket_kernel *kernel, const crocket_run_options *options);

typedef struct {
    launch_shape shape;                /* by the kernel's ports */
    uint32_t ports[CROCKET_MAX_PORTS]; /* all but the outputs that are not wanted */
    uint32_t port_count;
} request;

/* For a batch of at least one. It allocates nothing. */
void read_request(request *asked, const crocket_kernel *kernel, crocket_type precision,
                  size_t batch, const crocket_buffer *buffers);

request uniform_request(const crocket_kernel *kernel, crocket_type precision, size_t batch,
                        crocket_layout layout);

/* Without the outputs that are not wanted. */
const kernel_program *requested_program(arena *memory, const crocket_kernel *kernel,
                                        const request *asked);
launch_shape requested_shape(const request *asked);

/* Raises if a GPU cannot take its strides. */
device_buffer device_buffer_of(const crocket_port_info *port, const crocket_buffer *buffer);
