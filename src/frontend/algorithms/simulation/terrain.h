/* The heights of a model's height fields: its own, or for each world a row of a table. */
#pragma once

#include "frontend/algorithms/simulation/simulation.h"

/* Declares the table `terrains` and the u32 input `terrain`, which is each world's row. A row is
 * like MuJoCo's hfield_data: the heights of all fields in turn, each from 0 to 1. */
struct terrain *declare_terrain(crocket_trace *trace, const mechanism *model);

/* A bool: whether the table has the world's row. */
crocket_scalar terrain_exists(const struct terrain *terrain);

/* The simulator's, or else one of constants. */
const struct terrain *terrain_of(const simulator *sim);

/* From 0 to 1. `index` is a u32, which runs on from one field to the next. */
crocket_scalar height_at(const struct terrain *terrain, crocket_scalar index);
