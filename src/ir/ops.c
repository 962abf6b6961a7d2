#include "ir/ops.h"

#include "ir/arithmetic.h"
#include "util/error.h"

#include <assert.h>
#include <string.h>

#define IR_DESCRIBE(op, name, kinds, ...) {name, kinds, sizeof(kinds) - 1, __VA_ARGS__},
const ir_op_info ir_ops[] = {IR_OPS(IR_DESCRIBE)};

const char *const ir_type_names[] = {
    [CROCKET_REAL] = "real", [CROCKET_F32] = "f32",   [CROCKET_F64] = "f64",
    [CROCKET_U32] = "u32",   [CROCKET_BOOL] = "bool",
};

crocket_type chosen_precision(crocket_type given) {
    if (given != CROCKET_REAL && given != CROCKET_F32 && given != CROCKET_F64)
        raise_error(CROCKET_BAD_USAGE, "the precision must be CROCKET_F32 or CROCKET_F64");
    return ir_resolve(given, CROCKET_F32);
}

size_t ir_type_size(crocket_type type) {
    return type == CROCKET_F64 ? 8 : 4;
}

double ir_cell_to_double(ir_cell cell, crocket_type type) {
    return type == CROCKET_F64 ? cell.f64 : type == CROCKET_F32 ? cell.f32 : (double)cell.u32;
}

ir_cell ir_cell_from_double(double value, crocket_type type) {
    ir_cell cell = {0};
    if (type == CROCKET_F64)
        cell.f64 = value;
    else if (type == CROCKET_F32)
        cell.f32 = (float)value;
    else if (type == CROCKET_BOOL)
        cell.u32 = value != 0;
    else
        cell.u32 = saturated_u32(value);
    return cell;
}

ir_cell ir_cell_load(const void *array, size_t index, crocket_type type) {
    ir_cell cell = {0};
    if (type == CROCKET_F64)
        memcpy(&cell.f64, (const double *)array + index, sizeof cell.f64);
    else
        memcpy(&cell.u32, (const uint32_t *)array + index, sizeof cell.u32);
    return cell;
}

void ir_cell_store(void *array, size_t index, crocket_type type, ir_cell cell) {
    if (type == CROCKET_F64)
        memcpy((double *)array + index, &cell.f64, sizeof cell.f64);
    else
        memcpy((uint32_t *)array + index, &cell.u32, sizeof cell.u32);
}

ir_cell ir_negate_cell(crocket_type type, ir_cell cell) {
    switch (type) {
    case CROCKET_F32: return (ir_cell){.f32 = negated_if_f32(cell.f32, true)};
    case CROCKET_F64: return (ir_cell){.f64 = negated_if_f64(cell.f64, true)};
    case CROCKET_BOOL: return (ir_cell){.u32 = negated_if_bool(cell.u32, true)};
    default: return (ir_cell){.u32 = negated_if_u32(cell.u32, true)};
    }
}

#define EVALUATE(op, t, result, expression)                                                        \
    case IR_CODE(op, t): {                                                                         \
        __attribute__((unused)) const t a = in[0].t, b = in[1].t, c = in[2].t;                     \
        return (ir_cell){.result = (expression)};                                                  \
    }

ir_cell ir_evaluate(ir_op op, crocket_type from, crocket_type to, const ir_cell in[3]) {
    if (op == IR_CHOOSE)
        return in[2].u32 ? in[0] : in[1];
    if (op == IR_DETACH)
        return in[0];
    if (op == IR_CAST)
        return ir_cell_from_double(ir_cell_to_double(in[0], from), to);
    switch (IR_TYPED(op, ir_storage_type(from))) { IR_ARITHMETIC(EVALUATE) }
    assert(false);
    return in[0];
}
