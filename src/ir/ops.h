/* The scalar operations, and what they compute. */
#pragma once

#include <crocket/crocket.h>

enum {
    IR_FLOATS = 1 << CROCKET_REAL | 1 << CROCKET_F32 | 1 << CROCKET_F64,
    IR_INTEGERS = 1 << CROCKET_U32,
    IR_NUMBERS = IR_FLOATS | IR_INTEGERS,
    IR_BITS = IR_INTEGERS | 1 << CROCKET_BOOL,
    IR_ANYTHING = IR_FLOATS | IR_BITS,
};

/* X(op, name in dumps and in emitted code, operands, operand types, gives a bool).
 * Ops with operand types are arithmetic: pure functions of their operands alone. */
#define IR_OPS(X)                                                                                  \
    X(CONSTANT, "constant", 0, 0, false)                                                           \
    X(LOAD, "load", 1, 0, false)     /* port `detail` at an index */                               \
    X(STORE, "store", 2, 0, false)   /* to port `detail`: index, value */                          \
    X(ROWS, "rows", 0, 0, false)     /* the length of table port `detail` */                       \
    X(ITEM, "item", 0, 0, false)     /* the field 0, 1, 2, ... */                                  \
    X(PICK, "pick", 1, 0, false)     /* list `detail` at an index */                               \
    X(TAKE, "take", 2, 0, false)     /* a field at an index */                                     \
    X(INDEX, "index", 0, 0, false)   /* the round of a loop */                                     \
    X(CARRY, "carry", 2, 0, false)   /* first value, next value: the only operand that is later */ \
    X(END, "end", 2, 0, false)       /* runs region `detail`: count, condition */                  \
    X(RESULT, "result", 2, 0, false) /* a loop's end, and a carry */                               \
    X(ADD, "add", 2, IR_NUMBERS, false)                                                            \
    X(MUL, "mul", 2, IR_NUMBERS, false)                                                            \
    X(MAD, "mad", 3, IR_NUMBERS, false)                                                            \
    X(DIVIDE, "divide", 2, IR_NUMBERS, false)                                                      \
    X(MINIMUM, "minimum", 2, IR_NUMBERS, false)                                                    \
    X(MAXIMUM, "maximum", 2, IR_NUMBERS, false)                                                    \
    X(MAGNITUDE, "magnitude", 1, IR_FLOATS, false)                                                 \
    X(ROOT, "root", 1, IR_FLOATS, false)                                                           \
    X(RECIPROCAL, "reciprocal", 1, IR_FLOATS, false)                                               \
    X(RECIPROCAL_ROOT, "reciprocal_root", 1, IR_FLOATS, false)                                     \
    X(SINE, "sine", 1, IR_FLOATS, false)                                                           \
    X(COSINE, "cosine", 1, IR_FLOATS, false)                                                       \
    X(ARCTANGENT, "arctangent", 2, IR_FLOATS, false)                                               \
    X(LESS, "less", 2, IR_NUMBERS, true)                                                           \
    X(LESS_EQUAL, "less_equal", 2, IR_NUMBERS, true)                                               \
    X(EQUAL, "equal", 2, IR_NUMBERS, true)                                                         \
    X(IS_FINITE, "is_finite", 1, IR_FLOATS, true)                                                  \
    X(CHOOSE, "choose", 3, IR_ANYTHING, false) /* yes, no, condition */                            \
    X(CAST, "cast", 1, IR_ANYTHING, false)                                                         \
    X(AND, "bit_and", 2, IR_BITS, false)                                                           \
    X(OR, "bit_or", 2, IR_BITS, false)                                                             \
    X(XOR, "bit_xor", 2, IR_BITS, false)                                                           \
    X(LOWEST_BIT, "lowest_bit", 1, IR_INTEGERS, false)                                             \
    X(SHIFT_LEFT, "shift_left", 2, IR_INTEGERS, false)                                             \
    X(SHIFT_RIGHT, "shift_right", 2, IR_INTEGERS, false)

#define IR_ENUMERATE(op, ...) IR_##op,
typedef enum { IR_OPS(IR_ENUMERATE) } ir_op;
enum { IR_OP_COUNT = sizeof((char[]){IR_OPS(IR_ENUMERATE)}) };
#undef IR_ENUMERATE

typedef struct {
    const char *name;
    unsigned arity, operand_types;
    bool gives_bool;
} ir_op_info;

extern const ir_op_info ir_ops[];
extern const char *const ir_type_names[];

/* One value of any type. A bool is a u32 that is 0 or 1. */
typedef union {
    double f64;
    float f32;
    uint32_t u32;
} ir_cell;

static inline bool ir_is_float(crocket_type type) {
    return IR_FLOATS >> type & 1;
}

/* The functions below take types with CROCKET_REAL resolved by this. */
static inline crocket_type ir_resolve(crocket_type type, crocket_type precision) {
    return type == CROCKET_REAL ? precision : type;
}

static inline crocket_type ir_storage_type(crocket_type type) {
    return type == CROCKET_BOOL ? CROCKET_U32 : type;
}

/* An op and a type as one number, to switch on. */
enum { IR_TYPE_COUNT = CROCKET_BOOL - CROCKET_F32 + 1 };
#define IR_TYPED(op, type) (IR_TYPE_COUNT * (op) + ((type)-CROCKET_F32))

/* CROCKET_F32 or CROCKET_F64, for a precision as the public calls take it. Raises. */
crocket_type chosen_precision(crocket_type given);

size_t ir_type_size(crocket_type type);
double ir_cell_to_double(ir_cell cell, crocket_type type);
ir_cell ir_cell_from_double(double value, crocket_type type);

/* Element `index` of an array in memory. */
ir_cell ir_cell_load(const void *array, size_t index, crocket_type type);
void ir_cell_store(void *array, size_t index, crocket_type type, ir_cell cell);

/* What the sign bit of a handle means: minus for numbers, not for bools. */
ir_cell ir_negate_cell(crocket_type type, ir_cell cell);

/* Applies an arithmetic op to its operands, the first of which has type `from`. */
ir_cell ir_evaluate(ir_op op, crocket_type from, crocket_type to, const ir_cell in[3]);
