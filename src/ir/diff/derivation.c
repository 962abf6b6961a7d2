/* The ports of a derivative, the nodes that take part in it, and the derivative of each op. */
#include "ir/diff/derivation.h"

#include "util/error.h"
#include "util/text.h"

#include <string.h>

/* A name that this prefix would give a second port, or null. */
static const char *taken_name(const derivation *d, uint64_t partnered, const char *prefix) {
    for (uint32_t p = 0; p < d->from->ports.count; p++) {
        const char *name = arena_printf(d->scratch, "%s_%s", prefix, d->from->ports.at[p].name);
        for (uint32_t other = 0; partnered >> p & 1 && other < d->from->ports.count; other++)
            if (strcmp(d->from->ports.at[other].name, name) == 0)
                return name;
    }
    return NULL;
}

static const char *free_prefix(const derivation *d, derivative_request request) {
    ir_selection ports = request.ports;
    const char *stem = request.is_reverse ? "grad" : "d";
    const char *prefix = stem, *taken;
    for (int order = 2; (taken = taken_name(d, ports.inputs | ports.outputs, prefix)); order++) {
        if (request.is_last)
            raise_error(CROCKET_BAD_USAGE,
                        "a derivative needs the name \"%.200s\", which a port already has", taken);
        prefix = arena_printf(d->scratch, "%s%d", stem, order);
    }
    return prefix;
}

static uint32_t add_partner(derivation *d, uint32_t p, const char *prefix, crocket_port_kind kind) {
    crocket_port_info port = d->from->ports.at[p];
    port.name = arena_printf(d->to->memory, "%s_%s", prefix, port.name);
    port.kind = kind;
    port.is_configuration = port.is_often_shared = false;
    port.typical = (crocket_samples){0};
    return PUSH(d->to->memory, d->to->ports, port);
}

static void add_ports(derivation *d, crocket_port_kind kind, uint64_t partnered,
                      const char *prefix) {
    for (uint32_t p = 0; p < d->from->ports.count; p++)
        if ((d->from->ports.at[p].kind == CROCKET_OUTPUT) == (kind == CROCKET_OUTPUT))
            d->ports[p] = PUSH(d->to->memory, d->to->ports, d->from->ports.at[p]);
    for (uint32_t p = 0; p < d->from->ports.count; p++)
        if (partnered >> p & 1)
            d->partners[p] = add_partner(d, p, prefix, kind);
    if (d->to->ports.count > CROCKET_MAX_PORTS)
        raise_error(CROCKET_BAD_USAGE,
                    "the derivative would have over %d ports; choose some with \"of\" and \"wrt\"",
                    CROCKET_MAX_PORTS);
}

/* One pass in the order of the nodes or against it. A carry's next value may need another. */
static bool spread_marks(const derivation *d, bool *marks, bool is_backward) {
    bool has_changed = false;
    for (uint32_t i = 1; i < d->from->nodes.count; i++) {
        uint32_t n = is_backward ? d->from->nodes.count - i : i;
        const ir_node *node = &d->from->nodes.at[n];
        for (uint32_t k = 0;
             d->outline->live[n] && ir_is_float(node->type) && k < ir_operand_count(d->from, node);
             k++) {
            uint32_t operand = ir_number(ir_operand(d->from, node, k)),
                     cause = is_backward ? n : operand, effect = n + operand - cause;
            if (marks[cause] && !marks[effect] && ir_is_float(d->from->nodes.at[operand].type))
                has_changed = marks[effect] = true;
        }
    }
    return has_changed;
}

static bool *reached_from(const derivation *d, ir_op access) {
    bool *marks = NEW(d->scratch, bool, d->from->nodes.count);
    for (uint32_t n = 1; n < d->from->nodes.count; n++)
        marks[n] = d->outline->live[n] && d->from->nodes.at[n].op == access &&
                   d->partners[d->from->nodes.at[n].detail];
    while (spread_marks(d, marks, access == IR_STORE))
        continue;
    return marks;
}

static bool is_steep(ir_op op) {
    return op == IR_DIVIDE || op == IR_ROOT || op == IR_RECIPROCAL || op == IR_RECIPROCAL_ROOT ||
           op == IR_ARCTANGENT;
}

/* Whether some of an operand may go unused. `items_taken` counts, by field, the takes so far. */
static bool is_choice(const ir_graph *graph, const ir_node *node, uint32_t *items_taken) {
    if (node->op == IR_TAKE && ir_is_constant(graph, node->args[1]))
        return ++items_taken[ir_number(node->args[0])] <
               ir_item_count(graph, ir_get(graph, node->args[0]));
    return node->op == IR_CHOOSE ||
           (node->op == IR_PICK && ir_get(graph, node->args[0])->op != IR_ITEM);
}

/* Those that come from a steep op, and reach the outputs only through a choice. */
static bool *find_guarded(const derivation *d) {
    const ir_graph *graph = d->from;
    bool *is_guarded = NEW(d->scratch, bool, graph->nodes.count),
         *is_exposed = NEW(d->scratch, bool, graph->nodes.count);
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        is_guarded[n] = is_steep(node->op);
        for (uint32_t k = 0; d->is_active[n] && k < ir_operand_count(graph, node); k++) {
            is_guarded[n] |= is_guarded[ir_number(ir_operand(graph, node, k))];
            is_exposed[ir_number(ir_operand(graph, node, k))] |=
                node->op == IR_CARRY || node->op == IR_STORE;
        }
    }
    uint32_t *items_taken = NEW(d->scratch, uint32_t, graph->nodes.count);
    for (uint32_t n = graph->nodes.count - 1; n > 0; n--) {
        const ir_node *node = &graph->nodes.at[n];
        is_guarded[n] &= !is_exposed[n];
        if (!is_exposed[n] || is_choice(graph, node, items_taken))
            continue;
        for (uint32_t k = 0; k < ir_operand_count(graph, node); k++)
            is_exposed[ir_number(ir_operand(graph, node, k))] = true;
    }
    return is_guarded;
}

derivation derivation_new(arena *memory, const ir_outline *source, derivative_request request) {
    ir_selection ports = request.ports;
    bool is_reverse = request.is_reverse;
    const ir_graph *from = source->graph;
    derivation d = {arena_child(memory), source, from, .to = ir_graph_like(memory, from)};
    for (uint32_t r = 0; r < from->regions.count; r++)
        if (from->regions.at[r].is_race && ir_is_live(source, from->regions.at[r].end))
            raise_error(CROCKET_UNSUPPORTED,
                        "a race, such as the search of ik_solve, has no derivative");
    const char *prefix = free_prefix(&d, request);
    add_ports(&d, CROCKET_INPUT, is_reverse ? ports.outputs : ports.inputs, prefix);
    add_ports(&d, CROCKET_OUTPUT, is_reverse ? ports.inputs : ports.outputs, prefix);
    for (uint32_t k = IR_JOINT_DOMAIN + 1; k < from->domains.count; k++)
        PUSH(memory, d.to->domains, from->domains.at[k]);

    d.is_active = reached_from(&d, IR_LOAD);
    const bool *matters = reached_from(&d, IR_STORE);
    for (uint32_t n = 1; n < from->nodes.count; n++)
        d.is_active[n] &= matters[n];
    d.is_guarded = is_reverse ? find_guarded(&d) : NULL;
    d.copies = NEW(d.scratch, ir_value, from->nodes.count);
    d.tangents = is_reverse ? NULL : NEW(d.scratch, ir_value, from->nodes.count);
    d.tallies = NEW(d.scratch, ir_value, from->regions.count);
    return d;
}

const ir_outline *derivation_finish(derivation *d) {
    arena_destroy(d->scratch);
    return ir_outline_of(d->to->memory, d->to);
}

ir_value copied(const derivation *d, ir_value value) {
    return value ? ir_negate_if(d->to, d->copies[ir_number(value)], ir_is_negated(value)) : IR_NONE;
}

ir_value zero_like(const derivation *d, ir_value value) {
    return ir_constant(d->to, ir_get(d->from, value)->type, 0);
}

static ir_value unless_zero(ir_graph *graph, ir_value test, ir_value value) {
    ir_value zero = ir_constant(graph, ir_get(graph, value)->type, 0);
    return ir_apply(graph, IR_CHOOSE, zero, value, apply(graph, IR_EQUAL, test, zero));
}

/* For y = op(a, b), whose slope may be infinite. The factors apply in turn, lest their product
 * overflow. */
static ir_value steep_partial(ir_graph *g, ir_op op, unsigned operand, const ir_value args[3],
                              ir_value y, ir_value x) {
    ir_value a = args[0], b = args[1], half = ir_constant(g, ir_get(g, y)->type, 0.5);
    switch (op) {
    case IR_DIVIDE:
        return apply(g, IR_DIVIDE, operand ? negative(g, apply(g, IR_MUL, x, y)) : x, b);
    case IR_ROOT: {
        /* At 0 the slope is huge but finite, so that the length of a zero vector gets 0, not NaN.
         */
        ir_value tiny = ir_constant(g, ir_get(g, y)->type, 0x1p-64),
                 is_zero = apply(g, IR_EQUAL, y, ir_constant(g, ir_get(g, y)->type, 0));
        return apply(g, IR_DIVIDE, apply(g, IR_MUL, x, half),
                     ir_apply(g, IR_CHOOSE, tiny, y, is_zero));
    }
    case IR_RECIPROCAL: return negative(g, apply(g, IR_MUL, apply(g, IR_MUL, x, y), y));
    case IR_RECIPROCAL_ROOT:
        return negative(g, apply(g, IR_MUL, apply(g, IR_MUL, apply(g, IR_MUL, x, y), y),
                                 apply(g, IR_MUL, y, half)));
    default: { /* atan2(a, b) */
        ir_value squared = ir_apply(g, IR_MAD, a, a, apply(g, IR_MUL, b, b));
        return unless_zero(
            g, squared,
            apply(g, IR_DIVIDE, apply(g, IR_MUL, x, operand ? negative(g, a) : b), squared));
    }
    }
}

/* Of a minimum or a maximum. A tie never drops a derivative: two operands that vary share it, and
 * one that meets a fixed bound keeps all of it. */
static ir_value winners_share(const derivation *d, uint32_t n, unsigned operand, ir_value factor) {
    ir_graph *g = d->to;
    const ir_node *node = &d->from->nodes.at[n];
    ir_value own = copied(d, node->args[operand]), other = node->args[1 - operand];
    if (d->is_active[ir_number(other)]) {
        ir_value half = apply(g, IR_MUL, factor, ir_constant(g, node->type, 0.5));
        factor = ir_apply(g, IR_CHOOSE, half, factor, apply(g, IR_EQUAL, own, copied(d, other)));
    }
    return ir_apply(g, IR_CHOOSE, factor, ir_constant(g, node->type, 0),
                    apply(g, IR_EQUAL, d->copies[n], own));
}

static ir_value add_unguarded(const derivation *d, uint32_t n, unsigned operand, ir_value factor,
                              ir_value sum) {
    ir_graph *g = d->to;
    const ir_node *node = &d->from->nodes.at[n];
    const ir_value args[] = {copied(d, node->args[0]), copied(d, node->args[1]),
                             copied(d, node->args[2])};
    ir_value y = d->copies[n], zero = ir_constant(g, ir_get(g, sum)->type, 0), term = factor;
    switch (node->op) {
    case IR_ADD: break;
    case IR_MUL:
    case IR_MAD:
        if (operand < 2)
            return ir_apply(g, IR_MAD, args[1 - operand], factor, sum);
        break;
    case IR_SINE: return ir_apply(g, IR_MAD, apply(g, IR_COSINE, args[0], IR_NONE), factor, sum);
    case IR_COSINE:
        return ir_apply(g, IR_MAD, apply(g, IR_SINE, args[0], IR_NONE), negative(g, factor), sum);
    case IR_MAGNITUDE:
        term =
            ir_apply(g, IR_CHOOSE, negative(g, factor), factor, apply(g, IR_LESS, args[0], zero));
        break;
    case IR_MINIMUM:
    case IR_MAXIMUM: term = winners_share(d, n, operand, factor); break;
    case IR_CHOOSE: term = ir_apply(g, IR_CHOOSE, factor, zero, args[2] ^ operand); break;
    case IR_CAST: term = ir_cast(g, factor, ir_get(g, sum)->type); break;
    default: term = steep_partial(g, node->op, operand, args, y, factor);
    }
    return apply(g, IR_ADD, sum, term);
}

/* A factor of zero gives nothing, however steep the slope, or if it is that of a NaN. */
ir_value add_partial(const derivation *d, uint32_t node, unsigned operand, ir_value factor,
                     ir_value sum) {
    ir_op op = d->from->nodes.at[node].op;
    bool multiplies = op == IR_MUL || op == IR_MAD || op == IR_SINE || op == IR_COSINE;
    if (!is_steep(op) && !(multiplies && d->is_guarded && d->is_guarded[node]))
        return add_unguarded(d, node, operand, factor, sum);
    ir_value zero = ir_constant(d->to, ir_get(d->to, sum)->type, 0);
    return apply(d->to, IR_ADD, sum,
                 unless_zero(d->to, factor, add_unguarded(d, node, operand, factor, zero)));
}
