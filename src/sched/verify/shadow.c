#include "sched/verify/shadow.h"

#include "sched/step.h"
#include "util/text.h"

/* By some threads from `lowest` to `highest`; a time of 0 means never. */
typedef struct {
    uint32_t lowest, highest, time;
} access;

typedef struct {
    uint64_t value;
    access written, read;
} cell_record;

struct shadow_memory {
    arena *memory;
    cell_record *cells;
    uint32_t cell_count;
    uint32_t now, block_synced, warp_synced[MAX_WARPS]; /* each barrier is a tick */
    const char *fault;
};

shadow_memory *shadow_new(arena *memory, uint32_t cells) {
    shadow_memory *shadow = NEW(memory, shadow_memory, 1);
    *shadow = (shadow_memory){memory, NEW(memory, cell_record, cells), cells, .now = 1,
                              .block_synced = 1};
    return shadow;
}

static bool happens_before(const shadow_memory *shadow, access earlier, uint32_t thread) {
    uint32_t warp = thread / WARP_SIZE;
    bool same_warp = earlier.lowest / WARP_SIZE == warp && earlier.highest / WARP_SIZE == warp;
    return (earlier.lowest == thread && earlier.highest == thread) ||
           earlier.time < (same_warp ? shadow->warp_synced[warp] : 0) ||
           earlier.time < shadow->block_synced;
}

static bool holds(shadow_memory *shadow, bool condition, uint32_t thread, uint32_t cell,
                  const char *deed) {
    if (!condition && !shadow->fault)
        shadow->fault = arena_printf(shadow->memory, "at cell %u, after %u barriers, thread %u %s",
                                     cell, shadow->now - 1, thread, deed);
    return condition;
}

void shadow_write(shadow_memory *shadow, uint32_t thread, uint32_t cell, uint64_t value) {
    if (!holds(shadow, cell < shadow->cell_count, thread, cell, "writes past the end"))
        return;
    cell_record *record = &shadow->cells[cell];
    holds(shadow, happens_before(shadow, record->read, thread), thread, cell,
          "writes with no barrier since another thread's read");
    holds(shadow, happens_before(shadow, record->written, thread), thread, cell,
          "writes with no barrier since another thread's write");
    *record = (cell_record){.value = value, .written = {thread, thread, shadow->now}};
}

void shadow_read(shadow_memory *shadow, uint32_t thread, uint32_t cell, uint64_t value) {
    if (!holds(shadow, cell < shadow->cell_count, thread, cell, "reads past the end"))
        return;
    cell_record *record = &shadow->cells[cell];
    holds(shadow, record->value == value, thread, cell,
          "reads a value that was overwritten, or never written");
    holds(shadow, happens_before(shadow, record->written, thread), thread, cell,
          "reads with no barrier since another thread's write");

    /* What follows this read also follows the reads before it; the others must be remembered. */
    access read = {thread, thread, shadow->now};
    if (!happens_before(shadow, record->read, thread)) {
        read.lowest = record->read.lowest < thread ? record->read.lowest : thread;
        read.highest = record->read.highest > thread ? record->read.highest : thread;
    }
    record->read = read;
}

void shadow_warp_barrier(shadow_memory *shadow, uint32_t warp) {
    shadow->warp_synced[warp] = ++shadow->now;
}

void shadow_block_barrier(shadow_memory *shadow) {
    shadow->block_synced = ++shadow->now;
}

const char *shadow_fault(const shadow_memory *shadow) {
    return shadow->fault;
}
