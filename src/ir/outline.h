/* Dead-code elimination: the part of a finished graph that its effects need. Everything that reads
 * a graph goes through its outline, and so never sees the rest. */
#pragma once

#include "ir/graph.h"

typedef struct ir_outline {
    const ir_graph *graph;
    bool *live;         /* by node */
    bool *live_spatial; /* by op; false for one that folded away or whose results are all dead */
    uint32_t *members;  /* live nodes, by region and then in order */
    uint32_t *first;    /* by region, and one more: where its members begin */
} ir_outline;

const ir_outline *ir_outline_of(arena *memory, const ir_graph *graph);

/* The same, as if the graph had only the effects that pass the filter. It is for a pass to copy. */
typedef bool ir_effect_filter(const ir_node *effect, const void *context);
const ir_outline *ir_outline_for(arena *memory, const ir_graph *graph, ir_effect_filter *is_kept,
                                 const void *context);

/* Sets `members` and `first` from a list of the live nodes. `places` gives each node's region, or
 * is null for its own. */
void ir_list_members(arena *memory, ir_outline *outline, const uint32_t *order, uint32_t count,
                     const uint32_t *places);

/* Of all that decides what a graph computes and how it is scheduled, its functions included. It
 * reads node numbers, so compare canonical graphs. */
uint64_t ir_hash(uint64_t hash, const ir_outline *outline);

/* `member` points at each node number in turn. */
#define FOR_EACH_MEMBER(member, outline, region)                                                   \
    for (const uint32_t *(member) = (outline)->members + (outline)->first[region];                 \
         (member) < (outline)->members + (outline)->first[(region) + 1]; (member)++)

static inline bool ir_is_live(const ir_outline *outline, ir_value value) {
    return outline->live[ir_number(value)];
}

/* Numbers the values of the live nodes, a field's items in a row. Gives each node's first number,
 * and the total at the end. */
size_t *ir_number_items(arena *memory, const ir_outline *outline);

/* Where a value is found under that numbering, when seen from an item of its user. */
static inline size_t ir_item_number(const ir_graph *graph, const size_t *numbers, ir_value value,
                                    uint32_t item) {
    return numbers[ir_number(value)] + (ir_get(graph, value)->domain ? item : 0);
}

typedef struct {
    size_t operations, sincos;
} ir_cost;

/* Of its own arithmetic: a loop's body counts once, and a call not at all. */
ir_cost ir_cost_of(arena *memory, const ir_outline *outline);
