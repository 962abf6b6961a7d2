/* When a thread runs each node, on a depth-first tour of the robot. A node tagged forward runs when
 * the tour enters its joint and one tagged backward when it leaves, so only the state of the
 * current path is live. The tour goes round again for what needs a later node. */
#pragma once

#include "ir/outline.h"

/* Within one region, a greater moment is a later one. */
typedef uint64_t moment;

typedef enum {
    FIRST_ROUND, /* in which a tagged node's operands are ready */
    LAST_ROUND,  /* before it is needed */
} round_choice;

static inline bool is_tagged(const ir_node *node) {
    return node->tag.joint >= 0 && node->tag.pass && node->op != IR_CONSTANT;
}

/* By node. An untagged node has the moment at which it is ready. */
const moment *find_moments(arena *memory, const ir_outline *outline, const bool *port_is_ordered,
                           round_choice choice);
