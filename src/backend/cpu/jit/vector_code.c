/* Builds vector code, with peephole rules and local value numbering. */
#include "backend/cpu/jit/vector_code.h"

#include <string.h>

#define VEC_FLAGS(op, flags) flags,
const uint8_t vec_op_flags[] = {VEC_OPS(VEC_FLAGS)};

/* The graph has no two equal nodes. What is left to find is what lowering repeats, close by. */
enum { RECENT_BITS = 12 };

vec_code *vec_code_new(arena *memory, unsigned vector_bytes, unsigned lane_bytes) {
    vec_code *code = NEW(memory, vec_code, 1);
    *code =
        (vec_code){memory, vector_bytes, lane_bytes, .recent = NEW(memory, vec, 1 << RECENT_BITS),
                   .recent_fixed = NEW(memory, vec, 1 << RECENT_BITS)};
    PUSH(memory, code->instructions, (vec_instruction){VEC_FIXED, .base = VEC_FRAME}); /* none */
    return code;
}

static vec append(vec_code *code, vec_instruction instruction) {
    return PUSH(code->memory, code->instructions, instruction);
}

static size_t short_hash(uint64_t key) {
    return key * 0x9E3779B97F4A7C15ULL >> (64 - RECENT_BITS);
}

/* ---- Constants ---- */

uint32_t vec_add_table(vec_code *code, const void *bytes, size_t count) {
    const uint32_t offset = code->constants.count * (uint32_t)sizeof(uint64_t);
    const size_t vectors = (count + code->vector_bytes - 1) / code->vector_bytes;
    for (size_t i = 0; i < vectors * code->vector_bytes / sizeof(uint64_t); i++)
        PUSH(code->memory, code->constants, 0);
    memcpy((char *)code->constants.at + offset, bytes, count);
    return offset;
}

/* A size marks the constants that are the same in all lanes. */
bool vec_is_constant(const vec_code *code, vec value, uint64_t *bits) {
    const vec_instruction *own = vec_get(code, value);
    if (own->op != VEC_FIXED || !own->size)
        return false;
    *bits = code->constants.at[own->offset / sizeof(uint64_t)];
    return true;
}

static bool is_all(const vec_code *code, vec value, uint32_t word) {
    uint64_t bits;
    return vec_is_constant(code, value, &bits) && bits == word * 0x100000001ULL;
}

vec vec_bits(vec_code *code, unsigned size, uint64_t bits) {
    bits = size == 4 ? (uint32_t)bits * 0x100000001ULL : bits;
    uint64_t known;
    vec *recent = &code->recent_fixed[short_hash(bits ^ bits >> 29)];
    if (vec_is_constant(code, *recent, &known) && known == bits)
        return *recent;
    const uint64_t lanes[] = {bits, bits, bits, bits, bits, bits, bits, bits};
    const uint32_t offset = vec_add_table(code, lanes, code->vector_bytes);
    return *recent = append(code, (vec_instruction){VEC_FIXED, 8, VEC_CONSTANTS, .offset = offset});
}

vec vec_float(vec_code *code, unsigned size, double value) {
    const union {
        float value;
        uint32_t bits;
    } narrow = {(float)value};
    const union {
        double value;
        uint64_t bits;
    } wide = {value};
    return vec_bits(code, size, size == 4 ? narrow.bits : wide.bits);
}

vec vec_fixed(vec_code *code, unsigned base, uint32_t offset) {
    const vec_instruction fresh = {VEC_FIXED, .base = (uint8_t)base, .offset = offset};
    vec *recent = &code->recent_fixed[short_hash((uint64_t)offset << 8 | base)];
    if (!*recent || memcmp(vec_get(code, *recent), &fresh, sizeof fresh) != 0)
        *recent = append(code, fresh);
    return *recent;
}

vec vec_lane_numbers(vec_code *code) {
    if (!code->lane_numbers) {
        uint32_t words[16];
        for (uint32_t word = 0; word < COUNT_OF(words); word++)
            words[word] = word * 4 / code->lane_bytes;
        code->lane_numbers =
            vec_fixed(code, VEC_CONSTANTS, vec_add_table(code, words, code->vector_bytes));
    }
    return code->lane_numbers;
}

/* ---- Values ---- */

static vec *recent_place(const vec_code *code, const vec_instruction *of) {
    const uint64_t operands = ((uint64_t)of->in[0] << 21 ^ of->in[1]) << 21 ^ of->in[2];
    return &code->recent[short_hash(operands +
                                    ((uint64_t)(of->op + 64 * of->lane + 16 * of->offset) << 48))];
}

static bool is_stale(const vec_code *code, vec value) {
    bool reads_variable = false;
    for (int i = 0; i < 3; i++)
        reads_variable |= vec_get(code, vec_get(code, value)->in[i])->op == VEC_VARIABLE;
    const bool reads_frame =
        vec_get(code, value)->op == VEC_GATHER_PARTS && vec_get(code, value)->base == VEC_FRAME;
    return ((reads_variable || reads_frame) && value < code->last_change) ||
           (reads_frame && value < code->last_store);
}

static vec intern(vec_code *code, vec_instruction fresh) {
    vec *recent = recent_place(code, &fresh);
    if (memcmp(vec_get(code, *recent), &fresh, sizeof fresh) == 0 && !is_stale(code, *recent))
        return *recent;
    *recent = append(code, fresh);
    if (code->blocks.count)
        PUSH(code->memory, code->reusable, *recent);
    return *recent;
}

/* x, if the value is ~x; or none. */
static vec complement_of(const vec_code *code, vec value) {
    const vec_instruction *own = vec_get(code, value);
    const bool is_not = own->op == VEC_XOR && is_all(code, own->in[1], UINT32_MAX);
    return is_not && !is_stale(code, value) ? own->in[0] : 0;
}

/* Of an op on 32-bit integers whose second operand is the constant k. Gives none if no rule fits.
 */
static vec fold_constant(vec_code *code, vec_op op, vec a, vec b, uint32_t k) {
    switch (op) {
    case VEC_IADD:
    case VEC_ISUB: return k == 0 ? a : 0;
    case VEC_IMUL:
        return k == 0        ? b
               : k & (k - 1) ? 0
                             : vec_shift(code, VEC_SHIFT_LEFT, 4, a, (unsigned)__builtin_ctz(k));
    case VEC_IMIN:
    case VEC_AND: return k == 0 ? b : k == UINT32_MAX ? a : 0;
    case VEC_OR: return k == 0 ? a : k == UINT32_MAX ? b : 0;
    case VEC_XOR: return k == 0 ? a : k == UINT32_MAX ? complement_of(code, a) : 0;
    case VEC_SHIFT_LEFT_BY: return vec_shift(code, VEC_SHIFT_LEFT, 4, a, k);
    case VEC_SHIFT_RIGHT_BY: return vec_shift(code, VEC_SHIFT_RIGHT, 4, a, k);
    default: return 0;
    }
}

/* A complement is an instruction, which a select and an AND can do without. */
static vec fold_masks(vec_code *code, vec_op op, vec a, vec b, vec c) {
    if (op == VEC_SELECT && (a == b || is_all(code, c, UINT32_MAX)))
        return a;
    if (op == VEC_SELECT && complement_of(code, c))
        return vec_select(code, complement_of(code, c), b, a);
    if (op == VEC_SELECT && is_all(code, b, 0))
        return vec_and(code, c, a);
    if (op == VEC_SELECT && is_all(code, a, 0))
        return vec_int(code, VEC_AND_NOT, c, b);
    if (op == VEC_AND && complement_of(code, a))
        return vec_int(code, VEC_AND_NOT, complement_of(code, a), b);
    if (op == VEC_AND && complement_of(code, b))
        return vec_int(code, VEC_AND_NOT, complement_of(code, b), a);
    return 0;
}

vec vec_apply(vec_code *code, vec_op op, unsigned size, vec a, vec b, vec c) {
    uint64_t bits;
    if (vec_op_flags[op] & VEC_COMMUTES && vec_is_constant(code, a, &bits)) {
        const vec constant = a;
        a = b;
        b = constant;
    }
    vec folded = 0;
    if (op >= VEC_IADD && size == 4 && vec_is_constant(code, b, &bits) &&
        bits >> 32 == (uint32_t)bits)
        folded = fold_constant(code, op, a, b, (uint32_t)bits);
    if (op >= VEC_AND && !folded)
        folded = fold_masks(code, op, a, b, c);
    return folded ? folded
                  : intern(code, (vec_instruction){(uint8_t)op, (uint8_t)size, .in = {a, b, c}});
}

vec vec_shift(vec_code *code, vec_op op, unsigned size, vec a, unsigned bits) {
    if (!bits)
        return a;
    return intern(code, (vec_instruction){(uint8_t)op, (uint8_t)size, .in = {a}, .offset = bits});
}

/* ---- Memory and control ---- */

vec vec_access(vec_code *code, vec_op op, unsigned size, vec_address at, vec value, vec mask) {
    const vec access =
        append(code, (vec_instruction){(uint8_t)op, (uint8_t)size, (uint8_t)at.base,
                                       .in = {at.index, value, mask}, at.offset, at.stride});
    code->last_store = value ? access : code->last_store;
    return access;
}

/* The rows of two neighbouring lanes, with the half that has the element zipped. */
static vec zipped_rows(vec_code *code, unsigned size, vec_address at, uint8_t lane, bool is_high) {
    vec_instruction part = {VEC_GATHER_PARTS, (uint8_t)size, (uint8_t)at.base, .lane = lane,
                            {at.index},       at.offset,     at.stride};
    const vec first = intern(code, part);
    part.lane++;
    return vec_apply(code, is_high ? VEC_ZIP_HIGH : VEC_ZIP_LOW, size, first, intern(code, part),
                     0);
}

/* It transposes a square of 2 x 2 or 4 x 4. */
vec vec_gather_in_row(vec_code *code, unsigned size, vec_address at, unsigned element) {
    if (size == 8)
        return zipped_rows(code, 8, at, 0, element);
    const vec low = zipped_rows(code, 4, at, 0, element / 2),
              high = zipped_rows(code, 4, at, 2, element / 2);
    return vec_apply(code, element % 2 ? VEC_ZIP_HIGH : VEC_ZIP_LOW, 8, low, high, 0);
}

vec vec_variable(vec_code *code, vec first) {
    return append(code, (vec_instruction){VEC_VARIABLE, .in = {first}});
}

void vec_assign(vec_code *code, vec variable, vec value, vec mask) {
    if (value == variable)
        return;
    mask = is_all(code, mask, UINT32_MAX) ? 0 : mask;
    code->last_change =
        append(code, (vec_instruction){VEC_ASSIGN, 4, .in = {value, variable, mask}});
}

static vec branch(vec_code *code, vec_op op, vec_condition condition) {
    const vec complement = condition.is_uniform ? complement_of(code, condition.mask) : 0;
    const bool is_inverted = (condition.lanes == VEC_NONE) != (complement != 0);
    return append(code, (vec_instruction){(uint8_t)op, .is_inverted = is_inverted,
                                          .in = {complement ? complement : condition.mask}});
}

/* What a block has computed is unknown after it. */
static void close_block(vec_code *code) {
    const vec start = code->blocks.at[--code->blocks.count];
    while (code->reusable.count && code->reusable.at[code->reusable.count - 1] > start) {
        const vec value = code->reusable.at[--code->reusable.count];
        vec *recent = recent_place(code, vec_get(code, value));
        *recent = *recent == value ? 0 : *recent;
    }
}

void vec_if(vec_code *code, vec_condition condition) {
    PUSH(code->memory, code->blocks, branch(code, VEC_IF, condition));
}

void vec_end(vec_code *code) {
    append(code, (vec_instruction){.op = VEC_END});
    close_block(code);
}

void vec_loop(vec_code *code) {
    code->last_change = append(code, (vec_instruction){.op = VEC_LOOP});
    PUSH(code->memory, code->blocks, code->last_change);
}

void vec_repeat(vec_code *code, vec_condition condition) {
    branch(code, VEC_REPEAT, condition);
    close_block(code);
}

void vec_poll(vec_code *code, uint32_t work) {
    append(code, (vec_instruction){VEC_POLL, .offset = work});
}
