/* The thread tier's schedule: one sequence of steps, cut into stages if it is long. */
#pragma once

#include "ir/outline.h"

typedef enum {
    STEP_STATEMENT,
    STEP_OPEN, /* starts a loop, and defines its index and carries; `node` is the loop's end */
    STEP_CLOSE,
} step_kind;

typedef struct {
    uint32_t node;
    step_kind kind;
    ir_tag tag;     /* the visit of the tree that it belongs to */
    uint32_t stage; /* 0 is the function that calls the stages */
} thread_step;

typedef struct {
    const ir_outline *outline;
    VECTOR(thread_step) steps;
    uint32_t stage_count;
    uint32_t *slots; /* by node: 1 + where a value waits between stages, or 0 */
    uint32_t slot_counts[CROCKET_BOOL + 1]; /* by type */
    uint32_t peak_live;
} thread_schedule;

/* Orders the nodes of an unrolled graph so that few values are live at once. */
thread_schedule *order_for_thread(arena *memory, const ir_outline *outline);

/* Cuts the steps into stages of at most `budget`, and gives slots to what crosses the cuts. */
void cut_into_stages(arena *memory, thread_schedule *schedule, uint32_t budget);
