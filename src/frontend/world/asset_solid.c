/* Finds what a mesh encloses, whichever way its triangles face. The windings are a sum of cycles,
 * each turned outward, so that parts which overlap add up and never cancel.
 *
 * A triangle with an edge to itself is in no cycle, and is peeled off. The others form patches,
 * which end where more than two meet. A patch with no rim is a cycle, and so are two with the same
 * rim. Taking those away leaves larger patches. What is left in the end is cut into cells by the
 * order of the patches around each edge. */
#include "frontend/world/asset_solid.h"

#include "util/compare.h"
#include "util/hash.h"

#include <stdlib.h>

typedef struct {
    uint32_t first, count; /* in `order` */
    uint64_t rim;          /* the sum of its directed edges' hashes, in which the inner cancel */
    double volume, area;   /* the former of the cone to the mesh's centre */
    bool is_flat, is_one_sided;
    int32_t winding; /* that it is about to add */
    bool is_used;    /* by a cycle, even if its windings cancel */
} patch;

typedef struct {
    bool is_left; /* neither peeled off nor taken away */
    bool is_peeled, is_solid, is_at_junction;
    int8_t turn; /* 1 or -1, to agree with its patch; 0 before it has one */
    uint32_t patch;
} facet_state;

typedef struct {
    mesh_edges mesh;
    facet_state *states;
    uint32_t *users; /* by edge: how many of the facets that are left */
    VECTOR(uint32_t) loose_edges;
    uint32_t *order; /* the facets that are left, patch by patch */
    VECTOR(patch) patches;
} solver;

/* ---- Edges ---- */

static uint64_t rim_of(const solver *s, uint32_t f) {
    const uint32_t *edges = &s->mesh.edges[3 * f];
    return hash_word(1, edges[0]) + hash_word(1, edges[1]) - hash_word(1, edges[2]);
}

/* Six times the volume of the cone from the apex. */
static double cone_volume(const triangle *t, point apex) {
    return point_dot(triangle_normal(t), point_minus(t->corners[0], apex));
}

static double facet_volume(const asset_shape *shape, uint32_t f) {
    triangle t = triangle_of(shape, &shape->facets[f]);
    return cone_volume(&t, point_scaled(0.5, point_along(shape->low, 1, shape->high)));
}

/* The side by which a facet that is left, other than `except`, uses the edge. There must be one. */
static uint32_t other_side(const solver *s, uint32_t edge, uint32_t except) {
    const edge_use *use = &s->mesh.uses[s->mesh.first_uses[edge]];
    while (use->side / 3 == except || !s->states[use->side / 3].is_left)
        use++;
    return use->side;
}

static void take_away(solver *s, uint32_t f) {
    s->states[f].is_left = false;
    for (uint32_t side = 3 * f; side < 3 * f + 3; side++)
        if (--s->users[s->mesh.edges[side]] == 1)
            PUSH(s->mesh.memory, s->loose_edges, s->mesh.edges[side]);
}

static void peel(solver *s) {
    while (s->loose_edges.count) {
        uint32_t edge = s->loose_edges.at[--s->loose_edges.count];
        if (s->users[edge] == 1)
            take_away(s, other_side(s, edge, UINT32_MAX) / 3);
    }
}

/* ---- Patches ---- */

/* A flood fill across the edges that two facets share. */
static void grow_patch(solver *s, patch *p) {
    for (uint32_t next = p->first; next < p->first + p->count; next++) {
        uint32_t f = s->order[next];
        check_interrupt_at(s->mesh.task, next);
        for (uint32_t side = 3 * f; side < 3 * f + 3; side++) {
            if (s->users[s->mesh.edges[side]] != 2)
                continue;
            uint32_t other = other_side(s, s->mesh.edges[side], f);
            int turn = -s->states[f].turn * side_direction(side) * side_direction(other);
            facet_state *neighbour = &s->states[other / 3];
            if (!neighbour->turn) {
                neighbour->turn = (int8_t)turn;
                s->order[p->first + p->count++] = other / 3;
            }
            p->is_one_sided |= neighbour->turn != turn;
        }
    }
}

static void measure_patch(solver *s, patch *p) {
    const asset_shape *shape = s->mesh.shape;
    point apex = triangle_of(shape, &shape->facets[s->order[p->first]]).corners[0];
    double bulk = 0;
    for (const uint32_t *f = &s->order[p->first]; f < &s->order[p->first + p->count]; f++) {
        triangle t = triangle_of(shape, &shape->facets[*f]);
        s->states[*f].patch = s->patches.count;
        p->rim += (uint64_t)s->states[*f].turn * rim_of(s, *f);
        p->volume += s->states[*f].turn * facet_volume(shape, *f);
        p->area += point_length(triangle_normal(&t));
        bulk += fabs(cone_volume(&t, apex));
    }
    p->is_flat = bulk <= p->area * 0x1p-22 * fabs(apex.at[main_axis(apex)]);
}

static void find_patches(solver *s) {
    uint32_t facets = s->mesh.shape->facet_count, placed = 0;
    peel(s);
    s->patches.count = 0;
    for (uint32_t f = 0; f < facets; f++)
        s->states[f].turn = 0;
    for (uint32_t f = 0; f < facets; f++) {
        if (!s->states[f].is_left || s->states[f].turn)
            continue;
        patch p = {placed, .count = 1};
        s->order[placed] = f;
        s->states[f].turn = 1;
        grow_patch(s, &p);
        measure_patch(s, &p);
        placed += p.count;
        PUSH(s->mesh.memory, s->patches, p);
    }
}

static void add_windings(solver *s) {
    for (const patch *p = s->patches.at; p && p < s->patches.at + s->patches.count; p++)
        for (const uint32_t *f = &s->order[p->first]; f < &s->order[p->first + p->count]; f++) {
            s->mesh.shape->facets[*f].winding += p->winding * s->states[*f].turn;
            s->states[*f].is_solid |= p->is_used;
        }
}

/* ---- Cycles of one patch or two ---- */

static int rim_turn(const patch *p) {
    return p->rim >> 63 ? -1 : 1;
}

static uint64_t turned_rim(const patch *p) {
    return (uint64_t)rim_turn(p) * p->rim;
}

/* Of those with one rim, the least comes first. That is the wall between the others. */
static int compare_rims(const void *left, const void *right) {
    const patch *a = left, *b = right;
    if (turned_rim(a) != turned_rim(b))
        return turned_rim(a) < turned_rim(b) ? -1 : 1;
    return a->area != b->area ? compare_doubles(&a->area, &b->area)
                              : compare_in_turn(&a->first, &b->first, 1);
}

static void add_cycle(patch *p, patch *wall) {
    if (p->is_flat && wall->is_flat)
        return;
    int outward = rim_turn(p) * p->volume < rim_turn(wall) * wall->volume ? -1 : 1;
    p->winding += outward * rim_turn(p);
    wall->winding -= outward * rim_turn(wall);
    p->is_used = wall->is_used = true;
}

/* False if there are none, and nothing has changed. */
static bool take_simple_cycles(solver *s) {
    if (!s->patches.count)
        return false;
    qsort(s->patches.at, s->patches.count, sizeof(patch), compare_rims);
    patch nothing = {.is_flat = true}, *wall = &nothing;
    bool has_taken = false;
    for (patch *p = s->patches.at; p < s->patches.at + s->patches.count; p++) {
        if (!p->is_one_sided && turned_rim(p) != turned_rim(wall)) {
            wall = p;
            continue;
        }
        if (!p->is_one_sided)
            add_cycle(p, wall);
        for (uint32_t i = p->first; i < p->first + p->count; i++)
            take_away(s, s->order[i]);
        has_taken = true;
    }
    add_windings(s);
    return has_taken;
}

/* ---- Cells. Patch p has cell 2 p behind it, and 2 p + 1 in front. ---- */

typedef struct {
    double angle;
    uint32_t cell_before; /* and the other cell of its patch comes after it */
} spoke;

typedef VECTOR(spoke) spoke_list;

static int compare_spokes(const void *left, const void *right) {
    const spoke *a = left, *b = right;
    return a->angle != b->angle ? compare_doubles(&a->angle, &b->angle)
                                : compare_in_turn(&a->cell_before, &b->cell_before, 1);
}

static void join_cells_around(solver *s, uint32_t edge, spoke_list *spokes, uint32_t *cells) {
    const mesh_edges *m = &s->mesh;
    const uint32_t *ends = m->uses[m->first_uses[edge]].ends;
    point from = point_of(m->shape->vertices[ends[0]]);
    point axis = point_unit(point_minus(point_of(m->shape->vertices[ends[1]]), from));
    point u = point_across(axis), v = point_cross(axis, u);
    spokes->count = 0;
    for (uint32_t use = m->first_uses[edge]; use < m->first_uses[edge + 1]; use++) {
        uint32_t side = m->uses[use].side;
        facet_state *state = &s->states[side / 3];
        if (!state->is_left)
            continue;
        uint32_t tip = m->shape->facets[side / 3].corners[(side + 2) % 3];
        point out = point_minus(point_of(m->shape->vertices[tip]), from);
        double x = point_dot(out, u), y = point_dot(out, v);
        /* It rises with the angle as atan2 does, but has the same bits everywhere. */
        double angle = copysign(1 - x / greater(fabs(x) + fabs(y), 1e-300), y);
        PUSH(m->memory, *spokes,
             (spoke){angle, 2 * state->patch + (state->turn != side_direction(side))});
        state->is_at_junction = true;
    }
    if (!spokes->count)
        return;
    qsort(spokes->at, spokes->count, sizeof(spoke), compare_spokes);
    for (uint32_t i = 0; i < spokes->count; i++)
        unite(cells, spokes->at[i].cell_before ^ 1,
              spokes->at[(i + 1) % spokes->count].cell_before);
}

/* The surface of a cell is a cycle. Its volume is positive unless the cell is the outside. */
static void fill_cells(solver *s) {
    uint32_t count = 2 * s->patches.count, *cells = NEW(s->mesh.memory, uint32_t, count);
    spoke_list spokes = {0};
    for (uint32_t edge = 0; edge < s->mesh.edge_count; edge++) {
        check_interrupt_at(s->mesh.task, edge);
        if (s->users[edge] > 2)
            join_cells_around(s, edge, &spokes, cells);
    }
    for (uint32_t c = 0; c < count; c += 2)
        if (s->patches.at[c / 2].is_one_sided)
            unite(cells, c, c + 1);
    double *volumes = NEW(s->mesh.memory, double, count);
    for (uint32_t c = 0; c < count; c++)
        volumes[root_of(cells, c)] += (c % 2 ? -1 : 1) * s->patches.at[c / 2].volume;
    for (uint32_t c = 0; c < count; c += 2) {
        uint32_t behind = root_of(cells, c), ahead = root_of(cells, c + 1);
        s->patches.at[c / 2].winding = (volumes[behind] > 0) - (volumes[ahead] > 0);
        s->patches.at[c / 2].is_used = behind != ahead;
    }
    add_windings(s);
}

/* ---- Bodies, and the way that their triangles face in the input ---- */

/* Two readings of the input: with each copy of a triangle, and with one of each. */
enum { READINGS = 2 };

static int given_winding(const facet *f, int reading) {
    return reading ? (f->given > 0) - (f->given < 0) : f->given;
}

typedef struct {
    uint64_t rims[READINGS];
    double volumes[READINGS];
    bool has_junction;
} body_sums;

/* Numbers the bodies of the facets that were not peeled off at first, and gives their count. */
static uint32_t number_bodies(const solver *s, uint32_t *body_of) {
    const mesh_edges *m = &s->mesh;
    uint32_t *parents = NEW(m->memory, uint32_t, m->shape->facet_count), count = 0;
    for (uint32_t edge = 0; edge < m->edge_count; edge++)
        for (uint32_t use = m->first_uses[edge], last = UINT32_MAX; use < m->first_uses[edge + 1];
             use++) {
            uint32_t f = m->uses[use].side / 3;
            if (s->states[f].is_peeled)
                continue;
            unite(parents, f, last == UINT32_MAX ? f : last);
            last = f;
        }
    for (uint32_t f = 0; f < m->shape->facet_count; f++)
        if (!s->states[f].is_peeled)
            body_of[f] = parents[f] ? body_of[root_of(parents, f)] : count++;
    return count;
}

static body_sums *sum_bodies(const solver *s, const uint32_t *body_of, body *bodies,
                             uint32_t count) {
    const asset_shape *shape = s->mesh.shape;
    body_sums *sums = NEW(s->mesh.memory, body_sums, count);
    for (uint32_t f = 0; f < shape->facet_count; f++) {
        if (s->states[f].is_peeled)
            continue;
        body_sums *sum = &sums[body_of[f]];
        double volume = facet_volume(shape, f);
        for (int r = 0; r < READINGS; r++) {
            sum->rims[r] += (uint64_t)given_winding(&shape->facets[f], r) * rim_of(s, f);
            sum->volumes[r] += given_winding(&shape->facets[f], r) * volume;
        }
        sum->has_junction |= s->states[f].is_at_junction;
        bodies[body_of[f]].volume += shape->facets[f].winding * volume;
    }
    return sums;
}

/* Cells are wrong where parts both share edges and pass through each other. There the input is
 * added, if it is a cycle. The cells weigh more, so that parts inside out do not cancel them. */
static void add_given_cycles(solver *s, const uint32_t *body_of, const body_sums *sums) {
    enum { CELL_WEIGHT = 64 };
    for (uint32_t f = 0; f < s->mesh.shape->facet_count; f++) {
        if (s->states[f].is_peeled)
            continue;
        const body_sums *sum = &sums[body_of[f]];
        facet *at = &s->mesh.shape->facets[f];
        int r = sum->rims[0] != 0;
        if (!sum->has_junction || sum->rims[r])
            continue;
        at->winding =
            CELL_WEIGHT * at->winding + (sum->volumes[r] < 0 ? -1 : 1) * given_winding(at, r);
        s->states[f].is_solid |= at->winding != 0;
    }
}

static void settle_bodies(solver *s) {
    uint32_t *body_of = NEW(s->mesh.memory, uint32_t, s->mesh.shape->facet_count);
    uint32_t count = number_bodies(s, body_of);
    body *bodies = NEW(s->mesh.memory, body, count);
    const body_sums *sums = sum_bodies(s, body_of, bodies, count);
    for (uint32_t b = 0; b < count; b++) {
        int r = sums[b].rims[0] != 0;
        double given = sums[b].volumes[r];
        if (!sums[b].rims[r] && bodies[b].volume > 0 && fabs(given) > 0.999 * bodies[b].volume)
            bodies[b].facing = given < 0 ? -1 : 1;
    }
    add_given_cycles(s, body_of, sums);
    open_cavities(s->mesh.task, s->mesh.shape, bodies, count, body_of);
}

static solver new_solver(mesh_edges mesh) {
    arena *memory = mesh.memory;
    const asset_shape *shape = mesh.shape;
    solver s = {mesh, NEW(memory, facet_state, shape->facet_count),
                .order = NEW(memory, uint32_t, shape->facet_count)};
    s.users = NEW(memory, uint32_t, s.mesh.edge_count);
    for (uint32_t edge = 0; edge < s.mesh.edge_count; edge++) {
        s.users[edge] = s.mesh.first_uses[edge + 1] - s.mesh.first_uses[edge];
        if (s.users[edge] == 1)
            PUSH(memory, s.loose_edges, edge);
    }
    for (uint32_t f = 0; f < shape->facet_count; f++)
        s.states[f].is_left = has_edges(&shape->facets[f]);
    peel(&s);
    for (uint32_t f = 0; f < shape->facet_count; f++)
        s.states[f].is_peeled = !s.states[f].is_left;
    return s;
}

size_t find_solids(asset_job *task, asset_shape *shape) {
    enum { MOST_ROUNDS = 8 }; /* a row of rooms loses only its ends in each */
    solver s = new_solver(close_seams(task, shape));
    find_patches(&s);
    for (int round = 0, goes_on = true; goes_on && round < MOST_ROUNDS; round++) {
        goes_on = take_simple_cycles(&s);
        find_patches(&s);
    }
    fill_cells(&s);
    settle_bodies(&s);
    size_t solid = 0;
    uint32_t kept = 0; /* all but the fillers of seams that closed nothing */
    for (uint32_t f = 0; f < shape->facet_count; f++) {
        solid += s.states[f].is_solid ? shape->facets[f].copies : 0;
        shape->has_solid |= shape->facets[f].winding != 0;
        if (shape->facets[f].copies || shape->facets[f].winding)
            shape->facets[kept++] = shape->facets[f];
    }
    shape->facet_count = kept;
    arena_destroy(s.mesh.memory);
    return solid;
}
