#include "frontend/trace/tracer.h"

#include "util/identifier.h"

#include <string.h>

static bool set_shape(crocket_port_info *port, crocket_shape shape) {
    port->rank = shape.rank;
    port->width = 1;
    for (int place = shape.rank - 1; place >= 0; place--) {
        bool swapped = shape.column_major && shape.rank >= 2 && place >= shape.rank - 2;
        int axis = swapped ? 2 * shape.rank - 3 - place : place;
        if (shape.extent[axis] > IR_MAX_NODES || port->width * shape.extent[axis] > IR_MAX_NODES)
            return false;
        port->shape[axis] = shape.extent[axis];
        port->strides[axis] = port->width;
        port->width *= shape.extent[axis];
    }
    return true;
}

/* The input that an earlier part declared alike, or else a new port. */
static crocket_port share_or_add(crocket_trace *trace, crocket_port_info port) {
    ir_graph *graph = trace->graph;
    for (uint32_t p = 0; p < graph->ports.count && port.kind != CROCKET_OUTPUT; p++) {
        const crocket_port_info *other = &graph->ports.at[p];
        if (other->kind == CROCKET_OUTPUT || strcmp(other->name, port.name) != 0)
            continue;
        expect(trace,
               other->kind == port.kind && other->type == port.type && other->width == port.width,
               port.name, "two algorithms or functions mean different things by this input");
        trace->ports.at[p].part = trace->part;
        return (crocket_port){trace->serial, p};
    }
    if (graph->ports.count == CROCKET_MAX_PORTS)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "a kernel has at most %d ports",
                           CROCKET_MAX_PORTS);
    port_record record = {trace->part, .stored = NEW(trace->scratch, bool, port.width)};
    PUSH(trace->scratch, trace->ports, record);
    return (crocket_port){trace->serial, PUSH(graph->memory, graph->ports, port)};
}

crocket_port crocket_declare(crocket_trace *trace, const char *name, crocket_port_kind kind,
                             crocket_type type, crocket_shape shape) {
    ir_graph *graph = trace->graph;
    name = name ? name : "";
    if (!is_usable_identifier(name))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"%.200s\" cannot name a port in C++", name);
    for (uint32_t p = 0; p < graph->ports.count && !trace->status; p++) {
        if (trace->ports.at[p].part != trace->part)
            continue;
        expect(trace, strcmp(graph->ports.at[p].name, name) != 0, name, "two ports have this name");
        expect(trace, kind == CROCKET_OUTPUT || graph->ports.at[p].kind != CROCKET_OUTPUT, name,
               "an input is declared after an output");
    }
    crocket_port_info port = {.kind = kind, .type = type};
    if (!expect(trace, (unsigned)kind <= CROCKET_TABLE && (unsigned)type < CROCKET_BOOL, name,
                "no port has this kind or type") ||
        !expect(trace, shape.rank >= 0 && shape.rank <= CROCKET_MAX_RANK && set_shape(&port, shape),
                name, "the shape is too large"))
        return (crocket_port){0};

    port.name = arena_string(graph->memory, name);
    crocket_port bound;
    return bind_port(trace, port, &bound) ? bound : share_or_add(trace, port);
}

/* The function counts as a part, so that the caller may declare the same input before or after. */
crocket_port input_for_callee(crocket_trace *trace, const char *callee, crocket_port_info port) {
    const trace_part *own = trace->part, part = {.name = callee};
    trace->part = arena_copy(trace->scratch, &part, 1, sizeof part);
    crocket_port handle;
    if (!bind_port(trace, port, &handle))
        handle = share_or_add(trace, port);
    trace->part = own;
    return handle;
}

static crocket_port_info *port_info(crocket_trace *trace, crocket_port port, const char *call) {
    if (!trace)
        return NULL;
    if (bound_port_of(trace, port))
        return &bound_port_of(trace, port)->info;
    bool known = expect_own(trace, port.trace, call) &&
                 expect(trace, port.index < trace->graph->ports.count, call, "a handle is damaged");
    return known ? &trace->graph->ports.at[port.index] : NULL;
}

void crocket_suggest_sharing(crocket_port input) {
    crocket_trace *trace = healthy_trace();
    crocket_port_info *info = port_info(trace, input, __func__);
    if (info && expect(trace, info->kind != CROCKET_OUTPUT, info->name, "an output is shared"))
        info->is_often_shared = true;
}

void crocket_suggest_samples(crocket_port input, crocket_samples samples) {
    crocket_trace *trace = healthy_trace();
    crocket_port_info *info = port_info(trace, input, __func__);
    if (!info ||
        !expect(trace, samples.values || !samples.count, info->name, "the samples are null"))
        return;
    samples.values = arena_copy(trace->graph->memory, samples.values, samples.count * info->width,
                                sizeof(double));
    info->typical = samples;
}

crocket_scalar crocket_load(crocket_port port, crocket_scalar index) {
    crocket_trace *trace = healthy_trace();
    const crocket_port_info *info = port_info(trace, port, __func__);
    if (!info || !expect(trace, info->kind != CROCKET_OUTPUT, info->name, "an output is loaded") ||
        !expect_value(trace, index, IR_INTEGERS, ANY_DOMAIN, __func__))
        return NO_SCALAR;
    if (bound_port_of(trace, port))
        return load_bound(trace, bound_port_of(trace, port), index);
    return wrap(trace, ir_load(trace->graph, port.index, index.handle, 0));
}

crocket_scalar crocket_load_entry(crocket_port table, crocket_scalar row, size_t column) {
    crocket_trace *trace = healthy_trace();
    const crocket_port_info *info = port_info(trace, table, __func__);
    if (!info || !expect(trace, info->kind == CROCKET_TABLE, info->name, "only a table has rows") ||
        !expect(trace, column < info->width, info->name, "no such column") ||
        !expect_value(trace, row, IR_INTEGERS, ANY_DOMAIN, __func__))
        return NO_SCALAR;
    return wrap(trace, ir_load(trace->graph, table.index, row.handle, (uint32_t)column + 1));
}

static bool can_store(const ir_graph *graph) {
    for (uint32_t r = graph->open_region; r; r = graph->regions.at[r].parent)
        if (ir_is_map(&graph->regions.at[r]) || ir_is_scan(&graph->regions.at[r]))
            return false;
    return true;
}

void crocket_store(crocket_port port, crocket_scalar index, crocket_scalar value) {
    crocket_trace *trace = healthy_trace();
    const crocket_port_info *info = port_info(trace, port, __func__);
    if (!info ||
        !expect(trace, info->kind == CROCKET_OUTPUT, info->name, "an input is stored to") ||
        !expect(trace, bound_port_of(trace, port) || can_store(trace->graph), info->name,
                "a map or a scan cannot store") ||
        !expect_value(trace, index, IR_INTEGERS, 0, info->name) ||
        !expect_value(trace, value, 1U << info->type, 0, info->name))
        return;
    if (bound_port_of(trace, port)) {
        store_bound(trace, bound_port_of(trace, port), index, value);
        return;
    }
    ir_graph *graph = trace->graph;
    ir_store(graph, port.index, index.handle, value.handle);

    port_record *record = &trace->ports.at[port.index];
    uint32_t element;
    if (graph->open_region ||
        !ir_is_fixed_access(graph, &graph->nodes.at[graph->nodes.count - 1], &element))
        record->is_ragged = true;
    else if (expect(trace, !record->stored[element], info->name, "an element is stored twice"))
        record->stored[element] = true;
}

crocket_scalar crocket_rows(crocket_port table) {
    crocket_trace *trace = healthy_trace();
    const crocket_port_info *info = port_info(trace, table, __func__);
    if (!info || !expect(trace, info->kind == CROCKET_TABLE, info->name, "only a table has rows"))
        return NO_SCALAR;
    return wrap(trace, ir_rows(trace->graph, table.index));
}

static crocket_shape flat(size_t width) {
    return (crocket_shape){.rank = 1, .extent = {width}};
}

static crocket_array whole_input(crocket_trace *trace, const char *name, size_t width,
                                 bool is_configuration) {
    crocket_port port = crocket_declare(trace, name, CROCKET_INPUT, CROCKET_REAL, flat(width));
    crocket_array values = crocket_array_new(trace, width);
    for (uint32_t i = 0; i < width && !trace->status; i++)
        values.at[i] = crocket_load(port, crocket_u32(trace, i));
    if (!trace->status)
        port_info(trace, port, name)->is_configuration |= is_configuration;
    return values;
}

crocket_array crocket_input(crocket_trace *trace, const char *name, size_t width) {
    return whole_input(trace, name, width, false);
}

crocket_array crocket_configuration_input(crocket_trace *trace, const char *name) {
    return whole_input(trace, name, (size_t)trace->robot->info.n_q, true);
}

crocket_array crocket_tangent_input(crocket_trace *trace, const char *name) {
    return crocket_input(trace, name, (size_t)trace->robot->info.n_v);
}

void crocket_shaped_output(crocket_trace *trace, const char *name, crocket_shape shape,
                           crocket_array values) {
    crocket_port port = crocket_declare(trace, name, CROCKET_OUTPUT, CROCKET_REAL, shape);
    if (trace->status || !expect_width(trace, values, port_info(trace, port, name)->width, name))
        return;
    for (uint32_t i = 0; i < values.count; i++)
        crocket_store(port, crocket_u32(trace, i), values.at[i]);
}

void crocket_output(crocket_trace *trace, const char *name, crocket_array values) {
    crocket_shaped_output(trace, name, flat(values.count), values);
}

void check_outputs_are_set(crocket_trace *trace) {
    bool has_output = false;
    for (uint32_t p = 0; p < trace->graph->ports.count; p++) {
        const crocket_port_info *port = &trace->graph->ports.at[p];
        const port_record *record = &trace->ports.at[p];
        has_output |= port->kind == CROCKET_OUTPUT;
        for (size_t i = 0; port->kind == CROCKET_OUTPUT && !record->is_ragged && i < port->width;
             i++)
            if (!record->stored[i])
                crocket_trace_fail(trace, CROCKET_BAD_USAGE, "the output %s[%zu] is never set",
                                   port->name, i);
    }
    if (!has_output)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "the trace has no output");
}
