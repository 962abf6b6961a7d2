#include "backend/cuda/lane_writer.h"

#include <string.h>

void open_block(lane_writer *w, const char *head) {
    write_line(&w->statements, "%s {", head);
    w->statements.depth++;
}

void close_block(lane_writer *w) {
    w->statements.depth--;
    write_line(&w->statements, "}");
}

void open_rounds(lane_writer *w, size_t count, uint32_t rounds, uint32_t unrolled) {
    text_printf(w->statements.base.out, "#pragma unroll %u\n", unrolled);
    write_line(&w->statements,
               "for (unsigned round = 0, item = lane; round < %u; round++, item += %u)", rounds,
               w->schedule->lanes);
    open_block(w, arena_printf(w->scratch, "if (item < %zu)", count));
}

const ir_domain *domain_of(const lane_writer *w, const lane_step *step) {
    return &w->statements.base.graph->domains.at[step->domain];
}

static void declare_field(lane_writer *w, const char *name, uint32_t node, uint32_t rounds) {
    write_line(&w->statements, "%s %s%u[%u];",
               cpp_type_names[w->statements.base.graph->nodes.at[node].type], name, node, rounds);
}

void declare_keeps(lane_writer *w, const lane_step *step, uint32_t rounds) {
    for (uint32_t i = 0; i < step->keeps.count; i++)
        declare_field(w, "kept", step->keeps.at[i], rounds);
    for (uint32_t i = 0; i < step->assignments.count; i++)
        if (step->assignments.at[i].is_first)
            declare_field(w, "carried", step->assignments.at[i].carry, rounds);
}

/* The compiler merges interleaved reads only if it knows that their index cannot wrap round. */
static const char *cell_of(const lane_writer *w, uint32_t id, const char *index) {
    const lane_slot *slot = &w->schedule->slots.at[id];
    if (slot->stride > 1 && strcmp(index, "item") != 0)
        index = arena_printf(w->scratch, "::size_t(%s)", index);
    return progression(w->scratch, slot->first, slot->count > 1 ? slot->stride : 0, index);
}

void write_slot_read(lane_writer *w, uint32_t slot, const char *index) {
    write_cell_read(&w->statements, w->schedule->slots.at[slot].type, cell_of(w, slot, index), 1);
}

gathering gathering_of(const lane_writer *w, const ir_value *scalars, size_t count) {
    const ir_graph *graph = w->statements.base.graph;
    uint32_t *codes = NEW(w->scratch, uint32_t, count);
    gathering from = {ir_get(graph, scalars[0])->type, codes, false};
    for (size_t i = 0; i < count; i++)
        from.has_signs |= ir_is_negated(scalars[i]);
    for (size_t i = 0; i < count; i++) {
        lane_source source = source_of(graph, scalars[i]);
        const lane_slot *slot = &w->schedule->slots.at[w->schedule->slot_of[source.node]];
        codes[i] = (slot->first + source.item * slot->stride) << from.has_signs |
                   ir_is_negated(scalars[i]);
    }
    return from;
}

void write_gathered(lane_writer *w, gathering from, const char *code) {
    text *out = w->statements.base.out;
    text_add(out, from.has_signs ? "negated(" : "");
    write_cell_read(&w->statements, from.type,
                    from.has_signs ? arena_printf(w->scratch, "(%s) / 2U", code) : code, 1);
    if (from.has_signs)
        text_printf(out, ", (%s) %% 2U)", code);
}

/* An index as a factor, clamped unless it is known to be in range at every item. */
static const char *index_into(lane_writer *w, ir_value index, uint32_t count) {
    expression_writer spelling = w->statements.base;
    uint32_t known = 0, items = ir_item_count(spelling.graph, ir_get(spelling.graph, index));
    bool is_safe = ir_is_constant(spelling.graph, index) || !ir_is_negated(index);
    for (uint32_t item = 0; item < items && is_safe; item++)
        is_safe = is_known_index(spelling.graph, index, item, &known) && known < count;

    statement_writer aside = w->statements;
    text spelt = text_new(w->scratch);
    aside.base.out = &spelt;
    write_value(&aside.base, index);
    return is_safe ? spelt.chars
                   : arena_printf(w->scratch, "minimum(%s, %uU)", spelt.chars, count - 1);
}

static void write_item_pick(lane_writer *w, const ir_node *node) {
    const ir_graph *graph = w->statements.base.graph;
    text *out = w->statements.base.out;
    const ir_list *list = &graph->lists.at[node->detail];
    if (broadcast_value(graph, node)) {
        write_value(&w->statements.base, broadcast_value(graph, node));
        return;
    }
    const char *index = index_into(w, node->args[0], list->count);
    if (list->all_constant) {
        text_add(out, constant_at(&w->tables, list, index));
    } else if (is_gather(graph, node)) {
        gathering from = gathering_of(w, list->at, list->count);
        write_gathered(w, from, number_at(&w->tables, from.codes, list->count, index));
    } else {
        uint32_t *elements = NEW(w->scratch, uint32_t, list->count);
        for (uint32_t i = 0; i < list->count; i++)
            ir_is_fixed_access(graph, ir_get(graph, list->at[i]), &elements[i]);
        text_printf(out, "%s_port.load(%s)",
                    graph->ports.at[ir_get(graph, list->at[0])->detail].name,
                    number_at(&w->tables, elements, list->count, index));
    }
}

static void write_node(lane_writer *w, uint32_t n) {
    statement_writer *s = &w->statements;
    const ir_node *node = &s->base.graph->nodes.at[n];
    uint32_t carry = carried_field(s->base.graph, n);
    if (carry) {
        start_line(s, "");
        write_definition(s, ir_value_of(n), "const ");
        text_printf(s->base.out, "carried%u[round]", carry);
    } else if (is_store(node)) {
        start_line(s, "if (lane == 0) ");
        write_expression(&s->base, node);
    } else if (node->op == IR_ITEM || node->op == IR_PICK || node->op == IR_TAKE) {
        start_line(s, "");
        write_definition(s, ir_value_of(n), "const ");
        uint32_t slot = node->op == IR_TAKE ? w->schedule->slot_of[ir_number(node->args[0])] : 0;
        if (slot)
            write_slot_read(w, slot,
                            index_into(w, node->args[1], w->schedule->slots.at[slot].count));
        else if (node->op == IR_PICK)
            write_item_pick(w, node);
        else
            text_add(s->base.out, "item");
    } else {
        write_step(s, &(thread_step){.node = n, .tag.joint = -1});
        return;
    }
    text_add(s->base.out, ";\n");
}

void write_item_inputs(lane_writer *w, const lane_step *step) {
    statement_writer *s = &w->statements;
    for (uint32_t i = 0; i < step->recalls.count; i++) {
        start_line(s, "");
        write_definition(s, ir_value_of(step->recalls.at[i]), "const ");
        text_printf(s->base.out, "kept%u[round];\n", step->recalls.at[i]);
    }
    for (uint32_t i = 0; i < step->reads.count; i++) {
        start_line(s, "");
        write_definition(s, step->reads.at[i].value, "const ");
        write_slot_read(w, step->reads.at[i].slot, "item");
        text_add(s->base.out, ";\n");
    }
}

void write_item_nodes(lane_writer *w, const lane_step *step, uint32_t begin, uint32_t end) {
    for (uint32_t i = begin; i < end; i++)
        if (step->kind != LANE_LEVELS ||
            w->statements.base.graph->nodes.at[step->nodes.at[i]].op != IR_CARRY)
            write_node(w, step->nodes.at[i]);
}

static void set_field(lane_writer *w, const char *name, uint32_t node, ir_value value) {
    start_line(&w->statements, "");
    text_printf(w->statements.base.out, "%s%u[round] = ", name, node);
    write_then(&w->statements, value, ";\n");
}

void write_item_results(lane_writer *w, const lane_step *step) {
    statement_writer *s = &w->statements;
    for (uint32_t i = 0; i < step->keeps.count; i++)
        set_field(w, "kept", step->keeps.at[i], ir_value_of(step->keeps.at[i]));
    for (uint32_t i = 0; i < step->writes.count; i++)
        write_cell_store(s, step->writes.at[i].value, cell_of(w, step->writes.at[i].slot, "item"),
                         1);
    for (uint32_t i = 0; i < step->assignments.count; i++)
        set_field(w, "carried", step->assignments.at[i].carry,
                  assigned_value(s->base.graph, step->assignments.at[i]));
}
