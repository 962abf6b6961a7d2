/* Arrays as C++: their views, the accesses to them, and the calls that take their rows. */
#include "backend/cuda/statements.h"

#include "ir/bounds.h"

static const char *array_type(const statement_writer *w, uint32_t a) {
    const ir_array *array = &w->base.graph->arrays.at[a];
    return arena_printf(w->base.out->memory, "Array<%s, %s, %u, %u>", cpp_type_names[array->type],
                        cpp_type_names[array->type], array->columns, w->places[a].pitch);
}

static const char *view_of(const statement_writer *w, uint32_t a, const char *shared) {
    arena *memory = w->base.out->memory;
    const ir_array *array = &w->base.graph->arrays.at[a];
    const char *element = cpp_type_names[array->type];
    if (w->places[a].space == IN_SCRATCH)
        return arena_printf(memory, "scratch.template array<%s, %u>(%zu)", element, array->columns,
                            w->places[a].first);
    if (w->places[a].space == IN_LOCAL)
        return arena_printf(memory, "%s{%slocal%u}", array_type(w, a),
                            w->has_stages ? "saved." : "", a);
    return arena_printf(memory, "%s{reinterpret_cast<%s *>(%s)}", array_type(w, a), element,
                        shared);
}

/* A variable would not outlast its stage. */
static const char *name_of(const statement_writer *w, uint32_t a) {
    return w->has_stages ? view_of(w, a, NULL) : arena_printf(w->base.out->memory, "a%u", a);
}

void write_new_array(statement_writer *w, uint32_t a, const char *shared, const char *sharing) {
    const ir_array *array = &w->base.graph->arrays.at[a];
    if (!w->has_stages && w->places[a].space == IN_LOCAL)
        write_line(w, "%s local%u[%u];", cpp_type_names[array->type], a,
                   array->rows * array->columns);
    if (!w->has_stages)
        write_line(w, "[[maybe_unused]] const auto a%u = %s;", a, view_of(w, a, shared));
    if (!array->is_written_first)
        write_line(w, "%s.clear(%u%s);", name_of(w, a), array->rows, sharing);
}

/* The checks of row and column that cannot be proved needless. Gives whether there are any. */
static bool write_checks(const statement_writer *w, const ir_node *node, const char *before) {
    const ir_array *array = ir_array_of(w->base.graph, node->args[0]);
    bool has_any = false;
    for (int axis = 0; axis < 2; axis++) {
        uint32_t limit = axis ? array->columns : array->rows;
        if (ir_is_below(w->base.graph, node->args[1 + axis], limit))
            continue;
        text_add(w->base.out, has_any ? " && " : before);
        write_value(&w->base, node->args[1 + axis]);
        text_printf(w->base.out, " < %uU", limit);
        has_any = true;
    }
    return has_any;
}

void write_array_access(const statement_writer *w, const ir_node *node) {
    text *out = w->base.out;
    bool is_write = node->op == IR_WRITE,
         is_checked = write_checks(w, node, is_write ? "if (" : "");
    text_add(out, !is_checked ? "" : is_write ? ") " : " ? ");
    text_printf(out, "%s%s(", name_of(w, ir_get(w->base.graph, node->args[0])->array),
                is_write ? ".set" : "");
    for (unsigned i = 1, arity = ir_ops[node->op].arity; i < arity; i++)
        write_then(w, node->args[i], i + 1 < arity ? ", " : ")");
    if (is_checked && !is_write)
        text_printf(out, " : static_cast<%s>(0)", cpp_type_names[node->type]);
}

void write_call_arguments(const statement_writer *w, const ir_node *call) {
    const ir_graph *graph = w->base.graph, *callee = ir_callee(graph, call);
    text *out = w->base.out;
    for (uint32_t p = 0; p < callee->ports.count; p++) {
        ir_binding binding = ir_binding_of(graph, call, p);
        const ir_node *source = ir_get(graph, binding.source);
        text_add(out, p ? ", " : "");
        if (source->array) {
            text_printf(out, "%s.from(", name_of(w, source->array));
            write_then(w, binding.row, ")");
        } else {
            text_printf(out, "%s_port", graph->ports.at[source->detail].name);
        }
    }
    if (scratch_cells(callee))
        text_printf(out, ", scratch.from(%zu)", scratch_layout_of(graph).callees);
    text_add(out, ");\n");
}

const char *callee_name(arena *memory, const char *caller, uint32_t function, uint32_t lanes) {
    return lanes == 1 ? arena_printf(memory, "%s_call%u", caller, function)
                      : arena_printf(memory, "%s_call%u_by%u", caller, function, lanes);
}
