/* Traced values, and arithmetic on them. */
#ifndef CROCKET_TRACE_SCALARS_H
#define CROCKET_TRACE_SCALARS_H

#include "trace_recording.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A handle to a traced value of one crocket_type. Its members are private. */
typedef struct crocket_scalar {
    uint32_t trace, handle;
} crocket_scalar;

/* A list of `count` handles, which C code indexes while tracing. It owns nothing. For storage that
 * a kernel indexes at run time, see crocket_matrix. */
typedef struct crocket_array {
    crocket_scalar *at;
    size_t count;
} crocket_array;

/* The handles in the `bytes` bytes at `scalars`, as an array. Nothing is copied. */
static inline crocket_array crocket_array_view(void *scalars, size_t bytes) {
    crocket_array view = {(crocket_scalar *)scalars, bytes / sizeof(crocket_scalar)};
    return view;
}

/* Memory that a kernel indexes at run time. matrix.h defines it. */
struct crocket_matrix;

/* A variable made only of scalars, such as a crocket_vec3 or a struct of your own, as an array. In
 * C, it does not compile for a crocket_array, which needs no view, or for a matrix or a pointer. */
#ifdef __cplusplus
#define CROCKET_ALL(variable) crocket_array_view(&(variable), sizeof(variable))
#endif
#ifndef __cplusplus
// clang-format off
#define CROCKET_ALL(variable)                                                                      \
    (__extension__ _Generic(&(variable),                                                           \
        crocket_array *: "pass a crocket_array as it is",                                          \
        struct crocket_matrix *: "a matrix is not made of scalars",                                \
        crocket_scalar **: "a pointer has no length",                                              \
        default: crocket_array_view))(&(variable), sizeof(variable))
// clang-format on
#endif

/* Room for `count` handles, which ends with the trace. Using one before it is set is an error. */
crocket_array crocket_array_new(crocket_trace *trace, size_t count);

/* Such an array of `count` real zeros. */
crocket_array crocket_zeros(crocket_trace *trace, size_t count);

/* Sets each of `values` to a real zero. */
void crocket_set_zero(crocket_trace *trace, crocket_array values);

/* ---- Constants ---- */

/* `value`, converted to `type` as by crocket_cast. */
crocket_scalar crocket_constant(crocket_trace *trace, crocket_type type, double value);

/* `value` in the precision that the kernel runs in. */
crocket_scalar crocket_real(crocket_trace *trace, double value);

/* `value` as a u32: the type of indices and counts. */
crocket_scalar crocket_u32(crocket_trace *trace, uint32_t value);

/* `value` in the type of `example`. */
crocket_scalar crocket_like(crocket_scalar example, double value);

/* The type of `x`; CROCKET_REAL once the trace has failed. */
crocket_type crocket_type_of(crocket_scalar x);

/* Whether `x` is known to be zero while tracing. */
bool crocket_is_zero(crocket_scalar x);

/* Whether `x` is known while tracing. If so, and `value` is not null, sets it to the value in
 * double precision. */
bool crocket_is_known(crocket_scalar x, double *value);

/* ---- Arithmetic ----
 * The operands of a call have one type, which is that of the result. Integers wrap. */

/* -a */
crocket_scalar crocket_neg(crocket_scalar a);

/* a + b */
crocket_scalar crocket_add(crocket_scalar a, crocket_scalar b);

/* a - b */
crocket_scalar crocket_sub(crocket_scalar a, crocket_scalar b);

/* a b */
crocket_scalar crocket_mul(crocket_scalar a, crocket_scalar b);

/* a b + sum, rounded once. */
crocket_scalar crocket_mul_add(crocket_scalar a, crocket_scalar b, crocket_scalar sum);

/* a / b. Integers round down, and an integer divided by zero is zero. */
crocket_scalar crocket_div(crocket_scalar a, crocket_scalar b);

/* The lesser of a and b. Of a NaN and x, it is x. */
crocket_scalar crocket_min(crocket_scalar a, crocket_scalar b);

/* The greater of a and b. Of a NaN and x, it is x. */
crocket_scalar crocket_max(crocket_scalar a, crocket_scalar b);

/* |a|, for a float. */
crocket_scalar crocket_abs(crocket_scalar a);

/* The square root of the float a, correctly rounded. */
crocket_scalar crocket_sqrt(crocket_scalar a);

/* ---- Elementary functions of floats ----
 * They are branch-free, and good to a few ulp over the ranges in docs/arithmetic.md. */

/* 1 / a */
crocket_scalar crocket_reciprocal(crocket_scalar a);

/* 1 / sqrt(a) */
crocket_scalar crocket_reciprocal_sqrt(crocket_scalar a);

/* The sine of a radians. */
crocket_scalar crocket_sin(crocket_scalar a);

/* The cosine of a radians. It shares its work with the sine of the same value. */
crocket_scalar crocket_cos(crocket_scalar a);

/* The angle of the point (x, y), from -pi to pi. */
crocket_scalar crocket_atan2(crocket_scalar y, crocket_scalar x);

/* e to the power a. */
crocket_scalar crocket_exp(crocket_scalar a);

/* The natural logarithm of a. */
crocket_scalar crocket_log(crocket_scalar a);

/* ---- Comparisons and choices ---- */

/* The bool a < b. Like the next two, it is false if either is NaN. */
crocket_scalar crocket_less(crocket_scalar a, crocket_scalar b);

/* The bool a <= b. */
crocket_scalar crocket_less_equal(crocket_scalar a, crocket_scalar b);

/* The bool a == b. */
crocket_scalar crocket_equal(crocket_scalar a, crocket_scalar b);

/* The bool that says that the float a is neither infinite nor NaN. */
crocket_scalar crocket_is_finite(crocket_scalar a);

/* `yes` if the bool `condition` holds, and otherwise `no`. Both are computed. */
crocket_scalar crocket_select(crocket_scalar condition, crocket_scalar yes, crocket_scalar no);

/* values.at[index] for a traced u32 `index`; past the end, the last. `values` are one or more plain
 * scalars of one type. */
crocket_scalar crocket_pick(crocket_array values, crocket_scalar index);

/* `a` converted to `type`. To u32 truncates and saturates, with NaN as 0. To bool is a != 0. */
crocket_scalar crocket_cast(crocket_scalar a, crocket_type type);

/* ---- Logic, on bools or on the bits of a u32 ---- */

/* Not a. */
crocket_scalar crocket_not(crocket_scalar a);

/* a and b. */
crocket_scalar crocket_and(crocket_scalar a, crocket_scalar b);

/* a or b, or both. */
crocket_scalar crocket_or(crocket_scalar a, crocket_scalar b);

/* a or b, but not both. */
crocket_scalar crocket_xor(crocket_scalar a, crocket_scalar b);

/* The u32 a, shifted up by the u32 `distance` modulo 32. */
crocket_scalar crocket_shift_left(crocket_scalar a, crocket_scalar distance);

/* The u32 a, shifted down by the u32 `distance` modulo 32. */
crocket_scalar crocket_shift_right(crocket_scalar a, crocket_scalar distance);

/* The place of the lowest bit that is set in the u32 a; 2^32 - 1 if none is. */
crocket_scalar crocket_lowest_bit(crocket_scalar a);

/* ---- Derivatives and debugging ---- */

/* The float a itself, but a derivative treats it as a constant. */
crocket_scalar crocket_detach(crocket_scalar a);

/* Shows `value` under `label` each time that the CPU passes here; of a field, each item in turn.
 * Code for a GPU or a header leaves it out, with all that only it needs. */
void crocket_probe(const char *label, crocket_scalar value);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
