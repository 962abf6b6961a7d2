/* Running a command's kernel once, on problems in host memory. */
#pragma once

#include "cli/given_scenes.h"
#include "cli/json.h"

/* On the CPU and in double, and without tuning, unless the options say otherwise. */
crocket_run_options options_of_one_run(const arguments *given);

/* The first input that a run needs and `inputs` lacks, or null. */
const crocket_port_info *missing_input(const crocket_kernel *kernel, const input_file *inputs);

/* One for each port. A problem's scene is the first unless `inputs` says. */
crocket_buffer *make_buffers(arena *memory, const kernel_in_scenes *made, const input_file *inputs,
                             crocket_type precision);

#define BACKEND_OPTION                                                                             \
    { "backend", "NAME", "cpu (default; needs no CUDA) or cuda", false }
