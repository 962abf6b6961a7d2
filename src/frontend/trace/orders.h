/* Tracing calls for built-in algorithms whose derivatives are right only up to some order. */
#pragma once

#include <crocket/trace.h>

/* A derivative of a higher order is refused with `reason`, which is a static string. That holds for
 * the whole trace, and for any that inlines it. For one that calls it, it holds if the derivative
 * passes through the call. */
void limit_derivatives(crocket_trace *trace, unsigned orders, const char *reason);

/* The highest order that may be taken of what is being recorded. A function may get any. */
unsigned derivatives_to_come(const crocket_trace *trace);

/* Whether the outputs that are being recorded are the kernel's own: not a part's or a function's.
 */
bool records_kernel(const crocket_trace *trace);
