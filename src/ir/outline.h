/* Dead-code elimination: the part of a finished graph that its stores need. Everything that reads a
 * graph goes through its outline, and so never sees the rest. */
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

/* A copy of a finished graph with these of its ports, in this order. Only outputs may be left out,
 * and whatever they alone need is dead. */
const ir_outline *ir_select_ports(arena *memory, const ir_graph *graph, const uint32_t *ports,
                                  uint32_t count);

/* Equal for two graphs that were recorded alike. */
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

ir_cost ir_cost_of(arena *memory, const ir_outline *outline);
