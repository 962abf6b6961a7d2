/* A thread schedule as a C++ function template: `<name><T>(policy, ...)`, with a policy per port.
 * Header functions and kernels are two callers of it. */
#pragma once

#include "sched/thread.h"
#include "util/text.h"

void emit_thread_body(text *out, const char *name, const thread_schedule *schedule);
