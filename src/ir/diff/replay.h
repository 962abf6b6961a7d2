/* The rounds of a loop in reverse order, without a tape. Checkpoint l is the state at the current
 * round with its l low bits cleared, so n rounds take log2 n checkpoints, and half that many passes
 * to recompute them (after Griewank 1992). A carry whose value nothing needs is dead, and costs
 * nothing. */
#pragma once

#include "ir/diff/derivation.h"

/* Inside a new loop over `rounds` rounds, whose index is `turn`: gives the old loop's index and
 * carries the copies that they had at the start of round rounds - 1 - turn. */
void restore_round(derivation *d, uint32_t region, ir_value rounds, ir_value turn);
