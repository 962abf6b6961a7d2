/* A linear scan: a variable has its slot from the instruction that sets it to its last use. */
#include "backend/cpu/bytecode.h"

typedef struct {
    uint32_t depth; /* the loops around the instruction that sets it */
    uint32_t last_use, slot;
    uint32_t next_to_end; /* another variable with that last use */
} lifetime;

typedef struct {
    arena *memory, *scratch;
    ir_bytecode *code;
    const ir_variable *variables;
    lifetime *lives;
    VECTOR(uint32_t) loop_ends; /* of the open loops, outermost first */
    VECTOR(uint32_t) vacant[CROCKET_U32 + 1];
} allocator;

/* The list whose choices count as operands of this instruction, or an empty one. */
static ir_choices choices_read(const ir_bytecode *code, uint32_t position) {
    const ir_instruction *instruction = &code->instructions.at[position];
    bool is_last = ir_op_of(instruction) == IR_PICK &&
                   code->lists.at[instruction->detail].last_pick == position;
    return is_last ? code->lists.at[instruction->detail] : (ir_choices){0};
}

/* What a loop reads from outside must last for all its rounds. */
static void note_use(allocator *a, uint32_t variable, uint32_t position) {
    lifetime *life = &a->lives[variable];
    life->last_use = life->depth < a->loop_ends.count ? a->loop_ends.at[life->depth] : position;
}

static void find_last_uses(allocator *a) {
    for (uint32_t position = 0; position < a->code->instructions.count; position++) {
        const ir_instruction *instruction = &a->code->instructions.at[position];
        for (size_t i = 0; i < COUNT_OF(instruction->in); i++)
            note_use(a, instruction->in[i], position);
        ir_choices choices = choices_read(a->code, position);
        for (uint32_t k = 0; k < choices.count; k++)
            note_use(a, ir_number(choices.at[k]), position);
        a->lives[instruction->out] = (lifetime){a->loop_ends.count, .last_use = position};

        if (ir_op_of(instruction) == IR_RUN_LOOP)
            PUSH(a->scratch, a->loop_ends, position + instruction->detail);
        else if (a->loop_ends.count && a->loop_ends.at[a->loop_ends.count - 1] == position)
            a->loop_ends.count--;
    }
}

static crocket_type storage_of(const allocator *a, uint32_t variable) {
    return ir_storage_type(a->variables[variable].type);
}

/* A constant gets a slot that nothing else ever has, if any instruction reads it. */
static uint32_t slot_read(allocator *a, uint32_t variable) {
    lifetime *life = &a->lives[variable];
    if (a->variables[variable].is_constant && !life->slot) {
        crocket_type type = storage_of(a, variable);
        life->slot = a->code->slot_counts[type]++;
        PUSH(a->memory, a->code->constants,
             (ir_preset){type, life->slot, a->variables[variable].cell});
    }
    return life->slot;
}

/* The slot that was given up last is the likeliest to be in the cache. */
static uint32_t take_slot(allocator *a, crocket_type type) {
    return a->vacant[type].count ? a->vacant[type].at[--a->vacant[type].count]
                                 : a->code->slot_counts[type]++;
}

void ir_assign_slots(arena *memory, ir_bytecode *code, const ir_variable *variables,
                     uint32_t count) {
    allocator a = {memory, arena_child(memory), code, .variables = variables};
    a.lives = NEW(a.scratch, lifetime, count);
    find_last_uses(&a);

    uint32_t *first_to_end = NEW(a.scratch, uint32_t, code->instructions.count);
    for (uint32_t position = 0; position < code->instructions.count; position++) {
        ir_instruction *instruction = &code->instructions.at[position];
        for (size_t i = 0; i < COUNT_OF(instruction->in); i++)
            instruction->in[i] = slot_read(&a, instruction->in[i]);
        ir_choices choices = choices_read(code, position);
        for (uint32_t *choice = choices.at, k = 0; k < choices.count; k++, choice++)
            *choice = ir_value_of(slot_read(&a, ir_number(*choice))) | ir_is_negated(*choice);

        if (instruction->out) {
            lifetime *life = &a.lives[instruction->out];
            life->next_to_end = first_to_end[life->last_use];
            first_to_end[life->last_use] = instruction->out;
            instruction->out = life->slot = take_slot(&a, storage_of(&a, instruction->out));
        }
        for (uint32_t ended = first_to_end[position]; ended; ended = a.lives[ended].next_to_end)
            PUSH(a.scratch, a.vacant[storage_of(&a, ended)], a.lives[ended].slot);
    }
    arena_destroy(a.scratch);
}
