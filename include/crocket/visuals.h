/* What a robot looks like, for a program that draws it. No algorithm reads any of this. */
#ifndef CROCKET_VISUALS_H
#define CROCKET_VISUALS_H

#include "robot.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The shapes that show the links of one URDF or MJCF, with their meshes. */
typedef struct crocket_visuals crocket_visuals;

/* Where to find meshes. */
typedef struct crocket_visuals_options {
    size_t size;                      /* sizeof this struct */
    const char *const *package_paths; /* folders that are searched first for package:// */
    size_t package_path_count;        /* of those */
    const crocket_file *files;        /* for an MJCF, as in crocket_robot_options */
    size_t file_count;                /* of those */
} crocket_visuals_options;

/* Reads the <visual> elements of the URDF file at `path`, unless `urdf` gives `length` bytes in its
 * place; `path` may then be null. A link that has none that can be read also gets its <collision>
 * elements, other than spheres. Meshes are found and limited as for crocket_spheres_fit. Of an MJCF
 * it reads the geoms that MuJoCo shows: an ellipsoid and a height field as meshes, and a plane with
 * two half extents, where 0 is endless. A shape that cannot be read is listed with its problem, and
 * is no failure. `options` may be null. Sets
 * `*visuals` to a handle that the caller destroys, or to null on failure. */
crocket_status crocket_visuals_load(const char *path, const char *urdf, size_t length,
                                    const crocket_visuals_options *options,
                                    crocket_visuals **visuals);

/* Releases `visuals`, which may be null. */
void crocket_visuals_destroy(crocket_visuals *visuals);

/* One shape of a link. */
typedef struct crocket_visual_info {
    const char *link;            /* its name */
    crocket_collider_info shape; /* its `link` counts within this file */
    bool has_color;              /* whether the URDF gives one; a mesh's own are not read */
    double color[4];             /* red, green, blue and alpha, from 0 to 1 */
    const float *corners;        /* of a mesh, after its scale: x y z, three for each triangle */
    size_t triangle_count;
} crocket_visual_info;

/* The shape of that number, counting from 0 in file order. Null past the last. */
const crocket_visual_info *crocket_visuals_shape(const crocket_visuals *visuals, int index);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
