/* Loops over the lanes of slots. They are inlined where `width` is a constant, and there become
 * vector instructions. */
#pragma once

#include "backend/cpu/execute.h"
#include "ir/arithmetic.h"

/* Clang unrolls unasked; if asked, it does so too early to vectorise well. */
#ifdef __clang__
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 8")
#endif

#define FOR_EACH_LANE(lane, width) UNROLLED for (size_t lane = 0; (lane) < (width); (lane)++)

#define FOR_EACH_ACTIVE(lane, active)                                                              \
    for (ir_lane_set rest = (active), lane;                                                        \
         rest && ((lane) = (size_t)__builtin_ctzll(rest), true); rest &= rest - 1)

/* A function for each op and type, such as IR_ADD_f32, so that its pointers can be `restrict`.
 * The compiler drops the operands that an op does not have. */
#define DEFINE_LANES(op, t, result, expression)                                                    \
    CROCKET_INLINE void op##_##t(size_t width, bool negates, result out[restrict],                 \
                                 const t as[restrict], const t bs[restrict],                       \
                                 const t cs[restrict]) {                                           \
        FOR_EACH_LANE (lane, width) {                                                              \
            __attribute__((unused))                                                                \
            const t a = as[lane],                                                                  \
                    b = negated_if_##t(bs[lane], (int)(op) == IR_ADD && negates),                  \
                    c = negated_if_##t(cs[lane], (int)(op) == IR_MAD && negates);                  \
            out[lane] = (expression);                                                              \
        }                                                                                          \
    }

/* The instructions that are like arithmetic, but are no op of the graph. */
#define CONVERSIONS(X)                                                                             \
    X(IR_COPY, f32, f32, negated_if_f32(a, negates))                                               \
    X(IR_COPY, f64, f64, negated_if_f64(a, negates))                                               \
    X(IR_COPY, u32, u32, negated_if_u32(a, negates))                                               \
    X(IR_NOT, u32, u32, negated_if_bool(a, true))                                                  \
    X(IR_TO_F64, f32, f64, a)                                                                      \
    X(IR_TO_F64, u32, f64, a)                                                                      \
    X(IR_TO_F32, f64, f32, (f32)a)                                                                 \
    X(IR_TO_U32, f64, u32, saturated_u32(a))                                                       \
    X(IR_TO_BOOL, f64, u32, a != 0)

IR_ARITHMETIC(DEFINE_LANES)
CONVERSIONS(DEFINE_LANES)

/* A table, since compilers vectorise a shift by the lane badly. */
#define FOUR_BITS(n) 1ULL << (n), 2ULL << (n), 4ULL << (n), 8ULL << (n)
#define SIXTEEN_BITS(n) FOUR_BITS(n), FOUR_BITS((n) + 4), FOUR_BITS((n) + 8), FOUR_BITS((n) + 12)
static const ir_lane_set lane_bits[IR_MANY_LANES] = {SIXTEEN_BITS(0), SIXTEEN_BITS(16),
                                                     SIXTEEN_BITS(32), SIXTEEN_BITS(48)};

#define DEFINE_MOVES(t)                                                                            \
    CROCKET_INLINE void fill_##t(size_t width, t out[restrict], t value) {                         \
        FOR_EACH_LANE (lane, width) {                                                              \
            out[lane] = value;                                                                     \
        }                                                                                          \
    }                                                                                              \
    CROCKET_INLINE void choose_##t(size_t width, t out[restrict], const t yes[restrict],           \
                                   const t no[restrict], const u32 condition[restrict]) {          \
        FOR_EACH_LANE (lane, width) {                                                              \
            const t a = yes[lane], b = no[lane];                                                   \
            out[lane] = condition[lane] ? a : b;                                                   \
        }                                                                                          \
    }                                                                                              \
    CROCKET_INLINE void advance_##t(size_t width, ir_lane_set active, t carry[restrict],           \
                                    const t next[restrict]) {                                      \
        FOR_EACH_LANE (lane, width) {                                                              \
            const t a = next[lane], b = carry[lane];                                               \
            carry[lane] = active & lane_bits[lane] ? a : b;                                        \
        }                                                                                          \
    }

DEFINE_MOVES(f32)
DEFINE_MOVES(f64)
DEFINE_MOVES(u32)

CROCKET_INLINE ir_lane_set lanes_other_than(size_t width, const u32 *values, u32 value) {
    ir_lane_set lanes = 0;
    FOR_EACH_LANE (lane, width) {
        lanes |= lane_bits[lane] & (0 - (ir_lane_set)(values[lane] != value));
    }
    return lanes;
}
