/* Where the adjoints of the ports live. That goes by how each port is accessed:
 *
 *     access           an input has                          an output has
 *     at fixed places  a cell for each element               no cell; its seeds are loaded
 *     row by row       a cell for each element of one row    likewise
 *     anywhere         one cell, with an array of adjoints   one cell, with an array of its seeds
 */
#include "ir/diff/reversal.h"
#include "ir/diff/rows.h"

enum { WIDEST_LOCAL_PORT = 4096 };

static uint32_t cell_count(const reversal *r, uint32_t port) {
    return r->first_cells[port + 1] - r->first_cells[port];
}

static bool is_output(const reversal *r, uint32_t port) {
    return r->d.from->ports.at[port].kind == CROCKET_OUTPUT;
}

static uint32_t plan_port(reversal *r, uint32_t p) {
    port_access *access = &r->accesses[p];
    *access = access_to(r->d.scratch, r->d.outline, p);
    if (is_output(r, p) ? r->d.places[p].rest != NO_PORT : !access->covers_port)
        *access = (port_access){.kind = ANYWHERE};
    if (access->kind == ANYWHERE)
        return 1;
    if (is_output(r, p))
        *access = (port_access){.kind = AT_FIXED_PLACES};
    return is_output(r, p) ? 0
           : access->loop  ? access->row_width
                           : (uint32_t)r->d.from->ports.at[p].width;
}

void plan_ports(reversal *r) {
    const ir_graph *from = r->d.from;
    r->first_cells[0] = from->nodes.count + from->arrays.count;
    for (uint32_t p = 0; p < from->ports.count; p++)
        r->first_cells[p + 1] = r->first_cells[p] + (is_chosen(&r->d, p) ? plan_port(r, p) : 0);

    /* Even a constant takes the seed away from what it overwrites. */
    for (uint32_t n = 1; n < from->nodes.count; n++)
        if (from->nodes.at[n].op == IR_STORE &&
            r->accesses[from->nodes.at[n].detail].kind == ANYWHERE)
            r->d.is_active[n] = true;
}

void start_port_cells(reversal *r) {
    ir_graph *to = r->d.to;
    for (uint32_t p = 0; p < r->d.from->ports.count; p++) {
        const crocket_port_info *port = &r->d.from->ports.at[p];
        ir_value *cells = r->cells + r->first_cells[p];
        for (uint32_t e = 0; e < cell_count(r, p); e++)
            cells[e] = ir_constant(to, port->type, 0);
        if (r->accesses[p].kind != ANYWHERE)
            continue;
        *cells = ir_new_array(
            to, (ir_array){port->type, (uint32_t)port->width, .columns = 1,
                           .is_local = needs_no_scratch(r) && port->width <= WIDEST_LOCAL_PORT,
                           .is_written_first = is_output(r, p)});
        if (is_output(r, p))
            *cells = load_port(to, r->d.places[p].partner, *cells);
    }
}

void reverse_load(reversal *r, const ir_node *load, ir_value adjoint) {
    ir_graph *to = r->d.to;
    uint32_t cell = r->first_cells[load->detail];
    if (r->accesses[load->detail].kind == ANYWHERE) {
        add_to_element(r, cell, copied(&r->d, load->args[0]), number(to, 0), adjoint);
        return;
    }
    cell += column_of(r->d.from, load);
    r->cells[cell] = apply(to, IR_ADD, r->cells[cell], adjoint);
}

ir_value seed_of(reversal *r, const ir_node *store) {
    ir_value index = copied(&r->d, store->args[0]);
    return r->accesses[store->detail].kind == ANYWHERE
               ? take_element(r, r->first_cells[store->detail], index, number(r->d.to, 0))
               : fetched_ahead(r, ir_load(r->d.to, r->d.places[store->detail].partner, index, 0));
}

void store_gradients(reversal *r, uint32_t loop, ir_value round) {
    ir_graph *to = r->d.to;
    for (uint32_t p = 0; p < r->d.from->ports.count; p++) {
        uint32_t port = is_output(r, p) ? r->d.places[p].rest : r->d.places[p].partner,
                 count = cell_count(r, p);
        const ir_value *cells = r->cells + r->first_cells[p];
        if (port == NO_PORT || r->accesses[p].loop != loop)
            continue;
        if (r->accesses[p].kind == ANYWHERE)
            store_port(to, port, *cells);
        for (uint32_t e = 0; r->accesses[p].kind != ANYWHERE && e < count; e++)
            ir_store(to, port, ir_apply(to, IR_MAD, round, number(to, count), number(to, e)),
                     cells[e]);
    }
}
