/* The stages in order. Start at jit_compile, at the end. */
#include "backend/cpu/jit/jit.h"

#include "backend/cpu/jit/lowering.h"
#include "backend/cpu/jit/schedule.h"

#include <string.h>

/* Past the first, large arrays make a thread take one problem at a time. The others keep offsets
 * within 31 bits, and jumps within what AArch64 can reach. */
enum { MOST_BYTES_OF_GROUP = 1 << 26, MOST_BYTES = 1 << 30, MOST_TEXT_BYTES = 1 << 27 };

/* More would take seconds to compile, and gigabytes. */
enum { MOST_INSTRUCTIONS = 1 << 22 };

/* Wider vectors have fewer ports to run on, so they must save this much to be worth it. */
static const double price_of_width = 1.3;

bool jit_can_run(const jit_target *target) {
#if defined(__x86_64__)
    if (target == &jit_neon || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return false;
    return target != &jit_avx512 ||
           (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"));
#elif defined(__aarch64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    return target == &jit_neon;
#else
    (void)target;
    return false;
#endif
}

static const void *aligned_copy(arena *memory, const void *bytes, size_t count) {
    char *room = NEW(memory, char, count + JIT_MOST_VECTOR_BYTES);
    return memcpy(room + -(uintptr_t)room % JIT_MOST_VECTOR_BYTES, bytes, count);
}

/* Gives whether the program is complete. */
static bool generate(arena *memory, arena *scratch, const ir_listing *listing,
                     const jit_lane_plan *plan, jit_program *program) {
    const lowered body =
        jit_lower(scratch, listing, plan, program->target->vector_bytes, program->lane_bytes);
    const size_t constant_bytes = body.code->constants.count * sizeof(uint64_t);
    if (body.frame_bytes > (plan->ports ? MOST_BYTES_OF_GROUP : MOST_BYTES) ||
        constant_bytes > MOST_BYTES)
        return false;
    const vec_code scheduled = vec_schedule(scratch, body.code);
    jit_text text = jit_assemble(scratch, &scheduled, program->target);
    if (text.count > MOST_TEXT_BYTES || text.spill_bytes > MOST_BYTES)
        return false;
    text.bytes = jit_map_text(memory, text.bytes, text.count);
    program->text = text;
    program->constants = aligned_copy(memory, body.code->constants.at, constant_bytes);
    program->frame_bytes = body.frame_bytes;
    memcpy(program->places, body.ports, sizeof body.ports);
    return text.bytes;
}

const jit_program *jit_compile_planned(arena *memory, const ir_listing *listing,
                                       const jit_target *target, const jit_lane_plan *plan) {
    const ir_bytecode *code = listing->code;
    const unsigned lane_bytes = jit_lane_bytes(listing);
    jit_program *program = NEW(memory, jit_program, 1);
    *program = (jit_program){
        .target = target,
        .problems = plan->ports ? target->vector_bytes / lane_bytes : 1,
        .lane_bytes = lane_bytes,
        .work = plan->work,
        .precision = code->precision,
        .port_count = code->port_count,
        .ports = arena_copy(memory, code->ports, code->port_count, sizeof *code->ports),
        .seconds_per_problem = NEW(memory, _Atomic double, 1)};
    arena *scratch = arena_child(memory);
    const bool is_complete = generate(memory, scratch, listing, plan, program);
    arena_destroy(scratch);
    return is_complete ? program : NULL;
}

typedef struct {
    const jit_target *target;
    jit_lane_plan plan;
} candidate;

/* With the narrowest vectors that are about as good. */
static candidate plan_one_problem(arena *scratch, const ir_listing *listing,
                                  const jit_target *target) {
    const candidate own = {
        target, jit_plan_rounds(scratch, listing, target->vector_bytes / jit_lane_bytes(listing))};
    if (own.plan.work == own.plan.scalar_work && target != &jit_neon)
        return (candidate){&jit_avx2_half, own.plan};
    if (target != &jit_avx512)
        return own;
    const candidate narrower = plan_one_problem(scratch, listing, &jit_avx2);
    return own.plan.work * price_of_width < narrower.plan.work ? own : narrower;
}

/* A batch too goes one problem at a time if that keeps the lanes busy, as a planner's does. It gets
 * the benefit of a doubt, since it leaves no lanes spare and has more tasks for threads. */
static bool is_better_alone(const jit_lane_plan *alone, const jit_lane_plan *together) {
    const double doubt = 1.5;
    return alone->work * doubt < alone->scalar_work && alone->work < together->work * doubt;
}

const jit_program *jit_compile(arena *memory, const ir_listing *listing, const jit_target *target,
                               uint64_t ports) {
    if (listing->code->instructions.count > MOST_INSTRUCTIONS)
        return NULL;
    arena *scratch = arena_child(memory);
    const candidate alone = plan_one_problem(scratch, listing, target);
    const jit_program *program = NULL;
    if (ports) {
        const jit_lane_plan together = jit_plan_problems(
            scratch, listing, target->vector_bytes / jit_lane_bytes(listing), ports);
        if (!is_better_alone(&alone.plan, &together))
            program = jit_compile_planned(memory, listing, target, &together);
    }
    if (!program)
        program = jit_compile_planned(memory, listing, alone.target, &alone.plan);
    arena_destroy(scratch);
    return program;
}
