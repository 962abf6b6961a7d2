#include "ir/diff/port_access.h"

#include "ir/bounds.h"

uint32_t column_of(const ir_graph *graph, const ir_node *access) {
    return (uint32_t)ir_affine_of(graph, access->args[0]).constant;
}

/* The pattern that one access has by itself. */
static port_access pattern_of(const ir_graph *graph, const ir_node *node) {
    const port_access anywhere = {.kind = ANYWHERE};
    uint32_t element;
    if (node->op == IR_PORT)
        return anywhere;
    if (!node->region && ir_is_fixed_access(graph, node, &element))
        return (port_access){.kind = AT_FIXED_PLACES};
    const ir_region *loop = &graph->regions.at[node->region];
    ir_affine index = ir_affine_of(graph, node->args[0]);
    int64_t stride = index.terms[0].factor;
    if ((loop->kind != IR_LOOP && loop->kind != IR_EACH) || loop->parent || index.count != 1 ||
        index.terms[0].node != ir_number(loop->index) || index.constant < 0 ||
        index.constant >= stride || (size_t)stride > graph->ports.at[node->detail].width)
        return anywhere;
    return (port_access){ROW_BY_ROW, node->region, .row_width = (uint32_t)stride};
}

static bool visits_all_rows(const ir_graph *graph, port_access access, size_t width) {
    const ir_region *loop = &graph->regions.at[access.loop];
    return ir_has_fixed_rounds(graph, loop) &&
           (size_t)ir_constant_cell(graph, loop->count, CROCKET_F64).u32 * access.row_width ==
               width;
}

port_access access_to(arena *memory, const ir_outline *outline, uint32_t port) {
    const ir_graph *graph = outline->graph;
    const crocket_port_info *info = &graph->ports.at[port];
    bool *is_stored = NEW(memory, bool, info->width);
    port_access access = {.kind = AT_FIXED_PLACES};
    size_t count = 0;
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (!outline->live[n] || !ir_op_is(node->op, IR_NAMES_PORT) || node->detail != port)
            continue;
        port_access own = pattern_of(graph, node);
        access = count++ ? access : own;
        if (own.kind == ANYWHERE || own.loop != access.loop || own.row_width != access.row_width ||
            is_stored[column_of(graph, node)])
            return (port_access){.kind = ANYWHERE};
        is_stored[column_of(graph, node)] = node->op == IR_STORE;
    }
    bool fills_row =
        info->kind != CROCKET_OUTPUT || count == (access.loop ? access.row_width : info->width);
    access.covers_port = fills_row && (!access.loop || visits_all_rows(graph, access, info->width));
    return access;
}
