/* NEON, under the AAPCS64 calling convention. Every instruction is one word: an opcode, with
 * registers in bits 0, 5 and 16. See the Arm Architecture Reference Manual, chapter C7. */
#include "backend/cpu/jit/target.h"

#include <string.h>

/* Base n is register Xn, and the entry's arguments are the first three. These are temporary. */
enum { FRAME = VEC_FRAME, ADDRESS = 9, NUMBER = 10, TESTED = 11, START = 12, LINK = 30, SP = 31 };

enum { SPARE = 31 }; /* a vector register */

/* It makes most vector instructions take elements of 8 bytes. */
static const uint32_t doubles = 1U << 22;

static const uint32_t opcodes[] = {
    [VEC_ADD] = 0x4E20D400,            /* fadd */
    [VEC_SUB] = 0x4EA0D400,            /* fsub */
    [VEC_MUL] = 0x6E20DC00,            /* fmul */
    [VEC_DIV] = 0x6E20FC00,            /* fdiv */
    [VEC_SQRT] = 0x6EA1F800,           /* fsqrt */
    [VEC_FMA] = 0x4E20CC00,            /* fmla */
    [VEC_FMS] = 0x4E20CC00,            /* fmla, after fneg */
    [VEC_FNMA] = 0x4EA0CC00,           /* fmls */
    [VEC_LESS] = 0x6EA0E400,           /* fcmgt, with the operands swapped */
    [VEC_LESS_EQUAL] = 0x6E20E400,     /* fcmge, likewise */
    [VEC_EQUAL] = 0x4E20E400,          /* fcmeq */
    [VEC_IADD] = 0x4EA08400,           /* add */
    [VEC_ISUB] = 0x6EA08400,           /* sub */
    [VEC_IEQUAL] = 0x6EA08C00,         /* cmeq */
    [VEC_SHIFT_LEFT] = 0x4F005400,     /* shl */
    [VEC_SHIFT_RIGHT] = 0x6F000400,    /* ushr */
    [VEC_IMUL] = 0x4EA09C00,           /* mul */
    [VEC_IMIN] = 0x6EA06C00,           /* umin */
    [VEC_IMAX] = 0x6EA06400,           /* umax */
    [VEC_SHIFT_LEFT_BY] = 0x6EA04400,  /* ushl */
    [VEC_SHIFT_RIGHT_BY] = 0x6EA04400, /* ushl, after neg */
    [VEC_AND] = 0x4E201C00,            /* and */
    [VEC_OR] = 0x4EA01C00,             /* orr */
    [VEC_XOR] = 0x6E201C00,            /* eor */
    [VEC_AND_NOT] = 0x4E601C00,        /* bic, with the operands swapped */
    [VEC_ZIP_LOW] = 0x4E803800,        /* zip1 */
    [VEC_ZIP_HIGH] = 0x4E807800,       /* zip2 */
    [VEC_INT_TO_F32] = 0x4E21D800,     /* scvtf */
    [VEC_F32_TO_INT] = 0x4EA1B800,     /* fcvtzs */
    [VEC_F32_TO_F64] = 0x0E617800,     /* fcvtl */
    [VEC_F64_TO_F32] = 0x0E616800,     /* fcvtn */
};

static const uint32_t FNEG = 0x6EA0F800, NEG = 0x6EA0B800, BSL = 0x6E601C00, BIT = 0x6EA01C00,
                      BIF = 0x6EE01C00, XTN_2S = 0x0EA12800, XTN_4H = 0x0E612800,
                      DUP_LANE = 0x4E000400, DUP_WORD = 0x4E040C00, UMOV = 0x0E003C00,
                      UMAXV = 0x6EB0A800, FMOV_X = 0x9E660000, LD1 = 0x0D408000, ST1 = 0x0D008000;

/* Stores, by the size of the register. A load has one more bit. */
static const uint32_t STR_S = 0xBD000000, STR_D = 0xFD000000, STR_Q = 0x3D800000,
                      STR_W = 0xB9000000, STR_X = 0xF9000000, LOADS = 1U << 22;

static const uint32_t MOVZ = 0x52800000, MOVK_HIGH = 0x72A00000, ADD_IMMEDIATE = 0x91000000,
                      SUB_IMMEDIATE = 0xD1000000, TIMES_4096 = 1U << 22, ADD_UXTW = 0x8B204000,
                      SUB_W = 0x4B000000, UMADDL = 0x9BA00000, RBIT = 0xDAC00000, CLZ = 0xDAC01000,
                      LSR_4 = 0xD344FC00, CBZ = 0x34000000, CBNZ = 0x35000000, TBZ = 0x36000000,
                      B = 0x14000000, BL = 0x94000000, BLR = 0xD63F0000, RET = 0xD65F03C0,
                      BTI_C = 0xD503245F;

/* ---- Encoding ---- */

static void put(jit_assembler *a, uint32_t opcode, unsigned d, unsigned n, unsigned m) {
    const uint32_t word = opcode | m << 16 | n << 5 | d;
    memcpy(jit_room(a), &word, sizeof word);
    a->count += sizeof word;
}

static void put_number(jit_assembler *a, unsigned r, uint32_t number) {
    put(a, MOVZ | (number & 0xFFFF) << 5, r, 0, 0);
    if (number >> 16)
        put(a, MOVK_HIGH | number >> 16 << 5, r, 0, 0);
}

/* Gives a register that holds base + offset: `r`, unless the base will do. */
static unsigned add_offset(jit_assembler *a, unsigned r, unsigned base, uint32_t offset) {
    if (offset >> 24) {
        put_number(a, r, offset);
        put(a, ADD_UXTW, r, base, r);
        return r;
    }
    if (offset >> 12)
        put(a, ADD_IMMEDIATE | TIMES_4096 | offset >> 12 << 10, r, base, 0);
    if (offset & 0xFFF)
        put(a, ADD_IMMEDIATE | (offset & 0xFFF) << 10, r, offset >> 12 ? r : base, 0);
    return offset ? r : base;
}

/* The instruction has 12 bits for an offset in units of its size. */
static void access(jit_assembler *a, uint32_t opcode, unsigned size, unsigned r, jit_place at) {
    const uint32_t near = at.offset % (size << 12);
    put(a, opcode | near / size << 10, r, add_offset(a, ADDRESS, at.number, at.offset - near), 0);
}

/* ---- Operations ---- */

static unsigned memory_operands(vec_op op) {
    (void)op;
    return 0;
}

static void copy(jit_assembler *a, unsigned to, unsigned from) {
    if (to != from)
        put(a, opcodes[VEC_OR], to, from, from);
}

static void move(jit_assembler *a, jit_place to, jit_place from) {
    if (to.is_memory)
        access(a, STR_Q, 16, from.number, to);
    else if (from.is_memory)
        access(a, STR_Q | LOADS, 16, to.number, from);
    else
        copy(a, to.number, from.number);
}

static uint32_t sized(const jit_operation *o, uint32_t opcode) {
    return opcode | (o->size == 8 ? doubles : 0);
}

/* It adds to its result, which therefore must not hold a factor. */
static void multiply_add(jit_assembler *a, const jit_operation *o) {
    const unsigned x = o->in[0].number, y = o->in[1].number, addend = o->in[2].number;
    const unsigned sum = o->out == x || o->out == y ? SPARE : o->out;
    if (o->op == VEC_FMS)
        put(a, sized(o, FNEG), sum, addend, 0);
    else
        copy(a, sum, addend);
    put(a, sized(o, opcodes[o->op]), sum, x, y);
    copy(a, o->out, sum);
}

static void choose(jit_assembler *a, unsigned out, unsigned mask, unsigned yes, unsigned no) {
    if (out == no) {
        put(a, BIT, out, yes, mask);
    } else if (out == yes) {
        put(a, BIF, out, no, mask);
    } else {
        copy(a, out, mask);
        put(a, BSL, out, yes, no);
    }
}

/* NEON's own minimum and maximum treat NaNs and zeros otherwise. */
static void extreme(jit_assembler *a, const jit_operation *o) {
    const unsigned x = o->in[0].number, y = o->in[1].number;
    const unsigned mask = o->out == x || o->out == y ? SPARE : o->out;
    put(a, sized(o, opcodes[VEC_LESS]), mask, o->op == VEC_MIN ? y : x, o->op == VEC_MIN ? x : y);
    choose(a, o->out, mask, x, y);
}

static void read_word(jit_assembler *a, unsigned r, unsigned vector, unsigned word) {
    put(a, UMOV, r, vector, word << 3 | 4);
}

/* Narrowing leaves 16 bits for each word. */
static void first_word(jit_assembler *a, const jit_operation *o) {
    put(a, XTN_4H, SPARE, o->in[0].number, 0);
    put(a, FMOV_X, NUMBER, SPARE, 0);
    put(a, RBIT, NUMBER, NUMBER, 0);
    put(a, CLZ, NUMBER, NUMBER, 0);
    put(a, LSR_4, NUMBER, NUMBER, 0);
    put(a, DUP_WORD, o->out, NUMBER, 0);
}

/* A gather or a scatter, lane by lane. */
static void access_lanes(jit_assembler *a, const jit_operation *o) {
    enum { LANE_ACCESS = 3 }; /* instructions */
    const bool stores = o->op == VEC_SCATTER;
    const unsigned start = add_offset(a, START, o->address.number, o->address.offset);
    for (unsigned word = 0; word < 4; word += o->size / 4) {
        if (stores) {
            read_word(a, NUMBER, o->in[2].number, word);
            put(a, CBZ, NUMBER, 1 + LANE_ACCESS, 0);
        }
        read_word(a, NUMBER, o->in[0].number, word);
        put(a, ADD_UXTW | (o->size == 8 ? 3 : 2) << 10, NUMBER, start, NUMBER);
        const uint32_t lane = word >> 1 << 30 | (o->size == 8 ? 1 << 10 : (word & 1) << 12);
        put(a, (stores ? ST1 : LD1) | lane, stores ? o->in[1].number : o->out, NUMBER, 0);
    }
}

static void gather_part(jit_assembler *a, const jit_operation *o) {
    access(a, STR_W | LOADS, 4, NUMBER,
           in_memory(o->in[0].number, o->in[0].offset + o->lane * o->size));
    const unsigned start = add_offset(a, START, o->address.number, o->address.offset);
    put(a, ADD_UXTW | (o->size == 8 ? 3 : 2) << 10, NUMBER, start, NUMBER);
    move(a, in_register(o->out), in_memory(NUMBER, 0));
}

static void compute(jit_assembler *a, const jit_operation *o) {
    const unsigned x = o->in[0].number, y = o->in[1].number;
    const uint32_t store_one = o->size == 8 ? STR_D : STR_S;
    switch (o->op) {
    case VEC_FMA:
    case VEC_FMS:
    case VEC_FNMA: multiply_add(a, o); break;
    case VEC_MIN:
    case VEC_MAX: extreme(a, o); break;
    case VEC_LESS:
    case VEC_LESS_EQUAL:
    case VEC_AND_NOT: put(a, sized(o, opcodes[o->op]), o->out, y, x); break;
    case VEC_SHIFT_LEFT: put(a, opcodes[o->op], o->out, x, 8 * o->size + o->bits); break;
    case VEC_SHIFT_RIGHT: put(a, opcodes[o->op], o->out, x, 16 * o->size - o->bits); break;
    case VEC_SHIFT_RIGHT_BY:
        put(a, NEG, SPARE, y, 0);
        put(a, opcodes[o->op], o->out, x, SPARE);
        break;
    case VEC_SELECT: choose(a, o->out, o->in[2].number, x, y); break;
    case VEC_FIRST_WORD: first_word(a, o); break;
    case VEC_F32_TO_F64:
        put(a, XTN_2S, o->out, x, 0);
        put(a, opcodes[o->op], o->out, o->out, 0);
        break;
    case VEC_F64_TO_F32:
        put(a, opcodes[o->op], o->out, x, 0);
        put(a, opcodes[VEC_ZIP_LOW], o->out, o->out, o->out);
        break;
    case VEC_LOAD: move(a, in_register(o->out), o->address); break;
    case VEC_STORE: move(a, o->address, o->in[1]); break;
    case VEC_BROADCAST:
        access(a, store_one | LOADS, o->size, o->out, o->address);
        put(a, DUP_LANE, o->out, o->out, o->size);
        break;
    case VEC_STORE_ONE: access(a, store_one, o->size, y, o->address); break;
    case VEC_GATHER_PARTS: gather_part(a, o); break;
    case VEC_GATHER:
    case VEC_SCATTER: access_lanes(a, o); break;
    default: put(a, sized(o, opcodes[o->op]), o->out, x, y); /* y is 0 for one operand */
    }
}

static void point(jit_assembler *a, unsigned pointer, unsigned base, const jit_place *index,
                  uint32_t stride) {
    if (base >= VEC_PORTS) {
        const size_t data = offsetof(jit_frame, data) + (base - VEC_PORTS) * sizeof(void *);
        access(a, STR_X | LOADS, 8, pointer, in_memory(FRAME, data));
        base = pointer;
    }
    if (!index)
        return;
    if (index->is_memory)
        access(a, STR_W | LOADS, 4, NUMBER, *index);
    else
        read_word(a, NUMBER, index->number, 0);
    put_number(a, START, stride);
    put(a, UMADDL | base << 10, pointer, NUMBER, START);
}

/* ---- Control ---- */

static void test(jit_assembler *a, unsigned mask) {
    put(a, UMAXV, SPARE, mask, 0);
    read_word(a, TESTED, SPARE, 0);
}

/* A conditional branch reaches only 1 MB, so it hops over one that reaches 128 MB. */
static size_t jump(jit_assembler *a, vec_quantifier lanes) {
    put(a, lanes == VEC_ANY ? CBZ : CBNZ, TESTED, 2, 0);
    put(a, B, 0, 0, 0);
    return a->count - 4;
}

static void aim(jit_assembler *a, size_t from, size_t destination) {
    uint32_t word;
    memcpy(&word, a->bytes + from, sizeof word);
    word |= (uint32_t)(destination - from) >> 2 & 0x3FFFFFF;
    memcpy(a->bytes + from, &word, sizeof word);
}

static void poll(jit_assembler *a, uint32_t work) {
    enum { SIGN = 31, CALL_AND_JUMP = 3 };
    const jit_place fuel = in_memory(FRAME, offsetof(jit_frame, fuel));
    access(a, STR_W | LOADS, 4, NUMBER, fuel);
    put_number(a, START, work);
    put(a, SUB_W, NUMBER, NUMBER, START);
    access(a, STR_W, 4, NUMBER, fuel);
    put(a, TBZ | (uint32_t)SIGN << 19, NUMBER, 1 + CALL_AND_JUMP, 0);
    put(a, BL, 0, 0, 0);
    aim(a, a->count - 4, a->poll);
    aim(a, jump(a, VEC_ANY), a->exit);
}

/* The stack holds the two return addresses, the bases during a poll, and the low halves of V8 to
 * V15, which belong to the caller. */
enum { OUTER_LINK = 0, INNER_LINK = 8, BASES = 16, CALLERS = 48, STACK_BYTES = 112 };

static void access_poll_state(jit_assembler *a, uint32_t direction) {
    access(a, STR_X | direction, 8, LINK, in_memory(SP, INNER_LINK));
    for (unsigned base = 0; base < VEC_PORTS; base++)
        access(a, STR_X | direction, 8, base, in_memory(SP, BASES + 8 * base));
    for (unsigned r = 0; r < SPARE; r++)
        access(a, STR_Q | direction, 16, r, in_memory(FRAME, offsetof(jit_frame, saved) + 16 * r));
}

static void access_callers_state(jit_assembler *a, uint32_t direction) {
    access(a, STR_X | direction, 8, LINK, in_memory(SP, OUTER_LINK));
    for (unsigned i = 0; i < 8; i++)
        access(a, STR_D | direction, 8, 8 + i, in_memory(SP, CALLERS + 8 * i));
}

/* Calls the frame's `poll`, and leaves its answer as a test does. */
static void put_poll_routine(jit_assembler *a) {
    const uint32_t low_byte = 0x12001C00; /* and w, w, #0xFF */
    access_poll_state(a, 0);
    access(a, STR_X | LOADS, 8, NUMBER, in_memory(FRAME, offsetof(jit_frame, poll)));
    put(a, BLR, 0, NUMBER, 0);
    put(a, low_byte, TESTED, 0, 0);
    access_poll_state(a, LOADS);
    put(a, RET, 0, 0, 0);
}

static void end(jit_assembler *a) {
    access_callers_state(a, LOADS);
    put(a, ADD_IMMEDIATE | STACK_BYTES << 10, SP, SP, 0);
    put(a, RET, 0, 0, 0);
}

static size_t begin(jit_assembler *a) {
    a->poll = a->count;
    put_poll_routine(a);
    a->exit = a->count;
    end(a);
    const size_t entry = a->count;
    put(a, BTI_C, 0, 0, 0);
    put(a, SUB_IMMEDIATE | STACK_BYTES << 10, SP, SP, 0);
    access_callers_state(a, 0);
    return entry;
}

const jit_target jit_neon = {
    "neon", 16, SPARE, memory_operands, begin, end, compute, move, point, test, jump, aim, poll};
