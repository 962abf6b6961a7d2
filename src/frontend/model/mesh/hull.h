/* Convex hulls, by the Qhull library, which is loaded when the first hull needs it. */
#pragma once

#include "frontend/model/mesh/point.h"

#include <stdbool.h>

typedef struct {
    int vertex_count, triangle_count;
    double (*vertices)[3]; /* some of the points, in their order */
    int (*triangles)[3];   /* counter-clockwise from outside; some may have no area */
} hull;

static inline point hull_vertex(const hull *h, int v) {
    return (point){{h->vertices[v][0], h->vertices[v][1], h->vertices[v][2]}};
}

/* False if the points, which must be finite, lie in one plane. If `most_vertices` is 4 or more, the
 * hull stops growing at that many. Raises CROCKET_UNSUPPORTED without the library. */
bool convex_hull(arena *memory, const double (*points)[3], size_t count, int most_vertices,
                 hull *out);
