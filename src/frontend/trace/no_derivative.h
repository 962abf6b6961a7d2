/* A tracing call for built-in algorithms whose steps must not be differentiated. */
#pragma once

#include <crocket/trace.h>

/* Any derivative of this trace, or of one that makes a function of it, is refused with `reason`,
 * which is a static string. */
void forbid_derivatives(crocket_trace *trace, const char *reason);
