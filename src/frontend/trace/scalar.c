#include "frontend/trace/tracer.h"

crocket_array crocket_array_new(crocket_trace *trace, size_t count) {
    return (crocket_array){NEW(trace->scratch, crocket_scalar, count), count};
}

crocket_array crocket_zeros(crocket_trace *trace, size_t count) {
    crocket_array zeros = crocket_array_new(trace, count);
    crocket_set_zero(trace, zeros);
    return zeros;
}

void crocket_set_zero(crocket_trace *trace, crocket_array values) {
    crocket_scalar zero = crocket_real(trace, 0);
    for (size_t i = 0; i < values.count; i++)
        values.at[i] = zero;
}

crocket_scalar crocket_constant(crocket_trace *trace, crocket_type type, double value) {
    if (!expect(trace, (unsigned)type <= CROCKET_BOOL, __func__, "unknown type"))
        return NO_SCALAR;
    return wrap(trace, ir_constant(trace->graph, type, value));
}

crocket_scalar crocket_real(crocket_trace *trace, double value) {
    return crocket_constant(trace, CROCKET_REAL, value);
}

crocket_scalar crocket_u32(crocket_trace *trace, uint32_t value) {
    return crocket_constant(trace, CROCKET_U32, value);
}

crocket_scalar crocket_like(crocket_scalar example, double value) {
    crocket_trace *trace = healthy_trace();
    if (!expect_value(trace, example, IR_ANYTHING, ANY_DOMAIN, __func__))
        return NO_SCALAR;
    return crocket_constant(trace, node_of(trace, example)->type, value);
}

crocket_type crocket_type_of(crocket_scalar x) {
    crocket_trace *trace = healthy_trace();
    return expect_value(trace, x, IR_ANYTHING, ANY_DOMAIN, __func__) ? node_of(trace, x)->type
                                                                     : CROCKET_REAL;
}

bool crocket_is_zero(crocket_scalar x) {
    crocket_trace *trace = healthy_trace();
    return expect_value(trace, x, IR_ANYTHING, ANY_DOMAIN, __func__) &&
           ir_equals(trace->graph, x.handle, 0) && !ir_is_negated(x.handle);
}

bool crocket_is_known(crocket_scalar x, double *value) {
    crocket_trace *trace = healthy_trace();
    if (!expect_value(trace, x, IR_ANYTHING, ANY_DOMAIN, __func__) ||
        !ir_is_constant(trace->graph, x.handle))
        return false;
    if (value)
        *value = ir_cell_to_double(ir_constant_cell(trace->graph, x.handle, CROCKET_F64),
                                   ir_resolve(node_of(trace, x)->type, CROCKET_F64));
    return true;
}

static crocket_scalar apply(const char *call, ir_op op, const crocket_scalar *operands) {
    crocket_trace *trace = healthy_trace();
    ir_value args[3] = {0};
    uint32_t domain = ANY_DOMAIN;
    for (unsigned i = 0; i < ir_ops[op].arity; i++) {
        bool is_condition = op == IR_CHOOSE && i == 2;
        if (!expect_value(trace, operands[i],
                          is_condition ? 1 << CROCKET_BOOL : ir_ops[op].operand_types, domain,
                          call))
            return NO_SCALAR;
        const ir_node *first = node_of(trace, operands[0]), *node = node_of(trace, operands[i]);
        if (!is_condition && node->type != first->type) {
            crocket_trace_fail(
                trace, CROCKET_BAD_USAGE,
                "%s: one operand has type %s and another type %s; convert one with crocket_cast",
                call, ir_type_names[first->type], ir_type_names[node->type]);
            return NO_SCALAR;
        }
        domain = node->domain ? node->domain : domain;
        args[i] = operands[i].handle;
    }
    return trace ? wrap(trace, ir_apply(trace->graph, op, args[0], args[1], args[2])) : NO_SCALAR;
}

#define APPLY(op, ...) apply(__func__, op, (const crocket_scalar[3]){__VA_ARGS__})
#define UNARY(name, op)                                                                            \
    crocket_scalar name(crocket_scalar a) {                                                        \
        return APPLY(op, a);                                                                       \
    }
#define BINARY(name, op)                                                                           \
    crocket_scalar name(crocket_scalar a, crocket_scalar b) {                                      \
        return APPLY(op, a, b);                                                                    \
    }

BINARY(crocket_add, IR_ADD)
BINARY(crocket_mul, IR_MUL)
BINARY(crocket_div, IR_DIVIDE)
BINARY(crocket_min, IR_MINIMUM)
BINARY(crocket_max, IR_MAXIMUM)
UNARY(crocket_abs, IR_MAGNITUDE)
UNARY(crocket_sqrt, IR_ROOT)
UNARY(crocket_reciprocal, IR_RECIPROCAL)
UNARY(crocket_reciprocal_sqrt, IR_RECIPROCAL_ROOT)
UNARY(crocket_sin, IR_SINE)
UNARY(crocket_cos, IR_COSINE)
UNARY(crocket_exp, IR_EXP)
UNARY(crocket_log, IR_LOG)
UNARY(crocket_detach, IR_DETACH)
BINARY(crocket_less, IR_LESS)
BINARY(crocket_less_equal, IR_LESS_EQUAL)
BINARY(crocket_equal, IR_EQUAL)
UNARY(crocket_is_finite, IR_IS_FINITE)
UNARY(crocket_lowest_bit, IR_LOWEST_BIT)
BINARY(crocket_and, IR_AND)
BINARY(crocket_or, IR_OR)
BINARY(crocket_xor, IR_XOR)

crocket_scalar crocket_atan2(crocket_scalar y, crocket_scalar x) {
    return APPLY(IR_ARCTANGENT, y, x);
}

crocket_scalar crocket_shift_left(crocket_scalar a, crocket_scalar distance) {
    return APPLY(IR_SHIFT_LEFT, a, distance);
}

crocket_scalar crocket_shift_right(crocket_scalar a, crocket_scalar distance) {
    return APPLY(IR_SHIFT_RIGHT, a, distance);
}

crocket_scalar crocket_mul_add(crocket_scalar a, crocket_scalar b, crocket_scalar sum) {
    return APPLY(IR_MAD, a, b, sum);
}

crocket_scalar crocket_select(crocket_scalar condition, crocket_scalar yes, crocket_scalar no) {
    return APPLY(IR_CHOOSE, yes, no, condition);
}

crocket_scalar crocket_neg(crocket_scalar a) {
    crocket_trace *trace = healthy_trace();
    if (!expect_value(trace, a, IR_NUMBERS, ANY_DOMAIN, __func__))
        return NO_SCALAR;
    return wrap(trace, ir_negate_if(trace->graph, a.handle, true));
}

crocket_scalar crocket_sub(crocket_scalar a, crocket_scalar b) {
    return APPLY(IR_ADD, a, crocket_neg(b));
}

crocket_scalar crocket_not(crocket_scalar a) {
    return APPLY(IR_XOR, a, crocket_like(a, UINT32_MAX));
}

crocket_scalar crocket_cast(crocket_scalar a, crocket_type type) {
    crocket_trace *trace = healthy_trace();
    if (!expect_value(trace, a, IR_ANYTHING, ANY_DOMAIN, __func__) ||
        !expect(trace, (unsigned)type <= CROCKET_BOOL, __func__, "unknown type"))
        return NO_SCALAR;
    return wrap(trace, ir_cast(trace->graph, a.handle, type));
}

void crocket_probe(const char *label, crocket_scalar value) {
    crocket_trace *trace = healthy_trace();
    if (!expect_value(trace, value, IR_ANYTHING, ANY_DOMAIN, __func__) ||
        !expect(trace, !ir_is_scan(open_region_of(trace)), __func__, "a scan cannot hold a probe"))
        return;
    ir_graph *graph = trace->graph;
    for (uint32_t k = 0, count = ir_item_count(graph, node_of(trace, value)); k < count; k++)
        ir_probe(graph, label ? label : "",
                 ir_take(graph, value.handle, ir_constant(graph, CROCKET_U32, k)));
}

crocket_scalar crocket_pick(crocket_array values, crocket_scalar index) {
    crocket_trace *trace = healthy_trace();
    if (!expect_value(trace, index, IR_INTEGERS, ANY_DOMAIN, __func__) ||
        !expect(trace, values.count && values.count < IR_MAX_NODES, __func__, "wrong width"))
        return NO_SCALAR;
    ir_value *handles = NEW(trace->scratch, ir_value, values.count);
    for (size_t i = 0; i < values.count; i++) {
        unsigned types = i ? 1U << node_of(trace, values.at[0])->type : IR_ANYTHING;
        if (!expect_value(trace, values.at[i], types, 0, __func__))
            return NO_SCALAR;
        handles[i] = values.at[i].handle;
    }
    return wrap(trace, ir_pick(trace->graph, handles, (uint32_t)values.count, index.handle));
}
