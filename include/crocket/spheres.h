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
    CROCKET_MAX_SHAPED_LINKS = 1024,
    CROCKET_MAX_MESH_BYTES = 128 << 20,
    CROCKET_MAX_TRIANGLES = 2000000,     /* of all meshes */
    CROCKET_MAX_AREA_IN_BULGES = 100000, /* the surface of all shapes, over max_bulge squared */
};

/* Near the start of the SRDF, by which a program can tell it from a user's own. */
#define CROCKET_SPHERES_MARK "Written by crocket spheres"

typedef struct crocket_spheres crocket_spheres;

typedef struct crocket_link_bulge {
    const char *link;
    double max_bulge;
} crocket_link_bulge;

typedef struct crocket_spheres_options {
    size_t size;
    size_t max_spheres; /* for the robot, with those it has; the bulge grows to meet it */
    double max_bulge;   /* how far a sphere may reach outside its link's shapes; default: by size */
    const crocket_link_bulge *link_bulges; /* other limits for some links, such as fingers */
    size_t link_bulge_count;
    double coverage;                  /* has no effect: the spheres enclose every shape whole */
    const char *const *package_paths; /* folders that are searched first for package:// */
    size_t package_path_count;
    bool html; /* also make a page that shows the result */
    crocket_warning_handler *warn;
    void *warn_context;
    double keep; /* the share of the truly free poses that should stay free; default 0.99 */
    bool srdf;   /* also make an SRDF from the true shapes */
    /* Gets `warn_context`, some 20 times a second. If it returns true, the call fails with
     * CROCKET_INTERRUPTED. */
    bool (*is_interrupted)(void *context);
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
    const char *srdf;  /* or null */
    double poses_kept; /* the share of random free poses that the spheres and that SRDF call free;
                          NaN if none was free */
} crocket_spheres_info;

typedef struct crocket_spheres_link_info {
    const char *name;
    int fitted, kept;      /* spheres that are new, and that the link had */
    double area;           /* of the shapes that were replaced */
    double uncovered, gap; /* always 0: no point of a shape is outside the spheres */
    double bulge;          /* no sphere reaches further than this outside the shapes */
} crocket_spheres_link_info;

const crocket_spheres_info *crocket_spheres_describe(const crocket_spheres *spheres);

/* Null for an index out of range. */
const crocket_spheres_link_info *crocket_spheres_link(const crocket_spheres *spheres, int index);

/* The path of a file that was read for a mesh, which no output should replace. Null for an index
 * out of range. */
const char *crocket_spheres_input(const crocket_spheres *spheres, int index);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
