/* A body's tables of constants, gathered into one static struct so that they share an address. */
#pragma once

#include "ir/graph.h"
#include "util/text.h"

typedef struct {
    arena *memory;
    const ir_graph *graph;
    text members, values;
    VECTOR(const char *) contents; /* by table, with its type */
    hash_index index;
    bool is_early; /* whether a read must happen where it is written, and no later */
} table_set;

table_set table_set_new(arena *memory, const ir_graph *graph);

/* These give an expression for the entry at `index`, which must be in range. Numbers in an
 * arithmetic progression need no table. */
const char *number_at(table_set *tables, const uint32_t *numbers, size_t count, const char *index);
const char *constant_at(table_set *tables, const ir_list *constants, const char *index);

/* first + stride * index, tidily. */
const char *progression(arena *memory, uint32_t first, uint32_t stride, const char *index);

/* The definition of `tables`, if any were asked for. */
void emit_tables(text *out, const table_set *tables);
