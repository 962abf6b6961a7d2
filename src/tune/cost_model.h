/* Chooses how to schedule, compile and launch a kernel without timing it. docs/tiers.md has the
 * model, and docs/performance.md the reasons for each rule. */
#pragma once

#include "backend/kernel_source.h"

enum { ALL_TIERS = (1 << TIER_COUNT) - 1 };
enum { SPARE_REGISTERS = 24 }; /* beside the live values: for addresses and sincos */

/* What the user has fixed. A zero leaves the choice here. */
typedef struct {
    unsigned tiers; /* a set */
    unsigned threads, problems, max_registers;
    unsigned shared_bytes; /* UINT32_MAX if not given */
    const char *nvrtc_flags;
} tier_wishes;

/* ---- usual_plan.c: for a header, where the batch and the device are unknown ---- */

/* The formulation and group size that solve one problem soonest, in a tier other than thread. */
const tier_plan *usual_plan(arena *memory, const traced_formulation *ways, uint32_t count,
                            crocket_tier tier, const tier_wishes *wishes);

/* Why a block cannot run the plan in float, or null. A header's default limit suits any GPU. */
const char *block_obstacle(arena *memory, const tier_plan *plan, const tier_wishes *wishes,
                           size_t default_limit);
const char *header_obstacle(arena *memory, const tier_plan *plan, const tier_wishes *wishes);

/* ---- variants.c: for a launch ---- */

typedef struct {
    crocket_type precision;
    size_t batch;
    const device_buffer *buffers;
    unsigned multiprocessors, shared_bytes; /* of the device; the second is per block */
} launch_shape;

/* The variant with the least estimated time, of the allowed tiers' plans in any group size. If none
 * fits it is the thread tier's, and `obstacle` says why. */
kernel_variant choose_variant(arena *memory, const tier_plan *const plans[TIER_COUNT],
                              const tier_wishes *wishes, const launch_shape *shape,
                              const char **obstacle);

/* ---- estimate.c: in cycles ---- */

double estimate_latency(const tier_plan *plan);
double estimate_launch(const kernel_variant *variant, const launch_shape *shape);
