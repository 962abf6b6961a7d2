/* Scenes with assets, each beside a twin that has the same shapes as primitives. */
#pragma once

#include "helpers.h"

typedef enum {
    BOX_MESH,
    INSIDE_OUT_BOX,
    DOUBLED_BOX,
    TWO_SIDED_BOX,
    BOX_WITH_SLIVERS,
    MIRRORED_BOX,
    OPEN_SHEET,
    SEGMENT_MESH,
    SMALL_CLOUD,
    ONE_POINT,
    TWIN_KINDS,
} twin_kind;

typedef struct {
    const crocket_scenes *assets, *primitives;
} twin_scenes;

/* Three scenes within `reach` of the origin: the asset alone; twice, between primitives; and not at
 * all. The first of each is in group 0. `voxel` is 0 for exact distances. */
twin_scenes make_twins(twin_kind kind, double voxel, double reach);

/* Four scenes, with a mesh, a cloud, a grid and all three. */
const crocket_scenes *mixed_scenes(double reach);
