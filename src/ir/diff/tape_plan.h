/* How much a loop saves for reverse mode. Saving more spares work, but all of a derivative's tapes
 * share one budget of memory. */
#pragma once

#include "ir/outline.h"

typedef enum {
    NO_TAPE,
    GENEROUS_TAPE, /* every round: what LEAN_TAPE does, and whatever is dear to compute again */
    LEAN_TAPE,     /* every round: the carries, and what it read from arrays that change */
    CHECKPOINTS,   /* some rounds: the carries. See tape.c. */
} tape_kind;

typedef struct {
    tape_kind kind;
    uint32_t rows;
    uint32_t digit_bits; /* of checkpoints */
} tape_plan;

typedef struct {
    tape_plan *loops; /* by region */
    /* By node of the source. At first each saved value has a tape of its own, so that a finished
     * derivative shows which it reads. Then those become the columns of one, whose rows take few
     * loads. */
    ir_value *own_tapes; /* the ARRAY node in the latest derivative, or none */
    bool *is_packed;     /* null at first */
} tape_plans;

/* The most generous plans that might fit. `has_work` is by region. */
tape_plans plan_tapes(arena *memory, const ir_outline *source, const bool *has_work);

/* Makes the plans thriftier if the tapes that the derivative reads are too large, and otherwise
 * packs those. False if it changes nothing, so that the derivative is the final one. */
bool revise_tapes(arena *memory, tape_plans *plans, const ir_outline *source,
                  const ir_outline *derivative);
