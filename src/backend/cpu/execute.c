/* One function runs instructions, and is compiled for each number of lanes and kind of vectors.
 * Arithmetic takes no notice of which lanes are active: the others compute what nothing reads. A
 * loop runs until its last lane is done; finished lanes keep their carries, and neither store
 * nor write. */

/* GCC before 12 does not vectorise at -O2, and none vectorises a choice between floats that might
 * trap. Neither option changes a result. Some versions would forget the third if it were not here.
 */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("tree-vectorize", "no-trapping-math", "fp-contract=off")
#endif

#include "backend/cpu/execute.h"

#include "backend/cpu/lane_arrays.h"
#include "backend/cpu/lane_ports.h"

/* ---- Instructions ---- */

/* Runs up to an END, and gives that. Some lane must be active. */
typedef const ir_instruction *runner(const ir_machine *m, const ir_instruction *at,
                                     ir_lane_set active);
static runner run;

#define PITCH (width == 1 ? 1 : slots.lanes)
#define SLOT(t, number) (slots.t + (number)*PITCH)
#define OUT(t) SLOT(t, at->out)
#define IN(t, i) SLOT(t, at->in[i])
#define PORT (&m->ports[at->port])
#define WINDOW (&m->code->windows.at[at->detail])

/* Counts the instructions that are about to run. */
static inline bool must_stop(ir_meter *meter, size_t instructions) {
    enum { BETWEEN_LOOKS = 1 << 16 }; /* from 0.1 to a few ms */
    if ((meter->instructions += instructions) < BETWEEN_LOOKS)
        return false;
    if (should_stop(meter->poller))
        return true;
    meter->instructions = 0;
    return false;
}

CROCKET_INLINE void run_loop(const ir_machine *m, size_t width, const ir_instruction *at,
                             ir_lane_set active) {
    const ir_machine slots = *m;
    /* A lane leaves when the round reaches its count. */
    for (u32 round = 0; (active &= lanes_other_than(width, IN(u32, 0), round)); round++) {
        if (must_stop(m->meter, at->detail))
            return;
        fill_u32(width, OUT(u32), round);
        const ir_instruction *test = run(m, at + 1, active);
        ir_lane_set holds = active & lanes_other_than(width, SLOT(u32, test->in[0]), 0);
        ir_lane_set advancing = at->kind == IR_LOOP ? active : holds;
        if (advancing)
            run(m, test + 1, advancing);
        if (at->kind != IR_LEAST)
            active &= ~holds;
    }
}

#define APPLY(op, t, result) op##_##t(width, at->negates, OUT(result), IN(t, 0), IN(t, 1), IN(t, 2))

/* Nearly all instructions are one of these three, and a branch costs less than a switch. */
#define RUN_IF_COMMON(t) RUN_IF(IR_MAD, t) RUN_IF(IR_MUL, t) RUN_IF(IR_ADD, t)
#define RUN_IF(op, t)                                                                              \
    if (at->code == IR_CODE(op, t)) {                                                              \
        APPLY(op, t, t);                                                                           \
        continue;                                                                                  \
    }

#define ARITHMETIC_CASE(op, t, result, expression)                                                 \
    case IR_CODE(op, t):                                                                           \
        APPLY(op, t, result);                                                                      \
        break;

#define PICK(t, negated_if)                                                                        \
    FOR_EACH_ACTIVE (lane, active) {                                                               \
        const ir_choices *list = &m->code->lists.at[at->detail];                                   \
        const u32 k = IN(u32, 0)[lane], choice = list->at[k < list->count ? k : list->count - 1];  \
        OUT(t)[lane] = negated_if(SLOT(t, ir_number(choice))[lane], ir_is_negated(choice));        \
    }

#define MOVE_CASES(t)                                                                              \
    case IR_CODE(IR_CHOOSE, t): choose_##t(width, OUT(t), IN(t, 0), IN(t, 1), IN(u32, 2)); break;  \
    case IR_CODE(IR_ADVANCE, t): advance_##t(width, active, IN(t, 1), IN(t, 0)); break;            \
    case IR_CODE(IR_PICK, t): PICK(t, negated_if_##t) break;                                       \
    case IR_CODE(IR_LOAD_FIXED, t):                                                                \
        load_fixed(m, width, active, PORT, at->detail, sizeof(t), (char *)OUT(t));                 \
        break;                                                                                     \
    case IR_CODE(IR_STORE_FIXED, t):                                                               \
        store_fixed(m, width, active, PORT, at->detail, sizeof(t), (char *)IN(t, 1));              \
        break;                                                                                     \
    case IR_CODE(IR_LOAD, t):                                                                      \
        load(m, width, active, PORT, at->detail, IN(u32, 0), sizeof(t), (char *)OUT(t));           \
        break;                                                                                     \
    case IR_CODE(IR_STORE, t):                                                                     \
        store(m, active, PORT, IN(u32, 0), sizeof(t), (char *)IN(t, 1));                           \
        break;

#define UNIFORM_SLOT slot_at(WINDOW, *IN(u32, 0), *IN(u32, 1))

#define ARRAY_CASES(t)                                                                             \
    case IR_CODE(IR_ARRAY, t):                                                                     \
        clear_##t(width, WINDOW, slots.t, PITCH);                                                  \
        m->meter->instructions += (size_t)WINDOW->rows * WINDOW->columns;                          \
        break;                                                                                     \
    case IR_CODE(IR_READ, t):                                                                      \
        read_##t(active, WINDOW, slots.t, PITCH, IN(u32, 0), IN(u32, 1), OUT(t));                  \
        break;                                                                                     \
    case IR_CODE(IR_WRITE, t):                                                                     \
        write_##t(active, WINDOW, slots.t, PITCH, IN(u32, 0), IN(u32, 1), IN(t, 2));               \
        break;                                                                                     \
    case IR_CODE(IR_READ_UNIFORM, t):                                                              \
        memcpy(OUT(t), SLOT(t, UNIFORM_SLOT), width * sizeof(t));                                  \
        break;                                                                                     \
    case IR_CODE(IR_WRITE_UNIFORM, t):                                                             \
        if (UNIFORM_SLOT)                                                                          \
            advance_##t(width, active, SLOT(t, UNIFORM_SLOT), IN(t, 2));                           \
        break;                                                                                     \
    case IR_CODE(IR_PROBE, t): report(m, at, *IN(t, 0)); break;

/* A machine with a listener has one lane. */
static void report(const ir_machine *m, const ir_instruction *probe, double value) {
    if (m->listener)
        m->listener->report(m->listener->context, m->code->labels.at[probe->detail],
                            m->first_problem, value);
}

CROCKET_INLINE const ir_instruction *run_lanes(const ir_machine *m, size_t width,
                                               const ir_instruction *at, ir_lane_set active) {
    const ir_machine slots = *m; /* a copy, which can stay in registers */
    for (;; at++) {
        RUN_IF_COMMON(f32)
        RUN_IF_COMMON(f64)
        switch (at->code) {
            IR_ARITHMETIC(ARITHMETIC_CASE)
            CONVERSIONS(ARITHMETIC_CASE)
            MOVE_CASES(f32)
            MOVE_CASES(f64)
            MOVE_CASES(u32)
            ARRAY_CASES(f32)
            ARRAY_CASES(f64)
            ARRAY_CASES(u32)
        case IR_TYPED(IR_PICK, CROCKET_BOOL): PICK(u32, negated_if_bool) break;
        case IR_TYPED(IR_ROWS, CROCKET_U32): fill_u32(width, OUT(u32), PORT->rows); break;
        case IR_TYPED(IR_RUN_LOOP, CROCKET_U32):
            run_loop(m, width, at, active);
            at += at->detail;
            break;
        case IR_TYPED(IR_END, CROCKET_U32): return at;
        default: __builtin_unreachable();
        }
    }
}

/* ---- Its compiled forms ---- */

#define DEFINE_RUNNER(name, width, attributes)                                                     \
    attributes static const ir_instruction *name(const ir_machine *m, const ir_instruction *at,    \
                                                 ir_lane_set active) {                             \
        return run_lanes(m, width, at, (width) == 1 ? 1 : active);                                 \
    }

DEFINE_RUNNER(run_one, 1, )
DEFINE_RUNNER(run_few, IR_FEW_LANES, )
DEFINE_RUNNER(run_many, IR_MANY_LANES, )

#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2,fma")))
DEFINE_RUNNER(run_one_avx2, 1, WITH_AVX2)
DEFINE_RUNNER(run_few_avx2, IR_FEW_LANES, WITH_AVX2)
DEFINE_RUNNER(run_many_avx2, IR_MANY_LANES, WITH_AVX2)
#endif

static const struct {
    runner *one, *few, *many;
} runners[] = {
    [IR_BASELINE] = {run_one, run_few, run_many},
#ifdef __x86_64__
    [IR_AVX2] = {run_one_avx2, run_few_avx2, run_many_avx2},
#endif
};

ir_vectors ir_best_vectors(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return IR_AVX2;
#endif
    return IR_BASELINE;
}

/* The last lanes in a loop often lie within a few, and then only those run. */
static const ir_instruction *run(const ir_machine *m, const ir_instruction *at,
                                 ir_lane_set active) {
    if (m->lanes == 1)
        return runners[m->vectors].one(m, at, active);
    size_t skipped = (size_t)__builtin_ctzll(active) / IR_FEW_LANES * IR_FEW_LANES;
    if (active >> skipped >> IR_FEW_LANES)
        return runners[m->vectors].many(m, at, active);
    ir_machine few = *m;
    few.first_problem += skipped;
    few.f32 += skipped;
    few.f64 += skipped;
    few.u32 += skipped;
    return runners[m->vectors].few(&few, at, active >> skipped);
}

void ir_execute(const ir_machine *machine, ir_lane_set active) {
    if (!must_stop(machine->meter, machine->code->instructions.count))
        run(machine, machine->code->instructions.at, active);
}
