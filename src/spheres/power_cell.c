/* Wherever rounding or a full array leaves doubt, the cell comes out too large, which is safe. */
#include "spheres/power_cell.h"

#include <string.h>

enum { MAX_POLYGON_CORNERS = 40, NO_BALL = -1 };

/* In metres. Cells overlap by this much. */
static const double seam = 1e-9;

typedef struct {
    int count;
    point corners[MAX_POLYGON_CORNERS];
} polygon;

/* The inner side is where normal . p <= offset. */
typedef struct {
    point normal;
    double offset;
    int64_t ball;
} plane;

typedef struct {
    int count;
    uint8_t at[MAX_CELL_FACES];
} face_set;

/* Each face is clipped on its own, so there is no topology for rounding to break. */
struct cell_workspace {
    plane planes[MAX_CELL_FACES];
    polygon faces[MAX_CELL_FACES];
    int face_count;
    box_node bounds; /* of the faces */

    point center;
    double window, most, floor; /* the last two are squared distances from the centre */
    double squares[CELL_TILES];
    point corners[CELL_TILES];
    point seen[MAX_CELL_FACES];
    int seen_count;
    double work;
};

cell_workspace *cell_workspace_new(arena *memory) {
    return NEW(memory, cell_workspace, 1);
}

static void clip(polygon *p, const plane *by) {
    double heights[MAX_POLYGON_CORNERS];
    int above = 0;
    for (int i = 0; i < p->count; i++) {
        heights[i] = point_dot(by->normal, p->corners[i]) - by->offset;
        above += heights[i] > 0;
    }
    if (above == p->count)
        p->count = 0;
    if (!above || !p->count)
        return;
    point kept[2 * MAX_POLYGON_CORNERS];
    int count = 0;
    for (int i = 0, last = p->count - 1; i < p->count; last = i++) {
        if ((heights[last] > 0) != (heights[i] > 0))
            kept[count++] =
                point_along(p->corners[last], heights[last] / (heights[last] - heights[i]),
                            point_minus(p->corners[i], p->corners[last]));
        if (heights[i] <= 0)
            kept[count++] = p->corners[i];
    }
    if (count <= MAX_POLYGON_CORNERS) {
        memcpy(p->corners, kept, (size_t)count * sizeof(point));
        p->count = count;
    }
}

/* ---- The cell ---- */

static void begin_with_box(cell_workspace *w, const box_node *box) {
    const double margin = 1e-4;
    point middle = box_center(box), half = point_along(box_half(box), margin, (point){{1, 1, 1}});
    w->bounds = (box_node){.low = point_minus(middle, half), .high = point_along(middle, 1, half)};
    for (w->face_count = 0; w->face_count < 6; w->face_count++) {
        int x = w->face_count % 3, y = (x + 1) % 3, z = (x + 2) % 3;
        double side = w->face_count < 3 ? 1 : -1;
        plane *wall = &w->planes[w->face_count];
        *wall = (plane){zero_point, side * middle.at[x] + half.at[x], NO_BALL};
        wall->normal.at[x] = side;
        polygon *face = &w->faces[w->face_count];
        for (face->count = 0; face->count < 4; face->count++) {
            int c = face->count;
            point *corner = &face->corners[c];
            corner->at[x] = side * wall->offset;
            corner->at[y] = (c == 1 || c == 2 ? w->bounds.high : w->bounds.low).at[y];
            corner->at[z] = (c >= 2 ? w->bounds.high : w->bounds.low).at[z];
        }
    }
}

static bool cuts_cell(const cell_workspace *w, const plane *p) {
    for (const polygon *face = w->faces; face < w->faces + w->face_count; face++)
        for (int c = 0; c < face->count; c++)
            if (point_dot(p->normal, face->corners[c]) > p->offset + 4 * seam)
                return true;
    return false;
}

static void cut_cell(cell_workspace *w, const plane *p) {
    if (w->face_count == MAX_CELL_FACES || !cuts_cell(w, p))
        return;
    point middle = box_center(&w->bounds), u = point_across(p->normal);
    point v = point_cross(p->normal, u);
    middle = point_along(middle, p->offset - point_dot(p->normal, middle), p->normal);
    double size = 2 * point_length(box_half(&w->bounds));
    polygon *fresh = &w->faces[w->face_count];
    for (fresh->count = 0; fresh->count < 4; fresh->count++)
        fresh->corners[fresh->count] =
            point_along(middle, fresh->count < 2 ? size : -size, fresh->count % 2 ? v : u);
    for (int f = w->face_count; f-- > 0;) {
        clip(fresh, &w->planes[f]);
        clip(&w->faces[f], p);
    }
    w->planes[w->face_count++] = *p;

    w->bounds = empty_box;
    for (int f = w->face_count; f-- > 0;) {
        for (int c = 0; c < w->faces[f].count; c++)
            box_include(&w->bounds, w->faces[f].corners[c], 0);
        if (w->faces[f].count || f == --w->face_count)
            continue;
        w->planes[f] = w->planes[w->face_count];
        w->faces[f] = w->faces[w->face_count];
    }
}

static void cut_by_ball(cell_workspace *w, ball_list balls, uint32_t own, uint32_t other) {
    const ball *a = &balls.at[own], *b = &balls.at[other];
    point across = point_minus(b->center, a->center);
    double square = point_dot(across, across);
    if (square == 0 && (b->radius > a->radius || (b->radius == a->radius && other < own)))
        w->face_count = 0;
    double offset =
        point_dot(across, a->center) + (square + a->radius * a->radius - b->radius * b->radius) / 2;
    if (square > 0 &&
        point_dot(across, box_center(&w->bounds)) + box_reach(box_half(&w->bounds), across) >
            offset)
        cut_cell(w, &(plane){point_scaled(1 / sqrt(square), across), offset / sqrt(square) + seam,
                             other});
}

/* The balls that overlap most cut first, so that the others seldom do. */
static void build_cell(cell_workspace *w, const solid *body, ball_list balls, uint32_t own) {
    static const double shells[] = {-1, 0.7 * 0.7, 1, INFINITY};
    begin_with_box(w, &body->bounds);
    const ball *a = &balls.at[own];
    for (size_t s = 1; s < COUNT_OF(shells); s++)
        for (uint32_t i = 0; i < balls.count && w->face_count; i++) {
            double square = squared_distance(&a->center, &balls.at[i].center);
            double contact = (a->radius + balls.at[i].radius) * (a->radius + balls.at[i].radius);
            if (square > shells[s - 1] * contact && !(square > shells[s] * contact) && i != own)
                cut_by_ball(w, balls, own, i);
        }
}

/* ---- The solid's part in it ---- */

static bool would_outline(const cell_workspace *w, point p, int *tile, double *square) {
    *square = squared_distance(&p, &w->center);
    if (*square < w->floor)
        return false;
    *tile = direction_tile(point_minus(p, w->center), CELL_TILE_SIDE);
    return *square > w->squares[*tile];
}

static void offer_corner(cell_workspace *w, point p) {
    int tile;
    double square;
    if (!would_outline(w, p, &tile, &square))
        return;
    w->squares[tile] = square;
    w->corners[tile] = p;
    if (square > w->most) {
        double floor = greater(0, sqrt(square) - w->window);
        w->most = square;
        w->floor = lesser(floor * floor, square);
    }
}

static void offer_triangle(cell_workspace *w, const triangle *t, const face_set *cutting) {
    polygon part;
    double most = 0;
    for (part.count = 0; part.count < 3; part.count++) {
        part.corners[part.count] = t->corners[part.count];
        most = greater(most, squared_distance(&t->corners[part.count], &w->center));
    }
    if (most < w->floor)
        return;
    uint8_t crossing[MAX_CELL_FACES];
    int count = 0;
    for (int f = 0; f < cutting->count; f++) {
        const plane *p = &w->planes[cutting->at[f]];
        int above = 0;
        for (int c = 0; c < 3; c++)
            above += point_dot(p->normal, t->corners[c]) > p->offset;
        if (above == 3)
            return;
        crossing[count] = cutting->at[f];
        count += above > 0;
    }
    for (int f = 0; f < count && part.count; f++)
        clip(&part, &w->planes[crossing[f]]);
    for (int c = 0; c < part.count; c++)
        offer_corner(w, part.corners[c]);
}

static bool misses_cell(const cell_workspace *w, const box_node *node) {
    for (int i = 0; i < 3; i++)
        if (node->low.at[i] > w->bounds.high.at[i] + 4 * seam ||
            node->high.at[i] < w->bounds.low.at[i] - 4 * seam)
            return true;
    return false;
}

/* `above` has the faces that cut the node's parent. */
static void offer_below(cell_workspace *w, const mesh *m, const box_node *node,
                        const face_set *above) {
    point middle = box_center(node), half = box_half(node), far;
    w->work += 1;
    for (int i = 0; i < 3; i++)
        far.at[i] = fabs(middle.at[i] - w->center.at[i]) + half.at[i] + seam;
    if (point_dot(far, far) < w->floor || misses_cell(w, node))
        return;
    face_set cutting;
    cutting.count = 0;
    for (int f = 0; f < above->count; f++) {
        const plane *p = &w->planes[above->at[f]];
        double height = point_dot(p->normal, middle) - p->offset;
        double reach = box_reach(half, p->normal);
        if (height - reach > seam)
            return;
        if (height + reach > 0)
            cutting.at[cutting.count++] = above->at[f];
    }
    if (node->second_child) {
        offer_below(w, m, node + 1, &cutting);
        offer_below(w, m, m->tree + node->second_child, &cutting);
        return;
    }
    for (uint32_t i = node->first; i < node->first + node->count; i++)
        offer_triangle(w, &m->triangles.at[i], &cutting);
}

/* Three faces meet in each corner, so most have been seen before. */
static bool is_new_corner(cell_workspace *w, point p) {
    for (int i = 0; i < w->seen_count; i++)
        if (squared_distance(&w->seen[i], &p) < 100 * seam * seam)
            return false;
    if (w->seen_count < MAX_CELL_FACES)
        w->seen[w->seen_count++] = p;
    return true;
}

static void offer_inner_corners(cell_workspace *w, const shape *s) {
    int tile;
    double square;
    w->seen_count = 0;
    for (int f = 0; f < w->face_count; f++)
        for (int c = 0; w->planes[f].ball != NO_BALL && c < w->faces[f].count; c++) {
            point p = w->faces[f].corners[c];
            if (box_squared_distance(s->mesh.tree, &p) == 0 &&
                would_outline(w, p, &tile, &square) && is_new_corner(w, p) && shape_contains(s, p))
                offer_corner(w, p);
        }
}

static void report(const cell_workspace *w, cell *out) {
    out->reach = w->most < 0 ? -1 : sqrt(w->most);
    out->work = w->work;
    out->corner_count = out->neighbour_count = 0;
    for (int tile = 0; tile < CELL_TILES; tile++) {
        if (w->squares[tile] < w->floor)
            continue;
        out->corners[out->corner_count++] = w->corners[tile];
        if (w->squares[tile] == w->most)
            out->farthest = w->corners[tile];
    }
    for (int f = 0; f < w->face_count; f++)
        if (w->planes[f].ball != NO_BALL)
            out->neighbours[out->neighbour_count++] = (uint32_t)w->planes[f].ball;
}

void find_cell(cell_workspace *w, const solid *body, ball_list balls, uint32_t own, double window,
               cell *out) {
    build_cell(w, body, balls, own);
    w->center = balls.at[own].center;
    w->window = window;
    w->work = 20.0 * w->face_count + balls.count / 4.0;
    w->most = -1;
    w->floor = 0;
    for (int tile = 0; tile < CELL_TILES; tile++)
        w->squares[tile] = -1;
    face_set all = {0};
    for (int f = 0; f < w->face_count; f++)
        if (w->planes[f].ball != NO_BALL)
            all.at[all.count++] = (uint8_t)f;
    for (uint32_t i = 0; i < body->shapes.count && w->face_count; i++) {
        const shape *s = &body->shapes.at[i];
        if (is_sphere(s) || misses_cell(w, s->mesh.tree))
            continue;
        offer_below(w, &s->mesh, s->mesh.tree, &all);
        offer_inner_corners(w, s);
    }
    report(w, out);
}
