/* Traces whose lanes must work together, and the shim that runs any trial on the CPU. */
#pragma once

#include "helpers.h"

/* ---- team_traces.c ---- */

/* Searches race, each in a block of its own and with its own memory, and maps nest in them. */
crocket_trace_function trace_racing_searches;

/* Time steps on lanes, and then joints on lanes, as in an optimiser. The robot must have a joint.
 */
crocket_trace_function trace_steps_then_joints;

/* Blocks share an each that stores, or with a context a map that stops at its first hit. */
crocket_trace_function trace_wide_search;

/* Problems call one of two functions, whose matrices differ in type and share the scratch. */
crocket_trace_function trace_large_callees;

/* Those and the three solvers, small or full, in each `every`-th variant and precision. */
void add_team_trials(trial_list *trials, bool at_full_size, unsigned every);

/* Seeded random graphs with every op, which take those variants in turn. */
void add_random_solver_trials(trial_list *trials, unsigned first_seed, unsigned count);

/* ---- shim.c ---- */

void build_libraries(trial_list trials);
const char *fault_of(trial_list trials, uint32_t i); /* or null; after build_libraries */
void expect_interpreters_bits(trial_list trials);
