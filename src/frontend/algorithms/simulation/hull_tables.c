#include "frontend/algorithms/simulation/hull_tables.h"

#include "frontend/model/mesh/hull.h"
#include "util/error.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_POLYGONS = 1 << (32 - HULL_VERTEX_BITS), VERTICES_OF_A_TILE = 6 };

/* Of a hull's size: how far a triangle of a polygon may be from its plane. */
static const double flatness = 2e-4;

/* One hull on its way into the lists. Half-edge 3 t + i leaves corner i of triangle t. */
typedef struct {
    arena *memory, *scratch;
    hull_lists *lists;
    hull shape;
    uint32_t first_vertex, polygons_before;
    int *twins;         /* by half-edge */
    int *leaving;       /* by vertex: some half-edge */
    int *faces;         /* by triangle: the first triangle of its plane, or -1 */
    uint32_t *polygons; /* by such a first triangle */
} hull_work;

static void push_point(arena *memory, hull_points *points, point p) {
    for (int i = 0; i < 3; i++)
        PUSH(memory, *points, p.at[i]);
}

static int tail_of(const hull_work *w, int edge) {
    return w->shape.triangles[edge / 3][edge % 3];
}

static int next_in_triangle(int edge) {
    return edge - edge % 3 + (edge + 1) % 3;
}

static int head_of(const hull_work *w, int edge) {
    return tail_of(w, next_in_triangle(edge));
}

static point tail_point(const hull_work *w, int edge) {
    return hull_vertex(&w->shape, tail_of(w, edge));
}

/* As long as twice its area. */
static point triangle_normal(const hull_work *w, int t) {
    point a = tail_point(w, 3 * t);
    return point_cross(point_minus(tail_point(w, 3 * t + 1), a),
                       point_minus(tail_point(w, 3 * t + 2), a));
}

typedef struct {
    double key;
    int index;
} keyed_index;

static int by_key(const void *left, const void *right) {
    const keyed_index *a = left, *b = right;
    return a->key != b->key ? (a->key < b->key ? -1 : 1) : a->index - b->index;
}

/* Sorting by their two ends puts twins side by side. */
static void link_edges(hull_work *w) {
    int count = 3 * w->shape.triangle_count;
    keyed_index *order = NEW(w->scratch, keyed_index, count);
    w->twins = NEW(w->scratch, int, count);
    w->leaving = NEW(w->scratch, int, w->shape.vertex_count);
    for (int e = 0; e < count; e++) {
        double tail = tail_of(w, e), head = head_of(w, e);
        order[e] = (keyed_index){lesser(tail, head) * MOST_HULL_VERTICES + greater(tail, head), e};
        w->leaving[tail_of(w, e)] = e;
    }
    qsort(order, (size_t)count, sizeof *order, by_key);
    for (int i = 0; i + 1 < count; i += 2) {
        w->twins[order[i].index] = order[i + 1].index;
        w->twins[order[i + 1].index] = order[i].index;
    }
}

/* ---- Polygons ---- */

/* The vertex of the triangles that is farthest in a direction. */
static int farthest_of(const hull_work *w, const int *triangles, int count, point direction) {
    int best = 3 * triangles[0];
    for (int i = 0; i < 3 * count; i++) {
        int edge = 3 * triangles[i / 3] + i % 3;
        if (point_dot(point_minus(tail_point(w, edge), tail_point(w, best)), direction) > 0)
            best = edge;
    }
    return tail_of(w, best);
}

/* From two extreme corners on, it inserts whichever corner adds the most area. */
static uint32_t add_polygon(hull_work *w, const int *triangles, int count, point normal,
                            int most_corners) {
    int *corners = NEW(w->scratch, int, most_corners), used = 2;
    point across = point_across(normal);
    across = point_along(across, 0.618, point_cross(normal, across)); /* along no likely edge */
    corners[0] = farthest_of(w, triangles, count, across);
    corners[1] = farthest_of(w, triangles, count, point_scaled(-1, across));
    for (double least = 0; used < most_corners; used++) {
        int after = -1, added = 0;
        double most = least;
        for (int i = 0; i < used; i++) {
            point a = hull_vertex(&w->shape, corners[i]),
                  b = hull_vertex(&w->shape, corners[(i + 1) % used]),
                  out = point_cross(point_minus(b, a), normal);
            int vertex = farthest_of(w, triangles, count, out);
            double area = point_dot(point_minus(hull_vertex(&w->shape, vertex), a), out);
            if (area > most)
                most = area, after = i, added = vertex;
        }
        if (after < 0)
            break;
        least = greater(least, 1e-4 * most);
        for (int i = used; i > after + 1; i--)
            corners[i] = corners[i - 1];
        corners[after + 1] = added;
    }
    hull_lists *lists = w->lists;
    for (int i = 0; i < used; i++)
        PUSH(w->memory, lists->polygon_corners, w->first_vertex + (uint32_t)corners[i]);
    PUSH(w->memory, lists->polygon_starts, lists->polygon_corners.count);
    push_point(w->memory, &lists->polygon_normals, normal);
    return lists->polygon_normals.count / 3 - 1 - w->polygons_before;
}

/* Lists the free triangles that lie in the plane of `seed`, and reach it. Gives their number. */
static int grow_face(hull_work *w, int seed, point normal, double tolerance, int *members) {
    int count = 1;
    members[0] = w->faces[seed] = seed;
    for (int i = 0; i < 3 * count; i++) {
        int twin = w->twins[3 * members[i / 3] + i % 3], t = twin / 3;
        point far = tail_point(w, next_in_triangle(next_in_triangle(twin)));
        if (w->faces[t] < 0 &&
            fabs(point_dot(point_minus(far, tail_point(w, 3 * seed)), normal)) <= tolerance &&
            point_dot(triangle_normal(w, t), normal) > -tolerance * tolerance) {
            w->faces[t] = seed;
            members[count++] = t;
        }
    }
    return count;
}

/* The largest triangles go first, since their planes are the surest. */
static void merge_faces(hull_work *w, double size, int most_corners) {
    int count = w->shape.triangle_count, *members = NEW(w->scratch, int, count);
    keyed_index *order = NEW(w->scratch, keyed_index, count);
    w->faces = NEW(w->scratch, int, count);
    w->polygons = NEW(w->scratch, uint32_t, count);
    for (int t = 0; t < count; t++) {
        order[t] = (keyed_index){-point_length(triangle_normal(w, t)), t};
        w->faces[t] = -1;
    }
    qsort(order, (size_t)count, sizeof *order, by_key);
    for (int i = 0; i < count; i++) {
        int seed = order[i].index;
        if (w->faces[seed] >= 0)
            continue;
        point normal = point_unit(triangle_normal(w, seed));
        int merged = grow_face(w, seed, normal, flatness * size, members);
        if (merged > 1)
            w->polygons[seed] = add_polygon(w, members, merged, normal, most_corners);
    }
}

/* Edges inside a polygon are left out, except for one at a vertex that has no other. */
static void add_edges(hull_work *w, int vertex) {
    hull_lists *lists = w->lists;
    uint32_t start = lists->edges.count;
    int edge = w->leaving[vertex];
    for (int left = w->shape.triangle_count; left > 0; left--) {
        int face = w->faces[edge / 3], next = w->twins[next_in_triangle(next_in_triangle(edge))];
        bool is_last = next == w->leaving[vertex];
        if (face != w->faces[w->twins[edge] / 3] || (is_last && lists->edges.count == start))
            PUSH(w->memory, lists->edges,
                 w->polygons[face] << HULL_VERTEX_BITS |
                     (w->first_vertex + (uint32_t)head_of(w, edge)));
        if (is_last)
            break;
        edge = next;
    }
    PUSH(w->memory, lists->edge_starts, lists->edges.count);
}

/* ---- Tiles ---- */

/* A square of directions: `width` wide from (u, v), on one of the cube's six faces. */
typedef struct {
    int face;
    double u, v, width;
} direction_square;

static point direction_in(direction_square square, double along_u, double along_v) {
    point direction;
    int axis = square.face / 2;
    direction.at[axis] = square.face % 2 ? -1 : 1;
    direction.at[(axis + 1) % 3] = square.u + along_u * square.width;
    direction.at[(axis + 2) % 3] = square.v + along_v * square.width;
    return direction;
}

typedef struct {
    int count, *at;
} vertex_set;

static bool is_beyond_everywhere(direction_square square, point rival, point vertex) {
    for (int corner = 0; corner < 4; corner++)
        if (point_dot(point_minus(rival, vertex), direction_in(square, corner & 1, corner >> 1)) <
            0)
            return false;
    return true;
}

/* Drops the vertices that one of nine winners beats at all the square's corners, and so within. */
static vertex_set contenders(const hull_work *w, direction_square square, vertex_set from) {
    int winners[9];
    for (int i = 0; i < 9; i++) {
        int row = i / 3;
        point direction = direction_in(square, 0.5 * (i % 3), 0.5 * row);
        double most = -INFINITY;
        for (int k = 0; k < from.count; k++) {
            double height = point_dot(hull_vertex(&w->shape, from.at[k]), direction);
            if (height > most || k == 0)
                most = height, winners[i] = from.at[k];
        }
    }
    vertex_set kept = {0, NEW(w->scratch, int, from.count)};
    for (int k = 0; k < from.count; k++) {
        bool is_beaten = false;
        for (int i = 0; i < 9 && !is_beaten; i++)
            is_beaten = winners[i] != from.at[k] &&
                        is_beyond_everywhere(square, hull_vertex(&w->shape, winners[i]),
                                             hull_vertex(&w->shape, from.at[k]));
        if (!is_beaten)
            kept.at[kept.count++] = from.at[k];
    }
    return kept;
}

/* Halves the squares until there are `side` of them each way. */
static void add_tiles(hull_work *w, int face, int side) {
    vertex_set all = {w->shape.vertex_count, NEW(w->scratch, int, w->shape.vertex_count)},
               *sets = &all;
    for (int v = 0; v < all.count; v++)
        all.at[v] = v;
    for (int n = 1; n <= side; n *= 2) {
        vertex_set *finer = NEW(w->scratch, vertex_set, (size_t)n * (size_t)n);
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                finer[i * n + j] = contenders(
                    w, (direction_square){face, 2.0 * i / n - 1, 2.0 * j / n - 1, 2.0 / n},
                    sets[i / 2 * (n / 2) + j / 2]);
        sets = finer;
    }
    for (int tile = 0; tile < side * side; tile++) {
        for (int k = 0; k < sets[tile].count; k++)
            PUSH(w->memory, w->lists->tile_vertices, w->first_vertex + (uint32_t)sets[tile].at[k]);
        PUSH(w->memory, w->lists->tile_starts, w->lists->tile_vertices.count);
    }
}

/* ---- All meshes ---- */

static listed_hull measure(const hull_work *w) {
    listed_hull out = {w->lists->tile_starts.count - 1, .side = 1, w->polygons_before};
    point origin = hull_vertex(&w->shape, 0), moment = zero_point;
    double volume = 0;
    for (int t = 0; t < w->shape.triangle_count; t++) {
        double part = point_dot(point_minus(tail_point(w, 3 * t), origin), triangle_normal(w, t));
        volume += part;
        for (int i = 0; i < 3; i++)
            moment = point_along(moment, part / 4, point_minus(tail_point(w, 3 * t + i), origin));
    }
    memcpy(out.center, point_along(origin, 1 / volume, moment).at, sizeof out.center);
    for (int v = 0; v < w->shape.vertex_count; v++)
        for (int i = 0; i < 3; i++)
            out.bounds[i] = greater(out.bounds[i], fabs(w->shape.vertices[v][i] - out.center[i]));
    while (6 * out.side * out.side * VERTICES_OF_A_TILE < (uint32_t)w->shape.vertex_count)
        out.side *= 2;
    return out;
}

/* The tables hold floats, as MuJoCo's do, so the hull is that of the rounded vertices. */
static hull hull_of(arena *scratch, const mechanism_mesh *mesh) {
    double(*points)[3] = arena_zeroed(scratch, (size_t)mesh->vertex_count, sizeof *points);
    for (int v = 0; v < mesh->vertex_count; v++)
        for (int i = 0; i < 3; i++)
            points[v][i] = (float)mesh->vertices[v][i];
    hull shape;
    if (!convex_hull(scratch, (const double(*)[3])points, (size_t)mesh->vertex_count, 0, &shape))
        raise_error(CROCKET_UNSUPPORTED, "mesh \"%.200s\" is flat, so it cannot collide",
                    mesh->name ? mesh->name : "");
    return shape;
}

static void require_room(bool has_room, const mechanism_mesh *mesh, int most, const char *what) {
    if (!has_room)
        raise_error(CROCKET_UNSUPPORTED,
                    "with mesh \"%.200s\", there are more than %d %s; "
                    "use coarser meshes, or set maxhullvert",
                    mesh->name ? mesh->name : "", most - 1, what);
}

static listed_hull add_hull(arena *memory, hull_lists *lists, const mechanism_mesh *mesh,
                            int most_corners) {
    hull_work w = {memory, arena_child(memory), lists, .first_vertex = lists->vertices.count / 3,
                   lists->polygon_normals.count / 3 - 1};
    w.shape = hull_of(w.scratch, mesh);
    require_room(w.first_vertex + (uint32_t)w.shape.vertex_count <= MOST_HULL_VERTICES, mesh,
                 MOST_HULL_VERTICES, "vertices in all hulls");
    listed_hull listed = measure(&w);
    link_edges(&w);
    merge_faces(&w, hypot(hypot(listed.bounds[0], listed.bounds[1]), listed.bounds[2]),
                most_corners);
    require_room(lists->polygon_normals.count / 3 - w.polygons_before <= MOST_POLYGONS, mesh,
                 MOST_POLYGONS, "faces that are not triangles in one hull");
    for (int v = 0; v < w.shape.vertex_count; v++) {
        push_point(memory, &lists->vertices, hull_vertex(&w.shape, v));
        add_edges(&w, v);
    }
    for (int face = 0; face < 6; face++)
        add_tiles(&w, face, (int)listed.side);
    arena_destroy(w.scratch);
    return listed;
}

hull_lists list_hulls(arena *memory, const mechanism *model, int most_corners) {
    hull_lists lists = {.hulls = NEW(memory, listed_hull, model->meshes.count + 1)};
    push_point(memory, &lists.vertices, zero_point);
    push_point(memory, &lists.polygon_normals, zero_point);
    PUSH(memory, lists.polygon_corners, 0);
    for (uint32_t i = 0; i < 2; i++) {
        PUSH(memory, lists.tile_starts, 0);
        PUSH(memory, lists.edge_starts, 0);
        PUSH(memory, lists.polygon_starts, i);
    }
    for (uint32_t m = 0; m < model->meshes.count; m++)
        if (model->meshes.at[m].vertex_count)
            lists.hulls[m] = add_hull(memory, &lists, &model->meshes.at[m], most_corners);
    return lists;
}
