/* Functions: traces with ports of their own, which another trace calls, inlines or differentiates.
 * docs/own-algorithms.md is the guide. */
#ifndef CROCKET_FUNCTION_H
#define CROCKET_FUNCTION_H

#include "matrix.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A handle to a function. It works in the trace that made it, and in the functions that this trace
 * records afterwards. Its members are private. */
typedef struct crocket_function {
    uint32_t trace, id;
} crocket_function;

/* ---- Making a function ---- */

/* Runs body(inner, context) once, now, and makes a function of what it records. `inner` is a new
 * trace with the robot and the settings of `trace`. The body declares its ports as a kernel does,
 * and can use no value or matrix from outside. `name` must be usable as a C++ identifier. */
crocket_function crocket_function_trace(crocket_trace *trace, const char *name,
                                        crocket_trace_function *body, void *context);

/* The built-in or registered `algorithm` as a function, with the ports that its kernel would have.
 * `settings` are as for crocket_call. It has one formulation on all tiers: the first, unless the
 * setting `formulation` names another. */
crocket_function crocket_function_of(crocket_trace *trace, const char *algorithm,
                                     const crocket_setting *settings);

/* The forward derivative of `function`, as a function. It has the same ports, an input d_x for each
 * input x in `wrt`, and an output d_y for each output y in `of`: the Jacobian times the d_x. Each
 * list of names ends with null, or is null for all ports of floats. If one of the new names is
 * taken, as in a second derivative, all of them start with d2_, or else d3_, and so on. */
crocket_function crocket_function_forward(crocket_function function, const char *const *of,
                                          const char *const *wrt);

/* The reverse derivative, likewise. It adds an input grad_y for each output y in `of`, and an
 * output grad_x for each input x in `wrt`: the transposed Jacobian times the grad_y. Names that are
 * taken give way to grad2_, grad3_ and so on. */
crocket_function crocket_function_reverse(crocket_function function, const char *const *of,
                                          const char *const *wrt);

/* The port of `function` at `index`, with the inputs first. Null past the end, and once the trace
 * has failed. */
const crocket_port_info *crocket_function_port(crocket_function function, int index);

/* ---- Using a function ---- */

/* Rows of a matrix, as one input or output of a call. A port that is a matrix has its element (i,
 * j) in row `row` + i and column j, even if it is column-major. A list of these ends with a null
 * name. */
typedef struct crocket_row_argument {
    const char *name;      /* of the port */
    crocket_matrix matrix; /* of the port's type; the port's width is a whole number of its rows */
    crocket_scalar row;    /* the first, a u32 */
} crocket_row_argument;

/* Calls `function`, whose code is compiled once for all calls in this trace. `arguments` gives
 * inputs as scalars, and `rows` gives inputs and outputs in matrices. Either list may be null.
 * crocket_result gives the outputs that are not in `rows`. An input that is in neither list, such
 * as a table, becomes this trace's own input of that name.
 *
 * The trace fails unless it can prove that all rows are in range, and that no output overlaps an
 * input. A matrix takes at most one output of a call. */
crocket_results crocket_function_call(crocket_function function, const crocket_argument *arguments,
                                      const crocket_row_argument *rows);

/* Gives the same results as a call on `arguments`, but copies the steps of `function` into this
 * trace. Constant arguments then fold, and equal work is shared with the rest of the trace. */
crocket_results crocket_function_inline(crocket_function function,
                                        const crocket_argument *arguments);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
