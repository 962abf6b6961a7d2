/* Finds the cavities of a mesh. A body is one if it lies wholly inside another, without touching
 * it, and the two face opposite ways in the input. In any doubt it stays solid. */
#include "frontend/world/asset_solid.h"

#include "frontend/model/mesh/box_tree.h"
#include "util/compare.h"

#include <stdlib.h>

/* A body below more walls than this stays solid, so that the time is linear. */
enum { MOST_CROSSINGS = 1024 };

typedef struct {
    triangle shape;
    uint32_t body;
    int32_t winding;
} wall;

typedef struct {
    bool has_looked;
    uint32_t parent; /* the least body around it */
    int32_t depth;   /* the parent's winding number there; 0 once it proves to be no cavity */
    int32_t sum;     /* of the crossings of the current ray */
} nesting;

typedef struct {
    arena *memory;
    const body *bodies;
    nesting *nestings;
    const wall *walls;
    const box_node *tree;
    VECTOR(uint32_t) crossed; /* bodies, with repeats */
} search;

static bool boxes_meet(const box_node *a, const box_node *b) {
    for (int i = 0; i < 3; i++)
        if (a->low.at[i] > b->high.at[i] || b->low.at[i] > a->high.at[i])
            return false;
    return true;
}

static void cast_up(search *s, const box_node *node, const box_node *ray) {
    if (s->crossed.count > MOST_CROSSINGS || !boxes_meet(node, ray))
        return;
    if (node->second_child) {
        cast_up(s, node + 1, ray);
        cast_up(s, s->tree + node->second_child, ray);
        return;
    }
    const double *from = ray->low.at;
    section cut;
    for (const wall *w = &s->walls[node->first]; w < &s->walls[node->first + node->count]; w++)
        if (find_section(&w->shape, from[1], &cut) && cut.x[0] <= from[0] && from[0] < cut.x[1] &&
            section_height(&cut, from[0]) > from[2]) {
            s->nestings[w->body].sum += cut.facing * w->winding;
            PUSH(s->memory, s->crossed, w->body);
        }
}

/* From one point of the body. */
static void find_parent(search *s, uint32_t b, point from) {
    nesting *own = &s->nestings[b];
    own->has_looked = true;
    cast_up(s, s->tree, &(box_node){from, .high = {{from.at[0], from.at[1], INFINITY}}});
    bool is_sure = s->crossed.count <= MOST_CROSSINGS;
    while (s->crossed.count) {
        uint32_t other = s->crossed.at[--s->crossed.count];
        double volume = s->bodies[other].volume;
        if (is_sure && s->nestings[other].sum && volume > s->bodies[b].volume &&
            (!own->depth || volume < s->bodies[own->parent].volume)) {
            own->parent = other;
            own->depth = s->nestings[other].sum;
        }
        s->nestings[other].sum = 0;
    }
    if (own->depth && s->bodies[own->parent].facing * s->bodies[b].facing >= 0)
        own->depth = 0;
}

static bool touches(const search *s, const box_node *node, const triangle *t,
                    const box_node *bounds, uint32_t other) {
    const double least_gap = 1e-9;
    if (!boxes_meet(node, bounds))
        return false;
    if (node->second_child)
        return touches(s, node + 1, t, bounds, other) ||
               touches(s, s->tree + node->second_child, t, bounds, other);
    for (const wall *w = &s->walls[node->first]; w < &s->walls[node->first + node->count]; w++)
        if (w->body == other && point_length(triangles_gap(t, &w->shape)) < least_gap)
            return true;
    return false;
}

static void check_clear_of_parent(search *s, const wall *w) {
    nesting *own = &s->nestings[w->body];
    box_node bounds = empty_box;
    for (int c = 0; c < 3; c++)
        box_include(&bounds, w->shape.corners[c], 0);
    if (own->depth && touches(s, s->tree, &w->shape, &bounds, own->parent))
        own->depth = 0;
}

/* What lies in a cavity is solid again. Parents are larger, so they are settled first. */
static void keep_islands(search *s, uint32_t count) {
    typedef struct {
        double volume;
        uint32_t body;
    } entry;
    entry *order = NEW(s->memory, entry, count);
    for (uint32_t b = 0; b < count; b++)
        order[b] = (entry){s->bodies[b].volume, b};
    qsort(order, count, sizeof *order, compare_doubles);
    for (uint32_t i = count; i-- > 0;) {
        nesting *own = &s->nestings[order[i].body];
        if (own->depth && s->nestings[own->parent].depth)
            own->depth = 0;
    }
}

static bool face_both_ways(const body *bodies, uint32_t count) {
    bool has_outward = false, has_inward = false;
    for (uint32_t b = 0; b < count; b++) {
        has_outward |= bodies[b].facing > 0;
        has_inward |= bodies[b].facing < 0;
    }
    return has_outward && has_inward;
}

void open_cavities(asset_job *task, asset_shape *shape, const body *bodies, uint32_t body_count,
                   const uint32_t *body_of) {
    enum { LEAF_WALLS = 4 };
    if (!face_both_ways(bodies, body_count))
        return;
    arena *memory = arena_child(task->scratch);
    facet *facets = shape->facets;
    wall *walls = NEW(memory, wall, shape->facet_count);
    uint32_t count = 0;
    for (uint32_t f = 0; f < shape->facet_count; f++)
        if (facets[f].winding)
            walls[count++] = (wall){triangle_of(shape, &facets[f]), body_of[f], facets[f].winding};
    search s = {memory, bodies, NEW(memory, nesting, body_count), walls,
                .tree = box_tree_build(memory, walls, count, sizeof(wall), 3, LEAF_WALLS)};
    for (uint32_t w = 0; w < count; w++) {
        check_interrupt(task);
        uint32_t b = walls[w].body;
        if (!s.nestings[b].has_looked)
            find_parent(&s, b, walls[w].shape.corners[0]);
        check_clear_of_parent(&s, &walls[w]);
    }
    keep_islands(&s, body_count);
    for (uint32_t f = 0; f < shape->facet_count; f++)
        if (facets[f].winding && s.nestings[body_of[f]].depth)
            facets[f].winding *= -s.nestings[body_of[f]].depth;
    arena_destroy(memory);
}
