/* The inputs and outputs of a trace. Declare all inputs before the first output. */
#ifndef CROCKET_TRACE_PORTS_H
#define CROCKET_TRACE_PORTS_H

#include "trace_scalars.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A handle to a declared port. Its members are private. */
typedef struct crocket_port {
    uint32_t trace, index;
} crocket_port;

/* The axes of one problem's value, or of one row of a table. The product of the first `rank`
 * extents is the port's width. */
typedef struct crocket_shape {
    int rank;
    size_t extent[CROCKET_MAX_RANK];
    bool column_major; /* the last two axes are stored transposed */
} crocket_shape;

/* ---- Whole ports of reals ---- */

/* Declares the input `name` of `width` reals for each problem, and loads them. */
crocket_array crocket_input(crocket_trace *trace, const char *name, size_t width);

/* Such an input of n_q coordinates. Tuning draws them from within the joint limits. */
crocket_array crocket_configuration_input(crocket_trace *trace, const char *name);

/* Such an input of n_v rates, accelerations or efforts. */
crocket_array crocket_tangent_input(crocket_trace *trace, const char *name);

/* Declares the output `name` with one axis, and stores `values`, which are plain reals, in it. */
void crocket_output(crocket_trace *trace, const char *name, crocket_array values);

/* The same with a `shape`. `values` fill its width, in the order in which they are stored. */
void crocket_shaped_output(crocket_trace *trace, const char *name, crocket_shape shape,
                           crocket_array values);

/* ---- Other kinds and types, and traced indices ---- */

/* Declares a port. `name` must be usable as a C++ identifier, and `type` is not CROCKET_BOOL. */
crocket_port crocket_declare(crocket_trace *trace, const char *name, crocket_port_kind kind,
                             crocket_type type, crocket_shape shape);

/* The element of the input `port` at the u32 `index`, or 0 if that is out of range. In a table, the
 * index runs on from row to row. */
crocket_scalar crocket_load(crocket_port port, crocket_scalar index);

/* Sets the element of the output `port` at the u32 `index` to `value`, a plain scalar of the port's
 * type. Out of range it does nothing. */
void crocket_store(crocket_port port, crocket_scalar index, crocket_scalar value);

/* The number of rows that `table` has at run time, as a u32. */
crocket_scalar crocket_rows(crocket_port table);

/* The element of `table` in the u32 `row` and in `column`, or 0 if there is no such row. Loads from
 * one row share their address and their check, so this is faster than crocket_load. */
crocket_scalar crocket_load_entry(crocket_port table, crocket_scalar row, size_t column);

/* ---- Hints for tuning and benchmarks ---- */

/* Says that callers usually share `input` among problems, as they do their obstacles. */
void crocket_suggest_sharing(crocket_port input);

/* Gives rows to tune and check with, where random numbers would not be typical of `input`. Each row
 * of `samples` has the port's width. They are copied. */
void crocket_suggest_samples(crocket_port input, crocket_samples samples);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
