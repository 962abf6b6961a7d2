/* Where arrays are kept. No choice here changes a result.
 *
 * Scratch is memory that the caller provides. Its size follows from the trace alone, whatever the
 * tier, so that callers can allocate it before anything is tuned. */
#pragma once

#include "ir/outline.h"

typedef enum {
    IN_LOCAL,  /* each lane has a copy, in registers or in local memory */
    IN_SHARED, /* each team has a copy */
    IN_SCRATCH /* the problem has one copy */
} memory_space;

/* Offsets and sizes count cells of T, and are multiples of QUAD. */
typedef struct {
    memory_space space;
    size_t first;
    uint32_t size;  /* of one copy */
    uint32_t pitch; /* of an array: the elements from one row to the next */
} storage;

/* A graph whose arrays have more elements than this in all keeps the large ones in scratch. */
enum { MOST_LOCAL_ELEMENTS = 4096 };

/* For each problem, a launch zeroes these cells, in which its blocks count themselves. They come
 * before the problems' own areas. */
enum { COUNTER_CELLS = 4 };

/* One problem's area. */
typedef struct {
    size_t results; /* where each block posts its winner, if blocks may share a region */
    size_t callees; /* where a called function's own area begins */
    size_t cells;
    bool has_arrays; /* whether any lie in it: the graph's own, or a callee's */
} scratch_layout;

scratch_layout scratch_layout_of(const ir_graph *graph);

/* What a problem needs in all: its area, and its counters if it has any. */
size_t scratch_cells(const ir_graph *graph);

/* By array, for a thread that works alone: local memory, or scratch. */
storage *place_for_thread(arena *memory, const ir_graph *graph);

uint32_t cells_of_array(const ir_array *array, uint32_t pitch);

/* The cells in which a warp or a block posts the winner of a map: its rank, and its carries. */
uint32_t cells_of_winner(const ir_graph *graph, const ir_region *map);

/* The results in scratch are the winners of all blocks, and then each block's copy of the array
 * that a race keeps, if there is one. */
uint32_t cells_of_winners(const ir_graph *graph, const ir_region *map);
uint32_t cells_of_kept_array(const ir_graph *graph, const ir_region *map);
