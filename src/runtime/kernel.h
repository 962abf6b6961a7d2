/* What a crocket_kernel is. */
#pragma once

#include "backend/gpu.h"
#include "frontend/model/model.h"
#include "tune/cost_model.h"

struct crocket_kernel {
    arena *memory;
    const crocket_robot *robot;
    crocket_kernel_info info;
    const char *recipe; /* the algorithm and its settings, as text */
    tier_wishes wishes;
    const tier_plan *plans[TIER_COUNT];  /* of the allowed tiers, and always of the thread tier */
    crocket_tier_info tiers[TIER_COUNT]; /* without a formulation if not offered */
    const traced_formulation *primary;   /* what `info` describes, and the CPU runs */
    const char *obstacle;                /* why no GPU could run an allowed tier, or null */
};

/* A built-in algorithm, living in `memory`. Raises. */
crocket_kernel *kernel_build(arena *memory, const crocket_robot *robot, const char *algorithm,
                             crocket_settings settings);

/* CROCKET_F32 or CROCKET_F64, for the `precision` field of some options. Raises. */
crocket_type chosen_precision(crocket_type option);

/* The cost model's choice for a launch. It warns if no allowed tier fits the device. */
kernel_variant variant_for(arena *memory, const crocket_kernel *kernel, const gpu *device,
                           launch_shape shape, warning_sink warnings);
