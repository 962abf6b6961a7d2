/* Judges schedules and launches without timing them. docs/tiers.md has the model. */
#pragma once

#include "tune/program.h"
#include "tune/shape.h"

enum { SPARE_REGISTERS = 24 }; /* beside the live values: for addresses and sincos */

/* ---- usual_plan.c: for a header, where the batch and the device are unknown ---- */

/* The formulation and group size that solve one problem soonest, in a tier other than thread. */
const tier_plan *usual_plan(arena *memory, const kernel_program *program, crocket_tier tier);

/* The shared memory that a header's function may take, in elements. */
size_t header_cells(const tier_constraints *constraints, crocket_tier tier);

/* Why a block cannot run the plan in float, or null. A header's default limit suits any GPU. */
const char *block_refusal(arena *memory, const tier_plan *plan, const tier_constraints *constraints,
                          size_t default_limit);
const char *header_refusal(arena *memory, const tier_plan *plan,
                           const tier_constraints *constraints);

/* ---- estimate.c: in cycles ---- */

/* The shape, on the GPU that the model was fitted to. */
launch_shape on_modelled_gpu(launch_shape shape);

double estimate_latency(const tier_plan *plan);
double estimate_launch(const kernel_variant *variant, const launch_shape *shape);
