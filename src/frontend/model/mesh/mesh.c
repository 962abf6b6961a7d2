/* Closes the holes of a mesh, and answers queries for the nearest point and for containment. */
#include "frontend/model/mesh/mesh.h"

#include "util/hash.h"

#include <string.h>

/* ---- Repair ---- */

typedef struct {
    uint32_t ends[3]; /* ascending; an edge repeats its last */
    uint32_t uses;
} simplex;

typedef struct {
    VECTOR(simplex) list;
    hash_index index;
} simplex_set;

/* Which corners are one point, and so which triangles and edges are one. */
typedef struct {
    arena *memory;
    point_list vertices;
    hash_index vertex_index;
    simplex_set faces, edges;
} topology;

static uint32_t vertex_id(topology *t, point p) {
    p = point_along(p, 1, zero_point); /* adding 0 turns -0 into 0 */
    uint64_t hash = hash_doubles(0, p.at, 3);
    for (hash_probe probe = hash_find(&t->vertex_index, hash); t->vertices.at && hash_next(&probe);)
        if (squared_distance(&t->vertices.at[probe.id], &p) == 0)
            return probe.id;
    hash_insert(t->memory, &t->vertex_index, hash, t->vertices.count);
    return PUSH(t->memory, t->vertices, p);
}

point_list distinct_corners(arena *memory, triangle_list triangles) {
    topology t = {.memory = memory};
    for (uint32_t c = 0; c < 3 * triangles.count; c++)
        vertex_id(&t, triangles.at[c / 3].corners[c % 3]);
    return t.vertices;
}

/* Gives how often it has now been used. */
static uint32_t use_simplex(arena *memory, simplex_set *set, uint32_t a, uint32_t b, uint32_t c) {
    simplex key = {{a, b, c}, 1};
    uint64_t hash = hash_words(0, key.ends, 3);
    for (hash_probe probe = hash_find(&set->index, hash); hash_next(&probe);)
        if (memcmp(set->list.at[probe.id].ends, key.ends, sizeof key.ends) == 0)
            return ++set->list.at[probe.id].uses;
    hash_insert(memory, &set->index, hash, PUSH(memory, set->list, key));
    return 1;
}

/* False if it repeats an earlier one. */
static bool add_face(topology *t, const triangle *face) {
    uint32_t ids[3];
    for (int c = 0; c < 3; c++) {
        uint32_t id = vertex_id(t, face->corners[c]);
        int place = c;
        for (; place > 0 && ids[place - 1] > id; place--)
            ids[place] = ids[place - 1];
        ids[place] = id;
    }
    if (use_simplex(t->memory, &t->faces, ids[0], ids[1], ids[2]) > 1)
        return false;
    for (int c = 0; c < 3; c++)
        if (ids[c / 2] != ids[1 + (c > 0)])
            use_simplex(t->memory, &t->edges, ids[c / 2], ids[1 + (c > 0)], ids[1 + (c > 0)]);
    return true;
}

static bool is_on_rim(const simplex *edge) {
    return edge->uses % 2;
}

bool has_holes(arena *memory, triangle_list triangles) {
    topology t = {.memory = arena_child(memory)};
    for (uint32_t i = 0; i < triangles.count; i++)
        add_face(&t, &triangles.at[i]);
    bool is_open = false;
    for (uint32_t e = 0; e < t.edges.list.count; e++)
        is_open |= is_on_rim(&t.edges.list.at[e]);
    arena_destroy(t.memory);
    return is_open;
}

bool faces_agree(arena *memory, triangle_list triangles) {
    topology t = {.memory = arena_child(memory)};
    bool agree = true;
    for (const triangle *face = triangles.at; face < triangles.at + triangles.count; face++)
        for (int c = 0; c < 3 && point_length(triangle_normal(face)) > 0; c++) {
            uint32_t from = vertex_id(&t, face->corners[c]),
                     to = vertex_id(&t, face->corners[(c + 1) % 3]);
            agree &= use_simplex(t.memory, &t.edges, from, to, to) == 1;
        }
    arena_destroy(t.memory);
    return agree;
}

/* The edges that join up around one hole, as a tree of union and find over their vertices. */
typedef struct {
    uint32_t parent, edge_count;
    point sum; /* of the edges' middles */
} rim;

static rim *rim_of(rim *rims, uint32_t vertex) {
    while (rims[vertex].parent != vertex)
        vertex = rims[vertex].parent = rims[rims[vertex].parent].parent;
    return &rims[vertex];
}

/* A fan from the middle of each rim gives every edge an even number of faces. The surface then has
 * an inside, whichever way its faces are turned. */
static void add_lids(arena *memory, const topology *t, triangle_list *triangles) {
    rim *rims = NEW(t->memory, rim, t->vertices.count);
    const simplex *edges = t->edges.list.at;
    const point *at = t->vertices.at;
    for (uint32_t v = 0; v < t->vertices.count; v++)
        rims[v].parent = v;
    for (uint32_t e = 0; e < t->edges.list.count; e++)
        if (is_on_rim(&edges[e])) {
            uint32_t root = rim_of(rims, edges[e].ends[0])->parent;
            rim_of(rims, edges[e].ends[1])->parent = root;
        }
    for (uint32_t e = 0; e < t->edges.list.count; e++)
        if (is_on_rim(&edges[e])) {
            rim *r = rim_of(rims, edges[e].ends[0]);
            for (int end = 0; end < 2; end++)
                r->sum = point_along(r->sum, 0.5, at[edges[e].ends[end]]);
            r->edge_count++;
        }
    for (uint32_t e = 0; e < t->edges.list.count; e++)
        if (is_on_rim(&edges[e])) {
            const rim *r = rim_of(rims, edges[e].ends[0]);
            PUSH(memory, *triangles,
                 (triangle){{at[edges[e].ends[0]], at[edges[e].ends[1]],
                             point_scaled(1.0 / r->edge_count, r->sum)}});
        }
}

mesh mesh_build(arena *memory, triangle_list triangles) {
    enum { LEAF_TRIANGLES = 4 };
    topology t = {.memory = arena_child(memory)};
    mesh m = {.triangles = triangles};
    m.triangles.count = 0;
    for (uint32_t i = 0; i < triangles.count; i++)
        if (add_face(&t, &triangles.at[i])) {
            m.area += point_length(triangle_normal(&triangles.at[i])) / 2;
            m.triangles.at[m.triangles.count++] = triangles.at[i];
        }
    add_lids(memory, &t, &m.triangles);
    arena_destroy(t.memory);
    m.tree = box_tree_build(memory, m.triangles.at, m.triangles.count, sizeof(triangle), 3,
                            LEAF_TRIANGLES);
    return m;
}

/* ---- Distance ---- */

typedef struct {
    const mesh *mesh;
    point from, nearest;
    double square;
} nearest_search;

static void try_triangle(nearest_search *s, const triangle *t) {
    point normal = triangle_normal(t);
    double height = point_dot(normal, point_minus(s->from, t->corners[0]));
    if (height * height > s->square * point_dot(normal, normal))
        return;
    point p = triangle_nearest(t, s->from);
    double square = squared_distance(&p, &s->from);
    if (square < s->square) {
        s->square = square;
        s->nearest = p;
    }
}

static void nearest_below(nearest_search *s, const box_node *node) {
    if (!node->second_child) {
        for (uint32_t i = node->first; i < node->first + node->count; i++)
            try_triangle(s, &s->mesh->triangles.at[i]);
        return;
    }
    const box_node *children[2] = {node + 1, s->mesh->tree + node->second_child};
    double squares[2] = {box_squared_distance(children[0], &s->from),
                         box_squared_distance(children[1], &s->from)};
    for (int i = 0, c = squares[1] < squares[0]; i < 2; i++, c = !c)
        if (squares[c] < s->square * (MESH_ACCURACY * MESH_ACCURACY))
            nearest_below(s, children[c]);
}

point mesh_nearest(const mesh *m, point p) {
    nearest_search s = {m, p, m->triangles.at[0].corners[0], 0};
    s.square = squared_distance(&p, &s.nearest);
    nearest_below(&s, m->tree);
    return s.nearest;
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
    return enters <= leaves + 1e-9;
}

static int crossings_below(const mesh *m, const box_node *node, const ray *r) {
    if (!meets_box(r, node))
        return 0;
    if (node->second_child)
        return crossings_below(m, node + 1, r) +
               crossings_below(m, m->tree + node->second_child, r);
    int sum = 0;
    for (uint32_t i = node->first; i < node->first + node->count; i++)
        sum += triangle_meets_ray(&m->triangles.at[i], r->from, r->direction);
    return sum;
}

/* Only a ray that meets nothing shows that a point is outside. An even count does not, since parts
 * may overlap. Two odd counts show that it is inside. */
bool mesh_contains(const mesh *m, point p) {
    static const point directions[] = {
        {{0.97, 0.13, 0.21}},  {{-0.17, 0.98, 0.11}},  {{-0.19, -0.14, 0.96}}, {{0.41, 0.63, 0.67}},
        {{-0.71, 0.43, 0.53}}, {{-0.47, -0.73, 0.51}}, {{0.69, -0.49, 0.57}}};
    if (box_squared_distance(m->tree, &p) > 0)
        return false;
    for (size_t i = 0, odd = 0; i < 2 * COUNT_OF(directions) && odd < 2; i++) {
        ray r = {p, point_scaled(i % 2 ? -1 : 1, directions[i / 2]), {{0}}};
        for (int axis = 0; axis < 3; axis++)
            r.inverse.at[axis] = 1 / r.direction.at[axis];
        int crossings = crossings_below(m, m->tree, &r);
        if (!crossings)
            return false;
        odd += crossings % 2;
    }
    return true;
}
