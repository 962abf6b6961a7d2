/* AVX2 and AVX-512, under the System V calling convention. The two differ in their prefix, VEX or
 * EVEX, and in that AVX-512 compares into mask registers, of which we use only k1.
 * See Intel's Software Developer's Manual, volume 2, chapter 2. */
#include "backend/cpu/jit/target.h"

#include <string.h>

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, K1 = 1 };

/* The entry's arguments are the first three. RAX, RCX and RBX are temporary. */
static const uint8_t bases[] = {RDI, RSI, RDX, R8, R9, R10, R11};

/* So that the busiest slots are within a displacement of one byte. */
enum { SPILL_BIAS = 128 };

/* ---- Encoding ---- */

/* What the ModRM byte's r/m field names: a register, or base + index x scale + offset. */
typedef struct {
    bool is_memory;
    uint8_t number, index, scale; /* a scale of 0 means no index */
    int32_t offset;
} operand;

static operand reg(unsigned number) {
    return (operand){.number = (uint8_t)number};
}

static operand at(unsigned base, size_t offset) {
    return (operand){true, (uint8_t)base, .offset = (int32_t)offset};
}

static operand indexed(operand base, unsigned index, unsigned scale) {
    base.index = (uint8_t)index;
    base.scale = (uint8_t)scale;
    return base;
}

static operand operand_of(jit_place place) {
    if (!place.is_memory)
        return reg(place.number);
    return at(bases[place.number], place.offset - (place.number == VEC_SPILLS ? SPILL_BIAS : 0));
}

static void put(jit_assembler *a, uint32_t bytes, size_t count) {
    memcpy(jit_room(a), &bytes, sizeof bytes); /* little-endian, like every host of ours */
    a->count += count;
}

/* Under EVEX a short displacement counts in `unit`s. No base is RSP or RBP, which are special. */
static void put_modrm(jit_assembler *a, unsigned field, operand rm, int32_t unit) {
    const int32_t steps = unit == 1 ? rm.offset : rm.offset / unit;
    const bool is_short = steps * unit == rm.offset && steps >= INT8_MIN && steps <= INT8_MAX;
    const unsigned mode = !rm.is_memory ? 3 : !rm.offset ? 0 : is_short ? 1 : 2;
    put(a, mode << 6 | (field & 7) << 3 | (rm.scale ? RSP : rm.number & 7), 1);
    if (rm.scale)
        put(a, (unsigned)__builtin_ctz(rm.scale) << 6 | (rm.index & 7U) << 3 | (rm.number & 7), 1);
    if (mode == 1 || mode == 2)
        put(a, (uint32_t)(mode == 1 ? steps : rm.offset), mode == 1 ? 1 : 4);
}

/* The bits that extend the register, the index and the base, as REX has them. */
static unsigned extensions(unsigned field, operand rm) {
    const unsigned x = rm.is_memory ? rm.index >> 3 & 1 : rm.number >> 4;
    return (field >> 3 & 1) << 2 | x << 1 | (rm.number >> 3 & 1);
}

/* An instruction on general registers of 4 or 8 bytes. `field` is one, or a part of the opcode. */
static void scalar(jit_assembler *a, unsigned size, unsigned opcode, unsigned field, operand rm) {
    const unsigned rex = (size == 8) << 3 | extensions(field, rm);
    if (rex)
        put(a, 0x40 | rex, 1);
    if (opcode > 0xFF)
        put(a, opcode >> 8, 1);
    put(a, opcode & 0xFF, 1);
    put_modrm(a, field, rm, 1);
}

enum { MOV_TO = 0x89, MOV = 0x8B, LEA = 0x8D, ADD = 0x03, AND = 0x23, TEST = 0x85, BSF = 0x0FBC };
enum {
    IMUL_BY = 0x69,
    WITH_IMMEDIATE = 0x81,
    INDIRECT = 0xFF,
    PUSH_ = 0x50,
    POP = 0x58,
    RET = 0xC3
};
enum { JZ = 0x74, JNZ = 0x75, JNS = 0x79, CALL = 0xE8, NEAR_JZ = 0x840F, NEAR_JNZ = 0x850F };

/* A vector opcode is its last byte, with its prefix, its map and these flags. */
enum {
    P66 = 1 << 8,
    PF3 = 2 << 8,
    PF2 = 3 << 8,
    M0F = 1 << 10,
    M38 = 2 << 10,
    M3A = 3 << 10,
    W = 1 << 12,
    EVEX_W = 1 << 13,  /* W, but only under EVEX */
    MASKED = 1 << 14,  /* by k1 */
    ELEMENT = 1 << 15, /* its memory is one element */
    PART = 1 << 16,    /* its memory is 16 bytes */
    XMM = 1 << 17,     /* it has 16 bytes, whatever the target's vectors */
};

static bool is_evex(const jit_assembler *a) {
    return a->target->vector_bytes == 64;
}

static void put_vex(jit_assembler *a, unsigned opcode, unsigned rxb, unsigned second,
                    bool is_long) {
    const unsigned map = opcode >> 10 & 3,
                   tail = (~second & 15) << 3 | is_long << 2 | (opcode >> 8 & 3);
    if (map == 1 && !(rxb & 3) && !(opcode & W))
        put(a, 0xC5 | ((~rxb & 4) << 5 | tail) << 8, 2);
    else
        put(a, 0xC4 | ((~rxb & 7) << 5 | map) << 8 | ((opcode & W ? 0x80 : 0) | tail) << 16, 3);
}

static void put_evex(jit_assembler *a, unsigned opcode, unsigned field, unsigned second,
                     operand rm) {
    /* A gather or a scatter has no second operand, and gives its fifth bit to the index. */
    const unsigned high = opcode & MASKED ? rm.index : second;
    const unsigned p0 = (~extensions(field, rm) & 7) << 5 | (~field & 16) | (opcode >> 10 & 3);
    const unsigned p1 =
        (opcode & (W | EVEX_W) ? 0x80 : 0) | (~second & 15) << 3 | 4 | (opcode >> 8 & 3);
    const unsigned p2 = (opcode & XMM ? 0 : 0x40) | (~high & 16) >> 1 | (opcode & MASKED ? K1 : 0);
    put(a, 0x62 | p0 << 8 | p1 << 16 | p2 << 24, 4);
}

/* op field, second, rm. An instruction that has no second operand takes 0 for it. */
static void vector(jit_assembler *a, unsigned opcode, unsigned field, unsigned second, operand rm) {
    int32_t unit = 1;
    if (is_evex(a)) {
        put_evex(a, opcode, field, second, rm);
        unit = opcode & PART ? 16 : !(opcode & ELEMENT) ? 64 : opcode & (W | EVEX_W) ? 8 : 4;
    } else {
        put_vex(a, opcode, extensions(field, rm), second,
                a->target->vector_bytes == 32 && !(opcode & XMM));
    }
    put(a, opcode & 0xFF, 1);
    put_modrm(a, field, rm, unit);
}

/* On mask registers, which always takes VEX. */
static void masks(jit_assembler *a, unsigned opcode, unsigned field, unsigned second, unsigned rm) {
    put_vex(a, opcode, 0, second, !(opcode & XMM));
    put(a, opcode & 0xFF, 1);
    put_modrm(a, field, reg(rm), 1);
}

/* ---- Opcodes ---- */

#define FLOATS(byte)                                                                               \
    { M0F | (byte), P66 | M0F | EVEX_W | (byte) }
#define FUSED(byte)                                                                                \
    { P66 | M38 | (byte), P66 | M38 | W | (byte) }

/* By op, for elements of 4 and of 8 bytes. */
static const unsigned opcodes[][2] = {
    [VEC_ADD] = FLOATS(0x58),
    [VEC_SUB] = FLOATS(0x5C),
    [VEC_MUL] = FLOATS(0x59),
    [VEC_DIV] = FLOATS(0x5E),
    [VEC_SQRT] = FLOATS(0x51),
    [VEC_FMA] = FUSED(0x98),
    [VEC_FMS] = FUSED(0x9A),
    [VEC_FNMA] = FUSED(0x9C),
    [VEC_MIN] = FLOATS(0x5D),
    [VEC_MAX] = FLOATS(0x5F),
    [VEC_LESS] = FLOATS(0xC2),
    [VEC_LESS_EQUAL] = FLOATS(0xC2),
    [VEC_EQUAL] = FLOATS(0xC2),
    [VEC_IADD] = {P66 | M0F | 0xFE, P66 | M0F | EVEX_W | 0xD4},
    [VEC_ISUB] = {P66 | M0F | 0xFA, P66 | M0F | EVEX_W | 0xFB},
    [VEC_IEQUAL] = {P66 | M0F | 0x76, P66 | M38 | EVEX_W | 0x29},
    [VEC_SHIFT_LEFT] = {P66 | M0F | 0x72, P66 | M0F | EVEX_W | 0x73},
    [VEC_SHIFT_RIGHT] = {P66 | M0F | 0x72, P66 | M0F | EVEX_W | 0x73},
    [VEC_IMUL] = {P66 | M38 | 0x40},
    [VEC_IMIN] = {P66 | M38 | 0x3B},
    [VEC_IMAX] = {P66 | M38 | 0x3F},
    [VEC_SHIFT_LEFT_BY] = {P66 | M38 | 0x47},
    [VEC_SHIFT_RIGHT_BY] = {P66 | M38 | 0x45},
    [VEC_AND] = {M0F | 0x54},
    [VEC_OR] = {M0F | 0x56},
    [VEC_XOR] = {M0F | 0x57},
    [VEC_AND_NOT] = {M0F | 0x55},
    [VEC_ZIP_LOW] = FLOATS(0x14),
    [VEC_ZIP_HIGH] = FLOATS(0x15),
    [VEC_INT_TO_F32] = {M0F | 0x5B},
    [VEC_F32_TO_INT] = {PF3 | M0F | 0x5B},
    [VEC_F32_TO_F64] = {M0F | 0x5A},
    [VEC_F64_TO_F32] = {P66 | M0F | EVEX_W | 0x5A},
    [VEC_LOAD] = {M0F | 0x10, M0F | 0x10},
    [VEC_STORE] = {M0F | 0x11, M0F | 0x11},
    [VEC_BROADCAST] = {P66 | M38 | ELEMENT | 0x58, P66 | M38 | ELEMENT | EVEX_W | 0x59},
    [VEC_STORE_ONE] = {PF3 | M0F | ELEMENT | XMM | 0x11, PF2 | M0F | ELEMENT | XMM | EVEX_W | 0x11},
    [VEC_GATHER] = {P66 | M38 | ELEMENT | MASKED | 0x92, P66 | M38 | ELEMENT | MASKED | W | 0x93},
    [VEC_SCATTER] = {P66 | M38 | ELEMENT | MASKED | 0xA2, P66 | M38 | ELEMENT | MASKED | W | 0xA3},
};

enum {
    VMOVAPS = M0F | 0x28,
    VMOVD_FROM = P66 | M0F | XMM | 0x6E,
    VMOVD_TO = P66 | M0F | XMM | 0x7E,
    VMOVMSKPS = M0F | 0x50,
    VMOVSLDUP = PF3 | M0F | 0x12,
    VPMOVZXDQ = P66 | M38 | 0x35,
    VPSHUFD = P66 | M0F | 0x70,
    VPERMQ = P66 | M3A | W | 0x00,
    VBLENDVPS = P66 | M3A | 0x4A,
    VTESTPS = P66 | M38 | 0x0E,
    VMOVUPS_PART = M0F | XMM | PART | 0x10,
    VINSERTF128 = P66 | M3A | PART | 0x18,
    /* AVX-512 */
    VPMOVQD = PF3 | M38 | 0x35,
    VPMOVM2D = PF3 | M38 | 0x38,
    VPMOVD2M = PF3 | M38 | 0x39,
    VPTERNLOGD = P66 | M3A | 0x25,
    KMOVW = M0F | XMM | 0x93,
    KORTESTW = M0F | XMM | 0x98,
    KXNORW = M0F | 0x46,
    VZEROUPPER = 0x77F8C5,
};

static unsigned opcode_of(const jit_operation *o) {
    return opcodes[o->op][o->size == 8];
}

static unsigned memory_operands(vec_op op) {
    switch (op) {
    case VEC_FMA:
    case VEC_FMS:
    case VEC_FNMA: return 7;
    case VEC_SELECT: return 1;
    default: return vec_op_flags[op] & VEC_COMMUTES ? 3 : vec_op_flags[op] & VEC_ACCESS ? 0 : 2;
    }
}

/* ---- Operations ---- */

static void move(jit_assembler *a, jit_place to, jit_place from) {
    if (to.is_memory)
        vector(a, opcodes[VEC_STORE][0], from.number, 0, operand_of(to));
    else
        vector(a, from.is_memory ? opcodes[VEC_LOAD][0] : VMOVAPS, to.number, 0, operand_of(from));
}

static bool is_register(jit_place place, unsigned number) {
    return !place.is_memory && place.number == number;
}

/* Only the last operand can be in memory. A low register there makes the prefix shorter. */
static void binary(jit_assembler *a, const jit_operation *o, unsigned out) {
    const bool is_shorter = !o->in[1].is_memory && o->in[0].number < o->in[1].number;
    const bool swaps = vec_op_flags[o->op] & VEC_COMMUTES && (o->in[0].is_memory || is_shorter);
    vector(a, opcode_of(o), out, o->in[swaps].number, operand_of(o->in[!swaps]));
}

static void compare(jit_assembler *a, const jit_operation *o) {
    binary(a, o, is_evex(a) ? K1 : o->out);
    if (o->op != VEC_IEQUAL)
        put(a, o->op == VEC_LESS ? 1 : o->op == VEC_LESS_EQUAL ? 2 : 0, 1);
    if (is_evex(a))
        vector(a, VPMOVM2D | (o->size == 8 ? W : 0), o->out, 0, reg(K1));
}

/* It overwrites an operand. The forms are 132: d = d m + v, 213: d = v d + m, 231: d = v m + d. */
static void multiply_add(jit_assembler *a, const jit_operation *o) {
    enum { FORM_213 = 0x10, FORM_231 = 0x20 };
    jit_place in[3] = {o->in[0], o->in[1], o->in[2]};
    if (!is_register(in[0], o->out) && !is_register(in[1], o->out) && !is_register(in[2], o->out)) {
        const int copied = in[0].is_memory ? 0 : in[1].is_memory ? 1 : 2;
        move(a, in_register(o->out), in[copied]);
        in[copied] = in_register(o->out);
    }
    const jit_place other = in[is_register(in[0], o->out)];
    if (is_register(in[2], o->out))
        vector(a, opcode_of(o) + FORM_231, o->out, in[in[0].is_memory].number,
               operand_of(in[!in[0].is_memory]));
    else if (other.is_memory)
        vector(a, opcode_of(o), o->out, in[2].number, operand_of(other));
    else
        vector(a, opcode_of(o) + FORM_213, o->out, other.number, operand_of(in[2]));
}

/* VPTERNLOG takes a truth table, in which its three operands are these patterns. */
static void select_by_logic(jit_assembler *a, const jit_operation *o) {
    enum { FIRST = 0xF0, SECOND = 0xCC, THIRD = 0xAA };
    const jit_place yes = o->in[0], no = o->in[1], mask = o->in[2];
    if (is_register(no, o->out)) {
        vector(a, VPTERNLOGD, o->out, mask.number, operand_of(yes));
        put(a, (SECOND & THIRD) | (~SECOND & FIRST), 1);
    } else if (is_register(yes, o->out)) {
        vector(a, VPTERNLOGD, o->out, mask.number, operand_of(no));
        put(a, (SECOND & FIRST) | (~SECOND & THIRD), 1);
    } else {
        if (mask.number != o->out)
            move(a, in_register(o->out), mask);
        vector(a, VPTERNLOGD, o->out, no.number, operand_of(yes));
        put(a, (FIRST & THIRD) | (~FIRST & SECOND), 1);
    }
}

static void blend(jit_assembler *a, const jit_operation *o) {
    vector(a, VBLENDVPS, o->out, o->in[1].number, operand_of(o->in[0]));
    put(a, (unsigned)o->in[2].number << 4, 1);
}

static void first_word(jit_assembler *a, const jit_operation *o) {
    if (is_evex(a)) {
        vector(a, VPMOVD2M, K1, 0, operand_of(o->in[0]));
        masks(a, KMOVW, RAX, 0, K1);
    } else {
        vector(a, VMOVMSKPS, RAX, 0, operand_of(o->in[0]));
    }
    scalar(a, 4, BSF, RAX, reg(RAX));
    vector(a, VMOVD_FROM, o->out, 0, reg(RAX));
    vector(a, opcodes[VEC_BROADCAST][0], o->out, 0, reg(o->out));
}

/* The conversions want their floats side by side, where we have each twice. */
static void widen(jit_assembler *a, const jit_operation *o) {
    enum { EVEN_ONES = 0x08 };
    if (is_evex(a)) {
        vector(a, VPMOVQD, o->in[0].number, 0, reg(o->out));
    } else {
        vector(a, VPSHUFD, o->out, 0, operand_of(o->in[0]));
        put(a, EVEN_ONES, 1);
    }
    if (a->target->vector_bytes == 32) {
        vector(a, VPERMQ, o->out, 0, reg(o->out));
        put(a, EVEN_ONES, 1);
    }
    vector(a, opcode_of(o), o->out, 0, reg(o->out));
}

static void narrow(jit_assembler *a, const jit_operation *o) {
    vector(a, opcode_of(o), o->out, 0, operand_of(o->in[0]));
    vector(a, VPMOVZXDQ, o->out, 0, reg(o->out));
    vector(a, VMOVSLDUP, o->out, 0, reg(o->out));
}

/* Zeroing the result first spares the wait for its old value. */
static void gather(jit_assembler *a, const jit_operation *o) {
    const unsigned ones = is_evex(a) ? 0 : a->target->registers;
    if (is_evex(a))
        masks(a, KXNORW, K1, 0, 0);
    else
        vector(a, opcodes[VEC_IEQUAL][0], ones, ones, reg(ones));
    vector(a, opcodes[VEC_XOR][0], o->out, o->out, reg(o->out));
    vector(a, opcode_of(o), o->out, ones,
           indexed(operand_of(o->address), o->in[0].number, o->size));
}

static void gather_parts(jit_assembler *a, const jit_operation *o) {
    const operand row = indexed(operand_of(o->address), RAX, o->size);
    for (unsigned part = 0; part < a->target->vector_bytes / 16; part++) {
        operand index = operand_of(o->in[0]);
        index.offset += (int32_t)(16 * part + o->lane * o->size);
        scalar(a, 4, MOV, RAX, index);
        vector(a, part ? VINSERTF128 : VMOVUPS_PART, o->out, part ? o->out : 0, row);
        if (part)
            put(a, part, 1);
    }
}

/* AVX2 has no scatter. This loops over the bits of the mask. */
static void scatter_in_turn(jit_assembler *a, const jit_operation *o) {
    const size_t indices = offsetof(jit_frame, saved), values = indices + JIT_MOST_VECTOR_BYTES;
    move(a, in_memory(VEC_FRAME, indices), o->in[0]);
    move(a, in_memory(VEC_FRAME, values), o->in[1]);
    vector(a, VMOVMSKPS | (o->size == 8 ? P66 : 0), RAX, 0, operand_of(o->in[2]));
    scalar(a, 4, TEST, RAX, reg(RAX));
    put(a, JZ, 2);
    const size_t again = a->count;
    scalar(a, 4, BSF, RCX, reg(RAX));
    scalar(a, 4, MOV, RBX, indexed(at(RDI, indices), RCX, o->size));
    scalar(a, o->size, MOV, RCX, indexed(at(RDI, values), RCX, o->size));
    scalar(a, o->size, MOV_TO, RCX, indexed(operand_of(o->address), RBX, o->size));
    scalar(a, 4, LEA, RCX, at(RAX, (size_t)-1));
    scalar(a, 4, AND, RAX, reg(RCX));
    put(a, JNZ | (uint8_t)(again - (a->count + 2)) << 8, 2);
    a->bytes[again - 1] = (uint8_t)(a->count - again);
}

static void scatter(jit_assembler *a, const jit_operation *o) {
    vector(a, VPMOVD2M | (o->size == 8 ? W : 0), K1, 0, operand_of(o->in[2]));
    vector(a, opcode_of(o), o->in[1].number, 0,
           indexed(operand_of(o->address), o->in[0].number, o->size));
}

static void compute(jit_assembler *a, const jit_operation *o) {
    switch (o->op) {
    case VEC_FMA:
    case VEC_FMS:
    case VEC_FNMA: multiply_add(a, o); break;
    case VEC_LESS:
    case VEC_LESS_EQUAL:
    case VEC_EQUAL:
    case VEC_IEQUAL: compare(a, o); break;
    case VEC_SQRT:
    case VEC_INT_TO_F32:
    case VEC_F32_TO_INT: vector(a, opcode_of(o), o->out, 0, operand_of(o->in[0])); break;
    case VEC_SHIFT_LEFT:
    case VEC_SHIFT_RIGHT:
        vector(a, opcode_of(o), o->op == VEC_SHIFT_LEFT ? 6 : 2, o->out, operand_of(o->in[0]));
        put(a, o->bits, 1);
        break;
    case VEC_SELECT: (is_evex(a) ? select_by_logic : blend)(a, o); break;
    case VEC_FIRST_WORD: first_word(a, o); break;
    case VEC_F32_TO_F64: widen(a, o); break;
    case VEC_F64_TO_F32: narrow(a, o); break;
    case VEC_LOAD:
    case VEC_BROADCAST: vector(a, opcode_of(o), o->out, 0, operand_of(o->address)); break;
    case VEC_STORE:
    case VEC_STORE_ONE: vector(a, opcode_of(o), o->in[1].number, 0, operand_of(o->address)); break;
    case VEC_GATHER: gather(a, o); break;
    case VEC_GATHER_PARTS: gather_parts(a, o); break;
    case VEC_SCATTER: (is_evex(a) ? scatter : scatter_in_turn)(a, o); break;
    default: binary(a, o, o->out);
    }
}

static void point(jit_assembler *a, unsigned pointer, unsigned base, const jit_place *index,
                  uint32_t stride) {
    const unsigned r = bases[pointer];
    const operand start =
        base < VEC_PORTS ? reg(bases[base])
                         : at(RDI, offsetof(jit_frame, data) + (base - VEC_PORTS) * sizeof(void *));
    if (!index) {
        scalar(a, 8, MOV, r, start);
        return;
    }
    if (index->is_memory)
        scalar(a, 4, MOV, r, operand_of(*index));
    else
        vector(a, VMOVD_TO, index->number, 0, reg(r));
    scalar(a, 8, IMUL_BY, r, reg(r));
    put(a, stride, 4);
    scalar(a, 8, ADD, r, start);
}

/* ---- Control ---- */

static void test(jit_assembler *a, unsigned mask) {
    vector(a, is_evex(a) ? VPMOVD2M : VTESTPS, is_evex(a) ? K1 : mask, 0, reg(mask));
    if (is_evex(a))
        masks(a, KORTESTW, K1, 0, K1);
}

/* The position of a jump is that of its end. */
static size_t jump(jit_assembler *a, vec_quantifier lanes) {
    put(a, lanes == VEC_ANY ? NEAR_JNZ : NEAR_JZ, 2);
    put(a, 0, 4);
    return a->count;
}

static void aim(jit_assembler *a, size_t from, size_t destination) {
    const uint32_t distance = (uint32_t)(destination - from);
    memcpy(a->bytes + from - sizeof distance, &distance, sizeof distance);
}

static void poll(jit_assembler *a, uint32_t work) {
    enum { SUBTRACT = 5, CALL_AND_JUMP = 11 };
    scalar(a, 4, WITH_IMMEDIATE, SUBTRACT, at(RDI, offsetof(jit_frame, fuel)));
    put(a, work, 4);
    put(a, JNS | CALL_AND_JUMP << 8, 2);
    put(a, CALL, 1);
    put(a, 0, 4);
    aim(a, a->count, a->poll);
    aim(a, jump(a, VEC_ANY), a->exit);
}

/* Calls the frame's `poll`, and leaves its answer in the flags. */
static void put_poll_routine(jit_assembler *a) {
    enum { CALL_FIELD = 2, TEST_AL = 0xC084 };
    const size_t saved = offsetof(jit_frame, saved);
    for (unsigned r = 0; r < a->target->registers; r++)
        move(a, in_memory(VEC_FRAME, saved + r * a->target->vector_bytes), in_register(r));
    put(a, VZEROUPPER, 3);
    put(a, (PUSH_ + RDI) | (PUSH_ + RSI) << 8 | (PUSH_ + RDX) << 16,
        3); /* which aligns the stack */
    scalar(a, 4, INDIRECT, CALL_FIELD, at(RDI, offsetof(jit_frame, poll)));
    put(a, (POP + RDX) | (POP + RSI) << 8 | (POP + RDI) << 16, 3);
    for (unsigned r = 0; r < a->target->registers; r++)
        move(a, in_register(r), in_memory(VEC_FRAME, saved + r * a->target->vector_bytes));
    put(a, TEST_AL | RET << 16, 3);
}

static void end(jit_assembler *a) {
    put(a, VZEROUPPER, 3);
    put(a, (POP + RBX) | RET << 8, 2);
}

static size_t begin(jit_assembler *a) {
    const uint32_t endbr64 = 0xFA1E0FF3;
    a->poll = a->count;
    put_poll_routine(a);
    a->exit = a->count;
    end(a);
    const size_t entry = a->count;
    put(a, endbr64, 4);
    put(a, PUSH_ + RBX, 1);
    scalar(a, 8, LEA, RDX, at(RDX, SPILL_BIAS));
    return entry;
}

#define X86_TARGET(name, vector_bytes, registers)                                                  \
    {                                                                                              \
        name, vector_bytes, registers, memory_operands, begin, end, compute, move, point, test,    \
            jump, aim, poll                                                                        \
    }

const jit_target jit_avx2_half = X86_TARGET("avx2", 16, 15), jit_avx2 = X86_TARGET("avx2", 32, 15),
                 jit_avx512 = X86_TARGET("avx512", 64, 31);
