/* Each check gives its complaint about one node, or null. */
#include "ir/verify.h"

#include "ir/bounds.h"
#include "ir/dependence.h"
#include "ir/dump.h"
#include "ir/independence.h"
#include "util/text.h"

typedef struct {
    arena *memory;
    const ir_outline *outline;
    const ir_graph *graph;
    uint32_t *consumers; /* by version: the node at whose place it ends */
} verifier;

static const ir_region *region_of(const verifier *v, const ir_node *node) {
    return &v->graph->regions.at[node->region];
}

/* ---- Operands ---- */

/* The region in which a node reads an operand. */
static uint32_t reading_region(const verifier *v, const ir_node *node, uint32_t position) {
    if (node->op == IR_CARRY && position == 0)
        return region_of(v, node)->parent;
    if (node->op == IR_END && position == 1)
        return node->detail;
    if (node->op == IR_RESULT && position == 1)
        return ir_get(v->graph, node->args[0])->detail;
    return node->region;
}

static const char *check_reach(const verifier *v, uint32_t n, uint32_t position) {
    const ir_node *node = &v->graph->nodes.at[n];
    ir_value value = ir_operand(v->graph, node, position);
    uint32_t home = ir_get(v->graph, value)->region, reader = reading_region(v, node, position);
    const ir_region *region = &v->graph->regions.at[home];
    uint32_t defined = ir_number(value), needed = node->op == IR_CARRY && position == 1
                                                      ? ir_number(region_of(v, node)->end)
                                                      : n;
    if (ir_is_scan(region) && reader != home) {
        defined = ir_number(region->end);
        home = region->parent;
    }
    if (defined >= needed)
        return "an operand comes too late";
    return ir_is_within(v->graph, reader, home) ? NULL : "an operand is in a region out of reach";
}

static const char *check_kind(const verifier *v, const ir_node *node, ir_operand_kind kind,
                              ir_value value) {
    const ir_node *operand = ir_get(v->graph, value);
    bool is_event = operand->op == IR_END || operand->op == IR_CALL;
    if (is_event != (kind == IR_EVENT) || ir_op_is(operand->op, IR_EFFECT) ||
        operand->op == IR_PORT)
        return "an operand is of the wrong kind";
    if (node->op == IR_CARRY || (node->op == IR_RESULT && !is_event)) {
        if (operand->array != node->array || operand->type != node->type)
            return "a carry changes its type or its array";
    } else if ((operand->array != 0) != (kind == IR_READS || kind == IR_CONSUMES)) {
        return "an array and a scalar are mixed up";
    }
    if (operand->array && ir_is_negated(value))
        return "an array is negated";
    return operand->domain && operand->domain != node->domain && kind != IR_FIELD
               ? "an operand is a field over another domain"
               : NULL;
}

static const char *check_operands(const verifier *v, uint32_t n) {
    const ir_node *node = &v->graph->nodes.at[n];
    const ir_op_info *info = &ir_ops[node->op];
    const char *fault = NULL;
    for (uint32_t i = 0; i < ir_operand_count(v->graph, node) && !fault; i++) {
        ir_value value = ir_operand(v->graph, node, i);
        if (!value) { /* a scan has no count or condition, and a port that is handed on no row */
            fault = node->op == IR_END || node->op == IR_CALL ? NULL : "an operand is missing";
            continue;
        }
        fault = check_reach(v, n, i);
        if (!fault && node->op != IR_CALL)
            fault = check_kind(v, node, i < info->arity ? info->operand_kinds[i] : IR_VALUE, value);
    }
    return fault;
}

/* The type that an operand must have, if it is no version and no event. */
static crocket_type operand_type(const ir_graph *graph, const ir_node *node, uint32_t position) {
    const ir_op_info *info = &ir_ops[node->op];
    if ((node->op == IR_CHOOSE && position == 2) || (node->op == IR_END && position == 1))
        return CROCKET_BOOL;
    if (node->op == IR_CAST || ir_op_is(node->op, IR_GIVES_BOOL))
        return ir_get(graph, node->args[0])->type;
    bool is_index =
        !info->operand_types && position < info->arity && info->operand_kinds[position] == IR_INERT;
    return is_index ? CROCKET_U32 : node->type;
}

static const char *check_types(const verifier *v, uint32_t n) {
    const ir_node *node = &v->graph->nodes.at[n];
    const ir_op_info *info = &ir_ops[node->op];
    for (uint32_t i = 0; node->op != IR_CALL && i < ir_operand_count(v->graph, node); i++) {
        ir_value value = ir_operand(v->graph, node, i);
        if (value && (i >= info->arity || info->operand_kinds[i] != IR_EVENT) &&
            ir_get(v->graph, value)->type != operand_type(v->graph, node, i))
            return "an operand has the wrong type";
    }
    if (info->operand_types && !(info->operand_types >> ir_get(v->graph, node->args[0])->type & 1))
        return "the op does not take this type";
    if (!ir_op_is(node->op, IR_NAMES_PORT))
        return NULL;
    if (node->detail >= v->graph->ports.count)
        return "there is no such port";
    const crocket_port_info *port = &v->graph->ports.at[node->detail];
    bool fits = node->op == IR_ROWS ? port->kind == CROCKET_TABLE
                                    : port->type == node->type &&
                                          (port->kind == CROCKET_OUTPUT) == (node->op == IR_STORE);
    return fits ? NULL : "the port is of the wrong kind or type";
}

/* ---- Regions ---- */

static bool is_where_its_operands_are(const verifier *v, const ir_node *node) {
    bool is_there = !node->region;
    for (uint32_t i = 0; i < ir_operand_count(v->graph, node); i++) {
        ir_value value = ir_operand(v->graph, node, i);
        is_there |= ir_get(v->graph, value)->region == node->region ||
                    ir_region_of(v->graph, value) == node->region;
    }
    return is_there;
}

static const char *check_place(const verifier *v, uint32_t n) {
    const ir_node *node = &v->graph->nodes.at[n];
    const ir_region *region = region_of(v, node);
    bool is_pure = !ir_op_is(node->op, IR_STATEFUL | IR_EFFECT);
    if (node->region && (n > ir_number(region->end) || n < ir_number(region->index)))
        return "it is not between its region's index and end";
    if (is_pure && region->kind != IR_IF && !is_where_its_operands_are(v, node))
        return "it does not depend on its region";
    if (ir_is_scan(region) &&
        ((!is_pure && node->op != IR_CARRY) || node->domain != region->domain))
        return "a scan holds only pure fields over its domain";
    for (; node->op == IR_STORE && region->depth; region = &v->graph->regions.at[region->parent])
        if (ir_is_map(region))
            return "a map stores";
    return NULL;
}

static const char *check_carry(const verifier *v, uint32_t n) {
    const ir_node *node = &v->graph->nodes.at[n];
    const ir_region *region = region_of(v, node);
    if (node->op != IR_CARRY)
        return NULL;
    bool is_listed = false;
    for (uint32_t c = 0; c < region->carries.count && !is_listed; c++)
        is_listed = region->carries.at[c] == ir_value_of(n);
    bool is_allowed = node->array ? (!ir_is_map(region) || region->is_race) && !ir_is_scan(region)
                      : node->domain ? !ir_is_map(region) && region->kind != IR_EACH
                                     : region->kind != IR_EACH;
    return is_listed && is_allowed ? NULL : "its region cannot have this carry";
}

static const char *check_region(const verifier *v, uint32_t n) {
    const ir_node *end = &v->graph->nodes.at[n];
    if (end->op != IR_END)
        return NULL;
    const ir_region *region = &v->graph->regions.at[end->detail];
    if (region->end != ir_value_of(n) || region->parent != end->region ||
        region->depth != region_of(v, end)->depth + 1 || region->count != end->args[0])
        return "the region and its end disagree";
    if (ir_is_scan(region))
        return NULL;
    if (!region->count || !end->args[1])
        return "an operand is missing";
    if (region->most_blocks && region->depth != 1)
        return "blocks share a region that is not outermost";
    if ((region->kind == IR_EACH || region->kind == IR_IF) && ir_stops_early(v->graph, region))
        return "an each or an if stops early";
    return region->kind == IR_EACH ? ir_round_conflict(v->memory, v->graph, end->detail) : NULL;
}

/* ---- Arrays and calls ---- */

static const char *check_binding(const verifier *v, const ir_node *call, uint32_t p) {
    const crocket_port_info *ports = ir_callee(v->graph, call)->ports.at;
    ir_binding binding = ir_binding_of(v->graph, call, p);
    const ir_node *source = ir_get(v->graph, binding.source);
    if (source->type != ports[p].type || (binding.row ? !source->array : source->op != IR_PORT))
        return "an argument is of the wrong kind or type";
    if (!binding.row)
        return ports[p].kind != CROCKET_OUTPUT &&
                       v->graph->ports.at[source->detail].width == ports[p].width
                   ? NULL
                   : "a port that is handed on does not fit";
    if (ports[p].width % ir_array_of(v->graph, binding.source)->columns)
        return "an argument is not whole rows";
    ir_access own = ir_access_of_binding(v->graph, &ports[p], binding), other;
    if (!ir_has_rows(v->graph, &own))
        return "an argument may be out of range";
    FOR_EACH_ACCESS (other, v->graph, call)
        if (own.is_write && !other.is_write && other.version == own.version &&
            !ir_are_apart(v->graph, &own, &other))
            return "an output may overlap an input";
    return NULL;
}

static const char *check_call(const verifier *v, uint32_t n) {
    const ir_node *node = &v->graph->nodes.at[n];
    const char *fault = NULL;
    for (uint32_t p = 0;
         node->op == IR_CALL && !fault && p < ir_callee(v->graph, node)->ports.count; p++)
        fault = check_binding(v, node, p);
    return fault;
}

/* A version from outside a loop would be consumed in every round. */
static const char *consume(const verifier *v, ir_value version, uint32_t region, uint32_t place) {
    if (v->consumers[ir_number(version)])
        return "a version is consumed twice";
    v->consumers[ir_number(version)] = place;
    return ir_get(v->graph, version)->region == region
               ? NULL
               : "a version enters a region without a carry";
}

static const char *check_consumption(const verifier *v, uint32_t n) {
    const ir_node *node = &v->graph->nodes.at[n];
    const char *fault = NULL;
    /* A carry that the loop never writes takes its first version over only if it has a result. */
    ir_value carry = node->op == IR_RESULT ? node->args[1] : ir_value_of(n);
    const ir_node *carried = ir_get(v->graph, carry);
    if (node->array && node->op == (carried->args[1] == carry ? IR_RESULT : IR_CARRY)) {
        const ir_region *loop = region_of(v, carried);
        fault = consume(v, carried->args[0], loop->parent, ir_number(loop->end));
        return fault ? fault : consume(v, carried->args[1], carried->region, ir_number(loop->end));
    }
    ir_access access;
    FOR_EACH_ACCESS (access, v->graph, node)
        if (access.is_write && access.version && !fault)
            fault = consume(v, access.version, node->region, n);
    return fault;
}

/* Only a call may read the version that it consumes. */
static const char *check_reads(const verifier *v, uint32_t n) {
    ir_access access;
    FOR_EACH_ACCESS (access, v->graph, &v->graph->nodes.at[n]) {
        uint32_t consumer = v->consumers[ir_number(access.version)];
        if (!access.is_write && consumer && consumer != n &&
            ir_lifted(v->graph, n, ir_get(v->graph, access.version)->region) >= consumer)
            return "a version is read after it is consumed";
    }
    return NULL;
}

/* ---- All of them ---- */

static const char *describe(const verifier *v, uint32_t n, const char *fault) {
    const char *op = ir_ops[v->graph->nodes.at[n].op].name;
    uint32_t name = ir_dump_names(v->memory, v->outline)[n];
    return name ? arena_printf(v->memory, "%%%u = %s: %s", name, op, fault)
                : arena_printf(v->memory, "%s: %s", op, fault);
}

const char *ir_verify(arena *memory, const ir_outline *outline) {
    /* Each may assume that all nodes have passed those before it. */
    static const char *(*const checks[])(const verifier *, uint32_t) = {
        check_operands, check_types,       check_place, check_carry,
        check_call,     check_consumption, check_reads, check_region};
    const ir_graph *graph = outline->graph;
    const verifier v = {memory, outline, graph, NEW(memory, uint32_t, graph->nodes.count)};
    for (size_t c = 0; c < COUNT_OF(checks); c++)
        for (uint32_t n = 1; n < graph->nodes.count; n++) {
            const char *fault = outline->live[n] ? checks[c](&v, n) : NULL;
            if (fault)
                return describe(&v, n, fault);
        }
    for (uint32_t f = 0; f < graph->functions.count; f++) {
        const char *fault = ir_verify(memory, graph->functions.at[f].body);
        if (fault)
            return arena_printf(memory, "in %s: %s", graph->functions.at[f].name, fault);
    }
    return NULL;
}
