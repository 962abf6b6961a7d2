/* What users stored with a release opens in every later one. The files are in tests/stored/. The
 * case `cache` opens its tuning records, and the Python tests open the pickles. */
#include "suites.h"

#include "tune/binaries.h"

#include <stdlib.h>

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

    enum { ROWS = 8, WIDTH = 20 };
    double table[ROWS * WIDTH];
    char *rest = (char *)file_contents("tests/stored/scene_table_1.txt");
    for (size_t i = 0; i < COUNT_OF(table); i++)
        table[i] = strtod(rest, &rest);
    stored.table_rows = ROWS;
    stored.values[crocket_kernel_find_port(kernel, "scenes")] = table;
    expect_same(on_cpu(stored), on_cpu(fresh));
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
    tcase_add_test(to, a_cubin_with_trailer_1_is_read_whole);
}
