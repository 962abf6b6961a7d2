/* Forward mode: a copy of a graph in which each active value has its tangent beside it. An active
 * array has a second array of tangents, and a call goes to its function's derivative. */
#include "ir/diff/derivation.h"

typedef struct {
    derivation d;
    ir_value *tangents;               /* by node */
    const derived_function **callees; /* by node: for a call that has tangents */
} forward_pass;

static bool has_tangent(const derivation *d, ir_value value) {
    return is_active(d, value) || d->is_active_array[ir_get(d->from, value)->array];
}

static ir_value tangent_of(const ir_copier *c, ir_value value) {
    const forward_pass *f = (const forward_pass *)c;
    return has_tangent(&f->d, value)
               ? ir_negate_if(c->to, f->tangents[ir_number(value)], ir_is_negated(value))
               : zero_like(&f->d, value);
}

static ir_value arithmetic_tangent(const derivation *d, uint32_t n) {
    const ir_node *node = &d->from->nodes.at[n];
    ir_value sum = zero_like(d, ir_value_of(n));
    for (unsigned i = ir_ops[node->op].arity; i-- > 0;)
        if (is_active(d, node->args[i]))
            sum = add_partial(d, n, i, tangent_of(&d->copier, node->args[i]), sum);
    return sum;
}

/* Every op but the arithmetic ones is linear, so it serves for its own tangent. */
static ir_value new_tangent(derivation *d, uint32_t n) {
    const ir_node *node = &d->from->nodes.at[n];
    ir_copier *c = &d->copier;
    switch (node->op) {
    case IR_LOAD:
        return ir_load(d->to, d->places[node->detail].partner, copied(d, node->args[0]), 0);
    case IR_PORT: return ir_port(d->to, d->places[node->detail].partner);
    case IR_CARRY:
        return ir_is_idle_carry(c, ir_value_of(n))
                   ? tangent_of(c, node->args[0])
                   : ir_add_field_carry(d->to, tangent_of(c, node->args[0]),
                                        ir_copy_domain(c, node->domain));
    default:
        return ir_ops[node->op].operand_types ? arithmetic_tangent(d, n)
                                              : ir_rebuild(c, node, tangent_of);
    }
}

static void set_next_tangents(const derivation *d, const ir_region *region) {
    const ir_copier *c = &d->copier;
    FOR_EACH_CARRY (carry, region)
        if (ir_is_live(d->outline, *carry) && has_tangent(d, *carry) &&
            !ir_is_idle_carry(c, *carry))
            ir_set_next(d->to, tangent_of(c, *carry),
                        tangent_of(c, ir_get(d->from, *carry)->args[1]));
}

/* ---- Calls ---- */

static bool writes_active_array(const derivation *d, const ir_node *call) {
    ir_access access;
    FOR_EACH_ACCESS (access, d->from, call)
        if (access.is_write && has_tangent(d, access.version))
            return true;
    return false;
}

static void copy_call(forward_pass *f, uint32_t n) {
    derivation *d = &f->d;
    const ir_node *call = &d->from->nodes.at[n];
    const derived_function *callee = f->callees[n] = derivative_for(d, n);
    ir_binding bindings[CROCKET_MAX_PORTS];
    for (uint32_t p = 0; p < ir_callee(d->from, call)->ports.count; p++) {
        ir_binding old = ir_binding_of(d->from, call, p);
        port_places places = callee->places[p];
        bindings[places.own] = (ir_binding){copied(d, old.source), copied(d, old.row)};
        if (places.partner != NO_PORT)
            bindings[places.partner] =
                (ir_binding){tangent_of(&d->copier, old.source), copied(d, old.row)};
    }
    ir_copy_marks(&d->copier, call);
    ir_set_copy(&d->copier, ir_value_of(n),
                ir_call(d->to, ir_add_function(d->to, callee->function), bindings));
}

static void copy_return(forward_pass *f, uint32_t n) {
    derivation *d = &f->d;
    const ir_node *node = &d->from->nodes.at[n];
    port_places places = f->callees[ir_number(node->args[0])]->places[node->detail];
    ir_value call = copied(d, node->args[0]);
    ir_set_copy(&d->copier, ir_value_of(n), ir_return(d->to, call, places.own));
    if (places.partner != NO_PORT)
        f->tangents[n] = ir_return(d->to, call, places.partner);
}

/* ---- The pass ---- */

static void copy_with_tangent(ir_copier *c, uint32_t n) {
    forward_pass *f = (forward_pass *)c;
    derivation *d = &f->d;
    const ir_node *node = &d->from->nodes.at[n];
    if (node->op == IR_CALL && writes_active_array(d, node)) {
        copy_call(f, n);
        return;
    }
    if (node->op == IR_RETURN && f->callees[ir_number(node->args[0])]) {
        copy_return(f, n);
        return;
    }
    if (node->op == IR_END)
        set_next_tangents(d, &d->from->regions.at[node->detail]);
    copy_primal(d, n);
    if (node->op == IR_STORE && is_chosen(d, node->detail))
        ir_store(d->to, d->places[node->detail].partner, copied(d, node->args[0]),
                 tangent_of(c, node->args[1]));
    else if (has_tangent(d, ir_value_of(n)))
        f->tangents[n] = new_tangent(d, n);
}

const ir_outline *derive_forward(arena *memory, const ir_outline *source,
                                 derivative_request request) {
    forward_pass f = {.d = derivation_new(memory, source, request)};
    f.tangents = NEW(f.d.scratch, ir_value, source->graph->nodes.count);
    f.callees = NEW(f.d.scratch, const derived_function *, source->graph->nodes.count);
    f.d.copier.visit = copy_with_tangent;
    ir_copy_members(&f.d.copier, 0);
    return ir_finish_copy(&f.d.copier);
}
