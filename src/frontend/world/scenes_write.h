/* What the parts of the writer of scene files share. */
#pragma once

#include "frontend/world/scenes.h"
#include "util/json.h"

void add_json_string(text *out, const char *chars);

/* After a comma. One number stands alone, and more in a list. */
void add_json_numbers(text *out, const char *key, const double *values, int count);

/* ---- scenes_write_assets.c ---- */

/* A file beside the scene file, for an asset that had none. */
typedef struct {
    const crocket_asset_info *info;
    const char *path;
} companion;

typedef struct {
    arena *memory;
    const asset_room *room;
    const char *path, *folder; /* of the scene file; a stream has no folder */
    const char **keys;         /* by place in the room, once they are spelt */
    VECTOR(companion) companions;
    size_t inline_rows;
    uint32_t shared_grids;
} asset_writer;

asset_writer asset_writer_new(arena *memory, const asset_room *room, const char *path);

/* The keys and values that give the asset, each after a comma. */
const char *asset_keys(asset_writer *w, const crocket_asset *asset);

/* Writes the files that those keys have named. */
void write_companions(const asset_writer *w);
