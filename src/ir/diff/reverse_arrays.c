/* An active array has an array of adjoints, which the sweep changes in place. A read adds to one of
 * its elements, a write takes one out, and a call does both to whole rows. */
#include "ir/diff/reversal.h"
#include "ir/diff/rows.h"

/* To go back through a loop or a call is to run it again, so it reads its arrays again. */
bool *find_kept_versions(const derivation *d) {
    const ir_graph *graph = d->from;
    bool *is_reread = NEW(d->scratch, bool, graph->nodes.count),
         *is_consumed = NEW(d->scratch, bool, graph->nodes.count);
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (!d->outline->live[n])
            continue;
        if (node->op == IR_CARRY && node->array)
            is_reread[ir_number(node->args[0])] = is_consumed[ir_number(node->args[0])] = true;
        ir_access access;
        FOR_EACH_ACCESS (access, graph, node) {
            uint32_t version = ir_number(access.version);
            if (access.is_write)
                is_consumed[version] = true;
            else if (node->op == IR_CALL || node->region != graph->nodes.at[version].region)
                is_reread[version] = true;
        }
    }
    for (uint32_t n = 1; n < graph->nodes.count; n++)
        is_reread[n] &= is_consumed[n];
    return is_reread;
}

void add_to_element(reversal *r, uint32_t cell, ir_value row, ir_value column, ir_value term) {
    ir_graph *to = r->d.to;
    ir_value sum = apply(to, IR_ADD, ir_read(to, r->cells[cell], row, column), term);
    r->cells[cell] = ir_write(to, r->cells[cell], row, column, sum);
}

ir_value take_element(reversal *r, uint32_t cell, ir_value row, ir_value column) {
    ir_graph *to = r->d.to;
    ir_value element = ir_read(to, r->cells[cell], row, column);
    r->cells[cell] =
        ir_write(to, r->cells[cell], row, column, ir_constant(to, ir_get(to, element)->type, 0));
    return element;
}

/* ---- Calls ---- */

/* The rows of adjoints that go with one port of a call. */
typedef struct {
    uint32_t cell, count;
    ir_value first;
} adjoint_rows;

static adjoint_rows rows_for(reversal *r, const ir_node *call, uint32_t port) {
    const ir_graph *from = r->d.from;
    ir_binding old = ir_binding_of(from, call, port);
    uint32_t width = (uint32_t)ir_callee(from, call)->ports.at[port].width;
    if (!old.row)
        return (adjoint_rows){r->first_cells[ir_get(from, old.source)->detail], width,
                              number(r->d.to, 0)};
    return (adjoint_rows){cell_of_array(r, old.source),
                          width / ir_array_of(from, old.source)->columns, copied(&r->d, old.row)};
}

static ir_binding binding_of(const reversal *r, adjoint_rows rows) {
    return (ir_binding){r->cells[rows.cell], rows.first};
}

static ir_binding room_for(reversal *r, adjoint_rows rows) {
    const ir_array *like = ir_array_of(r->d.to, r->cells[rows.cell]);
    ir_value room = ir_new_array(
        r->d.to, (ir_array){like->type, rows.count, like->columns, .is_written_first = true});
    return (ir_binding){room, number(r->d.to, 0)};
}

static ir_value call_derivative(reversal *r, const ir_node *call, const derived_function *callee) {
    derivation *d = &r->d;
    ir_binding bindings[CROCKET_MAX_PORTS];
    for (uint32_t p = 0; p < ir_callee(d->from, call)->ports.count; p++) {
        ir_binding old = ir_binding_of(d->from, call, p);
        port_places places = callee->places[p];
        if (places.own != NO_PORT)
            bindings[places.own] = (ir_binding){copied(d, old.source), copied(d, old.row)};
        if (places.partner == NO_PORT)
            continue;
        adjoint_rows rows = rows_for(r, call, p);
        bindings[places.partner] = places.own == NO_PORT ? binding_of(r, rows) : room_for(r, rows);
        if (places.rest != NO_PORT)
            bindings[places.rest] = room_for(r, rows);
    }
    return ir_call(d->to, ir_add_function(d->to, callee->function), bindings);
}

static bool overwrites_active_version(const derivation *d, const ir_node *call) {
    ir_access access;
    FOR_EACH_ACCESS (access, d->from, call)
        if (access.is_write && is_active(d, access.version))
            return true;
    return false;
}

void reverse_call(reversal *r, uint32_t n) {
    derivation *d = &r->d;
    const ir_node *call = &d->from->nodes.at[n];
    if (!d->is_active[n] && !overwrites_active_version(d, call))
        return;
    const derived_function *callee = derivative_for(d, n);
    uint32_t count = ir_callee(d->from, call)->ports.count;
    ir_value done = call_derivative(r, call, callee), found[CROCKET_MAX_PORTS] = {0};
    for (uint32_t p = 0; p < count; p++) {
        port_places places = callee->places[p];
        uint32_t port = places.own == NO_PORT ? places.rest : places.partner;
        found[p] = port == NO_PORT ? IR_NONE : ir_return(d->to, done, port);
    }

    /* An input's rows gain its gradient. An output's keep only what the call did not overwrite. */
    for (uint32_t p = 0; p < count; p++) {
        port_places places = callee->places[p];
        if (places.partner == NO_PORT || !is_active(d, ir_binding_of(d->from, call, p).source))
            continue;
        adjoint_rows rows = rows_for(r, call, p);
        r->cells[rows.cell] = (places.own == NO_PORT ? copy_rows : add_rows)(
            d->to, binding_of(r, rows), (ir_binding){found[p], number(d->to, 0)}, rows.count);
    }
}
