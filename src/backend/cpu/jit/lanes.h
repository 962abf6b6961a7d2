/* Decides what the lanes stand for. No choice changes a result. */
#pragma once

#include "backend/cpu/jit/varying.h"

typedef struct {
    uint64_t ports; /* those that differ, if lanes stand for problems; or else none */
    bool *
        loops; /* otherwise by loop: whether lanes share its rounds, unless an outer one has them */
    double work;        /* a guess at the instructions for one problem */
    double scalar_work; /* the same without lanes */
} jit_lane_plan;

/* For one problem at a time. */
jit_lane_plan jit_plan_rounds(arena *memory, const ir_listing *listing, unsigned lanes);

/* For problems side by side, in which these ports differ. */
jit_lane_plan jit_plan_problems(arena *memory, const ir_listing *listing, unsigned lanes,
                                uint64_t ports);

/* Whether nothing tells how many rounds the loop has. It may well have only one. */
bool jit_is_unbounded(const ir_loop *loop);
