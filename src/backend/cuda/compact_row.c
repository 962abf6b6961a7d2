/* Finds the elements of an output that hold the same value, and gives them one cell. */
#include "backend/cuda/compact_row.h"

const compact_row *compact_row_of(arena *memory, const ir_outline *unrolled, uint32_t port) {
    const ir_graph *graph = unrolled->graph;
    size_t width = graph->ports.at[port].width;
    compact_row *row = NEW(memory, compact_row, 1);
    row->places = NEW(memory, uint32_t, width);

    arena *scratch = arena_child(memory);
    ir_value *values = NEW(scratch, ir_value, width);
    uint32_t element;
    FOR_EACH_MEMBER (member, unrolled, 0) {
        const ir_node *node = &graph->nodes.at[*member];
        if (node->op == IR_STORE && node->detail == port &&
            ir_is_fixed_access(graph, node, &element))
            values[element] = node->args[1];
    }
    uint32_t *cells = NEW(scratch, uint32_t, ir_value_of(graph->nodes.count)); /* from 1 */
    for (size_t e = 0; e < width; e++) {
        bool is_new = !cells[values[e]];
        if (is_new)
            cells[values[e]] = ++row->cells;
        row->places[e] = 2 * (cells[values[e]] - 1) + is_new;
    }
    arena_destroy(scratch);
    return row;
}
