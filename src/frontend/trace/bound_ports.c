/* The ports of an algorithm that runs as a part of another: its arguments and its results. */
#include "frontend/trace/tracer.h"

#include <string.h>

/* An input that a call leaves open may be an argument of a call around it. */
static const crocket_argument *argument_named(const part_call *call, const char *name) {
    for (; call; call = call->outer)
        for (const crocket_argument *a = call->arguments; a && a->name; a++)
            if (strcmp(a->name, name) == 0)
                return a;
    return NULL;
}

ir_value *checked_argument(crocket_trace *trace, const crocket_port_info *port,
                           crocket_array given) {
    ir_value *values = NEW(trace->scratch, ir_value, port->width);
    if (expect(trace, port->kind != CROCKET_TABLE, port->name, "a table cannot be an argument") &&
        expect_width(trace, given, port->width, port->name))
        for (size_t i = 0;
             i < port->width && expect_value(trace, given.at[i], 1U << port->type, 0, port->name);
             i++)
            values[i] = given.at[i].handle;
    return values;
}

bool bind_port(crocket_trace *trace, crocket_port_info port, crocket_port *handle) {
    const crocket_argument *argument = argument_named(trace->call, port.name);
    if (!trace->call || (port.kind != CROCKET_OUTPUT && !argument))
        return false;
    bound_port bound = {port,
                        port.kind == CROCKET_OUTPUT
                            ? NEW(trace->scratch, ir_value, port.width)
                            : checked_argument(trace, &port, argument->values),
                        trace->call->number};
    *handle = (crocket_port){trace->serial,
                             CROCKET_MAX_PORTS + PUSH(trace->scratch, trace->bound_ports, bound)};
    return true;
}

bound_port *bound_port_of(crocket_trace *trace, crocket_port handle) {
    uint32_t index = handle.index - CROCKET_MAX_PORTS;
    return handle.trace == trace->serial && index < trace->bound_ports.count
               ? &trace->bound_ports.at[index]
               : NULL;
}

crocket_scalar load_bound(crocket_trace *trace, const bound_port *port, crocket_scalar index) {
    return wrap(trace, ir_element(trace->graph, port->info.type, port->values, port->info.width,
                                  index.handle));
}

void store_bound(crocket_trace *trace, const bound_port *port, crocket_scalar index,
                 crocket_scalar value) {
    if (!expect(trace,
                trace->call && trace->graph->open_region == trace->call->region &&
                    ir_is_constant(trace->graph, index.handle),
                port->info.name,
                "a part cannot store in a loop or at a traced index; make it a function, or call a "
                "rollout of one step in "
                "a loop of your own"))
        return;
    uint32_t element = ir_constant_cell(trace->graph, index.handle, CROCKET_F64).u32;
    if (element < port->info.width)
        port->values[element] = value.handle;
}

crocket_array crocket_result(crocket_trace *trace, crocket_results results, const char *name,
                             size_t width) {
    crocket_array values = crocket_array_new(trace, width);
    if (!expect_own(trace, results.trace, __func__))
        return values;
    name = name ? name : "";
    text names = text_new(trace->scratch);
    for (uint32_t p = 0; p < trace->bound_ports.count; p++) {
        const bound_port *port = &trace->bound_ports.at[p];
        if (port->call != results.call || port->info.kind != CROCKET_OUTPUT)
            continue;
        list_name(&names, port->info.name);
        if (strcmp(port->info.name, name) != 0)
            continue;
        if (!port->values)
            crocket_trace_fail(
                trace, CROCKET_BAD_USAGE,
                "crocket_result: the output \"%s\" went to rows of a matrix; read it there", name);
        else
            for (size_t i = 0; expect_width(trace, values, port->info.width, name) && i < width;
                 i++)
                values.at[i] = port->values[i] ? wrap(trace, port->values[i]) : NO_SCALAR;
        return values;
    }
    refuse_port_name(trace, __func__, "the call", "output", name, &names);
    return values;
}
