/* A graph as the CPU runs it: a flat list of instructions, in one precision, with fields and scans
 * written out item by item, and functions written out at each call. Nothing is folded. */
#pragma once

#include "ir/outline.h"

/* The ops are those of the enum below, the graph's arithmetic other than casts, and these:
 *
 *     IR_LOAD   at index in[0]; `detail` is the column, from 1, if that index is a row
 *     IR_STORE  in[1] at index in[0]
 *     IR_ROWS
 *     IR_PICK   choice in[0] of list `detail`
 *     IR_ARRAY  zeroes window `detail`
 *     IR_READ   window `detail` at row in[0] and column in[1]
 *     IR_WRITE  in[2] likewise
 *     IR_PROBE  shows in[0] under label `detail`
 *     IR_END    ends the program, or a part of a loop
 *
 * An each and an if are loops too. A loop is RUN_LOOP, its body, an END that reads the condition,
 * the ADVANCEs, and another END. */
enum {
    IR_LOAD_FIXED = IR_OP_COUNT, /* element `detail`, which is known to be within the port */
    IR_STORE_FIXED,              /* in[1] likewise */
    IR_READ_UNIFORM,             /* a READ whose row and column are the same in all lanes */
    IR_WRITE_UNIFORM,
    IR_COPY,
    IR_NOT,
    IR_TO_F64, /* a cast is this, and then one of the next three */
    IR_TO_F32,
    IR_TO_U32,
    IR_TO_BOOL,
    IR_RUN_LOOP, /* in[0] rounds, counted in `out`; `detail` more instructions belong to it */
    IR_ADVANCE,  /* the carry in[1] becomes in[0] */
    IR_CODED_OP_COUNT
};
_Static_assert(IR_TYPED(IR_CODED_OP_COUNT, CROCKET_F32) <= UINT8_MAX, "a code is one byte");

/* What is proved of an access. A port's index counts as a column. */
enum { IR_ROW_IN_RANGE = 1, IR_COLUMN_IN_RANGE = 2 };

typedef struct {
    uint8_t code; /* IR_TYPED of the op and the type that it works on */
    bool negates; /* the last operand of an ADD, a MAD or a COPY */
    uint8_t port; /* of a load, a store or ROWS */
    union {
        uint8_t kind;     /* of a loop: IR_LOOP, IR_FIRST or IR_LEAST */
        uint8_t in_range; /* of a load, a store, a read or a write */
    };
    uint32_t detail;
    uint32_t out, in[3]; /* slots, or 0 for none; `out` is never an operand's slot */
} ir_instruction;

static inline unsigned ir_op_of(const ir_instruction *instruction) {
    return instruction->code / IR_TYPE_COUNT;
}

/* That of its first operand; of a read, a load or a pick, that of its result. */
static inline crocket_type ir_type_of(const ir_instruction *instruction) {
    return CROCKET_F32 + instruction->code % IR_TYPE_COUNT;
}

typedef struct {
    uint32_t *at; /* slots, doubled, plus 1 if negated */
    uint32_t count;
    uint32_t last_pick; /* the last instruction that reads the list */
} ir_choices;

typedef struct {
    crocket_type type;
    uint32_t slot;
    ir_cell cell;
} ir_preset;

/* An array, whose elements are slots, row after row. A function sees the rows of a port as one long
 * row, so a column may reach past the array's own. */
typedef struct {
    uint32_t first_slot, rows, columns, reach;
    uint32_t array; /* the window that is the whole of it */
    bool is_written_first;
} ir_window;

/* A slot holds a value for each lane. Each type has its own, counted from 1 with those of arrays
 * first; a bool is a u32. */
typedef struct {
    VECTOR(ir_instruction) instructions;
    VECTOR(ir_choices) lists;
    VECTOR(ir_preset) constants;
    VECTOR(ir_window) windows;
    VECTOR(const char *) labels;
    uint32_t slot_counts[CROCKET_U32 + 1]; /* by type, with slot 0 */
    crocket_type precision;
    const crocket_port_info *ports;
    uint32_t port_count;
    _Atomic double *seconds_per_problem; /* on one core in the last run, which guides the next */
} ir_bytecode;

typedef struct {
    crocket_type type;
    bool is_constant;
    bool is_uniform;   /* it follows from constants and rounds alone, so all lanes agree on it */
    ir_cell cell;      /* of a constant */
    uint32_t negative; /* the variable with a constant's negative, once there is one */
    uint32_t loop;     /* of which it is the index */
} ir_variable;

/* What the graph knows of a loop, beyond what it takes to run it. */
typedef struct {
    ir_region_kind kind;
    bool is_race;
    bool can_share_rounds; /* lanes may run them at once: see independence.h and ir_is_map */
    uint32_t most_rounds;
    float usual_rounds; /* 0 if the trace does not say */
} ir_loop;

/* Bytecode before it has slots. Its operands are variables, which are set once, except that an
 * ADVANCE sets a carry again. Variable 0 stands for none. */
typedef struct {
    ir_bytecode *code;
    VECTOR(ir_variable) variables;
    VECTOR(ir_loop) loops;
} ir_listing;

/* ---- decode.c ---- */

/* `precision` is CROCKET_F32 or CROCKET_F64. The result does not refer to the outline. */
const ir_bytecode *ir_decode(arena *memory, const ir_outline *outline, crocket_type precision);

/* Its first step. The code lives in `memory`, and the rest in `scratch`. */
ir_listing ir_list_instructions(arena *memory, arena *scratch, const ir_outline *outline,
                                crocket_type precision);

/* ---- slots.c ---- */

/* Replaces the numbers of variables in the code with slots, which those that are never needed at
 * once share, so that the work stays in the CPU's cache. The slots that the code counts already are
 * left alone. */
void ir_assign_slots(arena *memory, ir_bytecode *code, const ir_variable *variables,
                     uint32_t count);
