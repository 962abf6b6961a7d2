/* List scheduling of a tree's items: each takes the first round after its parent's that has a free
 * lane. A scan up runs the same rounds backwards. */
#include "sched/lanes/passes.h"

#include <stdlib.h>

typedef struct {
    uint32_t item, depth_below;
} ranked_item;

static int deeper_first(const void *left, const void *right) {
    const ranked_item *a = left, *b = right;
    if (a->depth_below != b->depth_below)
        return a->depth_below > b->depth_below ? -1 : 1;
    return a->item < b->item ? -1 : 1;
}

static const ranked_item *rank_items(arena *memory, const ir_domain *tree) {
    ranked_item *ranks = NEW(memory, ranked_item, tree->count);
    for (uint32_t k = tree->count; k-- > 0;) {
        ranks[k].item = k;
        int parent = tree->parents[k];
        if (parent >= 0 && ranks[parent].depth_below <= ranks[k].depth_below)
            ranks[parent].depth_below = ranks[k].depth_below + 1;
    }
    qsort(ranks, tree->count, sizeof *ranks, deeper_first);
    return ranks;
}

/* `skips` says how far ahead of a full round to look next, and is shortened on the way. */
static uint32_t first_open_round(uint32_t *skips, uint32_t round) {
    while (skips[round]) {
        skips[round] += skips[round + skips[round]];
        round += skips[round];
    }
    return round;
}

void plan_levels(arena *memory, const ir_graph *graph, uint32_t lanes, lane_step *scan) {
    const ir_domain *tree = &graph->domains.at[scan->domain];
    arena *scratch = arena_child(memory);
    const ranked_item *ranks = rank_items(scratch, tree);
    uint32_t *rounds = NEW(scratch, uint32_t, tree->count),
             *lane_of = NEW(scratch, uint32_t, tree->count);
    uint32_t *filled = NEW(scratch, uint32_t, tree->count + 1);
    uint32_t *skips = NEW(scratch, uint32_t, tree->count + 1);
    scan->width = scan->rounds = 0;
    for (uint32_t r = 0; r < tree->count; r++) {
        uint32_t item = ranks[r].item;
        int parent = tree->parents[item];
        uint32_t round = rounds[item] =
            first_open_round(skips, parent < 0 ? 0 : rounds[parent] + 1);
        lane_of[item] = scan->is_packed ? filled[round]++ : item;
        skips[round] = filled[round] == lanes || filled[round] == WARP_SIZE;
        scan->width = lane_of[item] < scan->width ? scan->width : lane_of[item] + 1;
        scan->rounds += round == scan->rounds;
    }

    bool up = graph->regions.at[scan->subject].kind == IR_SCAN_UP;
    uint32_t *items = NEW(memory, uint32_t, (size_t)scan->rounds * scan->width);
    for (uint32_t i = 0; i < scan->rounds * scan->width; i++)
        items[i] = tree->count;
    for (uint32_t k = 0; k < tree->count; k++)
        items[(up ? scan->rounds - 1 - rounds[k] : rounds[k]) * scan->width + lane_of[k]] = k;
    scan->items = items;
    arena_destroy(scratch);
}
