/* What must run before a node, beyond its operands. Every pass that reorders nodes asks here.
 *
 * All versions of an array share one storage, so a write destroys the version that it consumes:
 *
 *     x  = read  a0, 0, 0
 *     a1 = write a0, 0, 0, 5
 *     y  = add x, (read a1, 0, 0)
 *
 * No operand says that x comes before a1. Yet if x were put off until y needs it, it would be 5.
 *
 * A node and those that it must follow lie in one region. A nested region stands for all that it
 * holds, through its end node. */
#pragma once

#include "ir/outline.h"

typedef VECTOR(uint32_t) ir_node_list;

/* Each array is by node. */
typedef struct {
    /* For one that consumes versions, those that read them. */
    const ir_node_list *readers;
    /* Whether it is, or holds, an effect whose order matters: a probe, or a store that may hit the
     * same element as another. */
    const bool *is_ordered;
    const uint32_t *last_effect; /* for such a node, the one before it, or 0 */
} ir_dependences;

const ir_dependences *ir_dependences_of(arena *memory, const ir_outline *outline);

/* The node itself if it lies directly in `region`, or else the end of the region there that holds
 * it. */
uint32_t ir_lifted(const ir_graph *graph, uint32_t node, uint32_t region);
