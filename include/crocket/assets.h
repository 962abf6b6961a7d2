/* Meshes, point clouds and voxel grids, prepared for use as obstacles; docs/worlds.md explains
 * them. */
#ifndef CROCKET_ASSETS_H
#define CROCKET_ASSETS_H

#include "robot.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Input past these limits is refused. */
enum {
    CROCKET_MAX_ASSET_BYTES = 512 << 20,   /* of one file */
    CROCKET_MAX_ASSET_TRIANGLES = 4000000, /* of one mesh */
    CROCKET_MAX_ASSET_POINTS = 16000000,   /* of one cloud, or vertices of one mesh */
    CROCKET_MAX_ASSET_REACH = 100000,      /* of a coordinate after the scale, in metres */
    CROCKET_MAX_GRID_VALUES = 1 << 27,     /* of one grid */
    CROCKET_MAX_GRID_SIDE = 8192,          /* values along one axis */
    CROCKET_MAX_AREA_IN_VOXELS = 4000000,  /* the surface of a mesh, over its voxel squared */
};

/* A mesh, a cloud or a grid in its own frame, with the tree and the grid that kernels search. It
 * never changes, so any number of threads, obstacles and scenes can share it. */
typedef struct crocket_asset crocket_asset;

/* How to prepare an asset. Set `size` to sizeof(crocket_asset_options), and leave the rest zero for
 * the defaults. A null pointer gives the defaults too. */
typedef struct crocket_asset_options {
    size_t size;
    double scale[3]; /* of a mesh; each may be negative; all zeros mean 1 */
    double voxel;    /* in metres, for distances from a grid alone; 0 for exact distances */
    /* Null, or called some 20 times a second. If it returns true, the call fails with
     * CROCKET_INTERRUPTED. */
    bool (*is_interrupted)(void *context);
    crocket_warning_handler *warn; /* called for each warning; or null */
    void *warn_context;            /* passed to `warn` and to `is_interrupted` */
} crocket_asset_options;

/* Reads the mesh file at `path`. Sets `*asset` to a handle that the caller releases, or to null on
 * failure. */
crocket_status crocket_asset_load_mesh(const char *path, const crocket_asset_options *options,
                                       crocket_asset **asset);

/* Likewise for the points of a .npy or PLY file. A point with a NaN or an infinity in it is
 * skipped. */
crocket_status crocket_asset_load_points(const char *path, const crocket_asset_options *options,
                                         crocket_asset **asset);

/* Likewise for a mesh in memory: `vertices` has x y z for each of `vertex_count`, and `faces` has
 * three indices for each of `face_count`. Both are copied. */
crocket_status crocket_asset_from_mesh(const float *vertices, size_t vertex_count,
                                       const uint32_t *faces, size_t face_count,
                                       const crocket_asset_options *options, crocket_asset **asset);

/* Likewise for `count` points in memory, each x y z. */
crocket_status crocket_asset_from_points(const float *points, size_t count,
                                         const crocket_asset_options *options,
                                         crocket_asset **asset);

/* Likewise for a grid that cameras fill: a box about the origin with these `half_extents`, cut into
 * cubes whose side is `voxel`. Until a camera has filled it, the whole box is occupied. */
crocket_status crocket_asset_create_grid(const double half_extents[3], double voxel,
                                         crocket_asset **asset);

/* Gives `asset` one more owner, who releases it in turn, and returns it. */
crocket_asset *crocket_asset_retain(const crocket_asset *asset);

/* Gives up one owner's share of `asset`, which may be null. Scenes keep their own. */
void crocket_asset_release(crocket_asset *asset);

/* What an asset was made from, and what it takes. */
typedef struct crocket_asset_info {
    crocket_geometry geometry; /* CROCKET_MESH, CROCKET_POINTS or CROCKET_GRID */
    const char *file;          /* an absolute path, or null if it came from memory */
    double scale[3], voxel;    /* as in the options; the scale is 1 by default */
    const float *vertices;     /* x y z of each vertex, before the scale, or of each point kept */
    size_t vertex_count;
    const uint32_t *faces; /* three vertices each */
    size_t face_count;
    size_t solid_face_count; /* of those, how many bound a solid; 0 for an open mesh */
    double low[3], high[3];  /* the box around it, after the scale */
    size_t rows;             /* that it takes in a table of scenes */
} crocket_asset_info;

/* The facts of `asset`. They last as long as it does. */
const crocket_asset_info *crocket_asset_describe(const crocket_asset *asset);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
