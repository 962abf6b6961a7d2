/* Most ops are one instruction. The rest are built here from those that all processors have. */
#include "backend/cpu/jit/arithmetic.h"

#include <math.h>
#include <string.h>

vec vec_cell(vec_code *code, crocket_type type, ir_cell cell) {
    uint64_t bits = type == CROCKET_BOOL ? 0U - cell.u32 : cell.u32;
    if (type == CROCKET_F64)
        memcpy(&bits, &cell.f64, sizeof bits);
    return vec_bits(code, vec_size_of(type), bits);
}

vec vec_negate(vec_code *code, crocket_type type, vec a) {
    if (ir_is_float(type))
        return vec_int(code, VEC_XOR, a, sign_bit((vec_floats){code, vec_size_of(type)}));
    return type == CROCKET_BOOL ? vec_not(code, a) : vec_int(code, VEC_ISUB, vec_u32(code, 0), a);
}

/* ---- Floats ---- */

static bool is_known_float(vec_floats f, vec a, double *value) {
    uint64_t bits;
    ir_cell cell;
    if (!vec_is_constant(f.code, a, &bits))
        return false;
    memcpy(&cell, &bits, sizeof cell);
    *value = f.size == 4 ? cell.f32 : cell.f64;
    return true;
}

/* MIN and MAX give their second operand if either is NaN. */
static bool is_never_nan(vec_floats f, vec a) {
    enum { MOST_STEPS = 16 };
    for (int step = 0; step < MOST_STEPS; step++) {
        const vec_instruction *own = vec_get(f.code, a);
        a = own->op == VEC_MIN || own->op == VEC_MAX ? own->in[1] : a;
    }
    double value;
    return is_known_float(f, a, &value) && !isnan(value);
}

vec float_extreme(vec_floats f, vec_op op, vec a, vec b) {
    double known;
    if (is_never_nan(f, a))
        return float_op(f, op, b, a);
    if (is_known_float(f, b, &known) && known != 0 && !isnan(known)) /* a tie has no winner */
        return float_op(f, op, a, b);
    if (is_never_nan(f, b)) /* a NaN becomes the worst of all numbers */
        return float_op(
            f, op, b, float_op(f, op, a, float_constant(f, op == VEC_MIN ? INFINITY : -INFINITY)));
    return vec_select(f.code, float_op(f, VEC_EQUAL, a, a), float_op(f, op, b, a), b);
}

static vec float_arithmetic(vec_floats f, ir_op op, const vec in[3], bool negates) {
    const vec a = in[0], b = in[1];
    switch (op) {
    case IR_ADD: return float_op(f, negates ? VEC_SUB : VEC_ADD, a, b);
    case IR_MUL: return float_op(f, VEC_MUL, a, b);
    case IR_MAD: return vec_apply(f.code, negates ? VEC_FMS : VEC_FMA, f.size, a, b, in[2]);
    case IR_DIVIDE: return float_op(f, VEC_DIV, a, b);
    case IR_MINIMUM: return float_extreme(f, VEC_MIN, a, b);
    case IR_MAXIMUM: return float_extreme(f, VEC_MAX, a, b);
    case IR_MAGNITUDE: return float_magnitude(f, a);
    case IR_ROOT: return float_op(f, VEC_SQRT, a, 0);
    case IR_RECIPROCAL: return float_reciprocal(f, a);
    case IR_RECIPROCAL_ROOT: return float_reciprocal_root(f, a);
    case IR_SINE: return float_sine(f, a, 0);
    case IR_COSINE: return float_sine(f, a, 1);
    case IR_ARCTANGENT: return float_arctangent(f, a, b);
    case IR_EXP: return float_exponential(f, a);
    case IR_LOG: return float_logarithm(f, a);
    case IR_LESS: return float_op(f, VEC_LESS, a, b);
    case IR_LESS_EQUAL: return float_op(f, VEC_LESS_EQUAL, a, b);
    case IR_EQUAL: return float_op(f, VEC_EQUAL, a, b);
    case IR_IS_FINITE:
        return float_op(f, VEC_LESS, float_magnitude(f, a), float_constant(f, INFINITY));
    default: __builtin_unreachable();
    }
}

/* ---- Integers as doubles ----
 * The low 32 bits of the double 2^52 + n are the integer n. */

static vec low_words(vec_code *code, vec a) {
    return vec_and(code, a, vec_bits(code, 8, UINT32_MAX));
}

/* Of 64-bit integers below 2^32. */
static vec to_double(vec_floats f, vec n) {
    const vec magic = float_constant(f, 0x1p52);
    return float_op(f, VEC_SUB, vec_int(f.code, VEC_OR, n, magic), magic);
}

/* The reverse, for 0 <= x < 2^32. Where the sum has rounded up, adding the mask takes 1 off. */
static vec whole_part(vec_floats f, vec x) {
    const vec magic = float_constant(f, 0x1p52), sum = float_op(f, VEC_ADD, x, magic);
    const vec is_over = float_op(f, VEC_LESS, x, float_op(f, VEC_SUB, sum, magic));
    return low_words(f.code, vec_int(f.code, VEC_IADD, sum, is_over));
}

static vec join_words(vec_code *code, vec low, vec high) {
    return vec_int(code, VEC_OR, low, vec_shift(code, VEC_SHIFT_LEFT, 8, high, 32));
}

static vec high_words(vec_code *code, vec a) {
    return vec_shift(code, VEC_SHIFT_RIGHT, 8, a, 32);
}

/* ---- Integers ---- */

/* Rounding to a double cannot carry the quotient of two 32-bit integers to the next whole number.
 */
static vec whole_quotient(vec_code *code, vec a, vec b) {
    const vec_floats f = {code, 8};
    const vec dividend = to_double(f, a), divisor = to_double(f, b);
    return whole_part(f, float_op(f, VEC_DIV, dividend, divisor));
}

static vec divide(vec_code *code, vec a, vec b) {
    uint64_t bits;
    if (vec_is_constant(code, b, &bits) && __builtin_popcount((uint32_t)bits) == 1)
        return vec_shift(code, VEC_SHIFT_RIGHT, 4, a, (unsigned)__builtin_ctzll(bits));
    const vec low = whole_quotient(code, low_words(code, a), low_words(code, b));
    const vec high = code->lane_bytes == 8
                         ? low
                         : whole_quotient(code, high_words(code, a), high_words(code, b));
    const vec is_zero = vec_int(code, VEC_IEQUAL, b, vec_u32(code, 0));
    return vec_int(code, VEC_AND_NOT, is_zero, join_words(code, low, high));
}

/* The exponent of a & -a as a float, or all ones for 0. */
static vec lowest_bit(vec_code *code, vec a) {
    const vec bit = vec_and(code, a, vec_negate(code, CROCKET_U32, a));
    vec exponent = vec_shift(code, VEC_SHIFT_RIGHT, 4, vec_int(code, VEC_INT_TO_F32, bit, 0), 23);
    exponent =
        vec_and(code, vec_int(code, VEC_ISUB, exponent, vec_u32(code, 127)), vec_u32(code, 31));
    return vec_int(code, VEC_OR, exponent, vec_int(code, VEC_IEQUAL, a, vec_u32(code, 0)));
}

static vec shift_count(vec_code *code, vec b) {
    uint64_t bits;
    return vec_is_constant(code, b, &bits) ? vec_u32(code, bits & 31)
                                           : vec_and(code, b, vec_u32(code, 31));
}

static vec integer_arithmetic(vec_code *code, ir_op op, const vec in[3], bool negates) {
    const vec a = in[0], b = in[1];
    const vec_op sum = negates ? VEC_ISUB : VEC_IADD;
    switch (op) {
    case IR_ADD: return vec_int(code, sum, a, b);
    case IR_MUL: return vec_int(code, VEC_IMUL, a, b);
    case IR_MAD: return vec_int(code, sum, vec_int(code, VEC_IMUL, a, b), in[2]);
    case IR_DIVIDE: return divide(code, a, b);
    case IR_MINIMUM: return vec_int(code, VEC_IMIN, a, b);
    case IR_MAXIMUM: return vec_int(code, VEC_IMAX, a, b);
    case IR_LESS: return vec_below(code, a, b);
    case IR_LESS_EQUAL: return vec_not(code, vec_below(code, b, a));
    case IR_EQUAL: return vec_int(code, VEC_IEQUAL, a, b);
    case IR_AND: return vec_and(code, a, b);
    case IR_OR: return vec_int(code, VEC_OR, a, b);
    case IR_XOR: return vec_int(code, VEC_XOR, a, b);
    case IR_LOWEST_BIT: return lowest_bit(code, a);
    case IR_SHIFT_LEFT: return vec_int(code, VEC_SHIFT_LEFT_BY, a, shift_count(code, b));
    case IR_SHIFT_RIGHT: return vec_int(code, VEC_SHIFT_RIGHT_BY, a, shift_count(code, b));
    default: __builtin_unreachable();
    }
}

vec vec_arithmetic(vec_code *code, ir_op op, crocket_type type, const vec in[3], bool negates) {
    if (op == IR_CHOOSE)
        return vec_select(code, in[2], in[0], in[1]);
    return ir_is_float(type)
               ? float_arithmetic((vec_floats){code, vec_size_of(type)}, op, in, negates)
               : integer_arithmetic(code, op, in, negates);
}

/* ---- Casts ---- */

/* Both halves convert exactly, so the sum rounds once. */
static vec u32_to_f32(vec_code *code, vec a) {
    const vec high = vec_int(code, VEC_INT_TO_F32, vec_shift(code, VEC_SHIFT_RIGHT, 4, a, 16), 0);
    const vec low = vec_int(code, VEC_INT_TO_F32, vec_and(code, a, vec_u32(code, 0xFFFF)), 0);
    return vec_apply(code, VEC_FMA, 4, high, vec_float(code, 4, 65536), low);
}

/* The instruction is for signed integers, so bit 31 goes around it. */
static vec f32_to_u32(vec_floats f, vec a) {
    vec_code *code = f.code;
    const vec x = float_op(f, VEC_MAX, a, float_constant(f, 0)), half = float_constant(f, 0x1p31);
    const vec is_high = float_op(f, VEC_LESS_EQUAL, half, x);
    const vec is_over = float_op(f, VEC_LESS_EQUAL, float_constant(f, 0x1p32), x);
    const vec rest = float_op(f, VEC_SUB, x, vec_and(code, is_high, half));
    const vec high_bits = vec_int(code, VEC_OR, vec_and(code, is_high, sign_bit(f)), is_over);
    return vec_int(code, VEC_OR, vec_int(code, VEC_F32_TO_INT, rest, 0), high_bits);
}

static vec f64_to_u32(vec_floats f, vec a) {
    const vec not_negative = float_op(f, VEC_MAX, a, float_constant(f, 0));
    const vec n = whole_part(f, float_op(f, VEC_MIN, not_negative, float_constant(f, UINT32_MAX)));
    return join_words(f.code, n, n);
}

vec vec_cast(vec_code *code, vec a, crocket_type from, crocket_type to) {
    const vec_floats source = {code, vec_size_of(from)};
    if (from == to)
        return a;
    if (from == CROCKET_BOOL)
        return vec_and(code, a, vec_cell(code, to, ir_cell_from_double(1, to)));
    if (to == CROCKET_BOOL)
        return vec_not(code, float_op(source, ir_is_float(from) ? VEC_EQUAL : VEC_IEQUAL, a,
                                      vec_u32(code, 0)));
    if (from == CROCKET_U32)
        return to == CROCKET_F32 ? u32_to_f32(code, a)
                                 : to_double((vec_floats){code, 8}, low_words(code, a));
    if (to == CROCKET_U32)
        return from == CROCKET_F32 ? f32_to_u32(source, a) : f64_to_u32(source, a);
    return vec_int(code, to == CROCKET_F64 ? VEC_F32_TO_F64 : VEC_F64_TO_F32, a, 0);
}
