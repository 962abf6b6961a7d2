/* A schedule as a C++ function template with a policy per port: `name<T>(policy, ...)` for a
 * thread, and `name<T>(smem, thread, policy, ...)` for the other tiers. Header functions and
 * kernels are two callers of it. */
#pragma once

#include "sched/plan.h"
#include "util/text.h"

/* The body, after the functions that it calls. It takes a Scratch last if the plan has scratch. */
void emit_body(text *out, const char *name, const tier_plan *plan);

/* Its parts. */
void emit_thread_body(text *out, const char *name, const thread_schedule *schedule);
void emit_split_body(text *out, const char *name, const tier_plan *plan);
void emit_team_body(text *out, const char *name, const tier_plan *plan);
void emit_lane_body(text *out, const char *name, const tier_plan *plan);
