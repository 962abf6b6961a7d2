/* A schedule as a C++ function template with a policy per port: `name<T>(policy, ...)` for a
 * thread, and `name<T>(smem, thread, policy, ...)` for the other tiers. Header functions and
 * kernels are two callers of it. */
#pragma once

#include "sched/plan.h"
#include "util/text.h"

void emit_thread_body(text *out, const char *name, const thread_schedule *schedule);
void emit_split_body(text *out, const char *name, const split_schedule *schedule);
void emit_spread_body(text *out, const char *name, const tier_plan *plan);
void emit_lane_body(text *out, const char *name, const tier_plan *plan);

static inline void emit_body(text *out, const char *name, const tier_plan *plan) {
    if (plan->lanes)
        emit_lane_body(out, name, plan);
    else if (plan->is_spread)
        emit_spread_body(out, name, plan);
    else if (plan->split)
        emit_split_body(out, name, plan->split);
    else
        emit_thread_body(out, name, plan->formulation->order);
}
