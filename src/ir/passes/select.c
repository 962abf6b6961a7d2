#include "ir/passes/select.h"

#include "ir/passes/canonical.h"
#include "ir/passes/copier.h"

enum { LEFT_OUT = CROCKET_MAX_PORTS };

/* ---- Narrowing calls ---- */

/* A function with some of its outputs. */
typedef struct {
    uint32_t original;
    uint64_t outputs, ports; /* sets of the original's: what is wanted, and what is left */
    ir_function function;
} variant;

typedef struct {
    ir_copier copier;
    arena *memory, *scratch;
    const ir_graph *graph;
    uint32_t *variant_of;     /* by call */
    VECTOR(variant) variants; /* the first has no ports, and is for the calls that nothing needs */
    bool narrows;
} narrowing;

static uint32_t place_in(uint64_t set, uint32_t port) {
    return (uint32_t)__builtin_popcountll(set & ((1ULL << port) - 1));
}

static const ir_outline *with_ports(arena *memory, const ir_outline *body, uint64_t set) {
    uint32_t ports[CROCKET_MAX_PORTS], count = 0;
    for (uint32_t p = 0; p < body->graph->ports.count; p++)
        if (set >> p & 1)
            ports[count++] = p;
    return count == body->graph->ports.count ? body
                                             : ir_select_ports(memory, body->graph, ports, count);
}

static uint64_t named_ports(const ir_outline *outline) {
    uint64_t set = 0;
    for (uint32_t n = 1; n < outline->graph->nodes.count; n++)
        if (outline->live[n] && ir_op_is(outline->graph->nodes.at[n].op, IR_NAMES_PORT))
            set |= 1ULL << outline->graph->nodes.at[n].detail;
    return set;
}

static variant new_variant(arena *memory, const ir_graph *caller, uint32_t id, uint64_t outputs) {
    variant v = {id, outputs, outputs, caller->functions.at[id]};
    const ir_outline *whole = v.function.body;
    uint64_t inputs = 0;
    for (uint32_t p = 0; p < whole->graph->ports.count; p++)
        inputs |= (uint64_t)(whole->graph->ports.at[p].kind != CROCKET_OUTPUT) << p;
    uint64_t named = named_ports(with_ports(memory, whole, inputs | outputs));
    for (uint32_t p = 0; p < whole->graph->ports.count; p++)
        v.ports |= inputs & (named >> place_in(inputs | outputs, p) & 1) << p;
    const ir_outline *narrow = with_ports(memory, whole, v.ports);
    v.function.body = narrow == whole ? whole : ir_canonical(memory, narrow);
    return v;
}

static uint32_t variant_for(narrowing *s, const ir_node *call, uint64_t outputs) {
    for (uint32_t v = 0; v < s->variants.count; v++)
        if (s->variants.at[v].original == call->function && s->variants.at[v].outputs == outputs)
            return v;
    variant made = new_variant(s->memory, s->graph, call->function, outputs);
    s->narrows |= made.function.body != s->graph->functions.at[call->function].body;
    return PUSH(s->scratch, s->variants, made);
}

/* An input that one call loses may have been all that read another's output. So this goes from the
 * last node to the first, and finds anew what is needed. It takes all regions and carries to be. */
static void choose_variants(narrowing *s, const ir_outline *outline) {
    const ir_graph *graph = s->graph;
    bool *is_needed = NEW(s->scratch, bool, graph->nodes.count);
    uint64_t *outputs = NEW(s->scratch, uint64_t, graph->nodes.count);
    for (uint32_t n = 1; n < graph->nodes.count; n++)
        if (outline->live[n] && graph->nodes.at[n].op == IR_CARRY)
            is_needed[n] = is_needed[ir_number(graph->nodes.at[n].args[1])] = true;
    for (uint32_t n = graph->nodes.count - 1; n > 0; n--) {
        const ir_node *node = &graph->nodes.at[n];
        if (!outline->live[n] ||
            !(is_needed[n] || node->op == IR_END || ir_op_is(node->op, IR_EFFECT)))
            continue;
        if (node->op == IR_RETURN)
            outputs[ir_number(node->args[0])] |= 1ULL << node->detail;
        if (node->op == IR_CALL)
            s->variant_of[n] = variant_for(s, node, outputs[n]);
        for (uint32_t i = 0; i < ir_operand_count(graph, node); i++)
            if (node->op != IR_CALL || s->variants.at[s->variant_of[n]].ports >> i / 2 & 1)
                is_needed[ir_number(ir_operand(graph, node, i))] = true;
    }
}

static ir_value narrow_call(ir_copier *c, const ir_node *call, const variant *v) {
    ir_binding bindings[CROCKET_MAX_PORTS];
    for (uint32_t p = 0; p < ir_callee(c->from, call)->ports.count; p++)
        if (v->ports >> p & 1)
            bindings[place_in(v->ports, p)] = ir_copy_binding(c, call, p);
    return ir_call(c->to, ir_add_function(c->to, v->function), bindings);
}

/* What still reads an output that is left out is dead, so any version will do for it. */
static ir_value narrow_return(ir_copier *c, const ir_node *node, const variant *v) {
    ir_value call = node->args[0];
    return v->ports >> node->detail & 1
               ? ir_return(c->to, ir_copy_of(c, call), place_in(v->ports, node->detail))
               : ir_copy_binding(c, ir_get(c->from, call), node->detail).source;
}

static void narrow_node(ir_copier *c, uint32_t n) {
    const narrowing *s = (const narrowing *)c;
    const ir_node *node = &c->from->nodes.at[n];
    if (node->op != IR_CALL && node->op != IR_RETURN) {
        ir_copy_node(c, n);
        return;
    }
    ir_copy_marks(c, node);
    const variant *v =
        &s->variants.at[s->variant_of[node->op == IR_CALL ? n : ir_number(node->args[0])]];
    if (node->op == IR_RETURN)
        ir_set_copy(c, ir_value_of(n), narrow_return(c, node, v));
    else if (v->ports)
        ir_set_copy(c, ir_value_of(n), narrow_call(c, node, v));
}

/* One round may leave a carry dead, which the next finds. */
const ir_outline *ir_narrow_calls(arena *memory, const ir_outline *outline) {
    for (bool narrows = outline->graph->functions.count; narrows;) {
        narrowing s = {.memory = memory, .scratch = arena_child(memory), .graph = outline->graph};
        s.variant_of = NEW(s.scratch, uint32_t, s.graph->nodes.count);
        PUSH(s.scratch, s.variants, (variant){0});
        choose_variants(&s, outline);
        narrows = s.narrows;
        if (narrows) {
            s.copier = ir_begin_copy(memory, outline);
            s.copier.visit = narrow_node;
            s.copier.is_verbatim = true;
            ir_copy_members(&s.copier, 0);
            outline = ir_finish_copy(&s.copier);
        }
        arena_destroy(s.scratch);
    }
    return outline;
}

/* ---- Selecting ports ---- */

static bool is_kept(const ir_node *effect, const void *places) {
    return !ir_op_is(effect->op, IR_NAMES_PORT) ||
           ((const uint32_t *)places)[effect->detail] != LEFT_OUT;
}

const ir_outline *ir_select_ports(arena *memory, const ir_graph *graph, const uint32_t *ports,
                                  uint32_t count) {
    uint32_t places[CROCKET_MAX_PORTS];
    for (uint32_t p = 0; p < CROCKET_MAX_PORTS; p++)
        places[p] = LEFT_OUT;
    for (uint32_t p = 0; p < count; p++)
        places[ports[p]] = p;

    arena *scratch = arena_child(memory);
    ir_copier c = ir_begin_copy(memory, ir_outline_for(scratch, graph, is_kept, places));
    c.is_verbatim = true;
    c.to->ports.count = count;
    for (uint32_t p = 0; p < count; p++) {
        c.to->ports.at[p] = graph->ports.at[ports[p]];
        c.ports[ports[p]] = p;
    }
    ir_copy_members(&c, 0);
    const ir_outline *selected = ir_finish_copy(&c);
    arena_destroy(scratch);
    return ir_narrow_calls(memory, selected);
}
