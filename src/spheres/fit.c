/* A ball's radius is always the largest that is allowed at its centre, so only centres are searched
 * for. Each ball in turn moves to where it best holds its cell, as in Lloyd's algorithm. Where that
 * leaves a corner of a cell outside, a new ball goes there. */
#include "spheres/fit.h"

#include "spheres/power_cell.h"

#include <stdlib.h>
#include <string.h>

enum { TANGENTS = 8 };

typedef struct {
    double bulge;               /* that binds its radius */
    double reach;               /* of its cell, as last measured */
    point farthest;             /* likewise */
    tangent tangents[TANGENTS]; /* from places that it tried: a model of the allowance */
    uint32_t tangent_count;     /* ever, so the oldest is overwritten */
    bool is_stale;              /* its cell has changed since it was measured */
    bool is_called;             /* to move, because it or a neighbour falls short */
} member;

struct cover {
    arena *memory;
    allowance allowance;
    double grid;   /* steps per metre; numbers are rounded before they are judged */
    uint32_t kept; /* the first balls, which are the solid's own */
    ball_list balls;
    VECTOR(member) members; /* by ball */
    interrupt_poller *poller;
    cell_workspace *workspace;
    double work; /* of all cells so far */
    cell cell;   /* of the ball that was measured last */
};

static double shortfall(const cover *c, uint32_t i) {
    return c->members.at[i].reach + COVER_SAFETY - c->balls.at[i].radius;
}

static tangent allowed_on_grid(const cover *c, point center) {
    for (int i = 0; i < 3; i++)
        center.at[i] = round(center.at[i] * c->grid) / c->grid + 0.0;
    tangent t = allowed_at(&c->allowance, center);
    t.radius = floor(t.radius * c->grid) / c->grid;
    return t;
}

static void remember(member *m, tangent t) {
    m->tangents[m->tangent_count++ % TANGENTS] = t;
}

static void place(cover *c, uint32_t i, tangent t) {
    c->balls.at[i] = (ball){t.center, t.radius};
    c->members.at[i].bulge = t.bulge;
    c->members.at[i].is_stale = true;
}

static void measure(cover *c, uint32_t i, double window) {
    member *m = &c->members.at[i];
    stop_if_asked(c->poller);
    find_cell(c->workspace, c->allowance.solid, c->balls, i, window, &c->cell);
    m->reach = c->cell.reach;
    m->farthest = c->cell.farthest;
    m->is_stale = false;
    c->work += c->cell.work;
}

/* ---- Moving one ball ---- */

/* The power of the cell's farthest corner, which is at most 0 if the ball holds them all. */
static double worst_power(const cell *part, point center, double radius, point *corner) {
    double most = -1;
    int worst = 0;
    for (int i = 0; i < part->corner_count; i++) {
        double square = squared_distance(&part->corners[i], &center);
        worst = square > most ? i : worst;
        most = greater(most, square);
    }
    *corner = part->corners[worst];
    return most - radius * fabs(radius);
}

static double radius_by(const tangent *t, point center) {
    return t->radius + point_dot(t->slope, point_minus(center, t->center));
}

/* Subgradient descent on that power, with the least of the tangents as the radius. */
static point proposal(const cell *part, const member *m, ball b, double step) {
    enum { STEPS = 40 };
    const tangent *valid[TANGENTS];
    uint32_t count = 0;
    for (uint32_t k = 0; k < TANGENTS && k < m->tangent_count; k++)
        if (radius_by(&m->tangents[k], b.center) > b.radius - m->bulge / 20)
            valid[count++] = &m->tangents[k];
    point at = b.center, best = at, corner;
    double least = INFINITY;
    for (int i = 0; i < STEPS && count; i++) {
        const tangent *binding = valid[0];
        double radius = radius_by(binding, at);
        for (uint32_t k = 1; k < count; k++) {
            double own = radius_by(valid[k], at);
            binding = own < radius ? valid[k] : binding;
            radius = lesser(radius, own);
        }
        double power = worst_power(part, at, radius, &corner);
        point way = binding->slope;
        if (radius > m->bulge / 2) {
            best = power < least ? at : best;
            least = lesser(least, power);
            way = point_along(point_minus(corner, at), radius, way);
        }
        at = point_along(at, step, point_unit(way));
        step *= 0.9;
    }
    return best;
}

/* Its cell must have been measured last. */
static bool try_to_move(cover *c, uint32_t i) {
    enum { TRIES = 4 };
    member *m = &c->members.at[i];
    ball b = c->balls.at[i];
    point corner;
    double least = worst_power(&c->cell, b.center, b.radius, &corner);
    double step = greater(0.25 * m->bulge, 0.15 * shortfall(c, i));
    double worthwhile = 0.01 * m->bulge * b.radius;
    for (int try = 0; try < TRIES; try++) {
        point center = proposal(&c->cell, m, b, step);
        if (point_length(point_minus(center, b.center)) < 1 / c->grid)
            break;
        tangent t = allowed_on_grid(c, center);
        remember(m, t);
        if (t.radius > t.bulge / 4 &&
            worst_power(&c->cell, t.center, t.radius, &corner) < least - worthwhile) {
            place(c, i, t);
            return true;
        }
        step *= 0.7;
    }
    return false;
}

/* Tells the neighbours of the cell that was measured last. Far ones share none of the solid. */
static void tell_neighbours(cover *c, uint32_t i, bool has_changed, bool needs_help) {
    const ball *own = &c->balls.at[i];
    double reach = greater(own->radius, c->members.at[i].reach);
    for (int n = 0; n < c->cell.neighbour_count; n++) {
        const ball *other = &c->balls.at[c->cell.neighbours[n]];
        member *m = &c->members.at[c->cell.neighbours[n]];
        if (point_length(point_minus(own->center, other->center)) >
            reach + greater(other->radius, m->reach))
            continue;
        m->is_stale |= has_changed;
        m->is_called |= needs_help;
    }
}

/* Gives the sum of the shortfalls that it met, each in its ball's bulge. */
static double sweep(cover *c, bool may_move) {
    double sum = 0;
    for (uint32_t i = 0; i < c->balls.count; i++) {
        member *m = &c->members.at[i];
        bool can_move = may_move && i >= c->kept;
        if (m->is_stale || (can_move && m->is_called)) {
            measure(c, i, can_move ? 1.5 * m->bulge + greater(0, shortfall(c, i)) : 0);
            bool is_short = shortfall(c, i) > 0;
            sum += greater(0, shortfall(c, i)) / m->bulge;
            bool has_moved =
                can_move && (is_short || m->is_called) && m->reach >= 0 && try_to_move(c, i);
            m->is_called = !may_move && m->is_called;
            tell_neighbours(c, i, has_moved, is_short);
        } else {
            sum += greater(0, shortfall(c, i)) / m->bulge;
        }
    }
    return sum;
}

/* Moves balls for as long as that promises to close the holes. True if no ball then falls short. A
 * trial that is given up leaves balls stale. */
static bool settle(cover *c, int sweeps, bool is_trial) {
    enum { FORECAST = 8 }; /* sweeps at the last one's rate */
    double before = INFINITY;
    for (int i = 0; i < sweeps; i++) {
        double now = sweep(c, true);
        if (now == 0 && sweep(c, false) == 0)
            return true;
        if (i > 1 && now > 0.9 * before)
            break;
        if (is_trial && i > 0 && now * pow(now / before, FORECAST) > 0.3)
            return false;
        before = now;
    }
    return sweep(c, false) == 0;
}

/* ---- Adding and removing ---- */

static void call_around(cover *c, ball b) {
    for (uint32_t i = 0; i < c->balls.count; i++) {
        member *m = &c->members.at[i];
        double reach = b.radius + greater(c->balls.at[i].radius, m->reach);
        if (squared_distance(&b.center, &c->balls.at[i].center) < reach * reach)
            m->is_stale = m->is_called = true;
    }
}

static bool holds_well(tangent t, point p) {
    return t.radius - point_length(point_minus(t.center, p)) > t.bulge / 3;
}

/* The new ball holds the point, and is as far towards `inner` as that allows. */
static void add_ball(cover *c, point p, point inner) {
    enum { HALVINGS = 6 };
    tangent best = allowed_on_grid(c, p);
    double share = 0.5;
    for (int i = 0; i < HALVINGS; i++) {
        tangent t = allowed_on_grid(c, point_along(best.center, share, point_minus(inner, p)));
        best = holds_well(t, p) ? t : best;
        share /= 2;
    }
    uint32_t i = PUSH(c->memory, c->balls, (ball){0});
    PUSH(c->memory, c->members, (member){0});
    remember(&c->members.at[i], best);
    place(c, i, best);
    call_around(c, c->balls.at[i]);
}

static void remove_ball(cover *c, uint32_t i) {
    c->balls.at[i] = c->balls.at[--c->balls.count];
    c->members.at[i] = c->members.at[--c->members.count];
}

/* Without them the other cells have the same parts of the solid. */
static void remove_idle(cover *c) {
    for (uint32_t i = c->balls.count; i-- > c->kept;)
        if (c->members.at[i].reach < 0 && !c->members.at[i].is_stale)
            remove_ball(c, i);
}

typedef struct {
    double need;
    uint32_t index;
} hole;

static int by_falling_need(const void *left, const void *right) {
    const hole *a = left, *b = right;
    if (a->need != b->need)
        return a->need < b->need ? 1 : -1;
    return (a->index > b->index) - (a->index < b->index);
}

/* The worst holes get a ball each, but only one in a neighbourhood: moves may close the others. */
static void fill_holes(cover *c) {
    arena *scratch = arena_child(c->memory);
    hole *holes = NEW(scratch, hole, c->balls.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < c->balls.count; i++)
        if (shortfall(c, i) > 0)
            holes[count++] = (hole){shortfall(c, i) / c->members.at[i].bulge, i};
    qsort(holes, count, sizeof *holes, by_falling_need);
    for (uint32_t h = 0; h < count; h++) {
        uint32_t i = holes[h].index;
        if (!c->members.at[i].is_stale && (h <= count * 0.3 || holes[h].need > 1))
            add_ball(c, c->members.at[i].farthest, c->balls.at[i].center);
    }
    arena_destroy(scratch);
}

/* The proof itself, which trusts nothing that was measured before. */
static bool encloses(cover *c) {
    for (uint32_t i = 0; i < c->balls.count; i++)
        c->members.at[i].is_stale = true;
    return sweep(c, false) == 0;
}

bool cover_complete(cover *c, uint32_t most) {
    enum { SWEEPS = 4, ROUNDS_WITH_MOVES = 200 };
    const solid *body = c->allowance.solid;
    for (uint32_t i = 0; c->balls.count == c->kept && i < body->shapes.count; i++)
        if (!is_sphere(&body->shapes.at[i]))
            add_ball(c, body->shapes.at[i].mesh.triangles.at[0].corners[0],
                     box_center(body->shapes.at[i].mesh.tree));
    /* Without moves it must end, since each new ball takes a bite of some least size. */
    for (int round = 0; c->balls.count - c->kept <= most; round++) {
        bool is_done = settle(c, round < ROUNDS_WITH_MOVES ? SWEEPS : 0, false) && encloses(c);
        if (is_done || round < ROUNDS_WITH_MOVES)
            remove_idle(c);
        if (is_done)
            return true;
        fill_holes(c);
    }
    return false;
}

static cover copy_of(arena *memory, const cover *c) {
    cover copy = *c;
    copy.balls.at = arena_copy(memory, c->balls.at, c->balls.count, sizeof(ball));
    copy.members.at = arena_copy(memory, c->members.at, c->members.count, sizeof(member));
    return copy;
}

/* No ball may have been added since the copy was made. */
static void go_back_to(cover *c, const cover *copy) {
    c->balls.count = c->members.count = copy->balls.count;
    memcpy(c->balls.at, copy->balls.at, c->balls.count * sizeof(ball));
    memcpy(c->members.at, copy->members.at, c->members.count * sizeof(member));
}

static void try_without(cover *c, uint32_t i) {
    enum { SWEEPS = 12 };
    arena *scratch = arena_child(c->memory);
    cover before = copy_of(scratch, c);
    ball gone = c->balls.at[i];
    remove_ball(c, i);
    call_around(c, gone);
    if (!settle(c, SWEEPS, true))
        go_back_to(c, &before);
    arena_destroy(scratch);
}

bool cover_thin(cover *c) {
    const double least_work = 3e6;
    uint32_t before = c->balls.count - c->kept;
    double most_work = c->work + greater(least_work, c->work);
    for (uint32_t i = c->balls.count; i-- > c->kept && c->balls.count > 1 && c->work < most_work;)
        try_without(c, i);
    return cover_complete(c, 2 * before + 16);
}

void cover_tighten(cover *c, tight_spot spot) {
    PUSH(c->memory, c->allowance.spots, spot);
    for (uint32_t i = c->kept; i < c->balls.count; i++) {
        ball b = c->balls.at[i];
        if (point_length(point_minus(b.center, spot.center)) > b.radius + spot.radius)
            continue;
        tangent t = allowed_on_grid(c, b.center);
        if (t.radius >= b.radius)
            continue;
        remember(&c->members.at[i], t);
        place(c, i, t);
        call_around(c, b);
        if (t.radius < t.bulge / 4)
            remove_ball(c, i--);
    }
}

cover *cover_new(arena *parent, const solid *body, double bulge, interrupt_poller *poller) {
    arena *memory = arena_child(parent);
    cover *c = NEW(memory, cover, 1);
    *c = (cover){memory,
                 {.solid = body, .bulge = bulge},
                 .poller = poller,
                 .grid = bulge < 1e-3 ? 1e7 : 1e5,
                 .workspace = cell_workspace_new(memory)};
    for (uint32_t i = 0; i < body->shapes.count; i++) {
        const shape *s = &body->shapes.at[i];
        if (!is_sphere(s))
            continue;
        PUSH(memory, c->balls, ball_of(s));
        PUSH(memory, c->members, (member){.bulge = bulge, .is_stale = true});
    }
    c->kept = c->balls.count;
    return c;
}

ball_list cover_balls(arena *memory, const cover *c) {
    ball_list balls = {0};
    for (uint32_t i = c->kept; i < c->balls.count; i++) {
        ball b = c->balls.at[i];
        b.radius =
            lesser(b.radius, ceil((c->members.at[i].reach + COVER_SAFETY) * c->grid) / c->grid);
        PUSH(memory, balls, b);
    }
    return balls;
}
