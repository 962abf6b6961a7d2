/* Making functions: by a nested trace, or as the derivative of another. */
#include "frontend/trace/tracer.h"

#include "frontend/trace/chosen_ports.h"
#include "ir/diff/differentiate.h"
#include "ir/passes/canonical.h"
#include "ir/passes/sink.h"
#include "util/identifier.h"
#include "util/text.h"

#include <string.h>

const ir_function *function_of_handle(crocket_trace *trace, crocket_function handle,
                                      const char *call) {
    const crocket_trace *owner = trace;
    while (owner && owner->serial != handle.trace && owner->caller)
        owner = owner->caller;
    bool is_known =
        owner && expect(trace, handle.trace != 0, call, "a function is used before it is made") &&
        expect(trace, owner->serial == handle.trace, call, "a handle comes from another trace") &&
        expect(trace, handle.id < owner->functions.count, call, "a handle is damaged");
    return is_known ? owner->functions.at[handle.id] : NULL;
}

void limit_callees(const char *name, const ir_graph *graph) {
    enum { MOST_CALLEES = 256 };
    if (ir_callee_count(graph) > MOST_CALLEES)
        raise_error(CROCKET_UNSUPPORTED,
                    "%s needs %zu functions, and the limit is %d; a function counts once for each "
                    "function that calls it, so inline some",
                    name, ir_callee_count(graph), MOST_CALLEES);
}

static crocket_function keep_function(crocket_trace *trace, const char *name,
                                      const ir_outline *body) {
    arena *memory = trace->graph->memory;
    ir_function function = {arena_string(memory, name),
                            .body = ir_canonical(memory, ir_sink(memory, body))};
    const ir_function *kept = arena_copy(trace->scratch, &function, 1, sizeof function);
    return (crocket_function){trace->serial, PUSH(trace->scratch, trace->functions, kept)};
}

/* ---- By tracing ---- */

typedef struct {
    arena *memory;
    const crocket_trace *caller;
    trace_part part;
    crocket_settings settings;
    const ir_outline *body;
} recording;

static void record_body(void *context) {
    recording *r = context;
    r->body = trace_record_within(r->memory, r->caller, &r->part, r->settings);
}

static void adopt_warnings(crocket_trace *trace, const ir_graph *callee) {
    for (uint32_t w = 0; w < callee->warnings.count; w++) {
        bool is_known = false;
        for (uint32_t own = 0; own < trace->graph->warnings.count; own++)
            is_known |= strcmp(trace->graph->warnings.at[own], callee->warnings.at[w]) == 0;
        if (!is_known)
            crocket_trace_warn(trace, callee->warnings.at[w]);
    }
}

crocket_function record_function(crocket_trace *trace, trace_part part, crocket_settings settings) {
    if (!expect(trace, trace->depth < MOST_CALL_DEPTH, part.name, "the functions nest too deep"))
        return (crocket_function){0};
    recording r = {arena_child(trace->graph->memory), trace, part, .settings = settings};
    crocket_status status = attempt(record_body, &r);
    if (status != CROCKET_OK) {
        arena_destroy(r.memory); /* which ends the nested trace */
        crocket_trace_fail(trace, status, "in the function %s: %s", part.name, error_message());
        return (crocket_function){0};
    }
    adopt_warnings(trace, r.body->graph);
    return keep_function(trace, part.name, r.body);
}

crocket_function crocket_function_trace(crocket_trace *trace, const char *name,
                                        crocket_trace_function *body, void *context) {
    if (!name || !is_usable_identifier(name))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"%.200s\" cannot name a function in C++",
                           name ? name : "");
    if (!expect(trace, body != NULL, __func__, "the body is null"))
        return (crocket_function){0};
    return record_function(trace, (trace_part){name, body, context, false}, trace->settings);
}

/* ---- By differentiating ---- */

typedef struct {
    crocket_trace *trace;
    const ir_outline *body;
    bool is_reverse;
    VECTOR(crocket_setting) chosen; /* as the settings of a kernel's derivative would have it */
} derivative_request;

static void choose_ports(derivative_request *r, const char *key, const char *const *names,
                         const char *call) {
    expect(r->trace, !names || *names, call, "a list of ports is empty; pass null for all");
    for (; names && *names; names++)
        PUSH(r->trace->scratch, r->chosen, (crocket_setting){key, *names});
}

static void differentiate_body(void *context) {
    derivative_request *r = context;
    ir_selection ports = differentiated_ports(r->trace->scratch, r->body->graph,
                                              (crocket_settings){r->chosen.at, r->chosen.count});
    r->body = (r->is_reverse ? ir_reverse_mode : ir_forward_mode)(r->trace->graph->memory, r->body,
                                                                  ports);
    limit_callees("the derivative", r->body->graph);
}

static crocket_function derivative(crocket_function handle, bool is_reverse, const char *const *of,
                                   const char *const *wrt, const char *call) {
    crocket_trace *trace = healthy_trace();
    const ir_function *function = function_of_handle(trace, handle, call);
    if (!function)
        return (crocket_function){0};
    derivative_request r = {trace, function->body, .is_reverse = is_reverse};
    choose_ports(&r, "of", of, call);
    choose_ports(&r, "wrt", wrt, call);
    if (!survives(trace, differentiate_body, &r))
        return (crocket_function){0};
    return keep_function(
        trace, arena_printf(trace->scratch, "%s_%s", function->name, is_reverse ? "vjp" : "jvp"),
        r.body);
}

crocket_function crocket_function_forward(crocket_function function, const char *const *of,
                                          const char *const *wrt) {
    return derivative(function, false, of, wrt, __func__);
}

crocket_function crocket_function_reverse(crocket_function function, const char *const *of,
                                          const char *const *wrt) {
    return derivative(function, true, of, wrt, __func__);
}

const crocket_port_info *crocket_function_port(crocket_function function, int index) {
    const ir_function *found = function_of_handle(healthy_trace(), function, __func__);
    const ir_graph *graph = found ? found->body->graph : NULL;
    return graph && (uint32_t)index < graph->ports.count ? &graph->ports.at[index] : NULL;
}
