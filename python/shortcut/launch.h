/* The arguments of crocket_kernel_launch, side by side. Python fills one for each kind of call, and
 * a call then only writes its pointers into a copy. */
#pragma once

#include <crocket/crocket.h>

typedef struct {
    const crocket_kernel *kernel;
    size_t batch;
    crocket_run_options options;
    crocket_buffer buffers[CROCKET_MAX_PORTS]; /* a model ends after its kernel's last */
} launch_arguments;
