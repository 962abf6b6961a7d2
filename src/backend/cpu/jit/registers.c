/* Register allocation, in the one pass that also writes the instructions.
 *
 * In straight code it follows Belady: when no register is free, the value that is next needed
 * furthest ahead gives up its own. A value is stored only then, and only once. A fixed value is in
 * memory from the start.
 *
 * Two paths meet only at an END and at a LOOP. Both have a state that was settled first: that at
 * the IF, and that which the loop was entered with. The END and the REPEAT move back to it. */
#include "backend/cpu/jit/lifetimes.h"
#include "backend/cpu/jit/target.h"

enum { NO_REGISTER = UINT8_MAX };

typedef struct {
    vec values[JIT_MOST_REGISTERS];
    uint32_t dirty; /* the registers whose values are not in memory too */
} register_file;

typedef struct {
    register_file settled;
    vec start, end;
    size_t label; /* the IF's jump, or the loop's first instruction */
} block;

typedef struct {
    uint32_t next_use;
    uint32_t slot; /* from 1, once it has been stored */
    uint8_t reg;
} value_state;

/* What a pointer register holds. A base of VEC_SPILLS stands for nothing. */
typedef struct {
    unsigned base;
    vec index;
    uint32_t stride;
    vec last_use;
} pointer;

typedef struct {
    arena *memory;
    const vec_code *code;
    const vec_lifetime *lives;
    const jit_target *target;
    jit_assembler assembler;
    vec now;
    value_state *values;
    register_file file;
    uint32_t vacant, locked; /* sets of registers; the instruction's operands are locked */
    pointer pointers[JIT_POINTERS];
    VECTOR(block) blocks;
    VECTOR(uint32_t) vacant_slots;
    uint32_t slot_count;
} allocator;

#define FOR_EACH_REGISTER(r, set)                                                                  \
    for (uint32_t r##_rest = (set), r;                                                             \
         r##_rest && ((r) = (uint32_t)__builtin_ctz(r##_rest), true); r##_rest &= r##_rest - 1)

static uint32_t all_registers(const allocator *a) {
    return (1U << a->target->registers) - 1;
}

static uint32_t taken_registers(const allocator *a) {
    return all_registers(a) & ~a->vacant;
}

/* ---- Where values are ---- */

static bool is_in_register(const allocator *a, vec value) {
    return a->values[value].reg != NO_REGISTER;
}

/* The slot that was given up last is the likeliest to be in the cache. */
static jit_place home_of(allocator *a, vec value) {
    const vec_instruction *own = vec_get(a->code, value);
    if (own->op == VEC_FIXED)
        return in_memory(own->base, own->offset);
    uint32_t *slot = &a->values[value].slot;
    if (!*slot)
        *slot =
            a->vacant_slots.count ? a->vacant_slots.at[--a->vacant_slots.count] : ++a->slot_count;
    return in_memory(VEC_SPILLS, (*slot - 1) * (size_t)a->target->vector_bytes);
}

static jit_place place_of(allocator *a, vec value) {
    return is_in_register(a, value) ? in_register(a->values[value].reg) : home_of(a, value);
}

static void move(allocator *a, jit_place to, jit_place from) {
    a->target->move(&a->assembler, to, from);
}

static void occupy(allocator *a, unsigned r, vec value, bool is_dirty) {
    a->file.values[r] = value;
    a->file.dirty = (a->file.dirty & ~(1U << r)) | (uint32_t)is_dirty << r;
    a->vacant &= ~(1U << r);
    a->values[value].reg = (uint8_t)r;
}

static void vacate(allocator *a, unsigned r) {
    a->values[a->file.values[r]].reg = NO_REGISTER;
    a->file.values[r] = 0;
    a->file.dirty &= ~(1U << r);
    a->vacant |= 1U << r;
}

static void store_if_dirty(allocator *a, unsigned r) {
    if (a->file.dirty >> r & 1)
        move(a, home_of(a, a->file.values[r]), in_register(r));
    a->file.dirty &= ~(1U << r);
}

static jit_place stored(allocator *a, vec value) {
    if (is_in_register(a, value))
        store_if_dirty(a, a->values[value].reg);
    return home_of(a, value);
}

static void evict(allocator *a, unsigned r) {
    store_if_dirty(a, r);
    vacate(a, r);
}

static void release(allocator *a, vec value) {
    if (is_in_register(a, value))
        vacate(a, a->values[value].reg);
    if (a->values[value].slot)
        PUSH(a->memory, a->vacant_slots, a->values[value].slot);
    a->values[value].slot = 0;
}

/* ---- Choosing registers ---- */

/* How long the register could serve another value, which counts double if that takes no store. */
static uint64_t idleness(const allocator *a, unsigned r) {
    const vec value = a->file.values[r];
    uint32_t next = a->values[value].next_use;
    if (a->blocks.count) {
        const block *inner = &a->blocks.at[a->blocks.count - 1];
        next = inner->settled.values[r] == value && inner->end < next ? inner->end : next;
    }
    return (uint64_t)(next - a->now) << !(a->file.dirty >> r & 1);
}

static unsigned idlest_register(const allocator *a) {
    unsigned best = 0;
    uint64_t longest = 0;
    FOR_EACH_REGISTER(r, all_registers(a) & ~a->locked) {
        const uint64_t idle = idleness(a, r);
        best = idle >= longest ? r : best;
        longest = idle >= longest ? idle : longest;
    }
    return best;
}

/* One of `preferred`, if any of those is vacant. */
static unsigned take_register(allocator *a, uint32_t preferred) {
    if (!a->vacant)
        evict(a, idlest_register(a));
    return (unsigned)__builtin_ctz(a->vacant & preferred ? a->vacant & preferred : a->vacant);
}

/* The register that the value must be in when the open block ends, if any. */
static uint32_t settled_register(const allocator *a, vec value) {
    if (!a->blocks.count)
        return 0;
    const register_file *settled = &a->blocks.at[a->blocks.count - 1].settled;
    for (unsigned r = 0; r < a->target->registers; r++)
        if (settled->values[r] == value)
            return 1U << r;
    return 0;
}

static jit_place load(allocator *a, vec value) {
    if (!is_in_register(a, value)) {
        const unsigned r = take_register(a, settled_register(a, value));
        move(a, in_register(r), home_of(a, value));
        occupy(a, r, value, false);
    }
    a->locked |= 1U << a->values[value].reg;
    return in_register(a->values[value].reg);
}

/* An operand in memory costs no instruction, so a load must be paid for by a later use. */
static bool is_worth_loading(const allocator *a, vec value) {
    const uint32_t next = a->values[value].next_use;
    return next != NEVER &&
           (a->vacant || 4 * (uint64_t)(next - a->now) < idleness(a, idlest_register(a)));
}

/* Of those operands that may stay in memory, the one that is needed last; or -1. */
static int operand_to_leave(const allocator *a, const vec in[3], unsigned allowed) {
    int best = -1;
    for (int i = 0; i < 3; i++) {
        const bool is_repeated = in[i] == in[(i + 1) % 3] || in[i] == in[(i + 2) % 3];
        if (in[i] && allowed >> i & 1 && !is_in_register(a, in[i]) && !is_repeated &&
            (best < 0 || a->values[in[i]].next_use >= a->values[in[best]].next_use))
            best = i;
    }
    return best;
}

static void place_operands(allocator *a, const vec in[3], jit_operation *operation) {
    for (int i = 0; i < 3; i++)
        if (is_in_register(a, in[i]))
            a->locked |= 1U << a->values[in[i]].reg;
    const int left = operand_to_leave(a, in, a->target->memory_operands(operation->op));
    for (int i = 0; i < 3; i++)
        if (in[i] && i != left)
            operation->in[i] = load(a, in[i]);
    if (left >= 0)
        operation->in[left] =
            is_worth_loading(a, in[left]) ? load(a, in[left]) : home_of(a, in[left]);
}

/* Of the operands that end here; it gives them. Their slots last until the instruction has run. */
static uint32_t release_registers(allocator *a, const vec in[3]) {
    const uint32_t before = a->vacant;
    for (int i = 0; i < 3; i++)
        if (is_in_register(a, in[i]) && a->lives[in[i]].end == a->now)
            vacate(a, a->values[in[i]].reg);
    a->locked = 0;
    return a->vacant & ~before;
}

/* ---- Instructions ---- */

static void forget_pointers(allocator *a) {
    for (int p = 0; p < JIT_POINTERS; p++)
        a->pointers[p] = (pointer){.base = VEC_SPILLS};
}

/* The columns of one row share a pointer. */
static unsigned pointer_to(allocator *a, unsigned base, vec index, uint32_t stride) {
    if (!index && base < VEC_PORTS)
        return base;
    pointer *oldest = a->pointers;
    for (pointer *p = a->pointers; p < a->pointers + JIT_POINTERS; p++) {
        if (p->base == base && p->index == index && (!index || p->stride == stride)) {
            p->last_use = a->now;
            return JIT_FIRST_POINTER + (unsigned)(p - a->pointers);
        }
        oldest = p->last_use < oldest->last_use ? p : oldest;
    }
    *oldest = (pointer){base, index, stride, a->now};
    const unsigned number = JIT_FIRST_POINTER + (unsigned)(oldest - a->pointers);
    const jit_place place = index ? place_of(a, index) : in_register(0);
    a->target->point(&a->assembler, number, base, index ? &place : NULL, stride);
    return number;
}

/* A multiply-add and a select overwrite one of their operands, and on some processors the last. */
static unsigned result_register(allocator *a, const vec_instruction *own, const jit_operation *op) {
    if (own->op == VEC_GATHER)
        return take_register(a, 0);
    const uint32_t freed = release_registers(a, own->in);
    const uint32_t last = own->in[2] && !op->in[2].is_memory ? 1U << op->in[2].number : 0;
    return take_register(a, freed & last ? last : freed);
}

static void compute(allocator *a, const vec_instruction *own) {
    jit_operation operation = {own->op, own->size, .bits = own->offset, own->lane};
    vec in[3] = {own->in[0], own->in[1], own->in[2]};
    if (vec_op_flags[own->op] & VEC_ACCESS) {
        const vec index = own->op >= VEC_GATHER ? 0 : in[0];
        operation.address = in_memory(pointer_to(a, own->base, index, own->stride), own->offset);
        in[0] = own->op == VEC_GATHER || own->op == VEC_SCATTER ? in[0] : 0;
    }
    if (own->op == VEC_GATHER_PARTS)
        operation.in[0] = stored(a, own->in[0]);
    place_operands(a, in, &operation);
    if (!(vec_op_flags[own->op] & VEC_EFFECT)) {
        operation.out = result_register(a, own, &operation);
        occupy(a, operation.out, a->now, true);
    }
    a->target->compute(&a->assembler, &operation);
}

/* A value that ends here hands over its register. With none to spare, a variable goes to memory. */
static void copy(allocator *a, vec variable, vec value) {
    const jit_place from = place_of(a, value);
    if (is_in_register(a, variable))
        vacate(a, a->values[variable].reg);
    const uint32_t freed = release_registers(a, (vec[3]){value});
    const uint32_t settled = settled_register(a, variable) & a->vacant;
    if (!a->vacant && !from.is_memory) {
        move(a, home_of(a, variable), from);
        return;
    }
    const unsigned r = take_register(a, settled ? settled : freed);
    if (from.is_memory || from.number != r)
        move(a, in_register(r), from);
    occupy(a, r, variable, true);
}

static void assign_in_lanes(allocator *a, const vec_instruction *own) {
    const vec variable = own->in[1];
    jit_operation select = {VEC_SELECT, .size = 4};
    place_operands(a, own->in, &select);
    select.out = load(a, variable).number;
    occupy(a, select.out, variable, true);
    a->target->compute(&a->assembler, &select);
}

static void assign(allocator *a, const vec_instruction *own) {
    if (own->in[2])
        assign_in_lanes(a, own);
    else
        copy(a, own->in[1], own->in[0]);
    forget_pointers(a);
}

/* ---- Blocks ---- */

/* The moves are all at once, so a register is written only when its value has left. A cycle of
 * them is broken through memory. */
static void move_into_place(allocator *a, const register_file *wanted, uint32_t missing) {
    while (missing) {
        if (!(missing & a->vacant))
            evict(a, (unsigned)__builtin_ctz(missing));
        const unsigned r = (unsigned)__builtin_ctz(missing & a->vacant);
        const vec value = wanted->values[r];
        move(a, in_register(r), place_of(a, value));
        if (is_in_register(a, value))
            vacate(a, a->values[value].reg);
        occupy(a, r, value, false);
        missing &= ~(1U << r);
    }
}

static void restore(allocator *a, register_file wanted) {
    uint32_t missing = 0, kept = 0;
    for (unsigned r = 0; r < a->target->registers; r++) {
        const vec value = wanted.values[r];
        if (!value || a->lives[value].end < a->now) {
            wanted.dirty &= ~(1U << r);
            continue;
        }
        missing |= (uint32_t)(a->file.values[r] != value) << r;
        if (is_in_register(a, value))
            kept |= 1U << a->values[value].reg;
        if (is_in_register(a, value) && !(wanted.dirty >> r & 1))
            store_if_dirty(a, a->values[value].reg);
    }
    FOR_EACH_REGISTER(r, taken_registers(a) & ~kept) {
        if (a->file.values[r] > a->blocks.at[a->blocks.count - 1].start)
            vacate(a, r); /* the block's own, which ends here */
        else
            evict(a, r);
    }
    move_into_place(a, &wanted, missing);
    a->file.dirty = wanted.dirty;
}

static void open_block(allocator *a, size_t label) {
    PUSH(a->memory, a->blocks, (block){a->file, a->now, a->lives[a->now].end, label});
}

static void begin_if(allocator *a, const vec_instruction *own) {
    a->target->test(&a->assembler, load(a, own->in[0]).number);
    release_registers(a, own->in);
    open_block(a, a->target->jump(&a->assembler, own->is_inverted ? VEC_ANY : VEC_NONE));
}

static void end_if(allocator *a) {
    const block *inner = &a->blocks.at[a->blocks.count - 1];
    restore(a, inner->settled);
    a->target->aim(&a->assembler, inner->label, a->assembler.count);
    a->blocks.count--;
    forget_pointers(a);
}

/* The values from outside that a loop keeps in registers: those that it assigns come first. */
typedef struct {
    vec at[JIT_MOST_REGISTERS];
    unsigned count, assigned, room;
} resident_list;

static bool is_resident(const resident_list *list, vec value) {
    for (unsigned i = 0; i < list->count; i++)
        if (list->at[i] == value)
            return true;
    return false;
}

static void admit(const allocator *a, resident_list *list, vec value) {
    if (value && value < a->now && list->count < list->room && !is_resident(list, value))
        list->at[list->count++] = value;
}

/* They get the registers that the loop's own values leave. */
static resident_list choose_residents(const allocator *a) {
    const vec_lifetime *loop = &a->lives[a->now];
    const unsigned spare = a->target->registers - 2; /* for operands that are loaded */
    resident_list list = {.room = loop->pressure < spare ? spare - loop->pressure : 0};
    for (vec position = loop->end; position > a->now && list.count < list.room; position--)
        if (vec_get(a->code, position)->op == VEC_ASSIGN)
            admit(a, &list, vec_get(a->code, position)->in[1]);
    list.assigned = list.count;
    for (vec position = a->now; position < loop->end && list.count < list.room; position++)
        for (int i = 0; i < 3; i++)
            admit(a, &list, vec_get(a->code, position)->in[i]);
    FOR_EACH_REGISTER(r, taken_registers(a)) {
        admit(a, &list, a->file.values[r]);
    }
    return list;
}

static void begin_loop(allocator *a) {
    const resident_list residents = choose_residents(a);
    FOR_EACH_REGISTER(r, taken_registers(a)) {
        if (!is_resident(&residents, a->file.values[r]))
            evict(a, r);
    }
    for (unsigned i = 0; i < residents.count; i++) {
        const unsigned r = load(a, residents.at[i]).number;
        a->file.dirty |= (uint32_t)(i < residents.assigned) << r;
    }
    forget_pointers(a);
    open_block(a, a->assembler.count);
}

static void repeat(allocator *a, const vec_instruction *own) {
    const block *inner = &a->blocks.at[a->blocks.count - 1];
    a->target->test(&a->assembler, load(a, own->in[0]).number);
    restore(a, inner->settled);
    const size_t jump = a->target->jump(&a->assembler, own->is_inverted ? VEC_NONE : VEC_ANY);
    a->target->aim(&a->assembler, jump, inner->label);
    a->blocks.count--;
    for (vec ended = a->lives[a->now].first_to_end; ended; ended = a->lives[ended].next_to_end)
        release(a, ended);
}

/* ---- The pass ---- */

static void assemble(allocator *a, const vec_instruction *own) {
    for (int i = 0; i < 3; i++)
        a->values[own->in[i]].next_use = a->lives[a->now].next_use[i];
    switch (own->op) {
    case VEC_FIXED: break;
    case VEC_VARIABLE: copy(a, a->now, own->in[0]); break;
    case VEC_ASSIGN: assign(a, own); break;
    case VEC_IF: begin_if(a, own); break;
    case VEC_END: end_if(a); break;
    case VEC_LOOP: begin_loop(a); break;
    case VEC_REPEAT: repeat(a, own); break;
    case VEC_POLL:
        a->target->poll(&a->assembler, own->offset);
        forget_pointers(a);
        break;
    default: compute(a, own);
    }
    for (int i = 0; i < 3; i++)
        if (own->in[i] && a->lives[own->in[i]].end == a->now)
            release(a, own->in[i]);
    a->locked = 0;
}

jit_text jit_assemble(arena *memory, const vec_code *code, const jit_target *target) {
    allocator a = {memory,
                   code,
                   vec_find_lifetimes(memory, code),
                   target,
                   .assembler = {.memory = memory, .target = target},
                   .values = NEW(memory, value_state, code->instructions.count)};
    for (vec value = 0; value < code->instructions.count; value++)
        a.values[value] = (value_state){a.lives[value].first_use, .reg = NO_REGISTER};
    a.vacant = all_registers(&a);
    forget_pointers(&a);

    const size_t entry = target->begin(&a.assembler);
    for (a.now = 1; a.now < code->instructions.count; a.now++)
        assemble(&a, vec_get(code, a.now));
    target->end(&a.assembler);
    return (jit_text){a.assembler.bytes, a.assembler.count, entry,
                      (size_t)a.slot_count * target->vector_bytes};
}
