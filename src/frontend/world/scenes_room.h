/* The rows at the end of a table of scenes, and the assets that lie in them. An asset never moves:
 * other scenes' rows point to it, and a camera may have filled it in a copy of the table. */
#pragma once

#include "frontend/world/asset.h"
#include "util/hash.h"

typedef struct {
    crocket_asset_span span; /* the room owns a share of the asset */
    size_t uses;             /* by obstacles */
} placed_asset;

typedef struct {
    arena *memory;
    size_t first_row, end_row;
    atomic_bool is_fixed; /* once someone knows the table's size; until then the room grows */
    placed_asset *placed; /* by serial */
    uint32_t *by_row;     /* places in `placed` */
    hash_index by_address;
    uint32_t count, capacity, unused_count;
    uint64_t last_serial;
} asset_room;

static inline bool has_asset(crocket_geometry geometry) {
    return geometry == CROCKET_MESH || geometry == CROCKET_POINTS || geometry == CROCKET_GRID;
}

typedef struct {
    const crocket_obstacle *at;
    size_t count;
} obstacle_range;

/* What replacing some obstacles with others does to a room. */
typedef struct {
    obstacle_range before, after;
    VECTOR(crocket_asset_span) arrivals;
    size_t end_row; /* of the last arrival */
} room_change;

/* Raises if the new assets do not fit. Nothing that a caller can see changes. */
room_change room_plan(asset_room *room, obstacle_range before, obstacle_range after);

/* This cannot fail. */
void room_commit(asset_room *room, const room_change *change);

void room_release(asset_room *room);

/* Null if it is not there. */
placed_asset *room_find(const asset_room *room, const crocket_asset *asset);

/* The place in `by_row` of the first asset that does not end before the row. */
uint32_t room_place_from_row(const asset_room *room, size_t row);

static inline placed_asset *room_in_row_order(const asset_room *room, uint32_t place) {
    return &room->placed[room->by_row[place]];
}

static inline size_t span_end(const crocket_asset_span *span) {
    return span->first_row + span->row_count;
}
