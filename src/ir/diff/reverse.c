/* Reverse mode. After a copy of the graph, its nodes pass their adjoints to their operands, from
 * the last to the first. For y = a b that is
 *
 *     adjoint(a) += b adjoint(y),  adjoint(b) += a adjoint(y).
 *
 * The values that this needs, such as a and b, are at hand in straight code. A loop's body is
 * copied again for each round of the sweep, from what its tapes have saved. */
#include "ir/diff/reversal.h"
#include "ir/diff/rows.h"
#include "ir/passes/probes.h"
#include "ir/passes/unroll.h"

/* ---- The way there ---- */

static void copy_plainly(ir_copier *c, uint32_t n) {
    reversal *r = (reversal *)c;
    const ir_node *node = &c->from->nodes.at[n];
    if (r->with_effects || !ir_op_is(node->op, IR_EFFECT))
        copy_primal(&r->d, n);
    c->to->tag = (ir_tag){.joint = -1};
}

void copy_member(reversal *r, uint32_t n) {
    const ir_node *node = &r->d.from->nodes.at[n];
    if (node->op == IR_END)
        ir_copy_members(&r->d.copier, node->detail);
    if (node->op != IR_INDEX && node->op != IR_CARRY)
        copy_plainly(&r->d.copier, n);
}

static bool is_reversed_loop(const reversal *r, const ir_node *node) {
    return node->op == IR_END && r->has_work[node->detail] &&
           !ir_is_scan(&r->d.from->regions.at[node->detail]);
}

void prepare_members(reversal *r, uint32_t region, ir_value row) {
    derivation *d = &r->d;
    FOR_EACH_MEMBER (member, d->outline, region) {
        const ir_node *node = &d->from->nodes.at[*member];
        if (r->saved[*member].keeper)
            ir_set_copy(&d->copier, ir_value_of(*member), read_tape(r, *member, row));
        else if (is_reversed_loop(r, node))
            record_loop(r, node->detail);
        else
            copy_member(r, *member);
        if (r->is_kept[*member])
            r->snapshots[*member] = clone_array(d->to, copied(d, ir_value_of(*member)));
    }
}

/* ---- The way back ---- */

void add_to(reversal *r, ir_value value, uint32_t domain, ir_value term) {
    if (!is_active(&r->d, value))
        return;
    ir_value *sum = sum_for(r, value, domain);
    *sum = apply(r->d.to, IR_ADD, *sum, ir_negate_if(r->d.to, term, ir_is_negated(value)));
}

static void reverse_arithmetic(reversal *r, uint32_t n, ir_value adjoint) {
    derivation *d = &r->d;
    const ir_node *node = &d->from->nodes.at[n];
    for (unsigned i = 0; i < ir_ops[node->op].arity; i++) {
        if (!is_active(d, node->args[i]))
            continue;
        ir_value *sum = sum_for(r, node->args[i], node->domain);
        *sum =
            add_partial(d, n, i, ir_negate_if(d->to, adjoint, ir_is_negated(node->args[i])), *sum);
    }
}

void reverse_node(reversal *r, uint32_t n) {
    derivation *d = &r->d;
    const ir_node *node = &d->from->nodes.at[n];
    const ir_value *args = node->args;
    ir_value adjoint = settled_adjoint(r, n);
    switch (node->op) {
    case IR_STORE: add_to(r, args[1], 0, seed_of(r, node)); break;
    case IR_LOAD: reverse_load(r, node, adjoint); break;
    case IR_RESULT: add_to(r, args[1], 0, adjoint); break;
    case IR_PICK: reverse_pick(r, node, adjoint); break;
    case IR_TAKE: reverse_take(r, node, adjoint); break;
    case IR_READ:
        add_to_element(r, cell_of_array(r, args[0]), copied(d, args[1]), copied(d, args[2]),
                       adjoint);
        break;
    case IR_WRITE: /* what it overwrote has no effect from here on */
        add_to(r, args[3], 0,
               take_element(r, cell_of_array(r, args[0]), copied(d, args[1]), copied(d, args[2])));
        break;
    default:
        if (ir_ops[node->op].operand_types)
            reverse_arithmetic(r, n, adjoint);
    }
}

static void start_arrays(reversal *r, uint32_t region) {
    derivation *d = &r->d;
    FOR_EACH_MEMBER (member, d->outline, region) {
        const ir_node *node = &d->from->nodes.at[*member];
        if (r->is_kept[*member])
            ir_set_copy(&d->copier, ir_value_of(*member), r->snapshots[*member]);
        if (node->op != IR_ARRAY || !d->is_active_array[node->array])
            continue;
        const ir_array *old = &d->from->arrays.at[node->array];
        r->cells[cell_of_array(r, ir_value_of(*member))] =
            ir_new_array(d->to, (ir_array){old->type, old->rows, .columns = old->columns});
    }
}

void reverse_members(reversal *r, uint32_t region) {
    const ir_outline *outline = r->d.outline;
    start_arrays(r, region);
    for (uint32_t place = outline->first[region + 1]; place-- > outline->first[region];) {
        uint32_t n = outline->members[place];
        const ir_node *node = &r->d.from->nodes.at[n];
        if (is_reversed_loop(r, node))
            reverse_loop(r, node->detail);
        else if (node->op == IR_END && r->has_work[node->detail])
            reverse_scan(r, node->detail);
        else if (node->op == IR_CALL)
            reverse_call(r, n);
        else if (r->d.is_active[n])
            reverse_node(r, n);
    }
}

/* ---- The pass ---- */

static reversal reversal_new(arena *memory, const ir_outline *source, derivative_request request) {
    const ir_graph *from = source->graph;
    reversal r = {.d = derivation_new(memory, source, request), .with_effects = true};
    arena *scratch = r.d.scratch;
    r.d.copier.visit = copy_plainly;
    plan_ports(&r);
    r.cells = NEW(scratch, ir_value, r.first_cells[from->ports.count]);
    r.listed_for = NEW(scratch, uint32_t, r.first_cells[from->ports.count]);
    for (uint32_t n = 1; n < from->nodes.count; n++)
        r.cells[n] = zero_like(&r.d, ir_value_of(n));
    r.pending = NEW(scratch, pending_terms, from->nodes.count);
    r.has_work = find_regions_with_work(&r);
    r.tallies = NEW(scratch, ir_value, from->regions.count);
    r.saved = NEW(scratch, saved_value, from->nodes.count);
    r.is_kept = find_kept_versions(&r.d);
    r.snapshots = NEW(scratch, ir_value, from->nodes.count);
    return r;
}

static void drop_effects(reversal *r) {
    const ir_graph *from = r->d.from;
    ir_function *quiet = NEW(r->d.scratch, ir_function, from->functions.count);
    for (uint32_t f = 0; f < from->functions.count; f++) {
        quiet[f] = from->functions.at[f];
        quiet[f].body = ir_strip_probes(r->d.to->memory, quiet[f].body);
    }
    r->d.copier.functions = quiet;
    r->with_effects = false;
}

static const ir_outline *there_and_back(reversal *r) {
    if (r->d.request.is_for_call)
        drop_effects(r);
    prepare_members(r, 0, IR_NONE);
    if (r->with_effects)
        drop_effects(r);
    start_port_cells(r);
    reverse_members(r, 0);
    store_gradients(r, 0, number(r->d.to, 0));
    return ir_finish_copy(&r->d.copier);
}

bool ir_reverse_stays_rolled(const ir_outline *source, ir_selection ports) {
    const ir_graph *graph = source->graph;
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        bool scatters = node->op == IR_LOAD && node->domain && ports.inputs >> node->detail & 1;
        if (source->live[n] && (node->op == IR_INDEX || scatters))
            return false;
    }
    return true;
}

/* Only the finished derivative shows which tapes it reads. So it is made again until
 * their plans are final. */
const ir_outline *derive_reverse(arena *memory, const ir_outline *source,
                                 derivative_request request) {
    if (!ir_reverse_stays_rolled(source, request.ports))
        source = ir_unroll(memory, source);
    for (tape_plans plans = {0};;) {
        arena *attempt = arena_child(memory);
        reversal r = reversal_new(attempt, source, request);
        if (!plans.loops)
            plans = plan_tapes(memory, source, r.has_work);
        r.plans = &plans;
        const ir_outline *derivative = there_and_back(&r);
        if (!revise_tapes(memory, &plans, source, derivative))
            return derivative;
        arena_destroy(attempt);
    }
}
