#include "ir/dump.h"

#include "util/number.h"

typedef struct {
    text *out;
    const ir_outline *outline;
    const ir_graph *graph;
    uint32_t *node_names, *spatial_names; /* the live ones, numbered from 1 */
    uint32_t *depths, *subtree_sizes;     /* by joint */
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
    static const char *const kinds[] = {"input", "output", "shared", "table"};
    for (uint32_t i = 0; i < p->graph->ports.count; i++) {
        const crocket_port_info *port = &p->graph->ports.at[i];
        text_printf(p->out, "%s %s: %s[%zu]\n", kinds[port->kind], port->name,
                    ir_type_names[port->type], port->width);
    }
}

static void print_spatial_ops(const printer *p) {
    static const char *const passes[] = {"", " forward", " backward"};
    for (uint32_t s = 1; s < p->graph->spatials.count; s++) {
        const ir_spatial *op = &p->graph->spatials.at[s];
        if (!p->outline->live_spatial[s])
            continue;
        text_printf(p->out, "#%u = %s", p->spatial_names[s], op->name);
        print_list(p, "(", op->operands, ")");
        print_list(p, " -> (", op->results, ")");
        if (op->tag.joint >= 0)
            text_printf(p->out, " joint %d depth %u subtree %u", op->tag.joint,
                        p->depths[op->tag.joint], p->subtree_sizes[op->tag.joint]);
        text_printf(p->out, "%s\n", passes[op->tag.pass]);
    }
}

static void print_node(const printer *p, uint32_t number) {
    const ir_node *node = &p->graph->nodes.at[number];
    if (node->op != IR_STORE) {
        text_printf(p->out, "%%%u: %s", p->node_names[number], ir_type_names[node->type]);
        if (node->domain)
            text_printf(p->out, "[%u]", ir_item_count(p->graph, node));
        text_add(p->out, " = ");
    }
    text_add(p->out, ir_ops[node->op].name);
    if (node->op == IR_LOAD || node->op == IR_STORE || node->op == IR_ROWS)
        text_printf(p->out, " %s", p->graph->ports.at[node->detail].name);
    if (node->op == IR_PICK)
        print_list(p, " [", node->detail, "]");
    unsigned skipped = node->op == IR_RESULT, arity = ir_ops[node->op].arity;
    print_values(p, arity ? " " : "", node->args + skipped, arity - skipped, "");
    if (node->op == IR_LOAD && node->args[1])
        text_printf(p->out, " column %u", node->args[1] - 1);
    if (node->spatial)
        text_printf(p->out, "  #%u", p->spatial_names[node->spatial]);
    text_add(p->out, "\n");
}

static void print_region(const printer *p, uint32_t id) {
    static const char *const kinds[] = {"",          "loop",    "first", "least",
                                        "scan_down", "scan_up", "each",  "if"};
    int indent = 2 * (int)p->graph->regions.at[id].depth;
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
        text_printf(p->out, "%s%s", inner->is_race ? "racing " : "", kinds[inner->kind]);
        print_values(p, inner->count ? " " : "", &inner->count, inner->count != IR_NONE, " {\n");
        print_region(p, node->detail);
        text_printf(p->out, "%*s}", indent, "");
        print_values(p, inner->count ? " if " : "", &node->args[1], inner->count != IR_NONE, "\n");
    }
}

void ir_dump(text *out, const ir_outline *outline) {
    const ir_graph *graph = outline->graph;
    const ir_domain *joints = &graph->domains.at[IR_JOINT_DOMAIN];
    printer p = {.out = out, .outline = outline, .graph = graph};
    p.node_names = NEW(out->memory, uint32_t, graph->nodes.count);
    p.spatial_names = NEW(out->memory, uint32_t, graph->spatials.count);
    p.depths = NEW(out->memory, uint32_t, joints->count);
    p.subtree_sizes = NEW(out->memory, uint32_t, joints->count);
    for (uint32_t n = 1, named = 0; n < graph->nodes.count; n++) {
        ir_op op = graph->nodes.at[n].op;
        if (outline->live[n] && op != IR_CONSTANT && op != IR_STORE && op != IR_END)
            p.node_names[n] = ++named;
    }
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
