/* The text of the header that users include. docs/header.md describes it. */
#pragma once

#include "frontend/model/model.h"
#include "sched/thread.h"
#include "util/text.h"

typedef struct {
    const char *name;
    const char *recipe; /* the algorithm and settings that it was made from, safe in a comment */
    const thread_schedule *schedule;
    size_t operations;
    bool is_plain_float; /* `name(...)` on contiguous floats, in place of `name_thread<T>(..., ys)`
                          */
} header_function;

typedef struct {
    const crocket_robot *robot;
    const char *name_space; /* in full */
    VECTOR(header_function) functions;
    VECTOR(const char *) frame_names; /* listed if there are any */
} header_plan;

void emit_header(text *out, const header_plan *plan);
