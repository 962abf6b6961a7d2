/* Where assets lie in a table of scenes, and when it grows. */
#include "suites.h"

#include "frontend/world/asset.h"

#include <stdlib.h>

typedef float table_row[CROCKET_SCENE_WIDTH];

static crocket_scenes *new_scenes(size_t count, size_t capacity) {
    crocket_scenes *scenes;
    EXPECT_OK(crocket_scenes_create(count, capacity, &scenes));
    arena_defer(test_memory, destroy_scenes, scenes);
    return scenes;
}

static crocket_obstacle instance(const crocket_asset *asset) {
    return (crocket_obstacle){asset->info.geometry, .asset = asset};
}

/* Grids of two lengths have other values too. */
static crocket_obstacle grid(int cubes) {
    double voxel = 1.0 / cubes;
    return instance(asset_create_grid(test_memory, (double[]){0.5, voxel, 2 * voxel}, voxel));
}

static crocket_obstacle cloud(size_t count, uint64_t seed) {
    float *points = NEW(test_memory, float, 3 * count);
    for (size_t i = 0; i < 3 * count; i++)
        points[i] = (float)random_between(&seed, -1, 0.5);
    return instance(asset_from_points(test_memory, points, count, NULL));
}

static table_row *table_of(arena *memory, const crocket_scenes *scenes) {
    size_t rows = crocket_scenes_rows(scenes);
    table_row *table = memset(NEW(memory, table_row, rows), 0xFF, rows * sizeof *table);
    EXPECT_OK(crocket_scenes_write(scenes, CROCKET_F32, table));
    return table;
}

START_TEST(the_table_grows_until_it_is_used_and_has_each_asset_once) {
    FAIL_ON_RAISE;
    crocket_scenes *scenes = new_scenes(2, 2);
    crocket_asset *asset;
    EXPECT_OK(crocket_asset_from_points((float[]){1, -2, 0.5F, 0, 0.1F, 0}, 2, NULL, &asset));
    crocket_obstacle both[] = {instance(asset), instance(asset)};
    both[1].radius = 0.25, both[1].position[1] = 7, both[1].groups = 5;
    EXPECT_OK(crocket_scenes_set(scenes, 0, both, 1));
    EXPECT_OK(crocket_scenes_set(scenes, 1, both, 2));
    crocket_asset_release(asset);

    size_t rows = asset->info.rows;
    ck_assert_uint_eq(crocket_scenes_asset_rows(scenes), rows);
    ck_assert_uint_eq(crocket_scenes_rows(scenes), 7 + rows);
    table_row *table = table_of(test_memory, scenes);
    const table_row head = {2, 2},
                    last = {0, 7, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 2, 0.5F, 0.25F, 3, 5, 7};
    for (int i = 0; i < CROCKET_SCENE_WIDTH; i++)
        ck_assert_msg(table[0][i] == head[i] && table[6][i] == last[i], "entry %d", i);
    ck_assert_mem_eq(table[7], asset->rows, rows * sizeof *table);
    double *doubles = NEW(test_memory, double, (7 + rows) * CROCKET_SCENE_WIDTH);
    EXPECT_OK(crocket_scenes_write(scenes, CROCKET_F64, doubles));
    size_t equal = 0;
    for (size_t i = 0; i < (7 + rows) * CROCKET_SCENE_WIDTH; i++)
        equal += doubles[i] == ((const float *)table)[i];
    ck_assert_uint_eq(equal, (7 + rows) * CROCKET_SCENE_WIDTH);

    both[1] = grid(3);
    ck_assert_int_eq(crocket_scenes_set(scenes, 0, both, 2), CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(),
                    arena_printf(test_memory, "lacks %zu rows", both[1].asset->info.rows));
    ck_assert_int_eq(crocket_scenes_reserve(scenes, CROCKET_MAX_SCENE_ROWS), CROCKET_BAD_INPUT);
    ck_assert_int_eq(crocket_scenes_reserve(scenes, SIZE_MAX), CROCKET_BAD_INPUT);
    ck_assert_uint_eq(crocket_scenes_rows(scenes), 7 + rows);
}
END_TEST

START_TEST(only_room_for_assets_changes_the_format) {
    crocket_scenes *scenes = new_scenes(1, 1);
    EXPECT_OK(crocket_scenes_reserve(scenes, 0));
    ck_assert_mem_eq(table_of(test_memory, scenes), ((table_row){1, 1}), sizeof(table_row));
    EXPECT_OK(crocket_scenes_reserve(scenes, 2));
    table_row *table = table_of(test_memory, scenes);
    ck_assert_mem_eq(table[0], ((table_row){2, 1}), sizeof *table);
    ck_assert_mem_eq(table[4], (table_row){0}, sizeof *table);
}
END_TEST

START_TEST(an_obstacle_must_suit_its_asset) {
    FAIL_ON_RAISE;
    const crocket_asset *asset = grid(2).asset;
    const crocket_obstacle bad[] = {{CROCKET_MESH, .asset = NULL},
                                    {CROCKET_POINTS, .asset = asset},
                                    {CROCKET_GRID, .radius = 1, .asset = asset}};
    const char *const causes[] = {"no asset", "not that of its asset", "has no radius"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        ck_assert_int_eq(crocket_scenes_set(new_scenes(1, 1), 0, &bad[i], 1), CROCKET_BAD_INPUT);
        EXPECT_CONTAINS(crocket_last_error(), causes[i]);
    }
}
END_TEST

START_TEST(assets_may_not_pass_the_limit_of_rows) {
    FAIL_ON_RAISE;
    crocket_obstacle o = grid(9);
    size_t capacity = CROCKET_MAX_SCENE_ROWS - 2 - o.asset->info.rows;
    EXPECT_OK(crocket_scenes_set(new_scenes(1, capacity), 0, &o, 1));
    ck_assert_int_eq(crocket_scenes_set(new_scenes(1, capacity + 1), 0, &o, 1), CROCKET_BAD_INPUT);
    EXPECT_CONTAINS(crocket_last_error(), "limit of 2^24 rows");
}
END_TEST

START_TEST(an_unused_asset_stays_until_its_rows_are_needed_and_a_grid_stays_longest) {
    FAIL_ON_RAISE;
    crocket_scenes *scenes = new_scenes(1, 1);
    crocket_obstacle seen = grid(900), first = cloud(9, 1), second = cloud(2, 2);
    size_t most = first.asset->info.rows + second.asset->info.rows - 1;
    EXPECT_OK(crocket_scenes_reserve(scenes, seen.asset->info.rows + most));
    const crocket_obstacle *turns[] = {&seen, &first, &seen, &first, &second, &seen};
    const uint64_t serials[] = {1, 2, 1, 2, 3, 1};
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        EXPECT_OK(crocket_scenes_set(scenes, 0, turns[i], 1));
        ck_assert_uint_eq(crocket_scenes_asset_span(scenes, turns[i]->asset)->serial, serials[i]);
    }
    ck_assert_ptr_null(crocket_scenes_asset_span(scenes, first.asset));
    ck_assert_uint_eq(atomic_load(&first.asset->owners), 1);
}
END_TEST

/* ---- Random changes, with a copy that follows them as docs/scenes.md says ---- */

enum { SCENES = 3, CAPACITY = 4, ASSETS = 24, MOST_ROWS = 20000 };

typedef struct {
    crocket_scenes *scenes;
    table_row *copy;
    uint64_t sent;
} follower;

static void send(follower *f, size_t first, size_t count) {
    ck_assert_uint_le(first + count, MOST_ROWS);
    EXPECT_OK(crocket_scenes_write_rows(f->scenes, CROCKET_F32, first, count, f->copy[first]));
}

static void follow(follower *f, size_t scene) {
    const crocket_asset_span *span;
    for (; (span = crocket_scenes_asset_after(f->scenes, f->sent)); f->sent = span->serial) {
        send(f, span->first_row, 1);
        send(f, span->first_row + 1, span->row_count - 1);
    }
    send(f, 1 + scene, 1);
    send(f, crocket_scenes_span(f->scenes, scene)->first_row, CAPACITY);
}

static void expect_whole(const follower *f, const table_row *table) {
    const crocket_obstacle *o;
    for (size_t s = 0; s < SCENES; s++)
        for (size_t i = 0; (o = crocket_scenes_obstacle(f->scenes, s, i)); i++) {
            size_t row = (size_t)table[1 + s][SCENE_FIRST_ROW] + i,
                   first = (size_t)table[row][OBSTACLE_ASSET],
                   bytes = o->asset->info.rows * sizeof *table;
            ck_assert(first + o->asset->info.rows <= crocket_scenes_rows(f->scenes) &&
                      f->copy[row][OBSTACLE_ASSET] == table[row][OBSTACLE_ASSET] &&
                      memcmp(table[first], o->asset->rows, bytes) == 0 &&
                      memcmp(f->copy[first], o->asset->rows, bytes) == 0);
        }
}

/* The error must name the very number of rows that helps. */
static void set_with_more_rows(crocket_scenes *scenes, size_t scene,
                               const crocket_obstacle *obstacles, size_t count) {
    size_t lack = strtoul(strstr(crocket_last_error(), "lacks ") + 6, NULL, 10);
    EXPECT_OK(crocket_scenes_reserve(scenes, lack - 1));
    ck_assert_int_eq(crocket_scenes_set(scenes, scene, obstacles, count), CROCKET_BAD_USAGE);
    EXPECT_OK(crocket_scenes_reserve(scenes, 1));
    EXPECT_OK(crocket_scenes_set(scenes, scene, obstacles, count));
}

START_TEST(a_copy_that_takes_only_the_changed_rows_stays_right) {
    FAIL_ON_RAISE;
    uint64_t seed = (uint64_t)_i;
    crocket_obstacle all[ASSETS], chosen[CAPACITY];
    for (int a = 0; a < ASSETS; a++)
        all[a] = a % 8 ? grid(1 + 13 * a) : cloud(1 + (size_t)a, seed);
    follower f = {new_scenes(SCENES, CAPACITY), .copy = NEW(test_memory, table_row, MOST_ROWS)};
    for (int round = 0; round < 150; round++) {
        size_t scene = (size_t)random_between(&seed, 0, SCENES),
               count = (size_t)random_between(&seed, 0, CAPACITY + 1);
        for (size_t i = 0; i < count; i++)
            chosen[i] = all[(int)random_between(&seed, 0, ASSETS)];
        arena *scratch = arena_child(test_memory);
        const table_row *before = table_of(scratch, f.scenes);
        size_t rows = crocket_scenes_rows(f.scenes);
        if (crocket_scenes_set(f.scenes, scene, chosen, count) != CROCKET_OK) {
            ck_assert(memcmp(table_of(scratch, f.scenes), before, rows * sizeof *before) == 0);
            set_with_more_rows(f.scenes, scene, chosen, count);
        } else {
            ck_assert_uint_eq(crocket_scenes_rows(f.scenes), rows);
        }
        follow(&f, scene);
        expect_whole(&f, table_of(scratch, f.scenes));
        arena_destroy(scratch);
    }
    ck_assert_uint_gt(f.sent, ASSETS); /* so some gave way, and came back */
}
END_TEST

void add_scene_room_tests(TCase *to) {
    tcase_add_test(to, the_table_grows_until_it_is_used_and_has_each_asset_once);
    tcase_add_test(to, only_room_for_assets_changes_the_format);
    tcase_add_test(to, an_obstacle_must_suit_its_asset);
    tcase_add_test(to, assets_may_not_pass_the_limit_of_rows);
    tcase_add_test(to, an_unused_asset_stays_until_its_rows_are_needed_and_a_grid_stays_longest);
    tcase_add_loop_test(to, a_copy_that_takes_only_the_changed_rows_stays_right, 0, 3);
}
