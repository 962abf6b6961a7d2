#pragma once

#include "backend/cpu/jit/vector_code.h"

/* The live instructions in the order in which they are to run, with all fixed values first. Nothing
 * may be added to the result. */
vec_code vec_schedule(arena *memory, const vec_code *code);
