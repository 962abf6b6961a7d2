/* Vector code: what lies between the bytecode and a processor's instructions. Each op is one
 * instruction, or nearly, on every processor, and each value fills one register. A value that all
 * lanes agree on is simply repeated in them, and a bool is a mask of all ones or all zeros.
 *
 * A lane is 4 bytes wide, or 8 in code that has doubles. There a 32-bit value stands in both halves
 * of its lane, so that 32-bit instructions need no change, and every mask suits every type. */
#pragma once

#include "util/arena.h"

#include <stdbool.h>

/* The position of the instruction that gives a value. 0 stands for none. */
typedef uint32_t vec;

enum {
    VEC_COMMUTES = 1, /* its first two operands may change places */
    VEC_EFFECT = 2,   /* it gives no value */
    VEC_ACCESS = 4,   /* of the memory at base + a x stride + offset, where `a` may be none */
};

/* X(op, flags). The operands are a, b and c, whose elements have the instruction's size. */
#define VEC_OPS(X)                                                                                 \
    X(FIXED, 0) /* the vector at base + offset, which never changes; no instruction */             \
    /* Floats. */                                                                                  \
    X(ADD, VEC_COMMUTES)                                                                           \
    X(SUB, 0)                                                                                      \
    X(MUL, VEC_COMMUTES)                                                                           \
    X(DIV, 0)                                                                                      \
    X(SQRT, 0)                                                                                     \
    X(FMA, VEC_COMMUTES)  /* a b + c */                                                            \
    X(FMS, VEC_COMMUTES)  /* a b - c */                                                            \
    X(FNMA, VEC_COMMUTES) /* c - a b */                                                            \
    X(MIN, 0)             /* a < b ? a : b */                                                      \
    X(MAX, 0)             /* a > b ? a : b */                                                      \
    X(LESS, 0)                                                                                     \
    X(LESS_EQUAL, 0)                                                                               \
    X(EQUAL, VEC_COMMUTES)                                                                         \
    /* Unsigned integers. Those from IMUL on have 4 bytes. */                                      \
    X(IADD, VEC_COMMUTES)                                                                          \
    X(ISUB, 0)                                                                                     \
    X(IEQUAL, VEC_COMMUTES)                                                                        \
    X(SHIFT_LEFT, 0) /* by `offset` bits */                                                        \
    X(SHIFT_RIGHT, 0)                                                                              \
    X(IMUL, VEC_COMMUTES)                                                                          \
    X(IMIN, VEC_COMMUTES)                                                                          \
    X(IMAX, VEC_COMMUTES)                                                                          \
    X(SHIFT_LEFT_BY, 0) /* by b, which is below 32 */                                              \
    X(SHIFT_RIGHT_BY, 0)                                                                           \
    /* Bits and masks. */                                                                          \
    X(AND, VEC_COMMUTES)                                                                           \
    X(OR, VEC_COMMUTES)                                                                            \
    X(XOR, VEC_COMMUTES)                                                                           \
    X(AND_NOT, 0)    /* ~a & b */                                                                  \
    X(SELECT, 0)     /* c ? a : b */                                                               \
    X(FIRST_WORD, 0) /* in all lanes, the number of the first 32-bit word that the mask has */     \
    /* Within each 16 bytes: a0 b0 a1 b1 ... of their lower halves, or of their upper ones. */     \
    X(ZIP_LOW, 0)                                                                                  \
    X(ZIP_HIGH, 0)                                                                                 \
    /* Conversions. */                                                                             \
    X(INT_TO_F32, 0) /* of a signed integer */                                                     \
    X(F32_TO_INT, 0) /* toward zero, from below 2^31 */                                            \
    X(F32_TO_F64, 0)                                                                               \
    X(F64_TO_F32, 0)                                                                               \
    /* Memory. The index of the first four is the same in all lanes. The stride of the others */   \
    /* is their size, and so is the size of their indices. */                                      \
    X(LOAD, VEC_ACCESS)                                                                            \
    X(STORE, VEC_ACCESS | VEC_EFFECT)     /* b */                                                  \
    X(BROADCAST, VEC_ACCESS)              /* one element, to all lanes */                          \
    X(STORE_ONE, VEC_ACCESS | VEC_EFFECT) /* the first element of b */                             \
    X(GATHER, VEC_ACCESS)                                                                          \
    X(GATHER_PARTS, VEC_ACCESS) /* each 16 bytes at once, from the address of their `lane` */      \
    X(SCATTER, VEC_ACCESS | VEC_EFFECT) /* b, in the lanes of c */                                 \
    /* Control. IF ... END and LOOP ... REPEAT nest, and only variables carry values out. */       \
    X(VARIABLE, 0)        /* it starts as a */                                                     \
    X(ASSIGN, VEC_EFFECT) /* the variable b becomes a: in the lanes of c, if there is one */       \
    X(IF, VEC_EFFECT)     /* the mask a has some lane; with `is_inverted`, if it has none */       \
    X(END, VEC_EFFECT)                                                                             \
    X(LOOP, VEC_EFFECT)                                                                            \
    X(REPEAT, VEC_EFFECT) /* on a condition like IF's */                                           \
    X(POLL, VEC_EFFECT)   /* counts `offset` instructions of work, and may end the run */

#define VEC_ENUMERATE(op, flags) VEC_##op,
typedef enum { VEC_OPS(VEC_ENUMERATE) } vec_op;
#undef VEC_ENUMERATE

extern const uint8_t vec_op_flags[];

/* Where addresses start. VEC_PORTS + p is the caller's own memory for port p. */
enum { VEC_FRAME, VEC_CONSTANTS, VEC_SPILLS, VEC_PORTS };

typedef struct {
    uint8_t op;
    uint8_t size; /* 4 or 8 */
    uint8_t base;
    union {
        bool is_inverted;
        uint8_t lane;
    };
    vec in[3];
    uint32_t offset, stride; /* in bytes */
} vec_instruction;

typedef struct {
    unsigned base;
    vec index;
    uint32_t stride, offset;
} vec_address;

typedef struct {
    arena *memory;
    unsigned vector_bytes, lane_bytes;
    VECTOR(vec_instruction) instructions;
    VECTOR(uint64_t) constants; /* the memory at VEC_CONSTANTS */
    /* The rest serves to find equal values. */
    VECTOR(vec) blocks; /* the IFs and LOOPs that are open */
    vec lane_numbers;
    vec *recent;          /* by hash; a newer value takes the place of an older one */
    vec *recent_fixed;    /* likewise */
    VECTOR(vec) reusable; /* the values in `recent` that the open blocks have computed */
    vec last_store;
    vec last_change; /* since which all variables have kept their values */
} vec_code;

vec_code *vec_code_new(arena *memory, unsigned vector_bytes, unsigned lane_bytes);

static inline unsigned vec_lanes(const vec_code *code) {
    return code->vector_bytes / code->lane_bytes;
}

/* Valid until the next instruction is added. */
static inline const vec_instruction *vec_get(const vec_code *code, vec value) {
    return &code->instructions.at[value];
}

/* ---- Constants ---- */

/* Of these bits in each element of that size. */
vec vec_bits(vec_code *code, unsigned size, uint64_t bits);
vec vec_float(vec_code *code, unsigned size, double value);

static inline vec vec_u32(vec_code *code, uint32_t value) {
    return vec_bits(code, 4, value);
}

/* 0, 1, 2, ... */
vec vec_lane_numbers(vec_code *code);

/* Copies the bytes among the constants, and gives their offset. */
uint32_t vec_add_table(vec_code *code, const void *bytes, size_t count);

/* Whether all lanes hold one constant, and if so the first 8 bytes of it. */
bool vec_is_constant(const vec_code *code, vec value, uint64_t *bits);

/* ---- Values: these fold integers and masks but never floats, and reuse equal values ---- */

vec vec_apply(vec_code *code, vec_op op, unsigned size, vec a, vec b, vec c);
vec vec_shift(vec_code *code, vec_op op, unsigned size, vec a, unsigned bits);
vec vec_fixed(vec_code *code, unsigned base, uint32_t offset);

/* Of 32-bit integers, or of bits. */
static inline vec vec_int(vec_code *code, vec_op op, vec a, vec b) {
    return vec_apply(code, op, 4, a, b, 0);
}

static inline vec vec_and(vec_code *code, vec a, vec b) {
    return vec_int(code, VEC_AND, a, b);
}

static inline vec vec_not(vec_code *code, vec a) {
    return vec_int(code, VEC_XOR, a, vec_u32(code, UINT32_MAX));
}

static inline vec vec_select(vec_code *code, vec mask, vec yes, vec no) {
    return vec_apply(code, VEC_SELECT, 4, yes, no, mask);
}

/* Whether one 32-bit integer is below another. */
static inline vec vec_below(vec_code *code, vec a, vec b) {
    return vec_not(code, vec_int(code, VEC_IEQUAL, vec_int(code, VEC_IMIN, a, b), b));
}

/* ---- Memory and control ---- */

/* Gives the value of an op that loads. One that stores takes `value`, and a scatter `mask`. */
vec vec_access(vec_code *code, vec_op op, unsigned size, vec_address at, vec value, vec mask);

/* The gather of one of the elements in the 16 bytes at each lane's address. Those of the others
 * share most of its instructions. */
vec vec_gather_in_row(vec_code *code, unsigned size, vec_address at, unsigned element);

vec vec_variable(vec_code *code, vec first);
void vec_assign(vec_code *code, vec variable, vec value, vec mask);

typedef enum { VEC_ANY, VEC_NONE } vec_quantifier;

/* `is_uniform` says that all lanes agree on the mask. */
typedef struct {
    vec_quantifier lanes;
    vec mask;
    bool is_uniform;
} vec_condition;

void vec_if(vec_code *code, vec_condition condition);
void vec_end(vec_code *code);
void vec_loop(vec_code *code);
void vec_repeat(vec_code *code, vec_condition condition);
void vec_poll(vec_code *code, uint32_t work);
