/* Every pass builds a new graph by copying an old one. The copier knows how to copy each op and
 * each region, and a pass says only what differs:
 *
 *     static void skip_probes(ir_copier *c, uint32_t node) {
 *         if (c->from->nodes.at[node].op != IR_PROBE)
 *             ir_copy_node(c, node);
 *     }
 *     ir_copier c = ir_begin_copy(memory, outline);
 *     c.visit = skip_probes;
 *     ir_copy_members(&c, 0);
 *     return ir_finish_copy(&c);
 *
 * A pass that has state of its own makes the copier the first member of its struct. Dead nodes are
 * left behind, and so is the carry of an array that its loop never writes. */
#pragma once

#include "ir/outline.h"

typedef struct ir_copier ir_copier;

struct ir_copier {
    arena *scratch;
    const ir_outline *outline;
    const ir_graph *from;
    ir_graph *to;

    /* What a pass may change. */
    void (*visit)(ir_copier *c, uint32_t node); /* ir_copy_node at first */
    uint32_t ports[CROCKET_MAX_PORTS];          /* by old port: the new one; at first the same */
    const ir_function *functions;               /* by old function: what its calls now call */
    bool is_verbatim;    /* only the order changes, so arithmetic is not folded again */
    bool keeps_spatials; /* the pass must then end with ir_copy_spatial_lists */

    /* After ir_copy_item_by_item. */
    const size_t *item_numbers;
    uint32_t item; /* the one that is being copied, and at which fields are read */

    /* The copier's own. */
    ir_value *copies;
    const bool *is_idle;
    uint32_t *domains, *regions, **spatials, *spatial_domains;
};

/* ---- A whole pass ---- */

/* Into a new graph with the same ports. */
ir_copier ir_begin_copy(arena *memory, const ir_outline *outline);
const ir_outline *ir_finish_copy(ir_copier *c);

/* Into the open region of any graph for the same robot. */
ir_copier ir_copier_new(arena *scratch, const ir_outline *outline, ir_graph *to);

/* Makes each item of a field a plain scalar with a copy of its own. Call it before any copying. */
void ir_copy_item_by_item(ir_copier *c);

/* Visits the nodes of a region in the outline's order. Those of a nested region come just before
 * its end node. */
void ir_copy_members(ir_copier *c, uint32_t region);

/* A verbatim copy, whose regions hold their nodes in the order of this list of all live ones.
 * `places` gives each node's region, or is null if none moves. */
const ir_outline *ir_copy_in_order(arena *memory, const ir_outline *outline, const uint32_t *order,
                                   uint32_t count, const uint32_t *places);

/* ---- Nodes ---- */

/* Copies a node of any op with its tag, and records the copy. An index opens a copy of its loop, a
 * scan's first carry opens one of the scan, and an end node sets the next values and closes it. */
void ir_copy_node(ir_copier *c, uint32_t node);

/* With its sign. None for a value that is dead, or none. */
ir_value ir_copy_of(const ir_copier *c, ir_value value);
void ir_set_copy(ir_copier *c, ir_value value, ir_value copy);

typedef ir_value ir_value_map(const ir_copier *c, ir_value value);

/* Makes the node's op again, on the copies of its inert operands and on what `of` gives for the
 * others. It is for any op but an index, a carry or an end, and records nothing. */
ir_value ir_rebuild(ir_copier *c, const ir_node *node, ir_value_map *of);

/* The copy of what a call gives one port. */
ir_binding ir_copy_binding(const ir_copier *c, const ir_node *call, uint32_t port);

/* Gives new nodes the tag and the spatial op of this one, as ir_copy_node does. */
void ir_copy_marks(ir_copier *c, const ir_node *node);

/* Whether it is a carry of an array that its loop never writes. Its copy, and that of its result,
 * is the version from before the loop. */
static inline bool ir_is_idle_carry(const ir_copier *c, ir_value value) {
    return c->is_idle[ir_number(value)];
}

uint32_t ir_copy_domain(ir_copier *c, uint32_t domain);

/* Gives the copied spatial ops their operands and results, once all nodes have copies. */
void ir_copy_spatial_lists(ir_copier *c);
