/* What `simulate` reads from its settings and inputs, around the step itself. */
#pragma once

#include "frontend/algorithms/simulation/constraints.h"

/* ---- parameters.c ---- */

world_parameters file_parameters(crocket_trace *trace, const mechanism *model);

/* Completes the actuators' parameters, once the weights are known. */
void apply_damping_ratios(const simulator *sim);
