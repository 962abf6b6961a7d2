/* How the triangles of a mesh join up, for the steps that find its solids. */
#pragma once

#include "frontend/world/asset_build.h"

/* A side is 3 * facet + c, and goes from corner c to the next. */
typedef struct {
    uint32_t ends[2]; /* ascending */
    uint32_t side;
} edge_use;

typedef struct {
    asset_job *task;
    arena *memory;
    asset_shape *shape;
    edge_use *uses;       /* sorted, so those of one edge lie together */
    uint32_t *first_uses; /* by edge, and then the end */
    uint32_t *edges;      /* by side */
    uint32_t edge_count;
} mesh_edges;

/* A triangle with a repeated corner has no edges, since it bounds nothing. */
static inline bool has_edges(const facet *f) {
    return f->corners[0] != f->corners[1] && f->corners[1] != f->corners[2];
}

/* 1 if it goes from its lesser end to its greater, and else -1. */
static inline int side_direction(uint32_t side) {
    return side % 3 == 2 ? -1 : 1;
}

/* Union and find. An entry is 0 for a root, and else one more than its parent. */
static inline uint32_t root_of(uint32_t *parents, uint32_t item) {
    for (; parents[item]; item = parents[item] - 1)
        if (parents[parents[item] - 1])
            parents[item] = parents[parents[item] - 1];
    return item;
}

static inline void unite(uint32_t *parents, uint32_t a, uint32_t b) {
    a = root_of(parents, a);
    b = root_of(parents, b);
    if (a != b)
        parents[a > b ? a : b] = (a > b ? b : a) + 1;
}

/* Triangles that edges join, and which enclose something. */
typedef struct {
    double volume;
    int facing; /* as given: 1 if outward, -1 if inward, and 0 if the triangles do not agree */
} body;

/* ---- asset_seams.c ---- */

/* Moves corners by at most a millionth of the shape's reach, and adds facets that are as thin. The
 * edges have an arena of their own. */
mesh_edges close_seams(asset_job *task, asset_shape *shape);

/* ---- asset_cavity.c ---- */

/* Every body has positive windings so far. Gives the cavities those that cancel the body around
 * them. `body_of` is by facet, and counts for those with a winding. */
void open_cavities(asset_job *task, asset_shape *shape, const body *bodies, uint32_t body_count,
                   const uint32_t *body_of);
