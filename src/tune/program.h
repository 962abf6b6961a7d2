/* A kernel's formulations, and each tier's usual plan: what headers and launches are made from. */
#pragma once

#include "sched/plan.h"

enum { ALL_TIERS = (1 << TIER_COUNT) - 1 };

/* Which rows of the thread and split tiers pass through shared memory. */
typedef enum { STAGE_NONE, STAGE_INPUTS, STAGE_WHOLE, STAGE_COMPACT } staging_kind;
enum { STAGING_COUNT = STAGE_COMPACT + 1 };
extern const char *const staging_names[STAGING_COUNT];

/* What the user has fixed. A zero leaves the choice to us. */
typedef struct {
    unsigned tiers, stagings; /* sets */
    unsigned threads, problems, max_registers, budget;
    unsigned shared_bytes; /* UINT32_MAX if not given */
    bool is_reproducible;
    const char *nvrtc_flags;
} tier_wishes;

typedef struct {
    const char *name;
    const ir_outline *rolled;
    bool is_for_lanes; /* so it is not unrolled */
} recorded_way;

typedef struct {
    const crocket_robot *robot;
    const char *name;
    const char *recipe; /* the algorithm and its settings, as text */
    tier_wishes wishes;
    traced_formulation *ways;
    uint32_t way_count;
    const tier_plan *plans[TIER_COUNT]; /* of the allowed tiers, and always of the thread tier */
} kernel_program;

/* Fills in the fields after `wishes`. */
void plan_program(arena *memory, kernel_program *program, const recorded_way *ways, uint32_t count);

/* The program with only these of its ports, which must include every input. */
const kernel_program *narrow_program(arena *memory, const kernel_program *program,
                                     const uint32_t *ports, uint32_t count);

/* Gives the formulation its unrolled graph and its order. A budget of 0 is the usual one. */
void order_formulation(arena *memory, traced_formulation *way, unsigned budget);

/* Of everything that decides which kernels the program can become. */
uint64_t hash_program(uint64_t hash, const kernel_program *program);

static inline const ir_graph *graph_of_program(const kernel_program *program) {
    return program->ways->rolled->graph;
}
