#include "backend/cuda/statements.h"

static void write_name(const expression_writer *base, uint32_t node) {
    const statement_writer *w = (const statement_writer *)base;
    uint32_t slot = w->slots ? w->slots[node] : 0;
    if (slot)
        text_printf(base->out, "saved.%ss[%u]", ir_type_names[base->graph->nodes.at[node].type],
                    slot - 1);
    else
        text_printf(base->out, "v%u", w->variables[node]);
}

void start_line(const statement_writer *w, const char *chars) {
    text_printf(w->base.out, "%*s%s", 4 * w->depth, "", chars);
}

void write_line(const statement_writer *w, const char *format, ...) {
    start_line(w, "");
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(w->base.out, format, arguments);
    va_end(arguments);
    text_add(w->base.out, "\n");
}

void write_then(const statement_writer *w, ir_value value, const char *chars) {
    write_value(&w->base, value);
    text_add(w->base.out, chars);
}

void write_definition(statement_writer *w, ir_value value, const char *qualifier) {
    uint32_t node = ir_number(value);
    if (!w->slots || !w->slots[node]) {
        w->variables[node] = w->variable_count++;
        text_printf(w->base.out, "%s%s ", qualifier,
                    cpp_type_names[ir_get(w->base.graph, value)->type]);
    }
    write_then(w, value, " = ");
}

static void write_entries(const statement_writer *w, const ir_list *list) {
    for (uint32_t i = 0; i < list->count; i++)
        write_then(w, list->at[i], i + 1 < list->count ? ", " : "};\n");
}

static bool is_long_table(const ir_graph *graph, const ir_node *pick) {
    enum { LONGEST_TO_REPEAT = 256 };
    const ir_list *list = &graph->lists.at[pick->detail];
    return list->all_constant && pick->type != CROCKET_BOOL && list->count > LONGEST_TO_REPEAT;
}

void write_long_tables(statement_writer *w, const char *name) {
    const ir_graph *graph = w->base.graph;
    w->name = name;
    for (uint32_t n = 1; n < graph->nodes.count; n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (!w->outline->live[n] || node->op != IR_PICK || !is_long_table(graph, node) ||
            w->has_table[node->detail])
            continue;
        w->has_table[node->detail] = true;
        const char *type = cpp_type_names[node->type];
        text_printf(w->base.out,
                    "template <typename T>\nCROCKET_INLINE const %s *%s_table%u() {\n"
                    "    static constexpr %s entries[] = {",
                    type, name, node->detail, type);
        write_entries(w, &graph->lists.at[node->detail]);
        text_add(w->base.out, "    return entries;\n}\n\n");
    }
}

/* The list of a pick, unless it is there. */
static void write_list(statement_writer *w, const ir_node *pick) {
    const ir_list *list = &w->base.graph->lists.at[pick->detail];
    list_array *array = &w->lists[pick->detail];
    if (array->scope == w->scope)
        return;
    *array = (list_array){w->variable_count++, w->scope, w->depth};
    if (w->has_table[pick->detail]) {
        write_line(w, "const %s *const v%u = %s_table%u<T>();", cpp_type_names[pick->type],
                   array->variable, w->name, pick->detail);
        return;
    }
    bool is_static = list->all_constant && pick->type != CROCKET_BOOL;
    start_line(w, is_static ? "static constexpr " : "const ");
    text_printf(w->base.out, "%s v%u[] = {", cpp_type_names[pick->type], array->variable);
    write_entries(w, list);
}

/* A list that is written inside a loop would be filled again in every round. It leaves an `if` only
 * to leave a loop around that. */
static void hoist_lists(statement_writer *w, uint32_t region, uint32_t depth) {
    const ir_graph *graph = w->base.graph;
    FOR_EACH_MEMBER (member, w->outline, region) {
        const ir_node *node = &graph->nodes.at[*member];
        if (node->op == IR_END)
            hoist_lists(w, node->detail, depth);
        if (node->op != IR_PICK || w->lists[node->detail].scope == w->scope)
            continue;
        const ir_list *list = &graph->lists.at[node->detail];
        bool is_outside = !list->all_constant;
        for (uint32_t i = 0; i < list->count && is_outside; i++)
            is_outside = graph->regions.at[ir_get(graph, list->at[i])->region].depth < depth;
        if (is_outside)
            write_list(w, node);
    }
}

static void write_pick(statement_writer *w, ir_value value) {
    const ir_node *node = ir_get(w->base.graph, value);
    const ir_list *list = &w->base.graph->lists.at[node->detail];
    const list_array *array = &w->lists[node->detail];
    write_definition(w, value, "const ");
    text_printf(w->base.out, "v%u[minimum(", array->variable);
    write_value(&w->base, node->args[0]);
    text_printf(w->base.out, ", %uU)]", list->count - 1);
}

/* A const integer may be a constant expression. To find out, NVIDIA's front end follows every path
 * through the definitions before it, and a hash has 2^40 of those. */
static const char *qualifier_of(const ir_node *node) {
    return ir_is_float(node->type) ? "const " : "";
}

/* The bounds that were proved of an index need not hold in a round that a lane does not run. */
static bool reads_at_traced_index(const ir_graph *graph, const ir_node *node) {
    if (node->op == IR_READ)
        return !ir_is_constant(graph, node->args[1]) || !ir_is_constant(graph, node->args[2]);
    return node->op == IR_LOAD && !ir_is_constant(graph, node->args[0]);
}

static void write_statement(statement_writer *w, ir_value value) {
    const ir_node *node = ir_get(w->base.graph, value);
    bool guards_read = w->guard && reads_at_traced_index(w->base.graph, node);
    if (w->guard && (node->op == IR_CALL || node->op == IR_WRITE || is_store(node)))
        write_line(w, "if (%s)", w->guard);
    if (node->op == IR_ARRAY) {
        write_new_array(w, node->array, NULL, "");
        return;
    }
    if (node->op == IR_CALL) {
        start_line(w, callee_name(w->base.out->memory, w->name, node->function, 1));
        text_add(w->base.out, "<T>(");
        write_call_arguments(w, node);
        return;
    }
    if (node->op == IR_PICK)
        write_list(w, node);
    start_line(w, "");
    if (has_value(node) && node->op != IR_PICK)
        write_definition(w, value, qualifier_of(node));
    if (guards_read)
        text_printf(w->base.out, "!%s ? 0 : ", w->guard);
    if (node->op == IR_READ || node->op == IR_WRITE)
        write_array_access(w, node);
    else if (node->op == IR_PICK)
        write_pick(w, value);
    else if (node->op == IR_RESULT)
        write_value(&w->base, node->args[1]);
    else
        write_expression(&w->base, node);
    text_add(w->base.out, ";\n");
}

/* An array needs no variable, and the lanes' schedule keeps a field's itself. */
static bool has_variable(const statement_writer *w, ir_value carry) {
    const ir_node *node = ir_get(w->base.graph, carry);
    return ir_is_live(w->outline, carry) && !node->array && !node->domain;
}

void write_loop_entry(statement_writer *w, uint32_t region) {
    const ir_region *loop = &w->base.graph->regions.at[region];
    if (w->hoists_lists && loop->kind != IR_IF)
        hoist_lists(w, region, loop->depth);
    for (uint32_t c = 0; c < loop->carries.count; c++) {
        if (!has_variable(w, loop->carries.at[c]))
            continue;
        start_line(w, "");
        write_definition(w, loop->carries.at[c], "");
        write_then(w, ir_get(w->base.graph, loop->carries.at[c])->args[0], ";\n");
    }
}

static bool uses_index(const statement_writer *w, const ir_region *branch) {
    const ir_graph *graph = w->base.graph;
    for (uint32_t n = ir_number(branch->index); n <= ir_number(branch->end); n++)
        for (uint32_t i = 0; i < ir_operand_count(graph, &graph->nodes.at[n]); i++)
            if (ir_unsigned(ir_operand(graph, &graph->nodes.at[n], i)) == branch->index)
                return true;
    return false;
}

static void write_branch_head(statement_writer *w, const ir_region *branch) {
    start_line(w, "if (");
    write_then(w, branch->count, ") {\n");
    w->depth++;
    if (uses_index(w, branch)) {
        start_line(w, "");
        write_definition(w, branch->index, "[[maybe_unused]] const ");
        text_add(w->base.out, "0;\n");
    }
}

/* Whether the node compares `index` with a constant, as in round > 0. */
static bool tests_round(const ir_graph *graph, const ir_node *node, ir_value index) {
    return node->type == CROCKET_BOOL && ir_operand_count(graph, node) == 2 &&
           ((node->args[0] == index && ir_is_constant(graph, node->args[1])) ||
            (node->args[1] == index && ir_is_constant(graph, node->args[0])));
}

/* The compiler would copy even a long body, if the round decides a branch in it. Other loops are
 * faster without the pragma that forbids that. */
static bool must_stay_rolled(const statement_writer *w, const ir_region *loop) {
    enum { LONG_BODY = 2000 };
    const ir_graph *graph = w->base.graph;
    uint32_t first = ir_number(loop->index), last = ir_number(loop->end);
    if (loop->kind != IR_LOOP || last - first <= LONG_BODY)
        return false;
    bool has_test = false;
    for (uint32_t n = first; n < last; n++)
        has_test |= tests_round(graph, &graph->nodes.at[n], loop->index);
    return has_test || w->keeps_code_short;
}

void write_loop_head(statement_writer *w, uint32_t region) {
    const ir_region *loop = &w->base.graph->regions.at[region];
    if (loop->kind == IR_IF) {
        write_branch_head(w, loop);
        return;
    }
    if (must_stay_rolled(w, loop))
        text_add(w->base.out, "#ifdef __CUDA_ARCH__\n#pragma unroll 1\n#endif\n");
    start_line(w, "for (");
    write_definition(w, loop->index, "");
    text_add(w->base.out, "0; less(");
    write_then(w, loop->index, ", ");
    write_then(w, loop->count, "); ");
    write_then(w, loop->index, "++) {\n");
    w->depth++;
}

static bool never_stops(const ir_graph *graph, const ir_region *loop, ir_value condition) {
    return !ir_is_map(loop) && condition == ir_unsigned(condition) &&
           ir_is_constant(graph, condition);
}

/* Every new value is read before any carry changes. */
uint32_t write_next_carries(statement_writer *w, const ir_region *loop, ir_value condition) {
    text *out = w->base.out;
    uint32_t holds = w->variable_count, first_next = holds + 1;
    w->variable_count += 1 + loop->carries.count;
    if (!never_stops(w->base.graph, loop, condition)) {
        start_line(w, "");
        text_printf(out, "[[maybe_unused]] const bool v%u = ", holds);
        write_then(w, condition, ";\n");
    }
    for (int assigning = 0; assigning < 2; assigning++)
        for (uint32_t c = 0; c < loop->carries.count; c++) {
            ir_value carry = loop->carries.at[c];
            if (!has_variable(w, carry))
                continue;
            start_line(w, "");
            if (assigning) {
                if (ir_is_map(loop))
                    text_printf(out, "if (v%u) ", holds);
                write_value(&w->base, carry);
                text_printf(out, " = v%u;\n", first_next + c);
            } else {
                const ir_node *node = ir_get(w->base.graph, carry);
                text_printf(out, "const %s v%u = ", cpp_type_names[node->type], first_next + c);
                write_then(w, node->args[1], ";\n");
            }
        }
    return holds;
}

void write_loop_exit(statement_writer *w) {
    w->depth--;
    for (uint32_t l = 0; l < w->base.graph->lists.count; l++)
        if (w->lists[l].depth > w->depth)
            w->lists[l] = (list_array){0};
    start_line(w, "}\n");
}

static void close_loop(statement_writer *w, const ir_region *loop, ir_value condition) {
    uint32_t holds = write_next_carries(w, loop, condition);
    if (!never_stops(w->base.graph, loop, condition) && loop->kind != IR_LEAST)
        write_line(w, "if (v%u) break;", holds);
    write_loop_exit(w);
}

void write_step(statement_writer *w, const thread_step *step) {
    const ir_graph *graph = w->base.graph;
    if (step->tag.joint >= 0 &&
        (step->tag.joint != w->tag.joint || step->tag.pass != w->tag.pass)) {
        w->tag = step->tag;
        start_line(w, w->tag.pass == CROCKET_FORWARD ? "// down to " : "// up from ");
        text_add_literal(w->base.out, graph->joint_names[w->tag.joint]);
        text_add(w->base.out, "\n");
    }
    const ir_node *node = &graph->nodes.at[step->node];
    if (step->kind == STEP_OPEN) {
        write_loop_entry(w, node->detail);
        if (w->guard)
            write_line(w, "if (%s)", w->guard);
        write_loop_head(w, node->detail);
    } else if (step->kind == STEP_CLOSE) {
        close_loop(w, &graph->regions.at[node->detail], node->args[1]);
    } else {
        write_statement(w, ir_value_of(step->node));
    }
}

statement_writer statement_writer_new(arena *scratch, text *out, const ir_outline *outline) {
    return (statement_writer){.base = {out, outline->graph, write_name},
                              .outline = outline,
                              .variables = NEW(scratch, uint32_t, outline->graph->nodes.count),
                              .places = place_for_thread(scratch, outline->graph),
                              .lists = NEW(scratch, list_array, outline->graph->lists.count),
                              .has_table = NEW(scratch, bool, outline->graph->lists.count),
                              .scope = 1,
                              .depth = 1,
                              .tag.joint = -1};
}

void write_body_head(text *out, const ir_graph *graph, const char *start) {
    text_add(out, "template <typename T");
    for (uint32_t p = 0; p < graph->ports.count; p++)
        text_printf(out, ", class Port%u", p);
    bool has_scratch = scratch_cells(graph);
    text_printf(out, "%s>\n%s", has_scratch ? ", class Area" : "", start);
    for (uint32_t p = 0; p < graph->ports.count; p++)
        text_printf(out, "%s\n        [[maybe_unused]] Port%u %s_port", p ? "," : "", p,
                    graph->ports.at[p].name);
    text_add(out, has_scratch ? ",\n        [[maybe_unused]] Area scratch) {\n" : ") {\n");
}

void write_cooperative_head(text *out, const ir_graph *graph, const char *name) {
    write_body_head(
        out, graph,
        arena_printf(out->memory,
                     "CROCKET_DEVICE void %s([[maybe_unused]] T *smem, unsigned thread,", name));
}

void write_cell_read(const statement_writer *w, crocket_type type, const char *cell,
                     uint32_t next) {
    if (type == CROCKET_REAL)
        text_printf(w->base.out, "smem[%s]", cell);
    else
        text_printf(w->base.out, "get<%s>(&smem[%s], %u)", cpp_type_names[type], cell, next);
}

void write_cell_store(const statement_writer *w, ir_value value, const char *cell, uint32_t next) {
    bool is_real = ir_get(w->base.graph, value)->type == CROCKET_REAL;
    start_line(w, "");
    if (is_real)
        text_printf(w->base.out, "smem[%s] = ", cell);
    else
        text_printf(w->base.out, "put(&smem[%s], %u, ", cell, next);
    write_then(w, value, is_real ? ";\n" : ");\n");
}
