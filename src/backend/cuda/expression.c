#include "backend/cuda/expression.h"

#include "ir/bounds.h"
#include "util/number.h"

#include <math.h>
#include <string.h>

const char *const cpp_type_names[] = {
    [CROCKET_REAL] = "T",       [CROCKET_F32] = "float", [CROCKET_F64] = "double",
    [CROCKET_U32] = "unsigned", [CROCKET_BOOL] = "bool",
};

static void write_literal(text *out, double value, bool single) {
    if (!isfinite(value)) {
        text_printf(out, single ? "float(%s%s)" : "%s%s", value < 0 ? "-" : "",
                    isnan(value) ? "not_a_number" : "infinity");
        return;
    }
    number_text digits = single ? spell_float((float)value) : spell_double(value);
    text_printf(out, "%s%s%s", digits.text, strpbrk(digits.text, ".e") ? "" : ".0",
                single ? "f" : "");
}

static void write_constant(text *out, const ir_graph *graph, ir_value value) {
    crocket_type type = ir_get(graph, value)->type;
    ir_cell wide = ir_constant_cell(graph, value, CROCKET_F64);
    ir_cell narrow = ir_constant_cell(graph, value, CROCKET_F32);
    switch (type) {
    case CROCKET_BOOL: text_add(out, wide.u32 ? "true" : "false"); return;
    case CROCKET_U32: text_printf(out, "%uU", wide.u32); return;
    case CROCKET_F32: write_literal(out, narrow.f32, true); return;
    case CROCKET_F64: write_literal(out, wide.f64, false); return;
    case CROCKET_REAL: break;
    }
    /* Compilers warn about a conversion that leaves float's normal range. */
    if ((float)wide.f64 == narrow.f32 && (isnormal(narrow.f32) || wide.f64 == 0)) {
        text_add(out, "T(");
    } else {
        text_add(out, "either<T>(");
        write_literal(out, narrow.f32, true);
        text_add(out, ", ");
    }
    write_literal(out, wide.f64, false);
    text_add(out, ")");
}

void write_value(const expression_writer *writer, ir_value value) {
    crocket_type type = ir_get(writer->graph, value)->type;
    if (ir_is_constant(writer->graph, value)) {
        write_constant(writer->out, writer->graph, value);
        return;
    }
    if (ir_is_negated(value))
        text_add(writer->out, type == CROCKET_BOOL ? "!" : type == CROCKET_U32 ? "0U - " : "-");
    writer->write_name(writer, ir_number(value));
}

static void write_access(const expression_writer *writer, const ir_node *node) {
    const crocket_port_info *port = &writer->graph->ports.at[node->detail];
    const char *verb = ir_ops[node->op].name;
    uint32_t element;
    if (ir_is_fixed_access(writer->graph, node, &element)) {
        text_printf(writer->out, "%s_port.%s(%u", port->name, verb, element);
    } else if (port->kind != CROCKET_TABLE && !node->domain &&
               ir_is_below(writer->graph, node->args[0], port->width)) {
        text_printf(writer->out, "%s_port.%s(", port->name, verb);
        write_value(writer, node->args[0]);
    } else if (node->op == IR_LOAD && node->load.column) {
        text_printf(writer->out, "%s_port.template entry<%zu, %u>(", port->name, port->width,
                    node->load.column - 1);
        write_value(writer, node->args[0]);
    } else {
        text_printf(writer->out, "%s_within<%s>(%s_port, ", verb, cpp_type_names[port->type],
                    port->name);
        write_value(writer, node->args[0]);
        text_printf(writer->out, ", %zuU", port->width);
        if (port->kind == CROCKET_TABLE && port->width)
            text_printf(writer->out, " * minimum(%s_port.rows(), %zuU)", port->name,
                        UINT32_MAX / port->width);
    }
    if (node->op == IR_STORE) {
        text_add(writer->out, ", ");
        write_value(writer, node->args[1]);
    }
    text_add(writer->out, ")");
}

void write_expression(const expression_writer *writer, const ir_node *node) {
    if (node->op == IR_LOAD || node->op == IR_STORE) {
        write_access(writer, node);
        return;
    }
    if (node->op == IR_ROWS) {
        text_printf(writer->out, "%s_port.rows()", writer->graph->ports.at[node->detail].name);
        return;
    }
    if (node->op != IR_CAST)
        text_add(writer->out, ir_ops[node->op].name);
    else if (node->type == CROCKET_U32 && ir_is_float(ir_get(writer->graph, node->args[0])->type))
        text_add(writer->out, "saturate");
    else
        text_printf(writer->out, "static_cast<%s>", cpp_type_names[node->type]);
    for (unsigned i = 0; i < ir_ops[node->op].arity; i++) {
        text_add(writer->out, i ? ", " : "(");
        write_value(writer, node->args[i]);
    }
    text_add(writer->out, ")");
}
