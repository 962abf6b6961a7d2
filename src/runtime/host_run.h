/* A call on buffers in host memory: what crocket_kernel_run and a runner share. */
#pragma once

#include "runtime/request.h"

typedef struct {
    const crocket_kernel *kernel;
    crocket_run_options options;
    request asked;
    crocket_buffer buffers[CROCKET_MAX_PORTS]; /* of the request's ports */
} host_run;

static inline const crocket_port_info *port_of(const host_run *run, uint32_t i) {
    return crocket_kernel_port(run->kernel, (int)run->asked.ports[i]);
}

/* For a batch of at least one. It reads none of the buffers' memory. */
void read_buffers(host_run *run, size_t batch, const crocket_buffer *buffers);

/* Whether the table of the request's port i is one that the kernel can work with. */
bool is_usable_table(const host_run *run, uint32_t i);

/* Raises unless all are. */
void check_tables(const host_run *run);

cpu_program program_for_cpu(arena *scratch, const host_run *run);

_Noreturn void raise_interrupted(const host_run *run);
