/* What can be proved about u32 values, from their affine forms over loop indices and other nodes.
 *
 *     loop p < 49 { each k < 48 - p { read row p + 1 + k } }
 *
 * To bound p + 1 + k, put in the bound of its latest node: k <= 47 - p gives 48. Intervals alone
 * would give 96. */
#pragma once

#include "ir/graph.h"

enum { IR_MAX_TERMS = 8 };

typedef struct {
    uint32_t node;
    int64_t factor;
} ir_term;

/* constant + the sum of factor x node, in whole numbers. The terms go by node, and none is 0. */
typedef struct {
    int64_t constant;
    uint32_t count;
    ir_term terms[IR_MAX_TERMS];
} ir_affine;

typedef struct {
    int64_t least, most;
} ir_range;

/* A form that equals the value modulo 2^32. */
ir_affine ir_affine_of(const ir_graph *graph, ir_value value);

/* sum += factor x other. If the result would be too large, it gives false and changes nothing. */
bool ir_affine_add(ir_affine *sum, int64_t factor, const ir_affine *other);

/* Wherever all its nodes are visible. */
ir_range ir_range_of_form(const ir_graph *graph, const ir_affine *form);
ir_range ir_range_of(const ir_graph *graph, ir_value value);

static inline bool ir_is_below(const ir_graph *graph, ir_value value, size_t limit) {
    return (size_t)ir_range_of(graph, value).most < limit;
}

/* Whether the rows of an access to an array are surely all in range. In a loop of no rounds, the
 * row's range may be empty, with a negative end. */
static inline bool ir_has_rows(const ir_graph *graph, const ir_access *access) {
    return ir_range_of(graph, access->row).most + access->rows <=
           ir_array_of(graph, access->version)->rows;
}

/* UINT32_MAX if nothing bounds them. */
static inline uint32_t ir_most_rounds(const ir_graph *graph, const ir_region *loop) {
    return loop->kind == IR_IF ? 1 : (uint32_t)ir_range_of(graph, loop->count).most;
}
