/* Several problems run side by side as lanes, which shares the cost of decoding a node. A loop
 * runs until its last lane is done; the finished lanes keep their carries and store nothing. */
#include "ir/interpret.h"

#include "util/cores.h"

#include <string.h>

enum { MAX_LANES = 16 };
typedef uint32_t lane_set;

typedef struct {
    const ir_outline *outline;
    const ir_graph *graph;
    crocket_type precision;
    const crocket_buffer *buffers;
    const size_t *numbers;
    ir_cell *cells;  /* by item number, then by lane */
    ir_cell *staged; /* carries' next values, which all change at once */
    size_t lanes, first_problem;
} machine;

static crocket_type type_of(const machine *m, ir_value value) {
    return ir_resolve(ir_get(m->graph, value)->type, m->precision);
}

static ir_cell *cells_of(const machine *m, ir_value value, uint32_t item) {
    return m->cells + ir_item_number(m->graph, m->numbers, value, item) * m->lanes;
}

/* The value with its sign applied, which may use `spare`. */
static const ir_cell *read_value(const machine *m, ir_value value, uint32_t item, ir_cell *spare) {
    const ir_cell *cells = cells_of(m, value, item);
    if (!ir_is_negated(value))
        return cells;
    ir_negate_cells(type_of(m, value), m->lanes, cells, spare);
    return spare;
}

static void copy_value(const machine *m, ir_value value, uint32_t item, ir_cell *out) {
    memmove(out, read_value(m, value, item, out), m->lanes * sizeof *out);
}

static void access_port(const machine *m, const ir_node *node, lane_set active,
                        const ir_cell *index, const ir_cell *stored, ir_cell *loaded) {
    const crocket_port_info *port = &m->graph->ports.at[node->detail];
    const crocket_buffer *buffer = &m->buffers[node->detail];
    crocket_type type = ir_resolve(port->type, m->precision);
    size_t limit = port->width * (port->kind == CROCKET_TABLE ? *buffer->rows : 1);
    if (limit > UINT32_MAX) /* the whole rows that an index can reach */
        limit = UINT32_MAX / port->width * port->width;
    bool shared = ir_is_shared(port);
    for (size_t lane = 0; lane < m->lanes; lane++) {
        size_t element = index[lane].u32;
        if (node->op == IR_LOAD && node->args[1])
            element = element * port->width + node->args[1] - 1;
        bool valid = (active >> lane & 1) && element < limit;
        size_t place = (shared ? 0 : (m->first_problem + lane) * buffer->problem_stride) +
                       element * buffer->element_stride;
        if (node->op == IR_LOAD)
            loaded[lane] = valid ? ir_cell_load(buffer->data, place, type) : (ir_cell){0};
        else if (valid)
            ir_cell_store(buffer->data, place, type, stored[lane]);
    }
}

static void choose_by_index(const machine *m, const ir_node *node, const ir_cell *index,
                            ir_cell *out) {
    const ir_list *list = node->op == IR_PICK ? &m->graph->lists.at[node->detail] : NULL;
    uint32_t count = list ? list->count : ir_item_count(m->graph, ir_get(m->graph, node->args[0]));
    for (size_t lane = 0; lane < m->lanes; lane++) {
        uint32_t k = index[lane].u32 < count ? index[lane].u32 : count - 1;
        ir_value chosen = list ? list->at[k] : node->args[0];
        out[lane] = cells_of(m, chosen, k)[lane];
        if (ir_is_negated(chosen))
            ir_negate_cells(type_of(m, chosen), 1, &out[lane], &out[lane]);
    }
}

static void fill(const machine *m, ir_cell *out, ir_cell cell) {
    for (size_t lane = 0; lane < m->lanes; lane++)
        out[lane] = cell;
}

static void run_node(const machine *m, ir_value value, uint32_t item, lane_set active) {
    const ir_node *node = ir_get(m->graph, value);
    ir_cell spare[3][MAX_LANES], *out = cells_of(m, value, item);
    const ir_cell *in[3] = {out, out, out};
    for (unsigned i = node->op == IR_TAKE; i < ir_ops[node->op].arity; i++)
        in[i] = read_value(m, node->args[i], item, spare[i]);

    switch (node->op) {
    case IR_LOAD:
    case IR_STORE: access_port(m, node, active, in[0], in[1], out); break;
    case IR_ROWS: fill(m, out, (ir_cell){.u32 = *m->buffers[node->detail].rows}); break;
    case IR_ITEM: fill(m, out, (ir_cell){.u32 = item}); break;
    case IR_PICK: choose_by_index(m, node, in[0], out); break;
    case IR_TAKE: choose_by_index(m, node, in[1], out); break;
    case IR_RESULT: copy_value(m, node->args[1], 0, out); break;
    default: ir_evaluate(node->op, type_of(m, node->args[0]), type_of(m, value), m->lanes, in, out);
    }
}

/* Gives every item of every carry its first value. */
static void start_carries(const machine *m, const ir_region *region) {
    for (uint32_t c = 0; c < region->carries.count; c++) {
        ir_value carry = region->carries.at[c];
        const ir_node *node = ir_get(m->graph, carry);
        for (uint32_t k = 0; ir_is_live(m->outline, carry) && k < ir_item_count(m->graph, node);
             k++)
            copy_value(m, node->args[0], k, cells_of(m, carry, k));
    }
}

static void run_scan(const machine *m, uint32_t id, lane_set active) {
    const ir_region *scan = &m->graph->regions.at[id];
    const ir_domain *domain = &m->graph->domains.at[scan->domain];
    bool up = scan->kind == IR_SCAN_UP;
    start_carries(m, scan);
    for (uint32_t k = 0; k < domain->count; k++) {
        uint32_t item = up ? domain->post_order[k] : k;
        int parent = domain->parents[item];
        FOR_EACH_MEMBER (member, m->outline, id) {
            ir_value value = ir_value_of(*member);
            const ir_node *node = ir_get(m->graph, value);
            if (node->op != IR_CARRY)
                run_node(m, value, item, active);
            else if (!up && parent >= 0)
                copy_value(m, node->args[1], (uint32_t)parent, cells_of(m, value, item));
        }
        for (uint32_t c = 0; up && parent >= 0 && c < scan->carries.count; c++) {
            ir_value carry = scan->carries.at[c];
            if (!ir_is_live(m->outline, carry))
                continue;
            ir_cell spare[MAX_LANES], *sum = cells_of(m, carry, (uint32_t)parent);
            const ir_cell *in[3] = {sum,
                                    read_value(m, ir_get(m->graph, carry)->args[1], item, spare)};
            ir_evaluate(IR_ADD, type_of(m, carry), type_of(m, carry), m->lanes, in, sum);
        }
    }
}

static void advance_carries(const machine *m, const ir_region *loop, lane_set advancing) {
    for (uint32_t c = 0; c < loop->carries.count; c++)
        if (ir_is_live(m->outline, loop->carries.at[c]))
            copy_value(m, ir_get(m->graph, loop->carries.at[c])->args[1], 0,
                       m->staged + c * m->lanes);
    for (uint32_t c = 0; c < loop->carries.count; c++)
        for (size_t lane = 0; ir_is_live(m->outline, loop->carries.at[c]) && lane < m->lanes;
             lane++)
            if (advancing >> lane & 1)
                cells_of(m, loop->carries.at[c], 0)[lane] = m->staged[c * m->lanes + lane];
}

/* The lanes in which a u32 or a bool is greater than `bound`. */
static lane_set lanes_above(const machine *m, ir_value value, uint32_t bound) {
    ir_cell spare[MAX_LANES];
    const ir_cell *cells = read_value(m, value, 0, spare);
    lane_set lanes = 0;
    for (size_t lane = 0; lane < m->lanes; lane++)
        lanes |= (lane_set)(cells[lane].u32 > bound) << lane;
    return lanes;
}

static void run_region(const machine *m, uint32_t id, lane_set active);

static void run_loop(const machine *m, const ir_node *end, lane_set active) {
    const ir_region *loop = &m->graph->regions.at[end->detail];
    start_carries(m, loop);
    for (uint32_t round = 0; (active &= lanes_above(m, loop->count, round)); round++) {
        fill(m, cells_of(m, loop->index, 0), (ir_cell){.u32 = round});
        run_region(m, end->detail, active);
        lane_set holds = active & lanes_above(m, end->args[1], 0);
        advance_carries(m, loop, loop->kind == IR_LOOP ? active : holds);
        if (loop->kind != IR_LEAST)
            active &= ~holds;
    }
}

static void run_region(const machine *m, uint32_t id, lane_set active) {
    FOR_EACH_MEMBER (member, m->outline, id) {
        const ir_node *node = &m->graph->nodes.at[*member];
        if (node->op == IR_END && ir_is_scan(&m->graph->regions.at[node->detail]))
            run_scan(m, node->detail, active);
        else if (node->op == IR_END)
            run_loop(m, node, active);
        else if (node->op != IR_CONSTANT && node->op != IR_INDEX && node->op != IR_CARRY)
            for (uint32_t k = 0; k < ir_item_count(m->graph, node); k++)
                run_node(m, ir_value_of(*member), k, active);
    }
}

typedef struct {
    arena *scratch;
    machine blank;
    size_t batch, carries;
} assignment;

static void *new_machine(void *context) {
    const assignment *a = context;
    machine *m = arena_copy(a->scratch, &a->blank, 1, sizeof *m);
    m->cells = NEW(a->scratch, ir_cell, m->numbers[m->graph->nodes.count] * m->lanes);
    m->staged = NEW(a->scratch, ir_cell, a->carries * m->lanes);
    FOR_EACH_MEMBER (member, m->outline, 0) {
        ir_value value = ir_value_of(*member);
        if (ir_is_constant(m->graph, value))
            fill(m, cells_of(m, value, 0), ir_constant_cell(m->graph, value, m->precision));
    }
    return m;
}

static void run_group(void *context, void *own_machine, size_t group) {
    machine *m = own_machine;
    m->first_problem = group * m->lanes;
    size_t left = ((const assignment *)context)->batch - m->first_problem;
    run_region(m, 0, (1U << (left < m->lanes ? left : m->lanes)) - 1);
}

void ir_interpret(arena *memory, const ir_outline *outline, crocket_type precision, size_t batch,
                  const crocket_buffer *buffers) {
    const ir_graph *graph = outline->graph;
    assignment a = {
        arena_child(memory),
        {outline, graph, precision, buffers, .lanes = batch < MAX_LANES ? batch : MAX_LANES},
        .batch = batch};
    a.blank.numbers = ir_number_items(a.scratch, outline);
    for (uint32_t r = 0; r < graph->regions.count; r++)
        a.carries += graph->regions.at[r].carries.count;
    share_among_cores((batch + MAX_LANES - 1) / MAX_LANES, new_machine, run_group, &a);
    arena_destroy(a.scratch);
}
