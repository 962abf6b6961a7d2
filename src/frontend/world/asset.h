/* What a crocket_asset holds, and the constructors that raise. */
#pragma once

#include "frontend/world/asset_format.h"
#include "frontend/world/scene_format.h"
#include "util/error.h"

#include <stdatomic.h>

struct crocket_asset {
    crocket_asset_info info;
    /* info.rows times SCENE_WIDTH, as asset_format.h lays them out; unused entries are 0 */
    const float *rows;
    arena *memory;
    atomic_size_t owners;
};

/* Each is like the public call of its name, but raises, and the one share of the asset is released
 * when `owner` ends. Retain it to keep it longer. `options` may be null. */
crocket_asset *asset_load_mesh(arena *owner, const char *path,
                               const crocket_asset_options *options);
crocket_asset *asset_load_points(arena *owner, const char *path,
                                 const crocket_asset_options *options);
crocket_asset *asset_from_mesh(arena *owner, const float *vertices, size_t vertex_count,
                               const uint32_t *faces, size_t face_count,
                               const crocket_asset_options *options);
crocket_asset *asset_from_points(arena *owner, const float *points, size_t count,
                                 const crocket_asset_options *options);
crocket_asset *asset_create_grid(arena *owner, const double half_extents[3], double voxel);
