/* What users stored with a release opens in every later one. The files are in tests/stored/. The
 * case `cache` opens its tuning records, and the Python tests open the pickles. */
#include "suites.h"

#include "tune/binaries.h"

#include <stdlib.h>

static double *stored_table(const char *path, size_t rows) {
    double *table = NEW(test_memory, double, rows * 20);
    char *rest = (char *)file_contents(path);
    for (size_t i = 0; i < rows * 20; i++)
        table[i] = strtod(rest, &rest);
    return table;
}

START_TEST(a_scene_table_of_format_1_means_what_it_did) {
    static const crocket_obstacle ball = {CROCKET_SPHERE, .position = {0.5, 0, 0.5},
                                          .radius = 0.125};
    static const crocket_obstacle room[] = {{CROCKET_BOX, .position = {0, 0.5, 0.25},
                                             .quaternion = {0.5, 0.5, 0.5, 0.5},
                                             .half_extents = {0.125, 0.25, 0.0625}},
                                            {CROCKET_CYLINDER, .position = {-0.5, 0, 0.5},
                                             .radius = 0.125, .half_extents = {0, 0, 0.25}},
                                            {CROCKET_PLANE, .position = {0, 0, -0.5}}};
    crocket_scenes *scenes;
    EXPECT_OK(crocket_scenes_create_unequal(2, (size_t[]){2, 3}, &scenes));
    EXPECT_OK(crocket_scenes_set(scenes, 0, &ball, 1));
    EXPECT_OK(crocket_scenes_set(scenes, 1, room, COUNT_OF(room)));
    const crocket_kernel *kernel = make_kernel(load_robot("robots/panda_spheres.urdf", NULL),
                                               "collision_distance", "closest=yes");
    problems fresh = problems_in(kernel, scenes, 64, 1), stored = fresh;
    crocket_scenes_destroy(scenes);

    stored.table_rows = 8;
    stored.values[crocket_kernel_find_port(kernel, "scenes")] =
        stored_table("tests/stored/scene_table_1.txt", stored.table_rows);
    expect_same(on_cpu(stored), on_cpu(fresh));
}
END_TEST

START_TEST(a_scene_file_without_assets_gives_that_very_table) {
    crocket_scenes *scenes;
    double table[8 * CROCKET_SCENE_WIDTH];
    EXPECT_OK(crocket_scenes_load("tests/stored/scenes_1.json", 2, &scenes));
    ck_assert_uint_eq(crocket_scenes_rows(scenes), 8);
    EXPECT_OK(crocket_scenes_write(scenes, CROCKET_F64, table));
    crocket_scenes_destroy(scenes);
    ck_assert_mem_eq(table, stored_table("tests/stored/scene_table_1.txt", 8), sizeof table);
}
END_TEST

/* Its scenes have a triangle at z = 1, two points of radius 0.25 from y = 2, and a grid of 0.5. */
START_TEST(a_scene_table_of_format_2_means_what_it_did) {
    const crocket_robot *ball = parse_robot(
        "<robot name='r'><link name='a'/><link name='b'><collision><geometry><sphere "
        "radius='.125'/>"
        "</geometry></collision></link><joint name='j' type='continuous'><parent link='a'/>"
        "<child link='b'/></joint></robot>",
        NULL);
    const crocket_kernel *kernel = make_kernel(ball, "collision_distance", "no-self-collision=yes");
    problems set = random_problems(kernel, 3, 1);
    set.table_rows = 25;
    set.values[crocket_kernel_find_port(kernel, "scenes")] =
        stored_table("tests/stored/scene_table_2.txt", set.table_rows);
    set.values[crocket_kernel_find_port(kernel, "scene")] = (double[]){0, 1, 2};
    expect_within("distance", answer(set, "env_distance"), (double[]){0.875, 1.625, 0.375}, 3,
                  1e-12);
}
END_TEST

START_TEST(a_cubin_with_trailer_1_is_read_whole) {
    FAIL_ON_RAISE;
    static const char bytes[] = "a stand-in for machine code";
    cache store = cache_open(test_memory, (warning_sink){0});
    digest key = digest_bytes("sm_90 ", "source", strlen("source"));
    shell_ok("cp -r tests/stored/cubins $T/cache");
    cubin binary = load_binary(&store, key);
    ck_assert_uint_eq(binary.length, strlen(bytes));
    ck_assert_mem_eq(binary.bytes, bytes, binary.length);
}
END_TEST

void add_stored_tests(TCase *to) {
    tcase_add_test(to, a_scene_table_of_format_1_means_what_it_did);
    tcase_add_test(to, a_scene_file_without_assets_gives_that_very_table);
    tcase_add_test(to, a_scene_table_of_format_2_means_what_it_did);
    tcase_add_test(to, a_cubin_with_trailer_1_is_read_whole);
}
