/* Marks the listed pairs of geoms that may touch. A pair with a ground has one test. The others are
 * tested by their bundles' balls, then by their capsules, and then by their boxes. */
#include "frontend/algorithms/simulation/pairs.h"

#include "frontend/trace/unset_matrix.h"

#include <string.h>

/* The most tests of each sort that are straight code: about 800 statements. */
enum { UNROLLED_GROUNDS = 80, UNROLLED_BALLS = 96 };

/* ---- Pairs with a ground ---- */

typedef struct {
    double normal[3], height; /* of the ground's top, in its frame */
    capsule_bound capsule;
} ground_record;

typedef struct {
    const contact_search *search;
    ground_record *records;
    int *frames[2];
} ground_sieve;

/* No geom is near a stand-in here, since each obstacle has its own round. */
static ground_sieve make_ground_sieve(const contact_search *search) {
    const collision_plan *plan = search->plan;
    int count = plan->ground_count + 1;
    ground_sieve sieve = {
        search,
        TRACE_NEW(search->trace, ground_record, count),
        {TRACE_NEW(search->trace, int, count), TRACE_NEW(search->trace, int, count)}};
    for (int p = 0; p < plan->ground_count; p++) {
        const collision_shape *ground = &plan->shapes[plan->listed.at[p].shapes[0]],
                              *shape = &plan->shapes[plan->listed.at[p].shapes[1]];
        ground_record *r = &sieve.records[p];
        *r = (ground_record){.height = ground->box.half[2], shape->capsule};
        memcpy(r->normal, ground->box.pose.columns[2], sizeof r->normal);
        for (int i = 0; i < 3; i++)
            r->height += r->normal[i] * ground->box.pose.translation[i];
        r->height = ground->is_obstacle ? -NO_TOUCH : r->height;
        sieve.frames[0][p] = ground->is_obstacle ? 0 : ground->frame;
        sieve.frames[1][p] = shape->frame;
    }
    return sieve;
}

static crocket_scalar is_near_ground(const void *context, crocket_scalar pair) {
    const ground_sieve *sieve = context;
    crocket_trace *trace = sieve->search->trace;
    int count = sieve->search->plan->ground_count;
    struct {
        crocket_vec3 normal;
        crocket_scalar height;
        traced_capsule capsule;
    } r;
    look_up_row(trace, sieve->records, count, pair, CROCKET_ALL(r));
    double height;
    if (crocket_is_known(r.height, &height) && height == -NO_TOUCH)
        return crocket_constant(trace, CROCKET_BOOL, false);
    crocket_transform poses[2];
    for (int side = 0; side < 2; side++)
        poses[side] =
            pose_of_frame(sieve->search, pick_number(trace, sieve->frames[side], count, pair));
    crocket_vec3 up = crocket_mat3_apply(poses[0].rotation, r.normal);
    traced_capsule c = placed_capsule(poses[1], r.capsule);
    crocket_scalar lowest =
        crocket_mul_add(crocket_abs(crocket_dot(up, c.axis)), crocket_neg(c.half_length),
                        crocket_dot(up, vec3_sub(c.center, poses[0].translation)));
    return crocket_less_equal(lowest, crocket_add(r.height, c.radius));
}

/* ---- Tiles ---- */

typedef struct {
    const contact_search *search;
    const tiling *tiling;
    int *bundles[2];        /* by tile */
    double *reaches;        /* by tile: the sum of the radii */
    crocket_matrix centers; /* by bundle, if the tests are rolled */
} tile_sieve;

static tile_sieve make_tile_sieve(const contact_search *search) {
    const tiling *t = &search->plan->own;
    int count = t->tile_count + 1;
    tile_sieve sieve = {
        search,
        t,
        {TRACE_NEW(search->trace, int, count), TRACE_NEW(search->trace, int, count)},
        .reaches = TRACE_NEW(search->trace, double, count)};
    for (int i = 0; i < t->tile_count; i++)
        for (int side = 0; side < 2; side++) {
            sieve.bundles[side][i] = t->tiles[i].bundles[side];
            sieve.reaches[i] += t->bundles[t->tiles[i].bundles[side]].ball.radius;
        }
    return sieve;
}

static crocket_scalar bundle_of(const tile_sieve *sieve, crocket_scalar tile_index, int side) {
    return pick_number(sieve->search->trace, sieve->bundles[side], sieve->tiling->tile_count,
                       tile_index);
}

static void store_centers(tile_sieve *sieve) {
    crocket_trace *trace = sieve->search->trace;
    uint32_t count = (uint32_t)sieve->tiling->bundle_count;
    sieve->centers = unset_matrix(trace, CROCKET_REAL, count, 3);
    crocket_scalar index = crocket_each(crocket_u32(trace, count));
    crocket_vec3 center = place_bundle(sieve->search, sieve->tiling, index).ball.center;
    for (uint32_t i = 0; i < 3; i++)
        crocket_write(sieve->centers, index, crocket_u32(trace, i), center.at[i]);
    crocket_each_end(trace);
}

static crocket_vec3 center_of(const tile_sieve *sieve, crocket_scalar index) {
    if (!sieve->centers.rows)
        return place_bundle(sieve->search, sieve->tiling, index).ball.center;
    crocket_vec3 center;
    for (int i = 0; i < 3; i++)
        center.at[i] = crocket_read(sieve->centers, index, crocket_like(index, i));
    return center;
}

static crocket_scalar balls_meet(const void *context, crocket_scalar tile_index) {
    const tile_sieve *sieve = context;
    crocket_scalar reach;
    look_up_row(sieve->search->trace, sieve->reaches, sieve->tiling->tile_count, tile_index,
                CROCKET_ALL(reach));
    crocket_vec3 first = center_of(sieve, bundle_of(sieve, tile_index, 0));
    return is_shorter(vec3_sub(center_of(sieve, bundle_of(sieve, tile_index, 1)), first), reach);
}

/* A tile's two bundles. Its rows are the shapes of the first, and its columns those of the second.
 */
typedef struct {
    crocket_scalar index, bundles[2];
    crocket_transform frames[2];
} placed_tile;

static placed_tile place_tile(const tile_sieve *sieve, crocket_scalar index) {
    placed_tile placed = {.index = index};
    for (int side = 0; side < 2; side++) {
        placed.bundles[side] = bundle_of(sieve, index, side);
        placed.frames[side] =
            place_bundle(sieve->search, sieve->tiling, placed.bundles[side]).frame;
    }
    return placed;
}

static traced_capsule capsule_of(const tile_sieve *sieve, const placed_tile *placed, int side,
                                 crocket_scalar place) {
    return capsule_in_bundle(sieve->search, sieve->tiling, placed->bundles[side], place);
}

/* A bit for each shape on one side whose capsule meets the one at `place` on the other. */
static crocket_scalar meeting_shapes(const tile_sieve *sieve, const placed_tile *placed, int side,
                                     crocket_scalar place) {
    traced_capsule other =
        placed_capsule(placed->frames[!side], capsule_of(sieve, placed, !side, place));
    crocket_mat3 back = crocket_transpose(placed->frames[side].rotation);
    other.center =
        crocket_mat3_apply(back, vec3_sub(other.center, placed->frames[side].translation));
    other.axis = crocket_mat3_apply(back, other.axis);
    crocket_scalar bits = crocket_like(place, 0);
    for (int i = 0; i < sieve->tiling->sizes[side]; i++)
        bits = with_bit_if(
            capsules_meet(capsule_of(sieve, placed, side, crocket_like(place, i)), other), bits, i);
    return bits;
}

/* Of a tile's rows that have a pair, those that meet the whole of the second bundle. */
static crocket_scalar meeting_rows(const tile_sieve *sieve, const placed_tile *placed) {
    const tiling *t = sieve->tiling;
    crocket_trace *trace = sieve->search->trace;
    int *masks = TRACE_NEW(trace, int, t->tile_count);
    for (int k = 0; k < t->tile_count; k++)
        for (int i = 0; i < BUNDLE_SIZE * BUNDLE_SIZE; i++)
            masks[k] |= (t->tiles[k].pairs[i / BUNDLE_SIZE][i % BUNDLE_SIZE] != NO_PAIR)
                        << i / BUNDLE_SIZE;
    return crocket_and(meeting_shapes(sieve, placed, 0, crocket_u32(trace, WHOLE_BUNDLE)),
                       pick_number(trace, masks, t->tile_count, placed->index));
}

/* Of a row's pairs, those whose capsules meet. */
static crocket_scalar meeting_columns(const tile_sieve *sieve, const placed_tile *placed,
                                      crocket_scalar row) {
    const tiling *t = sieve->tiling;
    crocket_trace *trace = sieve->search->trace;
    if (t->sizes[1] == 1)
        return crocket_u32(trace, 1);
    int count = t->tile_count * BUNDLE_SIZE, *masks = TRACE_NEW(trace, int, count);
    for (int k = 0; k < count; k++)
        for (int j = 0; j < BUNDLE_SIZE; j++)
            masks[k] |= (t->tiles[k / BUNDLE_SIZE].pairs[k % BUNDLE_SIZE][j] != NO_PAIR) << j;
    return crocket_and(
        meeting_shapes(sieve, placed, 1, row),
        pick_number(trace, masks, count, crocket_add(times(placed->index, BUNDLE_SIZE), row)));
}

static crocket_scalar pair_at(const tile_sieve *sieve, crocket_scalar tile_index,
                              crocket_scalar row, crocket_scalar column) {
    const tiling *t = sieve->tiling;
    int size = t->sizes[0] * t->sizes[1], count = t->tile_count * size;
    int *pairs = TRACE_NEW(sieve->search->trace, int, count);
    for (int i = 0; i < count; i++) {
        int pair = t->tiles[i / size].pairs[i % size / t->sizes[1]][i % t->sizes[1]];
        pairs[i] = pair == NO_PAIR ? 0 : pair;
    }
    crocket_scalar place = crocket_add(times(row, t->sizes[1]), column);
    return pick_number(sieve->search->trace, pairs, count,
                       crocket_add(times(tile_index, size), place));
}

/* A capsule is a loose bound of a flat shape, and a general collider is slow. */
static crocket_scalar passes_box_test(const contact_search *search, crocket_scalar pair) {
    const collision_plan *plan = search->plan;
    bool is_wanted = false;
    for (int p = plan->ground_count; p < plan->listed.count; p++)
        is_wanted |= plan->listed.at[p].general != NULL;
    if (!is_wanted)
        return crocket_constant(search->trace, CROCKET_BOOL, true);
    traced_box boxes[2];
    for (int side = 0; side < 2; side++) {
        pair_side shapes = side_of_pairs(search, plan->listed, side, pair);
        box_bound *bounds = TRACE_NEW(search->trace, box_bound, shapes.count);
        for (int i = 0; i < shapes.count; i++)
            bounds[i] = shapes.at[i]->box;
        look_up_row(search->trace, bounds, shapes.count, shapes.index, CROCKET_ALL(boxes[side]));
        boxes[side].pose =
            crocket_transform_mul(pose_of_frame(search, shapes.frame), boxes[side].pose);
    }
    return boxes_may_meet(boxes[0], boxes[1]);
}

static crocket_scalar mark_tiles(const tile_sieve *sieve, crocket_matrix near_tiles) {
    const contact_search *search = sieve->search;
    crocket_trace *trace = search->trace;
    crocket_scalar has_marked = crocket_constant(trace, CROCKET_BOOL, false);
    crocket_array state = CROCKET_ALL(has_marked);
    bit_loop tiles = start_bit_range(trace, near_tiles, 0, sieve->tiling->tile_count, state);
    placed_tile placed = place_tile(sieve, tiles.index);
    bit_loop rows = start_bits(trace, meeting_rows(sieve, &placed), state);
    bit_loop columns = start_bits(trace, meeting_columns(sieve, &placed, rows.index), state);
    crocket_scalar pair = pair_at(sieve, tiles.index, rows.index, columns.index);
    crocket_if(passes_box_test(search, pair), state);
    set_bit(search->marks, pair);
    has_marked = crocket_constant(trace, CROCKET_BOOL, true);
    crocket_if_end(trace, state);
    end_bits(columns);
    end_bits(rows);
    end_bits(tiles);
    return has_marked;
}

/* ---- A few pairs ---- */

static bool has_few_pairs(const tiling *t) {
    return t->tile_count <= FEW_PAIRS && t->sizes[0] * t->sizes[1] == 1;
}

static crocket_scalar pair_meets(const void *context, crocket_scalar tile_index) {
    placed_tile placed = place_tile(context, tile_index);
    traced_capsule capsules[2];
    for (int side = 0; side < 2; side++)
        capsules[side] = placed_capsule(
            placed.frames[side], capsule_of(context, &placed, side, crocket_like(tile_index, 0)));
    return capsules_meet(capsules[0], capsules[1]);
}

static crocket_scalar mark_few_pairs(const contact_search *search, crocket_scalar bits) {
    const tiling *t = &search->plan->own;
    for (int i = 0; i < t->tile_count; i++) {
        int pair = t->tiles[i].pairs[0][0];
        crocket_scalar meets = crocket_and(bits, crocket_like(bits, 1U << i));
        crocket_scalar row = crocket_u32(search->trace, (uint32_t)pair / WORD_BITS);
        set_entry(search->marks, row,
                  with_bit_if(crocket_cast(meets, CROCKET_BOOL), entry(search->marks, row),
                              pair % WORD_BITS));
    }
    return crocket_cast(bits, CROCKET_BOOL);
}

/* ---- All together ---- */

first_tests test_first(const contact_search *search) {
    const collision_plan *plan = search->plan;
    const tiling *t = &plan->own;
    crocket_trace *trace = search->trace;
    first_tests tests = {0};
    if (plan->ground_count <= UNROLLED_GROUNDS) {
        ground_sieve sieve = make_ground_sieve(search);
        tests.grounds = sift_unrolled(trace, plan->ground_count, is_near_ground, &sieve);
    }
    if (t->tile_count <= UNROLLED_BALLS) {
        tile_sieve sieve = make_tile_sieve(search);
        tests.tiles =
            sift_unrolled(trace, t->tile_count, has_few_pairs(t) ? pair_meets : balls_meet, &sieve);
    }
    crocket_array words = joined(trace, tests.grounds, tests.tiles);
    crocket_scalar any = crocket_u32(trace, 0);
    for (size_t i = 0; i < words.count; i++)
        any = crocket_or(any, words.at[i]);
    tests.has_any = plan->ground_count > UNROLLED_GROUNDS || t->tile_count > UNROLLED_BALLS
                        ? crocket_constant(trace, CROCKET_BOOL, true)
                        : crocket_cast(any, CROCKET_BOOL);
    return tests;
}

crocket_scalar mark_own_pairs(const contact_search *search, first_tests tests) {
    const collision_plan *plan = search->plan;
    crocket_trace *trace = search->trace;
    set_words(trace, search->marks, tests.grounds);
    if (plan->ground_count > UNROLLED_GROUNDS) {
        ground_sieve grounds = make_ground_sieve(search);
        sift_rolled(trace, plan->ground_count, is_near_ground, &grounds, search->marks);
    }
    int count = plan->own.tile_count;
    if (!count)
        return crocket_constant(trace, CROCKET_BOOL, false);
    if (has_few_pairs(&plan->own))
        return mark_few_pairs(search, tests.tiles.at[0]);
    tile_sieve sieve = make_tile_sieve(search);
    crocket_matrix near_tiles = unset_matrix(trace, CROCKET_U32, (size_t)words_for(count), 1);
    set_words(trace, near_tiles, tests.tiles);
    if (count > UNROLLED_BALLS) {
        store_centers(&sieve);
        sift_rolled(trace, count, balls_meet, &sieve, near_tiles);
    }
    return mark_tiles(&sieve, near_tiles);
}
