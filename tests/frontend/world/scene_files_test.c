/* The keys of scene files, their notes, saving, and parts of the table. */
#include "suites.h"

static crocket_scenes *parsed(const char *json) {
    crocket_scenes *scenes;
    EXPECT_OK(crocket_scenes_parse(json, strlen(json), 0, &scenes));
    arena_defer(test_memory, destroy_scenes, scenes);
    return scenes;
}

static crocket_scenes *read_back(const crocket_scenes *scenes) {
    const char *path = scratch_file("saved scene.json", NULL);
    EXPECT_OK(crocket_scenes_save(scenes, path));
    return parsed(file_contents(path));
}

#define ONE(fields) "{\"obstacles\": [{\"position\": [1, 2, 3], " fields "}]}"

static const char *const refused[][2] = {
    {ONE("\"type\": \"plane\", \"rotation\": [0, 1, 0, 0]"),
     "obstacle 0: \"rotation\" is not a key of a plane, which has type, position, quaternion, "
     "groups, name and user"},
    {ONE("\"type\": \"box\", \"half_extents\": [1, 1, 1], \"radius\": 1"),
     "\"radius\" is not a key of a box"},
    {ONE("\"type\": \"sphere\", \"radius\": 1, \"half_length\": 1"),
     "\"half_length\" is not a key of a sphere"},
    {ONE("\"type\": \"cylinder\", \"radius\": 1, \"length\": 1"),
     "\"length\" is not a key of a cylinder"},
    {ONE("\"Type\": \"plane\""), "\"Type\" is not a key of an obstacle"},
    {ONE("\"type\": \"plane\", \"obstacles\": []"), "\"obstacles\" is not a key of a plane"},
    {ONE("\"type\": \"plane\", \"user\": 1, \"user\": 2"), "\"user\" appears twice"},
    {ONE("\"type\": \"plane\", \"name\": \"a\", \"name\": \"b\""), "\"name\" appears twice"},
    {"{\"obstacles\": [], \"obstacles\": []}", "\"obstacles\" appears twice"},
    {"{\"obstacles\": [], \"position\": [1, 0, 0]}", "\"position\" is not a key of a scene"},
    {"{\"obstacle\": []}", "\"obstacle\" is not a key of a scene"},
    {"{\"scenes\": [], \"units\": \"mm\"}", "\"units\" is not a key of a file of scenes"},
    {"{\"scenes\": [{\"obstacles\": []}, {\"obstacles\": [], \"scenes\": []}]}",
     "scene 1: \"scenes\" is not a key of a scene"},
};

START_TEST(a_key_out_of_place_is_refused_by_name) {
    crocket_scenes *scenes;
    const char *json = refused[_i][0];
    ck_assert_int_eq(crocket_scenes_parse(json, strlen(json), 0, &scenes), CROCKET_BAD_INPUT);
    EXPECT_CONTAINS(crocket_last_error(), refused[_i][1]);
}
END_TEST

static const char *const users[] = {
    "1767024000123456789",
    "null",
    "\"a \\\"}: \\\\\"",
    "{\"user\": {\"radius\": [0.1000000000000000055, {}]},\n \"user\": \"\xC3\xA9,\"}",
    "[ [], \":\" ]",
};

START_TEST(notes_survive_as_they_were_written) {
    const char *user = users[_i];
    const crocket_scenes *scenes = parsed(arena_printf(
        test_memory,
        "{\"user\":%s, \"name\": 7, \"scenes\": [{\"obstacles\": [], \"name\": \"a:\\\"b\\n\"},"
        "{\"obstacles\": [{\"type\": \"plane\", \"position\": [0, 0, 0], \"name\": null},"
        "{\"type\": \"plane\", \"\\u0075ser\" :\t%s ,\"position\": [0, 0, 0]}], \"user\": %s}]}",
        user, user, user));
    for (int round = 0; round < 2; round++, scenes = read_back(scenes)) {
        const size_t all = CROCKET_WHOLE;
        ck_assert_pstr_eq(crocket_scenes_note(scenes, all, all, CROCKET_NOTE_USER), user);
        ck_assert_pstr_eq(crocket_scenes_note(scenes, 1, all, CROCKET_NOTE_USER), user);
        ck_assert_pstr_eq(crocket_scenes_note(scenes, 1, 1, CROCKET_NOTE_USER), user);
        ck_assert_pstr_eq(crocket_scenes_note(scenes, all, all, CROCKET_NOTE_NAME), "7");
        ck_assert_pstr_eq(crocket_scenes_note(scenes, 0, all, CROCKET_NOTE_NAME), "a:\"b\n");
        ck_assert_ptr_null(crocket_scenes_note(scenes, 1, 0, CROCKET_NOTE_USER));
        ck_assert_ptr_null(crocket_scenes_note(scenes, 1, 0, CROCKET_NOTE_NAME));
        ck_assert_ptr_null(crocket_scenes_note(scenes, 2, all, CROCKET_NOTE_NAME));
    }
}
END_TEST

START_TEST(notes_are_set_and_go_with_their_obstacles) {
    crocket_scenes *scenes = parsed(ONE("\"type\": \"plane\", \"name\": \"floor\""));
    EXPECT_OK(crocket_scenes_set_note(scenes, 0, 0, CROCKET_NOTE_USER, "[1]"));
    EXPECT_OK(crocket_scenes_set_note(scenes, 0, CROCKET_WHOLE, CROCKET_NOTE_NAME, "cell"));
    ck_assert_int_eq(crocket_scenes_set_note(scenes, 0, 0, CROCKET_NOTE_USER, "1, \"radius\": 2"),
                     CROCKET_BAD_INPUT);
    ck_assert_int_eq(crocket_scenes_set_note(scenes, 0, 1, CROCKET_NOTE_USER, "1"),
                     CROCKET_BAD_USAGE);
    ck_assert_pstr_eq(crocket_scenes_note(read_back(scenes), 0, 0, CROCKET_NOTE_USER), "[1]");

    EXPECT_OK(crocket_scenes_set(scenes, 0, crocket_scenes_obstacle(scenes, 0, 0), 1));
    scenes = read_back(scenes);
    ck_assert_ptr_null(crocket_scenes_note(scenes, 0, 0, CROCKET_NOTE_USER));
    ck_assert_pstr_eq(crocket_scenes_obstacle(scenes, 0, 0)->name, "floor");
    ck_assert_pstr_eq(crocket_scenes_note(scenes, 0, CROCKET_WHOLE, CROCKET_NOTE_NAME), "cell");
}
END_TEST

static double *table_of(const crocket_scenes *scenes) {
    double *table = NEW(test_memory, double, crocket_scenes_rows(scenes) * CROCKET_SCENE_WIDTH);
    EXPECT_OK(crocket_scenes_write(scenes, CROCKET_F64, table));
    return table;
}

static crocket_scenes *unequal_scenes(const size_t *sizes, size_t count, uint64_t seed) {
    crocket_scenes *scenes;
    EXPECT_OK(crocket_scenes_create_unequal(count, sizes, &scenes));
    arena_defer(test_memory, destroy_scenes, scenes);
    for (size_t s = 0; s < count; s++) {
        crocket_obstacle *obstacles = random_obstacles(sizes[s], 3, seed + s);
        for (size_t i = 0; i < sizes[s]; i++)
            obstacles[i].groups = (uint32_t)(i * i * 40503) & 0xFFFFFF;
        EXPECT_OK(crocket_scenes_set(scenes, s, obstacles, sizes[s]));
    }
    return scenes;
}

static const size_t sizes[] = {11, 0, 0, 40, 1, 0};

START_TEST(saved_scenes_read_back_bit_for_bit) {
    const crocket_scenes *scenes = unequal_scenes(sizes, (size_t)_i, 5), *again = read_back(scenes);
    ck_assert_uint_eq(crocket_scenes_count(again), (size_t)_i);
    ck_assert_uint_eq(crocket_scenes_rows(again), crocket_scenes_rows(scenes));
    ck_assert_mem_eq(table_of(again), table_of(scenes),
                     crocket_scenes_rows(scenes) * sizeof(double[CROCKET_SCENE_WIDTH]));
}
END_TEST

START_TEST(a_save_that_fails_leaves_the_old_file) {
    crocket_scenes *scenes = parsed(ONE("\"type\": \"plane\""));
    const char *path = scratch_file("kept.json", "old");
    EXPECT_OK(crocket_scenes_set_note(scenes, 0, 0, CROCKET_NOTE_NAME, "\xFF"));
    ck_assert_int_eq(crocket_scenes_save(scenes, path), CROCKET_BAD_INPUT);
    EXPECT_CONTAINS(crocket_last_error(), "not UTF-8");
    ck_assert_str_eq(file_contents(path), "old");
}
END_TEST

START_TEST(a_stack_has_the_rows_that_it_holds_and_a_change_has_its_own) {
    crocket_scenes *scenes = unequal_scenes(sizes, COUNT_OF(sizes), 1);
    size_t rows = crocket_scenes_rows(scenes);
    ck_assert_uint_eq(rows, 1 + 6 + 52);
    double(*table)[CROCKET_SCENE_WIDTH] = (void *)table_of(scenes);

    EXPECT_OK(crocket_scenes_set(scenes, 3, random_obstacles(7, 1, 99), 7));
    const crocket_scene_span *span = crocket_scenes_span(scenes, 3);
    ck_assert(span->first_row == 7 + 11 && span->count == 7 && span->capacity == 40);
    EXPECT_OK(crocket_scenes_write_rows(scenes, CROCKET_F64, 1 + 3, 1, table[1 + 3]));
    EXPECT_OK(crocket_scenes_write_rows(scenes, CROCKET_F64, 18, 40, table[18]));
    ck_assert_mem_eq(table, table_of(scenes), rows * sizeof *table);
    ck_assert(table[18][0] == crocket_scenes_obstacle(scenes, 3, 0)->position[0]);
    ck_assert(table[58][0] == crocket_scenes_obstacle(scenes, 4, 0)->position[0]);

    ck_assert_int_eq(crocket_scenes_write_rows(scenes, CROCKET_F64, rows - 1, 2, table),
                     CROCKET_BAD_USAGE);
    ck_assert_ptr_null(crocket_scenes_span(scenes, 6));
}
END_TEST

void add_scene_files_tests(TCase *to) {
    tcase_add_loop_test(to, a_key_out_of_place_is_refused_by_name, 0, COUNT_OF(refused));
    tcase_add_loop_test(to, notes_survive_as_they_were_written, 0, COUNT_OF(users));
    tcase_add_test(to, notes_are_set_and_go_with_their_obstacles);
    tcase_add_loop_test(to, saved_scenes_read_back_bit_for_bit, 0, COUNT_OF(sizes) + 1);
    tcase_add_test(to, a_save_that_fails_leaves_the_old_file);
    tcase_add_test(to, a_stack_has_the_rows_that_it_holds_and_a_change_has_its_own);
}
