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
} tier_constraints;

typedef struct {
    const crocket_robot *robot;
    const char *name;
    const char *recipe; /* the algorithm and its settings, as text */
    tier_constraints constraints;
    unsigned block_threads; /* if the algorithm is written for a block of so many, or else 0 */
    bool tunes_briefly;
    traced_formulation *formulations;
    uint32_t formulation_count;
    size_t scratch_cells;               /* for one problem: the most that any formulation needs */
    const tier_plan *plans[TIER_COUNT]; /* of the allowed tiers, and always of the thread tier */
} kernel_program;

/* Of everything that decides which kernels the program can become. */
uint64_t hash_program(uint64_t hash, const kernel_program *program);

/* Whether it is a solver's plan, which depends on the shared memory that it was given. */
static inline bool places_arrays(const tier_plan *plan) {
    return plan->team && plan->team->has_arrays;
}

/* For one problem. */
static inline size_t scratch_bytes_of(const kernel_program *program, crocket_type precision) {
    return program->scratch_cells * ir_type_size(precision);
}

static inline const ir_graph *graph_of_program(const kernel_program *program) {
    return program->formulations->rolled->graph;
}
