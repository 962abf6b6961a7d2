/* Stands points of a fine lattice in for a shape: those whose cubes it touches. So every point of
 * the shape is within half a cube's diagonal of a site, and every site as near to the shape. */
#include "frontend/world/asset_build.h"

/* Each of four planes adds at most one corner to a triangle; the rest is room for rounding. */
enum { MOST_CORNERS = 16 };

typedef struct {
    point corners[MOST_CORNERS];
    int count;
} polygon;

typedef struct {
    asset_job *task;
    arena *memory;
    const grid_layout *grid;
    site_list sites;
    size_t next_merge; /* the count at which repeats are dropped, to bound the memory */
} collector;

static void drop_repeats(collector *c) {
    site *at = c->sites.at;
    sort_records(c->task, at, c->sites.count, 2, 2);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < c->sites.count; i++)
        if (!kept || at[i].column != at[kept - 1].column || at[i].z != at[kept - 1].z)
            at[kept++] = at[i];
    c->sites.count = kept;
    if (c->next_merge < 2 * (size_t)kept)
        c->next_merge = 2 * (size_t)kept;
}

static void add_site(collector *c, uint32_t x, uint32_t y, uint32_t z) {
    if (c->sites.count == c->next_merge)
        drop_repeats(c);
    PUSH(c->memory, c->sites, (site){y << 16 | x, z});
}

/* In units in which the cube of site i goes from i to i + 1. */
static point in_cubes(const grid_layout *grid, point p) {
    return point_along((point){{0.5, 0.5, 0.5}}, grid->fineness / grid->spacing,
                       point_minus(p, grid->origin));
}

static void cubes_along(const polygon *p, int axis, uint32_t *first, uint32_t *last) {
    double low = INFINITY, high = 0;
    for (int c = 0; c < p->count; c++) {
        low = lesser(low, p->corners[c].at[axis]);
        high = greater(high, p->corners[c].at[axis]);
    }
    *first = (uint32_t)lesser(low, high);
    *last = (uint32_t)high;
}

static void add_corner(polygon *p, point corner) {
    if (p->count < MOST_CORNERS)
        p->corners[p->count++] = corner;
}

/* Sutherland and Hodgman's clipping. The part below the plane goes, and the rest stays. */
static void cut_off(polygon *whole, int axis, double plane, polygon *below) {
    polygon above;
    above.count = below->count = 0;
    for (int c = 0, before = whole->count - 1; c < whole->count; before = c++) {
        point from = whole->corners[before], to = whole->corners[c];
        double start = from.at[axis] - plane, end = to.at[axis] - plane;
        if ((start < 0) != (end < 0)) {
            point crossing = point_along(from, start / (start - end), point_minus(to, from));
            add_corner(below, crossing);
            add_corner(&above, crossing);
        }
        add_corner(end < 0 ? below : &above, to);
    }
    for (int c = 0; c < above.count; c++)
        whole->corners[c] = above.corners[c];
    whole->count = above.count;
}

/* Cuts it into slices along this axis and the next, so that the time follows the cubes touched. */
static void add_polygon(collector *c, polygon *p, int axis, uint32_t cube[3]) {
    uint32_t last;
    for (cubes_along(p, axis, &cube[axis], &last); cube[axis] <= last; cube[axis]++) {
        polygon slice;
        if (axis == 2) {
            add_site(c, cube[0], cube[1], cube[2]);
        } else if (cube[axis] == last) {
            add_polygon(c, p, axis + 1, cube);
        } else {
            cut_off(p, axis, cube[axis] + 1, &slice);
            add_polygon(c, &slice, axis + 1, cube);
        }
    }
}

static void add_facet(collector *c, const asset_shape *shape, const facet *f) {
    triangle t = triangle_of(shape, f);
    polygon p;
    for (p.count = 0; p.count < 3; p.count++)
        p.corners[p.count] = in_cubes(c->grid, t.corners[p.count]);
    add_polygon(c, &p, 0, (uint32_t[3]){0});
}

site_list find_sites(asset_job *task, arena *memory, const asset_shape *shape,
                     const grid_layout *grid) {
    collector c = {task, memory, grid, .next_merge = 1 << 21};
    for (uint32_t f = 0; f < shape->facet_count; f++) {
        check_interrupt_at(task, f);
        add_facet(&c, shape, &shape->facets[f]);
    }
    for (uint32_t v = 0; !shape->facets && v < shape->vertex_count; v++) {
        point p = in_cubes(grid, point_of(shape->vertices[v]));
        add_site(&c, (uint32_t)p.at[0], (uint32_t)p.at[1], (uint32_t)p.at[2]);
    }
    drop_repeats(&c);
    return c.sites;
}
