#include "backend/cpu/jit/lifetimes.h"

typedef VECTOR(vec) vec_stack;

/* Going backward, it also pairs each END and REPEAT with its start. */
static void link_uses(arena *memory, const vec_code *code, vec_lifetime *lives) {
    vec_stack ends = {0};
    for (vec value = 0; value < code->instructions.count; value++)
        lives[value].first_use = NEVER;
    for (vec position = code->instructions.count - 1; position > 0; position--) {
        const vec_instruction *own = vec_get(code, position);
        for (int i = 0; i < 3; i++)
            lives[position].next_use[i] = lives[own->in[i]].first_use;
        for (int i = 0; i < 3; i++)
            lives[own->in[i]].first_use = position;
        if (own->op == VEC_END || own->op == VEC_REPEAT)
            PUSH(memory, ends, position);
        else if (ends.count && (own->op == VEC_IF || own->op == VEC_LOOP))
            lives[position].end = ends.at[--ends.count];
    }
}

/* What a loop reads from outside must last for all its rounds. */
static void find_ends(arena *memory, const vec_code *code, vec_lifetime *lives) {
    vec_stack loops = {0};
    uint16_t *depths = NEW(memory, uint16_t, code->instructions.count);
    for (vec position = 1; position < code->instructions.count; position++) {
        const vec_instruction *own = vec_get(code, position);
        depths[position] = (uint16_t)loops.count;
        for (const vec *in = own->in; in < own->in + 3; in++)
            lives[*in].end =
                depths[*in] < loops.count ? lives[loops.at[depths[*in]]].end : position;
        if (own->op == VEC_LOOP)
            PUSH(memory, loops, position);
        else if (own->op == VEC_REPEAT && loops.count)
            loops.count--;
    }
}

static bool gives_value(const vec_code *code, vec position) {
    return !(vec_op_flags[vec_get(code, position)->op] & VEC_EFFECT);
}

/* No value from outside a loop ends inside it, so the loop's own are what the count rises by. */
static void find_pressures(arena *memory, const vec_code *code, vec_lifetime *lives) {
    typedef struct {
        vec start;
        uint32_t before, most;
    } open_loop;
    VECTOR(open_loop) loops = {0};
    PUSH(memory, loops, (open_loop){0});
    uint32_t *ending = NEW(memory, uint32_t, code->instructions.count), live = 0;
    for (vec position = 1; position < code->instructions.count; position++) {
        const vec_op op = vec_get(code, position)->op;
        live -= ending[position];
        if (gives_value(code, position)) {
            live++;
            ending[lives[position].end]++;
        }
        open_loop *inner = &loops.at[loops.count - 1];
        inner->most = live > inner->most ? live : inner->most;
        if (op == VEC_LOOP) {
            PUSH(memory, loops, (open_loop){position, live, live});
        } else if (op == VEC_REPEAT && loops.count > 1) {
            lives[inner->start].pressure = inner->most - inner->before;
            inner[-1].most = inner->most > inner[-1].most ? inner->most : inner[-1].most;
            loops.count--;
        }
    }
}

static void list_by_repeat(const vec_code *code, vec_lifetime *lives) {
    for (vec value = 1; value < code->instructions.count; value++) {
        const vec end = lives[value].end;
        if (gives_value(code, value) && vec_get(code, end)->op == VEC_REPEAT) {
            lives[value].next_to_end = lives[end].first_to_end;
            lives[end].first_to_end = value;
        }
    }
}

const vec_lifetime *vec_find_lifetimes(arena *memory, const vec_code *code) {
    vec_lifetime *lives = NEW(memory, vec_lifetime, code->instructions.count);
    link_uses(memory, code, lives);
    find_ends(memory, code, lives);
    find_pressures(memory, code, lives);
    list_by_repeat(code, lives);
    return lives;
}
