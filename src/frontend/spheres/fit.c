/* A ball's radius is always its centre's depth in the solid plus the bulge, so the limit holds by
 * construction and only centres are searched for:
 *
 * 1. Add balls greedily, starting each on the medial axis, until the surface is covered.
 * 2. Take the least useful away, and move the others to close the holes, for as long as that works.
 *    Samples that stay bare gain weight, which gets the balls out of local optima.
 * 3. Mend what finer samples show, and shrink each ball to what it alone must hold.
 * 4. Check on fresh samples, since many small balls can fit the samples better than the surface. */
#include "frontend/spheres/fit.h"

#include "util/hash.h"

#include <stdlib.h>

/* Of the samples. Each later set is fine, and has the next seed. */
enum { COARSE_SEED = 1, FINE_SEED = 2 };

/* A sample that only the ball being moved can hold. */
typedef struct {
    point at;
    double weight;
    uint32_t sample;
} target;

typedef struct {
    cover cover;
    const solid *solid;
    fit_goal goal;
    double grid;    /* steps per metre; centres and radii are rounded before they are judged */
    float *urgency; /* by sample, added to a weight of 1 */
    ball *medial;   /* by sample; a radius of 0 until it is needed */
    VECTOR(target) targets;
    uint64_t random;
} search;

static search begin_search(arena *memory, const solid *s, fit_goal goal, uint64_t seed) {
    double count = seed == COARSE_SEED ? coarse_samples(s, goal) : fine_samples(s, goal);
    sample_list samples = sample_surface(memory, s, count, seed);
    search made = {
        cover_begin(memory, samples, goal.bulge / 2), s, goal, 1, NEW(memory, float, samples.count),
        .medial = NEW(memory, ball, samples.count)};
    while (made.grid * goal.bulge < 100)
        made.grid *= 10;
    return made;
}

static uint32_t random_below(search *s, uint32_t count) {
    return (uint32_t)random_between(&s->random, 0, count) % count;
}

static double depth_at(const search *s, point p) {
    return -solid_distance(s->solid, p, distance_tolerance(s->goal));
}

/* Far outside, the radius is negative. */
static ball ball_at(const search *s, point center) {
    for (int i = 0; i < 3; i++)
        center.at[i] = round(center.at[i] * s->grid) / s->grid + 0.0;
    return (ball){center, floor((depth_at(s, center) + s->goal.bulge) * s->grid) / s->grid};
}

/* About the largest ball that holds the sample, with its centre on the sample's normal. */
static ball medial_ball(search *s, uint32_t index) {
    if (s->medial[index].radius > 0)
        return s->medial[index];
    const sample *from = &s->cover.samples.at[index];
    point normal = {{from->normal[0], from->normal[1], from->normal[2]}};
    double slack = s->goal.bulge / 8, low = 0, high = 2 * slack;
    if (depth_at(s, point_along(from->at, -slack, normal)) >
        depth_at(s, point_along(from->at, slack, normal)))
        normal = point_minus(zero_point, normal);
    while (depth_at(s, point_along(from->at, high, normal)) > high - slack) {
        low = high;
        high *= 4;
    }
    while (high - low > slack) {
        double middle = (low + high) / 2;
        bool touches = depth_at(s, point_along(from->at, middle, normal)) > middle - slack;
        *(touches ? &low : &high) = middle;
    }
    return s->medial[index] = ball_at(s, point_along(from->at, low, normal));
}

/* ---- Moving one ball ---- */

static double held_weight(const search *s, ball b) {
    double sum = 0, square = b.radius > 0 ? b.radius * b.radius : -1;
    for (const target *t = s->targets.at, *end = t + s->targets.count; t < end; t++)
        sum += squared_distance(&t->at, &b.center) <= square ? t->weight : 0;
    return sum;
}

/* The ball must be counted out. */
static ball improved(search *s, ball b) {
    enum { TRIES = 24 };
    cover *c = &s->cover;
    cover_find(c, b.center, b.radius + 2 * s->goal.bulge);
    s->targets.count = 0;
    for (uint32_t f = 0; f < c->found.count; f++) {
        uint32_t i = c->found.at[f];
        if (!c->states[i].holders)
            PUSH(c->memory, s->targets,
                 (target){c->samples.at[i].at, c->samples.at[i].area * (1 + s->urgency[i]), i});
    }
    if (!s->targets.count)
        return b;
    double best = held_weight(s, b);
    for (int try = 0; try < TRIES; try++) {
        /* Depth has a sharp ridge on the medial axis, which random steps would fall off. */
        double u = random_between(&s->random, 0, 1), v = random_between(&s->random, 0, 1);
        point way = point_on_sphere(u, v);
        if (try % 2) {
            /* Neighbours share a medial ball, which is costly to find. */
            uint32_t towards = s->targets.at[random_below(s, s->targets.count)].sample;
            way = point_minus(medial_ball(s, towards & ~7U).center, b.center);
            if (!normalize(way.at, 3))
                continue;
        }
        double step = s->goal.bulge * exp2(random_between(&s->random, -4, 0.5));
        for (int repeat = 0; repeat < 4; repeat++) {
            ball moved = ball_at(s, point_along(b.center, step, way));
            double weight = held_weight(s, moved);
            if (weight < best || weight == 0)
                break;
            b = moved;
            best = weight;
        }
    }
    return b;
}

static void move_all(search *s) {
    cover *c = &s->cover;
    for (uint32_t i = 0; i < c->balls.count; i++) {
        cover_count(c, c->balls.at[i], -1);
        c->balls.at[i] = improved(s, c->balls.at[i]);
        cover_count(c, c->balls.at[i], 1);
    }
}

/* ---- Adding and removing ---- */

/* With room for the error of sampling. */
static bool has_enough_area(const search *s) {
    return s->cover.bare_area <= (0.6 * (1 - s->goal.coverage) + 1e-9) * s->cover.area;
}

static bool is_covered(const search *s) {
    return has_enough_area(s) && !s->cover.strays;
}

static void add_until_covered(search *s) {
    enum { STARTS = 12 };
    cover *c = &s->cover;
    uint32_t count = c->samples.count, *open = NEW(c->memory, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        open[i] = i;
    while (count && !is_covered(s)) {
        ball best = {0};
        double most = 0;
        for (int starts = 0; count && starts < STARTS;) {
            uint32_t place = random_below(s, count), i = open[place];
            bool is_wanted = !(has_enough_area(s) ? c->states[i].neighbours : c->states[i].holders);
            double gain = is_wanted ? cover_area_in(c, medial_ball(s, i), 0) : 0;
            if (gain == 0)
                open[place] = open[--count];
            if (gain > most) {
                most = gain;
                best = medial_ball(s, i);
            }
            starts += gain > 0;
        }
        if (most > 0)
            cover_add(c, has_enough_area(s) ? best : improved(s, best));
    }
}

typedef struct {
    double worth;
    uint32_t index;
    ball ball;
} ranked;

static int by_falling_worth(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    if (a->worth != b->worth)
        return a->worth < b->worth ? 1 : -1;
    return (a->index > b->index) - (a->index < b->index);
}

/* Removes up to `most` balls that alone hold the least area, and gives them with that area. */
static uint32_t remove_least(cover *c, uint32_t most, ranked *removed) {
    arena *scratch = arena_child(c->memory);
    uint32_t count = c->balls.count, taken = 0;
    ranked *order = NEW(scratch, ranked, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (ranked){cover_area_in(c, c->balls.at[i], 1), i, c->balls.at[i]};
    qsort(order, count, sizeof *order, by_falling_worth);
    c->balls.count = 0;
    for (uint32_t i = count; i-- > 0;) {
        /* A ball is worth more once its neighbour has gone. */
        if (taken < most && cover_area_in(c, order[i].ball, 1) <= order[i].worth) {
            cover_count(c, order[i].ball, -1);
            if (removed)
                removed[taken] = order[i];
            taken++;
        } else {
            c->balls.at[c->balls.count++] = order[i].ball;
        }
    }
    arena_destroy(scratch);
    return taken;
}

static bool close_holes(search *s) {
    enum { SWEEPS = 10 };
    cover *c = &s->cover;
    for (int sweep = 0; sweep < SWEEPS && !is_covered(s); sweep++) {
        for (uint32_t i = 0; i < c->samples.count; i++) {
            const sample_state *state = &c->states[i];
            s->urgency[i] = 0.8F * s->urgency[i] + (state->holders      ? 0.0F
                                                    : state->neighbours ? 0.5F
                                                                        : 4);
        }
        move_all(s);
    }
    return is_covered(s);
}

static ball_list copy_balls(arena *memory, ball_list balls) {
    return (ball_list){arena_copy(memory, balls.at, balls.count, sizeof(ball)), balls.count,
                       balls.count};
}

/* Gives the fewest balls that were seen to cover. */
static ball_list thinned(search *s) {
    enum { MAX_ROUNDS = 24, MAX_FAILURES = 3 };
    cover *c = &s->cover;
    ball_list best = copy_balls(c->memory, c->balls);
    uint32_t batch = best.count / 8 + 1;
    for (int round = 0, failures = 0; round < MAX_ROUNDS && best.count > 1; round++) {
        remove_least(c, batch < best.count ? batch : 1, NULL);
        if (close_holes(s)) {
            best = copy_balls(c->memory, c->balls);
            continue;
        }
        if (batch == 1 || ++failures == MAX_FAILURES)
            break;
        batch /= 2;
        cover_replace_all(c, best);
    }
    return best;
}

static void shrink_all(search *s) {
    cover *c = &s->cover;
    for (uint32_t i = 0; i < c->balls.count; i++) {
        ball *b = &c->balls.at[i];
        cover_count(c, *b, -1);
        double needed = 0;
        for (uint32_t f = 0; f < c->found.count; f++) {
            const sample_state *state = &c->states[c->found.at[f]];
            double distance = sqrt(squared_distance(&c->samples.at[c->found.at[f]].at, &b->center));
            if (!state->holders && distance <= b->radius)
                needed = greater(needed, distance);
            else if (!state->neighbours)
                needed = greater(needed, distance - c->gap);
        }
        double between_samples = s->goal.bulge / 10;
        b->radius = lesser(b->radius, ceil((needed + between_samples) * s->grid) / s->grid);
        cover_count(c, *b, 1);
    }
}

static bool needed_mending(arena *memory, const solid *body, fit_goal goal, uint64_t seed,
                           ball_list *balls) {
    arena *scratch = arena_child(memory);
    search s = begin_search(scratch, body, goal, seed);
    cover_replace_all(&s.cover, *balls);
    bool falls_short = s.cover.bare_area > (0.9 * (1 - goal.coverage) + 1e-9) * s.cover.area;
    if (falls_short) {
        add_until_covered(&s);
        *balls = copy_balls(memory, s.cover.balls);
    }
    arena_destroy(scratch);
    return falls_short;
}

ball_list fit_balls(arena *memory, const solid *body, fit_goal goal) {
    enum { MAX_CHECKS = 3 };
    arena *scratch = arena_child(memory);
    search coarse = begin_search(scratch, body, goal, COARSE_SEED);
    add_until_covered(&coarse);
    search fine = begin_search(scratch, body, goal, FINE_SEED);
    cover_replace_all(&fine.cover, thinned(&coarse));
    close_holes(&fine);
    add_until_covered(&fine);
    shrink_all(&fine);
    ball_list balls = copy_balls(memory, fine.cover.balls);
    arena_destroy(scratch);
    for (int check = 1; check <= MAX_CHECKS; check++)
        if (!needed_mending(memory, body, goal, FINE_SEED + check, &balls))
            break;
    return balls;
}

double *rank_balls(arena *memory, const solid *body, fit_goal goal, ball_list balls) {
    arena *scratch = arena_child(memory);
    search s = begin_search(scratch, body, goal, COARSE_SEED);
    cover_replace_all(&s.cover, balls);
    ranked *removed = NEW(scratch, ranked, balls.count);
    for (uint32_t done = 0; done < balls.count;)
        done += remove_least(&s.cover, s.cover.balls.count / 16 + 1, removed + done);
    double *loss = NEW(memory, double, balls.count), lost = 0;
    for (uint32_t i = 0; i < balls.count; i++) {
        lost += removed[i].worth;
        balls.at[balls.count - 1 - i] = removed[i].ball;
        loss[balls.count - 1 - i] = lost / body->area;
    }
    arena_destroy(scratch);
    return loss;
}

void spread_balls(arena *memory, const solid *body, fit_goal goal, ball_list balls) {
    enum { SWEEPS = 8 };
    arena *scratch = arena_child(memory);
    search s = begin_search(scratch, body, goal, COARSE_SEED);
    for (uint32_t i = 0; i < balls.count; i++)
        cover_add(&s.cover, ball_at(&s, balls.at[i].center));
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        move_all(&s);
    for (uint32_t i = 0; i < balls.count; i++)
        balls.at[i] = s.cover.balls.at[i];
    arena_destroy(scratch);
}
