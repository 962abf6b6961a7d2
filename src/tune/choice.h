/* From the settings that name a candidate to its kernel. */
#pragma once

#include "tune/cost_model.h"

/* What a formulation could pass through shared memory, for one shape. */
typedef struct {
    uint64_t inputs, outputs;
    const compact_row **compact; /* by port; null if no output would gain */
} stageable_ports;

stageable_ports find_stageable(arena *memory, const traced_formulation *form,
                               const launch_shape *shape);

/* The candidate's budget for an order: 0 if it is one function. */
int budget_of(const thread_schedule *order);

/* The bytes of shared memory that one block may take. */
size_t shared_limit_of(const kernel_program *program, const launch_shape *shape);

/* For a launch of that shape, or with null for a header. It is null if the program has no such
 * formulation for the tier. The plan is not proved. */
tier_plan *plan_of_choice(arena *memory, const kernel_program *program, const launch_shape *shape,
                          const crocket_candidate *choice);

kernel_variant variant_of_choice(const kernel_program *program, const launch_shape *shape,
                                 const tier_plan *plan, const stageable_ports *ports,
                                 const crocket_candidate *choice);

/* Whether a thread takes several problems, so that the kernel suits only some buffers. */
static inline bool is_bundled(const crocket_candidate *choice) {
    return choice->tier == CROCKET_THREAD && choice->problems > 1;
}

/* As the options that would ask for it. */
const char *describe_choice(arena *memory, const crocket_candidate *choice);
