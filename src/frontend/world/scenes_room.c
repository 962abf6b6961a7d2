/* Gives assets their rows, by first fit from the largest down. */
#include "frontend/world/scenes_room.h"

#include <stdlib.h>
#include <string.h>

/* ---- Finding ---- */

static uint64_t hash_address(const crocket_asset *asset) {
    return hash_word(0, (uintptr_t)asset);
}

placed_asset *room_find(const asset_room *room, const crocket_asset *asset) {
    for (hash_probe probe = hash_find(&room->by_address, hash_address(asset)); hash_next(&probe);)
        if (room->placed[probe.id].span.asset == asset)
            return &room->placed[probe.id];
    return NULL;
}

uint32_t room_place_from_row(const asset_room *room, size_t row) {
    uint32_t low = 0, high = room->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (span_end(&room_in_row_order(room, middle)->span) <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t end_of_assets(const asset_room *room) {
    return room->count ? span_end(&room_in_row_order(room, room->count - 1)->span)
                       : room->first_row;
}

static void index_addresses(asset_room *room, uint32_t first) {
    for (uint32_t i = first; i < room->count; i++)
        hash_insert(room->memory, &room->by_address, hash_address(room->placed[i].span.asset), i);
}

/* So that a commit allocates nothing. */
static void make_capacity(asset_room *room, size_t count) {
    if (count <= room->capacity)
        return;
    uint32_t capacity = 8;
    while (capacity < count)
        capacity *= 2;
    room->placed = arena_resize(room->memory, room->placed, capacity, sizeof *room->placed);
    room->by_row = arena_resize(room->memory, room->by_row, capacity, sizeof *room->by_row);
    size_t slot_count = 2 * (size_t)capacity;
    struct hash_slot *slots =
        arena_resize(room->memory, room->by_address.slots, slot_count, sizeof *slots);
    room->by_address = (hash_index){memset(slots, 0, slot_count * sizeof *slots), 0, 2 * capacity};
    room->capacity = capacity;
    index_addresses(room, 0);
}

/* ---- Planning ---- */

/* Until they are placed, the arrivals' serials count them. */
static int compare_arrivals(const void *left, const void *right) {
    const crocket_asset_span *a = left, *b = right;
    if (a->row_count != b->row_count)
        return a->row_count > b->row_count ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static void list_arrivals(const asset_room *room, room_change *change) {
    hash_index listed = {0};
    for (size_t i = 0; i < change->after.count; i++) {
        const crocket_obstacle *o = &change->after.at[i];
        if (!has_asset(o->geometry) || room_find(room, o->asset))
            continue;
        bool is_listed = false;
        for (hash_probe probe = hash_find(&listed, hash_address(o->asset)); hash_next(&probe);)
            is_listed |= probe.id < change->arrivals.count &&
                         change->arrivals.at[probe.id].asset == o->asset;
        crocket_asset_span span = {o->asset, 0, o->asset->info.rows, change->arrivals.count};
        if (!is_listed)
            hash_insert(job_scratch(), &listed, hash_address(o->asset),
                        PUSH(job_scratch(), change->arrivals, span));
    }
    if (change->arrivals.count)
        qsort(change->arrivals.at, change->arrivals.count, sizeof(crocket_asset_span),
              compare_arrivals);
}

typedef struct {
    size_t first_row, end_row;
} gap;

/* The last gap ends at SIZE_MAX. */
static void fit_in_gaps(room_change *change, gap *gaps) {
    change->end_row = 0;
    for (uint32_t i = 0; i < change->arrivals.count; i++) {
        crocket_asset_span *span = &change->arrivals.at[i];
        gap *own = gaps;
        while (own->end_row != SIZE_MAX && own->end_row - own->first_row < span->row_count)
            own++;
        span->first_row = own->first_row;
        own->first_row += span->row_count;
        if (own->first_row > change->end_row)
            change->end_row = own->first_row;
    }
}

/* Who gives way first. A grid may hold what a camera saw, which nothing can write again. */
typedef enum { ABSENT, UNUSED, UNUSED_GRID, USED } claim;

/* By place in `placed`, as they will be after the change. */
static const claim *claims_after(arena *memory, const asset_room *room, const room_change *change) {
    size_t *dropped = NEW(memory, size_t, room->count);
    for (size_t i = 0; i < change->before.count; i++)
        if (has_asset(change->before.at[i].geometry))
            dropped[room_find(room, change->before.at[i].asset) - room->placed]++;
    claim *claims = NEW(memory, claim, room->count);
    for (uint32_t i = 0; i < room->count; i++) {
        bool is_grid = room->placed[i].span.asset->info.geometry == CROCKET_GRID;
        claims[i] = room->placed[i].uses > dropped[i] ? USED : is_grid ? UNUSED_GRID : UNUSED;
    }
    for (size_t i = 0; i < change->after.count; i++) {
        const crocket_obstacle *o = &change->after.at[i];
        const placed_asset *own = has_asset(o->geometry) ? room_find(room, o->asset) : NULL;
        if (own)
            claims[own - room->placed] = USED;
    }
    return claims;
}

/* Takes the rows of ever stronger claims, until the arrivals fit or only used assets stay. */
static void fit_among_assets(const asset_room *room, room_change *change) {
    arena *scratch = arena_child(job_scratch());
    const claim *claims = claims_after(scratch, room, change);
    gap *gaps = NEW(scratch, gap, room->count + 1);
    for (claim yields = ABSENT; yields < USED && change->end_row > room->end_row; yields++) {
        gap *last = gaps;
        *last = (gap){room->first_row, SIZE_MAX};
        for (uint32_t i = 0; i < room->count; i++) {
            const crocket_asset_span *span = &room_in_row_order(room, i)->span;
            if (claims[room->by_row[i]] <= yields)
                continue;
            last->end_row = span->first_row;
            last += last->end_row > last->first_row;
            *last = (gap){span_end(span), SIZE_MAX};
        }
        fit_in_gaps(change, gaps);
    }
    arena_destroy(scratch);
}

static bool may_free_rows(const asset_room *room, obstacle_range before) {
    for (size_t i = 0; i < before.count; i++)
        if (has_asset(before.at[i].geometry))
            return true;
    return room->unused_count > 0;
}

room_change room_plan(asset_room *room, obstacle_range before, obstacle_range after) {
    room_change change = {before, .after = after};
    list_arrivals(room, &change);
    if (!change.arrivals.count)
        return change;
    bool is_fixed = atomic_load(&room->is_fixed);
    /* Most go after the others, which takes no look at those. */
    fit_in_gaps(&change, &(gap){end_of_assets(room), SIZE_MAX});
    if (change.end_row > room->end_row && (is_fixed || may_free_rows(room, before)))
        fit_among_assets(room, &change);
    if (change.end_row > CROCKET_MAX_SCENE_ROWS)
        raise_error(CROCKET_BAD_INPUT,
                    "the scenes and their assets need %zu rows, past the limit of 2^24 rows",
                    change.end_row);
    if (change.end_row > room->end_row && is_fixed)
        raise_error(CROCKET_BAD_USAGE,
                    "the table lacks %zu rows for the new assets, and its size is fixed once it is "
                    "in use; reserve spare rows before that",
                    change.end_row - room->end_row);
    make_capacity(room, (size_t)room->count + change.arrivals.count);
    return change;
}

/* ---- Changing ---- */

static void release_span(crocket_asset_span *span) {
    crocket_asset_release((crocket_asset *)span->asset);
    span->asset = NULL;
}

void room_release(asset_room *room) {
    for (uint32_t i = 0; i < room->count; i++)
        release_span(&room->placed[i].span);
}

static void count_uses(asset_room *room, obstacle_range obstacles, int step) {
    for (size_t i = 0; i < obstacles.count; i++) {
        if (!has_asset(obstacles.at[i].geometry))
            continue;
        placed_asset *own = room_find(room, obstacles.at[i].asset);
        room->unused_count -= own->uses == 0;
        own->uses += (size_t)step;
        room->unused_count += own->uses == 0;
    }
}

/* Leaves `by_row` and `by_address` to be made again. */
static void evict_overlapped(asset_room *room, const room_change *change) {
    for (uint32_t a = 0; a < change->arrivals.count; a++) {
        const crocket_asset_span *span = &change->arrivals.at[a];
        for (uint32_t i = room_place_from_row(room, span->first_row);
             i < room->count && room_in_row_order(room, i)->span.first_row < span_end(span); i++)
            release_span(&room_in_row_order(room, i)->span);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < room->count; i++)
        if (room->placed[i].span.asset)
            room->placed[kept++] = room->placed[i];
    room->unused_count -= room->count - kept;
    room->count = kept;
    memset(room->by_address.slots, 0, room->by_address.capacity * sizeof(struct hash_slot));
    room->by_address.count = 0;
}

static int compare_rows(const void *left, const void *right, void *placed) {
    size_t a = ((const placed_asset *)placed)[*(const uint32_t *)left].span.first_row,
           b = ((const placed_asset *)placed)[*(const uint32_t *)right].span.first_row;
    return (a > b) - (a < b);
}

static void add_arrivals(asset_room *room, const room_change *change) {
    bool are_last = true;
    for (uint32_t i = 0; i < change->arrivals.count; i++)
        are_last &= change->arrivals.at[i].first_row >= end_of_assets(room);
    if (!are_last)
        evict_overlapped(room, change);
    uint32_t first = are_last ? room->count : 0;
    for (uint32_t i = 0; i < change->arrivals.count; i++) {
        placed_asset *own = &room->placed[room->count++];
        *own = (placed_asset){change->arrivals.at[i], 0};
        own->span.serial = ++room->last_serial;
        crocket_asset_retain(own->span.asset);
        room->unused_count++;
    }
    index_addresses(room, first);
    for (uint32_t i = first; i < room->count; i++)
        room->by_row[i] = i;
    qsort_r(room->by_row + first, room->count - first, sizeof(uint32_t), compare_rows,
            room->placed);
    if (change->end_row > room->end_row)
        room->end_row = change->end_row;
}

void room_commit(asset_room *room, const room_change *change) {
    count_uses(room, change->before, -1);
    if (change->arrivals.count)
        add_arrivals(room, change);
    count_uses(room, change->after, 1);
}
