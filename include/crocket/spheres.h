/* Fitting spheres to collision geometry; docs/spheres.md explains it. */
#ifndef CROCKET_SPHERES_H
#define CROCKET_SPHERES_H

#include "assets.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The limits of a fit. A robot that passes one is refused with a message that names it. */
enum {
    CROCKET_MAX_SHAPES = 16384,          /* <collision> elements */
    CROCKET_MAX_LINK_SHAPES = 256,       /* on one link, unless all are spheres */
    CROCKET_MAX_SHAPED_LINKS = 1024,     /* links that have shapes */
    CROCKET_MAX_MESH_BYTES = 128 << 20,  /* of one file */
    CROCKET_MAX_TRIANGLES = 2000000,     /* of all meshes */
    CROCKET_MAX_AREA_IN_BULGES = 100000, /* the surface of all shapes, over max_bulge squared */
};

/* This text stands near the start of a fit's SRDF, so a program can tell that from a user's own. */
#define CROCKET_SPHERES_MARK "Written by crocket spheres"

/* The result of a fit: the new files, as text, and a report. */
typedef struct crocket_spheres crocket_spheres;

/* The limit on bulge for one link. Bulge is how far a sphere reaches outside its link's shapes. */
typedef struct crocket_link_bulge {
    const char *link; /* its name */
    double max_bulge; /* in metres */
} crocket_link_bulge;

/* How tightly to fit, where to find meshes, and what to make besides the URDF. */
typedef struct crocket_spheres_options {
    size_t size;        /* sizeof this struct */
    size_t max_spheres; /* for the robot, with those it has; the bulge grows to meet it */
    double max_bulge;   /* in metres; the default goes by each link's size */
    const crocket_link_bulge *link_bulges; /* other limits for some links, such as fingers */
    size_t link_bulge_count;               /* of those */
    double coverage;                  /* has no effect: the spheres enclose every shape whole */
    const char *const *package_paths; /* folders that are searched first for package:// */
    size_t package_path_count;        /* of those */
    bool html;                        /* also make a page that shows the result */
    crocket_warning_handler *warn;    /* called for each warning; or null */
    void *warn_context;               /* passed to `warn` and to `is_interrupted` */
    double keep; /* the share of free poses that should stay free: 0.5 to 1; default 0.99 */
    bool srdf;   /* also make an SRDF from the true shapes */
    /* Null, or called some 20 times a second. If it returns true, the call fails with
     * CROCKET_INTERRUPTED. */
    bool (*is_interrupted)(void *context);
} crocket_spheres_options;

/* Encloses the collision shapes of the URDF or MJCF file at `path` in spheres. It reads that file
 * and its meshes, and writes none. Meshes need the assimp library, or the call gives
 * CROCKET_UNSUPPORTED. `options` may be null. Sets `*spheres` to a result that the caller destroys,
 * or to null. */
crocket_status crocket_spheres_fit(const char *path, const crocket_spheres_options *options,
                                   crocket_spheres **spheres);

/* Releases `spheres`, which may be null, and all its texts. */
void crocket_spheres_destroy(crocket_spheres *spheres);

/* What a fit made. */
typedef struct crocket_spheres_info {
    const char *urdf;  /* the file, with spheres in place of its other collision shapes */
    const char *html;  /* the page, or null if the options asked for none */
    int link_count;    /* of those that have collision shapes */
    int sphere_count;  /* new and kept */
    const char *srdf;  /* the SRDF, or null if the options asked for none */
    double poses_kept; /* the share of random free poses that the spheres and that SRDF call free;
                          NaN if none was free */
} crocket_spheres_info;

/* The report on one link, in metres. */
typedef struct crocket_spheres_link_info {
    const char *name;
    int fitted, kept;      /* spheres that are new, and that the link had */
    double area;           /* of the shapes that were replaced */
    double uncovered, gap; /* always 0: no point of a shape is outside the spheres */
    double bulge;          /* no sphere reaches further than this outside the shapes */
} crocket_spheres_link_info;

/* The texts and the totals of the fit `spheres`. */
const crocket_spheres_info *crocket_spheres_describe(const crocket_spheres *spheres);

/* The report on the link `index` among those that have shapes, from 0 to link_count - 1. Null for
 * any other. */
const crocket_spheres_link_info *crocket_spheres_link(const crocket_spheres *spheres, int index);

/* The path of the file `index`, counting from 0, among those that were read for meshes. Null past
 * the last. A program that saves the results should replace none of them. */
const char *crocket_spheres_input(const crocket_spheres *spheres, int index);

/* The most spheres that a cover may have. */
enum { CROCKET_MAX_COVER_SPHERES = 1024 };

/* How to cover a mesh. */
typedef struct crocket_cover_options {
    size_t size;                           /* sizeof this struct */
    bool (*is_interrupted)(void *context); /* as in crocket_spheres_options */
    void *context;                         /* passed to `is_interrupted` */
} crocket_cover_options;

/* The report on a cover. */
typedef struct crocket_cover {
    size_t count; /* of its spheres */
    double bulge; /* no sphere reaches further than this outside the solid, in metres */
} crocket_cover;

/* Encloses the whole solid of a mesh in at most `max_spheres` spheres, with as little bulge as it
 * can find. Each hole in the mesh gets a lid. Writes x y z and the radius of each to `spheres`,
 * which needs room for 4 x max_spheres numbers, and sets `*made`. The spheres are in the asset's
 * frame, after its scale, and are rows for the input `attached`. `options` may be null. */
crocket_status crocket_spheres_cover(const crocket_asset *asset, size_t max_spheres,
                                     const crocket_cover_options *options, double *spheres,
                                     crocket_cover *made);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
