/* The graph's arithmetic as vector code, with the bits of ir/arithmetic.h. */
#pragma once

#include "backend/cpu/jit/vector_code.h"
#include "ir/ops.h"

static inline unsigned vec_size_of(crocket_type type) {
    return type == CROCKET_F64 ? 8 : 4;
}

vec vec_cell(vec_code *code, crocket_type type, ir_cell cell);

/* Minus for numbers, and not for bools. */
vec vec_negate(vec_code *code, crocket_type type, vec a);

/* Any arithmetic op but a cast, on operands of `type`. `negates` applies to the last operand of an
 * ADD or a MAD. */
vec vec_arithmetic(vec_code *code, ir_op op, crocket_type type, const vec in[3], bool negates);

vec vec_cast(vec_code *code, vec a, crocket_type from, crocket_type to);

/* ---- Floats of one size ---- */

typedef struct {
    vec_code *code;
    unsigned size;
} vec_floats;

static inline vec float_op(vec_floats f, vec_op op, vec a, vec b) {
    return vec_apply(f.code, op, f.size, a, b, 0);
}

static inline vec float_constant(vec_floats f, double value) {
    return vec_float(f.code, f.size, value);
}

static inline vec sign_bit(vec_floats f) {
    return float_constant(f, -0.0);
}

static inline vec float_magnitude(vec_floats f, vec a) {
    return vec_int(f.code, VEC_AND_NOT, sign_bit(f), a);
}

/* `op` is VEC_MIN or VEC_MAX. A NaN loses to any number, and of two zeros the first wins. */
vec float_extreme(vec_floats f, vec_op op, vec a, vec b);

/* ---- elementary.c ---- */

vec float_sine(vec_floats f, vec x, unsigned quarters);
vec float_reciprocal(vec_floats f, vec x);
vec float_reciprocal_root(vec_floats f, vec x);
vec float_arctangent(vec_floats f, vec y, vec x);
vec float_exponential(vec_floats f, vec x);
vec float_logarithm(vec_floats f, vec x);
