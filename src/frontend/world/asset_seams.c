/* Finds the edges of a mesh, and closes the seams that exporters leave in closed surfaces: corners
 * that differ only by rounding, and corners that lie on another triangle's edge (T-junctions). */
#include "frontend/world/asset_solid.h"

#include "util/compare.h"
#include "util/hash.h"

static mesh_edges find_edges(asset_job *task, asset_shape *shape) {
    arena *memory = arena_child(task->scratch);
    size_t sides = 3 * (size_t)shape->facet_count;
    mesh_edges m = {task,
                    memory,
                    shape,
                    NEW(memory, edge_use, sides),
                    NEW(memory, uint32_t, sides + 1),
                    NEW(memory, uint32_t, sides),
                    0};
    uint32_t count = 0;
    for (uint32_t side = 0; side < sides; side++) {
        const facet *f = &shape->facets[side / 3];
        if (has_edges(f))
            m.uses[count++] =
                (edge_use){{f->corners[side % 3 == 1], f->corners[side % 3 ? 2 : 1]}, side};
    }
    sort_records(task, m.uses, count, 3, 2);
    for (uint32_t u = 0; u < count; u++) {
        if (!u || compare_in_turn(m.uses[u].ends, m.uses[u - 1].ends, 2))
            m.first_uses[m.edge_count++] = u;
        m.edges[m.uses[u].side] = m.edge_count - 1;
    }
    m.first_uses[m.edge_count] = count;
    return m;
}

static bool is_on_rim(const mesh_edges *m, uint32_t edge) {
    return m->first_uses[edge + 1] - m->first_uses[edge] == 1;
}

static void find_edges_again(mesh_edges *m) {
    arena_destroy(m->memory);
    merge_facets(m->task, m->shape);
    *m = find_edges(m->task, m->shape);
}

/* ---- Corners that nearly meet ---- */

typedef struct {
    const mesh_edges *mesh;
    double gap;
    hash_index kept; /* the vertices that stay, by their cubes */
} snapper;

/* The cubes are wider than the gap, so that most vertices look into only one or two. */
static int64_t cube_at(const snapper *s, double x) {
    return (int64_t)floor(x / (8 * s->gap) + 0.5);
}

static uint64_t cube_hash(int64_t x, int64_t y, int64_t z) {
    return hash_word(hash_word(hash_word(0, (uint64_t)x), (uint64_t)y), (uint64_t)z);
}

/* An earlier vertex within the gap, or else itself. */
static uint32_t snap(snapper *s, uint32_t v) {
    const vertex *vertices = s->mesh->shape->vertices;
    point p = point_of(vertices[v]);
    const double *at = p.at, gap = s->gap;
    for (int64_t x = cube_at(s, at[0] - gap); x <= cube_at(s, at[0] + gap); x++)
        for (int64_t y = cube_at(s, at[1] - gap); y <= cube_at(s, at[1] + gap); y++)
            for (int64_t z = cube_at(s, at[2] - gap); z <= cube_at(s, at[2] + gap); z++)
                for (hash_probe probe = hash_find(&s->kept, cube_hash(x, y, z)); hash_next(&probe);)
                    if (point_length(point_minus(point_of(vertices[probe.id]), p)) <= gap)
                        return probe.id;
    hash_insert(s->mesh->memory, &s->kept,
                cube_hash(cube_at(s, at[0]), cube_at(s, at[1]), cube_at(s, at[2])), v);
    return v;
}

/* False if none moves. */
static bool snap_rims(const mesh_edges *m, double gap) {
    asset_shape *shape = m->shape;
    snapper s = {m, .gap = gap};
    bool *is_rim = NEW(m->memory, bool, shape->vertex_count), has_moved = false;
    for (uint32_t edge = 0; edge < m->edge_count; edge++)
        for (int end = 0; end < 2 && is_on_rim(m, edge); end++)
            is_rim[m->uses[m->first_uses[edge]].ends[end]] = true;
    uint32_t *places = NEW(m->memory, uint32_t, shape->vertex_count);
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        check_interrupt_at(m->task, v);
        places[v] = is_rim[v] ? snap(&s, v) : v;
        has_moved |= places[v] != v;
    }
    for (uint32_t f = 0; has_moved && f < shape->facet_count; f++) {
        facet old = shape->facets[f], *moved = &shape->facets[f];
        *moved = facet_of(places[old.corners[0]], places[old.corners[1]], places[old.corners[2]]);
        moved->copies = old.copies;
        moved->given *= old.given;
    }
    return has_moved;
}

/* ---- Slits with no width, which get triangles with no area ---- */

/* Each edge of a rim is listed from both of its ends. */
typedef struct {
    uint32_t ends[2];
    int32_t given; /* how often the triangles beside it go this way along it */
} rim_edge;

typedef VECTOR(rim_edge) rim_list;

typedef struct {
    const mesh_edges *mesh;
    double gap;
    rim_list rim;
    int *rounds; /* by vertex: the last in which it got a new edge */
    VECTOR(facet) fillers;
} stitcher;

static void add_rim_edge(stitcher *s, uint32_t from, uint32_t to, int32_t given) {
    PUSH(s->mesh->memory, s->rim, (rim_edge){{from, to}, given});
    PUSH(s->mesh->memory, s->rim, (rim_edge){{to, from}, -given});
}

/* An edge that is there twice is closed. */
static void sort_rim(stitcher *s) {
    rim_edge *at = s->rim.at;
    sort_records(s->mesh->task, at, s->rim.count, 3, 2);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < s->rim.count; i++) {
        if (kept && !compare_in_turn(at[kept - 1].ends, at[i].ends, 2))
            kept--;
        else
            at[kept++] = at[i];
    }
    s->rim.count = kept;
}

/* These are the only edges of their vertex. False if the corner that they make is not thin. */
static bool clip_ear(stitcher *s, rim_edge first, rim_edge second) {
    facet filler = facet_of(first.ends[1], first.ends[0], second.ends[1]);
    triangle t = triangle_of(s->mesh->shape, &filler);
    if (point_length(triangle_normal(&t)) > s->gap * triangle_length(&t))
        return false;
    filler.copies = 0;
    filler.given *= first.given;
    PUSH(s->mesh->memory, s->fillers, filler);
    /* Its three edges close those two, and leave one. */
    add_rim_edge(s, first.ends[0], first.ends[1], 0);
    add_rim_edge(s, second.ends[0], second.ends[1], 0);
    add_rim_edge(s, second.ends[1], first.ends[1], first.given);
    return true;
}

/* No two ears of one round are neighbours. False if there are none. */
static bool clip_ears(stitcher *s, int round) {
    sort_rim(s);
    uint32_t count = s->rim.count;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        uint32_t v = s->rim.at[first].ends[0];
        while (end < count && s->rim.at[end].ends[0] == v)
            end++;
        if (end == first + 2 && s->rounds[v] != round &&
            clip_ear(s, s->rim.at[first], s->rim.at[first + 1]))
            s->rounds[s->rim.at[first].ends[1]] = s->rounds[s->rim.at[first + 1].ends[1]] = round;
    }
    return s->rim.count > count;
}

/* False if it adds nothing. */
static bool fill_slits(const mesh_edges *m, double gap) {
    enum { MOST_ROUNDS = 40 }; /* each takes a third of a slit's corners or more */
    asset_shape *shape = m->shape;
    stitcher s = {m, gap, .rounds = NEW(m->memory, int, shape->vertex_count)};
    for (uint32_t edge = 0; edge < m->edge_count; edge++) {
        edge_use use = m->uses[m->first_uses[edge]];
        if (is_on_rim(m, edge))
            add_rim_edge(&s, use.ends[0], use.ends[1],
                         side_direction(use.side) * shape->facets[use.side / 3].given);
    }
    for (int round = 1; round <= MOST_ROUNDS && clip_ears(&s, round);)
        round++;
    shape->facets = arena_resize(m->task->scratch, shape->facets,
                                 (size_t)shape->facet_count + s.fillers.count, sizeof(facet));
    for (uint32_t f = 0; f < s.fillers.count; f++)
        shape->facets[shape->facet_count++] = s.fillers.at[f];
    return s.fillers.count;
}

mesh_edges close_seams(asset_job *task, asset_shape *shape) {
    double gap = 0x1p-20 * reach_of(shape->low, shape->high); /* 8 to 16 steps of a float */
    mesh_edges m = find_edges(task, shape);
    if (snap_rims(&m, gap))
        find_edges_again(&m);
    if (fill_slits(&m, gap))
        find_edges_again(&m);
    return m;
}
