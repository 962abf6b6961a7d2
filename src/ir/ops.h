/* The table of ops, and what the arithmetic ones compute. */
#pragma once

#include <crocket/crocket.h>

enum {
    IR_FLOATS = 1 << CROCKET_REAL | 1 << CROCKET_F32 | 1 << CROCKET_F64,
    IR_INTEGERS = 1 << CROCKET_U32,
    IR_NUMBERS = IR_FLOATS | IR_INTEGERS,
    IR_BITS = IR_INTEGERS | 1 << CROCKET_BOOL,
    IR_ANYTHING = IR_FLOATS | IR_BITS,
};

enum {
    IR_COMMUTES = 1,    /* its first two operands may change places */
    IR_GIVES_BOOL = 2,  /* whatever its operands' type */
    IR_EFFECT = 4,      /* it gives no value, and is live for what it does */
    IR_STATEFUL = 8,    /* two with equal operands differ, so it is never merged or hoisted */
    IR_NAMES_PORT = 16, /* `detail` is a port */
    IR_HAS_LIST = 32,   /* `detail` is a list of further operands */
    IR_FREE = 64,       /* it costs no instruction */
};

/* What an op does with each operand, as a letter in the table. */
typedef enum {
    IR_VALUE = 'v',    /* a derivative flows through it, if it is a float */
    IR_INERT = 'i',    /* none does: an index, a count, a condition, or a side of a comparison */
    IR_FIELD = 'f',    /* a field, read at another item than the node's own */
    IR_NEXT = 'n',     /* a carry's next value: the only operand that comes later than its node */
    IR_EVENT = 'e',    /* the end of a region, or a call: it must have run, and has no value */
    IR_READS = 'a',    /* a version of an array */
    IR_CONSUMES = 'A', /* a version of an array, which nothing may read afterwards */
} ir_operand_kind;

/* X(op, name in dumps and in emitted code, operand kinds, operand types, flags).
 * Ops with operand types are arithmetic: pure functions of their operands alone. An op's number
 * goes into the order of commuting operands, so add rows at the end. */
#define IR_OPS(X)                                                                                  \
    X(CONSTANT, "constant", "", 0, IR_FREE)                                                        \
    X(LOAD, "load", "i", 0, IR_NAMES_PORT)                                                         \
    X(STORE, "store", "iv", 0, IR_NAMES_PORT | IR_EFFECT)                                          \
    X(ROWS, "rows", "", 0, IR_NAMES_PORT)           /* the length of a table */                    \
    X(ITEM, "item", "", 0, IR_FREE)                 /* the field 0, 1, 2, ... */                   \
    X(PICK, "pick", "i", 0, IR_HAS_LIST)            /* one of the list */                          \
    X(TAKE, "take", "fi", 0, 0)                     /* one item of a field */                      \
    X(INDEX, "index", "", 0, IR_STATEFUL | IR_FREE) /* the round of a loop */                      \
    X(CARRY, "carry", "vn", 0, IR_STATEFUL)         /* first value, next value */                  \
    X(END, "end", "ii", 0, IR_STATEFUL)             /* runs region `detail`: count, condition */   \
    X(RESULT, "result", "ev", 0, IR_STATEFUL | IR_FREE) /* a carry, after its loop */              \
    X(ADD, "add", "vv", IR_NUMBERS, IR_COMMUTES)                                                   \
    X(MUL, "mul", "vv", IR_NUMBERS, IR_COMMUTES)                                                   \
    X(MAD, "mad", "vvv", IR_NUMBERS, IR_COMMUTES)                                                  \
    X(DIVIDE, "divide", "vv", IR_NUMBERS, 0)                                                       \
    X(MINIMUM, "minimum", "vv", IR_NUMBERS, IR_COMMUTES)                                           \
    X(MAXIMUM, "maximum", "vv", IR_NUMBERS, IR_COMMUTES)                                           \
    X(MAGNITUDE, "magnitude", "v", IR_FLOATS, 0)                                                   \
    X(ROOT, "root", "v", IR_FLOATS, 0)                                                             \
    X(RECIPROCAL, "reciprocal", "v", IR_FLOATS, 0)                                                 \
    X(RECIPROCAL_ROOT, "reciprocal_root", "v", IR_FLOATS, 0)                                       \
    X(SINE, "sine", "v", IR_FLOATS, 0)                                                             \
    X(COSINE, "cosine", "v", IR_FLOATS, 0)                                                         \
    X(ARCTANGENT, "arctangent", "vv", IR_FLOATS, 0)                                                \
    X(LESS, "less", "ii", IR_NUMBERS, IR_GIVES_BOOL)                                               \
    X(LESS_EQUAL, "less_equal", "ii", IR_NUMBERS, IR_GIVES_BOOL)                                   \
    X(EQUAL, "equal", "ii", IR_NUMBERS, IR_GIVES_BOOL)                                             \
    X(IS_FINITE, "is_finite", "i", IR_FLOATS, IR_GIVES_BOOL)                                       \
    X(CHOOSE, "choose", "vvi", IR_ANYTHING, 0) /* yes, no, condition */                            \
    X(CAST, "cast", "v", IR_ANYTHING, 0)                                                           \
    X(AND, "bit_and", "ii", IR_BITS, IR_COMMUTES)                                                  \
    X(OR, "bit_or", "ii", IR_BITS, IR_COMMUTES)                                                    \
    X(XOR, "bit_xor", "ii", IR_BITS, IR_COMMUTES)                                                  \
    X(LOWEST_BIT, "lowest_bit", "i", IR_INTEGERS, 0)                                               \
    X(SHIFT_LEFT, "shift_left", "ii", IR_INTEGERS, 0)                                              \
    X(SHIFT_RIGHT, "shift_right", "ii", IR_INTEGERS, 0)                                            \
    X(EXP, "exponential", "v", IR_FLOATS, 0)                                                       \
    X(LOG, "logarithm", "v", IR_FLOATS, 0)                                                         \
    X(DETACH, "detach", "i", IR_FLOATS, IR_FREE)      /* its operand, with no derivative */        \
    X(PORT, "port", "", 0, IR_NAMES_PORT | IR_FREE)   /* an input port, to hand on to a call */    \
    X(PROBE, "probe", "v", 0, IR_EFFECT)              /* shows a value under label `detail` */     \
    X(ARRAY, "array", "", 0, IR_STATEFUL)             /* the first version: zeros */               \
    X(READ, "read", "aii", 0, 0)                      /* row, column; 0 out of range */            \
    X(WRITE, "write", "Aiiv", 0, IR_STATEFUL)         /* gives the next version */                 \
    X(CALL, "call", "", 0, IR_STATEFUL | IR_HAS_LIST) /* see ir_binding */                         \
    X(RETURN, "return", "e", 0,                                                                    \
      IR_STATEFUL | IR_FREE) /* the version after a call's port `detail` */

#define IR_ENUMERATE(op, ...) IR_##op,
typedef enum { IR_OPS(IR_ENUMERATE) } ir_op;
enum { IR_OP_COUNT = sizeof((char[]){IR_OPS(IR_ENUMERATE)}) };
#undef IR_ENUMERATE

typedef struct {
    const char *name;
    const char *operand_kinds; /* an ir_operand_kind for each */
    unsigned arity, operand_types, flags;
} ir_op_info;

enum { IR_MAX_ARITY = 4 };

extern const ir_op_info ir_ops[];
extern const char *const ir_type_names[];

/* Whether the op has any of these flags. */
static inline bool ir_op_is(ir_op op, unsigned flags) {
    return ir_ops[op].flags & flags;
}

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
