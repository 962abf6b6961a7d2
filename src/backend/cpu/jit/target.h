/* What the register allocator needs of an instruction set. */
#pragma once

#include "backend/cpu/jit/frame.h"
#include "backend/cpu/jit/vector_code.h"

/* A vector register, or else memory. The bases of memory are VEC_FRAME, VEC_CONSTANTS, VEC_SPILLS,
 * and JIT_POINTERS registers that `point` sets. */
typedef struct {
    bool is_memory;
    uint8_t number; /* of the register, or of the base */
    uint32_t offset;
} jit_place;

enum { JIT_FIRST_POINTER = VEC_PORTS, JIT_POINTERS = 4 };

static inline jit_place in_register(unsigned number) {
    return (jit_place){.number = (uint8_t)number};
}

static inline jit_place in_memory(unsigned base, size_t offset) {
    return (jit_place){true, (uint8_t)base, (uint32_t)offset};
}

typedef struct jit_target jit_target;

typedef struct {
    arena *memory;
    const jit_target *target;
    uint8_t *bytes;
    size_t count, capacity;
    size_t poll, exit; /* positions of the shared code that `begin` has written */
} jit_assembler;

/* An instruction with its registers. `out` may be that of any operand, except in a gather. */
typedef struct {
    vec_op op;
    unsigned size;
    unsigned bits, lane; /* of a shift; of GATHER_PARTS, whose indices are in memory */
    unsigned out;
    jit_place in[3];
    jit_place address; /* of an access; a gather or a scatter adds in[0] to it */
} jit_operation;

struct jit_target {
    const char *name;
    unsigned vector_bytes;
    unsigned registers; /* for the allocator. The next is free to use between instructions. */

    /* A bit for each operand that may be in memory, though only one of them at a time. */
    unsigned (*memory_operands)(vec_op op);

    size_t (*begin)(jit_assembler *a); /* gives the entry's position */
    void (*end)(jit_assembler *a);
    void (*compute)(jit_assembler *a, const jit_operation *operation);
    void (*move)(jit_assembler *a, jit_place to, jit_place from); /* not both in memory */

    /* pointer = base + index x stride, or just the base if the index is null. */
    void (*point)(jit_assembler *a, unsigned pointer, unsigned base, const jit_place *index,
                  uint32_t stride);

    /* Only moves may stand between a test and its jump. `jump` gives a position for `aim`. */
    void (*test)(jit_assembler *a, unsigned mask);
    size_t (*jump)(jit_assembler *a, vec_quantifier lanes);
    void (*aim)(jit_assembler *a, size_t jump, size_t destination);
    void (*poll)(jit_assembler *a, uint32_t work); /* it loses the pointers */
};

/* jit_avx2_half has vectors of 16 bytes, for code that needs no lanes. */
extern const jit_target jit_avx2_half, jit_avx2, jit_avx512, jit_neon;

/* Where to write up to 32 more bytes. */
static inline uint8_t *jit_room(jit_assembler *a) {
    if (a->count + 32 > a->capacity) {
        a->capacity = 2 * a->capacity + 4096;
        a->bytes = arena_resize(a->memory, a->bytes, a->capacity, 1);
    }
    return a->bytes + a->count;
}

/* ---- registers.c ---- */

typedef struct {
    const uint8_t *bytes;
    size_t count, entry;
    size_t spill_bytes;
} jit_text;

jit_text jit_assemble(arena *memory, const vec_code *code, const jit_target *target);
