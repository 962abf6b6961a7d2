#include "backend/thread_body.h"

#include "backend/expression.h"

typedef struct {
    expression_writer base;
    const thread_schedule *schedule;
    const char *name;
    uint32_t *variables, variable_count; /* by node, numbered as they appear */
    int depth;
    ir_tag tag;
} body_writer;

static void write_name(const expression_writer *base, uint32_t node) {
    const body_writer *w = (const body_writer *)base;
    uint32_t slot = w->schedule->slots[node];
    if (slot)
        text_printf(base->out, "saved.%ss[%u]", ir_type_names[base->graph->nodes.at[node].type],
                    slot - 1);
    else
        text_printf(base->out, "v%u", w->variables[node]);
}

static void start_line(const body_writer *w, const char *chars) {
    text_printf(w->base.out, "%*s%s", 4 * w->depth, "", chars);
}

static void write_then(const body_writer *w, ir_value value, const char *chars) {
    write_value(&w->base, value);
    text_add(w->base.out, chars);
}

/* The left side of a definition. */
static void write_definition(body_writer *w, ir_value value, const char *qualifier) {
    uint32_t node = ir_number(value);
    if (!w->schedule->slots[node]) {
        w->variables[node] = w->variable_count++;
        text_printf(w->base.out, "%s%s ", qualifier,
                    cpp_type_names[ir_get(w->base.graph, value)->type]);
    }
    write_then(w, value, " = ");
}

static void write_pick(body_writer *w, ir_value value) {
    const ir_node *node = ir_get(w->base.graph, value);
    const ir_list *list = &w->base.graph->lists.at[node->detail];
    uint32_t table = w->variable_count++;
    text_printf(w->base.out, "const %s v%u[] = {", cpp_type_names[node->type], table);
    for (uint32_t i = 0; i < list->count; i++)
        write_then(w, list->at[i], i + 1 < list->count ? ", " : "};\n");
    start_line(w, "");
    write_definition(w, value, "const ");
    text_printf(w->base.out, "v%u[minimum(", table);
    write_value(&w->base, node->args[0]);
    text_printf(w->base.out, ", %uU)]", list->count - 1);
}

static void write_statement(body_writer *w, ir_value value) {
    const ir_node *node = ir_get(w->base.graph, value);
    start_line(w, "");
    if (node->op != IR_STORE && node->op != IR_PICK)
        write_definition(w, value, "const ");
    if (node->op == IR_PICK)
        write_pick(w, value);
    else if (node->op == IR_RESULT)
        write_value(&w->base, node->args[1]);
    else
        write_expression(&w->base, node);
    text_add(w->base.out, ";\n");
}

static void open_loop(body_writer *w, const ir_region *loop) {
    for (uint32_t c = 0; c < loop->carries.count; c++) {
        if (!ir_is_live(w->schedule->outline, loop->carries.at[c]))
            continue;
        start_line(w, "");
        write_definition(w, loop->carries.at[c], "");
        write_then(w, ir_get(w->base.graph, loop->carries.at[c])->args[0], ";\n");
    }
    start_line(w, "for (");
    write_definition(w, loop->index, "");
    text_add(w->base.out, "0; less(");
    write_then(w, loop->index, ", ");
    write_then(w, loop->count, "); ");
    write_then(w, loop->index, "++) {\n");
    w->depth++;
}

/* Every new value is read before any carry changes. */
static void close_loop(body_writer *w, const ir_region *loop, ir_value condition) {
    text *out = w->base.out;
    bool never_stops = loop->kind == IR_LOOP && condition == ir_unsigned(condition) &&
                       ir_is_constant(w->base.graph, condition);
    uint32_t holds = w->variable_count, first_next = holds + 1;
    w->variable_count += 1 + loop->carries.count;
    if (!never_stops) {
        start_line(w, "");
        text_printf(out, "[[maybe_unused]] const bool v%u = ", holds);
        write_then(w, condition, ";\n");
    }
    for (int assigning = 0; assigning < 2; assigning++)
        for (uint32_t c = 0; c < loop->carries.count; c++) {
            ir_value carry = loop->carries.at[c];
            if (!ir_is_live(w->schedule->outline, carry))
                continue;
            start_line(w, "");
            if (assigning) {
                if (loop->kind != IR_LOOP)
                    text_printf(out, "if (v%u) ", holds);
                write_value(&w->base, carry);
                text_printf(out, " = v%u;\n", first_next + c);
            } else {
                const ir_node *node = ir_get(w->base.graph, carry);
                text_printf(out, "const %s v%u = ", cpp_type_names[node->type], first_next + c);
                write_then(w, node->args[1], ";\n");
            }
        }
    if (!never_stops && loop->kind != IR_LEAST) {
        start_line(w, "");
        text_printf(out, "if (v%u) break;\n", holds);
    }
    w->depth--;
    start_line(w, "}\n");
}

static void write_step(body_writer *w, const thread_step *step) {
    const ir_graph *graph = w->base.graph;
    if (step->tag.joint != w->tag.joint || step->tag.pass != w->tag.pass) {
        w->tag = step->tag;
        start_line(w, w->tag.pass == CROCKET_FORWARD ? "// down to " : "// up from ");
        text_add_literal(w->base.out, graph->joint_names[w->tag.joint]);
        text_add(w->base.out, "\n");
    }
    const ir_node *node = &graph->nodes.at[step->node];
    if (step->kind == STEP_OPEN)
        open_loop(w, &graph->regions.at[node->detail]);
    else if (step->kind == STEP_CLOSE)
        close_loop(w, &graph->regions.at[node->detail], node->args[1]);
    else
        write_statement(w, ir_value_of(step->node));
}

static void write_signature(const body_writer *w, uint32_t stage) {
    text *out = w->base.out;
    const ir_graph *graph = w->base.graph;
    text_add(out, "template <typename T");
    for (uint32_t p = 0; p < graph->ports.count; p++)
        text_printf(out, ", class Port%u", p);
    if (stage)
        text_printf(out,
                    ">\nCROCKET_STAGE void %s_%u([[maybe_unused]] %s_saved<T> &__restrict__ saved,",
                    w->name, stage, w->name);
    else
        text_printf(out, ">\nCROCKET_INLINE void %s(", w->name);
    for (uint32_t p = 0; p < graph->ports.count; p++)
        text_printf(out, "%s\n        [[maybe_unused]] Port%u %s_port", p ? "," : "", p,
                    graph->ports.at[p].name);
    text_add(out, ") {\n");
}

static void write_stages(body_writer *w) {
    const thread_schedule *schedule = w->schedule;
    text_printf(w->base.out, "template <typename T>\nstruct %s_saved {\n", w->name);
    for (size_t type = 0; type < COUNT_OF(schedule->slot_counts); type++)
        if (schedule->slot_counts[type])
            text_printf(w->base.out, "    %s %ss[%u];\n", cpp_type_names[type], ir_type_names[type],
                        schedule->slot_counts[type]);
    text_add(w->base.out, "};\n\n");

    const thread_step *steps = schedule->steps.at, *end = steps + schedule->steps.count;
    for (const thread_step *step = steps; step < end; step++) {
        if (!step->stage)
            continue;
        if (step == steps || step[-1].stage != step->stage)
            write_signature(w, step->stage);
        write_step(w, step);
        if (step + 1 == end || step[1].stage != step->stage)
            text_add(w->base.out, "}\n\n");
    }
}

void emit_thread_body(text *out, const char *name, const thread_schedule *schedule) {
    const ir_graph *graph = schedule->outline->graph;
    arena *scratch = arena_child(out->memory);
    body_writer w = {
        .base = {out, graph, write_name}, .schedule = schedule, .name = name, .depth = 1};
    w.variables = NEW(scratch, uint32_t, graph->nodes.count);
    w.tag.joint = -1;
    if (schedule->stage_count)
        write_stages(&w);

    write_signature(&w, 0);
    if (schedule->stage_count)
        text_printf(out, "    %s_saved<T> saved;\n", name);
    for (uint32_t s = 0, called = 0; s < schedule->steps.count; s++) {
        const thread_step *step = &schedule->steps.at[s];
        if (schedule->stage_count)
            w.tag = step->tag; /* the stages carry the comments */
        if (!step->stage)
            write_step(&w, step);
        if (step->stage <= called)
            continue;
        called = step->stage;
        start_line(&w, "");
        text_printf(out, "%s_%u<T>(saved", name, called);
        for (uint32_t p = 0; p < graph->ports.count; p++)
            text_printf(out, ", %s_port", graph->ports.at[p].name);
        text_add(out, ");\n");
    }
    text_add(out, "}\n\n");
    arena_destroy(scratch);
}
