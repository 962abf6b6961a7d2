#include "frontend/spheres/mesh.h"

#include "util/hash.h"

point triangle_normal(const triangle *t) {
    return point_cross(point_minus(t->corners[1], t->corners[0]),
                       point_minus(t->corners[2], t->corners[0]));
}

static uint64_t hash_point(point p) {
    return hash_doubles(0, point_along(p, 1, zero_point).at, 3); /* adding 0 turns -0 into 0 */
}

mesh mesh_build(arena *memory, triangle_list triangles) {
    enum { LEAF_TRIANGLES = 4 };
    arena *scratch = arena_child(memory);
    uint64_t *keys = NEW(scratch, uint64_t, triangles.count), unmatched_edges = 0;
    hash_index seen = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < triangles.count; i++) {
        triangle t = triangles.at[i];
        uint64_t corners[3], key = 0;
        for (int c = 0; c < 3; c++)
            key += corners[c] = hash_point(t.corners[c]);
        bool repeats = false;
        for (hash_probe probe = hash_find(&seen, key); !repeats && hash_next(&probe);)
            repeats = keys[probe.id] == key;
        if (repeats)
            continue;
        for (int c = 0; c < 3; c++) {
            uint64_t from = corners[c], to = corners[(c + 1) % 3];
            unmatched_edges +=
                hash_word(hash_word(0, from), to) - hash_word(hash_word(0, to), from);
        }
        if (point_length(triangle_normal(&t)) == 0)
            continue;
        hash_insert(scratch, &seen, key, kept);
        keys[kept] = key;
        triangles.at[kept++] = t;
    }
    arena_destroy(scratch);
    triangles.count = kept;
    return (mesh){triangles,
                  box_tree_build(memory, triangles.at, kept, sizeof(triangle), 3, LEAF_TRIANGLES),
                  !unmatched_edges};
}

/* ---- Distance ---- */

static double triangle_distance(const triangle *t, point p, double limit) {
    point normal = triangle_normal(t);
    double height = point_dot(normal, point_minus(p, t->corners[0]));
    double to_plane = height * height / point_dot(normal, normal), to_edge = INFINITY;
    if (to_plane >= limit * limit)
        return limit;
    for (int c = 0; c < 3; c++) {
        point edge = point_minus(t->corners[(c + 1) % 3], t->corners[c]);
        point offset = point_minus(p, t->corners[c]);
        if (point_dot(point_cross(edge, offset), normal) >= 0)
            continue;
        double along = greater(0, lesser(1, point_dot(offset, edge) / point_dot(edge, edge)));
        point rest = point_along(offset, -along, edge);
        to_edge = lesser(to_edge, point_dot(rest, rest));
    }
    return lesser(limit, sqrt(isinf(to_edge) ? to_plane : to_edge));
}

static double distance_below(const mesh *m, const box_node *node, const point *p, double best,
                             double tolerance) {
    if (!node->second_child) {
        for (uint32_t i = node->first; i < node->first + node->count; i++)
            best = triangle_distance(&m->triangles.at[i], *p, best);
        return best;
    }
    const box_node *children[2] = {node + 1, m->tree + node->second_child};
    double squares[2] = {box_squared_distance(children[0], p),
                         box_squared_distance(children[1], p)};
    for (int i = 0, c = squares[1] < squares[0]; i < 2; i++, c = !c)
        if (best > tolerance && squares[c] < (best - tolerance) * (best - tolerance))
            best = distance_below(m, children[c], p, best, tolerance);
    return best;
}

double mesh_distance(const mesh *m, point p, double limit, double tolerance) {
    return distance_below(m, m->tree, &p, limit, tolerance);
}

/* ---- Inside and outside ---- */

typedef struct {
    point from, direction, inverse;
} ray;

static bool meets_box(const ray *r, const box_node *box) {
    double enters = 0, leaves = INFINITY;
    for (int i = 0; i < 3; i++) {
        double a = (box->low.at[i] - r->from.at[i]) * r->inverse.at[i];
        double b = (box->high.at[i] - r->from.at[i]) * r->inverse.at[i];
        enters = greater(enters, lesser(a, b));
        leaves = lesser(leaves, greater(a, b));
    }
    return enters <= leaves;
}

/* 1 through the back, -1 through the front, and 0 for a miss. */
static int crossing(const ray *r, const triangle *t) {
    point a = point_minus(t->corners[0], r->from), b = point_minus(t->corners[1], r->from);
    point c = point_minus(t->corners[2], r->from), ab = point_cross(a, b);
    double volume = point_dot(ab, c);
    bool hits = volume * point_dot(ab, r->direction) > 0 &&
                volume * point_dot(point_cross(b, c), r->direction) > 0 &&
                volume * point_dot(point_cross(c, a), r->direction) > 0;
    return !hits ? 0 : volume > 0 ? 1 : -1;
}

static int crossings_below(const mesh *m, const box_node *node, const ray *r) {
    if (!meets_box(r, node))
        return 0;
    if (node->second_child)
        return crossings_below(m, node + 1, r) +
               crossings_below(m, m->tree + node->second_child, r);
    int sum = 0;
    for (uint32_t i = node->first; i < node->first + node->count; i++)
        sum += crossing(r, &m->triangles.at[i]);
    return sum;
}

/* Rays vote. In a closed mesh the signed count also sees the inside of parts that overlap; in any
 * other only its parity means anything. The rays come in opposite pairs and a clear majority is
 * needed, so that a flat sheet has no inside. */
bool mesh_contains(const mesh *m, point p) {
    static const point directions[] = {
        {{0.97, 0.13, 0.21}},  {{-0.17, 0.98, 0.11}},  {{-0.19, -0.14, 0.96}}, {{0.41, 0.63, 0.67}},
        {{-0.71, 0.43, 0.53}}, {{-0.47, -0.73, 0.51}}, {{0.69, -0.49, 0.57}}};
    if (box_squared_distance(m->tree, &p) > 0)
        return false;
    int rays = m->is_closed ? 3 : 2 * COUNT_OF(directions), needed = m->is_closed ? 2 : 10;
    for (int i = 0; needed > 0 && needed <= rays - i; i++) {
        ray r = {p, point_along(zero_point, i % 2 ? -1 : 1, directions[i / 2]), {{0}}};
        for (int axis = 0; axis < 3; axis++)
            r.inverse.at[axis] = 1 / r.direction.at[axis];
        int sum = crossings_below(m, m->tree, &r);
        needed -= m->is_closed ? sum != 0 : sum % 2 != 0;
    }
    return needed == 0;
}
