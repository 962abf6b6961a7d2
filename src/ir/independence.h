/* The proof that the rounds of an EACH commute, so that lanes may run them at once.
 *
 * Take the arrays from outside that it writes, and the ports that it stores to. Along one axis of
 * each, every write of round k must lie in the round's own slice, base + c k + (0 to c - 1). A read
 * must lie there too, or be apart from every write along some axis. In a step of LDL',
 *
 *     each i < n - (p + 1) { A[p + 1 + i][p + 1] -= A[p + 1 + i][p] * A[p + 1][p] }
 *
 * the first two reads are in the slice of rows, and the third is in a column that no round writes.
 */
#pragma once

#include "ir/graph.h"

/* Why two rounds of the region, which may still be open, might conflict; null if none can. */
const char *ir_round_conflict(arena *memory, const ir_graph *graph, uint32_t region);

/* Whether two accesses of one array, in one round of every loop around them, surely miss each
 * other. */
bool ir_are_apart(const ir_graph *graph, const ir_access *a, const ir_access *b);
