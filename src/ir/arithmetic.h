/* What each arithmetic op computes from one set of operands. Folding and the interpreter both
 * expand these tables, so they cannot disagree. Everything is inline, so that a loop over lanes
 * becomes vector instructions. */
#pragma once

#include "ir/ops.h"

#include <math.h>

#define CROCKET_INLINE static inline __attribute__((always_inline))

/* Named as the members of an ir_cell. */
typedef float f32;
typedef double f64;
typedef uint32_t u32;

/* The minimum and maximum are fmin and fmax without the call, and with what C leaves open fixed: a
 * quiet NaN loses to any number, a signalling one gives NaN, and of two zeros the first wins. */
#define DEFINE_FLOAT_BASICS(t, bits_type, quiet_bit)                                               \
    typedef union {                                                                                \
        t value;                                                                                   \
        bits_type bits;                                                                            \
    } pun_##t;                                                                                     \
    CROCKET_INLINE bits_type t##_bits(t value) {                                                   \
        return (pun_##t){.value = value}.bits;                                                     \
    }                                                                                              \
    CROCKET_INLINE t bits_##t(bits_type bits) {                                                    \
        return (pun_##t){.bits = bits}.value;                                                      \
    }                                                                                              \
    CROCKET_INLINE t negated_if_##t(t x, bool negate) {                                            \
        return bits_##t(t##_bits(x) ^ (bits_type)negate << (8 * sizeof x - 1));                    \
    }                                                                                              \
    CROCKET_INLINE bool signals_##t(t x) {                                                         \
        return (t##_bits(x) ^ (quiet_bit)) << 1 > t##_bits(NAN) << 1;                              \
    }                                                                                              \
    CROCKET_INLINE t winner_##t(t a, t b, bool a_wins) {                                           \
        t winner = (a_wins | (b != b)) ? a : b;                                                    \
        return ((int)signals_##t(a) | signals_##t(b)) ? NAN : winner;                              \
    }
DEFINE_FLOAT_BASICS(f32, unsigned, 1U << 22)
DEFINE_FLOAT_BASICS(f64, unsigned long long, 1ULL << 51)

CROCKET_INLINE u32 negated_if_u32(u32 x, bool negate) {
    return (x ^ (0U - negate)) + negate;
}

CROCKET_INLINE u32 negated_if_bool(u32 x, bool negate) {
    return x ^ negate;
}

#define BY_PRECISION(x, narrow, wide) _Generic((x), float : (narrow), double : (wide))
#define add(a, b) ((a) + (b))
#define mul(a, b) ((a) * (b))
#define mad(a, b, c) BY_PRECISION(a, fmaf, fma)(a, b, c)
#define minimum(a, b) BY_PRECISION(a, winner_f32, winner_f64)(a, b, (a) <= (b))
#define maximum(a, b) BY_PRECISION(a, winner_f32, winner_f64)(a, b, (a) >= (b))
#define magnitude(a) BY_PRECISION(a, fabsf, fabs)(a)
#define to_bits(x) BY_PRECISION(x, f32_bits, f64_bits)(x)
#define from_bits(x) _Generic((x), unsigned : bits_f32, unsigned long long : bits_f64)(x)
#include "ir/elementary.h"

/* A cast goes through a double. */
CROCKET_INLINE u32 saturated_u32(f64 x) {
    const f64 not_negative = maximum(x, 0.0);
    return (u32)minimum(not_negative, (f64)UINT32_MAX);
}

/* X(op, the type of the operands a, b and c, the type of the result, the result). */
#define IR_FLOAT_ARITHMETIC(X, t)                                                                  \
    X(IR_ADD, t, t, add(a, b))                                                                     \
    X(IR_MUL, t, t, mul(a, b))                                                                     \
    X(IR_MAD, t, t, mad(a, b, c))                                                                  \
    X(IR_DIVIDE, t, t, a / b)                                                                      \
    X(IR_MINIMUM, t, t, minimum(a, b))                                                             \
    X(IR_MAXIMUM, t, t, maximum(a, b))                                                             \
    X(IR_MAGNITUDE, t, t, magnitude(a))                                                            \
    X(IR_ROOT, t, t, BY_PRECISION(a, sqrtf, sqrt)(a))                                              \
    X(IR_RECIPROCAL, t, t, reciprocal_##t(a))                                                      \
    X(IR_RECIPROCAL_ROOT, t, t, reciprocal_root_##t(a))                                            \
    X(IR_SINE, t, t, sine_##t(a, 0))                                                               \
    X(IR_COSINE, t, t, sine_##t(a, 1))                                                             \
    X(IR_ARCTANGENT, t, t, arctangent_##t(a, b))                                                   \
    X(IR_EXP, t, t, exponential_##t(a))                                                            \
    X(IR_LOG, t, t, logarithm_##t(a))                                                              \
    X(IR_LESS, t, u32, a < b)                                                                      \
    X(IR_LESS_EQUAL, t, u32, a <= b)                                                               \
    X(IR_EQUAL, t, u32, a == b)                                                                    \
    X(IR_IS_FINITE, t, u32, magnitude(a) < INFINITY)

#define IR_ARITHMETIC(X)                                                                           \
    IR_FLOAT_ARITHMETIC(X, f32)                                                                    \
    IR_FLOAT_ARITHMETIC(X, f64)                                                                    \
    X(IR_ADD, u32, u32, a + b)                                                                     \
    X(IR_MUL, u32, u32, (a * b))                                                                   \
    X(IR_MAD, u32, u32, (a * b) + c)                                                               \
    X(IR_DIVIDE, u32, u32, b ? a / b : 0)                                                          \
    X(IR_MINIMUM, u32, u32, a < b ? a : b)                                                         \
    X(IR_MAXIMUM, u32, u32, a < b ? b : a)                                                         \
    X(IR_LESS, u32, u32, a < b)                                                                    \
    X(IR_LESS_EQUAL, u32, u32, a <= b)                                                             \
    X(IR_EQUAL, u32, u32, a == b)                                                                  \
    X(IR_AND, u32, u32, (a & b))                                                                   \
    X(IR_OR, u32, u32, a | b)                                                                      \
    X(IR_XOR, u32, u32, a ^ b)                                                                     \
    X(IR_LOWEST_BIT, u32, u32, (u32)__builtin_ffs((int)a) - 1)                                     \
    X(IR_SHIFT_LEFT, u32, u32, a << (b & 31))                                                      \
    X(IR_SHIFT_RIGHT, u32, u32, a >> (b & 31))

/* IR_TYPED, for a type as the tables name it. */
enum { IR_TYPE_f32 = CROCKET_F32, IR_TYPE_f64 = CROCKET_F64, IR_TYPE_u32 = CROCKET_U32 };
#define IR_CODE(op, t) IR_TYPED(op, IR_TYPE_##t)
