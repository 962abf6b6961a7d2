/* What the parts of the reader of scene files share. */
#pragma once

#include "frontend/world/scenes.h"
#include "util/json.h"

typedef struct {
    const cJSON *object;
    const char *place; /* for messages */
} source;

/* Null if it is absent or null. */
const cJSON *given_member(source from, const char *key);

/* False if it is absent. One number stands alone, and more in a list. */
bool given_numbers(source from, const char *key, int count, double *values);

/* ---- scenes_read_assets.c ---- */

/* The assets of one file so far. */
typedef struct {
    arena *memory;                         /* owns a share of each */
    const char *folder;                    /* for relative paths; with a slash at its end */
    crocket_scenes *scenes;                /* for the warnings */
    bool (*is_interrupted)(void *context); /* or null */
    void *context;
    VECTOR(struct made_asset) made;
    hash_index by_key;
    size_t rows;
} asset_shelf;

const crocket_asset *read_asset(asset_shelf *shelf, source from, crocket_geometry geometry);
