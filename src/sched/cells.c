#include "sched/cells.h"

#include <stdlib.h>

typedef struct {
    interval *of;
} entry;

static int earlier_then_larger(const void *left, const void *right) {
    const interval *a = ((const entry *)left)->of, *b = ((const entry *)right)->of;
    if (a->born != b->born)
        return a->born < b->born ? -1 : 1;
    return a->size != b->size ? (a->size > b->size ? -1 : 1) : a < b ? -1 : 1;
}

/* First fit. Intervals of one epoch and size share a search, since what one passed over is too
 * small for the next. */
uint32_t colour_intervals(arena *memory, interval *intervals, uint32_t count) {
    arena *scratch = arena_child(memory);
    entry *order = NEW(scratch, entry, count);
    for (uint32_t i = 0; i < count; i++)
        order[i].of = &intervals[i];
    qsort(order, count, sizeof *order, earlier_then_larger);

    VECTOR(uint32_t) free_from = {0}; /* by cell: an epoch */
    for (uint32_t i = 0, cell = 0; i < count; i++) {
        interval *next = order[i].of;
        if (i && (next->born != order[i - 1].of->born || next->size != order[i - 1].of->size))
            cell = 0;
        for (next->first = cell; cell - next->first < next->size; cell++) {
            if (cell == free_from.count)
                PUSH(scratch, free_from, 0);
            if (free_from.at[cell] > next->born)
                next->first = cell + 1;
        }
        for (uint32_t taken = next->first; taken < cell; taken++)
            free_from.at[taken] = next->dies + 1;
    }
    uint32_t total = free_from.count;
    arena_destroy(scratch);
    return total;
}
