/* What a crocket_kernel is. */
#pragma once

#include "backend/cpu/program.h"
#include "frontend/model/model.h"
#include "tune/cost_model.h"

typedef struct launch_table launch_table;

struct crocket_kernel {
    arena *memory;
    kernel_program program;
    crocket_kernel_info info;
    crocket_tier_info tiers[TIER_COUNT];     /* without a formulation if not offered */
    const traced_formulation *primary;       /* what `info` describes, and the CPU runs */
    const struct staged_formulation *stages; /* the earlier graphs of that one */
    const char *fallback_reason;             /* why no GPU could run an allowed tier, or null */
    const char *switch_without_assets;       /* the key of that setting, if it is on; or null */
    /* The only parts that change. */
    launch_table *launches;
    cpu_cache *cpu_programs;
};

/* A built-in algorithm, living in `memory`. Raises. */
crocket_kernel *kernel_build(arena *memory, const crocket_robot *robot, const char *algorithm,
                             crocket_settings settings);

crocket_tier_info describe_tier(arena *memory, const tier_plan *plan,
                                const tier_constraints *constraints);
