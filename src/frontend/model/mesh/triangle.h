/* Triangles, which may have shrunk to a segment or a point. */
#pragma once

#include "frontend/model/mesh/point.h"

typedef struct {
    point corners[3];
} triangle;

typedef VECTOR(triangle) triangle_list;

/* As long as twice the area. */
static inline point triangle_normal(const triangle *t) {
    return point_cross(point_minus(t->corners[1], t->corners[0]),
                       point_minus(t->corners[2], t->corners[0]));
}

/* Of its longest edge. */
static inline double triangle_length(const triangle *t) {
    double square = 0;
    for (int c = 0; c < 3; c++)
        square = greater(square, squared_distance(&t->corners[c], &t->corners[(c + 1) % 3]));
    return sqrt(square);
}

/* Its point that is nearest to p. */
point triangle_nearest(const triangle *t, point p);

/* The shortest step from the first to the second, which is zero if they meet. */
point triangles_gap(const triangle *first, const triangle *second);

/* Whether the ray meets it. Edges count, so that no ray slips between two neighbours. */
bool triangle_meets_ray(const triangle *t, point from, point direction);
