/* Fitting spheres to collision geometry; docs/spheres.md explains it. */
#ifndef CROCKET_SPHERES_H
#define CROCKET_SPHERES_H

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum {
    CROCKET_MAX_SHAPES = 16384,
    CROCKET_MAX_LINK_SHAPES = 256, /* unless all are spheres */
    CROCKET_MAX_MESH_BYTES = 128 << 20,
    CROCKET_MAX_TRIANGLES = 2000000,     /* of all meshes */
    CROCKET_MAX_AREA_IN_BULGES = 100000, /* the surface of all shapes, over max_bulge squared */
};

typedef struct crocket_spheres crocket_spheres;

typedef struct crocket_link_bulge {
    const char *link;
    double max_bulge;
} crocket_link_bulge;

typedef struct crocket_spheres_options {
    size_t size;
    size_t max_spheres; /* for the robot, with those it has; default: as many as it takes */
    double max_bulge;   /* how far a sphere may reach outside its link's shapes; default 0.015 */
    const crocket_link_bulge *link_bulges; /* other limits for some links, such as fingers */
    size_t link_bulge_count;
    double coverage; /* the fraction of each link's surface to aim for; default 0.99 */
    const char *const *package_paths; /* folders that are searched first for package:// */
    size_t package_path_count;
    bool html; /* also make a page that shows the result */
    crocket_warning_handler *warn;
    void *warn_context;
} crocket_spheres_options;

/* Reads a URDF file and its meshes, and writes no file. Meshes need the assimp library; without it
 * they give CROCKET_UNSUPPORTED. The caller destroys the result. */
crocket_status crocket_spheres_fit(const char *path, const crocket_spheres_options *options,
                                   crocket_spheres **spheres);
void crocket_spheres_destroy(crocket_spheres *spheres);

typedef struct crocket_spheres_info {
    const char *urdf; /* the file, with spheres in place of its other collision shapes */
    const char *html; /* or null */
    int link_count;   /* of those that have collision shapes */
    int sphere_count;
} crocket_spheres_info;

typedef struct crocket_spheres_link_info {
    const char *name;
    int fitted, kept; /* spheres that are new, and that the link had */
    double area;      /* of the surface that needed covering */
    double uncovered; /* the fraction of that which is in no sphere */
    double gap;       /* the furthest that a sample of it is from the spheres */
    double bulge;     /* no sphere reaches further than this outside the shapes */
} crocket_spheres_link_info;

const crocket_spheres_info *crocket_spheres_describe(const crocket_spheres *spheres);

/* Null for an index out of range. */
const crocket_spheres_link_info *crocket_spheres_link(const crocket_spheres *spheres, int index);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
