/* Reverse mode. After a copy of the graph, its nodes pass their adjoints to their operands, from
 * the last to the first. A loop becomes one that replays its rounds backward, and a map one that
 * replays only the round that won. */
#include "ir/diff/replay.h"
#include "ir/diff/reversal.h"
#include "ir/passes/unroll.h"
#include "util/error.h"

/* Past this, adding to an element that is chosen at run time is too dear. */
enum { WIDEST_SCATTER = 4096 };

typedef VECTOR(uint32_t) cell_list;

static uint32_t cells_of(const reversal *r, uint32_t port) {
    return r->first_cells[port + 1] - r->first_cells[port];
}

static bool covers_port(const ir_graph *graph, port_access access, size_t width) {
    const ir_region *loop = &graph->regions.at[access.loop];
    return ir_has_fixed_rounds(graph, loop) &&
           (size_t)ir_constant_cell(graph, loop->count, CROCKET_F64).u32 * access.row_width ==
               width;
}

static uint32_t plan_port(reversal *r, uint32_t p) {
    const crocket_port_info *port = &r->d.from->ports.at[p];
    port_access *access = &r->accesses[p];
    *access = access_to(r->d.scratch, r->d.outline, p);
    if (port->kind == CROCKET_OUTPUT && access->kind == ANYWHERE)
        raise_error(CROCKET_UNSUPPORTED,
                    "reverse mode needs each element of \"%s\" to be stored once: at a fixed "
                    "index, or in row k by round k of one outermost loop",
                    port->name);
    if (port->kind == CROCKET_OUTPUT)
        return 0;
    if (access->kind == ROW_BY_ROW && covers_port(r->d.from, *access, port->width))
        return access->row_width;
    *access = (port_access){.kind = access->kind == AT_FIXED_PLACES ? AT_FIXED_PLACES : ANYWHERE};
    if (access->kind == ANYWHERE && port->width > WIDEST_SCATTER)
        raise_error(CROCKET_UNSUPPORTED,
                    "reverse mode needs \"%s\" to be read row by row in one outermost loop, or to "
                    "have at most %d elements",
                    port->name, WIDEST_SCATTER);
    return (uint32_t)port->width;
}

static void add_to_cell(reversal *r, uint32_t cell, ir_value term) {
    r->cells[cell] = apply(r->d.to, IR_ADD, r->cells[cell], term);
}

void add_to(reversal *r, ir_value value, uint32_t domain, ir_value term) {
    if (!is_active(r, value))
        return;
    ir_value *sum = sum_for(r, value, domain);
    *sum = apply(r->d.to, IR_ADD, *sum, ir_negate_if(r->d.to, term, ir_is_negated(value)));
}

static ir_value if_chosen(ir_graph *to, ir_op test, uint32_t place, ir_value index,
                          ir_value adjoint) {
    ir_value holds = apply(to, test, number(to, place), index);
    return ir_apply(to, IR_CHOOSE, adjoint, ir_constant(to, ir_get(to, adjoint)->type, 0), holds);
}

static void reverse_load(reversal *r, const ir_node *load, ir_value adjoint) {
    uint32_t first = r->first_cells[load->detail];
    if (r->accesses[load->detail].kind != ANYWHERE) {
        add_to_cell(r, first + column_of(r->d.from, load), adjoint);
        return;
    }
    for (uint32_t e = 0; e < cells_of(r, load->detail); e++)
        add_to_cell(r, first + e,
                    if_chosen(r->d.to, IR_EQUAL, e, copied(&r->d, load->args[0]), adjoint));
}

void reverse_node(reversal *r, uint32_t n) {
    derivation *d = &r->d;
    const ir_node *node = &d->from->nodes.at[n];
    ir_value adjoint = settled_adjoint(r, n);
    if (node->op == IR_STORE) {
        add_to(r, node->args[1], 0,
               ir_load(d->to, d->partners[node->detail], copied(d, node->args[0]), 0));
    } else if (node->op == IR_LOAD) {
        reverse_load(r, node, adjoint);
    } else if (node->op == IR_RESULT) {
        add_to(r, node->args[1], 0, adjoint);
    } else if (node->op == IR_PICK) {
        reverse_pick(r, node, adjoint);
    } else if (node->op == IR_TAKE) {
        reverse_take(r, node, adjoint);
    } else if (node->op != IR_CARRY) {
        for (unsigned i = 0; i < ir_ops[node->op].arity; i++) {
            if (!is_active(r, node->args[i]))
                continue;
            ir_value *sum = sum_for(r, node->args[i], node->domain);
            *sum = add_partial(d, n, i, ir_negate_if(d->to, adjoint, ir_is_negated(node->args[i])),
                               *sum);
        }
    }
}

static void list_cell(reversal *r, uint32_t cell, cell_list *list) {
    if (r->listed_for[cell] != r->listings)
        PUSH(r->d.scratch, *list, cell);
    r->listed_for[cell] = r->listings;
}

/* The cells outside a loop of this depth to which a region inside it adds. */
static void list_outer_cells(reversal *r, uint32_t region, uint32_t depth, cell_list *list) {
    const ir_graph *from = r->d.from;
    FOR_EACH_MEMBER (member, r->d.outline, region) {
        const ir_node *node = &from->nodes.at[*member];
        if (node->op == IR_END)
            list_outer_cells(r, node->detail, depth, list);
        if (!r->d.is_active[*member])
            continue;
        for (uint32_t e = 0; node->op == IR_LOAD && r->accesses[node->detail].kind == ANYWHERE &&
                             e < cells_of(r, node->detail);
             e++)
            list_cell(r, r->first_cells[node->detail] + e, list);
        for (uint32_t i = 0; i < ir_operand_count(from, node); i++) {
            ir_value operand = ir_operand(from, node, i);
            if (is_active(r, operand) &&
                from->regions.at[ir_get(from, operand)->region].depth < depth)
                list_cell(r, ir_number(operand), list);
        }
    }
}

static bool has_row_cells(const reversal *r, uint32_t loop) {
    bool has_any = false;
    for (uint32_t p = 0; p < r->d.from->ports.count; p++)
        has_any |= r->accesses[p].loop == loop && cells_of(r, p);
    return has_any;
}

/* Those of the inputs that this loop reads row by row, or at 0 those of all the others. */
static void store_gradients(reversal *r, uint32_t loop, ir_value round) {
    ir_graph *to = r->d.to;
    for (uint32_t p = 0; p < r->d.from->ports.count; p++)
        for (uint32_t e = 0; r->accesses[p].loop == loop && e < cells_of(r, p); e++)
            ir_store(to, r->d.partners[p],
                     ir_apply(to, IR_MAD, round, number(to, cells_of(r, p)), number(to, e)),
                     r->cells[r->first_cells[p] + e]);
}

static void reverse_members(reversal *r, uint32_t region);

/* Opens the loop that goes backward, and copies the body for its round. */
static void open_replay(derivation *d, uint32_t region) {
    const ir_region *loop = &d->from->regions.at[region];
    ir_graph *to = d->to;
    ir_value tally = d->tallies[region];
    if (loop->kind == IR_LOOP) {
        ir_value rounds = ir_stops_early(d->from, loop) ? tally : copied(d, loop->count);
        restore_round(d, region, rounds, ir_open_loop(to, IR_LOOP, rounds));
    } else {
        ir_value has_winner = apply(to, IR_LESS, tally, number(to, UINT32_MAX));
        d->copies[ir_number(loop->index)] = apply(
            to, IR_ADD, tally, ir_open_loop(to, IR_LOOP, ir_cast(to, has_winner, CROCKET_U32)));
        for (const ir_value *c = loop->carries.at; c < loop->carries.at + loop->carries.count; c++)
            if (ir_is_live(d->outline, *c))
                d->copies[ir_number(*c)] = copied(d, ir_get(d->from, *c)->args[0]);
    }
    copy_members(d, region, false);
}

/* The cells of a loop's carries come in with the adjoints of its results, and leave with those of
 * its first values. */
static void reverse_loop(reversal *r, uint32_t region) {
    derivation *d = &r->d;
    const ir_region *loop = &d->from->regions.at[region];
    cell_list carried = {0};
    r->listings++;
    for (uint32_t c = 0; c < loop->carries.count; c++)
        if (is_active(r, loop->carries.at[c]))
            list_cell(r, ir_number(loop->carries.at[c]), &carried);
    uint32_t own_count = carried.count;
    list_outer_cells(r, region, loop->depth, &carried);

    if (!carried.count && !has_row_cells(r, region))
        return;

    open_replay(d, region);
    ir_value *carries = NEW(d->scratch, ir_value, carried.count);
    for (uint32_t i = 0; i < carried.count; i++)
        r->cells[carried.at[i]] = carries[i] = ir_add_carry(d->to, r->cells[carried.at[i]]);
    FOR_EACH_MEMBER (member, d->outline, region)
        r->cells[*member] = zero_like(d, ir_value_of(*member));
    for (uint32_t i = 0; i < own_count; i++)
        add_to(r, d->from->nodes.at[carried.at[i]].args[1], 0, carries[i]);
    reverse_members(r, region);
    store_gradients(r, region, copied(d, loop->index));

    for (uint32_t i = 0; i < carried.count; i++)
        ir_set_next(d->to, carries[i], r->cells[carried.at[i]]);
    ir_close_region(d->to, ir_constant(d->to, CROCKET_BOOL, false));
    for (uint32_t i = 0; i < carried.count; i++)
        r->cells[carried.at[i]] = ir_result(d->to, carries[i]);
    for (uint32_t i = 0; i < own_count; i++) {
        ir_value carry = ir_value_of(carried.at[i]);
        add_to(r, ir_get(d->from, carry)->args[0], 0, r->cells[carried.at[i]]);
        r->cells[carried.at[i]] = zero_like(d, carry);
    }
}

static void reverse_members(reversal *r, uint32_t region) {
    const ir_outline *outline = r->d.outline;
    for (uint32_t place = outline->first[region + 1]; place-- > outline->first[region];) {
        uint32_t n = outline->members[place];
        const ir_node *node = &r->d.from->nodes.at[n];
        if (node->op == IR_END && ir_is_scan(&r->d.from->regions.at[node->detail]))
            reverse_scan(r, node->detail);
        else if (node->op == IR_END)
            reverse_loop(r, node->detail);
        else if (r->d.is_active[n])
            reverse_node(r, n);
    }
}

/* Going back through a loop, or scattering to a port, has no form for lanes on items. */
static bool can_stay_rolled(const ir_outline *source, ir_selection ports) {
    const ir_graph *graph = source->graph;
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (source->live[n] && (node->op == IR_INDEX || (node->op == IR_LOAD && node->domain &&
                                                         ports.inputs >> node->detail & 1)))
            return false;
    }
    return true;
}

const ir_outline *derive_reverse(arena *memory, const ir_outline *source,
                                 derivative_request request) {
    if (!can_stay_rolled(source, request.ports))
        source = ir_unroll(memory, source);
    const ir_graph *from = source->graph;
    reversal r = {derivation_new(memory, source, request), .first_cells = {from->nodes.count}};
    for (uint32_t p = 0; p < from->ports.count; p++)
        r.first_cells[p + 1] = r.first_cells[p] + (r.d.partners[p] ? plan_port(&r, p) : 0);
    r.cells = NEW(r.d.scratch, ir_value, r.first_cells[from->ports.count]);
    r.pending = NEW(r.d.scratch, pending_terms, from->nodes.count);
    r.listed_for = NEW(r.d.scratch, uint32_t, r.first_cells[from->ports.count]);
    for (uint32_t n = 1; n < from->nodes.count; n++)
        r.cells[n] = zero_like(&r.d, ir_value_of(n));
    for (uint32_t p = 0; p < from->ports.count; p++)
        for (uint32_t e = 0; e < cells_of(&r, p); e++)
            r.cells[r.first_cells[p] + e] = ir_constant(r.d.to, from->ports.at[p].type, 0);

    copy_members(&r.d, 0, true);
    reverse_members(&r, 0);
    store_gradients(&r, 0, number(r.d.to, 0));
    return derivation_finish(&r.d);
}
