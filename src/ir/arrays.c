/* Arrays as chains of versions, and calls, which take their arguments and results in arrays. */
#include "ir/outline.h"

ir_value ir_new_array(ir_graph *graph, ir_array shape) {
    return ir_append(graph, (ir_node){.op = IR_ARRAY,
                                      .type = (uint8_t)shape.type,
                                      .region = graph->open_region,
                                      .array = PUSH(graph->memory, graph->arrays, shape)});
}

static bool is_known_to_miss(const ir_graph *graph, ir_value index, uint32_t count) {
    return ir_is_constant(graph, index) && ir_constant_cell(graph, index, CROCKET_F64).u32 >= count;
}

static bool is_out_of_range(const ir_graph *graph, ir_value version, ir_value row,
                            ir_value column) {
    const ir_array *array = ir_array_of(graph, version);
    return is_known_to_miss(graph, row, array->rows) ||
           is_known_to_miss(graph, column, array->columns);
}

ir_value ir_read(ir_graph *graph, ir_value version, ir_value row, ir_value column) {
    const ir_node *source = ir_get(graph, version);
    if (source->op == IR_ARRAY || is_out_of_range(graph, version, row, column))
        return ir_constant(graph, source->type, 0);
    return ir_intern(
        graph, (ir_node){.op = IR_READ, .type = source->type, .args = {version, row, column}});
}

ir_value ir_write(ir_graph *graph, ir_value version, ir_value row, ir_value column,
                  ir_value value) {
    if (is_out_of_range(graph, version, row, column))
        return version;
    return ir_append(graph, (ir_node){.op = IR_WRITE,
                                      .type = ir_get(graph, version)->type,
                                      .args = {version, row, column, value},
                                      .region = graph->open_region,
                                      .array = ir_get(graph, version)->array});
}

ir_value ir_new_row(ir_graph *graph, crocket_type type, const ir_value *values, size_t count) {
    ir_array shape = {type, 1, .columns = count ? (uint32_t)count : 1};
    for (uint32_t i = 0; i < count; i++)
        shape.is_written_first |= !ir_equals(graph, values[i], 0);
    ir_value version = ir_new_array(graph, shape), row = ir_constant(graph, CROCKET_U32, 0);
    for (uint32_t i = 0; i < count && shape.is_written_first; i++)
        version = ir_write(graph, version, row, ir_constant(graph, CROCKET_U32, i), values[i]);
    return version;
}

void ir_read_row(ir_graph *graph, ir_value version, ir_value *values, size_t count) {
    ir_value row = ir_constant(graph, CROCKET_U32, 0);
    for (uint32_t i = 0; i < count; i++)
        values[i] = ir_read(graph, version, row, ir_constant(graph, CROCKET_U32, i));
}

/* ---- Calls ---- */

uint32_t ir_add_function(ir_graph *graph, ir_function function) {
    for (uint32_t f = 0; f < graph->functions.count; f++)
        if (graph->functions.at[f].body == function.body)
            return f;
    function.hash = ir_hash(hash_string(0, function.name), function.body);
    for (uint32_t p = 0; p < function.body->graph->ports.count; p++)
        function.hash = hash_string(function.hash, function.body->graph->ports.at[p].name);
    for (uint32_t f = 0; f < graph->functions.count; f++)
        if (graph->functions.at[f].hash == function.hash)
            return f;
    function.callees = ir_callee_count(function.body->graph);
    return PUSH(graph->memory, graph->functions, function);
}

size_t ir_callee_count(const ir_graph *graph) {
    size_t count = 0;
    for (uint32_t f = 0; f < graph->functions.count; f++)
        count += 1 + graph->functions.at[f].callees;
    return count;
}

ir_value ir_port(ir_graph *graph, uint32_t port) {
    ir_node node = {.op = IR_PORT, .type = (uint8_t)graph->ports.at[port].type, .detail = port};
    return ir_intern(graph, node);
}

ir_value ir_call(ir_graph *graph, uint32_t function, const ir_binding *bindings) {
    ir_value list[2 * CROCKET_MAX_PORTS];
    uint32_t count = 0;
    for (uint32_t p = 0; p < graph->functions.at[function].body->graph->ports.count; p++) {
        list[count++] = bindings[p].source;
        list[count++] = bindings[p].row;
    }
    ir_node call = {.op = IR_CALL, .type = CROCKET_U32, .region = graph->open_region};
    call.detail = ir_intern_list(graph, list, count);
    call.function = function;
    return ir_append(graph, call);
}

ir_value ir_return(ir_graph *graph, ir_value call, uint32_t port) {
    const ir_node *before = ir_get(graph, ir_binding_of(graph, ir_get(graph, call), port).source);
    return ir_append(graph, (ir_node){.op = IR_RETURN,
                                      .type = before->type,
                                      .detail = port,
                                      .args = {call},
                                      .array = before->array});
}

const ir_graph *ir_callee(const ir_graph *graph, const ir_node *call) {
    return graph->functions.at[call->function].body->graph;
}

ir_binding ir_binding_of(const ir_graph *graph, const ir_node *call, uint32_t port) {
    const ir_value *pair = graph->lists.at[call->detail].at + 2 * (size_t)port;
    return (ir_binding){pair[0], pair[1]};
}

/* ---- Accesses ---- */

ir_access ir_access_of_binding(const ir_graph *graph, const crocket_port_info *port,
                               ir_binding binding) {
    return (ir_access){binding.source, .is_write = port->kind == CROCKET_OUTPUT, .row = binding.row,
                       .rows = (uint32_t)port->width / ir_array_of(graph, binding.source)->columns};
}

static bool next_access_of_call(const ir_graph *graph, const ir_node *call, uint32_t *position,
                                ir_access *access) {
    const ir_graph *callee = ir_callee(graph, call);
    while (*position < callee->ports.count) {
        const crocket_port_info *port = &callee->ports.at[*position];
        ir_binding binding = ir_binding_of(graph, call, (*position)++);
        if (!binding.row)
            continue;
        *access = ir_access_of_binding(graph, port, binding);
        return true;
    }
    return false;
}

bool ir_next_access(const ir_graph *graph, const ir_node *node, uint32_t *position,
                    ir_access *access) {
    const ir_value *args = node->args;
    switch (node->op) {
    case IR_CALL: return next_access_of_call(graph, node, position, access);
    case IR_STORE: *access = (ir_access){IR_NONE, node->detail, true, args[0], IR_NONE, 1}; break;
    case IR_READ:
    case IR_WRITE:
        *access = (ir_access){args[0], 0, node->op == IR_WRITE, args[1], args[2], 1};
        break;
    default: return false;
    }
    return (*position)++ == 0;
}
