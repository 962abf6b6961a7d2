/* The compiler's stages, from an algorithm to a plan for each tier. docs/tour.md follows one
 * algorithm through them. */
#pragma once

#include "frontend/algorithms/registry.h"
#include "tune/program.h"

/* One formulation's graph after each of the stages that leave it rolled. A stage with nothing to do
 * hands on the graph that it got. */
typedef struct staged_formulation {
    const char *name;
    bool is_for_lanes; /* so it stays rolled, unless it is the only one */
    const ir_outline *recorded, *differentiated, *selected;
} staged_formulation;

typedef VECTOR(staged_formulation) formulation_list;

/* ---- pipeline.c ---- */

/* Fills in the program's formulations and plans, and gives the graphs that led there. Raises. */
formulation_list run_pipeline(arena *memory, kernel_program *program, const algorithm_list *list,
                              crocket_settings settings);

/* The program with only these of its ports, which must include every input. */
const kernel_program *narrow_program(arena *memory, const kernel_program *program,
                                     const uint32_t *ports, uint32_t count);

/* Gives a formulation that has only its rolled graph the unrolled one, and the thread's order. */
void unroll_formulation(arena *memory, traced_formulation *form, unsigned budget);

/* ---- recording.c ---- */

/* The formulation that the settings name, or else each that may be the fastest in some tier. */
formulation_list record_formulations(arena *memory, const crocket_robot *robot,
                                     const algorithm_list *list, crocket_settings settings);
