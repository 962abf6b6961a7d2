/* The plan of a sparse L D L'. An unknown's level is one more than that of any whose column of L it
 * has an entry in, so the unknowns of one level can be eliminated at once. The tables are u32
 * constants, for crocket_pick. */
#pragma once

#include "frontend/library/library.h"

/* List i has `count[i]` items, from `first[i]` on. */
typedef struct {
    crocket_array first, count;
} table_spans;

typedef struct {
    table_spans spans; /* by unknown */
    crocket_array unknowns;
} neighbour_lists;

struct crocket_sparsity {
    uint32_t size, levels;

    /* The unknowns level by level. Places count from 1, so that the one before is always a u32. */
    crocket_array unknown_at, place_of;
    table_spans level_places;

    neighbour_lists earlier, later; /* the entries in an unknown's row of L, and in its column */

    /* The entries of L and D, by the level of their column and then by row. */
    crocket_array entry_row, entry_column;
    crocket_array pivot_entry; /* by unknown: which of its level's entries is on its diagonal */
    table_spans level_entries; /* by level */
    table_spans row_entries;   /* by level x size + row */
    uint32_t most_level_entries;
};
