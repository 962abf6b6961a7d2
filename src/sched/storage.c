#include "sched/storage.h"

#include "sched/cells.h"

/* A small array is best left to the compiler, which may keep it in registers. But a thread's local
 * memory is limited, so that holds only while the small ones are few. */
enum { SMALL_ARRAY = 64, MOST_SMALL_ELEMENTS = 16384 };

static size_t elements_of(const ir_array *array) {
    return (size_t)array->rows * array->columns;
}

uint32_t cells_of_array(const ir_array *array, uint32_t pitch) {
    return rounded_to_quads(array->rows * pitch * cells_of_type(array->type));
}

uint32_t cells_of_winner(const ir_graph *graph, const ir_region *map) {
    enum { LONGEST_RANK = 4 }; /* a race's step, a double as two words, and the round */
    uint32_t cells = LONGEST_RANK;
    for (uint32_t c = 0; c < map->carries.count; c++) /* for an array, its round */
        cells += cells_of_type(ir_get(graph, map->carries.at[c])->type);
    return cells | 1; /* so that each warp's is in other banks */
}

uint32_t cells_of_winners(const ir_graph *graph, const ir_region *map) {
    return rounded_to_quads(map->most_blocks * cells_of_winner(graph, map));
}

uint32_t cells_of_kept_array(const ir_graph *graph, const ir_region *map) {
    uint32_t kept = ir_kept_array(graph, map);
    return kept ? cells_of_array(&graph->arrays.at[kept], graph->arrays.at[kept].columns) : 0;
}

/* Gives the cells of scratch that the arrays take. `places` may be null. */
static size_t place_arrays(const ir_graph *graph, storage *places) {
    size_t elements = 0, in_small = 0, cells = 0;
    for (uint32_t a = 1; a < graph->arrays.count; a++) {
        size_t own = graph->arrays.at[a].is_local ? 0 : elements_of(&graph->arrays.at[a]);
        elements += own;
        in_small += own <= SMALL_ARRAY ? own : 0;
    }
    for (uint32_t a = 1; a < graph->arrays.count; a++) {
        const ir_array *array = &graph->arrays.at[a];
        bool is_local = array->is_local || elements <= MOST_LOCAL_ELEMENTS ||
                        (elements_of(array) <= SMALL_ARRAY && in_small <= MOST_SMALL_ELEMENTS);
        uint32_t size = cells_of_array(array, array->columns);
        if (places)
            places[a] = (storage){is_local ? IN_LOCAL : IN_SCRATCH, cells, size, array->columns};
        cells += is_local ? 0 : size;
    }
    return cells;
}

storage *place_for_thread(arena *memory, const ir_graph *graph) {
    storage *places = NEW(memory, storage, graph->arrays.count);
    place_arrays(graph, places);
    return places;
}

/* Enough for any one of the regions that blocks may share; 0 if there is none. */
static size_t cells_for_results(const ir_graph *graph) {
    size_t most = 0;
    for (const ir_region *r = graph->regions.at; r < graph->regions.at + graph->regions.count;
         r++) {
        size_t cells = r->most_blocks > 1
                           ? cells_of_winners(graph, r) +
                                 (size_t)r->most_blocks * cells_of_kept_array(graph, r)
                           : 0;
        most = cells > most ? cells : most;
    }
    return most;
}

scratch_layout scratch_layout_of(const ir_graph *graph) {
    scratch_layout layout = {.results = place_arrays(graph, NULL)};
    layout.has_arrays = layout.results;
    layout.cells = layout.callees = layout.results + cells_for_results(graph);
    for (uint32_t f = 0; f < graph->functions.count; f++) {
        scratch_layout callee = scratch_layout_of(graph->functions.at[f].body->graph);
        layout.has_arrays |= callee.has_arrays;
        if (layout.callees + callee.cells > layout.cells)
            layout.cells = layout.callees + callee.cells;
    }
    return layout;
}

size_t scratch_cells(const ir_graph *graph) {
    scratch_layout layout = scratch_layout_of(graph);
    return layout.cells + (layout.callees > layout.results ? COUNTER_CELLS : 0);
}
