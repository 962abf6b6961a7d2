/* The verifier's core. A schedule's accesses to shared memory are replayed into a ledger, which
 * knows nothing of how barriers were placed or cells were given out. It finds any read that does
 * not get the value meant, and any two accesses, one a write, that no barrier of enough scope
 * orders. */
#pragma once

#include "util/arena.h"

typedef struct ledger ledger;

ledger *ledger_new(arena *memory, uint32_t cells);

/* `value` is any number but 0 that names what the cell is to hold. */
void ledger_write(ledger *book, uint32_t thread, uint32_t cell, uint64_t value);
void ledger_read(ledger *book, uint32_t thread, uint32_t cell, uint64_t value);

void ledger_warp_barrier(ledger *book, uint32_t warp);
void ledger_block_barrier(ledger *book);

/* The first fault, or null. */
const char *ledger_fault(const ledger *book);
