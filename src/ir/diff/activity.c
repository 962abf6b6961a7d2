/* Which nodes take part in a derivative, and which of those must guard against NaN. */
#include "ir/diff/derivation.h"

#include "util/error.h"

static uint32_t source_count(const ir_graph *graph, const ir_node *node) {
    if (node->op == IR_CALL)
        return ir_callee(graph, node)->ports.count;
    return !ir_is_float(node->type) ? 0 : node->op == IR_RETURN ? 2 : ir_operand_count(graph, node);
}

/* A node from which a derivative flows into this one, or 0. It flows from all of a call's inputs to
 * the call, and from there to all that it returns. */
static uint32_t source_at(const ir_graph *graph, const ir_node *node, uint32_t position) {
    const ir_op_info *op = &ir_ops[node->op];
    if (node->op == IR_RETURN)
        return ir_number(
            position ? ir_binding_of(graph, ir_get(graph, node->args[0]), node->detail).source
                     : node->args[0]);
    bool is_call = node->op == IR_CALL;
    ir_value source =
        is_call ? ir_binding_of(graph, node, position).source : ir_operand(graph, node, position);
    bool is_inert = is_call ? ir_callee(graph, node)->ports.at[position].kind == CROCKET_OUTPUT
                            : position < op->arity && op->operand_kinds[position] == IR_INERT;
    return !is_inert && ir_is_float(ir_get(graph, source)->type) ? ir_number(source) : 0;
}

/* Spreads marks along the flow or against it, but not through a node that is `closed`, if that is
 * given. A carry's next value comes later than the carry, so one pass may not do. */
static void spread_marks(const derivation *d, bool *marks, bool is_backward, const bool *closed) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = 1; i < d->from->nodes.count; i++) {
            uint32_t n = is_backward ? d->from->nodes.count - i : i;
            const ir_node *node = &d->from->nodes.at[n];
            if (!d->outline->live[n] || (closed && closed[n]))
                continue;
            for (uint32_t k = 0; k < source_count(d->from, node); k++) {
                uint32_t source = source_at(d->from, node, k), cause = is_backward ? n : source,
                         effect = is_backward ? source : n;
                if (source && marks[cause] && !marks[effect])
                    has_changed = marks[effect] = true;
            }
        }
    }
}

/* What the chosen inputs reach, or what reaches the chosen outputs. */
static bool *reached_from_ports(const derivation *d, bool of_outputs) {
    bool *marks = NEW(d->scratch, bool, d->from->nodes.count);
    for (uint32_t n = 1; n < d->from->nodes.count; n++) {
        const ir_node *node = &d->from->nodes.at[n];
        marks[n] = d->outline->live[n] && ir_op_is(node->op, IR_NAMES_PORT) &&
                   is_chosen(d, node->detail) && (node->op == IR_STORE) == of_outputs;
    }
    spread_marks(d, marks, of_outputs, NULL);
    return marks;
}

/* ---- Guards. In select(x > 0, x * sqrt(x), 1) at x = -1, the product's adjoint is 0 but its other
 * factor is NaN. So a node that comes after a steep op, and reaches the outputs only through a
 * choice, must test its adjoint for 0. ---- */

bool is_steep(ir_op op) {
    return op == IR_DIVIDE || op == IR_ROOT || op == IR_RECIPROCAL || op == IR_RECIPROCAL_ROOT ||
           op == IR_ARCTANGENT || op == IR_EXP || op == IR_LOG;
}

static bool *after_steep_ops(const derivation *d, bool only_on_fields) {
    bool *marks = NEW(d->scratch, bool, d->from->nodes.count);
    for (uint32_t n = 1; n < d->from->nodes.count; n++) {
        const ir_node *node = &d->from->nodes.at[n];
        marks[n] = is_steep(node->op) && (node->domain || !only_on_fields);
        for (uint32_t k = 0; d->is_active[n] && k < source_count(d->from, node); k++)
            marks[n] |= marks[source_at(d->from, node, k)];
    }
    return marks;
}

/* To take only some items of a field is a choice too, if the others could fail by themselves. */
static bool *find_choices(const derivation *d) {
    const ir_graph *graph = d->from;
    const bool *may_fail = after_steep_ops(d, true);
    bool *is_choice = NEW(d->scratch, bool, graph->nodes.count);
    uint32_t *items_taken = NEW(d->scratch, uint32_t, graph->nodes.count);
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        uint32_t first = ir_number(node->args[0]);
        if (d->is_active[n] && node->op == IR_TAKE && !node->domain)
            is_choice[n] = may_fail[first] &&
                           ++items_taken[first] < ir_item_count(graph, &graph->nodes.at[first]);
        else
            is_choice[n] = node->op == IR_CHOOSE ||
                           (node->op == IR_PICK && graph->nodes.at[first].op != IR_ITEM);
    }
    return is_choice;
}

static bool *find_guarded(const derivation *d) {
    const ir_graph *graph = d->from;
    bool *is_guarded = after_steep_ops(d, false),
         *is_exposed = NEW(d->scratch, bool, graph->nodes.count);
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        is_exposed[n] =
            d->is_active[n] &&
            (node->op == IR_STORE || (node->op == IR_CARRY && !node->domain && !node->array));
    }
    spread_marks(d, is_exposed, true, find_choices(d));
    for (uint32_t n = 1; n < graph->nodes.count; n++)
        is_guarded[n] &= !is_exposed[n];
    return is_guarded;
}

/* ---- Activity ---- */

/* Whether the node is r - detach(r), or its negative. */
static bool is_attached_slope(const ir_graph *graph, const ir_node *node) {
    for (int i = 0; node->op == IR_ADD && i < 2; i++) {
        const ir_node *other = ir_get(graph, node->args[1 - i]);
        if (other->op == IR_DETACH &&
            ir_negate_if(graph, other->args[0], !ir_is_negated(node->args[1 - i])) == node->args[i])
            return true;
    }
    return false;
}

static void refuse_if_wrong(const derivation *d, const ir_node *active) {
    if (d->from->regions.at[active->region].is_race)
        raise_error(CROCKET_UNSUPPORTED,
                    "a race, such as the search of ik_solve, has no derivative");
    if (d->request.refuses_attached_slopes && is_attached_slope(d->from, active))
        raise_error(CROCKET_UNSUPPORTED,
                    "there is no second derivative of a result that a search finds and that gets "
                    "its slope from r - detach(r), as the solution of a QP and the distance of a "
                    "held box or cylinder do");
}

void find_activity(derivation *d) {
    const bool *matters = reached_from_ports(d, true);
    d->is_active = reached_from_ports(d, false);
    d->is_active_array = NEW(d->scratch, bool, d->from->arrays.count);
    for (uint32_t n = 1; n < d->from->nodes.count; n++) {
        const ir_node *node = &d->from->nodes.at[n];
        d->is_active[n] &= matters[n];
        d->is_active_array[node->array] |= node->array && d->is_active[n];
        if (d->is_active[n])
            refuse_if_wrong(d, node);
    }
    d->is_guarded = d->request.is_reverse ? find_guarded(d) : NULL;
}
