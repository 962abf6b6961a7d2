/* The text of the header that users include. docs/header.md describes it. */
#pragma once

#include "frontend/model/model.h"
#include "sched/plan.h"
#include "util/text.h"

typedef struct {
    const char *name;
    const char *recipe; /* the algorithm and settings that it was made from, safe in a comment */
    const char *notes;  /* whole lines of comment */
    const tier_plan *plans[TIER_COUNT]; /* null for a tier that is not there */
    const char *reasons[TIER_COUNT];    /* for one that was wanted */
    size_t scratch_cells;               /* for one problem, in any tier */
    bool is_plain_float; /* `name(...)` on contiguous floats, in place of `name_thread<T>` */
} header_function;

typedef struct {
    const crocket_robot *robot;
    const char *name_space; /* in full */
    VECTOR(header_function) functions;
    const char *const *frame_names; /* listed if there are any */
    uint32_t frame_count;
} header_plan;

void emit_header(text *out, const header_plan *plan);
