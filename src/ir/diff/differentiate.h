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

typedef struct {
    unsigned order; /* from 1 */
    bool is_last;   /* nothing will differentiate the result, so detaching costs nothing */
} ir_place_in_chain;

/* Either mode, as one of a kernel's derivatives. Users look its ports up by name, so their prefix
 * goes by the order alone, and a name that is taken is refused. Only the last may pass through a
 * term r - detach(r), which gives a result its first derivative and no other. */
const ir_outline *ir_kernel_derivative(arena *memory, const ir_outline *source, ir_selection ports,
                                       bool is_reverse, ir_place_in_chain place);
