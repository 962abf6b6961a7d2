/* Built-in algorithms as parts of your own, and your own among the built-in ones.
 * docs/own-algorithms.md is the guide. */
#ifndef CROCKET_TRACE_PARTS_H
#define CROCKET_TRACE_PARTS_H

#include "trace_scalars.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The values of one input of what is called. A list of these ends with a null name. */
typedef struct crocket_argument {
    const char *name;     /* of the input */
    crocket_array values; /* plain scalars of its type, as many as its width */
} crocket_argument;

/* A handle to the outputs of a call. Its members are private. */
typedef struct crocket_results {
    uint32_t trace, call;
} crocket_results;

/* Traces the built-in or registered `algorithm` in place. It sees only `settings`, a list that ends
 * with a null key. Either list may be null. An input that has no argument, such as a table, becomes
 * this trace's own input of that name. */
crocket_results crocket_call(crocket_trace *trace, const char *algorithm,
                             const crocket_setting *settings, const crocket_argument *arguments);

/* The output `name` of the call that gave `results`. It fails the trace unless the output has
 * `width` elements. They are in the order in which the port stores them. */
crocket_array crocket_result(crocket_trace *trace, crocket_results results, const char *name,
                             size_t width);

/* Records what runs at the start of each step of a rollout. `step` is the step's number, a u32. The
 * state is `q`, of n_q reals, and `qd`, of n_v. `tau` holds the step's n_v torques, which the
 * controller may replace. */
typedef void crocket_controller(crocket_trace *trace, crocket_scalar step, crocket_array q,
                                crocket_array qd, crocket_array tau, void *context);

/* Traces `rollout` with its ports and this trace's settings, and with `controller`, which gets
 * `context`, in its loop. Declare the controller's inputs first. */
void crocket_rollout(crocket_trace *trace, crocket_controller *controller, void *context);

/* ---- Registering an algorithm ---- */

/* An algorithm of your own. */
typedef struct crocket_algorithm_definition {
    size_t size;                /* of this struct */
    const char *name, *summary; /* an identifier; a line for the commands' help, or null */
    crocket_trace_function *function;
    void *context;                        /* for the function */
    const crocket_setting_info *settings; /* that it reads; of a known one, only the key counts */
    size_t setting_count;
} crocket_algorithm_definition;

/* From now on the name in `definition` works wherever a built-in one does, in every thread. The
 * text is copied; the function and its context must last as long as the process. */
crocket_status crocket_register(const crocket_algorithm_definition *definition);

/* Yours to define, in a library that a command loads with --plugin. It calls crocket_register. */
crocket_status crocket_plugin(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
