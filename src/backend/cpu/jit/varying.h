/* Which values differ from lane to lane. The others are uniform: as an index, one needs no gather,
 * and as a condition, no mask.
 *
 * Lanes stand either for problems or, within one problem, for the rounds of one loop. */
#pragma once

#include "backend/cpu/bytecode.h"

/* The parts of a loop in the bytecode. Its body lies between the first two, and its ADVANCEs
 * between the last two. */
typedef struct {
    const ir_instruction *head, *test, *end;
    const ir_loop *facts;
    uint32_t number;
} jit_loop;

jit_loop jit_loop_at(const ir_listing *listing, const ir_instruction *head);

#define FOR_EACH_ADVANCE(advance, loop)                                                            \
    for (const ir_instruction *(advance) = (loop).test + 1; (advance) < (loop).end; (advance)++)

static inline bool jit_is_map(jit_loop loop) {
    return loop.head->kind != IR_LOOP;
}

static inline bool jit_is_load(const ir_instruction *at) {
    return ir_op_of(at) == IR_LOAD || ir_op_of(at) == IR_LOAD_FIXED;
}

static inline bool jit_is_read(const ir_instruction *at) {
    return ir_op_of(at) == IR_READ || ir_op_of(at) == IR_READ_UNIFORM;
}

static inline bool jit_is_write(const ir_instruction *at) {
    return ir_op_of(at) == IR_WRITE || ir_op_of(at) == IR_WRITE_UNIFORM;
}

typedef struct {
    const ir_listing *listing;
    uint64_t ports;             /* those that differ */
    bool *variables, *windows;  /* an array differs if each lane has made its own */
    const ir_instruction *race; /* the loop through which the lanes race, or null */
} jit_variance;

/* With nothing that differs. */
jit_variance jit_variance_new(arena *memory, const ir_listing *listing);

void jit_vary_by_problem(jit_variance *v, uint64_t ports);

/* The loop's own carries stay uniform, since one round wins them. */
void jit_vary_by_round(jit_variance *v, jit_loop loop);
void jit_stop_varying(jit_variance *v, jit_loop loop);

/* Whether lanes may leave the loop at different rounds. */
bool jit_diverges(const jit_variance *v, jit_loop loop);
