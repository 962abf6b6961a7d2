#include "sched/verify/ledger.h"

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

struct ledger {
    arena *memory;
    cell_record *cells;
    uint32_t cell_count;
    uint32_t now, block_synced, warp_synced[MAX_WARPS]; /* each barrier is a tick */
    const char *fault;
};

ledger *ledger_new(arena *memory, uint32_t cells) {
    ledger *book = NEW(memory, ledger, 1);
    *book = (ledger){memory, NEW(memory, cell_record, cells), cells, .now = 1, .block_synced = 1};
    return book;
}

static bool happens_before(const ledger *book, access earlier, uint32_t thread) {
    uint32_t warp = thread / WARP_SIZE;
    bool same_warp = earlier.lowest / WARP_SIZE == warp && earlier.highest / WARP_SIZE == warp;
    return (earlier.lowest == thread && earlier.highest == thread) ||
           earlier.time < (same_warp ? book->warp_synced[warp] : 0) ||
           earlier.time < book->block_synced;
}

static bool holds(ledger *book, bool condition, uint32_t thread, uint32_t cell, const char *deed) {
    if (!condition && !book->fault)
        book->fault = arena_printf(book->memory, "at cell %u, after %u barriers, thread %u %s",
                                   cell, book->now - 1, thread, deed);
    return condition;
}

void ledger_write(ledger *book, uint32_t thread, uint32_t cell, uint64_t value) {
    if (!holds(book, cell < book->cell_count, thread, cell, "writes past the end"))
        return;
    cell_record *record = &book->cells[cell];
    holds(book, happens_before(book, record->read, thread), thread, cell,
          "writes with no barrier since another thread's read");
    holds(book, happens_before(book, record->written, thread), thread, cell,
          "writes with no barrier since another thread's write");
    *record = (cell_record){.value = value, .written = {thread, thread, book->now}};
}

void ledger_read(ledger *book, uint32_t thread, uint32_t cell, uint64_t value) {
    if (!holds(book, cell < book->cell_count, thread, cell, "reads past the end"))
        return;
    cell_record *record = &book->cells[cell];
    holds(book, record->value == value, thread, cell,
          "reads a value that was overwritten, or never written");
    holds(book, happens_before(book, record->written, thread), thread, cell,
          "reads with no barrier since another thread's write");

    /* What follows this read also follows the reads before it; the others must be remembered. */
    access read = {thread, thread, book->now};
    if (!happens_before(book, record->read, thread)) {
        read.lowest = record->read.lowest < thread ? record->read.lowest : thread;
        read.highest = record->read.highest > thread ? record->read.highest : thread;
    }
    record->read = read;
}

void ledger_warp_barrier(ledger *book, uint32_t warp) {
    book->warp_synced[warp] = ++book->now;
}

void ledger_block_barrier(ledger *book) {
    book->block_synced = ++book->now;
}

const char *ledger_fault(const ledger *book) {
    return book->fault;
}
