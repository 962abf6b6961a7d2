/* Groups shapes into bundles, and their pairs into tiles, so that one test rules out many pairs. */
#include "frontend/algorithms/simulation/pairs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What is sorted: a shape or a pair. */
typedef struct {
    double key;
    int index;
} keyed;

static int compare_keyed(const void *first, const void *second) {
    const keyed *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->index - b->index;
}

static void sort(keyed *items, int count) {
    qsort(items, (size_t)count, sizeof *items, compare_keyed);
}

/* ---- Bundles ---- */

static double volume_of(capsule_bound c) {
    return c.radius * c.radius * (3 * c.half_length + 2 * c.radius);
}

/* A convex bound holds a capsule if it holds the balls at its ends. The bundle's capsule lies along
 * the line between the two of those that make it smallest. */
static void enclose(const collision_plan *plan, bundle *b) {
    ball_bound ends[2 * BUNDLE_SIZE];
    int count = 2 * b->count;
    for (int i = 0; i < count; i++) {
        const capsule_bound *c = &plan->shapes[b->shapes[i / 2]].capsule;
        ends[i].radius = c->radius;
        for (int k = 0; k < 3; k++)
            ends[i].center[k] = c->center[k] + (i % 2 ? 1 : -1) * c->half_length * c->axis[k];
    }
    b->capsule = plan->shapes[b->shapes[0]].capsule;
    b->ball = (ball_bound){.radius = b->capsule.half_length + b->capsule.radius};
    memcpy(b->ball.center, b->capsule.center, sizeof b->ball.center);
    if (b->count == 1)
        return;
    b->ball = ball_about(ends, count);
    b->capsule = (capsule_bound){.radius = b->ball.radius};
    memcpy(b->capsule.center, b->ball.center, sizeof b->ball.center);
    for (int i = 0; i < count * count; i++) {
        double axis[3];
        for (int k = 0; k < 3; k++)
            axis[k] = ends[i / count].center[k] - ends[i % count].center[k];
        if (!normalize(axis, 3))
            continue;
        capsule_bound other = capsule_about(ends, count, axis);
        b->capsule = volume_of(other) < volume_of(b->capsule) ? other : b->capsule;
    }
}

static int widest_axis(const collision_plan *plan, const keyed *shapes, int count) {
    double widths[3];
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int i = 0; i < count; i++) {
            double x = plan->shapes[shapes[i].index].capsule.center[axis];
            low = fmin(low, x), high = fmax(high, x);
        }
        widths[axis] = high - low;
    }
    int axis = widths[1] > widths[0];
    return widths[2] > widths[axis] ? 2 : axis;
}

/* Halves the shapes of one frame across their widest axis, until each part fills a bundle. */
static void split(const collision_plan *plan, keyed *shapes, int count, int size, tiling *t) {
    if (count <= size) {
        bundle *b = &t->bundles[t->bundle_count++];
        *b = (bundle){count, .frame = plan->shapes[shapes[0].index].frame};
        for (int i = 0; i < BUNDLE_SIZE; i++) /* the last fills the places that are left */
            b->shapes[i] = shapes[i < count ? i : count - 1].index;
        enclose(plan, b);
        return;
    }
    int axis = widest_axis(plan, shapes, count), half = (count + size - 1) / size / 2 * size;
    for (int i = 0; i < count; i++)
        shapes[i].key = plan->shapes[shapes[i].index].capsule.center[axis];
    sort(shapes, count);
    split(plan, shapes, half, size, t);
    split(plan, shapes + half, count - half, size, t);
}

static tiling bundle_shapes(crocket_trace *trace, const collision_plan *plan, const bool *is_wanted,
                            int size) {
    keyed *shapes = TRACE_NEW(trace, keyed, plan->shape_count + 1);
    int count = 0;
    for (int s = 0; s < plan->shape_count; s++)
        if (is_wanted[s])
            shapes[count++] = (keyed){plan->shapes[s].frame, s};
    sort(shapes, count);
    tiling t = {.bundles = TRACE_NEW(trace, bundle, count + 1)};
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && shapes[end].key == shapes[first].key)
            end++;
        split(plan, shapes + first, end - first, size, &t);
    }
    return t;
}

static bool has_obstacle(const collision_plan *plan, const shape_pairing *pair) {
    return plan->shapes[pair->shapes[0]].is_obstacle || plan->shapes[pair->shapes[1]].is_obstacle;
}

tiling bundle_for_scene(crocket_trace *trace, const collision_plan *plan) {
    bool *is_wanted = TRACE_NEW(trace, bool, plan->shape_count);
    for (int i = 0; i < 2 * plan->listed.count; i++) {
        int shape = plan->listed.at[i / 2].shapes[i % 2];
        is_wanted[shape] |=
            has_obstacle(plan, &plan->listed.at[i / 2]) && !plan->shapes[shape].is_obstacle;
    }
    tiling t = bundle_shapes(trace, plan, is_wanted, BUNDLE_SIZE);
    for (int b = 0; b < t.bundle_count; b++)
        t.sizes[0] = t.bundles[b].count > t.sizes[0] ? t.bundles[b].count : t.sizes[0];
    return t;
}

/* ---- Tiles ---- */

typedef struct {
    int bundle, place;
} seat;

/* The second bundle is first tested as a whole, so that is the single shape, or else the thinner.
 */
static bool comes_first(const bundle *a, const bundle *b) {
    if ((a->count == 1) != (b->count == 1))
        return b->count == 1;
    return a->capsule.radius != b->capsule.radius ? a->capsule.radius > b->capsule.radius : a < b;
}

static void seats_of(const tiling *t, const seat *by_shape, const shape_pairing *pair,
                     seat seats[2]) {
    seat a = by_shape[pair->shapes[0]], b = by_shape[pair->shapes[1]];
    bool swaps = comes_first(&t->bundles[b.bundle], &t->bundles[a.bundle]);
    seats[0] = swaps ? b : a, seats[1] = swaps ? a : b;
}

/* The pairs come tile by tile. One that the file gives twice starts another. */
static void seat_pair(tiling *t, const seat seats[2], int pair) {
    tile *last = t->tile_count ? &t->tiles[t->tile_count - 1] : NULL;
    if (!last || last->bundles[0] != seats[0].bundle || last->bundles[1] != seats[1].bundle ||
        last->pairs[seats[0].place][seats[1].place] != NO_PAIR) {
        last = &t->tiles[t->tile_count++];
        *last = (tile){.bundles = {seats[0].bundle, seats[1].bundle}};
        for (int i = 0; i < BUNDLE_SIZE * BUNDLE_SIZE; i++)
            last->pairs[i / BUNDLE_SIZE][i % BUNDLE_SIZE] = NO_PAIR;
    }
    last->pairs[seats[0].place][seats[1].place] = pair;
    for (int side = 0; side < 2; side++)
        if (seats[side].place >= t->sizes[side])
            t->sizes[side] = seats[side].place + 1;
}

static tiling tile_pairs(crocket_trace *trace, const collision_plan *plan, keyed *pairs, int count,
                         int size) {
    bool *is_wanted = TRACE_NEW(trace, bool, plan->shape_count + 1);
    for (int i = 0; i < 2 * count; i++)
        is_wanted[plan->listed.at[pairs[i / 2].index].shapes[i % 2]] = true;
    tiling t = bundle_shapes(trace, plan, is_wanted, size);
    seat *by_shape = TRACE_NEW(trace, seat, plan->shape_count + 1), seats[2];
    for (int b = 0; b < t.bundle_count; b++)
        for (int i = 0; i < t.bundles[b].count; i++)
            by_shape[t.bundles[b].shapes[i]] = (seat){b, i};
    for (int i = 0; i < count; i++) {
        seats_of(&t, by_shape, &plan->listed.at[pairs[i].index], seats);
        pairs[i].key = (double)seats[0].bundle * t.bundle_count + seats[1].bundle;
    }
    sort(pairs, count);
    t.tiles = TRACE_NEW(trace, tile, count + 1);
    for (int i = 0; i < count; i++) {
        seats_of(&t, by_shape, &plan->listed.at[pairs[i].index], seats);
        seat_pair(&t, seats, pairs[i].index);
    }
    return t;
}

/* In cycles: each tile has a test, and about one in seven has a round that tests its pairs. */
static double cost_of(const tiling *t) {
    return t->tile_count * (30 + (250 + 50 * (t->sizes[0] + t->sizes[1])) / 7.0);
}

tiling tile_own_pairs(crocket_trace *trace, const collision_plan *plan) {
    keyed *pairs = TRACE_NEW(trace, keyed, plan->listed.count + 1);
    int count = 0;
    for (int p = plan->ground_count; p < plan->listed.count; p++)
        if (!has_obstacle(plan, &plan->listed.at[p]))
            pairs[count++].index = p;
    tiling best = tile_pairs(trace, plan, pairs, count, 1);
    for (int size = 2; size <= BUNDLE_SIZE && count > FEW_PAIRS; size++) {
        tiling other = tile_pairs(trace, plan, pairs, count, size);
        best = cost_of(&other) < cost_of(&best) ? other : best;
    }
    return best;
}
