#include "frontend/model/mesh/hull.h"

#include "util/error.h"
#include "util/library.h"

#include <dlfcn.h>
#include <libqhull_r/libqhull_r.h>
#include <libqhull_r/qset_r.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define QHULL_FUNCTIONS(X)                                                                         \
    X(qh_zero) X(qh_new_qhull) X(qh_pointid) X(qh_freeqhull) X(qh_memfreeshort)

static struct {
#define DECLARE(name) __typeof__(name) *(name);
    QHULL_FUNCTIONS(DECLARE)
#undef DECLARE
} qhull;

static char problem[MAX_MESSAGE];

/* Its structs change with its soname, so no other version will do. */
static const char *bind_qhull(void) {
    static const char *const names[] = {"libcrocket-qhull.so", "libqhull_r.so.8.0", NULL};
    void *library = open_library("CROCKET_QHULL", names);
    if (!library)
        return dlerror();
#define BIND(name)                                                                                 \
    if (!(*(void **)&qhull.name = dlsym(library, #name)))                                          \
        return "it lacks " #name;
    QHULL_FUNCTIONS(BIND)
#undef BIND
    return NULL;
}

static void load_qhull(void) {
    const char *cause = bind_qhull();
    if (cause)
        snprintf(problem, sizeof problem,
                 "the convex hull of a mesh needs Qhull 2020.2 (%s); install it (libqhull-dev on "
                 "Debian and Ubuntu), or set CROCKET_QHULL to the path of libqhull_r",
                 cause);
}

/* ---- One run of Qhull, which ends with its arena ---- */

typedef struct {
    qhT state;
    FILE *messages; /* it would print them otherwise */
    char room[256];
} qhull_run;

static void release_run(void *resource) {
    qhull_run *run = resource;
    int blocks, bytes;
    qhull.qh_freeqhull(&run->state, !qh_ALL);
    qhull.qh_memfreeshort(&run->state, &blocks, &bytes);
    fclose(run->messages);
}

static qhT *start_run(arena *memory, double *points, int count, char *command, int *status) {
    qhull_run *run = NEW(memory, qhull_run, 1);
    run->messages = fmemopen(run->room, sizeof run->room, "w");
    if (!run->messages)
        raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
    qhull.qh_zero(&run->state, run->messages);
    *status =
        qhull.qh_new_qhull(&run->state, 3, count, points, False, command, NULL, run->messages);
    arena_defer(memory, release_run, run);
    if (*status == qh_ERRmem)
        raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
    return &run->state;
}

/* Null for flat points. A limited hull takes the farthest point first (Q9). Where merging facets
 * fails, Qhull shakes the points instead (QJ). */
static qhT *run_qhull(arena *memory, double *points, int count, int most_vertices) {
    char limit[32] = "", command[64];
    if (most_vertices >= 4)
        snprintf(limit, sizeof limit, " Q9 TA%d", most_vertices - 4);
    int status;
    snprintf(command, sizeof command, "qhull Qt%s", limit);
    qhT *state = start_run(memory, points, count, command, &status);
    if (status != qh_ERRnone && status != qh_ERRsingular && status != qh_ERRinput) {
        snprintf(command, sizeof command, "qhull QJ%s", limit);
        state = start_run(memory, points, count, command, &status);
    }
    return status == qh_ERRnone ? state : NULL;
}

/* With the numbers of the points. */
static void list_triangles(arena *memory, qhT *qh, hull *out) {
    out->triangles = arena_zeroed(memory, (size_t)qh->num_facets, sizeof *out->triangles);
    for (facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
        int *corners = out->triangles[out->triangle_count++];
        for (int i = 0; i < 3; i++)
            corners[facet->toporient ? 2 - i : i] =
                qhull.qh_pointid(qh, SETelemt_(facet->vertices, i, vertexT)->point);
    }
}

static void keep_corners(arena *memory, const double (*points)[3], size_t count, int *numbers,
                         hull *out) {
    for (int t = 0; t < out->triangle_count; t++)
        for (int i = 0; i < 3; i++)
            numbers[out->triangles[t][i]] = 1;
    out->vertices = arena_zeroed(memory, (size_t)out->triangle_count, sizeof *out->vertices);
    for (size_t p = 0; p < count; p++)
        if (numbers[p]) {
            memcpy(out->vertices[out->vertex_count], points[p], sizeof *points);
            numbers[p] = out->vertex_count++;
        }
    for (int t = 0; t < out->triangle_count; t++)
        for (int i = 0; i < 3; i++)
            out->triangles[t][i] = numbers[out->triangles[t][i]];
}

/* Shaken points always have a hull, so Qhull's word is not enough. */
static bool has_volume(const hull *h) {
    double volume = 0, size = 0;
    for (int t = 0; t < h->triangle_count; t++) {
        point to[3];
        for (int i = 0; i < 3; i++)
            to[i] = point_minus(hull_vertex(h, h->triangles[t][i]), hull_vertex(h, 0));
        volume += point_dot(to[0], point_cross(to[1], to[2]));
        size = greater(size, point_length(to[0]));
    }
    return volume > 1e-12 * size * size * size;
}

bool convex_hull(arena *memory, const double (*points)[3], size_t count, int most_vertices,
                 hull *out) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_qhull);
    if (*problem)
        raise_error(CROCKET_UNSUPPORTED, "%s", problem);
    *out = (hull){0};
    if (count < 4 || count > INT_MAX)
        return false;
    arena *scratch = arena_child(memory);
    double *copy = arena_copy(scratch, points, count, sizeof *points);
    qhT *state = run_qhull(scratch, copy, (int)count, most_vertices);
    if (state) {
        list_triangles(memory, state, out);
        keep_corners(memory, points, count, NEW(scratch, int, count), out);
    }
    arena_destroy(scratch);
    return has_volume(out);
}
