/* Calling and inlining functions. */
#include "frontend/trace/tracer.h"

#include "frontend/trace/orders.h"
#include "ir/bounds.h"
#include "ir/independence.h"
#include "ir/passes/inline.h"
#include "ir/passes/row_major.h"

#include <string.h>

/* What one use of a function gives each of its ports. */
typedef struct {
    crocket_trace *trace;
    const char *call;
    const ir_function *function;
    const crocket_port_info *ports;
    uint32_t port_count;
    const crocket_row_argument *rows[CROCKET_MAX_PORTS];
    ir_argument arguments[CROCKET_MAX_PORTS]; /* of the ports that have no rows */
} call_site;

static void refuse(const call_site *site, const char *port, const char *problem) {
    crocket_trace_fail(site->trace, CROCKET_BAD_USAGE, "%s: \"%.200s\" of %s %s", site->call, port,
                       site->function->name, problem);
}

/* ---- Matching arguments with ports ---- */

static void refuse_name(const call_site *site, const char *name, bool may_be_output) {
    text names = text_new(site->trace->scratch);
    for (uint32_t p = 0; p < site->port_count; p++)
        if (may_be_output || site->ports[p].kind != CROCKET_OUTPUT)
            list_name(&names, site->ports[p].name);
    refuse_port_name(site->trace, site->call, site->function->name,
                     may_be_output ? "port" : "input", name, &names);
}

/* The port that an argument names, or -1 if the trace fails. */
static int claim_port(const call_site *site, const char *name, bool may_be_output) {
    uint32_t p = 0;
    while (p < site->port_count && strcmp(site->ports[p].name, name) != 0)
        p++;
    if (p == site->port_count || (site->ports[p].kind == CROCKET_OUTPUT && !may_be_output))
        refuse_name(site, name, may_be_output);
    else if (site->rows[p] || site->arguments[p].values)
        refuse(site, name, "is given twice");
    return site->trace->status ? -1 : (int)p;
}

/* An output starts as zeros. An input is the caller's own, or an argument of a part around it. */
static ir_argument default_argument(const call_site *site, const crocket_port_info *port) {
    crocket_trace *trace = site->trace;
    if (port->kind != CROCKET_OUTPUT) {
        crocket_port own = input_for_callee(trace, site->function->name, *port);
        const bound_port *bound = bound_port_of(trace, own);
        return (ir_argument){bound ? bound->values : NULL, own.index};
    }
    ir_value *zeros = NEW(trace->scratch, ir_value, port->width);
    for (size_t i = 0; i < port->width; i++)
        zeros[i] = ir_constant(trace->graph, port->type, 0);
    return (ir_argument){.values = zeros};
}

static bool match_ports(call_site *site, crocket_function handle, const crocket_argument *arguments,
                        const crocket_row_argument *rows) {
    crocket_trace *trace = site->trace;
    site->function = function_of_handle(trace, handle, site->call);
    if (!site->function ||
        !expect(trace, !ir_is_scan(open_region_of(trace)), site->call, "nothing nests in a scan"))
        return false;
    site->ports = site->function->body->graph->ports.at;
    site->port_count = site->function->body->graph->ports.count;
    for (int p;
         arguments && arguments->name && (p = claim_port(site, arguments->name, false)) >= 0;)
        site->arguments[p].values = checked_argument(trace, &site->ports[p], arguments++->values);
    for (int p; rows && rows->name && (p = claim_port(site, rows->name, true)) >= 0;)
        site->rows[p] = rows++;
    for (uint32_t p = 0; p < site->port_count && !trace->status; p++)
        if (!site->rows[p] && !site->arguments[p].values)
            site->arguments[p] = default_argument(site, &site->ports[p]);
    return !trace->status;
}

/* Makes the outputs known to crocket_result. Those that went to rows have no values. */
static crocket_results offer_results(const call_site *site) {
    crocket_trace *trace = site->trace;
    uint32_t number = ++trace->call_count;
    for (uint32_t p = 0; p < site->port_count; p++)
        if (site->ports[p].kind == CROCKET_OUTPUT)
            PUSH(trace->scratch, trace->bound_ports,
                 (bound_port){site->ports[p], site->arguments[p].values, number});
    return (crocket_results){trace->serial, number};
}

/* ---- Calls ---- */

/* A row of the matrix holds one element, or whole axes from the last on. Any other number would cut
 * the port's own rows apart, as a 7 x 14 matrix would those of a 14 x 7 port. */
static bool fits_columns(const crocket_port_info *port, uint32_t columns) {
    size_t elements = 1;
    for (int axis = port->rank - 1; axis >= 0 && elements < columns; axis--)
        elements *= port->shape[axis];
    return port->rank < 2 || elements == columns;
}

/* A matrix takes a port's element (i, j) in its row i and column j, however the port is stored. */
static ir_function with_row_major_ports(const call_site *site) {
    ir_function function = *site->function;
    for (uint32_t p = 0; p < site->port_count && !site->trace->status; p++) {
        if (!site->rows[p] || !ir_is_column_major(&site->ports[p]))
            continue;
        function.body = ir_row_major(site->trace->graph->memory, function.body, p);
        if (!function.body)
            refuse(site, site->ports[p].name,
                   "is column-major, and is stored in an each or handed on to a call, so it cannot "
                   "be rows of a matrix; declare it row-major, or pass it as scalars");
    }
    return function;
}

static ir_binding bind_rows(const call_site *site, uint32_t p) {
    crocket_trace *trace = site->trace;
    const crocket_port_info *port = &site->ports[p];
    const crocket_row_argument *given = site->rows[p];
    ir_value version =
        current_version(trace, given->matrix, port->kind == CROCKET_OUTPUT, site->call);
    if (!expect_value(trace, given->row, IR_INTEGERS, 0, site->call))
        return (ir_binding){0};
    const ir_array *array = ir_array_of(trace->graph, version);
    ir_binding binding = {version, given->row.handle};
    ir_access access = ir_access_of_binding(trace->graph, port, binding);
    if (port->kind == CROCKET_TABLE)
        refuse(site, port->name, "is a table, which cannot be an argument");
    else if (array->type != port->type)
        refuse(site, port->name, "has another type than its matrix");
    else if (port->width % array->columns)
        refuse(site, port->name, "does not cover a whole number of its matrix's rows");
    else if (!fits_columns(port, array->columns))
        refuse(site, port->name,
               arena_printf(trace->scratch, "has %zu columns, but its matrix has %u",
                            port->shape[port->rank - 1], array->columns));
    else if (!ir_has_rows(trace->graph, &access))
        refuse(site, port->name,
               "may reach past the last row of its matrix; bound the row with crocket_min");
    return binding;
}

/* A fixed element is stored at most once, outside all regions, so counting those is enough. */
static bool is_stored_whole(const ir_graph *body, uint32_t port) {
    size_t stored = 0;
    uint32_t element;
    for (const ir_node *node = body->nodes.at; node < body->nodes.at + body->nodes.count; node++)
        if (node->op == IR_STORE && node->detail == port) {
            if (node->region || !ir_is_fixed_access(body, node, &element))
                return false;
            stored++;
        }
    return stored && stored == body->ports.at[port].width;
}

static ir_binding bind(const call_site *site, uint32_t p) {
    ir_graph *graph = site->trace->graph;
    ir_argument given = site->arguments[p];
    if (site->rows[p])
        return bind_rows(site, p);
    if (!given.values)
        return (ir_binding){ir_port(graph, given.port), IR_NONE};
    const crocket_port_info *port = &site->ports[p];
    ir_value version =
        port->kind == CROCKET_OUTPUT && is_stored_whole(site->function->body->graph, p)
            ? ir_new_array(
                  graph, (ir_array){port->type, 1, (uint32_t)port->width, .is_written_first = true})
            : ir_new_row(graph, port->type, given.values, port->width);
    return (ir_binding){version, ir_constant(graph, CROCKET_U32, 0)};
}

/* The function may store its outputs before it has loaded all its inputs. */
static void refuse_overlaps(const call_site *site, const ir_binding *bindings, uint32_t output) {
    const ir_graph *graph = site->trace->graph;
    ir_access written = ir_access_of_binding(graph, &site->ports[output], bindings[output]);
    for (uint32_t p = 0; p < output; p++) {
        if (bindings[p].source != bindings[output].source)
            continue;
        ir_access other = ir_access_of_binding(graph, &site->ports[p], bindings[p]);
        if (other.is_write)
            refuse(site, site->ports[output].name, "shares its matrix with another output");
        else if (!ir_are_apart(graph, &written, &other))
            refuse(site, site->ports[output].name, "may overlap an input in the same matrix");
    }
}

crocket_results crocket_function_call(crocket_function function, const crocket_argument *arguments,
                                      const crocket_row_argument *rows) {
    crocket_trace *trace = healthy_trace();
    call_site site = {trace, .call = __func__};
    if (!match_ports(&site, function, arguments, rows))
        return (crocket_results){0};
    ir_binding bindings[CROCKET_MAX_PORTS];
    for (uint32_t p = 0; p < site.port_count && !trace->status; p++) {
        bindings[p] = bind(&site, p);
        if (site.ports[p].kind == CROCKET_OUTPUT && !trace->status)
            refuse_overlaps(&site, bindings, p);
    }
    ir_function callee = with_row_major_ports(&site);
    if (trace->status)
        return (crocket_results){0};

    ir_graph *graph = trace->graph;
    ir_value call = ir_call(graph, ir_add_function(graph, callee), bindings);
    for (uint32_t p = 0; p < site.port_count; p++) {
        if (site.ports[p].kind != CROCKET_OUTPUT)
            continue;
        ir_value version = ir_return(graph, call, p);
        if (site.rows[p])
            set_version(trace, version);
        else
            ir_read_row(graph, version, site.arguments[p].values, site.ports[p].width);
    }
    return offer_results(&site);
}

/* ---- Inlining ---- */

static bool has_room_for(const call_site *site) {
    crocket_trace *trace = site->trace;
    const ir_graph *body = site->function->body->graph;
    uint32_t depth = 0;
    for (uint32_t r = 0; r < body->regions.count; r++)
        depth = body->regions.at[r].depth > depth ? body->regions.at[r].depth : depth;
    return expect(trace, open_region_of(trace)->depth + depth <= MOST_NESTING, site->call,
                  "the nesting is too deep") &&
           expect(trace, trace->graph->domains.count + body->domains.count < UINT16_MAX, site->call,
                  "too many domains");
}

crocket_results crocket_function_inline(crocket_function function,
                                        const crocket_argument *arguments) {
    call_site site = {healthy_trace(), .call = __func__};
    if (!match_ports(&site, function, arguments, NULL) || !has_room_for(&site))
        return (crocket_results){0};
    ir_inline(site.trace->graph, site.function->body, site.arguments);
    ir_derivative_limit limit = site.function->body->graph->derivative_limit;
    if (limit.reason)
        limit_derivatives(site.trace, limit.orders, limit.reason);
    return offer_results(&site);
}
