/* What a crocket_kernel is. */
#pragma once

#include "backend/kernel_source.h"
#include "frontend/model/model.h"

struct crocket_kernel {
    arena *memory;
    const crocket_robot *robot;
    crocket_kernel_info info;
    const char *recipe; /* the algorithm and its settings, as text */
    const ir_outline *rolled, *unrolled;
    const thread_schedule *schedule;
    kernel_variant variant; /* what the settings ask for; the cost model chooses the rest */
};

/* A built-in algorithm, living in `memory`. Raises. */
crocket_kernel *kernel_build(arena *memory, const crocket_robot *robot, const char *algorithm,
                             crocket_settings settings);

/* CROCKET_F32 or CROCKET_F64, for the `precision` field of some options. Raises. */
crocket_type chosen_precision(crocket_type option);
