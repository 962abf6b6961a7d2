#include "frontend/trace/tracer.h"

#include "frontend/trace/orders.h"
#include "ir/passes/slopes.h"
#include "util/number.h"
#include "util/setting.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

static _Thread_local crocket_trace *current;

static void leave_trace(void *trace) {
    current = ((crocket_trace *)trace)->outer;
}

static ir_graph *graph_for(arena *memory, const crocket_robot *robot) {
    int count = robot->info.joint_count, *parents = NEW(memory, int, count);
    const char **names = NEW(memory, const char *, count);
    for (int j = 0; j < count; j++) {
        parents[j] = robot->joints[j].info.parent;
        names[j] = robot->joints[j].info.name;
    }
    return ir_graph_new(memory, (uint32_t)count, parents, names);
}

/* `start` has the robot and the settings, and for a function its caller and depth. */
static const ir_outline *record(arena *memory, crocket_trace start, const trace_part *parts,
                                size_t count) {
    static atomic_uint serials;
    arena *scratch = arena_child(memory);
    crocket_trace *trace = arena_copy(scratch, &start, 1, sizeof start);
    trace->serial = ++serials;
    trace->scratch = scratch;
    trace->graph = graph_for(memory, trace->robot);
    trace->outer = current;
    arena_defer(scratch, leave_trace, trace);
    current = trace;

    prepare_unknown_inertia(trace);
    for (trace->part = parts; trace->part < parts + count && !trace->status; trace->part++) {
        trace->placements = NULL;
        trace->part->function(trace, trace->part->context);
        expect_ended(trace, 0, trace->part->name);
        expect(trace, !trace->graph->open_spatial, trace->part->name, "an op was never ended");
    }
    check_outputs_are_set(trace);
    refuse_unknown_inertia(trace);
    if (trace->status)
        raise_error(trace->status, "%s", trace->message);
    const ir_outline *outline = arrange_ports(memory, trace);
    limit_callees(parts->name, outline->graph);
    if (!derivatives_to_come(trace))
        outline = ir_strip_slopes(memory, outline);
    arena_destroy(scratch);
    return outline;
}

const ir_outline *trace_record(arena *memory, const crocket_robot *robot, const trace_part *parts,
                               size_t count, crocket_settings settings) {
    crocket_trace start = {.robot = robot, .settings = settings, .kernel_settings = settings};
    return record(memory, start, parts, count);
}

const ir_outline *trace_record_within(arena *memory, const crocket_trace *caller,
                                      const trace_part *part, crocket_settings settings) {
    crocket_trace start = {
        .robot = caller->robot, .settings = settings, .caller = caller, .depth = caller->depth + 1};
    return record(memory, start, part, 1);
}

bool survives(crocket_trace *trace, void (*step)(void *context), void *context) {
    crocket_status status = trace->status ? trace->status : attempt(step, context);
    if (status != CROCKET_OK)
        crocket_trace_fail(trace, status, "%s", error_message());
    return status == CROCKET_OK;
}

crocket_trace *healthy_trace(void) {
    return current && !current->status ? current : NULL;
}

const crocket_robot *crocket_trace_robot(const crocket_trace *trace) {
    return trace->robot;
}

const char *crocket_trace_setting(const crocket_trace *trace, const char *key, int index) {
    for (size_t i = 0; i < trace->settings.count; i++)
        if (strcmp(trace->settings.items[i].key, key) == 0 && index-- == 0)
            return trace->settings.items[i].value;
    return NULL;
}

typedef struct {
    crocket_settings settings;
    const char *key;
    bool is_switch;
    unsigned least, most, value;
} setting_query;

static void answer_query(void *context) {
    setting_query *q = context;
    q->value = q->is_switch ? setting_switch(q->settings, q->key)
                            : setting_count(q->settings, q->key, q->least, q->most, q->value);
}

static unsigned ask(crocket_trace *trace, setting_query query) {
    survives(trace, answer_query, &query);
    return query.value;
}

bool crocket_trace_switch(crocket_trace *trace, const char *key) {
    return ask(trace, (setting_query){trace->settings, key, .is_switch = true});
}

unsigned crocket_trace_count(crocket_trace *trace, const char *key, unsigned least, unsigned most,
                             unsigned otherwise) {
    return ask(trace, (setting_query){trace->settings, key, false, least, most, otherwise});
}

void crocket_trace_numbers(crocket_trace *trace, const char *key, double *values, size_t count) {
    static const char separators[] = ", \t";
    const char *given = crocket_trace_setting(trace, key, 0), *rest = given;
    size_t found = 0;
    for (double value; given && *(rest += strspn(rest, separators)) && found < count; found++) {
        size_t length = strcspn(rest, separators);
        if (!parse_decimal(rest, length, &value) || !isfinite(value))
            break;
        values[found] = value;
        rest += length;
    }
    if (given && (found < count || *rest))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"%s\" takes %zu number%s, not \"%.200s\"",
                           key, count, count == 1 ? "" : "s", given);
}

void *crocket_trace_allocate(crocket_trace *trace, size_t count, size_t size) {
    return arena_zeroed(trace->scratch, count, size);
}

void crocket_trace_fail(crocket_trace *trace, crocket_status status, const char *format, ...) {
    if (trace->status)
        return;
    trace->status = status ? status : CROCKET_BAD_USAGE;
    va_list arguments;
    va_start(arguments, format);
    format_portably(trace->message, sizeof trace->message, format, arguments);
    va_end(arguments);
}

void crocket_trace_warn(crocket_trace *trace, const char *message) {
    ir_graph *graph = trace->graph;
    if (message)
        PUSH(graph->memory, graph->warnings, arena_string(graph->memory, message));
}

bool crocket_trace_failed(const crocket_trace *trace) {
    return trace->status != CROCKET_OK;
}

bool expect(crocket_trace *trace, bool holds, const char *call, const char *problem) {
    if (trace && !holds)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "%s: %s", call, problem);
    return trace && !trace->status;
}

bool expect_own(crocket_trace *trace, uint32_t serial, const char *call) {
    return expect(trace, serial != 0, call, "a value is used before it is set") &&
           expect(trace, serial == trace->serial, call,
                  trace->caller ? "a handle comes from another trace; a function gets values only "
                                  "through its ports"
                                : "a handle comes from another trace");
}

const char *region_word(const ir_region *region) {
    return ir_is_map(region)         ? "map"
           : ir_is_scan(region)      ? "scan"
           : region->kind == IR_EACH ? "each"
           : region->kind == IR_IF   ? "branch"
                                     : "loop";
}

void expect_ended(crocket_trace *trace, uint32_t region, const char *owner) {
    if (trace->graph->open_region != region)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "%s: its %s was never ended", owner,
                           region_word(open_region_of(trace)));
}

void list_name(text *names, const char *name) {
    text_printf(names, "%s%s", names->length ? ", " : "", name);
}

void refuse_port_name(crocket_trace *trace, const char *call, const char *callee, const char *kind,
                      const char *name, const text *names) {
    crocket_trace_fail(trace, CROCKET_BAD_USAGE, "%s: %s has no %s \"%.200s\"; its %ss are: %s",
                       call, callee, kind, name, kind, names->length ? names->chars : "none");
}

static const char *wanted_types(unsigned types) {
    switch (types) {
    case IR_FLOATS: return "real, f32 or f64";
    case IR_NUMBERS: return "a number";
    case IR_BITS: return "bool or u32";
    default: return ir_type_names[__builtin_ctz(types)];
    }
}

static void refuse_escape(crocket_trace *trace, const ir_region *region, const char *call) {
    crocket_trace_fail(
        trace, CROCKET_BAD_USAGE,
        "%s: a value is used after the %s that made it; values leave only through %s", call,
        region_word(region),
        region->kind == IR_EACH ? "matrices and outputs"
        : ir_is_map(region)     ? "the payload"
                                : "the state");
}

bool expect_value(crocket_trace *trace, crocket_scalar x, unsigned types, uint32_t domain,
                  const char *call) {
    if (!expect_own(trace, x.trace, call) ||
        !expect(trace, ir_number(x.handle) < trace->graph->nodes.count && !node_of(trace, x)->array,
                call, "a handle is damaged"))
        return false;
    const ir_node *node = node_of(trace, x);
    if (!(types >> node->type & 1))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "%s: a value of type %s is given where %s is needed", call,
                           ir_type_names[node->type], wanted_types(types));
    if (!ir_is_visible(trace->graph, x.handle))
        refuse_escape(trace, &trace->graph->regions.at[ir_region_of(trace->graph, x.handle)], call);
    return expect(trace, !node->domain || node->domain == domain || domain == ANY_DOMAIN, call,
                  domain ? "fields over different domains are mixed"
                         : "a field is given where a plain scalar is needed");
}

bool expect_values(crocket_trace *trace, crocket_array values, uint32_t domain, const char *call) {
    for (size_t i = 0; i < values.count; i++)
        if (!expect_value(trace, values.at[i], IR_ANYTHING, domain, call))
            return false;
    return trace && !trace->status;
}

bool expect_width(crocket_trace *trace, crocket_array values, size_t width, const char *call) {
    if (trace && values.count != width)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "%s: wrong width: %zu values are given for %zu", call, values.count,
                           width);
    return trace && !trace->status;
}
