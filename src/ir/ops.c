#include "ir/ops.h"

#include "util/error.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#define IR_DESCRIBE(op, ...) {__VA_ARGS__},
const ir_op_info ir_ops[] = {IR_OPS(IR_DESCRIBE)};

const char *const ir_type_names[] = {
    [CROCKET_REAL] = "real", [CROCKET_F32] = "f32",   [CROCKET_F64] = "f64",
    [CROCKET_U32] = "u32",   [CROCKET_BOOL] = "bool",
};

typedef union {
    float value;
    unsigned bits;
} pun_f32;

typedef union {
    double value;
    unsigned long long bits;
} pun_f64;

static unsigned f32_bits(float value) {
    return (pun_f32){.value = value}.bits;
}

static unsigned long long f64_bits(double value) {
    return (pun_f64){.value = value}.bits;
}

static float bits_f32(unsigned bits) {
    return (pun_f32){.bits = bits}.value;
}

static double bits_f64(unsigned long long bits) {
    return (pun_f64){.bits = bits}.value;
}

#define BY_PRECISION(x, narrow, wide) _Generic((x), float : (narrow), double : (wide))
#define CROCKET_INLINE static inline
#define add(a, b) ((a) + (b))
#define mul(a, b) ((a) * (b))
#define mad(a, b, c) BY_PRECISION(a, fmaf, fma)(a, b, c)
#define minimum(a, b) BY_PRECISION(a, fminf, fmin)(a, b)
#define maximum(a, b) BY_PRECISION(a, fmaxf, fmax)(a, b)
#define magnitude(a) BY_PRECISION(a, fabsf, fabs)(a)
#define to_bits(x) BY_PRECISION(x, f32_bits, f64_bits)(x)
#define from_bits(x) _Generic((x), unsigned : bits_f32, unsigned long long : bits_f64)(x)
#include "ir/elementary.h"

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
        cell.u32 = (uint32_t)fmin(fmax(value, 0), UINT32_MAX);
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

/* Sets member `result` of every output, and returns. */
#define EACH(result, expression)                                                                   \
    for (size_t i = 0; i < count; i++)                                                             \
        out[i].result = (expression);                                                              \
    return

void ir_negate_cells(crocket_type type, size_t count, const ir_cell *in, ir_cell *out) {
    switch (type) {
    case CROCKET_F32: EACH(f32, -in[i].f32);
    case CROCKET_F64: EACH(f64, -in[i].f64);
    case CROCKET_BOOL: EACH(u32, !in[i].u32);
    default: EACH(u32, 0U - in[i].u32);
    }
}

#define FLOAT_CASES(t)                                                                             \
    case IR_ADD: EACH(t, add(a[i].t, b[i].t));                                                     \
    case IR_MUL: EACH(t, mul(a[i].t, b[i].t));                                                     \
    case IR_MAD: EACH(t, mad(a[i].t, b[i].t, c[i].t));                                             \
    case IR_DIVIDE: EACH(t, a[i].t / b[i].t);                                                      \
    case IR_MINIMUM: EACH(t, minimum(a[i].t, b[i].t));                                             \
    case IR_MAXIMUM: EACH(t, maximum(a[i].t, b[i].t));                                             \
    case IR_MAGNITUDE: EACH(t, magnitude(a[i].t));                                                 \
    case IR_ROOT: EACH(t, BY_PRECISION(a[i].t, sqrtf, sqrt)(a[i].t));                              \
    case IR_RECIPROCAL: EACH(t, reciprocal_##t(a[i].t));                                           \
    case IR_RECIPROCAL_ROOT: EACH(t, reciprocal_root_##t(a[i].t));                                 \
    case IR_SINE: EACH(t, sine_##t(a[i].t, 0));                                                    \
    case IR_COSINE: EACH(t, sine_##t(a[i].t, 1));                                                  \
    case IR_ARCTANGENT: EACH(t, arctangent_##t(a[i].t, b[i].t));                                   \
    case IR_LESS: EACH(u32, a[i].t < b[i].t);                                                      \
    case IR_LESS_EQUAL: EACH(u32, a[i].t <= b[i].t);                                               \
    case IR_EQUAL: EACH(u32, a[i].t == b[i].t);                                                    \
    case IR_IS_FINITE: EACH(u32, isfinite(a[i].t) != 0);                                           \
    default: assert(false)

static void evaluate_f32(ir_op op, size_t count, const ir_cell *a, const ir_cell *b,
                         const ir_cell *c, ir_cell *out) {
    switch (op) { FLOAT_CASES(f32); }
}

static void evaluate_f64(ir_op op, size_t count, const ir_cell *a, const ir_cell *b,
                         const ir_cell *c, ir_cell *out) {
    switch (op) { FLOAT_CASES(f64); }
}

static void evaluate_u32(ir_op op, size_t count, const ir_cell *a, const ir_cell *b,
                         const ir_cell *c, ir_cell *out) {
    switch (op) {
    case IR_ADD: EACH(u32, a[i].u32 + b[i].u32);
    case IR_MUL: EACH(u32, a[i].u32 * b[i].u32);
    case IR_MAD: EACH(u32, a[i].u32 * b[i].u32 + c[i].u32);
    case IR_DIVIDE: EACH(u32, b[i].u32 ? a[i].u32 / b[i].u32 : 0);
    case IR_MINIMUM: EACH(u32, a[i].u32 < b[i].u32 ? a[i].u32 : b[i].u32);
    case IR_MAXIMUM: EACH(u32, a[i].u32 < b[i].u32 ? b[i].u32 : a[i].u32);
    case IR_LESS: EACH(u32, a[i].u32 < b[i].u32);
    case IR_LESS_EQUAL: EACH(u32, a[i].u32 <= b[i].u32);
    case IR_EQUAL: EACH(u32, a[i].u32 == b[i].u32);
    case IR_AND: EACH(u32, a[i].u32 & b[i].u32);
    case IR_OR: EACH(u32, a[i].u32 | b[i].u32);
    case IR_XOR: EACH(u32, a[i].u32 ^ b[i].u32);
    case IR_LOWEST_BIT: EACH(u32, (uint32_t)__builtin_ffs((int)a[i].u32) - 1);
    case IR_SHIFT_LEFT: EACH(u32, a[i].u32 << (b[i].u32 & 31));
    case IR_SHIFT_RIGHT: EACH(u32, a[i].u32 >> (b[i].u32 & 31));
    default: assert(false);
    }
}

void ir_evaluate(ir_op op, crocket_type from, crocket_type to, size_t count,
                 const ir_cell *const in[3], ir_cell *out) {
    if (op == IR_CHOOSE) {
        for (size_t i = 0; i < count; i++)
            out[i] = in[2][i].u32 ? in[0][i] : in[1][i];
    } else if (op == IR_CAST) {
        for (size_t i = 0; i < count; i++)
            out[i] = ir_cell_from_double(ir_cell_to_double(in[0][i], from), to);
    } else if (from == CROCKET_F32) {
        evaluate_f32(op, count, in[0], in[1], in[2], out);
    } else if (from == CROCKET_F64) {
        evaluate_f64(op, count, in[0], in[1], in[2], out);
    } else {
        evaluate_u32(op, count, in[0], in[1], in[2], out);
    }
}
