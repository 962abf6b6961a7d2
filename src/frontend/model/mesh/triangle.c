/* Distances from a triangle to a point and to another triangle, and ray tests. */
#include "frontend/model/mesh/triangle.h"

static point segment_nearest(point from, point to, point p) {
    point edge = point_minus(to, from);
    double square = point_dot(edge, edge), along = point_dot(point_minus(p, from), edge);
    return along <= 0 ? from : along >= square ? to : point_along(from, along / square, edge);
}

/* Whether p, seen along the normal, is on the inner side of the edge that starts at a corner. */
static bool is_within_edge(const triangle *t, point normal, int corner, point p) {
    point edge = point_minus(t->corners[(corner + 1) % 3], t->corners[corner]);
    return point_dot(point_cross(edge, point_minus(p, t->corners[corner])), normal) > 0;
}

point triangle_nearest(const triangle *t, point p) {
    point normal = triangle_normal(t), nearest = p;
    double least = INFINITY;
    for (int c = 0; c < 3; c++) {
        if (is_within_edge(t, normal, c, p))
            continue;
        point on_edge = segment_nearest(t->corners[c], t->corners[(c + 1) % 3], p);
        double square = squared_distance(&on_edge, &p);
        if (square < least) {
            least = square;
            nearest = on_edge;
        }
    }
    if (least < INFINITY)
        return nearest;
    double height = point_dot(normal, point_minus(p, t->corners[0]));
    return point_along(p, -height / point_dot(normal, normal), normal);
}

static bool has_edge_through(const triangle *t, const triangle *other) {
    point normal = triangle_normal(other);
    double heights[3];
    for (int c = 0; c < 3; c++)
        heights[c] = point_dot(normal, point_minus(t->corners[c], other->corners[0]));
    for (int c = 0; c < 3; c++) {
        int next = (c + 1) % 3;
        if (heights[c] * heights[next] >= 0)
            continue;
        point p = point_along(t->corners[c], heights[c] / (heights[c] - heights[next]),
                              point_minus(t->corners[next], t->corners[c]));
        if (is_within_edge(other, normal, 0, p) && is_within_edge(other, normal, 1, p) &&
            is_within_edge(other, normal, 2, p))
            return true;
    }
    return false;
}

static void keep_shorter(point *best, point step) {
    if (point_dot(step, step) < point_dot(*best, *best))
        *best = step;
}

/* The step between two edges, if it is shortest between their ends. */
static void try_edges(point *best, point a, point a_end, point b, point b_end) {
    point u = point_minus(a_end, a), v = point_minus(b_end, b), w = point_minus(b, a);
    point normal = point_cross(u, v);
    double square = point_dot(normal, normal), s = point_dot(point_cross(w, v), normal),
           t = point_dot(point_cross(w, u), normal);
    if (s > 0 && s < square && t > 0 && t < square)
        keep_shorter(best, point_along(point_along(w, t / square, v), -s / square, u));
}

point triangles_gap(const triangle *first, const triangle *second) {
    if (has_edge_through(first, second) || has_edge_through(second, first))
        return zero_point;
    const point *a = first->corners, *b = second->corners;
    point best = point_minus(b[0], a[0]);
    for (int i = 0; i < 3; i++) {
        keep_shorter(&best, point_minus(triangle_nearest(second, a[i]), a[i]));
        keep_shorter(&best, point_minus(b[i], triangle_nearest(first, b[i])));
        for (int j = 0; j < 3; j++)
            try_edges(&best, a[i], a[(i + 1) % 3], b[j], b[(j + 1) % 3]);
    }
    return best;
}

bool triangle_meets_ray(const triangle *t, point from, point direction) {
    point a = point_minus(t->corners[0], from), b = point_minus(t->corners[1], from);
    point c = point_minus(t->corners[2], from), ab = point_cross(a, b);
    double volume = point_dot(ab, c);
    return volume != 0 && volume * point_dot(ab, direction) >= 0 &&
           volume * point_dot(point_cross(b, c), direction) >= 0 &&
           volume * point_dot(point_cross(c, a), direction) >= 0;
}
