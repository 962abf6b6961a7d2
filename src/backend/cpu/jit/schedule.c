/* Drops dead code, and moves each assignment up to where its value is ready.
 *
 * A loop assigns its carries at its end. Until then each next value would hold a register or a slot
 * beside the carry's own, and then be copied. Nothing else moves: interleaving independent chains
 * gained nothing on a processor that does so itself, and needed more registers. */
#include "backend/cpu/jit/schedule.h"

static const bool *find_live(arena *memory, const vec_code *code) {
    bool *is_live = NEW(memory, bool, code->instructions.count);
    for (vec position = code->instructions.count - 1; position > 0; position--) {
        const vec_instruction *own = vec_get(code, position);
        is_live[position] |= vec_op_flags[own->op] & VEC_EFFECT;
        for (int i = 0; i < 3; i++)
            is_live[own->in[i]] |= is_live[position];
    }
    return is_live;
}

static vec later(vec a, vec b) {
    return a > b ? a : b;
}

/* By instruction: the position that it is to follow, which is its own unless it moves. */
static const vec *find_anchors(arena *memory, const vec_code *code, const bool *is_live) {
    vec *anchors = NEW(memory, vec, code->instructions.count), block_start = 0;
    vec *last_reads = NEW(memory, vec, code->instructions.count),
        *last_sets = NEW(memory, vec, code->instructions.count);
    for (vec position = 1; position < code->instructions.count; position++) {
        const vec_instruction *own = vec_get(code, position);
        if (!is_live[position] || own->op == VEC_FIXED)
            continue;
        vec anchor = last_sets[position] = position;
        if (own->op == VEC_ASSIGN) {
            anchor = later(block_start, last_reads[own->in[1]]);
            for (int i = 0; i < 3; i++)
                anchor = later(anchor, last_sets[own->in[i]]);
            last_sets[own->in[1]] = anchor;
        }
        for (int i = 0; i < 3; i++)
            last_reads[own->in[i]] = later(last_reads[own->in[i]], anchor);
        block_start = own->op >= VEC_IF ? position : block_start;
        anchors[position] = anchor;
    }
    return anchors;
}

vec_code vec_schedule(arena *memory, const vec_code *code) {
    arena *scratch = arena_child(memory);
    const vec count = code->instructions.count;
    const bool *is_live = find_live(scratch, code);
    const vec *anchors = find_anchors(scratch, code, is_live);

    /* A counting sort by anchor. None stays at 0. */
    vec *next = NEW(scratch, vec, count + 1), *positions = NEW(scratch, vec, count);
    next[0] = 1;
    for (vec old = 1; old < count; old++)
        next[anchors[old] + 1] += is_live[old];
    for (vec anchor = 0; anchor < count; anchor++)
        next[anchor + 1] += next[anchor];

    vec_code sorted = *code;
    sorted.instructions.count = next[count];
    sorted.instructions.at = NEW(memory, vec_instruction, next[count]);
    for (vec old = 1; old < count; old++) {
        if (!is_live[old])
            continue;
        positions[old] = next[anchors[old]]++;
        vec_instruction *own = &sorted.instructions.at[positions[old]];
        *own = *vec_get(code, old);
        for (int i = 0; i < 3; i++)
            own->in[i] = positions[own->in[i]];
    }
    arena_destroy(scratch);
    return sorted;
}
