/* The verifier's core. A schedule's accesses to shared memory are replayed into a shadow memory,
 * which knows nothing of how barriers were placed or cells were given out. It finds any read that
 * does not get the value meant, and any two accesses, one a write, that no barrier of enough scope
 * orders. */
#pragma once

#include "util/arena.h"

typedef struct shadow_memory shadow_memory;

shadow_memory *shadow_new(arena *memory, uint32_t cells);

/* `value` is any number but 0 that names what the cell is to hold. */
void shadow_write(shadow_memory *shadow, uint32_t thread, uint32_t cell, uint64_t value);
void shadow_read(shadow_memory *shadow, uint32_t thread, uint32_t cell, uint64_t value);

void shadow_warp_barrier(shadow_memory *shadow, uint32_t warp);
void shadow_block_barrier(shadow_memory *shadow);

/* The first fault, or null. */
const char *shadow_fault(const shadow_memory *shadow);
