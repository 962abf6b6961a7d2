#include "ir/graph.h"

uint32_t ir_region_of(const ir_graph *graph, ir_value value) {
    uint32_t id = ir_get(graph, value)->region;
    const ir_region *region = &graph->regions.at[id];
    return ir_is_scan(region) && region->end ? region->parent : id;
}

bool ir_is_visible(const ir_graph *graph, ir_value value) {
    return ir_is_within(graph, graph->open_region, ir_region_of(graph, value));
}

bool ir_is_within(const ir_graph *graph, uint32_t inner, uint32_t outer) {
    while (graph->regions.at[inner].depth > graph->regions.at[outer].depth)
        inner = graph->regions.at[inner].parent;
    return inner == outer;
}

static ir_region *open_region(ir_graph *graph, ir_region region) {
    region.parent = graph->open_region;
    region.depth = graph->regions.at[region.parent].depth + 1;
    graph->open_region = PUSH(graph->memory, graph->regions, region);
    return &graph->regions.at[graph->open_region];
}

ir_value ir_open_loop(ir_graph *graph, ir_region_kind kind, ir_value count) {
    ir_region *loop = open_region(graph, (ir_region){.kind = kind, .count = count});
    ir_node index = {.op = IR_INDEX, .type = CROCKET_U32, .region = graph->open_region};
    return loop->index = ir_append(graph, index);
}

void ir_open_scan(ir_graph *graph, ir_region_kind kind, uint32_t domain) {
    open_region(graph, (ir_region){.kind = kind, .domain = domain});
}

ir_value ir_add_carry(ir_graph *graph, ir_value first) {
    return ir_add_field_carry(graph, first, graph->regions.at[graph->open_region].domain);
}

ir_value ir_add_field_carry(ir_graph *graph, ir_value first, uint32_t domain) {
    ir_region *region = &graph->regions.at[graph->open_region];
    ir_value carry = ir_append(graph, (ir_node){.op = IR_CARRY,
                                                .type = ir_get(graph, first)->type,
                                                .domain = (uint16_t)domain,
                                                .args = {first},
                                                .array = ir_get(graph, first)->array,
                                                .region = graph->open_region});
    PUSH(graph->memory, region->carries, carry);
    return carry;
}

void ir_set_next(ir_graph *graph, ir_value carry, ir_value next) {
    graph->nodes.at[ir_number(carry)].args[1] = next;
}

void ir_close_region(ir_graph *graph, ir_value condition) {
    ir_region *region = &graph->regions.at[graph->open_region];
    region->end = ir_append(graph, (ir_node){.op = IR_END,
                                             .type = CROCKET_U32,
                                             .detail = graph->open_region,
                                             .args = {region->count, condition},
                                             .region = region->parent});
    graph->open_region = region->parent;
}

ir_value ir_result(ir_graph *graph, ir_value carry) {
    const ir_region *loop = &graph->regions.at[ir_get(graph, carry)->region];
    return ir_append(graph, (ir_node){.op = IR_RESULT,
                                      .type = ir_get(graph, carry)->type,
                                      .domain = ir_get(graph, carry)->domain,
                                      .args = {loop->end, carry},
                                      .array = ir_get(graph, carry)->array,
                                      .region = loop->parent});
}

uint32_t ir_kept_array(const ir_graph *graph, const ir_region *map) {
    for (uint32_t c = 0; ir_is_map(map) && c < map->carries.count; c++)
        if (ir_get(graph, map->carries.at[c])->array)
            return ir_get(graph, map->carries.at[c])->array;
    return 0;
}

bool ir_stops_early(const ir_graph *graph, const ir_region *loop) {
    ir_value stop = ir_get(graph, loop->end)->args[1];
    return !ir_is_constant(graph, stop) || ir_is_negated(stop);
}

bool ir_has_fixed_rounds(const ir_graph *graph, const ir_region *loop) {
    return ir_is_constant(graph, loop->count) && !ir_stops_early(graph, loop);
}

/* Inputs never change and loads check their bounds, so a load is pure and can leave its loop. */
ir_value ir_load(ir_graph *graph, uint32_t port, ir_value index, uint32_t column) {
    return ir_intern(graph, (ir_node){.op = IR_LOAD,
                                      .type = (uint8_t)graph->ports.at[port].type,
                                      .domain = ir_get(graph, index)->domain,
                                      .detail = port,
                                      .args = {index, column}});
}

void ir_store(ir_graph *graph, uint32_t port, ir_value index, ir_value value) {
    ir_append(graph, (ir_node){.op = IR_STORE,
                               .type = ir_get(graph, value)->type,
                               .detail = port,
                               .args = {index, value},
                               .region = graph->open_region});
}

void ir_probe(ir_graph *graph, const char *label, ir_value value) {
    label = arena_string(graph->memory, label);
    ir_append(graph, (ir_node){.op = IR_PROBE,
                               .type = ir_get(graph, value)->type,
                               .detail = PUSH(graph->memory, graph->labels, label),
                               .args = {value},
                               .region = graph->open_region});
}

ir_value ir_rows(ir_graph *graph, uint32_t port) {
    return ir_intern(graph, (ir_node){.op = IR_ROWS, .type = CROCKET_U32, .detail = port});
}

bool ir_is_fixed_access(const ir_graph *graph, const ir_node *access, uint32_t *element) {
    const crocket_port_info *port = &graph->ports.at[access->detail];
    if (port->kind == CROCKET_TABLE || !ir_is_constant(graph, access->args[0]))
        return false;
    *element = ir_constant_cell(graph, access->args[0], CROCKET_F64).u32;
    return *element < port->width;
}

const bool *ir_ordered_ports(arena *memory, const ir_graph *graph) {
    bool *is_ordered = NEW(memory, bool, graph->ports.count);
    for (uint32_t n = 1, element; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (node->op == IR_STORE && (node->region || !ir_is_fixed_access(graph, node, &element)))
            is_ordered[node->detail] = true;
    }
    return is_ordered;
}
