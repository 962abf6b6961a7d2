/* Making a kernel from a trace function, and what that function can ask of its trace. */
#ifndef CROCKET_TRACE_RECORDING_H
#define CROCKET_TRACE_RECORDING_H

#include "crocket.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The recording of one algorithm for one robot. It and its handles belong to one thread, and end
 * when the trace function returns. */
typedef struct crocket_trace crocket_trace;

/* Records an algorithm in `trace`. `context` is the pointer that was given with the function. */
typedef void crocket_trace_function(crocket_trace *trace, void *context);

/* Runs function(trace, context) for `robot`, and sets `*kernel` to a kernel of what it recorded.
 * `name` names the kernel's functions in a header. `settings` may be null. A function that uses
 * crocket_call runs a second time, with the formulations that suit the warp and block tiers. */
crocket_status crocket_kernel_trace(const crocket_robot *robot, const char *name,
                                    crocket_trace_function *function, void *context,
                                    const crocket_settings *settings, crocket_kernel **kernel);

/* The robot that is being traced for. */
const crocket_robot *crocket_trace_robot(const crocket_trace *trace);

/* The value of the setting `key`, or null. A key may be given several times: `index` counts those
 * from 0. */
const char *crocket_trace_setting(const crocket_trace *trace, const char *key, int index);

/* Whether the switch `key` is on. A value other than "", "yes" or "no" fails the trace. */
bool crocket_trace_switch(crocket_trace *trace, const char *key);

/* The whole number that the setting `key` gives, or `otherwise` without that setting. A value that
 * is not from `least` to `most` fails the trace. */
unsigned crocket_trace_count(crocket_trace *trace, const char *key, unsigned least, unsigned most,
                             unsigned otherwise);

/* Reads the setting `key` into `values`: `count` finite numbers, separated by commas or spaces.
 * Without the setting, `values` stay as they are. Any other text fails the trace. */
void crocket_trace_numbers(crocket_trace *trace, const char *key, double *values, size_t count);

/* Zeroed memory for `count` items of `size` bytes. It ends with the trace. */
void *crocket_trace_allocate(crocket_trace *trace, size_t count, size_t size);

/* Fails the trace with `status` and a message as printf makes it, unless it has failed already. */
void crocket_trace_fail(crocket_trace *trace, crocket_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Adds a copy of `message` to what crocket_kernel_warning lists. */
void crocket_trace_warn(crocket_trace *trace, const char *message);

/* Whether an error has stuck to the trace, so that further calls do nothing. */
bool crocket_trace_failed(const crocket_trace *trace);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
