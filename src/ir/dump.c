#include "ir/dump.h"

#include "util/number.h"

#include <string.h>

const char *const ir_region_names[] = {[IR_TOP] = "",
                                       [IR_LOOP] = "loop",
                                       [IR_FIRST] = "first",
                                       [IR_LEAST] = "least",
                                       [IR_SCAN_DOWN] = "scan_down",
                                       [IR_SCAN_UP] = "scan_up",
                                       [IR_EACH] = "each",
                                       [IR_IF] = "if"};
const char *const ir_port_kind_names[] = {"input", "output", "shared", "table"};

typedef VECTOR(ir_function) function_list;

typedef struct {
    text *out;
    const ir_outline *outline;
    const ir_graph *graph;
    const function_list *functions; /* of the whole dump, with names that differ */
    int indent;
    const uint32_t *node_names;
    uint32_t *spatial_names;          /* the live ones, numbered from 1 */
    uint32_t *depths, *subtree_sizes; /* by joint */
} printer;

static void print_value(const printer *p, ir_value value) {
    const ir_node *node = ir_get(p->graph, value);
    if (ir_is_constant(p->graph, value)) {
        ir_cell cell = ir_constant_cell(p->graph, value, CROCKET_F64);
        double number = ir_cell_to_double(cell, ir_resolve(node->type, CROCKET_F64));
        text_add(p->out, spell_double(number).text);
    } else if (!ir_is_live(p->outline, value)) {
        text_add(p->out, "_");
    } else {
        const char *sign = !ir_is_negated(value) ? "" : node->type == CROCKET_BOOL ? "!" : "-";
        text_printf(p->out, "%s%%%u", sign, p->node_names[ir_number(value)]);
    }
}

static void print_values(const printer *p, const char *open, const ir_value *values, uint32_t count,
                         const char *close) {
    text_add(p->out, open);
    for (uint32_t i = 0; i < count; i++) {
        text_add(p->out, i ? " " : "");
        print_value(p, values[i]);
    }
    text_add(p->out, close);
}

static void print_list(const printer *p, const char *open, uint32_t list, const char *close) {
    print_values(p, open, p->graph->lists.at[list].at, p->graph->lists.at[list].count, close);
}

static void print_ports(const printer *p) {
    for (uint32_t i = 0; i < p->graph->ports.count; i++) {
        const crocket_port_info *port = &p->graph->ports.at[i];
        text_printf(p->out, "%*s%s %s: %s[%zu]\n", p->indent, "", ir_port_kind_names[port->kind],
                    port->name, ir_type_names[port->type], port->width);
    }
}

static void print_spatial_ops(const printer *p) {
    static const char *const passes[] = {"", " forward", " backward"};
    for (uint32_t s = 1; s < p->graph->spatials.count; s++) {
        const ir_spatial *op = &p->graph->spatials.at[s];
        if (!p->outline->live_spatial[s])
            continue;
        text_printf(p->out, "%*s#%u = %s", p->indent, "", p->spatial_names[s], op->name);
        print_list(p, "(", op->operands, ")");
        print_list(p, " -> (", op->results, ")");
        if (op->tag.joint >= 0)
            text_printf(p->out, " joint %d depth %u subtree %u", op->tag.joint,
                        p->depths[op->tag.joint], p->subtree_sizes[op->tag.joint]);
        text_printf(p->out, "%s\n", passes[op->tag.pass]);
    }
}

static const ir_function *listed_as(const function_list *list, const ir_function *function) {
    for (uint32_t f = 0; f < list->count; f++)
        if (list->at[f].hash == function->hash)
            return &list->at[f];
    return NULL;
}

static void print_call(const printer *p, const ir_node *call) {
    const ir_graph *callee = ir_callee(p->graph, call);
    const ir_function *function = listed_as(p->functions, &p->graph->functions.at[call->function]);
    text_printf(p->out, " %s", function->name);
    for (uint32_t port = 0; port < callee->ports.count; port++) {
        ir_binding binding = ir_binding_of(p->graph, call, port);
        text_printf(p->out, " %s=", callee->ports.at[port].name);
        print_value(p, binding.source);
        if (binding.row)
            print_values(p, "[", &binding.row, 1, "]");
    }
}

static void print_name_and_type(const printer *p, uint32_t number) {
    const ir_node *node = &p->graph->nodes.at[number];
    text_printf(p->out, "%%%u", p->node_names[number]);
    if (node->op != IR_CALL)
        text_printf(p->out, ": %s", ir_type_names[node->type]);
    if (node->domain)
        text_printf(p->out, "[%u]", ir_item_count(p->graph, node));
    if (node->array)
        text_printf(p->out, "[%u x %u]", p->graph->arrays.at[node->array].rows,
                    p->graph->arrays.at[node->array].columns);
    text_add(p->out, " = ");
}

static void print_node(const printer *p, uint32_t number) {
    const ir_graph *graph = p->graph;
    const ir_node *node = &graph->nodes.at[number];
    if (p->node_names[number])
        print_name_and_type(p, number);
    text_add(p->out, ir_ops[node->op].name);
    if (ir_op_is(node->op, IR_NAMES_PORT))
        text_printf(p->out, " %s", graph->ports.at[node->detail].name);
    if (node->op == IR_PICK)
        print_list(p, " [", node->detail, "]");
    if (node->op == IR_ARRAY)
        text_printf(p->out, "%s%s", graph->arrays.at[node->array].is_local ? " local" : "",
                    graph->arrays.at[node->array].is_written_first ? " unset" : "");
    if (node->op == IR_CALL)
        print_call(p, node);
    if (node->op == IR_PROBE) {
        text_add(p->out, " ");
        text_add_literal(p->out, graph->labels.at[node->detail]);
    }
    unsigned skipped = node->op == IR_RESULT, arity = ir_ops[node->op].arity;
    print_values(p, arity ? " " : "", node->args + skipped, arity - skipped, "");
    if (node->op == IR_LOAD && node->load.column)
        text_printf(p->out, " column %u", node->load.column - 1);
    if (node->op == IR_RETURN)
        text_printf(p->out, " %s",
                    ir_callee(graph, ir_get(graph, node->args[0]))->ports.at[node->detail].name);
    if (node->spatial)
        text_printf(p->out, "  #%u", p->spatial_names[node->spatial]);
    text_add(p->out, "\n");
}

static void print_region(const printer *p, uint32_t id) {
    int indent = p->indent + 2 * (int)p->graph->regions.at[id].depth;
    FOR_EACH_MEMBER (member, p->outline, id) {
        const ir_node *node = &p->graph->nodes.at[*member];
        if (node->op == IR_CONSTANT)
            continue;
        text_printf(p->out, "%*s", indent, "");
        if (node->op != IR_END) {
            print_node(p, *member);
            continue;
        }
        const ir_region *inner = &p->graph->regions.at[node->detail];
        text_printf(p->out, "%s%s", inner->is_race ? "racing " : "", ir_region_names[inner->kind]);
        if (inner->count)
            print_values(p, " ", &inner->count, 1, "");
        if (inner->most_blocks)
            text_printf(p->out, " blocks %u", inner->most_blocks);
        if (inner->usual_rounds)
            text_printf(p->out, " usually %s", spell_float(inner->usual_rounds).text);
        text_add(p->out, " {\n");
        print_region(p, node->detail);
        text_printf(p->out, "%*s}", indent, "");
        if (inner->kind == IR_LOOP || ir_is_map(inner))
            print_values(p, " if ", &node->args[1], 1, "");
        text_add(p->out, "\n");
    }
}

const uint32_t *ir_dump_names(arena *memory, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    uint32_t *names = NEW(memory, uint32_t, graph->nodes.count);
    for (uint32_t n = 1, named = 0; n < graph->nodes.count; n++) {
        ir_op op = graph->nodes.at[n].op;
        if (outline->live[n] && op != IR_CONSTANT && op != IR_END && !ir_op_is(op, IR_EFFECT))
            names[n] = ++named;
    }
    return names;
}

static void print_graph(text *out, const ir_outline *outline, const function_list *functions,
                        int indent) {
    const ir_graph *graph = outline->graph;
    const ir_domain *joints = &graph->domains.at[IR_JOINT_DOMAIN];
    printer p = {out,
                 outline,
                 graph,
                 functions,
                 indent,
                 ir_dump_names(out->memory, outline),
                 NEW(out->memory, uint32_t, graph->spatials.count),
                 NEW(out->memory, uint32_t, joints->count),
                 NEW(out->memory, uint32_t, joints->count)};
    for (uint32_t s = 1, named = 0; s < graph->spatials.count; s++)
        p.spatial_names[s] = outline->live_spatial[s] ? ++named : 0;
    for (uint32_t j = 0; j < joints->count; j++)
        for (int ancestor = (int)j; ancestor >= 0; ancestor = joints->parents[ancestor]) {
            p.depths[j]++;
            p.subtree_sizes[ancestor]++;
        }

    print_ports(&p);
    print_spatial_ops(&p);
    print_region(&p, 0);
}

/* Variants of one function are told apart as f, f.2, f.3 and so on. */
static const char *unused_name(arena *memory, const function_list *list, const char *name) {
    size_t length = strlen(name);
    unsigned namesakes = 0;
    for (uint32_t f = 0; f < list->count; f++)
        namesakes += strncmp(list->at[f].name, name, length) == 0 &&
                     strcspn(list->at[f].name, ".") == length;
    return namesakes ? arena_printf(memory, "%s.%u", name, namesakes + 1) : name;
}

static void print_callees(text *out, const ir_outline *caller, function_list *printed) {
    const ir_graph *graph = caller->graph;
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        if (!caller->live[n] || graph->nodes.at[n].op != IR_CALL)
            continue;
        ir_function function = graph->functions.at[graph->nodes.at[n].function];
        if (listed_as(printed, &function))
            continue;
        print_callees(out, function.body, printed);
        function.name = unused_name(out->memory, printed, function.name);
        PUSH(out->memory, *printed, function);
        text_printf(out, "function %s {\n", function.name);
        print_graph(out, function.body, printed, 2);
        text_add(out, "}\n");
    }
}

void ir_dump(text *out, const ir_outline *outline) {
    function_list functions = {0};
    print_callees(out, outline, &functions);
    print_graph(out, outline, &functions, 0);
}
