/* The ports of a derivative, and the derivatives of the functions that it calls. */
#include "ir/diff/derivation.h"

#include "ir/diff/port_access.h"
#include "ir/passes/canonical.h"
#include "util/error.h"
#include "util/text.h"

#include <string.h>

/* ---- Ports ---- */

static uint32_t place_ports(const ir_graph *source, derivative_request request,
                            port_places *places) {
    uint64_t seeded = request.is_reverse ? request.ports.outputs : request.ports.inputs,
             found = request.is_reverse ? request.ports.inputs : request.ports.outputs;
    uint32_t count = source->ports.count, next = 0;
    for (uint32_t p = 0; p < count; p++)
        places[p] = (port_places){source->ports.at[p].kind == CROCKET_OUTPUT ? NO_PORT : next++,
                                  NO_PORT, NO_PORT};
    for (uint32_t p = 0; p < count; p++)
        if (seeded >> p & 1)
            places[p].partner = next++;
    for (uint32_t p = 0; p < count; p++)
        if (places[p].own == NO_PORT && !request.is_for_call)
            places[p].own = next++;
    for (uint32_t p = 0; p < count; p++) {
        if (found >> p & 1)
            places[p].partner = next++;
        if (request.partly_stored >> p & 1)
            places[p].rest = next++;
    }
    if (next > CROCKET_MAX_PORTS)
        raise_error(CROCKET_BAD_USAGE,
                    "the derivative would have over %d ports; choose some with \"of\" and \"wrt\"",
                    CROCKET_MAX_PORTS);
    return next;
}

/* A name that this prefix would give a second port, or null. */
static const char *taken_name(const derivation *d, const char *prefix) {
    for (uint32_t p = 0; p < d->from->ports.count; p++) {
        const char *name = arena_printf(d->scratch, "%s_%s", prefix, d->from->ports.at[p].name);
        for (uint32_t other = 0; is_chosen(d, p) && other < d->from->ports.count; other++)
            if (strcmp(d->from->ports.at[other].name, name) == 0)
                return name;
    }
    return NULL;
}

static const char *numbered(const derivation *d, const char *stem, unsigned order) {
    return order > 1 ? arena_printf(d->scratch, "%s%u", stem, order) : stem;
}

static const char *free_prefix(const derivation *d, const char *stem) {
    unsigned order = 1;
    while (taken_name(d, numbered(d, stem, order)))
        order++;
    return numbered(d, stem, order);
}

static const char *partners_prefix(const derivation *d) {
    const char *stem = d->request.is_reverse ? "grad" : "d";
    if (!d->request.order)
        return free_prefix(d, stem);
    const char *prefix = numbered(d, stem, d->request.order), *taken = taken_name(d, prefix);
    if (taken)
        raise_error(CROCKET_BAD_USAGE,
                    "a derivative needs the name \"%.200s\", which a port already has", taken);
    return prefix;
}

static crocket_port_info partner_of(const derivation *d, crocket_port_info port, const char *prefix,
                                    bool is_output) {
    if (port.kind == CROCKET_TABLE)
        raise_error(CROCKET_UNSUPPORTED, "there is no derivative by the table \"%.200s\"",
                    port.name);
    port.name = arena_printf(d->to->memory, "%s_%s", prefix, port.name);
    port.kind = is_output ? CROCKET_OUTPUT : CROCKET_INPUT;
    port.role = CROCKET_ROLE_NONE;
    port.is_configuration = port.is_often_shared = false;
    port.typical = (crocket_samples){0};
    return port;
}

static void add_ports(derivation *d) {
    derivative_request request = d->request;
    for (uint32_t p = place_ports(d->from, request, d->places); p > 0; p--)
        PUSH(d->to->memory, d->to->ports, (crocket_port_info){0});
    const char *prefix = partners_prefix(d), *rest = free_prefix(d, "rest");
    for (uint32_t p = 0; p < d->from->ports.count; p++) {
        crocket_port_info port = d->from->ports.at[p], *ports = d->to->ports.at;
        port_places places = d->places[p];
        d->copier.ports[p] = places.own;
        if (places.own != NO_PORT)
            ports[places.own] = port;
        if (places.partner != NO_PORT)
            ports[places.partner] =
                partner_of(d, port, prefix, (port.kind == CROCKET_OUTPUT) != request.is_reverse);
        if (places.rest != NO_PORT)
            ports[places.rest] = partner_of(d, port, rest, true);
    }
}

static void spend_order(ir_derivative_limit *limit) {
    if (limit->reason && limit->orders-- == 0)
        raise_error(CROCKET_UNSUPPORTED, "%s", limit->reason);
}

derivation derivation_new(arena *memory, const ir_outline *source, derivative_request request) {
    arena *scratch = arena_child(memory);
    ir_graph *to = ir_graph_like(memory, source->graph);
    if (request.ports.inputs)
        spend_order(&to->derivative_limit);
    derivation d = {
        ir_copier_new(scratch, source, to), scratch, source, source->graph, to, .request = request};
    add_ports(&d);
    find_activity(&d);
    return d;
}

/* Without its DETACH, x - detach(x) is zero, and so is a sum of such terms over a tree. */
static void fold_sums_of_zeros(derivation *d, uint32_t scan) {
    FOR_EACH_MEMBER (member, d->outline, scan) {
        ir_value own = ir_value_of(*member), copy = ir_unsigned(copied(d, own));
        const ir_node *carry = ir_get(d->to, copy);
        if (carry->op == IR_CARRY && ir_unsigned(carry->args[1]) == copy &&
            ir_equals(d->to, carry->args[0], 0) && ir_is_float(carry->type))
            ir_set_copy(&d->copier, own, zero_like(d, own));
    }
}

void copy_primal(derivation *d, uint32_t node) {
    const ir_node *old = &d->from->nodes.at[node];
    if (old->op == IR_DETACH && d->request.is_last)
        ir_set_copy(&d->copier, ir_value_of(node), copied(d, old->args[0]));
    else
        ir_copy_node(&d->copier, node);
    if (old->op == IR_END && ir_is_scan(&d->from->regions.at[old->detail]))
        fold_sums_of_zeros(d, old->detail);
}

/* ---- Functions ---- */

static derivative_request request_for(const derivation *d, uint32_t n) {
    const ir_node *call = &d->from->nodes.at[n];
    const ir_outline *callee = d->from->functions.at[call->function].body;
    derivative_request request = {.is_reverse = d->request.is_reverse,
                                  .is_last = d->request.is_last,
                                  .refuses_attached_slopes = d->request.refuses_attached_slopes,
                                  .is_for_call = d->request.is_reverse};
    for (uint32_t p = 0; p < callee->graph->ports.count; p++) {
        ir_value source = ir_binding_of(d->from, call, p).source;
        if (callee->graph->ports.at[p].kind != CROCKET_OUTPUT) {
            request.ports.inputs |= (uint64_t)(d->is_active[n] && is_active(d, source)) << p;
        } else if (d->is_active_array[ir_get(d->from, source)->array]) {
            request.ports.outputs |= 1ULL << p;
            if (request.is_reverse && is_active(d, source) &&
                !access_to(d->scratch, callee, p).covers_port)
                request.partly_stored |= 1ULL << p;
        }
    }
    return request;
}

const derived_function *derivative_for(derivation *d, uint32_t call) {
    uint32_t source = d->from->nodes.at[call].function;
    derivative_request request = request_for(d, call);
    for (uint32_t f = 0; f < d->functions.count; f++) {
        const derived_function *known = d->functions.at[f];
        if (known->source == source && known->request.ports.inputs == request.ports.inputs &&
            known->request.ports.outputs == request.ports.outputs &&
            known->request.partly_stored == request.partly_stored)
            return known;
    }
    arena *memory = d->to->memory;
    ir_function old = d->from->functions.at[source];
    derived_function *made = NEW(d->scratch, derived_function, 1);
    *made = (derived_function){source, .request = request};
    made->function =
        (ir_function){arena_printf(memory, "%s_%s", old.name, request.is_reverse ? "vjp" : "jvp"),
                      .body = ir_canonical(memory, derive(memory, old.body, request))};
    place_ports(old.body->graph, request, made->places);
    PUSH(d->scratch, d->functions, made);
    return made;
}
