#include "sched/lanes/lanes.h"

lane_source source_of(const ir_graph *graph, ir_value scalar) {
    const ir_node *node = ir_get(graph, scalar);
    if (node->op != IR_TAKE || !ir_is_constant(graph, node->args[1]))
        return (lane_source){ir_number(scalar), 0};
    uint32_t count = ir_item_count(graph, ir_get(graph, node->args[0]));
    return (lane_source){ir_number(node->args[0]), ir_clamped_index(graph, node->args[1], count)};
}

/* Whether a list is all elements of one port, as loaded. A pick from it is then one load. */
static bool is_load_list(const ir_graph *graph, const ir_list *list) {
    for (uint32_t i = 0, element; i < list->count; i++) {
        const ir_node *node = ir_get(graph, list->at[i]);
        if (node->op != IR_LOAD || ir_is_negated(list->at[i]) ||
            node->detail != ir_get(graph, list->at[0])->detail ||
            !ir_is_fixed_access(graph, node, &element))
            return false;
    }
    return true;
}

ir_value broadcast_value(const ir_graph *graph, const ir_node *node) {
    if (node->op != IR_PICK || ir_get(graph, node->args[0])->op != IR_ITEM)
        return IR_NONE;
    const ir_list *list = &graph->lists.at[node->detail];
    for (uint32_t i = 1; i < list->count; i++)
        if (list->at[i] != list->at[0])
            return IR_NONE;
    return list->at[0];
}

bool is_gather(const ir_graph *graph, const ir_node *node) {
    return node->op == IR_PICK && !graph->lists.at[node->detail].all_constant &&
           !broadcast_value(graph, node) && !is_load_list(graph, &graph->lists.at[node->detail]);
}

uint32_t carried_field(const ir_graph *graph, uint32_t node) {
    const ir_node *field = &graph->nodes.at[node];
    if (!field->domain || ir_is_scan(&graph->regions.at[field->region]))
        return 0;
    return field->op == IR_CARRY ? node : field->op == IR_RESULT ? ir_number(field->args[1]) : 0;
}

bool is_constant_field(const ir_graph *graph, const ir_node *node) {
    return node->op == IR_PICK && graph->lists.at[node->detail].all_constant &&
           ir_get(graph, node->args[0])->op == IR_ITEM && !ir_is_negated(node->args[0]);
}

bool is_known_index(const ir_graph *graph, ir_value index, uint32_t item, uint32_t *known) {
    const ir_node *node = ir_get(graph, index);
    if (is_constant_field(graph, node)) {
        const ir_list *list = &graph->lists.at[node->detail];
        index = list->at[item < list->count ? item : list->count - 1] ^ (index & 1);
    }
    if (ir_is_constant(graph, index))
        *known = ir_constant_cell(graph, index, CROCKET_F64).u32;
    else if (node->op == IR_ITEM)
        *known = ir_is_negated(index) ? 0U - item : item;
    return ir_is_constant(graph, index) || node->op == IR_ITEM;
}
