/* When a thread runs each node, as a time on a depth-first tour of the robot. tour.c has an
 * example. */
#pragma once

#include "ir/dependence.h"
#include "sched/step.h"

/* Within one region, a greater time is a later one. */
typedef uint64_t tour_time;

/* Which lap of the tour runs a tagged node, where several could. */
typedef enum {
    FIRST_LAP, /* the first in which its operands are ready */
    LAST_LAP,  /* the last before it is needed */
} lap_choice;

static inline bool is_tagged(const ir_node *node) {
    return node->tag.joint >= 0 && node->tag.pass && node->op != IR_CONSTANT;
}

/* Whether a node runs when the tour is at its joint. */
static inline bool has_a_stop(const ir_node *node) {
    return is_tagged(node) && has_value(node);
}

static inline bool changes_arrays(const ir_node *node) {
    return node->op == IR_WRITE || node->op == IR_CALL;
}

/* By node. One with no stop has the time at which its operands are ready. */
const tour_time *tour_times(arena *memory, const ir_outline *outline,
                            const ir_dependences *dependences, lap_choice choice);
