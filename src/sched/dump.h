/* A tier's plan as text, with the names that ir_dump gives the nodes. */
#pragma once

#include "sched/plan.h"
#include "util/text.h"

void dump_plan(text *out, const tier_plan *plan);
