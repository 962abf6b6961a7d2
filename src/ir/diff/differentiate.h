/* Differentiation of an unrolled graph. The result has the graph's inputs, then its seeds as
 * inputs, then the graph's outputs, and then their derivatives. Both modes raise if they cannot. */
#pragma once

#include "ir/outline.h"

/* Sets of ports, all of floats and one per problem. */
typedef struct {
    uint64_t inputs, outputs;
} ir_selection;

/* With J the Jacobian: from a port d_x for each input, J d_x in a port d_y for each output. */
const ir_outline *ir_forward_mode(arena *memory, const ir_outline *unrolled, ir_selection ports);

/* From a port grad_y for each output, J' grad_y in a port grad_x for each input. */
const ir_outline *ir_reverse_mode(arena *memory, const ir_outline *unrolled, ir_selection ports);
