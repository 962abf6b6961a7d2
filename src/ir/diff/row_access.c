#include "ir/diff/row_access.h"

/* stride * round + offset */
typedef struct {
    bool is_known;
    uint64_t stride, offset;
} line;

static line line_of(const ir_graph *graph, ir_value value, uint32_t loop, int depth) {
    enum { MOST_DEPTH = 4 };
    const ir_node *node = ir_get(graph, value);
    if (node->op == IR_CONSTANT)
        return (line){true, 0, ir_constant_cell(graph, value, CROCKET_F64).u32};
    if (value == graph->regions.at[loop].index)
        return (line){true, 1, 0};
    if (ir_is_negated(value) || depth == MOST_DEPTH ||
        (node->op != IR_ADD && node->op != IR_MUL && node->op != IR_MAD))
        return (line){0};
    line a = line_of(graph, node->args[0], loop, depth + 1),
         b = line_of(graph, node->args[1], loop, depth + 1);
    if (node->op != IR_ADD) {
        a = (line){a.is_known && b.is_known && !(a.stride && b.stride),
                   a.stride * b.offset + b.stride * a.offset, a.offset * b.offset};
        b = node->op == IR_MAD ? line_of(graph, node->args[2], loop, depth + 1)
                               : (line){.is_known = true};
    }
    return (line){a.is_known && b.is_known &&
                      (a.stride | a.offset | b.stride | b.offset) < 1U << 30,
                  a.stride + b.stride, a.offset + b.offset};
}

uint32_t column_of(const ir_graph *graph, const ir_node *access) {
    return (uint32_t)line_of(graph, access->args[0], access->region, 0).offset;
}

port_access access_to(arena *memory, const ir_outline *outline, uint32_t port) {
    const ir_graph *graph = outline->graph;
    size_t width = graph->ports.at[port].width;
    bool *is_stored = NEW(memory, bool, width), has_fixed = false;
    port_access access = {AT_FIXED_PLACES, 0, 0};
    for (uint32_t n = 1, element; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (!outline->live[n] || (node->op != IR_LOAD && node->op != IR_STORE) ||
            node->detail != port)
            continue;
        const ir_region *loop = &graph->regions.at[node->region];
        line index = line_of(graph, node->args[0], node->region, 0);
        if (!node->region && ir_is_fixed_access(graph, node, &element)) {
            has_fixed = true;
            continue;
        }
        if (!access.loop)
            access = (port_access){ROW_BY_ROW, node->region, (uint32_t)index.stride};
        if (loop->kind != IR_LOOP || loop->parent || node->region != access.loop ||
            !index.is_known || index.stride != access.row_width || index.offset >= index.stride ||
            index.stride > width || is_stored[index.offset])
            return (port_access){.kind = ANYWHERE};
        is_stored[index.offset] = node->op == IR_STORE;
    }
    return has_fixed && access.loop ? (port_access){.kind = ANYWHERE} : access;
}
