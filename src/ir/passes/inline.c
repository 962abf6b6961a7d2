/* Loads become the values given, and stores set them. A port needs a one-row array only if a call
 * takes it, if it is stored to in a loop or at a traced index, or if it is wide and loaded at one.
 */
#include "ir/passes/inline.h"

#include "ir/passes/copier.h"

/* A pick costs a comparison for each of its values. */
enum { WIDEST_PICK = 32 };

typedef struct {
    ir_copier copier;
    const ir_argument *arguments;
    ir_value versions[CROCKET_MAX_PORTS]; /* by port: the latest of its array, if it has one */
    uint64_t *stored_in; /* by region: the ports that it, or one in it, stores to */
    ir_value **carries;  /* by region, and then by such a port */
} splice;

static void find_stores(splice *s) {
    const ir_graph *from = s->copier.from;
    for (const ir_node *node = from->nodes.at; node < from->nodes.at + from->nodes.count; node++) {
        if (node->op == IR_STORE)
            s->stored_in[node->region] |= 1ULL << node->detail;
        if (node->op == IR_END)
            s->stored_in[node->region] |= s->stored_in[node->detail];
    }
}

static bool reads_an_array(const ir_graph *graph, const ir_node *node) {
    return node->op == IR_PORT ||
           (node->op == IR_LOAD && !node->domain && !ir_is_constant(graph, node->load.index) &&
            graph->ports.at[node->detail].width > WIDEST_PICK);
}

static void make_arrays(splice *s) {
    ir_copier *c = &s->copier;
    bool *needs_array = arena_copy(c->scratch, ir_ordered_ports(c->scratch, c->from),
                                   c->from->ports.count, sizeof(bool));
    for (uint32_t n = 1; n < c->from->nodes.count; n++)
        if (c->outline->live[n] && reads_an_array(c->from, &c->from->nodes.at[n]))
            needs_array[c->from->nodes.at[n].detail] = true;
    for (uint32_t p = 0; p < c->from->ports.count; p++) {
        const crocket_port_info *port = &c->from->ports.at[p];
        c->ports[p] = s->arguments[p].port;
        if (needs_array[p] && s->arguments[p].values)
            s->versions[p] = ir_new_row(c->to, port->type, s->arguments[p].values, port->width);
    }
}

static void inline_store(splice *s, const ir_node *store) {
    ir_copier *c = &s->copier;
    ir_value value = ir_copy_of(c, store->args[1]), *version = &s->versions[store->detail];
    uint32_t element;
    if (*version)
        *version = ir_write(c->to, *version, ir_constant(c->to, CROCKET_U32, 0),
                            ir_copy_of(c, store->args[0]), value);
    else if (ir_is_fixed_access(c->from, store, &element))
        s->arguments[store->detail].values[element] = value;
}

static ir_value inline_load(splice *s, const ir_node *load) {
    ir_copier *c = &s->copier;
    ir_value index = ir_copy_of(c, load->load.index);
    if (reads_an_array(c->from, load) && !ir_is_constant(c->to, index))
        return ir_read(c->to, s->versions[load->detail], ir_constant(c->to, CROCKET_U32, 0), index);
    return ir_element(c->to, load->type, s->arguments[load->detail].values,
                      c->from->ports.at[load->detail].width, index);
}

static ir_value inline_call(splice *s, const ir_node *call) {
    ir_copier *c = &s->copier;
    ir_binding bindings[CROCKET_MAX_PORTS];
    for (uint32_t p = 0; p < ir_callee(c->from, call)->ports.count; p++) {
        bindings[p] = ir_copy_binding(c, call, p);
        if (!bindings[p].row && ir_get(c->to, bindings[p].source)->array)
            bindings[p].row = ir_constant(c->to, CROCKET_U32, 0);
    }
    return ir_call(c->to, ir_add_function(c->to, c->functions[call->function]), bindings);
}

/* The arrays of the outputs that a loop stores to go round it as carries. */
static void inline_boundary(splice *s, uint32_t n, uint32_t region) {
    ir_copier *c = &s->copier;
    bool opens = c->from->nodes.at[n].op == IR_INDEX;
    uint64_t stored = s->stored_in[region];
    if (opens)
        s->carries[region] = NEW(c->scratch, ir_value, stored ? c->from->ports.count : 0);
    ir_value *carries = s->carries[region];
    for (uint32_t p = 0; !opens && p < c->from->ports.count; p++)
        if (stored >> p & 1)
            ir_set_next(c->to, carries[p], s->versions[p]);
    ir_copy_node(c, n);
    for (uint32_t p = 0; p < c->from->ports.count; p++)
        if (stored >> p & 1)
            s->versions[p] = opens ? (carries[p] = ir_add_carry(c->to, s->versions[p]))
                                   : ir_result(c->to, carries[p]);
}

static void inline_node(ir_copier *c, uint32_t n) {
    splice *s = (splice *)c;
    const ir_node *node = &c->from->nodes.at[n];
    bool is_given = ir_op_is(node->op, IR_NAMES_PORT) && s->arguments[node->detail].values;
    ir_copy_marks(c, node);
    if (node->op == IR_INDEX || node->op == IR_END)
        inline_boundary(s, n, node->op == IR_END ? node->detail : node->region);
    else if (node->op == IR_CALL)
        ir_set_copy(c, ir_value_of(n), inline_call(s, node));
    else if (!is_given)
        ir_copy_node(c, n);
    else if (node->op == IR_STORE)
        inline_store(s, node);
    else if (node->op == IR_PORT)
        ir_set_copy(c, ir_value_of(n), s->versions[node->detail]);
    else
        ir_set_copy(c, ir_value_of(n), inline_load(s, node));
}

void ir_inline(ir_graph *to, const ir_outline *body, const ir_argument *arguments) {
    const ir_graph *from = body->graph;
    arena *scratch = arena_child(to->memory);
    ir_tag tag = to->tag;
    splice s = {ir_copier_new(scratch, body, to), arguments,
                .stored_in = NEW(scratch, uint64_t, from->regions.count),
                .carries = NEW(scratch, ir_value *, from->regions.count)};
    s.copier.visit = inline_node;
    s.copier.keeps_spatials = !to->open_spatial; /* ops inside an op are part of it */
    find_stores(&s);
    make_arrays(&s);
    ir_copy_members(&s.copier, 0);
    ir_copy_spatial_lists(&s.copier);
    to->tag = tag;
    for (uint32_t p = 0; p < from->ports.count; p++)
        if (s.versions[p] && from->ports.at[p].kind == CROCKET_OUTPUT)
            ir_read_row(to, s.versions[p], arguments[p].values, from->ports.at[p].width);
    arena_destroy(scratch);
}
