/* Differentiation: from a graph with ports, rolled or not, to another. The result has the graph's
 * inputs, then its seeds as inputs, then the graph's outputs, and then their derivatives. It can be
 * differentiated again: where a name is taken, d_ becomes d2_, d3_ and so on, and grad_ likewise.
 * All these raise if they cannot. */
#pragma once

#include "ir/outline.h"

typedef struct {
    uint64_t inputs, outputs; /* sets of ports, all of floats and none a table */
} ir_selection;

/* With J the Jacobian: from a port d_x for each input, J d_x in a port d_y for each output. */
const ir_outline *ir_forward_mode(arena *memory, const ir_outline *source, ir_selection ports);

/* From a port grad_y for each output, J' grad_y in a port grad_x for each input. */
const ir_outline *ir_reverse_mode(arena *memory, const ir_outline *source, ir_selection ports);

/* Reverse mode unrolls a graph that has loops, or that loads a chosen input at a field of indices:
 * those need arrays, which hold no fields. Functions are judged each by itself. */
bool ir_reverse_stays_rolled(const ir_outline *source, ir_selection ports);

/* Either mode, for a result that nothing will differentiate. Detaching then costs nothing. A
 * name that is taken is refused, since users look these ports up by name. */
const ir_outline *ir_last_derivative(arena *memory, const ir_outline *source, ir_selection ports,
                                     bool is_reverse);
