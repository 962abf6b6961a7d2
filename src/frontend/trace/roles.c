/* The tracing call that gives a port its role. */
#include "frontend/trace/roles.h"

#include "frontend/trace/tracer.h"

#include <string.h>

bool port_can_have_role(const crocket_port_info *port, crocket_port_role role) {
    switch (role) {
    case CROCKET_ROLE_NONE: return true;
    case CROCKET_ROLE_CONFIGURATION:
    case CROCKET_ROLE_POSE:
    case CROCKET_ROLE_STEPWISE: return port->type != CROCKET_U32;
    case CROCKET_ROLE_SCENE_TABLE:
        return port->kind == CROCKET_TABLE && port->type == CROCKET_REAL &&
               port->width == CROCKET_SCENE_WIDTH;
    case CROCKET_ROLE_SCENE_INDEX:
        return port->kind == CROCKET_INPUT && port->type == CROCKET_U32 && port->width == 1;
    case CROCKET_ROLE_TRUTH:
    case CROCKET_ROLE_STATUS: return port->kind == CROCKET_OUTPUT && port->type == CROCKET_U32;
    }
    return false;
}

/* The last of that name: fused algorithms may each have an output of it. */
static crocket_port_info *port_named(const ir_graph *graph, const char *name) {
    for (uint32_t p = graph->ports.count; name && p--;)
        if (strcmp(graph->ports.at[p].name, name) == 0)
            return &graph->ports.at[p];
    return NULL;
}

void crocket_set_role(crocket_trace *trace, const char *name, crocket_port_role role) {
    crocket_port_info *port = port_named(trace->graph, name);
    /* The arguments and results of a called algorithm are no ports of the kernel. */
    if (trace->call && (!port || port->kind == CROCKET_OUTPUT))
        return;
    if (!port)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "%s: there is no port \"%.200s\"", __func__,
                           name ? name : "");
    else if (expect(trace, port_can_have_role(port, role), name,
                    "the port's kind, type or width does not suit its role"))
        port->role = role;
    if (port && port->role == CROCKET_ROLE_CONFIGURATION && port->kind == CROCKET_INPUT)
        port->is_configuration |= port->width == (size_t)trace->robot->info.n_q;
}
